//! Each kind of expression, sent to the part that lowers it; and the leaves: literals, names and holes.

use dashu_int::IBig;

use super::conditions::binds;
use super::nodes::as_written;
use super::{Access, Lowerer, Mode};
use crate::check::failure::{Failure, Outcome, advise, fail};
use crate::check::resolve::built_in::integer_as_written;
use crate::check::resolve::names::{Definition, Meaning, Namespace};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, IntType, Local, Name, Type};
use crate::syntax::ast::{self, ExprKind as Written};
use crate::threads::with_stack;

/// An integer that takes its type from what is beside it.
pub fn is_plain_number(expr: &ast::Expr) -> bool {
    match &expr.kind {
        Written::Literal(ast::Literal::Int { suffix, .. }) => suffix.is_none(),
        Written::Literal(ast::Literal::Char(_)) => true,
        Written::Unary { op: ast::UnaryOp::Neg, operand } => is_plain_number(operand),
        _ => false,
    }
}

impl Lowerer<'_> {
    pub(super) fn expect(&mut self, written: &ast::Expr, want: &Type) -> Outcome<Expr> {
        self.expr(written, Some(want))
    }

    pub(super) fn expr(&mut self, written: &ast::Expr, want: Option<&Type>) -> Outcome<Expr> {
        let want = want.map(|want| self.types.known(want));
        let mut expr = match self.receiver.take_if(|(span, _)| *span == written.span) {
            Some((_, lowered)) => lowered,
            None => with_stack(|| self.unchecked(written, want.as_ref()))?,
        };
        if let Some(want) = &want {
            expr = self.coerce(expr, want)?;
        } else if expr.ty == Type::Str && self.in_rust() {
            expr = self.coerce(expr, &Type::Data(Name::text(), [].into()))?;
        }
        expr.ty = self.types.known(&expr.ty);
        self.note_reference(written, &expr);
        self.require_plain_keys(&expr.ty, written.span)?;
        self.refuse_exact_in_code(&expr).map(|()| expr)
    }

    /// Here `want` only guides.
    fn unchecked(&mut self, written: &ast::Expr, want: Option<&Type>) -> Outcome<Expr> {
        let span = written.span;
        if let Some(lowered) = self.through_reference(written, super::blocks::Wanted::Value(want)) {
            return lowered;
        }
        match &written.kind {
            Written::Literal(literal) => self.literal(literal, want, span),
            Written::Path(path) => self.path(path, want),
            Written::Hole(name) => self.hole(*name, want, span),
            Written::Tuple(parts) => self.tuple(parts, want, span),
            Written::Array(elements) => self.array(elements, want, span).map(|made| self.as_array_in_rust(made)),
            Written::Repeat { value, count } => {
                self.repeat(value, count, want, span).map(|made| self.as_array_in_rust(made))
            }
            Written::Struct { path, fields, base } => self.record(path, fields, base.as_deref(), want, span),
            Written::Unary { op, operand } => self.unary(*op, operand, want, span),
            Written::Binary { op: op @ (BinaryOp::And | BinaryOp::Implies), left, right } if binds(left) => {
                self.binding_connective(*op, left, Some(right), span)
            }
            Written::Let { .. } => self.binding_connective(BinaryOp::And, written, None, span),
            Written::Try(value) => self.propagated(value, span),
            Written::Macro { name, args } => self.expand(*name, args, want, span),
            Written::Range(_) => self.lacks(span, "a range here", "write `for i in lo..hi`, or `xs[lo..hi]`"),
            Written::Instantiated { call, types } => self.instantiated(call, types),
            Written::Binary { op, left, right } => self.operation(*op, left, right, want, span),
            Written::Power { base, exponent } => self.power(base, exponent, want, span),
            Written::Chain { first, rest } => self.chain(first, rest, span),
            Written::Assign { op, place, value } => self.assignment(*op, place, value, span),
            Written::Cast { value, ty } => self.cast(value, ty, span),
            Written::Is { value, variant } => self.is(value, variant, span),
            Written::Call { callee, args } => self.call(callee, args, want, span),
            Written::MethodCall { receiver, method, args } => match self.through_import(receiver, *method) {
                Some(callee) => self.call(&callee, args, want, span),
                None if let Some(link) =
                    super::chains::Link::of(written).filter(|link| self.continues_chain(*link)) =>
                {
                    self.consumed(link, want)
                }
                None => self.declared_method(receiver, *method, args, want, span),
            },
            Written::Field { base, name } => match self.through_import(base, *name) {
                Some(path) => self.path(&path, want),
                None => self.member(base, *name, span),
            },
            Written::TupleField { base, index } => {
                self.member(base, ast::Ident { name: index.to_string().into(), span }, span)
            }
            Written::Index { base, index } => self.index(base, index, span),
            Written::Slice { base, range } => self.slice(base, range, span),
            Written::Old(inner) => self.old(inner, want, span),
            Written::Quantifier { quantifier, variable, domain, body } => {
                let what = if *quantifier == ast::Quantifier::Choose { "`choose`" } else { "a quantifier" };
                self.in_contract(span, what, |this| this.quantifier(*quantifier, *variable, domain, body, span))
            }
            Written::Closure { params, body } if !self.in_code() => self.spec_closure(params, body, want, span),
            Written::Closure { params, body } => self.closure_value(params, body, None, span),
            Written::Block(block) => self.block(block, super::blocks::Wanted::Value(want)),
            Written::If { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise.as_deref(), super::blocks::Wanted::Value(want), span)
            }
            Written::Match { scrutinee, arms } => {
                self.matched(scrutinee, arms, super::blocks::Wanted::Value(want), span)
            }
            Written::Proof(block) => self.proof_block(block, span),
            Written::Perform(perform) => self.perform(perform, want, span),
            Written::Concurrent(form) => self.concurrent(form, super::blocks::Wanted::Value(want), span),
            Written::Loop(looped) => self.looped(looped, None, want, span),
            Written::Labeled { label, body } => self.labeled(*label, body, want, span),
            Written::Break { label, value } => self.jump((true, *label), value.as_deref(), want, span),
            Written::Continue(label) => self.jump((false, *label), None, want, span),
            Written::Return(value) => self.returned(value.as_deref(), want, span),
        }
    }

    /// Refuses by name what Rust has and forge does not, with what to write instead.
    pub(super) fn lacks<T>(&self, span: Span, construct: impl std::fmt::Display, instead: &str) -> Outcome<T> {
        match self.in_rust() {
            true => Err(crate::diagnostic::Diagnostic::unsupported(span, construct).with_help(instead).into()),
            false => advise(Code::Type, span, format!("forge does not support {construct}"), instead),
        }
    }

    pub(super) fn wanted_or_unknown(&mut self, want: Option<&Type>, span: Span) -> Outcome<Type> {
        want.map_or_else(|| self.unknown(span, 0), |want| Ok(want.clone()))
    }

    pub(super) fn require_statements(&self, span: Span, what: &str) -> Outcome<()> {
        match self.mode {
            Mode::Code | Mode::Proof => Ok(()),
            Mode::Definition => {
                let help = "a spec function is one expression; use `let`, `if`, `match` and recursion";
                advise(Code::Contract, span, format!("{what} cannot be in a spec function"), help)
            }
            Mode::Clause => fail(Code::Contract, span, format!("{what} cannot be in a contract")),
        }
    }

    /// Lowers a form that only contracts and the prompt may use.
    pub(super) fn in_contract(
        &mut self,
        span: Span,
        what: &str,
        lower: impl Fn(&mut Self) -> Outcome<Expr>,
    ) -> Outcome<Expr> {
        if self.in_code() && !self.at_prompt {
            let help = "compute the value in code, and say in an `ens` or an `inv` that the two agree";
            return advise(Code::Contract, span, format!("{what} is for contracts, and cannot be used in code"), help);
        }
        match self.erased(Mode::Clause, span, lower)? {
            // A contract's value need not be valid for its type, and code's must.
            Some(expr) if self.in_code() && expr.ty != Type::Bool && !expr.ty.is_integer() => {
                let ty = expr.ty.clone();
                Ok(self.node(ExprKind::Conform(expr.into()), ty, span))
            }
            Some(expr) => Ok(expr),
            None => self.unknown(span, usize::MAX).map(|ty| self.node(ExprKind::Arbitrary, ty, span)),
        }
    }

    pub(super) fn literal(&mut self, literal: &ast::Literal, want: Option<&Type>, span: Span) -> Outcome<Expr> {
        match literal {
            ast::Literal::Bool(value) => Ok(as_written(self.truth(*value, span))),
            ast::Literal::Float(value) => Ok(self.float(*value, span)),
            ast::Literal::Str(bytes) => self.string_literal(bytes, want, span),
            ast::Literal::Bytes(bytes) => Ok(self.byte_string(bytes, want, span)),
            ast::Literal::Char(letter) => self.char_literal(*letter, want, span),
            ast::Literal::Int { value, suffix } => {
                let suffix = suffix.and_then(|suffix| integer_as_written(&suffix, self.in_rust()));
                self.integer(value.clone(), suffix, want, span).and_then(|number| self.refuse_number_as_char(number))
            }
        }
    }

    pub(super) fn integer(
        &mut self,
        value: IBig,
        suffix: Option<IntType>,
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let default = if value > IBig::from(i64::MAX) { IntType::U64 } else { IntType::I64 };
        let ty = match (suffix, want) {
            (Some(int), _) => Type::Int(int),
            (None, Some(Type::Float)) => Type::Float,
            _ if self.in_verus_spec() => return self.verus_number(value, want, span),
            _ if !self.in_code() => Type::Exact,
            (None, Some(want)) if (want.is_integer() || default == IntType::I64) && self.types.make_integer(want) => {
                want.clone()
            }
            (None, _) => self.unknown_integer(span, default)?,
        };
        if ty == Type::Float {
            return Ok(self.float(crate::ir::Float::from_integer(&value).get(), span));
        }
        if let Type::Int(int) = ty
            && !int.contains(&value)
        {
            let help = format!("`{int}` holds {} to {}", int.min(), int.max());
            return advise(Code::Type, span, format!("{value} does not fit `{int}`"), help);
        }
        let number = as_written(self.number(value, &ty, span));
        Ok(self.of_width(number, suffix))
    }

    /// `math.add` as `math::add`, if `base` is an import.
    fn through_import(&self, base: &ast::Expr, member: ast::Ident) -> Option<ast::Path> {
        let alias = if let Written::Path(path) = &base.kind { path.as_ident()? } else { return None };
        let is_import = self.lookup(alias.name).is_none() && self.environment.is_alias(self.module, alias.name);
        is_import.then(|| ast::Path {
            segments: vec![alias, member],
            args: Vec::new(),
            span: alias.span.to(member.span),
        })
    }

    /// The item that `path` names. A bare variant is looked for in the type that is wanted first.
    pub(super) fn meaning(&mut self, path: &ast::Path, want: Option<&Type>) -> Outcome<Option<Meaning>> {
        if let Some(constant) = self.member_constant(path)? {
            self.uses.mentions.push((constant.item(), path.span));
            return Ok(Some(constant));
        }
        let wanted = match (want, &path.segments[..]) {
            (Some(Type::Data(name, _)), [only]) => {
                let data = Some(self.environment.data(*name)).filter(|data| !data.is_struct);
                let found = data.and_then(|data| data.variants.iter().position(|variant| variant.name == only.name));
                found.map(|variant| Meaning::Variant(*name, variant as u32))
            }
            _ => None,
        };
        let meaning = match (wanted.or(self.through_alias(path)), &self.owner.own, &path.segments[..]) {
            (Some(variant), ..) => Some(variant),
            (None, Some(Type::Data(name, args)), [own, rest @ ..]) if own.name == "Self" && rest.len() < 2 => {
                Some(match rest {
                    [variant] => Meaning::Variant(*name, self.environment.variant(self.module, *name, *variant)?),
                    _ => Meaning::Item(*name, Definition::Data { arity: args.len() }),
                })
            }
            _ => {
                let namespace = if self.in_code() { Namespace::Code } else { Namespace::Values };
                self.environment.resolve(self.module, &path.segments, namespace)?
            }
        };
        self.uses.mentions.extend(meaning.map(|meaning| (meaning.item(), path.span)));
        Ok(meaning)
    }

    /// A struct or a variant that is named through an alias of a type without parameters.
    fn through_alias(&mut self, path: &ast::Path) -> Option<Meaning> {
        let ([alias] | [alias, _]) = path.segments[..] else { return None };
        let resolved = |namespace| self.environment.resolve(self.module, &[alias], namespace).ok().flatten();
        let is_alias =
            |namespace| resolved(namespace).map(|found| matches!(found, Meaning::Item(_, Definition::Alias)));
        if !self.in_rust() || is_alias(Namespace::Types) != Some(true) || is_alias(Namespace::Code) == Some(false) {
            return None;
        }
        let ty = self.read_type(&ast::Type { kind: ast::TypeKind::Named(alias.into()), span: alias.span }).ok()?;
        match (ty, path.segments.get(1)) {
            (Type::Data(name, args), None) if args.is_empty() => {
                Some(Meaning::Item(name, Definition::Data { arity: 0 }))
            }
            (Type::Data(name, args), Some(variant)) if args.is_empty() => {
                self.environment.variant(self.module, name, *variant).ok().map(|at| Meaning::Variant(name, at))
            }
            _ => None,
        }
    }

    pub(super) fn is_computed_constant(&self, name: Name) -> bool {
        self.environment.get_signature(name).is_some_and(|signature| signature.is_constant)
    }

    pub(super) fn path(&mut self, path: &ast::Path, want: Option<&Type>) -> Outcome<Expr> {
        let span = path.span;
        if let Some(ident) = path.as_ident() {
            if let Some(local) = self.lookup(ident.name) {
                return self.variable(local, ident);
            }
            if let Some(subject) = self.subject
                && let Some(field) = self.field_position(&self.locals[subject.index()].ty, ident.name)
            {
                let whole = self.read(subject, span);
                let part = as_written(self.field(whole, 0, field, span));
                return Ok(self.seen_through_ghost(part));
            }
        }
        let path = &*self.environment.plain_path(self.module, path, false)?;
        if let Some(value) = self.trait_constant(path, want)? {
            return Ok(value);
        }
        if let [ty, name] = path.segments[..]
            && ty.name == "f64"
        {
            return self.float_constant(name, span);
        }
        if let [ty, limit] = path.segments[..]
            && let Some(int) = integer_as_written(&ty.name, self.in_rust())
        {
            return match limit.name.as_str() {
                "MAX" => self.integer(int.max(), Some(int), None, span),
                "MIN" => self.integer(int.min(), Some(int), None, span),
                "BITS" if !int.is_char() => self.integer(int.bits.into(), Some(IntType::U32), None, span),
                other => advise(
                    Code::Name,
                    limit.span,
                    format!("`{}` has no `{other}`", ty.name),
                    "there are `MIN` and `MAX`",
                ),
            };
        }
        match self.meaning(path, want)? {
            Some(Meaning::Variant(name, variant)) => self.variant((name, variant), path, None, want, span),
            Some(Meaning::Item(name, Definition::Constant)) => self.constant(name, span),
            Some(Meaning::Item(name, Definition::Function)) if self.is_computed_constant(name) => {
                self.call_function(name, path, &[], want, span)
            }
            Some(Meaning::Item(name, Definition::Function))
                if self.in_rust() && crate::check::parts::rank(&name.module).is_none() =>
            {
                crate::check::failure::unsupported(span, "a function as a value here")
            }
            Some(Meaning::Item(name, Definition::Function))
                if (self.in_law || crate::check::parts::rank(&name.module).is_some()) && path.segments.len() == 1 =>
            {
                Err(self.undefined(path.last(), "variable", &[]))
            }
            Some(Meaning::Item(name, Definition::Function)) if self.in_rust() && self.in_code() => {
                self.reference(name, path, span)
            }
            Some(Meaning::Item(name, Definition::Function)) => advise(
                Code::Type,
                span,
                format!("`{name}` is a function, not a value"),
                format!("call it, or write `atom_ref({name})`"),
            ),
            Some(Meaning::Item(name, Definition::Resource)) => advise(
                Code::Type,
                span,
                format!("`{name}` is a resource, not a value"),
                format!("write `acquire {name} {{ … }}`"),
            ),
            Some(Meaning::Item(name, Definition::Data { .. })) if self.is_unit_struct(name) => {
                self.record(path, &[], None, want, span)
            }
            Some(Meaning::Item(name, _)) => fail(Code::Type, span, format!("`{name}` is a type, not a value")),
            None if path.last().name == "result" && !self.in_rust() => {
                fail(Code::Name, span, "`result` has a value only in a postcondition")
            }
            None => Err(self.undefined(path.segments[0], "variable", &[])),
        }
    }

    pub(super) fn undefined(&self, ident: ast::Ident, what: &str, built_in: &[&'static str]) -> Box<Failure> {
        let nearby: Vec<&str> =
            self.scope.iter().map(|(name, _)| name.as_str()).chain(built_in.iter().copied()).collect();
        self.environment.undefined(self.module, ident, what, &nearby)
    }

    pub(super) fn constant(&mut self, name: Name, span: Span) -> Outcome<Expr> {
        let value = self.environment.find(name, |module| &module.constants).ok_or(Failure::Needs(name, span))?;
        // Each use is a new literal, which the validator could not tell from a value that is made there.
        let is_unique = |ty: &Type| matches!(ty, Type::Data(data, _) if self.environment.data(*data).unique);
        let made = |node: &Expr| matches!(node.kind, ExprKind::Construct(..)) && is_unique(&node.ty);
        if self.in_code() && value.descendants().any(made) {
            let message = format!("`{name}` holds a value that moves, and each use of a constant is a copy");
            return advise(Code::Ownership, span, message, "make the value once, and pass it on");
        }
        let copy = self.copied(value, Some(span));
        Ok(if value.ty.is_integer() { as_written(copy) } else { copy })
    }

    fn variable(&mut self, local: Local, ident: ast::Ident) -> Outcome<Expr> {
        self.recovery.require_known(local)?;
        if self.in_code() && self.locals[local.index()].ghost {
            let help = "it is erased from the program; use it in `inv`, `assert` and lemma calls";
            return advise(Code::Contract, ident.span, format!("code cannot read the ghost `{}`", ident.name), help);
        }
        if self.locals[local.index()].ty.task_result().is_some() && self.module != crate::ir::TASKS {
            return self.joined_task(local, ident);
        }
        let mut read = as_written(self.read(local, ident.span));
        if self.in_old && local.index() < self.parameters {
            read.kind = ExprKind::Old(local);
        } else if self.in_old && local.index() == self.parameters {
            return fail(Code::Contract, ident.span, "`result` has no value on entry");
        }
        Ok(self.seen_through_ghost(read))
    }

    fn old(&mut self, inner: &ast::Expr, want: Option<&Type>, span: Span) -> Outcome<Expr> {
        let is_ghost_parameter = self.locals.first().is_some_and(|first| first.ghost) && !self.in_rust();
        if self.in_code() || is_ghost_parameter {
            return fail(Code::Contract, span, "`old` is for a function's `ens`, `inv` and `assert`");
        }
        let outer = std::mem::replace(&mut self.in_old, true);
        let value = self.expr(inner, want);
        self.in_old = outer;
        let value = value?;
        let changes = |local: Local| self.usages[local.index()].access != Access::Fixed;
        if !value.descendants().any(|node| matches!(node.kind, ExprKind::Old(_)))
            && value.descendants().any(|node| node.as_local().is_some_and(changes))
        {
            let help = "keep a local's earlier value with `ghost let before = …;`";
            return advise(Code::Contract, span, "only a parameter has a value on entry", help);
        }
        self.spans[value.site.0 as usize] = span;
        Ok(value)
    }
}
