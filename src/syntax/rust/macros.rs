//! The macros that forge knows. A body stays tokens until its macro's name says how to read it.

use verus_syn::parse::{Parse, ParseStream, Parser};
use verus_syn::punctuated::Punctuated;
use verus_syn::{self as syn, Token};

use super::expression::binary;
use super::{Read, Reader};
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::ast::{BinaryOp, Expr, ExprKind};

const MAX_MEASURE_PARTS: usize = 16;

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
            "decreases_to" => return self.decrease(written, span),
            "matches" => ExprKind::Macro { name, args: vec![self.pattern_test(written)?] },
            "assert" | "assert_eq" | "assert_ne" | "debug_assert" | "debug_assert_eq" | "debug_assert_ne" | "panic"
            | "unreachable" | "unimplemented" | "format" => ExprKind::Macro { name, args: self.listed(written)? },
            "assert_seqs_equal" | "assert_sets_equal" | "assert_multisets_equal" | "assert_maps_equal" => {
                self.equal_by_content(written, name.name.as_str())?.kind
            }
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

    /// `a, b => c, d`, on integers: the first that differs falls and stays natural, or else there are more of them now.
    fn decrease(&mut self, written: &syn::Macro, span: crate::diagnostic::Span) -> Read<Expr> {
        use crate::syntax::ast::{BinaryOp::*, Ident, Literal, Type, TypeKind};
        let list = Punctuated::<syn::Expr, Token![,]>::parse_separated_nonempty;
        let (before, _, after) = self
            .arguments(written, |input: ParseStream| Ok((list(input)?, input.parse::<Token![=>]>()?, list(input)?)))?;
        let (before, after) = (self.exprs(&before)?, self.exprs(&after)?);
        if before.len().min(after.len()) > MAX_MEASURE_PARTS {
            return self.unsupported(&written.path, format!("a measure of more than {MAX_MEASURE_PARTS} parts"));
        }
        let literal = |literal| Expr { kind: ExprKind::Literal(literal), span };
        let integer = |value: &Expr| {
            let ty = Type { kind: TypeKind::Named(Ident { name: "int".into(), span }.into()), span };
            Expr { span: value.span, kind: ExprKind::Cast { value: value.clone().into(), ty } }
        };
        let pairs = before.iter().zip(&after).rev();
        let claim = pairs.fold(literal(Literal::Bool(after.len() > before.len())), |rest, (old, new)| {
            let is_natural = binary(Le, literal(Literal::Int { value: 0.into(), suffix: None }), integer(new));
            let falls = binary(And, is_natural, binary(Lt, integer(new), integer(old)));
            binary(Or, falls, binary(And, binary(Eq, integer(new), integer(old)), rest))
        });
        Ok(Expr { span, ..claim })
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
        guard.iter().try_for_each(|_| super::pattern::require_one_way(&pattern, &self.defined))?;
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
