//! What forge says about a project, as plain data: it serialises to the JSON of `forge check --json`,
//! and a front end can draw it without knowing the IR. Text in it is raw; pass it through `terminal_safe`.

mod cursor;
mod diff;
pub mod doc;
mod goal;
mod insight;
mod item;
mod levels;
mod machine;
pub(crate) mod navigate;
pub(crate) mod places;
mod problem;
pub mod render;
pub mod repairs;
mod update;
#[doc(hidden)]
pub mod wording;

use std::sync::Arc;

pub use crate::diagnostic::Severity;
pub(crate) use crate::diagnostic::named;
pub use cursor::{Live, LiveStep, State, StateGoal};
pub use diff::{Change, Compared, Diff, Witness};
pub use goal::{Binding, Bindings, Counterexample, Goal, GoalStatus, Reason};
pub use insight::{Answer, Filled, Ground, Grounds, Hole, Insight, Prompt, Step, Trace, Truth};
pub use item::{
    Acceptance, Battery, BatteryState, EffectUse, Effects, Enforcement, Inferred, Item, ItemKind, ItemTimings, Mutant,
    Probe, Status, Strength, Survivor, Trust, Vacuity,
};
pub use machine::{Arrow, Diagram, Offer, Stepping};
pub use problem::Problem;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use update::{Document, Documents, Excerpt, Removed, Update};

/// The first line of every file that forge writes, so that it replaces no other.
pub const SIGNATURE: &str = "Written by forge. Change the verified source rather than this.";

/// The version of the JSON. Fields may be added under one version; none is renamed.
pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    pub schema: u32,
    pub ok: bool,
    /// The lowest among the untrusted items; none if one of them has none.
    pub level: Option<Level>,
    pub scope: Scope,
    pub diagnostics: Vec<Diagnostic>,
    /// By file, and in source order within one.
    pub items: Vec<Arc<Item>>,
    pub stats: Stats,
    /// Only in a report of changes: the items that are gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed: Option<Vec<String>>,
    /// Likewise, with their files, and with those that only moved to another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed_items: Option<Vec<Removed>>,
    /// Only under `--timings`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timings: Option<Timings>,
}

impl Default for Report {
    fn default() -> Report {
        Report {
            schema: SCHEMA,
            ok: true,
            level: None,
            scope: Scope::EndToEnd,
            diagnostics: Vec::new(),
            items: Vec::new(),
            stats: Stats::default(),
            removed: None,
            removed_items: None,
            timings: None,
        }
    }
}

impl Report {
    /// A report of messages alone.
    pub fn of(diagnostics: Vec<Diagnostic>) -> Report {
        Report { ok: !diagnostics.iter().any(Diagnostic::is_error), diagnostics, ..Report::default() }
    }

    pub fn failed(error: Diagnostic) -> Report {
        Report::of(vec![error])
    }

    /// The last item of that name, so that a definition at the prompt wins.
    pub fn item(&self, name: &str) -> Option<&Arc<Item>> {
        self.items.iter().rfind(|item| item.name == name)
    }

    pub fn goal(&self, address: &str) -> Option<(&Arc<Item>, &Goal)> {
        self.items.iter().rev().find_map(|item| Some((item, item.goals.iter().find(|goal| goal.address == address)?)))
    }

    /// How many items have each status, leaving out those that none has.
    pub fn tally(&self) -> Vec<(Status, usize)> {
        let count = |status| self.items.iter().filter(|item| item.status == status).count();
        Status::ALL.into_iter().map(|status| (status, count(status))).filter(|(_, count)| *count > 0).collect()
    }

    /// `2 proved · 1 refuted`.
    pub fn summary(&self) -> String {
        let parts: Vec<String> = self.tally().iter().map(|(status, count)| format!("{count} {status}")).collect();
        if parts.is_empty() { "no functions".into() } else { parts.join(" · ") }
    }

    /// 0 all holds; 1 the program has a fault; 2 bad usage or an unreadable file; 3 forge's own failure.
    pub fn exit_status(&self) -> u8 {
        let has = |code| self.diagnostics.iter().any(|said| said.is_error() && said.code == code);
        if has(Diagnostic::INTERNAL) || has(Diagnostic::SOLVER) {
            3
        } else if has(Diagnostic::FILE) || has(Diagnostic::USAGE) {
            2
        } else {
            u8::from(!self.ok)
        }
    }
}

named! {
    Level {
        /// Slag: taken on trust.
        L0 = "L0",
        /// Checked when it runs.
        L1 = "L1",
        /// Holds up to a bound.
        L2 = "L2",
        /// Holds for all inputs.
        L3 = "L3",
    }
}

named! {
    Scope {
        EndToEnd = "end-to-end",
        /// Something is taken on trust.
        ToTheBoundary = "to-the-boundary",
    }
}

/// A stretch of one file. Lines and columns count from 1, a column counts characters, and the end is just past
/// the last one. All zero means no place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Diagnostic {
    pub severity: Severity,
    /// One of the checker's (`syntax`, `name`, `type`, `effect`…), or one of the constants below.
    pub code: &'static str,
    pub message: String,
    /// A `Document`'s name; empty if the message is about no file.
    pub file: String,
    #[serde(flatten)]
    pub place: Place,
    pub item: Option<String>,
    pub labels: Vec<Label>,
    /// What to try.
    pub help: Option<String>,
}

impl Diagnostic {
    /// A file cannot be read or written.
    pub const FILE: &str = "file";
    pub const USAGE: &str = "usage";
    /// An item cannot be written in the format that was asked for.
    pub const EXPORT: &str = "export";
    /// An evaluation stopped without a value.
    pub const RUN: &str = "run";
    /// A build was refused.
    pub const BUILD: &str = "build";
    /// A machine has a state or a transition that no run uses.
    pub const MACHINE: &str = "machine";
    /// A value from outside is not one of its type.
    pub const VALUE: &str = "value";
    /// A search found nothing.
    pub const SEARCH: &str = "search";
    /// A solver was killed or failed.
    pub const SOLVER: &str = "solver";
    /// Forge's own failure.
    pub const INTERNAL: &str = "internal";
    /// In an editor: a contract is weaker than at the last commit, or takes more on trust.
    pub const WEAKENED: &str = "weakened";
    /// In an editor: an item has an `#[accept]` that it lacked at the last commit.
    pub const ACCEPTED: &str = "accepted";

    /// A message without a place.
    pub fn new(severity: Severity, code: &'static str, message: impl Into<String>) -> Diagnostic {
        let (file, place) = Default::default();
        Diagnostic { severity, code, message: message.into(), file, place, item: None, labels: Vec::new(), help: None }
    }

    pub fn error(code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, code, message)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }
}

/// A few words on a place. On the place of its owner, it is that place's caption.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Label {
    pub file: String,
    #[serde(flatten)]
    pub place: Place,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Stats {
    pub solver_queries: u32,
    pub cached_items: u32,
}

/// The wall-clock time of a run's phases, in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Timings {
    pub check_ms: f64,
    pub ladder_ms: f64,
    pub battery_ms: f64,
}
