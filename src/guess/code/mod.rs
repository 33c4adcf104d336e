//! Code for a hole: all small expressions over a grammar, by size, and the `if`s that can be made of them.

pub mod branching;
pub mod grammar;
pub mod terms;
