//! `perform`, as a call of a boundary made for the operation, whose precondition is the effect's `where`.

use std::sync::Arc;

use super::{Lowerer, Uses};
use crate::check::environment::Environment;
use crate::check::failure::{Outcome, advise, counted, fail};
use crate::check::signature::{self, Parameter, Signature, Trust};
use crate::check::types::is_generic;
use crate::diagnostic::{Code, Span};
use crate::ir::{Arg, Call, Effect, Expr, ExprKind, Function, IntType, Name, OPERATION_PREFIX, Origin, Passing, Type};
use crate::syntax::ast;

/// The effect as a function: its parameters, and its `where` for a contract.
fn outline(environment: &Environment, effect: Name, uses: &mut Uses) -> Outcome<(Signature, ast::Function)> {
    let item = &environment.effects.items[&effect];
    if let Some(param) = item.params.iter().find(|param| param.mode == ast::ParamMode::RefMut) {
        return fail(Code::Effect, param.span, "an effect cannot change its arguments");
    }
    let written = ast::Function {
        kind: ast::FunctionKind::Atom,
        trusted: None,
        name: item.name,
        generics: Vec::new(),
        params: item.params.clone(),
        result: None,
        signature: item.name.span,
        contract: ast::Contract { requires: item.conditions.clone(), ..Default::default() },
        body: ast::Body::Absent,
    };
    let mut signature = signature::declare(environment, effect, &[], &written, Default::default(), &mut uses.mentions)?;
    signature.params.iter_mut().for_each(|param| param.passing = Passing::Value);
    signature.effects = vec![Effect::declared(effect)];
    Ok((signature, written))
}

fn boundary(
    environment: &Environment,
    (signature, written): (Signature, ast::Function),
    (path, result): (String, Type),
    uses: &mut Uses,
) -> Outcome<Function> {
    let signature = Signature { result: Some(result), trust: Trust::Boundary(path), ..signature };
    let mut lowered = super::function(environment, &signature, &written, Origin::Generated);
    uses.merge(lowered.interface);
    lowered.function.ok_or_else(|| lowered.failures.remove(0).into())
}

/// Checks an effect's parameters and its `where`.
pub fn effect_condition(environment: &Environment, effect: Name) -> Outcome<Uses> {
    let mut uses = Uses::default();
    let outline = outline(environment, effect, &mut uses)?;
    boundary(environment, outline, (String::new(), Type::unit()), &mut uses).map(|_| uses)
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
        let absent = |_| Box::new(crate::check::failure::Failure::Absent(effect, written.effect.span));
        let (mut signature, function) = outline(environment, effect, &mut self.uses).map_err(absent)?;
        let (declared, given) = (signature.params.len(), written.args.len());
        if given < declared && !function.contract.requires.is_empty() {
            let message = format!("`{effect}` takes {}, but has {given}", counted(declared, "argument"));
            return advise(Code::Type, span, message, "its `where` is about them");
        }
        signature.params.truncate(given);
        let mut args = Vec::new();
        for (position, arg) in written.args.iter().enumerate() {
            let value = self.expr(arg, signature.params.get(position).map(|param| &param.ty))?;
            self.require_outward(&value)?;
            if position >= declared {
                let (name, ty) = (format!("_{position}").into(), self.known(&value.ty));
                let passing = Passing::Value;
                signature.params.push(Parameter {
                    name,
                    span: arg.span,
                    ty,
                    passing,
                    assignable: false,
                    lent_if_stored: false,
                    function: None,
                });
            }
            args.push(Arg::Value(value));
        }
        let result = match want {
            Some(ty @ (Type::Int(_) | Type::Bool | Type::Str)) => ty.clone(),
            Some(ty) if ty.is_unit() => Type::unit(),
            _ => Type::Int(IntType::I64),
        };
        let types: Vec<&Type> = signature.params.iter().map(|param| &param.ty).collect();
        let name = Name {
            module: format!("{} {types:?} {result:?}", effect.module).into(),
            item: format!("{effect}.{}", written.operation.name).into(),
        };
        let call = Call { callee: name, type_args: Vec::new(), evidence: Vec::new(), args };
        let call = self.written(ExprKind::Call(call.into()), result.clone(), span);
        if self.is_final() {
            let path = format!("{OPERATION_PREFIX}{name}");
            let made = boundary(environment, (signature, function), (path, result), &mut self.uses).map_err(absent)?;
            self.uses.generated.push(Arc::new(Function { name, ..made }));
            self.uses.performed.push((Effect::declared(effect), call.site));
        }
        self.operation_step(effect, written.operation, call)
    }

    fn require_outward(&self, value: &Expr) -> Outcome<()> {
        let (ty, span) = (self.known(&value.ty), self.span(value));
        if let Some(mark) = self.environment.find_data(&ty, super::marks::is_mark) {
            return fail(Code::Type, span, format!("a `{mark}` value cannot be given to an effect"));
        }
        if self.is_final() && is_generic(&ty) {
            return advise(
                Code::Type,
                span,
                "a generic value cannot be given to an effect",
                "give one of a known type",
            );
        }
        Ok(())
    }
}
