//! The forms that test a pattern and go on with its names: `let` in a condition, `let … else`, and `?`.

use super::blocks::{Agreed, Wanted, jumps};
use super::nodes::{NONE, SOME, option_of};
use super::{Access, Lowerer};
use crate::check::failure::{Outcome, advise};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, Local, Name, Type};
use crate::syntax::ast::{self, ExprKind as Written};
use crate::threads::with_stack;

const OK: u32 = 0;
const ERR: u32 = 1;

/// Makes one expression of a link's test, and of what follows if that holds.
type Join<'j, L> = &'j dyn Fn(&mut L, Expr, Expr) -> Expr;

/// The operands of a run of `&&`.
pub fn links(expr: &ast::Expr) -> Vec<&ast::Expr> {
    let (mut found, mut pending) = (Vec::new(), vec![expr]);
    while let Some(next) = pending.pop() {
        match &next.kind {
            Written::Binary { op: BinaryOp::And, left, right } => pending.extend([&**right, &**left]),
            _ => found.push(next),
        }
    }
    found
}

/// Whether a condition binds names for what follows it.
pub fn binds(condition: &ast::Expr) -> bool {
    links(condition).iter().any(|link| matches!(link.kind, Written::Let { .. }))
}

impl Lowerer<'_> {
    fn chained(
        &mut self,
        links: &[&ast::Expr],
        join: Join<Self>,
        innermost: &mut dyn FnMut(&mut Self) -> Outcome<Expr>,
    ) -> Outcome<Expr> {
        let Some((first, rest)) = links.split_first() else { return innermost(self) };
        let mut lets = Vec::new();
        let mut onward = |this: &mut Self| with_stack(|| this.chained(rest, join, innermost));
        let (test, then) = match &first.kind {
            Written::Let { pattern, value } => self.when_matching(pattern, value, &mut lets, onward)?,
            _ => (self.condition(first)?, onward(self)?),
        };
        let joined = join(self, test, then);
        Ok(self.after(lets, joined, first.span))
    }

    /// `premise && last` or `premise ==> last`, where `last` sees the names that the premise binds.
    pub(super) fn binding_connective(
        &mut self,
        op: BinaryOp,
        premise: &ast::Expr,
        last: Option<&ast::Expr>,
        span: Span,
    ) -> Outcome<Expr> {
        let join = |this: &mut Self, test: Expr, then: Expr| match then.kind {
            ExprKind::Bool(true) if !then.written => test,
            _ => this.test(op, test, then, span),
        };
        let mut innermost = |this: &mut Self| match last {
            Some(last) => this.condition(last),
            None => Ok(this.truth(true, span)),
        };
        self.chained(&links(premise), &join, &mut innermost)
    }

    /// `body` where the condition holds, and the statement `otherwise` wherever a link of it fails.
    pub(super) fn guarded(
        &mut self,
        condition: &ast::Expr,
        body: &mut dyn FnMut(&mut Self) -> Outcome<Expr>,
        otherwise: &ExprKind,
        span: Span,
    ) -> Outcome<Expr> {
        let join = |this: &mut Self, test: Expr, then: Expr| {
            let otherwise = this.node(otherwise.clone(), Type::unit(), span);
            this.choice(test, then, otherwise, span)
        };
        self.chained(&links(condition), &join, body)
    }

    /// An `if` whose condition is a chain with a `let`. So that the `else` is written once, the chain gives what it binds.
    pub(super) fn chain_conditional(
        &mut self,
        condition: &ast::Expr,
        (then, otherwise): (&ast::Block, Option<&ast::Expr>),
        wanted: Wanted,
        span: Span,
    ) -> Outcome<Expr> {
        let Some(otherwise) = otherwise else {
            return self.guarded(
                condition,
                &mut |this| this.block(then, Wanted::Dropped),
                &ExprKind::Block(Vec::new()),
                span,
            );
        };
        let (first, mut bound) = (self.locals.len(), Vec::<Local>::new());
        let mut give = |this: &mut Self| {
            bound = this.visible().into_iter().filter(|local| local.index() >= first).collect();
            let values: Vec<Expr> = bound.iter().map(|local| this.read(*local, condition.span)).collect();
            let ty = Type::Tuple(values.iter().map(|value| value.ty.clone()).collect());
            let kind = if values.is_empty() { ExprKind::Block(values) } else { ExprKind::Construct(0, values) };
            let all = this.node(kind, ty.clone(), condition.span);
            Ok(this.node(ExprKind::Construct(SOME, vec![all]), option_of(ty), condition.span))
        };
        let join = |this: &mut Self, test: Expr, then: Expr| {
            let none = this.node(ExprKind::Construct(NONE, Vec::new()), then.ty.clone(), condition.span);
            this.choice(test, then, none, condition.span)
        };
        let (found, mut lets) = (self.chained(&links(condition), &join, &mut give)?, Vec::new());
        let (found, mut agreed) = (self.hold(found, &mut lets), Agreed::from(wanted));
        let then = self.scoped(|this| {
            let mut lets = Vec::new();
            for (position, local) in (0..).zip(&bound) {
                let (name, usage) = (this.locals[local.index()].name, this.usages[local.index()]);
                let all = this.again(&found);
                let all = this.field(all, SOME, 0, condition.span);
                let value = this.field(all, 0, position, condition.span);
                let value = this.of_width(value, usage.width);
                let access = if usage.access == Access::Assignable { Access::Assignable } else { Access::Fixed };
                lets.push(this.bind(name, value, access, condition.span).1);
            }
            let value = this.branch(&mut agreed, |this, wanted| this.block(then, wanted));
            value.map(|value| this.after(lets, value, then.span))
        })?;
        let otherwise = self.branch(&mut agreed, |this, wanted| this.wanted(otherwise, wanted))?;
        let holds = self.node(ExprKind::Is(found.into(), SOME), Type::Bool, condition.span);
        let choice = self.choice(holds, then, otherwise, span);
        Ok(self.after(lets, choice, span))
    }

    pub(super) fn let_else(
        &mut self,
        (pattern, ty): (&ast::Pattern, Option<&ast::Type>),
        value: &ast::Expr,
        otherwise: &ast::Block,
        parts: &mut Vec<Expr>,
    ) -> Outcome<()> {
        let declared = ty.map(|ty| self.read_type(ty)).transpose()?;
        let subject = match declared {
            Some(declared) => self.expect(value, &declared)?,
            None => self.subject(value, [pattern].into_iter(), parts)?,
        };
        let subject = self.refined(subject, ty, value.span)?;
        let leaving = self.block(otherwise, Wanted::Dropped)?;
        if !jumps(&leaving) {
            let help = "end it with `return`, `break`, `continue` or `unreachable!()`";
            return advise(Code::Type, otherwise.span, "the `else` of a `let` must not reach its end", help);
        }
        self.unless_matching(pattern, subject, leaving, parts)
    }

    /// `value?`.
    pub(super) fn propagated(&mut self, written: &ast::Expr, span: Span) -> Outcome<Expr> {
        let value = self.expr(written, None)?;
        let (mut value, mut lets) = (self.plain(value, "tested by `?`")?, Vec::new());
        let ty = self.needed_type(&value)?;
        let (name, arguments, [holding, failing]) = match &ty {
            Type::Data(name, arguments) if *name == Name::prelude("Option") => (*name, arguments, [SOME, NONE]),
            Type::Data(name, arguments) if *name == Name::prelude("Result") => (*name, arguments, [OK, ERR]),
            _ => {
                let message = format!("`?` takes an `Option` or a `Result`, but this is {}", self.describe(&ty));
                let help = match &written.kind {
                    ast::ExprKind::MethodCall { method, .. } if method.name == "get" && !self.in_rust() => {
                        "outside Rust files a sequence's `get` gives the element itself: test the index, and remove the `?`"
                    }
                    _ => "remove the `?`",
                };
                return advise(Code::Type, span, message, help);
            }
        };
        let Some(result) = self.returns.clone() else {
            return self.lacks(span, "`?` in a closure, a task or a contract", "use `match`, or `and_then`");
        };
        let mut passed = arguments.to_vec();
        passed[0] = match self.types.known(&result) {
            Type::Data(own, arguments) if own == name => arguments[0].clone(),
            _ => self.unknown(span, 1)?,
        };
        if !self.unify(&result, &Type::Data(name, passed.into())) {
            let help = match (self.types.known(&result), failing) {
                (Type::Data(own, _), _) if own == name => {
                    return self.lacks(
                        span,
                        "`?` between two types of error",
                        "convert the error first, with `.map_err(…)`",
                    );
                }
                (Type::Data(own, _), NONE) if own == Name::prelude("Result") => {
                    "give it an error first, with `.ok_or(…)`"
                }
                (Type::Data(own, _), _) if own == Name::prelude("Option") => "drop the error first, with `.ok()`",
                _ => "handle the failure here, with `match` or `let … else`",
            };
            let [given, wanted] = [&ty, &result].map(|ty| self.describe(ty));
            let message = format!("`?` cannot pass on the failure of {given} where the function gives {wanted}");
            return advise(Code::Type, span, message, help);
        }
        self.share([&mut value], &mut lets);
        let [error, content] = [(); 2].map(|()| self.again(&value));
        let error = Vec::from_iter((arguments.len() == 2).then(|| self.field(error, failing, 0, span)));
        let failure = self.node(ExprKind::Construct(failing, error), self.types.known(&result), span);
        let (leave, stay) = (self.node(ExprKind::Return(failure.into()), Type::unit(), span), self.unit(span));
        let fails = self.node(ExprKind::Is(value.into(), failing), Type::Bool, span);
        lets.push(self.choice(fails, leave, stay, span));
        let content = self.field(content, holding, 0, span);
        Ok(self.after(lets, content, span))
    }
}
