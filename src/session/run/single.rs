//! The ladder's verdict on one function, outside any run: for commands that ask about it.

use std::sync::Arc;

use super::results::Results;
use super::{PURPOSE, Verifier};
use crate::ir::Function;
use crate::ladder::key::Keys;
use crate::ladder::{self, Context, Verdict};
use crate::prove::Solvers;

impl Verifier {
    pub fn solvers(&self) -> &Solvers {
        &self.solvers
    }

    /// None if it is cancelled.
    pub fn verdict(&self, context: &Context, function: &Function, keys: Keys) -> Option<Arc<Verdict>> {
        Results::new(&self.cache, context.options).recall(PURPOSE, keys).or_else(|| {
            let earlier = self.recent().get(&function.name).map(|recent| recent.inputs.clone());
            ladder::climb(context, function, &earlier.unwrap_or_default()).map(Arc::new)
        })
    }
}
