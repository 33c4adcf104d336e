//! The manifest's `[build]` table for one entry. A slip that would leave the entry less confined than the table
//! means it to be is an error.

use std::path::Path;

use super::project::Project;
use super::report::Diagnostic;
use super::{Batch, Builder, Document};
use crate::build::Bindings;
use crate::build::sandbox::is_stream;
use crate::ir::{Effect, EffectKind, Function, Origin, Type};
use crate::syntax::{string_value, words};

impl Batch {
    pub(super) fn bindings(&self, project: &Project, entry: &Function) -> Result<Bindings, Vec<Diagnostic>> {
        let Some(builder) = self.host.builder.as_deref() else { return Ok(Bindings::default()) };
        let unreadable = |message| vec![Diagnostic::error(Diagnostic::FILE, message)];
        let bindings = builder.bindings().map_err(unreadable)?;
        let file = project.sources.path(entry.span(Function::NAME_SITE).file);
        if let Some(own) = builder.beside(Path::new(file)).filter(|_| file != Document::PROMPT)
            && ![&bindings, &Bindings::default()].contains(&&own.bindings().map_err(unreadable)?)
        {
            let (name, root) = (entry.name, own.root().display());
            let message = format!("`{name}` belongs to the project in `{root}`, which has its own `[build]` table");
            let error = Diagnostic::error(Diagnostic::USAGE, message);
            return Err(vec![error.with_help("give a path in that project, and give it first")]);
        }
        match (Audit { batch: self, builder, project, entry, bindings: &bindings }).slip() {
            Some((message, help)) => Err(vec![Diagnostic::error(Diagnostic::FILE, message).with_help(help)]),
            None => Ok(bindings),
        }
    }
}

struct Audit<'a> {
    batch: &'a Batch,
    builder: &'a dyn Builder,
    project: &'a Project,
    entry: &'a Function,
    bindings: &'a Bindings,
}

fn is_of_paths(effect: &Effect) -> bool {
    matches!(effect.kind, EffectKind::Read | EffectKind::Write)
}

fn has_path(function: &Function, name: &str) -> bool {
    function.locals[..function.params.len()].iter().any(|it| it.ty == Type::Str && it.name.as_deref() == Some(name))
}

impl Audit<'_> {
    /// What is wrong, and the next move.
    fn slip(&self) -> Option<(String, String)> {
        self.stray_key().or_else(|| self.stray_argument())
    }

    /// A key that no row has, where an effect of the entry lacks the key that may have been meant.
    fn stray_key(&self) -> Option<(String, String)> {
        let (table, program) = (&self.bindings.effects, &self.project.checked.program);
        let is_name = |effect: &&Effect| {
            is_of_paths(effect) && !is_stream(**effect) && effect.target.is_some_and(|it| string_value(&it).is_none())
        };
        table.keys().find_map(|key| {
            let is_directed = key.contains('(');
            let meant = self.entry.effects.iter().filter(is_name).find(|effect| match is_directed {
                true => !table.contains_key(&effect.to_string()),
                false => self.bindings.paths(**effect).is_none(),
            })?;
            let mut rows = program.functions().flat_map(|function| &function.effects).filter(|it| is_of_paths(it));
            let is_used = rows.any(|effect| effect.to_string() == *key || effect.target.as_deref() == Some(key))
                || self.is_written_elsewhere(&if is_directed { key.clone() } else { format!("({key})") });
            (!is_used).then(|| {
                let message = format!("`{key}` under `[build.effects]` names no effect of the project");
                (message, format!("`{}` has `{meant}`; correct the key in forge.toml, or remove it", self.entry.name))
            })
        })
    }

    /// Entries may share a binding, each with some of its arguments.
    fn stray_argument(&self) -> Option<(String, String)> {
        let (entry, program) = (self.entry, &self.project.checked.program);
        entry.effects.iter().filter(|effect| is_of_paths(effect)).find_map(|effect| {
            let bound = self.bindings.paths(*effect)?;
            let gives_nothing = bound.paths.is_empty() && !bound.arguments.iter().any(|name| has_path(entry, name));
            let is_used = |name: &str| {
                let mut own = program.functions().filter(|function| function.origin == Origin::User);
                own.any(|it| has_path(it, name) && it.effects.iter().any(|other| other.target == effect.target))
                    || self.is_written_elsewhere(&format!("{name}:"))
            };
            let name = bound.arguments.iter().find(|name| gives_nothing || !is_used(name))?;
            let message = format!(
                "`[build.effects]` binds `{effect}` to `{name}`, which is no `String` parameter of `{}`",
                entry.name
            );
            Some((message, "correct `arguments` in forge.toml".into()))
        })
    }

    /// Whether a source of the project that is not loaded has these words.
    fn is_written_elsewhere(&self, text: &str) -> bool {
        let (files, wanted) = (&self.batch.host.files, words(text));
        let is_loaded = |source: &str| self.project.documents.iter().any(|document| *document.text == *source);
        let sources = files.sources(self.builder.root()).unwrap_or_default();
        let mut others = sources.iter().flat_map(|path| files.read(path)).filter(|source| !is_loaded(source));
        !wanted.is_empty() && others.any(|source| words(&source).windows(wanted.len()).any(|run| run == wanted))
    }
}
