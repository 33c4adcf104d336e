//! Attributes. One that may change what an item means is either known or unsupported.

use verus_syn::punctuated::Punctuated;
use verus_syn::{self as syn, Meta, Token};

use super::{Read, Reader};
use crate::diagnostic::Span;
use crate::syntax::ast::{Attribute, AttributeArg, Ident, Text};

/// They steer rustc's lints and layout, or Verus's solver, and change no meaning.
#[rustfmt::skip]
const IDLE: [&str; 34] = [
    "allow", "warn", "deny", "forbid", "expect", "inline", "cold", "must_use", "repr", "non_exhaustive", "deprecated", "no_main",
    "feature", "track_caller", "crate_type", "rustfmt", "spinoff_prover", "rlimit", "loop_isolation", "nonlinear", "ext_equal",
    "exec_allows_no_decreases_clause", "reject_recursive_types", "accept_recursive_types", "reject_recursive_types_in_ground_variants",
    "memoize", "auto_ext_equal", "allow_complex_invariants", "verify", "opaque_outside_module", "is_variant", "verus_verify", "impls_cannot_extend_spec", "assume_termination",
];

pub const SET_OPTIONS: [&str; 4] = ["forge", "verus_keep_ghost", "verus_keep_ghost_body", "verus_only"];

#[derive(Default)]
pub struct Attributes {
    pub docs: Option<String>,
    /// For the checker.
    pub kept: Vec<Attribute>,
    /// A `cfg` leaves it out.
    pub is_absent: bool,
    pub is_external: bool,
    pub has_external_body: bool,
}

pub fn flag(name: &str, span: Span) -> Attribute {
    Attribute { name: Ident { name: name.into(), span }, args: Vec::new(), span }
}

pub fn boundary(path: &str, span: Span) -> Attribute {
    Attribute {
        args: vec![AttributeArg { key: None, value: Some(Text { text: path.into(), span }), span }],
        ..flag("boundary", span)
    }
}

fn arguments(meta: &Meta) -> Vec<Meta> {
    let listed =
        meta.require_list().and_then(|list| list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated));
    listed.into_iter().flatten().collect()
}

fn word(path: &syn::Path, position: usize) -> String {
    path.segments.get(position).map(|segment| segment.ident.to_string()).unwrap_or_default()
}

impl Reader<'_> {
    pub(super) fn attributes(&self, written: &[syn::Attribute]) -> Read<Attributes> {
        let (mut found, mut first_unknown) = (Attributes::default(), Ok(()));
        for attribute in written {
            first_unknown = first_unknown.and(self.attribute(&attribute.meta, self.span(attribute), &mut found));
        }
        if found.is_absent || found.is_external { Ok(found) } else { first_unknown.map(|()| found) }
    }

    fn attribute(&self, meta: &Meta, span: Span, found: &mut Attributes) -> Read<()> {
        let first = word(meta.path(), 0);
        let name = if first == "verifier" { word(meta.path(), 1) } else { first };
        match (name.as_str(), meta) {
            ("", _) => return arguments(meta).iter().try_for_each(|inner| self.attribute(inner, span, found)),
            (
                "doc",
                Meta::NameValue(syn::MetaNameValue {
                    value: syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(line), .. }),
                    ..
                }),
            ) => {
                let line = line.value();
                let line = line.strip_prefix(' ').unwrap_or(&line);
                found.docs = Some(found.docs.take().map_or(line.into(), |earlier| format!("{earlier}\n{line}")));
            }
            ("doc" | "via_fn" | "decreases_by" | "recommends_by" | "bit_vector", _) => {}
            ("test", _) => found.is_absent = true,
            ("cfg", _) => found.is_absent |= !self.all_hold(&arguments(meta))?,
            ("cfg_attr", _) if let [condition, rest @ ..] = &arguments(meta)[..] => {
                let mut inner = Attributes::default();
                let is_idle = rest.iter().all(|each| {
                    IDLE.contains(&word(each.path(), 0).as_str()) && self.attribute(each, span, &mut inner).is_ok()
                });
                if !is_idle && self.holds(condition)? {
                    return rest.iter().try_for_each(|each| self.attribute(each, span, found));
                }
            }
            ("external", _) => found.is_external = true,
            ("external_body", _) => found.has_external_body = true,
            ("opaque", _) => found.kept.push(flag("opaque", span)),
            ("when_used_as_spec", _)
                if arguments(meta)
                    .iter()
                    .any(|spec| spec.path().segments.len() != 1 && word(spec.path(), 0) != "Self") =>
            {
                return self.unsupported(meta, "`when_used_as_spec` with a path");
            }
            ("accept" | "derive" | "when_used_as_spec", _) => found.kept.push(self.with_arguments(&name, meta, span)),
            (name, _) if IDLE.contains(&name) => {}
            (name, _) => return self.unsupported(meta, format!("the attribute `{name}`")),
        }
        Ok(())
    }

    fn with_arguments(&self, name: &str, meta: &Meta, span: Span) -> Attribute {
        let argument = |each: Meta| {
            let value = match &each {
                Meta::NameValue(syn::MetaNameValue {
                    value: syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }),
                    ..
                }) => Some(Text { text: text.value(), span: self.at(text.span()) }),
                _ => None,
            };
            AttributeArg {
                key: each.path().segments.last().map(|last| self.ident(&last.ident)),
                value,
                span: self.span(&each),
            }
        };
        Attribute { args: arguments(meta).into_iter().map(argument).collect(), ..flag(name, span) }
    }

    fn all_hold(&self, conditions: &[Meta]) -> Read<bool> {
        conditions.iter().try_fold(true, |all, each| Ok(all && self.holds(each)?))
    }

    /// As when Verus verifies the file, with forge's own name set too.
    fn holds(&self, condition: &Meta) -> Read<bool> {
        match word(condition.path(), 0).as_str() {
            name if SET_OPTIONS.contains(&name) && matches!(condition, Meta::Path(_)) => Ok(true),
            "test" | "doc" => Ok(false),
            "all" => self.all_hold(&arguments(condition)),
            "not" => self.all_hold(&arguments(condition)).map(|holds| !holds),
            "any" => arguments(condition).iter().try_fold(false, |any, each| Ok(any || self.holds(each)?)),
            name => self.unsupported(condition, format!("the `cfg` option `{name}`")),
        }
    }

    /// Those of a statement or an expression, where a trigger is only a hint.
    pub(super) fn require_idle(&self, written: &[syn::Attribute]) -> Read<()> {
        for attribute in written {
            let is_hint = attribute.path().segments.last().is_some_and(|last| {
                ["trigger", "auto", "all_triggers", "truncate", "proof_note", "custom_err"]
                    .iter()
                    .any(|hint| last.ident == hint)
            });
            if !is_hint && self.attributes(std::slice::from_ref(attribute))?.is_absent {
                return self.unsupported(attribute, "a `cfg` inside a body");
            }
        }
        Ok(())
    }
}
