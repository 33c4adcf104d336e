//! The value of an instance in the current state, read without adding anything to the solver.
//! It only orders the instances, so a wrong value costs time and nothing else.

use dashu_int::IBig;
use dashu_int::ops::{DivEuclid, RemEuclid};
use rustc_hash::FxHashMap;

use super::state::{State, Value};
use crate::prove::fast::encode::Encoder;
use crate::prove::fast::solver::{Head, Node};
use crate::vc::term::{Op, Term};

/// A body is read as a tree, and no further than this many terms.
const MAX_VISITS: usize = 300;

pub struct Evaluator<'a> {
    encoder: &'a Encoder<'a>,
    state: &'a State,
    closed: FxHashMap<Term, Option<Value>>,
    bindings: Vec<(u32, Node)>,
    visits_left: usize,
    pub steps: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(encoder: &'a Encoder<'a>, state: &'a State) -> Self {
        Self { encoder, state, closed: FxHashMap::default(), bindings: Vec::new(), visits_left: 0, steps: 0 }
    }

    /// None if it depends on a term that the state lacks.
    pub fn instance(&mut self, body: Term, bindings: impl Iterator<Item = (u32, Node)>) -> Option<bool> {
        self.bindings.clear();
        self.bindings.extend(bindings);
        self.visits_left = MAX_VISITS;
        let holds = self.truth(body);
        self.steps += MAX_VISITS - self.visits_left;
        holds
    }

    fn truth(&mut self, formula: Term) -> Option<bool> {
        let value = self.value(formula)?;
        [true, false].into_iter().find(|holds| value == Value::truth(*holds))
    }

    fn integer(&mut self, term: Term) -> Option<IBig> {
        if let Value::Int(value) = self.value(term)? { Some(value) } else { None }
    }

    fn value(&mut self, term: Term) -> Option<Value> {
        self.visits_left = self.visits_left.checked_sub(1)?;
        if !self.encoder.terms.is_ground(term) {
            return self.compute(term);
        }
        if let Some(known) = self.closed.get(&term) {
            return known.clone();
        }
        let value = self.state.value_if_relevant(self.encoder.closed_node(term)).or_else(|| self.compute(term));
        self.closed.insert(term, value.clone());
        value
    }

    fn compute(&mut self, term: Term) -> Option<Value> {
        let terms = self.encoder.terms;
        let source = terms.node(term);
        let args = &*source.args;
        Some(match &source.op {
            Op::Bool(value) => Value::truth(*value),
            Op::Int(value) => Value::Int(value.clone()),
            Op::Bound(number) => {
                self.state.value(&self.encoder.solver, self.bindings.iter().find(|(own, _)| own == number)?.1)
            }
            Op::Not => Value::truth(!self.truth(args[0])?),
            Op::And | Op::Or => {
                let (decisive, mut is_known) = (source.op == Op::Or, true);
                for part in args {
                    match self.truth(*part) {
                        Some(holds) if holds == decisive => return Some(Value::truth(decisive)),
                        holds => is_known &= holds.is_some(),
                    }
                }
                is_known.then(|| Value::truth(!decisive))?
            }
            Op::Ite => {
                let holds = self.truth(args[0])?;
                self.value(args[if holds { 1 } else { 2 }])?
            }
            Op::Eq => Value::truth(self.value(args[0])? == self.value(args[1])?),
            Op::Le => Value::truth(self.integer(args[0])? <= self.integer(args[1])?),
            Op::Add => Value::Int(args.iter().map(|arg| self.integer(*arg)).sum::<Option<IBig>>()?),
            Op::Mul if let Some(factor) = terms.as_int(args[0]) => Value::Int(factor * self.integer(args[1])?),
            Op::Div | Op::Mod if let Some(divisor) = terms.as_int(args[1]).filter(|divisor| !divisor.is_zero()) => {
                let dividend = self.integer(args[0])?;
                Value::Int(match source.op {
                    Op::Div => dividend.div_euclid(divisor),
                    _ => dividend.rem_euclid(divisor).into(),
                })
            }
            _ => {
                let head = Head::of(terms, term)?;
                let arguments = args.iter().map(|arg| self.value(*arg)).collect::<Option<Vec<_>>>()?;
                self.state.value(&self.encoder.solver, self.state.application(head, &arguments)?)
            }
        })
    }
}
