//! Effects with states. A body keeps each one's state in a local named after the effect, and moves it at each
//! `perform`, around each call and on each way out.

use super::{Access, Lowerer};
use crate::check::declared_effects::{EffectSet, state_number};
use crate::check::environment::Environment;
use crate::check::failure::{Outcome, advise, choices, fail};
use crate::check::signature::Signature;
use crate::diagnostic::{Code, Span};
use crate::ir::{Effect, Expr, ExprKind, Local, Move, Name, Place, Type};
use crate::syntax::ast;

/// Where a function finds an effect with states, and where it leaves it.
#[derive(Clone, Copy, Debug)]
pub struct Protocol {
    pub effect: Name,
    before: u32,
    after: Option<(u32, Span)>,
}

impl Protocol {
    /// The state that the function starts in, unless that is the effect's initial one.
    pub fn later_start(&self, environment: &Environment) -> Option<ustr::Ustr> {
        let item = environment.effects.items.get(&self.effect)?;
        Some(item.states[self.before as usize].name)
            .filter(|state| *state != item.initial.map_or(*state, |first| first.name))
    }
}

/// One for each effect with states among the `allowed`.
pub fn protocols(
    environment: &Environment,
    module: ustr::Ustr,
    allowed: &EffectSet,
    contract: &ast::Contract,
    mentions: &mut Vec<(Name, Span)>,
) -> Outcome<Vec<Protocol>> {
    let mut protocols = Vec::new();
    for (effect, item) in allowed.iter().filter_map(|effect| environment.protocol(*effect)) {
        let before = item.initial.map_or(Ok(0), |initial| state_number(item, initial))?;
        protocols.push(Protocol { effect, before, after: None });
    }
    for (states, is_after) in [(&contract.states_before, false), (&contract.states_after, true)] {
        let mut seen = Vec::new();
        for written in states {
            let effect = environment.declared_effect(module, &written.effect.segments)?;
            mentions.push((effect, written.span));
            let state = state_number(&environment.effects.items[&effect], written.state)?;
            let Some(protocol) = protocols.iter_mut().find(|protocol| protocol.effect == effect) else {
                let message = format!("this function does not have the effect `{effect}`");
                return advise(Code::Effect, written.span, message, "add it to the function's effects");
            };
            if seen.contains(&effect) {
                return fail(Code::Effect, written.span, format!("the state of `{effect}` is given twice"));
            }
            seen.push(effect);
            if is_after { protocol.after = Some((state, written.span)) } else { protocol.before = state }
        }
    }
    Ok(protocols)
}

impl Lowerer<'_> {
    /// Gives the `Let` of each state.
    pub(super) fn declare_states(&mut self, protocols: &[Protocol], span: Span) -> Vec<Expr> {
        let mut lets = Vec::new();
        for protocol in protocols.iter().filter(|protocol| self.environment.data.contains_key(&protocol.effect)) {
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
        protocols: &[Protocol],
        span: Span,
        lower: impl FnOnce(&mut Self) -> Outcome<Expr>,
    ) -> Outcome<Expr> {
        let lets = self.declare_states(protocols, span);
        let mut body = lower(self)?;
        if lets.is_empty() {
            return Ok(body);
        }
        let environment = self.environment;
        body.rewrite(&mut |node| match &mut node.kind {
            ExprKind::Call(call) if let Some(callee) = environment.signatures.get(&call.callee) => {
                self.around_call(node, callee)
            }
            ExprKind::Return(value) => self.before_leaving(value, protocols),
            _ => {}
        });
        self.refuse_shared_states(&body)?;
        self.before_leaving(&mut body, protocols);
        Ok(self.after(lets, body, span))
    }

    /// None where the row lacks the effect, which is reported when rows are checked.
    fn transition(&mut self, effect: Name, step: Move, span: Span) -> Option<Expr> {
        let (_, root): (_, Local) = *self.states.iter().find(|(known, _)| *known == effect)?;
        let place = Place { root, steps: Vec::new() };
        Some(self.node(ExprKind::Transition(place, step), Type::Data(effect, [].into()), span))
    }

    pub(super) fn operation_step(&mut self, effect: Name, operation: ast::Ident, mut call: Expr) -> Outcome<Expr> {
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

    fn before_leaving(&mut self, value: &mut Expr, protocols: &[Protocol]) {
        let promised = protocols.iter().filter_map(|protocol| Some((protocol.effect, protocol.after?)));
        let checks: Vec<Expr> =
            promised.filter_map(|(effect, (state, span))| self.transition(effect, Move::Leave(state), span)).collect();
        if !checks.is_empty() {
            let (span, mut statements) = (self.span(value), Vec::new());
            let result = self.hold(std::mem::replace(value, Expr::exact(0)), &mut statements);
            statements.extend(checks);
            *value = self.after(statements, result, span);
        }
    }
}
