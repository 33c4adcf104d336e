//! Tasks, groups, `await`, `cancel`, channels and resources. None of their words is reserved.

use chumsky::prelude::*;

use super::block::block;
use super::input::{Input, Look, Parsed, matched};
use super::operator::{Place, expression};
use super::terminal::{bracketed, literal, mistake, name, token};
use super::types::{path, ty};
use crate::syntax::ast::{Concurrent, Contract, Expr, ExprKind, Ident, Literal, Path, Resource};
use crate::syntax::token::Kind;

/// The form that the next word begins, if it begins one.
pub fn form(input: &mut Input, place: Place) -> Parsed<Option<ExprKind>> {
    let before_name = input.ahead(1).is_name() && input.ahead(1) != Kind::Is && input.on_same_line(1);
    let before_block = input.ahead(1) == Kind::OpenBrace && place != Place::BeforeBlock;
    let form = match input.next_text() {
        "task" | "async" if before_block => {
            input.skip();
            let body = block().map_with(|block, e| Expr { kind: ExprKind::Block(block), span: matched(e) });
            Concurrent::Task(input.parse(body)?)
        }
        "task_group" if before_block || input.ahead(1) == Kind::Colon => group(input)?,
        "cancel" if before_name && !input.ahead(1).is_clause_word() => {
            input.skip();
            Concurrent::Cancel(input.parse(name())?)
        }
        "acquire" if before_name && matches!(input.ahead(2), Kind::OpenBrace | Kind::PathSeparator) => {
            input.skip();
            let (resource, body) = input.parse(path().then(block()))?;
            Concurrent::Acquire { resource, body }
        }
        "chan" if makes_channel(input) => {
            let start = input.here();
            let typed = name().then(ty().delimited_by(token(Kind::Less), token(Kind::Greater)));
            let (word, element) = input.parse(typed)?;
            let callee = Path { segments: vec![word], args: vec![element], span: input.since(start) };
            input.parse(token(Kind::OpenParen).then(token(Kind::CloseParen)))?;
            return Ok(Some(ExprKind::Call { callee, args: Vec::new() }));
        }
        _ => return Ok(None),
    };
    Ok(Some(ExprKind::Concurrent(form.into())))
}

/// Any function can be a task's body, so `async` before one is read and dropped.
pub fn asynchronous(input: &mut Input) {
    if input.next_text() == "async" {
        input.skip();
    }
}

/// Whether `await` is the operator here.
pub fn awaits(input: &mut Input) -> bool {
    let next = input.ahead(1);
    let begins_operand = next.is_name() && next != Kind::Is && !next.is_clause_word()
        || matches!(next, Kind::OpenParen | Kind::Integer | Kind::If | Kind::Match);
    input.next_text() == "await" && begins_operand && input.on_same_line(1)
}

/// Whether `chan<…>()` is next, and not a comparison.
fn makes_channel(input: &mut Input) -> bool {
    const LONGEST_TYPE: usize = 200;
    let kinds = input.rest().iter().map(|token| token.kind).take(LONGEST_TYPE);
    let kinds: Vec<Kind> = kinds.take_while(|kind| !matches!(kind, Kind::Semicolon | Kind::OpenBrace)).collect();
    input.joined(1, Kind::Less) && kinds.windows(3).any(|end| end == [Kind::Greater, Kind::OpenParen, Kind::CloseParen])
}

fn group(input: &mut Input) -> Parsed<Concurrent> {
    input.skip();
    let mode = input.accept(Kind::Colon).then(|| input.parse(name())).transpose()?;
    if let Some(mode) = mode.filter(|mode| mode.name != "all" && mode.name != "any") {
        return mistake(input, mode.span, "a group waits for `all` of its tasks, or for `any`", "write one of the two");
    }
    input.expect(Kind::OpenBrace)?;
    let mut tasks = Vec::new();
    while !input.accept(Kind::CloseBrace) {
        tasks.push(input.parse(expression(Place::Statement))?);
        let _ = input.accept(Kind::Semicolon) || input.accept(Kind::Comma);
    }
    Ok(Concurrent::Group { is_any: mode.is_some_and(|mode| mode.name == "any"), tasks, runs_on: false })
}

/// Marks a group that `let` has just named, if the rest of the item awaits or cancels that name.
pub fn note_name(input: &mut Input, named: Ident, value: &mut Expr) {
    if let ExprKind::Concurrent(form) = &mut value.kind
        && let Concurrent::Group { runs_on, .. } = &mut **form
    {
        let words: Vec<&str> = input.rest().iter().map(|token| input.source(token.span)).collect();
        *runs_on = words.windows(3).any(|words| match *words {
            [_, "await" | "cancel", name] | [name, ".", "await"] => named.name == name,
            _ => false,
        });
    }
}

pub fn resource(input: &mut Input) -> Parsed<Resource> {
    const FORM: &str = "write it as in `resource db priority: 1 mode: exclusive;`";
    input.skip();
    let (own, mut priority, mut is_shared) = (input.parse(name())?, None, None);
    while input.kind().is_name() {
        let (part, at) = (input.parse(name().then_ignore(token(Kind::Colon)))?, input.here());
        match part.name.as_str() {
            "priority" if priority.is_none() => {
                let sign = if input.accept(Kind::Minus) { -1 } else { 1 };
                priority = match input.parse(literal())? {
                    Literal::Int { value, .. } if let Ok(value) = i64::try_from(&value) => Some(sign * value),
                    _ => return mistake(input, at, "a priority is an `i64`", FORM),
                };
            }
            "mode" if is_shared.is_none() => match input.parse(name())?.name.as_str() {
                mode @ ("exclusive" | "shared") => is_shared = Some(mode == "shared"),
                _ => return mistake(input, at, "a resource's mode is `exclusive` or `shared`", FORM),
            },
            _ => return mistake(input, part.span, "a resource has one `priority` and one `mode`", FORM),
        }
        input.accept(Kind::Comma);
    }
    input.expect(Kind::Semicolon)?;
    match priority {
        Some(priority) => Ok(Resource { name: own, priority, is_shared: is_shared.unwrap_or(false) }),
        None => mistake(input, own.span, "this resource has no priority", FORM),
    }
}

/// Reads `consume` or `resources` into `contract`, in either spelling, if one is next.
pub fn clause(input: &mut Input, contract: &mut Contract) -> Parsed<bool> {
    let word = input.next_text();
    if !matches!(word, "consume" | "resources") {
        return Ok(false);
    }
    input.skip();
    input.accept(Kind::Colon);
    let listed = path().separated_by(token(Kind::Comma)).at_least(1).collect();
    let paths: Vec<Path> = input.parse(choice((bracketed(path()), listed)))?;
    if word == "resources" {
        contract.resources.get_or_insert_default().extend(paths);
    } else {
        contract.consumed.extend(paths.iter().map(|path| Ident { span: path.span, ..path.last() }));
    }
    Ok(true)
}
