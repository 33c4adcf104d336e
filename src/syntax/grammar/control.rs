//! Branches, loops with their clauses, and jumps.

use chumsky::prelude::*;
use ustr::Ustr;

use super::block::block;
use super::input::{Expected, Input, Look, Parsed, Rule, matched, rule};
use super::operator::{Place, expression, link};
use super::pattern::pattern;
use super::terminal::{after, mistake, take_name, token};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::ast::{Arm, Clause, Condition, Expr, ExprKind, Ident, Loop, LoopKind, PatternKind, Range};
use crate::syntax::token::Kind;

pub fn conditional(input: &mut Input) -> Parsed<ExprKind> {
    let branch = rule(|input| {
        input.nested(|input| match input.kind() {
            Kind::If => conditional(input),
            _ => input.parse(block()).map(ExprKind::Block),
        })
    });
    let otherwise = after(Kind::Else, branch.map_with(|kind, e| Box::new(Expr { kind, span: matched(e) })));
    let ((condition, then), otherwise) =
        input.parse(token(Kind::If).ignore_then(condition()).then(block()).then(otherwise))?;
    Ok(ExprKind::If { condition, then, otherwise })
}

fn condition<'t>() -> impl Rule<'t, Condition> {
    expression(Place::BeforeBlock).map(|test| match test.kind {
        ExprKind::Let { pattern, value } => Condition::Let { pattern, value },
        _ => Condition::Bool(test.into()),
    })
}

/// `let pattern = value`, as a link of a condition.
pub fn binding(input: &mut Input, place: Place) -> Parsed<ExprKind> {
    let pattern = input.parse(pattern().map(Box::new).delimited_by(token(Kind::Let), token(Kind::Eq)))?;
    Ok(ExprKind::Let { pattern, value: link(input, place)?.into() })
}

pub fn labeled(input: &mut Input) -> Parsed<ExprKind> {
    let label = take_name(input);
    input.skip();
    let start = input.here();
    let kind = input.nested(|input| match input.kind() {
        Kind::While | Kind::Loop | Kind::For => repetition(input),
        Kind::OpenBrace => input.parse(block()).map(ExprKind::Block),
        _ => input.expected("a loop or a block"),
    })?;
    Ok(ExprKind::Labeled { label, body: Expr { kind, span: input.since(start) }.into() })
}

pub fn matching(input: &mut Input) -> Parsed<ExprKind> {
    let separator = rule(|input| {
        let after_brace = input.taken().last().is_some_and(|last| last.kind == Kind::CloseBrace);
        if input.accept(Kind::Comma) || after_brace || input.kind() == Kind::CloseBrace {
            return Ok(());
        }
        input.expect(Kind::Comma).map(drop)
    });
    let arm = pattern()
        .then(after(Kind::If, expression(Place::Guard)))
        .then_ignore(token(Kind::FatArrow))
        .then(expression(Place::Statement))
        .map_with(|((pattern, guard), body), e| Arm { pattern, guard, body, span: matched(e) });
    let arms = arm.then_ignore(separator).repeated().collect();
    let scrutinee = token(Kind::Match).ignore_then(expression(Place::BeforeBlock).map(Box::new));
    let (scrutinee, arms) =
        input.parse(scrutinee.then(arms.delimited_by(token(Kind::OpenBrace), token(Kind::CloseBrace))))?;
    Ok(ExprKind::Match { scrutinee, arms })
}

pub fn repetition(input: &mut Input) -> Parsed<ExprKind> {
    let keyword = input.take();
    let kind = match keyword.kind {
        Kind::While => LoopKind::While(input.parse(condition())?),
        Kind::For => iteration(input)?,
        _ => LoopKind::Forever,
    };
    let head = input.since(keyword.span);
    let (mut invariants, mut measured) = (Vec::new(), None);
    while input.kind().is_invariant_word() || input.kind().is_measure_word() {
        let word = input.take();
        input.accept(Kind::Colon);
        if word.kind.is_invariant_word() {
            invariants.push(clause(input, word.span, Place::BeforeBlock)?);
        } else {
            measure(input, word.span, Place::BeforeBlock, &mut measured)?;
        }
        if input.in_atom() {
            input.accept(Kind::Semicolon);
            if input.kind() == Kind::Comma {
                input.skip();
            }
        }
    }
    let words = if input.in_atom() { [Kind::Invariant, Kind::Decreases] } else { [Kind::Inv, Kind::Dec] };
    words.into_iter().for_each(|word| input.note(Expected::Token(word)));
    let body = input.parse(block())?;
    Ok(ExprKind::Loop(Box::new(Loop { kind, head, invariants, measure: measured, body, progress: None })))
}

/// What follows `for`.
fn iteration(input: &mut Input) -> Parsed<LoopKind> {
    let (pattern, sequence) =
        input.parse(pattern().then_ignore(token(Kind::In)).then(expression(Place::BeforeBlock)))?;
    let ExprKind::Range(Range { lo: Some(lo), hi: Some(hi), inclusive }) = sequence.kind else {
        return Ok(LoopKind::ForEach { pattern, sequence });
    };
    let variable = match pattern.kind {
        PatternKind::Binding { name, mutable: false, pattern: None } => name,
        PatternKind::Wildcard => Ident { name: Ustr::from("_"), span: pattern.span },
        _ => return mistake(input, pattern.span, "a range's counter is a plain name", "write `for i in lo..hi`"),
    };
    Ok(LoopKind::For { variable, lo: *lo, hi: *hi, inclusive })
}

/// The expression after a clause's keyword.
pub fn clause(input: &mut Input, keyword: Span, place: Place) -> Parsed<Clause> {
    let expr = input.parse(expression(place))?;
    Ok(Clause { span: keyword.to(expr.span), expr })
}

/// Fills `slot` with the expression after `dec`, or with the tuple of several.
pub fn measure(input: &mut Input, keyword: Span, place: Place, slot: &mut Option<Clause>) -> Parsed<()> {
    if let Some(first) = slot {
        return repeated_clause(input, first.span, keyword, "measure", "join them in a tuple: `(a, b)`");
    }
    let mut parts: Vec<Expr> =
        input.nested(|input| input.parse(expression(place).separated_by(token(Kind::Comma)).at_least(1).collect()))?;
    let span = input.since(parts[0].span);
    let expr = if parts.len() == 1 { parts.remove(0) } else { Expr { kind: ExprKind::Tuple(parts), span } };
    *slot = Some(Clause { expr, span: keyword.to(span) });
    Ok(())
}

pub fn repeated_clause(input: &mut Input, first: Span, second: Span, what: &str, help: &str) -> Parsed<()> {
    let error = Diagnostic::error(Code::Syntax, second, format!("there can be only one {what}"));
    input.refuse(error.with_label(first, "this is the first").with_help(help))
}

pub fn jump(input: &mut Input, place: Place) -> Parsed<ExprKind> {
    let keyword = input.take().kind;
    let has_label = keyword != Kind::Return && input.kind() == Kind::Label && input.ahead(1) != Kind::Colon;
    let label = has_label.then(|| take_name(input));
    let next = input.kind();
    let ends = next.closes() || matches!(next, Kind::Semicolon | Kind::Comma | Kind::End);
    match keyword {
        Kind::Return if ends => Ok(ExprKind::Return(None)),
        Kind::Return => Ok(ExprKind::Return(Some(Box::new(input.parse(expression(place))?)))),
        Kind::Break => {
            let value =
                (!ends && input.on_same_line(0)).then(|| input.parse(expression(place).map(Box::new))).transpose()?;
            Ok(ExprKind::Break { label, value })
        }
        _ => Ok(ExprKind::Continue(label)),
    }
}
