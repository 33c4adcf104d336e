//! Answers queries: a fast engine in this process, and Z3 in worker processes for the rest.

pub mod fast;
mod smt;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::vc::term::{ModelValue, Term};

pub use fast::{Effort, Fallback};
pub use smt::{Formula, Operator, Solvers, WORKER_ARGUMENT, smtlib, worker_main};

/// Who proved a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Engine {
    Fast,
    Z3,
}

/// Asks work on other threads to stop. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>, Option<Instant>);

impl Cancel {
    pub fn new() -> Self {
        Self::default()
    }

    /// The same flag, which also counts as set once `time` has passed.
    pub fn within(&self, time: Duration) -> Self {
        Cancel(self.0.clone(), self.1.into_iter().chain(Instant::now().checked_add(time)).min())
    }

    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed) || self.1.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The budget, in Z3's own steps, so that an answer does not depend on the machine's load.
    pub rlimit: u64,
    /// Closed terms whose values are wanted if the query is not proved.
    pub observe: &'a [Term],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    pub answer: Answer,
    /// The `rlimit` units used.
    pub effort: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    Proved,
    /// The solver finished without a proof. Holds the values of `observe`, if it has a model or a candidate for one.
    Unproved(Option<Vec<ModelValue>>),
    /// To Horn clauses: a meaning for each relation under which they all hold.
    Solved(Vec<Formula>),
    /// The `rlimit` ran out.
    Spent,
    /// The solver broke down, which says nothing about the query. Worded for the user.
    Failed(String),
    Cancelled,
}
