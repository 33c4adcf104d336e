//! A method's parameters and its result are types, from which both the check of a call and its JSON Schemas derive.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::rpc::{Error, Outcome};

/// The most entries in a list or a table.
const MAX_ENTRIES: usize = 256;

/// A null counts as left out.
pub fn parse<T: DeserializeOwned>(method: &str, given: &Value) -> Outcome<T> {
    let refuse = |why: String| Error::new(Error::INVALID_PARAMS, format!("`{method}`: {why:.400}"));
    let mut named = match given {
        Value::Object(named) => named.clone(),
        Value::Null => Map::new(),
        Value::Array(all) if all.is_empty() => Map::new(),
        _ => return Err(refuse("parameters are given by name, in an object".into())),
    };
    named.retain(|_, value| !value.is_null());
    serde_path_to_error::deserialize(Value::Object(named)).map_err(|error| refuse(error.to_string()))
}

/// Whole in itself and without nulls, since a model reads it. Its `description` is the type's documentation.
pub fn input_schema<T: JsonSchema>() -> Schema {
    let plain = |schema: &mut Schema| {
        schema.remove("title");
        schema.remove("format");
        if let Some(Value::Array(words)) = schema.get_mut("enum") {
            words.retain(|word| !word.is_null());
        }
        if let Some(only) = schema.get("type").and_then(|types| types.get(0)).cloned() {
            schema.insert("type".into(), only);
        }
        if let Some(Value::String(text)) = schema.get_mut("description") {
            *text = text.replace('\n', " ");
        }
    };
    let settings = SchemaSettings::draft2020_12().with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
    let mut schema = settings.with_transform(RecursiveTransform(plain)).into_generator().into_root_schema_for::<T>();
    schema.ensure_object().entry("properties").or_insert_with(|| Map::new().into());
    schema
}

/// Without the types' documentation, which is written for forge's developers.
pub fn output_schema<T: JsonSchema>() -> Schema {
    let bare =
        |schema: &mut Schema| ["title", "description", "format"].into_iter().for_each(|key| _ = schema.remove(key));
    let settings = SchemaSettings::draft2020_12().for_serialize().with(|it| it.meta_schema = None);
    settings.with_transform(RecursiveTransform(bare)).into_generator().into_root_schema_for::<T>()
}

// A single text stands for a list of one.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "Vec<String>", !try_from, extend("maxItems" = MAX_ENTRIES))]
pub struct List(pub Vec<String>);

impl TryFrom<Value> for List {
    type Error = String;

    fn try_from(given: Value) -> Result<List, String> {
        let all = given.as_array().map_or(std::slice::from_ref(&given), Vec::as_slice);
        let texts: Option<Vec<String>> = all.iter().map(|each| each.as_str().map(String::from)).collect();
        let texts = texts.filter(|texts| texts.len() <= MAX_ENTRIES);
        texts.map(List).ok_or_else(|| format!("it must be a list of at most {MAX_ENTRIES} strings"))
    }
}

// From names to texts, in order.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(try_from = "Map<String, Value>")]
#[schemars(with = "std::collections::BTreeMap<String, String>", !try_from, extend("maxProperties" = MAX_ENTRIES))]
pub struct Table(pub Vec<(String, String)>);

impl TryFrom<Map<String, Value>> for Table {
    type Error = String;

    fn try_from(given: Map<String, Value>) -> Result<Table, String> {
        let pairs: Option<Vec<_>> = given.into_iter().map(|(key, value)| Some((key, value.as_str()?.into()))).collect();
        let pairs = pairs.filter(|pairs| pairs.len() <= MAX_ENTRIES);
        pairs.map(Table).ok_or_else(|| format!("it must have at most {MAX_ENTRIES} values, each a string"))
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "u32")]
#[schemars(extend("maximum" = MOST))]
pub struct UpTo<const MOST: u32>(pub u32);

impl<const MOST: u32> TryFrom<u32> for UpTo<MOST> {
    type Error = String;

    fn try_from(count: u32) -> Result<Self, String> {
        if count <= MOST { Ok(UpTo(count)) } else { Err(format!("it must be an integer from 0 to {MOST}")) }
    }
}
