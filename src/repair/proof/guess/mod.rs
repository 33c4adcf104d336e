//! Where invariants come from. Each source proposes freely; what a real state contradicts goes no further.

mod bounds;
mod contract;
mod elements;
mod equalities;
pub mod horn;
mod scalars;
mod table;

use super::head::Head;
use crate::ir::{BinaryOp::*, Expr, ExprKind};
use crate::repair::formula::{comparison, conjuncts, distinct, fingerprint, size, tidy, with_one_changed};
pub use elements::Predicates;

/// More for one loop in one round would cost more than they find.
const MOST_GUESSES: usize = 90;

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
    let sources = [
        (0, contract::generalised(head)),
        (4, inherited.iter().map(|guess| guess.formula.clone()).collect()),
        (2, elements::facts(head, reach, predicates)),
        (3, scalars::facts(head, reach)),
    ];
    let (mut guesses, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    for (surcharge, formulas) in sources {
        let formulas = distinct(formulas.into_iter().flat_map(|formula| conjuncts(&tidy(formula))));
        let is_worth_proving = |formula: &Expr| {
            !matches!(formula.kind, ExprKind::Bool(_))
                && head.moves(formula)
                && head.can_write(formula)
                && head.allows(formula)
        };
        let kept = formulas.into_iter().filter(|formula| seen.insert(fingerprint(formula)));
        let mut kept: Vec<Guess> =
            kept.filter(is_worth_proving).map(|formula| Guess { cost: size(&formula) + surcharge, formula }).collect();
        kept.sort_by_key(|guess| guess.cost);
        guesses.extend(kept.into_iter().take(if reach == Reach::Near { MOST_GUESSES / 2 } else { MOST_GUESSES }));
    }
    guesses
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
