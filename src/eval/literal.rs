//! Values written as source text that can be pasted back.

use super::Value;
use crate::ir::{Name, Program, Type, Variant, VariantShape};
use crate::threads::with_stack;

/// The text of a sequence of characters.
fn spelled(letters: &Value) -> Option<String> {
    let Value::Seq(letters) = letters else { return None };
    let letter =
        |value: &Value| if let Value::Int(code) = value { char::from_u32(u32::try_from(code).ok()?) } else { None };
    letters.iter().map(letter).collect()
}

/// Where `ty` does not describe the value, as with a type parameter, the value's own shape decides.
pub fn literal(program: &Program, value: &Value, ty: &Type) -> String {
    let mut writer = Writer { program, hides_secrets: false, text: String::new() };
    writer.value(value, ty);
    writer.text
}

/// For a value of a real run: like `literal`, but each secret in it is `Secret(..)`.
pub fn redacted(program: &Program, value: &Value, ty: &Type) -> String {
    let mut writer = Writer { program, hides_secrets: true, text: String::new() };
    writer.value(value, ty);
    writer.text
}

/// From this length on, an array of equal elements is written `[value; count]`.
const LONG_ARRAY: u32 = 9;

const UNKNOWN: &Type = &Type::Param(0);

struct Writer<'a> {
    program: &'a Program,
    hides_secrets: bool,
    text: String,
}

impl Writer<'_> {
    fn value(&mut self, value: &Value, ty: &Type) {
        with_stack(|| match value {
            Value::Bool(value) => self.text += &value.to_string(),
            Value::Int(value)
                if let Type::Int(int) = ty
                    && let Some(letter) = int.char_literal(value) =>
            {
                self.text += &letter
            }
            _ if let Some((params, result)) = ty.as_spec_fn() => self.function(value, params, result),
            Value::Data(_, fields) if let (true, [Value::Map(members)]) = (ty.is_set(), &fields[..]) => {
                self.list("set![", members.keys(), "]", |writer, member| writer.value(member, ty.arguments()[0]));
            }
            Value::Data(_, fields) if let (Some(element), [all]) = (ty.multiset_element(), &fields[..]) => {
                self.list("multiset![", all.parts().iter(), "]", |writer, each| writer.value(each, element));
            }
            Value::Int(value) => self.text += &value.to_string(),
            Value::Float(value) => self.text += &value.to_string(),
            Value::Seq(elements)
                if let Type::Array(element, LONG_ARRAY..) = ty
                    && let [first, others @ ..] = &elements[..]
                    && others.iter().all(|other| other == first) =>
            {
                self.text.push('[');
                self.value(first, element);
                self.text += &format!("; {}]", elements.len());
            }
            Value::Seq(elements) => match (*ty == Type::Str).then(|| value.as_bytes()).flatten() {
                Some(bytes) => self.string(&bytes),
                None => self.list("[", elements.iter(), "]", |writer, element| {
                    writer.value(element, ty.element().unwrap_or(UNKNOWN));
                }),
            },
            Value::Map(entries) if entries.is_empty() => self.text += "Map::new()",
            Value::Map(entries) => {
                let types: Vec<Type> = ty.arguments().into_iter().cloned().collect();
                self.list("Map::from([", entries.iter(), "])", |writer, (key, value)| {
                    writer.tuple(&[key.clone(), value.clone()], &types);
                });
            }
            Value::Data(variant, fields) => match ty {
                Type::Data(name, _) if self.hides_secrets && name.is_secret() => self.text += "Secret(..)",
                Type::Data(name, _)
                    if *name == Name::text()
                        && let Some(text) = fields.first().and_then(spelled) =>
                {
                    self.text += &format!("{text:?}")
                }
                Type::Data(name, _) if name.is_function_value() => self.text += &name.item,
                Type::Data(name, arguments) => match self.program.data(*name).variants.get(*variant as usize) {
                    Some(variant) => self.variant(variant, fields, arguments),
                    None => self.tuple(fields, &[]),
                },
                Type::Tuple(types) => self.tuple(fields, types),
                _ => self.tuple(fields, &[]),
            },
        });
    }

    fn list<T>(&mut self, open: &str, items: impl Iterator<Item = T>, close: &str, write: impl Fn(&mut Self, T)) {
        self.text += open;
        for (position, item) in items.enumerate() {
            if position > 0 {
                self.text += ", ";
            }
            write(self, item);
        }
        self.text += close;
    }

    /// The text of a closure is not at hand.
    fn function(&mut self, function: &Value, params: &Type, result: &Type) {
        let [Value::Map(table), otherwise] = function.parts() else { return self.text += "|…| …" };
        let types = params.arguments();
        let name = |position: usize| if types.len() == 1 { "x".into() } else { format!("x{position}") };
        self.list("|", 0..types.len(), "| ", |writer, position| writer.text += &name(position));
        for (arguments, value) in table.iter().filter(|_| !types.is_empty()) {
            for (position, (argument, ty)) in arguments.parts().iter().zip(&types).enumerate() {
                self.text += &format!("{} {} == ", if position == 0 { "if" } else { " &&" }, name(position));
                self.value(argument, ty);
            }
            self.list(" { ", [value].into_iter(), " } else ", |writer, value| writer.value(value, result));
        }
        let last = table.values().next().filter(|_| types.is_empty()).unwrap_or(otherwise);
        let (open, close) = if table.is_empty() { ("", "") } else { ("{ ", " }") };
        self.list(open, [last].into_iter(), close, |writer, value| writer.value(value, result));
    }

    fn tuple(&mut self, parts: &[Value], types: &[Type]) {
        let close = if parts.len() == 1 { ",)" } else { ")" };
        self.list("(", parts.iter().enumerate(), close, |writer, (position, part)| {
            writer.value(part, types.get(position).unwrap_or(UNKNOWN));
        });
    }

    fn variant(&mut self, variant: &Variant, values: &[Value], arguments: &[Type]) {
        self.text += &variant.name;
        let (open, close) = match variant.shape {
            VariantShape::Unit => return,
            VariantShape::Tuple => ("(", ")"),
            VariantShape::Record if values.is_empty() => (" {", "}"),
            VariantShape::Record => (" { ", " }"),
        };
        self.list(open, variant.fields.iter().zip(values), close, |writer, (field, value)| {
            if variant.shape == VariantShape::Record {
                writer.text += &format!("{}: ", field.name);
            }
            let (open, close) = if field.boxed { ("Box::new(", ")") } else { ("", "") };
            writer.text += open;
            writer.value(value, &field.ty.substitute(arguments));
            writer.text += close;
        });
    }

    fn string(&mut self, bytes: &[u8]) {
        self.text.push('"');
        for &byte in bytes {
            match byte {
                b'\'' => self.text.push('\''),
                _ => self.text.extend(byte.escape_ascii().map(char::from)),
            }
        }
        self.text.push('"');
    }
}
