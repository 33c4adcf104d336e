//! Verus's hints to the prover: fuel, `broadcast`, `via` and `calc!`.

use rustc_hash::FxHashMap;
use ustr::Ustr;
use verus_syn::parse::ParseStream;
use verus_syn::punctuated::Punctuated;
use verus_syn::{self as syn, BinOp, Token};

use super::statement::performing;
use super::{Read, Reader};
use crate::diagnostic::Span;
use crate::syntax::ast::{
    self, BinaryOp, Body, CalcStep, Expr, ExprKind, FunctionKind, Ident, Item, ItemKind, Path, ProofStep, Statement,
    StatementKind,
};

/// Makes `step` the first statement of a function's body.
pub fn begin_with(function: &mut ast::Function, step: impl FnOnce(Span) -> ProofStep) {
    if let Body::Expr(Expr { kind: ExprKind::Block(body), .. }) = &mut function.body {
        let span = Span { end: body.span.start + 1, ..body.span };
        body.statements.insert(0, Statement { kind: step(span).into(), span });
    }
}

/// A module's `broadcast use` is one at the start of each proof in it.
pub fn broadcast_in(items: &mut [Item], paths: &[Path]) {
    for item in items.iter_mut().filter(|_| !paths.is_empty()) {
        match &mut item.kind {
            ItemKind::Function(function) if function.kind != FunctionKind::Spec => begin_with(function, |span| {
                let segments = |path: &Path| path.segments.iter().map(|name| Ident { span, ..*name }).collect();
                ProofStep::Broadcast(
                    paths.iter().map(|it| Path { segments: segments(it), args: Vec::new(), span }).collect(),
                )
            }),
            ItemKind::Group(group) if !matches!(group.kind, ast::GroupKind::Module { .. }) => {
                broadcast_in(&mut group.members, paths);
            }
            _ => {}
        }
    }
}

/// The body of a `via` lemma becomes a proof at the start of its spec function, whose `when` it may assume.
pub fn inline_termination_proofs(items: &mut [Item], vias: &FxHashMap<Span, Ustr>) {
    let mut functions = Vec::new();
    for item in items.iter_mut().filter(|_| !vias.is_empty()) {
        match &mut item.kind {
            ItemKind::Function(function) => functions.push(function),
            ItemKind::Group(group) => inline_termination_proofs(&mut group.members, vias),
            _ => {}
        }
    }
    let lemmas = functions.iter().enumerate().filter(|(_, function)| function.kind == FunctionKind::Proof);
    let lemmas: FxHashMap<Ustr, usize> = lemmas.map(|(position, lemma)| (lemma.name.name, position)).collect();
    for position in 0..functions.len() {
        let Some(&lemma) = vias.get(&functions[position].name.span).and_then(|name| lemmas.get(name)) else { continue };
        let Ok([spec, lemma]) = functions.get_disjoint_mut([position, lemma]) else { continue };
        let is_alike = spec.params.iter().map(|it| it.name.name).eq(lemma.params.iter().map(|it| it.name.name));
        if let (Body::Expr(Expr { kind: ExprKind::Block(body), .. }), Body::Expr(steps), true) =
            (&mut spec.body, &lemma.body, is_alike)
            && let ExprKind::Block(steps) = &steps.kind
        {
            let proof = Expr { kind: ExprKind::Proof(steps.clone()), span: steps.span };
            body.statements.insert(0, Statement { kind: StatementKind::Expr(proof), span: steps.span });
            lemma.contract.requires.clone_from(&spec.contract.requires);
        }
    }
}

fn relation(input: ParseStream) -> syn::Result<BinaryOp> {
    let inside;
    syn::parenthesized!(inside in input);
    Ok(match inside.parse()? {
        BinOp::Eq(_) | BinOp::Equiv(_) => BinaryOp::Eq,
        BinOp::Lt(_) => BinaryOp::Lt,
        BinOp::Le(_) => BinaryOp::Le,
        BinOp::Gt(_) => BinaryOp::Gt,
        BinOp::Ge(_) => BinaryOp::Ge,
        BinOp::Imply(_) => BinaryOp::Implies,
        other => return Err(syn::Error::new_spanned(other, "this is no relation of a `calc!`")),
    })
}

fn term(input: ParseStream) -> syn::Result<syn::Expr> {
    let term = input.parse()?;
    input.parse::<Token![;]>().map(|_| term)
}

impl Reader<'_> {
    pub(super) fn unfolding(&mut self, written: &syn::RevealHide) -> Read<StatementKind> {
        let ExprKind::Path(function) = self.expr(&syn::Expr::Path((*written.path).clone()))?.kind else {
            return self.unsupported(&written.path, "this path");
        };
        Ok(match written.fuel.as_ref().map(|(_, fuel)| &**fuel) {
            Some(syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(fuel), .. })) => match fuel.base10_parse() {
                Ok(0) => ProofStep::Hide(function).into(),
                fuel => ProofStep::Fuel { function, fuel: fuel.unwrap_or(u32::MAX) }.into(),
            },
            Some(other) => return self.unsupported(other, "fuel that is no number"),
            None if written.hide_token.is_some() => ProofStep::Hide(function).into(),
            None => StatementKind::Reveal(function),
        })
    }

    /// Notes a spec function's `via`. Older programs have it, and `when`, as calls at the start of the body.
    pub(super) fn termination(&mut self, written: &syn::SignatureSpec, function: &mut ast::Function) {
        if let Some((_, syn::Expr::Path(via))) = written.decreases.as_ref().and_then(|it| it.via.as_ref()) {
            let name = via.path.segments.last().map(|last| self.ident(&last.ident).name);
            self.vias.extend(name.map(|name| (function.name.span, name)));
        }
        let Body::Expr(Expr { kind: ExprKind::Block(body), .. }) = &mut function.body else { return };
        while let Some(StatementKind::Expr(Expr { kind: ExprKind::Call { callee, args }, .. })) =
            body.statements.first().map(|it| &it.kind)
        {
            match (callee.last().name.as_str(), &args[..]) {
                ("decreases_when", [expr]) => {
                    function.contract.requires.push(ast::Clause { span: expr.span, expr: expr.clone() })
                }
                ("decreases_by", [Expr { kind: ExprKind::Path(via), .. }]) => {
                    _ = self.vias.insert(function.name.span, via.last().name)
                }
                ("recommends_by", [_]) => {}
                _ => return,
            }
            body.statements.remove(0);
        }
    }

    pub(super) fn lemmas(&mut self, written: &Punctuated<syn::ExprPath, Token![,]>) -> Read<Vec<Path>> {
        written.iter().map(|each| self.path(&each.path)).collect()
    }

    pub(super) fn broadcast_group(&mut self, written: &syn::ItemBroadcastGroup) -> Read<ItemKind> {
        let (name, members) = (self.ident(&written.ident), self.lemmas(&written.paths)?);
        Ok(ItemKind::Function(ast::broadcast_group(name, members, self.at(written.brace_token.span.join()))))
    }

    pub(super) fn calc(&mut self, written: &syn::Macro, span: Span) -> Read<ExprKind> {
        let (whole, first, rest) = self.arguments(written, |input: ParseStream| {
            let (whole, first, mut rest) = (relation(input)?, term(input)?, Vec::new());
            while rest.is_empty() || !input.is_empty() {
                let own = input.peek(syn::token::Paren).then(|| relation(input)).transpose()?;
                rest.push((own, input.parse::<syn::Block>()?, term(input)?));
            }
            Ok((whole, first, rest))
        })?;
        let first = self.expr(&first)?;
        let each = rest
            .iter()
            .map(|(own, by, next)| Ok(CalcStep { relation: *own, by: self.block(by)?, next: self.expr(next)? }));
        Ok(performing([ast::calc(whole, first, each.collect::<Read<_>>()?)], span).kind)
    }
}
