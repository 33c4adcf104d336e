//! A function's holes, and the goals that wait for each.

use ustr::Ustr;

use crate::ir::{Expr, ExprKind, Function, GoalKind, Obligation, Type};

/// Each with its name, without the `?`.
pub fn holes(function: &Function) -> impl Iterator<Item = (Ustr, &Expr)> {
    function.code_nodes().filter_map(|node| match node.kind {
        ExprKind::Hole { name, .. } => Some((name, node)),
        _ => None,
    })
}

/// Whether a run can meet the goal after the hole. Later turns of a loop count if the hole can change variables.
pub fn may_depend_on(function: &Function, goal: Obligation, hole: &Expr) -> bool {
    let (there, here) = (function.span(goal.site), function.span(hole.site));
    let covers = |node: &Expr, span| function.span(node.site).covers(span);
    let is_apart = |node: &Expr| match &node.kind {
        ExprKind::If(_, then, otherwise) => covers(then, here) && covers(otherwise, there),
        _ => false,
    };
    let loops = || function.loops().filter(|(_, looped)| covers(&looped.body, here));
    let ends_a_turn = || loops().any(|(node, looped)| covers(node, there) && !covers(&looped.body, there));
    let shares_a_loop = || loops().any(|(_, looped)| covers(&looped.body, there));
    match goal.kind {
        GoalKind::Hole | GoalKind::Assumption => false,
        GoalKind::Postcondition => true,
        GoalKind::InvariantKept | GoalKind::Termination if ends_a_turn() => true,
        _ if !hole.places().is_empty() && shares_a_loop() => true,
        _ => here.end <= there.end && !function.nodes().any(is_apart),
    }
}

/// The function without the runs that reach a hole.
pub fn without_holes(function: &Function) -> Function {
    let mut variant = function.clone();
    variant.rewrite_code(|node| {
        if matches!(node.kind, ExprKind::Hole { .. }) {
            let never = Expr::new(ExprKind::Bool(false), Type::Bool, node.site);
            let stop = Expr::new(ExprKind::Assume(never.into()), Type::unit(), node.site);
            node.kind = ExprKind::Block(vec![stop, Expr::new(ExprKind::Arbitrary, node.ty.clone(), node.site)]);
        }
    });
    variant
}
