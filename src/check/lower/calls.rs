//! Calls: who may call what, and how arguments are passed or lent.

use super::places::Use;
use super::{Access, Lowerer, Mode};
use crate::check::failure::{Failure, Outcome, advise, counted, fail};
use crate::check::resolve::names::{Definition, Meaning};
use crate::check::resolve::signature::{Parameter, Signature};

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Arg, Call, Expr, ExprKind, FunctionKind, IntType, Name, Passing, Place, Prim, Spelling, Type};
use crate::syntax::ast;

pub fn require_arguments(name: &str, args: &[ast::Expr], takes: usize, span: Span) -> Outcome<()> {
    if args.len() == takes {
        return Ok(());
    }
    fail(Code::Type, span, format!("`{name}` takes {}, but has {}", counted(takes, "argument"), args.len()))
}

impl<'a> Lowerer<'a> {
    pub(super) fn call(
        &mut self,
        path: &ast::Path,
        args: &[ast::Expr],
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        if let Some(value) = self.spec_value_call(path, args, span)? {
            return Ok(value);
        }
        if let Some(value) = self.value_form(path, args, span)? {
            return Ok(value);
        }
        let path = &*self.environment.plain_path(self.module, path, false)?;
        if args.is_empty()
            && let Some(made) = self.default_call(path, want, span)?
        {
            return Ok(made);
        }
        if let Some(taken) = self.take_call(path, args, want, span)? {
            return Ok(taken);
        }
        if let Some(converted) = self.conversion(path, args, span)? {
            return Ok(converted);
        }
        if let Some((method, path)) = self.qualified_method(path)? {
            return self.call_function(method, &path, args, want, span);
        }
        if let Some(method) = self.bare_method(path, false)? {
            return self.call_function(method, path, args, want, span);
        }
        if let Some(made) = self.associated(path, args, want, span)? {
            return Ok(made);
        }
        if let ([.., owner, function], [_], true) = (&path.segments[..], args, self.in_rust())
            && owner.name == "Set"
            && function.name == "new"
        {
            return self.lacks(
                path.span,
                "`Set::new`, which may be infinite",
                "`filter` a finite set, or use `to_set`",
            );
        }
        let is_root = self.in_atom() && path.as_ident().is_some_and(|only| only.name == "sqrt");
        match self.meaning(path, want)? {
            // Only an atom has it, so it is not among the names that the language reserves.
            Some(meaning) if is_root && meaning.item().module != self.module && !self.at_prompt => {
                self.combinator(path, args, span)
            }
            Some(Meaning::Variant(name, variant)) => self.variant((name, variant), path, Some(args), want, span),
            Some(Meaning::Item(name, _))
                if self.in_code()
                    && name.module.starts_with("std/")
                    && name.module != "std/math"
                    && matches!(name.item.as_str(), "min" | "max") =>
            {
                self.extreme_call(name, args, want, span)
            }
            Some(Meaning::Item(name, Definition::Function)) => self.call_function(name, path, args, want, span),
            Some(Meaning::Item(name, Definition::Data { .. })) if name.is_mark() => {
                self.marking(name, args, want, span)
            }
            Some(Meaning::Item(name, _)) if name.is_ghost() => self.ghost_call((name, path), args, want, span),
            Some(Meaning::Item(name, _)) if name == Name::prelude("chan") => self.channel(path, args, span),
            Some(Meaning::Item(name, Definition::Data { .. })) if self.is_tuple_struct(name) => {
                self.variant((name, 0), path, Some(args), want, span)
            }
            Some(Meaning::Item(name, Definition::Data { .. })) => {
                let help = format!("write `{name} {{ field: … }}` for a struct, or name a variant");
                advise(Code::Type, path.span, format!("`{name}` is a type, not a function"), help)
            }
            Some(Meaning::Item(name, _)) => fail(Code::Type, path.span, format!("`{name}` is not a function")),
            None if path.segments.len() == 1 && path.last().name == "establish" => self.establish(path, args, span),
            None if path.as_ident().is_some_and(|only| ["hide", "reveal_with_fuel"].contains(&only.name.as_str())) => {
                self.hint_call(path, args, span)
            }
            None => match self.bare_method(path, true)? {
                Some(method) => self.call_function(method, path, args, want, span),
                None if path.last().name == "arbitrary" => self.arbitrary(path, args, want, span),
                None if let Some(value) = self.verus_function(&path.last().name, args, want, span)? => Ok(value),
                None => self.combinator(path, args, span),
            },
        }
    }

    pub(super) fn signature(&mut self, name: Name, span: Span) -> Outcome<&'a Signature> {
        let environment = self.environment;
        environment.require(name, span)?;
        environment.require_visible(self.module, name, span)?;
        if environment.unsettled.get(&name) == Some(&false) {
            return Err(Failure::Needs(name, span).into());
        }
        self.uses.mentions.push((name, span));
        environment.get_signature(name).ok_or_else(|| Failure::Needs(name, span).into())
    }

    pub(super) fn result_of(&self, signature: &Signature, type_args: &[Type]) -> Type {
        match (&signature.result, &self.drafting) {
            (Some(result), _) => result.substitute(type_args),
            (None, Some((name, result))) if *name == signature.name => result.clone(),
            // Atoms that call each other: the later, full check of each body tests the guess.
            (None, _) => Type::Int(IntType::I64),
        }
    }

    pub(super) fn call_function(
        &mut self,
        name: Name,
        path: &ast::Path,
        args: &[ast::Expr],
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let signature = self.signature(name, path.span)?;
        self.require_told_types(signature, path)?;
        match self.spec_of(signature, span)? {
            Some(spec) if self.environment.find(spec, |module| &module.constant_texts).is_some() => {
                self.uses.mentions.push((spec, span));
                return self.constant(spec, span);
            }
            Some(spec) => return self.call_function(spec, path, args, want, span),
            None => {}
        }
        require_arguments(&name.item, args, signature.params.len(), span)?;
        match signature.kind {
            FunctionKind::Lemma => {
                self.require_statements(span, "a call to a lemma")?;
                let call = self.erased(Mode::Clause, span, |this| this.invoke(signature, path, args, None, span))?;
                Ok(match call {
                    Some(call) if !self.in_code() && !call.ty.is_unit() => call,
                    Some(call) => self.node(ExprKind::Ghost(call.into()), Type::unit(), span),
                    None => self.unit(span),
                })
            }
            FunctionKind::Spec { .. } if self.in_code() && !signature.is_byte_class() => {
                self.in_contract(span, &format!("the spec function `{name}`"), |this| {
                    this.invoke(signature, path, args, None, span)
                })
            }
            FunctionKind::Code
                if self
                    .environment
                    .get_signature(self.name)
                    .is_some_and(|own| own.is_constant && own.kind == FunctionKind::Mathematical) =>
            {
                self.environment.lacks(self.module, span, "a call in a trait's constant")
            }
            FunctionKind::Code if !self.in_code() => {
                let help =
                    "a contract or a proof can call spec functions and lemmas; write a `spec fn` for what it computes";
                advise(Code::Contract, span, format!("`{name}` is code, so it cannot be called here"), help)
            }
            FunctionKind::Code | FunctionKind::Machine | FunctionKind::Mathematical | FunctionKind::Spec { .. } => {
                self.invoke(signature, path, args, want, span)
            }
        }
    }

    fn invoke(
        &mut self,
        signature: &Signature,
        path: &ast::Path,
        written: &[ast::Expr],
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let (mut type_args, effect_args) = self.generic_arguments(signature, path)?;
        if self.owner.role.text_of().is_some()
            && self.environment.declarer(signature.name).is_some()
            && signature.params.is_empty()
            && path.args.is_empty()
        {
            // In a trait's own text, nothing else may say whose `zero()` is meant.
            self.unify(&type_args[0], &self.owner.own.clone().unwrap_or_else(Type::unit));
        }
        let result = self.result_of(signature, &type_args);
        if let Some(want) = want.filter(|want| self.in_code() && want.has_head_of(&result)) {
            self.unify(want, &result);
        }
        let (mut args, mut lets, mut passed) = (Vec::new(), Vec::new(), Vec::new());
        let owed = self.owe(signature, &type_args);
        for (param, arg) in signature.params.iter().zip(written) {
            self.learn(owed);
            let ty = param.ty.substitute(&type_args);
            args.push(match param.passing {
                _ if let Some(declared) = &param.function => {
                    let value = self.function_argument(declared, &type_args, arg)?;
                    type_args[usize::from(declared.slot)] = value.ty.clone();
                    passed.push((declared, value.ty.clone(), arg.span));
                    Arg::Value(value)
                }
                Passing::Mut | Passing::MutSlice => Arg::Place(self.lend(signature, param, arg, &ty, &mut lets)?),
                // The callee could keep it, or give it back.
                Passing::Value if self.in_code() && matches!(param.ty, Type::Param(_)) => {
                    if let ast::ExprKind::Unary { op: ast::UnaryOp::RefMut, .. } = arg.kind {
                        return self.lacks(arg.span, "a `&mut` as a generic value", "pass the value itself");
                    }
                    let value = self.argument(arg, &ty)?;
                    self.refuse_references_in(&value).map(|()| Arg::Value(value))?
                }
                Passing::Value | Passing::Ref => Arg::Value(self.argument(arg, &ty)?),
            });
        }
        self.learn(owed);
        self.refuse_aliases(&args, written)?;
        let returns = self.separate(&mut args, &mut lets, span);
        let mut call = super::nodes::as_written(self.complete_call(signature, type_args, args, span)?);
        self.note_passed((call.site, signature), passed, effect_args);
        if !returns.is_empty() {
            call = if self.types.known(&call.ty).is_unit() {
                lets.push(call);
                self.unit(span)
            } else {
                self.hold(call, &mut lets)
            };
            lets.extend(returns);
        }
        Ok(self.after(lets, call, span))
    }

    /// As in Rust, a `&mut` may be given where reading is enough.
    fn argument(&mut self, written: &ast::Expr, ty: &Type) -> Outcome<Expr> {
        match &written.kind {
            ast::ExprKind::Unary { op: ast::UnaryOp::RefMut, operand } => self.expect(operand, ty),
            _ => self.given(written, ty),
        }
    }

    /// A call that desugaring makes to a function of the prelude.
    pub(super) fn call_prelude(
        &mut self,
        name: &str,
        type_args: Vec<Type>,
        args: Vec<Expr>,
        span: Span,
    ) -> Outcome<Expr> {
        let signature = self.signature(Name::prelude(name), span)?;
        self.complete_call(signature, type_args, args.into_iter().map(Arg::Value).collect(), span)
    }

    pub(super) fn complete_call(
        &mut self,
        signature: &Signature,
        type_args: Vec<Type>,
        args: Vec<Arg>,
        span: Span,
    ) -> Outcome<Expr> {
        let mut type_args: Vec<Type> = type_args.iter().map(|ty| self.types.known(ty)).collect();
        self.fit_bounds(signature, &mut type_args, &args);
        self.give_associated_types(signature, &mut type_args);
        self.require_plain_elements(signature.name, &type_args, span)?;

        let passed = signature.params.iter().zip(args).map(|(param, arg)| match arg {
            Arg::Value(value) if !signature.is_spec() => {
                Arg::Value(self.accepted(value, &param.ty.substitute(&type_args)))
            }
            arg => arg,
        });
        let args = passed.collect();
        let declared = self.result_of(signature, &type_args);
        // Only a Rust function keeps a machine type's range, and only a Rust caller relies on any.
        let is_in_range =
            self.in_rust() && (signature.spelling == Spelling::Rust || !matches!(signature.result, Some(Type::Int(_))));
        let ty =
            if signature.is_spec() && declared.is_integer() && !is_in_range { Type::Exact } else { declared.clone() };
        let (mut call, site) =
            (Call { callee: signature.name, type_args, evidence: Vec::new(), args }, self.site(span));
        if self.types.is_final() {
            self.resolve_call(&mut call, signature, span)?;
        }
        let call = Expr::new(ExprKind::Call(call.into()), ty, site);
        self.require_small(&call)?;
        Ok(self.of_width(call, if let Type::Int(int) = declared { Some(int) } else { None }))
    }

    /// An argument for a function that takes it to be valid, with the goal that it is if a contract made it.
    pub(super) fn accepted(&mut self, value: Expr, ty: &Type) -> Expr {
        if self.in_code() || self.in_rust() || self.is_valid(&value, ty) {
            return value;
        }
        let span = self.span(&value);
        self.node(ExprKind::Conform(value.into()), ty.clone(), span)
    }

    /// Whether a contract's value is plainly one that code could hold as a `ty`.
    fn is_valid(&self, value: &Expr, ty: &Type) -> bool {
        let fits = match (&value.ty, ty) {
            (_, Type::Bool | Type::Exact | Type::Float) => return true,
            (Type::Int(from), Type::Int(to)) => to.includes(*from),
            (from, to) => from == to,
        };
        match &value.kind {
            ExprKind::Int(number) => matches!(ty, Type::Int(int) if int.contains(number)),
            ExprKind::Text(_) | ExprKind::Cast(..) => fits,
            ExprKind::Call(call) => {
                fits && (self.environment.get_signature(call.callee).is_some_and(|callee| !callee.is_spec())
                    || self.ties.parameters.contains(&call.callee))
            }
            ExprKind::Local(local) | ExprKind::Old(local) => fits && !self.locals[local.index()].ghost,
            ExprKind::Field { of, .. } => fits && !value.opens_ghost() && self.is_valid(of, &of.ty),
            ExprKind::Prim(Prim::Index | Prim::Element | Prim::Slice | Prim::Window | Prim::Len, operands) => {
                fits && self.is_valid(&operands[0], &operands[0].ty)
            }
            _ => false,
        }
    }

    fn lend(
        &mut self,
        callee: &Signature,
        param: &Parameter,
        written: &ast::Expr,
        ty: &Type,
        lets: &mut Vec<Expr>,
    ) -> Outcome<Place> {
        let (inner, is_explicit) = match &written.kind {
            ast::ExprKind::Unary { op: ast::UnaryOp::RefMut, operand } => (&**operand, true),
            _ => (written, false),
        };
        let may_be_bare = self.in_atom() || callee.spelling == Spelling::Mumei;
        let root = self.root_of(inner);
        let is_lent =
            |root| matches!(self.usages[crate::ir::Local::index(root)].access, Access::Lent | Access::LentSlice);
        if !(is_explicit || may_be_bare || (root.is_some_and(is_lent) && matches!(inner.kind, ast::ExprKind::Path(_))))
        {
            let message = format!("`{}` may change its `{}`", callee.name, param.name);
            return advise(Code::Ownership, written.span, message, "lend it: write `&mut` before it");
        }
        if root.is_none() {
            let value = self.expect(inner, ty)?;
            let (root, bound) = self.bind(None, value, Access::Assignable, inner.span);
            lets.push(bound);
            return Ok(Place { root, steps: Vec::new() });
        }
        let target =
            self.place(inner, if param.passing == Passing::MutSlice { Use::Rearrange } else { Use::Replace })?;
        let lent = self.types.known(&target.ty);
        if self.unify(&if param.passing == Passing::MutSlice { lent.without_length() } else { lent }, ty) {
            Ok(target.place)
        } else {
            Err(self.mismatch(written.span, ty, &target.ty).into())
        }
    }

    fn refuse_aliases(&self, args: &[Arg], written: &[ast::Expr]) -> Outcome<()> {
        for (position, lent) in args.iter().enumerate() {
            let Arg::Place(lent) = lent else { continue };
            let overlaps = |(other, arg): &(usize, &Arg)| match arg {
                Arg::Place(place) => *other != position && self.may_overlap(lent, place),
                Arg::Value(value) => value.as_local() == Some(lent.root),
            };
            if let Some((other, _)) = args.iter().enumerate().find(overlaps) {
                let name = self.locals[lent.root.index()].name.unwrap_or_default();
                let error = Diagnostic::error(
                    Code::Ownership,
                    written[other].span,
                    format!("`{name}` is passed twice in one call"),
                );
                let is_element = lent.steps.iter().any(|step| matches!(step, crate::ir::Step::Index(..)));
                let help = if is_element {
                    "copy one of the two into a variable of its own first; to exchange elements, write `.swap(i, j)`"
                } else {
                    "copy one of the two into a variable of its own first"
                };
                return Err(error.with_label(written[position].span, "lent here").with_help(help).into());
            }
        }
        Ok(())
    }
}
