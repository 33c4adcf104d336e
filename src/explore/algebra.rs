//! Rewrites that need no engine: the interpreter computes what has no unknown, and identities shorten the rest.
//! Each keeps an expression's value wherever that is defined.

use super::unknowns::Unknowns;
use crate::eval::{self, Value};
use crate::formula::identity;
use crate::formula::{Linear, comparison, constant, node, size, truth};
use crate::ir::{BinaryOp, Expr, ExprKind, Prim, Type};
use crate::search;

const FUEL: u64 = 2_000_000;

impl Unknowns<'_> {
    /// None if it mentions an unknown, or faults.
    pub fn value(&self, expr: &Expr) -> Option<Value> {
        let mut bound = Vec::new();
        for part in expr.descendants() {
            match part.kind {
                ExprKind::Quantify { variable, .. } | ExprKind::Count { element: variable, .. } => bound.push(variable),
                ExprKind::Local(local) if !bound.contains(&local) => return None,
                _ => {}
            }
        }
        let settings = eval::Settings::bare(FUEL);
        search::runner(self.program, &self.universe, settings, &|| false).evaluate(expr, &[], &[])
    }

    pub fn computed(&self, expr: &Expr) -> Option<Expr> {
        let is_literal = matches!(
            expr.kind,
            ExprKind::Bool(_)
                | ExprKind::Int(_)
                | ExprKind::Text(_)
                | ExprKind::Construct(..)
                | ExprKind::Prim(Prim::Sequence | Prim::Float(crate::ir::FloatOp::Constant(_)), _)
        );
        if is_literal { None } else { constant(self.program, &self.value(expr)?, &expr.ty) }
    }

    /// Rewrites every node.
    pub fn tidy(&self, mut expr: Expr) -> Expr {
        expr.rewrite(&mut |part| *part = self.fold(std::mem::replace(part, truth(true))));
        expr
    }

    /// Rewrites a node whose children are done.
    pub fn fold(&self, expr: Expr) -> Expr {
        self.computed(&expr).or_else(|| self.identity(&expr)).unwrap_or(expr)
    }

    pub fn combine(&self, left: &Expr, op: BinaryOp, right: &Expr) -> Expr {
        self.fold(left.with(op, right))
    }

    pub fn not(&self, operand: &Expr) -> Expr {
        self.fold(node(ExprKind::Not(operand.clone().into()), Type::Bool))
    }

    fn identity(&self, expr: &Expr) -> Option<Expr> {
        use BinaryOp::{Add, Mul, Sub};
        let shared = || identity(expr, &|part| self.fold(part));
        match &expr.kind {
            ExprKind::Negate(_) | ExprKind::Binary(Add | Sub | Mul, ..) if expr.ty.is_integer() => {
                Some(Linear::of(expr).expr())
            }
            _ if let Some((op, left, right)) = comparison(expr) => {
                self.computed(&Expr::exact(Linear::gap(left, right)?).with(op, &Expr::exact(0)))
            }
            ExprKind::Not(_) => shared().filter(|pushed| size(pushed) < size(expr)),
            ExprKind::Prim(prim, operands) => self.sequence_identity(*prim, operands, &expr.ty).or_else(shared),
            _ => shared(),
        }
    }
}
