//! Asks Z3, which runs in worker processes.

use std::path::PathBuf;
use std::process::ExitCode;

use super::{Answer, Cancel, Reply, Request};
use crate::vc::term::Query;

/// The first argument that makes the binary a worker.
pub const WORKER_ARGUMENT: &str = "__solver";

pub struct Solvers {}

impl Solvers {
    pub fn new(_worker_program: PathBuf, _max_workers: usize) -> Self {
        Self {}
    }

    /// A pool for unit tests.
    #[cfg(test)]
    pub fn for_tests() -> &'static Self {
        &Self {}
    }

    pub fn warm(&self) {}

    pub fn queries(&self) -> u64 {
        0
    }

    pub fn version() -> &'static str {
        z3::full_version()
    }

    pub fn solve(&self, _query: Query, _request: &Request, _cancel: &Cancel) -> Reply {
        Reply { answer: Answer::Failed("the solver is not connected".to_owned()), effort: 0 }
    }
}

pub fn worker_main() -> ExitCode {
    ExitCode::FAILURE
}
