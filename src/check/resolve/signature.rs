//! What a caller needs to know of a function: its parameters, result, effect row and attributes.

use ustr::Ustr;

use super::environment::Environment;
use super::function_types::{self, FunctionType, is_effect_parameter, signature_text};
use super::protocols::{Protocol, protocols};
use super::rows::Row;
use super::traits::{Owner, Role};
use super::types::TypeReader;
use crate::check::failure::{Outcome, advise, choices, distinct, fail, listed};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{
    Bound, C_PREFIX, Effect, EffectKind, FunctionKind, IntType, Interface, Local, Name, Passing, Resource, Slag,
    Spelling, Summary, Type,
};
use crate::syntax::ast;

pub const MAX_TYPE_PARAMS: usize = 64;
const AS_SPEC: &str = "when_used_as_spec";

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub name: Name,
    pub kind: FunctionKind,
    pub spelling: Spelling,
    /// Those of its `impl`, its own, and then one for each parameter that is a function.
    pub type_params: Vec<Ustr>,
    /// For each of its own generic parameters as they are written, the effect if it is one.
    pub generics: Vec<Option<Effect>>,
    pub params: Vec<Parameter>,
    /// As written, also for a spec function. `None` while an atom's is being inferred.
    pub result: Option<Type>,
    pub effects: Vec<Effect>,
    /// As far as it is written.
    pub summary: Summary,
    /// It has `resources:`, which must then have all that its own body acquires.
    pub lists_resources: bool,
    pub protocols: Vec<Protocol>,
    pub trust: Trust,
    /// Its bounds include the function's own.
    pub owner: Owner,
    /// The trait's method that it stands for.
    pub implements: Option<Name>,
    /// It is a trait's constant, which is named without `()`.
    pub is_constant: bool,
    /// The spec function that a contract means by it.
    pub as_spec: Option<Ustr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Ustr,
    /// As written, also for a spec function.
    pub ty: Type,
    pub passing: Passing,
    /// The body may assign its own copy.
    pub assignable: bool,
    /// An atom's plain slice, which is `ref mut` if the body stores into it.
    pub lent_if_stored: bool,
    pub function: Option<FunctionType>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Trust {
    Verified,
    Slag(Slag),
    Boundary(String),
    /// A trait's method, for which each `impl` answers.
    Abstract,
}

impl Signature {
    pub fn is_spec(&self) -> bool {
        matches!(self.kind, FunctionKind::Spec { .. })
    }

    /// `is_digit` and its kin, which read nothing but a number, so code may call them too.
    pub fn is_byte_class(&self) -> bool {
        self.name.module == crate::ir::PRELUDE
            && self.result == Some(Type::Bool)
            && self.params.iter().all(|param| param.ty.is_integer())
    }

    pub fn needs_its_body(&self) -> bool {
        self.result.is_none() || self.params.iter().any(|param| param.lent_if_stored)
    }
}

pub fn spelling(kind: ast::FunctionKind) -> Spelling {
    if kind == ast::FunctionKind::Atom { Spelling::Mumei } else { Spelling::Thermite }
}

pub fn declare(
    environment: &Environment,
    name: Name,
    attributes: &[ast::Attribute],
    function: &ast::Function,
    mut owner: Owner,
    mentions: &mut Vec<(Name, Span)>,
) -> Outcome<Signature> {
    let (module, role) = (owner.role.text_of().unwrap_or(name).module, owner.role);
    if role.of_trait().is_some() {
        require_plain_method(environment, module, function)?;
    }
    distinct(function.generics.iter().map(|generic| generic.name), "generic parameter")?;
    let of_types: Vec<ast::Generic> =
        function.generics.iter().filter(|generic| !is_effect_parameter(generic)).cloned().collect();
    let generics = (function.generics.iter())
        .map(|generic| is_effect_parameter(generic).then(|| Effect::parameter(name, generic.name.name)))
        .collect();
    let mut type_params = [owner.type_params.clone(), type_params(&of_types)?].concat();
    if type_params.len() > MAX_TYPE_PARAMS
        || !matches!(role, Role::Inherits(_))
            && function.generics.iter().any(|own| owner.type_params.contains(&own.name.name))
    {
        return fail(
            Code::Name,
            function.name.span,
            "its type parameters repeat those of its `impl`, or are too many with them",
        );
    }
    let asked = super::bounds::asked(owner.type_params.len(), &of_types, &function.contract.predicates);
    environment.add_bounds(module, asked, (&mut type_params, &mut owner), mentions)?;
    let mut reader =
        TypeReader { environment, module, type_params: &type_params, owner: &owner, mentions, infer: None };
    let spelling = if environment.is_rust(module) { Spelling::Rust } else { spelling(function.kind) };
    let is_rust = spelling == Spelling::Rust;
    distinct(function.params.iter().map(|param| param.name), "parameter")?;
    let (mut params, mut slots) = (Vec::new(), Vec::new());
    for param in &function.params {
        let taken = function_types::read(&mut reader, name, function, param, type_params.len() + slots.len())?;
        slots.extend(
            taken.iter().map(|taken| Ustr::from(&signature_text(&taken.params, &taken.result, &type_params, spelling))),
        );
        params.push(parameter(&mut reader, function.kind, param, taken)?);
    }
    params.iter_mut().for_each(|param| param.lent_if_stored &= role.of_trait().is_none());
    let result = match (&function.result, function.kind) {
        (Some(ty), _) => Some(reader.read(ty)?),
        (None, ast::FunctionKind::Atom) if matches!(role, Role::Declares(_)) => Some(Type::Int(IntType::I64)),
        (None, ast::FunctionKind::Atom) => None,
        (None, ast::FunctionKind::Spec) if is_rust => Some(Type::unit()),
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
    type_params.extend(slots);
    let taken = params.iter().filter_map(|param| param.function.as_ref());
    let bound = |taken: &FunctionType| Bound {
        types: [Type::Param(taken.slot)].into(),
        interface: Interface::Function(taken.contract),
    };
    owner.bounds.extend(taken.map(bound));
    if type_params.len() > MAX_TYPE_PARAMS {
        return fail(
            Code::Limit,
            function.name.span,
            format!("an item has at most {MAX_TYPE_PARAMS} type parameters and function parameters"),
        );
    }
    if role.of_trait().is_none() && !is_rust {
        require_clauses(function)?;
    }
    let (kind, trust) = classify(&environment.own, attributes, function)?;
    let (effect_parameters, others) = environment.split_row(name, function, row(function)?)?;
    let Row { mut effects, mut allowed, denied } = environment.row(module, others, mentions)?;
    effects.extend(&effect_parameters);
    allowed.extend(effect_parameters);
    let protocols = protocols(environment, module, &allowed, &function.contract, mentions)?;
    let (markers, consumed) = (owner.markers.clone(), consumed(function)?);
    let resources = resources(environment, module, function, mentions)?;
    let summary = Summary { allowed, denied, markers, consumed, resources, nondeterminism: None };
    if role.of_trait().is_some() && !protocols.is_empty() {
        return advise(
            Code::Effect,
            function.name.span,
            "a trait's method cannot have an effect with states",
            "move the state in a function outside the trait",
        );
    }
    // A Verus spec never calls code, which need not end; and a Rust file may implement a trait of the library.
    let is_pure = !is_rust
        && environment.own.part.is_none()
        && effects.iter().all(|effect| effect.kind == EffectKind::Alloc)
        && params.iter().all(|param| !param.passing.is_mutable());
    let (kind, trust) = match (role, trust) {
        (Role::Declares(_), _) => {
            (if is_pure && kind == FunctionKind::Code { FunctionKind::Mathematical } else { kind }, Trust::Abstract)
        }
        (Role::Extern { is_c: true }, Trust::Verified) => (kind, Trust::Boundary(format!("{C_PREFIX}{name}"))),
        (Role::Extern { is_c: false }, Trust::Verified) => (kind, Trust::Boundary(name.to_string())),
        (_, trust) => (kind, trust),
    };
    Ok(Signature {
        name,
        kind,
        spelling,
        type_params,
        generics,
        params,
        result,
        effects,
        summary,
        lists_resources: function.contract.resources.is_some(),
        protocols,
        trust,
        owner,
        implements: None,
        is_constant: is_constant(attributes),
        as_spec: attributes
            .iter()
            .find(|each| each.name.name == AS_SPEC)
            .and_then(|each| Some(each.args.first()?.key?.name)),
    })
}

pub fn is_constant(attributes: &[ast::Attribute]) -> bool {
    attributes.iter().any(|attribute| attribute.name.name == ast::Attribute::CONSTANT)
}

pub fn type_params(generics: &[ast::Generic]) -> Outcome<Vec<Ustr>> {
    distinct(generics.iter().map(|generic| generic.name), "type parameter")?;
    if let Some(excess) = generics.get(MAX_TYPE_PARAMS) {
        return fail(Code::Limit, excess.name.span, format!("an item has at most {MAX_TYPE_PARAMS} type parameters"));
    }
    Ok(generics.iter().map(|generic| generic.name.name).collect())
}

fn parameter(
    reader: &mut TypeReader,
    kind: ast::FunctionKind,
    param: &ast::Param,
    function: Option<FunctionType>,
) -> Outcome<Parameter> {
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
    if param.name.name == "result" && !reader.environment.is_rust(reader.module) {
        return advise(Code::Name, param.name.span, "`result` names the function's result", "rename the parameter");
    }
    let lent_if_stored = is_atom && is_slice && passing == Passing::Value;
    Ok(Parameter {
        name: param.name.name,
        ty: match &function {
            Some(function) => Type::Param(function.slot),
            None => written.map_or(Ok(Type::Int(IntType::I64)), |ty| reader.read(ty))?,
        },
        passing,
        assignable: param.mode == ast::ParamMode::Mut || (is_atom && !is_slice && passing == Passing::Value),
        lent_if_stored,
        function,
    })
}

fn require_clauses(function: &ast::Function) -> Outcome<()> {
    let contract = &function.contract;
    if function.kind == ast::FunctionKind::Spec
        && let Some(clause) = contract.ensures.first()
    {
        let help = "its body says all; state facts about it in a `proof fn`";
        return advise(Code::Contract, clause.span, "a spec function has no `ens`", help);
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
    // An acceptance bears on the verdict alone, so the session reads and checks it.
    let own = || attributes.iter().filter(|attribute| attribute.name.name != "accept");
    distinct(own().map(|attribute| attribute.name).filter(|name| name.name != "derive"), "attribute")?;
    match own().find(|attribute| !allowed.contains(&attribute.name.name.as_str())) {
        Some(ast::Attribute { name, span, .. }) => {
            let help = if allowed.is_empty() { "remove it".into() } else { choices(&name.name, allowed) };
            advise(Code::Contract, *span, format!("`#[{}]` is not an attribute of {item}", name.name), help)
        }
        None => Ok(()),
    }
}

fn classify(
    module: &super::environment::Declarations,
    attributes: &[ast::Attribute],
    function: &ast::Function,
) -> Outcome<(FunctionKind, Trust)> {
    let find = |wanted: &str| attributes.iter().find(|attribute| attribute.name.name == wanted);
    let (kind, allowed, item): (_, &[&str], _) = match function.kind {
        ast::FunctionKind::Spec if module.is_rust => (
            FunctionKind::Spec { opaque: find("opaque").is_some() },
            &["opaque", "boundary", ast::Attribute::CONSTANT],
            "a spec function",
        ),
        ast::FunctionKind::Proof if module.is_rust => (FunctionKind::Lemma, &["boundary"], "a lemma"),
        ast::FunctionKind::Spec => {
            (FunctionKind::Spec { opaque: find("opaque").is_some() }, &["opaque"], "a spec function")
        }
        ast::FunctionKind::Proof => (FunctionKind::Lemma, &[], "a lemma"),
        // Only Verus's `exec const` names its value.
        _ if module.is_rust && (!is_constant(attributes) || function.result_name.is_some()) => {
            (FunctionKind::Code, &["boundary", AS_SPEC, ast::Attribute::CONSTANT], "a function")
        }
        _ if is_constant(attributes) => (FunctionKind::Mathematical, &[ast::Attribute::CONSTANT], "a constant"),
        _ if module.is_embedded && find("mathematical").is_some() => {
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

/// A trait's methods are told apart by their names alone, and have one contract for every `impl`.
fn require_plain_method(environment: &Environment, module: Ustr, function: &ast::Function) -> Outcome<()> {
    let is_function = |ty: &&ast::Type| function_types::written_function(ty).is_some();
    let taken = function.params.iter().flat_map(|param| &param.ty).find(is_function).map(|ty| ty.span);
    let effect = function.generics.iter().find(|generic| is_effect_parameter(generic)).map(|generic| generic.name.span);
    let (contract, is_rust) = (&function.contract, environment.is_rust(module));
    let clause = contract.ensures.iter().chain(contract.requires.iter().filter(|_| !is_rust)).next();
    match (taken.or(effect), clause.filter(|_| function.kind == ast::FunctionKind::Spec)) {
        (Some(span), _) if is_rust => {
            crate::check::failure::unsupported(span, "a trait's method that takes a function")
        }
        (Some(span), _) => {
            let help = "write a function outside the trait, with the trait as a bound";
            advise(Code::Type, span, "a trait's method cannot take a function", help)
        }
        (None, Some(clause)) => environment.lacks(module, clause.span, "a contract on a trait's spec function"),
        (None, None) => Ok(()),
    }
}

/// The parameters that a function's `consume` names.
fn consumed(function: &ast::Function) -> Outcome<Vec<Local>> {
    let position = |&ast::Ident { name, span }: &ast::Ident| {
        let Some((position, param)) = (0..).zip(&function.params).find(|(_, param)| param.name.name == name) else {
            return advise(Code::Ownership, span, format!("`{name}` is not a parameter"), "`consume` names parameters");
        };
        let is_reference = param.ty.as_ref().is_some_and(|ty| matches!(ty.kind, ast::TypeKind::Ref { .. }));
        if is_reference || matches!(param.mode, ast::ParamMode::Ref | ast::ParamMode::RefMut) {
            let error =
                Diagnostic::error(Code::Ownership, span, format!("`{name}` is borrowed, so it cannot be consumed"));
            return Err(error.with_label(param.span, "borrowed here").with_help("take it by value, or keep it").into());
        }
        Ok(Local(position))
    };
    function.contract.consumed.iter().map(position).collect()
}

/// Those that a function lists, which must rise in priority.
fn resources(
    environment: &Environment,
    module: Ustr,
    function: &ast::Function,
    mentions: &mut Vec<(Name, Span)>,
) -> Outcome<Vec<Resource>> {
    let mut listed: Vec<(Resource, Span)> = Vec::new();
    for path in function.contract.resources.iter().flatten() {
        let next = environment.resource(module, path)?.0;
        if let Some(last) = listed.last().filter(|(last, _)| next.priority <= last.priority) {
            return Err(crate::validate::disorder(*last, (next, path.span), "this lists").into());
        }
        mentions.push((next.name, path.span));
        listed.push((next, path.span));
    }
    Ok(listed.into_iter().map(|(resource, _)| resource).collect())
}
