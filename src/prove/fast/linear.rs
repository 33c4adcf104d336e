//! Linear forms over the integer unknowns.

use std::cmp::Ordering;

use dashu_int::IBig;
use dashu_int::ops::{Abs, Gcd};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u32);

impl Var {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Multiples of unknowns, in the order of the unknowns, none of them zero.
pub type Multiples = Vec<(Var, IBig)>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    pub multiples: Multiples,
    pub constant: IBig,
}

impl From<Var> for Linear {
    fn from(var: Var) -> Self {
        Self { multiples: vec![(var, IBig::ONE)], constant: IBig::ZERO }
    }
}

impl From<IBig> for Linear {
    fn from(constant: IBig) -> Self {
        Self { multiples: Vec::new(), constant }
    }
}

impl Linear {
    pub fn add_scaled(&mut self, other: &Self, factor: &IBig) {
        if !factor.is_zero() {
            self.constant += &other.constant * factor;
            if !other.multiples.is_empty() {
                self.multiples = add_multiples(std::mem::take(&mut self.multiples), &other.multiples, factor);
            }
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        sum.add_scaled(other, &IBig::ONE);
        sum
    }

    pub fn minus(&self, other: &Self) -> Self {
        let mut difference = self.clone();
        difference.add_scaled(other, &IBig::NEG_ONE);
        difference
    }

    pub fn times(&self, factor: &IBig) -> Self {
        let mut product = Self::default();
        product.add_scaled(self, factor);
        product
    }

    /// None unless every part divides exactly.
    pub fn divided_by(&self, divisor: &IBig) -> Option<Self> {
        let exactly = |value: &IBig| (value % divisor).is_zero().then(|| value / divisor);
        let multiples = self.multiples.iter().map(|(var, factor)| Some((*var, exactly(factor)?)));
        Some(Self { multiples: multiples.collect::<Option<_>>()?, constant: exactly(&self.constant)? })
    }

    pub fn offset(mut self, by: impl Into<IBig>) -> Self {
        self.constant += by.into();
        self
    }

    pub fn as_var(&self) -> Option<Var> {
        match &self.multiples[..] {
            [(var, factor)] if factor.is_one() && self.constant.is_zero() => Some(*var),
            _ => None,
        }
    }

    /// The multiples that both forms have.
    pub fn shared_with(&self, other: &Self) -> Self {
        let is_shared = |(var, factor): &&(Var, IBig)| factor_of(&other.multiples, *var) == Some(factor);
        Self { multiples: self.multiples.iter().filter(is_shared).cloned().collect(), constant: IBig::ZERO }
    }

    /// The multiples as a scale times coprime multiples of which the first is positive. There must be some.
    pub fn primitive(&self) -> (IBig, Multiples) {
        let first = &self.multiples[0].1;
        let divisor = common_divisor(first.abs(), self.multiples[1..].iter().map(|(_, factor)| factor));
        let scale = if *first < IBig::ZERO { -divisor } else { divisor };
        if scale.is_one() {
            return (scale, self.multiples.clone());
        }
        let multiples = self.multiples.iter().map(|(var, factor)| (*var, factor / &scale)).collect();
        (scale, multiples)
    }
}

/// The greatest common divisor of a positive number and some others.
pub fn common_divisor<'a>(mut divisor: IBig, others: impl Iterator<Item = &'a IBig>) -> IBig {
    for other in others {
        if divisor.is_one() {
            break;
        }
        divisor = (&divisor).gcd(other).into();
    }
    divisor
}

pub fn factor_of(multiples: &[(Var, IBig)], var: Var) -> Option<&IBig> {
    multiples.binary_search_by_key(&var, |(var, _)| *var).ok().map(|position| &multiples[position].1)
}

/// `left + scale * right`, for a scale that is not zero.
pub fn add_multiples(left: Multiples, right: &[(Var, IBig)], scale: &IBig) -> Multiples {
    let mut sum = Vec::with_capacity(left.len() + right.len());
    let mut left = left.into_iter().peekable();
    for (var, factor) in right {
        let mut factor = factor * scale;
        while let Some((other, _)) = left.peek() {
            match other.cmp(var) {
                Ordering::Less => sum.extend(left.next()),
                Ordering::Equal => factor += left.next().unwrap_or((*var, IBig::ZERO)).1,
                Ordering::Greater => break,
            }
        }
        if !factor.is_zero() {
            sum.push((*var, factor));
        }
    }
    sum.extend(left);
    sum
}
