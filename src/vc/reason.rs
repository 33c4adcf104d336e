//! Where each hypothesis of a goal comes from, so that a proof can be told in the user's words.

use super::term::{Term, Terms};
use crate::ir::{Local, Obligation, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A `req`, an `inv`, an `assert` or an `assume`.
    Clause(Site),
    /// An invariant that forge added.
    Inferred(Site),
    /// An earlier goal.
    Checked(Obligation),
    /// The condition at this site came out so.
    Test(Site, bool),
    /// `clause` indexes the `ensures` of the callee of the call at `call`.
    Promise {
        call: Site,
        clause: usize,
    },
    /// The loop with this number changes only a part of the variable.
    Untouched(u16, Local),
    /// The range of the counter of the `for` with this number.
    Counter(u16),
    /// One of several ways led here.
    Branches,
    Induction,
    /// A value is valid for its type.
    Types,
}

impl Terms {
    /// A fact that is learned twice keeps its first reason.
    pub(super) fn because(&mut self, fact: Term, reason: Reason) -> Term {
        self.reasons.entry(fact).or_insert(reason);
        fact
    }

    pub fn reason(&self, fact: Term) -> Reason {
        self.reasons.get(&fact).copied().unwrap_or(Reason::Types)
    }
}
