//! The ladder's provers, lent to repair, which tries many annotations on one function, and to symbolic exploration.
//! Neither can make a verdict from their answers.

use super::engines::{Engines, Push};
use super::{Context, Outcome, Standing, climb, infer, knowledge};
use crate::eval::Value;
use crate::ir::{Function, GoalKind, Obligation, Program, Site};
use crate::vc::term::Terms;
use crate::vc::{Case, Goals, Knowledge, Scope};

pub struct Workbench<'a> {
    engines: Engines<'a>,
    knowledge: Knowledge,
}

impl<'a> Workbench<'a> {
    /// Knows all that the ladder would about the spec functions that `function` mentions.
    pub fn new(context: &'a Context<'a>, function: &Function) -> Self {
        let mut engines = Engines::new(context);
        let mut knowledge = knowledge::definitions(&mut engines, function);
        knowledge::add_lemmas(&mut engines, function, &mut knowledge, &mut Vec::new());
        Workbench { engines, knowledge }
    }

    pub fn context(&self) -> &'a Context<'a> {
        self.engines.context
    }

    /// The function with the invariants that the ladder tries by itself, none of them proved yet.
    pub fn with_routine_guesses(&self, function: &Function) -> Function {
        infer::with_guessed_invariants(self.engines.context.program, function)
    }

    pub fn goals(&mut self, function: &Function) -> Goals {
        self.engines.goals(function, &self.knowledge, Scope::Guessing).expect("nothing is unrolled")
    }

    /// With the effort that the ladder gives to a guess.
    pub fn holds_at_a_glance(&mut self, terms: &Terms, case: &Case) -> bool {
        self.engines.settle(terms, std::slice::from_ref(case), Push::Sift).is_proved()
    }

    /// With the effort that the ladder first gives to a written goal.
    pub fn holds(&mut self, terms: &Terms, case: &Case) -> bool {
        let brief = self.engines.brief();
        self.engines.settle(terms, std::slice::from_ref(case), brief).is_proved()
    }
}

/// Answers claims about unknowns. Each is the one `ens` of a lemma, whose `req` are the facts.
pub struct Prover<'a>(Engines<'a>);

/// Whether some values make every fact true and the claim false.
pub enum Witness {
    /// The interpreter has run these.
    Found(Vec<Value>),
    Impossible,
    Unknown,
}

/// Lends the engines to `work`. The error says why they gave no answer.
pub fn with_prover<'a, T>(
    context: &'a Context<'a>,
    work: impl FnOnce(&mut Prover<'a>) -> Result<T, String>,
) -> Result<T, String> {
    let mut prover = Prover(Engines::new(context));
    let answer = work(&mut prover)?;
    prover.0.disturbed.map_or(Ok(answer), Err)
}

fn settles(engines: &mut Engines, lemma: &Function, push: Push, is_wanted: impl Fn(Obligation) -> bool) -> bool {
    let mut known = knowledge::definitions(engines, lemma);
    knowledge::add_lemmas(engines, lemma, &mut known, &mut Vec::new());
    let goals = engines.all_goals(lemma, &known);
    goals.goals.iter().filter(|goal| is_wanted(goal.obligation)).all(|goal| engines.proves(&goals.terms, goal, push))
}

impl<'a> Prover<'a> {
    pub fn program(&self) -> &'a Program {
        self.0.context.program
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.context.cancel.is_cancelled()
    }

    /// A quick try at proving the claim at `site`, wherever it and the facts are well defined.
    pub fn suggests(&mut self, lemma: &Function, site: Site) -> bool {
        settles(&mut self.0, lemma, Push::Sift, |goal| goal == Obligation { kind: GoalKind::Postcondition, site })
    }

    /// That the claim at `site` is well defined and true, wherever the facts are.
    pub fn proves_claim(&mut self, lemma: &Function, site: Site) -> bool {
        let brief = self.0.brief();
        settles(&mut self.0, lemma, brief, |goal| goal.site == site)
    }

    pub fn against(&mut self, lemma: &Function) -> Witness {
        let Some(verdict) = climb(self.0.context, lemma, &[]) else { return Witness::Unknown };
        let own = verdict.goals.iter().find(|goal| goal.obligation.kind == GoalKind::Postcondition);
        match own.map(|goal| &goal.outcome) {
            _ if verdict.standing() == Standing::Proved => Witness::Impossible,
            Some(Outcome::Refuted(found)) => Witness::Found(found.inputs().to_vec()),
            Some(Outcome::Proved(_)) => Witness::Impossible,
            Some(Outcome::Open(_) | Outcome::Unknown) | None => Witness::Unknown,
        }
    }
}
