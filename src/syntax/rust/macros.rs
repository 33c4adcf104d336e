//! The macros that forge knows. A body stays tokens until its macro's name says how to read it.

use verus_syn::parse::{Parse, ParseStream, Parser};
use verus_syn::punctuated::Punctuated;
use verus_syn::{self as syn, Token};

use super::{Read, Reader};
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::ast::{BinaryOp, Expr, ExprKind};

impl Reader<'_> {
    pub(super) fn invocation(&mut self, written: &syn::Macro) -> Read<Expr> {
        let (name, span) =
            (self.path(&written.path)?.last(), self.span(&written.path).to(self.at(written.delimiter.span().close())));
        if self.macros.contains(name.name.as_str()) {
            return self.unsupported(&written.path, format!("the file's own macro `{}!`", name.name));
        }
        let kind = match name.name.as_str() {
            "vec" | "seq" | "set" | "multiset" => {
                ExprKind::Macro { name, args: vec![Expr { kind: self.elements(written)?, span }] }
            }
            "map" => ExprKind::Macro { name, args: vec![Expr { kind: self.entries(written)?, span }] },
            "todo" => ExprKind::Hole(name.name),
            "matches" => ExprKind::Macro { name, args: vec![self.pattern_test(written)?] },
            "assert" | "assert_eq" | "assert_ne" | "debug_assert" | "debug_assert_eq" | "debug_assert_ne" | "panic"
            | "unreachable" | "unimplemented" | "format" => ExprKind::Macro { name, args: self.listed(written)? },
            "calc" => self.calc(written, span)?,
            other => return self.unsupported(&written.path, format!("the macro `{other}!`")),
        };
        Ok(Expr { kind, span })
    }

    pub(super) fn arguments<T>(&self, written: &syn::Macro, parser: impl Parser<Output = T>) -> Read<T> {
        written
            .parse_body_with(parser)
            .map_err(|error| Diagnostic::error(Code::Syntax, self.at(error.span()), error.to_string()).into())
    }

    /// `a, b` or `value; count`.
    fn elements(&mut self, written: &syn::Macro) -> Read<ExprKind> {
        let repeated = |input: ParseStream| Ok((input.parse()?, input.parse::<Token![;]>()?, input.parse()?));
        let is_repeated = written
            .tokens
            .clone()
            .into_iter()
            .any(|token| matches!(token, proc_macro2::TokenTree::Punct(mark) if mark.as_char() == ';'));
        if is_repeated {
            let (value, _, count): (syn::Expr, _, syn::Expr) = self.arguments(written, repeated)?;
            return Ok(ExprKind::Repeat { value: self.boxed(&value)?, count: self.boxed(&count)? });
        }
        self.listed(written).map(ExprKind::Array)
    }

    /// `value, pattern if guard`, as `let pattern = value && guard`.
    fn pattern_test(&mut self, written: &syn::Macro) -> Read<Expr> {
        let (value, pattern, guard) = self.arguments(written, |input: ParseStream| {
            let (value, _): (syn::Expr, Token![,]) = (input.parse()?, input.parse()?);
            let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
            let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<syn::Expr>()).transpose()?;
            input.parse::<Option<Token![,]>>().map(|_| (value, pattern, guard))
        })?;
        let (value, pattern) = (self.boxed(&value)?, self.pattern(&pattern)?);
        let test = Expr { span: value.span.to(pattern.span), kind: ExprKind::Let { pattern: pattern.into(), value } };
        Ok(match guard {
            Some(guard) => super::expression::binary(BinaryOp::And, test, self.expr(&guard)?),
            None => test,
        })
    }

    fn listed(&mut self, written: &syn::Macro) -> Read<Vec<Expr>> {
        let listed = self.arguments(written, |input: ParseStream| {
            Punctuated::<syn::Expr, Token![,]>::parse_terminated_with(input, syn::Expr::parse)
        })?;
        self.exprs(&listed)
    }
}
