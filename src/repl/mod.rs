//! The workspace as lines of text: line mode on a terminal, and a transcript for piped input.
//! The full screen shares its themes, its history and its way of taking entries.

pub(crate) mod desk;
pub(crate) mod editor;
pub(crate) mod entries;
pub(crate) mod history;
pub(crate) mod journal;
mod line;
pub(crate) mod look;
mod piped;
pub(crate) mod transcript;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use crate::session::{Session, terminal_safe};
use look::Look;

pub(crate) const PROMPT: &str = "forge> ";
pub(crate) const CONTINUATION: &str = "  ...> ";

/// Reads entries from standard input until it ends or the user leaves.
pub fn run(session: &Session, coloured: bool) -> io::Result<()> {
    let (mut look, complaint) = Look::from_environment(coloured);
    if let Some(complaint) = complaint {
        eprintln!("warning: {}", terminal_safe(&complaint));
    }
    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        return line::run(session, look);
    }
    // A transcript does not depend on the locale.
    look.ascii = Look::ascii_is_asked_for();
    piped::run(session, look, io::stdin().lock(), io::stdout().lock())
}

/// Where the history and the journals are kept.
fn state_folder() -> Option<PathBuf> {
    dirs::state_dir().or_else(dirs::data_local_dir).map(|state| state.join("forge"))
}
