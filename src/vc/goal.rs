//! Goals, as data.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::term::{Query, Symbol, Term, Terms};
use crate::ir::{Local, Obligation, Site, Type};

pub struct Goals {
    pub terms: Terms,
    /// In the order in which a run meets them; each assumes those before it.
    pub goals: Vec<Goal>,
    /// One claim of `false` for each way of returning: if all hold, no run returns.
    pub exits: Vec<Case>,
    /// Under `Scope::Guessing`, by the clause's site.
    pub guesses: BTreeMap<Site, Guess>,
}

/// An invariant that may be left out without making the goals again.
#[derive(Clone, Copy)]
pub struct Guess {
    /// A hypothesis that rests on the guess is this term, or a disjunction that has it.
    pub off: Term,
    /// A guess that is a tuple stands for this unknown relation between its parts.
    pub relation: Option<Symbol>,
}

/// Holds when each of its cases does.
pub struct Goal {
    pub obligation: Obligation,
    pub cases: Vec<Case>,
}

/// One way of reaching a goal.
pub struct Case {
    pub hypotheses: Vec<Term>,
    pub claim: Term,
    /// The unknowns met on the way, the inputs first.
    pub observed: Vec<Observed>,
    /// Small forms of it, the barest first. It holds if any of them does.
    pub isolated: Vec<Isolated>,
}

/// A case with most of its hypotheses left out, and perhaps with unknowns for some of its terms.
#[derive(PartialEq)]
pub struct Isolated {
    pub hypotheses: Vec<Term>,
    pub claim: Term,
    /// The second of a pair is one more hypothesis, once the first is proved from those of the whole case.
    pub ranges: Vec<(Term, Term)>,
}

impl Case {
    pub fn new(hypotheses: Vec<Term>, claim: Term) -> Case {
        Case { hypotheses, claim, observed: Vec::new(), isolated: Vec::new() }
    }
    pub fn query<'a>(&'a self, terms: &'a Terms) -> Query<'a> {
        Query { terms, hypotheses: &self.hypotheses, claim: self.claim }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Observed {
    pub subject: Subject,
    pub term: Term,
    pub ty: Type,
}

/// What a value in a goal's state is the value of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    /// A parameter, on entry.
    Input(Local),
    /// A variable at the head of the loop with this number.
    Loop(u16, Local),
    /// What the call at this site returned.
    Call(Site),
    /// An argument, or after those the result, of a call of the function value whose goal is at this site.
    Trial(Site, u16),
}
