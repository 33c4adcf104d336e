//! What the ladder says about one item. It names sites, never spans or text, so it can be cached
//! and worded again from whatever the source looks like now.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::eval::{Counterexample, Value};
use crate::ir::{Obligation, Site};
use crate::prove::{Engine, Fallback};
use crate::vc::Subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    L0,
    L1,
    L2,
    L3,
}

/// The ladder's part of an item's status, given the contracts that it calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    Proved,
    /// Holds with loops, recursion and collections up to this bound.
    Bounded(u32),
    Runtime,
    Refuted,
    Open,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    /// In source order.
    pub goals: Vec<GoalVerdict>,
    /// Facts that forge found and proved for itself.
    pub inferred: Vec<Inferred>,
    standing: Standing,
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
    /// The standing follows from the goals. `bound` is one up to which the goals left unknown were proved.
    pub(super) fn new(goals: Vec<GoalVerdict>, inferred: Vec<Inferred>, bound: Option<u32>) -> Verdict {
        let any = |test: fn(&Outcome) -> bool| goals.iter().any(|goal| test(&goal.outcome));
        let standing = if any(|outcome| matches!(outcome, Outcome::Refuted(_))) {
            Standing::Refuted
        } else if any(|outcome| matches!(outcome, Outcome::Open(_))) {
            Standing::Open
        } else if any(|outcome| matches!(outcome, Outcome::Unknown)) {
            bound.map_or(Standing::Runtime, Standing::Bounded)
        } else {
            Standing::Proved
        };
        Verdict { goals, inferred, standing, survey: None, disturbed: None, ran_callees: false, cost: Cost::default() }
    }

    /// A broken solver has not run out: it earns no level.
    pub(super) fn disturb(&mut self, reason: String) {
        if matches!(self.standing, Standing::Bounded(_) | Standing::Runtime) {
            self.standing = Standing::Open;
        }
        self.disturbed = Some(reason);
    }

    pub fn standing(&self) -> Standing {
        self.standing
    }
}

impl Standing {
    pub fn level(self) -> Option<Level> {
        match self {
            Standing::Proved => Some(Level::L3),
            Standing::Bounded(_) => Some(Level::L2),
            Standing::Runtime => Some(Level::L1),
            Standing::Refuted | Standing::Open => None,
        }
    }
}
