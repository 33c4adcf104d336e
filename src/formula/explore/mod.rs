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

use crate::eval::Value;
use crate::ir::{Function, Program, Site};

/// Answers claims about unknowns. Each is the one `ens` of a lemma, whose `req` are the facts.
pub trait Prover<'a> {
    fn program(&self) -> &'a Program;
    fn is_cancelled(&self) -> bool;
    /// A quick try at proving the claim at `site`, wherever it and the facts are well defined.
    fn suggests(&mut self, lemma: &Function, site: Site) -> bool;
    /// That the claim at `site` is well defined and true, wherever the facts are.
    fn proves_claim(&mut self, lemma: &Function, site: Site) -> bool;
    fn against(&mut self, lemma: &Function) -> Witness;
}

/// Whether some values make every fact true and the claim false.
pub enum Witness {
    /// The interpreter has run these.
    Found(Vec<Value>),
    Impossible,
    Unknown,
}
