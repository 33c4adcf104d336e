//! `std/json` on serde_json, for the interpreter and for built programs, each of which has its own kind of value.

use serde_json::Value as Json;

// The variants of the library's `Json`.
const NULL: u32 = 0;
const BOOL: u32 = 1;
const INT: u32 = 2;
const FLOAT: u32 = 3;
const TEXT: u32 = 4;
const ARRAY: u32 = 5;
const OBJECT: u32 = 6;

/// As deep as serde_json reads.
const MAX_DEPTH: usize = 127;

/// One level of a value of the language.
pub enum Node<V> {
    Bool(bool),
    Int(i64),
    Float(f64),
    Seq(Vec<V>),
    Data(u32, Vec<V>),
}

pub trait Tree: Sized {
    fn make(node: Node<Self>) -> Self;

    /// None for what no `Json` holds.
    fn open(&self) -> Option<Node<Self>>;
}

/// Gives a `Result<Json, String>`.
pub fn read<V: Tree>(text: &[u8]) -> V {
    outcome(serde_json::from_slice(text).map(|json| tree(&json)).map_err(|error| error.to_string()))
}

/// Gives a `Result<String, String>`.
pub fn write<V: Tree>(value: &V) -> V {
    outcome(json(value, MAX_DEPTH).map(|json| string(&json.to_string())))
}

fn outcome<V: Tree>(outcome: Result<V, String>) -> V {
    V::make(outcome.map_or_else(|why| Node::Data(1, vec![string(&why)]), |value| Node::Data(0, vec![value])))
}

fn string<V: Tree>(text: &str) -> V {
    V::make(Node::Seq(text.bytes().map(|byte| V::make(Node::Int(byte.into()))).collect()))
}

fn tree<V: Tree>(json: &Json) -> V {
    let (variant, content) = match json {
        Json::Null => return V::make(Node::Data(NULL, Vec::new())),
        Json::Bool(truth) => (BOOL, V::make(Node::Bool(*truth))),
        Json::Number(number) => match number.as_i64() {
            Some(int) => (INT, V::make(Node::Int(int))),
            None => (FLOAT, V::make(Node::Float(number.as_f64().expect("it is not of arbitrary precision")))),
        },
        Json::String(text) => (TEXT, string(text)),
        Json::Array(elements) => (ARRAY, V::make(Node::Seq(elements.iter().map(tree).collect()))),
        Json::Object(members) => {
            let pairs = members.iter().map(|(key, value)| V::make(Node::Data(0, vec![string(key), tree(value)])));
            (OBJECT, V::make(Node::Seq(pairs.collect())))
        }
    };
    V::make(Node::Data(variant, vec![content]))
}

const NOT_JSON: &str = "the value is not a `Json`";

fn text<V: Tree>(value: &V) -> Result<String, String> {
    let Some(Node::Seq(bytes)) = value.open() else { return Err(NOT_JSON.into()) };
    let byte = |byte: &V| if let Some(Node::Int(byte)) = byte.open() { u8::try_from(byte).ok() } else { None };
    let bytes = bytes.iter().map(byte).collect::<Option<_>>().ok_or(NOT_JSON)?;
    String::from_utf8(bytes).map_err(|_| "a string is not UTF-8".into())
}

fn json<V: Tree>(value: &V, room: usize) -> Result<Json, String> {
    let Some(Node::Data(variant, fields)) = value.open() else { return Err(NOT_JSON.into()) };
    Ok(match (variant, fields.first().and_then(V::open)) {
        (NULL, None) => Json::Null,
        (BOOL, Some(Node::Bool(truth))) => truth.into(),
        (INT, Some(Node::Int(int))) => int.into(),
        (FLOAT, Some(Node::Float(float))) => serde_json::Number::from_f64(float).ok_or("a float is not finite")?.into(),
        (TEXT, Some(_)) => text(&fields[0])?.into(),
        (ARRAY | OBJECT, _) if room == 0 => return Err(format!("it nests more than {MAX_DEPTH} deep")),
        (ARRAY, Some(Node::Seq(elements))) => {
            elements.iter().map(|each| json(each, room - 1)).collect::<Result<_, _>>()?
        }
        (OBJECT, Some(Node::Seq(pairs))) => {
            let mut members = serde_json::Map::new();
            for pair in pairs {
                let Some(Node::Data(_, pair)) = pair.open() else { return Err(NOT_JSON.into()) };
                let [key, value] = &pair[..] else { return Err(NOT_JSON.into()) };
                if members.insert(text(key)?, json(value, room - 1)?).is_some() {
                    return Err(format!("an object has the key {:?} twice", text(key)?));
                }
            }
            members.into()
        }
        _ => return Err(NOT_JSON.into()),
    })
}
