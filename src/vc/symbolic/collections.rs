//! Operations on sequences and maps, with their `bounds` goals.

use super::Executor;
use crate::ir::{Breadth, GoalKind, Prim, Site, Type};
use crate::vc::term::Term;

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    /// `ty` is the result's type.
    pub(super) fn prim(&mut self, prim: Prim, operands: &[Term], ty: &Type, site: Site) -> Term {
        if let Some(allowed) = self.precondition(prim, operands) {
            self.check(GoalKind::Bounds, site, allowed);
        }
        let result = self.operate(prim, operands, ty);
        if !self.in_spec
            && prim == Prim::Index
            && let Some(bounded) = self.theory.within_table(operands[0], operands[1])
        {
            self.assume(bounded);
        }
        if !self.in_spec && prim.grows() && self.breadth() == Breadth::Held {
            // Running out of memory stops the program, which `Totality` records.
            let fits = self.theory.fits_in_memory(result, ty.element());
            self.assume(fits);
        }
        if !self.in_spec && prim == Prim::Len {
            // The elements' type is not at hand, so they count as having no size. A valid value has its own bound.
            let fits = self.theory.fits_in_memory(operands[0], Some(&Type::unit()));
            if self.breadth() == Breadth::Held {
                self.assume(fits)
            } else {
                self.check(GoalKind::Conforms, site, fits)
            }
            return result;
        }
        if matches!(prim, Prim::Index | Prim::Element | Prim::Last | Prim::Lookup) {
            self.held(result, ty)
        } else {
            result
        }
    }

    fn last_index(&mut self, sequence: Term) -> Term {
        let len = self.theory.len(sequence);
        self.theory.terms.offset(len, -1)
    }

    fn precondition(&mut self, prim: Prim, operands: &[Term]) -> Option<Term> {
        Some(match prim {
            Prim::Index | Prim::Remove | Prim::Update => self.theory.inside(operands[0], operands[1]),
            Prim::Entry => self.theory.has_key(operands[0], operands[1]),
            Prim::Last | Prim::DropLast => {
                let last = self.last_index(operands[0]);
                self.theory.terms.non_negative(last)
            }
            Prim::Slice => self.theory.spans(operands[0], operands[1], operands[2]),
            Prim::Insert => self.theory.spans(operands[0], operands[1], operands[1]),
            Prim::Swap => {
                let both = [1, 2].map(|position| self.theory.inside(operands[0], operands[position]));
                self.theory.terms.and(&both)
            }
            Prim::Sequence
            | Prim::Len
            | Prim::Element
            | Prim::Window
            | Prim::Concat
            | Prim::Push
            | Prim::Contains
            | Prim::Permutation
            | Prim::EmptyMap
            | Prim::HasKey
            | Prim::Lookup
            | Prim::InsertKey
            | Prim::RemoveKey
            | Prim::Size
            | Prim::Keys
            | Prim::ToMultiset
            | Prim::Multiplicity
            | Prim::Apply
            | Prim::Float(_) => return None,
        })
    }

    fn operate(&mut self, prim: Prim, operands: &[Term], ty: &Type) -> Term {
        let theory = &mut *self.theory;
        match prim {
            Prim::Sequence => {
                let sort = theory.sort(ty);
                theory.literal(sort, operands)
            }
            Prim::Len => theory.len(operands[0]),
            Prim::Index | Prim::Element => theory.at(operands[0], operands[1]),
            Prim::Last => {
                let last = self.last_index(operands[0]);
                self.theory.at(operands[0], last)
            }
            Prim::Slice | Prim::Window => theory.slice(operands[0], operands[1], operands[2]),
            Prim::Concat => theory.concat(operands[0], operands[1]),
            Prim::Push => theory.push(operands[0], operands[1]),
            Prim::DropLast => {
                let (zero, last) = (theory.terms.int(0), self.last_index(operands[0]));
                self.theory.slice(operands[0], zero, last)
            }
            Prim::Insert => theory.insert(operands[0], operands[1], operands[2]),
            Prim::Remove => theory.remove(operands[0], operands[1]),
            Prim::Swap => {
                let [first, second] = [1, 2].map(|position| theory.at(operands[0], operands[position]));
                let halfway = theory.update(operands[0], operands[1], second);
                theory.update(halfway, operands[2], first)
            }
            Prim::Contains => theory.contains(operands[0], operands[1]),
            Prim::Permutation => theory.permutation(operands[0], operands[1]),
            Prim::EmptyMap => {
                let sort = theory.sort(ty);
                theory.empty_map(sort)
            }
            Prim::HasKey => theory.has_key(operands[0], operands[1]),
            Prim::Lookup | Prim::Entry => theory.lookup(operands[0], operands[1]),
            Prim::Update => theory.update(operands[0], operands[1], operands[2]),
            Prim::Keys => {
                let sort = theory.sort(ty);
                theory.keys(operands[0], sort)
            }
            Prim::ToMultiset => {
                let sort = theory.sort(ty);
                theory.multiset_of(operands[0], sort)
            }
            Prim::Multiplicity => theory.multiplicity(operands[0], operands[1]),
            Prim::Apply => theory.call_with_tuple(operands[0], operands[1]),
            Prim::InsertKey => theory.insert_key(operands[0], operands[1], operands[2]),
            Prim::RemoveKey => theory.remove_key(operands[0], operands[1]),
            Prim::Size => theory.size(operands[0]),
            Prim::Float(op) => theory.float_operation(op, operands),
        }
    }
}
