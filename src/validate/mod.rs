//! The one gate between whoever makes IR and the three meanings. From the IR alone it checks types, modes, evidence,
//! effect rows, moves, marks, tokens and the order of resources. It reads a callee's signature and never its body.

mod contents;
mod effects;
mod ghosts;
mod markers;
mod marks;
mod moves;
mod needs;
mod resources;
mod tokens;
mod typing;

pub use contents::find_data;
pub use markers::lacking;
pub use needs::{Needs, Openness, callees, needs};
pub use resources::disorder;

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{DataType, Effect, Function, Impl, Local, Name, Program, Site, Trait};

/// The declarations that a function may name.
pub trait Items {
    fn function(&self, name: Name) -> &Function;
    fn data(&self, name: Name) -> Option<&DataType>;
    fn trait_named(&self, name: Name) -> &Trait;
    fn implementation(&self, name: Name) -> &Impl;
}

impl Items for Program {
    fn function(&self, name: Name) -> &Function {
        Program::function(self, name)
    }

    fn data(&self, name: Name) -> Option<&DataType> {
        self.get_data(name)
    }

    fn trait_named(&self, name: Name) -> &Trait {
        Program::trait_named(self, name)
    }

    fn implementation(&self, name: Name) -> &Impl {
        Program::implementation(self, name)
    }
}

#[derive(Debug)]
pub struct Invalid {
    pub error: Diagnostic,
    pub against: Option<Promise>,
}

/// A part of the signature that the body does not keep. The IR has no place for it, so the checker points at it.
#[derive(Debug)]
pub enum Promise {
    /// The row, which lacks these.
    Row(Vec<Effect>),
    Denial,
    Borrow(Local),
}

type Checked<T = ()> = Result<T, Box<Invalid>>;

impl From<Diagnostic> for Box<Invalid> {
    fn from(error: Diagnostic) -> Self {
        Box::new(Invalid { error, against: None })
    }
}

fn refuse<T>(code: Code, function: &Function, site: Site, message: impl Into<String>, help: &str) -> Checked<T> {
    Err(Diagnostic::error(code, function.span(site), message).with_help(help).into())
}

/// Whether `function`, which need not be one of the program's, keeps every rule.
pub fn validate(program: &Program, function: &Function) -> Checked {
    needs(program, function)?.within(function)
}

/// The way into the interpreter and the prover. The checker has validated the program's own functions.
pub fn admit(program: &Program, function: &Function) -> Checked {
    let is_own = program.get(function.name).is_some_and(|own| std::ptr::eq(&**own, function));
    if is_own { Ok(()) } else { validate(program, function) }
}
