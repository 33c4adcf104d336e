//! The program's types as data: for writing a value as a literal and for judging whether code can hold it.

use std::fmt::Write;

use super::{Int, Value, hunt, stack};

pub enum Type {
    Bool,
    /// The least and the greatest value.
    Int(i128, u128),
    Char,
    Exact,
    Natural,
    Float,
    Seq(&'static Type),
    Array(&'static Type, usize),
    Str,
    Map(&'static Type, &'static Type),
    Tuple(&'static [&'static Type]),
    Data(DataType),
}

pub struct DataType {
    pub name: &'static str,
    pub sealed: bool,
    pub is_secret: bool,
    pub variants: &'static [Variant],
    pub invariants: &'static [Invariant],
}

impl DataType {
    /// The members' type, if it is the library's set. That holds a map, and is written `set![…]`.
    pub fn set_member(&self) -> Option<&'static Type> {
        match self.variants {
            [Variant { fields: [Field { ty: Type::Map(member, _), .. }], .. }] if self.name == "set!" => Some(member),
            _ => None,
        }
    }
}

pub struct Variant {
    pub name: &'static str,
    pub shape: Shape,
    pub fields: &'static [Field],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Unit,
    Tuple,
    Record,
}

pub struct Field {
    pub name: &'static str,
    pub ty: &'static Type,
    pub boxed: bool,
}

pub struct Invariant {
    pub text: &'static str,
    pub place: &'static str,
    pub holds: fn(Value) -> bool,
}

impl Type {
    /// Of an element or a field of the value.
    fn of_part(&self, value: &Value, at: usize) -> &'static Type {
        match (self, value) {
            (Type::Seq(element) | Type::Array(element, _), _) => element,
            (Type::Tuple(parts), _) => parts[at],
            (Type::Data(data), Value::Data(variant, _)) => data.variants[*variant as usize].fields[at].ty,
            _ => &Type::Int(0, 255),
        }
    }

    /// Shows `visit` the value and all inside it, parts first, until it gives an error.
    pub fn walk<'a, E>(
        &self,
        value: &Value<'a>,
        visit: &mut dyn FnMut(&Value<'a>, &Type) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Type::Map(key, item) = self {
            value.entries().iter().try_for_each(|(k, v)| key.walk(k, visit).and_then(|()| item.walk(v, visit)))?;
        } else {
            for at in 0..value.count() {
                stack::deeper(|| self.of_part(value, at).walk(&value.part(at), visit))?;
            }
        }
        visit(value, self)
    }

    /// Why code cannot hold the value, if it cannot.
    pub fn flaw(&self, value: &Value) -> Option<String> {
        let found = self.walk(value, &mut |value, ty| match (ty, value) {
            (Type::Char, Value::Int(int)) if Int::of(int.letter()) != *int => Err(format!("{int} is not a `char`")),
            (Type::Array(_, length), _) if value.count() != *length => {
                Err(format!("the length is {}, not {length}", value.count()))
            }
            (Type::Int(min, max), Value::Int(int)) if !int.is_within(*min, *max) => {
                Err(format!("{int} is outside {min}..={max}"))
            }
            (Type::Natural, Value::Int(int)) if int.is_negative() => Err(format!("{int} is negative")),
            (Type::Data(data), _) => {
                let broken = data.invariants.iter().find(|each| hunt::refutes(|| (each.holds)(value.clone())));
                broken
                    .map_or(Ok(()), |each| Err(format!("{} breaks `{}` ({})", ty.brief(value), each.text, each.place)))
            }
            _ => Ok(()),
        });
        found.err()
    }

    /// The value as a message shows it.
    pub fn brief(&self, value: &Value) -> String {
        const MOST: usize = 240;
        let mut text = String::new();
        self.write(value, &mut text, MOST);
        if text.len() > MOST {
            text.truncate(MOST);
            text.push('…');
        }
        text
    }

    /// Adds the value's literal, which is ASCII, to the text. Past `most` bytes, it leaves parts out.
    pub fn write(&self, value: &Value, text: &mut String, most: usize) {
        let list = |text: &mut String, open: &str, close: &str, each: &dyn Fn(usize, &mut String)| {
            *text += open;
            for at in 0..value.count() {
                if text.len() > most {
                    break;
                }
                *text += if at > 0 { ", " } else { "" };
                each(at, text);
            }
            *text += close;
        };
        let part = |at, text: &mut String| stack::deeper(|| self.of_part(value, at).write(&value.part(at), text, most));
        match (value, self) {
            (_, Type::Data(data)) if data.is_secret => *text += "Secret(..)",
            (Value::Bool(value), _) => *text += if *value { "true" } else { "false" },
            (Value::Int(code), Type::Char) if Int::of(code.letter()) == *code => match code.letter() {
                letter if letter.is_ascii() => _ = write!(text, "{letter:?}"),
                letter => _ = write!(text, "'{}'", letter.escape_unicode()),
            },
            (Value::Int(value), _) => _ = write!(text, "{value}"),
            (Value::Float(value), _) => _ = write!(text, "{value}"),
            (Value::Seq(_), Type::Str) if write_string(value, text, most) => {}
            (Value::Seq(_), _) => list(text, "[", "]", &part),
            (Value::Map(_), Type::Map(key, item)) if value.count() > 0 => {
                let entries = value.entries();
                list(text, "Map::from([", "])", &|at, text| {
                    *text += "(";
                    key.write(&entries[at].0, text, most);
                    *text += ", ";
                    item.write(&entries[at].1, text, most);
                    *text += ")";
                });
            }
            (Value::Map(_), _) => *text += "Map::new()",
            (Value::Data(..), Type::Data(data)) if data.set_member().is_some() => {
                let members = Value::sequence(value.part(0).entries().into_iter().map(|(member, _)| member).collect());
                *text += data.name;
                data.set_member().into_iter().for_each(|member| Type::Seq(member).write(&members, text, most));
            }
            (Value::Data(variant, _), Type::Data(data)) => {
                let variant = &data.variants[*variant as usize];
                *text += variant.name;
                let (open, close) = match variant.shape {
                    Shape::Unit => ("", ""),
                    Shape::Tuple => ("(", ")"),
                    Shape::Record if variant.fields.is_empty() => (" {", "}"),
                    Shape::Record => (" { ", " }"),
                };
                list(text, open, close, &|at, text| {
                    let field = &variant.fields[at];
                    if variant.shape == Shape::Record {
                        *text += field.name;
                        *text += ": ";
                    }
                    *text += if field.boxed { "Box::new(" } else { "" };
                    part(at, text);
                    *text += if field.boxed { ")" } else { "" };
                });
            }
            (Value::Data(..), _) => list(text, "(", if value.count() == 1 { ",)" } else { ")" }, &part),
        }
    }
}

/// Writes nothing unless every element is a byte, which in a contract it need not be.
fn write_string(value: &Value, text: &mut String, most: usize) -> bool {
    let start = text.len();
    text.push('"');
    for element in value.parts().take(most) {
        match element.int() {
            Int::Small(byte @ 32..127) if byte != 34 && byte != 92 => text.push(char::from(byte as u8)),
            Int::Small(byte @ 0..256) => text.extend((byte as u8).escape_ascii().map(char::from)),
            _ => {
                text.truncate(start);
                return false;
            }
        }
    }
    text.push('"');
    true
}
