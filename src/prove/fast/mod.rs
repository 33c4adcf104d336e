//! The in-process prover. It proves a goal or passes it on with a reason; it never guesses.

mod fallback;

pub use fallback::Fallback;

use crate::vc::term::Query;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// A small step budget, to sift many candidate invariants.
    Glance,
    Full,
}

pub fn prove(query: Query, _effort: Effort) -> Result<(), Fallback> {
    let is_known = query.terms.as_bool(query.claim) == Some(true) || query.hypotheses.contains(&query.claim);
    if is_known { Ok(()) } else { Err(Fallback::Budget) }
}
