//! Blocks and their statements.

use chumsky::prelude::*;

use super::input::{Input, Look, Parsed, Rule, rule};
use super::macros::is_macro_call;
use super::operator::{Place, expression};
use super::pattern::pattern;
use super::terminal::{token, unsupported};
use super::types::{path, ty};
use crate::syntax::ast::{Block, ExprKind, PatternKind, Statement, StatementKind};
use crate::syntax::token::Kind;
use crate::syntax::unsupported::Unsupported;

pub fn block<'t>() -> impl Rule<'t, Block> {
    rule(|input| {
        let start = input.expect(Kind::OpenBrace)?.span;
        let mut statements = Vec::new();
        let mut terminated = false;
        while input.expect(Kind::CloseBrace).is_err() {
            if !input.accept(Kind::Semicolon) {
                let start = input.here();
                let kind = statement(input)?;
                terminated = terminator(input, &kind)?;
                statements.push(Statement { kind, span: input.since(start) });
            }
        }
        let gives_value = !terminated || input.in_atom();
        let tail = match statements.pop() {
            Some(Statement { kind: StatementKind::Expr(value), .. }) if gives_value => Some(Box::new(value)),
            last => {
                statements.extend(last);
                None
            }
        };
        Ok(Block { statements, tail, span: input.since(start) })
    })
}

fn statement(input: &mut Input) -> Parsed<StatementKind> {
    if let Some(step) = super::proof::statement(input)? {
        return Ok(step);
    }
    match (input.kind(), input.ahead(1)) {
        (Kind::Let, _) | (Kind::Ghost, Kind::Let) => declaration(input),
        (Kind::Assert, next) if takes_claim(input, next) => super::proof::assertion(input),
        (Kind::Assume, next) if takes_claim(input, next) => {
            input.parse(token(Kind::Assume).ignore_then(expression(Place::Free))).map(StatementKind::Assume)
        }
        (Kind::Reveal, Kind::OpenParen) => {
            let function = path().delimited_by(token(Kind::OpenParen), token(Kind::CloseParen));
            input.parse(token(Kind::Reveal).ignore_then(function)).map(StatementKind::Reveal)
        }
        (Kind::Fn | Kind::Struct | Kind::Enum | Kind::Const, _)
        | (Kind::Spec | Kind::Proof, Kind::Fn)
        | (Kind::Import, Kind::String) => unsupported(input, Unsupported::NestedItem),
        _ => input.parse(expression(Place::Statement)).map(StatementKind::Expr),
    }
}

fn nested_block<'t>() -> impl Rule<'t, Block> {
    rule(|input| input.nested(|input| input.parse(block())))
}

/// Whether `assert` or `assume` is the keyword here. `assert!(c)` must not be read as `assert !(c)`.
fn takes_claim(input: &mut Input, next: Kind) -> bool {
    !is_macro_call(input) && !matches!(next, Kind::Eq | Kind::Dot | Kind::CloseBrace)
}

fn declaration(input: &mut Input) -> Parsed<StatementKind> {
    let ghost = input.accept(Kind::Ghost);
    let target = token(Kind::Let).ignore_then(pattern()).then(token(Kind::Colon).ignore_then(ty()).or_not());
    let (pattern, ty) = input.parse(target)?;
    if let (PatternKind::Binding { name, mutable, pattern: None }, Kind::Semicolon, false) =
        (&pattern.kind, input.kind(), ghost)
    {
        return Ok(StatementKind::Declare { name: *name, mutable: *mutable, ty });
    }
    let mut value = input.parse(token(Kind::Eq).ignore_then(expression(Place::Free)))?;
    if !ghost && input.accept(Kind::Else) {
        return Ok(StatementKind::LetElse { pattern, ty, value, otherwise: input.parse(nested_block())? });
    }
    if let PatternKind::Binding { name, .. } = pattern.kind {
        super::task::note_name(input, name, &mut value);
    }
    Ok(StatementKind::Let { ghost, pattern, ty, value })
}

/// Reads the `;` after a statement, and says whether there was one.
fn terminator(input: &mut Input, statement: &StatementKind) -> Parsed<bool> {
    let last = input.kind() == Kind::CloseBrace;
    let optional = match statement {
        StatementKind::Let { .. } | StatementKind::Declare { .. } | StatementKind::LetElse { .. } => false,
        StatementKind::Expr(value) => {
            last || matches!(
                value.kind,
                ExprKind::Block(_)
                    | ExprKind::Proof(_)
                    | ExprKind::If { .. }
                    | ExprKind::Match { .. }
                    | ExprKind::Loop(_)
                    | ExprKind::Labeled { .. }
            ) || matches!(value.kind, ExprKind::Concurrent(_))
                && input.taken().last().is_some_and(|last| last.kind == Kind::CloseBrace)
        }
        StatementKind::Assert { by, .. } => last || by.is_some(),
        StatementKind::Step(step) => last || step.block().is_some(),
        StatementKind::Assume(_) | StatementKind::Reveal(_) => last,
    };
    if optional || input.in_atom() {
        Ok(input.accept(Kind::Semicolon))
    } else {
        input.expect(Kind::Semicolon).map(|_| true)
    }
}
