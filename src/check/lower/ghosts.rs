//! Ghost state: making and opening a `Ghost<T>`, and the erased statements that change one.
//!
//! Verus writes `Ghost(e)` and `g@`. The other spellings need neither: a ghost field or parameter reads as its content.

use super::calls::require_arguments;
use super::places::Target;
use super::{Access, Lowerer, Mode};
use crate::check::failure::{Outcome, advise};
use crate::diagnostic::{Code, Span};
use crate::ir::{Expr, ExprKind, Local, Name, Place, Step, Type};
use crate::syntax::ast::{self, ExprKind as Written};

/// The place whose view `written` is.
pub fn viewed(written: &ast::Expr) -> Option<&ast::Expr> {
    match &written.kind {
        Written::MethodCall { receiver, method, args } if method.name == "view" && args.is_empty() => Some(receiver),
        _ => None,
    }
}

impl Lowerer<'_> {
    /// `Ghost(value)`.
    pub(super) fn ghost_call(
        &mut self,
        (ghost, path): (Name, &ast::Path),
        args: &[ast::Expr],
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        require_arguments("Ghost", args, 1, span)?;
        let written = path.args.first().map(|ty| self.read_type(ty)).transpose()?;
        let content = written.or(want.and_then(Type::ghost_content).cloned());
        match self.in_code() || self.in_rust() || content.is_some() {
            true => self.ghost_value(ghost, &args[0], content, span),
            false => self.expr(&args[0], want),
        }
    }

    fn ghost_value(&mut self, ghost: Name, value: &ast::Expr, content: Option<Type>, span: Span) -> Outcome<Expr> {
        let lower = |this: &mut Self| this.expr(value, content.as_ref());
        let mode = self.mode_of_ghost(value);
        let lowered = if self.in_code() { self.erased(mode, span, lower)? } else { Some(lower(self)?) };
        let content = match (content, &lowered) {
            (Some(content), _) => content,
            (None, Some(value)) => self.computed(&value.ty),
            (None, None) => self.unknown(span, usize::MAX)?,
        };
        let ty = Type::Data(ghost, [content].into());
        Ok(self.node(lowered.map_or(ExprKind::Arbitrary, |value| ExprKind::Construct(0, vec![value])), ty, span))
    }

    /// An argument, or the value of a field.
    pub(super) fn given(&mut self, written: &ast::Expr, ty: &Type) -> Outcome<Expr> {
        let is_explicit = matches!(&written.kind, Written::Call { callee, .. } if callee.last().name == "Ghost");
        match ty {
            Type::Data(name, content) if name.is_ghost() && !self.in_rust() && !is_explicit => {
                self.ghost_value(*name, written, Some(content[0].clone()), written.span)
            }
            _ => self.expect(written, ty),
        }
    }

    /// A variable or a field, as it reads here.
    pub(super) fn seen_through_ghost(&mut self, value: Expr) -> Expr {
        let is_pattern =
            matches!(value.kind, ExprKind::Local(it) | ExprKind::Old(it) if self.ghost_patterns.contains(&it));
        if self.in_code() || self.in_rust() && !is_pattern || self.types.known(&value.ty).ghost_content().is_none() {
            return value;
        }
        let span = self.span(&value);
        self.field(value, 0, 0, span)
    }

    /// Moves from a `Ghost` place to its content.
    pub(super) fn enter_ghost(&self, mut target: Target) -> Target {
        if let Some(content) = self.types.known(&target.ty).ghost_content().filter(|_| !self.in_code()) {
            target.ty = content.clone();
            target.place.steps.push(Step::Field(0));
        }
        target
    }

    /// Whether a change to this place is a ghost's.
    pub(super) fn is_ghost_place(&self, mut written: &ast::Expr) -> bool {
        if self.root_of(written).is_some_and(|root| self.locals[root.index()].ghost) {
            return true;
        }
        loop {
            written = match &written.kind {
                _ if !self.in_rust()
                    && self.written_type_of_place(written).is_some_and(|ty| ty.ghost_content().is_some()) =>
                {
                    return true;
                }
                Written::Unary { operand: base, .. }
                | Written::Field { base, .. }
                | Written::TupleField { base, .. }
                | Written::Index { base, .. } => base,
                _ => return false,
            };
        }
    }

    /// Erased statements in code. They change a copy of each variable whose ghost parts they assign, and code then stores
    /// those parts, so that the invariants around them are proved again.
    pub(super) fn ghost_statements(&mut self, span: Span, lower: impl Fn(&mut Self) -> Outcome<Expr>) -> Outcome<Expr> {
        let first_assignable = self.first_assignable;
        let steps = self.erased(Mode::Proof, span, |this| {
            this.first_assignable = first_assignable;
            lower(this)
        })?;
        let Some(mut steps) = steps else { return Ok(self.unit(span)) };

        let mut changed: Vec<Place> = Vec::new();
        for node in steps.descendants() {
            for place in node.places().into_iter().filter(|place| !self.locals[place.root.index()].ghost) {
                let Some(part) = self.ghost_part(place) else {
                    let name = self.locals[place.root.index()].name.unwrap_or_default();
                    let help = "a proof is erased, so it changes only a ghost variable or a ghost field of one";
                    return advise(
                        Code::Contract,
                        self.span(node),
                        format!("a proof cannot change this part of `{name}`"),
                        help,
                    );
                };
                changed.extend((!changed.contains(&part)).then_some(part));
            }
        }

        let (mut statements, mut copies) = (Vec::new(), Vec::<(Local, Local)>::new());
        for root in changed.iter().map(|place| place.root).collect::<indexmap::IndexSet<_>>() {
            let value = self.read(root, span);
            let (copy, bound) = self.enclosed(Mode::Proof, |this| this.bind(None, value, Access::Assignable, span));
            self.locals[copy.index()].name = self.locals[root.index()].name;
            statements.push(self.node(ExprKind::Ghost(bound.into()), Type::unit(), span));
            copies.push((root, copy));
        }
        let copy_of = |local: Local| copies.iter().find(|(root, _)| *root == local).map_or(local, |(_, copy)| *copy);
        steps.rewrite(&mut |node| match &mut node.kind {
            ExprKind::Local(root)
            | ExprKind::Assign(Place { root, .. }, _)
            | ExprKind::Mutate(Place { root, .. }, ..) => {
                *root = copy_of(*root);
            }
            _ => {}
        });

        let last = self.node(ExprKind::Ghost(steps.into()), Type::unit(), span);
        if changed.is_empty() {
            return Ok(last);
        }
        statements.push(last);
        for place in changed {
            let ghost = self.read_place(&Place { root: copy_of(place.root), ..place.clone() }, span);
            let (ty, content) = (ghost.ty.clone(), self.field(ghost, 0, 0, span));
            let value = self.node(ExprKind::Construct(0, vec![content]), ty, span);
            statements.push(self.node(ExprKind::Assign(place, value.into()), Type::unit(), span));
        }
        Ok(self.node(ExprKind::Block(statements), Type::unit(), span))
    }

    /// The `Ghost` that a place is or lies in, if only fields lead to it.
    fn ghost_part(&self, place: &Place) -> Option<Place> {
        let (mut ty, mut steps) = (self.types.known(&self.locals[place.root.index()].ty), Vec::new());
        while ty.ghost_content().is_none() {
            let step @ Step::Field(field) = place.steps.get(steps.len())? else { return None };
            ty = self.environment.fields(&ty, 0).swap_remove(*field as usize);
            steps.push(step.clone());
        }
        Some(Place { root: place.root, steps })
    }

    /// A name that a pattern in code finds inside a `Ghost` is a ghost variable.
    pub(super) fn bind_part(&mut self, name: ast::Ident, value: Expr, access: Access) -> Expr {
        let mut whole = &value;
        while let ExprKind::Field { of, .. } = &whole.kind
            && !whole.opens_ghost()
        {
            whole = of;
        }
        if !self.in_code() || !whole.opens_ghost() {
            return self.bind(Some(name.name), value, access, name.span).1;
        }
        let bound = self.enclosed(Mode::Proof, |this| this.bind(Some(name.name), value, access, name.span).1);
        self.node(ExprKind::Ghost(bound.into()), Type::unit(), name.span)
    }
}
