//! What a session is handed of the world outside: files, a store, effects and a way to start solvers.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::memory::MemoryFiles;

#[derive(Clone)]
pub struct Host {
    pub files: Arc<dyn Files>,
    /// The `forge` binary, which is also the solver's worker.
    pub solver_program: PathBuf,
}

impl Host {
    /// A host with these files in memory and no store.
    pub fn in_memory(files: &[(&str, &str)], solver_program: impl Into<PathBuf>) -> Host {
        Host { files: Arc::new(MemoryFiles::new(files)), solver_program: solver_program.into() }
    }
}

pub trait Files: Send + Sync {
    /// The file itself, or the source files under a folder, sorted.
    fn sources(&self, path: &Path) -> io::Result<Vec<PathBuf>>;

    /// The names of the source files in a folder, and of its folders with a `/` after each.
    fn entries(&self, folder: &Path) -> Vec<String>;

    fn read(&self, path: &Path) -> io::Result<String>;

    /// Replaces the file whole or not at all.
    fn write(&self, path: &Path, text: &str) -> io::Result<()>;

    /// The same for every path to one file, and on every machine that has a copy of the project.
    fn identity(&self, path: &Path) -> String;

    /// From now on, calls `changed` when one of `paths` may have changed, and no longer for earlier ones.
    fn follow(&self, paths: &[PathBuf], changed: Arc<dyn Fn() + Send + Sync>) -> io::Result<()>;
}
