//! Certificates: what was proved, of which source, under which options and by which tools,
//! with the manifest of all that is taken on trust.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::project::Project;
use super::report::{Acceptance, Enforcement, Item, Level, Report, Scope, Status, Trust};
use super::run::{assumptions, trust};
use super::{Batch, Checks, Emit, Overflow, Settings};
use crate::ir::Name;
use crate::ladder::key;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Certificate {
    pub schema: u32,
    /// The one item that it is about, with all that it calls; otherwise it is about the project.
    pub item: Option<String>,
    #[serde(flatten)]
    pub manifest: Manifest,
    pub items: Vec<Certified>,
    /// What was checked. Paths are relative to the project's root.
    pub paths: Vec<String>,
    /// Empty for one item, whose own hash covers all that it depends on.
    pub sources: Vec<Source>,
    pub options: Settings,
    pub tools: Tools,
    /// What was built from it, if it was written by a build.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub artifact: Option<Artifact>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Artifact {
    /// Relative to the certificate's folder.
    pub file: String,
    /// BLAKE3 of that file.
    pub hash: String,
    /// What was written with it: a library's `Cargo.toml`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub companions: Vec<Source>,
    pub kind: Emit,
    /// BLAKE3 of the Rust, foreign modules included, as `--emit rust` writes it.
    pub source_hash: String,
    pub checks: Checks,
    pub target: Option<String>,
    pub compiler: Option<String>,
    /// Each that cargo chose, as `name version`.
    pub crates: Vec<String>,
    /// For each effect of the entry's row. A library has no sandbox.
    pub sandbox: Option<Vec<Enforcement>>,
    /// The unproved clauses that a run can only sample, each after its place.
    pub partly_checked: Vec<String>,
    /// The manifest's `[build]` table, and each file of foreign Rust or of the toolchain's configuration.
    #[serde(default)]
    pub inputs: Vec<Source>,
    /// Of the other fields, which only another build could confirm. It finds an edit, and not a forgery.
    #[serde(default)]
    pub checksum: Option<String>,
}

impl Artifact {
    pub(super) fn with_checksum(self) -> Artifact {
        let bare = Artifact { checksum: None, ..self };
        let text = serde_json::to_vec(&bare).expect("a certificate is plain data");
        Artifact { checksum: Some(blake3::hash(&text).to_string()), ..bare }
    }

    /// Every way in which it is not the record of a build from these inputs.
    pub(super) fn differences(&self, inputs: &[Source]) -> Vec<String> {
        if self.checksum.is_none() {
            return vec!["it does not record the foreign Rust and the manifest that the build used".into()];
        }
        let edited = "its record of the build (checks, target, compiler, crates, sandbox, hashes) has been edited";
        let edited = (*self != self.clone().with_checksum()).then(|| edited.into());
        edited.into_iter().chain(Source::differences(&self.inputs, inputs)).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tools {
    pub forge: String,
    /// A hash of forge's own source.
    pub build: String,
    pub z3: String,
}

impl Tools {
    pub fn present() -> Tools {
        let z3 = crate::prove::Solvers::version().into();
        Tools { forge: env!("CARGO_PKG_VERSION").into(), build: env!("FORGE_BUILD").into(), z3 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub file: String,
    /// BLAKE3 of its text, with `\n` for each `\r\n`.
    pub hash: String,
}

impl Source {
    pub fn of(file: String, content: &[u8]) -> Source {
        let text = str::from_utf8(content).map(|text| text.replace("\r\n", "\n"));
        Source { file, hash: blake3::hash(text.as_ref().map_or(content, String::as_bytes)).to_string() }
    }

    fn differences(then: &[Source], now: &[Source]) -> Vec<String> {
        compare(then, now, |source| format!("`{}`", source.file), |then, _| format!("`{}` has changed", then.file))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Certified {
    pub name: String,
    pub file: String,
    /// Of the item and all that it can reach, whatever the comments and layout. None if it has a source error.
    pub hash: Option<String>,
    pub status: Status,
    pub level: Option<Level>,
    pub bound: Option<u32>,
    pub goals: usize,
    /// Mutants killed, and mutants scored.
    pub battery: (u32, u32),
    pub rests_on: Vec<String>,
    pub assumes: Vec<String>,
}

/// The lowest level, and everything that is not proved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Manifest {
    pub ok: bool,
    pub level: Option<Level>,
    pub scope: Scope,
    pub trusted: Vec<Reliance<Trust>>,
    /// Each `assume`, and each item that is less than proved.
    pub assumptions: Vec<Reliance<Assumption>>,
    /// Each `#[accept]`.
    #[serde(default)]
    pub accepted: Vec<Reliance<Acceptance>>,
    /// Overflow is a checked stop at run time, and is not proved absent.
    pub traps_overflow: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reliance<T> {
    pub name: String,
    pub file: String,
    #[serde(flatten)]
    pub on: T,
    /// The items that rest on it, transitively.
    pub relied_on_by: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Assumption {
    pub text: String,
}

impl Assumption {
    const BOUNDED: &str = "holds only up to the bound";
    const RUNTIME: &str = "is only checked when it runs";

    pub(super) fn is_about_a_level(&self) -> bool {
        self.text.starts_with(Self::BOUNDED) || self.text == Self::RUNTIME
    }
}

/// The report's items by their full names.
pub(super) fn named<'a>(project: &Project, report: &'a Report) -> Vec<(Name, &'a Item)> {
    let declared = project.checked.items.iter().filter(|item| item.kind.is_function());
    let names: FxHashMap<_, _> =
        declared.map(|item| ((project.sources.path(item.span.file), item.name.item.as_str()), item.name)).collect();
    report.items.iter().filter_map(|item| Some((*names.get(&(&*item.file, &*item.name))?, &**item))).collect()
}

impl Manifest {
    pub(super) fn of(project: &Project, report: &Report, settings: &Settings) -> Manifest {
        Manifest::about(project, report, settings, None)
    }

    fn about(project: &Project, report: &Report, settings: &Settings, subject: Option<&str>) -> Manifest {
        let program = &project.checked.program;
        let items = named(project, report);
        let subjects: Vec<_> = items.iter().filter(|(_, item)| subject.is_none_or(|name| item.name == name)).collect();
        let order: FxHashMap<Name, usize> = subjects.iter().map(|(name, _)| *name).zip(0..).collect();

        // None if it has nothing to do with the subjects.
        let users = |name: Name| {
            let reached = program.resting_on([name]);
            let mut users: Vec<(usize, Name)> = reached.filter_map(|user| Some((*order.get(&user)?, user))).collect();
            users.sort();
            let others = users.iter().filter(|(_, user)| *user != name).map(|(_, user)| user.to_string());
            (!users.is_empty()).then(|| others.collect::<Vec<_>>())
        };
        fn reliance<T>(name: Name, on: T, relied_on_by: Option<Vec<String>>) -> Option<Reliance<T>> {
            Some(Reliance { name: name.to_string(), file: name.module.to_string(), on, relied_on_by: relied_on_by? })
        }
        let mut trusted: Vec<_> =
            program.functions().filter_map(|each| reliance(each.name, trust(each)?, users(each.name))).collect();
        trusted.sort_by(|a, b| (&a.file, &a.name).cmp(&(&b.file, &b.name)));
        let assumptions = items.iter().flat_map(|&(name, item)| {
            let written = program.get(name).into_iter().flat_map(|function| assumptions(&project.sources, function));
            let texts = shortfall(item).into_iter().chain(written);
            texts.filter_map(move |text| reliance(name, Assumption { text }, users(name)))
        });
        let accepted = items.iter().flat_map(|&(name, item)| {
            item.accepted.iter().filter_map(move |acceptance| reliance(name, acceptance.clone(), users(name)))
        });
        let is_needed_and_unproved = |(name, item): &(Name, &Item)| item.is_below_the_bar() && users(*name).is_some();
        let own = || subjects.iter().map(|(_, item)| item);
        Manifest {
            ok: subject.map_or(report.ok, |_| {
                own().all(|item| !item.fails && item.level.is_some()) && !items.iter().any(is_needed_and_unproved)
            }),
            level: subject.map_or(report.level, |_| Level::weakest(own().map(|item| item.level))),
            scope: if trusted.is_empty() { Scope::EndToEnd } else { Scope::ToTheBoundary },
            assumptions: assumptions.collect(),
            accepted: accepted.collect(),
            trusted,
            traps_overflow: settings.overflow == Overflow::Trap,
        }
    }
}

fn shortfall(item: &Item) -> Option<String> {
    match item.status {
        Status::Proved | Status::Trusted => item.warning.map(|warning| format!("its contract is {warning}")),
        Status::Bounded => item.bound.map(|bound| format!("{} {bound}", Assumption::BOUNDED)),
        Status::Runtime => Some(Assumption::RUNTIME.into()),
        Status::Vacuous | Status::Weak => Some(format!("its contract is {}", item.status)),
        Status::Refuted | Status::Open => Some(format!("is {}", item.status)),
        Status::Error => Some("has a source error".into()),
        Status::Unsupported => item.fails.then(|| "uses what forge does not model".into()),
    }
}

impl Certificate {
    pub const SCHEMA: u32 = 1;

    /// Where a build puts the certificate of what it wrote.
    pub fn beside(built: &Path) -> PathBuf {
        built.with_added_extension("cert.json")
    }

    /// Whether a file's content is a certificate, of any version.
    pub fn is_in(content: &[u8]) -> bool {
        let json: serde_json::Value = serde_json::from_slice(content).unwrap_or_default();
        json["schema"].is_u64() && json["tools"]["forge"].is_string() && json["items"].is_array()
    }

    pub(super) fn of(batch: &Batch, project: &Project, report: &Report, item: Option<&str>) -> Certificate {
        let keys = key::keys(&project.checked.program);
        let chosen = named(project, report).into_iter().filter(|(_, each)| item.is_none_or(|name| each.name == name));
        let items = chosen.map(|(name, item)| Certified {
            name: item.name.clone(),
            file: name.module.to_string(),
            hash: keys
                .get(&name)
                .filter(|_| !matches!(item.status, Status::Error | Status::Unsupported))
                .map(|keys| keys.run.to_string()),
            status: item.status,
            level: item.level,
            bound: item.bound,
            goals: item.goals.len(),
            battery: (item.battery.killed, item.battery.scored()),
            rests_on: item.rests_on.to_vec(),
            assumes: item.assumes.clone(),
        });
        let files = project.checked.modules.iter().filter(|module| !module.is_library && !module.source.sees_roots);
        let sources = files.filter(|_| item.is_none()).map(|module| {
            Source::of(module.source.id.to_string(), project.sources.text(module.source.file).as_bytes())
        });
        Certificate {
            schema: Certificate::SCHEMA,
            item: item.map(String::from),
            manifest: Manifest::about(project, report, &batch.settings, item),
            items: items.collect(),
            paths: batch.paths.iter().map(|path| batch.host.files.identity(path)).collect(),
            sources: sources.collect(),
            options: batch.settings.clone(),
            tools: Tools::present(),
            artifact: None,
        }
    }

    /// Every way in which this certificate is not what checking the sources gives `now`.
    pub fn differences(&self, now: &Certificate) -> Vec<String> {
        let mut found = Vec::new();
        if self.tools != now.tools {
            let tools = |tools: &Tools| format!("forge {} (build {}) with {}", tools.forge, tools.build, tools.z3);
            found.push(format!("it was made by {}, and this is {}", tools(&self.tools), tools(&now.tools)));
        }
        found.extend(Source::differences(&self.sources, &now.sources));
        let name = |item: &Certified| format!("`{}` in `{}`", item.name, item.file);
        // Another build of forge has other hashes and counts for the same source.
        let comparable = |items: &[Certified]| match self.tools == now.tools {
            true => items.to_vec(),
            false => items.iter().map(|it| Certified { hash: None, goals: 0, battery: (0, 0), ..it.clone() }).collect(),
        };
        found.extend(compare(&comparable(&self.items), &comparable(&now.items), name, |then, now| {
            let verdict = |item: &Certified| format!("{}{}", item.status, at(item.level));
            if verdict(then) != verdict(now) {
                format!("{} is certified {}, but is {}", name(then), verdict(then), verdict(now))
            } else if then.hash != now.hash {
                format!("{}, or something that it depends on, has changed", name(then))
            } else {
                format!("{} has other goals, mutants or assumptions than are certified", name(then))
            }
        }));
        let verdict =
            |all: &Manifest| format!("{}{}, {}", if all.ok { "ok" } else { "failing" }, at(all.level), all.scope);
        if verdict(&self.manifest) != verdict(&now.manifest) {
            found.push(format!(
                "the whole is certified {}, but is {}",
                verdict(&self.manifest),
                verdict(&now.manifest)
            ));
        } else if self.manifest != now.manifest {
            found.push("what is trusted or assumed is not what it lists".into());
        }
        found
    }
}

fn at(level: Option<Level>) -> String {
    level.map(|level| format!(" at {level}")).unwrap_or_default()
}

fn compare<T: PartialEq>(
    then: &[T],
    now: &[T],
    name: impl Fn(&T) -> String,
    changed: impl Fn(&T, &T) -> String,
) -> Vec<String> {
    let mut present = FxHashMap::<String, Vec<&T>>::default();
    now.iter().rev().for_each(|each| present.entry(name(each)).or_default().push(each));
    let mut found: Vec<String> = (then.iter())
        .filter_map(|each| match present.get_mut(&name(each)).and_then(Vec::pop) {
            Some(same) => (same != each).then(|| changed(each, same)),
            None => Some(format!("{} is gone", name(each))),
        })
        .collect();
    let new = now.iter().map(&name).filter(|name| !present[name].is_empty());
    found.extend(new.map(|name| format!("{name} is not in the certificate")));
    found
}
