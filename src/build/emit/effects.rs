//! Declared effects: the moves of their states, and operations that have no handler.

use super::frame::Frame;
use super::text::quoted;
use crate::ir::{Expr, GoalKind, Move, Place};

impl Frame<'_, '_> {
    pub fn transition(&mut self, expr: &Expr, place: &Place, step: &Move) -> String {
        let state = self.variable(place.root);
        match step {
            Move::Resume(promised) => format!("rt::effects::resume(&mut {state}, {promised:?})"),
            Move::Operation(_) | Move::Call(_) | Move::Leave(_) => {
                let check = self.check(GoalKind::EffectState, expr.site);
                format!("rt::effects::step(&mut {state}, &{:?}, &{check})", step.steps())
            }
        }
    }

    pub fn trace(&mut self, operation: &str) -> String {
        let arguments = self.function.params.iter().map(|param| {
            format!("({}, {})", self.view(param.local), self.emitter.descriptor(&self.function.local(param.local).ty))
        });
        format!("rt::effects::trace({}, &[{}])\n", quoted(operation), arguments.collect::<Vec<_>>().join(", "))
    }
}
