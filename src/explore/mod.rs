//! Questions about expressions rather than about an item: a simpler form, and where a run on unknowns can go.
//! Values stay expressions of the language, so an answer can be read, and asked about again.

mod algebra;
mod execute;
mod minimise;
mod paths;
mod places;
mod sequences;
mod unknowns;

pub use minimise::simplify;
pub use paths::{Call, Ending, Limits, PathEnd, paths};
