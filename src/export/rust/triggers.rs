//! The trigger of a quantifier. Verus refuses a quantifier for which it finds none, and it looks neither inside
//! another quantifier nor under a `let`.

use super::Written;
use super::function::Writer;
use super::text::fill;
use super::types::is_enum;
use crate::ir::{Arg, Expr, ExprKind, Local, Prim, Program, Type};

fn bare(expr: &Expr) -> &Expr {
    if let ExprKind::Conform(operand) = &expr.kind { bare(operand) } else { expr }
}

/// Whether it is written with no operator, and of nothing in `inner`.
fn is_plain(program: &Program, expr: &Expr, inner: &[Local]) -> bool {
    match &bare(expr).kind {
        ExprKind::Local(local) | ExprKind::Old(local) => !inner.contains(local),
        ExprKind::Field { of, .. } => is_plain(program, of, inner) && !is_enum(program, &of.ty),
        ExprKind::Int(_) => true,
        ExprKind::Prim(Prim::Index | Prim::Element, operands) => {
            operands.iter().all(|each| is_plain(program, each, inner))
        }
        _ => false,
    }
}

/// Whether it is an index or a call with `variable` itself among its plain operands.
fn is_trigger(program: &Program, expr: &Expr, variable: Local, inner: &[Local]) -> bool {
    let operands: Vec<&Expr> = match &expr.kind {
        ExprKind::Prim(Prim::Index | Prim::Element, operands) => operands.iter().collect(),
        ExprKind::Call(call) => {
            call.args.iter().filter_map(|arg| if let Arg::Value(value) = arg { Some(value) } else { None }).collect()
        }
        _ => return false,
    };
    operands.iter().any(|each| bare(each).as_local() == Some(variable))
        && operands.iter().all(|each| is_plain(program, each, inner))
}

impl Writer<'_, '_> {
    /// The body of a quantifier over `variable`, and the trigger to write before it if the dialect needs one.
    pub fn triggered(&mut self, variable: Local, body: &Expr) -> Written<(String, String)> {
        let text = self.logic(body, &Type::Bool)?;
        let Some([form, always]) = self.dialect.logic.triggers else { return Ok((text, String::new())) };
        let inner = Vec::from_iter(body.descendants().filter_map(|node| match node.kind {
            ExprKind::Let(local, _) | ExprKind::Quantify { variable: local, .. } => Some(local),
            ExprKind::Count { element, .. } => Some(element),
            _ => None,
        }));
        Ok(match body.descendants().find(|node| is_trigger(self.whole.program, node, variable, &inner)) {
            Some(_) if inner.is_empty() && !text.contains("exists|") => (text, String::new()),
            Some(term) => (text, fill(form, &[&self.typed(term, &term.ty)?.0])),
            None => {
                let term = fill(always, &[&self.names[variable.index()]]);
                (fill("#0 && $1", &[&term, &text]), fill(form, &[&term]))
            }
        })
    }
}
