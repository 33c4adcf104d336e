//! Texts that stand in for files: an editor's buffers, and the modules that a client sends.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Files, Replacing};

pub struct Overlay {
    below: Arc<dyn Files>,
    /// By the file's identity.
    texts: Mutex<BTreeMap<String, (PathBuf, String)>>,
}

impl Overlay {
    /// A path to load that stands for all the texts there are, now and later.
    pub const ALL: &str = "<buffers>";

    pub fn over(below: Arc<dyn Files>) -> Overlay {
        Overlay { below, texts: Mutex::default() }
    }

    /// A session sees it at its next `Refresh`.
    pub fn set(&self, path: &Path, text: &str) {
        self.texts().insert(self.identity(path), (path.into(), text.into()));
    }

    pub fn remove(&self, path: &Path) {
        self.texts().remove(&self.identity(path));
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.texts().contains_key(&self.identity(path))
    }

    fn texts(&self) -> MutexGuard<'_, BTreeMap<String, (PathBuf, String)>> {
        self.texts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Overlay {
    fn sources(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        if path == Path::new(Overlay::ALL) {
            Ok(self.texts().values().map(|(path, _)| path.clone()).collect())
        } else if self.holds(path) {
            Ok(vec![path.into()])
        } else {
            self.below.sources(path)
        }
    }

    fn entries(&self, folder: &Path) -> Vec<String> {
        self.below.entries(folder)
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        let held = self.texts().get(&self.identity(path)).map(|(_, text)| text.clone());
        held.map_or_else(|| self.below.read(path), Ok)
    }

    fn replace(&self, path: &Path, text: &str, replacing: Replacing) -> io::Result<()> {
        if !self.holds(path) {
            return self.below.replace(path, text, replacing);
        }
        replacing.allow(Some(self.read(path)?.as_bytes()))?;
        self.set(path, text);
        Ok(())
    }

    fn identity(&self, path: &Path) -> String {
        self.below.identity(path)
    }

    fn route(&self, from: &Path, to: &Path) -> String {
        self.below.route(from, to)
    }

    fn follow(&self, paths: &[PathBuf], changed: Arc<dyn Fn() + Send + Sync>) -> io::Result<()> {
        let buffers = self.texts().values().map(|(path, _)| path.clone()).collect::<Vec<_>>();
        // The manifest above a buffer is on the disk.
        let real = paths.iter().filter(|path| *path != Path::new(Overlay::ALL)).cloned().chain(buffers);
        self.below.follow(&if paths.is_empty() { Vec::new() } else { real.collect() }, changed)
    }
}
