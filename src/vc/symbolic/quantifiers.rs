//! Quantifiers and counts. A check inside one becomes a single goal, for every value of the variable.

use super::state::Entry;
use super::{Checks, Executor, Flow};
use crate::ir::{Breadth, Domain, Expr, Local, Obligation, Quantifier};
use crate::vc::term::{Sort, Term};

/// A constant range up to this long is written out.
const MAX_EXPANSION: u8 = 12;

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    pub(super) fn quantify(&mut self, quantifier: Quantifier, local: Local, domain: &Domain, body: &Expr) -> Flow {
        let range = match domain {
            Domain::Range(lo, hi) => Some((self.spec_value(lo)?, self.spec_value(hi)?)),
            Domain::Type | Domain::Wider(_) => None,
        };
        let ty = self.local_type(local);

        let sort = self.theory.sort(&ty);
        let variable = self.theory.enter_quantifier(sort);
        let guard = self.in_domain(variable, &ty, domain, range);
        let (holds, checks) = self.under_binder(local, variable, guard, body);
        self.theory.leave_quantifier();
        self.demand_for_every(&[variable], checks);

        let flip = |executor: &mut Self, term| {
            if quantifier == Quantifier::Forall { term } else { executor.theory.terms.not(term) }
        };
        let claim = flip(self, holds);
        let everywhere = match range.and_then(|(lo, hi)| self.few_values(lo, hi)) {
            Some(values) => {
                let terms = &mut self.theory.terms;
                let each: Vec<Term> =
                    values.iter().map(|value| terms.substitute(claim, &[(variable, *value)])).collect();
                terms.and(&each)
            }
            None => {
                let guarded = self.theory.terms.implies(guard, claim);
                self.theory.forall(variable, guarded)
            }
        };
        Some(flip(self, everywhere))
    }

    /// That a quantifier over `range`, or else over `ty`, speaks of this value.
    pub(super) fn in_domain(
        &mut self,
        variable: Term,
        ty: &crate::ir::Type,
        domain: &Domain,
        range: Option<(Term, Term)>,
    ) -> Term {
        match range {
            Some((lo, hi)) => {
                let parts = [self.theory.terms.le(lo, variable), self.theory.terms.lt(variable, hi)];
                self.theory.terms.and(&parts)
            }
            None => self.theory.valid_as(variable, ty, self.breadth_of(domain)),
        }
    }

    pub(super) fn breadth_of(&self, domain: &Domain) -> Breadth {
        match domain {
            Domain::Wider(breadth) => *breadth,
            _ if self.frame.function.is_rust() => Breadth::AnyLength,
            Domain::Range(..) | Domain::Type => Breadth::Held,
        }
    }

    fn few_values(&mut self, lo: Term, hi: Term) -> Option<Vec<Term>> {
        let terms = &mut self.theory.terms;
        let gap = terms.constant_gap(lo, hi).filter(|_| terms.is_ground(lo))?;
        let count = u8::try_from(gap.max(0.into())).ok().filter(|count| *count <= MAX_EXPANSION)?;
        Some((0..count).map(|step| terms.offset(lo, step)).collect())
    }

    pub(super) fn count(&mut self, sequence: &Expr, local: Local, predicate: &Expr) -> Flow {
        let sequence = self.spec_value(sequence)?;
        if !self.checks.are_off() {
            let index = self.theory.enter_quantifier(Sort::Int);
            let (inside, element) = (self.theory.inside(sequence, index), self.theory.at(sequence, index));
            let (_, checks) = self.under_binder(local, element, inside, predicate);
            self.theory.leave_quantifier();
            self.demand_for_every(&[index], checks);
        }
        let sort = self.theory.sort(&self.local_type(local));
        let element = self.theory.enter_quantifier(sort);
        self.state.set(local, element);
        let accepts = self.read(predicate);
        let count = self.theory.count(sequence, element, accepts);
        self.theory.leave_quantifier();
        Some(count)
    }

    /// The value of `body` with `local` bound, and the checks in it, each under `guard`.
    pub(super) fn under_binder(
        &mut self,
        local: Local,
        value: Term,
        guard: Term,
        body: &Expr,
    ) -> (Term, Vec<(Obligation, Term)>) {
        let outer = self.state.clone();
        self.state.set(local, value);
        self.state.trail.push(Entry::Branch(guard));
        let inner = match self.checks {
            Checks::Ignored | Checks::Stated | Checks::Assumed => Checks::Ignored,
            Checks::Proved | Checks::Collected { .. } => {
                Checks::Collected { since: outer.trail.len(), found: Vec::new() }
            }
        };
        let (holds, inner) = self.with_checks(inner, |executor| executor.spec_value(body));
        self.state = outer;
        let checks = if let Checks::Collected { found, .. } = inner { found } else { Vec::new() };
        (holds.expect("a quantifier's body cannot jump"), checks)
    }

    pub(super) fn demand_for_every(&mut self, variables: &[Term], checks: Vec<(Obligation, Term)>) {
        for (obligation, claim) in checks {
            let everywhere = self.theory.terms.forall(variables, Vec::new(), claim);
            self.demand(obligation, everywhere);
        }
    }
}
