//! What may be assumed of other items, for all arguments: laws, contracts and the bodies that are formulas.
//! Nothing here is written by hand. Each fact is `Reading::statement`, and the view says whether it may be had.

use super::{Role, Theory};
use crate::ir::{Breadth, Function, FunctionKind, Instance, Type};
use crate::vc::symbolic::{Reading, Unfolding};
use crate::vc::term::{Sort, Symbol, Term};

impl Theory<'_> {
    /// The values of its parameters' types for which a function is proved.
    pub fn takes(&self, function: &Function) -> Breadth {
        let is_lemma = function.kind == FunctionKind::Lemma && !function.is_law();
        let general = self.knowledge.general.get(&function.name).filter(|_| is_lemma);
        general.copied().unwrap_or_else(|| self.totality(function).takes)
    }

    /// That a run of code on these arguments returns. Only a call in code makes it known, unless every run does.
    pub fn returns(&mut self, instance: &Instance, args: &[Term]) -> Term {
        let totality = self.totality(self.function(instance.name));
        let stops = if self.are_total(&instance.evidence) { totality.itself } else { totality.at_worst };
        match stops.exhausts || stops.overflows && self.traps {
            true => self.operation(Role::Returns(instance.clone()), args, Sort::Bool, |_, _, _| {}),
            false => self.terms.bool(true),
        }
    }

    /// A variable for each parameter.
    pub(super) fn variables(&mut self, function: &Function, type_args: &[Type]) -> Vec<Term> {
        let each = function.params.iter().map(|param| {
            let sort = self.sort(&function.local(param.local).ty.substitute(type_args));
            self.variable(sort)
        });
        each.collect()
    }

    pub fn law(&mut self, instance: &Instance) -> Term {
        let law = self.view.callee(instance.name);
        let variables = self.variables(law, &instance.type_args);
        let claim = Reading::new(law, instance, &variables).statement(self);
        self.triggered(&variables, claim)
    }

    /// The result of a pure function value. It depends on no contract, since each is proved only for one passing.
    pub(super) fn apply_value(&mut self, contract: &Function, instance: &Instance, args: &[Term], slot: u16) -> Term {
        if let Some(closure) = self.view.resolve(instance) {
            return self.apply_symbol(&closure, args, 0);
        }
        let result = self.sort(&contract.result_type().substitute(&instance.type_args));
        let role = Role::Applied(instance.type_args[usize::from(slot)].clone());
        self.operation(role, args, result, |theory, symbol, _| theory.define_congruence(symbol, symbol))
    }

    /// What is known of code in a contract: its body if that is a formula, and what was proved of it.
    pub(super) fn define_code(&mut self, instance: &Instance, symbol: Symbol, args: &[Term]) {
        let function = self.function(instance.name);
        if function.is_spec() || instance.name == self.subject.name || self.view.is_in_cycle(instance.name) {
            return;
        }
        let call = self.terms.apply(symbol, args);
        let reading = Reading::new(function, instance, args);
        if self.view.is_formula(instance.name) {
            let (admitted, Unfolding { defined, value, .. }) = (reading.admits(self), reading.body(self));
            let definition = self.terms.eq(call, value);
            self.axiom(symbol, &[&[call]], &[admitted, defined], definition);
        }
        // A closure has no verdict of its own: its body is proved only for the calls that one receiver makes.
        let is_proved = !instance.name.is_function_value() && self.may_assume(instance);
        if is_proved || self.view.is_bound_method(instance) && self.keeps_contracts(instance) {
            let (returns, statement) = (self.returns(instance, args), reading.returning(call).statement(self));
            self.axiom(symbol, &[&[call]], &[returns], statement);
        }
    }
}
