//! Whether a value is one that code can hold: the right shape, in range, and with its invariants, all the way down.

use dashu_int::IBig;

use super::machine::{Flow, Frame, Machine};
use super::{Evidence, Value};
use crate::ir::{GoalKind, Instance, IntType, Name, Program, Site, Type};

pub(crate) fn field_type(program: &Program, ty: &Type, variant: u32, field: usize) -> Option<Type> {
    match ty {
        Type::Tuple(parts) => parts.get(field).cloned(),
        Type::Data(name, arguments) => {
            Some(program.data(*name).variants.get(variant as usize)?.fields.get(field)?.ty.substitute(arguments))
        }
        _ => None,
    }
}

fn field_count(program: &Program, ty: &Type, variant: u32) -> Option<usize> {
    match ty {
        Type::Tuple(parts) => (variant == 0).then_some(parts.len()),
        Type::Data(name, _) => Some(program.data(*name).variants.get(variant as usize)?.fields.len()),
        _ => None,
    }
}

pub(crate) fn in_range(value: &IBig, ty: &Type) -> bool {
    match ty {
        Type::Int(ty) => ty.contains(value),
        Type::Param(_) => IntType::U8.contains(value),
        Type::Natural => *value >= IBig::ZERO,
        Type::Exact => true,
        Type::Bool
        | Type::Float
        | Type::Seq(_)
        | Type::Array(..)
        | Type::Str
        | Type::Map(..)
        | Type::Tuple(_)
        | Type::Data(..) => false,
    }
}

pub(crate) fn type_arguments(ty: &Type) -> &[Type] {
    if let Type::Data(_, arguments) = ty { arguments } else { &[] }
}

impl Machine<'_> {
    pub(crate) fn is_valid(&mut self, value: &Value, ty: &Type) -> Flow<bool> {
        self.nested(|machine| match (value, ty) {
            (Value::Bool(_), _) => Ok(*ty == Type::Bool),
            (Value::Int(_), _) if let Some((_, result)) = ty.as_spec_fn() => {
                Ok(machine.is_valid_closure(value, result))
            }
            (Value::Int(value), _) => Ok(in_range(value, ty)),
            (Value::Float(_), _) => Ok(*ty == Type::Float),
            (Value::Seq(elements), Type::Array(_, length)) if elements.len() != *length as usize => Ok(false),
            (Value::Seq(elements), _) => ty.element().map_or(Ok(false), |ty| machine.all_valid(elements.iter(), ty)),
            (Value::Map(entries), Type::Map(key, value)) => {
                Ok(machine.all_valid(entries.keys(), key)? && machine.all_valid(entries.values(), value)?)
            }
            (Value::Map(_), _) => Ok(false),
            (Value::Data(variant, _), _) => machine.is_valid_data(value, *variant, ty),
        })
    }

    fn all_valid<'v>(&mut self, values: impl Iterator<Item = &'v Value>, ty: &Type) -> Flow<bool> {
        for value in values {
            if !self.is_valid(value, ty)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_valid_data(&mut self, value: &Value, variant: u32, ty: &Type) -> Flow<bool> {
        if field_count(self.program, ty, variant) != Some(value.parts().len()) {
            return Ok(false);
        }
        for (position, field) in value.parts().iter().enumerate() {
            let Some(field_type) = field_type(self.program, ty, variant, position) else { return Ok(false) };
            if !self.is_valid(field, &field_type)? {
                return Ok(false);
            }
        }
        for &invariant in self.program.invariants(ty) {
            if !self.meets(invariant, value, ty)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(crate) fn meets(&mut self, invariant: Name, value: &Value, ty: &Type) -> Flow<bool> {
        let base = self.stack.len();
        self.stack.push(value.clone());
        let answer =
            self.run_spec(self.program.function(invariant), base, &Instance::new(invariant, type_arguments(ty)));
        self.stack.truncate(base);
        Ok(matches!(answer?, Value::Bool(true)))
    }

    /// Raises the goals of a struct that code has just built or changed.
    pub(crate) fn check_invariants(&mut self, value: &Value, ty: &Type, site: Site, frame: &Frame) -> Flow<()> {
        if frame.spec_mode {
            return Ok(());
        }
        self.program
            .invariants(ty)
            .iter()
            .try_for_each(|invariant| self.check_invariant(*invariant, (value, ty), site, frame))
    }

    pub(crate) fn check_invariant(
        &mut self,
        invariant: Name,
        (value, ty): (&Value, &Type),
        site: Site,
        frame: &Frame,
    ) -> Flow<()> {
        let ty = ty.substitute(frame.types);
        let truth = self.decide(|machine| machine.meets(invariant, value, &ty))?;
        if self.refutes(truth) {
            if self.causes.is_some() {
                self.note_false_invariant(&Instance::new(invariant, type_arguments(&ty)), value);
            }
            let evidence = Evidence::Invalid(value.clone(), ty);
            return Err(self.raise(GoalKind::TypeInvariant { invariant }, site, evidence, None, frame));
        }
        Ok(())
    }
}

/// Every value of a type's shape, if there are at most `limit`.
pub(crate) fn all_values(program: &Program, ty: &Type, limit: usize) -> Option<Vec<Value>> {
    /// Deeper than this, a type is taken to be recursive.
    const MAX_DEPTH: usize = 4;
    fn within(program: &Program, ty: &Type, limit: usize, depth: usize) -> Option<Vec<Value>> {
        let integers = |ty: IntType| {
            let count = usize::try_from(ty.span()).ok().filter(|count| *count <= limit && !ty.is_char())?;
            Some((0..count).map(move |step| ty.min() + step))
        };
        let values = match ty {
            Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Type::Int(ty) => integers(*ty)?.map(Value::int).collect(),
            Type::Param(_) => integers(IntType::U8)?.map(Value::int).collect(),
            Type::Tuple(_) | Type::Data(..) if depth < MAX_DEPTH => {
                let mut values = Vec::new();
                for (variant, fields) in (0..).zip(program.variants(ty)) {
                    let mut rows = vec![Vec::new()];
                    for field in &fields {
                        let column = within(program, field, limit / rows.len().max(1), depth + 1)?;
                        let extended = |row: &Vec<Value>, value: &Value| [row, std::slice::from_ref(value)].concat();
                        rows = rows.iter().flat_map(|row| column.iter().map(|value| extended(row, value))).collect();
                    }
                    values.extend(rows.into_iter().map(|row| Value::data(variant, row)));
                }
                values
            }
            _ => return None,
        };
        (values.len() <= limit).then_some(values)
    }
    within(program, ty, limit, 0)
}
