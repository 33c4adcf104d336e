//! Parameters that are functions: the contract that each has, and what passing a function for one asks.

use std::sync::Arc;

use super::function_values::{Callable, Source};
use super::members::Generic;
use super::{Access, Lowerer, Uses};
use crate::check::failure::{Outcome, advise, fail};
use crate::check::resolve::function_types::{FunctionType, signature_text, written_function};
use crate::check::resolve::signature::Signature;
use crate::diagnostic::{Code, Span};
use crate::ir::{
    Body, Effect, EffectKind, Expr, Forward, Function, FunctionKind, Local, Origin, Param, Passed, Passing, Site,
    Summary, Type,
};
use crate::syntax::ast;

/// Each effect parameter that a call gives a value, with that value.
pub type EffectArguments = Vec<(Effect, Vec<Effect>)>;

/// In Rust even an `Fn` may give two results for one argument.
fn is_pure(owner: &Signature, declared: &FunctionType) -> bool {
    owner.spelling != crate::ir::Spelling::Rust
        && declared.effects.iter().all(|effect| effect.kind == EffectKind::Alloc)
}

impl Lowerer<'_> {
    pub(super) fn declare_callables(&mut self, signature: &Signature, written: &ast::Function) {
        for (param, written) in signature.params.iter().zip(&written.params) {
            let Some(FunctionType { params, result, contract, .. }) = param.function.clone() else { continue };
            let source = Source::Parameter(contract, Vec::new());
            let is_pure = param.function.as_ref().is_some_and(|declared| is_pure(signature, declared));
            self.callables.insert(written.span, Callable { ty: param.ty.clone(), params, result, is_pure, source });
        }
    }

    /// Makes the abstract function of each such parameter, from its `contract(f)` clauses.
    pub(super) fn parameter_contracts(&mut self, signature: &Signature, written: &ast::Function) -> Outcome<()> {
        for clause in &written.contract.of_params {
            if !signature.params.iter().any(|param| param.name == clause.param.name && param.function.is_some()) {
                let message =
                    format!("`{}` has no parameter `{}` that is a function", signature.name, clause.param.name);
                return fail(Code::Contract, clause.param.span, message);
            }
        }
        let is_steady = |local: &Local| {
            let param = &signature.params[local.index()];
            param.function.is_none() && !param.passing.is_mutable()
        };
        let others: Vec<Local> = (0..signature.params.len() as u32).map(Local).filter(is_steady).collect();
        for (position, param) in (0..).zip(&signature.params) {
            let Some(declared) = &param.function else { continue };
            let (offered, _) = self.forward(signature, written, Local(position), others.clone())?;
            let first_extra = 1 + declared.params.len() as u32;
            let mentioned = (first_extra..)
                .zip(&others)
                .filter(|(at, _)| offered.contract().any(|clause| clause.mentions(Local(*at))));
            let extras: Vec<Local> = mentioned.map(|(_, local)| *local).collect();
            // The contract is about their values on entry.
            extras.iter().for_each(|local| self.usages[local.index()].access = Access::Fixed);
            let (forward, uses) = self.forward(signature, written, Local(position), extras.clone())?;
            self.callables[&written.params[position as usize].span].source = Source::Parameter(forward.name, extras);
            self.ties.parameters.push(forward.name);

            self.uses.merge(uses);
            self.uses.generated.push(Arc::new(forward));
        }
        Ok(())
    }

    fn forward(
        &self,
        signature: &Signature,
        written: &ast::Function,
        param: Local,
        extras: Vec<Local>,
    ) -> Outcome<(Function, Uses)> {
        let (own, declared) = (&written.params[param.index()], signature.params[param.index()].function.as_ref());
        let (Some(declared), Some((types, result_type, _))) = (declared, own.ty.as_ref().and_then(written_function))
        else {
            unreachable!("the parameter is a function")
        };
        let mut this = Lowerer::new(self.environment, self.module, own.name.span);
        (this.spelling, this.type_params, this.owner) = (self.spelling, self.type_params.clone(), self.owner.clone());
        this.parameters = 1 + types.len() + extras.len();
        this.declare(None, (Type::Param(declared.slot), None), Access::Fixed);
        let arguments: Vec<Local> =
            declared.params.iter().map(|ty| this.declare(None, (ty.clone(), None), Access::Fixed)).collect();
        for extra in extras.iter().map(|local| &signature.params[local.index()]) {
            this.declare(Some(extra.name), (extra.ty.clone(), None), Access::Fixed);
        }
        for (position, local) in arguments.iter().enumerate() {
            let names =
                [format!("arg{position}")].into_iter().chain(["x", "y"].get(position).map(|short| short.to_string()));
            this.scope.extend(names.map(|name| (name.into(), *local)));
            this.locals[local.index()].name = this.scope.last().map(|(name, _)| *name);
        }
        let result = this.declare(None, (declared.result.clone(), None), Access::Fixed);
        let clauses = || written.contract.of_params.iter().filter(|clause| clause.param.name == own.name.name);
        let mut requires = Vec::new();
        for (local, ty) in arguments.iter().zip(types) {
            requires.extend(this.refining(&this.refinement(Some(ty)), *local, false, ty.span)?);
        }
        requires.extend(this.clauses(&clauses().flat_map(|clause| clause.requires.clone()).collect::<Vec<_>>())?);
        let mut ensures =
            this.refining(&this.refinement(result_type), result, false, result_type.map_or(own.span, |ty| ty.span))?;
        this.scope.push(("result".into(), result));
        ensures.extend(this.clauses(&clauses().flat_map(|clause| clause.ensures.clone()).collect::<Vec<_>>())?);

        let params =
            (0..this.parameters as u32).map(|local| Param { local: Local(local), passing: Passing::Value }).collect();
        this.ties.forward = Some(Forward { param, slot: declared.slot, arity: arguments.len(), extras });
        let summary = Summary { allowed: declared.allowed.clone(), ..Summary::default() };
        let (kind, uses) = (
            if is_pure(signature, declared) { FunctionKind::Mathematical } else { FunctionKind::Code },
            std::mem::take(&mut this.uses),
        );
        let function = this.finish(declared.contract, kind, result, Body::Abstract);
        Ok((
            Function {
                origin: Origin::Generated,
                params,
                requires,
                ensures,
                effects: declared.effects.clone(),
                summary,
                ..function
            },
            uses,
        ))
    }

    /// A type for each of a callee's type parameters, and the effects that are written among them.
    pub(super) fn generic_arguments(
        &mut self,
        signature: &Signature,
        path: &ast::Path,
    ) -> Outcome<(Vec<Type>, EffectArguments)> {
        let (mut given, mut effects) = (vec![None; signature.type_params.len()], Vec::new());
        for (parameter, written) in self.parameters_given(signature, path)?.into_iter().zip(path.own_args()) {
            match parameter {
                Generic::Effect(parameter) => effects.push((parameter, self.effect_argument(written)?)),
                Generic::Type(slot) => given[slot] = Some(self.read_type(written)?),
            }
        }
        let own = self.qualifier_arguments(signature, path, &mut given)?;
        // A function value brings its own type.
        let written = given.len() - signature.params.iter().filter(|param| param.function.is_some()).count();
        let mut types = Vec::new();
        for (slot, given) in given.into_iter().enumerate() {
            types.push(match given {
                None if slot < written => self.unknown(path.span, slot + 1)?,
                given => given.unwrap_or_else(Type::unit),
            });
        }
        if let Some((own, target)) = own.zip(signature.owner.own.as_ref().map(|target| target.substitute(&types)))
            && !self.unify(&own, &target)
        {
            return Err(self.mismatch(path.span, &target, &own).into());
        }
        Ok((types, effects))
    }

    fn effect_argument(&mut self, written: &ast::Type) -> Outcome<Vec<Effect>> {
        let ast::TypeKind::Named(path) = &written.kind else {
            return advise(Code::Effect, written.span, "expected an effect", "name one, or leave the arguments out");
        };
        let (name, module) = (path.last(), path.segments.iter().rev().nth(1).copied());
        let own = self.environment.get_signature(self.name).into_iter().flat_map(|own| own.generics.iter().flatten());
        if let Some(parameter) =
            own.copied().find(|own| module.is_none() && *own == Effect::parameter(self.name, name.name))
        {
            return Ok(vec![parameter]);
        }
        let entry = ast::Effect { denied: false, module, name, arg: None, span: written.span };
        let entries = Some(&entry).filter(|_| name.name != "pure");
        Ok(self.environment.row(self.module, entries, &mut self.uses.mentions)?.allowed)
    }

    pub(super) fn function_argument(
        &mut self,
        declared: &FunctionType,
        type_args: &[Type],
        written: &ast::Expr,
    ) -> Outcome<Expr> {
        if self.in_closure {
            return advise(
                Code::Type,
                written.span,
                "a closure cannot pass a function on",
                "move its body to a function of its own",
            );
        }
        let params: Vec<Type> = declared.params.iter().map(|ty| ty.substitute(type_args)).collect();
        let result = declared.result.substitute(type_args);
        let value = self.function_value(written, Some((&params, &result)), written.span)?;
        let given = self.callable(&value.ty).expect("it is a function value").clone();
        let mut pairs = params.iter().zip(&given.params).chain([(&result, &given.result)]);
        if params.len() != given.params.len() || !pairs.all(|(wanted, given)| self.unify(wanted, given)) {
            let [wanted, found] = [(&params, &result), (&given.params, &given.result)].map(|(params, result)| {
                let params: Vec<Type> = params.iter().map(|ty| self.types.known(ty)).collect();
                signature_text(&params, &self.types.known(result), &self.type_params, self.spelling)
            });
            return fail(Code::Type, written.span, format!("expected `{wanted}`, found `{found}`"));
        }

        Ok(value)
    }

    /// Gives a call the goals of the functions that it passes, each with its span.
    pub(super) fn note_passed(
        &mut self,
        (call, callee): (Site, &Signature),
        passed: Vec<(&FunctionType, Type, Span)>,
        effect_args: EffectArguments,
    ) {
        for (declared, ty, span) in passed {
            let (ty, [admits, keeps]) = (self.types.known(&ty), [(); 2].map(|()| self.site(span)));
            let named = effect_args.iter().filter(|(parameter, _)| declared.effects.contains(parameter));
            let named_effects =
                (!effect_args.is_empty()).then(|| named.flat_map(|(_, effects)| effects.clone()).collect());
            let denied = self.environment.conflicting(&callee.summary.denied);
            self.ties.passed.push(Passed {
                call,
                contract: declared.contract,
                ty,
                admits,
                keeps,
                named_effects,
                denied,
            });
        }
    }
}
