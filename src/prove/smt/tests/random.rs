//! Checks each encoding by itself against direct evaluation, on seeded random terms.

use dashu_int::ops::{DivEuclid, RemEuclid};
use fastrand::Rng;

use super::*;
use crate::prove::smt::protocol::{Problem, Theory};
use crate::prove::smt::{bit_vectors, integers};
use crate::vc::term::Op;

const ROUNDS: u64 = 120;

fn random_term(goal: &mut Goal, rng: &mut Rng, leaves: &[Term], depth: u32) -> Term {
    if depth == 0 {
        return if rng.u8(..4) == 0 { goal.int(rng.i32(-9..70)) } else { leaves[rng.usize(..leaves.len())] };
    }
    let [a, b] = [depth - 1, rng.u32(..depth)].map(|depth| random_term(goal, rng, leaves, depth));
    match rng.u8(..11) {
        0 => goal.add(a, b),
        1 => goal.sub(a, b),
        2 => goal.mul(a, b),
        3 => goal.div(a, b),
        4 => goal.modulo(a, b),
        5 => goal.bitwise(Op::BitAnd, a, b),
        6 => goal.bitwise(Op::BitOr, a, b),
        7 => goal.bitwise(Op::BitXor, a, b),
        8 => goal.shift(Op::Shl, a, b),
        9 => goal.shift(Op::Shr, a, b),
        _ => {
            let condition = goal.le(a, leaves[0]);
            goal.ite(condition, a, b)
        }
    }
}

/// `None` after a division by zero.
fn evaluate(terms: &Terms, term: Term, inputs: &[(Term, IBig)]) -> Option<IBig> {
    let node = terms.node(term);
    let args: Vec<IBig> = node.args.iter().map(|arg| evaluate(terms, *arg, inputs)).collect::<Option<_>>()?;
    let count = || usize::try_from(args[1].clone().clamp(IBig::ZERO, 64.into())).unwrap();
    Some(match &node.op {
        Op::Int(value) => value.clone(),
        Op::Apply(_) => inputs.iter().find(|(leaf, _)| *leaf == term)?.1.clone(),
        Op::Add => args.iter().sum(),
        Op::Mul => &args[0] * &args[1],
        Op::Div | Op::Mod if args[1].is_zero() => return None,
        Op::Div => (&args[0]).div_euclid(&args[1]),
        Op::Mod => (&args[0]).rem_euclid(&args[1]).into(),
        Op::BitAnd => &args[0] & &args[1],
        Op::BitOr => &args[0] | &args[1],
        Op::BitXor => &args[0] ^ &args[1],
        Op::Shl => &args[0] << count(),
        Op::Shr => (&args[0]).div_euclid(IBig::ONE << count()),
        Op::Le => u8::from(args[0] <= args[1]).into(),
        Op::Ite => args[if args[0].is_zero() { 2 } else { 1 }].clone(),
        other => panic!("{other:?} is never generated"),
    })
}

fn answer(goal: &Goal, claim: Term, theory: Theory) -> Answer {
    let problem: Problem = match theory {
        Theory::Integers | Theory::Linear | Theory::Witnesses => integers::encode(goal.query(claim), &[]).problem,
        Theory::BitVectors => bit_vectors::encode(goal.query(claim), &[]),
        Theory::Horn(_) => unreachable!("a goal has no unknown relations"),
        Theory::Floats => unreachable!("these goals have no floats"),
    };
    let rlimit = if theory == Theory::Integers { 20_000 } else { 200_000 };
    Solvers::for_tests().run(&problem, rlimit, &Cancel::new()).answer
}

/// Small, or beside a power of two at which a type or the bit-vector code ends.
fn random_value(rng: &mut Rng) -> IBig {
    let edge =
        if rng.bool() { IBig::ZERO } else { IBig::ONE << rng.choice([7, 8, 32, 63, 64, 66, 67, 68, 90]).unwrap() };
    (if rng.bool() { edge } else { -edge }) + rng.i32(-4..5)
}

#[test]
fn neither_encoding_denies_the_value_that_a_term_has() {
    for seed in 0..ROUNDS {
        let (mut goal, mut rng) = (Goal::default(), Rng::with_seed(seed));
        let inputs = [(); 2].map(|()| {
            let value = random_value(&mut rng);
            let leaf =
                if rng.bool() { goal.fresh(Sort::Int) } else { goal.ranged(&value - rng.u8(..), &value + rng.u8(..)) };
            // Said in a way that gives the leaf no range.
            let next = goal.offset(leaf, 1);
            goal.assume_is(next, &value + 1);
            (leaf, value)
        });
        let term = random_term(&mut goal, &mut rng, &[inputs[0].0, inputs[1].0], 1 + seed as u32 % 2);
        let Some(value) = evaluate(&goal, term, &inputs) else { continue };
        goal.assume_is(term, value);
        let absurd = goal.bool(false);
        for theory in [Theory::Integers, Theory::BitVectors] {
            let answer = answer(&goal, absurd, theory);
            assert!(matches!(answer, Answer::Unproved(_) | Answer::Spent), "seed {seed}, {theory:?}: {answer:?}");
        }
    }
}

#[test]
fn bit_vectors_find_the_exact_bounds_of_a_term_over_small_ranges() {
    for seed in 0..ROUNDS {
        let (mut goal, mut rng) = (Goal::default(), Rng::with_seed(seed));
        let ranges = [(); 2].map(|()| rng.i32(-9..9)).map(|lo| lo..=lo + rng.i32(0..7));
        let leaves = ranges.clone().map(|range| goal.ranged(*range.start(), *range.end()));
        let term = random_term(&mut goal, &mut rng, &leaves, 2);
        let pairs = ranges[0].clone().flat_map(|x| ranges[1].clone().map(move |y| (x, y)));
        let values = pairs.map(|(x, y)| evaluate(&goal, term, &[(leaves[0], x.into()), (leaves[1], y.into())]));
        let Some(mut values) = values.collect::<Option<Vec<_>>>() else { continue };
        values.sort();
        let (lo, hi) = (values[0].clone(), values[values.len() - 1].clone());
        let exact = goal.between(lo.clone(), term, hi.clone());
        assert_eq!(answer(&goal, exact, Theory::BitVectors), Answer::Proved, "seed {seed}");
        let too_tight = if rng.bool() { goal.between(lo + 1, term, hi) } else { goal.between(lo, term, hi - 1) };
        for theory in [Theory::Integers, Theory::BitVectors] {
            let answer = answer(&goal, too_tight, theory);
            assert!(matches!(answer, Answer::Unproved(_) | Answer::Spent), "seed {seed}, {theory:?}: {answer:?}");
        }
    }
}

#[test]
fn the_lemmas_allow_what_each_operator_really_gives() {
    let values = [-257, -256, -129, -128, -3, -1, 0, 1, 2, 63, 64, 65, 127, 128, 255, 256].map(IBig::from);
    for op in [Op::BitAnd, Op::BitOr, Op::BitXor, Op::Shl, Op::Shr] {
        for first in &values {
            let mut goal = Goal::default();
            for second in &values {
                let inputs = [first, second].map(|value| (goal.ranged(value.clone(), value.clone()), value.clone()));
                let term = match op {
                    Op::Shl | Op::Shr => goal.shift(op.clone(), inputs[0].0, inputs[1].0),
                    _ => goal.bitwise(op.clone(), inputs[0].0, inputs[1].0),
                };
                let value = evaluate(&goal, term, &inputs).unwrap();
                goal.assume_is(term, value);
            }
            let absurd = goal.bool(false);
            let problem = integers::encode(goal.query(absurd), &[]).problem;
            let answer = Solvers::for_tests().run(&problem, BUDGET, &Cancel::new()).answer;
            assert!(matches!(answer, Answer::Unproved(_)), "{op:?} of {first}: {answer:?}");
        }
    }
}
