// Follows `json.rs` in a built program: its boundaries, on the runtime's values.

use crate::rt::{Float, Int, Native, Value, View};

impl Tree for Value<'_> {
    fn make(node: Node<Self>) -> Self {
        match node {
            Node::Bool(truth) => Value::Bool(truth),
            Node::Int(int) => Value::Int(Int::of(int)),
            Node::Float(float) => Value::Float(Float(float)),
            Node::Seq(elements) => Value::sequence(elements),
            Node::Data(variant, fields) => Value::data(variant, fields),
        }
    }

    fn open(&self) -> Option<Node<Self>> {
        Some(match self {
            Value::Bool(truth) => Node::Bool(*truth),
            Value::Int(_) => Node::Int(i64::own(self)?),
            Value::Float(float) => Node::Float(float.0),
            Value::Seq(_) => Node::Seq(self.parts().collect()),
            Value::Data(variant, _) => Node::Data(*variant, self.parts().collect()),
            Value::Map(_) => return None,
        })
    }
}

pub fn parse(text: &[u8]) -> Value<'static> {
    read(text)
}

pub fn stringify(value: &impl View) -> Value<'_> {
    write(&value.view())
}
