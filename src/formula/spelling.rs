//! Writes a formula as its function's author would: with their constants, and only names that they can use.

use super::small;
use crate::diagnostic::Sources;
use crate::ir::{Expr, Function, Program, Type, print};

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
            let mut nodes = self.function.nodes();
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
}

fn grouped(value: i128) -> String {
    let digits = value.unsigned_abs().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if value < 0 { "-" } else { "" }, groups.join("_"))
}
