//! The operations on floats in a run.

use super::Value;
use crate::ir::{BinaryOp, Float, FloatOp};

/// None if the operands are not of the operation's types.
pub(super) fn apply(op: FloatOp, operands: &[Value]) -> Option<Value> {
    Some(match (op, operands) {
        (FloatOp::Constant(value), _) => Value::Float(value),
        (FloatOp::Equal, [Value::Float(a), Value::Float(b), ..]) => Value::Bool(a.get() == b.get()),
        (FloatOp::FromInteger, [Value::Int(value), ..]) => Value::Float(Float::from_integer(value)),
        (FloatOp::ToInteger(ty), [Value::Float(value), ..]) => Value::Int(value.to_integer(ty)),
        (_, [Value::Float(value), ..]) => Value::Float(value.transform(op)?),
        _ => return None,
    })
}

pub(super) fn operate(op: BinaryOp, a: Float, b: Float) -> Option<Value> {
    a.compute(op, b).map(Value::Float).or(a.compare(op, b).map(Value::Bool))
}
