//! The four kinds of loop, as the IR's one.

use super::blocks::Wanted;
use super::labels::Construct;
use super::{Access, Lowerer};
use crate::check::failure::{Outcome, advise, fail};
use crate::diagnostic::{Code, Span};
use crate::ir::Marks;
use crate::ir::{BinaryOp, Counter, Ending, Expr, ExprKind, Loop, Prim, Type};
use crate::syntax::ast::{self, LoopKind};

/// Whether it was written as `loop`.
pub fn is_forever(looped: &Loop) -> bool {
    matches!(looped.condition.kind, ExprKind::Bool(true)) && !looped.condition.written
}

/// What a `for` walks: `xs`, `xs.iter()`, or either with `.enumerate()`, which gives true.
fn walked(sequence: &ast::Expr) -> (&ast::Expr, bool) {
    match &sequence.kind {
        ast::ExprKind::MethodCall { receiver, method, args } if args.is_empty() => match method.name.as_str() {
            "iter" | "into_iter" | "bytes" | "copied" | "cloned" => walked(receiver),
            "enumerate" => (walked(receiver).0, true),
            _ => (sequence, false),
        },
        _ => (sequence, false),
    }
}

impl Lowerer<'_> {
    pub(super) fn looped(
        &mut self,
        written: &ast::Loop,
        label: Option<ustr::Ustr>,
        want: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        self.require_statements(written.head, "a loop")?;
        self.refuse_loop_in_proof(written.head)?;
        let number = self.next_loop(span)?;
        let construct = if written.kind == LoopKind::Forever { Construct::Forever } else { Construct::Conditional };
        self.leavable((label, construct), want, span, |this, lets| match &written.kind {
            LoopKind::Forever | LoopKind::While(_) => this.conditional_loop(written, number),
            LoopKind::For { variable, lo, hi, inclusive } => {
                this.counting_loop(written, number, *variable, [lo, hi], *inclusive, lets)
            }
            LoopKind::ForEach { pattern, sequence } => {
                match this.lending_loop((written, number), pattern, sequence, lets)? {
                    Some(looped) => Ok(looped),
                    None => this.walking_loop(written, number, pattern, sequence, lets),
                }
            }
        })
    }

    pub(super) fn next_loop(&mut self, span: Span) -> Outcome<u16> {
        let Some(number) = self.loop_count.checked_add(1).filter(|number| *number < Loop::FIRST_OF_CHAINS) else {
            return fail(Code::Limit, span, "this function has too many loops");
        };
        self.loop_count = number;
        Ok(number)
    }

    /// The loop's clauses, with nothing to test or run yet.
    fn head(&mut self, written: &ast::Loop, number: u16) -> Outcome<Loop> {
        let (scope, invariants) = (self.visible(), self.clauses(&written.invariants)?);
        let ending = match written.measure.as_ref().map(|clause| self.measure(clause)).transpose()?.flatten() {
            _ if self.may_diverge && self.in_code() => Ending::Diverges,
            Some(measure) => Ending::Measure(measure),
            None => Ending::Unstated,
        };
        let (condition, body) = (self.truth(true, written.head), self.unit(written.body.span));
        Ok(Loop { number, invariants, ending, condition, body, scope })
    }

    pub(super) fn body(&mut self, body: &ast::Block) -> Outcome<Expr> {
        self.inside_loop(|this| this.block(body, Wanted::Dropped))
    }

    fn conditional_loop(&mut self, written: &ast::Loop, number: u16) -> Outcome<Loop> {
        let mut looped = self.head(written, number)?;
        let outer = std::mem::replace(&mut self.in_loop, false);
        match &written.kind {
            LoopKind::While(ast::Condition::Let { pattern, value }) => {
                let mut lets = Vec::new();
                let (test, body) = self.when_matching(pattern, value, &mut lets, |this| this.body(&written.body))?;
                let leave = self.node(ExprKind::Break, Type::unit(), written.head);
                let turn = self.choice(test, body, leave, written.body.span);
                looped.body = self.after(lets, turn, written.body.span);
            }
            LoopKind::While(ast::Condition::Bool(test)) if super::conditions::binds(test) => {
                looped.body =
                    self.guarded(test, &mut |this| this.body(&written.body), &ExprKind::Break, written.head)?;
            }
            kind => {
                if let LoopKind::While(ast::Condition::Bool(test)) = kind {
                    looped.condition = self.condition(test)?;
                }
                looped.body = self.body(&written.body)?;
            }
        }
        self.in_loop = outer;
        Ok(looped)
    }

    /// A loop whose index runs from `start` up to `end`.
    pub(super) fn counted(
        &mut self,
        (written, number): (&ast::Loop, u16),
        index: Option<ast::Ident>,
        [start, end]: [Expr; 2],
        lets: &mut Vec<Expr>,
    ) -> Outcome<(Loop, Counter)> {
        let span = written.head;
        let [(start, first), (end, second)] = [start, end].map(|bound| self.bind(None, bound, Access::Fixed, span));
        let from = self.read(start, span);
        let (index, third) =
            self.bind(index.map(|index| index.name).filter(|name| *name != "_"), from, Access::Fixed, span);
        lets.extend([first, second, third]);
        let (mut looped, counter) = (self.head(written, number)?, Counter { index, start, end });
        let [now, last] = [index, end].map(|local| self.read(local, span));
        (looped.ending, looped.condition) = (Ending::Counter(counter), self.test(BinaryOp::Lt, now, last, span));
        Ok((looped, counter))
    }

    fn counting_loop(
        &mut self,
        written: &ast::Loop,
        number: u16,
        variable: ast::Ident,
        [lo, hi]: [&ast::Expr; 2],
        inclusive: bool,
        lets: &mut Vec<Expr>,
    ) -> Outcome<Loop> {
        let mut marks = Marks::default();
        let (start, end) = if super::expression::is_plain_number(lo) {
            let end = self.content(hi, &mut marks)?;
            (self.beside(lo, Some(&end.ty), &mut marks)?, end)
        } else {
            let start = self.content(lo, &mut marks)?;
            let end = self.beside(hi, Some(&start.ty), &mut marks)?;
            (start, end)
        };
        if let Some(mark) = marks.names().next().filter(|_| self.in_code()) {
            return fail(Code::Type, written.head, format!("a `{mark}` value cannot decide how often a loop runs"));
        }
        self.require_integer(&start, "`for`")?;
        let (ty, mut end) = (self.computed(&start.ty), self.coerce(end, &start.ty)?);
        let (mut start, span) = (start, written.head);
        // One past an inclusive end may not fit the type, so such a loop counts exactly.
        let narrowed = if let (true, Type::Int(int)) = (inclusive, &ty) { Some(*int) } else { None };
        if inclusive {
            let [zero, one] = [0, 1].map(|step| self.number(step, &Type::Exact, span));
            start = self.binary(BinaryOp::Add, start, zero, Type::Exact, span);
            end = self.binary(BinaryOp::Add, end, one, Type::Exact, span);
        }
        let (mut looped, counter) = self.counted((written, number), Some(variable), [start, end], lets)?;
        let mut turn = Vec::new();
        if inclusive && self.in_code() {
            let index = self.read(counter.index, variable.span);
            let kind = narrowed.map_or(ExprKind::Arbitrary, |int| ExprKind::Cast(index.into(), int));
            let value = self.node(kind, ty, variable.span);
            turn.push(self.bind(Some(variable.name), value, Access::Fixed, variable.span).1);
        }
        let body = self.body(&written.body)?;
        looped.body = self.after(turn, body, written.body.span);
        Ok(looped)
    }

    fn walking_loop(
        &mut self,
        written: &ast::Loop,
        number: u16,
        pattern: &ast::Pattern,
        sequence: &ast::Expr,
        lets: &mut Vec<Expr>,
    ) -> Outcome<Loop> {
        let (chain, whole_pattern) = (sequence, pattern);
        let ((sequence, is_numbered), span) = (walked(sequence), written.head);
        if self.is_chain(sequence) || written.progress.is_some() {
            return self.chained_loop((written, number), pattern, chain, lets);
        }
        let (index, pattern) = match &pattern.kind {
            _ if !is_numbered => (None, pattern),
            ast::PatternKind::Tuple(parts)
                if let [ast::Pattern { kind: ast::PatternKind::Binding { name, .. }, .. }, element] = &parts[..] =>
            {
                (Some(*name), element)
            }
            _ => {
                return advise(Code::Type, pattern.span, "`enumerate` gives an index and an element", "write `(i, x)`");
            }
        };
        let whole = self.expr(sequence, None)?;
        if super::chains::is_keyed(&self.types.known(&whole.ty)) {
            self.receiver = Some((sequence.span, whole));
            return self.chained_loop((written, number), whole_pattern, chain, lets);
        }
        let mut whole = self.plain(whole, "looped over")?;
        let Some(element) = self.needed_type(&whole)?.element().cloned() else {
            let message = format!("`for` cannot loop over {}", self.describe(&whole.ty));
            return advise(Code::Type, sequence.span, message, "give it a range, a slice, a `Vec` or a `String`");
        };
        if !whole.as_local().is_some_and(|local| self.usages[local.index()].access == Access::Fixed) {
            whole = self.hold(whole, lets);
        }
        let again = self.again(&whole);
        let bounds = [self.number(0, &self.size_type(), span), self.length(again, span)];
        let (mut looped, counter) = self.counted((written, number), index, bounds, lets)?;
        let (at, mut turn) = (self.read(counter.index, span), Vec::new());
        let current = self.prim(Prim::Element, vec![whole, at], element, pattern.span);
        self.destructure(pattern, current, &mut turn)?;
        let body = self.body(&written.body)?;
        looped.body = self.after(turn, body, written.body.span);
        Ok(looped)
    }
}
