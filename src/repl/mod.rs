//! The workspace as lines of text: line mode on a terminal, and a transcript for piped input.
//! The full screen shares its themes, its history and its way of taking entries.

pub(crate) mod desk;
pub(crate) mod editor;
pub(crate) mod entries;
pub(crate) mod history;
pub(crate) mod journal;
pub(crate) mod learn;
pub(crate) mod line;
pub(crate) mod look;
mod markdown;
mod piped;
pub(crate) mod recording;
pub(crate) mod transcript;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use crate::session::{Session, terminal_safe};
use desk::Desk;
use look::Look;
pub use look::{Role, Row};
pub use recording::Script;

pub(crate) const PROMPT: &str = "forge> ";
pub(crate) const CONTINUATION: &str = "  ...> ";

const PROSE_WIDTH: u16 = 100;

/// What a prompt may have besides its session.
#[derive(Default)]
pub struct Extras {
    /// Entries to make before the user's first.
    pub(crate) opening: Vec<String>,
    pub(crate) recorder: Option<recording::Recorder>,
    pub(crate) tutor: Option<learn::Tutor>,
}

/// Reads entries from standard input until it ends or the user leaves.
pub fn run(session: &Session, coloured: bool, extras: Extras) -> io::Result<()> {
    let (mut look, complaint) = Look::from_environment(coloured);
    if let Some(complaint) = complaint {
        eprintln!("warning: {}", terminal_safe(&complaint));
    }
    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        return line::run(session, Desk::of_user(session.handle(), look, extras));
    }
    // A transcript does not depend on the locale.
    look.ascii = Look::ascii_is_asked_for();
    piped::run(session, Desk::new(session.handle(), look).with(extras), io::stdin().lock(), io::stdout().lock())
}

/// Wraps paragraphs for a prompt that has no panes.
fn as_prose(rows: &[Row]) -> Vec<Row> {
    let columns = crossterm::terminal::size().ok().filter(|(columns, _)| *columns > 0 && io::stdout().is_terminal());
    let width = columns.map_or(PROSE_WIDTH, |(columns, _)| columns.min(PROSE_WIDTH));
    rows.iter().flat_map(|row| row.wrapped(width.into(), usize::MAX)).collect()
}

/// Where the history and the journals are kept.
fn state_folder() -> Option<PathBuf> {
    dirs::state_dir().or_else(dirs::data_local_dir).map(|state| state.join("forge"))
}
