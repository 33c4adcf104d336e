//! `prop` and `machine`. Their keywords are names everywhere else.

use chumsky::prelude::*;

use super::control::clause;
use super::input::{Input, Look, Parsed};
use super::operator::{Place, expression};
use super::terminal::{mistake, name, token};
use super::types::{path, ty};
use crate::syntax::ast::{Machine, Prop, PropBasis};
use crate::syntax::token::Kind;

pub fn prop(input: &mut Input) -> Parsed<Prop> {
    input.skip();
    let title = input.parse(name())?;
    let basis = if input.accept(Kind::By) {
        PropBasis::Door(input.parse(path())?)
    } else {
        input.expect(Kind::OpenParen)?;
        let (subject, ty) = input.parse(name().then_ignore(token(Kind::Colon)).then(ty()))?;
        if input.kind() == Kind::Comma {
            let comma = input.here();
            return mistake(input, comma, "a `prop` has one subject", "make it a tuple or a struct");
        }
        let claim = token(Kind::CloseParen).ignore_then(token(Kind::Eq)).ignore_then(expression(Place::Free));
        PropBasis::Claim { subject, ty, claim: Box::new(input.parse(claim)?) }
    };
    input.expect(Kind::Semicolon)?;
    Ok(Prop { name: title, basis })
}

pub fn machine(input: &mut Input) -> Parsed<Machine> {
    input.skip();
    let (name, state) = input.parse(name().then_ignore(token(Kind::For)).then(ty()))?;
    let mut machine = Machine { name, state, invariants: Vec::new(), inits: Vec::new(), transitions: Vec::new() };
    while input.kind().is_invariant_word() {
        let keyword = input.take().span;
        let is_an_atoms = input.accept(Kind::Colon);
        input.state().0.mumei = is_an_atoms;
        machine.invariants.push(clause(input, keyword, Place::BeforeBlock)?);
        input.accept(Kind::Semicolon);
    }
    if !input.accept(Kind::OpenBrace) {
        return input.expected("`inv` or the machine's `{`");
    }
    while !input.accept(Kind::CloseBrace) {
        let list = match input.next_text() {
            "init" => &mut machine.inits,
            "transition" => &mut machine.transitions,
            _ => return input.expected("`init`, `transition` or `}`"),
        };
        input.skip();
        input.accept(Kind::Colon);
        list.extend(input.parse(path().separated_by(token(Kind::Comma)).at_least(1).collect::<Vec<_>>())?);
        input.expect(Kind::Semicolon)?;
    }
    Ok(machine)
}
