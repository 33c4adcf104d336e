//! The one gate between a generic result and its use at an instance.
//!
//! A generic function's verdict takes the methods of its bounds to be *total*: on values that code can hold, they return
//! such a value. So no impl changes it. Whoever hands it an impl that is not total needs it proved again *cautiously*,
//! with only what is true of every impl.

use super::Theory;
use crate::ir::{Evidence, Function, ImplId, Instance, Totality};

impl Theory<'_> {
    pub fn totality(&self, function: &Function) -> Totality {
        let is_assumed = function.can_run() || function.is_law();
        let is_total = is_assumed && !self.knowledge.is_cautious && self.view.is_declared_by_trait(function);
        if is_total { Totality::TOTAL } else { self.view.totality(function) }
    }

    pub fn are_total(&self, evidence: &[Evidence]) -> bool {
        evidence.iter().all(|each| match each {
            Evidence::Bound(_) => !self.knowledge.is_cautious,
            Evidence::Impl(ImplId::Closure(_), ..) => true,
            Evidence::Impl(ImplId::Declared(name), _, inner) => {
                self.view.is_total(*name, self.traps) && self.are_total(inner)
            }
        })
    }

    /// Whether the proof of a function covers the impls that this instance has.
    pub fn covers(&self, instance: &Instance) -> bool {
        let function = self.function(instance.name);
        let needs_none = !function.has_trait_bounds() || self.view.is_declared_by_trait(function);
        needs_none
            || self.are_total(&instance.evidence)
            || self.knowledge.cautious.contains(&instance.name) && self.covers_impls(&instance.evidence)
    }

    /// A generic impl's methods and laws are generic results too.
    fn covers_impls(&self, evidence: &[Evidence]) -> bool {
        evidence.iter().flat_map(Evidence::impls).all(|(id, _, inner)| match id {
            ImplId::Closure(_) => true,
            ImplId::Declared(name) => {
                self.are_total(inner) || self.view.members(name).all(|it| self.knowledge.cautious.contains(&it))
            }
        })
    }

    /// Whether its contract, or the law that it is, may be assumed of all arguments.
    pub fn may_assume(&self, instance: &Instance) -> bool {
        self.view.may_assume(instance) && self.covers(instance)
    }

    /// Whether what was proved from the contracts of its bounds' methods holds here: those contracts themselves, that
    /// a spec function ends, and the lemmas about it. The ladder proves these two cautiously wherever that is needed.
    pub fn keeps_contracts(&self, instance: &Instance) -> bool {
        instance.evidence.iter().all(|each| self.view.keeps_contracts(each)) && self.covers_impls(&instance.evidence)
    }
}
