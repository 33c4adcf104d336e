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
    /// For a hard goal, which Z3 did not prove briefly.
    Thorough,
}

impl Effort {
    fn steps(self) -> u64 {
        match self {
            Self::Glance => 40_000,
            Self::Full => 400_000,
            Self::Thorough => 5_000_000,
        }
    }
}

/// Most goals of a long function follow from its preconditions and its latest facts. Reading all the rest for each
/// would take time by the square of its length.
fn follows_from_the_ends(query: Query) -> bool {
    const ENDS: [usize; 2] = [12, 28];
    const STEPS: u64 = 3000;
    const MOST_PARTS: usize = 24;
    let count = query.hypotheses.len();
    if count < 2 * (ENDS[0] + ENDS[1]) {
        return false;
    }
    let mut encoder = Encoder::new(query.terms);
    for hypothesis in query.hypotheses[..ENDS[0]].iter().chain(&query.hypotheses[count - ENDS[1]..]) {
        if query.terms.node(*hypothesis).args.len() <= MOST_PARTS {
            encoder.assume(*hypothesis, true);
        }
    }
    encoder.assume(query.claim, false);
    encoder.solver.allow(STEPS);
    encoder.tighten_all();
    matches!(encoder.solver.search(), Outcome::Refuted)
}

pub fn prove(query: Query, effort: Effort) -> Result<(), Fallback> {
    if query.terms.as_bool(query.claim) == Some(true) || query.hypotheses.contains(&query.claim) {
        return Ok(());
    }
    if follows_from_the_ends(query) {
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
