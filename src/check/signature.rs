//! What a caller needs to know of a function: its parameters, result, effect row and attributes.

use ustr::Ustr;

use super::declared_effects::Row;
use super::environment::Environment;
use super::failure::{Outcome, advise, choices, distinct, fail, listed};
use super::lower::{Protocol, protocols};
use super::types::TypeReader;
use crate::diagnostic::{Code, Span};
use crate::ir::{Effect, EffectKind, FunctionKind, IntType, Name, Passing, Slag, Spelling, Type};
use crate::syntax::ast;

pub const MAX_TYPE_PARAMS: usize = 64;

#[derive(Clone, Debug)]
pub struct Signature {
    pub name: Name,
    pub kind: FunctionKind,
    pub spelling: Spelling,
    pub type_params: Vec<Ustr>,
    pub params: Vec<Parameter>,
    /// As written, also for a spec function. `None` while an atom's is being inferred.
    pub result: Option<Type>,
    pub effects: Vec<Effect>,
    /// Those written with `!`.
    pub denied: Vec<Effect>,
    pub protocols: Vec<Protocol>,
    pub trust: Trust,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Ustr,
    pub span: Span,
    /// As written, also for a spec function.
    pub ty: Type,
    pub passing: Passing,
    /// The body may assign its own copy.
    pub assignable: bool,
    /// An atom's plain slice, which is `ref mut` if the body stores into it.
    pub lent_if_stored: bool,
}

#[derive(Clone, Debug)]
pub enum Trust {
    Verified,
    Slag(Slag),
    Boundary(String),
}

impl Signature {
    pub fn is_spec(&self) -> bool {
        matches!(self.kind, FunctionKind::Spec { .. })
    }

    pub fn needs_its_body(&self) -> bool {
        self.result.is_none() || self.params.iter().any(|param| param.lent_if_stored)
    }
}

pub fn is_library(module: Ustr) -> bool {
    module.starts_with("std/")
}

pub fn spelling(kind: ast::FunctionKind) -> Spelling {
    if kind == ast::FunctionKind::Atom { Spelling::Mumei } else { Spelling::Thermite }
}

pub fn declare(
    environment: &Environment,
    name: Name,
    attributes: &[ast::Attribute],
    function: &ast::Function,
    mentions: &mut Vec<(Name, Span)>,
) -> Outcome<Signature> {
    let type_params = type_params(&function.generics)?;
    let mut reader =
        TypeReader { environment, module: name.module, type_params: &type_params, own: None, mentions, infer: None };
    let spelling = spelling(function.kind);
    distinct(function.params.iter().map(|param| param.name), "parameter")?;
    let params =
        function.params.iter().map(|param| parameter(&mut reader, function.kind, param)).collect::<Outcome<_>>()?;
    let result = match (&function.result, function.kind) {
        (Some(ty), ast::FunctionKind::Proof) => {
            return advise(Code::Type, ty.span, "a lemma has no result", "state what it shows in an `ens`");
        }
        (Some(ty), _) => Some(reader.read(ty)?),
        (None, ast::FunctionKind::Atom) => None,
        (None, ast::FunctionKind::Spec) => {
            return advise(
                Code::Type,
                function.name.span,
                "a spec function needs a result type",
                "add one, as in `-> bool`",
            );
        }
        (None, ast::FunctionKind::Exec | ast::FunctionKind::Proof) => Some(Type::unit()),
    };
    require_clauses(function)?;
    let (kind, trust) = classify(name, attributes, function)?;
    let Row { effects, denied } = environment.row(name.module, row(function)?, mentions)?;
    let protocols =
        protocols(environment, name.module, &environment.allowed(&effects, &denied), &function.contract, mentions)?;
    Ok(Signature { name, kind, spelling, type_params, params, result, effects, denied, protocols, trust })
}

pub fn type_params(generics: &[ast::Generic]) -> Outcome<Vec<Ustr>> {
    distinct(generics.iter().map(|generic| generic.name), "type parameter")?;
    if let Some(excess) = generics.get(MAX_TYPE_PARAMS) {
        return fail(Code::Limit, excess.name.span, format!("an item has at most {MAX_TYPE_PARAMS} type parameters"));
    }
    let always_holds = |bound: &&ast::Path| ["Copy", "Clone", "Eq", "PartialEq"].contains(&bound.last().name.as_str());
    if let Some(bound) = generics.iter().flat_map(|generic| &generic.bounds).find(|bound| !always_holds(bound)) {
        let help = "remove the bound: any value can be copied and compared with `==`";
        return advise(Code::Type, bound.span, format!("there is no trait `{}`", bound.last().name), help);
    }
    Ok(generics.iter().map(|generic| generic.name.name).collect())
}

fn parameter(reader: &mut TypeReader, kind: ast::FunctionKind, param: &ast::Param) -> Outcome<Parameter> {
    let is_atom = kind == ast::FunctionKind::Atom;
    let (written, by_reference, lent) = match param.ty.as_ref().map(|ty| (ty, &ty.kind)) {
        Some((_, ast::TypeKind::Ref { mutable, inner })) => (Some(&**inner), true, *mutable),
        other => (other.map(|(ty, _)| ty), param.mode == ast::ParamMode::Ref, false),
    };
    let is_slice = written.is_some_and(|ty| matches!(ty.kind, ast::TypeKind::Slice(_)));
    let passing = match (lent || param.mode == ast::ParamMode::RefMut, is_slice) {
        (true, true) => Passing::MutSlice,
        (true, false) => Passing::Mut,
        (false, _) if by_reference => Passing::Ref,
        (false, _) => Passing::Value,
    };
    if passing.is_mutable() && matches!(kind, ast::FunctionKind::Spec | ast::FunctionKind::Proof) {
        return advise(Code::Ownership, param.span, "only code can take a `&mut` parameter", "take the value itself");
    }
    if param.name.name == "result" {
        return advise(Code::Name, param.name.span, "`result` names the function's result", "rename the parameter");
    }
    let lent_if_stored = is_atom && is_slice && passing == Passing::Value;
    Ok(Parameter {
        name: param.name.name,
        span: param.span,
        ty: written.map_or(Ok(Type::Int(IntType::I64)), |ty| reader.read(ty))?,
        passing,
        assignable: param.mode == ast::ParamMode::Mut || (is_atom && !is_slice && passing == Passing::Value),
        lent_if_stored,
    })
}

fn require_clauses(function: &ast::Function) -> Outcome<()> {
    let contract = &function.contract;
    if function.kind == ast::FunctionKind::Spec
        && let Some(clause) = contract.requires.iter().chain(&contract.ensures).next()
    {
        let help = "it is total and its body says all; state facts about it in a `proof fn`";
        return advise(Code::Contract, clause.span, "a spec function has no `req` or `ens`", help);
    }
    let clauses = [
        (contract.requires.is_empty(), "req", "req true"),
        (contract.ensures.is_empty(), "ens", if function.result.is_some() { "ens result == …" } else { "ens …" }),
        (contract.effects.is_none(), "fx", "fx pure"),
    ];
    let (keywords, lines): (Vec<_>, Vec<_>) =
        clauses.into_iter().filter(|(missing, ..)| *missing).map(|(_, keyword, line)| (keyword, line)).unzip();
    if function.kind != ast::FunctionKind::Exec || keywords.is_empty() {
        return Ok(());
    }
    let message = format!("`{}` lacks {}", function.name.name, listed(&keywords));
    advise(Code::Contract, function.name.span, message, format!("add {} before the body", listed(&lines)))
}

/// Refuses an attribute that is not `allowed` on this kind of item, or is repeated.
pub fn require_attributes(attributes: &[ast::Attribute], allowed: &[&str], item: &str) -> Outcome<()> {
    distinct(attributes.iter().map(|attribute| attribute.name), "attribute")?;
    match attributes.iter().find(|attribute| !allowed.contains(&attribute.name.name.as_str())) {
        Some(ast::Attribute { name, span, .. }) => {
            let help = if allowed.is_empty() { "remove it".into() } else { choices(&name.name, allowed) };
            advise(Code::Contract, *span, format!("`#[{}]` is not an attribute of {item}", name.name), help)
        }
        None => Ok(()),
    }
}

fn classify(name: Name, attributes: &[ast::Attribute], function: &ast::Function) -> Outcome<(FunctionKind, Trust)> {
    let find = |wanted: &str| attributes.iter().find(|attribute| attribute.name.name == wanted);
    let (kind, allowed, item): (_, &[&str], _) = match function.kind {
        ast::FunctionKind::Spec => {
            (FunctionKind::Spec { opaque: find("opaque").is_some() }, &["opaque"], "a spec function")
        }
        ast::FunctionKind::Proof => (FunctionKind::Lemma, &[], "a lemma"),
        _ if is_library(name.module) && find("mathematical").is_some() => {
            (FunctionKind::Mathematical, &["mathematical"], "a mathematical function")
        }
        _ => (FunctionKind::Code, &["boundary", "slag"], "a function"),
    };
    require_attributes(attributes, allowed, item)?;
    let trust = match (find("boundary"), find("slag"), function.trusted) {
        (Some(boundary), None, None) => match &boundary.args[..] {
            [ast::AttributeArg { key: None, value: Some(path), .. }] if !path.text.trim().is_empty() => {
                Trust::Boundary(path.text.clone())
            }
            _ => {
                let help = "write it as in `#[boundary(\"os::now\")]`";
                return advise(
                    Code::Contract,
                    boundary.span,
                    "a boundary names the outside function that it stands for",
                    help,
                );
            }
        },
        (Some(boundary), ..) => {
            return fail(Code::Contract, boundary.span, "a function cannot be both a boundary and slag");
        }
        (None, Some(attribute), _) => Trust::Slag(slag(attribute)?),
        (None, None, Some(word)) => {
            Trust::Slag(Slag { reason: format!("{} atom", word.name), owner: String::new(), review: String::new() })
        }
        (None, None, None) => Trust::Verified,
    };
    Ok((kind, trust))
}

fn slag(attribute: &ast::Attribute) -> Outcome<Slag> {
    const KEYS: [&str; 3] = ["reason", "owner", "review"];
    const FORM: &str = "write `#[slag(reason = \"…\", owner = \"…\", review = \"…\")]`, with none of them empty";
    distinct(attribute.args.iter().filter_map(|arg| arg.key), "key")?;
    if let Some(arg) = attribute.args.iter().find(|arg| !arg.key.is_some_and(|key| KEYS.contains(&key.name.as_str()))) {
        return advise(Code::Contract, arg.span, "slag takes only a `reason`, an `owner` and a `review`", FORM);
    }
    let [reason, owner, review] = KEYS.map(|wanted| {
        let arg = attribute.args.iter().find(|arg| arg.key.is_some_and(|key| key.name == wanted));
        match arg.and_then(|arg| arg.value.as_ref()) {
            Some(value) if !value.text.trim().is_empty() => Ok(value.text.clone()),
            _ => advise(Code::Contract, attribute.span, format!("this slag has no `{wanted}`"), FORM),
        }
    });
    Ok(Slag { reason: reason?, owner: owner?, review: review? })
}

fn row(function: &ast::Function) -> Outcome<&[ast::Effect]> {
    let row = function.contract.effects.as_ref().map_or(&[][..], |row| &row.effects);
    match row.first() {
        Some(written) if matches!(function.kind, ast::FunctionKind::Spec | ast::FunctionKind::Proof) => {
            advise(Code::Effect, written.span, "only code has effects", "remove the row")
        }
        _ => Ok(row),
    }
}

/// None for a name that is not built in.
pub fn built_in_effect(written: &ast::Effect) -> Outcome<Option<Effect>> {
    let name = written.name.name;
    let Some(kind) = EffectKind::ALL.into_iter().find(|kind| name == kind.keyword() && written.module.is_none()) else {
        return Ok(None);
    };
    let target = written.arg.as_ref().map(|arg| match arg {
        ast::EffectArg::Name(target) => target.name,
        ast::EffectArg::Quoted(target) => format!("{:?}", target.text).into(),
        ast::EffectArg::Described(_) => Ustr::default(),
    });
    match (matches!(kind, EffectKind::Read | EffectKind::Write | EffectKind::Net), target) {
        (true, None) => {
            let help = format!("give a name or a quoted place, as in `{name}(db)`");
            advise(Code::Effect, written.span, format!("`{name}` must say what it acts on"), help)
        }
        (false, Some(_)) => fail(Code::Effect, written.span, format!("`{name}` takes no argument")),
        _ => Ok(Some(Effect { kind, target })),
    }
}
