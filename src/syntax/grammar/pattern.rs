//! Patterns.

use chumsky::prelude::*;

use super::input::{Input, Look, Parsed, Rule, matched, rule};
use super::terminal::{after, braced, bracketed, grouped, literal, mistake, name, parenthesized, take_name, token};
use super::types::path;
use crate::syntax::ast::{Expr, ExprKind, FieldPattern, Literal, Path, Pattern, PatternKind, UnaryOp};
use crate::syntax::token::Kind;

/// A pattern with any number of alternatives.
pub fn pattern<'t>() -> impl Rule<'t, Pattern> {
    rule(|input| {
        input.nested(|input| {
            input.accept(Kind::Pipe);
            let first = input.parse(alternative())?;
            if input.kind() != Kind::Pipe {
                return Ok(first);
            }
            let start = first.span;
            let mut alternatives = vec![first];
            while input.accept(Kind::Pipe) {
                alternatives.push(input.parse(alternative())?);
            }
            Ok(Pattern { kind: PatternKind::Or(alternatives), span: input.since(start) })
        })
    })
}

/// A pattern that stops at `|`.
pub fn alternative<'t>() -> impl Rule<'t, Pattern> {
    rule(|input| input.nested(pattern_kind)).map_with(|kind, e| Pattern { kind, span: matched(e) })
}

fn pattern_kind(input: &mut Input) -> Parsed<PatternKind> {
    match (input.kind(), input.ahead(1)) {
        (Kind::Underscore, _) => input.expect(Kind::Underscore).map(|_| PatternKind::Wildcard),
        (Kind::Ampersand | Kind::AndAnd, _) => {
            input.take();
            input.accept(Kind::Mut);
            input.parse(alternative()).map(|inner| PatternKind::Ref(Box::new(inner)))
        }
        (Kind::OpenParen, _) => {
            let mut fields = elements(input, parenthesized(element(false)))?;
            Ok(match grouped(input, &mut fields) {
                Some(only) if is_rest(&only) => PatternKind::Tuple(vec![only]),
                Some(only) => only.kind,
                None => PatternKind::Tuple(fields),
            })
        }
        (Kind::OpenBracket, _) => elements(input, bracketed(element(true))).map(PatternKind::Slice),
        (Kind::True | Kind::False | Kind::String, _) => input.parse(literal()).map(PatternKind::Literal),
        (Kind::DotDotEq, _) | (Kind::DotDot, Kind::Integer | Kind::Character | Kind::Minus) => range(input, None),
        (Kind::Integer | Kind::Character | Kind::Minus, _) => number(input),
        (Kind::Mut | Kind::Ref, _) => binding(input),
        (first, Kind::PathSeparator | Kind::OpenParen | Kind::OpenBrace | Kind::DotDot | Kind::DotDotEq)
            if first.is_name() =>
        {
            let path = input.parse(path())?;
            after_path(input, path)
        }
        (first, _) if first.is_name() => binding(input),
        _ => input.expected("a pattern"),
    }
}

fn binding(input: &mut Input) -> Parsed<PatternKind> {
    let by_reference = input.accept(Kind::Ref);
    let mutable = input.accept(Kind::Mut);
    if by_reference && mutable {
        return input.parse(name()).map(PatternKind::RefMut);
    }
    let (name, pattern) = input.parse(name().then(after(Kind::At, alternative().map(Box::new))))?;
    Ok(PatternKind::Binding { name, mutable, pattern })
}

fn after_path(input: &mut Input, path: Path) -> Parsed<PatternKind> {
    match input.kind() {
        Kind::OpenParen => Ok(PatternKind::Variant { path, fields: elements(input, parenthesized(element(false)))? }),
        Kind::OpenBrace => {
            let entries = input.parse(braced(choice((field().map(Some), token(Kind::DotDot).to(None)))))?;
            let rest = entries.iter().any(Option::is_none);
            Ok(PatternKind::Struct { path, fields: entries.into_iter().flatten().collect(), rest })
        }
        Kind::DotDot | Kind::DotDotEq => range(input, Some(Expr { span: path.span, kind: ExprKind::Path(path) })),
        _ => Ok(PatternKind::Path(path)),
    }
}

fn field<'t>() -> impl Rule<'t, FieldPattern> {
    rule(|input| {
        if input.ahead(1) == Kind::Colon {
            let (name, pattern) = input.parse(name().then_ignore(token(Kind::Colon)).then(pattern()))?;
            return Ok(FieldPattern { name, pattern });
        }
        let (by_reference, mutable) = (input.accept(Kind::Ref), input.accept(Kind::Mut));
        let name = input.parse(name())?;
        let kind = if by_reference && mutable {
            PatternKind::RefMut(name)
        } else {
            PatternKind::Binding { name, mutable, pattern: None }
        };
        Ok(FieldPattern { name, pattern: Pattern { kind, span: name.span } })
    })
}

fn number(input: &mut Input) -> Parsed<PatternKind> {
    let negative = input.kind() == Kind::Minus;
    if matches!(input.ahead(1 + usize::from(negative)), Kind::DotDot | Kind::DotDotEq) {
        let lo = input.parse(bound())?;
        return range(input, Some(lo));
    }
    input.accept(Kind::Minus);
    Ok(PatternKind::Literal(match input.parse(integer())? {
        Literal::Int { value, suffix } if negative => Literal::Int { value: -value, suffix },
        literal => literal,
    }))
}

fn integer<'t>() -> impl Rule<'t, Literal> {
    rule(|input| match input.kind() {
        Kind::Integer | Kind::Character => input.parse(literal()),
        _ => input.expected("a number"),
    })
}

fn bound<'t>() -> impl Rule<'t, Expr> {
    let number = || integer().map_with(|value, e| Expr { kind: ExprKind::Literal(value), span: matched(e) });
    let negative = token(Kind::Minus)
        .ignore_then(number())
        .map(|operand| ExprKind::Unary { op: UnaryOp::Neg, operand: Box::new(operand) });
    choice((number(), negative.or(path().map(ExprKind::Path)).map_with(|kind, e| Expr { kind, span: matched(e) })))
}

fn range(input: &mut Input, lo: Option<Expr>) -> Parsed<PatternKind> {
    let inclusive = input.take().kind == Kind::DotDotEq;
    let hi = if inclusive || lo.is_none() { Some(input.parse(bound())?) } else { input.parse(bound().or_not())? };
    Ok(PatternKind::Range { lo: lo.map(Box::new), hi: hi.map(Box::new), inclusive })
}

/// An element of a tuple or a slice: a pattern, or `..` for the rest, which only a slice may name.
fn element<'t>(in_slice: bool) -> impl Rule<'t, Pattern> {
    rule(move |input| {
        let start = input.here();
        let name = match [0, 1, 2].map(|distance| input.ahead(distance)) {
            [Kind::DotDot, next, _] if !matches!(next, Kind::Integer | Kind::Character | Kind::Minus) => {
                input.take();
                (in_slice && next.is_name()).then(|| take_name(input))
            }
            [first, Kind::At, Kind::DotDot] if in_slice && first.is_name() => {
                Some(input.parse(name().then_ignore(token(Kind::At)).then_ignore(token(Kind::DotDot)))?)
            }
            _ => return input.parse(pattern()),
        };
        Ok(Pattern { kind: PatternKind::Rest(name), span: input.since(start) })
    })
}

fn elements<'t>(input: &mut Input<'t, '_>, list: impl Rule<'t, Vec<Pattern>>) -> Parsed<Vec<Pattern>> {
    let elements = input.parse(list)?;
    match elements.iter().filter(|element| is_rest(element)).nth(1) {
        Some(second) => mistake(input, second.span, "a pattern can have only one `..`", "write `_` for each element"),
        None => Ok(elements),
    }
}

fn is_rest(pattern: &Pattern) -> bool {
    matches!(pattern.kind, PatternKind::Rest(_))
}
