//! `Tainted` and `Secret`. In code, what is computed from a marked value is marked; a contract sees through marks.

use super::Lowerer;
use crate::check::PRELUDE;
use crate::check::environment::prelude;
use crate::check::failure::{Outcome, advise};
use crate::check::types::is_generic;
use crate::diagnostic::{Code, Span};
use crate::ir::{Expr, ExprKind, Name, Type};
use crate::syntax::ast;

/// Each mark with its door, in the order in which they wrap a value that has both.
const MARKS: [(&str, &str); 2] = [("Tainted", "parameterize"), ("Secret", "declassify")];

/// The marks that the operands of one operation had.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Marks([bool; MARKS.len()]);

impl Marks {
    pub fn add(&mut self, mark: Name) {
        self.0.iter_mut().zip(MARKS).for_each(|(has, (name, _))| *has |= mark.item == name);
    }

    pub fn names(self) -> impl Iterator<Item = Name> {
        MARKS.into_iter().zip(self.0).filter(|(_, has)| *has).map(|((name, _), _)| prelude(name))
    }

    pub fn is_empty(self) -> bool {
        self == Marks::default()
    }
}

pub fn is_mark(name: Name) -> bool {
    name.module == PRELUDE && MARKS.iter().any(|(mark, _)| name.item == *mark)
}

/// The mark on a type, and the type under it.
pub fn marked(ty: &Type) -> Option<(Name, &Type)> {
    match ty {
        Type::Data(name, args) if is_mark(*name) => Some((*name, &args[0])),
        _ => None,
    }
}

pub fn door_advice(ty: &Type) -> Option<String> {
    let (mark, _) = marked(ty)?;
    let (_, door) = MARKS.iter().find(|(name, _)| mark.item == *name)?;
    Some(format!("only a `#[boundary]` gets the content out of a `{mark}`, as `{door}(…)` does"))
}

impl Lowerer<'_> {
    /// The content of `expr`, noting its marks.
    pub(super) fn unmark(&mut self, mut expr: Expr, marks: &mut Marks) -> Expr {
        while let Some((mark, _)) = marked(&self.known(&expr.ty)) {
            marks.add(mark);
            let span = self.span(&expr);
            expr = self.field(expr, 0, 0, span);
        }
        expr
    }

    /// An operand, with its marks moved to `marks`.
    pub(super) fn content(&mut self, written: &ast::Expr, marks: &mut Marks) -> Outcome<Expr> {
        self.expr(written, None).map(|expr| self.unmark(expr, marks))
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
        let (found, span) = (self.known(&expr.ty), self.span(&expr));
        match (marked(want), marked(&found)) {
            (Some((wanted, _)), Some((mark, _))) if wanted == mark => Ok(expr),
            (Some((wanted, inner)), _) if !self.is_wholly_unknown(&found) => {
                self.coerce(expr, inner).map(|content| self.mark(content, wanted, span))
            }
            (None, Some(_)) if !self.in_code() && !self.is_wholly_unknown(want) => {
                Ok(self.unmark(expr, &mut Marks::default()))
            }
            _ => Ok(expr),
        }
    }

    /// Refuses, in code, a marked value as `role`: something that decides what happens next.
    pub(super) fn plain(&mut self, expr: Expr, role: &str) -> Outcome<Expr> {
        let ty = self.known(&expr.ty);
        match door_advice(&ty) {
            Some(help) if self.in_code() => {
                advise(Code::Type, self.span(&expr), format!("a {} cannot be {role}", self.describe(&ty)), help)
            }
            _ => Ok(self.unmark(expr, &mut Marks::default())),
        }
    }

    /// Notes that code compares values of `ty`: the answer has every mark inside them.
    pub(super) fn compares(&mut self, ty: &Type, marks: &mut Marks) {
        let ty = self.known(ty);
        if self.in_code() && !ty.is_integer() {
            self.uses.compares_generic_values |= is_generic(&ty);
            for mark in MARKS.map(|(name, _)| prelude(name)) {
                self.environment.find_data(&ty, |held| held == mark).into_iter().for_each(|mark| marks.add(mark));
            }
        }
    }

    /// A map's keys are compared with each other, and its length tells the outcome.
    pub(super) fn require_plain_key(&mut self, key: &Type, span: Span) -> Outcome<()> {
        let mut marks = Marks::default();
        self.compares(key, &mut marks);
        match marks.names().next() {
            Some(mark) => {
                advise(Code::Type, span, format!("a `{mark}` value cannot be in a key"), "pass it through a door first")
            }
            None => Ok(()),
        }
    }
}
