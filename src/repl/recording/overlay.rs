//! The files that a replay sees: the real ones, under what the transcript has written or erased.
//! Nothing is written through it, so a replayed `:save` changes no file.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::session::{Files, Replacing};

/// By the file's identity: its path as it was given, and its text unless it is erased.
type Changes = BTreeMap<String, (PathBuf, Option<String>)>;

pub struct Overlay {
    disk: Arc<dyn Files>,
    changes: Mutex<Changes>,
}

impl Overlay {
    pub fn over(disk: Arc<dyn Files>) -> Overlay {
        Overlay { disk, changes: Mutex::default() }
    }

    pub fn set(&self, path: &Path, text: Option<String>) {
        self.changes().insert(self.identity(path), (path.into(), text));
    }

    fn changes(&self) -> MutexGuard<'_, Changes> {
        self.changes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Overlay {
    fn sources(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        let (changes, wanted) = (self.changes(), self.identity(path));
        if let Some((_, text)) = changes.get(&wanted) {
            return text.as_ref().map(|_| vec![path.into()]).ok_or_else(missing);
        }
        let is_inside = |file: &str| Path::new(file).starts_with(&wanted) || wanted == "." && !file.starts_with('/');
        let written = changes.iter().filter(|(file, (_, text))| text.is_some() && is_inside(file));
        let mut found: Vec<PathBuf> = written.map(|(_, (path, _))| path.clone()).collect();
        match self.disk.sources(path) {
            Ok(real) => found.extend(real.into_iter().filter(|file| !changes.contains_key(&self.identity(file)))),
            Err(error) if found.is_empty() => return Err(error),
            Err(_) => {}
        }
        found.sort_by_cached_key(|file| PathBuf::from(self.identity(file)));
        Ok(found)
    }

    fn entries(&self, folder: &Path) -> Vec<String> {
        self.disk.entries(folder)
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        match self.changes().get(&self.identity(path)) {
            Some((_, text)) => text.clone().ok_or_else(missing),
            None => self.disk.read(path),
        }
    }

    fn replace(&self, path: &Path, text: &str, replacing: Replacing) -> io::Result<()> {
        replacing.allow(self.read(path).ok().as_ref().map(String::as_bytes))?;
        self.set(path, Some(text.into()));
        Ok(())
    }

    fn identity(&self, path: &Path) -> String {
        self.disk.identity(path)
    }

    fn route(&self, from: &Path, to: &Path) -> String {
        self.disk.route(from, to)
    }

    fn follow(&self, _: &[PathBuf], _: Arc<dyn Fn() + Send + Sync>) -> io::Result<()> {
        Ok(())
    }
}

/// The system's own error, so that the message is the one that was recorded.
fn missing() -> io::Error {
    io::Error::from_raw_os_error(libc::ENOENT)
}
