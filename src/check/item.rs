//! An item as the user wrote it.

use ustr::Ustr;

use crate::diagnostic::Span;
use crate::ir::{Name, Spelling};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    /// A `fn` or an `atom`.
    Function,
    Spec,
    Lemma,
    Machine,
    Prop,
    Struct,
    Enum,
    Const,
    Alias,
    /// A `trait`, an `impl` or an `extern`, or what a trait declares.
    Group,
    Import,
    Effect,
    Resource,
    /// Did not parse as anything that the language has.
    Other,
}

impl ItemKind {
    pub fn is_function(self) -> bool {
        matches!(self, ItemKind::Function | ItemKind::Spec | ItemKind::Lemma | ItemKind::Machine)
    }
}

/// An item as the user wrote it, whether or not it reached the program.
#[derive(Clone, Debug)]
pub struct Declared {
    /// An import is named by its path in quotes; an item too broken to have a name has the empty one.
    pub name: Name,
    pub kind: ItemKind,
    pub spelling: Spelling,
    pub span: Span,
    pub name_span: Span,
    /// A function with errors is absent from the program, or is there with `Body::Broken`.
    pub has_errors: bool,
    /// Its only errors are that it uses what forge does not model.
    pub is_unsupported: bool,
    /// It is outside `verus!`, so nothing is asked of it.
    pub is_external: bool,
    /// The undefined names that it mentions, itself or through the items that it needs.
    pub waits_for: Vec<Ustr>,
    /// Its only errors are that it uses items which have errors.
    pub is_blocked: bool,
}
