//! A patch can make a claim prove by making sure that no run comes to it. That mends nothing.

use crate::eval::Counterexample;
use crate::formula::truth;
use crate::ir::{Clause, ExprKind, Function, GoalKind};
use crate::ladder::{self, Attempt, Patience};
use crate::repair::version::Version;

/// Whether `after` still proves with `false` in the place of an assertion or a postcondition that `before` broke.
pub(super) fn evades(before: &Version, broken: &[&Counterexample], after: &Version) -> bool {
    broken.iter().map(|found| found.obligation()).any(|goal| {
        let mut variant = after.function().clone();
        match goal.kind {
            GoalKind::Postcondition => variant.ensures.iter_mut().for_each(|clause| clause.expr = truth(false)),
            GoalKind::Assertion => {
                // Sites differ between versions, but a patch leaves the assertions in their order.
                let claims = assertions(before.function()).zip(assertions(after.function()));
                let mut own = claims.filter(|(old, _)| old.site == goal.site).map(|(_, new)| new);
                // `assert false` asks not to be reached.
                let Some(claim) = own.find(|claim| !matches!(claim.expr.kind, ExprKind::Bool(false))) else {
                    return false;
                };
                variant.rewrite_code(|node| {
                    if let ExprKind::Assert { clauses, .. } = &mut node.kind
                        && let Some(clause) = clauses.iter_mut().find(|clause| clause.site == claim.site)
                    {
                        clause.expr = truth(false);
                    }
                });
            }
            _ => return false,
        }
        matches!(ladder::attempt(&after.context(), &variant, Patience::Brief), Attempt::Proved)
    })
}

fn assertions(function: &Function) -> impl Iterator<Item = &Clause> {
    let nodes = function.code_nodes();
    nodes.flat_map(|node| if let ExprKind::Assert { clauses, .. } = &node.kind { &clauses[..] } else { &[] })
}
