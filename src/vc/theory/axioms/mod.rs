//! The axioms that are written by hand; all else that a proof assumes was proved, or is a definition.
//!
//! Every axiom is true of this model: a sequence is a finite list of any length and a map a finite table, so `=` on them
//! is equality by content; reading outside one gives some fixed value; a spec function is what the interpreter computes.
//! A test tries each axiom in that model, on random values.

mod counting;
mod equality;
mod floats;
mod functions;
mod maps;
mod multisets;
mod sequences;
mod sizes;
mod sums;
#[cfg(test)]
mod tests;
mod validity;

use super::{FIRST_AXIOM_VARIABLE, Hidden, Instance, Role, Theory};
