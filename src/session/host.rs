//! What a session is handed of the world outside: files, a store, effects and a way to start solvers.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Emit;
use super::memory::MemoryFiles;
use super::report::Diagnostic;
use crate::build::{Bindings, Rust};
use crate::eval::Value;
use crate::ir::{Function, Program};

#[derive(Clone)]
pub struct Host {
    pub files: Arc<dyn Files>,
    /// Without one, results last only as long as the session.
    pub store: Option<Arc<dyn Store>>,
    /// Performs boundaries when the user runs code. Verification never calls it.
    pub perform: fn(BoundaryCall) -> Result<Value, String>,
    /// The `forge` binary, which is also the solver's worker.
    pub solver_program: PathBuf,
    /// Without one, nothing can be built.
    pub builder: Option<Arc<dyn Builder>>,
}

impl Host {
    /// A host with these files in memory, no store and no effects.
    pub fn in_memory(files: &[(&str, &str)], solver_program: impl Into<PathBuf>) -> Host {
        let perform = |call: BoundaryCall| Err(format!("`{}` cannot be performed here", call.path));
        Host {
            files: Arc::new(MemoryFiles::new(files)),
            store: None,
            perform,
            solver_program: solver_program.into(),
            builder: None,
        }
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

    /// What the file `from` writes to import the file `to`.
    fn route(&self, from: &Path, to: &Path) -> String;

    /// From now on, calls `changed` when one of `paths` may have changed, and no longer for earlier ones.
    fn follow(&self, paths: &[PathBuf], changed: Arc<dyn Fn() + Send + Sync>) -> io::Result<()>;
}

/// Entries by key. It may lose or damage any of them; the session checks what it gets.
pub trait Store: Send + Sync {
    fn get(&self, key: &str) -> Option<Vec<u8>>;

    fn put(&self, key: &str, entry: &[u8]);
}

/// The compiler, and what the manifest and the kernel mean for a build.
pub trait Builder: Send + Sync {
    /// As the manifest has them now.
    fn bindings(&self) -> Result<Bindings, String>;

    /// The name and the text of each of their modules.
    fn modules(&self, bindings: &Bindings) -> Result<Vec<(String, String)>, Box<Diagnostic>>;

    fn has_landlock(&self) -> bool;

    fn make(&self, job: &Job, is_cancelled: &dyn Fn() -> bool) -> Result<Made, Box<Diagnostic>>;
}

pub struct Job<'a> {
    pub rust: &'a Rust,
    pub emit: Emit,
    pub target: Option<&'a str>,
    pub bindings: &'a Bindings,
    pub out: &'a Path,
}

/// The fields are those of `certificate::Artifact`.
pub struct Made {
    pub file: String,
    pub hash: String,
    pub compiler: Option<String>,
    pub crates: Vec<String>,
}

/// A call of a `#[boundary(path)]` function. The interpreter checks the result against its type and contract.
pub struct BoundaryCall<'a> {
    pub path: &'a str,
    pub program: &'a Program,
    pub function: &'a Function,
    /// Those that are `&mut` are changed in place.
    pub arguments: &'a mut [Value],
    pub console: Console<'a>,
}

/// The standard streams of running code.
#[derive(Clone, Copy)]
pub enum Console<'a> {
    /// The process's own.
    Process,
    /// The front end has the terminal: output goes to this function, and there is no input.
    Prompt(&'a (dyn Fn(&[u8]) + Sync)),
}
