//! Where invariants come from. Each source proposes freely; what a real state contradicts goes no further.

mod bounds;
mod contract;
mod elements;
mod equalities;
pub mod horn;
mod hull;
mod phases;
mod scalars;
mod table;

use super::head::Head;
use crate::formula::{comparison, conjuncts, distinct, fingerprint, has_product, size, tidy, with_one_changed};
use crate::ir::{BinaryOp::*, Domain, Expr, ExprKind};
pub use elements::Predicates;

/// More for one loop in one round would cost more than they find.
const MOST_GUESSES: usize = 90;
/// In a function without products, one in an invariant is a last resort.
const PRODUCT_COST: usize = 12;

/// How far from the obvious to look.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Near,
    Far,
}

#[derive(Clone)]
pub struct Guess {
    pub formula: Expr,
    /// Of two that would both do, the cheaper is written.
    pub cost: usize,
}

/// `inherited` are the guesses of the enclosing loops.
pub fn guesses(head: &Head, reach: Reach, predicates: &mut Predicates, inherited: &[Guess]) -> Vec<Guess> {
    let claims = contract::generalised(head);
    let sources = [
        (0, claims.clone()),
        (0, phases::facts(head, reach, &claims)),
        (4, inherited.iter().map(|guess| guess.formula.clone()).collect()),
        (2, inherited.iter().flat_map(|guess| contract::partway(head, &guess.formula)).collect()),
        (1, elements::facts(head, reach, predicates)),
        (3, scalars::facts(head, reach)),
    ];
    let (mut guesses, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    let is_linear = head.is_linear();
    for (surcharge, formulas) in sources {
        let cost = |formula: &Expr| {
            size(formula) + surcharge + if is_linear && has_product(formula) { PRODUCT_COST } else { 0 }
        };
        let formulas = distinct(formulas.into_iter().flat_map(|formula| conjuncts(&tidy(formula))));
        let is_worth_proving = |formula: &Expr| {
            !matches!(formula.kind, ExprKind::Bool(_))
                && head.moves(formula)
                && head.can_write(formula)
                && head.allows(formula)
                && !is_about_nothing(head, formula)
        };
        let kept = formulas.into_iter().filter(|formula| seen.insert(fingerprint(formula)));
        let mut kept: Vec<Guess> =
            kept.filter(is_worth_proving).map(|formula| Guess { cost: cost(&formula), formula }).collect();
        kept.sort_by_key(|guess| guess.cost);
        // Equations are few, and a long one says more than many short bounds.
        let (equations, rest): (Vec<Guess>, Vec<Guess>) =
            kept.into_iter().partition(|guess| matches!(comparison(&guess.formula), Some((Eq, ..))));
        let most = if reach == Reach::Near { MOST_GUESSES / 2 } else { MOST_GUESSES };
        guesses.extend(equations.into_iter().take(most / 2).chain(rest.into_iter().take(most)));
    }
    guesses
}

/// A quantifier over a range that runs have always found empty, though the loop did turn.
fn is_about_nothing(head: &Head, formula: &Expr) -> bool {
    let ExprKind::Quantify { domain: Domain::Range(lo, hi), .. } = &formula.kind else { return false };
    head.states.iter().any(|state| state.next.is_some())
        && head.column(&lo.with(Lt, hi)).is_some_and(|has_some| !has_some.contains(&1))
}

/// An invariant that the user wrote, and what they may have meant if it is off by one.
pub fn neighbours(invariant: &Expr) -> Vec<Expr> {
    let slips = |part: &Expr| match comparison(part) {
        Some((_, left, right)) => [Lt, Le, Gt, Ge].map(|op| left.with(op, right)).to_vec(),
        None if part.ty.is_integer() && size(part) == 1 => vec![part.plus(1), part.plus(-1)],
        None => Vec::new(),
    };
    [vec![invariant.clone()], with_one_changed(invariant, &slips)].concat()
}
