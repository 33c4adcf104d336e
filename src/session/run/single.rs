//! The ladder's verdict on one function, and its battery, outside any run: for commands that ask about it.

use std::sync::Arc;

use super::results::Results;
use super::{PURPOSE, Verifier};
use crate::battery::{self, Battery};
use crate::ir::Function;
use crate::ladder::key::Keys;
use crate::ladder::{self, Context, Verdict};
use crate::prove::Solvers;

impl Verifier {
    pub fn solvers(&self) -> &Solvers {
        &self.solvers
    }

    /// None if it has none.
    pub fn battery(
        &self,
        context: &Context,
        function: &Function,
        keys: Keys,
        verdict: &Verdict,
    ) -> Option<Arc<Battery>> {
        let known = || Results::new(&self.cache, context.options).recall(super::battery::PURPOSE, keys);
        battery::applies(function, verdict)
            .then(|| known().unwrap_or_else(|| battery::run(context, function, verdict).into()))
    }

    /// None if it is cancelled.
    pub fn verdict(&self, context: &Context, function: &Function, keys: Keys) -> Option<Arc<Verdict>> {
        Results::new(&self.cache, context.options).recall(PURPOSE, keys).or_else(|| {
            let earlier = self.earlier().inputs(function.name);
            ladder::climb(context, function, &earlier).map(Arc::new)
        })
    }
}
