//! Keeps what was defined at the prompt and never saved, so that it outlives a crash or a closed terminal.
//! A workspace locks its own journal; an unlocked one in the same folder was left behind, and is offered.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;
/// The folder for the journals whose offer was not taken.
const DECLINED: &str = "declined";

/// One line of a journal.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub entry: String,
    pub typed: SystemTime,
}

/// A journal's file, locked so that no other workspace offers it.
struct Held {
    file: File,
    path: PathBuf,
    records: Vec<Record>,
}

impl Held {
    fn append(&mut self, records: Vec<Record>) -> io::Result<()> {
        let lines = records.iter().map(|record| serde_json::to_string(record).map(|line| line + "\n"));
        self.file.write_all(lines.collect::<Result<String, _>>()?.as_bytes())?;
        self.records.extend(records);
        Ok(())
    }
}

#[derive(Default)]
pub struct Journal {
    folder: Option<PathBuf>,
    own: Option<Held>,
    offered: Vec<Held>,
    /// They stay until the own journal has what they had.
    recovered: Vec<Held>,
}

impl Journal {
    /// The journal for workspaces that are started in the current folder. It offers nothing yet.
    pub fn of_user() -> Journal {
        let here = std::env::current_dir().unwrap_or_default();
        let name = blake3::hash(here.as_os_str().as_encoded_bytes()).to_hex();
        Journal {
            folder: super::state_folder().map(|state| state.join("unsaved").join(&name[..16])),
            ..Journal::default()
        }
    }

    #[must_use]
    pub fn with_offer(self) -> Journal {
        Journal { offered: self.folder.iter().flat_map(|folder| left_behind(folder)).collect(), ..self }
    }

    /// How many entries earlier workspaces left unsaved.
    pub fn offered(&self) -> usize {
        self.offered.iter().map(|held| held.records.len()).sum()
    }

    /// Gives what is on offer, oldest first; or else the newest journal that was declined.
    pub fn recover(&mut self) -> Vec<Record> {
        let mut taken = std::mem::take(&mut self.offered);
        if taken.is_empty() {
            taken.extend(self.folder.as_ref().and_then(|folder| left_behind(&folder.join(DECLINED)).next_back()));
        }
        let records = taken.iter().flat_map(|held| held.records.clone()).collect();
        self.recovered.extend(taken);
        records
    }

    /// Makes these the journal's entries. One that it has had before keeps its time.
    pub fn keep(&mut self, entries: &[String]) -> io::Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let earlier = self.recovered.iter().chain(&self.own).flat_map(|held| &held.records);
        let times: FxHashMap<&String, SystemTime> = earlier.map(|record| (&record.entry, record.typed)).collect();
        let record = |entry: &String| {
            let typed = times.get(entry).copied().unwrap_or_else(SystemTime::now);
            Record { version: FORMAT_VERSION, entry: entry.clone(), typed }
        };
        let is_continued =
            |own: &&Held| own.records.iter().map(|it| &it.entry).eq(entries.iter().take(own.records.len()));
        let kept = self.own.as_ref().filter(is_continued).map_or(0, |own| own.records.len());
        let added: Vec<Record> = entries[kept..].iter().map(record).collect();
        if let Some(own) = self.own.as_mut().filter(|_| kept > 0) {
            return own.append(added);
        }
        let new = (!added.is_empty()).then(|| create(folder, added)).transpose()?;
        remove(std::mem::replace(&mut self.own, new));
        Ok(())
    }

    /// Adds one entry, at a cost that the others do not add to. Says whether it could.
    pub fn add(&mut self, entry: &str) -> bool {
        let record = Record { version: FORMAT_VERSION, entry: entry.into(), typed: SystemTime::now() };
        self.own.as_mut().is_some_and(|own| own.append(vec![record]).is_ok())
    }

    /// All that was recovered has been entered.
    pub fn end_recovery(&mut self) {
        remove(self.recovered.drain(..));
    }

    /// It is not made again, but `recover` still finds what it had.
    pub fn decline_offer(&mut self) {
        for Held { path, .. } in self.offered.drain(..) {
            let folder = path.with_file_name(DECLINED);
            // One that cannot be moved is only offered again.
            let _ = fs::create_dir_all(&folder)
                .and_then(|()| fs::rename(&path, folder.join(path.file_name().unwrap_or_default())));
        }
    }

    pub fn is_kept(&self) -> bool {
        self.folder.is_some()
    }

    pub fn has_entries(&self) -> bool {
        self.own.is_some()
    }
}

/// Oldest first.
fn left_behind(folder: &Path) -> impl DoubleEndedIterator<Item = Held> + use<> {
    let mut paths: Vec<PathBuf> = folder.read_dir().into_iter().flatten().flatten().map(|file| file.path()).collect();
    paths.retain(|path| path.is_file());
    paths.sort_by_key(|path| path.metadata().and_then(|about| about.modified()).ok());
    paths.into_iter().filter_map(|path| {
        let file = File::open(&path).ok().filter(|file| file.try_lock().is_ok())?;
        // A crash may have cut the last line short.
        let records = serde_json::Deserializer::from_reader(io::BufReader::new(&file)).into_iter::<Record>();
        let records: Vec<Record> = records.map_while(Result::ok).collect();
        let is_known = !records.is_empty() && records.iter().all(|record| record.version == FORMAT_VERSION);
        is_known.then_some(Held { file, path, records })
    })
}

fn create(folder: &Path, records: Vec<Record>) -> io::Result<Held> {
    fs::create_dir_all(folder)?;
    let (file, path) = tempfile::Builder::new().prefix("").suffix(".jsonl").tempfile_in(folder)?.keep()?;
    file.lock()?;
    let mut held = Held { file, path, records: Vec::new() };
    held.append(records).map(|()| held)
}

/// One that cannot be removed is only offered again.
fn remove(journals: impl IntoIterator<Item = Held>) {
    for held in journals {
        let _ = fs::remove_file(&held.path);
    }
}
