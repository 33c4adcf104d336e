//! Inequalities and congruences that hold in every row. Their constants are small or are the program's own, since
//! the most that a few runs happened to reach is no bound.

use super::Reach;
use super::equalities::gcd;
use super::table::{Column, Table};
use crate::formula::Linear;
use crate::ir::{BinaryOp, BinaryOp::*, Expr, Type};

const NEAR: i128 = 2;
const LARGEST_MODULUS: i128 = 1 << 16;

/// A sum of columns, and its value in each row.
#[derive(Clone)]
struct Combination {
    sum: Linear,
    values: Vec<i128>,
}

impl Combination {
    fn of(column: &Column) -> Combination {
        Combination { sum: Linear::of(&column.formula), values: column.values.clone() }
    }

    fn plus(&self, column: &Column, factor: i128) -> Combination {
        let values =
            self.values.iter().zip(&column.values).map(|(own, other)| own.saturating_add(other.saturating_mul(factor)));
        Combination { sum: self.sum.clone().plus(&column.formula, factor), values: values.collect() }
    }

    /// The greatest value for `Le`, and the least for `Ge`.
    fn extreme(&self, op: BinaryOp) -> i128 {
        let values = self.values.iter().copied();
        if op == Le { values.max() } else { values.min() }.unwrap_or(0)
    }

    fn is_within(&self, op: BinaryOp, limit: i128) -> bool {
        if op == Le { self.extreme(op) <= limit } else { self.extreme(op) >= limit }
    }

    fn is_constant(&self) -> bool {
        self.extreme(Le) == self.extreme(Ge)
    }

    fn compared(&self, op: BinaryOp, limit: i128) -> Expr {
        self.sum.clone().plus(&Expr::exact(limit), -1).compared(op)
    }
}

pub fn inequalities(table: &Table, constants: &[i128], reach: Reach) -> Vec<Expr> {
    let mut found = Vec::new();
    for (position, column) in table.subjects().filter(|(_, column)| !column.values.is_empty()) {
        let subject = Combination::of(column);
        for op in [Le, Ge] {
            found.extend(by_constants(column, op, constants));
            for (other_position, other) in table.columns.iter().enumerate().filter(|(at, _)| *at != position) {
                if other.is_constant() || column.is_constant() {
                    continue;
                }
                if other_position < position {
                    found.extend(by_offset(&subject.plus(other, -1), op, constants));
                    found.extend(
                        by_offset(&subject.plus(other, 1), op, constants).into_iter().filter(|_| reach == Reach::Far),
                    );
                }
                if other.is_subject || reach == Reach::Far {
                    found.extend(by_multiples(&subject, other, op, constants));
                }
                if other.is_subject && reach == Reach::Far {
                    found.extend(by_two_others(table, [position, other_position], op, constants));
                }
            }
        }
    }
    found
}

fn is_round(value: i128, constants: &[i128]) -> bool {
    value.unsigned_abs() <= NEAR as u128
        || constants.iter().any(|constant| value.unsigned_abs().abs_diff(constant.unsigned_abs()) <= 1)
}

fn by_constants(column: &Column, op: BinaryOp, constants: &[i128]) -> Vec<Expr> {
    let subject = Combination::of(column);
    let mut limits: Vec<i128> = constants.iter().copied().filter(|limit| subject.is_within(op, *limit)).collect();
    limits.sort_by_key(|limit| limit.abs_diff(subject.extreme(op)));
    limits.truncate(2);
    limits.extend(Some(subject.extreme(op)).filter(|reached| is_round(*reached, constants)));
    let is_of_its_type = |limit: &i128| matches!(column.formula.ty, Type::Int(int) if if op == Le { int.max() <= (*limit).into() } else { int.min() >= (*limit).into() });
    limits.into_iter().filter(|limit| !is_of_its_type(limit)).map(|limit| subject.compared(op, limit)).collect()
}

fn by_offset(combination: &Combination, op: BinaryOp, constants: &[i128]) -> Vec<Expr> {
    let reached = Some(combination.extreme(op)).filter(|reached| is_round(*reached, constants));
    let zero = combination.is_within(op, 0).then_some(0);
    let limits = reached.into_iter().chain(zero).filter(|_| !combination.is_constant());
    limits.map(|limit| combination.compared(op, limit)).collect()
}

/// Each subject between two multiples of `unit`.
pub fn multiples_of(table: &Table, unit: &Column, constants: &[i128]) -> Vec<Expr> {
    let both = |column| [Le, Ge].map(|op| by_multiples(&Combination::of(column), unit, op, constants)).concat();
    table.subjects().flat_map(|(_, column)| both(column)).collect()
}

/// `subject op c * other`, for the two constants that come closest.
fn by_multiples(subject: &Combination, other: &Column, op: BinaryOp, constants: &[i128]) -> Vec<Expr> {
    let mut factors: Vec<i128> = constants.iter().flat_map(|constant| [*constant, -constant]).chain([2]).collect();
    factors.sort_by_key(|factor| if op == Le { *factor } else { -factor });
    factors.dedup();
    let holding = factors
        .into_iter()
        .map(|factor| (factor, subject.plus(other, -factor)))
        .filter(|(_, gap)| gap.is_within(op, 0));
    let telling = holding.take(2).take_while(|(factor, gap)| !(0..=1).contains(factor) && !gap.is_constant());
    telling.filter(|_| other.values.iter().all(|value| *value >= 0)).map(|(_, gap)| gap.compared(op, 0)).collect()
}

/// `subject op other * third`, and `subject op c * other + d * third` where some row meets it exactly.
fn by_two_others(table: &Table, [subject, other]: [usize; 2], op: BinaryOp, constants: &[i128]) -> Vec<Expr> {
    let (own, second) = (Combination::of(&table.columns[subject]), &table.columns[other]);
    let factors: Vec<i128> =
        constants.iter().copied().filter(|constant| (1..=10).contains(constant)).take(4).chain([-1]).collect();
    let mut found = Vec::new();
    if own.plus(second, -1).is_within(op, 0) && op == Le {
        return found;
    }
    for (position, third) in
        table.columns.iter().enumerate().filter(|(at, third)| *at != subject && !third.is_constant())
    {
        let values = second.values.iter().zip(&third.values).map(|(left, right)| left.saturating_mul(*right)).collect();
        let gap =
            own.plus(&Column { formula: second.formula.with(Mul, &third.formula), values, is_subject: false }, -1);
        found.extend((op == Le && gap.is_within(op, 0) && !gap.is_constant()).then(|| gap.compared(op, 0)));
        for (first, last) in
            factors.iter().flat_map(|first| factors.iter().map(move |last| (first, last))).filter(|_| position < other)
        {
            let gap = own.plus(second, -first).plus(third, -last);
            let is_met = |row: &usize| gap.values[*row] == 0 && second.values[*row] != 0 && third.values[*row] != 0;
            let is_tight = || (0..table.rows()).filter(is_met).count() * 12 >= table.rows();
            found.extend((gap.is_within(op, 0) && !gap.is_constant() && is_tight()).then(|| gap.compared(op, 0)));
        }
    }
    found
}

/// That a subject, or its difference from another column, always leaves the same remainder.
pub fn congruences(table: &Table) -> Vec<Expr> {
    let congruence = |combination: &Combination| {
        let first = *combination.values.first()?;
        let modulus = combination.values.iter().fold(0, |modulus, value| gcd(modulus, value - first));
        let remainder = first.rem_euclid(Some(modulus).filter(|modulus| (2..=LARGEST_MODULUS).contains(modulus))?);
        // `%` truncates, so only of a value that is not negative does it give the remainder.
        let (taken, left) = if combination.is_within(Ge, 0) { (0, remainder) } else { (remainder, 0) };
        let dividend = combination.sum.clone().plus(&Expr::exact(taken), -1).expr();
        Some(dividend.with(Rem, &Expr::exact(modulus)).with(Eq, &Expr::exact(left)))
    };
    let mut found = Vec::new();
    for (position, column) in table.subjects() {
        let subject = Combination::of(column);
        match congruence(&subject) {
            Some(fact) => found.push(fact),
            None => {
                found.extend(table.columns[..position].iter().filter_map(|other| congruence(&subject.plus(other, -1))))
            }
        }
    }
    found
}
