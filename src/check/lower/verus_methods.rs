//! The methods that Verus gives to every value in a spec: views, and the fields of an enum.

use super::Lowerer;
use super::nodes::as_written;
use crate::check::failure::{Outcome, unsupported};
use crate::check::resolve::types::is_written_with;
use crate::diagnostic::Span;
use crate::ir::{Expr, ExprKind, Name, Type};
use crate::syntax::ast;

fn is_option(name: Name) -> bool {
    name == Name::prelude("Option") || name == Name::prelude("Result")
}

impl Lowerer<'_> {
    /// None unless `method` is one of them. The reader writes `x@` as `x.view()`, and `x->f` as `x.arrow_f()`.
    pub(super) fn verus_method(
        &mut self,
        receiver: &ast::Expr,
        method: ast::Ident,
        span: Span,
    ) -> Outcome<Option<Expr>> {
        let name = method.name.as_str();
        let is_variants = name.starts_with("arrow_")
            || ["is_", "get_"]
                .iter()
                .any(|prefix| name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase)));
        if !self.in_verus_spec() || !(is_variants || ["view", "deep_view", "unwrap"].contains(&name)) {
            return Ok(None);
        }
        let value = self.expr(receiver, None)?;
        let ty = self.needed_type(&value)?;
        let has_own_view = |part: &Type| {
            matches!(part, Type::Param(_)) && !self.types.is_unknown(part)
                || matches!(part, Type::Data(data, _) if !is_option(*data))
        };
        let found = match (name, &ty) {
            ("view" | "deep_view", _) if self.is_text(&ty) => Some(as_written(self.field(value, 0, 0, span))),
            ("view", Type::Seq(_) | Type::Array(..) | Type::Map(..)) => Some(self.as_slice(value)),
            ("view", Type::Data(data, _)) if data.is_ghost() => Some(self.field(value, 0, 0, span)),
            ("view", Type::Data(data, _)) if is_option(*data) || data.is_set() => Some(value),
            ("view", Type::Data(data, _)) if data.module == "std/rust/progress" => Some(self.call_library(
                ("rust/progress", "Progress::history"),
                vec![ty.arguments()[0].clone()],
                vec![value],
                span,
            )?),
            ("view" | "deep_view", _) => Some(value).filter(|_| !is_written_with(&ty, &has_own_view)),
            ("unwrap", Type::Data(data, _)) if is_option(*data) => {
                self.of_variant(value, *data, if data.item == "Option" { "arrow_Some_0" } else { "arrow_Ok_0" }, span)
            }
            (_, Type::Data(data, _)) => self.of_variant(value, *data, name, span),
            _ => None,
        };
        let Some(found) = found else {
            let written = name.strip_prefix("arrow_").map_or(format!(".{name}()"), |field| format!("->{field}"));
            return unsupported(method.span, format!("`{written}` on {}", self.describe(&ty)));
        };
        self.spans[found.site.0 as usize] = span;
        Ok(Some(found))
    }

    /// In Rust code, `==` and `clone` go by content only where no `impl` that forge cannot see has a say, and no NaN.
    pub(super) fn require_plain_data(&self, ty: &Type, operation: &str, span: Span) -> Outcome<()> {
        if !self.in_rust() || !self.in_code() || !self.types.is_final() {
            return Ok(());
        }
        let of = if operation.contains('=') { "PartialEq" } else { "Clone" };
        if let Some(data) = self.with_own_impl(of, ty) {
            return unsupported(span, format!("{operation} through the `{of}` of `{data}`"));
        }
        let is_float = |part: &Type| *part == Type::Float && operation.contains('=');
        let is_hidden =
            |data| self.environment.data(data).variants[0].fields.iter().any(|field| field.name == ast::Field::HIDDEN);
        let is_unclear =
            |data| is_hidden(data) || self.environment.field_types(data).any(|field| is_written_with(field, &is_float));
        if is_written_with(ty, &|part| is_float(part) || matches!(part, Type::Param(_)))
            || self.environment.find_data(ty, is_unclear).is_some()
        {
            return unsupported(span, format!("{operation} on {}", self.describe(ty)));
        }
        self.require_derived(ty, if operation.contains('=') { &["PartialEq"] } else { &["Clone"] }, span)
    }

    fn of_variant(&mut self, value: Expr, data: Name, name: &str, span: Span) -> Option<Expr> {
        let (prefix, wanted) = name.split_once('_')?;
        let variants = || (0..).zip(&self.environment.data(data).variants);
        if prefix == "is" {
            let (variant, _) = variants().find(|(_, own)| own.name == wanted)?;
            return Some(self.written(ExprKind::Is(value.into(), variant), Type::Bool, span));
        }
        let fields = variants().flat_map(|(variant, own)| {
            (0..).zip(&own.fields).map(move |(at, field)| (variant, at, own.name, field.name))
        });
        let named: Vec<_> =
            fields.filter(|(.., variant, field)| *field == wanted || format!("{variant}_{field}") == wanted).collect();
        let mut shared = [value];
        let mut lets = Vec::new();
        if named.len() > 1 {
            self.share(&mut shared, &mut lets);
        }
        let [value] = shared;
        let (&(variant, at, ..), others) = named.split_last()?;
        let mut found = as_written(self.field(value.clone(), variant, at, span));
        for &(variant, at, ..) in others {
            let [tested, read] = [(); 2].map(|()| self.again(&value));
            let (test, field) = (
                self.node(ExprKind::Is(tested.into(), variant), Type::Bool, span),
                self.field(read, variant, at, span),
            );
            if field.ty != found.ty {
                return None;
            }
            found = self.choice(test, field, found, span);
        }
        Some(self.after(lets, found, span))
    }
}
