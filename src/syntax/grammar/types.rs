//! Types, paths and generic parameters.

use chumsky::prelude::*;

use super::input::{Input, Look, Parsed, Rule, rule};
use super::terminal::{after, grouped, list, name, parenthesized, token, unsupported};
use crate::syntax::ast::{Generic, Path, Type, TypeKind};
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
            Ok(TypeKind::Ref { mutable: input.accept(Kind::Mut), inner: Box::new(input.parse(ty())?) })
        }
        (Kind::OpenBracket, _) => {
            let element = input.parse(token(Kind::OpenBracket).ignore_then(ty()))?;
            if input.kind() == Kind::Semicolon {
                return unsupported(input, Unsupported::ArrayType);
            }
            input.expect(Kind::CloseBracket).map(|_| TypeKind::Slice(Box::new(element)))
        }
        (Kind::OpenParen, _) => {
            let mut elements = input.parse(parenthesized(ty()))?;
            Ok(grouped(input, &mut elements).map_or(TypeKind::Tuple(elements), |only| only.kind))
        }
        (Kind::Underscore, _) => input.expect(Kind::Underscore).map(|_| TypeKind::Infer),
        (_, "f32" | "f64") => unsupported(input, Unsupported::Float),
        (_, "fn" | "atom_ref") => unsupported(input, Unsupported::FunctionValue),
        (_, "impl" | "dyn") => unsupported(input, Unsupported::Trait),
        (kind, _) if kind.is_name() => input.parse(styled_path(style)).map(TypeKind::Named),
        _ => input.expected("a type"),
    }
}

/// A path in an expression or a pattern.
pub fn path<'t>() -> impl Rule<'t, Path> {
    styled_path(PathStyle::Value)
}

fn styled_path<'t>(style: PathStyle) -> impl Rule<'t, Path> {
    rule(move |input| {
        let mut path = Path::from(input.parse(name())?);
        loop {
            let separated = input.accept(Kind::PathSeparator) || style == PathStyle::Type && input.accept(Kind::Dot);
            if input.kind() == Kind::Less && path.args.is_empty() && (separated || style == PathStyle::Type) {
                path.args = input.parse(type_arguments())?;
            } else if separated {
                path.segments.push(input.parse(name())?);
            } else {
                path.span = input.since(path.span);
                return Ok(path);
            }
        }
    })
}

fn type_arguments<'t>() -> impl Rule<'t, Vec<Type>> {
    list(Kind::Less, ty(), Kind::Greater)
}

/// `<T, U: Bound>`, or nothing.
pub fn generics<'t>() -> impl Rule<'t, Vec<Generic>> {
    rule(|input| {
        if input.kind() != Kind::Less {
            return Ok(Vec::new());
        }
        let bounds = styled_path(PathStyle::Type).separated_by(token(Kind::Plus)).at_least(1).collect();
        let generic = name()
            .then(after(Kind::Colon, bounds))
            .map(|(name, bounds)| Generic { name, bounds: bounds.unwrap_or_default() });
        input.parse(list(Kind::Less, generic, Kind::Greater))
    })
}
