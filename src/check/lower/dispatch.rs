//! Calls of methods, and the evidence that a call meets its callee's bounds.

use super::Lowerer;
use crate::check::failure::{Outcome, advise};
use crate::check::infer::Context;
use crate::check::infer::evidence::Unmet;
use crate::check::infer::methods::Receiving;
use crate::check::resolve::signature::Signature;
use crate::check::resolve::types::type_name;
use crate::diagnostic::{Code, Span};
use crate::ir::{Arg, BinaryOp, Call, Evidence, Expr, ExprKind, ImplId, IntType, Name, Type};
use crate::syntax::ast;

impl<'a> Lowerer<'a> {
    pub(super) fn context(&self) -> Context<'a, '_> {
        let (environment, modules) = (self.environment, [self.module, self.name.module]);
        let within = self.owner.within.map(|name| environment.implementation(name));
        Context { environment, modules, bounds: &self.owner.bounds, within }
    }

    pub(super) fn bare_method(&self, path: &ast::Path, is_undefined: bool) -> Outcome<Option<Name>> {
        let ([name], false) = (&path.segments[..], self.in_rust()) else { return Ok(None) };
        let name = *name;
        self.context().bare_method((self.owner.role, self.in_code()), name, is_undefined)
    }

    pub(super) fn receiving<'t>(&self, ty: &'t Type) -> Receiving<'t> {
        match self.types.is_unknown(ty) {
            true if self.types.is_wholly_unknown(ty) => Receiving::Anything,
            true => Receiving::SomeInteger,
            false => Receiving::Known(ty),
        }
    }

    /// `receiver.method(args)`, if an `impl` or a trait gives it. Either way the receiver is lowered only once.
    pub(super) fn declared_method(
        &mut self,
        receiver: &ast::Expr,
        method: ast::Ident,
        args: &[ast::Expr],
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        if let Some(claim) = self.contract_of_value(receiver, method.name.as_str(), args, span)? {
            return Ok(claim);
        }
        let is_ghost = self.in_code() && self.root_of(receiver).is_some_and(|root| self.locals[root.index()].ghost);
        if !is_ghost && let Some(result) = self.generic_method(receiver, method, args, want, span)? {
            return Ok(result);
        }
        if is_ghost || !self.context().has_member(method) {
            return self.method(receiver, method, args, span);
        }
        if want.is_some_and(Type::is_unit) && self.is_built_in_change(receiver, method) {
            return self.in_place(receiver, method, args, true, span);
        }
        let value = self.expr(receiver, None)?;
        let ty = self.types.known(&value.ty);
        let receiving = self.receiving(&ty);
        let function =
            self.method_named((receiving, self.width(&value)), method, receiving.has_built_in(&method.name))?;
        let function = function.filter(|function| !self.prefers_spec_method(&ty, method, *function));
        let function = function.and_then(|function| self.instead_of(function, &ty));
        self.receiver = Some((receiver.span, value));
        let result = match function {
            Some(function) => {
                let params = &self.signature(function, method.span)?.params;
                let lends = params.first().is_some_and(|first| first.passing.is_mutable());
                let kind = ast::ExprKind::Unary { op: ast::UnaryOp::RefMut, operand: receiver.clone().into() };
                let first = if lends { ast::Expr { kind, span: receiver.span } } else { receiver.clone() };
                let args = [vec![first], self.listed_arguments(function, args)].concat();
                let path = self.method_path(method);
                self.call_function(function, &path, &args, want, span)
            }
            None => self.method(receiver, method, args, span),
        };
        self.receiver = None;
        result
    }

    /// `a < b` is `!leq(b, a)`, since an order is total.
    pub(super) fn by_method(
        &mut self,
        method: Name,
        op: BinaryOp,
        mut left: Expr,
        right: Expr,
        span: Span,
    ) -> Outcome<Expr> {
        let (ty, mut lets) = (self.types.known(&left.ty), Vec::new());
        let mut right = self.coerce(right, &ty)?;
        if matches!(op, BinaryOp::Lt | BinaryOp::Ge) {
            self.share([&mut left, &mut right], &mut lets);
            std::mem::swap(&mut left, &mut right);
        }
        let signature = self.signature(method, span)?;
        let mut result = self.complete_call(signature, vec![ty], vec![Arg::Value(left), Arg::Value(right)], span)?;
        if matches!(op, BinaryOp::Lt | BinaryOp::Gt) {
            result = self.node(ExprKind::Not(result.into()), Type::Bool, span);
        }
        Ok(self.after(lets, result, span))
    }

    /// A contract's integer has no type of its own, but a bound needs one: that of the argument in code, or `i64`.
    pub(super) fn fit_bounds(&self, signature: &Signature, type_args: &mut [Type], args: &[Arg]) {
        for bound in signature.owner.bounds.iter().filter(|_| !self.in_rust()) {
            let (Type::Param(position), Some(of)) = (bound.subject(), bound.of_trait()) else { continue };
            let own = &type_args[usize::from(*position)];
            if self.environment.impls_of(self.name.module, of).any(|its| its.target == *own) {
                continue;
            }
            if matches!(type_args[usize::from(*position)], Type::Exact | Type::Natural) {
                let widths = signature.params.iter().zip(args).filter_map(|(param, arg)| match arg {
                    Arg::Value(value) if param.ty == Type::Param(*position) => self.width(value),
                    _ => None,
                });
                type_args[usize::from(*position)] = Type::Int(
                    widths.into_iter().find(|int| int.bits.is_power_of_two() || int.is_char()).unwrap_or(IntType::I64),
                );
            }
        }
    }

    /// Gives a call its evidence.
    pub(super) fn resolve_call(&mut self, call: &mut Call, callee: &Signature, span: Span) -> Outcome<()> {
        if callee.owner.bounds.is_empty() || self.drafting.is_some() {
            return Ok(());
        }
        match self.context().evidence(&callee.owner.bounds, &call.type_args) {
            Ok(evidence) => call.evidence = evidence,
            Err(unmet) => return self.unmet(unmet, span),
        }
        self.follow_evidence(call, span)
    }

    /// Sends a call of a trait's method to the impl that its evidence names, and notes the impls that it hands over.
    pub(super) fn follow_evidence(&mut self, call: &mut Call, span: Span) -> Outcome<()> {
        let environment = self.environment;
        match call.evidence.first().filter(|_| environment.declarer(call.callee).is_some()).cloned() {
            Some(Evidence::Impl(ImplId::Declared(name), types, inner)) => {
                environment.require(name, span)?;
                self.uses.mentions.push((name, span));
                let given = (&call.type_args[..], &call.evidence[..]);
                let own = environment.implementation(name).instance(call.callee, given, (&types, &inner));
                let own = own.expect("an impl is whole");
                self.signature(own.name, span)?;
                (call.callee, call.type_args, call.evidence) = (own.name, own.type_args, own.evidence);
            }
            Some(_) if environment.is_particular(call.callee) => {
                let message = format!("the contract of `{}` has a meaning only for particular types", call.callee);
                let help = "call it on such a type, or state its contract with the trait's methods";
                return advise(Code::Type, span, message, help);
            }
            _ => {}
        }
        // A spec function assumes no law itself, but the methods that it is handed assume those of their own bounds.
        let is_spec = environment.get_signature(call.callee).is_some_and(Signature::is_spec);
        for (depth, (id, ..)) in call.evidence.iter().flat_map(|evidence| evidence.impls().enumerate()) {
            let assumes_laws = !is_spec || depth > 0;
            let ImplId::Declared(name) = id else { continue };
            environment.require(name, span)?;
            let handed = environment.implementation(name);
            let members = handed.methods.iter().map(|(_, own)| own).chain(handed.laws.iter().filter(|_| assumes_laws));
            self.uses.mentions.extend([&name].into_iter().chain(members).map(|name| (*name, span)));
        }
        Ok(())
    }

    fn unmet<T>(&self, Unmet(of, inputs, reason): Unmet, span: Span) -> Outcome<T> {
        let names: Vec<String> = inputs.iter().map(|ty| type_name(ty, &self.type_params, self.spelling)).collect();
        if let (Some(Type::Param(_)), Some(_)) = (inputs.first(), self.subject) {
            let message = format!("a type's invariant cannot use the methods of `{}`", names[0]);
            return advise(
                Code::Type,
                span,
                message,
                "state this in the contracts of the functions that take the type",
            );
        }
        let place = (&self.type_params[..], span);
        Err(self.environment.unmet_by(self.module, (of, &names, inputs.first()), reason, place).into())
    }
}
