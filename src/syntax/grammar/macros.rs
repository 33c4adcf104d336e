//! Calls of macros. Their arguments are expressions, but for the few whose shape is their own.

use chumsky::prelude::*;

use super::input::{Input, Look, Parsed, matched};
use super::operand::elements;
use super::operator::{Place, expression};
use super::pattern::pattern;
use super::terminal::{after, list, take_name, token};
use crate::syntax::ast::{BinaryOp, Expr, ExprKind};
use crate::syntax::token::Kind;

pub fn is_macro_call(input: &mut Input) -> bool {
    input.joined(1, Kind::Bang) && input.ahead(2).opens()
}

pub fn macro_call(input: &mut Input) -> Parsed<ExprKind> {
    let name = take_name(input);
    input.skip();
    let (start, open) = (input.here(), input.kind());
    let close = match open {
        Kind::OpenParen => Kind::CloseParen,
        Kind::OpenBracket => Kind::CloseBracket,
        _ => Kind::CloseBrace,
    };
    let only = input.nested(|input| match name.name.as_str() {
        "vec" | "seq" | "set" | "multiset" => elements(input, open, close).map(Some),
        "map" => {
            // As in a guard, `=>` ends the key.
            let pair = expression(Place::Guard).then_ignore(token(Kind::FatArrow)).then(expression(Place::Free));
            let pair =
                pair.map_with(|(key, value), e| Expr { kind: ExprKind::Tuple(vec![key, value]), span: matched(e) });
            input.parse(list(open, pair, close)).map(|pairs| Some(ExprKind::Array(pairs)))
        }
        "matches" => matches(input, open, close).map(Some),
        _ => Ok(None),
    })?;
    let args = match only {
        Some(kind) => vec![Expr { kind, span: input.since(start) }],
        None => input.parse(list(open, expression(Place::Free), close))?,
    };
    Ok(ExprKind::Macro { name, args })
}

/// `(value, pattern if guard)`, as `let pattern = value && guard`.
fn matches(input: &mut Input, open: Kind, close: Kind) -> Parsed<ExprKind> {
    let parts = expression(Place::Free).then_ignore(token(Kind::Comma)).then(pattern());
    let parts = parts.then(after(Kind::If, expression(Place::Free))).then_ignore(after(Kind::Comma, empty()));
    let ((value, pattern), guard) = input.nested(|input| input.parse(parts.delimited_by(token(open), token(close))))?;
    let span = value.span.to(pattern.span);
    let test = ExprKind::Let { pattern: pattern.into(), value: value.into() };
    Ok(match guard {
        Some(guard) => {
            ExprKind::Binary { op: BinaryOp::And, left: Expr { kind: test, span }.into(), right: guard.into() }
        }
        None => test,
    })
}
