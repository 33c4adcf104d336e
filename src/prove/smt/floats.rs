//! Floats in SMT-LIB. Z3 takes seconds over the circuit of a product, so a query is first tried with the rounding
//! operations as unknown functions, of which it has only the lemmas here.

use crate::ir::Float;
use crate::vc::term::Ieee;

pub const SORT: &str = "(_ FloatingPoint 11 53)";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Exact,
    ByLemmas,
}

/// What holds of `r`, the result on `a` and `b`, in any format; `z` is zero, `u` is one, and `s` is the result on `b`
/// and `a`.
pub const LEMMAS: [(Ieee, &str); 5] = [
    (
        Ieee::Add,
        "(and (= r s) (= (fp.isNaN r) (or (fp.isNaN a) (fp.isNaN b) (and (fp.isInfinite a) (fp.eq a (fp.neg b)))))
          (or (fp.isNaN r) (and (=> (fp.leq z b) (fp.leq a r)) (=> (fp.leq z a) (fp.leq b r))
                                (=> (fp.leq b z) (fp.leq r a)) (=> (fp.leq a z) (fp.leq r b)))))",
    ),
    (
        Ieee::Sub,
        "(and (= (fp.isNaN r) (or (fp.isNaN a) (fp.isNaN b) (and (fp.isInfinite a) (fp.eq a b))))
          (or (fp.isNaN r) (and (= (fp.lt z r) (fp.lt b a)) (= (fp.lt r z) (fp.lt a b))
                                (=> (fp.leq z b) (fp.leq r a)) (=> (fp.leq b z) (fp.leq a r)))))",
    ),
    (
        Ieee::Mul,
        "(and (= r s) (= (fp.isNaN r) (or (fp.isNaN a) (fp.isNaN b)
                             (and (fp.isZero a) (fp.isInfinite b)) (and (fp.isInfinite a) (fp.isZero b))))
          (or (fp.isNaN r) (and (= (fp.isNegative r) (xor (fp.isNegative a) (fp.isNegative b)))
            (=> (or (fp.isZero a) (fp.isZero b)) (fp.isZero r))
            (=> (fp.leq (fp.abs b) u) (fp.leq (fp.abs r) (fp.abs a))) (=> (fp.leq u (fp.abs b)) (fp.leq (fp.abs a) (fp.abs r)))
            (=> (fp.leq (fp.abs a) u) (fp.leq (fp.abs r) (fp.abs b))) (=> (fp.leq u (fp.abs a)) (fp.leq (fp.abs b) (fp.abs r))))))",
    ),
    (
        Ieee::Div,
        "(and (= (fp.isNaN r) (or (fp.isNaN a) (fp.isNaN b)
                             (and (fp.isZero a) (fp.isZero b)) (and (fp.isInfinite a) (fp.isInfinite b))))
          (or (fp.isNaN r) (and (= (fp.isNegative r) (xor (fp.isNegative a) (fp.isNegative b)))
            (=> (fp.leq u (fp.abs b)) (fp.leq (fp.abs r) (fp.abs a))) (=> (fp.leq (fp.abs b) u) (fp.leq (fp.abs a) (fp.abs r)))
            (=> (fp.leq (fp.abs a) (fp.abs b)) (fp.leq (fp.abs r) u)) (=> (fp.leq (fp.abs b) (fp.abs a)) (fp.leq u (fp.abs r))))))",
    ),
    (
        Ieee::Sqrt,
        "(and (= (fp.leq z r) (fp.leq z a)) (= (fp.lt z r) (fp.lt z a))
          (=> (fp.leq u a) (and (fp.leq u r) (fp.leq r a))) (=> (and (fp.leq z a) (fp.leq a u)) (and (fp.leq a r) (fp.leq r u))))",
    ),
];

/// What stands before the operands, if there are any.
pub fn head(op: Ieee) -> String {
    let name = match op {
        Ieee::Constant(value) => return literal(value),
        Ieee::Add => "fp.add RNE",
        Ieee::Sub => "fp.sub RNE",
        Ieee::Mul => "fp.mul RNE",
        Ieee::Div => "fp.div RNE",
        Ieee::Sqrt => "fp.sqrt RNE",
        Ieee::Floor => "fp.roundToIntegral RTN",
        Ieee::Ceil => "fp.roundToIntegral RTP",
        Ieee::Negate => "fp.neg",
        Ieee::Abs => "fp.abs",
        Ieee::Less => "fp.lt",
        Ieee::AtMost => "fp.leq",
        Ieee::Equal => "fp.eq",
    };
    name.into()
}

fn literal(value: Float) -> String {
    let bits = value.get().to_bits();
    format!("(fp #b{} #b{:011b} #x{:013x})", bits >> 63, bits >> 52 & 0x7ff, bits & ((1 << 52) - 1))
}

/// The lemma of `op` for all operands, with `function` standing for it. `format` is the two widths of the sort.
pub fn lemma(op: Ieee, function: &str, format: &str) -> Option<String> {
    let (_, claim) = LEMMAS.iter().find(|(known, _)| *known == op)?;
    let sort = format!("(_ FloatingPoint {format})");
    let (binders, operands, swapped) = match op {
        Ieee::Sqrt => (format!("(a {sort})"), "a", "a"),
        _ => (format!("(a {sort}) (b {sort})"), "a b", "b a"),
    };
    let constants = format!("(z (_ +zero {format})) (u ((_ to_fp {format}) RNE 1.0))");
    let body = format!("(let ((r ({function} {operands})) (s ({function} {swapped})) {constants}) {claim})");
    Some(format!("(forall ({binders}) (! {body} :pattern (({function} {operands}))))"))
}

/// Reads a value as Z3 prints it.
pub fn read(text: &str) -> Option<Float> {
    let value = match text.trim_matches(['(', ')']).split_whitespace().collect::<Vec<_>>()[..] {
        ["fp", sign, exponent, fraction] => {
            let [sign, exponent] = [sign, exponent].map(|bits| u64::from_str_radix(bits.strip_prefix("#b")?, 2).ok());
            f64::from_bits(sign? << 63 | exponent? << 52 | u64::from_str_radix(fraction.strip_prefix("#x")?, 16).ok()?)
        }
        ["_", "+zero", ..] => 0.0,
        ["_", "-zero", ..] => -0.0,
        ["_", "+oo", ..] => f64::INFINITY,
        ["_", "-oo", ..] => f64::NEG_INFINITY,
        ["_", "NaN", ..] => f64::NAN,
        _ => return None,
    };
    Some(Float::new(value))
}
