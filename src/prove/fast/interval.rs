//! Integer intervals. Each operation gives an interval that holds every possible result.

use dashu_int::IBig;
use dashu_int::ops::{BitTest, DivEuclid};

/// Both ends are included; a missing end is infinite.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interval {
    pub lo: Option<IBig>,
    pub hi: Option<IBig>,
}

impl Interval {
    pub fn new(lo: IBig, hi: IBig) -> Self {
        Self { lo: Some(lo), hi: Some(hi) }
    }

    pub fn point(value: IBig) -> Self {
        Self::new(value.clone(), value)
    }

    pub fn as_point(&self) -> Option<&IBig> {
        self.lo.as_ref().filter(|_| self.lo == self.hi)
    }

    pub fn is_at_least(&self, bound: &IBig) -> bool {
        self.lo.as_ref().is_some_and(|lo| lo >= bound)
    }

    pub fn is_below(&self, bound: &IBig) -> bool {
        self.hi.as_ref().is_some_and(|hi| hi < bound)
    }

    /// Adds `factor` times a value between `lo` and `hi`.
    pub fn add_scaled(&mut self, lo: Option<&IBig>, hi: Option<&IBig>, factor: &IBig) {
        let (lo, hi) = if *factor < IBig::ZERO { (hi, lo) } else { (lo, hi) };
        self.lo = self.lo.take().zip(lo).map(|(sum, lo)| sum + lo * factor);
        self.hi = self.hi.take().zip(hi).map(|(sum, hi)| sum + hi * factor);
    }

    pub fn hull(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.zip(other.hi).map(|(left, right)| left.max(right)) }
    }

    pub fn meet(self, other: Self) -> Self {
        Self { lo: self.lo.max(other.lo), hi: self.hi.into_iter().chain(other.hi).min() }
    }

    pub fn times(&self, other: &Self) -> Self {
        match (&self.lo, &self.hi, &other.lo, &other.hi) {
            (Some(a), Some(b), Some(c), Some(d)) => {
                let corners = [a * c, a * d, b * c, b * d];
                Self { lo: corners.iter().min().cloned(), hi: corners.into_iter().max() }
            }
            (Some(a), _, Some(c), _) if *a >= IBig::ZERO && *c >= IBig::ZERO => Self { lo: Some(a * c), hi: None },
            _ => Self::default(),
        }
    }

    /// The quotient rounded down. Nothing is known unless the divisor is positive.
    pub fn over(&self, divisor: &Self) -> Self {
        let Some(least) = divisor.lo.as_ref().filter(|least| **least > IBig::ZERO) else { return Self::default() };
        let by_greatest = |value: &IBig, limit: IBig| match &divisor.hi {
            Some(greatest) if greatest >= least => value.div_euclid(greatest),
            _ => limit,
        };
        let lo = |lo: &IBig| if *lo < IBig::ZERO { lo.div_euclid(least) } else { by_greatest(lo, IBig::ZERO) };
        let hi = |hi: &IBig| if *hi < IBig::ZERO { by_greatest(hi, IBig::NEG_ONE) } else { hi.div_euclid(least) };
        Self { lo: self.lo.as_ref().map(lo), hi: self.hi.as_ref().map(hi) }
    }

    /// Every value of the narrowest two's complement type that holds the interval; unsigned if it can be.
    pub fn whole_bits(&self) -> Self {
        let (Some(lo), Some(hi)) = (&self.lo, &self.hi) else { return Self::default() };
        let size = IBig::ONE << hi.clone().max(!lo).max(IBig::ZERO).bit_len();
        Self::new(if *lo < IBig::ZERO { -&size } else { IBig::ZERO }, size - IBig::ONE)
    }
}
