//! Clauses, split at `&&` so that each conjunct is a goal, and measures.

use super::{Lowerer, Mode};
use crate::check::failure::{Outcome, advise, fail};
use crate::check::resolve::environment::Environment;
use crate::diagnostic::Code;
use crate::ir::{BinaryOp, Clause, Expr, ExprKind, Measure, Prim, Type};
use crate::syntax::ast;

/// A claim that binds names stays whole.
pub fn conjuncts(expr: &ast::Expr) -> Vec<&ast::Expr> {
    if super::conditions::binds(expr) { vec![expr] } else { super::conditions::links(expr) }
}

/// What turns a value of `ty` into the integer that a measure compares; none for an integer.
pub fn measure_prim(environment: &Environment, ty: &Type) -> Option<Prim> {
    match ty {
        Type::Seq(_) | Type::Array(..) | Type::Str | Type::Map(..) if !environment.holds_recursive_data(ty) => {
            Some(Prim::Len)
        }
        _ if ty.is_integer() => None,
        _ => Some(Prim::Size),
    }
}

/// The links of a chain of comparisons, which is the only `&&` left in a conjunct.
fn links(expr: Expr, found: &mut Vec<Expr>) {
    match expr.kind {
        ExprKind::Binary(BinaryOp::And, left, right) if !expr.written => {
            links(*left, found);
            found.push(*right);
        }
        _ => found.push(expr),
    }
}

impl Lowerer<'_> {
    pub(super) fn clauses(&mut self, written: &[ast::Clause]) -> Outcome<Vec<Clause>> {
        let mut clauses = Vec::new();
        for (number, clause) in (1..=u16::MAX).zip(written) {
            clauses.extend(self.clause(&clause.expr, number)?);
        }
        match written.get(usize::from(u16::MAX)) {
            Some(excess) => fail(Code::Limit, excess.span, format!("there can be at most {} clauses", u16::MAX)),
            None => Ok(clauses),
        }
    }

    pub(super) fn clause(&mut self, written: &ast::Expr, number: u16) -> Outcome<Vec<Clause>> {
        let mut parts = Vec::new();
        for conjunct in conjuncts(written) {
            if let Some(expr) = self.erased(Mode::Clause, conjunct.span, |this| this.expect(conjunct, &Type::Bool))? {
                links(expr, &mut parts);
            }
        }
        let is_split = parts.len() > 1;
        let clause = |(index, expr): (usize, Expr)| {
            let part = is_split.then(|| u16::try_from(index + 1).unwrap_or(u16::MAX));
            Clause { site: self.site(self.span(&expr)), number, part, inferred: false, expr }
        };
        Ok(parts.into_iter().enumerate().map(clause).collect())
    }

    /// None in a pass that leaves out what is erased.
    pub(super) fn measure(&mut self, clause: &ast::Clause) -> Outcome<Option<Measure>> {
        let written = match &clause.expr.kind {
            ast::ExprKind::Tuple(parts) if !parts.is_empty() => &parts[..],
            _ => std::slice::from_ref(&clause.expr),
        };
        let parts = self.erased(Mode::Clause, clause.span, |this| {
            written.iter().map(|part| this.measured(part)).collect::<Outcome<Vec<Expr>>>()
        })?;
        Ok(parts.map(|parts| Measure { site: self.site(clause.expr.span), parts }))
    }

    fn measured(&mut self, written: &ast::Expr) -> Outcome<Expr> {
        let value = self.expr(written, None)?;
        let ty = self.types.known(&value.ty);
        if matches!(ty, Type::Bool | Type::Float | Type::Param(_)) && !self.types.is_unknown(&ty) {
            let help = "give an integer, a collection, a value of a recursive type, or a tuple of those";
            return advise(Code::Type, written.span, format!("{} cannot be a measure", self.describe(&ty)), help);
        }
        Ok(match measure_prim(self.environment, &ty) {
            Some(prim) => self.prim(prim, vec![value], Type::Exact, written.span),
            None => value,
        })
    }
}
