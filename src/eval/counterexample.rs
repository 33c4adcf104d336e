//! An input that the interpreter has run and seen break an obligation of the function under test.

use serde::{Deserialize, Serialize};

use super::{Choice, Fault, Outcome, Run, Runner, Value};
use crate::ir::{Obligation, Site};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counterexample {
    inputs: Vec<Value>,
    choices: Vec<Choice>,
    fault: Fault,
    annotations: bool,
}

impl Counterexample {
    /// Only from a run in which the function itself, and not a call that it made, is at fault.
    pub(crate) fn of(runner: &Runner, inputs: &[Value], run: Run) -> Option<Counterexample> {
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
}

/// The hints that make the oracle choose the same again.
pub fn hints(choices: &[Choice]) -> Vec<(Site, Value)> {
    choices.iter().map(|choice| (choice.site, choice.value.clone())).collect()
}
