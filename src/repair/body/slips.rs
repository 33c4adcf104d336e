//! Slips of the pen: the wrong operator or variable, operands the wrong way round, and being off by one.

use super::{Patch, code, in_place_of, operand};
use crate::battery::{Change, Mutation, replacements};
use crate::ir::{Arg, BinaryOp, BinaryOp::*, Expr, ExprKind, Function, Local, Type};
use crate::repair::version::Version;

pub(super) fn patches(version: &Version) -> Vec<Patch> {
    let (function, mut patches) = (version.function(), Vec::new());
    let wording = version.wording(function);
    for (node, around) in code(function) {
        for change in changes(version, node, &around) {
            let mutation = Mutation { site: node.site, change };
            let text = match (&mutation.change, &node.kind) {
                (Change::ByOne(_), _) => in_place_of(version, node, around.last(), wording.mutated(&mutation)),
                (Change::Swap(..), ExprKind::Binary(op, left, right)) => {
                    format!("{} {} {}", operand(version, right), op.symbol(), operand(version, left))
                }
                _ => wording.mutated(&mutation),
            };
            patches.push(Patch { mutation: Some(mutation), ..Patch::replacing(version, node.site, text) });
        }
    }
    patches
}

fn changes(version: &Version, node: &Expr, around: &[&Expr]) -> Vec<Change> {
    let mut changes = match &node.kind {
        ExprKind::Binary(op, left, right) => {
            let gap =
                version.function().span(left.site).end as usize..version.function().span(right.site).start as usize;
            let is_spelt = version.text().get(gap).is_some_and(|gap| gap.contains(op.symbol()));
            let fits = |other: &&BinaryOp| is_spelt && (left.ty.is_integer() || matches!(other, Eq | Ne | And | Or));
            let swaps = node.written && matches!(op, Sub | Div | Rem) && left.ty == right.ty;
            let drops = node.written && matches!(op, Add | Sub) && right.as_int().is_some();
            let others = replacements(*op).into_iter().flatten().filter(fits).map(|other| Change::Operator(*other));
            others.chain(swaps.then_some(Change::Swap(0, 1))).chain(drops.then_some(Change::DropRight)).collect()
        }
        _ if !node.written => Vec::new(),
        ExprKind::Bool(value) => vec![Change::Bool(!value)],
        ExprKind::Not(_) | ExprKind::Negate(_) => vec![Change::DropOperator],
        ExprKind::Int(value) => {
            let others = std::collections::BTreeSet::from([value + 1, value - 1, 0.into(), 1.into()]).into_iter();
            let fitting =
                others.filter(|other| other != value && matches!(node.ty, Type::Int(int) if int.contains(other)));
            fitting.map(Change::Integer).collect()
        }
        ExprKind::Local(own) => alike(version.function(), around, *own).into_iter().map(Change::Variable).collect(),
        ExprKind::Call(call) if matches!(&call.args[..], [Arg::Value(a), Arg::Value(b), ..] if a.ty == b.ty) => {
            vec![Change::Swap(0, 1)]
        }
        _ => Vec::new(),
    };
    use ExprKind::{Block, If, Int, Loop, Return};
    let is_term = around.last().is_some_and(|parent| matches!(parent.kind, ExprKind::Binary(Add | Sub, ..)));
    let is_value = !matches!(node.kind, Int(_) | Block(_) | If(..) | Return(_) | Loop(_));
    if node.written && matches!(node.ty, Type::Int(_)) && is_value && !is_term {
        changes.extend([Add, Sub].map(Change::ByOne));
    }
    changes
}

/// The other variables of a variable's type that are bound where it is read.
fn alike(function: &Function, around: &[&Expr], own: Local) -> Vec<Local> {
    let mut bound: Vec<Local> = function.params.iter().map(|param| param.local).collect();
    for (depth, outer) in around.iter().enumerate() {
        let ExprKind::Block(statements) = &outer.kind else { continue };
        let earlier =
            statements.iter().take_while(|it| around.get(depth + 1).is_none_or(|inner| it.site != inner.site));
        bound.extend(earlier.filter_map(|it| if let ExprKind::Let(local, _) = it.kind { Some(local) } else { None }));
    }
    let info = function.local(own);
    bound
        .retain(|other| *other != own && function.local(*other).name.is_some() && function.local(*other).ty == info.ty);
    bound
}
