//! Other ways to write arithmetic that overflows: rearranged, or done in a wider type.

use super::{Patch, code, in_place_of, operand};
use crate::eval::Counterexample;
use crate::formula::comparison;
use crate::ir::{BinaryOp::*, Expr, ExprKind, GoalKind, IntType, Type};
use crate::repair::version::Version;

pub(super) fn patches(version: &Version, broken: &[&Counterexample]) -> Vec<Patch> {
    let overflows = |node: &Expr| {
        broken.iter().any(|found| found.obligation().kind == GoalKind::Overflow && found.obligation().site == node.site)
    };
    let mut patches = Vec::new();
    for (node, around) in code(version.function()).iter().filter(|(node, _)| node.written) {
        if !operations(node).into_iter().any(overflows) {
            continue;
        }
        let parent = around.last();
        patches.extend(
            rearranged(version, node)
                .into_iter()
                .map(|text| Patch::replacing(version, node.site, in_place_of(version, node, parent, text))),
        );
        if !parent.is_some_and(|parent| {
            is_arithmetic(parent) || comparison(parent).is_some() || matches!(parent.kind, ExprKind::Cast(..))
        }) {
            patches.extend(widened(version, node).into_iter().map(|text| Patch::replacing(version, node.site, text)));
        }
    }
    patches
}

fn is_arithmetic(node: &Expr) -> bool {
    matches!(node.kind, ExprKind::Binary(Add | Sub | Mul | Div | Rem, ..) | ExprKind::Negate(_))
}

/// The node, and the arithmetic directly below it.
fn operations(node: &Expr) -> Vec<&Expr> {
    let mut all = vec![node];
    if is_arithmetic(node) || comparison(node).is_some() || matches!(node.kind, ExprKind::Cast(..)) {
        node.each_child(&mut |child| all.extend(if is_arithmetic(child) { operations(child) } else { Vec::new() }));
    }
    all
}

fn rearranged(version: &Version, node: &Expr) -> Vec<String> {
    let ExprKind::Binary(outer, left, right) = &node.kind else { return Vec::new() };
    let text = |part: &Expr| operand(version, part);
    let (symbol, mut forms) = (outer.symbol(), Vec::new());
    if let ExprKind::Binary(inner, a, b) = &left.kind {
        let (whole_a, a, b, c) = (version.source(a.site), text(a), text(b), text(right));
        match (inner, outer) {
            (Add, Div) if c == "2" => forms.extend([
                format!("{a} + ({b} - {a}) / 2"),
                format!("{b} + ({a} - {b}) / 2"),
                format!("{a} / 2 + {b} / 2 + ({a} % 2 + {b} % 2) / 2"),
            ]),
            (Add, Sub) => forms.extend([format!("{whole_a} - {c} + {b}"), format!("{whole_a} + ({b} - {c})")]),
            (Sub, Add) => forms.extend([format!("{whole_a} + {c} - {b}"), format!("{whole_a} - ({b} - {c})")]),
            (Mul, Div) => {
                forms.extend([format!("{a} / {c} * {b}"), format!("{a} / {c} * {b} + {a} % {c} * {b} / {c}")])
            }
            (Add, Lt | Le | Gt | Ge | Eq | Ne) => {
                forms.extend([format!("{a} {symbol} {c} - {b}"), format!("{b} {symbol} {c} - {a}")])
            }
            (Sub, Lt | Le | Gt | Ge | Eq | Ne) => forms.push(format!("{whole_a} {symbol} {c} + {b}")),
            (Mul, Le | Gt) => forms.extend([format!("{a} {symbol} {c} / {b}"), format!("{b} {symbol} {c} / {a}")]),
            _ => {}
        }
    }
    if let (Some(_), ExprKind::Binary(inner @ (Add | Sub), b, c)) = (comparison(node), &right.kind) {
        forms.push(format!(
            "{} {} {} {symbol} {}",
            version.source(left.site),
            if *inner == Add { "-" } else { "+" },
            text(c),
            version.source(b.site)
        ));
    }
    forms
}

/// A whole calculation, comparison or cast of one, with its operands cast first.
fn widened(version: &Version, node: &Expr) -> Vec<String> {
    let Some(Type::Int(narrow)) = operations(node).into_iter().find(|part| is_arithmetic(part)).map(|part| &part.ty)
    else {
        return Vec::new();
    };
    let wider = [IntType::U64, IntType::I64].into_iter().filter(|wide| wide != narrow && wide.includes(*narrow));
    let form = |wide: IntType| match &node.kind {
        ExprKind::Cast(inner, to) if *to == wide => in_type(version, inner, wide, 0),
        ExprKind::Cast(inner, to) => format!("({}) as {to}", in_type(version, inner, wide, 0)),
        ExprKind::Binary(op, left, right) if comparison(node).is_some() => {
            format!("({}) {} {}", in_type(version, left, wide, 0), op.symbol(), in_type(version, right, wide, 0))
        }
        _ => format!("({}) as {narrow}", in_type(version, node, wide, 0)),
    };
    wider.map(form).collect()
}

/// In brackets if it binds more loosely than `least`: 1 for a sum, 2 for a product.
fn in_type(version: &Version, node: &Expr, wide: IntType, least: u8) -> String {
    match &node.kind {
        ExprKind::Int(_) => version.source(node.site).into(),
        ExprKind::Negate(inner) => format!("-({})", in_type(version, inner, wide, 0)),
        ExprKind::Binary(op, left, right) if is_arithmetic(node) => {
            let own = if matches!(op, Add | Sub) { 1 } else { 2 };
            let text = format!(
                "{} {} {}",
                in_type(version, left, wide, own),
                op.symbol(),
                in_type(version, right, wide, own + 1)
            );
            if own < least { format!("({text})") } else { text }
        }
        _ => format!("{} as {wide}", operand(version, node)),
    }
}
