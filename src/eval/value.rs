//! The values that programs compute. A clone shares storage, and a change copies only what is shared.
//! A value can be as deep as a long list, so whatever recurses on one grows the stack as it goes.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use dashu_int::IBig;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Sequence;
use crate::ir::{Name, Program, Type};
use crate::threads::with_stack;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Value {
    Bool(bool),
    Int(IBig),
    Float(crate::ir::Float),
    /// A slice, a `Vec` or a string.
    Seq(Sequence),
    Map(Arc<BTreeMap<Value, Value>>),
    /// A variant and its fields. A tuple or a struct is variant 0.
    Data(u32, Fields),
}

impl Value {
    pub const UNIT: Value = Value::Data(0, Fields(None));

    pub fn int(value: impl Into<IBig>) -> Value {
        Value::Int(value.into())
    }

    pub fn sequence(elements: Vec<Value>) -> Value {
        Value::Seq(elements.into())
    }

    pub fn text(bytes: &[u8]) -> Value {
        Value::sequence(bytes.iter().map(|byte| Value::int(*byte)).collect())
    }

    pub fn map(entries: Vec<(Value, Value)>) -> Value {
        Value::Map(Arc::new(entries.into_iter().collect()))
    }

    pub fn data(variant: u32, fields: Vec<Value>) -> Value {
        Value::Data(variant, Fields((!fields.is_empty()).then(|| fields.into())))
    }

    /// Zero, false, empty, or the first variant that has a finite value. It may break the type's invariant.
    pub fn zero(program: &Program, ty: &Type) -> Value {
        zero_outside(program, ty, &mut Vec::new()).unwrap_or(Value::UNIT)
    }

    pub fn as_int(&self) -> Option<&IBig> {
        if let Value::Int(value) = self { Some(value) } else { None }
    }

    /// The content of a string.
    pub fn as_bytes(&self) -> Option<Vec<u8>> {
        let Value::Seq(elements) = self else { return None };
        elements.iter().map(|element| u8::try_from(element.as_int()?).ok()).collect()
    }

    /// The elements of a sequence or the fields of a data value.
    pub fn parts(&self) -> &[Value] {
        match self {
            Value::Seq(elements) => elements,
            Value::Data(_, fields) => fields,
            Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Map(_) => &[],
        }
    }

    pub(crate) fn parts_mut(&mut self) -> &mut [Value] {
        match self {
            Value::Seq(elements) => elements.elements_mut(),
            Value::Data(_, Fields(Some(fields))) => Arc::make_mut(fields),
            Value::Data(_, Fields(None)) | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Map(_) => &mut [],
        }
    }

    /// This value and all inside it, parents first. Sharing can make them exponentially many.
    pub fn descendants(&self) -> impl Iterator<Item = &Value> {
        let mut first = Some(self);
        let mut pending: Vec<std::slice::Iter<Value>> = Vec::new();
        std::iter::from_fn(move || {
            let next = first.take().or_else(|| {
                loop {
                    match pending.last_mut()?.next() {
                        Some(next) => return Some(next),
                        None => pending.pop(),
                    };
                }
            })?;
            if let Value::Map(entries) = next {
                let parts = entries.iter().rev().flat_map(|(key, value)| [value, key]);
                pending.extend(parts.map(|part| std::slice::from_ref(part).iter()));
            } else if !next.parts().is_empty() {
                pending.push(next.parts().iter());
            }
            Some(next)
        })
    }

    pub(crate) fn take(&mut self) -> Value {
        std::mem::replace(self, Value::UNIT)
    }
}

fn zero_outside(program: &Program, ty: &Type, enclosing: &mut Vec<(Name, Arc<[Type]>)>) -> Option<Value> {
    let fields_of = |types: &[Type], enclosing: &mut Vec<_>| -> Option<Vec<Value>> {
        types.iter().map(|field| zero_outside(program, field, enclosing)).collect()
    };
    match ty {
        Type::Bool => Some(Value::Bool(false)),
        Type::Float => Some(Value::Float(crate::ir::Float::new(0.0))),
        Type::Int(_) | Type::Exact | Type::Natural | Type::Param(_) => Some(Value::Int(IBig::ZERO)),
        Type::Seq(_) | Type::Str => Some(Value::sequence(Vec::new())),
        Type::Array(_, 0) => Some(Value::sequence(Vec::new())),
        Type::Array(element, length) => {
            Some(Value::sequence(vec![zero_outside(program, element, enclosing)?; *length as usize]))
        }
        Type::Map(..) => Some(Value::map(Vec::new())),
        Type::Tuple(parts) => Some(Value::data(0, fields_of(parts, enclosing)?)),
        Type::Data(name, arguments) => {
            let instance = (*name, arguments.clone());
            if enclosing.contains(&instance) {
                return None;
            }
            enclosing.push(instance);
            let zero = (0..)
                .zip(program.variants(ty))
                .find_map(|(variant, fields)| Some(Value::data(variant, fields_of(&fields, enclosing)?)));
            enclosing.pop();
            zero
        }
    }
}

#[derive(Clone)]
pub struct Fields(Option<Arc<[Value]>>);

impl Deref for Fields {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl Drop for Fields {
    #[inline]
    fn drop(&mut self) {
        if self.0.as_ref().is_some_and(|fields| Arc::strong_count(fields) == 1) {
            with_stack(|| self.0 = None);
        }
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = with_stack(|| Vec::<Value>::deserialize(deserializer))?;
        Ok(Fields((!fields.is_empty()).then(|| fields.into())))
    }
}

/// Compares, hashes and prints a list of values by its content.
macro_rules! by_content {
    ($list:ty) => {
        impl PartialEq for $list {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq::<[Value]>(&**self, &**other) || with_stack(|| **self == **other)
            }
        }

        impl Eq for $list {}

        impl PartialOrd for $list {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl Ord for $list {
            fn cmp(&self, other: &Self) -> Ordering {
                with_stack(|| (**self).cmp(&**other))
            }
        }

        impl Hash for $list {
            fn hash<H: Hasher>(&self, state: &mut H) {
                with_stack(|| (**self).hash(state));
            }
        }

        impl std::fmt::Debug for $list {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                with_stack(|| (**self).fmt(f))
            }
        }

        impl Serialize for $list {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                with_stack(|| (**self).serialize(serializer))
            }
        }
    };
}

by_content!(Fields);
by_content!(Sequence);
