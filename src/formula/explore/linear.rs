//! Exact integer expressions as sums of multiples, so that like terms meet.

use dashu_int::IBig;
use indexmap::IndexMap;

use crate::formula::{fingerprint, node};
use crate::ir::{BinaryOp, Expr, ExprKind, Type};

#[derive(Default)]
pub struct Linear {
    /// In order of first mention.
    terms: IndexMap<u64, (Expr, IBig)>,
    constant: IBig,
}

impl Linear {
    pub fn of(expr: &Expr) -> Linear {
        let mut sum = Linear::default();
        sum.add(expr, IBig::ONE);
        sum
    }

    /// `left - right`, if no unknown is left in it.
    pub fn gap(left: &Expr, right: &Expr) -> Option<IBig> {
        let mut sum = Linear::of(left);
        sum.add(right, IBig::NEG_ONE);
        sum.terms.values().all(|(_, factor)| factor.is_zero()).then_some(sum.constant)
    }

    fn add(&mut self, expr: &Expr, factor: IBig) {
        match &expr.kind {
            ExprKind::Int(value) => self.constant += value * factor,
            ExprKind::Negate(operand) => self.add(operand, -factor),
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) => {
                self.add(left, factor.clone());
                self.add(right, if *op == BinaryOp::Add { factor } else { -factor });
            }
            ExprKind::Binary(BinaryOp::Mul, left, right) if let Some(by) = left.as_int() => {
                self.add(right, factor * by)
            }
            ExprKind::Binary(BinaryOp::Mul, left, right) if let Some(by) = right.as_int() => {
                self.add(left, factor * by)
            }
            _ => self.terms.entry(fingerprint(expr)).or_insert_with(|| (expr.clone(), IBig::ZERO)).1 += factor,
        }
    }

    /// What is added comes before what is taken away.
    pub fn expr(self) -> Expr {
        let multiple = |(term, factor): (Expr, IBig)| {
            let (is_negative, size) = (factor < IBig::ZERO, &factor * factor.signum());
            (is_negative, if size.is_one() { term } else { Expr::exact(size).with(BinaryOp::Mul, &term) })
        };
        let terms = self.terms.into_values().filter(|(_, factor)| !factor.is_zero());
        let mut parts: Vec<(bool, Expr)> = terms.map(multiple).collect();
        if parts.is_empty() {
            return Expr::exact(self.constant);
        }
        if !self.constant.is_zero() {
            parts.push((self.constant < IBig::ZERO, Expr::exact(&self.constant * self.constant.signum())));
        }
        parts.sort_by_key(|(is_negative, _)| *is_negative);
        let (is_negative, first) = parts.remove(0);
        let first = if is_negative { node(ExprKind::Negate(first.into()), Type::Exact) } else { first };
        let op = |is_negative| if is_negative { BinaryOp::Sub } else { BinaryOp::Add };
        parts.iter().fold(first, |sum, (is_negative, part)| sum.with(op(*is_negative), part))
    }
}
