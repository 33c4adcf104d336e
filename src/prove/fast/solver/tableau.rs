//! The rows of the simplex method, in integers: a row gives a multiple of its basic unknown in terms of free ones.
//! Free unknowns only ever take whole values, so no fractions are stored.

use dashu_int::IBig;
use dashu_int::ops::{Abs, DivEuclid};

use crate::prove::fast::linear::{Multiples, Var, add_multiples, common_divisor, factor_of};

/// `scale * basic` is the sum of `multiples`, which now comes to `total`. The scale is positive.
pub struct Row {
    pub basic: Var,
    pub scale: IBig,
    pub multiples: Multiples,
    pub total: IBig,
    /// A bit for each unknown's number modulo 128, to pass over most rows without a search.
    filter: u128,
}

impl Row {
    fn factor(&self, var: Var) -> Option<&IBig> {
        if self.filter & filter_bit(var) == 0 { None } else { factor_of(&self.multiples, var) }
    }

    /// Replaces the basic unknown of `source` by what that row says it is.
    fn eliminate(&mut self, source: &Row) {
        let Ok(position) = self.multiples.binary_search_by_key(&source.basic, |(var, _)| *var) else { return };
        let (_, factor) = self.multiples.remove(position);
        if !source.scale.is_one() {
            self.scale *= &source.scale;
            self.multiples.iter_mut().for_each(|(_, factor)| *factor *= &source.scale);
        }
        self.multiples = add_multiples(std::mem::take(&mut self.multiples), &source.multiples, &factor);
    }

    fn normalise(&mut self, values: &[IBig]) {
        let divisor = common_divisor(self.scale.clone(), self.multiples.iter().map(|(_, factor)| factor));
        if !divisor.is_one() {
            self.scale /= &divisor;
            self.multiples.iter_mut().for_each(|(_, factor)| *factor /= &divisor);
        }
        (self.total, self.filter) = (IBig::ZERO, 0);
        for (var, factor) in &self.multiples {
            self.filter |= filter_bit(*var);
            if !values[var.index()].is_zero() {
                self.total += factor * &values[var.index()];
            }
        }
    }
}

fn filter_bit(var: Var) -> u128 {
    1 << (var.0 % 128)
}

#[derive(Default)]
pub struct Tableau {
    pub rows: Vec<Row>,
    pub steps: u64,
    /// Every basic unknown that may be out of its bounds is among these, perhaps more than once.
    pub suspects: Vec<Var>,
    /// By unknown; meaningful while it is free.
    values: Vec<IBig>,
    /// By unknown; present while it is basic.
    row_of: Vec<Option<usize>>,
}

impl Tableau {
    pub fn new_var(&mut self) -> Var {
        self.values.push(IBig::ZERO);
        self.row_of.push(None);
        Var(self.values.len() as u32 - 1)
    }

    pub fn is_basic(&self, var: Var) -> bool {
        self.row_of[var.index()].is_some()
    }

    pub fn row_of(&self, var: Var) -> Option<usize> {
        self.row_of[var.index()]
    }

    pub fn free_value(&self, var: Var) -> &IBig {
        &self.values[var.index()]
    }

    /// Rounded down.
    pub fn value(&self, var: Var) -> IBig {
        match self.row_of[var.index()].map(|row| &self.rows[row]) {
            None => self.free_value(var).clone(),
            Some(row) if row.scale.is_one() => row.total.clone(),
            Some(row) => (&row.total).div_euclid(&row.scale),
        }
    }

    /// Adds the row `basic = definition`, for an unknown that is in no row.
    pub fn add_row(&mut self, basic: Var, definition: &Multiples) {
        let mut row = Row { basic, scale: IBig::ONE, multiples: definition.clone(), total: IBig::ZERO, filter: 0 };
        for source in definition.iter().filter_map(|(var, _)| self.row_of[var.index()]) {
            row.eliminate(&self.rows[source]);
            self.steps += row.multiples.len() as u64;
        }
        row.normalise(&self.values);
        self.steps += row.multiples.len() as u64;
        self.push_row(row);
    }

    fn push_row(&mut self, row: Row) {
        self.row_of[row.basic.index()] = Some(self.rows.len());
        self.suspects.push(row.basic);
        self.rows.push(row);
    }

    fn take_row(&mut self, index: usize) -> Row {
        let row = self.rows.swap_remove(index);
        self.row_of[row.basic.index()] = None;
        if let Some(moved) = self.rows.get(index) {
            self.row_of[moved.basic.index()] = Some(index);
        }
        row
    }

    pub fn move_free(&mut self, var: Var, value: IBig) {
        let change = &value - self.free_value(var);
        self.values[var.index()] = value;
        self.steps += self.rows.len() as u64 / 8;
        for row in &mut self.rows {
            if let Some(step) = row.factor(var).map(|factor| factor * &change) {
                row.total += step;
                self.suspects.push(row.basic);
            }
        }
    }

    /// Frees the basic unknown of a row at `value`, and makes `entering` basic.
    /// Another row that would change is dropped instead if `discard` says so of its basic unknown.
    pub fn pivot(&mut self, index: usize, entering: Var, value: IBig, mut discard: impl FnMut(Var) -> bool) {
        let Row { basic, scale, mut multiples, .. } = self.take_row(index);
        self.values[basic.index()] = value;
        let position = multiples.partition_point(|(var, _)| *var < entering);
        let (_, factor) = multiples.remove(position);
        let sign = factor.signum();
        let multiples = add_multiples(vec![(basic, scale * &sign)], &multiples, &-sign);
        let mut solved = Row { basic: entering, scale: factor.abs(), multiples, total: IBig::ZERO, filter: 0 };
        solved.normalise(&self.values);
        self.steps += 4 + self.rows.len() as u64 / 8;
        for index in (0..self.rows.len()).rev() {
            let row = &mut self.rows[index];
            if row.factor(entering).is_none() {
                continue;
            }
            if discard(row.basic) {
                self.take_row(index);
            } else {
                row.eliminate(&solved);
                row.normalise(&self.values);
                self.steps += 2 + row.multiples.len() as u64;
                self.suspects.push(row.basic);
            }
        }
        self.push_row(solved);
    }
}
