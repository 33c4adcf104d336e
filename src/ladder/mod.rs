//! One item's verdict: run it, prove it, look for a real input where the proof fails,
//! and fall to a lower level only when the solver runs out.

mod argument;
mod climb;
mod context;
mod engines;
mod guesses;
mod infer;
pub mod key;
mod knowledge;
mod model;
mod proof;
mod support;
mod survey;
mod variants;
mod verdict;
mod why;
mod workbench;

pub use crate::vc::{Reason, Subject};
pub use argument::{Argument, argument};
pub use climb::climb;
pub use context::{Context, EngineChoice, Options};
pub use support::{Support, Supports, is_trusted};
pub use survey::{Survey, Unused};
pub use variants::{Attempt, Patience, attempt, same_behaviour};
pub use verdict::{Cost, GoalVerdict, Inferred, Outcome, Verdict};

pub use crate::trust::Standing;
pub use why::{Grounds, grounds};
pub use workbench::{Prover, Witness, Workbench, with_prover};
