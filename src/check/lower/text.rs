//! Characters as strings, and the strings of Rust files, which are characters where all others are bytes.

use super::Lowerer;
use super::nodes::as_written;
use crate::check::failure::Outcome;
use crate::diagnostic::Span;
use crate::ir::{Expr, ExprKind, Marks, Name, Prim, Type};
use crate::syntax::ast;

/// The methods of `char` and `String` that need Unicode's tables, each with its twin for ASCII.
const BY_TABLE: [(&str, &str); 7] = [
    ("is_alphabetic", "is_ascii_alphabetic"),
    ("is_alphanumeric", "is_ascii_alphanumeric"),
    ("is_numeric", "is_ascii_digit"),
    ("is_lowercase", "is_ascii_lowercase"),
    ("is_uppercase", "is_ascii_uppercase"),
    ("to_lowercase", "to_ascii_lowercase"),
    ("to_uppercase", "to_ascii_uppercase"),
];

const RUST_STRINGS: &str = "rust/strings";

impl Lowerer<'_> {
    pub(super) fn refuse_unicode(&self, ty: &Type, method: ast::Ident) -> Outcome<()> {
        match BY_TABLE.iter().find(|(name, _)| method.name == *name) {
            Some((name, twin)) if ty.is_integer() || *ty == Type::Str || self.is_text(ty) => {
                self.lacks(method.span, format!("`{name}`, which needs Unicode's tables"), &format!("write `{twin}`"))
            }
            _ => Ok(()),
        }
    }

    /// What a method of `String` looks for: a string, or a character.
    pub(super) fn sought(&mut self, written: &ast::Expr, marks: &mut Marks) -> Outcome<Expr> {
        let is_literal = matches!(written.kind, ast::ExprKind::Literal(_));
        let value = self.expr(written, is_literal.then_some(&Type::Str)).map(|value| self.unmark(value, marks))?;
        self.spelled(value)
    }

    /// A string or a `char`, as the bytes of a string.
    pub(super) fn spelled(&mut self, value: Expr) -> Outcome<Expr> {
        let span = self.span(&value);
        match self.width(&value) {
            Some(int) if int.is_char() => {
                self.call_library(("strings", "char::to_string"), Vec::new(), vec![value], span)
            }
            _ => self.coerce(value, &Type::Str),
        }
    }

    /// Whether it is the `String` of Rust files.
    pub(super) fn is_text(&self, ty: &Type) -> bool {
        matches!(ty, Type::Data(name, _) if *name == Name::text())
    }

    /// A string literal: in a Rust file its characters, unless bytes are wanted.
    pub(super) fn string_literal(&mut self, bytes: &[u8], want: Option<&Type>, span: Span) -> Outcome<Expr> {
        self.uses.may_allocate = true;
        if !want.map_or(self.in_rust(), |want| self.is_text(want) || self.in_rust() && *want != Type::Str) {
            return Ok(self.written(ExprKind::Text(bytes.into()), Type::Str, span));
        }
        let (ty, text) = (self.library_type((RUST_STRINGS, "String"), span)?, String::from_utf8_lossy(bytes));
        let letters = text.chars().map(|letter| self.number(u32::from(letter), &Type::CHAR, span)).collect();
        let letters = self.prim(Prim::Sequence, letters, Type::Seq(Type::CHAR.into()), span);
        Ok(self.written(ExprKind::Construct(0, vec![letters]), ty, span))
    }

    /// `value` as the other kind of string, if that is what `want` asks.
    pub(super) fn as_kind_of_string(&mut self, value: Expr, want: &Type) -> Outcome<Expr> {
        let (span, ty) = (self.span(&value), self.types.known(&value.ty));
        let function = match want {
            Type::Str if self.is_text(&ty) => "encoded",
            _ if ty == Type::Str && self.is_text(want) => "decoded",
            _ => return Ok(value),
        };
        self.call_library((RUST_STRINGS, function), Vec::new(), vec![value], span).map(as_written)
    }
}
