//! One function of a report: its verdict, its effects, its battery and what it rests on.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Goal, GoalStatus, Level, Place, named};

named! {
    Status {
        Proved = "proved",
        /// The solver ran out; it holds up to `Item::bound`.
        Bounded = "bounded",
        /// That ran out too; it is checked when it runs.
        Runtime = "runtime",
        Trusted = "trusted",
        Refuted = "refuted",
        Open = "open",
        Vacuous = "vacuous",
        Weak = "weak",
        Error = "error",
        /// A Rust function that uses what forge does not model.
        Unsupported = "unsupported",
    }
}

named! {
    ItemKind {
        Function = "fn",
        Atom = "atom",
        Spec = "spec fn",
        Lemma = "proof fn",
        Machine = "machine",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Item {
    pub name: String,
    /// A `Document`'s name.
    pub file: String,
    /// Of its name.
    #[serde(flatten)]
    pub place: Place,
    pub status: Status,
    /// Its own, or the lowest that it rests on.
    pub level: Option<Level>,
    pub cached: bool,
    /// In source order.
    pub goals: Vec<Goal>,
    pub effects: Effects,
    pub battery: Battery,
    /// The unproved and the trusted items that it calls, transitively; at most `Item::MAX_RESTS_ON` of them.
    pub rests_on: Arc<[String]>,
    /// What its verdict takes for granted, in words.
    pub assumes: Vec<String>,
    pub kind: ItemKind,
    /// The whole item.
    pub extent: Place,
    /// It fails the run: by its status, or by a level that is neither required nor accepted.
    pub fails: bool,
    /// Only in an interim report: it has no verdict yet, whatever its status says.
    #[serde(skip)]
    pub is_pending: bool,
    /// Its only errors are that it uses items which have errors. Any other status than `error` is then an earlier one.
    #[serde(skip)]
    pub is_blocked: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<Acceptance>,
    /// `vacuous` or `weak`, where the battery only warns.
    pub warning: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trust: Option<Trust>,
    /// Undefined names. Its status is `error` until they arrive.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waits_for: Vec<String>,
    /// Facts that forge found and proved for itself.
    pub inferred: Vec<Inferred>,
    /// Only under `--timings`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timings: Option<ItemTimings>,
}

impl Item {
    /// Its verdict is about an earlier version of what it uses.
    pub fn is_stale(&self) -> bool {
        self.is_blocked && self.status != Status::Error
    }
    pub const MAX_RESTS_ON: usize = 100;

    /// It holds at some level, and fails only because that is not enough.
    pub fn is_below_the_bar(&self) -> bool {
        self.fails && matches!(self.status, Status::Bounded | Status::Runtime)
    }

    /// The goals that are not proved: refuted ones first, then open, then unknown.
    pub fn failures(&self) -> Vec<&Goal> {
        let mut failed: Vec<&Goal> = self.goals.iter().filter(|goal| goal.status != GoalStatus::Proved).collect();
        failed.sort_by_key(|goal| goal.status);
        failed
    }
}

/// An `#[accept]` on an item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Acceptance {
    /// A status, or `survivor` and a change.
    pub what: String,
    pub reason: String,
}

/// Why a body is not proved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Trust {
    Slag { reason: String, owner: String, review: String },
    Boundary { path: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Inferred {
    pub line: u32,
    /// In the language: `inv i <= xs.len()`.
    pub text: String,
}

/// Both rows are empty for `pure`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Effects {
    pub declared: Vec<String>,
    pub used: Vec<String>,
    /// Where each of `used` is first needed.
    pub uses: Vec<EffectUse>,
    /// For each of `declared`, in a program built with this function as its entry.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub enforcement: Vec<Enforcement>,
}

named! {
    Strength {
        Enforced = "enforced",
        Partly = "partly enforced",
        Static = "checked statically",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enforcement {
    pub effect: String,
    pub strength: Strength,
    /// What the sandbox allows for it, in words.
    pub extent: String,
    /// Those that it grants, beyond what every program has.
    pub system_calls: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct EffectUse {
    pub effect: String,
    #[serde(flatten)]
    pub place: Place,
    /// The callee that brings it in, unless it is the body's own.
    pub from: Option<String>,
}

named! {
    #[derive(Default)]
    BatteryState {
        /// It is off, or the item is not a proved function with a body.
        #[default]
        Skipped = "skipped",
        Pending = "pending",
        Done = "done",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Battery {
    pub killed: u32,
    pub equivalent: u32,
    pub faulting: u32,
    pub undecided: u32,
    pub survivors: Vec<Survivor>,
    /// Those that `undecided` counts.
    #[serde(skip)]
    pub undecided_mutants: Vec<Mutant>,
    pub state: BatteryState,
    /// Why the contract says nothing, or why nothing satisfies it.
    pub vacuity: Option<Vacuity>,
    /// Why the score is too low, if it is.
    pub weakness: Option<String>,
    pub probes: Vec<Probe>,
}

impl Battery {
    /// The score is `killed` out of this many.
    pub fn scored(&self) -> u32 {
        self.killed + self.survivors.len() as u32 + self.undecided
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Vacuity {
    #[serde(flatten)]
    pub place: Place,
    pub reason: String,
    pub suggestion: Option<String>,
}

/// A change to a body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutant {
    /// Of `original`.
    pub place: Place,
    pub original: String,
    pub mutated: String,
}

/// A wrong program that the contract accepts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Survivor {
    /// Of `original`.
    #[serde(flatten)]
    pub place: Place,
    pub original: String,
    pub mutated: String,
    /// An input where it differs: `cap(1) gives 0, not 1`.
    pub witness: String,
    /// A clause that is proved already and kills it.
    pub suggestion: Option<String>,
}

/// A way to see that the contract is loose, or to tighten it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Probe {
    /// The contract would let `call` give `accepted`, where the body gives `actual`.
    WrongResult { call: String, actual: String, accepted: String },
    /// A clause that is proved already, and the survivors that it kills, by index.
    Clause { text: String, kills: Vec<usize> },
}

/// Where one item's time went, in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct ItemTimings {
    pub goals_ms: f64,
    pub runs_ms: f64,
    pub fast_ms: f64,
    pub solver_ms: f64,
    pub battery_ms: f64,
}
