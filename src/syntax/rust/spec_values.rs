//! `choose`, the type `spec_fn`, `map![…]`, and a closure's result type.

use verus_syn::parse::ParseStream;
use verus_syn::{self as syn, Token};

use super::{Read, Reader};
use crate::diagnostic::Span;
use crate::syntax::ast::{
    Block, Domain, Expr, ExprKind, Ident, Path, Pattern, PatternKind, Quantifier, Statement, StatementKind, Type,
    TypeKind,
};

/// No source can write it.
const UNNAMED: &str = "the value";

fn binding(name: Ident) -> Pattern {
    Pattern { kind: PatternKind::Binding { name, mutable: false, pattern: None }, span: name.span }
}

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

    pub(super) fn closure_body(&mut self, written: &syn::ExprClosure) -> Read<Expr> {
        let body = self.expr(&written.body)?;
        let syn::ReturnType::Type(.., ty) = &written.output else { return Ok(body) };
        let (ty, span) = (self.ty(ty)?, body.span);
        let result = Ident { name: UNNAMED.into(), span: ty.span };
        Ok(let_in(binding(result), Some(ty), body, variable(result), span))
    }
}
