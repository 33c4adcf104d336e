//! A `for` over a chain. In its invariants, a number that the pattern names is the one that comes next.

use super::sources::Item;
use crate::check::failure::Outcome;
use crate::check::lower::{Access, Lowerer};
use crate::ir::{BinaryOp, Expr, Loop, Type};
use crate::syntax::ast::{self, PatternKind};

/// The numbers that `pattern` names in the element at `at`, each as a formula.
fn numbers(item: &Item, pattern: &ast::Pattern, at: &Expr) -> Vec<(ast::Ident, Expr)> {
    let counter = Item::Counter(Type::U64);
    match (item, &pattern.kind) {
        (_, PatternKind::Ref(inner)) => numbers(item, inner, at),
        (Item::Counter(_), PatternKind::Binding { name, .. }) => vec![(*name, at.clone())],
        (Item::Above(first) | Item::Endless(first), _) => numbers(&counter, pattern, &first.with(BinaryOp::Add, at)),
        (Item::Reversed(inner, length), _) => numbers(inner, pattern, &length.with(BinaryOp::Sub, at).plus(-1)),
        (Item::Skipped(inner, count), _) => numbers(inner, pattern, &at.with(BinaryOp::Add, count)),
        (Item::Stepped(inner, step), _) => numbers(inner, pattern, &at.with(BinaryOp::Mul, step)),
        (Item::Numbered(inner), PatternKind::Tuple(parts)) if parts.len() == 2 => {
            [numbers(&counter, &parts[0], at), numbers(inner, &parts[1], at)].concat()
        }
        (Item::Zipped(both), PatternKind::Tuple(parts)) if parts.len() == 2 => {
            both.iter().zip(parts).flat_map(|(item, part)| numbers(item, part, at)).collect()
        }
        _ => Vec::new(),
    }
}

impl Lowerer<'_> {
    pub(in crate::check::lower) fn chained_loop(
        &mut self,
        (written, number): (&ast::Loop, u16),
        pattern: &ast::Pattern,
        sequence: &ast::Expr,
        lets: &mut Vec<Expr>,
    ) -> Outcome<Loop> {
        let (stream, span) = (self.stream(sequence, lets)?, written.head);
        if !self.in_code() && !stream.stages.is_empty() {
            return self.lacks(sequence.span, "a loop of a proof over this chain", "test in the loop's body");
        }
        // The counter is made with the invariants, so until then the formulas have a stand-in for it.
        let stand_in = self.declare(None, (stream.start.ty.clone(), None), Access::Fixed);
        let at = self.read(stand_in, span);
        let mut named = numbers(&stream.item, pattern, &at);
        named.retain(|_| !stream.stages.iter().any(|stage| stage.changes_elements()));
        let counter = named.iter().position(|(_, formula)| *formula == at).map(|position| named.remove(position).0);
        let locals: Vec<_> = self.enclosed(crate::check::lower::Mode::Clause, |this| {
            named.iter().map(|(name, _)| this.declare(Some(name.name), (Type::Exact, None), Access::Fixed)).collect()
        });
        let progress = written.progress.map(|name| self.declare_progress(name, sequence, &stream)).transpose()?;
        let bounds = [self.again(&stream.start), self.again(&stream.end)];
        let (mut looped, counter) = self.counted((written, number), counter, bounds, lets)?;
        looped.scope.retain(|local| !locals.contains(local));
        self.scope.retain(|(_, local)| !locals.contains(local));
        for clause in &mut looped.invariants {
            clause.expr.rewrite(&mut |node| {
                if let Some(position) = locals.iter().position(|local| node.as_local() == Some(*local)) {
                    let span = self.span(node);
                    *node = self.copied(&named[position].1, Some(span));
                    node.rewrite(&mut |part| {
                        if part.as_local() == Some(stand_in) {
                            *part = self.read(counter.index, span);
                        }
                    });
                }
            });
        }
        // A closure of the chain does not see the pattern's names.
        self.scope.retain(|(_, local)| *local != counter.index);
        let mut turn = self.turn(&stream, counter.index, span, lets)?;
        self.bind_parts(pattern, turn.element, &mut turn.statements)?;
        let body = self.body(&written.body)?;
        looped.body = self.after(turn.statements, body, written.body.span);
        progress.iter().try_for_each(|progress| self.resolve_progress(progress, counter, &mut looped))?;
        Ok(looped)
    }
}
