//! A function: its signature, its contract, and whether its body is verified.

use verus_syn::{self as syn, FnArgKind, FnMode};

use super::attributes::boundary;
use super::item::{Content, Place};
use super::outline::Holder;
use super::{Read, Reader};
use crate::syntax::ast::{
    self, BinaryOp, Body, Clause, Contract, Expr, ExprKind, FunctionKind, Ident, ItemKind, Param, ParamMode, Pattern,
    PatternKind, Statement, StatementKind,
};

impl Reader<'_> {
    pub(super) fn function(
        &mut self,
        written: &[syn::Attribute],
        signature: &syn::Signature,
        body: Option<&syn::Block>,
        place: Place,
    ) -> Read<Content> {
        let mut attributes = self.attributes(written)?;
        // An empty function does the same whoever compiles it.
        attributes.is_external |= place.is_external && !body.is_some_and(|body| body.stmts.is_empty());
        if attributes.is_absent || attributes.is_external {
            return Ok((attributes, None));
        }
        let mut function = self.signature(signature)?;
        let name = function.name;
        self.require_no_calls_to_answer_for(&signature.spec, body.filter(|_| !attributes.has_external_body), place)?;
        let trust = match (&signature.mode, body) {
            _ if attributes.has_external_body => Some("external_body"),
            (FnMode::ProofAxiom(_), _) => Some("axiom"),
            (FnMode::Spec(_), None) if place.holder != Holder::Trait => Some("uninterp"),
            _ => None,
        };
        attributes.kept.extend(trust.map(|path| boundary(path, name.span)));
        if let Some(body) = body.filter(|_| trust.is_none()) {
            function.body = match self.block(body) {
                Ok(block) => Body::Expr(Expr { span: block.span, kind: ExprKind::Block(block) }),
                Err(error) => {
                    self.diagnostics.push(*error);
                    Body::Broken(self.at(body.brace_token.span.join()))
                }
            };
        }
        if function.kind == FunctionKind::Spec {
            self.termination(&signature.spec, &mut function);
        }
        if let Some(prover) = signature.spec.prover.as_ref().filter(|_| function.kind == FunctionKind::Proof) {
            super::hints::begin_with(&mut function, |_| ast::ProofStep::Prover(self.ident(&prover.id)));
        }
        Ok((attributes, Some(ItemKind::Function(function))))
    }

    /// Code that forge proves never unwinds and opens no invariant. It cannot tell whether a callee does.
    fn require_no_calls_to_answer_for(
        &self,
        spec: &syn::SignatureSpec,
        body: Option<&syn::Block>,
        place: Place,
    ) -> Read<()> {
        struct Search(bool);
        impl syn::visit::Visit<'_> for Search {
            fn visit_expr(&mut self, expr: &syn::Expr) {
                self.0 |= matches!(expr, syn::Expr::Call(_) | syn::Expr::MethodCall(_));
                syn::visit::visit_expr(self, expr);
            }
        }
        let mut calls = Search(place.holder == Holder::Trait);
        let limits = spec
            .invariants
            .as_ref()
            .filter(|it| !matches!(it.set, syn::InvariantNameSet::Any(_) | syn::InvariantNameSet::None(_)));
        body.filter(|_| spec.unwind.is_some() || limits.is_some())
            .into_iter()
            .for_each(|body| syn::visit::Visit::visit_block(&mut calls, body));
        match (&spec.unwind, limits) {
            (Some(unwind), _) if calls.0 => self.unsupported(unwind, "`no_unwind` in a trait, or with a call"),
            (_, Some(limits)) if calls.0 => self.unsupported(limits, "`opens_invariants` in a trait, or with a call"),
            _ => Ok(()),
        }
    }

    fn signature(&mut self, written: &syn::Signature) -> Read<ast::Function> {
        let spec = &written.spec;
        let obstacles = [
            (written.asyncness.is_some(), "an `async` function"),
            (written.unsafety.is_some(), "an `unsafe` function"),
            (written.variadic.is_some(), "a variadic function"),
            (spec.atomic_spec.is_some() || spec.with.is_some(), "this kind of contract"),
            (matches!(written.output, syn::ReturnType::Type(_, Some(_), ..)), "a `tracked` result"),
        ];
        if let Some((_, construct)) = obstacles.into_iter().find(|(is_there, _)| *is_there) {
            return self.unsupported(&written.ident, construct);
        }
        let kind = match written.mode {
            FnMode::Spec(_) | FnMode::SpecChecked(_) => FunctionKind::Spec,
            FnMode::Proof(_) | FnMode::ProofAxiom(_) => FunctionKind::Proof,
            FnMode::Exec(_) | FnMode::Default => FunctionKind::Exec,
        };
        let (name, (generics, predicates)) =
            (self.ident(&written.ident), self.generics_and_predicates(&written.generics)?);
        let params = written.inputs.iter().map(|param| self.param(param)).collect::<Read<_>>()?;
        let (result, pattern) = match &written.output {
            syn::ReturnType::Default => (None, None),
            syn::ReturnType::Type(_, _, named, ty) => {
                (Some(self.ty(ty)?), named.as_ref().map(|named| self.pattern(&named.1)).transpose()?)
            }
        };
        let last = match &written.output {
            syn::ReturnType::Type(_, _, Some(named), _) => self.at(named.0.span.close()),
            _ => result.as_ref().map_or(self.at(written.paren_token.span.close()), |ty| ty.span),
        };
        let (mut contract, result_name) = self.contract(spec, pattern, name)?;
        if let Some((_, condition)) = spec.decreases.as_ref().and_then(|it| it.when.as_ref()) {
            if kind != FunctionKind::Spec {
                return self.unsupported(condition, "`when` outside a spec function");
            }
            let expr = self.expr(condition)?;
            contract.requires.push(Clause { span: expr.span, expr });
        }
        let signature = self.span(&written.fn_token).to(last);
        let mut function = ast::Function {
            kind,
            trusted: None,
            name,
            generics,
            params,
            result,
            result_name,
            signature,
            contract,
            body: Body::Absent,
        };
        function.settle_bounds(predicates);
        Ok(function)
    }

    fn param(&mut self, written: &syn::FnArg) -> Read<Param> {
        let span = self.span(written);
        let (name, is_mutable, ty) = match &written.kind {
            _ if written.tracked.is_some() => return self.unsupported(written, "a `tracked` parameter"),
            FnArgKind::Receiver(own) => {
                let name = Ident { name: "self".into(), span: self.span(&own.self_token) };
                (name, own.mutability.is_some() && own.reference.is_none(), self.ty(&own.ty)?)
            }
            FnArgKind::Typed(own) => match self.pattern(&own.pat)?.kind {
                PatternKind::Binding { name, mutable, pattern: None } => (name, mutable, self.ty(&own.ty)?),
                PatternKind::Wildcard => (Ident { name: "_".into(), span }, false, self.ty(&own.ty)?),
                PatternKind::Variant { path, fields }
                    if path.last().name == "Ghost"
                        && let [Pattern { kind: PatternKind::Binding { name, mutable: false, .. }, .. }] =
                            fields[..] =>
                {
                    return Ok(Param { mode: ParamMode::Ghost, name, ty: Some(self.ty(&own.ty)?), span });
                }
                _ => return self.unsupported(&own.pat, "a pattern as a parameter"),
            },
        };
        Ok(Param { mode: if is_mutable { ParamMode::Mut } else { ParamMode::Plain }, name, ty: Some(ty), span })
    }

    /// With the name that its postconditions have for the result. `recommends` only advises, so it is left out.
    fn contract(
        &mut self,
        written: &syn::SignatureSpec,
        result: Option<Pattern>,
        owner: Ident,
    ) -> Read<(Contract, Option<Ident>)> {
        let requires = self.clauses(written.requires.as_ref().map(|it| &it.exprs))?;
        self.in_postcondition = true;
        let promised = [
            written.ensures.as_ref().map(|it| &it.exprs),
            written.default_ensures.as_ref().map(|it| &it.exprs),
            written.returns.as_ref().map(|it| &it.exprs),
        ]
        .map(|each| self.clauses(each));
        self.in_postcondition = false;
        let [ensures, default_ensures, returns] = promised;
        let (mut ensures, mut default_ensures, returns) = (ensures?, default_ensures?, returns?);
        let unnamed = Ident { name: "the result".into(), span: owner.span };
        let name = match &result {
            Some(Pattern { kind: PatternKind::Binding { name, pattern: None, .. }, .. }) => Some(*name),
            Some(pattern) => {
                [ensures, default_ensures] = [ensures, default_ensures]
                    .map(|each| each.into_iter().map(|clause| with_pattern(pattern, unnamed, clause)).collect());
                Some(unnamed)
            }
            None => (!returns.is_empty()).then_some(unnamed),
        };
        for Clause { expr, span } in returns {
            let left = Expr { kind: ExprKind::Path(Ident { span, ..name.unwrap_or(unnamed) }.into()), span };
            ensures.push(Clause {
                expr: Expr { kind: ExprKind::Binary { op: BinaryOp::Eq, left: left.into(), right: expr.into() }, span },
                span,
            });
        }
        let measure = self.measure(written.decreases.as_ref().map(|it| &it.decreases))?;
        Ok((Contract { requires, ensures, default_ensures, measure, ..Contract::default() }, name))
    }

    pub(super) fn clauses(&mut self, written: Option<&syn::Specification>) -> Read<Vec<Clause>> {
        let each = written.into_iter().flat_map(|written| &written.exprs);
        each.map(|clause| self.expr(clause).map(|expr| Clause { span: expr.span, expr })).collect()
    }

    pub(super) fn measure(&mut self, written: Option<&syn::Decreases>) -> Read<Option<Clause>> {
        let mut parts: Vec<Expr> =
            self.clauses(written.map(|it| &it.exprs))?.into_iter().map(|clause| clause.expr).collect();
        let Some(span) = parts.iter().map(|part| part.span).reduce(crate::diagnostic::Span::to) else {
            return Ok(None);
        };
        let expr = if parts.len() == 1 { parts.remove(0) } else { Expr { kind: ExprKind::Tuple(parts), span } };
        Ok(Some(Clause { expr, span }))
    }
}

fn with_pattern(pattern: &Pattern, result: Ident, Clause { expr, span }: Clause) -> Clause {
    let value = Expr { kind: ExprKind::Path(Ident { span: pattern.span, ..result }.into()), span: pattern.span };
    let kind = StatementKind::Let { ghost: false, pattern: pattern.clone(), ty: None, value };
    let block = ast::Block { statements: vec![Statement { kind, span: pattern.span }], tail: Some(expr.into()), span };
    Clause { expr: Expr { kind: ExprKind::Block(block), span }, span }
}
