//! Questions about one function: what is in scope and known at a point, what a hole wants and what would fill it,
//! whether a fact holds somewhere, what a run did line by line, and where a failing one goes wrong.

mod ask;
mod diagnosis;
mod facts;
mod hole;
mod line;
mod marks;
mod probe;
mod reasons;
mod spell;
mod synthesis;
mod trace;

pub use ask::{ProgramPoint, Question};
pub use diagnosis::Diagnosis;
pub use facts::LocalContext;
pub use hole::{holes, may_depend_on, without_holes};
pub use line::Line;
use reasons::reasons;
pub use spell::{condition, is_tight, on_entry, operand, promise};
pub use synthesis::{Judgement, NotFound, Synthesizer};
pub use trace::{Given, live, trace};
