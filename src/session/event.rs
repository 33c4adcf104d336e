//! What a session tells its front end. An edit gives `Changed`, `Started`, any number of `Progress` and `Interim`,
//! `Verdict`, `Settled` and `Idle`, in that order, unless a newer edit or a cancel cuts in.

use std::sync::Arc;

use crate::report::repairs::Repairs;
use crate::report::{Diagnostic, Documents, Excerpt, Goal, Insight, Item, Update};

#[derive(Clone, Debug)]
pub enum Event {
    /// `Handle::documents` has a new text, which is not checked yet.
    Changed,
    /// The source changed, and this is it now. The last report is stale until the next `Verdict`.
    Started(Documents),
    /// Sent only for work that takes a while.
    Progress(Progress),
    /// The verdicts so far of a ladder that takes a while. The other items are pending, and none is marked as affected.
    Interim(Update),
    /// The ladder is done.
    Verdict(Update),
    /// The battery is done too. It follows every `Verdict` that nothing cuts short.
    Settled(Update),
    /// Verification or an evaluation was cancelled by the user. `Command::Verify` starts verification again.
    Cancelled,
    /// The documents' `unsaved` marks changed, and nothing else.
    Saved(Documents),
    Reply(Reply),
    /// What an evaluation wrote to its standard streams.
    Output(String),
    /// The user asked to leave.
    Quit,
    /// There is nothing left to do. It counts the requests so far, for `Session::wait`.
    Idle(u64),
}

/// The answer to a command. One that reads the report waits for the run in progress.
#[derive(Clone, Debug)]
pub enum Reply {
    /// What a command did: `dropped f`.
    Notice(String),
    /// A command or an evaluation failed. `documents` hold the text that the places point into, the entry's too.
    Failed { diagnostics: Vec<Diagnostic>, documents: Documents },
    /// An expression's value, as a literal, and its type.
    Value { literal: String, ty: String },
    /// To `Show`.
    Source(Vec<Excerpt>),
    /// To `Verify`: the settled report, with `affected` the items asked for.
    Verdicts(Update),
    /// To `Goals`.
    Goals(Vec<Goal>),
    /// To `Goal`: the goal is `item.goals[index]`.
    Goal { item: Arc<Item>, index: usize, documents: Documents },
    /// To `Fill`, `Ask`, `Why` and `Trace`, and to the commands about machines and values.
    Insight(Insight),
    /// To `Mutants`: the items that have a battery.
    Mutants(Vec<Arc<Item>>),
    /// To `Effects`.
    Effects(Vec<Arc<Item>>),
    /// To `Repair`.
    Repairs(Arc<Repairs>),
    /// To `Build`: the function that became a program, and what was written.
    Built { entry: String, built: Arc<super::Built> },
    /// To `Help`, `Set` and `Audit`: lines to show as they are.
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Ladder,
    Battery,
    Repair,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    pub phase: Phase,
    pub done: usize,
    pub total: usize,
    /// An item that is being worked on.
    pub item: String,
}
