//! The names that the checker knows without an import, and those of the library, read from its own tables.

use super::resolve::built_in::{COMBINATORS, Receiver};
use super::resolve::modules::LIBRARY;
use crate::diagnostic::FileId;
use crate::ir::TASKS;
use crate::syntax::{ast, parse_file};

/// Each kind of value, with its methods and how many arguments each takes.
pub fn methods() -> impl Iterator<Item = (&'static str, &'static [(&'static str, usize)])> {
    let kinds = [
        ("slice, Vec", Receiver::Sequence),
        ("String", Receiver::Text),
        ("Map", Receiver::Map),
        ("Option", Receiver::Optional),
        ("Result", Receiver::Outcome),
        ("integer", Receiver::Integer),
    ];
    kinds.into_iter().map(|(name, receiver)| (name, receiver.methods()))
}

/// The built-in functions, with how many arguments each takes.
pub fn combinators() -> &'static [(&'static str, usize)] {
    &COMBINATORS
}

/// Each embedded module that a program may use, with its text and its functions.
pub fn library() -> impl Iterator<Item = (&'static str, &'static str, Vec<ast::Function>)> {
    LIBRARY.iter().filter(|(id, _)| *id != TASKS).map(|(id, text)| {
        let functions = parse_file(FileId::default(), text).0.items.into_iter().filter_map(|item| match item.kind {
            ast::ItemKind::Function(function) => Some(function),
            _ => None,
        });
        (*id, *text, functions.collect())
    })
}
