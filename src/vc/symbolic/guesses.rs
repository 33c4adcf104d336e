//! Invariants under trial. Each is assumed behind a switch, so that one set of goals serves for every subset of them.

use super::{Checks, Executor};
use crate::ir::{Clause, ExprKind};
use crate::vc::term::{Sort, Term};
use crate::vc::{Guess, Scope};

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    pub(super) fn is_guess(&self, clause: &Clause) -> bool {
        self.scope == Scope::Guessing && clause.inferred
    }

    /// That the guess is well defined and true, so that it can be written whatever comes before it.
    pub(super) fn guess_claim(&mut self, clause: &Clause) -> Term {
        let (holds, _) = self.guess(clause);
        let (state, collecting) =
            (self.state.clone(), Checks::Collected { since: self.state.trail.len(), found: Vec::new() });
        let (_, checks) = self.with_checks(collecting, |executor| executor.spec_value(&clause.expr));
        self.state = state;
        let found = if let Checks::Collected { found, .. } = checks { found } else { Vec::new() };
        let parts: Vec<Term> = found.into_iter().map(|(_, defined)| defined).chain([holds]).collect();
        self.theory.terms.and(&parts)
    }

    pub(super) fn switched(&mut self, clause: &Clause) -> Term {
        let (holds, guess) = self.guess(clause);
        self.theory.terms.or(&[guess.off, holds])
    }

    fn guess(&mut self, clause: &Clause) -> (Term, Guess) {
        let related: Option<Vec<Term>> = match &clause.expr.kind {
            ExprKind::Construct(_, parts) => Some(parts.iter().map(|part| self.read(part)).collect()),
            _ => None,
        };
        let terms = &mut self.theory.terms;
        let guess = *self.guesses.entry(clause.site).or_insert_with(|| {
            let sorts: Option<Vec<Sort>> =
                related.as_ref().map(|parts| parts.iter().map(|part| terms.sort(*part)).collect());
            Guess { off: terms.fresh(Sort::Bool), relation: sorts.map(|sorts| terms.declare(sorts, Sort::Bool)) }
        });
        match guess.relation.zip(related) {
            Some((relation, parts)) => (terms.apply(relation, &parts), guess),
            None => (self.read(&clause.expr), guess),
        }
    }
}
