//! Propositions, whose tokens code can hold, and state machines.

use super::{Clause, Expr, Ident, Path, Type};

#[derive(Clone, Debug, PartialEq)]
pub struct Prop {
    pub name: Ident,
    pub basis: PropBasis,
}

/// What it takes to make a token.
#[derive(Clone, Debug, PartialEq)]
pub enum PropBasis {
    /// `prop Small(n: u32) = n < 10;`
    Claim { subject: Ident, ty: Type, claim: Box<Expr> },
    /// `prop LoggedIn by login;`
    Door(Path),
}

/// `machine Orders for Order inv … { init new_order; transition pay, ship; }`
#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    pub name: Ident,
    pub state: Type,
    pub invariants: Vec<Clause>,
    pub inits: Vec<Path>,
    pub transitions: Vec<Path>,
}
