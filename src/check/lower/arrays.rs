//! Arrays. One is a sequence wherever it is read as one; a sequence becomes one with the goal that it has the length.

use super::Lowerer;
use crate::check::failure::{Outcome, counted, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::{Expr, ExprKind, Prim, Type};

/// How many elements a literal has.
fn written_length(value: &Expr) -> Option<usize> {
    match &value.kind {
        ExprKind::Prim(Prim::Sequence, elements) => Some(elements.len()),
        ExprKind::Text(bytes) => Some(bytes.len()),
        ExprKind::Call(call) => call.literal_length(),
        _ => None,
    }
}

impl Lowerer<'_> {
    /// The same value, as a slice if it is an array.
    pub(super) fn as_slice(&self, value: Expr) -> Expr {
        match self.types.known(&value.ty) {
            ty @ Type::Array(..) => Expr { ty: ty.without_length(), ..value },
            _ => value,
        }
    }

    /// In a Rust file a literal in brackets has its length in its type.
    pub(super) fn as_array_in_rust(&self, literal: Expr) -> Expr {
        match (&literal.ty, written_length(&literal).and_then(|length| length.try_into().ok())) {
            (Type::Seq(element), Some(length)) if self.in_rust() && self.in_code() => {
                Expr { ty: Type::Array(element.clone(), length), ..literal }
            }
            _ => literal,
        }
    }

    /// `value`, with the length in its type added or dropped if that is what `want` asks.
    pub(super) fn with_length_of(&mut self, value: Expr, want: &Type) -> Outcome<Expr> {
        let span = self.span(&value);
        match (self.types.known(&value.ty), want) {
            (Type::Array(..), Type::Seq(_)) => Ok(self.as_slice(value)),
            (Type::Seq(own), Type::Array(element, length)) if self.unify(&own, element) => match written_length(&value)
            {
                Some(found) if found != *length as usize => {
                    let message = format!("expected {}, found {}", self.describe(want), counted(found, "element"));
                    fail(Code::Type, span, message)
                }
                Some(_) => Ok(Expr { ty: want.clone(), ..value }),
                // A Verus spec has no goals.
                None if self.in_verus_spec() => Ok(value),
                None => Ok(self.conformed(value, want, span)),
            },
            _ => Ok(value),
        }
    }

    fn conformed(&mut self, mut value: Expr, array: &Type, span: Span) -> Expr {
        let mut lets = Vec::new();
        if self.in_code() && value.as_local().is_none() {
            value = self.hold(value, &mut lets);
        }
        let conformed = self.node(ExprKind::Conform(value.into()), array.clone(), span);
        self.after(lets, conformed, span)
    }

    /// `b"…"`.
    pub(super) fn byte_string(&mut self, bytes: &[u8], want: Option<&Type>, span: Span) -> Expr {
        self.uses.may_allocate = true;
        let ty = if want == Some(&Type::Str) && !self.in_rust() { Type::Str } else { Type::Seq(Type::U8.into()) };
        self.written(ExprKind::Text(bytes.into()), ty, span)
    }
}
