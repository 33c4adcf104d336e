//! Keeps what was defined at the prompt and never saved, so that it outlives a crash or a closed terminal.
//! A workspace locks its own journal; an unlocked one in the same folder was left behind, and is offered.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;

/// One line of a journal.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub entry: String,
    pub typed: SystemTime,
}

#[derive(Default)]
pub struct Journal {
    folder: Option<PathBuf>,
    own: Option<(File, PathBuf)>,
    /// Locked, so that no other workspace offers them too.
    left_behind: Vec<(File, PathBuf)>,
    offered: Vec<Record>,
}

impl Journal {
    /// The journal for workspaces that are started in the current folder.
    pub fn of_user() -> Journal {
        let here = std::env::current_dir().unwrap_or_default();
        let name = blake3::hash(here.as_os_str().as_encoded_bytes()).to_hex();
        super::state_folder().map(|state| Journal::open(state.join("unsaved").join(&name[..16]))).unwrap_or_default()
    }

    pub fn open(folder: PathBuf) -> Journal {
        let mut paths: Vec<PathBuf> =
            folder.read_dir().into_iter().flatten().flatten().map(|file| file.path()).collect();
        paths.sort_by_key(|path| path.metadata().and_then(|about| about.modified()).ok());
        let mut journal = Journal { folder: Some(folder), ..Journal::default() };
        for path in paths {
            if let Some(file) = File::open(&path).ok().filter(|file| file.try_lock().is_ok()) {
                // A crash may have cut the last line short.
                let records = serde_json::Deserializer::from_reader(io::BufReader::new(&file)).into_iter::<Record>();
                let records: Vec<Record> = records.map_while(Result::ok).collect();
                if records.iter().all(|record| record.version == FORMAT_VERSION) {
                    journal.offered.extend(records);
                    journal.left_behind.push((file, path));
                }
            }
        }
        journal
    }

    /// The entries that earlier workspaces left unsaved, oldest first.
    pub fn offered(&self) -> &[Record] {
        &self.offered
    }

    pub fn record(&mut self, entry: &str, typed: SystemTime) -> io::Result<()> {
        if let (None, Some(folder)) = (&self.own, &self.folder) {
            self.own = Some(create(folder)?);
        }
        let Some((file, _)) = &mut self.own else { return Ok(()) };
        let line = serde_json::to_string(&Record { version: FORMAT_VERSION, entry: entry.to_owned(), typed })?;
        file.write_all((line + "\n").as_bytes())
    }

    /// Everything that was recorded is now in a file, or was taken back.
    pub fn clear(&mut self) {
        remove(self.own.take());
    }

    /// What was offered has been recovered, or declined.
    pub fn withdraw_offer(&mut self) {
        self.offered.clear();
        remove(self.left_behind.drain(..));
    }

    pub fn has_entries(&self) -> bool {
        self.own.is_some()
    }
}

fn create(folder: &Path) -> io::Result<(File, PathBuf)> {
    fs::create_dir_all(folder)?;
    let (file, path) = tempfile::Builder::new().prefix("").suffix(".jsonl").tempfile_in(folder)?.keep()?;
    file.lock()?;
    Ok((file, path))
}

/// One that cannot be removed is only offered again.
fn remove(journals: impl IntoIterator<Item = (File, PathBuf)>) {
    for (_lock, path) in journals {
        let _ = fs::remove_file(path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_offered_once_their_workspace_is_gone_and_until_the_offer_is_withdrawn() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Journal::open(folder.path().into());
        let mut crashed = open();
        crashed.record("atom a()\n  body: 1;", SystemTime::now()).unwrap();
        crashed.own.as_mut().unwrap().0.write_all(b"{\"version\": 1, \"ent").unwrap();
        assert!(open().offered().is_empty());
        drop(crashed);
        let mut next = open();
        assert_eq!(Vec::from_iter(next.offered().iter().map(|record| &record.entry)), ["atom a()\n  body: 1;"]);
        next.withdraw_offer();
        drop(next);
        assert!(open().offered().is_empty());
    }
}
