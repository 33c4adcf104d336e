//! In a Rust file, tells what forge does not model from what is wrong. Both take an item out of the program, but only
//! the second is the author's error.

use rustc_hash::FxHashSet;

use super::Checker;
use crate::check::failure::Failure;
use crate::check::item::ItemKind;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::ir::Spelling;

impl Checker<'_> {
    pub(super) fn mark_unsupported(&mut self) {
        if !self.environment.own.is_rust {
            return;
        }
        let items_with = |is_wanted: fn(&Diagnostic) -> bool| -> FxHashSet<String> {
            self.diagnostics
                .iter()
                .filter(|said| said.is_error() && is_wanted(said))
                .filter_map(|said| said.item.clone())
                .collect()
        };
        let wrong = items_with(|said| said.code != Code::Unsupported);
        let unmodelled = items_with(|said| said.code == Code::Unsupported);
        for entry in &mut self.entries {
            let name = entry.declared.name.item.as_str();
            entry.declared.spelling = Spelling::Rust;
            // A trait's method is no item, unless there is something to tell of it.
            if entry.member.is_some() && entry.declared.has_errors && entry.declared.kind == ItemKind::Group {
                entry.declared.kind = super::entries::describe(entry.declared.name.module, entry.item).kind;
            }
            entry.declared.is_unsupported = unmodelled.contains(name) && !wrong.contains(name);
        }
        self.diagnostics
            .iter_mut()
            .filter(|said| said.code == Code::Unsupported)
            .for_each(|said| said.severity = Severity::Note);
    }

    /// The message for a failure in a Rust file. A name that forge lacks may be one of Rust's or of `vstd`'s, and the
    /// user of an unmodelled item is unmodelled too.
    pub(super) fn in_rust(&self, failure: Failure) -> Diagnostic {
        let is_unmodelled = |name: &str| {
            let mut own =
                self.diagnostics.iter().filter(|said| said.is_error() && said.item.as_deref() == Some(name)).peekable();
            own.peek().is_some() && own.all(|said| said.code == Code::Unsupported)
        };
        match failure {
            Failure::Absent(name, span) if is_unmodelled(&name.item) => {
                Diagnostic::error(Code::Unsupported, span, format!("this needs `{name}`, which forge does not model"))
            }
            Failure::Undefined(said, name) if !said.message.starts_with("there is no variable") => Diagnostic {
                help: said.help,
                ..Diagnostic::unsupported(said.span, format!("`{name}`, or it is not defined"))
            },
            other => other.into_diagnostic(),
        }
    }
}
