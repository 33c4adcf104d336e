//! Verus's `for x in it: xs`. `it` is lowered as a variable, and then each use becomes a formula in the loop's counter.

use super::sources::{Item, Stream};
use crate::check::failure::Outcome;
use crate::check::lower::{Access, Lowerer, Mode};
use crate::diagnostic::Span;
use crate::ir::{BinaryOp, Counter, Expr, ExprKind, Local, Loop, Name, Prim, Type};
use crate::syntax::ast;

const PART: &str = "rust/progress";

fn item(name: &str) -> Name {
    Name { module: format!("std/{PART}").into(), item: name.into() }
}

pub struct Progress {
    variable: Local,
    /// Those of all turns, if a formula gives them.
    elements: Option<Expr>,
}

impl Lowerer<'_> {
    pub(super) fn declare_progress(
        &mut self,
        name: ast::Ident,
        chain: &ast::Expr,
        stream: &Stream,
    ) -> Outcome<Progress> {
        let is_whole = chain.descendants().filter_map(super::Link::of).all(|link| link.name() != "take");
        if !stream.stages.is_empty() {
            return self.lacks(
                name.span,
                "a name for an iterator that leaves elements out",
                "count in the loop's body",
            );
        }
        self.uses.mentions.push((item("Progress"), name.span));
        self.enclosed(Mode::Clause, |this| {
            let elements = this.elements(&stream.item, [&stream.start, &stream.end], is_whole, name.span)?;
            let element = elements.as_ref().and_then(|all| this.types.known(&all.ty).element().cloned());
            let ty = Type::Data(item("Progress"), [element.unwrap_or(Type::Exact)].into());
            Ok(Progress { variable: this.declare(Some(name.name), (ty, None), Access::Fixed), elements })
        })
    }

    /// The sequence of the items from `start` up to `end`.
    fn elements(&mut self, of: &Item, [start, end]: [&Expr; 2], is_whole: bool, span: Span) -> Outcome<Option<Expr>> {
        let (function, type_args, args) = match of {
            Item::Element(all) if is_whole => {
                let all = self.again(all);
                return Ok(Some(self.as_slice(all)));
            }
            Item::Element(all) => return Ok(Some(self.part_at(Prim::Window, all, &[start, end]))),
            Item::Counter(_) => ("numbers_from", Vec::new(), vec![start.clone(), end.with(BinaryOp::Sub, start)]),
            Item::Above(first) => ("numbers_from", Vec::new(), vec![first.clone(), end.clone()]),
            Item::Entry { map, keys, has_key } => {
                let types = self.types.known(&map.ty).arguments().into_iter().cloned().collect();
                let keys = if is_whole { keys.clone() } else { self.part_at(Prim::Window, keys, &[start, end]) };
                (if *has_key { "entries_at" } else { "values_at" }, types, vec![map.clone(), keys])
            }
            Item::Reversed(inner, length) if is_whole => {
                let Some(all) = self.elements(inner, [start, length], is_whole, span)? else { return Ok(None) };
                ("backwards", vec![self.element_type(&self.types.known(&all.ty), span)?], vec![all])
            }
            Item::Skipped(inner, count) if let Item::Element(all) = &**inner => {
                let from = count.with(BinaryOp::Le, &all.length()).choose(count, &all.length());
                return Ok(Some(self.part_at(Prim::Window, all, &[&from, &from.with(BinaryOp::Add, end)])));
            }
            _ => return Ok(None),
        };
        // It is loaded only for a program that asks for the elements.
        if self.environment.get_signature(item(function)).is_none() {
            return Ok(None);
        }
        let args = args.iter().map(|arg| self.copied(arg, Some(span))).collect();
        self.call_library((PART, function), type_args, args, span).map(Some)
    }

    pub(super) fn resolve_progress(&mut self, progress: &Progress, counter: Counter, looped: &mut Loop) -> Outcome<()> {
        let (variable, mut lacking) = (progress.variable, None);
        looped.scope.retain(|local| *local != variable);
        let clauses = looped.invariants.iter_mut().map(|clause| &mut clause.expr);
        for code in clauses.chain([&mut looped.body]) {
            let is_it = |operand: &Expr| operand.as_local() == Some(variable);
            code.rewrite(&mut |node| {
                let asked = match &mut node.kind {
                    ExprKind::Loop(inner) => return inner.scope.retain(|local| *local != variable),
                    ExprKind::Hole { scope, .. } => return scope.retain(|local| *local != variable),
                    ExprKind::Field { of, field, .. } if is_it(of) => ["index", "seq"][*field as usize],
                    ExprKind::Call(call) if call.callee.module == item("").module && call.values().any(is_it) => {
                        call.callee.item.as_str().trim_start_matches("Progress::")
                    }
                    _ => return,
                };
                let span = self.span(node);
                let done = self.read(counter.index, span).with(BinaryOp::Sub, &self.read(counter.start, span));
                let formula = match (asked, &progress.elements) {
                    ("index", _) => done,
                    ("seq", Some(all)) => all.clone(),
                    ("history", Some(all)) => all.prim(Prim::Window, &[&Expr::exact(0), &done], all.ty.clone()),
                    _ => return,
                };
                *node = self.copied(&formula, Some(span));
            });
            lacking = lacking.or(code.descendants().find(|node| is_it(node)).map(|node| self.span(node)));
        }
        lacking.map_or(Ok(()), |span| self.lacks(span, "this use of a loop's iterator", "use its `index()`"))
    }
}
