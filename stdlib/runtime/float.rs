//! `f64`, wrapped so that data which holds one can be compared by content: there is one NaN, and two zeros.

use std::cmp::Ordering;
use std::fmt;

use super::Int;

#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Float(pub f64);

pub fn nearest(value: &Int) -> f64 {
    value.small().map_or_else(|| value.to_string().parse().unwrap_or(f64::NAN), |small| small as f64)
}

impl Float {
    /// A literal, or one of the constants of `f64`.
    pub fn parse(text: &str) -> Option<Float> {
        Some(Float(match text {
            "f64::NAN" => f64::NAN,
            "f64::INFINITY" => f64::INFINITY,
            "f64::NEG_INFINITY" => f64::NEG_INFINITY,
            "f64::MAX" => f64::MAX,
            "f64::MIN" => f64::MIN,
            "f64::MIN_POSITIVE" => f64::MIN_POSITIVE,
            "f64::EPSILON" => f64::EPSILON,
            _ => text.trim_end_matches("f64").replace('_', "").parse().ok().filter(|value: &f64| value.is_finite())?,
        }))
    }
}

impl Ord for Float {
    fn cmp(&self, other: &Float) -> Ordering {
        match (self.0.is_nan(), other.0.is_nan()) {
            (false, false) => self.0.total_cmp(&other.0),
            (first, second) => first.cmp(&second),
        }
    }
}

impl PartialOrd for Float {
    fn partial_cmp(&self, other: &Float) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Float {
    fn eq(&self, other: &Float) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Float {}

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            value if value.is_finite() => write!(f, "{value:?}"),
            value if value.is_nan() => f.write_str("f64::NAN"),
            value => f.write_str(if value > 0.0 { "f64::INFINITY" } else { "f64::NEG_INFINITY" }),
        }
    }
}
