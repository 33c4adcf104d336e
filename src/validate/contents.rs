//! What a value of a type can hold, at any depth. Every marker bound is a question about that.

use rustc_hash::FxHashSet;

use super::Items;
use crate::ir::{DataType, Name, Type};

#[derive(Default)]
pub struct Contents<'a> {
    pub data: Vec<&'a DataType>,
    /// The enclosing function's type parameters.
    pub params: Vec<u16>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channels {
    Entered,
    /// A channel copies whatever it carries, since each element leaves it only once. So does a `Ghost`.
    Skipped,
}

pub fn contents<'a>(items: &'a dyn Items, ty: &Type, channels: Channels) -> Contents<'a> {
    let (mut found, mut seen) = (Contents::default(), FxHashSet::default());
    if matches!(ty, Type::Bool | Type::Int(_) | Type::Exact | Type::Str) || ty.is_unit() {
        return found;
    }
    // A field's type parameters are its own type's, whose arguments are looked at anyway.
    let mut pending = vec![(ty, false)];
    while let Some((ty, is_field)) = pending.pop() {
        match ty {
            Type::Param(position) if !is_field => found.params.push(*position),
            Type::Data(name, _)
                if channels == Channels::Skipped && (*name == Name::prelude("chan") || name.is_ghost()) =>
            {
                continue;
            }
            // Its other arguments are those of the function that made it.
            Type::Data(name, arguments) if name.is_function_value() => {
                pending.push((&arguments[0], is_field));
                continue;
            }
            Type::Data(name, _) if let Some(data) = items.data(*name).filter(|_| seen.insert(*name)) => {
                found.data.push(data);
                pending.extend(data.variants.iter().flat_map(|variant| &variant.fields).map(|field| (&field.ty, true)));
            }
            _ => {}
        }
        pending.extend(ty.arguments().into_iter().map(|inner| (inner, is_field)));
    }
    found
}

/// The first data type that a value of `ty` can hold, and that passes `test`.
pub fn find_data(items: &dyn Items, ty: &Type, test: impl Fn(&DataType) -> bool) -> Option<Name> {
    contents(items, ty, Channels::Entered).data.into_iter().find(|data| test(data)).map(|data| data.name)
}

/// Whether a value of `ty` holds one that moves, if values of the type parameters `moving` do.
pub fn moves(items: &dyn Items, ty: &Type, moving: &[u16]) -> bool {
    let Contents { data, params } = contents(items, ty, Channels::Skipped);
    data.iter().any(|data| data.unique) || params.iter().any(|param| moving.contains(param))
}

/// The type of a field of a data type's variant, or of a tuple.
pub fn field_type(items: &dyn Items, ty: &Type, (variant, field): (u32, u32)) -> Type {
    match ty {
        Type::Data(name, arguments) if let Some(data) = items.data(*name) => {
            data.variants[variant as usize].fields[field as usize].ty.substitute(arguments)
        }
        _ => ty.arguments()[field as usize].clone(),
    }
}

/// Each value that a place lies in, outermost first, by its type.
pub fn enclosing_types(items: &dyn Items, function: &crate::ir::Function, place: &crate::ir::Place) -> Vec<Type> {
    let mut ty = function.local(place.root).ty.clone();
    let each = place.steps.iter().map(|step| {
        let inner = match step {
            crate::ir::Step::Field(field) => field_type(items, &ty, (0, *field)),
            crate::ir::Step::Payload(variant, field) => field_type(items, &ty, (*variant, *field)),
            crate::ir::Step::Index(..) => ty.element().unwrap_or(&ty).clone(),
            crate::ir::Step::Range(..) => ty.clone(),
            crate::ir::Step::Key(..) => ty.arguments()[1].clone(),
        };
        std::mem::replace(&mut ty, inner)
    });
    each.collect()
}
