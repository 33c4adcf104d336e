//! What a function must get right, named the same way by the interpreter that sees it break
//! and by the goal that proves it.

use serde::{Deserialize, Serialize};

use super::{Name, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Obligation {
    pub kind: GoalKind,
    pub site: Site,
}

/// Why a goal exists. A clause's goal has the clause's site; the others have the site of the node that raises them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum GoalKind {
    Postcondition,
    /// `clause` indexes the callee's `requires`.
    Precondition {
        callee: Name,
        clause: u16,
    },
    Overflow,
    Division,
    Shift,
    Bounds,
    InvariantEntry,
    InvariantKept,
    Termination,
    /// One of a data type's `invariants`.
    TypeInvariant {
        invariant: Name,
    },
    /// That a value is of its refinement type; `condition` has the text of the `where`.
    Refinement {
        condition: Site,
    },
    Law,
    /// That what stands in for a declared function keeps its contract.
    Subsumption,
    /// Of a `Conform` node.
    Conforms,
    Assertion,
    /// Of a `Transition` node.
    EffectState,
    /// Of an `Assume` node; never proved.
    Assumption,
    Hole,
}

impl GoalKind {
    /// The `kind` of a goal in reports.
    pub fn label(self) -> &'static str {
        match self {
            GoalKind::Postcondition => "postcondition",
            GoalKind::Precondition { .. } => "precondition",
            GoalKind::Overflow => "overflow",
            GoalKind::Division => "division",
            GoalKind::Shift => "shift",
            GoalKind::Bounds => "bounds",
            GoalKind::InvariantEntry => "invariant-entry",
            GoalKind::InvariantKept => "invariant-kept",
            GoalKind::Termination => "termination",
            GoalKind::TypeInvariant { .. } | GoalKind::Conforms | GoalKind::Refinement { .. } => "type-invariant",
            GoalKind::Law => "law",
            GoalKind::Subsumption => "subsumption",
            GoalKind::Assertion | GoalKind::Assumption => "assertion",
            GoalKind::EffectState => "effect-state",
            GoalKind::Hole => "hole",
        }
    }
}
