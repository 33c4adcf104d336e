//! The expressions that lend a place to a `let`, a pattern or a `for`: `&mut xs[i]`, `opt.as_mut()`, `xs.iter_mut()`.
//! Each becomes a *subject*: a read of the place, with its indexes fixed and checked, that can be repeated anywhere.

use super::nodes::{NONE, SOME, as_written};
use super::places::Use;
use super::routes::Route;
use super::{Access, Lowerer};
use crate::check::failure::{Outcome, advise};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, Loop, Name, Place, Prim, Type};
use crate::syntax::ast::{self, ExprKind as Written, PatternKind, UnaryOp};

/// Which names of a pattern stand for parts of its subject.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loan {
    /// All, and each is a `&mut` by Rust's rules.
    Strict,
    /// All, since the subject is a `&mut` parameter. One that is stored is copied, as the parameter would be.
    Lenient,
    /// Those after `ref mut`.
    ByRef,
}

/// The place that a `for` lends element by element, and whether it numbers them.
pub fn lent_elements(sequence: &ast::Expr) -> Option<(&ast::Expr, bool)> {
    match &sequence.kind {
        Written::Unary { op: UnaryOp::RefMut, operand } => Some((operand, false)),
        Written::MethodCall { receiver, method, args } if args.is_empty() => match method.name.as_str() {
            "iter_mut" => Some((receiver, false)),
            "enumerate" => {
                lent_elements(receiver).filter(|(_, is_numbered)| !is_numbered).map(|(place, _)| (place, true))
            }
            _ => None,
        },
        _ => None,
    }
}

/// A part of a subject that was put together from places is just that place.
pub fn projected(node: Expr) -> Expr {
    let (ExprKind::Is(whole, variant) | ExprKind::Field { of: whole, variant, .. }) = &node.kind else { return node };
    match (&node.kind, &whole.kind) {
        (ExprKind::Field { field, .. }, ExprKind::Construct(own, parts)) if own == variant => {
            parts[*field as usize].clone()
        }
        (_, ExprKind::If(test, then, otherwise)) => match (&node.kind, *variant, &then.kind, &otherwise.kind) {
            (ExprKind::Field { .. }, SOME, ExprKind::Construct(SOME, parts), ExprKind::Construct(NONE, _))
                if parts.len() == 1 =>
            {
                parts[0].clone()
            }
            (ExprKind::Is(..), SOME, ExprKind::Construct(SOME, _), ExprKind::Construct(NONE, _)) => (**test).clone(),
            (ExprKind::Is(..), NONE, ExprKind::Construct(SOME, _), ExprKind::Construct(NONE, _)) => {
                Expr::new(ExprKind::Not(test.clone()), Type::Bool, node.site)
            }
            _ => node,
        },
        _ => node,
    }
}

impl Lowerer<'_> {
    /// What `patterns` are matched against.
    pub(super) fn subject<'p>(
        &mut self,
        written: &ast::Expr,
        mut patterns: impl Iterator<Item = &'p ast::Pattern>,
        lets: &mut Vec<Expr>,
    ) -> Outcome<Expr> {
        let by_ref =
            |pattern: &ast::Pattern| pattern.descendants().any(|part| matches!(part.kind, PatternKind::RefMut(_)));
        let (subject, loan) = match self.loan(written) {
            Some(loan) => (self.lent(written, lets)?, loan),
            None if self.can_lend(written) && patterns.any(by_ref) => (self.lent_place(written, lets)?, Loan::ByRef),
            None => return self.expr(written, None),
        };
        self.borrows.note_subject(subject.site, loan);
        Ok(subject)
    }

    fn can_lend(&self, written: &ast::Expr) -> bool {
        self.in_code() && self.root_of(written).is_some_and(|root| !self.locals[root.index()].ghost)
    }

    /// None unless `written` is a `&mut`, or holds some.
    pub(super) fn loan(&self, written: &ast::Expr) -> Option<Loan> {
        let is_loan = match &written.kind {
            _ if !self.in_code() => false,
            Written::Path(_) => {
                let root =
                    self.root_of(written).filter(|root| root.index() >= self.first_assignable && !self.in_atom())?;
                let is_lent = matches!(self.usages[root.index()].access, Access::Lent | Access::LentSlice);
                return is_lent.then(|| if self.is_reference(root) { Loan::Strict } else { Loan::Lenient });
            }
            Written::Unary { op: UnaryOp::RefMut, .. } => true,
            Written::Tuple(parts) => {
                !parts.is_empty() && parts.iter().all(|part| self.loan(part) == Some(Loan::Strict))
            }
            Written::MethodCall { method, .. } if self.environment.has_own_member(self.name.module, method.name) => {
                false
            }
            _ if let Some((entry, _)) = super::entries::entry_of(written) => self.can_lend(entry.receiver),
            Written::MethodCall { receiver, method, args } => match (method.name.as_str(), args.len()) {
                ("as_mut" | "as_deref_mut" | "as_mut_slice" | "first_mut" | "last_mut", 0)
                | ("get_mut" | "split_at_mut", 1) => self.can_lend(receiver),
                ("unwrap", 0) | ("expect", 1) => {
                    matches!(receiver.kind, Written::MethodCall { .. }) && self.loan(receiver).is_some()
                }
                _ => false,
            },
            _ => false,
        };
        is_loan.then_some(Loan::Strict)
    }

    /// The subject for what has a `loan`.
    pub(super) fn lent(&mut self, written: &ast::Expr, lets: &mut Vec<Expr>) -> Outcome<Expr> {
        let first = lets.len();
        let subject = self.lent_by_form(written, lets)?;
        // A later index, key or value runs after the earlier parts have been checked.
        let operands = lets[first..].iter().filter(|each| matches!(each.kind, ExprKind::Let(..)));
        for operand in operands {
            for place in subject.descendants().filter_map(|part| self.place_of(part)) {
                self.require_undisturbed(operand, &self.borrows.resolved(Route::of(&place)), written.span)?;
            }
        }
        Ok(subject)
    }

    fn lent_by_form(&mut self, written: &ast::Expr, lets: &mut Vec<Expr>) -> Outcome<Expr> {
        let span = written.span;
        match &written.kind {
            Written::Unary { operand, .. } => self.lent_place(operand, lets),
            Written::Tuple(parts) => {
                let parts = parts.iter().map(|part| self.lent(part, lets)).collect::<Outcome<Vec<Expr>>>()?;
                Ok(self.lent_tuple(parts, span))
            }
            Written::MethodCall { receiver, method, .. } if matches!(method.name.as_str(), "unwrap" | "expect") => {
                let optional = self.lent(receiver, lets)?;
                self.require_optional_place(&optional, *method)?;
                let again = self.again(&optional);
                let is_present = projected(self.node(ExprKind::Is(again.into(), SOME), Type::Bool, span));
                lets.push(self.asserting("asserted", Vec::new(), vec![is_present], span)?);
                Ok(projected(self.field(optional, SOME, 0, span)))
            }
            _ if super::entries::entry_of(written).is_some() => self.lent_entry(written, lets),
            Written::MethodCall { receiver, method, args } => {
                let whole = self.lent_place(receiver, lets)?;
                match method.name.as_str() {
                    "get_mut" if matches!(self.types.known(&whole.ty), Type::Map(..)) => {
                        self.lent_value(whole, &args[0], lets, span)
                    }
                    "as_mut" | "as_deref_mut" => self.require_optional_place(&whole, *method).map(|()| whole),
                    _ => self.lent_elements(whole, *method, args.first(), lets, span),
                }
            }
            _ => self.expr(written, None),
        }
    }

    fn lent_tuple(&mut self, parts: Vec<Expr>, span: Span) -> Expr {
        let ty = Type::Tuple(parts.iter().map(|part| part.ty.clone()).collect());
        self.node(ExprKind::Construct(0, parts), ty, span)
    }

    fn require_optional_place(&self, subject: &Expr, method: ast::Ident) -> Outcome<()> {
        match self.needed_type(subject)? {
            Type::Data(name, _) if name == Name::prelude("Option") => Ok(()),
            ty => self.lacks(
                method.span,
                format!("`{}` on a `&mut` of {}", method.name, self.describe(&ty)),
                "match on `&mut` and the value",
            ),
        }
    }

    /// The methods of a sequence that give `&mut`s into it.
    fn lent_elements(
        &mut self,
        whole: Expr,
        method: ast::Ident,
        index: Option<&ast::Expr>,
        lets: &mut Vec<Expr>,
        span: Span,
    ) -> Outcome<Expr> {
        let (ty, size) = (self.needed_type(&whole)?, self.size_type());
        let Some(element) = ty.element().cloned() else {
            let help = "use it on a slice or a `Vec`";
            return self.lacks(method.span, format!("`{}` on {}", method.name, self.describe(&ty)), help);
        };
        let mut at = match index {
            Some(index) => self.expect(index, &size)?,
            None => self.number(0, &size, span),
        };
        self.fix(&mut at, lets);
        let [again, other] = [(); 2].map(|()| self.again(&whole));
        let (length, same) = (self.length(again, span), self.again(&at));
        if method.name == "as_mut_slice" {
            return Ok(self.prim(Prim::Window, vec![whole, at, length], ty.without_length(), span));
        }
        if method.name == "split_at_mut" {
            let zero = self.number(0, &size, span);
            let front = self.prim(Prim::Slice, vec![whole, zero, at], ty.without_length(), span);
            let parts = vec![
                self.checked(front, lets),
                self.prim(Prim::Window, vec![other, same, length], ty.without_length(), span),
            ];
            return Ok(self.lent_tuple(parts, span));
        }
        if method.name == "last_mut" {
            let (length, one) = (self.again(&length), self.number(1, &size, span));
            at = self.binary(BinaryOp::Sub, length, one, size, span);
        }
        let (is_present, found) =
            (self.test(BinaryOp::Lt, same, length, span), self.prim(Prim::Element, vec![whole, at], element, span));
        Ok(self.optional(is_present, found, span))
    }

    /// Makes an index one that gives the same for as long as it is in scope.
    pub(super) fn fix(&mut self, index: &mut Expr, lets: &mut Vec<Expr>) {
        if index.as_int().is_none()
            && index.as_local().is_none_or(|local| self.usages[local.index()].access != Access::Fixed)
        {
            *index = self.hold(std::mem::replace(index, Expr::exact(0)), lets);
        }
    }

    /// Raises the goals of a read among `lets`, and gives it without them.
    fn checked(&mut self, read: Expr, lets: &mut Vec<Expr>) -> Expr {
        let (again, span) = (self.again(&read), self.span(&read));
        if read.descendants().any(|node| matches!(node.kind, ExprKind::Prim(Prim::Index | Prim::Slice, _))) {
            let (bound, unit) = (self.bind(None, read, Access::Fixed, span).1, self.unit(span));
            lets.push(self.after(vec![bound], unit, span));
        }
        again
    }

    pub(super) fn lent_place(&mut self, written: &ast::Expr, lets: &mut Vec<Expr>) -> Outcome<Expr> {
        if !self.can_lend(written) {
            let value = self.expr(written, None)?;
            let (root, bound) = self.bind(None, value, Access::Assignable, written.span);
            lets.push(bound);
            return Ok(self.read(root, written.span));
        }
        let mut target = self.place(written, Use::Rearrange)?;
        if let Some(mark) = target.marks.names().next() {
            let message = format!("a `{mark}` value cannot be lent unmarked, in whole or in part");
            return advise(Code::Type, written.span, message, "assign to the part itself");
        }
        target.indexes().into_iter().for_each(|index| self.fix(index, lets));
        let read = Expr { ty: target.ty, ..self.read_place(&target.place, written.span) };
        Ok(self.checked(read, lets))
    }

    /// A `let` of a `&mut`. None for any other.
    pub(super) fn lending_lets(
        &mut self,
        pattern: &ast::Pattern,
        ty: Option<&ast::Type>,
        value: &ast::Expr,
    ) -> Outcome<Option<Vec<Expr>>> {
        let pointee =
            ty.and_then(
                |ty| if let ast::TypeKind::Ref { mutable: true, inner } = &ty.kind { Some(&**inner) } else { None },
            );
        let is_mutable = matches!(pattern.kind, PatternKind::Binding { mutable: true, .. });
        let lends = match self.loan(value) {
            Some(Loan::Lenient) if pointee.is_none() => ty.is_none() && !is_mutable,
            Some(_) => ty.is_none() || pointee.is_some(),
            None => {
                ty.is_none()
                    && self.can_lend(value)
                    && pattern.descendants().any(|part| matches!(part.kind, PatternKind::RefMut(_)))
            }
        };
        if !lends {
            return Ok(None);
        }
        let mut lets = Vec::new();
        let mut subject = self.subject(value, [pattern].into_iter(), &mut lets)?;
        let loan = self.borrows.loan_of(&subject);
        if let Some(pointee) = pointee {
            if let ast::TypeKind::Slice(_) = pointee.kind {
                let method = ast::Ident { name: "as_mut_slice".into(), span: value.span };
                subject = self.lent_elements(subject, method, None, &mut lets, value.span)?;
            }
            let declared = self.read_type(pointee)?;
            if !self.unify(&subject.ty, &declared) {
                return Err(self.mismatch(value.span, &declared, &subject.ty).into());
            }
        }
        match (&pattern.kind, loan) {
            // The `mut` is the reference's own.
            (PatternKind::Binding { name, pattern: None, .. }, Some(loan)) => {
                lets.push(as_written(self.borrowed(*name, subject, loan)));
            }
            _ => self.destructure(pattern, subject, &mut lets)?,
        }
        Ok(Some(lets))
    }

    /// `for x in xs.iter_mut()`. None for a loop that lends nothing.
    pub(super) fn lending_loop(
        &mut self,
        (written, number): (&ast::Loop, u16),
        pattern: &ast::Pattern,
        sequence: &ast::Expr,
        lets: &mut Vec<Expr>,
    ) -> Outcome<Option<Loop>> {
        let is_bare = matches!(sequence.kind, Written::Path(_)) && self.loan(sequence) == Some(Loan::Strict);
        let lent = lent_elements(sequence).or(is_bare.then_some((sequence, false)));
        let Some((place, is_numbered)) = lent.filter(|_| self.in_code()) else { return Ok(None) };
        let (index, pattern) = match &pattern.kind {
            _ if !is_numbered => (None, pattern),
            PatternKind::Tuple(parts) if let [first, element] = &parts[..] => match first.kind {
                PatternKind::Binding { name, mutable: false, pattern: None } => (Some(name), element),
                PatternKind::Wildcard => (None, element),
                _ => return self.lacks(first.span, "this pattern for an index", "write a plain name"),
            },
            _ => {
                return advise(Code::Type, pattern.span, "`enumerate` gives an index and an element", "write `(i, x)`");
            }
        };
        let (whole, span) = (self.lent_place(place, lets)?, written.head);
        let ty = self.needed_type(&whole)?;
        let Some(element) = ty.element().cloned() else {
            return self.lacks(
                sequence.span,
                format!("a loop that changes the parts of {}", self.describe(&ty)),
                "loop over a copy, and store what changes",
            );
        };
        let again = self.again(&whole);
        let bounds = [self.number(0, &self.size_type(), span), self.length(again, span)];
        let (mut looped, counter) = self.counted((written, number), index, bounds, lets)?;
        let (at, mut turn) = (self.read(counter.index, span), Vec::new());
        let current = self.prim(Prim::Element, vec![whole, at], element, pattern.span);
        let walked = self.place_of(&current).map(|place: Place| self.borrows.resolved(Route::of(&place)));
        self.borrows.note_subject(current.site, Loan::Strict);
        self.destructure(pattern, current, &mut turn)?;
        let body = self.body(&written.body)?;
        walked.iter().try_for_each(|walked| self.require_undisturbed(&body, walked, sequence.span))?;
        turn.push(body);
        self.close_scope(&mut turn)?;
        let body = turn.pop().expect("it was pushed above");
        looped.body = self.after(turn, body, written.body.span);
        Ok(Some(looped))
    }
}
