//! Types as the three meanings see them. References and `Box` are gone, since values behave as values.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ustr::Ustr;

use super::{IntType, Name};

/// No sequence, string or map that a program holds is longer.
pub const MAX_LENGTH: i64 = i64::MAX;

/// No array type is longer.
pub const MAX_ARRAY_LENGTH: u32 = 1 << 20;

/// In code, a value is always *valid* for its type: integers are in range, lengths are at most `MAX_LENGTH`,
/// and invariants hold, all the way down. In contracts a type gives only a value's shape.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Bool,
    Int(IntType),
    /// An integer of any size: the result of arithmetic in a contract.
    Exact,
    /// A spec function's unsigned parameter.
    Natural,
    Float,
    /// A slice or a `Vec`.
    Seq(Arc<Type>),
    /// A sequence of `u8` that prints as text.
    Str,
    Map(Arc<Type>, Arc<Type>),
    Tuple(Arc<[Type]>),
    /// A struct or an enum, with its type arguments.
    Data(Name, Arc<[Type]>),
    /// The type parameter at this position of the enclosing function or data type.
    Param(u16),
    /// A sequence that is valid only with this length.
    Array(Arc<Type>, u32),
}

impl Type {
    /// In Rust, where ghost values take no room either. `variants` gives the types of the fields of each.
    pub fn may_have_no_size(&self, variants: &dyn Fn(&Type) -> Vec<Vec<Type>>) -> bool {
        match self {
            Type::Param(_) | Type::Exact | Type::Natural => true,
            Type::Array(element, length) => *length == 0 || element.may_have_no_size(variants),
            Type::Data(name, _) if name.item == "Ghost" => true,
            Type::Tuple(_) | Type::Data(..) => match &variants(self)[..] {
                [] => true,
                [fields] => fields.iter().all(|field| field.may_have_no_size(variants)),
                _ => false,
            },
            _ => false,
        }
    }

    pub const U8: Type = Type::Int(IntType::U8);
    pub const U64: Type = Type::Int(IntType::U64);
    pub const CHAR: Type = Type::Int(IntType::CHAR);

    pub fn unit() -> Type {
        Type::Tuple(Arc::default())
    }

    /// What a function with this many type parameters gives to a callee that has the same.
    pub fn parameters(count: usize) -> Vec<Type> {
        (0..count as u16).map(Type::Param).collect()
    }

    pub fn is_unit(&self) -> bool {
        matches!(self, Type::Tuple(parts) if parts.is_empty())
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Type::Int(_) | Type::Exact | Type::Natural)
    }

    /// The slice for an array, and any other type as it is.
    pub fn without_length(&self) -> Type {
        if let Type::Array(element, _) = self { Type::Seq(element.clone()) } else { self.clone() }
    }

    /// The element type of a sequence or a string.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::Seq(element) | Type::Array(element, _) => Some(element),
            Type::Str => Some(&Type::U8),
            _ => None,
        }
    }

    /// The types written inside this one; not a data type's fields.
    pub fn arguments(&self) -> Vec<&Type> {
        match self {
            Type::Bool | Type::Int(_) | Type::Exact | Type::Natural | Type::Float | Type::Str | Type::Param(_) => {
                Vec::new()
            }
            Type::Seq(element) | Type::Array(element, _) => vec![element],
            Type::Map(key, value) => vec![key, value],
            Type::Tuple(parts) | Type::Data(_, parts) => parts.iter().collect(),
        }
    }

    /// Puts `arguments` for the type parameters. With none, the type stays generic.
    pub fn substitute(&self, arguments: &[Type]) -> Type {
        if arguments.is_empty() {
            return self.clone();
        }
        let each = |parts: &[Type]| parts.iter().map(|part| part.substitute(arguments)).collect();
        match self {
            Type::Bool | Type::Int(_) | Type::Exact | Type::Natural | Type::Float | Type::Str => self.clone(),
            Type::Param(position) => arguments[usize::from(*position)].clone(),
            Type::Seq(element) => Type::Seq(element.substitute(arguments).into()),
            Type::Array(element, length) => Type::Array(element.substitute(arguments).into(), *length),
            Type::Map(key, value) => Type::Map(key.substitute(arguments).into(), value.substitute(arguments).into()),
            Type::Tuple(parts) => Type::Tuple(each(parts)),
            Type::Data(name, parts) => Type::Data(*name, each(parts)),
        }
    }
}

/// A struct (one variant, named after it) or an enum. The checker admits only types that have a finite value
/// and finitely many instances.
#[derive(Clone, Debug, Serialize)]
pub struct DataType {
    pub name: Name,
    pub type_params: Vec<Ustr>,
    pub is_struct: bool,
    pub sealed: bool,
    /// Its values move, and are never copied.
    pub unique: bool,
    pub derived: Derived,
    pub token: Option<Token>,
    pub variants: Vec<Variant>,
    /// A generated spec function for each conjunct of `inv`: it takes the value and has the type's type parameters.
    pub invariants: Vec<Name>,
}

/// What `#[derive(…)]` gives a type that it would not have anyway.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Derived {
    pub order: bool,
    pub default: bool,
}

impl DataType {
    /// An enum with nothing but its variants.
    pub fn choice(name: Name, variants: Vec<Variant>) -> DataType {
        let (type_params, is_struct, sealed, unique, derived, token, invariants) = Default::default();
        DataType { name, type_params, is_struct, sealed, unique, derived, token, variants, invariants }
    }
}

/// What it takes to make the token of a `prop`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Token {
    /// Proving the type's invariants.
    Claim,
    /// Being this function.
    Door(Name),
}

#[derive(Clone, Debug, Serialize)]
pub struct Variant {
    pub name: Ustr,
    pub shape: VariantShape,
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum VariantShape {
    Unit,
    Tuple,
    Record,
}

#[derive(Clone, Debug, Serialize)]
pub struct Field {
    pub name: Ustr,
    pub ty: Type,
    /// Written as a `Box`, so its literal needs `Box::new`.
    pub boxed: bool,
}
