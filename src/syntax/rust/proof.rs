//! The expressions and statements that Verus adds to Rust.

use verus_syn::{self as syn, Expr as Written, MatchesOpToken, UnOp};

use super::expression::binary;
use super::statement::performing;
use super::{Read, Reader};
use crate::diagnostic::Span;
use crate::syntax::ast::{
    Arm, BinaryOp, Block, Domain, Expr, ExprKind, Ident, Literal, Pattern, PatternKind, ProofStep, Quantifier,
    Statement, StatementKind, Type, TypeKind, UnaryOp,
};

fn truth(value: bool, span: Span) -> Expr {
    Expr { kind: ExprKind::Literal(Literal::Bool(value)), span }
}

fn negated(claim: Expr) -> Expr {
    Expr { span: claim.span, kind: ExprKind::Unary { op: UnaryOp::Not, operand: claim.into() } }
}

fn method(receiver: Expr, name: &str, at: Span, args: Vec<Expr>) -> Expr {
    let span = args.iter().fold(receiver.span.to(at), |span, arg| span.to(arg.span));
    Expr {
        kind: ExprKind::MethodCall { receiver: receiver.into(), method: Ident { name: name.into(), span: at }, args },
        span,
    }
}

pub fn assertion(claim: Expr, by: Option<Block>) -> StatementKind {
    StatementKind::Assert { claim, by }
}

fn is_stored_sequence(ty: &Type) -> bool {
    match &ty.kind {
        TypeKind::Ref { inner, .. } => is_stored_sequence(inner),
        TypeKind::Named(path) => path.last().name == "Vec",
        kind => matches!(kind, TypeKind::Slice(_)),
    }
}

/// A quantifier's variable may be any sequence, but a `Vec` has a length that is a `usize`.
fn among_vectors(quantifier: Quantifier, variable: Ident, body: Expr) -> Expr {
    let (span, whole) = (variable.span, body.span);
    let path = |words: &[&str]| {
        let segments = words.iter().map(|word| Ident { name: (*word).into(), span }).collect();
        Expr { kind: ExprKind::Path(crate::syntax::ast::Path { segments, args: Vec::new(), span }), span }
    };
    let fits = binary(BinaryOp::Le, method(path(&[&variable.name]), "len", span, Vec::new()), path(&["usize", "MAX"]));
    let guarded = match (quantifier, body.kind) {
        (Quantifier::Forall, ExprKind::Binary { op: BinaryOp::Implies, left, right }) => {
            binary(BinaryOp::Implies, binary(BinaryOp::And, fits, *left), *right)
        }
        (Quantifier::Forall, kind) => binary(BinaryOp::Implies, fits, Expr { kind, span: whole }),
        (_, kind) => binary(BinaryOp::And, fits, Expr { kind, span: whole }),
    };
    Expr { span: whole, ..guarded }
}

/// `admit()`.
pub fn admission(span: Span) -> Expr {
    performing([StatementKind::Assume(truth(false, span))], span)
}

/// `then` where `value` matches, and else the constant `otherwise`.
pub fn matching(value: Expr, pattern: Pattern, then: Option<Expr>, otherwise: bool) -> Expr {
    let span = then.iter().fold(value.span.to(pattern.span), |span, then| span.to(then.span));
    let rest =
        Arm { pattern: Pattern { kind: PatternKind::Wildcard, span }, guard: None, body: truth(otherwise, span), span };
    let arms = vec![Arm { pattern, guard: None, body: then.unwrap_or(truth(true, span)), span }, rest];
    Expr { kind: ExprKind::Match { scrutinee: value.into(), arms }, span }
}

impl Reader<'_> {
    /// None for any other expression.
    pub(super) fn proof_statement(&mut self, written: &Written) -> Read<Option<Statement>> {
        let (kind, span) = match written {
            Written::Assume(own) => (
                StatementKind::Assume(self.expr(&own.expr)?),
                self.span(&own.assume_token).to(self.at(own.paren_token.span.close())),
            ),
            Written::Assert(own) if let Some((brackets, prover)) = &own.prover => {
                let (claim, prover) = (self.expr(&own.expr)?, self.ident(prover));
                let requires = self.exprs(own.requires.iter().flat_map(|it| &it.exprs.exprs))?;
                let by = own.body.as_ref().map(|body| self.block(body)).transpose()?;
                let last = by.as_ref().map(|by| by.span).or(requires.last().map(|last| last.span));
                let span = self.span(&own.assert_token).to(last.unwrap_or(self.at(brackets.span.close())));
                (ProofStep::ByProver { claim, prover, requires, by }.into(), span)
            }
            Written::Assert(own) => {
                let by = own.body.as_ref().map(|body| self.block(body)).transpose()?;
                let span = self
                    .span(&own.assert_token)
                    .to(by.as_ref().map_or(self.at(own.paren_token.span.close()), |by| by.span));
                (assertion(self.expr(&own.expr)?, by), span)
            }
            Written::AssertForall(own) => {
                let mut claim = self.expr(&own.expr)?;
                if let Some((_, consequence)) = &own.implies {
                    claim = binary(BinaryOp::Implies, claim, self.expr(consequence)?);
                }
                let claim =
                    self.quantified(Quantifier::Forall, self.span(&own.forall_token), own.inputs.iter(), claim)?;
                let by = self.block(&own.body)?;
                let span = self.span(&own.assert_token).to(by.span);
                (ProofStep::ForAll { claim, variables: own.inputs.len() as u32, by }.into(), span)
            }
            Written::RevealHide(own) => (self.unfolding(own)?, self.span(own)),
            _ => return Ok(None),
        };
        Ok(Some(Statement { kind, span }))
    }

    pub(super) fn verus_expr(&mut self, written: &Written) -> Read<Expr> {
        if let Some(Statement { kind, span }) = self.proof_statement(written)? {
            return Ok(performing([kind], span));
        }
        match written {
            Written::Unary(own) => match (&own.op, &*own.expr) {
                (UnOp::Forall(_) | UnOp::Exists(_), Written::Closure(closure)) => {
                    let quantifier = if let UnOp::Forall(_) = own.op { Quantifier::Forall } else { Quantifier::Exists };
                    let body = self.expr(&closure.body)?;
                    self.quantified(quantifier, self.span(&own.op), closure.inputs.iter().map(|input| &input.pat), body)
                }
                (UnOp::Choose(_), Written::Closure(closure)) => self.chosen(self.span(&own.op), closure),
                (UnOp::Proof(_), Written::Block(inner)) => {
                    let block = self.block(&inner.block)?;
                    Ok(Expr { span: self.span(&own.op).to(block.span), kind: ExprKind::Proof(block) })
                }
                _ => self.unsupported(&own.op, "this operator"),
            },
            Written::BigAnd(own) => {
                self.joined(BinaryOp::And, &own.exprs.iter().map(|part| &*part.expr).collect::<Vec<_>>())
            }
            Written::BigOr(own) => {
                self.joined(BinaryOp::Or, &own.exprs.iter().map(|part| &*part.expr).collect::<Vec<_>>())
            }
            Written::View(own) => Ok(method(self.expr(&own.expr)?, "view", self.span(&own.at_token), Vec::new())),
            Written::GetField(own) => {
                let field = self.member(&own.member);
                Ok(method(self.expr(&own.base)?, &format!("arrow_{}", field.name), field.span, Vec::new()))
            }
            Written::Is(own) => self.is(&own.base, &own.variant_ident),
            Written::IsNot(own) => self.is(&own.base, &own.variant_ident).map(negated),
            Written::Has(own) => {
                Ok(method(self.expr(&own.lhs)?, "contains", self.span(&own.has_token), vec![self.expr(&own.rhs)?]))
            }
            Written::HasNot(own) => Ok(negated(method(
                self.expr(&own.lhs)?,
                "contains",
                self.span(&own.has_not_token),
                vec![self.expr(&own.rhs)?],
            ))),
            Written::Matches(own) => {
                let (value, pattern) = (self.expr(&own.lhs)?, self.pattern(&own.pat)?);
                let then = own.op_expr.as_ref().map(|rest| self.expr(&rest.rhs)).transpose()?;
                Ok(matching(
                    value,
                    pattern,
                    then,
                    own.op_expr.as_ref().is_some_and(|rest| matches!(rest.op_token, MatchesOpToken::Implies(_))),
                ))
            }
            // In a postcondition a `&mut` parameter has its last value anyway.
            Written::Final(own) if self.in_postcondition => Ok(Expr { span: self.span(own), ..self.expr(&own.arg)? }),
            Written::Final(own) => self.unsupported(own, "`final` outside an `ensures`"),
            Written::Let(own) => {
                let (pattern, value) = (self.pattern(&own.pat)?.into(), self.boxed(&own.expr)?);
                Ok(Expr { span: self.span(&own.let_token).to(value.span), kind: ExprKind::Let { pattern, value } })
            }
            _ => self.unsupported(written, "this kind of expression"),
        }
    }

    fn is(&mut self, value: &Written, variant: &syn::Ident) -> Read<Expr> {
        let (value, variant) = (self.boxed(value)?, self.ident(variant));
        Ok(Expr { span: value.span.to(variant.span), kind: ExprKind::Is { value, variant: variant.into() } })
    }

    /// As a balanced tree, since a list may be longer than a tree may be deep.
    fn joined(&mut self, op: BinaryOp, parts: &[&Written]) -> Read<Expr> {
        match parts.split_at(parts.len() / 2) {
            ([], [only]) => self.expr(only),
            (front, back) => {
                self.nested(back[0], |this| Ok(binary(op, this.joined(op, front)?, this.joined(op, back)?)))
            }
        }
    }

    fn quantified<'p>(
        &mut self,
        quantifier: Quantifier,
        keyword: Span,
        variables: impl DoubleEndedIterator<Item = &'p syn::Pat>,
        mut body: Expr,
    ) -> Read<Expr> {
        let variables: Vec<&syn::Pat> = variables.collect();
        for written in &variables {
            if let (Pattern { kind: PatternKind::Binding { name, .. }, .. }, Some(ty)) = self.typed_pattern(written)?
                && is_stored_sequence(&ty)
                && !self.defined.contains("Vec")
            {
                body = among_vectors(quantifier, name, body);
            }
        }
        for (count, written) in variables.into_iter().rev().enumerate() {
            let (Pattern { kind: PatternKind::Binding { name, pattern: None, .. }, .. }, ty) =
                self.typed_pattern(written)?
            else {
                return self.unsupported(written, "a pattern as a quantifier's variable");
            };
            if self.depth + count >= crate::syntax::ast::MAX_DEPTH {
                return Err(super::too_deep(name.span).into());
            }
            let domain = Domain::Type(ty.unwrap_or(Type { kind: TypeKind::Infer, span: name.span }));
            body = Expr {
                span: name.span.to(body.span),
                kind: ExprKind::Quantifier { quantifier, variable: name, domain, body: body.into() },
            };
        }
        Ok(Expr { span: keyword.to(body.span), ..body })
    }
}
