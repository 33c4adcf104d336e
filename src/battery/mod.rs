//! Judges a proved function's contract: whether it says anything, and how many wrong bodies it would accept.
//! Whatever running can settle is settled by running; the provers get only what is left.

mod mutants;
mod probes;
mod provers;
mod result;
mod samples;
mod score;
#[cfg(test)]
mod tests;
mod trial;
mod vacuity;
mod variants;

pub use mutants::{code_children, mutant, mutations, replacements};
pub use result::{Battery, Change, Judgement, Mutation, Substitute, Suggestion, Survivor, Vacuity, Witness};

use crate::ir::{EffectKind, Function, FunctionKind};
use crate::ladder::{Context, Standing, Verdict};
use provers::Provers;
use samples::Samples;

/// Only proved code has a battery: no spec function, lemma, slag function or boundary does.
pub fn applies(function: &Function, verdict: &Verdict) -> bool {
    has_contract(function)
        && function.kind == FunctionKind::Code
        && function.code().is_some()
        && verdict.standing() == Standing::Proved
}

/// Rust needs no contract, and one that is not there cannot be weak.
pub fn has_contract(function: &Function) -> bool {
    !function.is_rust() || !function.ensures.is_empty()
}

/// For a function to which the battery `applies`.
pub fn run(context: &Context, function: &Function, verdict: &Verdict) -> Battery {
    debug_assert!(applies(function, verdict));
    let cancel = || context.cancel.is_cancelled();
    let mut provers = Provers::new(context, function);
    let mut samples = Samples::new(provers.program, function, context.options.trap_overflow, &cancel);
    let mut battery = judge(&mut samples, &mut provers);
    battery.disturbed = provers.disturbed || cancel();
    battery.ran_callees = samples.ran_callees;
    battery
}

/// Postconditions that are proved already and kill survivors, also where `found` stopped at a vacuous `ens`.
pub fn proved_clauses(context: &Context, function: &Function, found: &Battery) -> Vec<String> {
    let mut suggestions = found.suggestions.clone();
    if matches!(found.vacuity, Some(Vacuity::IgnoresResult | Vacuity::Tautology)) {
        let cancel = || context.cancel.is_cancelled();
        let mut provers = Provers::new(context, function);
        let mut samples = Samples::new(provers.program, function, context.options.trap_overflow, &cancel);
        let (_, differences) = score::mutants(&mut samples, &mut provers, true);
        suggestions = probes::suggestions(&samples, &mut provers, &differences);
    }
    suggestions.into_iter().map(|suggestion| suggestion.expression).collect()
}

fn judge(samples: &mut Samples, provers: &mut Provers) -> Battery {
    let function = provers.function;
    let vacuous = |vacuity| Battery { vacuity: Some(vacuity), ..Battery::default() };
    if let Some(vacuity) = vacuity::of_running(samples, provers) {
        return vacuous(vacuity);
    }
    if !variants::gives_something(function) {
        let acts = function.effects.iter().any(|effect| effect.kind != EffectKind::Alloc);
        return if acts {
            Battery { is_for_effects: true, ..Battery::default() }
        } else {
            vacuous(Vacuity::GivesNothing)
        };
    }
    if let Some(vacuity) = vacuity::of_ensures(samples, provers) {
        return vacuous(vacuity);
    }
    let wrong_result = probes::wrong_result(samples);
    let (mut battery, differences) = score::mutants(samples, provers, wrong_result.is_some());
    let mut witnesses = battery.survivors.iter().map(|survivor| &survivor.witness);
    battery.wrong_result = wrong_result.or(witnesses.find(|witness| witness.calls.is_none()).cloned());
    battery.suggestions = probes::suggestions(samples, provers, &differences);
    battery
}
