//! `perform`, as a call of a boundary made for the operation. Its precondition is the `where` of the effect and of each
//! effect that it is a part of.

use std::sync::Arc;

use ustr::Ustr;

use super::{Access, Lowerer, Uses};
use crate::check::failure::{Failure, Outcome, advise, counted, fail};
use crate::check::resolve::environment::Environment;
use crate::check::resolve::signature;
use crate::check::resolve::types::is_generic;
use crate::diagnostic::{Code, Span};
use crate::ir::{
    Arg, Body, Call, Clause, Effect, Expr, ExprKind, Function, FunctionKind, IntType, Local, Name, OPERATION_PREFIX,
    Origin, Param, Passing, Spelling, Summary, Type,
};
use crate::syntax::ast;

/// An effect as a function.
struct Outline {
    params: Vec<(Ustr, Type)>,
    /// How many of those a condition is about.
    required: usize,
    /// The effect and its ancestors, each with its parameters and its `where` for a contract.
    conditions: Vec<(Name, ast::Function)>,
}

fn outline(environment: &Environment, effect: Name, uses: &mut Uses) -> Outcome<Outline> {
    let mut outline = Outline { params: Vec::new(), required: 0, conditions: Vec::new() };
    let lineage = environment.effect_lineage(effect)?;
    for &(name, item) in &lineage {
        if let Some(param) = item.params.iter().find(|param| param.mode == ast::ParamMode::RefMut) {
            return fail(Code::Effect, param.span, "an effect cannot change its arguments");
        }
        let mut types = item.params.iter().flat_map(|param| &param.ty);
        let is_refined = types.any(|ty| !environment.refinement(name.module, &[], ty).is_empty());
        let has_condition = is_refined || !item.conditions.is_empty();
        if name != effect && !has_condition {
            continue;
        }
        let written = ast::Function {
            kind: ast::FunctionKind::Atom,
            trusted: None,
            name: item.name,
            generics: Vec::new(),
            params: item.params.clone(),
            result: None,
            result_name: None,
            signature: item.name.span,
            contract: ast::Contract { requires: item.conditions.clone(), ..Default::default() },
            body: ast::Body::Absent,
        };
        let params =
            signature::declare(environment, name, &[], &written, Default::default(), &mut uses.mentions)?.params;
        if outline.params.iter().zip(&params).any(|((_, ty), param)| *ty != param.ty) {
            let message = format!("`{effect}` is a part of `{name}`, whose condition is about other parameters");
            return advise(Code::Effect, lineage[0].1.name.span, message, format!("start with those of `{name}`"));
        }
        outline.required = outline.required.max(if has_condition { params.len() } else { 0 });
        outline.params.extend(params.into_iter().skip(outline.params.len()).map(|param| (param.name, param.ty)));
        outline.conditions.push((name, written));
    }
    Ok(outline)
}

fn boundary(
    environment: &Environment,
    outline: &Outline,
    (name, result): (Name, &Type),
    uses: &mut Uses,
) -> Outcome<Function> {
    let (effect, own) = &outline.conditions[0];
    let mut lowerer = Lowerer::new(environment, effect.module, own.name.span);
    (lowerer.spelling, lowerer.parameters) = (Spelling::Mumei, outline.params.len());
    let locals =
        outline.params.iter().map(|(name, ty)| lowerer.declare(Some(*name), (ty.clone(), None), Access::Fixed));
    let params = locals.map(|local| Param { local, passing: Passing::Value }).collect();
    let (result, mut requires) = (lowerer.declare_result(result), Vec::<Clause>::new());
    for (declared, written) in &outline.conditions {
        (lowerer.module, lowerer.name) = (declared.module, *declared);
        lowerer.scope =
            (0..).zip(&written.params).map(|(position, param)| (param.name.name, Local(position))).collect();
        let last = requires.last().map_or(0, |last| last.number);
        let own = lowerer.preconditions(written)?.into_iter();
        requires.extend(own.map(|clause| Clause { number: clause.number.saturating_add(last), ..clause }));
    }
    uses.merge(std::mem::take(&mut lowerer.uses));
    let (body, effects) =
        (Body::Boundary { path: format!("{OPERATION_PREFIX}{name}") }, vec![Effect::declared(*effect)]);
    let summary = Summary { allowed: effects.clone(), ..Summary::default() };
    let function = lowerer.finish(name, FunctionKind::Code, result, body);
    Ok(Function { origin: Origin::Generated, params, requires, effects, summary, ..function })
}

/// Checks an effect's parameters and its `where`.
pub fn effect_condition(environment: &Environment, effect: Name) -> Outcome<Uses> {
    let mut uses = Uses::default();
    let outline = outline(environment, effect, &mut uses)?;
    boundary(environment, &outline, (effect, &Type::unit()), &mut uses).map(|_| uses)
}

impl Lowerer<'_> {
    /// The operation gives a number, a truth or a text if its context wants one, and else an `i64`.
    pub(super) fn perform(&mut self, written: &ast::Perform, want: Option<&Type>, span: Span) -> Outcome<Expr> {
        if !self.in_code() {
            return fail(Code::Effect, span, "only code can perform an effect");
        }
        let environment = self.environment;
        let effect = environment.declared_effect(self.module, &written.effect.segments)?;
        self.uses.mentions.push((effect, written.effect.span));
        let absent = |_| Box::new(Failure::Absent(effect, written.effect.span));
        let (mut outline, given) = (outline(environment, effect, &mut self.uses).map_err(absent)?, written.args.len());
        if given < outline.required {
            let message = format!("`{effect}` takes {}, but has {given}", counted(outline.required, "argument"));
            return advise(Code::Type, span, message, "its `where` is about them");
        }
        outline.params.truncate(given);
        let mut args = Vec::new();
        for (position, arg) in written.args.iter().enumerate() {
            let value = self.expr(arg, outline.params.get(position).map(|(_, ty)| ty))?;
            let ty = self.types.known(&value.ty);
            if self.types.is_final() && is_generic(&ty) {
                let help = "give one of a known type";
                return advise(Code::Type, arg.span, "a generic value cannot be given to an effect", help);
            }
            outline.params.extend((position >= outline.params.len()).then(|| (format!("_{position}").into(), ty)));
            args.push(Arg::Value(value));
        }
        let result = match want {
            Some(ty @ (Type::Int(_) | Type::Bool | Type::Str)) => ty.clone(),
            Some(ty) if ty.is_unit() => Type::unit(),
            _ => Type::Int(IntType::I64),
        };
        let types: Vec<&Type> = outline.params.iter().map(|(_, ty)| ty).collect();
        let name = Name {
            module: format!("{} {types:?} {result:?}", effect.module).into(),
            item: format!("{effect}.{}", written.operation.name).into(),
        };
        let call = Call { callee: name, type_args: Vec::new(), evidence: Vec::new(), args };
        let call = self.written(ExprKind::Call(call.into()), result.clone(), span);
        if self.types.is_final() {
            let made = boundary(environment, &outline, (name, &result), &mut self.uses).map_err(absent)?;
            self.uses.generated.push(Arc::new(made));
        }
        self.operation_step(effect, written.operation, call)
    }
}
