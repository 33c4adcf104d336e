//! Assertions with their proofs, and the hints that bring in facts.

use indexmap::IndexSet;

use super::{Checks, Executor, Flow};
use crate::ir::{
    BinaryOp, Clause, Domain, Expr, ExprKind, Function, GoalKind, Hint, Instance, Name, Quantifier, Site, Type,
};
use crate::vc::Reason;
use crate::vc::term::Term;

/// A generic lemma is broadcast at no more types than this.
const MAX_INSTANCES: usize = 8;

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    pub(super) fn assert(&mut self, clauses: &[Clause], by: Option<&Expr>) -> Term {
        if by.is_none() && !clauses.iter().any(|clause| clause.expr.has_steps()) {
            clauses.iter().for_each(|clause| self.check_clause(clause, GoalKind::Assertion));
            return self.theory.unit();
        }
        let (before, isolation) = (self.state.clone(), self.isolation.clone());
        let goes_on = match by.map(|by| (by, by.by_prover())) {
            Some((_, Some((requires, steps)))) => {
                requires.iter().for_each(|clause| self.check_clause(clause, GoalKind::Assertion));
                self.isolate(requires, clauses);
                steps.iter().all(|step| self.spec_value(step).is_some())
            }
            Some((by, None)) => self.spec_value(by).is_some(),
            None => true,
        };
        for clause in clauses.iter().filter(|_| goes_on) {
            self.show(&clause.expr, clause.site);
        }
        (self.state, self.isolation) = (before, isolation);
        for clause in clauses {
            let fact = self.read(&clause.expr.without_steps());
            self.learn(fact, Reason::Clause(clause.site));
        }
        self.theory.unit()
    }

    /// Raises the goals of a claim. Where it has steps inside, they are taken for any one value of its variables that
    /// meets its premise, so the state is then of no further use.
    fn show(&mut self, claim: &Expr, site: Site) -> Option<()> {
        let opens = matches!(self.checks, Checks::Proved) && claim.has_steps();
        let conclusion = match &claim.kind {
            ExprKind::Quantify { quantifier: Quantifier::Forall, variable, domain, body } if opens => {
                let range = match domain {
                    Domain::Range(lo, hi) => Some((self.spec_value(lo)?, self.spec_value(hi)?)),
                    Domain::Type | Domain::Wider(_) => None,
                };
                let ty = self.local_type(*variable);
                let any = self.theory.fresh(&ty);
                let guard = self.in_domain(any, &ty, domain, range);
                self.learn(guard, Reason::Types);
                self.state.set(*variable, any);
                body
            }
            ExprKind::Binary(BinaryOp::Implies, premise, conclusion) if opens => {
                let holds = self.spec_value(premise)?;
                self.learn(holds, Reason::Test(premise.site, true));
                conclusion
            }
            ExprKind::Block(parts) if opens && let Some((last, earlier)) = parts.split_last() => {
                earlier.iter().try_for_each(|step| self.spec_value(step).map(drop))?;
                last
            }
            _ => {
                let holds = self.spec_value(&claim.without_steps())?;
                self.check(GoalKind::Assertion, site, holds);
                return Some(());
            }
        };
        crate::threads::with_stack(|| self.show(conclusion, site))
    }

    /// In a spec function it only helps to show that the function ends, and its goals are real there.
    pub(super) fn ghost(&mut self, statement: &Expr) -> Flow {
        if !self.frame.function.is_spec() || matches!(self.checks, Checks::Proved) {
            let outer = std::mem::replace(&mut self.in_proof, true);
            let flow = self.spec_value(statement);
            self.in_proof = outer;
            flow?;
        }
        Some(self.theory.unit())
    }

    /// `Ghost(content)` in code. In Rust the content's type says that it is valid.
    pub(super) fn make_ghost(&mut self, expr: &Expr, content: &Expr) -> Flow {
        let (content, ty) = (self.spec_value(content)?, self.instantiate(&expr.ty));
        let ghost = self.construct(&ty, 0, &[content], expr.site);
        if !self.frame.function.is_rust() {
            let valid = self.theory.valid(ghost, &ty);
            self.check(GoalKind::Conforms, expr.site, valid);
        }
        Some(ghost)
    }

    pub(super) fn hint(&mut self, hint: Hint, site: Site) -> Term {
        match hint {
            _ if !matches!(self.checks, Checks::Proved) => {}
            Hint::Broadcast(name) => self.broadcast(name, site),
            Hint::Prover(_) => self.isolation = Some(Default::default()),
            Hint::Reveal(_) | Hint::Fuel(..) | Hint::Hide(_) => {}
        }
        self.theory.unit()
    }

    /// A lemma whose own proof could lean on this one is left out.
    fn broadcast(&mut self, first: Name, site: Site) {
        let (mut named, mut next) = (IndexSet::from([first]), 0);
        while let Some(&name) = named.get_index(next) {
            next += 1;
            if !self.theory.view.is_below(name) {
                continue;
            }
            let function = self.theory.function(name);
            if function.is_spec() {
                named.extend(
                    function.hints().filter_map(|it| if let Hint::Broadcast(it) = it { Some(it) } else { None }),
                );
                continue;
            }
            for instance in self.instances_in_use(function) {
                if self.theory.may_assume(&instance) {
                    let holds = self.theory.law(&instance);
                    self.learn(holds, Reason::Clause(site));
                }
            }
        }
    }

    /// The instances at which one of a lemma's parameters has a type that this function has.
    fn instances_in_use(&self, lemma: &Function) -> Vec<Instance> {
        if lemma.type_params.is_empty() || !lemma.bounds.is_empty() {
            return Vec::from_iter(lemma.bounds.is_empty().then(|| Instance::new(lemma.name, &[])));
        }
        let used: IndexSet<Type> = self.frame.function.nodes().map(|node| self.instantiate(&node.ty)).collect();
        let mut declared: Vec<&Type> = lemma.params.iter().map(|param| &lemma.local(param.local).ty).collect();
        declared.sort_by_key(|ty| matches!(ty, Type::Param(_)));
        let fitting = declared.into_iter().map(|declared| {
            let found = used.iter().filter_map(|ty| declared.arguments_for(ty));
            found.filter(|types| types.len() == lemma.type_params.len()).take(MAX_INSTANCES).collect::<Vec<_>>()
        });
        let best = fitting.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
        best.iter().map(|types| Instance::new(lemma.name, types)).collect()
    }
}
