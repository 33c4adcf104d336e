//! Quantified invariants. Predicates about the element at `k` come from the contract, from what loops store and test,
//! and from fitting; each is then tried over every segment between two places that the loop knows.

use super::table::{Column, Table};
use super::{Reach, bounds, contract, equalities};
use crate::eval::Value;
use crate::formula::{
    self, Linear, comparison, conjuncts, distinct, element, forall, implied, indexing, not, replaced, same, small,
};
use crate::guess::head::Head;
use crate::ir::{BinaryOp::*, Domain, Expr, ExprKind, Prim, Quantifier};

const MOST_CUTS: usize = 14;
const MOST_PREDICATES: usize = 150;
const MOST_ROWS: usize = 300;

/// Formulas about the first binder, gathered from a function's loops in order: what one loop establishes, the next
/// may have to keep for the part that it has not reached.
#[derive(Default)]
pub struct Predicates(Vec<Expr>);

/// A place in a sequence, with its value in each state.
struct Cut {
    formula: Expr,
    values: Vec<i128>,
}

#[derive(Clone, Copy)]
struct Segment<'a>(&'a Cut, &'a Cut);

impl Segment<'_> {
    fn ends(&self) -> impl Iterator<Item = (i128, i128)> {
        self.0.values.iter().copied().zip(self.1.values.iter().copied())
    }

    fn is_inside(&self, other: &Segment) -> bool {
        self.ends().zip(other.ends()).all(|((lo, hi), (from, to))| lo >= hi || (from <= lo && hi <= to))
    }

    fn forall(&self, head: &Head, predicate: &Expr) -> Expr {
        forall(&head.reader.binder(0), &self.0.formula, &self.1.formula, predicate)
    }
}

pub fn facts(head: &Head, reach: Reach, predicates: &mut Predicates) -> Vec<Expr> {
    let sequences: Vec<Expr> =
        head.variables().into_iter().filter(|variable| variable.ty.element().is_some()).collect();
    if sequences.is_empty() {
        return Vec::new();
    }
    let cuts = cuts(head, &sequences);
    let pairs = cuts.iter().flat_map(|lo| cuts.iter().map(move |hi| Segment(lo, hi)));
    let is_telling = |segment: &Segment| {
        segment.ends().any(|(lo, hi)| hi - lo > 1) && segment.ends().all(|(lo, hi)| lo >= 0 || lo >= hi)
    };
    let segments: Vec<Segment> = pairs.filter(is_telling).collect();

    let lasting = [from_contract(head), from_stores(head, &predicates.0)].concat();
    predicates.0 = distinct(lasting.into_iter().chain(predicates.0.drain(..)));
    let mut tried = [predicates.0.clone(), from_tests(head)].concat();
    for sequence in sequences.iter().filter(|sequence| head.moves(sequence)) {
        tried.extend(head.start(sequence).map(|start| at_binder(head, sequence).with(Eq, &at_binder(head, &start))));
        let main =
            segments.iter().filter(|segment| segment.0.formula.as_int().is_some() || !head.moves(&segment.1.formula));
        tried.extend(main.flat_map(|segment| fitted(head, sequence, &sequences, *segment, reach)));
    }
    let wants_order = reach == Reach::Far || predicates.0.iter().any(formula::has_quantifier);
    let mut found: Vec<Expr> =
        sequences.iter().filter(|_| wants_order).flat_map(|sequence| orders(head, sequence, &segments)).collect();
    let can_write =
        |predicate: &Expr| head.can_write(&forall(&head.reader.binder(0), &Expr::exact(0), &Expr::exact(1), predicate));
    for predicate in distinct(tried).iter().filter(|predicate| can_write(predicate)).take(MOST_PREDICATES) {
        found.extend(
            widest(&segments, |segment| head.allows(&segment.forall(head, predicate)))
                .iter()
                .map(|segment| segment.forall(head, predicate)),
        );
    }
    found
}

/// The segments for which something holds that lie in no other such.
fn widest<'a>(segments: &[Segment<'a>], holds: impl Fn(&Segment) -> bool) -> Vec<Segment<'a>> {
    let mut kept: Vec<Segment> = Vec::new();
    for segment in segments {
        if !kept.iter().any(|wider| segment.is_inside(wider)) && holds(segment) {
            kept.retain(|narrower| !narrower.is_inside(segment));
            kept.push(*segment);
        }
    }
    kept
}

fn at_binder(head: &Head, sequence: &Expr) -> Expr {
    element(sequence, &head.reader.binder(0))
}

fn cuts(head: &Head, sequences: &[Expr]) -> Vec<Cut> {
    let (counters, demands) = (head.counters(), contract::demands(head));
    let mut places = vec![Expr::exact(0)];
    places.extend(counters.iter().cloned());
    for node in demands.iter().flat_map(Expr::descendants) {
        if let ExprKind::Quantify { domain: Domain::Range(lo, hi), .. } = &node.kind {
            places.extend([Expr::clone(hi), Expr::clone(lo)]);
        }
    }
    let limits = head.summary.tests.iter().take(1).flat_map(Expr::descendants).filter_map(comparison);
    places.extend(limits.flat_map(|(_, left, right)| [left, right]).filter(|side| !head.moves(side)).cloned());
    places.extend(sequences.iter().map(Expr::length));
    places.extend(counters.iter().filter_map(|counter| head.start(counter)));
    places.extend(head.indexes().into_iter().chain(counters).flat_map(|index| [index.plus(1), index]));
    // An inner loop works at, or up to, the place that the outer one has come to.
    let stored = head.summary.turns.iter().flat_map(|turn| &turn.bindings.cells).filter_map(|(cell, _)| indexing(cell));
    let outer = stored
        .map(|(_, index)| index.clone())
        .chain(head.counters().into_iter().filter_map(|counter| head.start(&counter)));
    places.extend(outer.filter(|place| place.as_local().is_some()).flat_map(|place| [place.plus(1), place]));
    let mut cuts: Vec<Cut> = Vec::new();
    for formula in distinct(places.into_iter().map(formula::tidy)).into_iter().filter(|place| head.can_write(place)) {
        let values = head
            .column(&formula)
            .filter(|values| cuts.len() < MOST_CUTS && cuts.iter().all(|cut| cut.values != *values));
        cuts.extend(values.map(|values| Cut { formula, values }));
    }
    cuts
}

fn from_contract(head: &Head) -> Vec<Expr> {
    let reader = head.reader;
    let clauses = reader.function.contract().map(|clause| reader.unfolded(&reader.plain(clause)));
    let mut found = Vec::new();
    for clause in contract::demands(head).into_iter().chain(clauses) {
        for node in clause.descendants() {
            if let ExprKind::Quantify { quantifier, variable, body, .. } = &node.kind
                && reader.binder(0).as_local() == Some(*variable)
            {
                found.extend(conjuncts(&if *quantifier == Quantifier::Forall { Expr::clone(body) } else { not(body) }));
            }
        }
    }
    found
}

/// `formula` for the turn that had `index` at `k`, and where that is; `index` itself where it cannot be solved.
fn at_turn_of(head: &Head, index: &Expr, formula: &Expr) -> Option<Expr> {
    let (k, sum) = (head.reader.binder(0), Linear::of(index));
    let counter = head.counters().into_iter().find(|counter| formula::contains(index, counter))?;
    let value = match small(&sum.factor_of(&counter)) {
        Some(sign @ (1 | -1)) => Linear::default().plus(&k, sign).plus(index, -sign).plus(&counter, 1).expr(),
        _ => k,
    };
    Some(replaced(formula, &counter, &value))
}

fn from_stores(head: &Head, earlier: &[Expr]) -> Vec<Expr> {
    let (k, mut found) = (head.reader.binder(0), Vec::new());
    for turn in &head.summary.turns {
        let guards: Vec<Expr> = turn.guards.iter().filter(|guard| head.can_write(guard)).cloned().collect();
        for (cell, value) in &turn.bindings.cells {
            let Some((sequence, index)) = cell.descendants().filter_map(indexing).find(|(_, index)| head.moves(index))
            else {
                continue;
            };
            // What the turn read there is gone, but is known from the start or from an earlier loop.
            let own = at_binder(head, sequence);
            let defined = earlier.iter().filter_map(|predicate| match &predicate.kind {
                ExprKind::Binary(Eq, left, right) if same(left, &own) => Some(Expr::clone(right)),
                _ => None,
            });
            let before: Vec<Expr> =
                head.start(sequence).map(|start| at_binder(head, &start)).into_iter().chain(defined.take(4)).collect();
            let [cell, value, guard] =
                [cell, value, &formula::all_of(&guards)].map(|part| at_turn_of(head, index, part));
            let Some(((cell, value), guard)) = cell.zip(value).zip(guard) else { continue };
            for was in before.iter().chain([&own]) {
                let stored = cell.with(Eq, &replaced(&value, &own, was));
                found.extend([stored.clone(), formula::tidy(implied(&[replaced(&guard, &own, was)], &stored))]);
            }
        }
        for (sequence, value) in &turn.appended {
            let own = at_binder(head, sequence);
            found.extend(
                guards.iter().filter(|guard| formula::contains(guard, value)).map(|guard| replaced(guard, value, &own)),
            );
            for counter in head.counters() {
                let turn = head.start(&counter).map_or(k.clone(), |start| k.with(Add, &start));
                found.extend(
                    [turn.clone(), turn.with(Sub, &k).with(Sub, &k).plus(-1)]
                        .map(|turn| own.with(Eq, &replaced(value, &counter, &turn))),
                );
            }
        }
    }
    found.retain(|predicate| !matches!(predicate.kind, ExprKind::Bool(_)));
    found
}

/// What the loop tests of one element may hold, one way or the other, of many.
fn from_tests(head: &Head) -> Vec<Expr> {
    let (k, mut found) = (head.reader.binder(0), Vec::new());
    let passed = head.summary.turns.iter().map(|turn| formula::all_of(&turn.guards));
    let compared = head.summary.tests.iter().flat_map(Expr::descendants).filter(|part| comparison(part).is_some());
    for test in distinct(head.summary.tests.iter().chain(compared).cloned().chain(passed)) {
        let indexes = test.descendants().filter_map(indexing).map(|(_, index)| index.clone());
        for index in distinct(indexes.filter(|index| index.as_int().is_none())) {
            let general = [Some(replaced(&test, &index, &k)), at_turn_of(head, &index, &test)];
            for general in distinct(general.into_iter().flatten()) {
                match comparison(&general) {
                    Some((_, left, right)) => found.extend([Lt, Le, Gt, Ge, Eq, Ne].map(|op| left.with(op, right))),
                    None => found.extend([not(&general), general]),
                }
            }
        }
    }
    found
}

/// Equations and bounds for the elements of `sequence` in one segment, against their places, their neighbours in
/// other sequences, and the loop's integers.
fn fitted(head: &Head, sequence: &Expr, sequences: &[Expr], segment: Segment, reach: Reach) -> Vec<Expr> {
    let places =
        segment.ends().enumerate().flat_map(|(state, (lo, hi))| (lo..hi).take(8).map(move |place| (state, place)));
    let rows: Vec<(usize, i128)> = places.take(MOST_ROWS).collect();
    let elements = |whole: &Expr, is_subject: bool| {
        let states = head.states.iter().take(rows.last()?.0 + 1);
        let wholes: Vec<Value> = states.map(|state| head.value(whole, &state.locals, state)).collect::<Option<_>>()?;
        let values = rows
            .iter()
            .map(|(state, place)| small(wholes[*state].parts().get(usize::try_from(*place).ok()?)?.as_int()?));
        Some(Column { formula: at_binder(head, whole), values: values.collect::<Option<_>>()?, is_subject })
    };
    let Some(subject) = elements(sequence, true) else { return Vec::new() };
    let mut columns = vec![Column {
        formula: head.reader.binder(0),
        values: rows.iter().map(|row| row.1).collect(),
        is_subject: false,
    }];
    let mut numbers = head.numbers();
    numbers.sort_by_key(|number| head.moves(number));
    for formula in numbers {
        let values = head.column(&formula).map(|values| rows.iter().map(|row| values[row.0]).collect());
        columns.extend(values.map(|values| Column { formula, values, is_subject: false }));
    }
    let others = sequences.iter().filter(|other| !same(other, sequence)).cloned().chain(head.start(sequence));
    columns.extend(others.filter_map(|other| elements(&other, false)));
    let table = Table::new(columns.into_iter().chain([subject]));
    let equations = equalities::equations(&table, if reach == Reach::Near { 1 } else { 3 });
    if reach == Reach::Near && !equations.is_empty() {
        return equations;
    }
    let is_near = |column: &Column| column.is_subject || reach == Reach::Far;
    let near = Table { columns: table.columns.into_iter().filter(is_near).collect() };
    let constants = head.constants();
    // A running total grows with its place.
    let count = Column {
        formula: head.reader.binder(0).plus(1),
        values: rows.iter().map(|row| row.1 + 1).collect(),
        is_subject: false,
    };
    let growth = bounds::multiples_of(&near, &count, &constants).into_iter().filter(|_| reach == Reach::Far).collect();
    [equations, bounds::inequalities(&near, &constants, Reach::Near), bounds::congruences(&near), growth].concat()
}

type Shape<'a> = Box<dyn Fn(&Segment) -> Expr + 'a>;

/// For a loop that rearranges a sequence: that a segment is in order, perhaps but for one place, that one segment
/// lies below another, and that an element bounds a segment.
fn orders(head: &Head, sequence: &Expr, segments: &[Segment]) -> Vec<Expr> {
    let rearranges = head.looped.body.descendants().any(|node| matches!(node.kind, ExprKind::Mutate(_, Prim::Swap, _)))
        || head
            .summary
            .turns
            .iter()
            .flat_map(|turn| &turn.bindings.cells)
            .any(|(_, value)| indexing(value).is_some_and(|(from, _)| same(from, sequence)));
    if !rearranges || !head.moves(sequence) || !sequence.ty.element().is_some_and(crate::ir::Type::is_integer) {
        return Vec::new();
    }
    let (k, m, indexes) = (head.reader.binder(0), head.reader.binder(1), head.indexes());
    let in_order = element(sequence, &k).with(Le, &element(sequence, &m));
    let (zero, length) = (Expr::exact(0), sequence.length());
    let mut shapes: Vec<Shape> = vec![
        Box::new(|segment| segment.forall(head, &forall(&m, &k, &segment.1.formula, &in_order))),
        Box::new(|segment| segment.forall(head, &forall(&m, &k, &length, &in_order))),
        Box::new(|segment| {
            forall(
                &k,
                &zero,
                &length,
                &forall(&m, &segment.0.formula, &segment.1.formula, &implied(&[k.with(Le, &m)], &in_order)),
            )
        }),
    ];
    for index in &indexes {
        let (k, m, in_order) = (&k, &m, &in_order);
        shapes.push(Box::new(move |segment| {
            segment.forall(head, &forall(m, k, &segment.1.formula, &implied(&[m.with(Ne, index)], in_order)))
        }));
        for op in [Le, Ge] {
            shapes.push(Box::new(move |segment| {
                segment.forall(head, &element(sequence, k).with(op, &element(sequence, index)))
            }));
        }
    }
    shapes
        .iter()
        .flat_map(|shape| {
            widest(segments, |segment| head.allows(&shape(segment))).into_iter().map(move |segment| shape(&segment))
        })
        .collect()
}
