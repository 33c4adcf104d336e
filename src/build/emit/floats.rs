//! Operations on floats, which are Rust's own in code and in contracts alike.

use super::frame::{Frame, Mode};
use super::text::group;
use crate::ir::{BinaryOp, Expr, ExprKind, Float, FloatOp, Prim, Type};

/// As an `f64`.
pub fn literal(value: Float) -> String {
    if value.get().is_finite() { format!("({value}f64)") } else { value.to_string() }
}

impl Frame<'_, '_> {
    /// None if the node is no operation on floats.
    pub fn on_floats(&mut self, expr: &Expr) -> Option<String> {
        let text = match &expr.kind {
            ExprKind::Negate(operand) if operand.ty == Type::Float => format!("-{}", self.double(operand)),
            ExprKind::Binary(BinaryOp::Eq | BinaryOp::Ne, ..) => return None,
            ExprKind::Binary(op, left, right) if left.ty == Type::Float => {
                format!("{} {} {}", self.double(left), op.symbol(), self.double(right))
            }
            ExprKind::Prim(Prim::Float(op), operands) => self.float_operation(*op, operands),
            _ => return None,
        };
        Some(match (&expr.ty, self.mode) {
            (Type::Float, Mode::Code) => format!("rt::Float({text})"),
            (Type::Float, _) => format!("Value::Float(rt::Float({text}))"),
            (Type::Int(_), Mode::Clause | Mode::Definition) => format!("Int::of({text})"),
            _ => text,
        })
    }

    fn float_operation(&mut self, op: FloatOp, operands: &[Expr]) -> String {
        match op {
            FloatOp::Constant(value) => literal(value),
            FloatOp::Equal => format!("{} == {}", self.double(&operands[0]), self.double(&operands[1])),
            FloatOp::FromInteger if self.mode == Mode::Code && matches!(operands[0].ty, Type::Int(_)) => {
                format!("{} as f64", self.tight(&operands[0]))
            }
            FloatOp::FromInteger => format!("rt::float::nearest(&{})", group(self.exact(&operands[0]))),
            FloatOp::ToInteger(to) => format!("{} as {}", self.double(&operands[0]), to.by_width()),
            FloatOp::Abs | FloatOp::Sqrt | FloatOp::Floor | FloatOp::Ceil => {
                format!("{}.{}()", self.double(&operands[0]), op.method())
            }
        }
    }

    /// A float as an `f64`.
    fn double(&mut self, expr: &Expr) -> String {
        format!("{}.{}", self.tight(expr), if self.mode == Mode::Code { "0" } else { "float()" })
    }
}
