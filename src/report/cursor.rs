//! What stands beside the source as a cursor moves: the proof state at a line, and the values of one run.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Bindings, GoalStatus, Ground, Place, Reason};

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct State {
    pub item: String,
    /// The facts on the way to the line. The prover knows these, and more.
    pub known: Vec<Ground>,
    /// The line's own, and then those that a run can still meet.
    pub goals: Vec<StateGoal>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct StateGoal {
    pub address: String,
    pub line: u32,
    pub text: String,
    pub status: GoalStatus,
    /// For a proved goal: the refuted goals of its function, and the unproved items under that, on which it may lean.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<String>,
    /// It is on the line that was asked about.
    pub here: bool,
    /// For a proved goal on that line: the facts that its proof cannot spare. Empty if the code alone proves it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub used: Option<Vec<Ground>>,
}

/// One run of a function, in which each call is a single step.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Live {
    pub call: String,
    pub file: String,
    pub item: String,
    pub inputs: Bindings,
    /// In the order in which they ran; of a long run, the first and the last thousand.
    pub steps: Vec<LiveStep>,
    /// Each line on which a statement or a test that ran starts.
    pub lines: Vec<u32>,
    /// How the run ends: `it returns 3`.
    pub ending: String,
    /// Of the check that fails, if it is in this function.
    pub ending_line: Option<u32>,
    pub fails: bool,
    /// As in a counterexample.
    pub culprit: Option<Place>,
    pub because: Vec<Reason>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LiveStep {
    pub line: u32,
    /// The variables that it set, a test with its outcome, or the `result`.
    pub values: Bindings,
    /// Goes up by one, from 1, each time that any loop comes to its head. None outside loops.
    pub turn: Option<u32>,
}
