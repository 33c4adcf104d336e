//! The library's lemmas about sequences, sets and multisets that a proof has without calling them.

use std::borrow::Cow;

use super::{Theory, shape};
use crate::ir::{Instance, Type};
use crate::vc::symbolic::Reading;
use crate::vc::term::{Symbol, Term};

/// Contracts mix integers of all widths, so `filter` on bytes must be the same function as on `int`s.
pub fn by_shape(instance: &Instance) -> Cow<'_, Instance> {
    if instance.name.is_parametric() && instance.evidence.is_empty() {
        return Cow::Owned(Instance::new(instance.name, &Vec::from_iter(instance.type_args.iter().map(shape))));
    }
    Cow::Borrowed(instance)
}

impl Theory<'_> {
    /// `symbol` is the function that they are about, with no unfolding left.
    pub(super) fn state_routine_lemmas(&mut self, about: &Instance, symbol: Symbol) {
        for lemma in self.view.routine_lemmas(about.name) {
            let call = lemma.triggering_calls().find(|call| call.callee == about.name).expect("it is about that");
            let [own, given] = [&call.type_args, &about.type_args].map(|types| Type::Tuple(types[..].into()));
            let Some(types) = own.arguments_for(&given) else { continue };
            let variables = self.variables(lemma, &types);
            let reading = Reading::new(lemma, &Instance::new(lemma.name, &types), &variables).with_fuel(about.name, 0);
            let terms = |trigger: &[_]| trigger.iter().map(|part| reading.value(self, part)).collect();
            let triggers: Vec<Box<[Term]>> = lemma.triggers().map(terms).collect();
            let claim = reading.statement(self);
            let axiom = self.terms.forall(&variables, triggers, claim);
            // A function that is revealed may be written out, and then there is nothing to mention.
            if variables.is_empty() || self.has_a_trigger(axiom) {
                self.terms.add_axiom(symbol, axiom);
            }
        }
    }

    fn has_a_trigger(&self, axiom: Term) -> bool {
        matches!(&self.terms.node(axiom).op, crate::vc::term::Op::Forall { triggers, .. } if !triggers.is_empty())
    }
}
