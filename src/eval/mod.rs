//! The interpreter, which defines the language. `Runner` runs a function, and a run that breaks an obligation is a
//! `Counterexample`. It makes up no values: `search` does, and whatever it proposes is checked here.

mod arithmetic;
mod calls;
mod causes;
mod choose;
mod closures;
pub(crate) mod collections;
mod counterexample;
mod dispatch;
mod evidence;
mod expr;
mod floats;
mod literal;
mod loops;
pub(crate) mod machine;
pub(crate) mod oracle;
mod outcome;
mod places;
mod protocols;
pub(crate) mod quantify;
mod runner;
#[path = "../../stdlib/scheduler.rs"]
mod scheduler;
mod sequence;
mod spec;
mod tasks;
pub(crate) mod valid;
mod value;

pub use causes::Cause;
pub use counterexample::{Counterexample, hints};
pub use literal::{literal, redacted};
pub use outcome::{
    Choice, Effects, Evidence, Fault, Inconclusive, LoopHead, Outcome, Performed, Returned, Run, Settings,
};
pub use quantify::{is_decidable, only_compares};
pub use runner::{Runner, broken_invariant, is_valid, meets_invariant};
pub use sequence::Sequence;
pub use value::{Fields, Value};
