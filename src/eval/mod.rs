//! The interpreter, which defines the language, and the search for real inputs that break a function.

mod literal;
mod outcome;
mod sequence;
mod value;

pub use literal::literal;
pub use outcome::{Choice, Effects, Evidence, Fault, Inconclusive, LoopHead, Outcome, Returned, Run, Settings};
pub use sequence::Sequence;
pub use value::{Fields, Value};
