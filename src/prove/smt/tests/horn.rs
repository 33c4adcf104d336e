use super::*;

/// `p(0)`, `p(x) && x < 10 ==> p(x + 1)` and `p(x) ==> x <= limit`.
fn is_solved(limit: i32) -> bool {
    let mut terms = Terms::default();
    let (relation, x) = (terms.declare(vec![Sort::Int], Sort::Bool), terms.fresh(Sort::Int));
    let [zero, ten, limit] = [0, 10, limit].map(|value| terms.int(value));
    let next = terms.offset(x, 1);
    let [at_first, now, then] = [zero, x, next].map(|value| terms.apply(relation, &[value]));
    let (turning, bounded) = ([now, terms.lt(x, ten)], terms.le(x, limit));
    let rules = [(&turning[..0], at_first), (&turning[..], then), (&turning[..1], bounded)];
    let rules = rules.map(|(hypotheses, claim)| Query { terms: &terms, hypotheses, claim });
    let meanings = Solvers::for_tests().solve_horn(&[relation], &rules, BUDGET, &Cancel::new());
    matches!(meanings.as_deref(), Some([crate::prove::Formula::Apply(..)]))
}

#[test]
fn horn_clauses_are_solved_only_if_they_have_a_solution() {
    assert!(is_solved(10));
    assert!(!is_solved(9));
}
