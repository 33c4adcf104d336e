//! JSON Schema (draft 2020-12) for what `decode` accepts. An invariant that bounds a field or its length becomes a
//! keyword; every invariant is also listed as text, since most cannot be said in a schema.

use indexmap::IndexMap;
use serde_json::{Map, Value as Json, json};

use super::{Describer, spelled};
use crate::ir::{BinaryOp, Expr, ExprKind, Local, Name, Prim, Type, Variant, VariantShape};

struct Writer<'a> {
    describer: &'a Describer<'a>,
    docs: &'a dyn Fn(Name) -> Option<String>,
    /// Each with its key in `$defs`.
    defined: IndexMap<Type, (String, Json)>,
}

/// That a field, or its length, compares so with a number.
struct Bound {
    field: usize,
    is_length: bool,
    op: BinaryOp,
    limit: i128,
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

fn number(value: i128) -> Json {
    i64::try_from(value).map_or_else(|_| json!(value.clamp(0, u64::MAX.into()) as u64), Json::from)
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
            Type::Int(int) => json!({"type": "integer", "minimum": number(int.min()), "maximum": number(int.max())}),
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
        let mut bounds = Vec::new();
        for body in program.invariants(ty).iter().filter_map(|name| program.function(*name).code()) {
            add_bounds(body, &mut Vec::new(), &mut bounds);
        }
        bounds.iter().for_each(|bound| bound.restrict(&mut parts[bound.field]));
        parts
    }
}

/// `aliases` are the locals that name a field.
fn add_bounds(claim: &Expr, aliases: &mut Vec<(Local, usize)>, found: &mut Vec<Bound>) {
    let field = |expr: &Expr, aliases: &[(Local, usize)]| match &expr.kind {
        ExprKind::Field { of, field, .. } if of.as_local() == Some(Local(0)) => Some(*field as usize),
        _ => aliases.iter().find(|(local, _)| Some(*local) == expr.as_local()).map(|(_, field)| *field),
    };
    let constant = |expr: &Expr| match &expr.kind {
        ExprKind::Negate(inner) => i128::try_from(inner.as_int()?).ok()?.checked_neg(),
        _ => i128::try_from(expr.as_int()?).ok(),
    };
    match &claim.kind {
        ExprKind::Block(parts) if let Some((last, before)) = parts.split_last() => {
            for part in before {
                let ExprKind::Let(local, value) = &part.kind else { return };
                aliases.extend(field(value, aliases).map(|field| (*local, field)));
            }
            add_bounds(last, aliases, found);
        }
        ExprKind::Binary(BinaryOp::And, left, right) => {
            [left, right].into_iter().for_each(|side| add_bounds(side, aliases, found))
        }
        ExprKind::Binary(op, left, right) => {
            let (subject, op, limit) = match (constant(left), constant(right), *op) {
                (None, Some(limit), op) => (left, op, limit),
                (Some(limit), None, BinaryOp::Lt) => (right, BinaryOp::Gt, limit),
                (Some(limit), None, BinaryOp::Le) => (right, BinaryOp::Ge, limit),
                (Some(limit), None, BinaryOp::Gt) => (right, BinaryOp::Lt, limit),
                (Some(limit), None, BinaryOp::Ge) => (right, BinaryOp::Le, limit),
                (Some(limit), None, op) => (right, op, limit),
                _ => return,
            };
            let measured = if let ExprKind::Prim(Prim::Len, of) = &subject.kind { Some(&of[0]) } else { None };
            let field = field(measured.unwrap_or(subject), aliases);
            found.extend(field.map(|field| Bound { field, is_length: measured.is_some(), op, limit }));
        }
        _ => {}
    }
}

impl Bound {
    fn restrict(&self, schema: &mut Json) {
        let (least, most) = match self.op {
            BinaryOp::Lt => (None, Some(self.limit.saturating_sub(1))),
            BinaryOp::Le => (None, Some(self.limit)),
            BinaryOp::Gt => (Some(self.limit.saturating_add(1)), None),
            BinaryOp::Ge => (Some(self.limit), None),
            BinaryOp::Eq => (Some(self.limit), Some(self.limit)),
            _ => return,
        };
        let (low, high, least) = match (self.is_length, schema["type"].as_str()) {
            (false, Some("integer")) => ("minimum", "maximum", least),
            (true, Some("array")) => ("minItems", "maxItems", least),
            (true, Some("object")) => ("minProperties", "maxProperties", least),
            // A schema counts characters, each of which is up to four bytes.
            (true, Some("string")) => ("minLength", "maxLength", least.map(|bytes| bytes.saturating_add(3) / 4)),
            _ => return,
        };
        for (keyword, limit, tighter) in [(low, least, i128::max as fn(i128, i128) -> i128), (high, most, i128::min)] {
            let known = schema.get(keyword).and_then(|known| known.as_number()?.as_i128());
            if let Some(limit) = limit.filter(|limit| !self.is_length || *limit >= 0) {
                schema[keyword] = number(known.map_or(limit, |known| tighter(known, limit)));
            }
        }
    }
}
