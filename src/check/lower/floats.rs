//! `f64`: its literals, constants, operators, casts and methods. They mean the same in code and in contracts.

use super::Lowerer;
use super::nodes::as_written;
use crate::check::failure::{Outcome, advise, choices};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, Float, FloatOp, Prim, Type};
use crate::syntax::ast;

const CONSTANTS: [(&str, f64); 7] = [
    ("MAX", f64::MAX),
    ("MIN", f64::MIN),
    ("MIN_POSITIVE", f64::MIN_POSITIVE),
    ("EPSILON", f64::EPSILON),
    ("INFINITY", f64::INFINITY),
    ("NEG_INFINITY", f64::NEG_INFINITY),
    ("NAN", f64::NAN),
];

impl Lowerer<'_> {
    pub(super) fn float(&mut self, value: f64, span: Span) -> Expr {
        as_written(self.prim(Prim::Float(FloatOp::Constant(Float::new(value))), Vec::new(), Type::Float, span))
    }

    pub(super) fn float_constant(&mut self, name: ast::Ident, span: Span) -> Outcome<Expr> {
        match CONSTANTS.iter().find(|(known, _)| name.name == *known) {
            Some((_, value)) => Ok(self.float(*value, span)),
            None => {
                let help = choices(&name.name, &CONSTANTS.map(|(known, _)| known));
                advise(Code::Name, name.span, format!("`f64` has no `{}`", name.name), help)
            }
        }
    }

    /// `value as f64`, of an integer or a float.
    pub(super) fn cast_to_float(&mut self, value: Expr, span: Span) -> Expr {
        match value.as_int() {
            Some(number) => self.float(Float::from_integer(number).get(), span),
            None if self.types.known(&value.ty) == Type::Float => value,
            None => self.prim(Prim::Float(FloatOp::FromInteger), vec![value], Type::Float, span),
        }
    }

    /// Whether an integer becomes a float where one is wanted: any in an atom, and elsewhere a literal.
    pub(super) fn promotes(&self, value: &Expr) -> bool {
        self.types.known(&value.ty).is_integer() && (self.in_atom() || value.as_int().is_some())
    }

    pub(super) fn float_operation(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Outcome<Expr> {
        use BinaryOp::*;
        let (left, right) = (self.coerce(left, &Type::Float)?, self.coerce(right, &Type::Float)?);
        Ok(as_written(match op {
            Add | Sub | Mul | Div => self.binary(op, left, right, Type::Float, span),
            Lt | Le | Gt | Ge => self.test(op, left, right, span),
            Eq => self.float_equal(left, right, span),
            Ne => {
                let equal = self.float_equal(left, right, span);
                return Ok(self.node(ExprKind::Not(equal.into()), Type::Bool, span));
            }
            Rem | BitAnd | BitOr | BitXor | Shl | Shr | And | Or | Implies => {
                return advise(
                    Code::Type,
                    span,
                    format!("`f64` has no `{}`", op.symbol()),
                    "convert with `as i64` first",
                );
            }
        }))
    }

    fn float_equal(&mut self, left: Expr, right: Expr, span: Span) -> Expr {
        self.prim(Prim::Float(FloatOp::Equal), vec![left, right], Type::Bool, span)
    }

    fn is_nan(&mut self, shared: &Expr, span: Span) -> Expr {
        let [left, right] = [(); 2].map(|()| self.again(shared));
        let equal = self.float_equal(left, right, span);
        self.node(ExprKind::Not(equal.into()), Type::Bool, span)
    }

    pub(super) fn float_method(&mut self, mut of: Expr, name: &str, mut other: Option<Expr>, span: Span) -> Expr {
        if let Some((_, op)) = FloatOp::METHODS.into_iter().find(|(known, _)| *known == name) {
            return self.prim(Prim::Float(op), vec![of], Type::Float, span);
        }
        let mut lets = Vec::new();
        self.share([&mut of].into_iter().chain(&mut other), &mut lets);
        let result = match (name, other) {
            // As in Rust, a NaN gives way to the other.
            (_, Some(other)) => {
                let (first, second, absent) = (self.again(&of), self.again(&other), self.is_nan(&other, span));
                let wins = self.test(if name == "min" { BinaryOp::Le } else { BinaryOp::Ge }, of, other, span);
                let keeps_first = self.test(BinaryOp::Or, wins, absent, span);
                self.choice(keeps_first, first, second, span)
            }
            ("is_nan", None) => {
                let again = self.again(&of);
                let equal = self.float_equal(of, again, span);
                self.node(ExprKind::Not(equal.into()), Type::Bool, span)
            }
            (_, None) => {
                let size = self.prim(Prim::Float(FloatOp::Abs), vec![of], Type::Float, span);
                let largest = Expr { written: false, ..self.float(f64::MAX, span) };
                self.test(if name == "is_finite" { BinaryOp::Le } else { BinaryOp::Gt }, size, largest, span)
            }
        };
        self.after(lets, result, span)
    }
}
