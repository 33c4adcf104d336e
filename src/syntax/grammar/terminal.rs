//! The smallest rules: single tokens, names, literals and bracketed lists.

use chumsky::prelude::*;
use ustr::Ustr;

use super::input::{Input, Look, Parsed, Rule, rule};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::ast::{Ident, Literal, Text};
use crate::syntax::literal;
use crate::syntax::token::{Kind, Token};
use crate::syntax::unsupported::Unsupported;

pub fn token<'t>(kind: Kind) -> impl Rule<'t, Token> {
    rule(move |input| input.expect(kind))
}

/// `then` after `lead`, if `lead` is next.
pub fn after<'t, T>(lead: Kind, then: impl Rule<'t, T>) -> impl Rule<'t, Option<T>> {
    rule(move |input| input.accept(lead).then(|| input.parse(&then)).transpose())
}

pub fn name<'t>() -> impl Rule<'t, Ident> {
    rule(|input| if input.kind().is_name() { Ok(take_name(input)) } else { input.expected("a name") })
}

pub fn take_name(input: &mut Input) -> Ident {
    let span = input.take().span;
    Ident { name: Ustr::from(input.source(span)), span }
}

/// Elements between brackets, separated by commas, with an optional last one.
pub fn list<'t, T>(open: Kind, element: impl Rule<'t, T>, close: Kind) -> impl Rule<'t, Vec<T>> {
    element.separated_by(token(Kind::Comma)).allow_trailing().collect().delimited_by(token(open), token(close))
}

pub fn parenthesized<'t, T>(element: impl Rule<'t, T>) -> impl Rule<'t, Vec<T>> {
    list(Kind::OpenParen, element, Kind::CloseParen)
}

pub fn bracketed<'t, T>(element: impl Rule<'t, T>) -> impl Rule<'t, Vec<T>> {
    list(Kind::OpenBracket, element, Kind::CloseBracket)
}

pub fn braced<'t, T>(element: impl Rule<'t, T>) -> impl Rule<'t, Vec<T>> {
    list(Kind::OpenBrace, element, Kind::CloseBrace)
}

/// Takes the element out of a list just read as `(x)`, which only groups; `(x,)` is a tuple.
pub fn grouped<T>(input: &mut Input, elements: &mut Vec<T>) -> Option<T> {
    let trailing_comma = matches!(input.taken(), [.., before, _] if before.kind == Kind::Comma);
    if elements.len() == 1 && !trailing_comma { elements.pop() } else { None }
}

pub fn literal<'t>() -> impl Rule<'t, Literal> {
    rule(|input| {
        let (text, span) = (input.next_text(), input.here());
        let value = match input.kind() {
            Kind::True => Ok(Literal::Bool(true)),
            Kind::False => Ok(Literal::Bool(false)),
            Kind::Integer if let Some(length) = float_length(input) => {
                (0..length).for_each(|_| input.skip());
                let span = input.since(span);
                return literal::float(input.source(span), span).or_else(|error| input.refuse(error));
            }
            Kind::Integer => literal::integer(text, span),
            Kind::Character => literal::character(text, span),
            Kind::String if text.starts_with('b') => literal::string(text, span).map(Literal::Bytes),
            Kind::String => literal::string(text, span).map(Literal::Str),
            _ => return input.expected("a literal"),
        };
        input.take();
        value.or_else(|error| input.refuse(error))
    })
}

/// How many tokens spell the float that comes next. The lexer leaves `1.5e-3` in parts, so that `pair.0.1` works.
fn float_length(input: &mut Input) -> Option<usize> {
    let text = input.next_text();
    if ["0x", "0o", "0b"].iter().any(|radix| text.starts_with(radix)) {
        return None;
    }
    let length = match input.joined(1, Kind::Dot) {
        true if input.joined(2, Kind::Integer) => 3,
        true if !input.ahead(2).is_name() => return Some(2),
        _ if text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_').starts_with(['e', 'E', 'f']) => 1,
        _ => return None,
    };
    let last = input.rest()[length - 1].span;
    let has_sign = input.joined(length, Kind::Minus) || input.joined(length, Kind::Plus);
    let goes_on = input.source(last).ends_with(['e', 'E']) && has_sign && input.joined(length + 1, Kind::Integer);
    Some(if goes_on { length + 2 } else { length })
}

pub fn quoted<'t>() -> impl Rule<'t, Text> {
    rule(|input| {
        if input.kind() != Kind::String || input.next_text().starts_with('b') {
            return input.expected("a string in quotes");
        }
        let span = input.take().span;
        let bytes = literal::string(input.source(span), span).or_else(|error| input.refuse(error))?;
        match String::from_utf8(bytes) {
            Ok(text) => Ok(Text { text, span }),
            Err(_) => mistake(input, span, "this string is not valid text", "remove the escapes from \\x80 up"),
        }
    })
}

/// Refuses the construct that begins at the next token.
pub fn unsupported<T>(input: &mut Input, construct: Unsupported) -> Parsed<T> {
    let span = input.here();
    input.refuse(construct.at(span))
}

pub fn mistake<T>(input: &mut Input, span: Span, message: &str, help: &str) -> Parsed<T> {
    input.refuse(Diagnostic::error(Code::Syntax, span, message).with_help(help))
}
