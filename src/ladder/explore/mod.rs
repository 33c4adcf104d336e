//! Questions about expressions rather than about an item: a simpler form, and where a run on unknowns can go.
//! Values stay expressions of the language, so an answer can be read, and asked about again.

mod algebra;
mod execute;
mod linear;
mod paths;
mod places;
mod sequences;
mod simplify;
mod unknowns;

pub use paths::{Call, Ending, Limits, PathEnd, paths};
pub use simplify::simplify;
