//! Types, paths and generic parameters.

use chumsky::prelude::*;

pub use super::bounds::{bounds, generics};
use super::bounds::{qualified, starts_predicates, type_arguments};
use super::input::{Input, Look, Parsed, Rule, rule};
use super::item::effect;
use super::operator::{Place, expression};
use super::terminal::{after, bracketed, grouped, name, parenthesized, token, unsupported};
use crate::syntax::ast::{Path, Type, TypeKind};
use crate::syntax::token::Kind;
use crate::syntax::unsupported::Unsupported;

#[derive(Clone, Copy, PartialEq, Eq)]
enum PathStyle {
    /// `<` would be a comparison, so type arguments follow `::`.
    Value,
    Type,
}

pub fn ty<'t>() -> impl Rule<'t, Type> {
    styled_type(PathStyle::Type)
}

/// A type that may have a `where`. Its condition takes an atom's operators in either spelling.
pub fn constrained_type<'t>() -> impl Rule<'t, Type> {
    rule(|input| {
        let base = input.parse(ty())?;
        if input.next_text() != "where" || starts_predicates(input) {
            return Ok(base);
        }
        input.skip();
        let outer = std::mem::replace(&mut input.state().0.mumei, true);
        let condition = input.parse(expression(Place::BeforeBlock))?;
        input.state().0.mumei = outer;
        let span = base.span.to(condition.span);
        Ok(Type { kind: TypeKind::Where { base: base.into(), condition: condition.into() }, span })
    })
}

/// What follows the word `fn` or `Fn`.
pub fn function_type(input: &mut Input) -> Parsed<TypeKind> {
    let (params, result) = input.parse(parenthesized(ty()).then(after(Kind::Arrow, ty().map(Box::new))))?;
    let mut effects = Vec::new();
    if input.next_text() == "with" {
        input.skip();
        let is_list = input.kind() == Kind::OpenBracket;
        effects = if is_list { input.parse(bracketed(effect()))? } else { vec![input.parse(effect())?] };
    }
    Ok(TypeKind::Function { params, result, effects })
}

/// The type after `as`, where `<` is a comparison.
pub fn cast_type<'t>() -> impl Rule<'t, Type> {
    styled_type(PathStyle::Value)
}

fn styled_type<'t>(style: PathStyle) -> impl Rule<'t, Type> {
    rule(move |input| {
        let start = input.here();
        let kind = input.nested(|input| type_kind(input, style))?;
        Ok(Type { kind, span: input.since(start) })
    })
}

fn type_kind(input: &mut Input, style: PathStyle) -> Parsed<TypeKind> {
    match (input.kind(), input.next_text()) {
        (Kind::Ampersand, _) => {
            input.take();
            input.accept(Kind::Label);
            Ok(TypeKind::Ref { mutable: input.accept(Kind::Mut), inner: Box::new(input.parse(ty())?) })
        }
        (Kind::OpenBracket, _) => {
            let element = input.parse(token(Kind::OpenBracket).ignore_then(ty()))?;
            if input.accept(Kind::Semicolon) {
                let length = input.parse(expression(Place::Free).then_ignore(token(Kind::CloseBracket)))?;
                return Ok(TypeKind::Array { element: element.into(), length: length.into() });
            }
            input.expect(Kind::CloseBracket).map(|_| TypeKind::Slice(Box::new(element)))
        }
        (Kind::OpenParen, _) => {
            let mut elements = input.parse(parenthesized(ty()))?;
            Ok(grouped(input, &mut elements).map_or(TypeKind::Tuple(elements), |only| only.kind))
        }
        (Kind::Underscore, _) => input.expect(Kind::Underscore).map(|_| TypeKind::Infer),
        (_, "fn" | "atom_ref") => {
            input.skip();
            function_type(input)
        }
        (_, "spec_fn") if input.ahead(1) == Kind::OpenParen => {
            let path = Path::from(input.parse(name())?);
            let params =
                Type { kind: TypeKind::Tuple(input.parse(parenthesized(ty()))?), span: input.since(path.span) };
            let result = input.parse(token(Kind::Arrow).ignore_then(ty()))?;
            Ok(TypeKind::Named(Path { args: vec![params, result], span: input.since(path.span), ..path }))
        }
        (_, "impl") => {
            input.skip();
            input.parse(bounds()).map(TypeKind::Impl)
        }
        (_, "dyn") => unsupported(input, Unsupported::TraitObject),
        (kind, _) if kind.is_name() || kind == Kind::Less => input.parse(styled_path(style)).map(TypeKind::Named),
        _ => input.expected("a type"),
    }
}

/// A path in an expression or a pattern.
pub fn path<'t>() -> impl Rule<'t, Path> {
    styled_path(PathStyle::Value)
}

fn styled_path<'t>(style: PathStyle) -> impl Rule<'t, Path> {
    rule(move |input| {
        let mut path = if input.kind() == Kind::Less { qualified(input)? } else { Path::from(input.parse(name())?) };
        loop {
            let separated = input.accept(Kind::PathSeparator) || style == PathStyle::Type && input.accept(Kind::Dot);
            let is_generic = separated || style == PathStyle::Type || opens_type_arguments(input);
            if input.kind() == Kind::Less && (separated || path.args.is_empty()) && is_generic {
                path.args.extend(type_arguments(input)?);
            } else if separated {
                path.segments.push(input.parse(name())?);
            } else {
                path.span = input.since(path.span);
                return Ok(path);
            }
        }
    })
}

/// In an atom, `name<A, B>(…)` has type arguments where `<` touches the name and `>` touches what follows.
fn opens_type_arguments(input: &mut Input) -> bool {
    const LONGEST: usize = 64;
    let (last, rest) = (input.taken().last().copied(), input.rest());
    if !input.in_atom() || input.kind() != Kind::Less || !last.is_some_and(|last| last.touches(rest[0])) {
        return false;
    }
    let mut depth = 0;
    for (at, token) in rest.iter().enumerate().take(LONGEST) {
        match token.kind {
            Kind::Less => depth += 1,
            Kind::Greater if depth == 1 => {
                let is_record = input.ahead(at + 1) == Kind::OpenBrace && input.ahead(at + 3) == Kind::Colon;
                return is_record || input.joined(at + 1, Kind::OpenParen) || input.joined(at + 1, Kind::PathSeparator);
            }
            Kind::Greater => depth -= 1,
            Kind::Comma | Kind::PathSeparator | Kind::Dot | Kind::OpenBracket | Kind::CloseBracket => {}
            kind if kind.is_name() => {}
            _ => return false,
        }
    }
    false
}

pub fn type_path<'t>() -> impl Rule<'t, Path> {
    styled_path(PathStyle::Type)
}
