//! What operators apply to: literals, names, calls, tuples, sequences, struct values, quantifiers and closures.

use chumsky::prelude::*;
use ustr::Ustr;

use super::block::block;
use super::control;
use super::input::{Input, Look, Parsed, Rule, rule};
use super::macros::{is_macro_call, macro_call};
use super::operator::{Place, expression};
use super::pattern::alternative;
use super::terminal::{after, grouped, list, literal, name, parenthesized, token, unsupported};
use super::types::{path, ty};
use crate::syntax::ast::{ClosureParam, Domain, Expr, ExprKind, FieldValue, Path, Quantifier};
use crate::syntax::token::Kind;
use crate::syntax::unsupported::Unsupported;

pub fn operand(input: &mut Input, place: Place) -> Parsed<Expr> {
    let start = input.here();
    let kind = match input.kind() {
        Kind::Integer | Kind::Character | Kind::String | Kind::True | Kind::False => {
            input.parse(literal()).map(ExprKind::Literal)
        }
        Kind::Hole => {
            input.take();
            Ok(ExprKind::Hole(Ustr::from(&input.source(start)[1..])))
        }
        Kind::OpenParen => tuple(input),
        Kind::OpenBracket => elements(input, Kind::OpenBracket, Kind::CloseBracket),
        Kind::Let if place == Place::BeforeBlock => control::binding(input, place),
        Kind::Label if input.ahead(1) == Kind::Colon => control::labeled(input),
        Kind::OpenBrace => input.parse(block()).map(ExprKind::Block),
        Kind::Pipe | Kind::OrOr => closure(input, place),
        _ if starts_a_moving_closure(input) => {
            input.skip();
            closure(input, place)
        }
        Kind::If => control::conditional(input),
        Kind::Match => control::matching(input),
        Kind::While | Kind::Loop | Kind::For => control::repetition(input),
        Kind::Break | Kind::Continue | Kind::Return => control::jump(input, place),
        Kind::Less if input.ahead(1).is_name() || input.ahead(1).opens() => named(input, place),
        kind if kind.is_name() && !begins_clause(input) => named(input, place),
        _ => input.expected("an expression"),
    }?;
    Ok(Expr { kind, span: input.since(start) })
}

pub fn arguments<'t>() -> impl Rule<'t, Vec<Expr>> {
    rule(|input| input.parse(parenthesized(expression(Place::Free))))
}

/// Whether the next word begins a clause, so that an unfinished line does not take it for a variable.
fn begins_clause(input: &mut Input) -> bool {
    let (word, next) = (input.kind(), input.ahead(1));
    (word.is_clause_word() || word == Kind::Body)
        && input.on_same_line(1)
        && matches!(next, Kind::Colon | Kind::Name | Kind::Integer | Kind::True | Kind::False | Kind::Match)
}

fn tuple(input: &mut Input) -> Parsed<ExprKind> {
    let mut elements = input.parse(arguments())?;
    Ok(grouped(input, &mut elements).map_or(ExprKind::Tuple(elements), |only| only.kind))
}

/// `[a, b]` or `[value; count]`, in the given brackets.
pub fn elements(input: &mut Input, open: Kind, close: Kind) -> Parsed<ExprKind> {
    let element = expression(Place::Free);
    let listed = element.clone().separated_by(token(Kind::Comma)).allow_trailing().collect::<Vec<_>>();
    let mut elements = input.parse(token(open).ignore_then(listed))?;
    let repeats = elements.len() == 1 && input.accept(Kind::Semicolon);
    let kind = match elements.pop_if(|_| repeats) {
        Some(value) => ExprKind::Repeat { value: Box::new(value), count: Box::new(input.parse(element)?) },
        None => ExprKind::Array(elements),
    };
    input.expect(close).map(|_| kind)
}

/// `move |x| …`, where no variable has that name. Every closure holds its own copies anyway.
fn starts_a_moving_closure(input: &mut Input) -> bool {
    let is_bar = |kind| matches!(kind, Kind::Pipe | Kind::OrOr);
    let is_variable = |input: &mut Input| {
        let mut around = input.taken().windows(3);
        around.any(|it| input.source(it[1].span) == "move" && (it[0].kind == Kind::Pipe || !is_bar(it[2].kind)))
    };
    input.next_text() == "move" && is_bar(input.ahead(1)) && !is_variable(input)
}

fn closure(input: &mut Input, place: Place) -> Parsed<ExprKind> {
    let param = alternative().then(after(Kind::Colon, ty())).map(|(pattern, ty)| ClosureParam { pattern, ty });
    let params =
        if input.accept(Kind::OrOr) { Vec::new() } else { input.parse(list(Kind::Pipe, param, Kind::Pipe))? };
    let result = if input.accept(Kind::Arrow) { Some(input.parse(ty())?) } else { None };
    let body = input.parse(expression(place))?;
    Ok(ExprKind::Closure { params, body: body.of_type(result).into() })
}

/// An expression that begins with a name.
fn named(input: &mut Input, place: Place) -> Parsed<ExprKind> {
    if is_macro_call(input) {
        return macro_call(input);
    }
    if input.next_text() == "perform"
        && input.ahead(1).is_name()
        && matches!(input.ahead(2), Kind::Dot | Kind::PathSeparator)
    {
        return super::effect::perform(input);
    }
    if (input.kind(), input.ahead(1)) == (Kind::Proof, Kind::OpenBrace) && place != Place::BeforeBlock {
        input.skip();
        return super::proof::steps(input).map(ExprKind::Proof);
    }
    if let Some(form) = super::task::form(input, place)? {
        return Ok(form);
    }
    if let Some(construct) = unsupported_form(input, place) {
        return unsupported(input, construct);
    }
    let path = input.parse(path())?;
    match input.kind() {
        Kind::OpenParen => call(input, path),
        Kind::OpenBrace if opens_fields(input, place) => struct_value(input, path),
        _ => Ok(ExprKind::Path(path)),
    }
}

fn unsupported_form(input: &mut Input, place: Place) -> Option<Unsupported> {
    let before_name = matches!(input.ahead(1), Kind::Name) && input.on_same_line(1);
    let before_block = input.ahead(1) == Kind::OpenBrace && place != Place::BeforeBlock;
    Some(match input.next_text() {
        "unsafe" if before_block => Unsupported::Unsafe,
        "use" | "mod" if before_name => Unsupported::NestedItem,

        word if before_name => return Unsupported::item(word),
        _ => return None,
    })
}

fn call(input: &mut Input, callee: Path) -> Parsed<ExprKind> {
    let word = callee.as_ident().map_or("", |only| only.name.as_str());
    let quantifier = match word {
        "forall" => Some(Quantifier::Forall),
        "exists" => Some(Quantifier::Exists),
        "choose" if input.ahead(2) == Kind::Colon => Some(Quantifier::Choose),
        _ => None,
    };
    if let Some(quantifier) = quantifier
        && input.ahead(2) == Kind::Colon
    {
        return over_type(input, quantifier);
    }
    let mut args = input.parse(arguments())?;
    if word == "old" && args.len() == 1 {
        return Ok(ExprKind::Old(Box::new(args.remove(0))));
    }
    if let Some(quantifier) = quantifier
        && let [Expr { kind: ExprKind::Path(first), .. }, _, _, _] = &args[..]
        && let Some(variable) = first.as_ident()
    {
        let [body, hi, lo] = [3, 2, 1].map(|index| Box::new(args.remove(index)));
        return Ok(ExprKind::Quantifier { quantifier, variable, domain: Domain::Range { lo, hi }, body });
    }
    Ok(ExprKind::Call { callee, args })
}

/// The `(k: T, body)` of a quantifier.
fn over_type(input: &mut Input, quantifier: Quantifier) -> Parsed<ExprKind> {
    let parts = name()
        .then_ignore(token(Kind::Colon))
        .then(ty().map(Domain::Type))
        .then_ignore(token(Kind::Comma))
        .then(expression(Place::Free).map(Box::new))
        .then_ignore(token(Kind::Comma).or_not())
        .delimited_by(token(Kind::OpenParen), token(Kind::CloseParen));
    let ((variable, domain), body) = input.parse(parts)?;
    Ok(ExprKind::Quantifier { quantifier, variable, domain, body })
}

/// Whether the `{` after a path opens its fields. Where a block may follow, only if no block could stand there.
fn opens_fields(input: &mut Input, place: Place) -> bool {
    if place != Place::BeforeBlock {
        return true;
    }
    match [1, 2, 3, 4].map(|distance| input.ahead(distance)) {
        [field, Kind::Colon | Kind::Comma, ..] => field.is_name(),
        [field, Kind::CloseBrace, word, Kind::Name] => field.is_name() && word.is_contract_word(),
        _ => false,
    }
}

fn struct_value(input: &mut Input, path: Path) -> Parsed<ExprKind> {
    let field = name().then(token(Kind::Colon).ignore_then(expression(Place::Free)).or_not()).map(|(name, value)| {
        let variable = || Expr { kind: ExprKind::Path(name.into()), span: name.span };
        FieldValue { name, value: value.unwrap_or_else(variable) }
    });
    let fields = field.separated_by(token(Kind::Comma)).allow_trailing().collect();
    let base = rule(|input| {
        // Without the comma, `lo: a..b` would pass for a field and a base.
        let separated = input.taken().last().is_some_and(|last| matches!(last.kind, Kind::Comma | Kind::OpenBrace));
        if separated { input.parse(after(Kind::DotDot, expression(Place::Free).map(Box::new))) } else { Ok(None) }
    });
    let (fields, base) =
        input.parse(fields.then(base).delimited_by(token(Kind::OpenBrace), token(Kind::CloseBrace)))?;
    Ok(ExprKind::Struct { path, fields, base })
}
