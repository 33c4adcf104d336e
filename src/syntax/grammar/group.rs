//! Type aliases, the heads of `impl`, `trait` and `extern`, and what only they hold: methods and laws.

use chumsky::prelude::*;

use super::block::block;
use super::bounds::predicates;
use super::input::{Input, Look, Parsed, rule};
use super::item::{body, signature};
use super::operator::{Place, expression};
use super::terminal::{after, mistake, name, quoted, token};
use super::types::{bounds, constrained_type, generics, ty};
use super::{mumei, thermite};
use crate::diagnostic::Span;
use crate::syntax::ast::*;
use crate::syntax::token::Kind;

pub fn alias(input: &mut Input) -> Parsed<Alias> {
    input.skip();
    let (name, generics) = input.parse(name().then(generics()))?;
    let ty = if input.state().0.in_group && matches!(input.kind(), Kind::Colon | Kind::Semicolon) {
        Type { kind: TypeKind::Impl(input.parse(after(Kind::Colon, bounds()))?.unwrap_or_default()), span: name.span }
    } else {
        input.parse(token(Kind::Eq).ignore_then(constrained_type()))?
    };
    input.expect(Kind::Semicolon)?;
    Ok(Alias { name, generics, ty })
}

pub fn law(input: &mut Input) -> Parsed<Law> {
    input.skip();
    input.state().0.mumei = true;
    let (name, claim) = input.parse(name().then_ignore(token(Kind::Colon)).then(expression(Place::Free)))?;
    input.accept(Kind::Semicolon);
    Ok(Law { name, claim })
}

/// Passes over the members, which are parsed one by one so that an error in one leaves the others.
pub fn group(input: &mut Input) -> Parsed<Group> {
    let (word, start) = (input.next_text(), input.here());
    input.skip();
    let (mut kind, named) = match word {
        "trait" => {
            let ((name, generics), parents) =
                input.parse(name().then(generics()).then(after(Kind::Colon, bounds())))?;
            (GroupKind::Trait { generics, parents: parents.unwrap_or_default() }, Some(name))
        }
        "mod" => (GroupKind::Module { name: input.parse(name())? }, None),
        "impl" => (implementation(input)?, None),
        _ => {
            let abi = (input.kind() == Kind::String).then(|| input.parse(quoted())).transpose()?;
            (GroupKind::Extern { abi }, None)
        }
    };
    let (span, mut predicates) = (input.since(start), predicates(input)?);
    if let GroupKind::Trait { generics, .. } | GroupKind::Impl { generics, .. } = &mut kind {
        predicates = merge_predicates(generics, predicates);
    }
    let mut words: Vec<&str> = input.source(span).split_whitespace().collect();
    let open = input.expect(Kind::OpenBrace)?.span;
    // Two `extern` blocks, or two plain `impl`s of one type, are told apart by their first members.
    if matches!(kind, GroupKind::Extern { .. } | GroupKind::Impl { of: None, .. }) {
        let first = input
            .rest()
            .windows(2)
            .find(|pair| matches!(pair[0].kind, Kind::Fn | Kind::Atom | Kind::Const) && pair[1].kind.is_name());
        words.extend(first.into_iter().flat_map(|pair| ["{", input.source(pair[1].span), "… }"]));
    }
    let title = named.unwrap_or(Ident { name: words.join(" ").into(), span });
    let mut depth = 0usize;
    while input.kind() != Kind::End && (depth > 0 || input.kind() != Kind::CloseBrace) {
        match input.take().kind {
            Kind::OpenBrace => depth += 1,
            Kind::CloseBrace => depth -= 1,
            _ => {}
        }
    }
    let close = input.expect(Kind::CloseBrace)?.span;
    input.accept(Kind::Semicolon);
    Ok(Group {
        kind,
        title,
        inside: Span { start: open.end, end: close.start, ..open },
        members: Vec::new(),
        predicates,
    })
}

fn implementation(input: &mut Input) -> Parsed<GroupKind> {
    let ((generics, first), second) = input.parse(generics().then(ty()).then(after(Kind::For, ty())))?;
    match (first, second) {
        (target, None) => Ok(GroupKind::Impl { generics, of: None, target }),
        (Type { kind: TypeKind::Named(of), .. }, Some(target)) => {
            Ok(GroupKind::Impl { generics, of: Some(of), target })
        }
        (other, Some(_)) => {
            mistake(input, other.span, "this is not the name of a trait", "write `impl Trait for Type`")
        }
    }
}

/// A `fn` inside a group. It takes the clauses of either spelling, and with none it is read as an atom is
/// unless it takes a bare `self`.
pub fn method(input: &mut Input) -> Parsed<Function> {
    input.state().0.mumei = true;
    let start = input.expect(Kind::Fn)?.span;
    let mut method = signature(input, FunctionKind::Atom, start)?;
    let has_receiver =
        method.params.first().is_some_and(|first| first.ty.as_ref().is_some_and(|ty| ty.span == first.name.span));
    let is_thermite = match (input.kind(), input.ahead(1)) {
        (Kind::OpenBrace, _) | (Kind::Semicolon, Kind::End) => has_receiver,
        (word, next) => word == Kind::Bang || word.is_clause_word() && next != Kind::Colon,
    };
    if is_thermite {
        input.state().0.mumei = false;
        return thermite::after_signature(input, Function { kind: FunctionKind::Exec, ..method });
    }
    input.accept(Kind::Semicolon);
    while !matches!(input.kind(), Kind::OpenBrace | Kind::End) {
        mumei::contract_clause(input, &mut method.contract)?;
    }
    if input.kind() == Kind::OpenBrace {
        let whole = rule(|input| input.nested(|input| input.parse(block())));
        method.body = body(input, whole.map(|block| Expr { span: block.span, kind: ExprKind::Block(block) }))?;
    }
    method.result.get_or_insert(Type { kind: TypeKind::Tuple(Vec::new()), span: method.name.span });
    Ok(method)
}

/// `self`, `&self` or `&mut self`, without a type.
pub fn receiver(input: &mut Input) -> Option<Param> {
    let start = input.here();
    let at = match (input.kind(), input.ahead(1)) {
        (Kind::Ampersand, Kind::Label) => 2 + usize::from(input.ahead(2) == Kind::Mut),
        (Kind::Ampersand | Kind::Ref, Kind::Mut) => 2,
        (Kind::Ampersand | Kind::Ref | Kind::Mut, _) => 1,
        _ => 0,
    };
    let span = input.rest().get(at)?.span;
    if input.source(span) != "self" || input.ahead(at + 1) == Kind::Colon || !input.state().0.in_group {
        return None;
    }
    let (is_mut, mutable) = (input.kind() == Kind::Mut, at > 1 && input.ahead(at - 1) == Kind::Mut);
    (0..=at).for_each(|_| input.skip());
    let mut ty = Type { kind: TypeKind::Named(Ident { name: "Self".into(), span }.into()), span };
    if at > 0 && !is_mut {
        ty = Type { kind: TypeKind::Ref { mutable, inner: ty.into() }, span };
    }
    let mode = if is_mut { ParamMode::Mut } else { ParamMode::Plain };
    Some(Param { mode, name: Ident { name: "self".into(), span }, ty: Some(ty), span: input.since(start) })
}

/// Reads a `contract(f)` clause into `contract`, if one is next.
pub fn param_contract(input: &mut Input, contract: &mut Contract) -> Parsed<bool> {
    if input.next_text() != "contract" || input.ahead(1) != Kind::OpenParen {
        return Ok(false);
    }
    let start = input.take().span;
    let param = input.parse(name().delimited_by(token(Kind::OpenParen), token(Kind::CloseParen)))?;
    input.accept(Kind::Colon);
    let place = if input.in_atom() { Place::Free } else { Place::BeforeBlock };
    let (mut requires, mut ensures) = (Vec::new(), Vec::new());
    loop {
        let clauses = match input.kind() {
            Kind::Req | Kind::Requires => &mut requires,
            Kind::Ens | Kind::Ensures => &mut ensures,
            _ => return input.expected("`requires:` or `ensures:`"),
        };
        let keyword = input.take().span;
        input.accept(Kind::Colon);
        let expr = input.parse(expression(place))?;
        clauses.push(Clause { span: keyword.to(expr.span), expr });
        if !input.accept(Kind::Comma) {
            break;
        }
    }
    contract.of_params.push(ParamContract { param, requires, ensures, span: input.since(start) });
    if input.in_atom() {
        input.expect(Kind::Semicolon)?;
    }
    Ok(true)
}
