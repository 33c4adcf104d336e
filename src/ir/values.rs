//! Function values. Each has a data type of its own, which holds what it captured and is named after the generated
//! function that runs it. A parameter that takes one has a type parameter, and an abstract function for its contract.

use std::sync::{Arc, LazyLock};

use serde::Serialize;
use ustr::Ustr;

use super::{DataType, Field, Function, Local, Name, Site, Type, Variant, VariantShape};

/// Of the module in the name of a function value.
const VALUE_PREFIX: &str = "\0value ";

/// Of the abstract function through which a parameter is called. It takes the value, the call's arguments and then
/// the `extras`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Forward {
    /// The receiver's parameter, and the type parameter that is its type.
    pub param: Local,
    pub slot: u16,
    pub arity: usize,
    /// The receiver's other parameters that the contract mentions.
    pub extras: Vec<Local>,
}

/// A function value among the arguments of a call. It has `subsumption` goals at two sites.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Passed {
    pub call: Site,
    /// The callee's abstract function for the parameter.
    pub contract: Name,
    pub ty: Type,
    /// That it runs without a fault wherever the callee may call it.
    pub admits: Site,
    /// That it then gives what the contract promises.
    pub keeps: Site,
    /// All that the callee's effect parameters stand for, if the call names them.
    pub named_effects: Option<Vec<super::Effect>>,
    /// The effects known at the call that cover, or are a part of, one that the callee denies.
    pub denied: Vec<super::Effect>,
}

impl Name {
    /// For the function value with this number in `owner`; `text` is what messages call it.
    pub fn of_value(owner: Name, number: usize, text: &str) -> Name {
        Name { module: format!("{VALUE_PREFIX}{number} of {owner} in {}", owner.module).into(), item: text.into() }
    }

    pub fn is_function_value(self) -> bool {
        self.module.starts_with(VALUE_PREFIX)
    }
}

impl Type {
    /// The type of a function value: its arguments are the tuple of what it captured, and then its function's own.
    pub fn of_value(name: Name, captured: Type, type_params: usize) -> Type {
        Type::Data(name, [captured].into_iter().chain((0..type_params as u16).map(Type::Param)).collect())
    }

    /// The function that runs a value of this type, which it takes first, with its type arguments.
    pub fn runner(&self) -> Option<(Name, Vec<Type>)> {
        match self {
            Type::Data(name, args) if name.is_function_value() => Some((*name, args[1..].to_vec())),
            _ => None,
        }
    }
}

impl DataType {
    /// What the types of all function values are like, but for the name.
    pub fn of_values() -> &'static Arc<DataType> {
        static SHARED: LazyLock<Arc<DataType>> = LazyLock::new(|| {
            let field = Field { name: "what it captured".into(), ty: Type::Param(0), boxed: false };
            let variants = vec![Variant { name: "function".into(), shape: VariantShape::Record, fields: vec![field] }];
            let name = Name { module: Ustr::default(), item: "function".into() };
            Arc::new(DataType {
                name,
                type_params: Vec::new(),
                is_struct: true,
                sealed: true,
                unique: false,
                derived: Default::default(),
                token: None,
                variants,
                invariants: Vec::new(),
            })
        });
        &SHARED
    }
}

impl Function {
    pub fn passed_at(&self, call: Site) -> impl Iterator<Item = &Passed> {
        self.ties.passed.iter().filter(move |passed| passed.call == call)
    }

    /// The function value that a goal at `site` is about.
    pub fn passed_with(&self, site: Site) -> Option<&Passed> {
        self.ties.passed.iter().find(|passed| passed.admits == site || passed.keeps == site)
    }
}
