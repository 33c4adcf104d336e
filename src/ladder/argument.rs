//! A proof laid out for another prover to check: the function with what was inferred for it, and each goal's queries.

use super::Context;
use super::engines::{Engines, Finding};
use super::proof::Proof;
use crate::ir::{Function, Obligation};
use crate::vc::term::Terms;
use crate::vc::{self, Goal, Goals};

pub struct Argument {
    /// With the invariants and measures that were inferred.
    pub function: Function,
    written_sites: usize,
    goals: Goals,
    /// The goals that hold by induction, in that form.
    by_induction: Option<Goals>,
    unproved: Vec<Obligation>,
}

pub struct Step {
    pub address: String,
    pub obligation: Obligation,
    pub is_inferred: bool,
    pub is_proved: bool,
    /// One in SMT-LIB for each way of reaching the goal.
    pub scripts: Vec<String>,
}

pub fn argument(context: &Context, function: &Function) -> Argument {
    let (engines, written_sites) = (&mut Engines::new(context), function.spans.len());
    let mut proof = Proof::new(engines, function, Vec::new());
    proof.spend_budget(engines);
    let Proof { function, goals, by_induction, findings, .. } = proof;
    // An inferred fact is kept only once it is proved.
    let written = goals.goals.iter().map(|goal| goal.obligation).filter(|it| (it.site.0 as usize) < written_sites);
    let unproved = written.filter(|obligation| !findings.get(obligation).is_some_and(Finding::is_proved)).collect();
    Argument { function: function.into_owned(), written_sites, goals, by_induction, unproved }
}

impl Argument {
    /// Each goal in the form in which it was tried, with the terms that it is made of.
    pub fn goals(&self) -> impl Iterator<Item = (&Terms, &Goal)> {
        self.goals.goals.iter().map(|goal| {
            let inductive = self.by_induction.iter().find_map(|goals| {
                Some((&goals.terms, goals.goals.iter().find(|other| other.obligation == goal.obligation)?))
            });
            inductive.unwrap_or((&self.goals.terms, goal))
        })
    }

    /// One that has no goal counts too: the proof takes it that no run gets there.
    pub fn proves(&self, obligation: Obligation) -> bool {
        !self.unproved.contains(&obligation)
    }

    /// The inferred facts come first, since the others assume them.
    pub fn steps(&self, context: &Context) -> Vec<Step> {
        let goals = self.goals().map(|(terms, goal)| {
            let steps = context.options.full_steps();
            let scripts =
                goal.cases.iter().map(|case| context.solvers.script(case.query(terms), steps, context.cancel));
            (goal.obligation, scripts.collect())
        });
        let (written, inferred): (Vec<_>, Vec<_>) =
            goals.partition(|(obligation, _)| (obligation.site.0 as usize) < self.written_sites);
        let inferred = inferred
            .into_iter()
            .zip(1..)
            .map(|((obligation, scripts), number)| (format!("inferred#{number}"), obligation, scripts));
        let step = |(address, obligation, scripts): (String, Obligation, Vec<String>)| Step {
            is_inferred: obligation.site.0 as usize >= self.written_sites,
            is_proved: self.proves(obligation),
            address,
            obligation,
            scripts,
        };
        inferred.chain(vc::addressed(&self.function, written)).map(step).collect()
    }
}
