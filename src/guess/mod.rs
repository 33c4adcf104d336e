//! Every candidate invariant, measure and lemma, in tiers by cost. A guess needs no trust: whoever asks for it
//! proves it before using it.

pub mod fitted;
pub mod head;
pub mod lemmas;
pub mod measures;
pub mod routine;
pub mod states;
