//! Declared effects: the moves of their states, and the stand-ins for operations that have no handler.

use super::frame::Frame;
use super::text::quoted;
use crate::ir::{Expr, Function, GoalKind, Move, Place};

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

    pub fn stand_in(&mut self, operation: &str) -> String {
        let effect = operation.rsplit_once('.').map_or(operation, |(effect, _)| effect);
        if !self.emitter.order.bindings.stand_ins.iter().any(|chosen| chosen == operation || chosen == effect) {
            let help = format!(
                "in forge.toml, name a Rust function for it under `[build.handlers]`; \
                 or, to print it and go on with zero, put `stand-ins = [\"{effect}\"]` under `[build]`"
            );
            let span = self.function.span(Function::NAME_SITE);
            return self.emitter.refuse(span, format!("`{operation}` has no handler"), &help);
        }
        let arguments = self.function.params.iter().map(|param| {
            format!("({}, {})", self.view(param.local), self.emitter.descriptor(&self.function.local(param.local).ty))
        });
        format!("rt::effects::trace({}, &[{}])\n", quoted(operation), arguments.collect::<Vec<_>>().join(", "))
    }
}
