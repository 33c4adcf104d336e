//! Simplifies a formula where that makes it shorter, and otherwise leaves it as its author wrote it.

use super::{Linear, as_bool, comparison, forall, node, same, size, truth};
use crate::ir::{BinaryOp, BinaryOp::*, Domain, Expr, ExprKind, Prim, Quantifier, Type};

pub fn tidy(mut expr: Expr) -> Expr {
    expr.rewrite(&mut simplify);
    expr
}

/// The negation, pushed inwards.
pub fn not(expr: &Expr) -> Expr {
    match &expr.kind {
        ExprKind::Bool(value) => truth(!value),
        ExprKind::Not(operand) => Expr::clone(operand),
        ExprKind::Binary(And, left, right) => not(left).with(Or, &not(right)),
        ExprKind::Binary(Or, left, right) => not(left).with(And, &not(right)),
        ExprKind::Binary(Implies, left, right) => left.with(And, &not(right)),
        ExprKind::Binary(op, left, right) if let Some(op) = opposite(*op, left) => left.with(op, right),
        ExprKind::Quantify { quantifier, variable, domain, body } if quantifier.gives_a_truth() => {
            let quantifier = if *quantifier == Quantifier::Forall { Quantifier::Exists } else { Quantifier::Forall };
            node(
                ExprKind::Quantify { quantifier, variable: *variable, domain: domain.clone(), body: not(body).into() },
                Type::Bool,
            )
        }
        _ => node(ExprKind::Not(expr.clone().into()), Type::Bool),
    }
}

/// The comparison that holds of such operands just when `op` does not. An order has none on floats.
pub fn opposite(op: BinaryOp, operand: &Expr) -> Option<BinaryOp> {
    let pairs = [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Le, Gt), (Gt, Le)];
    let (_, other) = pairs.into_iter().find(|pair| pair.0 == op)?;
    (operand.ty.is_integer() || matches!(op, Eq | Ne)).then_some(other)
}

/// Of one node whose children are tidy.
pub(super) fn simplify(expr: &mut Expr) {
    if let Some(simpler) = with_range_narrowed(expr).or_else(|| identity(expr, &tidy)).or_else(|| arithmetic(expr)) {
        *expr = simpler;
    }
}

/// Rewrites one node, keeping its value wherever it is defined. `fold` simplifies each node that this builds.
pub fn identity(expr: &Expr, fold: &dyn Fn(Expr) -> Expr) -> Option<Expr> {
    match &expr.kind {
        ExprKind::Not(operand) => Some(not(operand)),
        ExprKind::If(condition, then, otherwise) => match (as_bool(condition), as_bool(then), as_bool(otherwise)) {
            (Some(taken), ..) => Some(Expr::clone(if taken { then } else { otherwise })),
            (_, Some(true), _) => Some(fold(condition.with(Or, otherwise))),
            (_, _, Some(false)) => Some(fold(condition.with(And, then))),
            (_, Some(false), _) => Some(fold(not(condition).with(And, otherwise))),
            (_, _, Some(true)) => Some(fold(condition.with(Implies, then))),
            _ => None,
        },
        ExprKind::Binary(op, left, right) => match (op, as_bool(left), as_bool(right)) {
            (And | Implies | Eq, Some(true), _) | (Or | Ne, Some(false), _) => Some(Expr::clone(right)),
            (And | Eq, _, Some(true)) | (Or | Ne, _, Some(false)) => Some(Expr::clone(left)),
            (And, Some(false), _) | (And, _, Some(false)) => Some(truth(false)),
            (Or, Some(true), _) | (Or | Implies, _, Some(true)) | (Implies, Some(false), _) => Some(truth(true)),
            (Eq, Some(false), _) | (Ne, Some(true), _) => Some(not(right)),
            (Eq | Implies, _, Some(false)) | (Ne, _, Some(true)) => Some(not(left)),
            (Eq | Implies, ..) if same(left, right) => Some(truth(true)),
            _ => None,
        },

        ExprKind::Quantify { quantifier, domain, body, .. } if quantifier.gives_a_truth() => {
            let is_forall = *quantifier == Quantifier::Forall;
            let is_empty = matches!(domain, Domain::Range(lo, hi) if same(lo, hi));
            (is_empty || as_bool(body) == Some(is_forall)).then(|| truth(is_forall))
        }

        ExprKind::Is(of, wanted) if let ExprKind::Construct(variant, _) = of.kind => Some(truth(variant == *wanted)),
        ExprKind::Field { of, variant, field } if let ExprKind::Construct(built, fields) = &of.kind => {
            fields.get(*field as usize).filter(|_| built == variant).cloned()
        }
        ExprKind::Prim(Prim::Len, operands) if let ExprKind::Prim(prim, parts) = &operands[0].kind => match prim {
            Prim::Sequence => Some(Expr::exact(parts.len())),
            Prim::Push => Some(fold(fold(parts[0].length()).plus(1))),
            Prim::Concat => Some(fold(fold(parts[0].length()).with(Add, &fold(parts[1].length())))),
            Prim::Slice | Prim::Window => Some(fold(parts[2].with(Sub, &parts[1]))),
            _ => None,
        },
        _ => None,
    }
}

fn arithmetic(expr: &Expr) -> Option<Expr> {
    let normal = match &expr.kind {
        ExprKind::Negate(_) | ExprKind::Binary(Add | Sub | Mul, ..) if expr.ty.is_integer() => Linear::of(expr).expr(),
        ExprKind::Binary(op @ (Div | Rem), left, right) => {
            let (dividend, divisor) = left.as_int().zip(right.as_int()).filter(|(_, divisor)| !divisor.is_zero())?;
            Expr::exact(if *op == Div { dividend / divisor } else { dividend % divisor })
        }
        _ => comparison(expr).map(|(op, left, right)| Linear::difference(left, right).compared(op))?,
    };
    (size(&normal) < size(expr)).then_some(normal)
}

/// `forall_below` and `forall_from` as plain ranges, which they are when their limit is within the sequence.
fn with_range_narrowed(expr: &Expr) -> Option<Expr> {
    let ExprKind::Quantify { quantifier: Quantifier::Forall, variable, domain: Domain::Range(lo, hi), body } =
        &expr.kind
    else {
        return None;
    };
    let ExprKind::Binary(Implies, guard, claim) = &body.kind else { return None };
    let (op, place, limit) = comparison(guard)
        .filter(|(_, place, limit)| place.as_local() == Some(*variable) && !limit.mentions(*variable))?;
    let is_whole = lo.as_int().is_some_and(|lo| lo.is_zero()) && matches!(hi.kind, ExprKind::Prim(Prim::Len, _));
    match op {
        Lt if is_whole => Some(forall(place, lo, limit, claim)),
        Ge if is_whole => Some(forall(place, limit, hi, claim)),
        _ => None,
    }
}
