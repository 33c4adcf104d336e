//! What a run asked of the files, and what it was told: enough to run it again on a machine that has none of them.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::session::{Files, Replacing, reason};

/// By path. An error is kept as its words; a file that was not found is not kept.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Recording {
    sources: BTreeMap<String, Result<Vec<String>, String>>,
    identities: BTreeMap<String, String>,
    pub texts: BTreeMap<String, Result<String, String>>,
}

/// Answers from the recording, and adds to it from `real` if there is one. So every reading of a file gives one text.
pub struct Recorder {
    real: Option<Arc<dyn Files>>,
    recording: Mutex<Recording>,
}

impl Recorder {
    pub fn over(real: Arc<dyn Files>) -> Recorder {
        Recorder { real: Some(real), recording: Mutex::default() }
    }

    pub fn replaying(recording: Recording) -> Recorder {
        Recorder { real: None, recording: Mutex::new(recording) }
    }

    pub fn recording(&self) -> MutexGuard<'_, Recording> {
        self.recording.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer<T: Clone>(
        &self,
        known: &mut BTreeMap<String, Result<T, String>>,
        path: &Path,
        ask: impl FnOnce(&dyn Files) -> io::Result<T>,
    ) -> io::Result<T> {
        if let std::collections::btree_map::Entry::Vacant(unknown) = known.entry(key(path)) {
            match self.real.as_deref().map_or(Err(ErrorKind::NotFound.into()), ask) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Err(error),
                answer => unknown.insert(answer.map_err(|error| reason(&error))),
            };
        }
        known[&key(path)].clone().map_err(io::Error::other)
    }
}

fn key(path: &Path) -> String {
    path.display().to_string()
}

impl Files for Recorder {
    fn sources(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        let listed = self.answer(&mut self.recording().sources, path, |real| {
            found = real.sources(path)?;
            Ok(found.iter().map(|path| key(path)).collect())
        });
        // They are read now, since a name that is not UTF-8 does not survive as a key.
        found.iter().for_each(|file| _ = self.read(file));
        listed.map(|names| names.into_iter().map(PathBuf::from).collect())
    }

    fn entries(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        self.answer(&mut self.recording().texts, path, |real| real.read(path))
    }

    fn replace(&self, _: &Path, _: &str, _: Replacing) -> io::Result<()> {
        Err(io::Error::other("a recording cannot be changed"))
    }

    fn identity(&self, path: &Path) -> String {
        let ask = || self.real.as_ref().map_or(key(path), |real| real.identity(path));
        self.recording().identities.entry(key(path)).or_insert_with(ask).clone()
    }

    fn route(&self, _: &Path, to: &Path) -> String {
        key(to)
    }

    fn follow(&self, _: &[PathBuf], _: Arc<dyn Fn() + Send + Sync>) -> io::Result<()> {
        Ok(())
    }
}
