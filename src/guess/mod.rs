//! Every candidate invariant, measure, lemma, clause and piece of code. A guess needs no trust: whoever asks for it
//! proves it before using it. The tiers, by cost:
//!
//! 1. from the text alone, on any save: `routine`, `chains` and `lemmas` for the ladder;
//! 2. sifted by runs: `postconditions` for the battery, `preconditions` and `measures` for repair;
//! 3. fitted to the states of runs, or enumerated, on request: `fitted` for repair and `code` for holes.

pub mod chains;
pub mod code;
pub mod fitted;
pub mod head;
pub mod lemmas;
pub mod measures;
pub mod postconditions;
pub mod preconditions;
pub mod routine;
pub mod states;
