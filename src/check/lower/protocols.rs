//! Effects with states. A body keeps each one's state in a local named after the effect, and moves it at each
//! `perform`, around each call and on each way out.

use super::{Access, Lowerer};
use crate::check::failure::{Outcome, advise, choices};
use crate::check::resolve::protocols::Protocol;
use crate::check::resolve::rows::state_number;
use crate::check::resolve::signature::Signature;
use crate::diagnostic::{Code, Span};
use crate::ir::{Effect, Expr, ExprKind, Local, Move, Name, Place, Type};
use crate::syntax::ast;

impl Lowerer<'_> {
    /// Gives the `Let` of each state.
    pub(super) fn declare_states(&mut self, protocols: &[Protocol], span: Span) -> Vec<Expr> {
        let mut lets = Vec::new();
        for protocol in protocols.iter().filter(|protocol| self.environment.get_data(protocol.effect).is_some()) {
            let ty = Type::Data(protocol.effect, [].into());
            let start = self.node(ExprKind::Construct(protocol.before, Vec::new()), ty, span);
            // A parameter of the same name keeps it.
            let name = Some(protocol.effect.item).filter(|name| self.lookup(*name).is_none());
            let (local, bound) = self.bind(name, start, Access::Fixed, span);
            self.states.push((protocol.effect, local));
            self.uses.mentions.push((protocol.effect, span));
            lets.push(bound);
        }
        lets
    }

    /// Lowers a body with the states of `protocols` in scope.
    pub(super) fn with_states(
        &mut self,
        (protocols, promised): (&[Protocol], &[ast::EffectState]),
        span: Span,
        lower: impl FnOnce(&mut Self) -> Outcome<Expr>,
    ) -> Outcome<Expr> {
        let lets = self.declare_states(protocols, span);
        let mut body = lower(self)?;
        if lets.is_empty() {
            return Ok(body);
        }
        let environment = self.environment;
        let promise =
            |protocol: &Protocol| protocol.after.map(|(state, at)| (protocol.effect, state, promised[at].span));
        let promised: Vec<_> = protocols.iter().filter_map(promise).collect();
        body.rewrite(&mut |node| match &mut node.kind {
            ExprKind::Call(call) if let Some(callee) = environment.get_signature(call.callee) => {
                self.around_call(node, callee)
            }
            ExprKind::Return(value) => self.before_leaving(value, &promised),
            _ => {}
        });
        self.refuse_shared_states(&body)?;
        self.before_leaving(&mut body, &promised);
        Ok(self.after(lets, body, span))
    }

    /// None where the row lacks the effect, which is reported when rows are checked.
    fn transition(&mut self, effect: Name, step: Move, span: Span) -> Option<Expr> {
        let (_, root): (_, Local) = *self.states.iter().find(|(known, _)| *known == effect)?;
        let place = Place { root, steps: Vec::new() };
        Some(self.node(ExprKind::Transition(place, step), Type::Data(effect, [].into()), span))
    }

    pub(super) fn operation_step(&mut self, effect: Name, operation: ast::Ident, mut call: Expr) -> Outcome<Expr> {
        let moves = |(_, whole): &(Name, &ast::EffectItem)| {
            whole.transitions.iter().any(|known| known.operation.name == operation.name)
        };
        if let Some((whole, _)) = self.environment.effect_lineage(effect)?.into_iter().skip(1).find(moves) {
            let message = format!("`{effect}` is a part of `{whole}`, whose state `{}` moves", operation.name);
            return advise(
                Code::Effect,
                operation.span,
                message,
                format!("write `perform {whole}.{}`", operation.name),
            );
        }
        let Some((_, item)) = self.environment.protocol(Effect::declared(effect)) else { return Ok(call) };
        let mut steps = Vec::new();
        for transition in item.transitions.iter().filter(|known| known.operation.name == operation.name) {
            for from in &transition.from {
                steps.push((state_number(item, *from)?, state_number(item, transition.to)?));
            }
        }
        if steps.is_empty() {
            let known: indexmap::IndexSet<&str> =
                item.transitions.iter().map(|known| known.operation.name.as_str()).collect();
            let message = format!("`{effect}` has no transition `{}`", operation.name);
            return advise(Code::Effect, operation.span, message, choices(&operation.name, &Vec::from_iter(known)));
        }
        let span = self.span(&call);
        let mut before = self.arguments_first(&mut call);
        before.extend(self.transition(effect, Move::Operation(steps), span));
        Ok(super::nodes::as_written(self.after(before, call, span)))
    }

    /// Takes a call's operands out to stand before it, if one of them may move a state.
    fn arguments_first(&mut self, call: &mut Expr) -> Vec<Expr> {
        let mut lets = Vec::new();
        if call.descendants().skip(1).any(|node| matches!(node.kind, ExprKind::Call(_) | ExprKind::Transition(..))) {
            call.each_child_mut(&mut |operand| {
                *operand = self.hold(std::mem::replace(operand, Expr::exact(0)), &mut lets);
            });
        }
        lets
    }

    fn around_call(&mut self, call: &mut Expr, callee: &Signature) {
        if callee.protocols.is_empty() {
            return;
        }
        let span = self.span(call);
        let mut statements = self.arguments_first(call);
        for protocol in &callee.protocols {
            statements.extend(self.transition(protocol.effect, Move::Call(protocol.before), span));
        }
        let result = self.hold(std::mem::replace(call, Expr::exact(0)), &mut statements);
        for protocol in &callee.protocols {
            let after = protocol.after.map(|(state, _)| state);
            statements.extend(self.transition(protocol.effect, Move::Resume(after), span));
        }
        *call = super::nodes::as_written(self.after(statements, result, span));
    }

    fn before_leaving(&mut self, value: &mut Expr, promised: &[(Name, u32, Span)]) {
        let checks: Vec<Expr> = promised
            .iter()
            .filter_map(|&(effect, state, span)| self.transition(effect, Move::Leave(state), span))
            .collect();
        if !checks.is_empty() {
            let (span, mut statements) = (self.span(value), Vec::new());
            let result = self.hold(std::mem::replace(value, Expr::exact(0)), &mut statements);
            statements.extend(checks);
            *value = self.after(statements, result, span);
        }
    }
}
