//! What the source leaves unsaid: the type of an expression, the function behind a method, and the impl for a bound.

pub mod evidence;
pub mod methods;
mod projection;
pub mod unifier;

use ustr::Ustr;

use super::resolve::environment::Environment;
use crate::ir::{Bound, Impl};

/// A place in the source, as far as it decides which methods and impls apply.
#[derive(Clone, Copy)]
pub struct Context<'a, 'b> {
    pub environment: &'a Environment,
    /// The module of the text, and then that of the item. They differ where an impl takes text from its trait, which
    /// keeps its meaning and looks to the impl's module only for what it could not have known.
    pub modules: [Ustr; 2],
    pub bounds: &'b [Bound],
    /// The impl whose text this is.
    pub within: Option<&'a Impl>,
}
