//! Decides what becomes of each mutant: by running it, and by asking the provers about those that live.

use super::provers::Provers;
use super::samples::{Sample, Samples};
use super::trial::{Record, Trial};
use super::{Battery, Judgement, Mutation, Survivor, mutants, variants};
use crate::eval::Value;
use crate::ir::{Expr, Function};
use crate::trust::meets_floor;

/// For each survivor, some inputs with the outputs that it gives for them.
pub(super) type Differences = Vec<Vec<(Sample, Vec<Value>)>>;

/// How many mutants that never differ, and how many that do, go to the provers once the verdict is certain.
/// While their answers could change it, all do.
const MAX_SILENT: usize = 24;
const MAX_DIFFERING: usize = 12;

struct LiveMutant {
    mutation: Mutation,
    mutant: Function,
    record: Record,
    was_questioned: bool,
    /// Each of these is proved.
    gives_the_same: bool,
    performs_the_same: bool,
}

impl LiveMutant {
    fn trial<'t, 'a>(&'t mut self, samples: &'t mut Samples<'a>) -> Trial<'t, 'a> {
        Trial::new(samples, &self.mutant, &mut self.record)
    }

    fn differs(&self) -> bool {
        !self.record.is_killed && !self.record.differences.is_empty()
    }

    fn is_faulting(&self) -> bool {
        !self.record.is_killed && !self.differs() && !self.record.is_in_doubt && self.record.has_faulted
    }

    /// Nothing is known of its outputs.
    fn is_silent(&self) -> bool {
        !(self.record.is_killed || self.differs() || self.is_faulting() || self.gives_the_same)
    }
}

/// `is_loose` says that the contract is known to admit more than one result.
pub(super) fn mutants(samples: &mut Samples, provers: &mut Provers, is_loose: bool) -> (Battery, Differences) {
    let (program, function) = (provers.program, provers.function);
    let mut battery = Battery::default();
    let mut living = Vec::new();
    for mutation in mutants::mutations(program, function) {
        let mutant = mutants::mutant(program, function, &mutation);
        // The checker would catch that slip, as it does a token that is spent twice.
        if crate::validate::validate(program, &mutant).is_err() {
            continue;
        }
        let (record, performs_the_same) = (Record::default(), !function.acts());
        let mut one =
            LiveMutant { mutation, mutant, record, was_questioned: false, gives_the_same: false, performs_the_same };
        one.trial(samples).hunt();
        if one.record.is_killed {
            battery.killed += 1
        } else {
            living.push(one)
        }
        if (samples.cancel)() {
            break;
        }
    }
    let first_guess = samples.list.len();
    let is_loose = is_loose || living.iter().any(LiveMutant::differs);
    for silent in [true, false] {
        // A survivor's witness is true whatever else might kill it, so that is only worth a proof if the score needs it.
        let mut spare = match silent {
            true => MAX_SILENT,
            false if passes(battery.killed, &living, false) => 0,
            false => MAX_DIFFERING,
        };
        let is_next = |one: &LiveMutant| !one.was_questioned && if silent { one.is_silent() } else { one.differs() };
        while let Some(next) = living.iter().position(is_next).filter(|_| !provers.disturbed) {
            if spare == 0 && passes(battery.killed, &living, false) == passes(battery.killed, &living, true) {
                break;
            }
            spare = spare.saturating_sub(1);
            let one = &mut living[next];
            one.was_questioned = true;
            if silent {
                question_silent(one, samples, provers, is_loose);
            } else {
                let guesses = provers.prove(&one.mutant).err().unwrap_or_default();
                one.trial(samples).run_on_guesses(guesses);
            }
            living.iter_mut().for_each(|one| one.trial(samples).run_from(first_guess));
        }
    }
    let differences = tally(&mut battery, living, samples);
    let may_be_exact = !is_loose || variants::defines_outputs(function);
    battery.is_exact = battery.judgement() == Judgement::Weak && may_be_exact && provers.is_exact();
    (battery, differences)
}

/// Whether the score meets the floor: as it stands, or `at_best` if the provers killed all that they have not seen.
fn passes(killed: u32, living: &[LiveMutant], at_best: bool) -> bool {
    let scored = || living.iter().filter(|one| one.record.is_killed || one.differs() || one.is_silent());
    let dead = scored().filter(|one| one.record.is_killed || at_best && !one.was_questioned).count() as u32;
    meets_floor(killed + dead, scored().count() as u32 - dead)
}

fn question_silent(one: &mut LiveMutant, samples: &mut Samples, provers: &mut Provers, is_loose: bool) {
    let function = provers.function;
    let recurses = function.code().into_iter().flat_map(Expr::callees).any(|callee| callee == function.name);
    // Two loops are hard to compare, but the mutant may still prove the contract from the same annotations.
    let contract_first = recurses || function.loops().next().is_some();
    for by_contract in [contract_first, !contract_first] {
        if !one.is_silent() {
            break;
        }
        let answer =
            if by_contract { provers.prove(&one.mutant) } else { provers.behaves_the_same(&one.mutant, false) };
        match answer {
            Ok(()) => one.gives_the_same = !by_contract || !is_loose && provers.is_exact(),
            Err(guesses) => one.trial(samples).run_on_guesses(guesses),
        }
    }
    if one.gives_the_same && !one.performs_the_same && one.record.performs_otherwise.is_none() {
        match provers.behaves_the_same(&one.mutant, true) {
            Ok(()) => one.performs_the_same = true,
            Err(guesses) => one.trial(samples).run_on_guesses(guesses),
        }
    }
}

fn tally(battery: &mut Battery, living: Vec<LiveMutant>, samples: &mut Samples) -> Differences {
    let mut differences = Vec::new();
    for mut one in living {
        match one.trial(samples).witness() {
            _ if one.record.is_killed => battery.killed += 1,
            Some(witness) => {
                battery.effect_only += u32::from(witness.calls.is_some() && !one.is_silent());
                battery.survivors.push(Survivor { mutation: one.mutation, witness });
                differences.push(one.record.differences);
            }
            None if one.is_faulting() => battery.faulting += 1,
            None if one.gives_the_same && one.performs_the_same => battery.equivalent += 1,
            None => {
                battery.effect_only += u32::from(one.gives_the_same);
                battery.undecided.push(one.mutation);
            }
        }
    }
    differences
}
