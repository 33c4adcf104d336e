//! Rewrites that need no engine: the interpreter computes what has no unknown, and identities shorten the rest.
//! Each keeps an expression's value wherever that is defined.

use dashu_int::IBig;

use super::linear::Linear;
use super::unknowns::{Unknowns, as_bool};
use crate::eval::{self, Value};
use crate::formula::{node, truth};
use crate::ir::{BinaryOp, Expr, ExprKind, Prim, Program, Type};
use crate::search;

const FUEL: u64 = 2_000_000;

impl Unknowns<'_> {
    /// None if it mentions an unknown, or faults.
    pub fn value(&self, expr: &Expr) -> Option<Value> {
        let mut bound = Vec::new();
        for part in expr.descendants() {
            match part.kind {
                ExprKind::Quantify { variable, .. } | ExprKind::Count { element: variable, .. } => bound.push(variable),
                ExprKind::Local(local) if !bound.contains(&local) => return None,
                _ => {}
            }
        }
        let settings = eval::Settings { fuel: FUEL, annotations: false, trap_overflow: false };
        search::runner(self.program, &self.universe, settings, &|| false).evaluate(expr, &[], &[])
    }

    pub fn computed(&self, expr: &Expr) -> Option<Expr> {
        let is_literal = matches!(
            expr.kind,
            ExprKind::Bool(_)
                | ExprKind::Int(_)
                | ExprKind::Text(_)
                | ExprKind::Construct(..)
                | ExprKind::Prim(Prim::Sequence, _)
        );
        if is_literal { None } else { written(self.program, &self.value(expr)?, &expr.ty) }
    }

    /// Rewrites every node.
    pub fn tidy(&self, mut expr: Expr) -> Expr {
        expr.rewrite(&mut |part| *part = self.fold(std::mem::replace(part, truth(true))));
        expr
    }

    /// Rewrites a node whose children are done.
    pub fn fold(&self, expr: Expr) -> Expr {
        self.computed(&expr).or_else(|| self.identity(&expr)).unwrap_or(expr)
    }

    pub fn combine(&self, left: &Expr, op: BinaryOp, right: &Expr) -> Expr {
        self.fold(left.with(op, right))
    }

    pub fn not(&self, operand: &Expr) -> Expr {
        self.fold(node(ExprKind::Not(operand.clone().into()), Type::Bool))
    }

    fn identity(&self, expr: &Expr) -> Option<Expr> {
        use BinaryOp::*;
        match &expr.kind {
            ExprKind::Negate(_) | ExprKind::Binary(Add | Sub | Mul, ..) if expr.ty.is_integer() => {
                Some(Linear::of(expr).expr())
            }
            ExprKind::Binary(op @ (Eq | Ne | Lt | Le | Gt | Ge), left, right) if left.ty.is_integer() => {
                let gap = Expr::exact(Linear::gap(left, right)?);
                self.computed(&gap.with(*op, &Expr::exact(IBig::ZERO)))
            }
            ExprKind::Binary(op @ (And | Or | Implies | Eq | Ne), left, right) => self.connective(*op, left, right),
            ExprKind::Not(operand) => negation(operand),
            ExprKind::If(condition, then, otherwise) => match [condition, then, otherwise].map(|part| as_bool(part)) {
                [Some(taken), ..] => Some(Expr::clone(if taken { then } else { otherwise })),
                [_, Some(true), _] => Some(self.combine(condition, Or, otherwise)),
                [_, Some(false), _] => Some(self.combine(&self.not(condition), And, otherwise)),
                [_, _, Some(true)] => Some(self.combine(condition, Implies, then)),
                [_, _, Some(false)] => Some(self.combine(condition, And, then)),
                _ => None,
            },
            ExprKind::Is(of, variant) if let ExprKind::Construct(built, _) = of.kind => Some(truth(built == *variant)),
            ExprKind::Field { of, variant, field } if let ExprKind::Construct(built, fields) = &of.kind => {
                (built == variant).then(|| fields[*field as usize].clone())
            }
            ExprKind::Prim(prim, operands) => self.sequence_identity(*prim, operands, &expr.ty),
            _ => None,
        }
    }

    fn connective(&self, op: BinaryOp, left: &Expr, right: &Expr) -> Option<Expr> {
        use BinaryOp::*;
        Some(match (op, as_bool(left), as_bool(right)) {
            (And, Some(false), _) | (And, _, Some(false)) => truth(false),
            (Or, Some(true), _) | (Or | Implies, _, Some(true)) | (Implies, Some(false), _) => truth(true),
            (And | Implies | Eq, Some(true), _) | (Or | Ne, Some(false), _) => right.clone(),
            (And | Eq, _, Some(true)) | (Or | Ne, _, Some(false)) => left.clone(),
            (Implies | Eq, _, Some(false)) | (Ne, _, Some(true)) => self.not(left),
            (Eq, Some(false), _) | (Ne, Some(true), _) => self.not(right),
            _ => return None,
        })
    }
}

fn negation(operand: &Expr) -> Option<Expr> {
    use BinaryOp::*;
    let (op, left, right) = match &operand.kind {
        ExprKind::Not(inner) => return Some(Expr::clone(inner)),
        ExprKind::Binary(op, left, right) => (op, left, right),
        _ => return None,
    };
    let opposite = match op {
        Eq => Ne,
        Ne => Eq,
        _ if !left.ty.is_integer() => return None,
        Lt => Ge,
        Le => Gt,
        Gt => Le,
        Ge => Lt,
        _ => return None,
    };
    Some(left.with(opposite, right))
}

/// A value as the expression that builds it.
pub fn written(program: &Program, value: &Value, ty: &Type) -> Option<Expr> {
    let kind = match (value, ty) {
        (Value::Bool(value), _) => ExprKind::Bool(*value),
        (Value::Int(value), _) => return Some(Expr::exact(value.clone())),
        (Value::Seq(_), Type::Str) => ExprKind::Text(value.as_bytes()?.into()),
        (Value::Seq(elements), Type::Seq(element)) => {
            let each = elements.iter().map(|value| written(program, value, element));
            ExprKind::Prim(Prim::Sequence, each.collect::<Option<_>>()?)
        }
        (Value::Map(entries), Type::Map(keys, values)) => {
            let empty = node(ExprKind::Prim(Prim::EmptyMap, Vec::new()), ty.clone());
            return entries.iter().try_fold(empty, |map, (key, value)| {
                let operands = vec![map, written(program, key, keys)?, written(program, value, values)?];
                Some(node(ExprKind::Prim(Prim::InsertKey, operands), ty.clone()))
            });
        }
        (Value::Data(variant, fields), _) => {
            let types = program.variants(ty).into_iter().nth(*variant as usize)?;
            let each = fields.iter().zip(&types).map(|(field, ty)| written(program, field, ty));
            ExprKind::Construct(*variant, each.collect::<Option<_>>()?)
        }
        _ => return None,
    };
    Some(node(kind, ty.clone()))
}
