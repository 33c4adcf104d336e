//! Methods: which function a name means, which `impl` a type has, and what a use of it then relies on.

use super::Lowerer;
use crate::check::environment::{Definition, Meaning, Namespace};
use crate::check::failure::{Outcome, advise, fail};
use crate::check::infer::evidence::{Selector, Unmet};
use crate::check::signature::Signature;
use crate::check::traits::{PRELUDE_TRAITS, Role};
use crate::check::types::is_generic;
use crate::diagnostic::{Code, Span};
use crate::ir::{
    Arg, BinaryOp, Bound, Call, Evidence, Expr, ExprKind, Impl, ImplId, IntType, Name, Reliance, Site, Type,
};
use crate::syntax::ast;
use crate::threads::with_stack;

/// Each `impl` may need others, for its type's arguments.
const MAX_IMPLS: u32 = 1000;

impl<'a> Lowerer<'a> {
    fn has_bound(&self, position: u16, wanted: Name) -> bool {
        self.owner.bounds.contains(&Bound::by_trait(position, wanted))
    }

    /// The one of `found`, each a method and its trait.
    fn only_method(&self, found: Vec<(Name, Name)>, name: ast::Ident) -> Outcome<Option<Name>> {
        match found[..] {
            [] => Ok(None),
            [(only, _)] => Ok(Some(only)),
            [(first, one), (second, other), ..] => {
                let message = format!("both `{one}` and `{other}` have a method `{}`", name.name);
                advise(Code::Name, name.span, message, format!("write `{first}(…)` or `{second}(…)`"))
            }
        }
    }

    /// The method that a bare name means, where nothing else does; in a trait's text, its own come first.
    pub(super) fn bare_method(&self, path: &ast::Path, is_undefined: bool) -> Outcome<Option<Name>> {
        let ([name], traits) = (&path.segments[..], &self.environment.traits) else { return Ok(None) };
        let among = |test: &dyn Fn(Name) -> bool| -> Vec<_> {
            traits.methods_named(name.name).filter(|(_, of)| test(*of)).collect()
        };
        let is_own = |of| self.owner.role.of_trait().is_some_and(|own| traits.lineage(own).contains(&of));
        let is_bound = |of| self.owner.bounds.iter().any(|bound| bound.of_trait() == Some(of));
        let is_seen = |of| self.environment.sees_trait(self.module, of);
        let tiers: [&dyn Fn(Name) -> bool; 4] =
            [&is_own, &is_bound, &|of| is_seen(of) && of.module != PRELUDE_TRAITS, &is_seen];
        // `len(x)` is `x.len()`, which goes by the type of `x`.
        let open = if name.name == "len" {
            0
        } else if is_undefined {
            tiers.len()
        } else {
            usize::from(self.owner.role.text_of().is_some())
        };
        let found = tiers[..open].iter().map(|test| among(*test)).find(|found| !found.is_empty());
        self.only_method(found.unwrap_or_default(), *name)
    }

    /// The function that values of `ty` have by that name.
    fn method_of(&self, ty: &Type, name: ast::Ident) -> Outcome<Option<Name>> {
        let (traits, is_number) = (&self.environment.traits, self.is_unknown(ty) && !self.is_wholly_unknown(ty));
        let suits = |target: &Type| {
            target.has_head_of(ty) || target.is_integer() && (is_number || matches!(ty, Type::Exact | Type::Natural))
        };
        let inherent = || traits.inherent.get(&name.name).into_iter().flatten();
        let exact = ty.select(inherent().map(|(target, function)| (*function, target))).map(|(function, _)| function);
        if let Some(function) =
            exact.or_else(|| inherent().find(|(target, _)| suits(target)).map(|(_, function)| *function))
        {
            return Ok(Some(function));
        }
        let has = |of: Name| match ty {
            Type::Param(position) if !self.is_unknown(ty) => self.has_bound(*position, of),
            _ => traits.impls_of(of).iter().any(|each| suits(&each.target) || matches!(each.target, Type::Param(_))),
        };
        let mut found: Vec<_> = traits.methods_named(name.name).filter(|(_, of)| has(*of)).collect();
        if found.iter().any(|(_, of)| of.module != PRELUDE_TRAITS) {
            found.retain(|(_, of)| of.module != PRELUDE_TRAITS);
        }
        self.only_method(found, name)
    }

    /// What `Type::name` or `Trait::name` means, with a path whose arguments are that function's.
    pub(super) fn qualified_method(&mut self, path: &ast::Path) -> Outcome<Option<(Name, ast::Path)>> {
        let (name, traits) = (path.last(), &self.environment.traits);
        if path.segments.len() < 2 || !traits.has_member(name.name) {
            return Ok(None);
        }
        let owner = ast::Path { segments: path.segments[..path.segments.len() - 1].to_vec(), ..path.clone() };
        let written = ast::Type { kind: ast::TypeKind::Named(owner.clone()), span: owner.last().span };
        let is_param = self.type_params.contains(&owner.segments[0].name);
        let function =
            match self.environment.resolve(self.module, &owner.segments, Namespace::Types)?.filter(|_| !is_param) {
                Some(Meaning::Item(of, Definition::Trait)) => {
                    let found =
                        traits.methods_named(name.name).find(|(_, declarer)| traits.lineage(of).contains(declarer));
                    return Ok(found.map(|(method, _)| (method, path.clone())));
                }
                Some(Meaning::Item(data, Definition::Data { arity })) if path.args.is_empty() => {
                    self.method_of(&Type::Data(data, vec![Type::unit(); arity].into()), name)?
                }
                _ => self.read_type(&written).map_or(Ok(None), |ty| self.method_of(&ty, name))?,
            };
        let args = if function.and_then(|function| traits.declarer(function)).is_some() {
            vec![written]
        } else {
            path.args.clone()
        };
        Ok(function.map(|function| (function, ast::Path { args, ..path.clone() })))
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
        if !self.environment.traits.has_member(method.name) {
            return self.method(receiver, method, args, span);
        }
        let value = self.expr(receiver, None)?;
        let function = self.method_of(&self.known(&value.ty), method)?;
        self.receiver = Some((receiver.span, value));
        let result = match function {
            Some(function) => {
                let lends = self
                    .signature(function, method.span)?
                    .params
                    .first()
                    .is_some_and(|first| first.passing.is_mutable());
                let kind = ast::ExprKind::Unary { op: ast::UnaryOp::RefMut, operand: receiver.clone().into() };
                let first = if lends { ast::Expr { kind, span: receiver.span } } else { receiver.clone() };
                self.call_function(function, &method.into(), &[&[first], args].concat(), want, span)
            }
            None => self.method(receiver, method, args, span),
        };
        self.receiver = None;
        result
    }

    /// The method behind an operator, for a type that has it from `Ord` or `Numeric`.
    pub(super) fn operator_method(&self, op: BinaryOp, ty: &Type) -> Option<Name> {
        let item = match op {
            BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge => "Ord::leq",
            BinaryOp::Add => "Numeric::add",
            BinaryOp::Sub => "Numeric::sub",
            BinaryOp::Mul => "Numeric::mul",
            _ => return None,
        };
        let (method, traits) = (Name { module: PRELUDE_TRAITS.into(), item: item.into() }, &self.environment.traits);
        let of = traits.declarer(method)?;
        let has = match ty {
            Type::Param(position) => self.has_bound(*position, of),
            Type::Data(..) => traits.select(of, ty).is_some(),
            _ => false,
        };
        has.then_some(method)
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
        let (ty, mut lets) = (self.known(&left.ty), Vec::new());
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
                type_args[usize::from(*position)] =
                    Type::Int(widths.into_iter().find(|int| int.bits <= 64).unwrap_or(IntType::I64));
            }
        }
    }

    /// Sends a call of a trait's method to its `impl` where the type is known, and checks the callee's bounds.
    pub(super) fn resolve_call(&mut self, call: &mut Call, site: Site) -> Outcome<()> {
        let (environment, span) = (self.environment, self.spans[site.0 as usize]);
        let Some(signature) = environment.signatures.get(&call.callee).filter(|_| self.drafting.is_none()) else {
            return Ok(());
        };
        let mut bounds = &signature.owner.bounds;
        let within = self.owner.within.map(|name| environment.traits.implementation(name));
        let evidence = Selector::new(environment, &self.owner.bounds, within).all(bounds, &call.type_args);
        call.evidence = match (evidence, environment.traits.declarer(call.callee)) {
            (Ok(evidence), Some(_)) => match &evidence[0] {
                Evidence::Impl(_, _, inner) => inner.to_vec(),
                Evidence::Bound(_) => evidence,
            },
            (Ok(evidence), _) => evidence,
            (Err(Unmet::Incoherent(of, ty)), _) => {
                return fail(Code::Type, span, format!("{} would need two impls of `{of}`", self.describe(&ty)));
            }
            (Err(_), _) => Vec::new(),
        };
        match environment.traits.declarer(call.callee) {
            Some(of)
                if !matches!(call.type_args[0], Type::Param(_)) || self.own_impl(of, &call.type_args[0]).is_some() =>
            {
                let (found, type_args) = self.impl_for(of, &call.type_args[0], span)?;
                if self.own_impl(of, &call.type_args[0]).is_none() {
                    self.note_reliances(&found.laws, &type_args, true, site);
                }
                let (_, method) =
                    found.methods.iter().find(|(declared, _)| *declared == call.callee).expect("an impl is whole");
                self.signature(*method, span)?;
                (call.callee, call.type_args, bounds) = (*method, type_args, &found.bounds);
            }
            Some(_) if environment.traits.particular.contains(&call.callee) => {
                let message = format!("the contract of `{}` has a meaning only for particular types", call.callee);
                return advise(
                    Code::Type,
                    span,
                    message,
                    "call it on such a type, or state its contract with the trait's methods",
                );
            }
            _ => {}
        }
        for (position, bound) in bounds.iter().filter_map(|bound| Some((bound.param, bound.of_trait()?))) {
            self.rely(bound, &call.type_args[usize::from(position)], signature.is_spec(), site, &mut 0)?;
        }
        Ok(())
    }

    /// The `impl` that is being lowered, if it is this one.
    fn own_impl(&self, of: Name, ty: &Type) -> Option<&'a Impl> {
        let is_inside = [Role::Implements(of), Role::Inherits(of)].contains(&self.owner.role)
            && self.owner.own.as_ref() == Some(ty);
        self.environment.traits.impls_of(of).iter().find(|each| is_inside && each.target == *ty)
    }

    fn impl_for(&mut self, of: Name, ty: &Type, span: Span) -> Outcome<(&'a Impl, Vec<Type>)> {
        let own =
            self.own_impl(of, ty).map(|own| (own, (0..self.owner.type_params.len() as u16).map(Type::Param).collect()));
        let Some((found, type_args)) = own.or_else(|| self.environment.traits.select(of, ty)) else {
            let name = self.describe(ty);
            let help = format!("write `impl {of} for {} {{ … }}`", name.trim_matches('`'));
            let error =
                crate::diagnostic::Diagnostic::error(Code::Type, span, format!("{name} does not implement `{of}`"));
            return Err(error.with_help(help).into());
        };
        self.environment.require(found.name, span)?;
        self.uses.mentions.push((found.name, span));
        Ok((found, type_args))
    }

    /// Notes that a callee is handed `ty` with its bound. A spec function assumes no law.
    fn rely(&mut self, bound: Name, ty: &Type, by_spec: bool, site: Site, count: &mut u32) -> Outcome<()> {
        let span = self.spans[site.0 as usize];
        *count += 1;
        if *count > MAX_IMPLS {
            return fail(Code::Limit, span, format!("finding out whether this type implements `{bound}` does not end"));
        }
        if let Type::Param(position) = ty {
            let name = self.type_params[usize::from(*position)];
            return match self.has_bound(*position, bound) {
                true => Ok(()),
                false if self.subject.is_some() => advise(
                    Code::Type,
                    span,
                    format!("a type's invariant cannot use the methods of `{name}`"),
                    "state this in the contracts of the functions that take the type",
                ),
                false => advise(
                    Code::Type,
                    span,
                    format!("`{name}` need not implement `{bound}`"),
                    format!("declare it as `{name}: {bound}`"),
                ),
            };
        }
        for of in self.environment.traits.lineage(bound) {
            let (found, type_args) = self.impl_for(of, ty, span)?;
            let methods: Vec<Name> = found.methods.iter().map(|(_, method)| *method).collect();
            if self.in_code() && !by_spec {
                self.note_handed(&methods, &type_args, site);
            }
            self.note_reliances(&methods, &type_args, false, site);
            self.note_reliances(&found.laws, &type_args, by_spec, site);
            for (position, inner) in found.bounds.iter().filter_map(|bound| Some((bound.param, bound.of_trait()?))) {
                with_stack(|| self.rely(inner, &type_args[usize::from(position)], by_spec, site, count))?;
            }
        }
        Ok(())
    }

    fn note_handed(&mut self, methods: &[Name], type_args: &[Type], site: Site) {
        for method in methods.iter().filter(|method| !self.environment.absent.contains(method)) {
            self.uses.handed.push((*method, site));
            self.uses.generic_calls.extend(type_args.iter().any(is_generic).then_some(*method));
        }
    }

    fn note_reliances(&mut self, names: &[Name], type_args: &[Type], optional: bool, site: Site) {
        let span = self.spans[site.0 as usize];
        self.uses.mentions.extend(names.iter().filter(|_| !optional).map(|name| (*name, span)));
        let reliance = |name: &Name| Reliance { site, name: *name, type_args: type_args.to_vec(), optional };
        self.ties.reliances.extend(names.iter().map(reliance));
    }

    /// What a generic function has from its bounds.
    pub(super) fn rely_on_bounds(&mut self) {
        if matches!(self.owner.role, Role::Declares(_)) {
            return;
        }
        let traits = &self.environment.traits;
        for bound @ Bound { param: position, .. } in self.owner.bounds.clone() {
            if let Some(declared) = bound.of_trait().and_then(|of| traits.declared.get(&of)) {
                let names = [&declared.methods[..], &declared.laws].concat();
                self.note_reliances(&names, &[Type::Param(position)], true, crate::ir::Function::NAME_SITE);
            }
        }
    }
}
