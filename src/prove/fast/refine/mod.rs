//! Looks at a state that the solver accepts, and adds what it overlooks: axioms, instances of quantifiers, facts
//! about products, and equalities between arguments. All that is added is valid, so no choice here can give a false proof.

mod evaluate;
mod matching;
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
/// Most products are beside the point, so while there is more to do they get one round in this many.
const PRODUCT_PERIOD: u32 = 4;

pub struct Refiner<'a> {
    /// Until its axioms are added, which most goals never need.
    query: Option<Query<'a>>,
    quantifiers: Quantifiers,
    compared: FxHashSet<(Node, Node)>,
    rounds: u32,
    product_rounds: u32,
}

impl<'a> Refiner<'a> {
    pub fn new(query: Query<'a>) -> Self {
        Self {
            query: Some(query),
            quantifiers: Quantifiers::default(),
            compared: FxHashSet::default(),
            rounds: 0,
            product_rounds: 0,
        }
    }

    /// Restarts the solver with more to go on, or says why there is nothing more.
    pub fn refine(&mut self, encoder: &mut Encoder) -> Result<(), Fallback> {
        if let Some(query) = self.query.take() {
            encoder.solver.restart();
            self.quantifiers.axioms = query.axioms();
            self.quantifiers.axioms.iter().for_each(|axiom| encoder.assume(*axiom, true));
            self.quantifiers.add(encoder, Vec::new());
            return Ok(());
        }
        let mut state = State::of(&mut encoder.solver);
        let mut pairs = std::mem::take(&mut state.coinciding_arguments);
        pairs.retain(|pair| self.compared.insert(*pair));
        let mut instances = self.quantifiers.instances(encoder, &state);
        self.rounds += 1;
        let is_due = instances.is_empty() && pairs.is_empty() || self.rounds.is_multiple_of(PRODUCT_PERIOD);
        let mut lemmas = Vec::new();
        if is_due && self.product_rounds < PRODUCT_ROUNDS {
            lemmas = products::broken_lemmas(encoder, &state);
            self.product_rounds += u32::from(!lemmas.is_empty());
        }
        if instances.is_empty() && pairs.is_empty() && lemmas.is_empty() {
            instances = self.quantifiers.last_resort(encoder, &state);
            if instances.is_empty() {
                return Err(self.obstacle(encoder));
            }
        }
        encoder.solver.restart();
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
