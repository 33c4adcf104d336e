//! Files that live in memory, for a session that has no disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Files, Replacing};

pub(super) struct MemoryFiles(Mutex<BTreeMap<PathBuf, String>>);

impl MemoryFiles {
    pub fn new(files: &[(&str, &str)]) -> MemoryFiles {
        MemoryFiles(Mutex::new(files.iter().map(|&(path, text)| (path.into(), text.into())).collect()))
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<PathBuf, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for MemoryFiles {
    fn sources(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        let found: Vec<PathBuf> = self.files().keys().filter(|file| file.starts_with(path)).cloned().collect();
        if found.is_empty() { Err(io::ErrorKind::NotFound.into()) } else { Ok(found) }
    }

    fn entries(&self, folder: &Path) -> Vec<String> {
        let folder = folder.strip_prefix(".").unwrap_or(folder);
        self.files().keys().filter_map(|file| Some(file.strip_prefix(folder).ok()?.display().to_string())).collect()
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        self.files().get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn replace(&self, path: &Path, text: &str, replacing: Replacing) -> io::Result<()> {
        let mut files = self.files();
        replacing.allow(files.get(path).map(String::as_bytes))?;
        files.insert(path.into(), text.into());
        Ok(())
    }

    fn identity(&self, path: &Path) -> String {
        path.display().to_string()
    }

    fn route(&self, from: &Path, to: &Path) -> String {
        format!("{}{}", "../".repeat(from.iter().count().saturating_sub(1)), to.display())
    }

    fn follow(&self, _: &[PathBuf], _: Arc<dyn Fn() + Send + Sync>) -> io::Result<()> {
        Ok(())
    }
}
