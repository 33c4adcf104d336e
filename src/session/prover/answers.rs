//! The answers to the prover's questions, as plain data. Every value and condition is text in the language.

use schemars::JsonSchema;
use serde::Serialize;

use crate::session::report::{Bindings, Place, named};

named! {
    Validity {
        Valid = "valid",
        Invalid = "invalid",
        Unknown = "unknown",
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Implication {
    pub result: Validity,
    pub engine: Option<&'static str>,
    /// The interpreter has run it.
    pub counterexample: Option<Bindings>,
    /// What is false or unproved: a conjunct of the claim, or that an index or a division is well defined.
    pub goal: Option<String>,
    pub explanation: Option<String>,
}

named! {
    Satisfiability {
        Sat = "sat",
        Unsat = "unsat",
        Unknown = "unknown",
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Model {
    pub result: Satisfiability,
    pub engine: Option<&'static str>,
    /// The interpreter has run it.
    pub model: Option<Bindings>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Simplified {
    pub expression: String,
    /// The assumptions contradict each other, so the expression is left as it was.
    pub vacuous: bool,
}

named! {
    /// Why a run stopped; those that leave the most to do come first.
    Reason {
        Branched = "branched",
        Depth = "depth",
        Stuck = "stuck",
        Returned = "returned",
        Fault = "fault",
        /// No valid arguments meet the assumptions.
        Vacuous = "vacuous",
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Execution {
    /// The first among the states' reasons.
    pub reason: Reason,
    /// Every input that meets the assumptions and the `req` meets the condition of one of them.
    pub states: Vec<State>,
}

impl Execution {
    pub(super) fn of(states: Vec<State>) -> Execution {
        Execution { reason: states.iter().map(|state| state.reason).min().unwrap_or(Reason::Vacuous), states }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct State {
    pub reason: Reason,
    pub function: String,
    pub file: String,
    #[serde(flatten)]
    pub place: Place,
    /// The steps taken.
    pub depth: u32,
    /// The path condition's conjuncts.
    pub condition: Vec<String>,
    /// The function's variables, in terms of the unknowns.
    pub locals: Bindings,
    /// The unknowns, with their types.
    pub variables: Bindings,
    /// Values that the interpreter has found to meet the condition. Without them, the state is only not ruled out.
    pub example: Option<Bindings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    /// Of the goal that a fault breaks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}
