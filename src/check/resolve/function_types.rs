//! The parts of a signature that function values bring: parameters of a function type, and effect parameters.

use super::environment::Environment;
use super::types::{TypeReader, type_name};
use crate::check::failure::{Outcome, advise};
use crate::diagnostic::{Code, Span};
use crate::ir::{Effect, Name, Spelling, Type};
use crate::syntax::ast;

/// What a parameter of a function type is declared to be.
#[derive(Clone, Debug, PartialEq)]
pub struct FunctionType {
    pub params: Vec<Type>,
    pub result: Type,
    /// Those after `with`.
    pub effects: Vec<Effect>,
    /// All that those cover.
    pub allowed: Vec<Effect>,
    /// The type parameter that stands for the value's own type.
    pub slot: u16,
    /// The abstract function that has its contract.
    pub contract: Name,
}

pub fn is_effect_parameter(generic: &ast::Generic) -> bool {
    generic.bounds.iter().any(|bound| bound.as_ident().is_some_and(|only| only.name == "Effect"))
}

/// The function type that a parameter has, if it has one.
pub fn written_function(ty: &ast::Type) -> Option<(&[ast::Type], Option<&ast::Type>, &[ast::Effect])> {
    match &ty.kind {
        ast::TypeKind::Function { params, result, effects } => Some((params, result.as_deref(), effects)),
        ast::TypeKind::Ref { mutable: false, inner } => written_function(inner),
        _ => None,
    }
}

impl Environment {
    /// Splits a written row into the effect parameters of `function` that it names, and its other entries.
    pub fn split_row<'w>(
        &self,
        owner: Name,
        function: &ast::Function,
        written: &'w [ast::Effect],
    ) -> Outcome<(Vec<Effect>, Vec<&'w ast::Effect>)> {
        let is_parameter = |entry: &&ast::Effect| {
            let mut parameters = function.generics.iter().filter(|generic| is_effect_parameter(generic));
            entry.module.is_none() && parameters.any(|generic| generic.name.name == entry.name.name)
        };
        let (parameters, others): (Vec<&ast::Effect>, Vec<&ast::Effect>) = written.iter().partition(is_parameter);
        match parameters.iter().find(|entry| entry.denied) {
            Some(entry) => advise(Code::Effect, entry.span, "an effect parameter cannot be denied", "leave it out"),
            None => Ok((parameters.iter().map(|entry| Effect::parameter(owner, entry.name.name)).collect(), others)),
        }
    }
}

/// None for a parameter of any other type. It gets the type parameter at `slot`.
pub fn read(
    reader: &mut TypeReader,
    owner: Name,
    function: &ast::Function,
    param: &ast::Param,
    slot: usize,
) -> Outcome<Option<FunctionType>> {
    let Some((params, result, row)) = param.ty.as_ref().and_then(written_function) else { return Ok(None) };
    require_code(function, param.span)?;
    if param.mode == ast::ParamMode::RefMut {
        return advise(Code::Ownership, param.span, "a function value cannot be changed", "remove `ref mut`");
    }
    let (mut effects, others) = reader.environment.split_row(owner, function, row)?;
    let others = others.into_iter().filter(|entry| entry.name.name != "pure");
    let row = reader.environment.row(reader.module, others, reader.mentions)?;
    if !row.denied.is_empty() {
        return advise(
            Code::Effect,
            param.span,
            "a function type cannot deny an effect",
            "list those that it may have",
        );
    }
    let allowed = [&effects[..], &row.allowed].concat();
    effects.extend(row.effects);
    let unstated =
        if function.kind == ast::FunctionKind::Atom { Type::Int(crate::ir::IntType::I64) } else { Type::unit() };
    Ok(Some(FunctionType {
        params: params.iter().map(|ty| reader.read(ty)).collect::<Outcome<_>>()?,
        result: result.map_or(Ok(unstated), |ty| reader.read(ty))?,
        effects,
        allowed,
        slot: slot as u16,
        contract: Name { module: format!("\0parameter of {owner} in {}", owner.module).into(), item: param.name.name },
    }))
}

fn require_code(function: &ast::Function, span: Span) -> Outcome<()> {
    match function.kind {
        ast::FunctionKind::Exec | ast::FunctionKind::Atom => Ok(()),
        ast::FunctionKind::Spec | ast::FunctionKind::Proof => {
            advise(Code::Type, span, "only code can take a function", "take a type parameter with a trait as its bound")
        }
    }
}

/// `atom_ref(i64) -> i64`.
pub fn signature_text(params: &[Type], result: &Type, type_params: &[ustr::Ustr], spelling: Spelling) -> String {
    let name = |ty: &Type| type_name(ty, type_params, spelling);
    let keyword = if spelling == Spelling::Mumei { "atom_ref" } else { "fn" };
    format!("{keyword}({}) -> {}", params.iter().map(name).collect::<Vec<_>>().join(", "), name(result))
}
