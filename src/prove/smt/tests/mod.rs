//! Puts small queries to real workers.

mod bits;
mod floats;
mod horn;
mod models;
mod proofs;
mod random;
mod workers;

use dashu_int::IBig;

use super::Solvers;
use crate::prove::{Answer, Cancel, Reply, Request};
use crate::vc::term::{ModelValue, Query, Sort, SortInfo, Symbol, Term, Terms};

const BUDGET: u64 = 5_000_000;

/// The test harness takes `WORKER_ARGUMENT` for a filter, which selects this alone.
#[test]
#[ignore = "the entry point of the workers that unit tests start"]
fn __solver() {
    if std::env::args().nth(1).as_deref() == Some(super::WORKER_ARGUMENT) {
        super::worker_main();
    }
}

/// A query under construction.
#[derive(Default)]
struct Goal {
    terms: Terms,
    hypotheses: Vec<Term>,
}

impl std::ops::Deref for Goal {
    type Target = Terms;

    fn deref(&self) -> &Terms {
        &self.terms
    }
}

impl std::ops::DerefMut for Goal {
    fn deref_mut(&mut self) -> &mut Terms {
        &mut self.terms
    }
}

impl Goal {
    fn assume(&mut self, fact: Term) {
        self.hypotheses.push(fact);
    }

    fn assume_eq(&mut self, left: Term, right: Term) {
        let fact = self.eq(left, right);
        self.assume(fact);
    }

    fn assume_is(&mut self, term: Term, value: impl Into<IBig>) {
        let value = self.int(value);
        self.assume_eq(term, value);
    }

    fn ranged(&mut self, lo: impl Into<IBig>, hi: impl Into<IBig>) -> Term {
        let variable = self.fresh(Sort::Int);
        let range = self.between(lo, variable, hi);
        self.assume(range);
        variable
    }

    /// A sequence sort with its `len` and `at`. `element` is given the sort, for data that recurs through it.
    fn sequences(&mut self, element: impl FnOnce(&mut Terms, Sort) -> Sort) -> (Sort, Symbol, Symbol) {
        let index = self.sorts.len();
        let sort = self.declare_sort(SortInfo::Opaque);
        let element = element(&mut self.terms, sort);
        let (len, at) = (self.declare(vec![sort], Sort::Int), self.declare(vec![sort, Sort::Int], element));
        self.sorts[index] = SortInfo::Seq { element, len, at };
        let any = self.bound(0, sort);
        let length = self.apply(len, &[any]);
        let natural = self.non_negative(length);
        let axiom = self.forall(&[any], vec![[length].into()], natural);
        self.add_axiom(len, axiom);
        (sort, len, at)
    }

    fn query(&self, claim: Term) -> Query<'_> {
        Query { terms: &self.terms, hypotheses: &self.hypotheses, claim }
    }

    fn ask(&self, claim: Term, observe: &[Term]) -> Reply {
        Solvers::for_tests().solve(self.query(claim), &Request { rlimit: BUDGET, observe }, &Cancel::new())
    }

    #[track_caller]
    fn proves(&self, claim: Term) {
        assert_eq!(self.ask(claim, &[]).answer, Answer::Proved);
    }

    #[track_caller]
    fn counterexample(&self, claim: Term, observe: &[Term]) -> Vec<ModelValue> {
        match self.ask(claim, observe).answer {
            Answer::Unproved(Some(values)) => values,
            other => panic!("expected a model, not {other:?}"),
        }
    }

    /// Values that satisfy the hypotheses.
    #[track_caller]
    fn example(&mut self, observe: &[Term]) -> Vec<ModelValue> {
        let absurd = self.bool(false);
        self.counterexample(absurd, observe)
    }

    /// True, but far beyond any budget: more pigeons than holes.
    fn pigeonhole(&mut self) -> Term {
        let pigeons: Vec<Term> = (0..15).map(|_| self.ranged(1, 14)).collect();
        let pairs = pigeons.iter().enumerate().flat_map(|(index, a)| pigeons[..index].iter().map(move |b| (*a, *b)));
        let shared: Vec<Term> = pairs.map(|(a, b)| self.eq(a, b)).collect();
        self.or(&shared)
    }
}

fn int(value: impl Into<IBig>) -> ModelValue {
    ModelValue::Int(value.into())
}
