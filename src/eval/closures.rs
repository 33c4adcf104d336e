//! Values of a `spec_fn`. An input is a table with a default. A closure is its number among those that the run has made.

use std::sync::Arc;

use dashu_int::IBig;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Value;
use super::collections::position_below;
use super::machine::{Flow, Frame, Machine, Stop};
use crate::ir::{Expr, ExprKind, Instance, Local, Type};

#[derive(Default)]
pub(crate) struct Closures {
    made: IndexSet<Arc<Closure>, FxBuildHasher>,
    /// By the address of its node.
    codes: FxHashMap<usize, Arc<Code>>,
    /// The run has made or called a function, so a value may hold one.
    pub are_in_use: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct Closure {
    code: usize,
    /// The function in which it is written.
    owner: Instance,
    captured: Vec<Value>,
}

struct Code {
    variable: Local,
    body: Expr,
    /// Where its captures stand in a frame.
    slots: Vec<usize>,
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn make_closure(&mut self, expr: &Expr, variable: Local, body: &Expr, frame: &Frame) -> Flow<Value> {
        let address = std::ptr::from_ref(expr).addr();
        let code = self.closures.codes.entry(address).or_insert_with(|| {
            let first_values = body.descendants().filter_map(|node| match node.kind {
                ExprKind::Old(local) => Some(frame.function.locals.len() + local.index()),
                _ => None,
            });
            let slots = expr.captures().into_iter().map(Local::index).chain(first_values).collect();
            Arc::new(Code { variable, body: body.clone(), slots })
        });
        let captured: Vec<Value> = code.slots.iter().map(|slot| self.stack[frame.base + slot].clone()).collect();
        captured.iter().try_for_each(|value| self.weigh(value).map(drop))?;
        let owner =
            Instance { name: frame.function.name, type_args: frame.types.to_vec(), evidence: frame.evidence.to_vec() };
        self.closures.are_in_use = true;
        Ok(Value::int(self.closures.made.insert_full(Arc::new(Closure { code: address, owner, captured })).0))
    }

    /// Where a closure is undefined it gives zero, on which no counterexample may rest.
    pub(super) fn call_closure(&mut self, function: &Value, arguments: Value) -> Flow<Value> {
        self.closures.are_in_use = true;
        if let [Value::Map(table), otherwise] = function.parts() {
            return Ok(table.get(&arguments).unwrap_or(otherwise).clone());
        }
        let number = position_below(function, self.closures.made.len()).ok_or_else(|| self.ill_typed())?;
        let Closure { code, owner, captured } = &*self.closures.made[number].clone();
        let (code, function, base) = (self.closures.codes[code].clone(), self.callee(owner.name), self.stack.len());
        let (types, evidence) = (&owner.type_args[..], &owner.evidence[..]);
        let frame = Frame {
            function,
            base,
            types,
            evidence,
            spec_mode: true,
            annotated: false,
            measure: None,
            effects_before: 0,
        };
        let is_negative = |(ty, value): (&Type, &Value)| *ty == Type::Natural && value.as_int() < Some(&IBig::ZERO);
        self.doubt |= function.local(code.variable).ty.arguments().into_iter().zip(arguments.parts()).any(is_negative);
        self.charge(function.locals.len() / 8)?;
        self.stack.resize(frame.first_values().end, Value::UNIT);
        code.slots.iter().zip(captured).for_each(|(slot, value)| self.stack[base + slot] = value.clone());
        self.stack[frame.slot(code.variable)] = arguments;
        let result = self.eval(&code.body, &frame);
        self.stack.truncate(base);
        match result {
            Err(Stop::Fault) if self.forgives_fault(function) => {
                self.doubt = true;
                Ok(Value::zero(self.program, &code.body.ty.substitute(types)))
            }
            result => result,
        }
    }

    /// No run can tell whether all of a closure's results are of their type.
    pub(super) fn is_valid_closure(&mut self, closure: &Value, result: &Type) -> bool {
        self.doubt |= !matches!(result, Type::Bool | Type::Exact);
        position_below(closure, self.closures.made.len()).is_some()
    }

    /// Two functions that differ as values may still agree everywhere.
    #[cold]
    pub(super) fn doubt_difference(&mut self, ty: &Type, left: &Value, right: &Value) {
        let holds_functions = || crate::validate::find_data(self.program, ty, |data| data.name.is_spec_fn()).is_some();
        self.doubt |= left != right && holds_functions();
    }
}
