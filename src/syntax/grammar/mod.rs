//! The chumsky grammar: an item grammar for each spelling, over one grammar of expressions.
//! Rules choose by looking ahead and never read a token twice, so parsing is linear. They are plain values with
//! nothing boxed, so building them costs nothing.

mod block;
mod bounds;
mod control;
mod effect;
mod group;
mod input;
mod item;
mod machine;
mod macros;
mod modules;
mod mumei;
mod operand;
mod operator;
mod pattern;
mod proof;
mod task;
mod terminal;
mod thermite;
mod types;

use chumsky::prelude::*;
pub use input::{Expected, Failure};
use input::{Look, Rule, State, rule};

use super::ast::{Expr, Item, ItemKeyword};
use super::token::Token;

/// How far a rule got.
pub struct Outcome<T> {
    /// Present if the rule matched, if only a prefix of the tokens. A function may come with a broken body.
    pub value: Option<T>,
    /// How many tokens the value covers.
    pub length: usize,
    /// Present unless the value is whole and covers every token.
    pub failure: Option<Failure>,
}

pub fn item(text: &str, tokens: &[Token], keyword: ItemKeyword) -> Outcome<Item> {
    run(text, tokens, item::item(keyword))
}

/// An item inside an `impl`, a `trait` or an `extern`.
pub fn member(text: &str, tokens: &[Token], keyword: ItemKeyword) -> Outcome<Item> {
    let inside = rule(move |input| {
        input.state().0.in_group = true;
        input.parse(item::item(keyword))
    });
    run(text, tokens, inside)
}

pub fn expression(text: &str, tokens: &[Token]) -> Outcome<Expr> {
    run(text, tokens, operator::expression(operator::Place::Free))
}

pub fn atom_expression(text: &str, tokens: &[Token]) -> Outcome<Expr> {
    let in_atom = rule(|input| {
        input.state().0.mumei = true;
        input.parse(operator::expression(operator::Place::Free))
    });
    run(text, tokens, in_atom)
}

fn run<'t, T>(text: &'t str, tokens: &'t [Token], grammar: impl Rule<'t, T>) -> Outcome<T> {
    let mut state = extra::SimpleState(State::new(text, tokens));
    let measured = grammar.then(rule(|input| Ok(input.position()))).lazy();
    let (value, length) = measured.parse_with_state(tokens, &mut state).into_output().unzip();
    let length = length.unwrap_or(0);
    let whole = value.is_some() && length == tokens.len();
    Outcome { value, length, failure: state.0.into_failure(length, whole) }
}
