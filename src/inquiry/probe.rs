//! Looking at a run's variables anywhere in a function. A probe is a loop that never turns: the interpreter shows
//! every loop's head to its observer, and so pays nothing for this on other runs.

use crate::formula::{node, truth};
use crate::ir::{Ending, Expr, ExprKind, Function, Loop, Type};

pub fn probe(number: u16) -> Expr {
    let (condition, body) = (truth(false), node(ExprKind::Block(Vec::new()), Type::unit()));
    let looped = Loop { number, invariants: Vec::new(), ending: Ending::Unstated, condition, body, scope: Vec::new() };
    node(ExprKind::Loop(looped.into()), Type::unit())
}

/// Makes `node` run `first` before anything else.
pub fn precede(node: &mut Expr, first: Expr) {
    let (ty, own) = (node.ty.clone(), std::mem::replace(node, Expr::exact(0)));
    *node = Expr::new(ExprKind::Block(vec![first, own]), ty, Function::NAME_SITE);
}
