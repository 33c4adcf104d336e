//! Operations on floats. Those on constants are computed. Solvers do badly across floats and integers, so of a
//! conversion they are told only that it keeps order, and which side of each whole constant its result is on.

use dashu_int::IBig;

use super::{Role, Theory};
use crate::ir::{BinaryOp, Float, FloatOp, IntType, Type};
use crate::vc::term::{Ieee, Sort, Symbol, Term};

/// Truncation is exact up to this, and clamped beyond.
pub(super) const WIDEST: IntType = IntType::new(true, 130);

impl Theory<'_> {
    fn ieee(&mut self, op: Ieee, args: &[Term]) -> Term {
        let is_test = matches!(op, Ieee::Less | Ieee::AtMost | Ieee::Equal);
        let result = if is_test { Sort::Bool } else { self.sort(&Type::Float) };
        self.operation(Role::Ieee(op), args, result, |theory, symbol, _| {
            theory.terms.floats.insert(symbol, op);
            if let Ieee::Constant(value) = op {
                theory.anchor(value);
            }
        })
    }

    fn float(&mut self, value: Float) -> Term {
        self.ieee(Ieee::Constant(value), &[])
    }

    pub fn is_float(&self, term: Term) -> bool {
        matches!(self.terms.sort_info(self.terms.sort(term)), Some(crate::vc::term::SortInfo::Float))
    }

    pub fn negate_float(&mut self, operand: Term) -> Term {
        match self.terms.as_float(operand) {
            Some(value) => self.float(Float::new(-value.get())),
            None => self.ieee(Ieee::Negate, &[operand]),
        }
    }

    /// None for an operator that is not arithmetic or an ordering.
    pub fn on_floats(&mut self, op: BinaryOp, left: Term, right: Term) -> Option<Term> {
        let constants = self.terms.as_float(left).zip(self.terms.as_float(right));
        if let Some(value) = constants.and_then(|(a, b)| a.compute(op, b)) {
            return Some(self.float(value));
        }
        if let Some(holds) = constants.and_then(|(a, b)| a.compare(op, b)) {
            return Some(self.terms.bool(holds));
        }
        let (op, args) = match op {
            BinaryOp::Add => (Ieee::Add, [left.min(right), left.max(right)]),
            BinaryOp::Mul => (Ieee::Mul, [left.min(right), left.max(right)]),
            BinaryOp::Sub => (Ieee::Sub, [left, right]),
            BinaryOp::Div => (Ieee::Div, [left, right]),
            BinaryOp::Lt => (Ieee::Less, [left, right]),
            BinaryOp::Gt => (Ieee::Less, [right, left]),
            BinaryOp::Le => (Ieee::AtMost, [left, right]),
            BinaryOp::Ge => (Ieee::AtMost, [right, left]),
            _ => return None,
        };
        Some(self.ieee(op, &args))
    }

    pub fn float_operation(&mut self, op: FloatOp, operands: &[Term]) -> Term {
        let constants: Option<Vec<Float>> = operands.iter().map(|operand| self.terms.as_float(*operand)).collect();
        let op = match (op, constants.as_deref()) {
            (FloatOp::Constant(value), _) => return self.float(value),
            (FloatOp::Equal, Some([a, b])) => return self.terms.bool(a.get() == b.get()),
            (FloatOp::ToInteger(ty), Some([value])) => return self.terms.int(value.to_integer(ty)),
            (_, Some([value])) if let Some(value) = value.transform(op) => return self.float(value),
            (FloatOp::FromInteger, _) => return self.nearest_float(operands[0]),
            (FloatOp::ToInteger(ty), _) => return self.clamped(operands[0], ty),
            (FloatOp::Equal, _) => Ieee::Equal,
            (FloatOp::Abs, _) => Ieee::Abs,
            (FloatOp::Sqrt, _) => Ieee::Sqrt,
            (FloatOp::Floor, _) => Ieee::Floor,
            (FloatOp::Ceil, _) => Ieee::Ceil,
        };
        self.ieee(op, operands)
    }

    fn clamped(&mut self, value: Term, ty: IntType) -> Term {
        let whole = self.truncated(value);
        let [min, max] = [ty.min(), ty.max()].map(|limit| self.terms.int(limit));
        let (is_low, is_high) = (self.terms.lt(whole, min), self.terms.lt(max, whole));
        let below_max = self.terms.ite(is_high, max, whole);
        self.terms.ite(is_low, min, below_max)
    }

    fn truncated(&mut self, value: Term) -> Term {
        self.operation(Role::Truncated, &[value], Sort::Int, |theory, symbol, args| {
            let (whole, zero) = (theory.terms.apply(symbol, args), theory.terms.int(0));
            let is_number = theory.ieee(Ieee::Equal, &[args[0], args[0]]);
            let (is_nan, is_zero) = (theory.terms.not(is_number), theory.terms.eq(whole, zero));
            theory.axiom(symbol, &[&[whole]], &[is_nan], is_zero);
            theory.define_conversion(symbol);
        })
    }

    fn nearest_float(&mut self, value: Term) -> Term {
        if let Some(value) = self.terms.as_int(value).map(Float::from_integer) {
            return self.float(value);
        }
        let sort = self.sort(&Type::Float);
        self.operation(Role::Nearest, &[value], sort, |theory, symbol, _| theory.define_conversion(symbol))
    }

    fn at_most(&mut self, left: Term, right: Term) -> Term {
        if self.is_float(left) { self.ieee(Ieee::AtMost, &[left, right]) } else { self.terms.le(left, right) }
    }

    fn define_conversion(&mut self, symbol: Symbol) {
        let from = self.terms.symbol(symbol).params[0];
        let [low, high] = [(); 2].map(|()| self.variable(from));
        let images = [low, high].map(|value| self.terms.apply(symbol, &[value]));
        let (before, after) = (self.at_most(low, high), self.at_most(images[0], images[1]));
        self.axiom(symbol, &[&images], &[before], after);
        for value in [0.0, 1.0, -1.0, 2f64.powi(64), -(2f64.powi(64))] {
            self.float(Float::new(value));
        }
        self.conversions.push(symbol);
        self.anchors.clone().into_iter().for_each(|anchor| self.define_at(symbol, anchor));
    }

    /// A whole constant is converted exactly, either way.
    fn anchor(&mut self, value: Float) {
        if value.get().fract() == 0.0 && value.get().abs() <= 2f64.powi(64) {
            self.anchors.push(value);
            self.conversions.clone().into_iter().for_each(|symbol| self.define_at(symbol, value));
        }
    }

    fn define_at(&mut self, symbol: Symbol, anchor: Float) {
        let whole: IBig = anchor.to_integer(WIDEST);
        let mut ends = [self.terms.int(whole), self.float(anchor)];
        if self.terms.symbol(symbol).result == Sort::Int {
            ends.reverse();
        }
        let ([from, to], value) = (ends, self.variable(self.terms.sort(ends[0])));
        let image = self.terms.apply(symbol, &[value]);
        for [before, after] in [[(value, from), (image, to)], [(from, value), (to, image)]] {
            let (before, after) = (self.at_most(before.0, before.1), self.at_most(after.0, after.1));
            self.axiom(symbol, &[&[image]], &[before], after);
        }
    }
}
