//! Yes-or-no proofs about variants of a function, for the battery.

use super::engines::{Engines, Finding, Status};
use super::proof::Proof;
use super::{Context, infer, knowledge};
use crate::eval::Value;
use crate::ir::{Function, View};
use crate::vc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    Brief,
    /// The item's whole budget.
    Full,
}

#[derive(Clone, Debug)]
pub enum Attempt {
    Proved,
    /// With inputs that the solver's models suggest.
    Unproved(Vec<Vec<Value>>),
    /// The solver broke down, or the run was cancelled.
    Disturbed,
}

/// Proves every goal of a variant. Here an `Assume` is a plain fact.
pub fn attempt(context: &Context, variant: &Function, patience: Patience) -> Attempt {
    let mut engines = Engines::new(context);
    let mut proof = Proof::new(&mut engines, variant, Vec::new());
    if patience == Patience::Full {
        proof.spend_budget(&mut engines);
    }
    conclude(&engines, proof.findings.values())
}

/// That `mutant` gives what the proved `original` does, wherever it neither faults nor runs for ever.
/// With `effects`, also that it makes the same calls with effects.
pub fn same_behaviour(context: &Context, original: &Function, mutant: &Function, effects: bool) -> Attempt {
    let mut engines = Engines::new(context);
    let knowledge = knowledge::definitions(&mut engines, original);
    let mut known = std::borrow::Cow::Borrowed(original);
    infer::loop_facts(&mut engines, &mut known, &knowledge, &mut Vec::new());
    let view = View::of_both(context.program, &known, mutant);
    let Some(goals) = vc::equivalence(&engines.setting(&view, &knowledge), mutant) else {
        return Attempt::Unproved(Vec::new());
    };
    let wanted = goals.goals.iter().filter(|goal| effects || goal.obligation.kind != crate::ir::GoalKind::EffectState);
    let findings: Vec<Finding> =
        wanted.map(|goal| engines.settle(&goals.terms, &goal.cases, engines.brief())).collect();
    conclude(&engines, findings.iter())
}

fn conclude<'a>(engines: &Engines, findings: impl Iterator<Item = &'a Finding> + Clone) -> Attempt {
    if findings.clone().all(Finding::is_proved) {
        return Attempt::Proved;
    }
    let guess = |finding: &Finding| match &finding.status {
        Status::Unproved(_, model) if !model.0.is_empty() => Some(model.inputs()),
        Status::Unproved(..) | Status::Proved(_) | Status::Spent => None,
    };
    if engines.disturbed.is_some() {
        Attempt::Disturbed
    } else {
        Attempt::Unproved(findings.filter_map(guess).collect())
    }
}
