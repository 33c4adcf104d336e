//! Wording for function values: the goals of passing one, and the inputs that are functions.

use super::{Named, Wording};
use crate::eval::{Counterexample, Fault, Value, literal};
use crate::ir::{Function, Passed, Site};

impl<'a> Wording<'a> {
    /// Whether the `subsumption` goal at `site` is that a generic callee is proved for the impls that it is handed.
    pub(super) fn hands_impls(&self, site: Site) -> bool {
        self.function.find(site).is_some_and(|node| node.as_call().is_some())
    }

    fn contract_of(&self, passed: &Passed) -> &'a Function {
        self.program.function(passed.contract)
    }

    /// What must hold of a function value. None if the goal is about an `impl`'s method instead.
    pub(super) fn subsumption(&self, site: Site) -> Option<String> {
        let (passed, source) = (self.function.passed_with(site)?, self.source(site));
        let (contract, name) = (self.contract_of(passed), passed.contract);
        let clauses = if site == passed.keeps { &contract.ensures } else { &contract.requires };
        let clauses =
            clauses.iter().map(|clause| self.quote(contract.span(clause.site))).collect::<Vec<_>>().join(" && ");
        Some(match site == passed.keeps {
            true => format!("{source} gives {clauses}, as `{name}` must"),
            false if clauses.is_empty() => format!("{source} can be called wherever `{name}` is"),
            false => format!("{source} can be called whenever {clauses}"),
        })
    }

    pub(super) fn mend_subsumption(&self, site: Site) -> Option<String> {
        let passed = self.function.passed_with(site)?;
        Some(match site == passed.keeps {
            true => format!(
                "pass a function that promises this, or narrow the arguments with a `requires` in `contract({})`",
                passed.contract
            ),
            false => format!(
                "pass a function that asks less, or add what this one needs as a `requires` in `contract({})`",
                passed.contract
            ),
        })
    }

    pub(super) fn fault_within(&self, fault: &Fault) -> String {
        let inner = Wording { function: self.program.function(fault.function), ..*self };
        let what = if fault.function.is_function_value() { "when it is called" } else { "of its result" };
        format!("{what}, {}", inner.fault(fault))
    }

    /// An argument or the result of a call of a function value, in an open goal's state.
    pub(super) fn trial(&self, site: Site, position: u16, value: &Value) -> Option<Named> {
        let contract = self.contract_of(self.function.passed_with(site)?);
        let (name, local) = match usize::from(position) {
            at if at < contract.ties.forward.as_ref()?.arity => (format!("arg{at}"), &contract.locals[at + 1]),
            _ => ("result".into(), contract.local(contract.result)),
        };
        Some((format!("{}'s {name}", contract.name), literal(self.program, value, &local.ty)))
    }

    /// The inputs of a counterexample. One that is a function is a closure, if a constant one gives the same run.
    pub fn given(&self, counterexample: &Counterexample) -> Vec<Named> {
        let mut inputs = self.inputs(counterexample.inputs());
        for contract in self.function.ties.parameters.iter().map(|name| self.program.function(*name)) {
            let Some(forward) = &contract.ties.forward else { continue };
            let mut answers = counterexample.choices().iter().filter(|choice| choice.callee == contract.name);
            let answer = match answers.next() {
                Some(first) if answers.all(|next| next.value == first.value) => {
                    literal(self.program, &first.value, &first.ty)
                }
                _ => "…".into(),
            };
            inputs[forward.param.index()].1 = format!("|{}| {answer}", vec!["_"; forward.arity].join(", "));
        }
        inputs
    }

    pub fn failing_call(&self, counterexample: &Counterexample) -> String {
        match self.machine() {
            Some(machine) => machine.call_text(counterexample.inputs()),
            None => self.call_with(&self.given(counterexample)),
        }
    }

    pub(super) fn call_with(&self, inputs: &[Named]) -> String {
        // The abstract function of a parameter takes the value first, and other parameters last.
        let shown = self.function.ties.forward.as_ref().map_or(inputs, |forward| &inputs[1..=forward.arity]);
        let literals: Vec<&str> = shown.iter().map(|(_, literal)| literal.as_str()).collect();
        format!("{}({})", self.function.name, literals.join(", "))
    }
}
