//! The `effect` item, the clauses about effect states, and `perform`.

use chumsky::prelude::*;

use super::control::clause;
use super::input::{Input, Look, Parsed, Rule, matched, rule};
use super::item::{effect, param};
use super::operand::arguments;
use super::operator::Place;
use super::terminal::{braced, bracketed, mistake, name, parenthesized, token};
use super::types::path;
use crate::syntax::ast::{Contract, EffectItem, EffectState, ExprKind, Path, Perform, Transition};
use crate::syntax::token::Kind;

pub fn declaration(input: &mut Input) -> Parsed<EffectItem> {
    input.state().0.mumei = true;
    input.skip();
    let name = input.parse(name())?;
    let params = if input.kind() == Kind::OpenParen { input.parse(parenthesized(param()))? } else { Vec::new() };
    let (conditions, parents, includes, states, initial, transitions) = Default::default();
    let mut item = EffectItem { name, params, conditions, parents, includes, states, initial, transitions };
    loop {
        input.accept(Kind::Semicolon);
        if !input.kind().is_name() {
            return Ok(item);
        }
        part(input, &mut item)?;
    }
}

fn part(input: &mut Input, item: &mut EffectItem) -> Parsed<()> {
    let (word, keyword) = (input.next_text(), input.take().span);
    let colon = || token(Kind::Colon);
    let effects = || colon().ignore_then(choice((bracketed(effect()), effect().map(|only| vec![only]))));
    match word {
        "where" => item.conditions.push(clause(input, keyword, Place::Free)?),
        "parent" | "parents" => item.parents.extend(input.parse(effects())?),
        "includes" => item.includes.extend(input.parse(effects())?),
        "states" => item.states.extend(input.parse(colon().ignore_then(bracketed(name())))?),
        "initial" if item.initial.is_some() => {
            return mistake(input, keyword, "an effect has one initial state", "remove one of the two");
        }
        "initial" => item.initial = Some(input.parse(colon().ignore_then(name()))?),
        "transition" => {
            let from = name().separated_by(token(Kind::Pipe)).at_least(1).collect();
            let parts = name().then_ignore(colon()).then(from).then_ignore(token(Kind::Arrow)).then(name());
            let ((operation, from), to) = input.parse(parts)?;
            item.transitions.push(Transition { operation, from, to });
        }
        _ => {
            let help = "its parts are `where`, `parent:`, `includes:`, `states:`, `initial:` and `transition`";
            return mistake(input, keyword, &format!("an effect has no part named `{word}`"), help);
        }
    }
    Ok(())
}

/// Reads `effect_pre` or `effect_post` into `contract`, in either spelling, if one is next.
pub fn state_clause(input: &mut Input, contract: &mut Contract) -> Parsed<bool> {
    let states = match input.next_text() {
        "effect_pre" => &mut contract.states_before,
        "effect_post" => &mut contract.states_after,
        _ => return Ok(false),
    };
    input.skip();
    input.accept(Kind::Colon);
    let listed = state().separated_by(token(Kind::Comma)).at_least(1).collect();
    states.extend(input.parse(choice((braced(state()), listed)))?);
    Ok(true)
}

fn state<'t>() -> impl Rule<'t, EffectState> {
    path().then_ignore(token(Kind::Colon)).then(name()).map_with(|(effect, state), e| EffectState {
        effect,
        state,
        span: matched(e),
    })
}

pub fn perform(input: &mut Input) -> Parsed<ExprKind> {
    input.skip();
    let separator = rule(|input| match input.accept(Kind::PathSeparator) {
        true => Ok(()),
        false => input.expect(Kind::Dot).map(drop),
    });
    let mut segments: Vec<_> = input.parse(name().separated_by(separator).at_least(2).collect())?;
    let operation = segments.remove(segments.len() - 1);
    let effect = Path { span: segments[0].span.to(segments[segments.len() - 1].span), segments, args: Vec::new() };
    let has_arguments = input.kind() == Kind::OpenParen && input.on_same_line(0);
    let args = if has_arguments { input.parse(arguments())? } else { Vec::new() };
    Ok(ExprKind::Perform(Box::new(Perform { effect, operation, args })))
}
