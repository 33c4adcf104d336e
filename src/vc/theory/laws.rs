//! What is known of a trait's methods: their laws, and the bodies of the implementations that are formulas.

use super::{Instance, Theory};
use crate::ir::Function;
use crate::vc::symbolic::{Reading, Unfolding};
use crate::vc::term::{Symbol, Term};

impl Theory<'_> {
    /// That a law holds for all values of its variables at which it is defined.
    pub fn law(&mut self, law: &Function, type_args: &[crate::ir::Type]) -> Term {
        let variables: Vec<Term> = (law.params.iter())
            .map(|param| {
                let sort = self.sort(&law.local(param.local).ty.substitute(type_args));
                self.variable(sort)
            })
            .collect();
        let claim = Reading::new(law, type_args, &variables).law(self);
        self.triggered(&variables, claim)
    }

    /// The result of a pure function value. It depends on no contract, since each is proved only for one passing.
    pub(super) fn apply_value(&mut self, contract: &Function, instance: &Instance, args: &[Term], slot: u16) -> Term {
        let ty = instance.type_args.get(usize::from(slot)).cloned().unwrap_or(crate::ir::Type::Param(slot));
        if let Some((name, type_args)) = ty.runner() {
            return self.apply_symbol(&Instance { name, type_args }, args, 0);
        }
        let result = self.sort(&contract.result_type().substitute(&instance.type_args));
        self.operation(super::Role::Applied(ty), args, result, |theory, symbol, _| {
            theory.define_congruence(symbol, symbol)
        })
    }

    /// Says that `call`, an application of `symbol`, has the value of the implementation's body where that is defined.
    pub(super) fn define_by_body(&mut self, instance: &Instance, symbol: Symbol, call: Term, args: &[Term]) {
        let function = self.function(instance.name);
        if self.program.is_formula(function) {
            let reading = Reading::new(function, &instance.type_args, args);
            let (admitted, Unfolding { defined, value, .. }) = (reading.admits(self), reading.body(self));
            let definition = self.terms.eq(call, value);
            self.axiom(symbol, &[&[call]], &[admitted, defined], definition);
        }
    }
}
