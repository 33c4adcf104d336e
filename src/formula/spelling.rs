//! Writes a formula as its function's author would: with their constants, and only names that they can use.

use super::small;
use crate::diagnostic::Sources;
use crate::ir::{Domain, Expr, ExprKind, Function, Local, Origin, Prim, Program, Type, print};

/// From here on a number is written as the function writes it, or in groups of three.
const LARGE: u128 = 10_000;

#[derive(Clone, Copy)]
pub struct Speller<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub sources: &'a Sources,
}

impl Speller<'_> {
    pub fn text(&self, formula: &Expr) -> String {
        print::with_literals(self.program, self.function, formula, &|literal| self.literal(literal))
    }

    pub fn measure(&self, parts: &[Expr]) -> String {
        let list = parts.iter().map(|part| self.text(part)).collect::<Vec<_>>().join(", ");
        if parts.len() == 1 { list } else { format!("({list})") }
    }

    fn literal(&self, literal: &Expr) -> Option<String> {
        let value = small(literal.as_int()?)?;
        let as_written = |node: &Expr| {
            let text = self.sources.snippet(self.function.span(node.site));
            let is_word = text.chars().all(|letter| letter.is_alphanumeric() || "_:".contains(letter));
            (node.written && !text.is_empty() && (is_word || text.starts_with('\''))).then(|| text.to_owned())
        };
        as_written(literal).or_else(|| {
            let mut nodes = self.function.expressions().flat_map(Expr::descendants);
            let alike = || nodes.find_map(|node| as_written(node).filter(|_| node.as_int() == literal.as_int()));
            let mut types = self
                .function
                .locals
                .iter()
                .filter_map(|local| if let Type::Int(int) = local.ty { Some(int) } else { None });
            let limit = || {
                types.find_map(|int| {
                    [(int.max(), "MAX"), (int.min(), "MIN")]
                        .iter()
                        .find(|end| end.0 == value)
                        .map(|end| format!("{int}::{}", end.1))
                })
            };
            (value.unsigned_abs() >= LARGE)
                .then(alike)
                .map(|found| found.or_else(limit).unwrap_or_else(|| grouped(value)))
        })
    }

    /// Whether it can be written where just these variables are in scope.
    pub fn can_write(&self, formula: &Expr, scope: &[Local]) -> bool {
        let is_hidden = |bound: Local, body: &Expr| {
            let name = self.function.local(bound).name;
            name.is_none()
                || scope
                    .iter()
                    .any(|local| *local != bound && self.function.local(*local).name == name && body.mentions(*local))
        };
        let under =
            |bound: Local, body: &Expr| !is_hidden(bound, body) && self.can_write(body, &[scope, &[bound]].concat());
        let own = match &formula.kind {
            ExprKind::Local(local) | ExprKind::Old(local) => {
                scope.contains(local) && self.function.local(*local).name.is_some()
            }
            ExprKind::Quantify { variable, domain: Domain::Range(lo, hi), body, .. } => {
                return self.can_write(lo, scope) && self.can_write(hi, scope) && under(*variable, body);
            }
            ExprKind::Quantify { variable, body, .. } => {
                return matches!(self.function.local(*variable).ty, Type::Int(_)) && under(*variable, body);
            }
            ExprKind::Count { sequence, element, predicate } => {
                return self.can_write(sequence, scope) && under(*element, predicate);
            }
            ExprKind::Field { of, .. } => !matches!(&of.ty, Type::Data(name, _) if !self.program.data(*name).is_struct),
            ExprKind::Prim(prim, _) => !matches!(
                prim,
                Prim::Push
                    | Prim::DropLast
                    | Prim::Insert
                    | Prim::Remove
                    | Prim::Swap
                    | Prim::InsertKey
                    | Prim::RemoveKey
            ),
            ExprKind::Call(call) => self.program.function(call.callee).origin != Origin::Generated,
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Text(_) | ExprKind::Not(_) | ExprKind::Negate(_) => true,
            ExprKind::Binary(..) | ExprKind::Construct(..) | ExprKind::Is(..) | ExprKind::If(..) => true,
            _ => false,
        };
        let mut all = own;
        formula.each_child(&mut |child| all = all && self.can_write(child, scope));
        all
    }
}

fn grouped(value: i128) -> String {
    let digits = value.unsigned_abs().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if value < 0 { "-" } else { "" }, groups.join("_"))
}
