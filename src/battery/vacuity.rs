//! Contracts whose proof is worth nothing. One run usually shows that a contract is not such; only a proof, or
//! its very shape, shows that it is.

use super::provers::Provers;
use super::samples::Samples;
use super::{Vacuity, variants};
use crate::formula::{informative_outputs, truth};
use crate::ir::{ExprKind, Function, Local, Name, Site, Type};
use crate::search::Generator;

/// Nothing can call the function, or it cannot return.
pub(super) fn of_running(samples: &mut Samples, provers: &mut Provers) -> Option<Vacuity> {
    let function = provers.function;
    if !samples.met_requires {
        match provers.prove(&variants::admits_no_input(function, function.requires.len())) {
            Ok(()) => return Some(why_no_input(provers)),
            Err(guesses) => samples.add_guesses(guesses),
        }
    }
    for callee in samples.unanswered.clone() {
        let contract = provers.program.function(callee);
        // One that may stop the program need not ever give a result.
        let may_stop =
            contract.effects.iter().any(|effect| effect.kind == crate::ir::EffectKind::Panic) && callee.is_built_in();
        if !may_stop && provers.prove(&variants::admits_no_result(contract)).is_ok() {
            return Some(Vacuity::ImpossibleCallee(call_site(function, callee), callee));
        }
    }
    // One that gives nothing back may well be meant to run for ever, as a server is.
    let may_not_return = samples.list.is_empty() && function.may_diverge() && variants::gives_something(function);
    let never = || variants::promising(function, truth(false), false);
    (may_not_return && provers.prove_patiently(&never()).is_ok()).then_some(Vacuity::NeverReturns)
}

fn why_no_input(provers: &mut Provers) -> Vacuity {
    let function = provers.function;
    let counts: Vec<usize> = (0..function.requires.len()).collect();
    let needed = counts.partition_point(|count| provers.prove(&variants::admits_no_input(function, *count)).is_err());
    match needed.checked_sub(1) {
        Some(last) => Vacuity::Unsatisfiable(function.requires[last].site),
        None => Vacuity::EmptyType(empty_parameter(provers)),
    }
}

/// The first parameter that has no valid value, found by giving those after it a type that has one.
fn empty_parameter(provers: &mut Provers) -> Local {
    let function = provers.function;
    let mut is_empty = |local: &Local| {
        let mut variant = variants::admits_no_input(function, 0);
        variant.locals[local.index() + 1..function.params.len()].iter_mut().for_each(|later| later.ty = Type::Bool);
        provers.prove(&variant).is_ok()
    };
    function.params.iter().map(|param| param.local).find(&mut is_empty).unwrap_or(function.result)
}

fn call_site(function: &Function, callee: Name) -> Site {
    let mut nodes = function.code_nodes();
    let call = nodes.find(|node| matches!(&node.kind, ExprKind::Call(call) if call.callee == callee));
    call.map_or(Function::NAME_SITE, |call| call.site)
}

/// The `ens` asks nothing of the outputs.
pub(super) fn of_ensures(samples: &mut Samples, provers: &mut Provers) -> Option<Vacuity> {
    let function = provers.function;
    let outputs = informative_outputs(function);
    // Where returning at all is in doubt, an `ens` about the inputs says when it happens.
    if !function.may_diverge() && !function.ensures.iter().any(|clause| variants::mentions(&clause.expr, &outputs)) {
        return Some(Vacuity::IgnoresResult);
    }
    if forbids_something(samples) {
        return None;
    }
    match provers.prove(&variants::gives_anything(function)) {
        Ok(()) => Some(Vacuity::Tautology),
        Err(guesses) => {
            samples.add_guesses(guesses);
            None
        }
    }
}

/// Whether the `ens` is false of some valid outputs, for some sample.
fn forbids_something(samples: &Samples) -> bool {
    const TRIES: usize = 100;
    let (runner, function) = (&samples.runner, samples.function);
    let mut generator = Generator::new(samples.program, function, samples.cancel);
    samples.list.iter().cycle().take(TRIES).any(|sample| {
        let outputs = generator.vary_outputs(&sample.outputs);
        runner.allows(&sample.inputs, &outputs) == Some(false)
    })
}
