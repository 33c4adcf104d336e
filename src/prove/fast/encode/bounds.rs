//! Carries intervals from the operands of choices and non-linear operations to their results.
//! That closes most overflow goals with no search, however many `if`s come before them.

use dashu_int::IBig;
use dashu_int::ops::BitTest;

use super::Encoder;
use crate::prove::fast::interval::Interval;
use crate::prove::fast::linear::Linear;
use crate::prove::fast::solver::{Head, Lit, Solver};

/// A larger bound helps no goal, and squaring it again and again would never finish.
const MAX_BOUND_BITS: usize = 512;

#[derive(Clone, PartialEq, Eq)]
pub struct Product {
    pub left: Linear,
    pub right: Linear,
    pub result: Linear,
}

/// A value that the simplex method cannot relate to its operands.
pub enum Derived {
    Choice { condition: Lit, arms: [Linear; 2], result: Linear },
    Product(Product),
    Quotient { dividend: Linear, divisor: Linear, result: Linear },
    PowerOfTwo { count: Linear, result: Linear },
    Bits { head: Head, operands: [Linear; 2], result: Linear },
}

impl Derived {
    /// The result, and the interval that its operands give it.
    fn interval(&self, solver: &Solver) -> (&Linear, Interval) {
        let of = |form: &Linear| solver.simplex.interval(form);
        match self {
            Self::Choice { condition, arms, result } => {
                let arm = |guard: Lit, arm: &Linear| of(arm).meet(solver.interval_from(guard, arm).unwrap_or_default());
                let interval = match solver.truth(*condition) {
                    Some(holds) => of(&arms[usize::from(!holds)]),
                    None => arm(*condition, &arms[0]).hull(arm(!*condition, &arms[1])),
                };
                (result, interval)
            }
            Self::Product(Product { left, right, result }) => {
                let square = Interval { lo: (left == right).then_some(IBig::ZERO), hi: None };
                (result, of(left).times(&of(right)).meet(square))
            }
            Self::Quotient { dividend, divisor, result } => (result, of(dividend).over(&of(divisor))),
            Self::PowerOfTwo { count, result } => {
                let Interval { lo, hi } = of(count);
                let power =
                    |count: IBig| IBig::ONE << usize::try_from(count.clamp(IBig::ZERO, 64.into())).unwrap_or(64);
                (result, Interval::new(power(lo.unwrap_or(IBig::ZERO)), power(hi.unwrap_or(64.into()))))
            }
            Self::Bits { head, operands, result } => {
                let [left, right] = operands.each_ref().map(of);
                let interval = match (left.as_point().zip(right.as_point()), head) {
                    (Some((left, right)), Head::BitAnd) => Interval::point(left & right),
                    (Some((left, right)), Head::BitOr) => Interval::point(left | right),
                    (Some((left, right)), Head::BitXor) => Interval::point(left ^ right),
                    _ => left.hull(right).whole_bits(),
                };
                (result, interval)
            }
        }
    }

    fn tighten(&self, solver: &mut Solver) {
        let (result, Interval { lo, hi }) = self.interval(solver);
        solver.spend(10 + 3 * result.multiples.len());
        let known = solver.simplex.interval(result);
        let lo = lo.filter(|lo| !known.is_at_least(lo)).map(|lo| result.minus(&lo.into()));
        let hi = hi.filter(|hi| !known.is_below(&(hi + IBig::ONE))).map(|hi| Linear::from(hi).minus(result));
        for gap in lo.into_iter().chain(hi).filter(|gap| gap.constant.bit_len() <= MAX_BOUND_BITS) {
            let within = solver.non_negative(&gap);
            solver.imply(Lit::TRUE, within);
        }
    }
}

impl Encoder<'_> {
    pub(super) fn derive(&mut self, derived: Derived) {
        derived.tighten(&mut self.solver);
        self.derived.push(derived);
    }

    /// Uses the bounds that became known after the operations were encoded.
    pub fn tighten_all(&mut self) {
        for derived in &self.derived {
            if !self.solver.is_refuted() {
                derived.tighten(&mut self.solver);
            }
        }
    }
}
