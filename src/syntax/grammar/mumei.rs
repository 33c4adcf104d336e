//! The Mumei spelling of a function: `atom`, clauses with colons and semicolons, then `body:`.

use chumsky::prelude::*;

use super::control::{clause, measure};
use super::input::{Input, Look, Parsed};
use super::item::{body, effect, effect_row, signature};
use super::operator::{Place, expression};
use super::terminal::{after, bracketed, mistake, take_name, token, unsupported};
use crate::syntax::ast::{
    Block, Body, Contract, Expr, ExprKind, Function, FunctionKind, PatternKind, Statement, StatementKind,
};
use crate::syntax::token::Kind;
use crate::syntax::unsupported::Unsupported;

pub fn atom(input: &mut Input) -> Parsed<Function> {
    input.state().0.mumei = true;
    let start = input.here();
    super::task::asynchronous(input);
    let trusted = matches!(input.kind(), Kind::Trusted | Kind::Unverified).then(|| take_name(input));
    super::task::asynchronous(input);
    input.expect(Kind::Atom)?;
    let mut atom = Function { trusted, ..signature(input, FunctionKind::Atom, start)? };
    input.accept(Kind::Semicolon);
    while !matches!(input.kind(), Kind::Body | Kind::End) {
        contract_clause(input, &mut atom.contract)?;
    }
    if input.kind() == Kind::Body {
        let value = expression(Place::Free)
            .delimited_by(token(Kind::Body).then(token(Kind::Colon)), after(Kind::Semicolon, empty()));
        let mut heading = input.taken().iter().rev().take_while(|token| token.span.start >= start.start);
        let wants_value = atom.result.is_some() || heading.any(|token| input.source(token.span) == "result");
        atom.body = body(input, value)?;
        if let (Body::Expr(Expr { kind: ExprKind::Block(block), .. }), true) = (&mut atom.body, wants_value) {
            give_last_variable(block);
        }
    }
    Ok(atom)
}

/// A body that ends by setting a variable gives that variable.
fn give_last_variable(block: &mut Block) {
    let variable = match (block.tail.as_deref().map(|tail| &tail.kind), block.statements.last().map(|last| &last.kind))
    {
        (Some(ExprKind::Assign { place, .. }), _) if matches!(place.kind, ExprKind::Path(_)) => (**place).clone(),
        (None, Some(StatementKind::Let { ghost: false, pattern, .. })) => match pattern.kind {
            PatternKind::Binding { name, .. } => Expr { kind: ExprKind::Path(name.into()), span: name.span },
            _ => return,
        },
        _ => return,
    };
    let assignment = block.tail.replace(variable.into());
    block.statements.extend(assignment.map(|last| Statement { span: last.span, kind: StatementKind::Expr(*last) }));
}

pub fn contract_clause(input: &mut Input, contract: &mut Contract) -> Parsed<()> {
    if super::group::param_contract(input, contract)? {
        return Ok(());
    }
    if super::effect::state_clause(input, contract)? || super::task::clause(input, contract)? {
        input.accept(Kind::Semicolon);
        return Ok(());
    }
    let word = input.kind();
    if !matches!(word, Kind::Requires | Kind::Ensures | Kind::Decreases | Kind::Effects) {
        return unknown_clause(input);
    }
    let keyword = input.take().span;
    input.expect(Kind::Colon)?;
    match word {
        Kind::Requires => contract.requires.push(clause(input, keyword, Place::Free)?),
        Kind::Ensures => contract.ensures.push(clause(input, keyword, Place::Free)?),
        Kind::Decreases => measure(input, keyword, Place::Free, &mut contract.measure)?,
        _ => {
            effect_row(input, keyword, bracketed(effect()), &mut contract.effects)?;
            input.accept(Kind::Semicolon);
            return Ok(());
        }
    }
    input.expect(Kind::Semicolon).map(drop)
}

fn unknown_clause(input: &mut Input) -> Parsed<()> {
    let (word, span) = (input.next_text(), input.here());
    match Unsupported::clause(word) {
        Some(construct) => unsupported(input, construct),
        None if input.kind().is_name() => {
            let help = "an atom's clauses are `requires:`, `ensures:`, `effects:` and `decreases:`, then `body:`";
            mistake(input, span, &format!("an atom has no clause named `{word}`"), help)
        }
        None => input.expected("a clause such as `requires:`, or `body:`"),
    }
}
