//! Calls of methods, and the evidence that a call meets its callee's bounds.

use super::Lowerer;
use crate::check::failure::{Outcome, advise, fail};
use crate::check::infer::Context;
use crate::check::infer::evidence::{Reason, Unmet};
use crate::check::infer::methods::Receiving;
use crate::check::resolve::names::{Definition, Meaning, Namespace};
use crate::check::resolve::signature::Signature;
use crate::diagnostic::{Code, Span};
use crate::ir::{Arg, BinaryOp, Bound, Call, Evidence, Expr, ExprKind, ImplId, IntType, Name, Type};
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

    fn receiving<'t>(&self, ty: &'t Type) -> Receiving<'t> {
        match self.types.is_unknown(ty) {
            true if self.types.is_wholly_unknown(ty) => Receiving::Anything,
            true => Receiving::SomeInteger,
            false => Receiving::Known(ty),
        }
    }

    /// What `Type::name` or `Trait::name` means, with a path whose arguments are that function's.
    pub(super) fn qualified_method(&mut self, path: &ast::Path) -> Outcome<Option<(Name, ast::Path)>> {
        let (name, environment) = (path.last(), self.environment);
        if path.segments.len() < 2 || !self.context().has_member(name) {
            return Ok(None);
        }
        let owner = ast::Path { segments: path.segments[..path.segments.len() - 1].to_vec(), ..path.clone() };
        let written = ast::Type { kind: ast::TypeKind::Named(owner.clone()), span: owner.last().span };
        let is_param = self.type_params.contains(&owner.segments[0].name);
        let ty = match environment.resolve(self.module, &owner.segments, Namespace::Types)?.filter(|_| !is_param) {
            Some(Meaning::Item(of, Definition::Trait)) => {
                let mut methods = environment.methods_named(of.module, name.name);
                let found = methods.find(|(_, declarer)| environment.lineage(of).contains(declarer));
                return Ok(found.map(|(method, _)| (method, path.clone())));
            }
            Some(Meaning::Item(data, Definition::Data { arity })) if path.args.is_empty() => {
                Type::Data(data, vec![Type::unit(); arity].into())
            }
            _ if let Ok(ty) = self.read_type(&written) => ty,
            _ if let Some(ty) = self.with_any_arguments(&owner) => ty,
            _ => return Ok(None),
        };
        let is_built_in = match ty {
            Type::Data(data, _) => {
                data.is_mark() && name.name == "new" || environment.variant(self.module, data, name).is_ok()
            }
            _ => super::construct::ASSOCIATED.contains(&format!("{}::{}", owner.last().name, name.name).as_str()),
        };
        let function = self.method_named((self.receiving(&ty), None), name, is_built_in)?;
        let is_declared = function.is_some_and(|function| environment.declarer(function).is_some());
        let args = if is_declared { vec![written] } else { path.args.clone() };
        Ok(function.map(|function| (function, ast::Path { args, ..path.clone() })))
    }

    /// Some instance of a generic type that is named without arguments, as in `Vec::with_capacity`.
    fn with_any_arguments(&mut self, owner: &ast::Path) -> Option<Type> {
        let (span, unit) = (owner.span, ast::TypeKind::Tuple(Vec::new()));
        (1..=2).filter(|_| owner.args.is_empty()).find_map(|arity| {
            let path = ast::Path { args: vec![ast::Type { kind: unit.clone(), span }; arity], ..owner.clone() };
            self.read_type(&ast::Type { kind: ast::TypeKind::Named(path), span }).ok()
        })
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
        let is_ghost = self.in_code() && self.root_of(receiver).is_some_and(|root| self.locals[root.index()].ghost);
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
        self.receiver = Some((receiver.span, value));
        let result = match function {
            Some(function) => {
                let params = &self.signature(function, method.span)?.params;
                let lends = params.first().is_some_and(|first| first.passing.is_mutable());
                let kind = ast::ExprKind::Unary { op: ast::UnaryOp::RefMut, operand: receiver.clone().into() };
                let first = if lends { ast::Expr { kind, span: receiver.span } } else { receiver.clone() };
                let args = [vec![first], self.listed_arguments(function, args)].concat();
                self.call_function(function, &method.into(), &args, want, span)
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
        for Bound { param: position, .. } in &signature.owner.bounds {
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
                let method = environment.implementation(name).method(call.callee).expect("an impl is whole");
                self.signature(method, span)?;
                (call.callee, call.type_args, call.evidence) = (method, types.to_vec(), inner.to_vec());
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

    fn unmet<T>(&self, Unmet(of, reason): Unmet, span: Span) -> Outcome<T> {
        let (message, help) = match reason {
            Reason::NoImpl(ty) => {
                let name = self.describe(&ty);
                let help =
                    format!("write `impl {of} for {} {{ … }}`, or import the file that has it", name.trim_matches('`'));
                (format!("{name} does not implement `{of}`"), help)
            }
            Reason::Unbounded(param) => match self.type_params[usize::from(param)] {
                name if self.subject.is_some() => (
                    format!("a type's invariant cannot use the methods of `{name}`"),
                    "state this in the contracts of the functions that take the type".into(),
                ),
                name => (format!("`{name}` need not implement `{of}`"), format!("declare it as `{name}: {of}`")),
            },
            Reason::Ambiguous(ty, [first, second]) => (
                format!(
                    "both \"{}\" and \"{}\" implement `{of}` for {}",
                    first.module,
                    second.module,
                    self.describe(&ty)
                ),
                "keep one of the two, and import it where the other was".into(),
            ),
            Reason::Incoherent(ty) => (
                format!("{} would need two impls of `{of}`", self.describe(&ty)),
                format!("write its impls where all of them see the same one of `{of}`"),
            ),
            Reason::Endless => {
                return fail(
                    Code::Limit,
                    span,
                    format!("finding out whether this type implements `{of}` does not end"),
                );
            }
        };
        advise(Code::Type, span, message, help)
    }
}
