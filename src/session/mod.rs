//! The workspace: commands in, events out, and the only API that front ends use. It verifies on threads of its own,
//! so no call but `Session::wait` ever blocks on the solver, and the newest edit cancels older work.

mod actor;
mod command;
mod complete;
mod event;
mod handle;
mod host;
mod memory;
pub mod render;
pub mod report;
mod settings;
mod strengthen;

pub use command::{Argument, COMMANDS, Command, CommandHelp};
pub use complete::Completions;
pub use event::{Document, Documents, Event, Excerpt, Phase, Progress, Reply, Update};
pub use handle::{Handle, Session};
pub use host::{Files, Host};
pub use settings::{BatteryMode, Engine, Overflow, Settings, Shard};

pub use crate::diagnostic::{terminal_safe, visible};
pub use crate::syntax::{Entry, EntryKind, Progress as EntryProgress, classify, inside_brackets, starts_item};
