//! What the ladder says about one item. It names sites, never spans or text, so it can be cached
//! and worded again from whatever the source looks like now.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::eval::{Counterexample, Value};
use crate::ir::{Obligation, Site};
use crate::prove::{Engine, Fallback};
use crate::trust::{self, Standing};
use crate::vc::Subject;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    /// In source order.
    pub goals: Vec<GoalVerdict>,
    /// Facts that forge found and proved for itself.
    pub inferred: Vec<Inferred>,
    /// The goals that are left unknown were proved up to this bound.
    bound: Option<u32>,
    /// In Rust: where no measure was written or found, with a run that never ends if there is one.
    pub endless: Option<(Site, Option<Box<Counterexample>>)>,
    /// Only of a proved machine.
    pub survey: Option<super::Survey>,
    /// A solver was killed or failed, so this must not be cached; the reason is for the user.
    pub disturbed: Option<String>,
    /// It ran callees' bodies, so it depends on them and not only on their contracts.
    pub ran_callees: bool,
    #[serde(skip)]
    pub cost: Cost,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GoalVerdict {
    pub obligation: Obligation,
    /// Without the item's name: `loop#1.inv#1`.
    pub address: String,
    pub outcome: Outcome,
    /// Why the fast engine passed it on, if it did.
    pub fallback: Option<Fallback>,
    /// Z3's resource units.
    pub effort: u64,
    #[serde(skip)]
    pub time: Duration,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Outcome {
    Proved(Engine),
    Refuted(Box<Counterexample>),
    /// No proof and no real input: a state that the annotations allow, where the solver gave one.
    Open(Vec<(Subject, Value)>),
    /// The solver ran out.
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inferred {
    /// The loop that it is about, or the function's name.
    pub site: Site,
    /// In the language: `inv i <= xs.len()`.
    pub text: String,
}

/// Where one climb's time went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub goals: Duration,
    pub runs: Duration,
    pub fast: Duration,
    pub solver: Duration,
    pub solver_queries: u32,
}

impl Verdict {
    pub(super) fn new(
        goals: Vec<GoalVerdict>,
        inferred: Vec<Inferred>,
        bound: Option<u32>,
        disturbed: Option<String>,
    ) -> Verdict {
        Verdict {
            goals,
            inferred,
            bound,
            endless: None,
            survey: None,
            disturbed,
            ran_callees: false,
            cost: Cost::default(),
        }
    }

    /// The ladder's part of an item's status, given the contracts that it calls.
    pub fn standing(&self) -> Standing {
        let outcomes = self.goals.iter().map(|goal| match goal.outcome {
            Outcome::Proved(_) => trust::Outcome::Proved,
            Outcome::Refuted(_) => trust::Outcome::Refuted,
            Outcome::Open(_) => trust::Outcome::Open,
            Outcome::Unknown => trust::Outcome::Unknown,
        });
        trust::standing(&outcomes.collect::<Vec<_>>(), self.bound, self.disturbed.is_some())
    }
}
