//! Making function values, from `atom_ref(name)` and from closures, and calling them.

use std::sync::Arc;

use ustr::Ustr;

use super::calls::require_arguments;
use super::nodes::as_written;
use super::{Access, Lowerer};
use crate::check::failure::{Outcome, advise, counted, fail};
use crate::check::resolve::names::{Definition, Meaning};
use crate::diagnostic::{Code, Span};
use crate::ir::{
    Arg, Body, Call, Expr, ExprKind, Function, FunctionKind, IntType, Local, Name, Origin, Param, Passing, Type,
};
use crate::syntax::ast;

/// What the checker knows of a function value.
#[derive(Clone)]
pub struct Callable {
    pub ty: Type,
    pub params: Vec<Type>,
    pub result: Type,
    /// It is a parameter without effects, which a contract may call.
    pub is_pure: bool,
    pub source: Source,
}

#[derive(Clone)]
pub enum Source {
    Item(Name, Vec<Type>),
    Closure(Arc<Closure>),
    /// With its abstract function, and the parameters that its contract mentions.
    Parameter(Name, Vec<Local>),
}

pub struct Closure {
    params: Vec<ast::ClosureParam>,
    body: ast::Expr,
    captured: Vec<Ustr>,
}

/// The parameters and the result that a context wants.
pub type Shape<'t> = Option<(&'t [Type], &'t Type)>;

impl Lowerer<'_> {
    pub(super) fn callable(&self, ty: &Type) -> Option<&Callable> {
        let ty = self.types.known(ty);
        self.callables.values().find(|callable| callable.ty.has_head_of(&ty))
    }

    /// `atom_ref(name)` or `call(f, …)`, or a call of a variable; none if it is an ordinary call.
    pub(super) fn value_form(&mut self, path: &ast::Path, args: &[ast::Expr], span: Span) -> Outcome<Option<Expr>> {
        let Some(word) = path.as_ident() else { return Ok(None) };
        self.lookup(word.name).into_iter().try_for_each(|local| self.recovery.require_known(local))?;
        if self.lookup(word.name).is_some_and(|local| self.callable(&self.locals[local.index()].ty).is_some()) {
            let value = self.path(path, None)?;
            return self.call_value(value, args, span).map(Some);
        }
        match (word.name.as_str(), args) {
            ("atom_ref" | "call" | "call_requires" | "call_ensures", _) if self.meaning(path, None)?.is_some() => {
                Ok(None)
            }
            (name @ ("call_requires" | "call_ensures"), [function, args @ ..]) => {
                self.contract_of_value(function, &name["call_".len()..], args, span)
            }
            ("atom_ref", _) => {
                require_arguments("atom_ref", args, 1, span)?;
                self.function_value(&args[0], None, span).map(Some)
            }
            ("call", [function, args @ ..]) => {
                let value = self.function_value(function, None, function.span)?;
                self.call_value(value, args, span).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Verus's `f.requires((x,))` and `f.ensures((x,), result)`, of a parameter. Whoever passes a function there proves
    /// that it takes every argument.
    pub(super) fn contract_of_value(
        &mut self,
        function: &ast::Expr,
        clause: &str,
        args: &[ast::Expr],
        span: Span,
    ) -> Outcome<Option<Expr>> {
        let is_asked = self.in_verus_spec() && matches!((clause, args), ("requires", [_]) | ("ensures", [_, _]));
        let held = is_asked.then(|| self.root_of(function)).flatten().map(|local| &self.locals[local.index()].ty);
        let Some(callable) = held.and_then(|ty| self.callable(ty)).cloned() else { return Ok(None) };
        if !matches!(callable.source, Source::Parameter(..)) {
            return crate::check::failure::unsupported(
                span,
                format!("`{clause}` of a function value that is no parameter"),
            );
        }
        if clause == "ensures" {
            return crate::check::failure::unsupported(span, "`ensures` of a function value");
        }
        Ok(Some(as_written(self.truth(true, span))))
    }

    /// An expression where a function is wanted, so that a function's name is one too.
    pub(super) fn function_value(&mut self, written: &ast::Expr, shape: Shape, span: Span) -> Outcome<Expr> {
        let value = match &written.kind {
            ast::ExprKind::Closure { params, body } => self.closure_value(params, body, shape, span)?,
            ast::ExprKind::Path(path) if path.as_ident().is_none_or(|only| self.lookup(only.name).is_none()) => {
                match self.function_named(path)? {
                    Some((name, path)) => self.reference(name, &path, span)?,
                    None => self.expr(written, None)?,
                }
            }
            _ => self.expr(written, None)?,
        };
        match self.callable(&value.ty) {
            Some(_) => Ok(value),
            None => {
                let message = format!("expected a function, found {}", self.describe(&value.ty));
                advise(Code::Type, written.span, message, "write `atom_ref(name)`, or a closure such as `|x: i64| x`")
            }
        }
    }

    fn function_named(&mut self, path: &ast::Path) -> Outcome<Option<(Name, ast::Path)>> {
        if let Some(found) = self.qualified_method(path)? {
            return Ok(Some(found));
        }
        let name = match self.meaning(path, None)? {
            Some(Meaning::Item(name, Definition::Function)) => Some(name),
            Some(_) => None,
            None => self.bare_method(path, true)?,
        };
        Ok(name.map(|name| (name, path.clone())))
    }

    pub(super) fn reference(&mut self, name: Name, path: &ast::Path, span: Span) -> Outcome<Expr> {
        let signature = self.signature(name, path.span)?;
        let obstacle = match signature.kind {
            FunctionKind::Spec { .. } | FunctionKind::Lemma => Some("is for contracts"),
            FunctionKind::Machine => Some("is a machine"),
            _ if signature.params.iter().any(|param| param.passing.is_mutable()) => Some("changes a parameter"),
            _ if signature.params.iter().any(|param| param.function.is_some()) => Some("takes a function itself"),
            _ if !signature.protocols.is_empty() => Some("has an effect with states"),
            FunctionKind::Code | FunctionKind::Mathematical => None,
        };
        if let Some(obstacle) = obstacle {
            return advise(
                Code::Type,
                span,
                format!("`{name}` {obstacle}, so it cannot be a value"),
                "call it by its name",
            );
        }
        let type_args = self.generic_arguments(signature, path)?.0;
        let callable = Callable {
            ty: Type::unit(),
            params: signature.params.iter().map(|param| param.ty.substitute(&type_args)).collect(),
            result: self.result_of(signature, &type_args),
            is_pure: false,
            source: Source::Item(name, type_args),
        };
        self.made(callable, &format!("atom_ref({name})"), Vec::new(), span)
    }

    /// Reads the body once where it stands, for its type and the variables that it copies.
    pub(super) fn closure_value(
        &mut self,
        written: &[ast::ClosureParam],
        body: &ast::Expr,
        shape: Shape,
        span: Span,
    ) -> Outcome<Expr> {
        let mut params = Vec::new();
        for (position, param) in written.iter().enumerate() {
            params.push(match (&param.ty, shape.and_then(|(wanted, _)| wanted.get(position))) {
                (Some(ty), _) => self.read_type(ty)?,
                (None, Some(wanted)) => wanted.clone(),
                (None, None) if self.in_atom() => Type::Int(IntType::I64),
                (None, None) => self.unknown(param.pattern.span, 0)?,
            });
        }
        let (extent, loops, generated) = (self.extent(), self.loop_count, self.uses.generated.len());
        let held: Vec<Local> = params.iter().map(|ty| self.declare(None, (ty.clone(), None), Access::Fixed)).collect();
        let arguments = held.into_iter().map(|local| self.read(local, span)).collect();
        let trial = self.closure_result(written, arguments, body, shape.map(|(_, result)| result))?;
        let mut captured: Vec<Local> =
            trial.descendants().filter_map(Expr::as_local).filter(|local| local.index() < extent.locals).collect();
        captured.sort();
        captured.dedup();
        self.truncate(extent);
        self.loop_count = loops;
        self.uses.generated.truncate(generated);
        let name_of = |local: &Local| {
            self.locals[local.index()]
                .name
                .filter(|name| self.lookup(*name) == Some(*local) && !self.locals[local.index()].ghost)
        };
        let reads_entry = trial.descendants().any(|node| matches!(node.kind, ExprKind::Old(_)));
        let Some(names) = captured.iter().map(name_of).collect::<Option<Vec<Ustr>>>().filter(|_| !reads_entry) else {
            return advise(
                Code::Contract,
                span,
                "a closure can copy only the variables of code",
                "assert this outside it",
            );
        };
        let closure = Closure { params: written.to_vec(), body: body.clone(), captured: names };
        let callable = Callable {
            ty: Type::unit(),
            params,
            result: self.types.known(&trial.ty),
            is_pure: false,
            source: Source::Closure(closure.into()),
        };
        let copies = captured.into_iter().map(|local| self.read(local, span)).collect();
        self.made(callable, "a closure", copies, span)
    }

    /// A closure's body, which can neither jump out nor change what is outside it.
    fn closure_result(
        &mut self,
        params: &[ast::ClosureParam],
        arguments: Vec<Expr>,
        body: &ast::Expr,
        want: Option<&Type>,
    ) -> Outcome<Expr> {
        let outer = (std::mem::replace(&mut self.in_closure, true), std::mem::take(&mut self.may_diverge));
        let lowered = self.enclosed(self.mode, |this| {
            let checked = params
                .iter()
                .zip(arguments)
                .map(|(param, value)| this.refined(value, param.ty.as_ref(), param.pattern.span));
            let arguments = checked.collect::<Outcome<_>>()?;
            this.closure_body(params, arguments, body, want)
        });
        (self.in_closure, self.may_diverge) = outer;
        lowered.map(|(lets, result)| self.after(lets, result, body.span))
    }

    fn made(&mut self, mut callable: Callable, text: &str, captured: Vec<Expr>, span: Span) -> Outcome<Expr> {
        if !self.in_code() {
            return advise(
                Code::Contract,
                span,
                "a contract cannot make a function value",
                "write what the function gives",
            );
        }
        let number = self.callables.get_index_of(&span).unwrap_or(self.callables.len());
        let name = Name::of_value(self.name, number, text);
        let tuple = Type::Tuple(captured.iter().map(|value| value.ty.clone()).collect());
        callable.ty = Type::of_value(name, tuple.clone(), self.type_params.len());
        self.callables.insert(span, callable.clone());
        if self.types.is_final() && self.drafting.is_none() {
            self.add_runner(name, &callable, span)?;
        }
        let copies = if captured.is_empty() {
            self.unit(span)
        } else {
            self.node(ExprKind::Construct(0, captured), tuple, span)
        };
        let value = self.node(ExprKind::Construct(0, vec![copies]), callable.ty, span);
        self.require_small(&value).map(|()| value)
    }

    /// The function that runs a value where it has been passed. Each `subsumption` goal proves its body.
    fn add_runner(&mut self, name: Name, callable: &Callable, span: Span) -> Outcome<()> {
        let mut runner = Lowerer::new(self.environment, self.module, span);
        (runner.name, runner.spelling, runner.parameters) = (self.name, self.spelling, callable.params.len() + 1);
        (runner.type_params, runner.owner, runner.callables) =
            (self.type_params.clone(), self.owner.clone(), self.callables.clone());
        let types = [&callable.ty].into_iter().chain(&callable.params);
        let params: Vec<Local> = types.map(|ty| runner.declare(None, (ty.clone(), None), Access::Fixed)).collect();
        let result = runner.declare(None, (callable.result.clone(), None), Access::Fixed);
        let mut body = runner.settled(span, |this| {
            let mut reads: Vec<Expr> = params.iter().map(|local| this.read(*local, span)).collect();
            let value = reads.remove(0);
            this.run_value(callable, value, reads, span)
        })?;
        runner.keep_invariants(&mut body)?;
        self.uses.merge(std::mem::take(&mut runner.uses));
        self.uses.generated.push(Arc::new(Function {
            origin: Origin::Generated,
            params: params.into_iter().map(|local| Param { local, passing: Passing::Value }).collect(),

            ..runner.finish(name, FunctionKind::Code, result, Body::Code(body))
        }));
        Ok(())
    }

    fn call_value(&mut self, value: Expr, written: &[ast::Expr], span: Span) -> Outcome<Expr> {
        let callable = self.callable(&value.ty).expect("it is a function value").clone();
        if written.len() != callable.params.len() {
            let message = format!(
                "this function takes {}, but has {}",
                counted(callable.params.len(), "argument"),
                written.len()
            );
            return fail(Code::Type, span, message);
        }
        if !self.in_code() && !callable.is_pure {
            return advise(
                Code::Contract,
                span,
                "this function is code, so it cannot be called here",
                "a contract can call a parameter that has no `with`",
            );
        }
        let arguments =
            written.iter().zip(&callable.params).map(|(arg, ty)| self.expect(arg, ty)).collect::<Outcome<_>>()?;
        self.run_value(&callable, value, arguments, span)
    }

    fn run_value(
        &mut self,
        callable: &Callable,
        mut value: Expr,
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Outcome<Expr> {
        let mut lets = Vec::new();
        // A closure copies the variables that it reads, and running a value that captured nothing would not read it.
        if let Some(local) = value.as_local().filter(|_| self.in_closure) {
            let read = self.read(local, span);
            lets.push(self.bind(None, read, Access::Fixed, span).1);
        }
        let result = match &callable.source {
            Source::Item(name, type_args) => {
                self.share([&mut value], &mut lets);
                let signature = self.signature(*name, span)?;
                as_written(self.complete_call(
                    signature,
                    type_args.clone(),
                    arguments.into_iter().map(Arg::Value).collect(),
                    span,
                )?)
            }
            Source::Closure(closure) => {
                self.share([&mut value].into_iter().chain(&mut arguments), &mut lets);
                let outer = std::mem::take(&mut self.scope);
                for (position, name) in (0..).zip(&closure.captured) {
                    let whole = self.again(&value);
                    let copies = self.field(whole, 0, 0, span);
                    let copy = self.field(copies, 0, position, span);
                    lets.push(self.bind(Some(*name), copy, Access::Fixed, span).1);
                }
                let result = self.closure_result(&closure.params, arguments, &closure.body, Some(&callable.result));
                self.scope = outer;
                result?
            }
            Source::Parameter(_, extras) if self.in_closure && !extras.is_empty() => {
                let message = "a closure cannot call a function whose contract mentions other parameters";
                return advise(Code::Contract, span, message, "call it outside the closure");
            }
            Source::Parameter(contract, extras) => {
                let checked = arguments.into_iter().zip(&callable.params).map(|(value, ty)| self.accepted(value, ty));
                let mut args: Vec<Expr> = [value].into_iter().chain(checked).collect();
                args.extend(extras.iter().map(|local| self.read(*local, span)));
                let type_args = (0..self.type_params.len() as u16).map(Type::Param).collect();
                let evidence = crate::ir::Evidence::identity(&self.owner.bounds);
                let call =
                    Call { callee: *contract, type_args, evidence, args: args.into_iter().map(Arg::Value).collect() };
                self.written(ExprKind::Call(call.into()), callable.result.clone(), span)
            }
        };
        Ok(self.after(lets, result, span))
    }
}
