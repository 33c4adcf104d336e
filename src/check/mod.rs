//! Turns source files into a closed and valid `ir::Program`. `resolve` reads declarations, `infer` finds what the
//! source leaves unsaid, and `lower` writes the IR; each knows only those before it. `module` runs them in order.
//! An error in one item leaves the others checked, and what cannot be lowered faithfully is an error.

mod edits;
mod failure;
mod infer;
mod item;
mod lower;
mod module;

mod project;
mod question;
mod resolve;

pub mod vocabulary;

pub use item::{Declared, ItemKind};
pub use module::CheckedModule;
pub use project::Checked;
pub use question::{CheckedExpression, check_clause, check_expression, unmet_start};
pub use resolve::built_in::Receiver;
pub use resolve::modules::{Loader, Module, ModuleSource, NoImports, embedded_id};
pub use resolve::names::prop_of;
pub use resolve::parts;
pub use resolve::types::type_name;

use crate::diagnostic::Sources;

/// Parses and checks `roots` and all that they import. The library files that it reads are added to `sources`.
pub fn check(sources: &mut Sources, roots: &[ModuleSource], loader: &mut dyn Loader) -> Checked {
    Checked::default().again(sources, roots, loader)
}
