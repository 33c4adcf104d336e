//! Operators on integers: machine ones in code, with their goals, and exact ones in contracts.

use super::Executor;
use crate::ir::{BinaryOp, Expr, GoalKind, IntType, Type};
use crate::vc::term::{Op, Term};

fn machine_type(expr: &Expr) -> Option<IntType> {
    if let Type::Int(int) = expr.ty { Some(int) } else { None }
}

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    pub(super) fn binary(&mut self, expr: &Expr, op: BinaryOp, left: Term, right: Term) -> Term {
        if self.theory.is_float(left)
            && let Some(result) = self.theory.on_floats(op, left, right)
        {
            return result;
        }
        let terms = &mut self.theory.terms;
        let exact = match op {
            BinaryOp::Add => terms.add(left, right),
            BinaryOp::Sub => terms.sub(left, right),
            BinaryOp::Mul => terms.mul(left, right),
            BinaryOp::Div | BinaryOp::Rem => return self.divide(expr, op, left, right),
            BinaryOp::BitAnd => return self.bitwise(expr, Op::BitAnd, left, right),
            BinaryOp::BitOr => return self.bitwise(expr, Op::BitOr, left, right),
            BinaryOp::BitXor => return self.bitwise(expr, Op::BitXor, left, right),
            BinaryOp::Shl => return self.shift(expr, Op::Shl, left, right),
            BinaryOp::Shr => return self.shift(expr, Op::Shr, left, right),
            BinaryOp::Eq => return self.theory.same(left, right),
            BinaryOp::Ne => {
                let same = self.theory.same(left, right);
                return self.theory.terms.not(same);
            }
            BinaryOp::Lt => return terms.lt(left, right),
            BinaryOp::Le => return terms.le(left, right),
            BinaryOp::Gt => return terms.lt(right, left),
            BinaryOp::Ge => return terms.le(right, left),
            BinaryOp::And | BinaryOp::Or | BinaryOp::Implies => unreachable!("these are control flow"),
        };
        self.fitting(expr, exact)
    }

    /// An exact result, with the goal that it fits the node's type if that is a machine one.
    pub(super) fn fitting(&mut self, expr: &Expr, exact: Term) -> Term {
        if machine_type(expr).is_some() {
            let fits = self.theory.valid(exact, &expr.ty);
            self.check(GoalKind::Overflow, expr.site, fits);
        }
        exact
    }

    pub(super) fn wrapped(&mut self, value: Term, to: IntType) -> Term {
        let fits = self.theory.in_range(value, to);
        let terms = &mut self.theory.terms;
        if to.is_char() {
            let zero = terms.int(0);
            return terms.ite(fits, value, zero);
        }
        let modulus = terms.int(to.span());
        let from_min = terms.offset(value, -to.min());
        let low_bits = terms.modulo(from_min, modulus);
        let wrapped = terms.offset(low_bits, to.min());
        terms.ite(fits, value, wrapped)
    }

    fn divide(&mut self, expr: &Expr, op: BinaryOp, dividend: Term, divisor: Term) -> Term {
        let is_euclidean = self.in_verus_spec();
        let terms = &mut self.theory.terms;
        if is_euclidean {
            return if op == BinaryOp::Div { terms.div(dividend, divisor) } else { terms.modulo(dividend, divisor) };
        }
        let zero = terms.int(0);
        let by_zero = terms.eq(divisor, zero);
        let defined = terms.not(by_zero);
        self.check(GoalKind::Division, expr.site, defined);
        if let Some(int) = machine_type(expr).filter(|int| int.signed) {
            let terms = &mut self.theory.terms;
            let (min, minus_one) = (terms.int(int.min()), terms.int(-1));
            let overflows = [terms.eq(dividend, min), terms.eq(divisor, minus_one)];
            let overflows = terms.and(&overflows);
            let fits = terms.not(overflows);
            self.check(GoalKind::Overflow, expr.site, fits);
        }

        // Euclidean and truncating division agree on a dividend that is not negative.
        let terms = &mut self.theory.terms;
        let negated = terms.scale(dividend, -1);
        let [direct, mirrored] = [dividend, negated]
            .map(|value| if op == BinaryOp::Div { terms.div(value, divisor) } else { terms.modulo(value, divisor) });
        let is_unsigned = !self.in_spec && machine_type(expr).is_some_and(|int| !int.signed);
        let is_direct = if is_unsigned { terms.bool(true) } else { terms.non_negative(dividend) };
        let mirrored = terms.scale(mirrored, -1);
        let result = terms.ite(is_direct, direct, mirrored);
        self.held(result, &expr.ty)
    }

    fn bitwise(&mut self, expr: &Expr, op: Op, left: Term, right: Term) -> Term {
        let result = self.theory.terms.bitwise(op, left, right);
        self.held(result, &expr.ty)
    }

    fn shift(&mut self, expr: &Expr, op: Op, value: Term, count: Term) -> Term {
        let most = machine_type(expr).map_or(BinaryOp::MAX_EXACT_SHIFT, |int| int.bits - 1);
        let allowed = self.theory.terms.between(0, count, most);
        self.check(GoalKind::Shift, expr.site, allowed);
        let drops_bits = machine_type(expr).filter(|_| op == Op::Shl);
        let terms = &mut self.theory.terms;
        let mut exact = terms.shift(op.clone(), value, count);
        if most > BinaryOp::MAX_EXACT_SHIFT {
            // One term shifts by no more than this.
            let limit = terms.int(BinaryOp::MAX_EXACT_SHIFT);
            let (is_short, halfway, rest) =
                (terms.le(count, limit), terms.shift(op.clone(), value, limit), terms.sub(count, limit));
            let long = terms.shift(op, halfway, rest);
            exact = terms.ite(is_short, exact, long);
        }
        let result = drops_bits.map_or(exact, |int| self.wrapped(exact, int));
        self.held(result, &expr.ty)
    }
}
