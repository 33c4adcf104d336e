//! Names, types, ownership and effects: turns source files into a closed `ir::Program`.
//! An error in one item leaves the others checked, and what cannot be lowered faithfully is an error.

mod interface;

pub use interface::{Checked, Declared, ItemKind, Loader, Module, ModuleSource, NoImports};

use ustr::Ustr;

use crate::diagnostic::{Diagnostic, Sources};
use crate::ir::{Function, Program, Spelling, Type};
use crate::syntax::ast;

/// The module that every other one sees.
pub const PRELUDE: &str = "std/prelude";

/// The embedded modules, as id and text. Giving one as a root, under its id, checks it as user code.
pub const LIBRARY: &[(&str, &str)] = &[];

/// Parses and checks `roots` and all that they import. The library files that it reads are added to `sources`.
pub fn check(_sources: &mut Sources, _roots: &[ModuleSource], _loader: &mut dyn Loader) -> Checked {
    unimplemented!()
}

/// A function without parameters that computes `expr`, and a program that holds it and all of `checked`.
pub struct CheckedExpression {
    pub program: std::sync::Arc<Program>,
    pub function: std::sync::Arc<Function>,
}

/// Checks an expression as if written in `module`. It may call spec functions, use combinators and have any effect.
/// With `expected`, it is a value from outside, such as an entry's argument, and must have that type.
pub fn check_expression(
    _checked: &Checked,
    _module: Ustr,
    _expr: &ast::Expr,
    _expected: Option<&Type>,
) -> Result<CheckedExpression, Vec<Diagnostic>> {
    unimplemented!()
}

/// A type as the user would write it. `type_params` names the parameters of the item that it is in.
pub fn type_name(_ty: &Type, _type_params: &[Ustr], _spelling: Spelling) -> String {
    unimplemented!()
}
