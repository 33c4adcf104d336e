//! An integer expression as a constant plus multiples of other things, and how a person would write one.

use dashu_int::IBig;
use indexmap::IndexMap;

use super::{fingerprint, node, truth};
use crate::ir::{BinaryOp, BinaryOp::*, Expr, ExprKind, Type};

#[derive(Clone, Default)]
pub struct Linear {
    /// By fingerprint, in order of first mention. No factor is zero.
    pub terms: IndexMap<u64, (Expr, IBig)>,
    pub constant: IBig,
}

impl Linear {
    pub fn of(expr: &Expr) -> Linear {
        Linear::default().plus(expr, 1)
    }

    pub fn difference(left: &Expr, right: &Expr) -> Linear {
        Linear::of(left).plus(right, -1)
    }

    /// `left - right`, if that is a constant.
    pub fn gap(left: &Expr, right: &Expr) -> Option<IBig> {
        Some(Linear::difference(left, right)).filter(|sum| sum.terms.is_empty()).map(|sum| sum.constant)
    }

    pub fn plus(mut self, expr: &Expr, factor: impl Into<IBig>) -> Linear {
        let factor = factor.into();
        match &expr.kind {
            ExprKind::Int(value) => self.constant += value * factor,
            ExprKind::Negate(operand) => return self.plus(operand, -factor),
            ExprKind::Binary(Add, left, right) => return self.plus(left, factor.clone()).plus(right, factor),
            ExprKind::Binary(Sub, left, right) => return self.plus(left, factor.clone()).plus(right, -factor),
            ExprKind::Binary(Mul, left, right) if let Some(scale) = left.as_int() => {
                return self.plus(right, factor * scale);
            }
            ExprKind::Binary(Mul, left, right) if let Some(scale) = right.as_int() => {
                return self.plus(left, factor * scale);
            }
            _ => {
                let key = fingerprint(expr);
                let (_, known) = self.terms.entry(key).or_insert_with(|| (expr.clone(), IBig::ZERO));
                *known += factor;
                if known.is_zero() {
                    self.terms.shift_remove(&key);
                }
            }
        }
        self
    }

    pub fn factor_of(&self, term: &Expr) -> IBig {
        self.terms.get(&fingerprint(term)).map_or(IBig::ZERO, |(_, factor)| factor.clone())
    }

    fn negated(mut self) -> Linear {
        self.terms.values_mut().for_each(|(_, factor)| *factor = -&*factor);
        Linear { constant: -self.constant, ..self }
    }

    /// What is added comes before what is subtracted.
    pub fn expr(&self) -> Expr {
        let multiple = |(term, factor): &(Expr, IBig)| (*factor < IBig::ZERO, scaled(factor * factor.signum(), term));
        let mut parts: Vec<(bool, Expr)> = self.terms.values().map(multiple).collect();
        if parts.is_empty() {
            return Expr::exact(self.constant.clone());
        }
        if !self.constant.is_zero() {
            parts.push((self.constant < IBig::ZERO, Expr::exact(&self.constant * self.constant.signum())));
        }
        let (is_negative, first) = parts.remove(parts.iter().position(|(is_negative, _)| !is_negative).unwrap_or(0));
        let first = if is_negative { node(ExprKind::Negate(first.into()), Type::Exact) } else { first };
        parts.iter().fold(first, |total, (is_negative, part)| total.with(if *is_negative { Sub } else { Add }, part))
    }

    /// `self op 0`, with the first term on the left and no minus sign that can be avoided.
    pub fn compared(&self, op: BinaryOp) -> Expr {
        let Some((_, leading)) = self.terms.values().next() else {
            let order = self.constant.cmp(&IBig::ZERO);
            return truth(match op {
                Lt => order.is_lt(),
                Le => order.is_le(),
                Gt => order.is_gt(),
                Ge => order.is_ge(),
                Ne => order.is_ne(),
                _ => order.is_eq(),
            });
        };
        if *leading < IBig::ZERO {
            return self.clone().negated().compared(mirrored(op));
        }
        let (left, right) = self.terms.clone().into_iter().partition(|(_, (_, factor))| *factor > IBig::ZERO);
        let (left, mut right) = (
            Linear { terms: left, constant: IBig::ZERO },
            Linear { terms: right, constant: self.constant.clone() }.negated(),
        );
        let (step, other) = match op {
            Le => (1, Lt),
            Lt => (-1, Le),
            Ge => (-1, Gt),
            Gt => (1, Ge),
            _ => (0, op),
        };
        let is_shorter =
            (&right.constant + IBig::from(step)).is_zero() && (!right.terms.is_empty() || right.constant < IBig::ZERO);
        if is_shorter {
            right.constant = IBig::ZERO;
        }
        left.expr().with(if is_shorter { other } else { op }, &right.expr())
    }
}

/// `2 * a * b` rather than `2 * (a * b)`.
fn scaled(factor: IBig, term: &Expr) -> Expr {
    match &term.kind {
        _ if factor.is_one() => term.clone(),
        ExprKind::Binary(Mul, left, right) => scaled(factor, left).with(Mul, right),
        _ => Expr::exact(factor).with(Mul, term),
    }
}

/// The comparison that says the same with its operands exchanged.
fn mirrored(op: BinaryOp) -> BinaryOp {
    match op {
        Lt => Gt,
        Le => Ge,
        Gt => Lt,
        Ge => Le,
        other => other,
    }
}
