//! JSON Schema (draft 2020-12) for what `decode` accepts. An invariant that bounds a field or its length becomes a
//! keyword; every invariant is also listed as text, since most cannot be said in a schema.

use indexmap::IndexMap;
use serde_json::{Map, Value as Json, json};

use super::bounds::{self, number};
use super::{Describer, spelled};
use crate::ir::{Name, Type, Variant, VariantShape};

struct Writer<'a> {
    describer: &'a Describer<'a>,
    docs: &'a dyn Fn(Name) -> Option<String>,
    /// Each with its key in `$defs`.
    defined: IndexMap<Type, (String, Json)>,
}

impl Describer<'_> {
    pub fn schema(&self, title: &str, docs: &dyn Fn(Name) -> Option<String>) -> Json {
        let mut writer = Writer { describer: self, docs, defined: IndexMap::new() };
        let mut root = json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title});
        if let (Json::Object(root), Json::Object(own)) = (&mut root, writer.fields(&self.holder_type(), 0).remove(0)) {
            root.extend(own);
        }
        writer.list_invariants(&mut root, &self.holder_type());
        if !writer.defined.is_empty() {
            root["$defs"] = writer.defined.into_values().collect();
        }
        root
    }
}

fn tuple(parts: Vec<Json>) -> Json {
    let count = parts.len();
    let mut schema = json!({"type": "array", "minItems": count, "maxItems": count});
    if count > 0 {
        schema["prefixItems"] = Json::Array(parts);
    }
    schema
}

fn object(properties: Map<String, Json>, required: Vec<&str>) -> Json {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

impl Writer<'_> {
    fn schema(&mut self, ty: &Type) -> Json {
        match ty {
            Type::Bool => json!({"type": "boolean"}),
            Type::Int(int) if int.is_char() => json!({"type": "string", "minLength": 1, "maxLength": 1}),
            Type::Int(int) => match [int.min(), int.max()].map(i128::try_from) {
                [Ok(min), Ok(max)] if int.bits <= 64 => {
                    json!({"type": "integer", "minimum": number(min), "maximum": number(max)})
                }
                _ if int.signed => json!({"type": ["integer", "string"], "pattern": "^-?[0-9]+$"}),
                _ => json!({"type": ["integer", "string"], "pattern": "^[0-9]+$", "minimum": 0}),
            },
            Type::Array(element, length) => {
                json!({"type": "array", "items": self.schema(element), "minItems": length, "maxItems": length})
            }
            Type::Exact | Type::Natural | Type::Param(_) => json!({"type": "integer"}),
            Type::Float => json!({"type": "number"}),
            Type::Str => json!({"type": "string"}),
            Type::Seq(element) => json!({"type": "array", "items": self.schema(element)}),
            Type::Map(key, value) if **key == Type::Str => {
                json!({"type": "object", "additionalProperties": self.schema(value)})
            }
            Type::Map(key, value) => {
                json!({"type": "array", "items": tuple(vec![self.schema(key), self.schema(value)])})
            }
            Type::Tuple(_) if ty.is_unit() => json!({"type": "null"}),
            Type::Tuple(parts) => tuple(parts.iter().map(|part| self.schema(part)).collect()),
            Type::Data(..) if let Some(held) = self.describer.optional(ty) => {
                json!({"anyOf": [self.schema(held), {"type": "null"}]})
            }
            Type::Data(name, _) => json!({"$ref": format!("#/$defs/{}", self.define(*name, ty))}),
        }
    }

    /// Gives its key, which needs no escape in a reference.
    fn define(&mut self, name: Name, ty: &Type) -> String {
        if let Some((key, _)) = self.defined.get(ty) {
            return key.clone();
        }
        let title = spelled(ty);
        let words = title.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let mut key = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        if key.is_empty() || self.defined.values().any(|(other, _)| *other == key) {
            key = format!("{key}-{}", self.defined.len());
        }
        self.defined.insert(ty.clone(), (key.clone(), Json::Null));
        let data = self.describer.program.data(name);
        let mut variants: Vec<Json> = data
            .variants
            .iter()
            .enumerate()
            .map(|(at, variant)| self.variant(ty, at, variant, data.is_struct))
            .collect();
        let mut schema = match () {
            () if data.is_struct => variants.remove(0),
            () if variants.iter().all(|each| each.get("const").is_some()) => {
                json!({"enum": variants.iter().map(|each| &each["const"]).collect::<Vec<_>>()})
            }
            () => json!({"oneOf": variants}),
        };
        schema["title"] = json!(title);
        if let Some(docs) = (self.docs)(name) {
            schema["description"] = json!(docs);
        }
        if data.sealed {
            schema["readOnly"] = json!(true);
        }
        self.list_invariants(&mut schema, ty);
        self.defined[ty].1 = schema;
        key
    }

    fn list_invariants(&self, schema: &mut Json, ty: &Type) {
        let invariants = self.describer.program.invariants(ty);
        if !invariants.is_empty() {
            schema["x-invariants"] = invariants.iter().map(|name| self.describer.clause(*name)).collect();
        }
    }

    fn variant(&mut self, ty: &Type, at: usize, variant: &Variant, is_struct: bool) -> Json {
        let (mut parts, types) = (self.fields(ty, at), self.describer.program.variants(ty).swap_remove(at));
        let names = || variant.fields.iter().map(|field| field.name.as_str());
        let content = match variant.shape {
            VariantShape::Unit => return json!({"const": variant.name}),
            VariantShape::Tuple if parts.len() == 1 => parts.remove(0),
            VariantShape::Tuple => tuple(parts),
            VariantShape::Record => {
                let required = names().zip(&types).filter(|(_, ty)| self.describer.optional(ty).is_none());
                object(names().map(String::from).zip(parts).collect(), required.map(|(name, _)| name).collect())
            }
        };
        if is_struct {
            content
        } else {
            object(Map::from_iter([(variant.name.to_string(), content)]), vec![&variant.name])
        }
    }

    fn fields(&mut self, ty: &Type, variant: usize) -> Vec<Json> {
        let program = self.describer.program;
        let mut parts: Vec<Json> = program.variants(ty)[variant].iter().map(|field| self.schema(field)).collect();
        for body in program.invariants(ty).iter().filter_map(|name| program.function(*name).code()) {
            bounds::of(body).iter().for_each(|bound| bound.restrict(variant, &mut parts));
        }
        parts
    }
}
