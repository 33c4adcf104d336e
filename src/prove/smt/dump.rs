//! Writes each problem, with its answer and time, into a folder: a bug report's, or `FORGE_DUMP_QUERIES`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;
use std::{env, fs, process};

use super::decide;
use super::protocol::{Problem, Theory};
use crate::prove::Reply;

pub struct Dump {
    folder: PathBuf,
    written: AtomicU64,
}

impl Dump {
    pub fn from_environment() -> Option<Self> {
        let folder = env::var_os("FORGE_DUMP_QUERIES").filter(|folder| !folder.is_empty())?;
        Some(Self::new(folder.into()))
    }

    pub fn new(folder: PathBuf) -> Self {
        Self { folder, written: AtomicU64::new(0) }
    }

    /// The file can be given to the `z3` program as it is.
    pub fn record(&self, problem: &Problem, rlimit: u64, solve: impl FnOnce() -> Reply) -> Reply {
        let name = format!("{}-{:05}.smt2", process::id(), self.written.fetch_add(1, Ordering::Relaxed));
        let start = Instant::now();
        let reply = solve();
        let (time, Reply { answer, effort }) = (start.elapsed(), &reply);
        let options: String =
            decide::SETTINGS.iter().map(|(name, value)| format!("(set-option :{name} {value})\n")).collect();
        let Problem { theory, script, .. } = problem;
        let tactic = if matches!(theory, Theory::Horn(_)) { "horn" } else { "smt" };
        let text = format!(
            "; {time:.2?}, {effort} of {rlimit} units, {theory:?}: {answer:?}\n{options}(set-option :rlimit {rlimit})\n{script}(check-sat-using {tactic})\n"
        );
        if let Err(error) = fs::create_dir_all(&self.folder).and_then(|()| fs::write(self.folder.join(name), text)) {
            eprintln!("warning: FORGE_DUMP_QUERIES: cannot write to {}: {error}", self.folder.display());
        }
        reply
    }
}
