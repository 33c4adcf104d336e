//! Reading and changing part of a variable. A change rebuilds each value around the part,
//! which proves their invariants again.

use super::{Executor, Flow};
use crate::ir::{Expr, Local, Place, Prim, Site, Step, Type};
use crate::vc::term::Term;

/// A step with its indexes evaluated.
#[derive(Clone, Copy)]
pub enum Turn {
    /// A variant, and a field of it.
    Field(u32, u32),
    Index(Site, Term),
    Range(Site, Term, Term),
    Key(Site, Term),
}

/// A place that has been walked.
pub struct Reached {
    root: Local,
    /// Each value around the part, outermost first, with the turn taken in it.
    around: Vec<(Term, Type, Turn)>,
    pub value: Term,
    pub ty: Type,
}

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    pub(super) fn turns(&mut self, place: &Place) -> Option<Vec<Turn>> {
        let turn = |step: &Step| {
            Some(match step {
                Step::Field(field) => Turn::Field(0, *field),
                Step::Payload(variant, field) => Turn::Field(*variant, *field),
                Step::Key(site, key) => Turn::Key(*site, self.value(key)?),
                Step::Index(site, index) => Turn::Index(*site, self.value(index)?),
                Step::Range(site, lo, hi) => Turn::Range(*site, self.value(lo)?, self.value(hi)?),
            })
        };
        place.steps.iter().map(turn).collect()
    }

    pub(super) fn walk(&mut self, root: Local, turns: &[Turn]) -> Reached {
        let mut reached = Reached { root, around: Vec::new(), value: self.state.get(root), ty: self.local_type(root) };
        for turn in turns {
            let (whole, whole_type) = (reached.value, reached.ty.clone());
            match *turn {
                Turn::Field(variant, field) => {
                    reached.ty = self
                        .theory
                        .view
                        .variants(&whole_type)
                        .swap_remove(variant as usize)
                        .swap_remove(field as usize);
                    reached.value = self.theory.terms.field(whole, variant, field);
                }
                Turn::Index(site, index) => {
                    reached.ty = whole_type.element().expect("only a sequence is indexed").clone();
                    reached.value = self.prim(Prim::Index, &[whole, index], &reached.ty, site);
                }
                Turn::Key(site, key) => {
                    reached.ty = whole_type.arguments()[1].clone();
                    reached.value = self.prim(Prim::Lookup, &[whole, key], &reached.ty, site);
                }
                Turn::Range(site, lo, hi) => {
                    reached.value = self.prim(Prim::Slice, &[whole, lo, hi], &whole_type, site)
                }
            }
            reached.around.push((whole, whole_type, *turn));
        }
        reached
    }

    pub(super) fn store(&mut self, reached: &Reached, mut part: Term, site: Site) -> Term {
        for (whole, ty, turn) in reached.around.iter().rev() {
            part = match *turn {
                Turn::Field(variant, changed) => {
                    let sort = self.theory.terms.sort(*whole);
                    let count = self.theory.terms.variants(sort)[variant as usize].len() as u32;
                    let mut fields: Vec<Term> =
                        (0..count).map(|field| self.theory.terms.field(*whole, variant, field)).collect();
                    fields[changed as usize] = part;
                    match self.frame.function.ties.lapses.contains(&site) {
                        true => self.theory.terms.construct(sort, variant, &fields),
                        false => self.construct(ty, variant, &fields, site),
                    }
                }
                Turn::Index(_, index) => self.theory.update(*whole, index, part),
                Turn::Key(_, key) => self.theory.insert_key(*whole, key, part),
                Turn::Range(_, lo, hi) => {
                    let (zero, len) = (self.theory.terms.int(0), self.theory.len(*whole));
                    let (before, after) = (self.theory.slice(*whole, zero, lo), self.theory.slice(*whole, hi, len));
                    let front = self.theory.concat(before, part);
                    self.theory.concat(front, after)
                }
            };
        }
        self.state.set(reached.root, part);
        self.theory.unit()
    }

    pub(super) fn assign(&mut self, place: &Place, value: &Expr, site: Site) -> Flow {
        let (value, turns) = (self.value(value)?, self.turns(place)?);
        let Some((&Turn::Index(at, index), way)) = turns.split_last() else {
            let reached = self.walk(place.root, &turns);
            return Some(self.store(&reached, value, site));
        };
        // The element that is replaced is not read: a solver would trace it back through every earlier store.
        let mut reached = self.walk(place.root, way);
        let inside = self.theory.inside(reached.value, index);
        self.check(crate::ir::GoalKind::Bounds, at, inside);
        reached.around.push((reached.value, reached.ty.clone(), Turn::Index(at, index)));
        Some(self.store(&reached, value, site))
    }

    pub(super) fn mutate(&mut self, place: &Place, prim: Prim, operands: &[Expr], site: Site) -> Flow {
        let (mut operands, turns) = (self.values(operands)?, self.turns(place)?);
        let reached = self.walk(place.root, &turns);
        operands.insert(0, reached.value);
        let changed = self.prim(prim, &operands, &reached.ty, site);
        Some(self.store(&reached, changed, site))
    }
}
