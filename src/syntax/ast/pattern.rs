//! Patterns, as in `match`, `let`, `if let` and closure parameters.

use super::{Expr, Ident, Literal, Path};
use crate::diagnostic::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PatternKind {
    Wildcard,
    /// `x`, `mut x`, `x @ pattern`; `ref x` is `x`. A bare name may turn out to be a variant or a constant.
    Binding {
        name: Ident,
        mutable: bool,
        pattern: Option<Box<Pattern>>,
    },
    /// `ref mut x`.
    RefMut(Ident),
    /// An integer here may be negative.
    Literal(Literal),
    /// `lo..=hi`, `lo..hi`, `lo..`, `..=hi`. A bound is an integer literal, perhaps negated, or a path.
    Range {
        lo: Option<Box<Expr>>,
        hi: Option<Box<Expr>>,
        inclusive: bool,
    },
    /// A path of several segments: `Light::Red`, `u8::MAX`.
    Path(Path),
    /// `Some(x)`. The fields may hold one `Rest`.
    Variant {
        path: Path,
        fields: Vec<Pattern>,
    },
    /// `Rect { w, h: 0, .. }`. The short form `w` arrives as `w: w`.
    Struct {
        path: Path,
        fields: Vec<FieldPattern>,
        rest: bool,
    },
    /// May hold one `Rest`.
    Tuple(Vec<Pattern>),
    /// May hold one `Rest`.
    Slice(Vec<Pattern>),
    /// `..`, or only in a slice `..rest` and `rest @ ..`. The parser allows it nowhere but in the three lists above.
    Rest(Option<Ident>),
    /// `&pattern`.
    Ref(Box<Pattern>),
    Or(Vec<Pattern>),
}

impl Pattern {
    /// Itself and all the patterns in it.
    pub fn descendants(&self) -> impl Iterator<Item = &Pattern> {
        use PatternKind::*;
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            match &next.kind {
                Binding { pattern: inner, .. } => pending.extend(inner.as_deref()),
                Variant { fields: parts, .. } | Tuple(parts) | Slice(parts) | Or(parts) => {
                    pending.extend(parts.iter().rev())
                }
                Struct { fields, .. } => pending.extend(fields.iter().rev().map(|field| &field.pattern)),
                Ref(inner) => pending.push(inner),
                Wildcard | RefMut(_) | Literal(_) | Range { .. } | Path(_) | Rest(_) => {}
            }
            Some(next)
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FieldPattern {
    pub name: Ident,
    pub pattern: Pattern,
}
