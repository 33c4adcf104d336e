//! Blocks, statements, `if` and `return`.

use super::nodes::as_written;
use super::{Access, Lowerer, Mode};
use crate::check::failure::{Outcome, advise, fail};

use crate::diagnostic::{Code, Span};
use crate::ir::Name;
use crate::ir::{Expr, ExprKind, Prim, Type};
use crate::syntax::ast::{self, ExprKind as Written, StatementKind};
use crate::threads::with_stack;

/// What becomes of an expression's value.
#[derive(Clone, Copy)]
pub enum Wanted<'t> {
    Value(Option<&'t Type>),
    Dropped,
}

impl Wanted<'_> {
    fn ty(self) -> Option<Type> {
        if let Wanted::Value(want) = self { want.cloned() } else { Some(Type::unit()) }
    }
}

/// The type that the branches of an `if` or a `match` agree on.
pub struct Agreed {
    ty: Option<Type>,
    is_dropped: bool,
}

impl From<Wanted<'_>> for Agreed {
    fn from(wanted: Wanted) -> Agreed {
        match wanted {
            Wanted::Value(ty) => Agreed { ty: ty.cloned(), is_dropped: false },
            Wanted::Dropped => Agreed { ty: None, is_dropped: true },
        }
    }
}

/// Whether `expr` never gives a value. A block ends with the first of its statements that does not.
pub fn jumps(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Return(_) | ExprKind::Break | ExprKind::Continue => true,
        ExprKind::Block(statements) => statements.last().is_some_and(jumps),
        ExprKind::If(_, then, otherwise) => jumps(then) && jumps(otherwise),
        ExprKind::Loop(looped) => super::loops::is_forever(looped) && !breaks_out(&looped.body),
        _ => false,
    }
}

/// Whether a `break` in a loop's body belongs to that loop.
pub fn breaks_out(body: &Expr) -> bool {
    let mut pending = vec![body];
    while let Some(next) = pending.pop() {
        match next.kind {
            ExprKind::Break => return true,
            ExprKind::Loop(_) => {}
            _ => next.each_child(&mut |child| pending.push(child)),
        }
    }
    false
}

/// Gives an expression that `jumps` the type that its context wants.
fn retype(expr: &mut Expr, ty: &Type) {
    expr.ty = ty.clone();
    match &mut expr.kind {
        ExprKind::Block(statements) => statements.last_mut().into_iter().for_each(|last| retype(last, ty)),
        ExprKind::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|branch| retype(branch, ty)),
        _ => {}
    }
}

impl Lowerer<'_> {
    pub(super) fn wanted(&mut self, written: &ast::Expr, wanted: Wanted) -> Outcome<Expr> {
        match wanted {
            Wanted::Value(want) => self.expr(written, want),
            Wanted::Dropped => self.dropped(written),
        }
    }

    pub(super) fn branch(
        &mut self,
        agreed: &mut Agreed,
        lower: impl FnOnce(&mut Self, Wanted) -> Outcome<Expr>,
    ) -> Outcome<Expr> {
        let wanted = if agreed.is_dropped { Wanted::Dropped } else { Wanted::Value(agreed.ty.as_ref()) };
        let value = match self.recovering(|this| lower(this, wanted))? {
            Some(value) => value,
            // Its type says nothing of the other branches'.
            None => {
                return self
                    .wanted_or_unknown(wanted.ty().as_ref(), self.spans[0])
                    .map(|ty| self.failed(ty, self.spans[0]));
            }
        };
        let ty = agreed.ty.get_or_insert_with(|| self.computed(&value.ty));
        self.coerce(value, ty)
    }

    /// An expression as a statement, of unit type.
    pub(super) fn dropped(&mut self, written: &ast::Expr) -> Outcome<Expr> {
        let span = written.span;
        let value = with_stack(|| match &written.kind {
            _ if let Some(lowered) = self.through_reference(written, Wanted::Dropped) => lowered,
            Written::Block(block) => self.block(block, Wanted::Dropped),
            Written::If { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise.as_deref(), Wanted::Dropped, span)
            }
            Written::Match { scrutinee, arms } => self.matched(scrutinee, arms, Wanted::Dropped, span),
            Written::Concurrent(form) => self.concurrent(form, Wanted::Dropped, span),
            Written::MethodCall { receiver, method, args } if self.is_built_in_change(receiver, *method) => {
                self.in_place(receiver, *method, args, false, span)
            }
            Written::Macro { name, .. } if super::macros::never_returns(*name) => self.expect(written, &Type::unit()),
            Written::Return(_)
            | Written::Break { .. }
            | Written::Continue(_)
            | Written::Labeled { .. }
            | Written::Loop(_)
            | Written::Hole(_)
            | Written::Perform(_) => self.expect(written, &Type::unit()),
            _ => self.expr(written, None),
        })?;
        match (&value.kind, self.types.known(&value.ty)) {
            (_, ty) if ty.is_unit() => return Ok(value),
            (_, Type::Data(name, _)) if name == Name::prelude("Result") && !self.in_rust() => {
                let help = "handle both outcomes with `match`, or say that neither matters with `let _ = …;`";
                return advise(Code::Type, span, "this may fail, and its `Result` is ignored", help);
            }
            (ExprKind::Prim(Prim::Push | Prim::Concat | Prim::Slice, _), _) if !self.in_rust() => {
                return advise(
                    Code::Type,
                    span,
                    "this gives a new value and changes nothing",
                    "assign it, as in `s = s.concat(t);`",
                );
            }
            _ => {}
        }
        let unit = self.unit(span);
        Ok(self.after(vec![value], unit, span))
    }

    pub(super) fn block(&mut self, block: &ast::Block, wanted: Wanted) -> Outcome<Expr> {
        self.scoped(|this| {
            let mut parts = Vec::new();
            for statement in &block.statements {
                if this.recovering(|this| this.statement(statement, &mut parts))?.is_none() {
                    this.declare_failed(&statement.kind);
                    parts.push(this.failed(Type::unit(), statement.span));
                }
            }
            if let Some(tail) = &block.tail {
                parts.push(this.or_jump(wanted.ty().as_ref(), tail.span, |this| this.tail(tail, wanted))?);
            }
            let jump = parts.iter().position(jumps).filter(|at| block.tail.is_none() || at + 1 < parts.len());
            if let Some(jump) = jump {
                parts.truncate(jump + 1);
                let ty = if let Wanted::Value(want) = wanted {
                    this.wanted_or_unknown(want, block.span)?
                } else {
                    Type::unit()
                };
                retype(&mut parts[jump], &ty);
            }
            let (ty, width) = parts.last().map_or((Type::unit(), None), |last| (last.ty.clone(), this.width(last)));
            if let (Wanted::Value(Some(want)), None, None) = (wanted, &block.tail, jump)
                && !this.unify(want, &ty)
            {
                let end = Span { start: block.span.end - 1, ..block.span };
                let last = block.statements.last().map_or(end, |last| last.span);
                let help = "end it with an expression that has no `;` after it";
                return advise(
                    Code::Type,
                    last,
                    format!("this block must give {}, but gives no value", this.describe(want)),
                    help,
                );
            }
            this.close_scope(&mut parts)?;
            this.ending_tasks(&mut parts, block.span)?;
            let block = this.written(ExprKind::Block(parts), ty, block.span);
            Ok(this.of_width(block, width))
        })
    }

    /// In a `fn`, a value that ends a branch and goes nowhere is likely a missing `return`.
    fn tail(&mut self, tail: &ast::Expr, wanted: Wanted) -> Outcome<Expr> {
        let acts = matches!(
            tail.kind,
            Written::Call { .. }
                | Written::MethodCall { .. }
                | Written::Block(_)
                | Written::Concurrent(_)
                | Written::If { .. }
                | Written::Match { .. }
        );
        match wanted {
            Wanted::Dropped if !acts && !self.in_atom() => self.expect(tail, &Type::unit()),
            _ => self.wanted(tail, wanted),
        }
    }

    fn statement(&mut self, statement: &ast::Statement, parts: &mut Vec<Expr>) -> Outcome<()> {
        let span = statement.span;
        let kind = match &statement.kind {
            StatementKind::Let { ghost: true, pattern, ty, value } if self.in_code() => {
                let mode = self.mode_of_ghost(value);
                let lets = self.erased(mode, span, |this| this.lets(pattern, ty.as_ref(), value, span))?;
                if lets.is_none() {
                    self.enclosed(Mode::Clause, |this| this.declare_untyped(pattern));
                }
                for bound in lets.into_iter().flatten() {
                    parts.push(self.node(ExprKind::Ghost(bound.into()), Type::unit(), span));
                }
                return Ok(());
            }
            StatementKind::Let { pattern, ty, value, .. } => {
                return self.lets(pattern, ty.as_ref(), value, span).map(|lets| parts.extend(lets));
            }
            StatementKind::LetElse { pattern, ty, value, otherwise } => {
                return self.let_else((pattern, ty.as_ref()), value, otherwise, parts);
            }
            StatementKind::Declare { name, mutable, ty } => {
                return self.declare_deferred((*name, *mutable), ty.as_ref(), span).map(|bound| parts.push(bound));
            }
            StatementKind::Expr(expr) => return self.dropped(expr).map(|expr| parts.push(expr)),
            StatementKind::Assert { claim, by } => self.assert_statement(claim, by.as_ref(), span)?,
            StatementKind::Step(step) => return self.proof_step(step, span, parts),
            StatementKind::Assume(fact) => {
                self.require_statements(span, "`assume`")?;
                match self.erased(Mode::Clause, span, |this| this.expect(fact, &Type::Bool))? {
                    Some(fact) => ExprKind::Assume(fact.into()),
                    None => return Ok(()),
                }
            }
            StatementKind::Reveal(path) => {
                self.require_statements(span, "`reveal`")?;
                ExprKind::Reveal(crate::ir::Hint::Reveal(self.spec_function(path)?))
            }
        };
        parts.push(self.written(kind, Type::unit(), span));
        Ok(())
    }

    fn lets(
        &mut self,
        pattern: &ast::Pattern,
        ty: Option<&ast::Type>,
        value: &ast::Expr,
        span: Span,
    ) -> Outcome<Vec<Expr>> {
        if let Some(lets) = self.lending_lets(pattern, ty, value)? {
            return Ok(lets);
        }
        let declared = ty.map(|ty| self.read_type(ty)).transpose()?;
        if let Some(body) = super::tasks::pending(value).filter(|_| self.in_code()) {
            match pattern.kind {
                ast::PatternKind::Binding { name, pattern: None, .. } => {
                    let body = self.isolated(body, Wanted::Value(declared.as_ref()))?;
                    let body = self.refined(body, ty, span)?;
                    let task = self.started(body, value.span);
                    return Ok(vec![self.bind(Some(name.name), task, Access::Fixed, span).1]);
                }
                ast::PatternKind::Wildcard => {
                    return Ok(vec![self.unnamed(body, Wanted::Value(declared.as_ref()), value.span)?]);
                }
                _ => {}
            }
        }
        let stored = if declared.is_none() { self.stored(pattern, value)? } else { None };
        let mut value = stored.map_or_else(|| self.expr(value, declared.as_ref()), Ok)?;
        self.require_small(&value)?;
        if ty.is_none_or(|ty| !matches!(ty.kind, ast::TypeKind::Ref { .. })) {
            self.refuse_references_in(&value)?;
        }
        self.uses.may_allocate |= matches!(value.ty, Type::Seq(_) | Type::Array(..) | Type::Str | Type::Map(..));
        if let Some(Type::Int(int)) = declared {
            value = self.of_width(value, Some(int));
        }
        let mut lets = Vec::new();
        match &pattern.kind {
            ast::PatternKind::Binding { name, mutable, pattern: None } => {
                let access = if *mutable || self.in_atom() { Access::Assignable } else { Access::Fixed };
                let (refinement, (local, bound)) =
                    (self.refinement(ty), self.bind(Some(name.name), value, access, span));
                lets.push(as_written(bound));
                lets.extend(self.refinement_goal(&refinement, local, span)?);
                self.refined.extend((self.in_code() && !refinement.is_empty()).then_some((local, refinement)));
            }
            _ => {
                let value = self.refined(value, ty, span)?;
                self.destructure(pattern, value, &mut lets)?
            }
        }
        Ok(lets)
    }

    pub(super) fn condition(&mut self, written: &ast::Expr) -> Outcome<Expr> {
        self.or_jump(Some(&Type::Bool), written.span, |this| {
            let condition = this.expr(written, None)?;
            let condition = this.plain(condition, "a condition")?;
            this.coerce(condition, &Type::Bool)
        })
    }

    pub(super) fn conditional(
        &mut self,
        condition: &ast::Condition,
        then: &ast::Block,
        otherwise: Option<&ast::Expr>,
        mut wanted: Wanted,
        span: Span,
    ) -> Outcome<Expr> {
        if let (None, Wanted::Value(want)) = (otherwise, wanted) {
            if let Some(want) = want.filter(|want| !self.unify(want, &Type::unit())) {
                return advise(
                    Code::Type,
                    span,
                    format!("this `if` must give {}, but has no `else`", self.describe(want)),
                    "add one",
                );
            }
            wanted = Wanted::Dropped;
        }
        if let ast::Condition::Bool(test) = condition
            && super::conditions::binds(test)
        {
            return self.chain_conditional(test, (then, otherwise), wanted, span);
        }
        let (mut agreed, mut lets) = (Agreed::from(wanted), Vec::new());
        let mut taken = |this: &mut Self| this.branch(&mut agreed, |this, wanted| this.block(then, wanted));
        let (test, then) = match condition {
            ast::Condition::Bool(test) => (self.condition(test)?, taken(self)?),
            ast::Condition::Let { pattern, value } => self.when_matching(pattern, value, &mut lets, taken)?,
        };
        let otherwise = match otherwise {
            Some(otherwise) => self.branch(&mut agreed, |this, wanted| this.wanted(otherwise, wanted))?,
            None => self.unit(Span { start: span.end, ..span }),
        };
        let choice = self.choice(test, then, otherwise, span);
        Ok(if let ast::Condition::Bool(_) = condition { as_written(choice) } else { self.after(lets, choice, span) })
    }

    pub(super) fn returned(&mut self, value: Option<&ast::Expr>, want: Option<&Type>, span: Span) -> Outcome<Expr> {
        let Some(result) = self.returns.clone() else {
            return fail(Code::Contract, span, "there is nothing to return from here");
        };
        let value = match value {
            Some(value) => self.expect(value, &result)?,
            None => {
                let unit = self.unit(span);
                self.coerce(unit, &result)?
            }
        };
        let ty = self.wanted_or_unknown(want, span)?;
        Ok(self.written(ExprKind::Return(value.into()), ty, span))
    }
}
