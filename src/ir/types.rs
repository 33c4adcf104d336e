//! Types as the three meanings see them. References and `Box` are gone, since values behave as values.

use std::fmt;
use std::sync::Arc;

use dashu_int::IBig;
use serde::{Deserialize, Serialize};
use ustr::Ustr;

use super::Name;

/// No sequence, string or map that a program holds is longer.
pub const MAX_LENGTH: i64 = i64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct IntType {
    pub signed: bool,
    pub bits: u8,
}

impl IntType {
    pub const U8: IntType = IntType { signed: false, bits: 8 };
    pub const U64: IntType = IntType { signed: false, bits: 64 };
    pub const I64: IntType = IntType { signed: true, bits: 64 };

    pub fn min(self) -> i128 {
        if self.signed { -(1 << (self.bits - 1)) } else { 0 }
    }

    pub fn max(self) -> i128 {
        (1 << (self.bits - u8::from(self.signed))) - 1
    }

    pub fn contains(self, value: &IBig) -> bool {
        i128::try_from(value).is_ok_and(|value| self.min() <= value && value <= self.max())
    }

    pub fn includes(self, other: IntType) -> bool {
        self.min() <= other.min() && other.max() <= self.max()
    }

    /// What `as` gives: the value of this type with the same low bits.
    pub fn wrap(self, value: &IBig) -> IBig {
        let min = IBig::from(self.min());
        ((value - &min) & IBig::from(self.max() - self.min())) + min
    }
}

impl fmt::Display for IntType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.signed { 'i' } else { 'u' }, self.bits)
    }
}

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
}

impl Type {
    pub const U8: Type = Type::Int(IntType::U8);
    pub const U64: Type = Type::Int(IntType::U64);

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

    /// The element type of a sequence or a string.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::Seq(element) => Some(element),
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
            Type::Seq(element) => vec![element],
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
    pub token: Option<Token>,
    pub variants: Vec<Variant>,
    /// A generated spec function for each conjunct of `inv`: it takes the value and has the type's type parameters.
    pub invariants: Vec<Name>,
}

impl DataType {
    /// An enum with nothing but its variants.
    pub fn choice(name: Name, variants: Vec<Variant>) -> DataType {
        let (type_params, is_struct, sealed, unique, token, invariants) = Default::default();
        DataType { name, type_params, is_struct, sealed, unique, token, variants, invariants }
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
