//! The interpreter, which defines the language, and the search for real inputs that break a function.
//! `Runner` runs a function, `Generator` makes inputs for it, and `Search` uses both to find a `Counterexample`.

mod arithmetic;
mod calls;
mod collections;
mod constants;
mod counterexample;
mod dispatch;
mod evidence;
mod explore;
mod expr;
mod floats;
mod generate;
mod literal;
mod loops;
mod machine;
mod oracle;
mod outcome;
mod places;
mod protocols;
mod quantify;
mod random;
mod runner;
#[path = "../../stdlib/scheduler.rs"]
mod scheduler;
mod search;
mod sequence;
mod shrink;
mod spec;
mod steer;
mod tasks;
#[cfg(test)]
pub(crate) mod tests;
mod valid;
mod value;

pub use counterexample::{Counterexample, hints};
pub use explore::{Explorer, Graph, Step};
pub use generate::Generator;
pub use literal::literal;
pub use outcome::{Choice, Effects, Evidence, Fault, Inconclusive, LoopHead, Outcome, Returned, Run, Settings};
pub use quantify::only_compares;
pub use runner::{Runner, broken_invariant, is_valid, meets_invariant};
pub use search::Search;
pub use sequence::Sequence;
pub use shrink::{Trial, shrink};
pub use value::{Fields, Value};
