//! Questions about one function: what is in scope and known at a point, what a hole wants and what would fill it,
//! whether a fact holds somewhere, and what a run did line by line.

mod ask;
mod facts;
mod hole;
mod probe;
mod spell;
mod synthesis;
mod trace;

pub use ask::{ProgramPoint, Question};
pub use facts::LocalContext;
pub use hole::{holes, may_depend_on, without_holes};
pub use spell::{condition, is_tight, operand, promise};
pub use synthesis::{Judgement, NotFound, Synthesizer};
pub use trace::trace;
