//! What the integer encoding proves, what it must not, and the text that it writes.

use super::*;
use crate::prove::smtlib;

#[test]
fn a_product_of_two_u32_fits_u64_but_not_u63() {
    let mut goal = Goal::default();
    let (a, b) = (goal.ranged(0, u32::MAX), goal.ranged(0, u32::MAX));
    let product = goal.mul(a, b);
    let (fits, too_tight) = (goal.between(0, product, u64::MAX), goal.between(0, product, i64::MAX));
    goal.proves(fits);
    goal.counterexample(too_tight, &[]);
}

#[test]
fn division_by_a_variable_has_its_quotient_and_remainder() {
    let mut goal = Goal::default();
    let (a, b) = (goal.ranged(0, u64::MAX), goal.ranged(1, u64::MAX));
    let (quotient, remainder) = (goal.div(a, b), goal.modulo(a, b));
    let multiple = goal.mul(quotient, b);
    let rebuilt = goal.add(multiple, remainder);
    for claim in [goal.eq(rebuilt, a), goal.lt(remainder, b), goal.le(quotient, a), goal.le(multiple, a)] {
        goal.proves(claim);
    }
    let (q, r) = (goal.ranged(0, u64::MAX), goal.ranged(0, u64::MAX));
    let multiple = goal.mul(q, b);
    let rebuilt = goal.add(multiple, r);
    goal.assume_eq(rebuilt, a);
    let claims = [goal.eq(q, quotient), goal.eq(r, remainder)];
    claims.iter().for_each(|claim| drop(goal.counterexample(*claim, &[])));
    let small = goal.lt(r, b);
    goal.assume(small);
    claims.iter().for_each(|claim| goal.proves(*claim));
}

#[test]
fn division_by_zero_says_nothing() {
    let mut goal = Goal::default();
    let (x, zero) = (goal.ranged(1, 9), goal.int(0));
    let (quotient, remainder) = (goal.div(x, zero), goal.modulo(x, zero));
    for claim in [goal.eq(quotient, zero), goal.eq(remainder, x), goal.eq(remainder, zero)] {
        goal.counterexample(claim, &[]);
    }
}

#[test]
fn a_triangular_invariant_is_kept() {
    let mut goal = Goal::default();
    let (i, total) = (goal.ranged(0, u32::MAX), goal.ranged(0, u64::MAX));
    let mut invariant = |i: Term, total: Term| {
        let next = goal.offset(i, 1);
        let (twice, product) = (goal.scale(total, 2), goal.mul(i, next));
        (goal.eq(twice, product), next, goal.add(total, next))
    };
    let (before, next, sum) = invariant(i, total);
    let (kept, wrong) = (invariant(next, sum).0, invariant(next, total).0);
    goal.assume(before);
    goal.proves(kept);
    goal.counterexample(wrong, &[]);
}

#[test]
fn a_trigger_matches_though_its_closed_parts_have_logic_and_arithmetic() {
    let mut goal = Goal::default();
    let (sort, ..) = goal.sequences(|_, _| Sort::Int);
    let (condition, a, b, n) = (goal.fresh(Sort::Bool), goal.fresh(sort), goal.fresh(sort), goal.fresh(Sort::Int));
    let (chosen, before, minus_one) = (goal.ite(condition, a, b), goal.offset(n, -1), goal.int(-1));
    let mark = goal.declare(vec![sort, Sort::Int, Sort::Int, Sort::Int], Sort::Bool);
    let weight = goal.declare(vec![Sort::Int], Sort::Int);
    let (k, three) = (goal.bound(0, Sort::Int), goal.int(3));
    let (trigger, any_weight) = (goal.apply(mark, &[chosen, before, minus_one, k]), goal.apply(weight, &[k]));
    let body = goal.non_negative(any_weight);
    let fact = goal.forall(&[k], vec![[trigger].into()], body);
    goal.assume(fact);
    let claim = goal.substitute(body, &[(k, three)]);
    // Had Z3 dropped the trigger, it would pick `weight(k)` and prove this.
    goal.counterexample(claim, &[]);
    let marked = goal.apply(mark, &[chosen, before, minus_one, three]);
    goal.assume(marked);
    goal.proves(claim);
}

#[test]
fn a_long_chain_of_instances_closes_and_an_endless_one_ends() {
    let mut goal = Goal::default();
    let (level, k) = (goal.declare(vec![Sort::Int], Sort::Int), goal.bound(0, Sort::Int));
    let (next, first, last) = (goal.offset(k, 1), goal.int(0), goal.int(40));
    let [here, there, first, last] = [k, next, first, last].map(|index| goal.apply(level, &[index]));
    let rises = goal.le(here, there);
    let fact = goal.forall(&[k], vec![[here].into()], rises);
    goal.assume(fact);
    let (right, wrong) = (goal.le(first, last), goal.lt(first, last));
    goal.proves(right);
    goal.counterexample(wrong, &[]);
}

/// `step(t, t)`, nested: a tree of it would have two to the power of `depth` leaves.
fn doubled(goal: &mut Goal, step: Symbol, seed: Term, depth: usize) -> Term {
    (0..depth).fold(seed, |term, _| goal.apply(step, &[term, term]))
}

#[test]
fn shared_terms_are_written_once_also_under_nested_binders() {
    let mut goal = Goal::default();
    let (step, mark) = (goal.declare(vec![Sort::Int; 2], Sort::Int), goal.declare(vec![Sort::Int], Sort::Bool));
    let (x, y, a, b) = (goal.bound(0, Sort::Int), goal.bound(1, Sort::Int), goal.int(1), goal.int(2));
    let mut positive = |first: Term, second: Term| {
        let seed = goal.apply(step, &[first, second]);
        let deep = doubled(&mut goal, step, seed, 60);
        goal.non_negative(deep)
    };
    let (body, claim, swapped) = (positive(x, y), positive(a, b), positive(b, b));
    let other = goal.declare(vec![Sort::Int], Sort::Bool);
    let (inner_trigger, outer_trigger) = (goal.apply(other, &[y]), goal.apply(mark, &[x]));
    let inner = goal.forall(&[y], vec![[inner_trigger].into()], body);
    let guarded = goal.implies(outer_trigger, inner);
    for fact in
        [goal.forall(&[x], vec![[outer_trigger].into()], guarded), goal.apply(mark, &[a]), goal.apply(other, &[b])]
    {
        goal.assume(fact);
    }
    assert!(smtlib(goal.query(claim)).len() < 20_000);
    goal.proves(claim);
    goal.counterexample(swapped, &[]);
}

#[test]
fn a_very_deep_term_overflows_no_stack() {
    let mut goal = Goal::default();
    let step = goal.declare(vec![Sort::Int; 2], Sort::Int);
    let (a, b) = (goal.fresh(Sort::Int), goal.fresh(Sort::Int));
    let (left, right) = (doubled(&mut goal, step, a, 10_000), doubled(&mut goal, step, b, 10_000));
    goal.assume_eq(a, b);
    let claim = goal.eq(left, right);
    goal.proves(claim);
}

#[test]
fn the_text_ignores_what_the_query_does_not_mention() {
    let text = |unused: u32| {
        let mut goal = Goal::default();
        for _ in 0..unused {
            let (sort, ..) = goal.sequences(|_, _| Sort::Bool);
            goal.fresh(sort);
        }
        let (sort, len, _) = goal.sequences(|_, _| Sort::Int);
        let sequence = goal.fresh(sort);
        let length = goal.apply(len, &[sequence]);
        let claim = goal.non_negative(length);
        smtlib(goal.query(claim))
    };
    assert_eq!(text(0), text(3));
}

#[test]
fn a_small_budget_is_spent_and_the_same_every_time() {
    let mut goal = Goal::default();
    let claim = goal.pigeonhole();
    let ask = |rlimit| Solvers::for_tests().solve(goal.query(claim), &Request { rlimit, observe: &[] }, &Cancel::new());
    let first = ask(50_000);
    assert_eq!(first.answer, Answer::Spent);
    assert!(first.effort >= 50_000);
    assert_eq!(ask(0).answer, Answer::Spent);
    assert_eq!(ask(50_000), first);
}

#[test]
fn a_script_that_z3_rejects_is_a_failure_even_if_the_rest_is_contradictory() {
    let mut goal = Goal::default();
    let (absurd, unbound) = (goal.bool(false), goal.bound(0, Sort::Bool));
    goal.assume(absurd);
    let answer = goal.ask(unbound, &[]).answer;
    assert!(matches!(&answer, Answer::Failed(message) if message.contains("could not read")), "{answer:?}");
}
