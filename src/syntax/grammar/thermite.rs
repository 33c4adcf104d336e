//! The Thermite spelling of a function: `fn`, clauses without punctuation, then a block or `;`.

use chumsky::prelude::*;

use super::block::block;
use super::control::{clause, measure};
use super::input::{Input, Look, Parsed, rule};
use super::item::{body, effect, effect_row, signature};
use super::operator::Place;
use super::terminal::{mistake, token};
use crate::syntax::ast::{Body, Contract, Expr, ExprKind, Function, FunctionKind, ProofStep, Statement};
use crate::syntax::token::Kind;

const CLAUSE_SHAPE: &str = "write each on its own line, without punctuation: `req x > 0`, `ens result > x`, `fx pure`";

pub fn function(input: &mut Input, kind: FunctionKind) -> Parsed<Function> {
    let start = input.here();
    super::task::asynchronous(input);
    let _ = input.accept(Kind::Spec) || input.accept(Kind::Proof);
    input.expect(Kind::Fn)?;
    let function = signature(input, kind, start)?;
    let prover = if kind == FunctionKind::Proof { super::proof::prover(input)? } else { None };
    let mut function = after_signature(input, function)?;
    if let (Some(prover), Body::Expr(Expr { kind: ExprKind::Block(body), .. })) = (prover, &mut function.body) {
        body.statements.insert(0, Statement { kind: ProofStep::Prover(prover).into(), span: prover.span });
    }
    Ok(function)
}

pub fn after_signature(input: &mut Input, mut function: Function) -> Parsed<Function> {
    while super::group::param_contract(input, &mut function.contract)?
        || contract_clause(input, &mut function.contract)?
    {}
    match (input.kind(), input.ahead(1)) {
        (Kind::OpenBrace, _) => {
            let whole = rule(|input| input.nested(|input| input.parse(block())));
            function.body = body(input, whole.map(|block| Expr { span: block.span, kind: ExprKind::Block(block) }))?;
        }
        (Kind::Semicolon | Kind::Comma, next) if next.is_clause_word() || next == Kind::OpenBrace => {
            let (mark, span) = (input.next_text(), input.here());
            return mistake(input, span, &format!("a clause of a `fn` does not end with `{mark}`"), CLAUSE_SHAPE);
        }
        (Kind::Semicolon, _) => input.skip(),
        _ => return input.expected("a clause (`req`, `ens`, `fx`, `dec`) or the body's `{`"),
    }
    Ok(function)
}

/// Reads one clause into `contract`, if one is next.
fn contract_clause(input: &mut Input, contract: &mut Contract) -> Parsed<bool> {
    if super::effect::state_clause(input, contract)? || super::task::clause(input, contract)? {
        return Ok(true);
    }
    let word = input.kind();
    if !(word.is_contract_word() || word.is_measure_word() || word == Kind::Bang) {
        return Ok(false);
    }
    let keyword = input.take().span;
    if input.kind() == Kind::Colon || word == Kind::Effects {
        return mistake(input, keyword, "this clause is spelled for an `atom`, but stands in a `fn`", CLAUSE_SHAPE);
    }
    match word {
        Kind::Req | Kind::Requires => contract.requires.push(clause(input, keyword, Place::BeforeBlock)?),
        Kind::Ens | Kind::Ensures => contract.ensures.push(clause(input, keyword, Place::BeforeBlock)?),
        Kind::Fx | Kind::Bang => {
            let effects = effect().separated_by(token(Kind::Comma)).at_least(1).collect();
            effect_row(input, keyword, effects, &mut contract.effects)?;
        }
        _ => measure(input, keyword, Place::BeforeBlock, &mut contract.measure)?,
    }
    Ok(true)
}
