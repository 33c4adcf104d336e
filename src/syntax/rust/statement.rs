//! Blocks, statements and control flow.

use verus_syn::{self as syn, Expr as Written, Stmt};

use super::{Read, Reader};
use crate::diagnostic::Span;
use crate::syntax::ast::{
    self, Block, Clause, Condition, Expr, ExprKind, Ident, LoopKind, PatternKind, Statement, StatementKind,
};

/// Statements, where an expression has to stand.
pub fn performing(kinds: impl IntoIterator<Item = StatementKind>, span: Span) -> Expr {
    let statements = kinds.into_iter().map(|kind| Statement { kind, span }).collect();
    Expr { kind: ExprKind::Block(Block { statements, tail: None, span }), span }
}

/// The clauses of one loop.
struct Annotations<'w> {
    label: Option<&'w syn::Label>,
    except_break: Option<&'w syn::InvariantExceptBreak>,
    invariant: Option<&'w syn::Invariant>,
    ensures: Option<&'w syn::Ensures>,
    decreases: Option<&'w syn::Decreases>,
    progress: Option<Ident>,
}

macro_rules! annotations {
    ($looped:expr) => {
        Annotations {
            label: $looped.label.as_ref(),
            except_break: $looped.invariant_except_break.as_ref(),
            invariant: $looped.invariant.as_ref(),
            ensures: $looped.ensures.as_ref(),
            decreases: $looped.decreases.as_ref(),
            progress: None,
        }
    };
}

/// Whether a `break` may leave the loop that has this body.
fn may_break(body: &syn::Block) -> bool {
    #[derive(Default)]
    struct Search {
        inner_loops: u32,
        is_found: bool,
    }
    impl syn::visit::Visit<'_> for Search {
        fn visit_expr(&mut self, expr: &Written) {
            let is_loop = u32::from(matches!(expr, Written::Loop(_) | Written::While(_) | Written::ForLoop(_)));
            self.is_found |= matches!(expr, Written::Break(own) if self.inner_loops == 0 || own.label.is_some());
            self.inner_loops += is_loop;
            syn::visit::visit_expr(self, expr);
            self.inner_loops -= is_loop;
        }
    }
    let mut search = Search::default();
    syn::visit::Visit::visit_block(&mut search, body);
    search.is_found
}

impl Reader<'_> {
    pub(super) fn block(&mut self, written: &syn::Block) -> Read<Block> {
        let mut block = Block { statements: Vec::new(), tail: None, span: self.at(written.brace_token.span.join()) };
        for (position, statement) in written.stmts.iter().enumerate() {
            let (expr, semicolon) = match statement {
                Stmt::Local(own) => {
                    block.statements.push(self.local(own)?);
                    continue;
                }
                Stmt::Item(syn::Item::Use(own)) if super::item::is_of_library(&own.tree, &self.defined) => continue,
                Stmt::Item(syn::Item::BroadcastUse(own)) => {
                    let kind = ast::ProofStep::Broadcast(self.lemmas(&own.paths)?).into();
                    block.statements.push(Statement { kind, span: self.span(own) });
                    continue;
                }
                Stmt::Item(own) => return self.unsupported(own, "an item inside a body"),
                Stmt::Expr(own, semicolon) if let Some(proof) = self.proof_statement(own)? => {
                    let span = semicolon.iter().fold(proof.span, |span, end| span.to(self.span(end)));
                    block.statements.push(Statement { span, ..proof });
                    continue;
                }
                Stmt::Expr(own, semicolon) => (self.expr(own)?, semicolon),
                Stmt::Macro(own) => {
                    (self.require_idle(&own.attrs).and_then(|()| self.invocation(&own.mac))?, &own.semi_token)
                }
            };
            if semicolon.is_none() && position + 1 == written.stmts.len() {
                block.tail = Some(expr.into());
            } else {
                let span = semicolon.iter().fold(expr.span, |span, end| span.to(self.span(end)));
                block.statements.push(Statement { kind: StatementKind::Expr(expr), span });
            }
        }
        Ok(block)
    }

    fn local(&mut self, written: &syn::Local) -> Read<Statement> {
        self.require_idle(&written.attrs)?;
        let (pattern, ty) = self.typed_pattern(&written.pat)?;
        let ghost = written.ghost.is_some();
        let kind = match &written.init {
            _ if written.tracked.is_some() => return self.unsupported(&written.tracked, "`tracked`"),
            Some(syn::LocalInit { expr, diverge: None, .. }) => {
                StatementKind::Let { ghost, pattern, ty, value: self.expr(expr)? }
            }
            Some(syn::LocalInit { expr, diverge: Some((_, otherwise)), .. }) => match &**otherwise {
                Written::Block(own) if !ghost => {
                    StatementKind::LetElse { pattern, ty, value: self.expr(expr)?, otherwise: self.block(&own.block)? }
                }
                _ => return self.unsupported(&written.let_token, "this `let … else`"),
            },
            None => match pattern.kind {
                PatternKind::Binding { name, mutable, pattern: None } if !ghost => {
                    StatementKind::Declare { name, mutable, ty }
                }
                PatternKind::Binding { name, pattern: None, .. }
                    if ty.is_some() && !self.defined.contains("arbitrary") =>
                {
                    let callee = Ident { name: "arbitrary".into(), ..name }.into();
                    let value = Expr { kind: ExprKind::Call { callee, args: Vec::new() }, span: name.span };
                    StatementKind::Let { ghost, pattern, ty, value }
                }
                _ => return self.unsupported(&written.let_token, "this `let` without a value"),
            },
        };
        Ok(Statement { kind, span: self.span(&written.let_token).to(self.span(&written.semi_token)) })
    }

    pub(super) fn control(&mut self, written: &Written) -> Read<Expr> {
        let (kind, span) = match written {
            Written::Block(own) => {
                self.require_idle(&own.attrs)?;
                let (kind, span) =
                    (ExprKind::Block(self.block(&own.block)?), self.at(own.block.brace_token.span.join()));
                return Ok(self.labeled(own.label.as_ref(), Expr { kind, span }));
            }
            Written::If(own) => {
                let (condition, then) = (self.condition(&own.cond)?, self.block(&own.then_branch)?);
                let otherwise = own.else_branch.as_ref().map(|(_, branch)| self.boxed(branch)).transpose()?;
                let span = self.span(&own.if_token).to(otherwise.as_ref().map_or(then.span, |last| last.span));
                (ExprKind::If { condition, then, otherwise }, span)
            }
            Written::Match(own) => {
                let (scrutinee, arms) =
                    (self.boxed(&own.expr)?, own.arms.iter().map(|arm| self.arm(arm)).collect::<Read<_>>()?);
                (
                    ExprKind::Match { scrutinee, arms },
                    self.span(&own.match_token).to(self.at(own.brace_token.span.close())),
                )
            }
            Written::Loop(own) if own.invariant_ensures.is_none() => {
                self.require_idle(&own.attrs)?;
                return self.looped(LoopKind::Forever, self.span(&own.loop_token), annotations!(own), &own.body);
            }
            Written::While(own) if own.invariant_ensures.is_none() => {
                self.require_idle(&own.attrs)?;
                let kind = LoopKind::While(self.condition(&own.cond)?);
                return self.looped(
                    kind,
                    self.span(&own.while_token).to(self.span(&own.cond)),
                    annotations!(own),
                    &own.body,
                );
            }
            Written::ForLoop(own) => {
                self.require_idle(&own.attrs)?;
                let (head, progress) = (self.span(&own.for_token).to(self.span(&own.expr)), self.progress(own)?);
                let kind = self.iteration(own, progress.is_some())?;
                return self.looped(kind, head, Annotations { progress, ..annotations!(own) }, &own.body);
            }
            Written::Break(own) => {
                let (label, value) = (own.label.as_ref().map(|label| self.label(label)), self.optional(&own.expr)?);
                (ExprKind::Break { label, value }, self.span(written))
            }
            Written::Continue(own) => {
                (ExprKind::Continue(own.label.as_ref().map(|label| self.label(label))), self.span(written))
            }
            Written::Return(own) => {
                let (value, keyword) = (self.optional(&own.expr)?, self.span(&own.return_token));
                let span = value.iter().fold(keyword, |span, value| span.to(value.span));
                (ExprKind::Return(value), span)
            }
            Written::Loop(_) | Written::While(_) => return self.unsupported(written, "`invariant_ensures`"),
            _ => return self.verus_expr(written),
        };
        Ok(Expr { kind, span })
    }

    fn label(&self, written: &syn::Lifetime) -> Ident {
        Ident { name: written.to_string().into(), span: self.span(written) }
    }

    fn labeled(&self, label: Option<&syn::Label>, body: Expr) -> Expr {
        match label.map(|label| self.label(&label.name)) {
            Some(label) => {
                Expr { span: label.span.to(body.span), kind: ExprKind::Labeled { label, body: body.into() } }
            }
            None => body,
        }
    }

    fn condition(&mut self, written: &Written) -> Read<Condition> {
        match written {
            Written::Let(own) => {
                Ok(Condition::Let { pattern: self.pattern(&own.pat)?.into(), value: self.boxed(&own.expr)? })
            }
            _ => self.boxed(written).map(Condition::Bool),
        }
    }

    fn arm(&mut self, written: &syn::Arm) -> Read<ast::Arm> {
        self.require_idle(&written.attrs)?;
        let (pattern, guard) =
            (self.pattern(&written.pat)?, written.guard.as_ref().map(|(_, guard)| self.expr(guard)).transpose()?);
        guard.iter().try_for_each(|_| super::pattern::require_one_way(&pattern, &self.defined))?;
        let body = self.expr(&written.body)?;
        Ok(ast::Arm { span: pattern.span.to(body.span), pattern, guard, body })
    }

    /// The `it` of `for x in it: xs`, if the loop uses it.
    fn progress(&self, written: &syn::ExprForLoop) -> Read<Option<Ident>> {
        let Some(name) = written.expr_name.as_ref().map(|named| self.ident(&named.0)) else { return Ok(None) };
        let is_in = |span: Span| super::rust_words(&self.text[span.range()]).contains(&name.name.as_str());
        if let Some(clause) = written.ensures.as_ref().filter(|clause| is_in(self.span(*clause))) {
            return self.unsupported(clause, "an iterator's name in the `ensures` of its loop");
        }
        let rest = Span { start: self.span(&written.expr).end, ..self.at(written.body.brace_token.span.close()) };
        Ok(is_in(rest).then_some(name))
    }

    fn iteration(&mut self, written: &syn::ExprForLoop, is_named: bool) -> Read<LoopKind> {
        let pattern = self.pattern(&written.pat)?;
        let mut source = &*written.expr;
        while let Written::Paren(inner) = source {
            source = &inner.expr;
        }
        let (Written::Range(range @ syn::ExprRange { end: Some(_), .. }), false) = (source, is_named) else {
            return Ok(LoopKind::ForEach { pattern, sequence: self.expr(&written.expr)? });
        };
        let variable = match pattern.kind {
            PatternKind::Binding { name, mutable: false, pattern: None } => name,
            PatternKind::Wildcard => Ident { name: "_".into(), span: pattern.span },
            _ => return self.unsupported(&written.pat, "this pattern over a range"),
        };
        match self.range(range)? {
            ast::Range { lo: Some(lo), hi: Some(hi), inclusive } => {
                Ok(LoopKind::For { variable, lo: *lo, hi: *hi, inclusive })
            }
            _ => self.unsupported(range, "a loop over a range with an open end"),
        }
    }

    /// Verus also asks for an `invariant` at each `break`, and for an `ensures` on each way out.
    fn looped(&mut self, kind: LoopKind, head: Span, written: Annotations, body: &syn::Block) -> Read<Expr> {
        let mut invariants = self.clauses(written.except_break.map(|it| &it.exprs))?;
        let lasting = self.clauses(written.invariant.map(|it| &it.exprs))?;
        let mut after = self.clauses(written.ensures.map(|it| &it.exprs))?;
        let counts = matches!(kind, LoopKind::For { .. } | LoopKind::ForEach { .. });
        if !counts && !self.merges_loops && may_break(body) {
            after.splice(0..0, lasting.iter().cloned());
        }
        invariants.extend(lasting);
        let (measure, body) = (self.measure(written.decreases)?, self.block(body)?);
        let span = head.to(body.span);
        let looped = ast::Loop { kind, head, invariants, measure, body, progress: written.progress };
        let looped = Expr { kind: ExprKind::Loop(looped.into()), span };
        let looped = self.labeled(written.label, looped);
        let checks = after.into_iter().map(|Clause { expr, .. }| super::proof::assertion(expr, None));
        Ok(if checks.len() == 0 {
            looped
        } else {
            performing([StatementKind::Expr(looped)].into_iter().chain(checks), span)
        })
    }
}
