//! A project written for another tool. What the format cannot carry is left out, with an error for each such item.

use super::evaluate::Evaluator;
use super::inquire::Inquirer;
use super::project::Project;
use super::report::{Diagnostic, Diagram, Report, named};
use super::run::Verifier;
use super::{Batch, Console, Reply, Update, faults, places, render};
use crate::check::{Declared, ItemKind};
use crate::export::rust::{self, Dialect, Refusal};
use crate::export::smtlib;
use crate::ir::Function;
use crate::ladder::{self, Context};
use crate::prove::{Cancel, Solvers};
use crate::threads;

named! {
    Format {
        Smt2 = "smt2",
        Verus = "verus",
        Kani = "kani",
        Creusot = "creusot",
        Mermaid = "mermaid",
        Dot = "dot",
        Schema = "schema",
    }
}

impl Batch {
    /// The text, and a report that has only errors. There is no text if the source has an error.
    pub fn export(&self, format: Format, item: Option<&str>) -> (Update, Option<String>) {
        self.with_project(|project| {
            let mut errors: Vec<Diagnostic> = project.diagnostics.iter().filter(|it| it.is_error()).cloned().collect();
            // A schema is of any type, not only of an item.
            errors.extend(
                item.filter(|name| format != Format::Schema && project.named(name).is_empty())
                    .map(|name| project.unknown(name)),
            );
            errors.extend(
                project.rust_already().filter(|_| matches!(format, Format::Verus | Format::Kani | Format::Creusot)),
            );
            if !errors.is_empty() {
                return (Report::of(errors), None);
            }
            let items = item.map_or_else(|| project.checked.items.iter().collect(), |name| project.named(name));
            let (options, cancel) = (self.settings.ladder(), Cancel::new());
            let solvers = Solvers::new(self.host.solver_program.clone(), self.settings.jobs);
            let context = Context::new(&project.checked.program, &options, &solvers, &cancel);
            let export = Export { batch: self, project, context: &context, items: &items };
            let (text, errors) = match format {
                Format::Smt2 => export.smtlib(),
                Format::Verus => export.rust(&rust::VERUS),
                Format::Kani => export.rust(&rust::KANI),
                Format::Creusot => export.rust(&rust::CREUSOT),
                Format::Mermaid => return whole(export.diagram().map(|diagram| render::mermaid(&diagram))),
                Format::Dot => return whole(export.diagram().map(|diagram| render::dot(&diagram))),
                Format::Schema => return whole(self.schema(project, item)),
            };
            (Report::of(errors), Some(text))
        })
    }
}

/// For a format that leaves nothing out.
fn whole(text: Result<String, Box<Reply>>) -> (Report, Option<String>) {
    match text.map_err(|failed| *failed) {
        Ok(text) => (Report::default(), Some(text)),
        Err(Reply::Failed { diagnostics, .. }) => (Report::of(diagnostics), None),
        Err(_) => unreachable!("an error is a failure"),
    }
}

struct Export<'a> {
    batch: &'a Batch,
    project: &'a Project,
    context: &'a Context<'a>,
    items: &'a [&'a Declared],
}

impl Export<'_> {
    fn functions(&self, is_wanted: impl Fn(ItemKind) -> bool) -> Vec<&Function> {
        let wanted = self.items.iter().filter(|item| is_wanted(item.kind));
        wanted.filter_map(|item| self.context.program.get(item.name)).map(|function| &**function).collect()
    }

    fn diagram(&self) -> Result<Diagram, Box<Reply>> {
        let (Batch { host, settings, .. }, project) = (self.batch, self.project);
        let names: Vec<&str> =
            self.functions(|kind| kind == ItemKind::Machine).iter().map(|each| each.name.item.as_str()).collect();
        let [name] = names[..] else {
            let message = match names.is_empty() {
                true => "there is no machine to draw".into(),
                false => format!("choose a machine with `--item`: {}", names.join(", ")),
            };
            return Err(Reply::failed(Diagnostic::error(Diagnostic::USAGE, message)).into());
        };
        let evaluator = Evaluator {
            project,
            settings,
            perform: host.perform,
            console: Console::Process,
            cancel: self.context.cancel,
        };
        Inquirer::new(evaluator, &Verifier::new(host, settings)).diagram(name)
    }

    fn smtlib(&self) -> (String, Vec<Diagnostic>) {
        let (functions, context, sources) =
            (self.functions(ItemKind::is_function), self.context, &self.project.sources);
        let work = |function: &&Function| smtlib::queries(context, sources, function);
        let (mut text, mut errors) = (smtlib::HEADER.to_owned(), Vec::new());
        for (function, written) in
            functions.iter().zip(threads::each(&functions, self.batch.settings.jobs, |_, _| {}, work))
        {
            match written {
                Ok(queries) => text += &queries,
                Err(panic) => errors.push(faults::failure(&format!("exporting `{}`", function.name), &panic)),
            }
        }
        (text, errors)
    }

    fn rust(&self, dialect: &'static Dialect) -> (String, Vec<Diagnostic>) {
        let (program, sources) = (self.context.program, &self.project.sources);
        let roots = self.functions(|kind| kind.is_function() && !matches!(kind, ItemKind::Lemma | ItemKind::Machine));
        let roots = Vec::from_iter(roots.iter().map(|function| function.name));
        let with_inferred = |function: &Function| ladder::argument(self.context, function).function;
        let (text, mut refused) = rust::file(program, &roots, (dialect, self.batch.settings.bound), &with_inferred);
        // These are claims about the program, unlike a lemma, which only helps forge's prover.
        refused.extend(self.items.iter().filter_map(|item| match item.kind {
            ItemKind::Machine => Some((item.name, "a machine's invariant".into())),
            ItemKind::Lemma if item.name.item.contains('.') => Some((item.name, "a trait's law".into())),
            _ => None,
        }));
        let errors = refused.into_iter().map(|(root, Refusal { what, place })| {
            let (span, reason) = match place {
                Some((owner, span)) if owner == root => (span, format!("it has {what}")),
                None if !roots.contains(&root) => {
                    (program.function(root).span(Function::NAME_SITE), format!("it is {what}"))
                }
                other => {
                    let owner = other.map_or(root, |(owner, _)| owner);
                    (program.function(root).span(Function::NAME_SITE), format!("it needs `{owner}`, which has {what}"))
                }
            };
            let error =
                Diagnostic::error(Diagnostic::EXPORT, format!("`{root}` is left out for {}: {reason}", dialect.name));
            let error = error.with_help("`forge export smt2` carries every goal; `--item NAME` exports one item");
            Diagnostic { item: Some(root.to_string()), ..places::at(sources, span, error) }
        });
        (text, errors.collect())
    }
}
