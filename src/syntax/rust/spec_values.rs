//! `choose`, the type `spec_fn`, `map![…]`, `assert_seqs_equal!` and its kin, and a closure's result type.

use verus_syn::parse::ParseStream;
use verus_syn::{self as syn, Token};

use super::expression::binary;
use super::proof::assertion;
use super::statement::performing;
use super::{Read, Reader};
use crate::diagnostic::Span;
use crate::syntax::ast::{
    BinaryOp, Block, Domain, Expr, ExprKind, Ident, Path, Pattern, PatternKind, ProofStep, Quantifier, Statement,
    StatementKind, Type, TypeKind,
};

/// No source can write it.
const UNNAMED: &str = "the value";

fn variable(name: Ident) -> Expr {
    Expr { kind: ExprKind::Path(name.into()), span: name.span }
}

/// `{ let pattern: ty = value; then }`.
fn let_in(pattern: Pattern, ty: Option<Type>, value: Expr, then: Expr, span: Span) -> Expr {
    let statements = vec![Statement { kind: StatementKind::Let { ghost: false, pattern, ty, value }, span }];
    Expr { kind: ExprKind::Block(Block { statements, tail: Some(then.into()), span }), span }
}

impl Reader<'_> {
    pub(super) fn spec_fn(&mut self, written: &syn::TypeFnSpec) -> Read<TypeKind> {
        let (span, params) = (self.span(written), written.inputs.iter().map(|param| self.ty(&param.ty)));
        let params = Type { kind: TypeKind::Tuple(params.collect::<Read<_>>()?), span };
        let result = match &written.output {
            syn::ReturnType::Type(.., ty) => self.ty(ty)?,
            syn::ReturnType::Default => Type { kind: TypeKind::Tuple(Vec::new()), span },
        };
        let keyword = Ident { name: "spec_fn".into(), span: Span { end: span.start + "FnSpec".len() as u32, ..span } };
        Ok(TypeKind::Named(Path { args: vec![params, result], span, ..keyword.into() }))
    }

    /// Several variables are the parts of one tuple.
    pub(super) fn chosen(&mut self, keyword: Span, written: &syn::ExprClosure) -> Read<Expr> {
        let (mut patterns, mut types) = (Vec::new(), Vec::new());
        for input in &written.inputs {
            let (pattern, ty) = self.typed_pattern(&input.pat)?;
            types.push(ty.unwrap_or(Type { kind: TypeKind::Infer, span: pattern.span }));
            patterns.push(pattern);
        }
        let body = self.expr(&written.body)?;
        let (span, body_span) = (keyword.to(body.span), body.span);
        let (chosen, ty, body) = match &patterns[..] {
            [Pattern { kind: PatternKind::Binding { name, pattern: None, .. }, .. }] => (*name, types.remove(0), body),
            [_] => return self.unsupported(&written.inputs, "a pattern as the variable of `choose`"),
            _ => {
                let whole = Ident { name: UNNAMED.into(), span: keyword };
                let parts = Pattern { kind: PatternKind::Tuple(patterns), span: keyword };
                let ty = Type { kind: TypeKind::Tuple(types), span: keyword };
                (whole, ty, let_in(parts, None, variable(whole), body, body_span))
            }
        };
        let (quantifier, domain) = (Quantifier::Choose, Domain::Type(ty));
        Ok(Expr { kind: ExprKind::Quantifier { quantifier, variable: chosen, domain, body: body.into() }, span })
    }

    /// `key => value, …`, as an array of pairs.
    pub(super) fn entries(&mut self, written: &syn::Macro) -> Read<ExprKind> {
        let pair = |input: ParseStream| -> syn::Result<[syn::Expr; 2]> {
            let (key, _, value) = (input.parse()?, input.parse::<Token![=>]>()?, input.parse()?);
            Ok([key, value])
        };
        let pairs = self.arguments(written, |input: ParseStream| input.parse_terminated(pair, Token![,]))?;
        let pairs = pairs.iter().map(|pair| {
            let parts = self.exprs(pair)?;
            Ok(Expr { span: parts[0].span.to(parts[1].span), kind: ExprKind::Tuple(parts) })
        });
        pairs.collect::<Read<_>>().map(ExprKind::Array)
    }

    /// `a, b` or `a == b`, and perhaps `x => { … }`, which proves that they agree at each index, member or key.
    pub(super) fn equal_by_content(&mut self, written: &syn::Macro, name: &str) -> Read<Expr> {
        let (a, b, each) = self.arguments(written, |input: ParseStream| {
            let (a, b) = match input.parse()? {
                syn::Expr::Binary(both) if matches!(both.op, syn::BinOp::Eq(_)) => (*both.left, *both.right),
                a => (a, input.parse::<Token![,]>().and_then(|_| input.parse())?),
            };
            if input.parse::<Option<Token![,]>>()?.is_none() || input.is_empty() {
                return Ok((a, b, None));
            }
            let x: syn::Ident = input.parse()?;
            input.parse::<Option<Token![:]>>()?.map(|_| input.parse::<syn::Type>()).transpose()?;
            let by: syn::Block = input.parse::<Token![=>]>().and_then(|_| input.parse())?;
            input.parse::<Option<Token![,]>>().map(|_| (a, b, Some((x, by))))
        })?;
        let (a, b, span) = (self.expr(&a)?, self.expr(&b)?, self.at(written.delimiter.span().join()));
        let whole = binary(BinaryOp::Eq, a.clone(), b.clone());
        let Some((x, by)) = each else { return Ok(performing([assertion(whole, None)], span)) };
        let x = self.ident(&x);
        let at = |of: &Expr, method: &str| {
            let (receiver, method) = (of.clone().into(), Ident { name: method.into(), span: of.span });
            Expr { kind: ExprKind::MethodCall { receiver, method, args: vec![variable(x)] }, span: of.span }
        };
        let agree = |method: &str| binary(BinaryOp::Eq, at(&a, method), at(&b, method));
        let where_both = |has: &str| binary(BinaryOp::Implies, at(&a, has), agree("index"));
        let (ty, both) = match name {
            "assert_seqs_equal" => (TypeKind::Named(Ident { name: "int".into(), ..x }.into()), where_both("has_index")),
            "assert_sets_equal" => (TypeKind::Infer, agree("contains")),
            "assert_multisets_equal" => (TypeKind::Infer, agree("count")),
            _ => (TypeKind::Infer, binary(BinaryOp::And, agree("contains_key"), where_both("contains_key"))),
        };
        let domain = Domain::Type(Type { kind: ty, span: x.span });
        let kind = ExprKind::Quantifier { quantifier: Quantifier::Forall, variable: x, domain, body: both.into() };
        let step = ProofStep::ForAll { claim: Expr { kind, span }, variables: 1, by: self.block(&by)? };
        let by = Block { statements: vec![Statement { kind: step.into(), span }], tail: None, span };
        Ok(performing([assertion(whole, Some(by))], span))
    }

    pub(super) fn closure_body(&mut self, written: &syn::ExprClosure) -> Read<Expr> {
        let body = self.expr(&written.body)?;
        let syn::ReturnType::Type(.., ty) = &written.output else { return Ok(body) };
        Ok(body.of_type(Some(self.ty(ty)?)))
    }
}
