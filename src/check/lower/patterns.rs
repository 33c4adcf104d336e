//! Patterns, checked against the type that they take apart.

use dashu_int::IBig;

use super::Lowerer;
use super::marks::{door_advice, marked};
use crate::check::failure::{Outcome, advise, counted, distinct, fail, listed};
use crate::check::resolve::names::{Definition, Meaning};
use crate::diagnostic::{Code, Span};
use crate::ir::{ExprKind, Type, VariantShape};
use crate::syntax::ast::{self, PatternKind as Written};
use crate::threads::with_stack;

#[derive(Clone)]
pub enum Pattern {
    Any,
    Bind {
        name: ast::Ident,
        mutable: bool,
        inner: Box<Pattern>,
    },
    Bool(bool),
    /// Both ends are included.
    Range(Option<IBig>, Option<IBig>),
    Text(std::sync::Arc<[u8]>),
    /// Of an enum, or the one of a struct or a tuple.
    Variant(u32, Vec<Pattern>),
    Sequence {
        before: Vec<Pattern>,
        rest: Option<Box<Pattern>>,
        after: Vec<Pattern>,
    },
    Or(Vec<Pattern>),
}

impl Pattern {
    pub fn names(&self) -> Vec<ast::Ident> {
        match self {
            Pattern::Any | Pattern::Bool(_) | Pattern::Range(..) | Pattern::Text(_) => Vec::new(),
            Pattern::Bind { name, inner, .. } => [*name].into_iter().chain(inner.names()).collect(),
            Pattern::Variant(_, fields) => fields.iter().flat_map(Pattern::names).collect(),
            Pattern::Sequence { before, rest, after } => {
                before.iter().chain(rest.as_deref()).chain(after).flat_map(Pattern::names).collect()
            }
            Pattern::Or(choices) => choices[0].names(),
        }
    }
}

/// The patterns before a `..`, the `..` itself, and those after it.
fn around_rest(parts: &[ast::Pattern]) -> (&[ast::Pattern], Option<&ast::Pattern>, &[ast::Pattern]) {
    match parts.iter().position(|part| matches!(part.kind, Written::Rest(_))) {
        Some(at) => (&parts[..at], Some(&parts[at]), &parts[at + 1..]),
        None => (parts, None, &[]),
    }
}

impl Lowerer<'_> {
    pub(super) fn whole_pattern(&mut self, written: &ast::Pattern, ty: &Type) -> Outcome<Pattern> {
        let pattern = self.pattern(written, ty)?;
        distinct(pattern.names(), "name").map(|()| pattern)
    }

    fn pattern(&mut self, written: &ast::Pattern, ty: &Type) -> Outcome<Pattern> {
        let (ty, span) = (self.types.known(ty), written.span);
        with_stack(|| match &written.kind {
            Written::Wildcard | Written::Rest(None) => Ok(Pattern::Any),
            Written::Rest(Some(name)) => Ok(Pattern::Bind { name: *name, mutable: false, inner: Pattern::Any.into() }),
            Written::RefMut(name) => {
                self.borrows.by_ref.push(name.span);
                Ok(Pattern::Bind { name: *name, mutable: true, inner: Pattern::Any.into() })
            }
            Written::Ref(inner) => self.pattern(inner, &ty),
            Written::Binding { name, mutable, pattern }
                if *mutable || pattern.is_some() || !self.names_a_value(*name, &ty) =>
            {
                let inner = pattern.as_ref().map_or(Ok(Pattern::Any), |inner| self.pattern(inner, &ty))?;
                Ok(Pattern::Bind { name: *name, mutable: *mutable, inner: inner.into() })
            }
            Written::Or(choices) => self.alternatives(choices, &ty),
            _ if let Some((_, content)) = marked(&ty) => match door_advice(&ty).filter(|_| self.in_code()) {
                Some(help) => {
                    advise(Code::Type, span, format!("a pattern cannot look inside a {}", self.describe(&ty)), help)
                }
                None => Ok(Pattern::Variant(0, vec![self.pattern(written, content)?])),
            },
            Written::Binding { name, .. } => self.named(&(*name).into(), &ty),
            Written::Path(path) => self.named(path, &ty),
            Written::Literal(literal) => {
                self.equal_to(&ast::Expr { kind: ast::ExprKind::Literal(literal.clone()), span }, &ty)
            }
            Written::Range { lo, hi, inclusive } => {
                let [lo, hi] = [lo, hi].map(|bound| bound.as_ref().map(|bound| self.bound(bound, &ty)).transpose());
                let (lo, hi) = (lo?, hi?.map(|hi| hi - u8::from(!inclusive)));
                if lo.is_some() && hi.is_some() && lo > hi {
                    return fail(Code::Type, span, "this range is empty");
                }
                Ok(Pattern::Range(lo, hi))
            }
            Written::Variant { path, fields } => {
                let (name, variant) = self.variant_of(path, &ty)?;
                if self.environment.data(name).variants[variant as usize].shape == VariantShape::Record {
                    let name = path.last().name;
                    return advise(
                        Code::Type,
                        span,
                        format!("`{name}` has named fields"),
                        format!("write `{name} {{ .. }}`"),
                    );
                }
                self.require_visible_fields(name, span)?;
                self.positional(fields, &ty, variant, span)
            }
            Written::Struct { path, fields, rest } => self.by_name(path, fields, *rest, &ty, span),
            Written::Tuple(parts) => match &ty {
                Type::Tuple(_) => self.positional(parts, &ty, 0, span),
                _ => {
                    let tuple =
                        Type::Tuple((0..parts.len()).map(|slot| self.unknown(span, slot)).collect::<Outcome<_>>()?);
                    if !self.unify(&ty, &tuple) {
                        return fail(
                            Code::Type,
                            span,
                            format!("this pattern is a tuple, but the value is {}", self.describe(&ty)),
                        );
                    }
                    self.positional(parts, &tuple, 0, span)
                }
            },
            Written::Slice(parts) => {
                let Some(element) = ty.element() else {
                    return fail(
                        Code::Type,
                        span,
                        format!("this pattern is a slice, but the value is {}", self.describe(&ty)),
                    );
                };
                let (before, rest, after) = around_rest(parts);
                let given = before.len() + after.len();
                if matches!(ty, Type::Array(_, length) if given > length as usize || rest.is_none() && given < length as usize)
                {
                    let message = format!(
                        "this pattern has {}, but the value is {}",
                        counted(given, "element"),
                        self.describe(&ty)
                    );
                    return fail(Code::Type, span, message);
                }
                let [before, after] = [before, after]
                    .map(|parts| parts.iter().map(|part| self.pattern(part, element)).collect::<Outcome<_>>());
                let rest = rest.map(|rest| self.pattern(rest, &ty.without_length())).transpose()?.map(Box::new);
                Ok(Pattern::Sequence { before: before?, rest, after: after? })
            }
        })
    }

    /// A capital in a pattern over an enum is taken for a variant, so that a misspelt one does not match everything.
    fn names_a_value(&mut self, name: ast::Ident, ty: &Type) -> bool {
        let is_enum = matches!(ty, Type::Data(data, _) if !self.environment.data(*data).is_struct);
        let is_capital = name.name.starts_with(char::is_uppercase);
        match self.meaning(&name.into(), Some(ty)) {
            Ok(Some(Meaning::Variant(..) | Meaning::Item(_, Definition::Constant))) => true,
            Ok(Some(Meaning::Item(own, Definition::Function))) if self.is_computed_constant(own) => true,
            Ok(Some(Meaning::Item(data, Definition::Data { .. }))) if self.is_unit_struct(data) => {
                matches!(ty, Type::Data(own, _) if *own == data)
            }
            Ok(_) => is_enum && is_capital,
            Err(_) => is_capital,
        }
    }

    /// A variant without fields, or a constant.
    fn named(&mut self, path: &ast::Path, ty: &Type) -> Outcome<Pattern> {
        let is_limit = crate::check::resolve::built_in::integer_named(&path.segments[0].name).is_some();
        if is_limit || matches!(self.meaning(path, Some(ty))?, Some(Meaning::Item(_, Definition::Constant))) {
            return self.equal_to(&ast::Expr { kind: ast::ExprKind::Path(path.clone()), span: path.span }, ty);
        }
        let (name, variant) = self.variant_of(path, ty)?;
        let declared = &self.environment.data(name).variants[variant as usize];
        if declared.fields.is_empty() {
            return Ok(Pattern::Variant(variant, Vec::new()));
        }
        let fields = if declared.shape == VariantShape::Record { " { .. }" } else { "(..)" };
        advise(
            Code::Type,
            path.span,
            format!("`{}` has fields", declared.name),
            format!("write `{}{fields}`", declared.name),
        )
    }

    fn equal_to(&mut self, value: &ast::Expr, ty: &Type) -> Outcome<Pattern> {
        match self.expect(value, ty)?.kind {
            ExprKind::Bool(value) => Ok(Pattern::Bool(value)),
            ExprKind::Int(value) => Ok(Pattern::Range(Some(value.clone()), Some(value))),
            ExprKind::Text(text) => Ok(Pattern::Text(text)),
            ExprKind::Construct(_, ref fields)
                if self.is_text(ty)
                    && let ExprKind::Prim(_, letters) = &fields[0].kind =>
            {
                let before = letters
                    .iter()
                    .map(|letter| Pattern::Range(letter.as_int().cloned(), letter.as_int().cloned()))
                    .collect();
                Ok(Pattern::Variant(0, vec![Pattern::Sequence { before, rest: None, after: Vec::new() }]))
            }
            _ => {
                advise(Code::Type, value.span, "this cannot be a pattern", "compare with it in a guard: `x if x == …`")
            }
        }
    }

    fn bound(&mut self, written: &ast::Expr, ty: &Type) -> Outcome<IBig> {
        match self.expect(written, ty)?.kind {
            ExprKind::Int(value) => Ok(value),
            _ => fail(Code::Type, written.span, "the end of a range must be an integer constant"),
        }
    }

    fn alternatives(&mut self, written: &[ast::Pattern], ty: &Type) -> Outcome<Pattern> {
        let choices = written.iter().map(|choice| self.whole_pattern(choice, ty)).collect::<Outcome<Vec<_>>>()?;
        let names = |pattern: &Pattern| {
            pattern.names().iter().map(|ident| ident.name).collect::<std::collections::BTreeSet<_>>()
        };
        let first = names(&choices[0]);
        for (choice, written) in choices.iter().zip(written) {
            if let Some(name) = names(choice).symmetric_difference(&first).next() {
                return fail(
                    Code::Name,
                    written.span,
                    format!("`{name}` must be bound in every alternative of `|`, or in none"),
                );
            }
        }
        Ok(Pattern::Or(choices))
    }

    fn positional(&mut self, written: &[ast::Pattern], ty: &Type, variant: u32, span: Span) -> Outcome<Pattern> {
        let types = self.environment.fields(&self.types.known(ty), variant);
        let (before, rest, after) = around_rest(written);
        let given = before.len() + after.len();
        if given > types.len() || (rest.is_none() && given < types.len()) {
            return fail(
                Code::Type,
                span,
                format!("this pattern has {}, but the value has {}", counted(given, "field"), types.len()),
            );
        }
        let mut fields = vec![Pattern::Any; types.len()];
        for (position, part) in (0..).zip(before).chain((types.len() - after.len()..).zip(after)) {
            fields[position] = self.pattern(part, &types[position])?;
        }
        Ok(Pattern::Variant(variant, fields))
    }

    fn by_name(
        &mut self,
        path: &ast::Path,
        written: &[ast::FieldPattern],
        rest: bool,
        ty: &Type,
        span: Span,
    ) -> Outcome<Pattern> {
        let (name, variant) = self.variant_of(path, ty)?;
        distinct(written.iter().map(|field| field.name), "field")?;
        let types = self.environment.fields(&self.types.known(ty), variant);
        let mut fields = vec![Pattern::Any; types.len()];
        for field in written {
            let position = self.field_named((name, variant), field.name)?;
            fields[position] = self.pattern(&field.pattern, &types[position])?;
        }
        let declared = self.environment.data(name).variants[variant as usize].fields.iter().map(|field| field.name);
        let missing: Vec<_> = declared.filter(|name| !written.iter().any(|field| field.name.name == *name)).collect();
        if !rest && !missing.is_empty() {
            return advise(
                Code::Type,
                span,
                format!("this pattern lacks {}", listed(&missing)),
                "name them, or end it with `..`",
            );
        }
        Ok(Pattern::Variant(variant, fields))
    }
}
