//! The statements of a proof: assertions with their blocks and provers, hints, and `calc`.

use chumsky::prelude::*;

use super::block::block;
use super::input::{Input, Look, Parsed};
use super::operator::{Place, expression, relation};
use super::terminal::{mistake, name, token};
use super::types::path;
use crate::diagnostic::Span;
use crate::syntax::ast::{self, Block, CalcStep, Expr, ExprKind, Ident, ProofStep, StatementKind};
use crate::syntax::token::Kind;

pub fn steps(input: &mut Input) -> Parsed<Block> {
    input.nested(|input| input.parse(block()))
}

/// The word `ghost` before the name of a field or a parameter, if it is next.
pub fn ghost(input: &mut Input) -> Option<Span> {
    (input.kind() == Kind::Ghost && input.ahead(1).is_name()).then(|| input.take().span)
}

/// The library's `Ghost<content>`, if that word was written.
pub fn ghostly(word: Option<Span>, content: ast::Type) -> ast::Type {
    let Some(span) = word else { return content };
    let (segments, whole) = (["std", "Ghost"].map(|name| Ident { name: name.into(), span }).into(), content.span);
    ast::Type { kind: ast::TypeKind::Named(ast::Path { segments, args: vec![content], span: whole }), span: whole }
}

/// From `assert` on.
pub fn assertion(input: &mut Input) -> Parsed<StatementKind> {
    let claim = input.parse(token(Kind::Assert).ignore_then(expression(Place::Free)))?;
    let Some(prover) = prover(input)? else {
        let by = input.accept(Kind::By).then(|| steps(input)).transpose()?;
        return Ok(StatementKind::Assert { claim, by });
    };
    let mut requires = Vec::new();
    while input.accept(Kind::Req) || input.accept(Kind::Requires) || !requires.is_empty() && input.accept(Kind::Comma) {
        requires.push(input.parse(expression(Place::BeforeBlock))?);
    }
    let by = (input.kind() == Kind::OpenBrace).then(|| steps(input)).transpose()?;
    Ok(ProofStep::ByProver { claim, prover, requires, by }.into())
}

/// `by (name)`, if that is next.
pub fn prover(input: &mut Input) -> Parsed<Option<Ident>> {
    if (input.kind(), input.ahead(1)) != (Kind::By, Kind::OpenParen) {
        return Ok(None);
    }
    input.skip();
    input.parse(name().delimited_by(token(Kind::OpenParen), token(Kind::CloseParen))).map(Some)
}

/// A statement that begins with a word which is otherwise a name. `hide(f)` parses as a call.
pub fn statement(input: &mut Input) -> Parsed<Option<StatementKind>> {
    let (word, start) = (input.next_text(), input.here());
    Ok(Some(match (word, input.ahead(1)) {
        ("broadcast", _) if begins_broadcast_use(input) => ProofStep::Broadcast(broadcast_use(input)?).into(),
        ("calc", Kind::OpenBrace) if input.ahead(2) == Kind::OpenParen => calc(input)?,
        ("proof", Kind::OpenBrace) => {
            input.skip();
            let kind = ExprKind::Proof(steps(input)?);
            StatementKind::Expr(Expr { kind, span: input.since(start) })
        }
        ("ghost", Kind::If | Kind::Match) if input.on_same_line(1) => {
            input.skip();
            let branch = input.parse(expression(Place::Statement))?;
            let kind = ExprKind::Proof(Block { statements: Vec::new(), span: branch.span, tail: Some(branch.into()) });
            StatementKind::Expr(Expr { kind, span: input.since(start) })
        }
        _ => return Ok(None),
    }))
}

fn begins_broadcast_use(input: &mut Input) -> bool {
    input.rest().get(1).is_some_and(|next| input.source(next.span) == "use") && input.on_same_line(1)
}

fn broadcast_use(input: &mut Input) -> Parsed<Vec<ast::Path>> {
    (0..2).for_each(|_| input.skip());
    input.parse(path().separated_by(token(Kind::Comma)).at_least(1).collect())
}

fn calc(input: &mut Input) -> Parsed<StatementKind> {
    (0..2).for_each(|_| input.skip());
    let term = |input: &mut Input| {
        input.nested(|input| input.parse(expression(Place::Free).then_ignore(token(Kind::Semicolon))))
    };
    let (whole, first, mut all) = (bracketed_relation(input)?, term(input)?, Vec::new());
    while all.is_empty() || !input.accept(Kind::CloseBrace) {
        let relation = (input.kind() == Kind::OpenParen).then(|| bracketed_relation(input)).transpose()?;
        all.push(CalcStep { relation, by: input.nested(steps)?, next: term(input)? });
    }
    Ok(ast::calc(whole, first, all))
}

fn bracketed_relation(input: &mut Input) -> Parsed<ast::BinaryOp> {
    input.expect(Kind::OpenParen)?;
    let span = input.here();
    let Some(op) = relation(input) else {
        return mistake(
            input,
            span,
            "a `calc` needs a relation here",
            "write `==`, `<`, `<=`, `>`, `>=`, `==>` or `<==>`",
        );
    };
    input.expect(Kind::CloseParen).map(|_| op)
}
