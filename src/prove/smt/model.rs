//! Reads values out of a Z3 model, led by their sorts. Runs in the worker.

use std::collections::HashMap;

use dashu_int::IBig;
use dashu_int::ops::BitTest;
use indexmap::IndexSet;
use z3::ast::{Ast, BV, Dynamic, Int};
use z3::{FuncDecl, Model};

use super::protocol::{Problem, Shape, ShapeId, Theory};
use super::script::variant_of;
use crate::vc::term::ModelValue;

const LONGEST_SEQUENCE: usize = 4096;
const DEEPEST: usize = 64;
/// Of the parts of one observed value.
const MOST_PARTS: usize = 50_000;

pub fn read(model: &Model, problem: &Problem, observed: &[Dynamic]) -> Vec<ModelValue> {
    let functions = model.iter().map(|function| (function.name(), function)).collect();
    let mut reader =
        Reader { model, problem, functions: &functions, opaque: IndexSet::new(), enclosing: Vec::new(), parts: 0 };
    let read_one = |(term, shape): (&Dynamic, &ShapeId)| {
        reader.parts = 0;
        reader.value(model.eval(term, true), *shape)
    };
    observed.iter().zip(&problem.observed).map(read_one).collect()
}

struct Reader<'a> {
    model: &'a Model,
    problem: &'a Problem,
    functions: &'a HashMap<String, FuncDecl>,
    opaque: IndexSet<Dynamic>,
    /// The values being read. A model may make a sequence contain itself.
    enclosing: Vec<Dynamic>,
    parts: usize,
}

impl<'a> Reader<'a> {
    fn value(&mut self, value: Option<Dynamic>, shape: ShapeId) -> ModelValue {
        self.parts += 1;
        let within_limits = self.parts <= MOST_PARTS && self.enclosing.len() < DEEPEST;
        let Some(value) = value.filter(|value| within_limits && !self.enclosing.contains(value)) else {
            return ModelValue::Unknown;
        };
        self.enclosing.push(value.clone());
        let read = match &self.problem.shapes[shape] {
            Shape::Bool => truth(&value).map(ModelValue::Bool),
            Shape::Int => integer(&value).map(ModelValue::Int),
            Shape::Float => super::floats::read(&value.to_string()).map(ModelValue::Float),
            Shape::Opaque => Some(ModelValue::Opaque(self.opaque.insert_full(value).0 as u32)),
            Shape::Seq { element, len, at } => self.sequence(&value, *element, self.function(len), self.function(at)),
            Shape::Map { key, value: held, has, get } => {
                Some(self.map(&value, (*key, *held), self.function(has), self.function(get)))
            }
            Shape::Data(variants) => self.data(&value, variants),
        };
        self.enclosing.pop();
        read.unwrap_or(ModelValue::Unknown)
    }

    /// `None` if the model leaves the function free.
    fn function(&self, name: &Option<String>) -> Option<&'a FuncDecl> {
        self.functions.get(name.as_ref()?)
    }

    fn call(&self, function: Option<&FuncDecl>, args: &[&dyn Ast]) -> Option<Dynamic> {
        self.model.eval(&function?.apply(args), true)
    }

    fn sequence(
        &mut self,
        sequence: &Dynamic,
        element: ShapeId,
        len: Option<&FuncDecl>,
        at: Option<&FuncDecl>,
    ) -> Option<ModelValue> {
        let length = self.call(len, &[sequence]);
        let code_width = length.as_ref().and_then(Dynamic::as_bv).map_or(0, |code| code.get_size());
        let length = length.map_or(Some(IBig::ZERO), |length| integer(&length))?;
        let length = usize::try_from(length).ok().filter(|length| *length <= LONGEST_SEQUENCE)?;
        if self.parts + length > MOST_PARTS {
            return None;
        }
        let read_element = |index: u64| {
            let index: Dynamic = match self.problem.theory {
                Theory::Integers | Theory::Linear | Theory::Witnesses | Theory::Floats | Theory::Horn(_) => {
                    Int::from_u64(index).into()
                }
                Theory::BitVectors => BV::from_u64(index, code_width).into(),
            };
            self.value(self.call(at, &[sequence, &index]), element)
        };
        Some(ModelValue::Seq((0..length as u64).map(read_element).collect()))
    }

    /// Holds just the keys that the query, or an instance of one of its quantifiers, finds in it.
    fn map(
        &mut self,
        map: &Dynamic,
        (key_shape, value_shape): (ShapeId, ShapeId),
        has: Option<&FuncDecl>,
        get: Option<&FuncDecl>,
    ) -> ModelValue {
        let asked = has.and_then(|has| self.model.get_func_interp(has)).map(|table| table.get_entries());
        let mut entries = Vec::new();
        for entry in asked.unwrap_or_default() {
            if let [owner, key] = &entry.get_args()[..]
                && owner == map
                && truth(&entry.get_value()) == Some(true)
            {
                let value = self.call(get, &[map, key]);
                entries.push((self.value(Some(key.clone()), key_shape), self.value(value, value_shape)));
            }
        }
        ModelValue::Map(entries)
    }

    fn data(&mut self, value: &Dynamic, variants: &[Vec<ShapeId>]) -> Option<ModelValue> {
        let variant = variant_of(&value.safe_decl().ok()?.name())?;
        let fields = value.children().into_iter().zip(variants.get(variant as usize)?);
        Some(ModelValue::Data(variant, fields.map(|(field, shape)| self.value(Some(field), *shape)).collect()))
    }
}

fn truth(value: &Dynamic) -> Option<bool> {
    value.as_bool()?.as_bool()
}

pub(super) fn integer(value: &Dynamic) -> Option<IBig> {
    if let Some(small) = value.as_int().and_then(|value| value.as_i64()) {
        return Some(small.into());
    }
    let text = value.to_string();
    if let Some(digits) = text.strip_prefix("#x") {
        let code = IBig::from_str_radix(digits, 16).ok()?;
        let width = 4 * digits.len();
        Some(if code.bit(width - 1) { code - (IBig::ONE << width) } else { code })
    } else {
        text.replace(['(', ')', ' ', '\n'], "").parse().ok()
    }
}
