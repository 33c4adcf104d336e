//! `f64`: IEEE 754 doubles, rounding to nearest. Arithmetic and ordering on them are `Binary` and `Negate` nodes.

use std::cmp::Ordering;
use std::fmt;

use dashu_int::IBig;
use serde::{Deserialize, Serialize};

use super::{BinaryOp, IntType};

/// Compared as content: there is one NaN, which equals itself, and the two zeros differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Float(u64);

/// None of them has a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum FloatOp {
    Constant(Float),
    /// `==` as IEEE has it, unlike `BinaryOp::Eq`.
    Equal,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    /// The nearest to an integer of any size.
    FromInteger,
    /// Drops the fraction and clamps into the type; NaN gives zero.
    ToInteger(IntType),
}

impl Float {
    pub fn new(value: f64) -> Float {
        Float(if value.is_nan() { f64::NAN.copysign(1.0) } else { value }.to_bits())
    }

    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }

    pub fn from_integer(value: &IBig) -> Float {
        Float::new(value.to_f64().value())
    }

    pub fn to_integer(self, ty: IntType) -> IBig {
        let whole = if self.get() < 0.0 { IBig::from(self.get() as i128) } else { IBig::from(self.get() as u128) };
        whole.clamp(ty.min(), ty.max())
    }

    /// None unless `op` is one of the four of arithmetic.
    pub fn compute(self, op: BinaryOp, other: Float) -> Option<Float> {
        let (a, b) = (self.get(), other.get());
        Some(Float::new(match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div => a / b,
            _ => return None,
        }))
    }

    /// None unless `op` is one of the four of ordering.
    pub fn compare(self, op: BinaryOp, other: Float) -> Option<bool> {
        let (a, b) = (self.get(), other.get());
        Some(match op {
            BinaryOp::Lt => a < b,
            BinaryOp::Le => a <= b,
            BinaryOp::Gt => a > b,
            BinaryOp::Ge => a >= b,
            _ => return None,
        })
    }

    /// None unless `op` takes one float and gives one.
    pub fn transform(self, op: FloatOp) -> Option<Float> {
        Some(Float::new(match op {
            FloatOp::Abs => self.get().abs(),
            FloatOp::Sqrt => self.get().sqrt(),
            FloatOp::Floor => self.get().floor(),
            FloatOp::Ceil => self.get().ceil(),
            FloatOp::Constant(_) | FloatOp::Equal | FloatOp::FromInteger | FloatOp::ToInteger(_) => return None,
        }))
    }
}

impl FloatOp {
    /// The operations that are methods, in the language and in Rust.
    pub const METHODS: [(&str, FloatOp); 4] =
        [("abs", FloatOp::Abs), ("sqrt", FloatOp::Sqrt), ("floor", FloatOp::Floor), ("ceil", FloatOp::Ceil)];

    pub fn method(self) -> &'static str {
        FloatOp::METHODS.iter().find(|(_, op)| *op == self).map_or("", |(name, _)| name)
    }
}

impl Ord for Float {
    fn cmp(&self, other: &Float) -> Ordering {
        self.get().total_cmp(&other.get())
    }
}

impl PartialOrd for Float {
    fn partial_cmp(&self, other: &Float) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The shortest literal that reads back as the same value.
impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.get() {
            f64::INFINITY => f.write_str("f64::INFINITY"),
            f64::NEG_INFINITY => f.write_str("f64::NEG_INFINITY"),
            value if value.is_nan() => f.write_str("f64::NAN"),
            value => write!(f, "{value:?}"),
        }
    }
}
