//! The integers of contracts, which have any size. Nearly all fit 128 bits, and only those need to be quick.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Sub};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Int {
    Small(i128),
    /// Two's complement, lowest word first, as short as can be, and outside the range of `Small`.
    Big(Arc<Vec<u32>>),
}

use Int::{Big, Small};

fn sign_word(word: u32) -> u32 {
    (word as i32 >> 31) as u32
}

/// One of Rust's integers, or a `char`.
pub trait Whole: Copy {
    fn exact(self) -> Int;
}

macro_rules! wholes {
    ($($ty:ty)*) => {$(
        impl Whole for $ty {
            #[inline]
            fn exact(self) -> Int {
                Small(self as i128)
            }
        }
    )*};
}
wholes!(u8 u16 u32 u64 usize i8 i16 i32 i64 i128 isize char);

impl Whole for u128 {
    #[inline]
    fn exact(self) -> Int {
        let words = || [0, 32, 64, 96].map(|low| (self >> low) as u32).into_iter().chain([0]).collect();
        i128::try_from(self).map_or_else(|_| Big(Arc::new(words())), Small)
    }
}

impl Int {
    #[inline]
    pub fn of(value: impl Whole) -> Int {
        value.exact()
    }

    /// Of decimal digits, with or without a minus sign.
    pub fn parse(text: &str) -> Int {
        let digits = text.bytes().filter(u8::is_ascii_digit);
        let magnitude = digits.fold(Small(0), |value, digit| value * Small(10) + Int::of(digit - b'0'));
        if text.starts_with('-') { -magnitude } else { magnitude }
    }

    #[inline]
    pub fn small(&self) -> Option<i128> {
        if let Small(value) = self { Some(*value) } else { None }
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        match self {
            Small(value) => *value < 0,
            Big(words) => sign_word(words[words.len() - 1]) != 0,
        }
    }

    #[inline]
    pub fn low_bits(&self) -> u128 {
        match self {
            Small(value) => *value as u128,
            Big(words) => words[..4].iter().rev().fold(0, |value, word| value << 32 | u128::from(*word)),
        }
    }

    #[inline]
    pub fn is_within(&self, min: i128, max: u128) -> bool {
        match self {
            Small(value) => min <= *value && (*value < 0 || *value as u128 <= max),
            Big(_) => !self.is_negative() && *self <= Int::of(max),
        }
    }

    /// The `char` with this code, or else the first.
    pub fn letter(&self) -> char {
        self.small().and_then(|code| char::from_u32(code.try_into().ok()?)).unwrap_or('\0')
    }

    /// The nearest small integer, which as an index is just as far out of bounds.
    pub fn clamped(&self) -> i128 {
        self.small().unwrap_or(if self.is_negative() { i128::MIN } else { i128::MAX })
    }

    fn width(&self) -> usize {
        if let Big(words) = self { words.len() } else { 4 }
    }

    #[inline]
    fn word(&self, at: usize) -> u32 {
        match self {
            Small(value) => (value >> (32 * at).min(127)) as u32,
            Big(words) => words.get(at).copied().unwrap_or(sign_word(words[words.len() - 1])),
        }
    }

    fn from_words(mut words: Vec<u32>) -> Int {
        while words.len() > 4 && words[words.len() - 1] == sign_word(words[words.len() - 2]) {
            words.pop();
        }
        if words.len() > 4 {
            return Big(Arc::new(words));
        }
        Small(words.iter().rev().fold(0, |value, word| value << 32 | i128::from(*word)))
    }

    /// Combines the words from the lowest up. What a step leaves above 32 bits is carried to the next.
    #[cold]
    fn by_words(&self, other: &Int, step: fn(i64, i64) -> i64) -> Int {
        let (mut words, mut carry) = (Vec::new(), 0);
        for at in 0..=self.width().max(other.width()) {
            carry += step(self.word(at).into(), other.word(at).into());
            words.push(carry as u32);
            carry >>= 32;
        }
        Int::from_words(words)
    }

    #[cold]
    fn long_product(&self, other: &Int) -> Int {
        if self.is_negative() {
            return -(-self.clone()).long_product(other);
        }
        if other.is_negative() {
            return -self.long_product(&-other.clone());
        }
        let mut words = vec![0; self.width() + other.width() + 1];
        for low in 0..other.width() {
            let (factor, mut carry) = (u64::from(other.word(low)), 0);
            for high in 0..=self.width() {
                carry += u64::from(words[low + high]) + factor * u64::from(self.word(high));
                words[low + high] = carry as u32;
                carry >>= 32;
            }
        }
        Int::from_words(words)
    }

    /// The truncated quotient and its remainder, unless the divisor is zero.
    #[inline]
    pub fn divide(&self, divisor: &Int) -> Option<(Int, Int)> {
        match (self, divisor) {
            (_, Small(0)) => None,
            (Small(a), Small(b)) if *a != i128::MIN => Some((Small(a / b), Small(a % b))),
            _ => Some(self.long_division(divisor)),
        }
    }

    #[cold]
    fn long_division(&self, divisor: &Int) -> (Int, Int) {
        let signed = |value: Int, flips: bool| if flips { -value } else { value };
        let (top, bottom) = (signed(self.clone(), self.is_negative()), signed(divisor.clone(), divisor.is_negative()));
        let (mut words, mut rest) = (vec![0; top.width() + 1], Small(0));
        for bit in (0..32 * top.width()).rev() {
            rest = rest.clone() + rest + Int::of(top.word(bit / 32) >> (bit % 32) & 1);
            if rest >= bottom {
                rest = rest - bottom.clone();
                words[bit / 32] |= 1 << (bit % 32);
            }
        }
        (signed(Int::from_words(words), self.is_negative() != divisor.is_negative()), signed(rest, self.is_negative()))
    }

    /// The count is below 128.
    pub fn shift_left(self, count: u32) -> Int {
        self * Int::of(1u128 << count)
    }

    /// Rounds down. The count is below 128.
    pub fn shift_right(self, count: u32) -> Int {
        let power = Int::of(1u128 << count);
        match self {
            Small(value) => Small(value >> count),
            Big(_) => (self.clone() - (self & (power.clone() - Small(1)))).long_division(&power).0,
        }
    }

    /// The value in the range, whose size is a power of two, that has the same low bits.
    pub fn wrap(self, min: i128, max: u128) -> Int {
        ((self - Small(min)) & (Int::of(max) - Small(min))) + Small(min)
    }
}

/// From `lo` up to `hi`, which is left out.
#[inline]
pub fn between(lo: Int, hi: Int) -> impl Iterator<Item = Int> {
    std::iter::successors(Some(lo), |next| Some(next.clone() + Small(1))).take_while(move |next| *next < hi)
}

macro_rules! operators {
    ($($name:ident $method:ident, $small:expr, $big:expr;)*) => {$(
        impl $name for Int {
            type Output = Int;

            #[inline]
            fn $method(self, other: Int) -> Int {
                if let (Small(a), Small(b)) = (&self, &other) {
                    if let Some(value) = $small(*a, *b) {
                        return Small(value);
                    }
                }
                $big(&self, &other)
            }
        }
    )*};
}

operators! {
    Add add, i128::checked_add, |a: &Int, b| a.by_words(b, |a, b| a + b);
    Sub sub, i128::checked_sub, |a: &Int, b| a.by_words(b, |a, b| a - b);
    Mul mul, i128::checked_mul, Int::long_product;
    BitAnd bitand, |a, b| Some(a & b), |a: &Int, b| a.by_words(b, |a, b| a & b);
    BitOr bitor, |a, b| Some(a | b), |a: &Int, b| a.by_words(b, |a, b| a | b);
    BitXor bitxor, |a, b| Some(a ^ b), |a: &Int, b| a.by_words(b, |a, b| a ^ b);
}

impl Neg for Int {
    type Output = Int;

    fn neg(self) -> Int {
        Small(0) - self
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Int) -> Ordering {
        match (self, other) {
            (Small(a), Small(b)) => a.cmp(b),
            _ => long_comparison(self, other),
        }
    }
}

#[cold]
fn long_comparison(a: &Int, b: &Int) -> Ordering {
    match a.clone() - b.clone() {
        Small(0) => Ordering::Equal,
        difference if difference.is_negative() => Ordering::Less,
        _ => Ordering::Greater,
    }
}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Int) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Small(value) = self {
            return value.fmt(f);
        }
        let (high, low) = self.long_division(&Small(10i128.pow(36)));
        write!(f, "{high}{:036}", low.small().unwrap_or(0).abs())
    }
}
