//! What a session is handed of the world outside: files, a store, effects and a way to start solvers.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::memory::MemoryFiles;
use super::report::Diagnostic;
use super::{Emit, Settings};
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
    /// Without one, a session keeps the options that it started with.
    pub configure: Option<Arc<dyn Configure>>,
    /// Without them, no contract can be compared with an earlier one.
    pub revisions: Option<Arc<dyn Revisions>>,
}

/// What a new check would find now.
pub trait Configure: Send + Sync {
    /// For these paths, or else the current folder. It is a usage error if their projects judge proofs differently.
    fn read(&self, paths: &[PathBuf]) -> Result<Configuration, Box<Diagnostic>>;
    /// If forge was given no path: the one that stood for the project at the start, and the one that does now.
    fn default_path(&self) -> Option<(PathBuf, PathBuf)>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Configuration {
    pub settings: Settings,
    /// Its path and its text.
    pub manifest: Option<(PathBuf, String)>,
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
            configure: None,
            revisions: None,
        }
    }
}

pub trait Files: Send + Sync {
    /// The file itself, or the source files under a folder, sorted.
    fn sources(&self, path: &Path) -> io::Result<Vec<PathBuf>>;

    /// The names of the source files in a folder, and of its folders with a `/` after each.
    fn entries(&self, folder: &Path) -> Vec<String>;

    fn read(&self, path: &Path) -> io::Result<String>;

    /// Writes the file whole or not at all. The error is `AlreadyExists` if it holds what may not be replaced.
    fn replace(&self, path: &Path, text: &str, replacing: Replacing) -> io::Result<()>;

    /// Over anything, as an editor would.
    fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        self.replace(path, text, Replacing::Anything)
    }

    /// The same for every path to one file, and on every machine that has a copy of the project.
    fn identity(&self, path: &Path) -> String;

    /// What the file `from` writes to import the file `to`.
    fn route(&self, from: &Path, to: &Path) -> String;

    /// From now on, calls `changed` when one of `paths` may have changed, and no longer for earlier ones.
    fn follow(&self, paths: &[PathBuf], changed: Arc<dyn Fn() + Send + Sync>) -> io::Result<()>;
}

/// What a file may hold at the moment when it is replaced.
#[derive(Clone, Copy)]
pub enum Replacing<'a> {
    /// The text that was last read from it.
    Text(&'a str),
    /// Nothing, or what this recognises as forge's own.
    Own(&'a dyn Fn(&[u8]) -> bool),
    /// The user has said so.
    Anything,
}

impl Replacing<'_> {
    pub const NOTHING: Replacing<'static> = Replacing::Own(&|_| false);

    /// `present` is None if there is no file.
    pub fn allow(self, present: Option<&[u8]>) -> io::Result<()> {
        let refusal = match (self, present) {
            (Replacing::Text(read), _) if present != Some(read.as_bytes()) => "it has changed since forge read it",
            (Replacing::Own(is_own), Some(old @ [_, ..])) if !is_own(old) => {
                "it exists, and forge did not write it as it is now"
            }
            _ => return Ok(()),
        };
        Err(io::Error::new(io::ErrorKind::AlreadyExists, refusal))
    }
}

/// The failure to write a command's output.
pub fn unwritten(path: &Path, error: &io::Error) -> Box<Diagnostic> {
    let message = format!("cannot write `{}`: {}", path.display(), super::reason(error));
    let help = "choose another name, or replace it with `--force` on the command line";
    let help = (error.kind() == io::ErrorKind::AlreadyExists).then(|| help.into());
    Diagnostic { help, ..Diagnostic::error(Diagnostic::FILE, message) }.into()
}

/// Whether a path has this ending, in any letter case.
pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

pub fn is_source(path: &Path) -> bool {
    has_ending(path, "th") || has_ending(path, "mm") || has_ending(path, "rs")
}

/// Whether a file that is found in a folder is to be verified. Rust without `verus!` may be a handler, or forge's output.
pub fn is_program(path: &Path, text: impl FnOnce() -> Option<String>) -> bool {
    let is_verus = |text: String| {
        !text.lines().take(1).any(|first| first.contains(super::report::SIGNATURE)) && crate::syntax::has_verus(&text)
    };
    is_source(path) && (!has_ending(path, "rs") || text().is_some_and(is_verus))
}

/// The versions that a repository has of the files. `near` is a path in it, and an error is a message.
pub trait Revisions: Send + Sync {
    /// The identifier of the commit that `revision` names now.
    fn commit(&self, near: &Path, revision: &str) -> Result<String, String>;

    fn tree(&self, near: &Path, commit: &str) -> Result<Tree, String>;

    /// The manifest and its own options as they are now. None if it is broken.
    fn configuration(&self) -> Option<Configuration>;
}

pub struct Tree {
    pub files: Arc<dyn Files>,
    /// The manifest's own.
    pub configuration: Configuration,
}

/// Entries by key. It may lose or damage any of them; the session checks what it gets.
pub trait Store: Send + Sync {
    fn get(&self, key: &str) -> Option<Vec<u8>>;

    fn put(&self, key: &str, entry: &[u8]);
}

/// The compiler, and what the manifest and the kernel mean for a build.
pub trait Builder: Send + Sync {
    /// The project's folder.
    fn root(&self) -> &Path;
    /// The builder of the project that has this path, unless that is this one.
    fn beside(&self, path: &Path) -> Option<Arc<dyn Builder>>;
    /// The name and the content of each of the user's files that a build with these bindings reads, besides the source.
    /// `included` names those that only the compiler could find.
    fn inputs(&self, bindings: &Bindings, included: &[String]) -> Vec<(String, Vec<u8>)>;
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
    /// It may replace files that no build wrote.
    pub force: bool,
    pub tools_folder: Option<&'a Path>,
}

/// The fields are those of `certificate::Artifact`.
#[derive(Default)]
pub struct Made {
    pub file: String,
    pub hash: String,
    pub compiler: Option<String>,
    pub crates: Vec<String>,
    pub companions: Vec<super::certificate::Source>,
    /// The user's files that the compiler read, as `Builder::inputs` names them.
    pub included: Vec<String>,
}

/// A call of a `#[boundary(path)]` function. The interpreter checks the result against its type and contract.
pub struct BoundaryCall<'a> {
    pub path: &'a str,
    pub program: &'a Program,
    pub function: &'a Function,
    /// Those that are `&mut` are changed in place.
    pub arguments: &'a mut [Value],
    pub console: Console<'a>,
    pub limits: &'a Limits,
}

/// What a built program's sandbox would keep a run to.
pub struct Limits {
    pub paths: crate::build::runtime::paths::Paths,
    pub may_read_input: bool,
    pub may_connect: bool,
}

/// The standard streams of running code.
#[derive(Clone, Copy)]
pub enum Console<'a> {
    /// The process's own.
    Process,
    /// The front end has the terminal: output goes to this function, and there is no input.
    Prompt(&'a (dyn Fn(&[u8]) + Sync)),
}
