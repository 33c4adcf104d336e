//! Bounds, `where` clauses and qualified paths. Lifetimes are read and dropped.

use chumsky::prelude::*;

use super::input::{Input, Look, Parsed, Rule, rule};
use super::terminal::{list, mistake, name, take_name, token, unsupported};
use super::types::{function_type, ty, type_path};
use crate::syntax::ast::{Generic, Path, Predicate, Type, TypeKind};
use crate::syntax::token::Kind;
use crate::syntax::unsupported::Unsupported;

/// No bounded type has more tokens.
const LONGEST_SUBJECT: usize = 64;

/// `Bound + Other`.
pub fn bounds<'t>() -> impl Rule<'t, Vec<Path>> {
    rule(|input| {
        let mut found = Vec::new();
        loop {
            if input.kind() == Kind::Label || input.next_text() == "?Sized" {
                input.skip();
            } else {
                found.push(bound(input)?);
            }
            if !input.accept(Kind::Plus) {
                return Ok(found);
            }
        }
    })
}

fn bound(input: &mut Input) -> Parsed<Path> {
    skip_binder(input)?;
    if !(matches!(input.next_text(), "Fn" | "FnMut" | "FnOnce") && input.ahead(1) == Kind::OpenParen) {
        return input.parse(type_path());
    }
    let word = take_name(input);
    let kind = input.nested(function_type)?;
    let span = input.since(word.span);
    Ok(Path { segments: vec![word], args: vec![Type { kind, span }], span })
}

/// `for<'a>`.
fn skip_binder(input: &mut Input) -> Parsed<()> {
    if input.kind() == Kind::For && input.ahead(1) == Kind::Less {
        input.skip();
        input.parse(list(Kind::Less, token(Kind::Label), Kind::Greater))?;
    }
    Ok(())
}

/// `<T, U: Bound>`, or nothing.
pub fn generics<'t>() -> impl Rule<'t, Vec<Generic>> {
    let generic = rule(|input| {
        if input.kind() == Kind::Const {
            return unsupported(input, Unsupported::ConstGeneric);
        }
        let name = if input.accept(Kind::Label) { None } else { Some(input.parse(name())?) };
        let bounds = if input.accept(Kind::Colon) { input.parse(bounds())? } else { Vec::new() };
        if input.accept(Kind::Eq) {
            let default = input.parse(ty())?.span;
            if input.source(default) != "Self" {
                return mistake(input, default, "the only default is `Self`", "remove it, and write it at each use");
            }
        }
        Ok(name.map(|name| Generic { name, bounds }))
    });
    rule(move |input| {
        if input.kind() != Kind::Less {
            return Ok(Vec::new());
        }
        Ok(input.parse(list(Kind::Less, generic.clone(), Kind::Greater))?.into_iter().flatten().collect())
    })
}

/// `<u8, Item = T>`.
pub fn type_arguments(input: &mut Input) -> Parsed<Vec<Type>> {
    let argument = rule(|input| {
        if input.accept(Kind::Label) {
            return Ok(None);
        }
        if !(input.kind().is_name() && input.ahead(1) == Kind::Eq) {
            return input.parse(ty()).map(Some);
        }
        let (name, ty) = input.parse(name().then_ignore(token(Kind::Eq)).then(ty()))?;
        Ok(Some(Type { span: name.span.to(ty.span), kind: TypeKind::Binding { name, ty: ty.into() } }))
    });
    Ok(input.parse(list(Kind::Less, argument, Kind::Greater))?.into_iter().flatten().collect())
}

/// `<T as Trait>::name` or `<T>::name`.
pub fn qualified(input: &mut Input) -> Parsed<Path> {
    let start = input.expect(Kind::Less)?.span;
    let subject = input.parse(ty())?;
    let of = if input.accept(Kind::As) { Some(input.parse(type_path())?) } else { None };
    input.expect(Kind::Greater)?;
    let mut path = Path::qualified(subject, of, input.since(start));
    path.segments.push(input.parse(token(Kind::PathSeparator).ignore_then(name()))?);
    Ok(path)
}

/// Whether a `where` is next that has bounds, and not a refinement's condition.
pub fn starts_predicates(input: &mut Input) -> bool {
    input.next_text() == "where" && is_predicate(input, 1)
}

/// Whether a type and a `:` stand at this distance. A lone name in lower case begins a clause instead.
fn is_predicate(input: &mut Input, from: usize) -> bool {
    let (rest, mut depth, mut after_name) = (input.rest(), 0_usize, false);
    for (at, token) in rest.iter().enumerate().skip(from).take(LONGEST_SUBJECT) {
        match token.kind {
            Kind::For if at == from => return true,
            Kind::Colon if at == from + 1 => return !input.source(rest[from].span).starts_with(char::is_lowercase),
            Kind::Colon => return depth == 0 && at > from,
            Kind::OpenParen | Kind::OpenBracket if after_name => return false,
            Kind::Less | Kind::OpenParen | Kind::OpenBracket => depth += 1,
            Kind::Greater | Kind::CloseParen | Kind::CloseBracket if depth > 0 => depth -= 1,
            Kind::Comma | Kind::As if depth > 0 => {}
            Kind::PathSeparator | Kind::Ampersand | Kind::Label => {}
            kind if kind.is_name() && !after_name && !kind.is_clause_word() => {}
            _ => return false,
        }
        after_name = token.kind.is_name();
    }
    false
}

/// A `where` clause, or nothing.
pub fn predicates(input: &mut Input) -> Parsed<Vec<Predicate>> {
    let mut found = Vec::new();
    if starts_predicates(input) {
        input.skip();
        loop {
            skip_binder(input)?;
            let subject = if input.accept(Kind::Label) { None } else { Some(input.parse(ty())?) };
            let bounds = input.parse(token(Kind::Colon).ignore_then(bounds()))?;
            found.extend(subject.map(|ty| Predicate { ty, bounds }));
            if !(input.accept(Kind::Comma) && is_predicate(input, 0)) {
                break;
            }
        }
    }
    Ok(found)
}

/// A type's own `where` clause. Only what stands at a type parameter bears on a type.
pub fn with_predicates(input: &mut Input, mut generics: Vec<Generic>) -> Parsed<Vec<Generic>> {
    crate::syntax::ast::merge_predicates(&mut generics, predicates(input)?);
    Ok(generics)
}
