//! Writes a formula as its function's author would: with their constants, and only names that they can use.

use dashu_int::IBig;
use dashu_int::ops::UnsignedAbs;

use super::Wording;
use crate::ir::{Expr, Type, print};

/// From here on a number is written as the function writes it, or in groups of three.
const LARGE: u32 = 10_000;

impl Wording<'_> {
    pub fn formula(&self, formula: &Expr) -> String {
        print::with_literals(self.program, self.function, formula, &|leaf| {
            self.number(leaf).or_else(|| self.as_argument(leaf))
        })
    }

    pub fn measure(&self, parts: &[Expr]) -> String {
        let list = parts.iter().map(|part| self.formula(part)).collect::<Vec<_>>().join(", ");
        if parts.len() == 1 || self.function.is_rust() { list } else { format!("({list})") }
    }

    /// With the `@`, `&` or `*` that it has in the source.
    fn as_argument(&self, node: &Expr) -> Option<String> {
        let name = self.function.local(node.as_local()?).name?;
        let text = self.sources.snippet(self.function.span(node.site));
        (text.trim_matches(['&', '*', '@']) == name.as_str()).then(|| text.to_owned())
    }

    fn number(&self, literal: &Expr) -> Option<String> {
        let value = literal.as_int()?;
        let as_written = |node: &Expr| {
            let text = self.sources.snippet(self.function.span(node.site));
            let is_word = text.chars().all(|letter| letter.is_alphanumeric() || "_:".contains(letter));
            (node.written && !text.is_empty() && (is_word || text.starts_with('\''))).then(|| text.to_owned())
        };
        if let Some(text) = as_written(literal) {
            return Some(text);
        }
        let is_alike = |node: &&Expr| node.as_int() == literal.as_int();
        let limit = |ty: &Type| match ty {
            Type::Int(int) if int.max() == *value => Some(format!("{int}::MAX")),
            Type::Int(int) if int.min() == *value => Some(format!("{int}::MIN")),
            _ => None,
        };
        let written = self.function.nodes().filter(is_alike).filter_map(as_written);
        let mut names = written.chain(self.function.locals.iter().filter_map(|local| limit(&local.ty)));
        (value.unsigned_abs() >= LARGE.into()).then(|| names.next().unwrap_or_else(|| grouped(value)))
    }
}

fn grouped(value: &IBig) -> String {
    let digits = value.unsigned_abs().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if *value < IBig::ZERO { "-" } else { "" }, groups.join("_"))
}
