//! Looks at a state that the solver accepts, and adds what it overlooks: axioms, instances of quantifiers, facts
//! about products, and equalities between arguments. All that is added is valid, so no choice here can give a false proof.

mod patterns;
mod products;
mod quantifiers;
mod state;

use rustc_hash::FxHashSet;

use super::Fallback;
use super::encode::{Derived, Encoder};
use super::solver::Node;
use crate::vc::term::Query;
use quantifiers::Quantifiers;
use state::State;

/// Linear facts can approach a product for ever, so they get this many turns.
const PRODUCT_ROUNDS: u32 = 10;

pub struct Refiner<'a> {
    /// Until its axioms are added, which most goals never need.
    query: Option<Query<'a>>,
    quantifiers: Quantifiers,
    compared: FxHashSet<(Node, Node)>,
    product_rounds: u32,
}

impl<'a> Refiner<'a> {
    pub fn new(query: Query<'a>) -> Self {
        Self {
            query: Some(query),
            quantifiers: Quantifiers::default(),
            compared: FxHashSet::default(),
            product_rounds: 0,
        }
    }

    /// Restarts the solver with more to go on, or says why there is nothing more.
    pub fn refine(&mut self, encoder: &mut Encoder) -> Result<(), Fallback> {
        let state = State::of(&mut encoder.solver);
        let mut pairs = state.coinciding_arguments(&encoder.solver);
        pairs.retain(|pair| self.compared.insert(*pair));
        let lemmas = if self.product_rounds < PRODUCT_ROUNDS { products::broken_lemmas(encoder) } else { Vec::new() };
        self.product_rounds += u32::from(!lemmas.is_empty());
        let is_settled = self.query.is_none() && pairs.is_empty() && lemmas.is_empty();
        let instances = self.quantifiers.instances(encoder, &state, is_settled);
        if is_settled && instances.is_empty() {
            return Err(self.obstacle(encoder));
        }
        encoder.solver.restart();
        for axiom in self.query.take().iter().flat_map(Query::axioms) {
            encoder.assume(axiom, true);
        }
        for (left, right) in pairs {
            let equation = encoder.equal(left, right);
            encoder.solver.split(equation);
        }
        for lemma in lemmas {
            encoder.add_lemma(&lemma.conditions.iter().collect::<Vec<_>>(), &lemma.consequence);
        }
        self.quantifiers.add(encoder, instances);
        Ok(())
    }

    /// What the final state may have got wrong.
    fn obstacle(&self, encoder: &Encoder) -> Fallback {
        let is_bits = |derived: &Derived| matches!(derived, Derived::Bits { .. } | Derived::PowerOfTwo { .. });
        if encoder.solver.steps_left() == 0 {
            Fallback::Budget
        } else if encoder.derived.iter().any(is_bits) {
            Fallback::Bits
        } else if products::any_wrong(encoder) {
            Fallback::Nonlinear
        } else if !encoder.solver.is_integral() {
            Fallback::Budget
        } else if encoder.quantified.iter().any(|quantified| encoder.solver.truth(quantified.lit) == Some(true)) {
            Fallback::Quantifiers
        } else {
            Fallback::Unproved
        }
    }
}
