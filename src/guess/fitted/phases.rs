//! Invariants read off a loop's branches. They need no run, so they reach the phases that no short run comes to.

use super::{Reach, contract};
use crate::formula::{self, comparison, distinct, has_quantifier, implied, not, replaced, size};
use crate::guess::head::Head;
use crate::ir::{BinaryOp::*, Expr, Type};

const MOST_CLAIMS: usize = 24;
const MOST_TESTS: usize = 4;

/// `claims` are what the contract suggests for this loop.
pub fn facts(head: &Head, reach: Reach, claims: &[Expr]) -> Vec<Expr> {
    let mut found = assigned(head);
    let mut guards: Vec<Expr> = head.has_turned().into_iter().collect();
    let mut claims: Vec<Expr> = claims.iter().filter(|claim| !has_quantifier(claim)).cloned().collect();
    if reach == Reach::Far {
        let tests = head.summary.tests.iter().flat_map(Expr::descendants).filter_map(comparison);
        let sides = tests.take(MOST_TESTS).flat_map(|(_, left, right)| [Le, Ge, Lt, Gt].map(|op| left.with(op, right)));
        guards.extend(sides.filter(|guard| head.can_write(guard)));
        let moving = head.numbers().into_iter().filter(|number| head.moves(number));
        claims.extend(moving.filter_map(|number| Some(number.with(Eq, &head.start(&number)?))));
        for left in head.summary.tests.iter().take(1).map(not) {
            found.extend(contract::demands(head).iter().map(|demand| implied(std::slice::from_ref(&left), demand)));
        }
    }
    // One that every run has kept may still end with a phase that no run has outlasted.
    claims.retain(|claim| head.moves(claim) && head.can_write(claim) && (reach == Reach::Far || !head.allows(claim)));
    claims.sort_by_key(size);
    for claim in distinct(claims).iter().take(MOST_CLAIMS) {
        found.extend(guards.iter().map(|guard| implied(std::slice::from_ref(guard), claim)));
    }
    found
}

/// What a branch knew of the value that it gave a variable, said of the variable: after `if m * m > n { hi = m; }`,
/// `hi * hi > n`.
fn assigned(head: &Head) -> Vec<Expr> {
    let mut found = Vec::new();
    for turn in &head.summary.turns {
        for variable in head.variables().iter().filter(|variable| variable.ty != Type::Bool) {
            let Some(value) = variable.as_local().and_then(|local| turn.bindings.locals.get(&local)) else { continue };
            let about = turn.guards.iter().filter(|guard| value.as_int().is_none() && formula::contains(guard, value));
            found.extend(about.map(|guard| replaced(guard, value, variable)));
        }
    }
    found
}
