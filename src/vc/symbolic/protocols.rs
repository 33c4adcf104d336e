//! Effects with states: each move is a goal about the local that holds the state.

use super::Executor;
use crate::ir::{Expr, GoalKind, Move, Place};
use crate::vc::Subject;
use crate::vc::term::Term;

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    pub(super) fn transition(&mut self, expr: &Expr, place: &Place, step: &Move) -> Term {
        let (now, sort) = (self.state.get(place.root), self.theory.sort(&expr.ty));
        let next = match step {
            Move::Resume(Some(promised)) => self.theory.terms.construct(sort, *promised, &[]),
            Move::Resume(None) => {
                let unknown = self.arbitrary(&expr.ty);
                self.observe(Subject::Call(expr.site), unknown, expr.ty.clone());
                unknown
            }
            Move::Operation(_) | Move::Call(_) | Move::Leave(_) => {
                let terms = &mut self.theory.terms;
                let ways: Vec<(Term, Term)> = step
                    .steps()
                    .into_iter()
                    .map(|(from, to)| (terms.is(now, from), terms.construct(sort, to, &[])))
                    .collect();
                let can_move = terms.or(&ways.iter().map(|(applies, _)| *applies).collect::<Vec<_>>());
                let next =
                    ways.into_iter().reduce(|(_, others), (applies, to)| (applies, terms.ite(applies, to, others)));
                self.check(GoalKind::EffectState, expr.site, can_move);
                next.map_or(now, |(_, next)| next)
            }
        };
        self.state.set(place.root, next);
        next
    }
}
