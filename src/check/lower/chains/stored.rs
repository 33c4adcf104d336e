//! An iterator in a variable: the library's `Iter`, which holds all its elements and how many of them are gone.

use super::sources::{Item, Stream};
use super::{ADAPTERS, Link};
use crate::check::failure::Outcome;
use crate::check::lower::{Access, Lowerer};
use crate::ir::{Expr, ExprKind, Name, Prim, Type};
use crate::syntax::ast::{self, PatternKind};

/// The methods that `Iter` has itself.
pub const OF_STORED: [&str; 4] = ["next", "next_back", "peek", "len"];

/// The consumers that would leave a variable with the elements after the one that they stop at.
pub const PARTIAL: [&str; 7] = ["all", "any", "find", "find_map", "position", "rposition", "nth"];

fn iter() -> Name {
    Name { module: "std/iterators".into(), item: "Iter".into() }
}

impl Lowerer<'_> {
    /// Whether `written` is a variable that owns an iterator.
    pub(super) fn is_stored(&self, written: &ast::Expr) -> bool {
        let is_variable = self.in_code() && matches!(written.kind, ast::ExprKind::Path(_));
        self.root_of(written).filter(|_| is_variable).is_some_and(|root| {
            matches!(self.usages[root.index()].access, Access::Fixed | Access::Assignable)
                && matches!(self.types.known(&self.locals[root.index()].ty), Type::Data(name, _) if name == iter())
        })
    }

    /// What a `let` stores of an iterator. None for any other value.
    pub(in crate::check::lower) fn stored(
        &mut self,
        pattern: &ast::Pattern,
        written: &ast::Expr,
    ) -> Outcome<Option<Expr>> {
        // Outside Rust files, the library's lists are `Vec`s unless they are to be advanced.
        let is_advanced = matches!(pattern.kind, PatternKind::Binding { mutable: true, .. });
        let is_iterator = match Link::of(written) {
            Some(link) if link.is_among(ADAPTERS) => true,
            Some(link) if self.environment.has_own_member(self.name.module, link.method.name) => false,
            Some(link) if link.is_among(super::LISTS) || link.name() == "bytes" => {
                self.in_rust() || is_advanced && link.name() != "split"
            }
            _ => !self.is_stored(written),
        };
        if !(self.in_code() && is_iterator && self.is_chain(written)) {
            return Ok(None);
        }
        let (span, mut lets) = (written.span, Vec::new());
        let stream = self.stream(written, &mut lets)?;
        // The elements are copied, so they must fit in memory. Those of Rust's ranges need not.
        let is_too_long = self.in_rust()
            && !matches!(stream.item, Item::Element(_))
            && written.descendants().any(|part| matches!(part.kind, ast::ExprKind::Range(_)));
        if is_too_long || stream.acts || !stream.stages.is_empty() || self.environment.get_data(iter()).is_none() {
            return self.stored_iterator(span);
        }
        let items = match &stream.item {
            Item::Element(all) if matches!(self.types.known(&all.ty), Type::Seq(_)) => {
                self.part_at(Prim::Window, all, &[&stream.start, &stream.end])
            }
            _ => self.collected(&stream, None, span, &mut lets)?,
        };
        let element = self.element_type(&self.types.known(&items.ty), span)?;
        let at = self.number(0, &Type::U64, span);
        self.uses.mentions.push((iter(), span));
        let value = self.node(ExprKind::Construct(0, vec![items, at]), Type::Data(iter(), [element].into()), span);
        Ok(Some(self.after(lets, value, span)))
    }

    /// The elements that a stored iterator still has.
    pub(super) fn remaining<'w>(&mut self, written: &ast::Expr, lets: &mut Vec<Expr>) -> Outcome<Stream<'w>> {
        let (span, whole) = (written.span, self.expr(written, None)?);
        let whole = self.steady(whole, lets);
        let again = self.again(&whole);
        let (items, gone) = (self.field(whole, 0, 0, span), self.field(again, 0, 1, span));
        let (gone, again) = (self.hold(gone, lets), self.again(&items));
        let length = self.length(again, span);
        let left = self.less_by(&length, &gone, lets);
        Ok(self.counting(left, Item::Skipped(Item::Element(items).into(), gone), lets))
    }
}
