//! The search: decide, propagate, and learn from each conflict.
//! It decides only what a demanded clause needs, so the parts of a formula that do not matter stay unassigned.

use super::clauses::{Cause, ClauseId, Conflict, Lit, Reason};
use super::congruence::Head;
use super::{Atom, Solver};
use crate::vc::term::Sort;

/// Splits on fractional values in one search. Past this, the state is passed on with its values rounded.
const MAX_BRANCHES: usize = 48;
/// How many of the latest learned clauses steer decisions.
const RECENT_CLAUSES: usize = 16;

pub enum Outcome {
    Refuted,
    /// The solver stays in the state that it found, until `restart`.
    Consistent,
    Exhausted,
}

/// Every demand before this one, of this literal on the trail and those before it, is met.
#[derive(Clone, Copy, Default)]
struct Cursor {
    literal: usize,
    demand: usize,
}

/// What to go back to when a decision is undone.
#[derive(Clone, Copy)]
struct Marks {
    trail: usize,
    graph: usize,
    simplex: usize,
    cursor: Cursor,
}

#[derive(Default)]
pub struct Progress {
    decisions: Vec<Marks>,
    cursor: Cursor,
    learned: Vec<ClauseId>,
    conflicts: u32,
}

impl Solver {
    pub fn search(&mut self) -> Outcome {
        self.progress.cursor = Cursor::default();
        let mut branches = 0;
        while !self.is_refuted {
            match self.propagate().and_then(|()| self.simplex.check(self.steps_left())) {
                Err(conflict) => self.learn(conflict),
                Ok(finished) if !finished || self.steps_left() == 0 => return Outcome::Exhausted,
                Ok(_) => {
                    if let Some(lit) = self.next_choice() {
                        self.decide(lit);
                    } else if let Some(form) =
                        self.simplex.fractional_form(branches).filter(|_| branches < MAX_BRANCHES)
                    {
                        branches += 1;
                        let above = self.threshold(&form.offset(-1));
                        self.decide(above.signed(branches % 3 == 0));
                    } else {
                        return Outcome::Consistent;
                    }
                }
            }
        }
        Outcome::Refuted
    }

    pub fn is_integral(&self) -> bool {
        self.simplex.fractional_form(0).is_none()
    }

    pub fn restart(&mut self) {
        self.backtrack(0);
    }

    fn backtrack(&mut self, level: usize) {
        if let Some(marks) = self.progress.decisions.get(level).copied() {
            self.clauses.undo(marks.trail);
            self.graph.undo(marks.graph);
            self.simplex.undo(marks.simplex);
            self.progress.cursor = marks.cursor;
            self.progress.decisions.truncate(level);
            self.clauses.level = level;
        }
    }

    fn decide(&mut self, lit: Lit) {
        self.progress.decisions.push(Marks {
            trail: self.clauses.trail.len(),
            graph: self.graph.mark(),
            simplex: self.simplex.mark(),
            cursor: self.progress.cursor,
        });
        self.spend(6);
        self.clauses.level += 1;
        self.clauses.assign(lit, Reason::Decision);
    }

    fn next_choice(&mut self) -> Option<Lit> {
        let mut recent = self.progress.learned.iter().rev().take(RECENT_CLAUSES);
        if let Some(lit) = recent.find_map(|clause| self.choice_in(*clause)) {
            return Some(lit);
        }
        loop {
            let Cursor { literal, demand } = self.progress.cursor;
            self.spend(1);
            self.progress.cursor = match self.clauses.demands(*self.clauses.trail.get(literal)?).get(demand) {
                Some(clause) if let Some(lit) = self.choice_in(*clause) => return Some(lit),
                Some(_) => Cursor { literal, demand: demand + 1 },
                None => Cursor { literal: literal + 1, demand: 0 },
            };
        }
    }

    /// The best literal to make true, unless the clause has a true one.
    fn choice_in(&self, clause: ClauseId) -> Option<Lit> {
        let literals = self.clauses.literals(clause);
        if literals.iter().any(|lit| self.truth(*lit) == Some(true)) {
            return None;
        }
        literals.iter().rev().copied().filter(|lit| self.truth(*lit).is_none()).max_by_key(|lit| {
            let atom = &self.clauses.atoms[lit.atom()];
            let fits = self.holds_now(lit.atom()).map_or(0, |holds| if holds == lit.is_positive() { 1 } else { -1 });
            (fits, atom.last_value == lit.is_positive(), atom.last_conflict)
        })
    }

    /// Whether the theories' current state happens to make an unassigned atom true.
    fn holds_now(&self, atom: usize) -> Option<bool> {
        match &self.atoms[atom] {
            Atom::AtMost(var, limit) => Some(self.simplex.value_of(*var) <= *limit),
            Atom::Holds(node)
                if let (Head::Equal, [left, right]) = (self.graph[*node].head, &*self.graph[*node].args) =>
            {
                if self.graph[*left].sort == Sort::Int {
                    Some(self.value(*left) == self.value(*right))
                } else {
                    self.graph.same_variant(*left, *right)
                }
            }
            Atom::Holds(_) | Atom::Plain => None,
        }
    }

    fn level_of(&self, lit: Lit) -> usize {
        self.clauses.atoms[lit.atom()].level
    }

    /// The true literals that forced `lit`.
    fn antecedents(&mut self, lit: Lit) -> Vec<Lit> {
        match self.clauses.atoms[lit.atom()].reason {
            Reason::Clause(clause) => {
                self.clauses.literals(clause).iter().filter(|other| **other != lit).map(|other| !*other).collect()
            }
            Reason::Theory(Cause::Lit(cause)) => vec![cause],
            Reason::Theory(cause) => self.graph.explain(vec![cause]),
            Reason::Decision => unreachable!("a decision is the last literal of its level to be resolved"),
        }
    }

    /// Learns the clause of the first unique implication point, and goes back to where it propagates.
    fn learn(&mut self, conflict: Conflict) {
        let culprits = self.graph.explain(conflict);
        let level = culprits.iter().map(|lit| self.level_of(*lit)).max().unwrap_or(0);
        if level == 0 {
            self.is_refuted = true;
            return;
        }
        self.backtrack(level);
        let (forced, mut clause) = self.resolve(culprits, level);
        clause.sort_by_key(|lit| std::cmp::Reverse(self.level_of(*lit)));
        self.backtrack(clause.first().map_or(0, |lit| self.level_of(*lit)));
        if clause.is_empty() {
            return self.clauses.assign(forced, Reason::Decision);
        }
        clause.insert(0, forced);
        let clause = self.clauses.attach(clause);
        self.progress.learned.push(clause);
        self.clauses.assign(forced, Reason::Clause(clause));
    }

    /// The learned clause, as its one literal of `level` and its others.
    fn resolve(&mut self, mut culprits: Vec<Lit>, level: usize) -> (Lit, Vec<Lit>) {
        self.progress.conflicts += 1;
        let stamp = self.progress.conflicts;
        let (mut earlier, mut unresolved, mut position) = (Vec::new(), 0, self.clauses.trail.len());
        loop {
            self.spend(4 + culprits.len());
            for lit in culprits {
                debug_assert_eq!(self.truth(lit), Some(true));
                let atom = &mut self.clauses.atoms[lit.atom()];
                if atom.level > 0 && std::mem::replace(&mut atom.last_conflict, stamp) != stamp {
                    if atom.level == level { unresolved += 1 } else { earlier.push(!lit) }
                }
            }
            let is_culprit = |lit: &Lit| self.clauses.atoms[lit.atom()].last_conflict == stamp;
            position = self.clauses.trail[..position].iter().rposition(is_culprit).expect("a culprit is unresolved");
            let latest = self.clauses.trail[position];
            unresolved -= 1;
            if unresolved == 0 {
                return (!latest, earlier);
            }
            culprits = self.antecedents(latest);
        }
    }
}
