//! Changing a variable or a part of one, in place.

use std::ops::Range;
use std::sync::Arc;

use super::Value;
use super::collections::{COPIES_PER_FUEL, position_below, range_within};
use super::machine::{Flow, Frame, Machine};
use super::valid::field_type;
use crate::ir::{Expr, ExprKind, Place, Prim, Site, Step, Type};

/// A place whose indexes are known and in bounds.
pub(super) struct Path {
    root: usize,
    positions: Vec<Position>,
    /// When the place is only a part of the sequence that `positions` lead to.
    range: Option<Range<usize>>,
    /// The structs on the way that have invariants, outermost first, each with the number of positions before it.
    guarded: Vec<(usize, Type)>,
}

enum Position {
    At(usize),
    Key(Value),
}

impl Position {
    fn part_of<'v>(&self, whole: &'v Value) -> Option<&'v Value> {
        match (self, whole) {
            (Position::At(at), _) => whole.parts().get(*at),
            (Position::Key(key), Value::Map(entries)) => entries.get(key),
            (Position::Key(_), _) => None,
        }
    }
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn assign(&mut self, expr: &Expr, place: &Place, value: &Expr, frame: &Frame) -> Flow<Value> {
        if place.steps.is_empty() {
            self.stack[frame.slot(place.root)] = match &value.kind {
                // In `s = s + t`, letting go of the first `s` lets it grow in place.
                ExprKind::Prim(prim @ (Prim::Push | Prim::Concat), operands) => {
                    let operands = self.operands(0, operands, frame)?;
                    self.stack[frame.slot(place.root)] = Value::UNIT;
                    self.apply(value, *prim, operands, frame)?
                }
                _ => self.eval(value, frame)?,
            };
        } else {
            let value = self.eval(value, frame)?;
            let indexes = self.indexes(place, frame)?;
            let path = self.walk(place, &indexes, frame)?;
            self.put(&path, value, expr.site, frame)?;
        }
        Ok(Value::UNIT)
    }

    #[inline(never)]
    pub(super) fn mutate(
        &mut self,
        expr: &Expr,
        place: &Place,
        prim: Prim,
        operands: &[Expr],
        frame: &Frame,
    ) -> Flow<Value> {
        let mut operands = self.operands(1, operands, frame)?;
        let indexes = self.indexes(place, frame)?;
        let path = self.walk(place, &indexes, frame)?;
        operands[0] = self.take(&path)?;
        let changed = self.apply(expr, prim, operands, frame)?;
        self.put(&path, changed, expr.site, frame)?;
        Ok(Value::UNIT)
    }

    pub(super) fn indexes(&mut self, place: &Place, frame: &Frame) -> Flow<Vec<Value>> {
        let mut indexes = Vec::new();
        for step in &place.steps {
            match step {
                Step::Field(_) | Step::Payload(..) => {}
                Step::Index(_, index) | Step::Key(_, index) => indexes.push(self.eval(index, frame)?),
                Step::Range(_, lo, hi) => indexes.extend([self.eval(lo, frame)?, self.eval(hi, frame)?]),
            }
        }
        Ok(indexes)
    }

    pub(super) fn walk(&mut self, place: &Place, indexes: &[Value], frame: &Frame) -> Flow<Path> {
        let mut path = Path { root: frame.slot(place.root), positions: Vec::new(), range: None, guarded: Vec::new() };
        let whole = self.stack[path.root].clone();
        let (mut value, mut ty) = (&whole, frame.function.local(place.root).ty.clone());
        let mut next = 0;
        for step in &place.steps {
            let window = path.range.take().unwrap_or(0..value.parts().len());
            let (position, inner) = match step {
                Step::Payload(variant, _) if !matches!(value, Value::Data(own, _) if own == variant) => {
                    return Err(self.ill_typed());
                }
                Step::Field(field) | Step::Payload(_, field) => {
                    if !self.program.invariants(&ty).is_empty() {
                        path.guarded.push((path.positions.len(), ty.clone()));
                    }
                    (
                        Position::At(*field as usize),
                        field_type(self.program, &ty, step.field().map_or(0, |(variant, _)| variant), *field as usize),
                    )
                }
                Step::Index(site, written) => {
                    let index = &indexes[next];
                    next += 1;
                    let at = position_below(index, window.len())
                        .ok_or_else(|| self.out_of_bounds(*site, window.len(), &[index], Some(written), frame))?;
                    (Position::At(window.start + at), ty.element().cloned())
                }
                Step::Key(..) => {
                    next += 1;
                    (Position::Key(indexes[next - 1].clone()), ty.arguments().get(1).map(|value| Type::clone(value)))
                }
                Step::Range(site, ..) => {
                    let (lo, hi) = (&indexes[next], &indexes[next + 1]);
                    next += 2;
                    let range = range_within(lo, hi, window.len())
                        .ok_or_else(|| self.out_of_bounds(*site, window.len(), &[lo, hi], None, frame))?;
                    path.range = Some(window.start + range.start..window.start + range.end);
                    continue;
                }
            };
            (value, ty) = position.part_of(value).zip(inner).ok_or_else(|| self.ill_typed())?;
            path.positions.push(position);
        }
        Ok(path)
    }

    /// Runs `change` on what the path's positions lead to, and charges for what had to be copied on the way.
    fn at<T>(&mut self, path: &Path, change: impl FnOnce(&mut Value) -> T) -> Flow<T> {
        let cost = |value: &Value| if let Value::Seq(elements) = value { elements.cost_of_change() } else { 0 };
        let mut copied = 0;
        let mut value = &mut self.stack[path.root];
        for position in &path.positions {
            copied += cost(value);
            value = match (position, value) {
                (Position::At(at), whole) => &mut whole.parts_mut()[*at],
                (Position::Key(key), Value::Map(entries)) => {
                    copied += if Arc::strong_count(entries) > 1 { entries.len() } else { 0 };
                    Arc::make_mut(entries).get_mut(key).expect("the path was walked")
                }
                (Position::Key(_), _) => unreachable!("the path was walked"),
            };
        }
        copied += path.range.as_ref().map_or(0, |range| cost(value) + range.len());
        let result = change(value);
        self.charge(copied / COPIES_PER_FUEL)?;
        Ok(result)
    }

    /// Moves the value out, so that it is not shared while it changes. `put` must follow.
    pub(super) fn take(&mut self, path: &Path) -> Flow<Value> {
        self.at(path, |value| match path.range.clone() {
            Some(range) => Value::sequence(value.parts_mut()[range].iter_mut().map(Value::take).collect()),
            None => value.take(),
        })
    }

    pub(super) fn put(&mut self, path: &Path, mut new: Value, site: Site, frame: &Frame) -> Flow<()> {
        if path.range.as_ref().is_some_and(|range| range.len() != new.parts().len()) {
            return Err(self.ill_typed());
        }
        self.at(path, |value| match path.range.clone() {
            Some(range) => value.parts_mut()[range].swap_with_slice(new.parts_mut()),
            None => *value = new,
        })?;
        for (depth, ty) in path.guarded.iter().rev().filter(|_| !frame.function.ties.lapses.contains(&site)) {
            let around =
                path.positions[..*depth].iter().try_fold(&self.stack[path.root], |value, at| at.part_of(value));
            let around = around.cloned().ok_or_else(|| self.ill_typed())?;
            self.check_invariants(&around, ty, site, frame)?;
        }
        Ok(())
    }
}
