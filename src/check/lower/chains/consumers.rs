//! The methods that end a chain with a value.

use super::sources::Stream;
use super::stages::{Stage, Turn};
use super::{CONSUMERS, Link};
use crate::check::failure::{Outcome, advise, fail};
use crate::check::lower::nodes::{NONE, SOME, as_written, option_of};
use crate::check::lower::places::Use;
use crate::check::lower::{Access, Lowerer};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Domain, Expr, ExprKind, Local, Name, Place, Prim, Quantifier, Type};
use crate::syntax::ast;

/// The last variant of `Ordering`.
const GREATER: u32 = 2;

impl Lowerer<'_> {
    pub(in crate::check::lower) fn consumed(&mut self, link: Link, want: Option<&Type>) -> Outcome<Expr> {
        if !link.is_among(CONSUMERS) {
            return self.unfinished(link);
        }
        let (mut lets, name, span) = (Vec::new(), link.name(), link.span);
        if self.is_stored(link.receiver) && super::stored::PARTIAL.contains(&name) {
            let what = format!("`{name}` on an iterator in a variable");
            return self.lacks(link.method.span, what, "call it on the chain itself, or loop with `next`");
        }
        let mut stream = self.stream(link.receiver, &mut lets)?;
        if !self.in_code() {
            let claim = self.quantified(&stream, link)?;
            return Ok(self.after(lets, claim, span));
        }
        let is_plain = stream.stages.is_empty() && !stream.acts;
        if ["position", "rposition", "nth"].contains(&name) || name == "count" && is_plain {
            stream = self.zero_based(stream, &mut lets);
        }
        let value = match name {
            "count" if is_plain => self.index_of(&stream.end, &mut lets),
            "nth" => {
                let skipped = self.adapted(stream, Link { method: named("skip", link), ..link }, &mut lets)?;
                self.searched(&skipped, link, &mut lets)?
            }
            "last" if is_plain => {
                let backwards = self.reversed(stream, span, &mut lets)?;
                self.searched(&backwards, link, &mut lets)?
            }
            "rposition" if stream.stages.is_empty() => {
                let numbered = self.adapted(stream, Link { method: named("enumerate", link), ..link }, &mut lets)?;
                let backwards = self.reversed(numbered, span, &mut lets)?;
                self.searched(&backwards, link, &mut lets)?
            }
            "rposition" => return self.lacks(span, "`rposition` after a filter", "`collect` the elements first"),
            "all" | "any" | "find" | "find_map" | "position" | "next" => self.searched(&stream, link, &mut lets)?,
            "last" | "min" | "max" | "min_by_key" | "max_by_key" | "min_by" | "max_by" => {
                self.selected(&stream, link, &mut lets)?
            }
            "collect" => self.collected(&stream, want, span, &mut lets)?,
            _ => self.accumulated(&stream, link, want, &mut lets)?,
        };
        Ok(self.after(lets, value, span))
    }

    /// In a contract, `all` and `any` are quantifiers.
    fn quantified(&mut self, stream: &Stream, link: Link) -> Outcome<Expr> {
        let (span, mut lets) = (link.span, Vec::new());
        let is_pointwise = stream.stages.iter().all(|stage| matches!(stage, Stage::Map(_) | Stage::Filter(_)));
        let (quantifier, joins) = match link.name() {
            "all" if is_pointwise => (Quantifier::Forall, BinaryOp::Implies),
            "any" if is_pointwise => (Quantifier::Exists, BinaryOp::And),
            _ => {
                let help = "a contract has `all` and `any`, after `map` and `filter`; write a `spec fn` for the rest";
                return advise(Code::Contract, span, "this chain is code, so it cannot be used here", help);
            }
        };
        let variable = self.declare(None, (Type::Exact, None), Access::Fixed);
        let at = self.read(variable, span);
        let (mut element, mut guards) = (self.item_at(&stream.item, &at, &mut lets)?, Vec::new());
        for stage in &stream.stages {
            let again = self.again(&element);
            match stage {
                Stage::Filter(test) => guards.push((std::mem::take(&mut lets), self.inlined_test(test, vec![again])?)),
                Stage::Map(function) => {
                    let mapped = self.inlined(function, vec![again], None)?;
                    element = self.hold(mapped, &mut lets);
                }
                _ => unreachable!("the stages are pointwise"),
            }
        }
        let claim = self.inlined_test(&link.args[0], vec![element])?;
        let mut body = self.after(lets, claim, span);
        for (lets, guard) in guards.into_iter().rev() {
            let guarded = self.test(joins, guard, body, span);
            body = self.after(lets, guarded, span);
        }
        let domain = Domain::Range(self.again(&stream.start).into(), self.again(&stream.end).into());
        Ok(self.node(ExprKind::Quantify { quantifier, variable, domain, body: body.into() }, Type::Bool, span))
    }

    /// Those that stop at the first element that they are looking for.
    fn searched(&mut self, stream: &Stream, link: Link, lets: &mut Vec<Expr>) -> Outcome<Expr> {
        let (name, span) = (link.name(), link.span);
        let found = self.drive(stream, span, lets, |this, turn, lets| {
            let element = this.again(&turn.element);
            let (is_it, found) = match name {
                "any" => (this.holds_of(&link.args[0], turn)?, this.truth(true, span)),
                "all" => {
                    let holds = this.holds_of(&link.args[0], turn)?;
                    (this.node(ExprKind::Not(holds.into()), Type::Bool, span), this.truth(false, span))
                }
                "find" => (this.holds_of(&link.args[0], turn)?, this.some(element, span)),
                "position" => {
                    let position = this.position_in(turn, lets);
                    let index = this.index_of(&position, &mut turn.statements);
                    (this.holds_of(&link.args[0], turn)?, this.some(index, span))
                }
                "rposition" => {
                    let [index, element] = this.halves(element);
                    (this.inlined_test(&link.args[0], vec![element])?, this.some(index, span))
                }
                "find_map" => {
                    let mapped = this.inlined(&link.args[0], vec![element], None)?;
                    this.require_option(&mapped)?;
                    let mapped = this.hold(mapped, &mut turn.statements);
                    let tested = this.again(&mapped);
                    (this.node(ExprKind::Is(tested.into(), SOME), Type::Bool, span), mapped)
                }
                _ => (this.truth(true, span), this.some(element, span)),
            };
            let otherwise = match found.kind {
                ExprKind::Bool(answer) => this.truth(!answer, span),
                _ => this.node(ExprKind::Construct(NONE, Vec::new()), found.ty.clone(), span),
            };
            let result = this.accumulator(otherwise, lets);
            let (stored, stop) = (this.store(result, found), this.node(ExprKind::Break, Type::unit(), span));
            let (stops, goes_on) = (this.after(vec![stored], stop, span), this.unit(span));
            turn.statements.push(this.choice(is_it, stops, goes_on, span));
            Ok(result)
        })?;
        Ok(self.read(found, span))
    }

    fn halves(&mut self, pair: Expr) -> [Expr; 2] {
        let ExprKind::Construct(_, parts) = pair.kind else { unreachable!("it is written out") };
        parts.try_into().expect("it is a pair")
    }

    /// Those that keep one element: the first of the least, or the last of the greatest or of all.
    fn selected(&mut self, stream: &Stream, link: Link, lets: &mut Vec<Expr>) -> Outcome<Expr> {
        let (name, span) = (link.name(), link.span);
        let has_key = name.ends_with("_key");
        let best = self.drive(stream, span, lets, |this, turn, lets| {
            let [element, mut key] = [(); 2].map(|()| this.again(&turn.element));
            let kept = match link.args {
                [function] if has_key => {
                    let computed = this.inlined(function, vec![key], None)?;
                    key = this.hold(computed, &mut turn.statements);
                    let again = this.again(&key);
                    this.pair(again, element)
                }
                _ => element,
            };
            let kept = this.some(kept, span);
            let none = this.node(ExprKind::Construct(NONE, Vec::new()), kept.ty.clone(), span);
            let best = this.accumulator(none, lets);
            let mut stored = this.store(best, kept);
            if name != "last" {
                let [tested, held] = [(); 2].map(|()| this.read(best, span));
                let mut rival = this.field(held, SOME, 0, span);
                if has_key {
                    rival = this.field(rival, 0, 0, span);
                }
                let wins = match (name.starts_with("min"), link.args) {
                    (is_min, [compare]) if !has_key => {
                        let order = this.inlined(compare, vec![rival, key], None)?;
                        if !matches!(this.needed_type(&order)?, Type::Data(name, _) if name.item == "Ordering" && name.module.starts_with("std/")) {
                            return fail(Code::Type, compare.span, "this must give an `Ordering`");
                        }
                        let is_less = this.node(ExprKind::Is(order.into(), GREATER), Type::Bool, span);
                        if is_min { is_less } else { this.node(ExprKind::Not(is_less.into()), Type::Bool, span) }
                    }
                    (is_min, _) => this.apply(if is_min { BinaryOp::Lt } else { BinaryOp::Ge }, key, rival, span)?,
                };
                let is_first = this.node(ExprKind::Is(tested.into(), NONE), Type::Bool, span);
                let (replaces, stays) =
                    (this.test(BinaryOp::Or, is_first, Expr { written: false, ..wins }, span), this.unit(span));
                stored = this.choice(replaces, stored, stays, span);
            }
            turn.statements.push(stored);
            Ok(best)
        })?;
        let [best, again] = [(); 2].map(|()| self.read(best, span));
        if !has_key {
            return Ok(best);
        }
        let (is_some, both) =
            (self.node(ExprKind::Is(best.into(), SOME), Type::Bool, span), self.field(again, SOME, 0, span));
        let element = self.field(both, 0, 1, span);
        Ok(self.optional(is_some, element, span))
    }

    fn accumulated(&mut self, stream: &Stream, link: Link, want: Option<&Type>, lets: &mut Vec<Expr>) -> Outcome<Expr> {
        let (name, span) = (link.name(), link.span);
        let first = if name == "fold" { Some(self.expr(&link.args[0], want)?) } else { None };
        let first = first.map(|first| self.accumulator(first, lets));
        let total = self.drive(stream, span, lets, |this, turn, lets| {
            let element = this.again(&turn.element);
            let (total, next) = match first {
                Some(total) => {
                    let so_far = this.read(total, span);
                    let ty = so_far.ty.clone();
                    (total, this.inlined(&link.args[1], vec![so_far, element], Some(&ty))?)
                }
                None if name == "count" => return Ok(Some(this.tally(turn, lets).0)),
                None if name == "for_each" => {
                    turn.statements.push(this.inlined(&link.args[0], vec![element], Some(&Type::unit()))?);
                    return Ok(None);
                }
                None => {
                    let (op, neutral) = if name == "sum" { (BinaryOp::Add, 0) } else { (BinaryOp::Mul, 1) };
                    let neutral = if this.types.known(&element.ty) == Type::Float {
                        Expr { written: false, ..this.float(if name == "sum" { -0.0 } else { 1.0 }, span) }
                    } else {
                        this.require_integer(&element, &format!("`{name}`"))?;
                        this.number(neutral, &element.ty, span)
                    };
                    let total = this.accumulator(neutral, lets);
                    let so_far = this.read(total, span);
                    (total, Expr { written: false, ..this.apply(op, so_far, element, span)? })
                }
            };
            turn.statements.push(this.store(total, next));
            Ok(Some(total))
        })?;
        Ok(match total {
            Some(total) => as_written(self.read(total, span)),
            None => self.unit(span),
        })
    }

    /// Into the collection that is wanted, and else a `Vec`. An `Option` or a `Result` of one stops at the first failure.
    pub(super) fn collected(
        &mut self,
        stream: &Stream,
        want: Option<&Type>,
        span: Span,
        lets: &mut Vec<Expr>,
    ) -> Outcome<Expr> {
        let want = want.map(|want| self.types.known(want));
        let (success, inner) = match &want {
            Some(Type::Data(name, args)) if *name == Name::prelude("Option") => (Some(SOME), Some(&args[0])),
            Some(Type::Data(name, args)) if *name == Name::prelude("Result") => (Some(0), Some(&args[0])),
            other => (None, other.as_ref()),
        };
        let (all, failure) = self.drive(stream, span, lets, |this, turn, lets| {
            let wrapper = success.zip(want.as_ref());
            let failure = wrapper.map(|(success, want)| this.until_failure(turn, success, want, lets)).transpose()?;
            Ok((this.gathered(turn, inner, lets)?, failure))
        })?;
        let mut all = self.read(all, span);
        if let Some(set) = inner.filter(|ty| ty.is_set()) {
            all = self.node(ExprKind::Construct(0, vec![all]), set.clone(), span);
        }
        let (Some(failure), Some(success), Some(want)) = (failure, success, &want) else { return Ok(all) };
        let all = self.coerce(all, want.arguments()[0])?;
        let [tested, held] = [(); 2].map(|()| self.read(failure, span));
        let (has_failed, failed) =
            (self.node(ExprKind::Is(tested.into(), SOME), Type::Bool, span), self.field(held, SOME, 0, span));
        let whole = self.node(ExprKind::Construct(success, vec![all]), want.clone(), span);
        Ok(self.choice(has_failed, failed, whole, span))
    }

    /// `receiver.retain(test)`, which collects what passes.
    pub(in crate::check::lower) fn retained(
        &mut self,
        receiver: &ast::Expr,
        test: &ast::Expr,
        span: Span,
    ) -> Outcome<Expr> {
        let (mut target, mut lets) = (self.place(receiver, Use::Replace)?, Vec::new());
        target.indexes().into_iter().for_each(|index| self.fix(index, &mut lets));
        let (ty, whole) = (self.types.known(&target.ty), self.read_place(&target.place, receiver.span));
        let stream = self.walk_over(whole, None, &mut lets)?;
        let kept = self.drive(&stream, span, &mut lets, |this, turn, lets| {
            let element = this.again(&turn.element);
            let arguments = if matches!(ty, Type::Map(..)) { this.halves(element).into() } else { vec![element] };
            let passes = this.inlined_test(test, arguments)?;
            this.unless(passes, ExprKind::Continue, turn);
            this.gathered(turn, Some(&ty), lets)
        })?;
        let mut kept = self.read(kept, span);
        if ty.is_set() {
            kept = self.node(ExprKind::Construct(0, vec![kept]), ty, span);
        }
        let stored = self.written(ExprKind::Assign(target.place, kept.into()), Type::unit(), span);
        Ok(self.after(lets, stored, span))
    }

    /// Leaves the content of a success as the element. Gives the variable that keeps the first failure as a `want`.
    fn until_failure(&mut self, turn: &mut Turn, success: u32, want: &Type, lets: &mut Vec<Expr>) -> Outcome<Local> {
        let (span, ty) = (turn.span, self.needed_type(&turn.element)?);
        if !ty.has_head_of(want) || success == 0 && !self.unify(ty.arguments()[1], want.arguments()[1]) {
            return fail(
                Code::Type,
                span,
                format!("{} cannot be collected into {}", self.describe(&ty), self.describe(want)),
            );
        }
        let [tested, held, failed] = [(); 3].map(|()| self.again(&turn.element));
        let reason = Vec::from_iter((success == 0).then(|| self.field(failed, 1, 0, span)));
        let failed = self.node(ExprKind::Construct(1 - success, reason), want.clone(), span);
        let none = self.node(ExprKind::Construct(NONE, Vec::new()), option_of(want.clone()), span);
        let (failure, failed) = (self.accumulator(none, lets), self.some(failed, span));
        let (stored, stop) = (self.store(failure, failed), self.node(ExprKind::Break, Type::unit(), span));
        let (stops, goes_on) = (self.after(vec![stored], stop, span), self.unit(span));
        let succeeds = self.node(ExprKind::Is(tested.into(), success), Type::Bool, span);
        turn.statements.push(self.choice(succeeds, goes_on, stops, span));
        turn.element = self.field(held, success, 0, span);
        Ok(failure)
    }

    /// Adds the turn's element to a new collection, which for a set is its map.
    fn gathered(&mut self, turn: &mut Turn, want: Option<&Type>, lets: &mut Vec<Expr>) -> Outcome<Local> {
        let (span, element) = (turn.span, self.again(&turn.element));
        let (prim, operands, ty) = match want {
            Some(set) if set.is_set() => {
                let (member, nothing) = (self.coerce(element, set.arguments()[0])?, self.unit(span));
                (Prim::InsertKey, vec![member, nothing], self.environment.fields(set, 0).remove(0))
            }
            Some(map @ Type::Map(..)) => {
                let entry = self.coerce(element, &Type::Tuple(map.arguments().into_iter().cloned().collect()))?;
                let again = self.again(&entry);
                (Prim::InsertKey, vec![self.field(entry, 0, 0, span), self.field(again, 0, 1, span)], map.clone())
            }
            Some(Type::Str) => {
                let empty = self.node(ExprKind::Text([].into()), Type::Str, span);
                let text = self.accumulator(empty, lets);

                let (so_far, prim) =
                    (self.read(text, span), if element.ty == Type::U8 { Prim::Push } else { Prim::Concat });
                let more = if prim == Prim::Push { element } else { self.spelled(element)? };
                let longer = self.prim(prim, vec![so_far, more], Type::Str, span);
                turn.statements.push(self.store(text, longer));
                return Ok(text);
            }
            _ => {
                let ty = Type::Seq(element.ty.clone().into());
                (Prim::Push, vec![element], ty)
            }
        };
        let empty = self.prim(if prim == Prim::Push { Prim::Sequence } else { Prim::EmptyMap }, Vec::new(), ty, span);
        let root = self.accumulator(empty, lets);
        turn.statements.push(self.node(
            ExprKind::Mutate(Place { root, steps: Vec::new() }, prim, operands),
            Type::unit(),
            span,
        ));
        Ok(root)
    }
}

fn named(name: &str, link: Link) -> ast::Ident {
    ast::Ident { name: name.into(), ..link.method }
}
