//! `Tainted` and `Secret`. In code, what is computed from a marked value is marked; a contract sees through marks.

use super::Lowerer;
use crate::check::failure::{Outcome, advise};
use crate::diagnostic::{Code, Span};
use crate::ir::{Expr, ExprKind, Marks, Name, Type};
use crate::syntax::ast;

/// The mark on a type, and the type under it.
pub fn marked(ty: &Type) -> Option<(Name, &Type)> {
    match ty {
        Type::Data(name, args) if name.is_mark() => Some((*name, &args[0])),
        _ => None,
    }
}

pub fn door_advice(ty: &Type) -> Option<String> {
    let (mark, _) = marked(ty)?;
    let door = mark.door()?;
    Some(format!("only a `#[boundary]` gets the content out of a `{mark}`, as `{door}(…)` does"))
}

impl Lowerer<'_> {
    /// The content of `expr`, noting its marks.
    pub(super) fn unmark(&mut self, mut expr: Expr, marks: &mut Marks) -> Expr {
        while let Some((mark, _)) = marked(&self.types.known(&expr.ty)) {
            *marks = *marks | Marks::named(mark);
            let span = self.span(&expr);
            expr = self.field(expr, 0, 0, span);
        }
        expr
    }

    /// An operand, with its marks moved to `marks`. An array is a slice here.
    pub(super) fn content(&mut self, written: &ast::Expr, marks: &mut Marks) -> Outcome<Expr> {
        self.expr(written, None).map(|expr| self.unmark(expr, marks)).map(|expr| self.as_slice(expr))
    }

    pub(super) fn mark(&mut self, expr: Expr, mark: Name, span: Span) -> Expr {
        let ty = Type::Data(mark, [expr.ty.clone()].into());
        self.node(ExprKind::Construct(0, vec![expr]), ty, span)
    }

    /// An operation's result, with its operands' marks.
    pub(super) fn remark(&mut self, expr: Expr, mut marks: Marks) -> Expr {
        if marks.is_empty() || !self.in_code() {
            return expr;
        }
        let span = self.span(&expr);
        let content = self.unmark(expr, &mut marks);
        marks.names().fold(content, |expr, mark| self.mark(expr, mark, span))
    }

    /// Any value may be marked where a marked one is wanted, and a contract may drop a mark.
    pub(super) fn with_marks_of(&mut self, expr: Expr, want: &Type) -> Outcome<Expr> {
        let (found, span) = (self.types.known(&expr.ty), self.span(&expr));
        match (marked(want), marked(&found)) {
            (Some((wanted, _)), Some((mark, _))) if wanted == mark => Ok(expr),
            (Some((wanted, inner)), _) if !self.types.is_wholly_unknown(&found) => {
                self.coerce(expr, inner).map(|content| self.mark(content, wanted, span))
            }
            (None, Some(_)) if !self.in_code() && !self.types.is_wholly_unknown(want) => {
                Ok(self.unmark(expr, &mut Marks::default()))
            }
            _ => Ok(expr),
        }
    }

    /// Refuses, in code, a marked value as `role`: something that decides what happens next.
    pub(super) fn plain(&mut self, expr: Expr, role: &str) -> Outcome<Expr> {
        let ty = self.types.known(&expr.ty);
        match door_advice(&ty) {
            Some(help) if self.in_code() => {
                advise(Code::Type, self.span(&expr), format!("a {} cannot be {role}", self.describe(&ty)), help)
            }
            _ => Ok(self.unmark(expr, &mut Marks::default())),
        }
    }

    /// Notes that code compares values of `ty`: the answer has every mark inside them.
    pub(super) fn compares(&mut self, ty: &Type, marks: &mut Marks) {
        let ty = self.types.known(ty);
        if self.in_code() && !ty.is_integer() {
            let held = Marks::ALL.names().filter_map(|mark| self.environment.find_data(&ty, |held| held == mark));
            *marks = held.fold(*marks, |all, mark| all | Marks::named(mark));
        }
    }
}
