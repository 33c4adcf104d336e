//! What goes into the checker and what comes out.

use std::sync::Arc;

use ustr::Ustr;

use super::environment::Environment;
use crate::diagnostic::{Diagnostic, FileId, Sources, Span};
use crate::ir::{Function, Name, Program, Spelling};
use crate::syntax::ast;

/// One file, which is one module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModuleSource {
    /// Stable from run to run, and the same however the file is reached: it is the `module` of its items' names.
    pub id: Ustr,
    pub file: FileId,
    /// Sees the other roots' items by their bare names, where those are unambiguous, as the prompt does.
    pub sees_roots: bool,
}

impl ModuleSource {
    pub fn new(id: &str, file: FileId) -> ModuleSource {
        ModuleSource { id: id.into(), file, sees_roots: false }
    }
}

/// Finds imported files. It is never asked for `std/…`.
pub trait Loader {
    /// `path` is as written, with or without an extension, and relative to `importer`. The file is added to
    /// `sources` unless it is there already. The error says why there is no such module.
    fn load(&mut self, importer: ModuleSource, path: &str, sources: &mut Sources) -> Result<ModuleSource, String>;

    /// A loader that outlives one check gives the same tree for the same text.
    fn parse(&mut self, file: FileId, text: &str) -> (Arc<ast::File>, Vec<Diagnostic>) {
        let (syntax, errors) = crate::syntax::parse_file(file, text);
        (Arc::new(syntax), errors)
    }
}

/// For programs that have no files around them.
pub struct NoImports;

impl Loader for NoImports {
    fn load(&mut self, _: ModuleSource, _: &str, _: &mut Sources) -> Result<ModuleSource, String> {
        Err("only `std/…` can be imported here".into())
    }
}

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
    /// The undefined names that it mentions, itself or through the items that it needs.
    pub waits_for: Vec<Ustr>,
}

/// A file that was checked.
#[derive(Clone, Debug)]
pub struct Module {
    pub source: ModuleSource,
    pub syntax: Arc<ast::File>,
    /// Embedded, and not given as a root.
    pub is_library: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Checked {
    pub program: Arc<Program>,
    /// The items of the roots and then of the files that they import, each in source order; none of the library's.
    pub items: Vec<Declared>,
    /// The parser's and the checker's, in source order.
    pub diagnostics: Vec<Diagnostic>,
    pub modules: Vec<Module>,
    pub(super) environment: Arc<Environment>,
}

impl Checked {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// A function without parameters that computes an expression, and a program that holds it and all that was checked.
#[derive(Clone, Debug)]
pub struct CheckedExpression {
    pub program: Arc<Program>,
    pub function: Arc<Function>,
}
