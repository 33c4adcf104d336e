//! The machine's integer types, and `char`, which the three meanings treat as an integer type with a gap.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use dashu_int::IBig;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct IntType {
    pub signed: bool,
    pub bits: u8,
    #[serde(skip)]
    pub naming: Naming,
}

/// Which of its two names Rust code gives a 64-bit type. Only wording and the choice of an `impl` look at it, so it
/// is no part of a type's identity.
#[derive(Clone, Copy, Debug, Default)]
pub enum Naming {
    #[default]
    Either,
    /// `u64` or `i64`.
    Width,
    /// `usize` or `isize`.
    Size,
}

impl PartialEq for Naming {
    fn eq(&self, _: &Naming) -> bool {
        true
    }
}

impl Eq for Naming {}

impl Hash for Naming {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl IntType {
    pub const U8: IntType = IntType::new(false, 8);
    pub const U32: IntType = IntType::new(false, 32);
    pub const U64: IntType = IntType::new(false, 64);
    pub const I64: IntType = IntType::new(true, 64);
    pub const USIZE: IntType = IntType { naming: Naming::Size, ..IntType::U64 };
    /// A Unicode scalar value.
    pub const CHAR: IntType = IntType::new(false, 21);
    /// The numbers up to `char::MAX` that are no `char`.
    pub const SURROGATES: RangeInclusive<u32> = 0xD800..=0xDFFF;

    pub const fn new(signed: bool, bits: u8) -> IntType {
        IntType { signed, bits, naming: Naming::Either }
    }

    pub fn is_char(self) -> bool {
        self == IntType::CHAR
    }

    /// As generated Rust writes it, where a size is 64 bits on any target.
    pub fn by_width(self) -> IntType {
        IntType::new(self.signed, self.bits)
    }

    /// Whether one is written as a size and the other is written with a width.
    pub fn is_named_unlike(self, other: IntType) -> bool {
        matches!((self.naming, other.naming), (Naming::Width, Naming::Size) | (Naming::Size, Naming::Width))
    }

    pub fn min(self) -> IBig {
        if self.signed { -(IBig::ONE << usize::from(self.bits - 1)) } else { IBig::ZERO }
    }

    pub fn max(self) -> IBig {
        match self.bits - u8::from(self.signed) {
            _ if self.is_char() => u32::from(char::MAX).into(),
            bits @ ..=128 => (u128::MAX >> (128 - bits)).into(),
            bits => (IBig::ONE << usize::from(bits)) - 1u8,
        }
    }

    /// How many numbers lie from the least value to the greatest.
    pub fn span(self) -> IBig {
        self.max() - self.min() + 1u8
    }

    pub fn contains(self, value: &IBig) -> bool {
        match i128::try_from(value) {
            Ok(value) if self.is_char() => u32::try_from(value).is_ok_and(|code| char::from_u32(code).is_some()),
            Ok(value) if self.signed => matches!(value >> (self.bits - 1).min(127), -1 | 0),
            Ok(value) => value >> self.bits.min(127) == 0,
            Err(_) => self.min() <= *value && *value <= self.max(),
        }
    }

    pub fn includes(self, other: IntType) -> bool {
        match self.is_char() {
            true => other.is_char() || other == IntType::U8,
            false => self.min() <= other.min() && other.max() <= self.max(),
        }
    }

    /// What `as` gives: the value of this type with the same low bits. A number that is no `char` gives zero for one.
    pub fn wrap(self, value: &IBig) -> IBig {
        match self.is_char() {
            true if self.contains(value) => value.clone(),
            true => IBig::ZERO,
            false => ((value - self.min()) & (self.max() - self.min())) + self.min(),
        }
    }

    /// The literal of a `char`, which is ASCII. None for any other value.
    pub fn char_literal(self, value: &IBig) -> Option<String> {
        let letter = char::from_u32(u32::try_from(value).ok().filter(|_| self.is_char())?)?;
        Some(if letter.is_ascii() { format!("{letter:?}") } else { format!("'{}'", letter.escape_unicode()) })
    }
}

impl fmt::Display for IntType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.signed { 'i' } else { 'u' };
        match self.naming {
            _ if self.is_char() => f.write_str("char"),
            Naming::Size => write!(f, "{sign}size"),
            Naming::Either | Naming::Width => write!(f, "{sign}{}", self.bits),
        }
    }
}
