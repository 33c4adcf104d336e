//! Slips of the pen: the wrong operator or variable, operands the wrong way round, and being off by one.

use super::{Patch, code, in_place_of, operand};
use crate::ir::{Arg, BinaryOp, BinaryOp::*, Expr, ExprKind, Function, Local, Type};
use crate::repair::layout::{Splice, spliced};
use crate::repair::version::Version;

pub(super) fn patches(version: &Version) -> Vec<Patch> {
    let mut patches = Vec::new();
    for (node, around) in code(version.function()) {
        let parent = around.last();
        let mut add = |text: String, kind: ExprKind| {
            patches
                .push(Patch { node: Some(Expr { kind, ..node.clone() }), ..Patch::replacing(version, node.site, text) })
        };
        match &node.kind {
            ExprKind::Binary(op, left, right) => {
                for other in alternatives(*op) {
                    with_operator(version, node, *other)
                        .into_iter()
                        .for_each(|text| add(text, ExprKind::Binary(*other, left.clone(), right.clone())));
                }
                if node.written && matches!(op, Sub | Div | Rem) && left.ty == right.ty {
                    let text = format!("{} {} {}", operand(version, right), op.symbol(), operand(version, left));
                    add(text, ExprKind::Binary(*op, right.clone(), left.clone()));
                }
                if node.written && matches!(op, Add | Sub) && right.as_int().is_some() {
                    add(version.source(left.site).into(), left.kind.clone());
                }
            }
            _ if !node.written => {}
            ExprKind::Bool(value) => add((!value).to_string(), ExprKind::Bool(!value)),
            ExprKind::Not(inner) | ExprKind::Negate(inner) => add(operand(version, inner), inner.kind.clone()),
            ExprKind::Int(value) => {
                let mut others = vec![value + 1, value - 1, 0.into(), 1.into()];
                others.sort();
                others.dedup();
                others.retain(|other| other != value && matches!(node.ty, Type::Int(int) if int.contains(other)));
                others.into_iter().for_each(|other| add(other.to_string(), ExprKind::Int(other)));
            }
            ExprKind::Local(own) => {
                for other in namesakes(version.function(), &around, *own) {
                    add(version.function().local(other).name.unwrap_or_default().to_string(), ExprKind::Local(other));
                }
            }
            ExprKind::Call(call)
                if let [Arg::Value(first), Arg::Value(second), ..] = &call.args[..]
                    && first.ty == second.ty =>
            {
                let mut swapped = call.clone();
                swapped.args.swap(0, 1);
                let exchange = [(first, second), (second, first)]
                    .map(|(to, from)| Splice::over(version.function().span(to.site), version.source(from.site)));
                add(within(version, node, &exchange), ExprKind::Call(swapped));
            }
            _ => {}
        }
        let is_term = parent.is_some_and(|parent| matches!(parent.kind, ExprKind::Binary(Add | Sub, ..)));
        let is_value = !matches!(
            node.kind,
            ExprKind::Int(_) | ExprKind::Block(_) | ExprKind::If(..) | ExprKind::Return(_) | ExprKind::Loop(_)
        );
        if node.written && matches!(node.ty, Type::Int(_)) && is_value && !is_term {
            for op in [Add, Sub] {
                let text =
                    in_place_of(version, node, parent, format!("{} {} 1", version.source(node.site), op.symbol()));
                let inner = Expr { site: Function::NAME_SITE, ..node.clone() };
                add(text, ExprKind::Binary(op, inner.into(), Expr::exact(1).into()));
            }
        }
    }
    patches
}

fn alternatives(op: BinaryOp) -> &'static [BinaryOp] {
    match op {
        Add => &[Sub, Mul],
        Sub => &[Add],
        Mul => &[Add, Div],
        Div => &[Mul, Rem],
        Rem => &[Div],
        BitAnd => &[BitOr, BitXor],
        BitOr => &[BitAnd, BitXor],
        BitXor => &[BitOr, BitAnd],
        Shl => &[Shr],
        Shr => &[Shl],
        Eq => &[Ne, Le, Ge],
        Ne => &[Eq, Lt, Gt],
        Lt => &[Le, Gt, Ge],
        Le => &[Lt, Ge, Gt],
        Gt => &[Ge, Lt, Le],
        Ge => &[Gt, Le, Lt],
        And => &[Or],
        Or => &[And],
        Implies => &[],
    }
}

/// The node's text with another operator. None where the operator was not written, or the operands are no integers.
fn with_operator(version: &Version, node: &Expr, other: BinaryOp) -> Option<String> {
    let ExprKind::Binary(op, left, right) = &node.kind else { return None };
    let gap = version.function().span(left.site).end as usize..version.function().span(right.site).start as usize;
    let at = gap.start + version.text().get(gap)?.find(op.symbol())?;
    let fits = left.ty.is_integer() || matches!(other, Eq | Ne | And | Or);
    fits.then(|| within(version, node, &[Splice { range: at..at + op.symbol().len(), text: other.symbol().into() }]))
}

/// The node's text after splices that lie inside it.
fn within(version: &Version, node: &Expr, splices: &[Splice]) -> String {
    let span = version.function().span(node.site).range();
    spliced(&version.text()[..span.end], splices).split_off(span.start)
}

/// The other variables of a variable's type that are bound where it is read.
fn namesakes(function: &Function, around: &[&Expr], own: Local) -> Vec<Local> {
    let mut bound: Vec<Local> = function.params.iter().map(|param| param.local).collect();
    for (outer, inner) in around.iter().zip(&around[1.min(around.len())..]) {
        if let ExprKind::Block(statements) = &outer.kind {
            let earlier = statements.iter().take_while(|statement| statement.site != inner.site);
            bound.extend(
                earlier.filter_map(
                    |statement| if let ExprKind::Let(local, _) = statement.kind { Some(local) } else { None },
                ),
            );
        }
    }
    if let Some(ExprKind::Block(statements)) = around.last().map(|parent| &parent.kind) {
        bound.extend(
            statements
                .iter()
                .filter_map(|statement| if let ExprKind::Let(local, _) = statement.kind { Some(local) } else { None }),
        );
    }
    let info = function.local(own);
    bound
        .retain(|other| *other != own && function.local(*other).name.is_some() && function.local(*other).ty == info.ty);
    bound
}
