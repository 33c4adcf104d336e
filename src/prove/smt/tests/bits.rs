//! Queries with bit operators, at the widths of machine integers.

use super::*;
use crate::vc::term::Op;

fn words<const N: usize>() -> (Goal, [Term; N]) {
    let mut goal = Goal::default();
    let words = [(); N].map(|()| goal.ranged(0, u64::MAX));
    (goal, words)
}

#[test]
fn identities_of_words() {
    let (mut goal, [x, y, z]) = words();
    let (and, or, xor) =
        (goal.bitwise(Op::BitAnd, x, y), goal.bitwise(Op::BitOr, x, y), goal.bitwise(Op::BitXor, x, y));
    let (undone, difference, before) = (goal.bitwise(Op::BitXor, xor, y), goal.sub(or, and), goal.offset(x, -1));
    let (cleared, absorbed) = (goal.bitwise(Op::BitAnd, x, before), goal.bitwise(Op::BitOr, x, and));
    let (left, inner) = (goal.bitwise(Op::BitXor, xor, z), goal.bitwise(Op::BitXor, y, z));
    let right = goal.bitwise(Op::BitXor, x, inner);
    let half = goal.int(2);
    let (total, carries) = (goal.add(x, y), goal.div(xor, half));
    let (mean, safe_mean) = (goal.div(total, half), goal.add(and, carries));
    let claims = [
        goal.eq(undone, x),
        goal.eq(difference, xor),
        goal.le(cleared, x),
        goal.eq(absorbed, x),
        goal.eq(left, right),
        goal.eq(mean, safe_mean),
        goal.between(0, or, u64::MAX),
    ];
    claims.into_iter().for_each(|claim| goal.proves(claim));
}

#[test]
fn shifts_by_a_variable() {
    let (mut goal, [x]) = words();
    let (count, one) = (goal.ranged(0, 63), goal.int(1));
    let (down, mask) = (goal.shift(Op::Shr, x, count), goal.shift(Op::Shl, one, count));
    let (bit, set) = (goal.bitwise(Op::BitAnd, down, one), goal.bitwise(Op::BitOr, x, mask));
    let set_down = goal.shift(Op::Shr, set, count);
    let set_bit = goal.bitwise(Op::BitAnd, set_down, one);
    let below = goal.offset(mask, -1);
    let overlap = goal.bitwise(Op::BitAnd, mask, below);
    let claims = [goal.le(bit, one), goal.eq(set_bit, one), goal.between(1, mask, u64::MAX), goal.lt(overlap, one)];
    claims.into_iter().for_each(|claim| goal.proves(claim));
    let fits_signed = goal.between(1, mask, i64::MAX);
    assert_eq!(goal.counterexample(fits_signed, &[count]), [int(63)]);
}

#[test]
fn a_false_claim_gets_a_model_that_respects_the_bits() {
    let mut goal = Goal::default();
    let (x, key, result) = (goal.ranged(i64::MIN, i64::MAX), goal.int(0x5a5a_1234), goal.int(-77));
    let mixed = goal.bitwise(Op::BitXor, x, key);
    let hit = goal.eq(mixed, result);
    let claim = goal.not(hit);
    assert_eq!(goal.counterexample(claim, &[x]), [int(-77 ^ 0x5a5a_1234)]);
}

#[test]
fn an_unbounded_integer_is_not_taken_for_a_narrow_one() {
    let mut goal = Goal::default();
    let (x, y) = (goal.fresh(Sort::Int), goal.fresh(Sort::Int));
    let (or, limit) = (goal.bitwise(Op::BitOr, x, y), goal.int(IBig::ONE << 300));
    for claim in [goal.le(or, limit), goal.le(x, or)] {
        goal.counterexample(claim, &[]);
    }
}

#[test]
fn bits_are_followed_through_definitions_quantifiers_and_sequences() {
    let (mut goal, [mask]) = words();
    let (sort, _, at) = goal.sequences(|_, _| Sort::Int);
    let masked = goal.declare(vec![Sort::Int], Sort::Int);
    let (any, k) = (goal.bound(0, sort), goal.bound(1, Sort::Int));
    let element = goal.apply(at, &[any, k]);
    let is_byte = goal.between(0, element, 255);
    let bytes = goal.forall(&[any, k], vec![[element].into()], is_byte);
    goal.add_axiom(at, bytes);
    let (call, meaning) = (goal.apply(masked, &[k]), goal.bitwise(Op::BitAnd, k, mask));
    let unfolded = goal.eq(call, meaning);
    let definition = goal.forall(&[k], vec![[call].into()], unfolded);
    goal.add_axiom(masked, definition);
    let sequence = goal.fresh(sort);
    let element = goal.apply(at, &[sequence, k]);
    let once = goal.apply(masked, &[element]);
    let twice = goal.apply(masked, &[once]);
    let (idempotent, harmless) = (goal.eq(twice, once), goal.eq(twice, element));
    let (right, wrong) = (goal.forall(&[k], vec![], idempotent), goal.forall(&[k], vec![], harmless));
    goal.proves(right);
    goal.counterexample(wrong, &[sequence]);
}
