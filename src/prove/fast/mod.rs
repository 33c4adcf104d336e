//! The in-process prover: a small SMT solver that proves a goal or passes it on with a reason. It never guesses.
//! `encode` turns terms into clauses, `solver` looks for a state that meets them, and `refine` adds what that state
//! overlooks, until none is left. Numbers are unbounded and budgets count steps, so a goal has one answer anywhere.

mod encode;
mod fallback;
mod interval;
mod linear;
mod refine;
mod solver;

pub use fallback::Fallback;

use crate::vc::term::Query;
use encode::Encoder;
use refine::Refiner;
use solver::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// A small step budget, to sift many candidate invariants.
    Glance,
    Full,
}

impl Effort {
    fn steps(self) -> u64 {
        match self {
            Self::Glance => 40_000,
            Self::Full => 400_000,
        }
    }
}

pub fn prove(query: Query, effort: Effort) -> Result<(), Fallback> {
    if query.terms.as_bool(query.claim) == Some(true) || query.hypotheses.contains(&query.claim) {
        return Ok(());
    }
    let mut encoder = Encoder::new(query.terms);
    for hypothesis in query.hypotheses {
        encoder.assume(*hypothesis, true);
    }
    encoder.assume(query.claim, false);
    encoder.solver.allow(effort.steps());
    let mut refiner = Refiner::new(query);
    loop {
        encoder.tighten_all();
        match encoder.solver.search() {
            Outcome::Refuted => return Ok(()),
            Outcome::Exhausted => return Err(Fallback::Budget),
            Outcome::Consistent => refiner.refine(&mut encoder)?,
        }
    }
}
