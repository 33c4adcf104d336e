//! The mutants of a body: which small changes are made, and the function that each gives.
//! Only code that the user wrote is changed, never an annotation, and every mutant is well typed.

use dashu_int::IBig;

use super::{Change, Mutation, Substitute};
use crate::eval::Value;
use crate::formula;
use crate::ir::{Arg, BinaryOp, Expr, ExprKind, Float, FloatOp, Function, Prim, Program, Type};

/// Of a larger body's changes, an even spread is kept.
const MAX_CHANGES: usize = 120;
/// They are easy to kill, so more would flatter the score.
const MAX_EARLY_RETURNS: usize = 3;
const MAX_CONSTANT_VARIANTS: usize = 4;

pub fn mutations(program: &Program, function: &Function) -> Vec<Mutation> {
    let Some(body) = function.code() else { return Vec::new() };
    let mut changes = Vec::new();
    let mut pending = vec![body];
    while let Some(expr) = pending.pop() {
        changes.extend(changes_of(expr));
        pending.extend(code_children(expr).into_iter().rev());
    }
    changes.dedup();
    let kept = changes.len().min(MAX_CHANGES);
    let mut mutations: Vec<Mutation> = (0..kept).map(|at| changes[at * changes.len() / kept].clone()).collect();
    let substitutes = substitutes(program, function);
    mutations.extend(early_returns(function, body, substitutes.first()));
    let differing = substitutes.into_iter().filter(|substitute| !is_just(body, substitute));
    mutations.extend(differing.map(|substitute| Mutation { site: body.site, change: Change::Body(substitute) }));
    mutations
}

/// The children that run, without annotations.
pub fn code_children(expr: &Expr) -> Vec<&Expr> {
    let mut children = Vec::new();
    expr.each_child(&mut |child| children.extend(expr.runs(child).then_some(child)));
    children
}

/// The changes to a node, and those to its children that depend on their being a condition or a statement.
fn changes_of(expr: &Expr) -> Vec<Mutation> {
    let at = |node: &Expr, changes: Vec<Change>| -> Vec<Mutation> {
        changes.into_iter().filter(|_| node.written).map(|change| Mutation { site: node.site, change }).collect()
    };
    let is_open = |condition: &Expr| !matches!(condition.kind, ExprKind::Bool(_));
    match &expr.kind {
        ExprKind::Bool(value) => at(expr, vec![Change::Bool(!value)]),
        ExprKind::Int(value) => at(expr, neighbours(value, &expr.ty)),
        ExprKind::Prim(Prim::Float(FloatOp::Constant(value)), _) => {
            let others =
                [value.get() + 1.0, value.get() - 1.0].map(Float::new).into_iter().filter(|other| other != value);
            at(expr, others.map(Change::Float).collect())
        }
        ExprKind::Text(bytes) if !bytes.is_empty() => at(expr, vec![Change::EmptyText]),
        ExprKind::Not(_) | ExprKind::Negate(_) => at(expr, vec![Change::DropOperator]),
        ExprKind::Binary(op, left, right) => {
            let others = replacements(*op)[0].iter().filter(|op| **op != BinaryOp::Rem || left.ty != Type::Float);
            let mut changes: Vec<Change> = others.copied().map(Change::Operator).collect();
            let is_ordered = matches!(op, BinaryOp::Sub | BinaryOp::Div | BinaryOp::Rem);
            if is_ordered
                && left.written
                && right.written
                && left.ty == right.ty
                && !matches!(left.kind, ExprKind::Binary(..))
            {
                changes.push(Change::Swap(0, 1));
            }
            at(expr, changes)
        }
        ExprKind::Call(call) => {
            let values = call.args.iter().map_while(|arg| if let Arg::Value(value) = arg { Some(value) } else { None });
            let values: Vec<(u16, &Expr)> = (0..).zip(values).filter(|(_, value)| value.written).collect();
            let swaps = values.iter().enumerate().filter_map(|(position, (first, value))| {
                let (second, _) = values[position + 1..].iter().find(|(_, other)| other.ty == value.ty)?;
                Some(Change::Swap(*first, *second))
            });
            at(expr, swaps.collect())
        }
        ExprKind::If(condition, ..) if is_open(condition) => {
            at(condition, vec![Change::Bool(true), Change::Bool(false)])
        }
        ExprKind::Loop(looped) if is_open(&looped.condition) && expr.ty.is_unit() => {
            at(&looped.condition, vec![Change::Bool(false)])
        }
        ExprKind::Block(statements) => (statements.iter().enumerate())
            .filter(|(position, statement)| may_drop(statement, *position + 1 == statements.len(), &expr.ty))
            .flat_map(|(_, statement)| at(statement, vec![Change::DropStatement]))
            .collect(),
        _ => Vec::new(),
    }
}

fn may_drop(statement: &Expr, is_last: bool, block: &Type) -> bool {
    match statement.kind {
        ExprKind::Assign(..) | ExprKind::Mutate(..) | ExprKind::Call(_) => !is_last || block.is_unit(),
        ExprKind::Block(ref parts) if parts.iter().any(|part| matches!(part.kind, ExprKind::Transition(..))) => {
            !is_last || block.is_unit()
        }
        ExprKind::Return(_) | ExprKind::Break | ExprKind::Continue => block.is_unit(),
        // A jump to a label, or with a value.
        ExprKind::Block(ref parts)
            if matches!(parts.last(), Some(Expr { kind: ExprKind::Break, written: false, .. })) =>
        {
            block.is_unit()
        }
        _ => false,
    }
}

fn neighbours(value: &IBig, ty: &Type) -> Vec<Change> {
    let mut others = vec![value + IBig::ONE, value - IBig::ONE];
    if !value.is_zero() && !others.contains(&IBig::ZERO) {
        others.push(IBig::ZERO);
    }
    let fits = |other: &IBig| matches!(ty, Type::Int(ty) if ty.contains(other));
    others.into_iter().filter(fits).map(Change::Integer).collect()
}

/// The operators that may stand in for `op`: those that the battery tries, and those that only repair does.
pub fn replacements(op: BinaryOp) -> [&'static [BinaryOp]; 2] {
    use BinaryOp::*;
    match op {
        Add => [&[Sub], &[Mul]],
        Sub => [&[Add], &[]],
        Mul => [&[Add, Div], &[]],
        Div => [&[Mul, Rem], &[]],
        Rem => [&[Div], &[]],
        BitAnd => [&[BitOr], &[BitXor]],
        BitOr => [&[BitAnd], &[BitXor]],
        BitXor => [&[BitOr], &[BitAnd]],
        Shl => [&[Shr], &[]],
        Shr => [&[Shl], &[]],
        Eq => [&[Ne], &[Le, Ge]],
        Ne => [&[Eq], &[Lt, Gt]],
        Lt => [&[Le, Gt], &[Ge]],
        Le => [&[Lt, Ge], &[Gt]],
        Gt => [&[Ge, Lt], &[Le]],
        Ge => [&[Gt, Le], &[Lt]],
        And => [&[Or], &[]],
        Or => [&[And], &[]],
        Implies => [&[], &[]],
    }
}

/// Constants of the result's type, then the parameters that have it.
fn substitutes(program: &Program, function: &Function) -> Vec<Substitute> {
    let ty = function.result_type();
    let mut constants = match ty {
        Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
        Type::Int(_) => vec![Value::int(0), Value::int(1)],
        Type::Data(..) => ((0..).zip(program.variants(ty)).take(MAX_CONSTANT_VARIANTS))
            .map(|(variant, fields)| Value::data(variant, fields.iter().map(|ty| Value::zero(program, ty)).collect()))
            .collect(),
        _ => vec![Value::zero(program, ty)],
    };
    // Code may not write a value of a sealed type or of a type parameter.
    let is_open = |node: &Expr| match node.ty {
        Type::Data(name, _) => !program.data(name).sealed,
        _ => !matches!(node.ty, Type::Param(_)),
    };
    constants.retain(|value| formula::constant(program, value, ty).is_some_and(|it| it.descendants().all(is_open)));
    let parameters = function.params.iter().map(|param| param.local).filter(|local| function.local(*local).ty == *ty);
    constants.into_iter().map(Substitute::Constant).chain(parameters.map(Substitute::Variable)).collect()
}

/// Whether the mutant would be the body itself.
fn is_just(body: &Expr, substitute: &Substitute) -> bool {
    match (&body.kind, substitute) {
        (ExprKind::Block(statements), _) => matches!(&statements[..], [only] if is_just(only, substitute)),
        (ExprKind::Local(local), Substitute::Variable(other)) => local == other,
        (ExprKind::Int(value), Substitute::Constant(Value::Int(other))) => value == other,
        (ExprKind::Bool(value), Substitute::Constant(Value::Bool(other))) => value == other,
        _ => false,
    }
}

/// Returns before a top-level statement, or before the last statement of a top-level loop. They give the variable
/// that the body ends with where it is in scope, and otherwise `fallback`.
fn early_returns(function: &Function, body: &Expr, fallback: Option<&Substitute>) -> Vec<Mutation> {
    let ExprKind::Block(statements) = &body.kind else { return Vec::new() };
    let last =
        statements.last().and_then(|last| if let ExprKind::Local(local) = last.kind { Some(local) } else { None });
    let mut in_scope = last.filter(|local| local.index() < function.params.len());
    let mut found = Vec::new();
    for (position, statement) in statements.iter().enumerate() {
        let before = match &statement.kind {
            ExprKind::Let(local, _) if last == Some(*local) => {
                in_scope = last.filter(|local| function.local(*local).name.is_some());
                None
            }
            ExprKind::Loop(looped) if let ExprKind::Block(turn) = &looped.body.kind => turn.last(),
            ExprKind::Assign(..) | ExprKind::Mutate(..) | ExprKind::If(..) if position > 0 => Some(statement),
            _ => None,
        };
        let substitute = in_scope.map(Substitute::Variable).or(fallback.cloned());
        if let Some((before, substitute)) = before.filter(|before| before.written).zip(substitute) {
            found.push(Mutation { site: before.site, change: Change::ReturnBefore(substitute) });
        }
    }
    found.truncate(MAX_EARLY_RETURNS);
    found
}

pub fn mutant(program: &Program, function: &Function, mutation: &Mutation) -> Function {
    let mut mutant = function.clone();
    let mut given = match &mutation.change {
        Change::Body(substitute) | Change::ReturnBefore(substitute) => match substitute {
            Substitute::Constant(value) => formula::constant(program, value, function.result_type()),
            Substitute::Variable(local) => Some(function.read(*local)),
        },
        _ => None,
    };
    given.iter_mut().for_each(|value| value.rewrite(&mut |node| node.site = mutant.add_site(mutation.site)));
    mutant.rewrite_at(mutation.site, |expr| apply(expr, &mutation.change, given.clone()));
    mutant
}

/// `given` is the value that the change returns, if it does.
fn apply(expr: &mut Expr, change: &Change, given: Option<Expr>) {
    match (change, &mut expr.kind) {
        (Change::Variable(local), kind) => *kind = ExprKind::Local(*local),
        (Change::DropRight, ExprKind::Binary(_, left, _)) => expr.kind = left.kind.clone(),
        (Change::ByOne(op), _) => {
            let inner = Expr { site: Function::NAME_SITE, ..expr.clone() };
            expr.kind = ExprKind::Binary(*op, inner.into(), Expr::exact(1).into());
        }
        (Change::Operator(new), ExprKind::Binary(op, ..)) => *op = *new,
        (Change::Integer(value), kind) => *kind = ExprKind::Int(value.clone()),
        (Change::Float(value), kind) => *kind = ExprKind::Prim(Prim::Float(FloatOp::Constant(*value)), Vec::new()),
        (Change::Bool(value), kind) => *kind = ExprKind::Bool(*value),
        (Change::EmptyText, kind) => *kind = ExprKind::Text([].into()),
        (Change::DropOperator, ExprKind::Not(operand) | ExprKind::Negate(operand)) => *expr = (**operand).clone(),
        (Change::DropStatement, _) => *expr = Expr::new(ExprKind::Block(Vec::new()), Type::unit(), expr.site),
        (Change::Swap(..), ExprKind::Binary(_, left, right)) => std::mem::swap(left, right),
        (Change::Swap(first, second), ExprKind::Call(call)) => {
            call.args.swap(usize::from(*first), usize::from(*second))
        }
        (Change::Body(_), _) if let Some(value) = given => *expr = value,
        (Change::ReturnBefore(_), kind) if let Some(value) = given => *kind = ExprKind::Return(value.into()),
        _ => {}
    }
}
