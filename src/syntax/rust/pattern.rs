//! Patterns.

use rustc_hash::FxHashSet;
use verus_syn::{self as syn, Pat};

use super::{Read, Reader};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{ExprKind, FieldPattern, Literal, Pattern, PatternKind, Type, UnaryOp};

/// Rust tries a guard on each alternative that matches, and forge only on the first.
pub fn require_one_way(guarded: &Pattern, defined: &FxHashSet<&str>) -> Read<()> {
    let is_name = |part: &Pattern| matches!(&part.kind, PatternKind::Binding { name, .. } if name.name != "None");
    let binds = |choice: &Pattern| choice.descendants().skip(1).any(is_name);
    let variant = |part: &Pattern| match &part.kind {
        PatternKind::Variant { path, .. } | PatternKind::Struct { path, .. } => {
            Some(path.last().name).filter(|name| *name != "Self" && !defined.contains(name.as_str()))
        }
        _ => None,
    };
    let may_overlap = |part: &&Pattern| match &part.kind {
        PatternKind::Or(all) => {
            all.iter().any(binds) && all.iter().filter_map(variant).collect::<FxHashSet<_>>().len() < all.len()
        }
        _ => false,
    };
    match guarded.descendants().find(may_overlap) {
        Some(part) => {
            Err(Diagnostic::unsupported(part.span, "a guard on alternatives that bind names and may overlap").into())
        }
        None => Ok(()),
    }
}

impl Reader<'_> {
    pub(super) fn pattern(&mut self, written: &Pat) -> Read<Pattern> {
        let kind = self.nested(written, |this| this.pattern_kind(written))?;
        Ok(Pattern { kind, span: self.span(written) })
    }

    /// A pattern that may have a type after it.
    pub(super) fn typed_pattern(&mut self, written: &Pat) -> Read<(Pattern, Option<Type>)> {
        match written {
            Pat::Type(own) => Ok((self.pattern(&own.pat)?, Some(self.ty(&own.ty)?))),
            _ => Ok((self.pattern(written)?, None)),
        }
    }

    fn patterns<'p>(&mut self, written: impl IntoIterator<Item = &'p Pat>) -> Read<Vec<Pattern>> {
        let mut parts = Vec::<Pattern>::new();
        for part in written {
            let span = self.span(part);
            let kind = match part {
                Pat::Rest(_) => PatternKind::Rest(None),
                Pat::Ident(own)
                    if own.mutability.is_none()
                        && own.subpat.as_ref().is_some_and(|(_, inner)| matches!(**inner, Pat::Rest(_))) =>
                {
                    PatternKind::Rest(Some(self.ident(&own.ident)))
                }
                _ => self.pattern(part)?.kind,
            };
            if matches!(kind, PatternKind::Rest(_))
                && parts.iter().any(|earlier| matches!(earlier.kind, PatternKind::Rest(_)))
            {
                return self.unsupported(part, "a second `..`");
            }
            parts.push(Pattern { kind, span });
        }
        Ok(parts)
    }

    fn pattern_kind(&mut self, written: &Pat) -> Read<PatternKind> {
        Ok(match written {
            Pat::Wild(_) => PatternKind::Wildcard,
            Pat::Ident(own) if own.by_ref.is_some() && own.mutability.is_some() => match own.subpat {
                None => PatternKind::RefMut(self.ident(&own.ident)),
                Some(_) => return self.unsupported(own, "`ref mut` with `@`"),
            },
            Pat::Ident(own) => {
                let pattern = own.subpat.as_ref().map(|(_, inner)| self.pattern(inner).map(Box::new)).transpose()?;
                PatternKind::Binding { name: self.ident(&own.ident), mutable: own.mutability.is_some(), pattern }
            }
            Pat::Lit(own) => match &self.literal(&own.lit)? {
                ExprKind::Literal(literal) => PatternKind::Literal(literal.clone()),
                ExprKind::Unary { op: UnaryOp::Neg, operand }
                    if let ExprKind::Literal(Literal::Int { value, suffix }) = &operand.kind =>
                {
                    PatternKind::Literal(Literal::Int { value: -value, suffix: *suffix })
                }
                ExprKind::Cast { value, .. } if let ExprKind::Literal(literal) = &value.kind => {
                    PatternKind::Literal(literal.clone())
                }
                _ => return self.unsupported(own, "this literal as a pattern"),
            },
            Pat::Range(own) => {
                let (lo, hi) = (self.optional(&own.start)?, self.optional(&own.end)?);
                PatternKind::Range { lo, hi, inclusive: matches!(own.limits, syn::RangeLimits::Closed(_)) }
            }
            Pat::Path(own) if own.qself.is_none() => PatternKind::Path(self.path(&own.path)?),
            Pat::TupleStruct(own) if own.qself.is_none() => {
                PatternKind::Variant { path: self.path(&own.path)?, fields: self.patterns(&own.elems)? }
            }
            Pat::Struct(own) if own.qself.is_none() => {
                let each = own.fields.iter().map(|field| {
                    Ok(FieldPattern { name: self.member(&field.member), pattern: self.pattern(&field.pat)? })
                });
                let fields = each.collect::<Read<_>>()?;
                PatternKind::Struct { path: self.path(&own.path)?, fields, rest: own.rest.is_some() }
            }
            Pat::Tuple(own) => PatternKind::Tuple(self.patterns(&own.elems)?),
            Pat::Slice(own) => PatternKind::Slice(self.patterns(&own.elems)?),
            Pat::Paren(own) => self.pattern(&own.pat)?.kind,
            Pat::Reference(own) => PatternKind::Ref(self.pattern(&own.pat)?.into()),
            Pat::Or(own) => PatternKind::Or(own.cases.iter().map(|case| self.pattern(case)).collect::<Read<_>>()?),
            _ => return self.unsupported(written, "this kind of pattern"),
        })
    }
}
