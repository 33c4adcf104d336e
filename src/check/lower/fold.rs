//! Folds a constant's expression to a tree of literals, with the faults that code would have.

use dashu_int::IBig;

use crate::check::failure::{Outcome, advise, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, Float, FloatOp, Prim, Type};
use crate::threads::with_stack;

/// Constants are copied to each use, so one built from others could grow without bound.
const MAX_NODES: usize = 100_000;

pub fn fold(expr: &Expr, spans: &[Span]) -> Outcome<Expr> {
    let value = Folder { spans }.value(expr)?;
    if value.descendants().nth(MAX_NODES).is_some() {
        return fail(Code::Limit, spans[expr.site.0 as usize], format!("a constant has at most {MAX_NODES} parts"));
    }
    Ok(value)
}

fn float(value: Float) -> ExprKind {
    ExprKind::Prim(Prim::Float(FloatOp::Constant(value)), Vec::new())
}

struct Folder<'a> {
    spans: &'a [Span],
}

impl Folder<'_> {
    fn span(&self, expr: &Expr) -> Span {
        self.spans[expr.site.0 as usize]
    }

    fn unfit<T>(&self, expr: &Expr) -> Outcome<T> {
        let help = "a constant is made of literals, operators and other constants; write a function for the rest";
        advise(Code::Type, self.span(expr), "this cannot be part of a constant", help)
    }

    fn integer(&self, expr: &Expr) -> Outcome<IBig> {
        match self.value(expr)?.kind {
            ExprKind::Int(value) => Ok(value),
            _ => self.unfit(expr),
        }
    }

    fn float(&self, expr: &Expr) -> Outcome<Float> {
        match self.value(expr)?.kind {
            ExprKind::Prim(Prim::Float(FloatOp::Constant(value)), _) => Ok(value),
            _ => self.unfit(expr),
        }
    }

    fn truth(&self, expr: &Expr) -> Outcome<bool> {
        match self.value(expr)?.kind {
            ExprKind::Bool(value) => Ok(value),
            _ => self.unfit(expr),
        }
    }

    fn value(&self, expr: &Expr) -> Outcome<Expr> {
        let each = |parts: &[Expr]| parts.iter().map(|part| self.value(part)).collect::<Outcome<Vec<_>>>();
        let kind = with_stack(|| match &expr.kind {
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Text(_) => Ok(expr.kind.clone()),
            ExprKind::Not(operand) => Ok(ExprKind::Bool(!self.truth(operand)?)),
            ExprKind::Prim(Prim::Float(FloatOp::Constant(_)), _) => Ok(expr.kind.clone()),
            ExprKind::Prim(Prim::Float(FloatOp::FromInteger), operands) => {
                Ok(float(Float::from_integer(&self.integer(&operands[0])?)))
            }
            ExprKind::Prim(Prim::Float(FloatOp::Equal), sides) => {
                Ok(ExprKind::Bool(self.float(&sides[0])?.get() == self.float(&sides[1])?.get()))
            }
            ExprKind::Negate(operand) if operand.ty == Type::Float => {
                Ok(float(Float::new(-self.float(operand)?.get())))
            }
            ExprKind::Binary(op, left, right) if left.ty == Type::Float => {
                let (a, b) = (self.float(left)?, self.float(right)?);
                a.compute(*op, b)
                    .map(float)
                    .or(a.compare(*op, b).map(ExprKind::Bool))
                    .map_or_else(|| self.unfit(expr), Ok)
            }
            ExprKind::Negate(operand) => self.fitted(-self.integer(operand)?, expr),
            ExprKind::Conform(operand) if expr.ty == Type::Natural => match self.integer(operand)? {
                value if value >= IBig::ZERO => Ok(ExprKind::Int(value)),
                _ => self.unfit(expr),
            },
            ExprKind::Cast(operand, int) => Ok(ExprKind::Int(int.wrap(&self.integer(operand)?))),
            ExprKind::Binary(op, left, right) if left.ty == Type::Bool => self.logic(*op, left, right, expr),
            ExprKind::Binary(op, left, right) => self.arithmetic(*op, self.integer(left)?, self.integer(right)?, expr),
            ExprKind::If(condition, then, otherwise) => {
                Ok(self.value(if self.truth(condition)? { then } else { otherwise })?.kind)
            }
            ExprKind::Block(parts) if parts.len() == 1 => Ok(self.value(&parts[0])?.kind),
            ExprKind::Construct(variant, fields) => Ok(ExprKind::Construct(*variant, each(fields)?)),
            ExprKind::Prim(prim @ (Prim::Sequence | Prim::EmptyMap), parts) => Ok(ExprKind::Prim(*prim, each(parts)?)),
            ExprKind::Call(call)
                if let (Some(length), Some(element)) = (call.literal_length(), call.values().next()) =>
            {
                let element = self.value(element)?;
                if length.saturating_mul(element.descendants().count()) > MAX_NODES {
                    return fail(Code::Limit, self.span(expr), format!("a constant has at most {MAX_NODES} parts"));
                }
                Ok(ExprKind::Prim(Prim::Sequence, vec![element; length]))
            }
            ExprKind::Prim(Prim::Len, operands) => match self.value(&operands[0])?.kind {
                ExprKind::Text(text) => Ok(ExprKind::Int(text.len().into())),
                ExprKind::Prim(_, elements) => Ok(ExprKind::Int(elements.len().into())),
                _ => self.unfit(expr),
            },
            _ => self.unfit(expr),
        })?;
        Ok(Expr::new(kind, expr.ty.clone(), expr.site))
    }

    fn logic(&self, op: BinaryOp, left: &Expr, right: &Expr, expr: &Expr) -> Outcome<ExprKind> {
        let left = self.truth(left)?;
        Ok(ExprKind::Bool(match op {
            BinaryOp::And => left && self.truth(right)?,
            BinaryOp::Or => left || self.truth(right)?,
            BinaryOp::Implies => !left || self.truth(right)?,
            BinaryOp::Eq => left == self.truth(right)?,
            BinaryOp::Ne => left != self.truth(right)?,
            _ => return self.unfit(expr),
        }))
    }

    fn arithmetic(&self, op: BinaryOp, a: IBig, b: IBig, expr: &Expr) -> Outcome<ExprKind> {
        let truth = |holds| Ok(ExprKind::Bool(holds));
        let value = match (op, &expr.ty) {
            (BinaryOp::Add, _) => a + b,
            (BinaryOp::Sub, _) => a - b,
            (BinaryOp::Mul, _) => a * b,
            (BinaryOp::Div | BinaryOp::Rem, _) if b == IBig::ZERO => {
                return fail(Code::Type, self.span(expr), "this constant divides by zero");
            }
            (BinaryOp::Div | BinaryOp::Rem, Type::Exact) if a < IBig::ZERO => return self.unfit(expr),
            (BinaryOp::Div, _) => a / b,
            (BinaryOp::Rem, _) => self.fitted(&a / &b, expr).map(|_| a % b)?,
            (BinaryOp::BitAnd, _) => a & b,
            (BinaryOp::BitOr, _) => a | b,
            (BinaryOp::BitXor, _) => a ^ b,
            (BinaryOp::Shl | BinaryOp::Shr, Type::Int(int)) => match usize::try_from(&b) {
                Ok(count) if count < int.bits.into() && op == BinaryOp::Shl => int.wrap(&(a << count)),
                Ok(count) if count < int.bits.into() => a >> count,
                _ => return fail(Code::Type, self.span(expr), format!("a `{int}` cannot be shifted by {b}")),
            },
            (BinaryOp::Eq, _) => return truth(a == b),
            (BinaryOp::Ne, _) => return truth(a != b),
            (BinaryOp::Lt, _) => return truth(a < b),
            (BinaryOp::Le, _) => return truth(a <= b),
            (BinaryOp::Gt, _) => return truth(a > b),
            (BinaryOp::Ge, _) => return truth(a >= b),
            _ => return self.unfit(expr),
        };
        self.fitted(value, expr)
    }

    fn fitted(&self, value: IBig, expr: &Expr) -> Outcome<ExprKind> {
        match expr.ty {
            Type::Int(int) if !int.contains(&value) => {
                fail(Code::Type, self.span(expr), format!("this constant overflows: {value} does not fit `{int}`"))
            }
            _ => Ok(ExprKind::Int(value)),
        }
    }
}
