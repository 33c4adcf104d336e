//! The part of a chain that takes the elements one after another, and the loop around it.

use super::Link;
use super::sources::{Item, Stream};
use crate::check::failure::{Outcome, fail};
use crate::check::lower::nodes::SOME;
use crate::check::lower::{Access, Lowerer};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Counter, Ending, Expr, ExprKind, Local, Loop, Place, Type};
use crate::syntax::ast;

#[expect(clippy::large_enum_variant, reason = "a chain has a few stages, so a box would save nothing")]
pub enum Stage<'w> {
    Map(&'w ast::Expr),
    Filter(&'w ast::Expr),
    FilterMap(&'w ast::Expr),
    TakeWhile(&'w ast::Expr),
    SkipWhile(&'w ast::Expr),
    Enumerate,
    Take(Expr),
    Skip(Expr),
    StepBy(Expr),
    /// With the other's length.
    Zip(Item<'w>, Expr),
}

impl Stage<'_> {
    /// Whether what it does to an element is the same wherever that stands.
    pub fn is_reversible(&self) -> bool {
        matches!(self, Stage::Map(_) | Stage::Filter(_) | Stage::FilterMap(_))
    }

    pub fn changes_elements(&self) -> bool {
        matches!(self, Stage::Map(_) | Stage::FilterMap(_) | Stage::Enumerate | Stage::Zip(..))
    }
}

/// One turn of the loop, so far.
pub struct Turn {
    pub statements: Vec<Expr>,
    /// It can be repeated.
    pub element: Expr,
    /// How many elements came this far before it, unless that still has to be counted.
    position: Option<Expr>,
    pub span: Span,
}

impl Lowerer<'_> {
    pub(super) fn staged<'w>(
        &mut self,
        mut stream: Stream<'w>,
        link: Link<'w>,
        lets: &mut Vec<Expr>,
    ) -> Outcome<Stream<'w>> {
        stream.stages.push(match (link.name(), link.args) {
            ("map", [function]) => Stage::Map(function),
            ("filter", [function]) => Stage::Filter(function),
            ("filter_map", [function]) => Stage::FilterMap(function),
            ("take_while", [function]) => Stage::TakeWhile(function),
            ("skip_while", [function]) => Stage::SkipWhile(function),
            ("take", [count]) => Stage::Take(self.amount(count, lets)?),
            ("skip", [count]) => Stage::Skip(self.amount(count, lets)?),
            ("step_by", [step]) => {
                // A step of zero is a fault even if no element comes.
                let (step, zero) = (self.amount(step, lets)?, self.number(0, &Type::U64, link.span));
                self.on_counts(BinaryOp::Rem, &zero, &step, lets);
                Stage::StepBy(step)
            }
            _ => Stage::Enumerate,
        });
        Ok(stream)
    }

    /// Brings the element at `index` through the stages. What they count with is bound among `lets`.
    pub(super) fn turn(&mut self, stream: &Stream, index: Local, span: Span, lets: &mut Vec<Expr>) -> Outcome<Turn> {
        let (at, mut statements) = (self.read(index, span), Vec::new());
        let element = self.item_at(&stream.item, &at, &mut statements)?;
        let mut turn = Turn { statements, element, position: Some(at), span };
        stream.stages.iter().try_for_each(|stage| self.through(stage, &mut turn, lets)).map(|()| turn)
    }

    fn through(&mut self, stage: &Stage, turn: &mut Turn, lets: &mut Vec<Expr>) -> Outcome<()> {
        let span = turn.span;
        match stage {
            Stage::Map(function) | Stage::FilterMap(function) => {
                let element = self.again(&turn.element);
                let mapped = self.inlined(function, vec![element], None)?;
                turn.element = self.hold(mapped, &mut turn.statements);
                if matches!(stage, Stage::FilterMap(_)) {
                    self.require_option(&turn.element)?;
                    let [tested, held] = [(); 2].map(|()| self.again(&turn.element));
                    let is_some = self.node(ExprKind::Is(tested.into(), SOME), Type::Bool, span);
                    self.unless(is_some, ExprKind::Continue, turn);
                    turn.element = self.field(held, SOME, 0, span);
                }
            }
            Stage::Filter(function) | Stage::TakeWhile(function) => {
                let holds = self.holds_of(function, turn)?;
                self.unless(
                    holds,
                    if matches!(stage, Stage::Filter(_)) { ExprKind::Continue } else { ExprKind::Break },
                    turn,
                );
            }
            Stage::SkipWhile(function) => {
                let not_yet = self.truth(false, span);
                let has_begun = self.accumulator(not_yet, lets);
                let (skips, begun) = (self.holds_of(function, turn)?, self.read(has_begun, span));
                let begins = self.node(ExprKind::Not(skips.into()), Type::Bool, span);
                let (passes, now) = (self.test(BinaryOp::Or, begun, begins, span), self.truth(true, span));
                self.unless(passes, ExprKind::Continue, turn);
                turn.statements.push(self.store(has_begun, now));
            }
            Stage::Enumerate => {
                let position = self.position_in(turn, lets);
                let (index, element) = (self.index_of(&position, &mut turn.statements), self.again(&turn.element));
                turn.element = self.pair(index, element);
            }
            Stage::Take(count) => {
                // Nothing is pulled once there are enough.
                let taken = self.tally(turn, lets).0;
                let (taken, stop, go_on) =
                    (self.read(taken, span), self.node(ExprKind::Break, Type::unit(), span), self.unit(span));
                let is_done = self.compared(BinaryOp::Ge, &taken, count);
                turn.statements.insert(0, self.choice(is_done, stop, go_on, span));
            }
            Stage::Skip(count) => {
                let position = self.position_in(turn, lets);
                let is_past = self.compared(BinaryOp::Ge, &position, count);
                self.unless(is_past, ExprKind::Continue, turn);
            }
            Stage::StepBy(step) => {
                let (position, zero) = (self.position_in(turn, lets), self.number(0, &Type::U64, span));
                let rest = self.on_counts(BinaryOp::Rem, &position, step, &mut turn.statements);
                let is_on = self.compared(BinaryOp::Eq, &rest, &zero);
                self.unless(is_on, ExprKind::Continue, turn);
            }
            Stage::Zip(other, length) => {
                let position = self.position_in(turn, lets);
                let has_more = self.compared(BinaryOp::Lt, &position, length);
                self.unless(has_more, ExprKind::Break, turn);
                let (first, second) =
                    (self.again(&turn.element), self.item_at(other, &position, &mut turn.statements)?);
                turn.element = self.pair(first, second);
            }
        }
        Ok(())
    }

    /// A predicate, of the turn's element.
    pub(super) fn holds_of(&mut self, predicate: &ast::Expr, turn: &Turn) -> Outcome<Expr> {
        let element = self.again(&turn.element);
        self.inlined_test(predicate, vec![element])
    }

    pub(super) fn unless(&mut self, condition: Expr, jump: ExprKind, turn: &mut Turn) {
        turn.position.take_if(|_| jump == ExprKind::Continue);
        let (go_on, jump) = (self.unit(turn.span), self.node(jump, Type::unit(), turn.span));
        turn.statements.push(self.choice(condition, go_on, jump, turn.span));
    }

    /// A variable that the loop changes.
    pub(super) fn accumulator(&mut self, first: Expr, lets: &mut Vec<Expr>) -> Local {
        let span = self.span(&first);
        let (local, bound) = self.bind(None, first, Access::Assignable, span);
        lets.push(bound);
        local
    }

    pub(super) fn store(&mut self, root: Local, value: Expr) -> Expr {
        let span = self.span(&value);
        self.node(ExprKind::Assign(Place { root, steps: Vec::new() }, value.into()), Type::unit(), span)
    }

    /// Counts the elements that come this far. Gives the variable, and what it was before this one.
    pub(super) fn tally(&mut self, turn: &mut Turn, lets: &mut Vec<Expr>) -> (Local, Expr) {
        let [zero, one] = [0, 1].map(|number| self.number(number, &self.size_type(), turn.span));
        let count = self.accumulator(zero, lets);
        let [before, again] = [(); 2].map(|()| self.read(count, turn.span));
        let (before, more) =
            (self.hold(before, &mut turn.statements), self.binary(BinaryOp::Add, again, one, Type::U64, turn.span));
        turn.statements.push(self.store(count, more));
        (count, before)
    }

    /// Of a stream whose indexes count from zero.
    pub(super) fn position_in(&mut self, turn: &mut Turn, lets: &mut Vec<Expr>) -> Expr {
        let position = turn.position.take().unwrap_or_else(|| self.tally(turn, lets).1);
        turn.position.insert(position).clone()
    }

    /// Adds the loop over `stream` to `lets`. Each turn ends with what `finish` adds to it.
    pub(super) fn drive<T>(
        &mut self,
        stream: &Stream,
        span: Span,
        lets: &mut Vec<Expr>,
        finish: impl FnOnce(&mut Self, &mut Turn, &mut Vec<Expr>) -> Outcome<T>,
    ) -> Outcome<T> {
        let [start, end, index] = [&stream.start, &stream.end, &stream.start].map(|bound| {
            let value = self.again(bound);
            let (local, bound) = self.bind(None, value, Access::Fixed, span);
            lets.push(bound);
            local
        });
        let Some(number) = u16::try_from(index.0).ok().and_then(|own| own.checked_add(Loop::FIRST_OF_CHAINS)) else {
            return fail(Code::Limit, span, "this function has too many variables");
        };
        let mut turn = self.turn(stream, index, span, lets)?;
        let made = finish(self, &mut turn, lets)?;
        let ([now, last], unit) = ([index, end].map(|local| self.read(local, span)), self.unit(span));
        let (condition, body) = (self.test(BinaryOp::Lt, now, last, span), self.after(turn.statements, unit, span));
        let ending = Ending::Counter(Counter { index, start, end });
        let looped = Loop { number, invariants: Vec::new(), ending, condition, body, scope: Vec::new() };
        lets.push(self.node(ExprKind::Loop(looped.into()), Type::unit(), span));
        Ok(made)
    }
}
