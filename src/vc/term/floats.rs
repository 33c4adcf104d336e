//! Floats are a sort and some symbols that an engine may take to be unknown, or may know to be IEEE's.

use super::{Op, Symbol, Term, Terms};
use crate::ir::Float;

/// `=` on the sort is equality by content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ieee {
    Constant(Float),
    Add,
    Sub,
    Mul,
    Div,
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Less,
    AtMost,
    Equal,
}

impl Terms {
    pub fn ieee(&self, symbol: Symbol) -> Option<Ieee> {
        self.floats.get(&symbol).copied()
    }

    pub fn as_float(&self, term: Term) -> Option<Float> {
        match self.node(term).op {
            Op::Apply(symbol) if let Some(Ieee::Constant(value)) = self.ieee(symbol) => Some(value),
            _ => None,
        }
    }
}
