//! Literals, clauses and the trail of assigned literals, with unit propagation by two watches.

use std::ops::Not;

use super::congruence::Node;

/// An atom or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

impl Lit {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn atom(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_positive(self) -> bool {
        self.0.is_multiple_of(2)
    }

    pub fn signed(self, keep: bool) -> Self {
        if keep { self } else { !self }
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Something that holds in the current state.
#[derive(Clone, Copy, Debug)]
pub enum Cause {
    Lit(Lit),
    Equal(Node, Node),
}

/// Causes that cannot all hold.
pub type Conflict = Vec<Cause>;

#[derive(Clone, Copy, Debug)]
pub enum Reason {
    Decision,
    Clause(ClauseId),
    Theory(Cause),
}

#[derive(Clone, Copy, Debug)]
pub struct ClauseId(u32);

pub struct Assignment {
    pub value: Option<bool>,
    pub last_value: bool,
    pub level: usize,
    pub reason: Reason,
    /// The number of the last conflict that the atom took part in.
    pub last_conflict: u32,
    /// By sign, as are `demands`.
    watches: [Vec<ClauseId>; 2],
    /// The clauses that the search must satisfy once the literal is true. Others may be left open.
    demands: [Vec<ClauseId>; 2],
}

#[derive(Default)]
pub struct Clauses {
    pub atoms: Vec<Assignment>,
    pub trail: Vec<Lit>,
    pub level: usize,
    pub steps: u64,
    clauses: Vec<Vec<Lit>>,
    propagated: usize,
}

impl Clauses {
    pub fn new_atom(&mut self) -> Lit {
        self.atoms.push(Assignment {
            value: None,
            last_value: false,
            level: 0,
            reason: Reason::Decision,
            last_conflict: 0,
            watches: Default::default(),
            demands: Default::default(),
        });
        Lit(2 * (self.atoms.len() as u32 - 1))
    }

    pub fn value(&self, lit: Lit) -> Option<bool> {
        self.atoms[lit.atom()].value.map(|value| value == lit.is_positive())
    }

    pub fn literals(&self, clause: ClauseId) -> &[Lit] {
        &self.clauses[clause.0 as usize]
    }

    pub fn demands(&self, lit: Lit) -> &[ClauseId] {
        &self.atoms[lit.atom()].demands[usize::from(lit.is_positive())]
    }

    pub fn demand(&mut self, guard: Lit, clause: ClauseId) {
        self.atoms[guard.atom()].demands[usize::from(guard.is_positive())].push(clause);
    }

    fn watches(&mut self, lit: Lit) -> &mut Vec<ClauseId> {
        &mut self.atoms[lit.atom()].watches[usize::from(lit.is_positive())]
    }

    /// Stores a clause and watches its first two literals.
    pub fn attach(&mut self, literals: Vec<Lit>) -> ClauseId {
        let clause = ClauseId(self.clauses.len() as u32);
        self.watches(literals[0]).push(clause);
        self.watches(literals[1]).push(clause);
        self.clauses.push(literals);
        clause
    }

    /// Does nothing if the atom has a value.
    pub fn assign(&mut self, lit: Lit, reason: Reason) {
        let atom = &mut self.atoms[lit.atom()];
        if atom.value.is_none() {
            (atom.value, atom.last_value) = (Some(lit.is_positive()), lit.is_positive());
            (atom.level, atom.reason) = (self.level, reason);
            self.trail.push(lit);
        }
    }

    pub fn undo(&mut self, trail_len: usize) {
        for lit in self.trail.drain(trail_len..) {
            self.atoms[lit.atom()].value = None;
        }
        self.propagated = self.propagated.min(trail_len);
    }

    /// Draws the clauses' consequences of the next literal on the trail, and returns it.
    pub fn propagate_next(&mut self) -> Result<Option<Lit>, Conflict> {
        let Some(&lit) = self.trail.get(self.propagated) else { return Ok(None) };
        self.propagated += 1;
        let mut watching = std::mem::take(self.watches(!lit));
        self.steps += 1 + watching.len() as u64;
        let mut broken = None;
        watching.retain(|&clause| broken.is_some() || self.keeps_watch(clause, !lit, &mut broken));
        *self.watches(!lit) = watching;
        match broken {
            Some(clause) => Err(self.literals(clause).iter().map(|lit| Cause::Lit(!*lit)).collect()),
            None => Ok(Some(lit)),
        }
    }

    fn keeps_watch(&mut self, clause: ClauseId, falsified: Lit, broken: &mut Option<ClauseId>) -> bool {
        let index = clause.0 as usize;
        if self.clauses[index][0] == falsified {
            self.clauses[index].swap(0, 1);
        }
        let literals = &self.clauses[index];
        let other = literals[0];
        if self.value(other) == Some(true) {
            return true;
        }
        if let Some(position) = (2..literals.len()).find(|position| self.value(literals[*position]) != Some(false)) {
            self.clauses[index].swap(1, position);
            self.watches(self.clauses[index][1]).push(clause);
            return false;
        }
        match self.value(other) {
            None => self.assign(other, Reason::Clause(clause)),
            Some(_) => *broken = Some(clause),
        }
        true
    }
}
