//! What a function's callers must heed besides its types and its contract. The validator checks each call against the
//! callee's summary alone. What the source leaves out is inferred from the body, once, into the summary.

use serde::Serialize;

use super::{Effect, Intrinsic, Local, Name, Site};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    /// All that the row covers in the module where it is written, less what it denies.
    pub allowed: Vec<Effect>,
    pub denied: Vec<Effect>,
    pub markers: Vec<MarkerBound>,
    /// The parameters that are dead in the caller afterwards.
    pub consumed: Vec<Local>,
    /// What it may acquire, itself or through its callees.
    pub resources: Vec<Resource>,
    /// What it may do that gives equal arguments different results with no effect to show for it.
    pub nondeterminism: Option<Intrinsic>,
}

/// A bound that needs no evidence, since a type's structure decides it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Marker {
    /// It holds no value that moves.
    Copy,
    /// It holds no `Secret` or `Tainted` value, so code may compare it or hand it to a boundary.
    Inspect,
    /// It holds no token, so a boundary may make one.
    TokenFree,
}

impl Marker {
    pub fn named(name: &str) -> Option<Marker> {
        [Marker::Copy, Marker::Inspect, Marker::TokenFree].into_iter().find(|marker| marker.name() == name)
    }

    /// As a bound is written.
    pub fn name(self) -> &'static str {
        match self {
            Marker::Copy => "Copy",
            Marker::Inspect => "Inspect",
            Marker::TokenFree => "TokenFree",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct MarkerBound {
    pub param: u16,
    pub marker: Marker,
    /// Where the body needs it; none if it is written.
    pub inferred_at: Option<Site>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Resource {
    pub name: Name,
    pub priority: i64,
}

impl Resource {
    /// What the scheduler knows it by.
    pub fn key(self) -> String {
        format!("{} {}", self.name.module, self.name)
    }
}

impl super::Function {
    /// What the body asks of its callers' types, where the source does not say it: each as `T: Copy`.
    pub fn inferred_bounds(&self) -> std::collections::BTreeSet<String> {
        let inferred = self.summary.markers.iter().filter(|bound| bound.inferred_at.is_some());
        inferred
            .map(|bound| format!("{}: {}", self.type_params[usize::from(bound.param)], bound.marker.name()))
            .collect()
    }
}

impl Summary {
    /// Whether a caller could tell the two apart.
    pub fn differs_from(&self, other: &Summary) -> bool {
        let public = |summary: &Summary| {
            let markers = summary.markers.iter().map(|bound| MarkerBound { inferred_at: None, ..*bound }).collect();
            Summary { markers, ..summary.clone() }
        };
        public(self) != public(other)
    }

    pub fn has(&self, param: u16, marker: Marker) -> bool {
        self.markers.iter().any(|bound| bound.param == param && bound.marker == marker)
    }
}
