//! Finds the range that a Verus quantifier's guard gives its variable, so that the quantifier can be run.

use super::Lowerer;
use crate::ir::{BinaryOp, Domain, Expr, ExprKind, Local, Quantifier, Type};

/// `low + gap <= high`.
struct Order<'e> {
    low: &'e Expr,
    high: &'e Expr,
    gap: i32,
    /// The guard that says it. An inner quantifier's range has none.
    site: Option<crate::ir::Site>,
}

/// `x + 1` as `x` and 1.
fn shifted(expr: &Expr) -> (&Expr, i32) {
    match &expr.kind {
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), base, by)
            if base.as_local().is_some()
                && let Some(by) = by.as_int().and_then(|by| i16::try_from(by).ok()) =>
        {
            (base, if *op == BinaryOp::Add { by.into() } else { -i32::from(by) })
        }
        _ => (expr, 0),
    }
}

impl<'e> Order<'e> {
    fn new(low: &'e Expr, high: &'e Expr, is_strict: bool, site: Option<crate::ir::Site>) -> Order<'e> {
        let ((low, raised), (high, lowered)) = (shifted(low), shifted(high));
        Order { low, high, gap: i32::from(is_strict) + raised - lowered, site }
    }
    fn of(guard: &'e Expr) -> Option<Order<'e>> {
        let ExprKind::Binary(op, left, right) = &guard.kind else { return None };
        let (low, high, gap) = match op {
            _ if !left.ty.is_integer() => return None,
            BinaryOp::Le | BinaryOp::Lt => (left, right, *op == BinaryOp::Lt),
            BinaryOp::Ge | BinaryOp::Gt => (right, left, *op == BinaryOp::Gt),
            _ => return None,
        };
        Some(Order::new(low, high, gap, Some(guard.site)))
    }
}

/// One end of a variable's range: `limit`, and this much further in.
struct End {
    limit: Expr,
    gap: i32,
    /// The guard that says no more than this.
    guard: Option<crate::ir::Site>,
}

/// What must hold for `body` to count, with the variables of the quantifiers that it lies in.
fn guards<'e>(quantifier: Quantifier, body: &'e Expr, found: &mut Vec<Order<'e>>, inner: &mut Vec<Local>) {
    match (&body.kind, quantifier) {
        (ExprKind::Quantify { quantifier: own, variable, body, domain }, _) if *own == quantifier => {
            inner.push(*variable);
            if let Domain::Range(lo, hi) = domain {
                found.push(Order::new(lo, hi, true, None));
            }
            guards(quantifier, body, found, inner);
        }
        (ExprKind::Block(parts), _) if parts.len() == 1 => guards(quantifier, &parts[0], found, inner),
        (ExprKind::Binary(BinaryOp::Implies, premise, rest), Quantifier::Forall) => {
            conjuncts(premise, found);
            guards(quantifier, rest, found, inner);
        }
        (_, Quantifier::Exists) => conjuncts(body, found),
        (_, Quantifier::Forall | Quantifier::Choose | Quantifier::Closure) => {}
    }
}

fn conjuncts<'e>(claim: &'e Expr, found: &mut Vec<Order<'e>>) {
    match &claim.kind {
        ExprKind::Binary(BinaryOp::And, left, right) => {
            [left, right].into_iter().for_each(|side| conjuncts(side, found))
        }
        _ => found.extend(Order::of(claim)),
    }
}

/// Follows `variable < j < n` through the `inner` variables, to a limit that mentions none of them.
fn end(variable: Local, guards: &[Order], inner: &[Local], is_upper: bool) -> Option<End> {
    let (mut reached, mut next) = (vec![(variable, 0)], 0);
    while let Some(&(from, so_far)) = reached.get(next) {
        for &Order { low, high, gap, site } in guards {
            let (near, far) = if is_upper { (low, high) } else { (high, low) };
            let binds = |node: &Expr| {
                matches!(node.kind, ExprKind::Let(..) | ExprKind::Quantify { .. } | ExprKind::Count { .. })
            };
            match far.as_local().filter(|local| inner.contains(local)) {
                _ if near.as_local() != Some(from) || far.mentions(variable) || far.descendants().any(binds) => {}
                Some(local) if reached.iter().all(|(known, _)| *known != local) => reached.push((local, so_far + gap)),
                None if !inner.iter().any(|local| far.mentions(*local)) => {
                    return Some(End { limit: far.clone(), gap: so_far + gap, guard: site.filter(|_| next == 0) });
                }
                _ => {}
            }
        }
        next += 1;
    }
    None
}

/// Takes out the guards at these sites, and the connectives that only joined them.
fn drop_guards(body: &mut Expr, sites: &[crate::ir::Site]) {
    let is_gone = |part: &Expr| sites.contains(&part.site) && matches!(part.kind, ExprKind::Bool(_));
    body.rewrite(&mut |node| match &mut node.kind {
        ExprKind::Binary(BinaryOp::And | BinaryOp::Implies, gone, kept) if is_gone(gone) => *node = (**kept).clone(),
        ExprKind::Binary(BinaryOp::And, kept, gone) if is_gone(gone) => *node = (**kept).clone(),
        _ if sites.contains(&node.site) => (node.kind, node.written) = (ExprKind::Bool(true), false),
        _ => {}
    });
}

impl Lowerer<'_> {
    /// Gives a range to each of the quantifiers that `claim` starts with, where it has one. Its meaning stays.
    pub(super) fn find_ranges(&mut self, claim: &mut Expr) {
        let ExprKind::Quantify { quantifier, variable, domain, body } = &mut claim.kind else { return };
        let ty = self.types.known(&self.locals[variable.index()].ty);
        if *domain == Domain::Type && ty.is_integer() && quantifier.gives_a_truth() {
            let (mut found, mut inner) = (Vec::new(), Vec::new());
            guards(*quantifier, body, &mut found, &mut inner);
            let is_unsigned = ty == Type::Natural || matches!(ty, Type::Int(int) if !int.signed);
            let zero = is_unsigned.then(|| End { limit: Expr::exact(0), gap: 0, guard: None });
            let lower = end(*variable, &found, &inner, false).filter(|lower| stays_inside(lower, &ty, false)).or(zero);
            let upper = end(*variable, &found, &inner, true).filter(|upper| stays_inside(upper, &ty, true));
            if let (Some(lower), Some(upper)) = (lower, upper) {
                drop_guards(body, &[lower.guard, upper.guard].into_iter().flatten().collect::<Vec<_>>());
                let [lo, hi] = [lower.limit.plus(lower.gap), upper.limit.plus(1 - upper.gap)];
                let [lo, hi] = [lo, hi].map(|limit| self.copied(&limit, None).into());
                *domain = Domain::Range(lo, hi);
            }
        }
        crate::threads::with_stack(|| self.find_ranges(body));
    }
}

/// Whether no integer outside `ty` lies within this end.
fn stays_inside(End { limit, gap, .. }: &End, ty: &Type, is_upper: bool) -> bool {
    match (ty, &limit.ty, limit.as_int()) {
        (Type::Exact, ..) => true,
        (Type::Natural, ..) if is_upper => true,
        _ if *gap < 0 => false,
        (Type::Natural, _, Some(number)) => *number >= 0.into(),
        (Type::Natural, own, None) => *own == Type::Natural || matches!(own, Type::Int(int) if !int.signed),
        // The values of a `char` are no range.
        (Type::Int(int), ..) if !int.bits.is_power_of_two() => false,
        (Type::Int(int), _, Some(number)) => int.contains(number),
        (Type::Int(int), Type::Int(own), None) => int.includes(*own),
        _ => false,
    }
}
