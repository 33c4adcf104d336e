//! Questions about one function: what is in scope and known at a point, what a hole wants and what would fill it,
//! whether a fact holds somewhere, and what a run did line by line.

mod ask;
mod facts;
mod hole;
mod probe;
mod search;
mod spell;
mod trace;

pub use ask::{Moment, Question};
pub use facts::Surroundings;
pub use hole::{holes, may_depend_on, without_holes};
pub use search::{Judgement, NotFound, Searcher};
pub use spell::{condition, is_tight, operand, promise};
pub use trace::trace;
