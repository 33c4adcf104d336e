//! Building: the gate that lets only verified functions through, the job for the host's compiler, and the certificate
//! that ties what it made to what was proved.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::certificate::{self, Artifact, Certificate, Source};
use super::evaluate::entry_function;
use super::project::Project;
use super::report::{Diagnostic, Enforcement, Item, Label, Report, Status, Strength, named};
use super::{Batch, Job, Overflow, Replacing, Stamp, places};
use crate::build::sandbox::{self, Sandbox};
use crate::build::{self, Checks, Order, Refusal, Rust};
use crate::ir::{Function, FunctionKind, Name};
use crate::report::wording::one_line;

named! {
    #[derive(Default)]
    Emit {
        #[default]
        Binary = "bin",
        Rust = "rust",
        LlvmIr = "llvm-ir",
        Library = "lib",
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Build {
    /// By default `main`; for a library, every function of the files given that is not generic.
    pub entry: Option<String>,
    pub out: Option<PathBuf>,
    pub emit: Emit,
    pub checks: Checks,
    pub target: Option<String>,
    /// It may replace files that no build wrote.
    pub force: bool,
    /// Where rustc and cargo start and find their configuration, if not in the project's folder.
    pub tools_folder: Option<PathBuf>,
}

/// What a build wrote.
#[derive(Clone, Debug)]
pub struct Built {
    pub out: PathBuf,
    pub certificate_file: PathBuf,
    pub certificate: Certificate,
}

type Errors = Vec<Diagnostic>;

pub(super) fn enforcement(sandbox: &Sandbox) -> Vec<Enforcement> {
    let each = sandbox.grants.iter().map(|grant| Enforcement {
        effect: grant.effect.to_string(),
        strength: match grant.strength {
            sandbox::Strength::Enforced => Strength::Enforced,
            sandbox::Strength::Partly => Strength::Partly,
            sandbox::Strength::Static => Strength::Static,
        },
        extent: grant.extent.clone(),
        system_calls: grant.system_calls().into_iter().map(String::from).collect(),
    });
    each.collect()
}

/// `report` is that of this very `project`, so what is built is what was checked.
pub(super) struct Building<'a> {
    pub batch: &'a Batch,
    pub project: &'a Project,
    pub report: &'a Report,
    pub wanted: &'a Build,
}

impl Building<'_> {
    pub fn run(&self, is_cancelled: &dyn Fn() -> bool) -> Result<Built, Errors> {
        let builder = self.batch.host.builder.as_deref().ok_or_else(|| usage("nothing can be built here"))?;
        let (wanted, program, sources) = (self.wanted, &self.project.checked.program, &self.project.sources);
        let is_library = wanted.emit == Emit::Library;
        let entry = wanted.entry.as_deref().or((!is_library).then_some("main"));
        self.project.rust_already().map_or(Ok(()), |error| Err(vec![error]))?;
        let entries = self.entries(entry)?;
        let passed = self.gate(&entries)?;
        let mut inputs = self.inputs(entry, &[])?;
        let proved = build::proved(program, &entries, |name| passed.contains(&name));
        if let Some((entry, span)) = build::undecidable_guard(program, &entries) {
            let message =
                format!("no run can decide whether the arguments of `{entry}` meet this, so nothing was built");
            let help = "give its quantifier a range, or build an entry that tests the arguments in code";
            return Err(vec![self.refusal(Refusal { span: Some(span), message, help: help.into() })]);
        }
        let bindings = match is_library {
            true => builder.bindings().map_err(|message| vec![Diagnostic::error(Diagnostic::FILE, message)])?,
            false => self.batch.bindings(self.project, program.function(entries[0]))?,
        };
        let mut bindings = bindings.needed_by(program, &entries);
        let mut modules = builder.modules(&bindings).map_err(|error| vec![*error])?;
        modules.extend(build::provide_libraries(program, &entries, &mut bindings));
        let traps_overflow = self.batch.settings.overflow == Overflow::Trap;
        let order = Order {
            entries: &entries,
            checks: wanted.checks,
            traps_overflow,
            proved: &proved,
            bindings: &bindings,
            modules: &modules,
        };
        let sandbox = (!is_library).then(|| Sandbox::of(program, program.function(entries[0]), &bindings));
        let rust = match &sandbox {
            Some(sandbox) => Rust::program(program, sources, &order, sandbox, self.architecture()),
            None => Rust::library(program, sources, &order),
        };
        let rust = rust.map_err(|refusal| vec![self.refusal(refusal)])?;
        let out = self.out(entries[0])?;
        let job = Job {
            rust: &rust,
            emit: wanted.emit,
            target: wanted.target.as_deref(),
            bindings: &bindings,
            out: &out,
            force: wanted.force,
            tools_folder: wanted.tools_folder.as_deref(),
        };
        let certificate_file = Certificate::beside(&out);
        let replacing = if wanted.force { Replacing::Anything } else { Replacing::Own(&Certificate::is_in) };
        let made = builder.make(&job, is_cancelled).map_err(|error| vec![*error])?;
        // The others keep the hashes that they had before the compiler ran.
        let mut included = self.inputs(entry, &made.included)?;
        included
            .retain(|source| made.included.contains(&source.file) && inputs.iter().all(|it| it.file != source.file));
        inputs.extend(included);
        let artifact = Artifact {
            companions: made.companions,
            file: made.file,
            hash: made.hash,
            kind: wanted.emit,
            source_hash: blake3::hash(&Stamp::Comment("//").on(rust.standalone().as_bytes())).to_string(),
            checks: wanted.checks,
            target: wanted.target.clone(),
            compiler: made.compiler,
            crates: made.crates,
            sandbox: sandbox.as_ref().map(enforcement),
            partly_checked: (build::partly_checked(program, &order).into_iter())
                .map(|span| {
                    format!("{}:{}: {}", sources.path(span.file), sources.line(span), one_line(sources.snippet(span)))
                })
                .collect(),
            inputs,
            checksum: None,
        };
        let certificate = Certificate {
            artifact: Some(artifact.with_checksum()),
            ..Certificate::of(self.batch, self.project, self.report, entry)
        };
        let text = serde_json::to_string_pretty(&certificate).expect("a certificate is plain data") + "\n";
        self.batch
            .host
            .files
            .replace(&certificate_file, &text, replacing)
            .map_err(|error| vec![*super::unwritten(&certificate_file, &error)])?;
        Ok(Built { out, certificate_file, certificate })
    }

    /// All besides the verified source that goes into the product.
    pub fn inputs(&self, entry: Option<&str>, included: &[String]) -> Result<Vec<Source>, Errors> {
        let builder = self.batch.host.builder.as_deref().ok_or_else(|| usage("nothing can be built here"))?;
        let bindings = builder.bindings().map_err(|message| vec![Diagnostic::error(Diagnostic::FILE, message)])?;
        let bindings = bindings.needed_by(&self.project.checked.program, &self.entries(entry)?);
        Ok(builder.inputs(&bindings, included).into_iter().map(|(name, content)| Source::of(name, &content)).collect())
    }

    fn architecture(&self) -> &str {
        let Some(target) = &self.wanted.target else { return std::env::consts::ARCH };
        let is_linux = target.ends_with("-linux-gnu") || target.ends_with("-linux-musl");
        target.split('-').next().filter(|_| is_linux).unwrap_or_default()
    }

    fn entries(&self, entry: Option<&str>) -> Result<Vec<Name>, Errors> {
        let (project, program) = (self.project, &self.project.checked.program);
        let is_code = |function: &Function| matches!(function.kind, FunctionKind::Code | FunctionKind::Mathematical);
        let errors = |only: Option<&str>| -> Result<(), Errors> {
            let matters = |said: &&Diagnostic| only.is_none() || said.item.is_none() || said.item.as_deref() == only;
            let errors: Errors =
                self.report.diagnostics.iter().filter(|said| said.is_error()).filter(matters).cloned().collect();
            if errors.is_empty() { Ok(()) } else { Err(errors) }
        };
        // The cause of the entry's own error may be in what it calls.
        errors(entry).or_else(|_| errors(None))?;
        let Some(entry) = entry else {
            let declared = project.checked.items.iter().filter(|item| project.roots.contains(&item.name.module));
            let functions = declared.filter_map(|item| program.get(item.name).filter(|_| item.kind.is_function()));
            let entries: Vec<Name> =
                functions.filter(|each| is_code(each) && each.type_params.is_empty()).map(|each| each.name).collect();
            return if entries.is_empty() {
                Err(usage("there is no function to put in a library"))
            } else {
                Ok(entries)
            };
        };
        if project.named(entry).iter().any(|item| item.has_errors) {
            errors(None)?;
        }
        if self.wanted.entry.is_none() && project.named(entry).is_empty() {
            let error = Diagnostic::error(Diagnostic::USAGE, format!("there is no `{entry}` to build"));
            return Err(vec![error.with_help("name the function to start from with `--entry`")]);
        }
        let function = entry_function(project, entry)?;
        if !is_code(function) {
            return Err(usage(&format!("`{entry}` is for contracts; only a `fn` or an `atom` can be built")));
        }
        let sealed = function.locals[..function.params.len()].iter().find_map(|local| program.sealed_within(&local.ty));
        match sealed.filter(|_| self.wanted.emit != Emit::Library) {
            Some(sealed) => Err(usage(&format!(
                "`{entry}` takes a `{sealed}`, which is sealed and so cannot come from an argument"
            ))),
            None => Ok(vec![function.name]),
        }
    }

    /// Refuses unless all that the entries reach has passed. Gives the functions whose own goals hold at L3.
    fn gate(&self, entries: &[Name]) -> Result<FxHashSet<Name>, Errors> {
        let items: FxHashMap<Name, &Item> = certificate::named(self.project, self.report).into_iter().collect();
        let reached = build::reachable(&self.project.checked.program, entries);
        // The library's functions and those that the checker made have no item, and need none.
        let needed = || reached.iter().filter_map(|name| Some((*name, *items.get(name)?)));
        let failed = self
            .report
            .diagnostics
            .iter()
            .filter(|said| said.is_error() && matches!(said.code, Diagnostic::SOLVER | Diagnostic::INTERNAL));
        // What the solver could not decide is checked when it runs, unless the user requires a level.
        let blocks = |item: &Item| item.fails && (!item.is_below_the_bar() || self.batch.settings.require.is_some());
        let mut errors: Errors = failed
            .cloned()
            .chain(needed().filter(|(_, item)| blocks(item)).flat_map(|(_, item)| self.reasons(item)))
            .collect();
        // A proof can rest on an item that is never called.
        if errors.is_empty() {
            errors.extend(
                needed().filter(|(_, item)| item.level.is_none()).take(1).flat_map(|(_, item)| self.reasons(item)),
            );
        }
        if errors.is_empty() {
            Ok(needed().filter(|(_, item)| item.status == Status::Proved).map(|(name, _)| name).collect())
        } else {
            Err(errors)
        }
    }

    fn reasons(&self, item: &Item) -> Errors {
        let is_its_own =
            |said: &&Diagnostic| said.is_error() && said.item.as_ref() == Some(&item.name) && said.file == item.file;
        let state = match item.status {
            Status::Error => "has a source error".into(),
            Status::Unsupported => "uses what forge does not model".into(),
            Status::Refuted | Status::Open => format!("is {}", item.status),
            Status::Vacuous | Status::Weak => format!("has a {} contract", item.status),
            _ if item.level.is_none() => {
                format!("rests on `{}`, which has not passed", item.rests_on.first().map_or("", |name| name))
            }
            Status::Proved | Status::Bounded | Status::Runtime | Status::Trusted => {
                "is below the level that is required".into()
            }
        };
        let goals = item.failures().into_iter().map(|goal| {
            let input = goal.counterexample.as_ref().map(|found| format!(", for {}", found.call)).unwrap_or_default();
            Label { file: item.file.clone(), place: goal.place, text: format!("{}: {}{input}", goal.status, goal.text) }
        });
        let vacuity = item.battery.vacuity.as_ref().map(|vacuity| vacuity.reason.clone());
        let help = match vacuity
            .or(item.battery.weakness.clone())
            .filter(|_| matches!(item.status, Status::Vacuous | Status::Weak))
        {
            Some(reason) => {
                format!("{reason}; strengthen it, or settle for it with `#[accept({}, reason = \"…\")]`", item.status)
            }
            None => "only what passed is built; `forge check` shows the next move".into(),
        };
        let error = Diagnostic::error(Diagnostic::BUILD, format!("nothing was built, because `{}` {state}", item.name))
            .with_help(help);
        let error = Diagnostic {
            file: item.file.clone(),
            place: item.place,
            item: Some(item.name.clone()),
            labels: goals.collect(),
            ..error
        };
        self.report.diagnostics.iter().filter(is_its_own).cloned().chain([error]).collect()
    }

    fn refusal(&self, Refusal { span, message, help }: Refusal) -> Diagnostic {
        let error = Diagnostic::error(Diagnostic::BUILD, message).with_help(help);
        span.map_or(error.clone(), |span| places::at(&self.project.sources, span, error))
    }

    fn out(&self, entry: Name) -> Result<PathBuf, Errors> {
        let name = entry.item.replace("::", "_");
        let usual = match self.wanted.emit {
            Emit::Binary => name,
            Emit::Rust => name + ".rs",
            Emit::LlvmIr => name + ".ll",
            Emit::Library if self.wanted.entry.is_some() => name,
            Emit::Library => {
                build::identifier(&Path::new(&*entry.module).file_stem().unwrap_or_default().to_string_lossy())
            }
        };
        // Without any `/` at its end.
        let out: PathBuf = self.wanted.out.clone().unwrap_or(usual.into()).components().collect();
        match out.extension().filter(|ending| super::is_program(&out, || None) || *ending == "toml") {
            Some(_) => Err(usage(&format!("`{}` is named like a source file, so it is not written", out.display()))),
            None if out.file_name().is_none() => {
                Err(usage(&format!("`{}` has no name of its own to build to", out.display())))
            }
            None => Ok(out),
        }
    }
}

fn usage(message: &str) -> Errors {
    vec![Diagnostic::error(Diagnostic::USAGE, message)]
}
