//! Ways to see that a contract is loose, and to tighten it.

use std::cmp::Reverse;

use super::provers::Provers;
use super::samples::{Sample, Samples};
use super::score::Differences;
use super::{Suggestion, Witness, variants};
use crate::eval::Value;
use crate::guess::postconditions;
use crate::ir::{Expr, print};

const PROBED_SAMPLES: usize = 12;
const SEEDS: u64 = 2;
const CHECKED_SAMPLES: usize = 200;
const MAX_PROOFS: usize = 6;
const MAX_SUGGESTIONS: usize = 3;
const MAX_TEXT: usize = 160;

/// Outputs that the contract accepts and the body does not give.
pub(super) fn wrong_result(samples: &Samples) -> Option<Witness> {
    if variants::defines_outputs(samples.function) {
        return None;
    }
    // Where the outside world had a say, other outputs need not be wrong.
    let determined = samples.list.iter().filter(|sample| sample.hints.is_empty()).take(PROBED_SAMPLES);
    determined.flat_map(|sample| (0..SEEDS).map(move |seed| (sample, seed))).find_map(|(sample, seed)| {
        let other = samples.runner.allowed_outputs(&sample.inputs, seed).filter(|other| *other != sample.outputs)?;
        Some(Witness { inputs: sample.inputs.clone(), actual: sample.outputs.clone(), other, calls: None })
    })
}

/// A few clauses that are proved already, each the one that kills most of the survivors that are left.
pub(super) fn suggestions(samples: &Samples, provers: &mut Provers, survivors: &Differences) -> Vec<Suggestion> {
    if survivors.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let (program, function) = (provers.program, provers.function);
    let mut offers: Vec<(Expr, Suggestion)> = (postconditions::clauses(program, function).into_iter())
        .filter_map(|clause| offer(clause, samples, survivors))
        .collect();
    let mut chosen: Vec<Suggestion> = Vec::new();
    for _ in 0..MAX_PROOFS {
        let is_left = |survivor: &&usize| !chosen.iter().any(|earlier| earlier.kills.contains(survivor));
        let gain = |suggestion: &Suggestion| suggestion.kills.iter().filter(is_left).count();
        offers.retain(|(_, suggestion)| gain(suggestion) > 0);
        offers.sort_by_key(|(_, suggestion)| Reverse((Reverse(gain(suggestion)), suggestion.expression.len())));
        let Some((clause, suggestion)) = offers.pop().filter(|_| chosen.len() < MAX_SUGGESTIONS) else { break };
        if provers.prove(&variants::promising(function, clause, true)).is_ok() {
            chosen.push(suggestion);
        }
    }
    chosen
}

/// A clause is worth a proof if it holds on the samples and is false of some survivor's outputs.
fn offer(clause: Expr, samples: &Samples, survivors: &Differences) -> Option<(Expr, Suggestion)> {
    let says = |sample: &Sample, outputs: &[Value], answer| {
        let mut locals = [&sample.inputs[..], &[Value::UNIT]].concat();
        samples.function.outputs().zip(outputs).for_each(|(local, value)| locals[local.index()] = value.clone());
        samples.runner.evaluate(&clause, &locals, &sample.inputs) == Some(Value::Bool(answer))
    };
    if !samples.list.iter().take(CHECKED_SAMPLES).all(|sample| says(sample, &sample.outputs, true)) {
        return None;
    }
    let is_killed =
        |survivor: &usize| survivors[*survivor].iter().any(|(sample, outputs)| says(sample, outputs, false));
    let kills: Vec<usize> = (0..survivors.len()).filter(is_killed).collect();
    let expression = print::expression(samples.program, samples.function, &clause);
    (!kills.is_empty() && expression.len() <= MAX_TEXT).then_some((clause, Suggestion { expression, kills }))
}
