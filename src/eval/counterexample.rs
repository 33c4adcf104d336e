//! An input that the interpreter has run and seen break an obligation of the function under test.

use serde::{Deserialize, Serialize};

use super::shrink::{Trial, rank, shrink};
use super::{Choice, Fault, Outcome, Run, Runner, Value};
use crate::ir::{Obligation, Site};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counterexample {
    inputs: Vec<Value>,
    choices: Vec<Choice>,
    fault: Fault,
    annotations: bool,
}

const SHRINK_FUEL: u64 = 3_000_000;
/// What a trial is charged besides its run, and besides the size of what is tried.
const TRIAL_OVERHEAD: u64 = 60;

impl Counterexample {
    /// Only from a run in which the function itself, and not a call that it made, is at fault.
    pub(super) fn of(runner: &Runner, inputs: &[Value], run: Run) -> Option<Counterexample> {
        let Outcome::Fault(fault) = run.outcome else { return None };
        let annotations = runner.settings.annotations;
        (fault.function == runner.function.name && fault.recursive_call.is_none()).then(|| Counterexample {
            inputs: inputs.to_vec(),
            choices: run.choices,
            fault: *fault,
            annotations,
        })
    }

    pub fn obligation(&self) -> Obligation {
        self.fault.obligation
    }

    pub fn inputs(&self) -> &[Value] {
        &self.inputs
    }

    /// What each boundary, slag function or function with a source error gave, in order.
    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// The choices in the form that replays them.
    pub fn hints(&self) -> Vec<(Site, Value)> {
        hints(&self.choices)
    }

    pub fn fault(&self) -> &Fault {
        &self.fault
    }

    /// False when the run has to skip `inv`, `dec` and `assert`, as one of them breaks before the fault.
    pub fn runs_annotations(&self) -> bool {
        self.annotations
    }

    /// The inputs and the choices, as one tuple.
    fn as_value(&self) -> Value {
        Value::data(0, self.inputs.iter().chain(self.choices.iter().map(|choice| &choice.value)).cloned().collect())
    }

    pub(super) fn is_simpler_than(&self, other: &Counterexample) -> bool {
        rank(&self.as_value()) < rank(&other.as_value())
    }

    /// `cost` is the fuel that its own run took.
    pub(super) fn shrunk(mut self, runner: &mut Runner, cost: u64) -> Counterexample {
        runner.settings.annotations = self.annotations;
        runner.settings.fuel = 2 * cost + 2000;
        let mut left = SHRINK_FUEL + 4 * cost;
        shrink(self.as_value(), &mut |candidate| {
            if left == 0 || (runner.cancel)() {
                return Trial::Stop;
            }
            let Some((inputs, chosen)) = candidate.parts().split_at_checked(self.inputs.len()) else {
                return Trial::Lost;
            };
            let hints: Vec<_> = self.choices.iter().map(|choice| choice.site).zip(chosen.iter().cloned()).collect();
            let run = runner.run(inputs, &hints);
            left = left.saturating_sub(run.fuel_used + TRIAL_OVERHEAD + candidate.descendants().count() as u64);
            match Counterexample::of(runner, inputs, run) {
                Some(found) if found.obligation() == self.obligation() && found.is_simpler_than(&self) => {
                    self = found;
                    Trial::Kept(self.as_value())
                }
                _ => Trial::Lost,
            }
        });
        self
    }
}

/// The hints that make the oracle choose the same again.
pub fn hints(choices: &[Choice]) -> Vec<(Site, Value)> {
    choices.iter().map(|choice| (choice.site, choice.value.clone())).collect()
}
