//! `match`, `if let` and destructuring, as tests and reads of the value's parts.

use super::blocks::{Agreed, Wanted};
use super::loans::{Loan, projected};
use super::patterns::Pattern;
use super::{Access, Lowerer};
use crate::check::failure::{Outcome, advise, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, Prim, Type};
use crate::syntax::ast;
use crate::threads::with_stack;

/// Arms become a chain of `if`s, and every later pass recurses along it.
const MAX_ARMS: usize = 1_000;

struct Binding {
    name: ast::Ident,
    mutable: bool,
    value: Expr,
}

impl Lowerer<'_> {
    pub(super) fn matched(
        &mut self,
        scrutinee: &ast::Expr,
        arms: &[ast::Arm],
        wanted: Wanted,
        span: Span,
    ) -> Outcome<Expr> {
        if let Some(excess) = arms.get(MAX_ARMS) {
            return fail(Code::Limit, excess.span, format!("a `match` has at most {MAX_ARMS} arms"));
        }
        let (mut agreed, mut lets) = (Agreed::from(wanted), Vec::new());
        let mut subject = self.subject(scrutinee, arms.iter().map(|arm| &arm.pattern), &mut lets)?;
        let is_lent = self.borrows.loan_of(&subject).is_some();
        if self.in_code() && !is_lent && arms.iter().any(|arm| arm.guard.is_some()) {
            subject = self.hold(subject, &mut lets);
        }
        self.share_subject(&mut subject, &mut lets);
        let (mut lowered, mut unguarded) = (Vec::new(), Vec::new());
        for arm in arms {
            let pattern = self.whole_pattern(&arm.pattern, &subject.ty)?;
            let mut tests: Vec<Expr> = self.tests(&pattern, &subject, arm.pattern.span).into_iter().collect();
            if let Some(guard) = &arm.guard {
                if super::conditions::binds(guard) {
                    return self.lacks(guard.span, "`let` in a guard", "write `if let` in the arm");
                }
                let holds = self.with_bindings(&pattern, &subject, |this| this.condition(guard))?;
                if is_lent {
                    self.require_steady(&holds, &subject)?;
                }
                tests.push(holds);
            }
            let body = |this: &mut Self| this.branch(&mut agreed, |this, wanted| this.wanted(&arm.body, wanted));
            let body = self.with_bindings(&pattern, &subject, body)?;
            lowered.push((self.joined(BinaryOp::And, tests, arm.pattern.span), body, arm));
            unguarded.extend(arm.guard.is_none().then_some(pattern));
        }
        if let Some(missing) = self.missing(&unguarded, &subject, scrutinee.span)? {
            let head = Span { end: scrutinee.span.end, ..span };
            return advise(
                Code::Type,
                head,
                format!("this `match` does not cover `{missing}`"),
                format!("add the arm `{missing} => …`"),
            );
        }
        // The last arm that can be reached needs no test.
        let certain = lowered.iter().position(|(test, ..)| test.is_none());
        let Some(last) = certain.or(lowered.iter().rposition(|(.., arm)| arm.guard.is_none())) else {
            return advise(Code::Type, span, "this `match` has no arm without a guard", "add the arm `_ => …`");
        };
        lowered.truncate(last + 1);
        let mut chain = lowered.pop().expect("an arm is left").1;
        for (position, (test, body, arm)) in lowered.into_iter().enumerate().rev() {
            // Messages quote the outermost choice as the whole `match`.
            let rest = if position == 0 { span } else { Span { start: arm.span.start, ..span } };
            chain = self.choice(test.expect("an earlier arm has a test"), body, chain, rest);
        }
        lets.extend(self.first_evaluation(subject));
        Ok(self.after(lets, chain, span))
    }

    /// Makes a subject one that can be repeated, as one that is lent is already.
    fn share_subject(&mut self, subject: &mut Expr, lets: &mut Vec<Expr>) {
        if self.borrows.loan_of(subject).is_none() {
            self.share([subject], lets);
        }
    }

    /// A contract's subject is written out wherever it is used. If it has goals, one evaluation of its own raises them.
    fn first_evaluation(&self, subject: Expr) -> Option<Expr> {
        let is_total =
            |node: &Expr| matches!(node.kind, ExprKind::Local(_) | ExprKind::Old(_) | ExprKind::Field { .. });
        Some(subject).filter(|subject| !subject.descendants().all(is_total) && self.borrows.loan_of(subject).is_none())
    }

    /// The test of `if let`, and `body` with the pattern's names bound.
    pub(super) fn when_matching(
        &mut self,
        written: &ast::Pattern,
        value: &ast::Expr,
        lets: &mut Vec<Expr>,
        body: impl FnOnce(&mut Self) -> Outcome<Expr>,
    ) -> Outcome<(Expr, Expr)> {
        let mut subject = self.subject(value, [written].into_iter(), lets)?;
        self.share_subject(&mut subject, lets);
        let pattern = self.whole_pattern(written, &subject.ty)?;
        let test = self.tests(&pattern, &subject, written.span).unwrap_or_else(|| self.truth(true, written.span));
        let body = self.with_bindings(&pattern, &subject, body)?;
        lets.extend(self.first_evaluation(subject));
        Ok((test, body))
    }

    /// Runs `leaving`, which jumps, unless the pattern matches; and binds its names for the statements that follow.
    pub(super) fn unless_matching(
        &mut self,
        written: &ast::Pattern,
        mut subject: Expr,
        leaving: Expr,
        lets: &mut Vec<Expr>,
    ) -> Outcome<()> {
        let span = written.span;
        self.share_subject(&mut subject, lets);
        let loan = self.borrows.loan_of(&subject);
        let pattern = self.whole_pattern(written, &subject.ty)?;
        let test = self.tests(&pattern, &subject, span).unwrap_or_else(|| self.truth(true, span));
        let (bindings, stay) = (self.bindings(&pattern, &subject)?, self.unit(span));
        lets.extend(self.first_evaluation(subject));
        lets.push(self.choice(test, stay, leaving, span));
        lets.extend(bindings.into_iter().map(|binding| self.bound_to(binding, loan)).collect::<Outcome<Vec<_>>>()?);
        Ok(())
    }

    /// Binds the names of a pattern that cannot fail.
    pub(super) fn destructure(
        &mut self,
        written: &ast::Pattern,
        mut subject: Expr,
        lets: &mut Vec<Expr>,
    ) -> Outcome<()> {
        let (pattern, loan) = (self.whole_pattern(written, &subject.ty)?, self.borrows.loan_of(&subject));
        if let Pattern::Bind { name, mutable, inner } = &pattern
            && let Pattern::Any = **inner
        {
            lets.push(self.bound_to(Binding { name: *name, mutable: *mutable, value: subject }, loan)?);
            return Ok(());
        }
        if let Some(missing) = self.missing(std::slice::from_ref(&pattern), &subject, written.span)? {
            return advise(
                Code::Type,
                written.span,
                format!("this pattern does not cover `{missing}`"),
                "use `if let` or `match`",
            );
        }
        if subject.as_local().is_none() && loan.is_none() {
            subject = self.hold(subject, lets);
        }
        let bindings = self.bindings(&pattern, &subject)?;
        lets.extend(bindings.into_iter().map(|binding| self.bound_to(binding, loan)).collect::<Outcome<Vec<_>>>()?);
        Ok(())
    }

    fn bound_to(&mut self, Binding { name, mutable, value }: Binding, loan: Option<Loan>) -> Outcome<Expr> {
        self.refuse_mut_in_loan(name, mutable, loan)?;
        if let Some(loan) =
            loan.filter(|loan| !mutable && *loan != Loan::ByRef || self.borrows.by_ref.contains(&name.span))
        {
            return Ok(self.borrowed(name, value, loan));
        }
        let access = if mutable || self.in_atom() { Access::Assignable } else { Access::Fixed };
        Ok(self.bind_part(name, value, access))
    }

    fn with_bindings(
        &mut self,
        pattern: &Pattern,
        subject: &Expr,
        lower: impl FnOnce(&mut Self) -> Outcome<Expr>,
    ) -> Outcome<Expr> {
        self.scoped(|this| {
            let loan = this.borrows.loan_of(subject);
            let mut lets: Vec<Expr> = this
                .bindings(pattern, subject)?
                .into_iter()
                .map(|binding| this.bound_to(binding, loan))
                .collect::<Outcome<_>>()?;
            lets.push(lower(this)?);
            this.close_scope(&mut lets)?;
            let value = lets.pop().expect("it was pushed above");
            let span = this.span(&value);
            Ok(this.after(lets, value, span))
        })
    }

    /// `tests` under one connective, as a balanced tree.
    fn joined(&mut self, op: BinaryOp, mut tests: Vec<Expr>, span: Span) -> Option<Expr> {
        if tests.len() < 2 {
            return tests.pop();
        }
        let later = tests.split_off(tests.len() / 2);
        let (left, right) = (self.joined(op, tests, span)?, self.joined(op, later, span)?);
        Some(self.test(op, left, right, span))
    }

    /// Each pattern directly inside `pattern` that asks or binds anything, with the part that it is for.
    fn parts<'p>(&mut self, pattern: &'p Pattern, subject: &Expr) -> Vec<(&'p Pattern, Expr)> {
        let (span, ty, mut parts) = (self.span(subject), self.types.known(&subject.ty), Vec::new());
        let matters = |(_, part): &(usize, &Pattern)| !matches!(part, Pattern::Any);
        match pattern {
            Pattern::Any | Pattern::Bool(_) | Pattern::Range(..) | Pattern::Text(_) | Pattern::Or(_) => {}
            Pattern::Bind { inner, .. } => parts.push((&**inner, subject.clone())),
            Pattern::Variant(variant, fields) => {
                for (position, field) in fields.iter().enumerate().filter(matters) {
                    let whole = self.again(subject);
                    parts.push((field, projected(self.field(whole, *variant, position as u32, span))));
                }
            }
            Pattern::Sequence { before, rest, after } => {
                let element = ty.element().expect("a slice pattern is over a sequence");
                for (position, part) in before.iter().chain(after).enumerate().filter(matters) {
                    let index = match position < before.len() {
                        true => self.number(position, &Type::U64, span),
                        false => self.short_of_length(subject, before.len() + after.len() - position),
                    };
                    let operands = vec![self.again(subject), index];
                    parts.push((part, self.prim(Prim::Element, operands, element.clone(), span)));
                }
                if let Some(rest) = rest {
                    let operands = vec![
                        self.again(subject),
                        self.number(before.len(), &Type::U64, span),
                        self.short_of_length(subject, after.len()),
                    ];
                    parts.push((&**rest, self.prim(Prim::Window, operands, ty.clone(), span)));
                }
            }
        }
        parts
    }

    /// `subject.len() - count`, which cannot be negative here.
    fn short_of_length(&mut self, subject: &Expr, count: usize) -> Expr {
        let (span, whole) = (self.span(subject), self.again(subject));
        let length = self.length(whole, span);
        if count == 0 {
            return length;
        }
        let count = self.number(count, &Type::U64, span);
        self.binary(BinaryOp::Sub, length, count, self.computed(&Type::U64), span)
    }

    /// Whether `subject` matches; none if it always does.
    fn tests(&mut self, pattern: &Pattern, subject: &Expr, span: Span) -> Option<Expr> {
        let ty = self.types.known(&subject.ty);
        let compared = |this: &mut Self, op, kind: ExprKind| {
            let (value, constant) = (this.again(subject), this.node(kind, this.computed(&ty), span));
            this.test(op, value, constant, span)
        };
        let mut tests = Vec::new();
        match pattern {
            Pattern::Any | Pattern::Bind { .. } => {}
            Pattern::Bool(value) => tests.push(compared(self, BinaryOp::Eq, ExprKind::Bool(*value))),
            Pattern::Text(text) => tests.push(compared(self, BinaryOp::Eq, ExprKind::Text(text.clone()))),
            Pattern::Range(Some(lo), Some(hi)) if lo == hi => {
                tests.push(compared(self, BinaryOp::Eq, ExprKind::Int(lo.clone())))
            }
            Pattern::Range(lo, hi) => {
                tests.extend(lo.clone().map(|lo| compared(self, BinaryOp::Ge, ExprKind::Int(lo))));
                tests.extend(hi.clone().map(|hi| compared(self, BinaryOp::Le, ExprKind::Int(hi))));
            }
            Pattern::Variant(variant, _) => {
                if matches!(&ty, Type::Data(name, _) if self.environment.data(*name).variants.len() > 1) {
                    let value = self.again(subject);
                    tests.push(projected(self.node(ExprKind::Is(value.into(), *variant), Type::Bool, span)));
                }
            }
            Pattern::Sequence { before, rest, after } => {
                let count = before.len() + after.len();
                if rest.is_none() || count > 0 {
                    let (length, count) = (self.short_of_length(subject, 0), self.number(count, &Type::U64, span));
                    tests.push(self.test(
                        if rest.is_some() { BinaryOp::Ge } else { BinaryOp::Eq },
                        length,
                        count,
                        span,
                    ));
                }
            }
            Pattern::Or(choices) => {
                let each = choices.iter().map(|choice| self.tests(choice, subject, span)).collect::<Option<_>>()?;
                return self.joined(BinaryOp::Or, each, span);
            }
        }
        for (inner, part) in self.parts(pattern, subject) {
            tests.extend(with_stack(|| self.tests(inner, &part, span)));
        }
        self.joined(BinaryOp::And, tests, span)
    }

    /// The value of each name, given that `subject` matches.
    /// After `mut`, Rust makes a name a `&mut` or a copy, by where in the subject its reference was.
    fn refuse_mut_in_loan(&self, name: ast::Ident, mutable: bool, loan: Option<Loan>) -> Outcome<()> {
        match mutable && loan == Some(Loan::Strict) && !self.borrows.by_ref.contains(&name.span) {
            true => self.lacks(name.span, "`mut` on a name that is lent", "leave out the `mut`"),
            false => Ok(()),
        }
    }

    fn bindings(&mut self, pattern: &Pattern, subject: &Expr) -> Outcome<Vec<Binding>> {
        let mut found = Vec::new();
        match pattern {
            Pattern::Bind { name, mutable, .. } => {
                found.push(Binding { name: *name, mutable: *mutable, value: self.again(subject) })
            }
            Pattern::Or(choices) if !pattern.names().is_empty() => {
                let (last, earlier) = choices.split_last().expect("there are alternatives");
                found = self.bindings(last, subject)?;
                for choice in earlier.iter().rev() {
                    for Binding { name, value, .. } in self.bindings(choice, subject)? {
                        let later = found
                            .iter_mut()
                            .find(|later| later.name.name == name.name)
                            .expect("alternatives bind alike");
                        let value = self.coerce(value, &later.value.ty)?;
                        later.value = match self.tests(choice, subject, name.span) {
                            Some(test) => self.choice(test, value, later.value.clone(), name.span),
                            None => value,
                        };
                    }
                }
            }
            _ => {}
        }
        for (inner, part) in self.parts(pattern, subject) {
            found.extend(with_stack(|| self.bindings(inner, &part))?);
        }
        Ok(found)
    }
}
