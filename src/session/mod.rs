//! The workspace: commands in, events out, and the only API that front ends use. It verifies on threads of its own,
//! so no call but `Session::wait` ever blocks on the solver, and the newest edit cancels older work.

mod actor;
mod answer;
mod batch;
mod building;
mod cache;
pub mod certificate;
mod changes;
mod command;
mod complete;
mod described;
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
mod navigate;
mod overlay;
mod places;
mod project;
pub mod prover;
pub mod render;
pub mod repairs;
pub mod report;
pub mod review;
mod run;
mod settings;
mod skill;
mod snapshot;
mod strengthen;
mod workspace;

pub use crate::threads::THREAD_NAME;
pub use batch::Batch;
pub use building::{Build, Built, Emit};
pub use command::{Argument, COMMANDS, Command, CommandHelp, nearest};
pub use complete::Completions;
pub use described::Notation;
pub use event::{Document, Documents, Event, Excerpt, Phase, Progress, Reply, Update};
pub use exercise::{Exercise, Grade};
pub use export::Format;
pub use format::{Formatted, format};
pub use handle::{Handle, Session};
pub use host::{BoundaryCall, Builder, Console, Files, Host, Job, Made, Store};
pub use navigate::{Symbol, SymbolKind};
pub use overlay::Overlay;
pub use settings::{BatteryMode, Engine, Overflow, Settings, Shard};
pub use skill::skill;
pub use snapshot::Snapshot;
pub use workspace::reason;

pub use crate::build::Checks;
pub use crate::diagnostic::{terminal_safe, visible};
pub use crate::prove::{Cancel, Fallback, WORKER_ARGUMENT, worker_main};
pub use crate::syntax::MAX_FILE_BYTES;
pub use crate::syntax::{
    Entry, EntryKind, Progress as EntryProgress, classify, follows_item, inside_brackets, starts_item,
};
