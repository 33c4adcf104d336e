//! The ranges of integer terms, from which the bit-vector encoding takes widths that keep its arithmetic exact.

use dashu_int::IBig;
use dashu_int::ops::{Abs, BitTest};
use rustc_hash::FxHashMap;

use crate::vc::term::{Op, Term, Terms};

/// Both ends are included.
#[derive(Clone, Debug)]
pub struct Interval {
    pub lo: IBig,
    pub hi: IBig,
}

impl Interval {
    pub fn point(value: &IBig) -> Self {
        Self { lo: value.clone(), hi: value.clone() }
    }

    /// Everything that `width` bits of two's complement hold.
    pub fn signed(width: usize) -> Self {
        let half = IBig::ONE << (width - 1);
        Self { lo: -&half, hi: half - 1 }
    }

    /// The bits of two's complement that hold it.
    pub fn width(&self) -> usize {
        let bits = |end: &IBig| if *end < IBig::ZERO { (!end).bit_len() } else { end.bit_len() };
        bits(&self.lo).max(bits(&self.hi)) + 1
    }

    pub fn is_natural(&self) -> bool {
        self.lo >= IBig::ZERO
    }

    pub fn has_zero(&self) -> bool {
        self.lo <= IBig::ZERO && IBig::ZERO <= self.hi
    }

    pub fn hull(&self, other: &Self) -> Self {
        Self { lo: (&self.lo).min(&other.lo).clone(), hi: (&self.hi).max(&other.hi).clone() }
    }

    pub fn add(&self, other: &Self) -> Self {
        Self { lo: &self.lo + &other.lo, hi: &self.hi + &other.hi }
    }

    pub fn mul(&self, other: &Self) -> Self {
        let scaled = |by: &IBig| Self::point(&(&self.lo * by)).hull(&Self::point(&(&self.hi * by)));
        scaled(&other.lo).hull(&scaled(&other.hi))
    }

    fn magnitude(&self) -> IBig {
        (&self.lo).abs().max((&self.hi).abs())
    }

    /// Of the Euclidean quotient by a divisor other than zero.
    pub fn div(&self, divisor: &Self) -> Self {
        if self.is_natural() && divisor.is_natural() {
            Self { lo: IBig::ZERO, hi: &self.hi / divisor.lo.clone().max(IBig::ONE) }
        } else {
            Self { lo: -self.magnitude(), hi: self.magnitude() }
        }
    }

    /// Of the Euclidean remainder by this divisor.
    pub fn remainders(&self) -> Self {
        Self { lo: IBig::ZERO, hi: self.magnitude().max(IBig::ONE) - 1 }
    }

    pub fn and(&self, other: &Self) -> Self {
        match [self, other].into_iter().filter(|side| side.is_natural()).map(|side| &side.hi).min() {
            Some(hi) => Self { lo: IBig::ZERO, hi: hi.clone() },
            None => self.bitwise(other),
        }
    }

    /// Of any operator that works bit by bit and takes two zeros to zero.
    pub fn bitwise(&self, other: &Self) -> Self {
        let all = Self::signed(self.hull(other).width());
        if self.is_natural() && other.is_natural() { Self { lo: IBig::ZERO, ..all } } else { all }
    }

    pub fn shl(&self, count: &Self) -> Self {
        let power = |count: &IBig| IBig::ONE << usize::try_from(count.clamp(&IBig::ZERO, &64.into())).unwrap_or(64);
        self.mul(&Self { lo: power(&count.lo), hi: power(&count.hi) })
    }

    pub fn shr(&self) -> Self {
        self.hull(&Self::point(&IBig::ZERO))
    }
}

/// The terms that `facts` bound on both sides by constants.
pub fn stated(terms: &Terms, facts: impl Iterator<Item = Term>) -> FxHashMap<Term, Interval> {
    let (mut lows, mut highs) = (FxHashMap::<Term, IBig>::default(), FxHashMap::<Term, IBig>::default());
    let mut at_most = |left: Term, gap: u8, right: Term| {
        if let Some(lo) = terms.as_int(left).map(|value| value + gap) {
            lows.entry(right).and_modify(|known| *known = lo.clone().max(known.clone())).or_insert(lo);
        } else if let Some(hi) = terms.as_int(right).map(|value| value - gap) {
            highs.entry(left).and_modify(|known| *known = hi.clone().min(known.clone())).or_insert(hi);
        }
    };
    for fact in facts {
        let denied = terms.node(fact).op == Op::Not;
        let atom = terms.node(if denied { terms.node(fact).args[0] } else { fact });
        match (&atom.op, &atom.args[..], denied) {
            (Op::Le, &[left, right], false) => at_most(left, 0, right),
            (Op::Le, &[left, right], true) => at_most(right, 1, left),
            (Op::Eq, &[left, right], false) => {
                at_most(left, 0, right);
                at_most(right, 0, left);
            }
            _ => {}
        }
    }
    let both = lows.into_iter().filter_map(|(term, lo)| Some((term, Interval { lo, hi: highs.remove(&term)? })));
    both.filter(|(_, range)| range.lo <= range.hi).collect()
}
