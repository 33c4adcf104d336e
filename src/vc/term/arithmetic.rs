//! Builds integer terms, keeping sums in one normal form so that equal indexes are the same term.

use std::collections::BTreeMap;

use dashu_int::IBig;
use dashu_int::ops::{BitTest, DivEuclid, PowerOfTwo, RemEuclid};

use super::{Op, Sort, Term, Terms};

/// A constant plus a multiple of each atom.
#[derive(Default)]
pub struct Linear {
    pub constant: IBig,
    pub atoms: BTreeMap<Term, IBig>,
}

impl Terms {
    pub fn int(&mut self, value: impl Into<IBig>) -> Term {
        self.intern(Op::Int(value.into()), &[], Sort::Int)
    }

    pub fn as_int(&self, term: Term) -> Option<&IBig> {
        match &self.node(term).op {
            Op::Int(value) => Some(value),
            _ => None,
        }
    }

    /// The sum of each term times its factor.
    pub fn linear(&self, parts: &[(Term, IBig)]) -> Linear {
        let mut total = Linear::default();
        for (term, factor) in parts {
            self.accumulate(*term, factor, &mut total);
        }
        total.atoms.retain(|_, factor| !factor.is_zero());
        total
    }

    fn accumulate(&self, term: Term, factor: &IBig, total: &mut Linear) {
        let node = self.node(term);
        match &node.op {
            Op::Int(value) => total.constant += value * factor,
            Op::Add => node.args.iter().for_each(|arg| self.accumulate(*arg, factor, total)),
            Op::Mul if let Some(scale) = self.as_int(node.args[0]) => {
                self.accumulate(node.args[1], &(scale * factor), total)
            }
            _ => *total.atoms.entry(term).or_default() += factor,
        }
    }

    fn combine(&mut self, parts: &[(Term, IBig)]) -> Term {
        let total = self.linear(parts);
        let mut args = Vec::new();
        for (atom, factor) in total.atoms {
            args.push(if factor.is_one() {
                atom
            } else {
                let factor = self.int(factor);
                self.intern(Op::Mul, &[factor, atom], Sort::Int)
            });
        }
        if args.is_empty() || !total.constant.is_zero() {
            args.push(self.int(total.constant));
        }
        if let [only] = args[..] { only } else { self.intern(Op::Add, &args, Sort::Int) }
    }

    pub fn sum(&mut self, parts: &[Term]) -> Term {
        self.combine(&parts.iter().map(|part| (*part, IBig::ONE)).collect::<Vec<_>>())
    }

    pub fn add(&mut self, left: Term, right: Term) -> Term {
        self.sum(&[left, right])
    }

    pub fn sub(&mut self, left: Term, right: Term) -> Term {
        self.combine(&[(left, IBig::ONE), (right, IBig::NEG_ONE)])
    }

    pub fn offset(&mut self, term: Term, by: impl Into<IBig>) -> Term {
        let by = self.int(by);
        self.add(term, by)
    }

    pub fn scale(&mut self, term: Term, factor: impl Into<IBig>) -> Term {
        self.combine(&[(term, factor.into())])
    }

    pub fn mul(&mut self, left: Term, right: Term) -> Term {
        match (self.as_int(left).cloned(), self.as_int(right).cloned()) {
            (Some(factor), _) => self.scale(right, factor),
            (_, Some(factor)) => self.scale(left, factor),
            (None, None) => self.intern(Op::Mul, &[left.min(right), left.max(right)], Sort::Int),
        }
    }

    pub fn div(&mut self, left: Term, right: Term) -> Term {
        match (self.as_int(left), self.as_int(right)) {
            (_, Some(divisor)) if divisor.is_one() => left,
            (Some(value), Some(divisor)) if !divisor.is_zero() => self.int(value.div_euclid(divisor)),
            _ => self.intern(Op::Div, &[left, right], Sort::Int),
        }
    }

    pub fn modulo(&mut self, left: Term, right: Term) -> Term {
        match (self.as_int(left), self.as_int(right)) {
            (_, Some(divisor)) if divisor.is_one() => self.int(0),
            (Some(value), Some(divisor)) if !divisor.is_zero() => self.int(value.rem_euclid(divisor)),
            _ => self.intern(Op::Mod, &[left, right], Sort::Int),
        }
    }

    /// `BitAnd`, `BitOr` or `BitXor`. Masking the low bits is a remainder, which integer reasoning knows.
    pub fn bitwise(&mut self, op: Op, left: Term, right: Term) -> Term {
        if let (Some(left), Some(right)) = (self.as_int(left), self.as_int(right)) {
            return self.int(match op {
                Op::BitAnd => left & right,
                Op::BitOr => left | right,
                _ => left ^ right,
            });
        }
        for (value, mask) in [(left, right), (right, left)] {
            if op == Op::BitAnd
                && let Some(modulus) = self.as_int(mask).map(|mask| mask + IBig::ONE)
                && modulus.as_ubig().is_some_and(PowerOfTwo::is_power_of_two)
                && modulus.bit_len() <= 129
            {
                let modulus = self.int(modulus);
                return self.modulo(value, modulus);
            }
        }
        self.intern(op, &[left.min(right), left.max(right)], Sort::Int)
    }

    /// `Shl` or `Shr`.
    pub fn shift(&mut self, op: Op, value: Term, count: Term) -> Term {
        let Some(count) = self.as_int(count) else { return self.intern(op, &[value, count], Sort::Int) };
        let count = usize::try_from(count.clone().clamp(IBig::ZERO, 64.into())).unwrap_or_default();
        let power = self.int(IBig::ONE << count);
        if op == Op::Shl { self.mul(value, power) } else { self.div(value, power) }
    }

    /// `right - left`, when that is a constant.
    pub fn constant_gap(&self, left: Term, right: Term) -> Option<IBig> {
        let gap = self.linear(&[(right, IBig::ONE), (left, IBig::NEG_ONE)]);
        gap.atoms.is_empty().then_some(gap.constant)
    }

    pub fn le(&mut self, left: Term, right: Term) -> Term {
        match self.constant_gap(left, right) {
            Some(gap) => self.bool(gap >= IBig::ZERO),
            None => self.intern(Op::Le, &[left, right], Sort::Bool),
        }
    }

    pub fn lt(&mut self, left: Term, right: Term) -> Term {
        let at_least = self.le(right, left);
        self.not(at_least)
    }

    pub fn non_negative(&mut self, term: Term) -> Term {
        let zero = self.int(0);
        self.le(zero, term)
    }

    /// `lo <= term && term <= hi`.
    pub fn between(&mut self, lo: impl Into<IBig>, term: Term, hi: impl Into<IBig>) -> Term {
        let (lo, hi) = (self.int(lo), self.int(hi));
        let parts = [self.le(lo, term), self.le(term, hi)];
        self.and(&parts)
    }

    /// `0 <= index && index < len`.
    pub fn below(&mut self, index: Term, len: Term) -> Term {
        let parts = [self.non_negative(index), self.lt(index, len)];
        self.and(&parts)
    }
}
