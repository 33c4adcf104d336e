//! What was typed before. Line mode and the full screen keep it in one file, in rustyline's format.

use std::path::PathBuf;

use rustyline::Config;
use rustyline::history::{FileHistory, History as _};

const ENTRIES_KEPT: usize = 1000;

pub struct History {
    entries: FileHistory,
    file: Option<PathBuf>,
}

impl History {
    /// The user's history, from their state folder.
    pub fn of_user() -> Self {
        Self::open(super::state_folder().map(|state| state.join("history")))
    }

    /// Without a file that can be read and written, history lasts until forge ends.
    pub fn open(file: Option<PathBuf>) -> Self {
        let mut entries = FileHistory::with_config(&Self::config());
        if let Some(file) = &file {
            let _ = entries.load(file);
        }
        History { entries, file }
    }

    pub fn config() -> Config {
        Config::builder().max_history_size(ENTRIES_KEPT).expect("the size is not zero").build()
    }

    /// Adds entries and writes them out at once, so that they outlive a crash. That rewrites a file that is full.
    pub fn add(&mut self, entries: &[String]) {
        let added = entries.iter().filter(|entry| matches!(self.entries.add(entry.trim_end()), Ok(true))).count();
        if let Some(file) = self.file.as_ref().filter(|_| added > 0) {
            let _ = file.parent().map(std::fs::create_dir_all);
            let _ = self.entries.append(file);
        }
    }

    pub fn newest_first(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.entries.iter().rev().map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_of_several_lines_survive_and_two_workspaces_lose_none() {
        let folder = tempfile::tempdir().unwrap();
        let open = || History::open(Some(folder.path().join("new/history")));
        let (mut first, mut second) = (open(), open());
        first.add(&["atom one()\n  body: 1;\n".into()]);
        second.add(&["one()".into()]);
        assert_eq!(open().newest_first().collect::<Vec<_>>(), ["one()", "atom one()\n  body: 1;"]);
    }
}
