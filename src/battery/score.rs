//! Decides what becomes of each mutant: by running it, and by asking the provers about those that live.

use super::provers::Provers;
use super::samples::{Sample, Samples};
use super::trial::{Record, Trial};
use super::{Battery, Mutation, Survivor, mutants};
use crate::eval::Value;
use crate::ir::{Expr, Function};
use crate::trust::meets_floor;

/// For each survivor, some inputs with the outputs that it gives for them.
pub(super) type Differences = Vec<Vec<(Sample, Vec<Value>)>>;

/// How many mutants that never differ, and how many that do, go to the provers.
const MAX_SILENT: usize = 24;
const MAX_DIFFERING: usize = 12;
/// Of each, where the survivors past those limits make the contract weak by themselves. One answer may still kill many.
const MAX_WHEN_LOST: usize = 3;

struct Living {
    mutation: Mutation,
    mutant: Function,
    record: Record,
    is_equivalent: bool,
}

impl Living {
    fn trial<'t, 'a>(&'t mut self, samples: &'t mut Samples<'a>) -> Trial<'t, 'a> {
        Trial::new(samples, &self.mutant, &mut self.record)
    }

    fn differs(&self) -> bool {
        !self.record.is_killed && !self.record.differences.is_empty()
    }

    fn is_faulting(&self) -> bool {
        !self.record.is_killed && !self.differs() && !self.record.is_in_doubt && self.record.has_faulted
    }

    /// Running has shown nothing at all.
    fn is_silent(&self) -> bool {
        !(self.record.is_killed || self.differs() || self.is_faulting() || self.is_equivalent)
    }
}

/// `is_loose` says that the contract is known to admit more than one result.
pub(super) fn mutants(samples: &mut Samples, provers: &mut Provers, is_loose: bool) -> (Battery, Differences) {
    let (program, function) = (provers.program, provers.function);
    let mut battery = Battery::default();
    let mut living = Vec::new();
    for mutation in mutants::mutations(program, function) {
        let mutant = mutants::mutant(program, function, &mutation);
        let mut one = Living { mutation, mutant, record: Record::default(), is_equivalent: false };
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
    let is_loose = is_loose || living.iter().any(Living::differs);
    let differing = living.iter().filter(|one| one.differs()).count();
    let (all, beyond_reach) = (battery.killed as usize + living.len(), differing.saturating_sub(MAX_DIFFERING));
    let is_lost = !meets_floor((all - beyond_reach) as u32, beyond_reach as u32);
    let most = |usual: usize| if is_lost { MAX_WHEN_LOST } else { usual };
    for one in living.iter_mut().filter(|one| one.is_silent()).take(most(MAX_SILENT)) {
        one.trial(samples).run_from(first_guess);
        question_silent(one, samples, provers, is_loose);
    }
    // A survivor's witness is true whatever else might kill it, so that is only worth a proof if the score needs it.
    if !is_enough(battery.killed, &living) {
        for one in living.iter_mut().filter(|one| one.differs()).take(most(MAX_DIFFERING)) {
            let guesses = provers.prove(&one.mutant).err().unwrap_or_default();
            one.trial(samples).run_on_guesses(guesses);
        }
    }
    let differences = tally(&mut battery, living, samples, first_guess);
    battery.is_exact = battery.scored() == 0 && !is_loose && provers.is_exact();
    (battery, differences)
}

fn is_enough(killed: u32, living: &[Living]) -> bool {
    let killed = killed + living.iter().filter(|one| one.record.is_killed).count() as u32;
    let others = living.iter().filter(|one| one.differs() || one.is_silent()).count() as u32;
    meets_floor(killed, others)
}

fn question_silent(one: &mut Living, samples: &mut Samples, provers: &mut Provers, is_loose: bool) {
    let function = provers.function;
    let recurses = function.code().into_iter().flat_map(Expr::callees).any(|callee| callee == function.name);
    // Two loops are hard to compare, but the mutant may still prove the contract from the same annotations.
    let contract_first = recurses || function.loops().next().is_some();
    for by_contract in [contract_first, !contract_first] {
        if !one.is_silent() {
            return;
        }
        let answer = if by_contract { provers.prove(&one.mutant) } else { provers.behaves_the_same(&one.mutant) };
        match answer {
            Ok(()) => one.is_equivalent = !by_contract || !is_loose && provers.is_exact(),
            Err(guesses) => one.trial(samples).run_on_guesses(guesses),
        }
    }
}

fn tally(battery: &mut Battery, living: Vec<Living>, samples: &mut Samples, first_guess: usize) -> Differences {
    let mut differences = Vec::new();
    for mut one in living {
        let mut trial = one.trial(samples);
        trial.run_from(first_guess);
        match trial.witness() {
            _ if one.record.is_killed => battery.killed += 1,
            Some(witness) => {
                battery.survivors.push(Survivor { mutation: one.mutation, witness });
                differences.push(one.record.differences);
            }
            None if one.is_faulting() => battery.faulting += 1,
            None if one.is_equivalent => battery.equivalent += 1,
            None => battery.undecided.push(one.mutation),
        }
    }
    differences
}
