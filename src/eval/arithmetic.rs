//! Operators on integers, and equality.

use dashu_int::IBig;
use dashu_int::ops::{DivEuclid, RemEuclid};

use super::machine::{Flow, Frame, Machine, Stop};
use super::{Evidence, Inconclusive, Value};
use crate::ir::{BinaryOp, Expr, GoalKind, IntType, Type};

/// About a million bits.
const MAX_WORDS: usize = 1 << 14;

fn words(value: &IBig) -> usize {
    value.as_sign_words().1.len()
}

fn fits(value: &IBig, ty: &Type) -> bool {
    if let Type::Int(ty) = ty { ty.contains(value) } else { true }
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn negate(&mut self, expr: &Expr, operand: &Expr, frame: &Frame) -> Flow<Value> {
        let operand = match self.eval(operand, frame)? {
            Value::Int(operand) => operand,
            Value::Float(operand) => return Ok(Value::Float(crate::ir::Float::new(-operand.get()))),
            _ => return Err(self.ill_typed()),
        };
        let exact = -&operand;
        if !fits(&exact, &expr.ty) {
            return Err(self.arithmetic_fault(GoalKind::Overflow, expr, vec![operand], Some(exact), frame));
        }
        Ok(Value::Int(exact))
    }

    #[inline(never)]
    pub(super) fn cast(&mut self, operand: &Expr, ty: IntType, frame: &Frame) -> Flow<Value> {
        let value = self.integer(operand, frame)?;
        Ok(Value::Int(if ty.contains(&value) { value } else { ty.wrap(&value) }))
    }

    /// Applies an operator to both of its operands.
    #[inline(never)]
    pub(super) fn operate(
        &mut self,
        expr: &Expr,
        op: BinaryOp,
        left: Value,
        right: Value,
        frame: &Frame,
    ) -> Flow<Value> {
        match (&left, &right, op) {
            (Value::Int(a), Value::Int(b), _) => self.operate_on_integers(expr, op, a, b, frame),
            (_, _, BinaryOp::Eq) => Ok(Value::Bool(self.equal(&left, &right)?)),
            (_, _, BinaryOp::Ne) => Ok(Value::Bool(!self.equal(&left, &right)?)),
            (Value::Float(a), Value::Float(b), _) if let Some(value) = super::floats::operate(op, *a, *b) => Ok(value),
            _ => Err(self.ill_typed()),
        }
    }

    fn operate_on_integers(&mut self, expr: &Expr, op: BinaryOp, a: &IBig, b: &IBig, frame: &Frame) -> Flow<Value> {
        let length = words(a) + words(b);
        if length > 4 {
            if length > MAX_WORDS {
                return Err(self.halt(Inconclusive::Memory));
            }
            let quadratic = matches!(op, BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem);
            self.charge((length + if quadratic { words(a) * words(b) } else { 0 }) / 4)?;
        }
        let fault = |machine: &mut Self, kind, exact| {
            Err(machine.arithmetic_fault(kind, expr, vec![a.clone(), b.clone()], exact, frame))
        };
        let exact = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div | BinaryOp::Rem if b.is_zero() => return fault(self, GoalKind::Division, None),
            BinaryOp::Div if frame.spec_mode && frame.function.is_rust() => a.div_euclid(b),
            BinaryOp::Rem if frame.spec_mode && frame.function.is_rust() => a.rem_euclid(b).into(),
            BinaryOp::Div => a / b,
            BinaryOp::Rem if *b == IBig::NEG_ONE && !fits(&-a, &expr.ty) => {
                return fault(self, GoalKind::Overflow, Some(-a));
            }
            BinaryOp::Rem => a % b,
            BinaryOp::BitAnd => a & b,
            BinaryOp::BitOr => a | b,
            BinaryOp::BitXor => a ^ b,
            BinaryOp::Shl | BinaryOp::Shr => match shift(op, a, b, &expr.ty) {
                Some(shifted) => shifted,
                None => return fault(self, GoalKind::Shift, None),
            },
            BinaryOp::Eq => return self.compared(a, b, a == b),
            BinaryOp::Ne => return self.compared(a, b, a != b),
            BinaryOp::Lt => return self.compared(a, b, a < b),
            BinaryOp::Le => return self.compared(a, b, a <= b),
            BinaryOp::Gt => return self.compared(a, b, a > b),
            BinaryOp::Ge => return self.compared(a, b, a >= b),
            BinaryOp::And | BinaryOp::Or | BinaryOp::Implies => return Err(self.ill_typed()),
        };
        if fits(&exact, &expr.ty) { Ok(Value::Int(exact)) } else { fault(self, GoalKind::Overflow, Some(exact)) }
    }

    fn compared(&mut self, a: &IBig, b: &IBig, answer: bool) -> Flow<Value> {
        for watch in &mut self.watches {
            watch.note(a, b);
        }
        Ok(Value::Bool(answer))
    }

    #[cold]
    fn arithmetic_fault(
        &mut self,
        kind: GoalKind,
        expr: &Expr,
        operands: Vec<IBig>,
        exact: Option<IBig>,
        frame: &Frame,
    ) -> Stop {
        let stop = self.raise(kind, expr.site, Evidence::Arithmetic { operands, exact }, Some(expr), frame);
        let trapped = stop == Stop::Fault && kind == GoalKind::Overflow && self.settings.trap_overflow;
        match self.fault.take_if(|_| trapped) {
            Some(fault) => self.halt(Inconclusive::Trapped(fault)),
            None => stop,
        }
    }

    /// Equality, charged by how much it has to look at.
    pub(super) fn equal(&mut self, a: &Value, b: &Value) -> Flow<bool> {
        match (a, b) {
            (Value::Data(first, _), Value::Data(second, _)) if first != second => Ok(false),
            (Value::Seq(_), Value::Seq(_)) | (Value::Data(..), Value::Data(..)) => {
                let (a, b) = (a.parts(), b.parts());
                Ok(a.len() == b.len() && (std::ptr::eq(a, b) || self.all_equal(a.iter().zip(b))?))
            }
            (Value::Map(a), Value::Map(b)) => {
                let pairs = a.keys().zip(b.keys()).chain(a.values().zip(b.values()));
                Ok(a.len() == b.len() && (std::sync::Arc::ptr_eq(a, b) || self.all_equal(pairs)?))
            }
            _ => Ok(a == b),
        }
    }

    pub(super) fn all_equal<'v>(&mut self, pairs: impl Iterator<Item = (&'v Value, &'v Value)>) -> Flow<bool> {
        for (a, b) in pairs {
            if !self.nested(|machine| machine.equal(a, b))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn shift(op: BinaryOp, value: &IBig, count: &IBig, ty: &Type) -> Option<IBig> {
    let most = if let Type::Int(ty) = ty { ty.bits - 1 } else { BinaryOp::MAX_EXACT_SHIFT };
    let count = usize::from(u8::try_from(count).ok().filter(|count| *count <= most)?);
    Some(match (op, ty) {
        (BinaryOp::Shl, Type::Int(ty)) => ty.wrap(&(value << count)),
        (BinaryOp::Shl, _) => value << count,
        // Shifts only what is not negative, where rounding down and dropping bits agree.
        _ if *value < IBig::ZERO => !(!value >> count),
        _ => value >> count,
    })
}
