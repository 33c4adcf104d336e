//! The floats worth trying, and which of two is the simpler to read.

use dashu_int::UBig;
use fastrand::Rng;

use crate::ir::Float;

const EXTREMES: [f64; 10] =
    [f64::NAN, f64::INFINITY, f64::MAX, f64::MIN_POSITIVE, 5e-324, 1e-200, 1e200, 1e16, 0.0, 0.1];

/// `constants` are the function's own.
pub(super) fn random(rng: &mut Rng, constants: &[Float], is_extreme: bool) -> Float {
    let sign = if rng.u8(..4) == 0 { -1.0 } else { 1.0 };
    let constant = constants.get(rng.u32(..constants.len().max(1) as u32) as usize).map_or(1.0, |each| each.get());
    Float::new(match if is_extreme { 5 } else { rng.u8(..8) } {
        0 | 1 => sign * f64::from(rng.u8(..6)),
        2 | 3 => sign * f64::from(rng.u8(..100)) / 10.0,
        4 => [constant, constant.next_up(), constant.next_down()][usize::from(rng.u8(..3))],
        5 | 6 => sign * EXTREMES[usize::from(rng.u8(..EXTREMES.len() as u8))],
        _ => f64::from_bits(rng.u64(..)),
    })
}

/// A value on one side of `bound`; with `is_tight`, the nearest.
pub(super) fn beyond(rng: &mut Rng, bound: Float, is_above: bool, is_strict: bool, is_tight: bool) -> Float {
    let (bound, slack) = (bound.get(), if is_tight { 0.0 } else { random(rng, &[], false).get().abs() });
    Float::new(match is_above {
        true => (bound + slack).max(if is_strict { bound.next_up() } else { bound }),
        false => (bound - slack).min(if is_strict { bound.next_down() } else { bound }),
    })
}

/// Lower for a shorter literal, and then for one nearer to 1.
pub(super) fn rank(value: Float) -> (UBig, bool) {
    let (size, length) = (value.get().abs(), Float::new(value.get().abs()).to_string().len() as u128);
    let distance = if size == 0.0 { 0 } else { 1 + size.to_bits().abs_diff(1f64.to_bits()) };
    (UBig::from(length << 64 | u128::from(distance)), value.get().is_sign_negative())
}

/// Values to try in its place, roughly the simplest first.
pub(super) fn simpler(value: Float) -> impl Iterator<Item = Float> {
    let number = value.get();
    let rounded = (0..17).filter_map(move |digits| format!("{number:.digits$e}").parse().ok());
    let exponent: i32 =
        format!("{number:e}").split_once('e').and_then(|(_, exponent)| exponent.parse().ok()).unwrap_or(0);
    let nearer = (0..9).rev().map(move |bit| exponent - exponent.signum() * exponent.abs().min(1 << bit));
    let powers =
        nearer.chain([exponent, exponent + 1]).filter_map(|exponent| format!("1e{exponent}").parse::<f64>().ok());
    let plain = [0.0, 1.0, -1.0, 2.0, 0.5, number.abs(), f64::INFINITY.copysign(number)];
    let all = plain.into_iter().chain(powers.map(move |power| power.copysign(number))).chain(rounded).map(Float::new);
    all.filter(move |other| rank(*other) < rank(value))
}
