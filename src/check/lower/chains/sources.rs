//! The part of a chain that can say which element stands at each index.

use super::stages::Stage;
use super::{Link, WALKS};
use crate::check::failure::{Outcome, advise};
use crate::check::lower::{Access, Lowerer};
use crate::diagnostic::{Code, Span};
use crate::ir::{BinaryOp, Expr, ExprKind, IntType, Prim, Type};
use crate::syntax::ast;

/// Its expressions can all be repeated.
pub struct Stream<'w> {
    /// The first index. It is zero unless the item is the counter itself.
    pub start: Expr,
    pub end: Expr,
    pub item: Item<'w>,
    /// What then happens to each element.
    pub stages: Vec<Stage<'w>>,
    /// The item runs a closure, so no element can be passed over unseen.
    pub acts: bool,
    /// It acts and is cut short, so going backwards would have to run what was cut off.
    pub is_cut: bool,
}

/// The element at an index.
pub enum Item<'w> {
    /// The index itself, as this type.
    Counter(Type),
    /// So much above this number.
    Above(Expr),
    /// Likewise in `lo..`, which works out the next number too.
    Endless(Expr),
    Element(Expr),
    /// A key and its value, or only the value.
    Entry {
        map: Expr,
        keys: Expr,
        has_key: bool,
    },
    Window {
        of: Expr,
        size: Expr,
    },
    Chunk {
        of: Expr,
        size: Expr,
    },
    /// With the length.
    Reversed(Box<Item<'w>>, Expr),
    Skipped(Box<Item<'w>>, Expr),
    Stepped(Box<Item<'w>>, Expr),
    Numbered(Box<Item<'w>>),
    Zipped(Box<[Item<'w>; 2]>),
    /// With the length of the first.
    Joined(Box<[Item<'w>; 2]>, Expr),
    Mapped(Box<Item<'w>>, &'w ast::Expr),
}

impl<'w> Stream<'w> {
    fn wrapped(self, wrap: impl FnOnce(Box<Item<'w>>) -> Item<'w>) -> Stream<'w> {
        Stream { item: wrap(self.item.into()), ..self }
    }
}

impl Lowerer<'_> {
    /// What `written` walks over. Its operands are evaluated among `lets`.
    pub(super) fn stream<'w>(&mut self, written: &'w ast::Expr, lets: &mut Vec<Expr>) -> Outcome<Stream<'w>> {
        let link = Link::of(written).filter(|_| self.is_chain(written));
        crate::threads::with_stack(|| match (&written.kind, link) {
            (ast::ExprKind::Range(range), _) => self.numbers(range, written.span, lets),
            (_, Some(link)) if link.is_among(super::ADAPTERS) => {
                let stream = self.stream(link.receiver, lets)?;
                self.adapted(stream, link, lets)
            }
            (_, Some(link)) if link.is_among(WALKS) => {
                if self.is_chain(link.receiver) && link.args.is_empty() {
                    return self.stream(link.receiver, lets);
                }
                let whole = self.expr(link.receiver, None)?;
                let ty = self.needed_type(&whole)?;
                let receiving = crate::check::infer::methods::Receiving::Known(&ty);
                if self.context().method_of(receiving, link.method, false)?.is_none() {
                    return self.walk_over(whole, Some(link), lets);
                }
                self.receiver = Some((link.receiver.span, whole));
                let listed = self.expr(written, None)?;
                self.walk_over(listed, None, lets)
            }
            _ if self.is_stored(written) => self.remaining(written, lets),
            _ => {
                let whole = self.expr(written, None)?;
                self.walk_over(whole, None, lets)
            }
        })
    }

    /// A value that stays the same while the loop runs.
    pub(super) fn steady(&mut self, value: Expr, lets: &mut Vec<Expr>) -> Expr {
        let is_fixed = value.as_local().is_some_and(|local| self.usages[local.index()].access == Access::Fixed);
        if is_fixed || value.as_int().is_some() { value } else { self.hold(value, lets) }
    }

    pub(super) fn counting<'w>(&mut self, length: Expr, item: Item<'w>, lets: &mut Vec<Expr>) -> Stream<'w> {
        let start = self.number(0, &length.ty, self.span(&length));
        Stream { start, end: self.steady(length, lets), item, stages: Vec::new(), acts: false, is_cut: false }
    }

    pub(super) fn walk_over<'w>(
        &mut self,
        whole: Expr,
        link: Option<Link>,
        lets: &mut Vec<Expr>,
    ) -> Outcome<Stream<'w>> {
        let (span, name) = (self.span(&whole), link.map_or("iter", Link::name));
        let mut whole = self.plain(whole, "looped over")?;
        let is_set = self.needed_type(&whole)?.is_set();
        if is_set {
            whole = self.field(whole, 0, 0, span);
        }
        let ty = self.types.known(&whole.ty);
        let is_keyed = name.ends_with("keys") || name.ends_with("values");
        let whole = self.steady(whole, lets);
        let again = self.again(&whole);
        let length = self.length(again, span);
        match (&ty, link.and_then(|link| link.args.first())) {
            (Type::Map(key, value), None) if self.in_code() => {
                let (map, types) = (self.again(&whole), vec![(**key).clone(), (**value).clone()]);
                let keys = match self.in_rust() {
                    true => self.call_library(("collections", "listed_keys"), types, vec![map], span)?,
                    false => self.prim(Prim::Keys, vec![map], Type::Seq(key.clone()), span),
                };
                let keys = self.hold(keys, lets);
                let item = match is_set || name.ends_with("keys") {
                    true => Item::Element(keys),
                    false => Item::Entry { map: whole, keys, has_key: !is_keyed },
                };
                Ok(self.counting(length, item, lets))
            }
            (_, None) if ty.element().is_some() && !is_keyed => Ok(self.counting(length, Item::Element(whole), lets)),
            (_, Some(size)) if ty.element().is_some() => {
                let (size, length) = (self.amount(size, lets)?, self.steady(length, lets));
                let (count, item) = match name {
                    "windows" => {
                        let one = self.number(1, &Type::U64, span);
                        let overhang = self.on_counts(BinaryOp::Sub, &size, &one, lets);
                        (self.less_by(&length, &overhang, lets), Item::Window { of: whole, size })
                    }
                    "chunks" => (self.steps_in(&length, &size, lets), Item::Chunk { of: whole, size }),
                    _ => {
                        let (count, step) = (self.on_counts(BinaryOp::Div, &length, &size, lets), self.again(&size));
                        (count, Item::Stepped(Item::Window { of: whole, size }.into(), step))
                    }
                };
                Ok(self.counting(count, item, lets))
            }
            _ => {
                let what = link.map_or("a loop over".into(), |link| format!("`{}` on", link.name()));
                let help = "give it a range, a slice, a `Vec`, a `String`, or in code a map or a set";
                self.lacks(span, format!("{what} {}", self.describe(&ty)), help)
            }
        }
    }

    fn numbers<'w>(&mut self, range: &ast::Range, span: Span, lets: &mut Vec<Expr>) -> Outcome<Stream<'w>> {
        let Some(lo) = &range.lo else { return advise(Code::Type, span, "this range has no start", "write `0..`") };
        let start = self.expr(lo, None)?;
        let start = self.plain(start, "the end of a range")?;
        self.require_integer(&start, "a range")?;
        let start = self.steady(start, lets);
        let Some(hi) = &range.hi else {
            // Its last turn would overflow, so no run gets further.
            let Type::Int(int) = self.types.known(&start.ty) else {
                let length = self.number(0, &Type::U64, span);
                return match self.in_code() {
                    true => Ok(self.counting(length, Item::Above(start), lets)),
                    false => advise(Code::Contract, span, "this range has no end", "give it one"),
                };
            };
            let most = dashu_int::IBig::from(1) << usize::from(int.bits);
            let length = self.number(most, if int.bits < 64 { &Type::U64 } else { &Type::Exact }, span);
            // Each number can overflow, so none may be stepped over.
            return Ok(Stream { acts: true, ..self.counting(length, Item::Endless(start), lets) });
        };
        let end = self.expr(hi, None)?;
        let end = self.plain(end, "the end of a range")?;
        let end = if self.in_code() { self.coerce(end, &start.ty)? } else { end };
        self.require_integer(&end, "a range")?;
        let ty = self.computed(&self.types.known(&start.ty));
        // Rust's ranges of `char`s leave the surrogates out.
        let is_below_gap = end.as_int().is_some_and(|last| *last < 0xd800.into());
        if self.in_code() && ty == Type::CHAR && !is_below_gap {
            return self.lacks(span, "a range of `char`s without a plain end", "count in `u32`");
        }
        let (start, end) = match range.inclusive {
            // One past the end may not fit the type.
            true => {
                let wide = match ty {
                    Type::Int(int) if int.bits <= 64 && self.in_code() => {
                        Type::Int(IntType::new(true, if int.bits < 64 { 64 } else { 128 }))
                    }
                    _ => Type::Exact,
                };
                let (start, end, one) =
                    (self.counted_as(start, &wide), self.counted_as(end, &wide), self.number(1, &wide, span));
                (self.steady(start, lets), self.binary(BinaryOp::Add, end, one, wide, span))
            }
            false => (start, end),
        };
        let (end, item) = (self.steady(end, lets), Item::Counter(ty));
        Ok(Stream { start, end, item, stages: Vec::new(), acts: false, is_cut: false })
    }

    /// An integer as a type that is known to hold it.
    pub(super) fn counted_as(&mut self, value: Expr, ty: &Type) -> Expr {
        let (span, ty) = (self.span(&value), self.types.known(ty));
        match &ty {
            _ if self.types.known(&value.ty) == ty || !self.in_code() => value,
            _ if value.as_int().is_some() => Expr { ty, ..value },
            Type::Int(int) => self.node(ExprKind::Cast(value.into(), *int), ty, span),
            _ => {
                let zero = self.number(0, &Type::Exact, span);
                self.binary(BinaryOp::Add, value, zero, ty, span)
            }
        }
    }

    /// An argument that counts elements.
    pub(super) fn amount(&mut self, written: &ast::Expr, lets: &mut Vec<Expr>) -> Outcome<Expr> {
        let mut amount = self.position(written)?;
        if self.in_code() && self.types.known(&amount.ty) != Type::U64 {
            let zero = self.number(0, &Type::Exact, written.span);
            amount = self.binary(BinaryOp::Add, amount, zero, Type::U64, written.span);
        }
        Ok(self.steady(amount, lets))
    }

    /// Arithmetic on indexes and lengths, which are `u64`s unless a range may have more elements than that.
    pub(super) fn on_counts(&mut self, op: BinaryOp, left: &Expr, right: &Expr, lets: &mut Vec<Expr>) -> Expr {
        let is_exact = !self.in_code() || left.ty == Type::Exact || right.ty == Type::Exact;
        let (left, right, span) = (self.again(left), self.again(right), self.span(right));
        let result = self.binary(op, left, right, if is_exact { Type::Exact } else { Type::U64 }, span);
        self.hold(result, lets)
    }

    pub(super) fn compared(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Expr {
        let (left, right, span) = (self.again(left), self.again(right), self.span(right));
        self.test(op, left, right, span)
    }

    fn least(&mut self, one: &Expr, other: &Expr, lets: &mut Vec<Expr>) -> Expr {
        let ty = if one.ty == other.ty {
            one.ty.clone()
        } else if self.in_code() {
            Type::U64
        } else {
            Type::Exact
        };
        let (test, span) = (self.compared(BinaryOp::Le, one, other), self.span(other));
        let [one, other] = [one, other].map(|side| self.again(side));
        let [one, other] = [one, other].map(|side| self.counted_as(side, &ty));
        let least = Expr { ty: self.computed(&ty), ..self.choice(test, one, other, span) };
        self.hold(least, lets)
    }

    /// `length - count`, or zero.
    pub(super) fn less_by(&mut self, length: &Expr, count: &Expr, lets: &mut Vec<Expr>) -> Expr {
        let gone = self.least(length, count, lets);
        self.on_counts(BinaryOp::Sub, length, &gone, lets)
    }

    /// `length / step`, rounded up.
    fn steps_in(&mut self, length: &Expr, step: &Expr, lets: &mut Vec<Expr>) -> Expr {
        let [whole, rest] = [BinaryOp::Div, BinaryOp::Rem].map(|op| self.on_counts(op, length, step, lets));
        let one = self.number(1, &rest.ty, self.span(step));
        let partial = self.least(&rest, &one, lets);
        self.on_counts(BinaryOp::Add, &whole, &partial, lets)
    }

    /// The same stream, with indexes that count from zero.
    pub(super) fn zero_based<'w>(&mut self, stream: Stream<'w>, lets: &mut Vec<Expr>) -> Stream<'w> {
        let Some(ty) = counter_type(&stream.item) else { return stream };
        let (span, counter) = (self.span(&stream.end), self.types.known(&stream.end.ty));
        let fits = matches!(counter, Type::Int(int) if int.bits <= 64);
        let count = if fits && self.in_code() { Type::U64 } else { Type::Exact };
        let (start, end) = (self.again(&stream.start), self.again(&stream.end));
        let length = if counter == Type::U64 && start.as_int().is_some_and(|first| first.is_zero()) {
            end
        } else {
            let is_filled = self.compared(BinaryOp::Lt, &start, &end);
            let gap = self.binary(
                BinaryOp::Sub,
                end,
                start,
                if counter == count { count.clone() } else { Type::Exact },
                span,
            );
            let (gap, zero) = (self.counted_as(gap, &count), self.number(0, &count, span));
            self.choice(is_filled, gap, zero, span)
        };
        let first = self.again(&stream.start);
        let first = self.counted_as(first, &ty);
        let above = Item::Above(self.steady(first, lets));
        let counting = self.counting(length, with_counter(stream.item, above), lets);
        Stream { stages: stream.stages, acts: stream.acts, ..counting }
    }

    pub(super) fn adapted<'w>(
        &mut self,
        stream: Stream<'w>,
        link: Link<'w>,
        lets: &mut Vec<Expr>,
    ) -> Outcome<Stream<'w>> {
        let name = link.name();
        let needs_index = !["copied", "cloned", "peekable", "map", "filter", "filter_map", "take_while", "skip_while"]
            .contains(&name);
        let stream = if needs_index { self.zero_based(stream, lets) } else { stream };
        let (is_indexed, length) = (stream.stages.is_empty(), stream.end.clone());
        Ok(match name {
            "copied" | "peekable" => stream,
            "cloned" => self.require_plain_clones(&stream, link.method.span).map(|()| stream)?,
            "rev" => self.reversed(stream, link.method.span, lets)?,
            "map" if is_indexed => Stream { acts: true, ..stream.wrapped(|item| Item::Mapped(item, &link.args[0])) },
            "enumerate" if is_indexed => stream.wrapped(Item::Numbered),
            "take" if is_indexed => {
                let count = self.amount(&link.args[0], lets)?;
                let end = self.least(&length, &count, lets);
                Stream { start: self.number(0, &end.ty, link.span), end, is_cut: stream.acts, ..stream }
            }
            "skip" if is_indexed && !stream.acts => {
                let count = self.amount(&link.args[0], lets)?;
                Stream { end: self.less_by(&length, &count, lets), ..stream.wrapped(|item| Item::Skipped(item, count)) }
            }
            "step_by" if is_indexed && !stream.acts => {
                let step = self.amount(&link.args[0], lets)?;
                Stream { end: self.steps_in(&length, &step, lets), ..stream.wrapped(|item| Item::Stepped(item, step)) }
            }
            "zip" | "chain" => self.combined(stream, link, lets)?,
            _ => self.staged(stream, link, lets)?,
        })
    }

    /// The elements' type is not at hand before the loop, but it is made of the types of the variables.
    fn require_plain_clones(&self, stream: &Stream, span: Span) -> Outcome<()> {
        match &stream.item {
            Item::Element(all) if stream.stages.iter().all(|stage| !stage.changes_elements()) => {
                self.require_derived(&self.types.known(&all.ty), &["Clone"], span)
            }
            _ => self
                .locals
                .iter()
                .try_for_each(|local| self.require_derived(&self.types.known(&local.ty), &["Clone"], span)),
        }
    }

    pub(super) fn reversed<'w>(&mut self, stream: Stream<'w>, span: Span, lets: &mut Vec<Expr>) -> Outcome<Stream<'w>> {
        if stream.is_cut || !stream.stages.iter().all(Stage::is_reversible) {
            return self.lacks(span, "`rev` after a closure whose elements are counted", "`collect` them first");
        }
        let stream = self.zero_based(stream, lets);
        let length = stream.end.clone();
        Ok(stream.wrapped(|item| Item::Reversed(item, length)))
    }

    fn combined<'w>(&mut self, mut first: Stream<'w>, link: Link<'w>, lets: &mut Vec<Expr>) -> Outcome<Stream<'w>> {
        let second = self.stream(&link.args[0], lets)?;
        let (second, is_zip) = (self.zero_based(second, lets), link.name() == "zip");
        if !second.stages.is_empty() || !is_zip && !first.stages.is_empty() {
            let what = format!("`{}` with an iterator whose length is not known", link.name());
            return self.lacks(link.method.span, what, "`collect` it first");
        }
        // `zip` pulls from its first iterator before it finds that the second has ended.
        if is_zip && (first.acts || !first.stages.is_empty()) {
            first.stages.push(Stage::Zip(second.item, second.end));
            return Ok(first);
        }
        let (acts, both) = (first.acts || second.acts, Box::new([first.item, second.item]));
        let is_cut = first.is_cut || second.is_cut || is_zip && acts;
        let (length, item) = match is_zip {
            true => (self.least(&first.end, &second.end, lets), Item::Zipped(both)),
            false => (self.on_counts(BinaryOp::Add, &first.end, &second.end, lets), Item::Joined(both, first.end)),
        };
        Ok(Stream { acts, is_cut, ..self.counting(length, item, lets) })
    }

    /// The element at an index, after the statements that it adds to `turn`. It can be repeated.
    pub(super) fn item_at(&mut self, item: &Item, at: &Expr, turn: &mut Vec<Expr>) -> Outcome<Expr> {
        let span = self.span(at);
        let value = match item {
            Item::Counter(ty) => {
                let at = self.again(at);
                self.counted_as(at, ty)
            }
            Item::Above(first) => self.above(first, at),
            Item::Endless(first) => {
                let (span, start, index) = (self.span(first), self.again(first), self.again(at));
                let (sum, one) =
                    (self.binary(BinaryOp::Add, start, index, Type::Exact, span), self.number(1, &Type::Exact, span));
                let next = self.binary(BinaryOp::Add, sum, one, first.ty.clone(), span);
                self.hold(next, turn);
                self.above(first, at)
            }
            Item::Element(of) => self.part_at(Prim::Element, of, &[at]),
            Item::Entry { map, keys, has_key } => {
                let key = self.part_at(Prim::Element, keys, &[at]);
                let key = self.hold(key, turn);
                let value = self.part_at(Prim::Lookup, map, &[&key]);
                let value = self.hold(value, turn);
                return Ok(if *has_key { self.pair(key, value) } else { value });
            }
            Item::Window { of, size } => {
                let end = self.on_counts(BinaryOp::Add, at, size, turn);
                self.part_at(Prim::Window, of, &[at, &end])
            }
            Item::Chunk { of, size } => {
                let (start, whole) = (self.on_counts(BinaryOp::Mul, at, size, turn), self.again(of));
                let length = self.length(whole, span);
                let left = self.on_counts(BinaryOp::Sub, &length, &start, turn);
                let size = self.least(&left, size, turn);
                let end = self.on_counts(BinaryOp::Add, &start, &size, turn);
                self.part_at(Prim::Window, of, &[&start, &end])
            }
            Item::Reversed(inner, length) => {
                let (left, one) = (self.on_counts(BinaryOp::Sub, length, at, turn), self.number(1, &Type::U64, span));
                let at = self.on_counts(BinaryOp::Sub, &left, &one, turn);
                return self.item_at(inner, &at, turn);
            }
            Item::Skipped(inner, by) | Item::Stepped(inner, by) => {
                let op = if matches!(item, Item::Skipped(..)) { BinaryOp::Add } else { BinaryOp::Mul };
                let at = self.on_counts(op, at, by, turn);
                return self.item_at(inner, &at, turn);
            }
            Item::Numbered(inner) => {
                let (index, element) = (self.index_of(at, turn), self.item_at(inner, at, turn)?);
                return Ok(self.pair(index, element));
            }
            Item::Zipped(both) => {
                let (first, second) = (self.item_at(&both[0], at, turn)?, self.item_at(&both[1], at, turn)?);
                return Ok(self.pair(first, second));
            }
            Item::Joined(both, length) => {
                let (is_first, mut early, mut late) = (self.compared(BinaryOp::Lt, at, length), Vec::new(), Vec::new());
                let (first, at) =
                    (self.item_at(&both[0], at, &mut early)?, self.on_counts(BinaryOp::Sub, at, length, &mut late));
                let second = self.item_at(&both[1], &at, &mut late)?;
                let second = self.coerce(second, &first.ty)?;
                let (first, second) = (self.after(early, first, span), self.after(late, second, span));
                self.choice(is_first, first, second, span)
            }
            Item::Mapped(inner, function) => {
                let element = self.item_at(inner, at, turn)?;
                self.inlined(function, vec![element], None)?
            }
        };
        Ok(self.steady(value, turn))
    }

    /// An index as the `usize` that a program sees.
    pub(super) fn index_of(&mut self, at: &Expr, turn: &mut Vec<Expr>) -> Expr {
        let (span, mut index) = (self.span(at), self.again(at));
        if !self.in_code() {
            return index;
        }
        if index.ty == Type::Exact {
            let zero = self.number(0, &Type::Exact, span);
            index = self.binary(BinaryOp::Add, index, zero, Type::U64, span);
        }
        index.ty = self.size_type();
        self.steady(index, turn)
    }

    fn above(&mut self, first: &Expr, at: &Expr) -> Expr {
        let (span, ty, first, at) = (self.span(first), self.types.known(&first.ty), self.again(first), self.again(at));
        let sum = match first.as_int().is_some_and(|first| first.is_zero()) {
            true => at,
            false if ty == at.ty && self.in_code() => self.binary(BinaryOp::Add, first, at, ty.clone(), span),
            false => self.binary(BinaryOp::Add, first, at, Type::Exact, span),
        };
        self.counted_as(sum, &ty)
    }

    pub(super) fn part_at(&mut self, prim: Prim, whole: &Expr, positions: &[&Expr]) -> Expr {
        let (span, ty) = (self.span(whole), self.types.known(&whole.ty));
        let part = match (prim, &ty) {
            (Prim::Lookup, Type::Map(_, value)) => Type::clone(value),
            (Prim::Element, _) => ty.element().expect("it is a sequence").clone(),
            _ => ty.without_length(),
        };
        let operands =
            [whole].into_iter().chain(positions.iter().copied()).map(|operand| self.again(operand)).collect();
        self.prim(prim, operands, part, span)
    }

    pub(super) fn pair(&mut self, first: Expr, second: Expr) -> Expr {
        let (span, ty) = (self.span(&second), Type::Tuple([first.ty.clone(), second.ty.clone()].into()));
        self.node(ExprKind::Construct(0, vec![first, second]), ty, span)
    }
}

/// The type of the numbers, if the index is itself what the closures get.
fn counter_type(item: &Item) -> Option<Type> {
    match item {
        Item::Counter(ty) => Some(ty.clone()),
        Item::Mapped(inner, _) => counter_type(inner),
        _ => None,
    }
}

fn with_counter<'w>(item: Item<'w>, counter: Item<'w>) -> Item<'w> {
    match item {
        Item::Mapped(inner, function) => Item::Mapped(with_counter(*inner, counter).into(), function),
        _ => counter,
    }
}
