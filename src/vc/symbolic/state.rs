//! What is known at one point of a run, and how the states of several ways there become one.

use crate::ir::{Function, Local};
use crate::vc::term::{Op, Term, Terms};
use crate::vc::{Case, Observed, Reason};

#[derive(Clone, PartialEq)]
pub enum Entry {
    /// A condition that this way took and the other ways did not.
    Branch(Term),
    /// Holds given the branches before it.
    Fact(Term),
    Seen(Observed),
}

#[derive(Clone)]
pub struct State {
    pub locals: Vec<Option<Term>>,
    pub trail: Vec<Entry>,
}

impl State {
    pub fn new(function: &Function, args: &[Term]) -> State {
        let mut locals: Vec<Option<Term>> = args.iter().copied().map(Some).collect();
        locals.resize(function.locals.len(), None);
        State { locals, trail: Vec::new() }
    }

    pub fn get(&self, local: Local) -> Term {
        self.locals[local.index()].expect("a local is bound before it is read")
    }

    pub fn set(&mut self, local: Local, value: Term) {
        self.locals[local.index()] = Some(value);
    }

    pub fn case(&self, claim: Term) -> Case {
        let mut case = Case::new(Vec::new(), claim);
        for entry in &self.trail {
            match entry {
                Entry::Branch(term) | Entry::Fact(term) => case.hypotheses.push(*term),
                Entry::Seen(observed) => case.observed.push(observed.clone()),
            }
        }
        case
    }

    /// All that it has assumed. Once its ways have joined, its branches say nothing more.
    pub fn facts(&self) -> Vec<Term> {
        self.trail.iter().filter_map(|entry| if let Entry::Fact(fact) = entry { Some(*fact) } else { None }).collect()
    }

    pub fn hypotheses_since(&self, since: usize) -> impl Iterator<Item = Term> {
        self.trail.iter().skip(since).filter_map(|entry| match entry {
            Entry::Branch(term) | Entry::Fact(term) => Some(*term),
            Entry::Seen(_) => None,
        })
    }

    pub fn branches_since(&self, since: usize, terms: &mut Terms) -> Term {
        let taken = |entry: &Entry| if let Entry::Branch(condition) = entry { Some(*condition) } else { None };
        terms.and(&self.trail[since..].iter().filter_map(taken).collect::<Vec<_>>())
    }

    /// Joins ways that exclude each other, each with a value. None when there is no way.
    pub fn join(mut ways: Vec<(State, Term)>, terms: &mut Terms) -> Option<(State, Term)> {
        if ways.len() < 2 {
            return ways.pop();
        }
        let first = &ways[0].0.trail;
        let agrees = |index: &usize| ways.iter().all(|(way, _)| way.trail.get(*index) == Some(&first[*index]));
        let shared = (0..first.len()).take_while(agrees).count();
        let mut trail = first[..shared].to_vec();
        let conditions: Vec<Term> = ways.iter().map(|(way, _)| way.guard_into(shared, &mut trail, terms)).collect();
        let taken = terms.or(&conditions);
        if terms.as_bool(taken) != Some(true) {
            trail.push(Entry::Branch(terms.because(taken, Reason::Branches)));
        }

        let (last, mut value) = ways.pop()?;
        let mut locals = last.locals;
        for ((way, way_value), condition) in ways.into_iter().zip(conditions).rev() {
            value = terms.ite(condition, way_value, value);
            for (joined, own) in locals.iter_mut().zip(way.locals) {
                *joined = own.zip(*joined).map(|(own, others)| terms.ite(condition, own, others));
            }
        }
        Some((State { locals, trail }, value))
    }

    /// Adds what was learned after `since` to another trail, each fact under the branches before it.
    /// Gives all those branches.
    fn guard_into(&self, since: usize, trail: &mut Vec<Entry>, terms: &mut Terms) -> Term {
        let mut guard = terms.bool(true);
        for entry in &self.trail[since..] {
            match entry {
                Entry::Branch(condition) => guard = terms.and(&[guard, *condition]),
                Entry::Fact(fact) => {
                    let guarded = terms.implies(guard, *fact);
                    if terms.node(guarded).op != Op::Bool(true) {
                        trail.push(Entry::Fact(terms.because(guarded, terms.reason(*fact))));
                    }
                }
                Entry::Seen(_) => trail.push(entry.clone()),
            }
        }
        guard
    }
}
