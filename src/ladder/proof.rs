//! Proves a function for all inputs. Each kind of help is brought in only while goals are left: lemmas about its
//! spec functions, facts about its loops, missing measures, and induction.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::engines::{Engines, Finding, Push, Status};
use super::{Inferred, infer, knowledge};
use crate::ir::{Function, FunctionKind, GoalKind, Obligation, View};
use crate::vc::{DEEP_FUEL, Goal, Goals, Knowledge, Scope};

pub struct Proof<'f> {
    /// The function with the facts and measures that were inferred for it.
    pub function: Cow<'f, Function>,
    pub knowledge: Knowledge,
    /// The goals of `function`.
    pub goals: Goals,
    /// Those that hold only by induction, in that form.
    pub by_induction: Option<Goals>,
    /// For each goal of the function as it was written.
    pub findings: IndexMap<Obligation, Finding, FxBuildHasher>,
    pub inferred: Vec<Inferred>,
    /// The goals that it need not prove, and did not.
    pub unending: Vec<Obligation>,
    /// Goals that are not worth trying.
    lost: Vec<Obligation>,
    written: &'f Function,
}

impl<'f> Proof<'f> {
    /// `lost` are goals that a run has already broken.
    pub fn new(engines: &mut Engines, function: &'f Function, lost: Vec<Obligation>) -> Self {
        let knowledge = knowledge::definitions(engines, function);
        Proof::knowing(engines, function, knowledge, lost)
    }

    pub fn knowing(engines: &mut Engines, function: &'f Function, knowledge: Knowledge, lost: Vec<Obligation>) -> Self {
        let goals = engines.all_goals(function, &knowledge);
        let (findings, inferred) = (IndexMap::default(), Vec::new());
        let mut proof = Proof {
            function: Cow::Borrowed(function),
            knowledge,
            goals,
            by_induction: None,
            findings,
            inferred,
            unending: Vec::new(),
            lost,
            written: function,
        };
        if !proof.has_chains() {
            proof.try_remaining(engines, if proof.has_loops() { Push::First } else { engines.brief() });
        }
        if !proof.is_complete() {
            engines.stage(|engines| proof.bring_in_help(engines));
        }
        proof.unending =
            proof.remaining().map(|goal| goal.obligation).filter(|goal| function.need_not_prove(*goal)).collect();
        proof.lost.extend(&proof.unending);
        proof.findings.retain(|goal, _| !proof.unending.contains(goal));
        proof
    }

    fn has_loops(&self) -> bool {
        self.written.loops().next().is_some()
    }

    /// Their loops have no invariants but those that are guessed.
    fn has_chains(&self) -> bool {
        self.written.loops().any(|(_, looped)| looped.is_of_a_chain())
    }

    fn is_wanted(&self, goal: &Goal) -> bool {
        (goal.obligation.site.0 as usize) < self.written.spans.len()
            && !matches!(goal.obligation.kind, GoalKind::Hole | GoalKind::Assumption)
            && !self.lost.contains(&goal.obligation)
    }

    fn remaining(&self) -> impl Iterator<Item = &Goal> {
        let is_proved = |goal: &Goal| self.findings.get(&goal.obligation).is_some_and(Finding::is_proved);
        self.goals.goals.iter().filter(move |goal| self.is_wanted(goal) && !is_proved(goal))
    }

    /// Holes and assumptions aside.
    pub fn is_complete(&self) -> bool {
        self.remaining().next().is_none()
    }

    fn try_remaining(&mut self, engines: &mut Engines, push: Push) {
        let findings: Vec<(Obligation, Finding)> = engines.stage(|engines| {
            let settle = |goal: &Goal| (goal.obligation, engines.settle(&self.goals.terms, &goal.cases, push));
            self.remaining().map(settle).collect()
        });
        findings.into_iter().for_each(|(obligation, finding)| self.record(obligation, finding));
    }

    fn record(&mut self, obligation: Obligation, mut finding: Finding) {
        if let Some(earlier) = self.findings.get(&obligation) {
            finding.effort += earlier.effort;
            finding.time += earlier.time;
        }
        self.findings.insert(obligation, finding);
    }

    fn bring_in_help(&mut self, engines: &mut Engines) {
        if self.remaining().any(|goal| goal.obligation.kind == GoalKind::Conforms) {
            knowledge::add_general(engines, &self.function, &mut self.knowledge, &mut self.inferred);
        }
        knowledge::add_lemmas(engines, &self.function, &mut self.knowledge, &mut self.inferred);
        infer::loop_facts(engines, &mut self.function, &self.knowledge, &mut self.inferred);
        infer::measures(engines, &mut self.function, &self.knowledge, &mut self.inferred);
        if !self.inferred.is_empty() || self.has_loops() {
            View::of(engines.context.program, self.written).require_no_more(&self.function);
            self.goals = engines.all_goals(&self.function, &self.knowledge);
            self.try_remaining(engines, engines.brief());
        }
        if self.function.kind == FunctionKind::Lemma
            && !self.is_complete()
            && let Some(statement) = self.unbroken_statement()
        {
            self.try_induction(engines, &statement);
        }
        if !self.is_complete() && self.lost.is_empty() && !self.knowledge.ending.is_empty() {
            self.try_unfolding(engines);
        }
    }

    /// Kept only if it proves all that is left, so it ends at the first goal that it does not.
    fn try_unfolding(&mut self, engines: &mut Engines) {
        let knowledge = Knowledge { unfolds_deeply: true, ..self.knowledge.clone() };
        let goals = engines.all_goals(&self.function, &knowledge);
        if let Some(findings) = self.prove_remaining_in(engines, &goals) {
            findings.into_iter().for_each(|(obligation, finding)| self.record(obligation, finding));
            let text = format!("recursions unfolded {DEEP_FUEL} deep");
            self.inferred.push(Inferred { site: Function::NAME_SITE, text });
            (self.knowledge, self.goals) = (knowledge, goals);
        }
    }

    /// None unless every goal that is left is proved in its form among `goals`.
    fn prove_remaining_in(&self, engines: &mut Engines, goals: &Goals) -> Option<Vec<(Obligation, Finding)>> {
        let wanted: Vec<Obligation> = self.remaining().map(|goal| goal.obligation).collect();
        let settle = |goal: &Goal| {
            let finding = engines.settle(&goals.terms, &goal.cases, engines.brief());
            finding.is_proved().then_some((goal.obligation, finding))
        };
        goals.goals.iter().filter(|goal| wanted.contains(&goal.obligation)).map(settle).collect()
    }

    /// The lemma without the clauses that a run has broken, which as a hypothesis would prove anything.
    /// None if a run broke a step of its body, on which any clause may lean.
    fn unbroken_statement(&self) -> Option<Function> {
        let mut statement = Function::clone(&self.function);
        statement.ensures.retain(|clause| self.lost.iter().all(|lost| lost.site != clause.site));
        self.lost.iter().all(|lost| lost.kind == GoalKind::Postcondition).then_some(statement)
    }

    /// All the goals must hold under one and the same measure.
    fn try_induction(&mut self, engines: &mut Engines, statement: &Function) {
        for lemma in infer::with_each_measure(engines.context.program, statement) {
            let Some(mut goals) = engines.goals(&lemma, &self.knowledge, Scope::ByInduction) else { continue };
            let wanted: Vec<Obligation> = self.remaining().map(|goal| goal.obligation).collect();
            if let Some(findings) = self.prove_remaining_in(engines, &goals) {
                findings.into_iter().for_each(|(obligation, finding)| self.record(obligation, finding));
                self.inferred.push(infer::induction(engines.context.program, &lemma));
                goals.goals.retain(|goal| wanted.contains(&goal.obligation));
                self.by_induction = Some(goals);
                return;
            }
        }
    }

    /// Shares the item's budget between the goals on which Z3 ran out.
    pub fn spend_budget(&mut self, engines: &mut Engines) {
        let is_spent = |goal: &&Goal| matches!(self.findings[&goal.obligation].status, Status::Spent);
        let hard: Vec<&Goal> = self.remaining().filter(is_spent).collect();
        let options = engines.context.options;
        let left = options.full_steps().saturating_sub(engines.wasted).max(options.full_steps() / 2);
        let steps = (left / hard.len().max(1) as u64).max(options.brief_steps() + 1);
        if left > options.brief_steps() {
            let outer = engines.allow(left);
            let settle =
                |goal: &Goal| (goal.obligation, engines.settle(&self.goals.terms, &goal.cases, Push::Steps(steps)));
            let findings: Vec<(Obligation, Finding)> = hard.into_iter().map(settle).collect();
            engines.allow(outer);
            findings.into_iter().for_each(|(obligation, finding)| self.record(obligation, finding));
        }
    }
}
