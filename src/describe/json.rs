//! Values to and from JSON, in the shapes that serde gives the same Rust types.

use std::collections::BTreeMap;

use serde_json::{Map, Number, Value as Json, json};

use super::keys::DistinctKeys;
use super::numbers::{Numerals, whole_number};
use super::{Describer, spelled};
use crate::eval::{Value, broken_invariant};
use crate::ir::{Float, Type, Variant, VariantShape};
use crate::report::wording::one_line;

/// Reads one document.
struct Decoder<'a> {
    describer: &'a Describer<'a>,
    numerals: Numerals<'a>,
}

fn mismatch<T>(path: &str, wanted: &str, found: impl ToString) -> Result<T, String> {
    Err(format!("at {path}: expected {wanted}, found {}", one_line(&found.to_string())))
}

impl Describer<'_> {
    pub fn encode(&self, value: &Value, ty: &Type) -> Result<Json, String> {
        let each = |types: &mut dyn Iterator<Item = &Type>| -> Result<Vec<Json>, String> {
            value.parts().iter().zip(types).map(|(part, ty)| self.encode(part, ty)).collect()
        };
        Ok(match (value, ty) {
            (Value::Bool(truth), _) => json!(truth),
            (Value::Int(code), _) if *ty == Type::CHAR => json!(u32::try_from(code).ok().and_then(char::from_u32)),
            (Value::Int(number), _) => {
                let fitting = i64::try_from(number).map(Json::from).or(u64::try_from(number).map(Json::from));
                // Most readers of JSON would round a longer number.
                fitting.unwrap_or_else(|_| json!(number.to_string()))
            }
            (Value::Float(number), _) => {
                Number::from_f64(number.get()).ok_or_else(|| format!("JSON has no number for {number}"))?.into()
            }
            (Value::Seq(_), Type::Seq(element) | Type::Array(element, _)) => {
                Json::Array(each(&mut std::iter::repeat(&**element))?)
            }
            (Value::Seq(_), _) => {
                let text = String::from_utf8(value.as_bytes().unwrap_or_default());
                json!(text.map_err(|_| "a string in it is not UTF-8, which JSON text must be")?)
            }
            (Value::Map(entries), _) => {
                let types = ty.arguments();
                let pairs =
                    entries.iter().map(|(key, value)| Ok((self.encode(key, types[0])?, self.encode(value, types[1])?)));
                let pairs = pairs.collect::<Result<Vec<_>, String>>()?.into_iter();
                match types[0] {
                    Type::Str => {
                        pairs.map(|(key, value)| (key.as_str().unwrap_or_default().to_owned(), value)).collect()
                    }
                    _ => pairs.map(|(key, value)| json!([key, value])).collect(),
                }
            }
            (Value::Data(..), _) if ty.is_unit() => Json::Null,
            (Value::Data(variant, _), _) => {
                let mut parts = each(&mut self.program.variants(ty)[*variant as usize].iter())?;
                let Type::Data(name, _) = ty else { return Ok(Json::Array(parts)) };
                if self.optional(ty).is_some() {
                    return Ok(parts.pop().unwrap_or_default());
                }
                let data = self.program.data(*name);
                let variant = &data.variants[*variant as usize];
                let content = match variant.shape {
                    VariantShape::Unit => return Ok(json!(variant.name)),
                    VariantShape::Record => {
                        variant.fields.iter().map(|field| field.name.to_string()).zip(parts).collect()
                    }
                    VariantShape::Tuple if parts.len() == 1 => parts.remove(0),
                    VariantShape::Tuple => Json::Array(parts),
                };
                if data.is_struct { content } else { json!({variant.name.as_str(): content}) }
            }
        })
    }

    /// The error says where in the document the fault is.
    pub fn decode(&self, text: &str) -> Result<Value, String> {
        let json = serde_json::from_str(text).map_err(|error| format!("this is not JSON: {error}"))?;
        serde_json::from_str::<DistinctKeys>(text).map_err(|error| error.to_string())?;
        let decoder = Decoder { describer: self, numerals: Numerals::of(text, &json) };
        self.admit(decoder.read(&json, self.ty(), "$")?)
    }
}

impl Decoder<'_> {
    fn read(&self, json: &Json, ty: &Type, path: &str) -> Result<Value, String> {
        let value = match (ty, json) {
            (Type::Bool, Json::Bool(truth)) => Value::Bool(*truth),
            (Type::Bool, _) => return mismatch(path, "true or false", json),
            (Type::Int(int), _) if int.is_char() => match json.as_str().map(str::parse::<char>) {
                Some(Ok(letter)) => Value::int(u32::from(letter)),
                _ => return mismatch(path, "a string of one character", json),
            },
            (Type::Int(int), _) => {
                let quoted = json.as_str().filter(|_| int.bits > 64).and_then(whole_number);
                match quoted.or_else(|| self.numerals.integer(json)).filter(|number| int.contains(number)) {
                    Some(number) => Value::Int(number),
                    None => {
                        let wanted = format!("an integer from {} to {}", int.min(), int.max());
                        return mismatch(path, &wanted, self.numerals.written(json));
                    }
                }
            }
            (Type::Float, _) => match json.as_f64() {
                Some(number) => Value::Float(Float::new(number)),
                None => return mismatch(path, "a number", json),
            },
            (Type::Str, Json::String(text)) => Value::text(text.as_bytes()),
            (Type::Str, _) => return mismatch(path, "a string", json),
            (Type::Array(_, length), _) if json.as_array().is_none_or(|parts| parts.len() != *length as usize) => {
                return mismatch(path, &format!("an array of {length}"), json);
            }
            (Type::Seq(element) | Type::Array(element, _), Json::Array(parts)) => {
                Value::sequence(self.each(parts, std::iter::repeat(&**element), path)?)
            }
            (Type::Seq(_) | Type::Array(..), _) => return mismatch(path, "an array", json),
            (Type::Map(key, value), _) => self.map(json, key, value, path)?,
            (Type::Tuple(_), Json::Null) if ty.is_unit() => Value::UNIT,
            (Type::Tuple(_), _) if ty.is_unit() => return mismatch(path, "null", json),
            (Type::Tuple(types), _) => Value::data(0, self.tuple(json, types, path)?),
            (Type::Data(..), Json::Null) if self.describer.optional(ty).is_some() => Value::data(0, Vec::new()),
            (Type::Data(..), _) if let Some(held) = self.describer.optional(ty) => {
                Value::data(1, vec![self.read(json, held, path)?])
            }
            (Type::Data(name, _), _) => {
                let (data, types) = (self.describer.program.data(*name), self.describer.program.variants(ty));
                if data.is_struct {
                    Value::data(0, self.fields(json, &data.variants[0], &types[0], path)?)
                } else {
                    self.variant(json, &data.variants, &types, path)?
                }
            }
            (Type::Exact | Type::Natural | Type::Param(_), _) => {
                return Err(format!("`{}` has no JSON form", spelled(ty)));
            }
        };
        match broken_invariant(self.describer.program, &value, ty) {
            Some(broken) => Err(format!("at {path}: {}", self.describer.breach(&value, ty, broken))),
            None => Ok(value),
        }
    }

    fn each<'t>(
        &self,
        parts: &[Json],
        types: impl Iterator<Item = &'t Type>,
        path: &str,
    ) -> Result<Vec<Value>, String> {
        parts
            .iter()
            .zip(types)
            .enumerate()
            .map(|(at, (part, ty))| self.read(part, ty, &format!("{path}[{at}]")))
            .collect()
    }

    fn tuple(&self, json: &Json, types: &[Type], path: &str) -> Result<Vec<Value>, String> {
        match json.as_array().filter(|parts| parts.len() == types.len()) {
            Some(parts) => self.each(parts, types.iter(), path),
            None => mismatch(path, &format!("an array of {}", types.len()), json),
        }
    }

    fn map(&self, json: &Json, key: &Type, value: &Type, path: &str) -> Result<Value, String> {
        let mut entries = BTreeMap::new();
        match (key, json) {
            (Type::Str, Json::Object(members)) => {
                for (name, member) in members {
                    entries
                        .insert(Value::text(name.as_bytes()), self.read(member, value, &format!("{path}[{name:?}]"))?);
                }
            }
            (Type::Str, _) => return mismatch(path, "an object", json),
            (_, Json::Array(pairs)) => {
                for (at, pair) in pairs.iter().enumerate() {
                    let path = format!("{path}[{at}]");
                    let parts = self.tuple(pair, &[key.clone(), value.clone()], &path)?;
                    if entries.insert(parts[0].clone(), parts[1].clone()).is_some() {
                        return Err(format!("at {path}: this key is given twice"));
                    }
                }
            }
            _ => return mismatch(path, "an array of [key, value] pairs", json),
        }
        Ok(Value::Map(entries.into()))
    }

    fn variant(&self, json: &Json, variants: &[Variant], types: &[Vec<Type>], path: &str) -> Result<Value, String> {
        let only = |members: &'_ Map<String, Json>| members.len() == 1;
        let (tag, content) = match json {
            Json::Object(members) if only(members) => {
                members.iter().next().map(|(tag, content)| (&**tag, content)).unzip()
            }
            _ => (json.as_str(), None),
        };
        let is_meant =
            |each: &Variant| Some(each.name.as_str()) == tag && (each.shape == VariantShape::Unit) == content.is_none();
        let Some(at) = variants.iter().position(is_meant) else {
            let form = |each: &Variant| match each.shape {
                VariantShape::Unit => format!("\"{}\"", each.name),
                VariantShape::Tuple | VariantShape::Record => format!("{{\"{}\": …}}", each.name),
            };
            return mismatch(path, &variants.iter().map(form).collect::<Vec<_>>().join(" or "), json);
        };
        let fields = content
            .map(|content| self.fields(content, &variants[at], &types[at], &format!("{path}.{}", variants[at].name)));
        Ok(Value::data(at as u32, fields.transpose()?.unwrap_or_default()))
    }

    fn fields(&self, json: &Json, variant: &Variant, types: &[Type], path: &str) -> Result<Vec<Value>, String> {
        let members = match (variant.shape, types, json) {
            (VariantShape::Record, _, Json::Object(members)) => members,
            (VariantShape::Record, ..) => return mismatch(path, "an object", json),
            (_, [only], _) => return Ok(vec![self.read(json, only, path)?]),
            _ => return self.tuple(json, types, path),
        };
        if let Some(extra) = members.keys().find(|name| variant.fields.iter().all(|field| field.name != **name)) {
            return Err(format!("at {path}: `{}` has no field {extra:?}", variant.name));
        }
        let each = variant.fields.iter().zip(types).map(|(field, ty)| {
            let given = members.get(field.name.as_str()).or(self.describer.optional(ty).map(|_| &Json::Null));
            let given = given.ok_or_else(|| format!("at {path}: the field \"{}\" is missing", field.name))?;
            self.read(given, ty, &format!("{path}.{}", field.name))
        });
        each.collect()
    }
}
