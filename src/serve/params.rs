//! A method's parameters, declared once: for checking a call, and for the JSON Schema that describes it.

use serde_json::{Map, Value, json};

use super::rpc::{Error, Outcome};

/// The most entries in a list or a table.
const MAX_ENTRIES: usize = 256;

#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    Flag,
    /// From 0 to this.
    Count(u64),
    OneOf(&'static [&'static str]),
    /// Of texts; a single text stands for a list of one.
    List,
    /// From names to texts.
    Table,
}

#[derive(Clone, Copy)]
pub struct Param {
    pub name: &'static str,
    shape: Shape,
    is_required: bool,
    about: &'static str,
}

pub const fn required(name: &'static str, shape: Shape, about: &'static str) -> Param {
    Param { name, shape, is_required: true, about }
}

pub const fn optional(name: &'static str, shape: Shape, about: &'static str) -> Param {
    Param { name, shape, is_required: false, about }
}

impl Shape {
    /// The error says what would fit.
    fn admit(self, value: &Value) -> Result<(), String> {
        let (fits, wanted) = match self {
            Shape::Text => (value.is_string(), "a string".into()),
            Shape::Flag => (value.is_boolean(), "true or false".into()),
            Shape::Count(most) => {
                (value.as_u64().is_some_and(|count| count <= most), format!("an integer from 0 to {most}"))
            }
            Shape::OneOf(words) => (words.iter().any(|word| value == word), format!("one of {}", words.join(", "))),
            Shape::List => (
                value.is_string()
                    || value.as_array().is_some_and(|all| all.len() <= MAX_ENTRIES && all.iter().all(Value::is_string)),
                format!("a list of at most {MAX_ENTRIES} strings"),
            ),
            Shape::Table => (
                value.as_object().is_some_and(|all| all.len() <= MAX_ENTRIES && all.values().all(Value::is_string)),
                format!("an object with at most {MAX_ENTRIES} values, each a string"),
            ),
        };
        if fits { Ok(()) } else { Err(wanted) }
    }

    fn schema(self) -> Value {
        match self {
            Shape::Text => json!({"type": "string"}),
            Shape::Flag => json!({"type": "boolean"}),
            Shape::Count(most) => json!({"type": "integer", "minimum": 0, "maximum": most}),
            Shape::OneOf(words) => json!({"type": "string", "enum": words}),
            Shape::List => json!({"type": "array", "items": {"type": "string"}, "maxItems": MAX_ENTRIES}),
            Shape::Table => json!({"type": "object", "additionalProperties": {"type": "string"}}),
        }
    }
}

pub fn schema(params: &[Param]) -> Value {
    let property = |param: &Param| {
        let mut schema = param.shape.schema();
        schema["description"] = param.about.into();
        (param.name.to_owned(), schema)
    };
    let required: Vec<&str> = params.iter().filter(|param| param.is_required).map(|param| param.name).collect();
    let properties: Map<String, Value> = params.iter().map(property).collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// A call's parameters, once they are known to fit. A null counts as left out.
pub struct Arguments<'a>(&'a Value);

impl<'a> Arguments<'a> {
    pub fn of(method: &str, params: &[Param], given: &'a Value) -> Outcome<Arguments<'a>> {
        let refuse = |why: String| Error::new(Error::INVALID_PARAMS, why);
        let takes = || match &params.iter().map(|param| format!("`{}`", param.name)).collect::<Vec<_>>()[..] {
            [] => format!("`{method}` takes no parameters"),
            names => format!("`{method}` takes {}", names.join(", ")),
        };
        if !given.is_null() && !given.is_object() && *given != json!([]) {
            return Err(refuse(format!("parameters are given by name, in an object; {}", takes())));
        }
        let mut names = given.as_object().into_iter().flat_map(Map::keys);
        if let Some(name) = names.find(|name| params.iter().all(|param| param.name != *name)) {
            return Err(refuse(format!("there is no parameter `{name:.64}`; {}", takes())));
        }
        for Param { name, shape, is_required, about } in params {
            match &given[name] {
                Value::Null if *is_required => return Err(refuse(format!("`{method}` needs `{name}`: {about}"))),
                Value::Null => {}
                value => shape.admit(value).map_err(|wanted| refuse(format!("`{name}` must be {wanted}")))?,
            }
        }
        Ok(Arguments(given))
    }

    /// Of a required parameter.
    pub fn text(&self, name: &str) -> String {
        self.optional(name).unwrap_or_default()
    }

    pub fn optional(&self, name: &str) -> Option<String> {
        self.0[name].as_str().map(String::from)
    }

    pub fn flag(&self, name: &str) -> bool {
        self.0[name] == true
    }

    pub fn count(&self, name: &str) -> Option<u64> {
        self.0[name].as_u64()
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        let all = self.0[name].as_array().map_or(std::slice::from_ref(&self.0[name]), Vec::as_slice);
        all.iter().filter_map(|each| each.as_str().map(String::from)).collect()
    }

    pub fn table(&self, name: &str) -> Vec<(String, String)> {
        let all = self.0[name].as_object().into_iter().flatten();
        all.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.into()))).collect()
    }
}
