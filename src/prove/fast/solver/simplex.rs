//! Linear arithmetic: bounds on unknowns and on sums of them, checked over the rationals by the simplex method.
//! Whole numbers come from splitting cases on the forms that `fractional_form` picks.

use std::cmp::{Ordering, Reverse};
use std::rc::Rc;

use dashu_int::IBig;
use dashu_int::ops::{Abs, DivEuclid};
use rustc_hash::FxHashMap;

use super::clauses::{Cause, Conflict};
use super::tableau::{Row, Tableau};
use crate::prove::fast::interval::Interval;
use crate::prove::fast::linear::{Linear, Multiples, Var, common_divisor};

/// After this many pivots in one check, the choice follows Bland's rule, which cannot cycle.
const FREE_PIVOTS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Lower,
    Upper,
}

impl Side {
    fn opposite(self) -> Self {
        if self == Self::Lower { Self::Upper } else { Self::Lower }
    }

    /// How a value that breaks a bound on this side compares with it.
    fn outside(self) -> Ordering {
        if self == Self::Lower { Ordering::Less } else { Ordering::Greater }
    }

    /// The side of an unknown that bounds this side of `factor` times it.
    fn through(self, factor: &IBig) -> Self {
        if *factor < IBig::ZERO { self.opposite() } else { self }
    }
}

struct Bound {
    value: IBig,
    cause: Cause,
}

#[derive(Default)]
struct Unknown {
    bounds: [Option<Bound>; 2],
    /// For a name of a sum: the sum, over unknowns that are not names.
    definition: Option<Rc<Multiples>>,
    /// A name without bounds constrains nothing, so it may be left out of the tableau.
    is_dormant: bool,
}

#[derive(Default)]
pub struct Simplex {
    pub tableau: Tableau,
    unknowns: Vec<Unknown>,
    names: FxHashMap<Rc<Multiples>, Var>,
    replaced: Vec<(Var, Side, Option<Bound>)>,
}

impl Simplex {
    pub fn new_var(&mut self) -> Var {
        self.unknowns.push(Unknown::default());
        self.tableau.new_var()
    }

    /// The unknown that stands for primitive multiples, if there is one.
    pub fn known_name(&self, primitive: &Multiples) -> Option<Var> {
        if let [(var, _)] = primitive[..] { Some(var) } else { self.names.get(primitive).copied() }
    }

    pub fn name(&mut self, primitive: Multiples) -> Var {
        self.known_name(&primitive).unwrap_or_else(|| {
            let (var, definition) = (self.new_var(), Rc::new(primitive));
            self.names.insert(definition.clone(), var);
            self.unknowns[var.index()] =
                Unknown { definition: Some(definition), is_dormant: true, bounds: [None, None] };
            var
        })
    }

    pub fn definition(&self, var: Var) -> Option<&Multiples> {
        self.unknowns[var.index()].definition.as_deref()
    }

    fn bound(&self, var: Var, side: Side) -> Option<&Bound> {
        self.unknowns[var.index()].bounds[side as usize].as_ref()
    }

    fn limit(&self, var: Var, side: Side) -> Option<&IBig> {
        self.bound(var, side).map(|bound| &bound.value)
    }

    /// In the current state, with fractions rounded down.
    pub fn value_of(&self, var: Var) -> IBig {
        match self.definition(var) {
            Some(definition) if self.unknowns[var.index()].is_dormant => self.total(definition),
            _ => self.tableau.value(var),
        }
    }

    fn total(&self, multiples: &Multiples) -> IBig {
        multiples.iter().map(|(var, factor)| factor * self.tableau.value(*var)).sum()
    }

    pub fn value(&self, form: &Linear) -> IBig {
        self.total(&form.multiples) + &form.constant
    }

    /// What the bounds on the form's unknowns, and on the form itself, say of it.
    pub fn interval(&self, form: &Linear) -> Interval {
        let mut by_parts = Interval::point(form.constant.clone());
        for (var, factor) in &form.multiples {
            by_parts.add_scaled(self.limit(*var, Side::Lower), self.limit(*var, Side::Upper), factor);
        }
        if form.multiples.len() < 2 {
            return by_parts;
        }
        let (scale, primitive) = form.primitive();
        let Some(name) = self.known_name(&primitive) else { return by_parts };
        let mut whole = Interval::point(form.constant.clone());
        whole.add_scaled(self.limit(name, Side::Lower), self.limit(name, Side::Upper), &scale);
        whole.meet(by_parts)
    }

    /// Returns whether the bound is tighter than the one before.
    pub fn restrict(&mut self, var: Var, side: Side, value: &IBig, cause: Cause) -> Result<bool, Conflict> {
        if self.limit(var, side).is_some_and(|known| known.cmp(value) != side.outside()) {
            return Ok(false);
        }
        if let Some(other) = self.bound(var, side.opposite()).filter(|other| other.value.cmp(value) == side.outside()) {
            return Err(vec![cause, other.cause]);
        }
        let unknown = &mut self.unknowns[var.index()];
        self.replaced.push((var, side, unknown.bounds[side as usize].replace(Bound { value: value.clone(), cause })));
        if let (true, Some(definition)) = (std::mem::take(&mut unknown.is_dormant), &unknown.definition) {
            self.tableau.add_row(var, definition);
        }
        if self.tableau.is_basic(var) {
            self.tableau.suspects.push(var);
        } else if self.tableau.free_value(var).cmp(value) == side.outside() {
            self.tableau.move_free(var, value.clone());
        }
        Ok(true)
    }

    pub fn mark(&self) -> usize {
        self.replaced.len()
    }

    pub fn undo(&mut self, mark: usize) {
        for (var, side, bound) in self.replaced.drain(mark..).rev() {
            self.unknowns[var.index()].bounds[side as usize] = bound;
        }
    }

    /// Moves to a state within all bounds. Returns false if `allowance` steps were not enough.
    pub fn check(&mut self, allowance: u64) -> Result<bool, Conflict> {
        let (start, mut pivots) = (self.tableau.steps, 0);
        while !self.tableau.suspects.is_empty() {
            if self.tableau.steps - start > allowance {
                return Ok(false);
            }
            let mut suspects = std::mem::take(&mut self.tableau.suspects);
            self.tableau.steps += 1 + suspects.len() as u64 / 2;
            let broken = |var: Var| {
                let index = self.tableau.row_of(var)?;
                Some((index, self.broken_bound(&self.tableau.rows[index])?))
            };
            suspects.retain(|var| broken(*var).is_some());
            suspects.sort_unstable();
            suspects.dedup();
            let first = suspects.first().and_then(|var| broken(*var)).map(|(index, (side, _))| (index, side));
            self.tableau.suspects = suspects;
            let Some((index, side)) = first else { break };
            let row = &self.tableau.rows[index];
            let bound = self.bound(row.basic, side).expect("the bound is broken");
            let (entering, target) = (self.entering(row, side, bound, pivots >= FREE_PIVOTS)?, bound.value.clone());
            self.tableau.pivot(index, entering, target, |basic| {
                let unknown = &mut self.unknowns[basic.index()];
                unknown.is_dormant = unknown.definition.is_some() && unknown.bounds.iter().all(Option::is_none);
                unknown.is_dormant
            });
            pivots += 1;
        }

        Ok(true)
    }

    fn broken_bound(&self, row: &Row) -> Option<(Side, &Bound)> {
        [Side::Lower, Side::Upper].into_iter().find_map(|side| {
            let bound = self.bound(row.basic, side)?;
            let order = if row.scale.is_one() {
                row.total.cmp(&bound.value)
            } else {
                row.total.cmp(&(&bound.value * &row.scale))
            };
            (order == side.outside()).then_some((side, bound))
        })
    }

    /// A free unknown that can move the row towards its broken bound, unless all of them together cannot reach it.
    fn entering(&self, row: &Row, side: Side, broken: &Bound, use_bland: bool) -> Result<Var, Conflict> {
        let stop = |(var, factor): &(Var, IBig)| self.bound(*var, side.opposite().through(factor));
        let reach: Option<IBig> = row.multiples.iter().map(|part| Some(&part.1 * &stop(part)?.value)).sum();
        if reach.is_some_and(|reach| reach.cmp(&(&broken.value * &row.scale)) == side.outside()) {
            return Err(row.multiples.iter().filter_map(stop).chain([broken]).map(|bound| bound.cause).collect());
        }
        let can_move =
            |part: &&(Var, IBig)| stop(part).is_none_or(|stop| stop.value != *self.tableau.free_value(part.0));
        let mut movable = row.multiples.iter().filter(can_move);
        // A unit factor keeps values whole, and a late unknown is in few other rows.
        let cost =
            |(var, factor): &&(Var, IBig)| (!factor.abs().is_one(), self.definition(*var).is_some(), Reverse(*var));
        let chosen = if use_bland { movable.next() } else { movable.min_by_key(cost) };
        Ok(chosen.expect("a row that can reach its bound has an unknown that can move").0)
    }

    /// A form that is whole in every integer state, but now lies strictly between 0 and 1.
    /// It leaves out the unknowns that could absorb any split, as `q` does in `2p = 2q + r`.
    pub fn fractional_form(&self, turn: usize) -> Option<Linear> {
        let divides = |divisor: &IBig, value: &IBig| divisor.is_one() || (value % divisor).is_zero();
        let is_fractional = |row: &&Row| !divides(&row.scale, &row.total) && self.definition(row.basic).is_none();
        let rows: Vec<&Row> = self.tableau.rows.iter().filter(is_fractional).collect();
        let strides = rows.iter().map(|row| (*row, self.stride(row)));
        let mut stuck = strides.filter(|(row, stride)| !divides(stride, &row.total)).filter(|_| turn % 4 != 3);
        let any = rows.get(turn % rows.len().max(1))?;
        let (row, divisor) = stuck.next().unwrap_or((any, any.scale.clone()));
        let mut form = Linear::from(row.basic).times(&(&row.scale / &divisor));
        let mut rest = IBig::ZERO;
        for (var, factor) in &row.multiples {
            if divides(&divisor, factor) {
                let multiples = self.definition(*var).cloned().unwrap_or_else(|| vec![(*var, IBig::ONE)]);
                form.add_scaled(&Linear { multiples, constant: IBig::ZERO }, &-(factor / &divisor));
            } else {
                rest += factor * self.tableau.free_value(*var);
            }
        }
        Some(form.offset(-rest.div_euclid(divisor)))
    }

    /// The common divisor of the row's scale and of the factors of those unknowns that have room to move.
    fn stride(&self, row: &Row) -> IBig {
        let has_room =
            |(var, factor): &&(Var, IBig)| match (self.limit(*var, Side::Lower), self.limit(*var, Side::Upper)) {
                (Some(lo), Some(hi)) => (hi - lo) * factor.abs() >= row.scale,
                _ => true,
            };
        common_divisor(row.scale.clone(), row.multiples.iter().filter(has_room).map(|(_, factor)| factor))
    }
}
