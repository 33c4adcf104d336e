//! The boundaries of `std/json`, on the interpreter's values.

#[path = "../../../stdlib/crates/json.rs"]
mod shared;

use self::shared::{Node, Tree};
use super::{Call, Performed, text_argument};
use crate::eval::Value;
use crate::ir::Float;

impl Tree for Value {
    fn make(node: Node<Value>) -> Value {
        match node {
            Node::Bool(truth) => Value::Bool(truth),
            Node::Int(int) => Value::int(int),
            Node::Float(float) => Value::Float(Float::new(float)),
            Node::Seq(elements) => Value::sequence(elements),
            Node::Data(variant, fields) => Value::data(variant, fields),
        }
    }

    fn open(&self) -> Option<Node<Value>> {
        Some(match self {
            Value::Bool(truth) => Node::Bool(*truth),
            Value::Int(int) => Node::Int(int.try_into().ok()?),
            Value::Float(float) => Node::Float(float.get()),
            Value::Seq(_) => Node::Seq(self.parts().into()),
            Value::Data(variant, _) => Node::Data(*variant, self.parts().into()),
            Value::Map(_) => return None,
        })
    }
}

pub fn parse(call: &mut Call) -> Performed {
    Ok(shared::read(&text_argument(call, 0)?))
}

pub fn stringify(call: &mut Call) -> Performed {
    call.arguments.first().map(shared::write).ok_or_else(|| format!("`{}` takes a `Json`", call.path))
}
