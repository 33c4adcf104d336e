//! Goes on after an error in a body, so that all of its errors come at once and none is a mere echo of another.

use super::{Access, Lowerer};
use crate::check::failure::{Failure, Outcome};
use crate::diagnostic::{Code, Span};
use crate::ir::{Expr, ExprKind, Local, Type};
use crate::syntax::ast;

/// The body's next error ends its check.
const MAX_ERRORS: usize = 50;

#[derive(Default)]
pub struct Recovery {
    /// Set while a function's body is lowered.
    pub is_on: bool,
    pub failures: Vec<Failure>,
    /// A pass with errors has ended, so some types are mere defaults.
    pub is_guessing: bool,
    /// The variables whose `let` has an error, so that nothing is known of their types.
    pub unknowable: Vec<Local>,
}

impl Recovery {
    pub fn has_failed(&self) -> bool {
        !self.failures.is_empty()
    }

    /// Fails, with nothing more to say, if `local` is of no known type.
    pub fn require_known(&self, local: Local) -> Outcome<()> {
        if self.unknowable.contains(&local) { Err(Failure::Echo.into()) } else { Ok(()) }
    }
}

fn span_of(failure: &Failure) -> Option<Span> {
    match failure {
        Failure::Error(said) | Failure::Undefined(said, _) => Some(said.span),
        Failure::Absent(_, span) | Failure::Needs(_, span) => Some(*span),
        Failure::Echo => None,
    }
}

impl Lowerer<'_> {
    /// None if `lower` fails, and the check can go on without what it would have given.
    pub(super) fn recovering<T>(&mut self, lower: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<Option<T>> {
        let (depth, in_loop) = (self.scope.len(), self.in_loop);
        let failure = match lower(self) {
            Ok(lowered) => return Ok(Some(lowered)),
            Err(failure) => failure,
        };
        let is_final = match &*failure {
            Failure::Error(said) => said.code == Code::Limit,
            other => matches!(other, Failure::Needs(..)),
        };
        if is_final || !self.recovery.is_on || self.recovery.failures.len() >= MAX_ERRORS {
            return Err(failure);
        }
        self.scope.truncate(depth);
        (self.in_loop, self.receiver) = (in_loop, None);
        if !self.recovery.is_guessing || !matches!(*failure, Failure::Error(_)) {
            self.note_failure(*failure);
        }
        Ok(None)
    }

    pub(super) fn note_failure(&mut self, failure: Failure) {
        let is_wrong = |failure: &Failure| matches!(failure, Failure::Error(said) if said.code != Code::Unsupported);
        let earlier = &self.recovery.failures;
        // After what forge does not model, right Rust may look wrong.
        let is_doubtful = self.in_rust() && is_wrong(&failure) && !earlier.iter().all(is_wrong);
        let is_said = |other: &Failure| match (other, &failure) {
            (Failure::Undefined(_, one), Failure::Undefined(_, same)) => one == same,
            _ => span_of(other) == span_of(&failure),
        };
        if !is_doubtful && span_of(&failure).is_some() && !earlier.iter().any(is_said) {
            self.recovery.failures.push(failure);
        }
    }

    /// What `lower` gives; or after an error, something that never ends and so suits whatever is wanted.
    pub(super) fn or_jump(
        &mut self,
        want: Option<&Type>,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Outcome<Expr>,
    ) -> Outcome<Expr> {
        match self.recovering(lower)? {
            Some(lowered) => Ok(lowered),
            None => self.wanted_or_unknown(want, span).map(|ty| self.failed(ty, span)),
        }
    }

    /// Brings into scope the names that a statement with an error would have bound.
    pub(super) fn declare_failed(&mut self, statement: &ast::StatementKind) {
        use ast::StatementKind::*;
        match statement {
            Let {
                ghost: false,
                pattern: ast::Pattern { kind: ast::PatternKind::Binding { name, .. }, .. },
                ty: Some(ty),
                ..
            } if let Ok(ty) = self.read_type(ty) => {
                self.declare(Some(name.name), (ty, None), Access::Assignable);
            }
            Let { pattern, .. } | LetElse { pattern, .. } => self.declare_untyped(pattern),
            Declare { name, .. } => self.declare_unknowable(*name),
            _ => {}
        }
    }

    /// Brings a pattern's names into scope for a pass that does not read them.
    pub(super) fn declare_untyped(&mut self, pattern: &ast::Pattern) {
        use ast::PatternKind::*;
        for part in pattern.descendants() {
            if let Binding { name, .. } | RefMut(name) | Rest(Some(name)) = part.kind {
                self.declare_unknowable(name);
            }
        }
    }

    fn declare_unknowable(&mut self, name: ast::Ident) {
        let local = self.declare(Some(name.name), (Type::unit(), None), Access::Assignable);
        self.recovery.unknowable.extend(self.recovery.has_failed().then_some(local));
    }

    /// Stands for what has an error.
    pub(super) fn failed(&mut self, ty: Type, span: Span) -> Expr {
        let nothing = self.unit(span);
        self.node(ExprKind::Return(nothing.into()), ty, span)
    }
}
