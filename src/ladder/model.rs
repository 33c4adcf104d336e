//! A solver's model as values of the language: guesses for the interpreter to try, and the state of an open goal.

use dashu_int::IBig;

use crate::eval::Value;
use crate::ir::{Program, Site, Type};
use crate::vc::term::{ModelValue, Sort, SortInfo, Term, Terms};
use crate::vc::{Case, Observed, Subject};

#[derive(Clone, Default)]
pub struct Model(pub Vec<(Subject, Value)>);

impl Model {
    pub fn inputs(&self) -> Vec<Value> {
        self.0
            .iter()
            .filter(|(subject, _)| matches!(subject, Subject::Input(_)))
            .map(|(_, value)| value.clone())
            .collect()
    }

    pub fn call_results(&self) -> Vec<(Site, Value)> {
        let result = |(subject, value): &(Subject, Value)| match subject {
            Subject::Call(site) => Some((*site, value.clone())),
            Subject::Input(_) | Subject::Loop(..) | Subject::Trial(..) => None,
        };
        self.0.iter().filter_map(result).collect()
    }
}

pub fn read(program: &Program, observed: &[Observed], values: Option<Vec<ModelValue>>) -> Model {
    let pairs = observed.iter().zip(values.unwrap_or_default());
    Model(pairs.map(|(observed, value)| (observed.subject, convert(program, &value, &observed.ty))).collect())
}

/// Parts that the goal never looked at can be anything in a model, so they are brought into their types.
fn convert(program: &Program, value: &ModelValue, ty: &Type) -> Value {
    match (value, ty) {
        (ModelValue::Float(value), Type::Float) => Value::Float(*value),
        (ModelValue::Bool(value), Type::Bool) => Value::Bool(*value),
        (ModelValue::Int(value), Type::Int(int)) if int.contains(value) => Value::Int(value.clone()),
        (ModelValue::Int(value), Type::Exact | Type::Natural) => Value::Int(value.clone()),
        (ModelValue::Opaque(number), Type::Param(_)) => Value::int(*number as u8),
        (ModelValue::Seq(elements), Type::Array(_, length)) if elements.len() != *length as usize => {
            Value::zero(program, ty)
        }
        (ModelValue::Seq(elements), _) if let Some(element) = ty.element() => {
            Value::sequence(elements.iter().map(|value| convert(program, value, element)).collect())
        }
        (ModelValue::Map(entries), Type::Map(key, stored)) => {
            Value::map(entries.iter().map(|(k, v)| (convert(program, k, key), convert(program, v, stored))).collect())
        }
        (ModelValue::Data(variant, fields), _) if let Some(types) = program.variants(ty).get(*variant as usize) => {
            Value::data(*variant, fields.iter().zip(types).map(|(field, ty)| convert(program, field, ty)).collect())
        }
        _ => Value::zero(program, ty),
    }
}

/// The same case, with every observed collection and, if a limit is given, every integer kept small.
pub fn narrowed(terms: &mut Terms, case: &Case, longest: u32, largest: Option<u32>) -> Case {
    let arrays = case
        .observed
        .iter()
        .filter_map(|observed| if let Type::Array(_, length) = observed.ty { Some(length) } else { None });
    let longest = arrays.fold(longest, u32::max);
    let mut narrow = Case { observed: case.observed.clone(), ..Case::new(case.hypotheses.clone(), case.claim) };
    let mut pending: Vec<(Term, u32)> = case.observed.iter().map(|observed| (observed.term, 0)).collect();
    while let Some((term, depth)) = pending.pop() {
        match (terms.sort(term), terms.sort_info(terms.sort(term)).cloned()) {
            (Sort::Int, _) => {
                narrow.hypotheses.extend(largest.map(|most| terms.between(-IBig::from(most), term, most)))
            }
            (_, Some(SortInfo::Seq { len, at, .. })) if depth < 2 => {
                let len = terms.apply(len, &[term]);
                narrow.hypotheses.push(terms.between(0, len, longest));
                // Naming each element makes the solver apply what it knows of them all.
                for index in 0..longest.min(8) {
                    let index = terms.int(index);
                    let element = terms.apply(at, &[term, index]);
                    let stand_in = terms.fresh(terms.sort(element));
                    narrow.hypotheses.push(terms.eq(element, stand_in));
                    pending.push((element, depth + 1));
                }
            }
            (_, Some(SortInfo::Data(variants))) if depth < 2 => {
                for (variant, fields) in (0..).zip(&variants) {
                    pending
                        .extend((0..fields.len() as u32).map(|field| (terms.field(term, variant, field), depth + 1)));
                }
            }
            _ => {}
        }
    }
    narrow
}
