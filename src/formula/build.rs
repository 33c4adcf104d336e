//! Builds formulas. Their nodes have no sites of their own, so a clause around one must have.

use crate::eval::Value;
use crate::ir::{BinaryOp, Domain, Expr, ExprKind, FloatOp, Function, Local, Prim, Program, Quantifier, Type};

pub fn node(kind: ExprKind, ty: Type) -> Expr {
    Expr::new(kind, ty, Function::NAME_SITE)
}

pub fn truth(value: bool) -> Expr {
    node(ExprKind::Bool(value), Type::Bool)
}

/// A value that no contract can name. A formula that has one is never written.
pub fn unknown(ty: &Type) -> Expr {
    node(ExprKind::Arbitrary, ty.clone())
}

pub fn old(parameter: Local, ty: &Type) -> Expr {
    node(ExprKind::Old(parameter), ty.clone())
}

pub fn element(sequence: &Expr, index: &Expr) -> Expr {
    sequence.prim(Prim::Index, &[index], sequence.ty.element().cloned().unwrap_or(Type::Exact))
}

/// `variable` must be a local.
pub fn quantified(quantifier: Quantifier, variable: &Expr, lo: &Expr, hi: &Expr, body: &Expr) -> Expr {
    let (variable, domain) =
        (variable.as_local().expect("a binder"), Domain::Range(lo.clone().into(), hi.clone().into()));
    node(ExprKind::Quantify { quantifier, variable, domain, body: body.clone().into() }, Type::Bool)
}

pub fn forall(variable: &Expr, lo: &Expr, hi: &Expr, body: &Expr) -> Expr {
    quantified(Quantifier::Forall, variable, lo, hi, body)
}

pub fn all_of(parts: &[Expr]) -> Expr {
    parts.iter().cloned().reduce(|all, part| all.with(BinaryOp::And, &part)).unwrap_or(truth(true))
}

pub fn implied(guards: &[Expr], claim: &Expr) -> Expr {
    if guards.is_empty() { claim.clone() } else { all_of(guards).with(BinaryOp::Implies, claim) }
}

pub fn conjuncts(expr: &Expr) -> Vec<Expr> {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::And, left, right) => [conjuncts(left), conjuncts(right)].concat(),
        ExprKind::Bool(true) => Vec::new(),
        _ => vec![expr.clone()],
    }
}

pub fn unit() -> Expr {
    node(ExprKind::Construct(0, Vec::new()), Type::unit())
}

/// The fields of a struct or a tuple. Other values have none that a formula can name.
pub fn fields(program: &Program, whole: &Expr) -> Vec<Expr> {
    if matches!(whole.ty, Type::Data(name, _) if !program.data(name).is_struct) {
        return Vec::new();
    }
    let field = |(field, ty)| node(ExprKind::Field { of: whole.clone().into(), variant: 0, field }, ty);
    (0..).zip(program.variants(&whole.ty).concat()).map(field).collect()
}

/// A value as the expression that builds it.
pub fn constant(program: &Program, value: &Value, ty: &Type) -> Option<Expr> {
    let kind = match (value, ty) {
        (Value::Bool(value), _) => ExprKind::Bool(*value),
        (Value::Int(value), _) => ExprKind::Int(value.clone()),
        (Value::Float(value), _) => ExprKind::Prim(Prim::Float(FloatOp::Constant(*value)), Vec::new()),
        (Value::Seq(_), Type::Str) => ExprKind::Text(value.as_bytes()?.into()),
        (_, Type::Array(_, length)) if *length > 256 => return None,
        (Value::Seq(elements), Type::Seq(element) | Type::Array(element, _)) => {
            let each = elements.iter().map(|value| constant(program, value, element));
            ExprKind::Prim(Prim::Sequence, each.collect::<Option<_>>()?)
        }
        (Value::Map(entries), Type::Map(keys, values)) => {
            let empty = node(ExprKind::Prim(Prim::EmptyMap, Vec::new()), ty.clone());
            return entries.iter().try_fold(empty, |map, (key, value)| {
                let operands = vec![map, constant(program, key, keys)?, constant(program, value, values)?];
                Some(node(ExprKind::Prim(Prim::InsertKey, operands), ty.clone()))
            });
        }
        (Value::Data(variant, fields), _) => {
            let types = program.variants(ty).into_iter().nth(*variant as usize)?;
            let each = fields.iter().zip(&types).map(|(field, ty)| constant(program, field, ty));
            ExprKind::Construct(*variant, each.collect::<Option<_>>()?)
        }
        (Value::Seq(_) | Value::Map(_), _) => return None,
    };
    Some(node(kind, ty.clone()))
}
