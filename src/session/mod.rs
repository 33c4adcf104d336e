//! The workspace: commands in, events out, and the only API that front ends use. It verifies on threads of its own,
//! so no call but `Session::wait` ever blocks on the solver, and the newest edit cancels older work.

mod acceptance;
mod actor;
mod answer;
mod batch;
mod binding;
mod building;
mod cache;
pub mod certificate;
mod changes;
mod command;
mod complete;
mod described;
mod diff;
pub mod doc;
mod evaluate;
mod event;
mod exercise;
mod export;
mod faults;
mod format;
mod handle;
mod host;
mod inquire;
mod manual;
mod memory;
mod overlay;
mod project;
pub mod prover;
pub mod render;
pub mod repairs;
pub mod review;
mod run;
mod sent;
mod settings;
mod skill;
mod snapshot;
mod stamp;
mod strengthen;
mod workspace;

use crate::report::places;
pub use crate::threads::THREAD_NAME;
pub use acceptance::{accepting, is_accepted};
pub use batch::Batch;
pub use building::{Build, Built, Emit};
pub use command::{Argument, COMMANDS, Command, CommandHelp, nearest};
pub use complete::Completions;
pub use described::Notation;
pub use event::{Event, Phase, Progress, Reply};
pub use exercise::{Exercise, Grade};
pub use export::Format;
pub use format::{Formatted, format};
pub use handle::{Handle, Session};
pub use host::{
    BoundaryCall, Builder, Configuration, Configure, Console, Files, Host, Job, Made, Replacing, Revisions, Store,
    Tree, is_program, is_source, unwritten,
};
pub use overlay::Overlay;
pub use sent::Sent;
pub use settings::{BatteryMode, Engine, Overflow, Settings, Shard};
pub use skill::{language_guide, skill};
pub use snapshot::Snapshot;
pub use stamp::Stamp;
pub use workspace::{Draft, NOTHING_SAVED, Unsaved, has_syntax_error, reason};

pub use crate::build::Checks;
pub use crate::diagnostic::{terminal_safe, visible};
pub use crate::prove::{Cancel, Fallback, WORKER_ARGUMENT, worker_main};
pub use crate::report::navigate::{Navigator, Symbol, SymbolKind};
pub use crate::report::{self, Document, Documents, Excerpt, Update};
pub use crate::syntax::MAX_FILE_BYTES;
pub use crate::syntax::{
    Entry, EntryKind, Progress as EntryProgress, classify, follows_item, inside_brackets, starts_item,
};
