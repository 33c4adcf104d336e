//! What one run of the ladder shares between its items.

use serde::Serialize;

use super::knowledge::Library;
use crate::ir::Program;
use crate::prove::{Cancel, Fallback, Solvers};

/// Z3's steps in about a second. Budgets count steps so that a verdict does not depend on the machine's load.
const STEPS_PER_SECOND: f64 = 5_000_000.0;

/// Enough for nearly every goal that Z3 proves at all.
const BRIEF_STEPS: u64 = 300_000;

/// Everything besides the program that a verdict depends on.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Options {
    pub trap_overflow: bool,
    /// Seconds of solver work for one item's hard goals.
    pub budget: f64,
    /// Of loops, recursion and collections at L2.
    pub bound: u32,
    pub engine: EngineChoice,
    /// The reasons for which the fast engine may pass a goal to Z3; None for any.
    pub fallback_on: Option<Vec<Fallback>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum EngineChoice {
    Auto,
    Fast,
    Z3,
}

impl Options {
    pub(super) fn full_steps(&self) -> u64 {
        ((self.budget * STEPS_PER_SECOND) as u64).max(1)
    }

    /// Even the least budget leaves a stage enough to tell a goal that is open from one that is hard.
    pub(super) fn stage_steps(&self) -> u64 {
        (self.full_steps() / 4).max(4 * BRIEF_STEPS)
    }

    pub(super) fn brief_steps(&self) -> u64 {
        self.full_steps().min(BRIEF_STEPS)
    }
}

pub struct Context<'a> {
    pub program: &'a Program,
    pub options: &'a Options,
    pub solvers: &'a Solvers,
    pub cancel: &'a Cancel,
    pub(super) library: Library,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program, options: &'a Options, solvers: &'a Solvers, cancel: &'a Cancel) -> Self {
        Context { program, options, solvers, cancel, library: Library::default() }
    }
}
