//! Items: attributes, data declarations, and what functions of both spellings share.

use chumsky::prelude::*;

use super::bounds::{predicates, with_predicates};
use super::control::{clause, repeated_clause};
use super::input::{Expected, Input, Look, Parsed, Rule, matched, rule};
use super::operator::{Place, expression};
use super::terminal::{after, braced, mistake, name, parenthesized, quoted, token};
use super::types::{constrained_type, generics, ty};
use super::{group, mumei, thermite};
use crate::diagnostic::Span;
use crate::syntax::ast::*;
use crate::syntax::split::visibility_length;
use crate::syntax::token::Kind;

pub fn item<'t>(keyword: ItemKeyword) -> impl Rule<'t, Item> {
    rule(move |input| {
        let start = input.here();
        let mut attributes = Vec::new();
        while input.kind() == Kind::Hash {
            attributes.push(input.parse(attribute())?);
        }
        input.parse(visibility())?;
        let kind = match keyword {
            ItemKeyword::Function(FunctionKind::Atom) => mumei::atom(input).map(ItemKind::Function),
            ItemKeyword::Function(FunctionKind::Exec) if input.state().0.in_group => {
                group::method(input).map(ItemKind::Function)
            }
            ItemKeyword::Function(kind) => thermite::function(input, kind).map(ItemKind::Function),
            ItemKeyword::Prop => super::machine::prop(input).map(ItemKind::Prop),
            ItemKeyword::Machine => super::machine::machine(input).map(ItemKind::Machine),
            ItemKeyword::Struct => record(input).map(ItemKind::Struct),
            ItemKeyword::Enum => input.parse(enumeration()).map(ItemKind::Enum),
            ItemKeyword::Const => constant(input, &mut attributes),
            ItemKeyword::Alias => group::alias(input).map(ItemKind::Alias),
            ItemKeyword::Group => group::group(input).map(ItemKind::Group),
            ItemKeyword::Law => group::law(input).map(ItemKind::Law),
            ItemKeyword::Use => super::modules::use_item(input).map(ItemKind::Use),
            ItemKeyword::Import if input.kind() != Kind::Import => {
                super::modules::file_module(input).map(ItemKind::Import)
            }
            ItemKeyword::Import => input.parse(import()).map(ItemKind::Import),
            ItemKeyword::Effect => super::effect::declaration(input).map(ItemKind::Effect),
            ItemKeyword::Resource => super::task::resource(input).map(ItemKind::Resource),
            ItemKeyword::Other => {
                input.expected("an item (a word such as `fn`, `atom`, `struct` or `trait`, with a name on its line)")
            }
        }?;
        Ok(Item { docs: None, attributes, kind, span: input.since(start) })
    })
}

fn attribute<'t>() -> impl Rule<'t, Attribute> {
    let keyed = name().map(Some).then(token(Kind::Eq).ignore_then(quoted()).or_not());
    let arg = choice((quoted().map(|value| (None, Some(value))), keyed)).map_with(|(key, value), e| AttributeArg {
        key,
        value,
        span: matched(e),
    });
    name()
        .then(parenthesized(arg).or_not())
        .delimited_by(token(Kind::Hash).then(token(Kind::OpenBracket)), token(Kind::CloseBracket))
        .map_with(|(name, args), e| Attribute { name, args: args.unwrap_or_default(), span: matched(e) })
}

/// `File::after_pub` has what is public.
fn visibility<'t>() -> impl Rule<'t, ()> {
    rule(|input| {
        (0..visibility_length(input.rest())).for_each(|_| input.skip());
        Ok(())
    })
}

/// Before a field without a name, where `pub (A, B)` is a public tuple.
fn field_visibility<'t>() -> impl Rule<'t, ()> {
    rule(|input| {
        let length = visibility_length(input.rest());
        let is_type = length > 1 && matches!(input.ahead(length), Kind::Comma | Kind::CloseParen);
        (0..if is_type { 1 } else { length }).for_each(|_| input.skip());
        Ok(())
    })
}

fn fields<'t>() -> impl Rule<'t, Vec<Field>> {
    let field = rule(|input| {
        let ghost = super::proof::ghost(input);
        let (name, ty) = input.parse(name().then_ignore(token(Kind::Colon)).then(constrained_type()))?;
        Ok((name, super::proof::ghostly(ghost, ty)))
    });
    braced(visibility().ignore_then(field.map_with(|(name, ty), e| Field { name, ty, span: matched(e) })))
}

fn record(input: &mut Input) -> Parsed<Struct> {
    let (name, generics) = input.parse(token(Kind::Struct).ignore_then(name()).then(generics()))?;
    let is_tuple = input.kind() == Kind::OpenParen;
    let positional = if is_tuple {
        input.parse(parenthesized(field_visibility().ignore_then(constrained_type())))?
    } else {
        Vec::new()
    };
    let generics = with_predicates(input, generics)?;
    let numbered = |(position, ty): (usize, Type)| Field {
        name: Ident { name: position.to_string().into(), span: ty.span },
        span: ty.span,
        ty,
    };
    let fields = match is_tuple || input.kind() == Kind::Semicolon {
        true => positional.into_iter().enumerate().map(numbered).collect(),
        false => input.parse(fields())?,
    };
    let mut invariants = Vec::new();
    while input.kind().is_invariant_word() {
        let keyword = input.take().span;
        let is_an_atoms = input.kind() == Kind::Colon && input.accept(Kind::Colon);
        input.state().0.mumei = is_an_atoms;
        invariants.push(clause(input, keyword, Place::Free)?);
    }
    input.note(Expected::Token(Kind::Inv));
    input.accept(Kind::Semicolon);
    Ok(Struct { name, generics, fields, invariants })
}

fn enumeration<'t>() -> impl Rule<'t, Enum> {
    let payload =
        choice((parenthesized(constrained_type()).map(VariantFields::Tuple), fields().map(VariantFields::Record)));
    let variant = name().then(payload.or_not()).map_with(|(name, fields), e| Variant {
        name,
        fields: fields.unwrap_or(VariantFields::Unit),
        span: matched(e),
    });
    token(Kind::Enum)
        .ignore_then(name())
        .then(rule(|input| input.parse(generics()).and_then(|generics| with_predicates(input, generics))))
        .then(braced(variant))
        .then_ignore(after(Kind::Semicolon, empty()))
        .map(|((name, generics), variants)| Enum { name, generics, variants, discriminants: Vec::new() })
}

/// A trait may leave the value to each `impl`.
fn constant(input: &mut Input, attributes: &mut Vec<Attribute>) -> Parsed<ItemKind> {
    let (name, ty) = input.parse(token(Kind::Const).ignore_then(name()).then(token(Kind::Colon).ignore_then(ty())))?;
    if input.state().0.in_group && input.accept(Kind::Semicolon) {
        attributes.push(Attribute::constant(name));
        return Ok(ItemKind::Function(Function::of_constant(name, ty, None)));
    }
    let value = input.parse(expression(Place::Free).delimited_by(token(Kind::Eq), token(Kind::Semicolon)))?;
    Ok(ItemKind::Const(Const { name, ty, value }))
}

fn import<'t>() -> impl Rule<'t, Import> {
    quoted()
        .then(token(Kind::As).ignore_then(name()).or_not())
        .delimited_by(token(Kind::Import), token(Kind::Semicolon))
        .map(|(path, alias)| Import { path, alias, is_module: false })
}

/// Reads from a function's name to its result type. `start` is its first keyword.
pub fn signature(input: &mut Input, kind: FunctionKind, start: Span) -> Parsed<Function> {
    let result = token(Kind::Arrow).ignore_then(constrained_type()).or_not();
    let (((name, generics), params), result) =
        input.parse(name().then(generics()).then(parenthesized(param())).then(result))?;
    let consumed = params.iter().filter(|param| param.mode == ParamMode::Consume).map(|param| param.name).collect();
    let predicates = predicates(input)?;
    let (signature, contract) = (input.since(start), Contract { consumed, ..Contract::default() });
    let mut function = Function {
        kind,
        trusted: None,
        name,
        generics,
        params,
        result,
        result_name: None,
        signature,
        contract,
        body: Body::Absent,
    };
    function.settle_bounds(predicates);
    Ok(function)
}

pub fn param<'t>() -> impl Rule<'t, Param> {
    rule(|input| {
        if let Some(receiver) = group::receiver(input) {
            return Ok(receiver);
        }
        let start = input.here();
        let mode = match (input.accept(Kind::Ref), input.accept(Kind::Mut)) {
            (false, false) if input.next_text() == "consume" && input.ahead(1).is_name() => {
                input.skip();
                ParamMode::Consume
            }
            (false, false) => ParamMode::Plain,
            (false, true) => ParamMode::Mut,
            (true, _) if !input.in_atom() => {
                return mistake(input, start, "only an `atom` takes `ref` parameters", "write `x: &T` or `x: &mut T`");
            }
            (true, false) => ParamMode::Ref,
            (true, true) => ParamMode::RefMut,
        };
        let (ghost, name) = (super::proof::ghost(input), input.parse(name())?);
        let annotation = token(Kind::Colon).ignore_then(constrained_type());
        let ty = if input.in_atom() && ghost.is_none() {
            input.parse(annotation.or_not())?
        } else {
            Some(input.parse(annotation)?)
        };
        let ty = ty.map(|ty| super::proof::ghostly(ghost, ty));
        Ok(Param { mode, name, ty, span: input.since(start) })
    })
}

/// Fills `slot` with the row that `effects` reads after the keyword.
pub fn effect_row<'t>(
    input: &mut Input<'t, '_>,
    keyword: Span,
    effects: impl Rule<'t, Vec<Effect>>,
    slot: &mut Option<EffectRow>,
) -> Parsed<()> {
    if let Some(first) = slot {
        return repeated_clause(input, first.span, keyword, "effect row", "list all the effects in one, with commas");
    }
    let mut effects = input.parse(effects)?;
    if let Some(pure) = effects.iter().find(|effect| effect.name.name == "pure" && effect.arg.is_none()) {
        if effects.len() > 1 {
            return mistake(input, pure.span, "`pure` cannot stand beside an effect", "remove `pure`");
        }
        effects.clear();
    }
    *slot = Some(EffectRow { effects, span: input.since(keyword) });
    Ok(())
}

pub fn effect<'t>() -> impl Rule<'t, Effect> {
    let word = rule(|input| match input.kind() {
        kind if kind.is_name() && !kind.is_clause_word() => input.parse(name()),
        _ => input.expected("`pure` or an effect such as `alloc`"),
    });
    let arg = choice((name().map(EffectArg::Name), quoted().map(EffectArg::Quoted)));
    let close = rule(|input| match (input.kind(), input.here()) {
        (Kind::Comma, comma) => mistake(input, comma, "an effect takes one argument", "write `read(a), read(b)`"),
        _ => input.expect(Kind::CloseParen),
    });
    let target = after(Kind::OpenParen, arg.then_ignore(close));
    rule(move |input| {
        let start = input.here();
        let denied = input.accept(Kind::Bang);
        let first = input.parse(&word)?;
        let is_imported = input.accept(Kind::PathSeparator) || input.accept(Kind::Dot);
        let (module, name) = if is_imported { (Some(first), input.parse(name())?) } else { (None, first) };
        let arg = match name.name.as_str() {
            "read" | "write" | "net" => input.parse(&target)?,
            _ if input.kind() == Kind::OpenParen => {
                Some(EffectArg::Described(input.parse(super::operand::arguments())?))
            }
            _ => None,
        };
        Ok(Effect { denied, module, name, arg, span: input.since(start) })
    })
}

/// Reads a function's body. If that fails, the function is kept and the body marked as broken.
pub fn body<'t>(input: &mut Input<'t, '_>, grammar: impl Rule<'t, Expr>) -> Parsed<Body> {
    let start = input.here();
    Ok(input.parse(grammar.or_not())?.map_or(Body::Broken(start), Body::Expr))
}
