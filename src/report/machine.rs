//! A machine as a diagram, and one run of it that the user is stepping through.

use serde::Serialize;

/// States that agree on all their enums and `bool`s are one node; without any, those that allow the same transitions.
/// Every node and arrow was seen on a real run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagram {
    pub name: String,
    pub state_type: String,
    pub nodes: Vec<String>,
    pub arrows: Vec<Arrow>,
    /// The states and transitions that no run uses, in words.
    pub remarks: Vec<String>,
    /// How many states were visited.
    pub explored: usize,
    /// Those are all that can be reached, so no node or arrow is missing.
    pub complete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Arrow {
    /// Indexes the nodes; none for an `init`.
    pub from: Option<usize>,
    pub to: usize,
    pub step: String,
}

impl Diagram {
    /// How far it can be relied on.
    pub fn extent(&self) -> String {
        let count = format!("{} state{}", self.explored, if self.explored == 1 { "" } else { "s" });
        if self.complete { format!("drawn from every run: {count}") } else { format!("drawn from some runs: {count}") }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stepping {
    pub diagram: Diagram,
    /// The steps so far, from the `init` on.
    pub run: Vec<String>,
    /// As a literal; none before an `init`.
    pub state: Option<String>,
    /// The diagram's node for it.
    pub node: Option<usize>,
    /// The invariant that it breaks.
    pub broken: Option<String>,
    pub offers: Vec<Offer>,
}

/// A step that may come next.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Offer {
    /// With its parameters besides the state: `pay(amount: u32)`.
    pub step: String,
    /// The part of its guard that is false whatever the arguments.
    pub blocked_by: Option<String>,
}
