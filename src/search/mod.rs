//! The search for real inputs: `Generator` makes them, `Search` looks for one that breaks a function and shrinks it,
//! and `Explorer` runs a machine. What is found counts only because the interpreter has run it.

mod constants;
mod counterexamples;
mod floats;
mod generate;
mod machines;
mod random;
mod shrink;
mod steer;

pub use counterexamples::Search;
pub use generate::{Generator, runner};
pub use machines::{Explorer, Graph, Step};
pub use shrink::{Trial, shrink};
