//! Effects with states. The run remembers where each was last, so a callee's real doings reach its caller.

use super::machine::{Flow, Frame, Machine};
use super::{Evidence, Value};
use crate::ir::{Expr, GoalKind, Move, Place};

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn transition(&mut self, expr: &Expr, place: &Place, step: &Move, frame: &Frame) -> Flow<Value> {
        let slot = frame.slot(place.root);
        let Value::Data(now, _) = self.stack[slot] else { return Err(self.ill_typed()) };
        let next = match step {
            Move::Resume(promised) => promised.or(self.states.get(&expr.ty).copied()),
            Move::Operation(_) | Move::Call(_) | Move::Leave(_) => {
                step.steps().into_iter().find(|(from, _)| *from == now).map(|(_, to)| to)
            }
        };
        let Some(next) = next else {
            let evidence = Evidence::Invalid(self.stack[slot].clone(), expr.ty.clone());
            return Err(self.raise(GoalKind::EffectState, expr.site, evidence, None, frame));
        };
        self.states.insert(expr.ty.clone(), next);
        self.stack[slot] = Value::data(next, Vec::new());
        Ok(self.stack[slot].clone())
    }
}
