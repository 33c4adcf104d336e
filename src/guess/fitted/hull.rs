//! Inequalities between two columns with any small slope: the sides of the convex hull of their rows.

use super::equalities::gcd;
use super::table::{Column, Table};
use crate::formula::Linear;
use crate::ir::{BinaryOp, Expr};

const LARGEST_FACTOR: i128 = 100;
/// Any two rows lie on a line; so many on one side are no accident.
const FEWEST_ON_A_SIDE: usize = 4;
/// Keeps products of coordinates in range. A row past it may still contradict a side later.
const LARGEST_VALUE: i128 = 1 << 60;

type Point = (i128, i128);

pub fn inequalities(table: &Table) -> Vec<Expr> {
    let pairs =
        table.subjects().flat_map(|(at, subject)| table.columns[..at].iter().map(move |other| (subject, other)));
    pairs.flat_map(|(subject, other)| between(subject, other)).collect()
}

fn between(first: &Column, second: &Column) -> Vec<Expr> {
    let rows = first.values.iter().copied().zip(second.values.iter().copied());
    let bound = |(a, b, limit): (i128, i128, i128)| {
        let sum = Linear::default().plus(&first.formula, a).plus(&second.formula, b);
        sum.plus(&Expr::exact(limit), -1).compared(BinaryOp::Le)
    };
    sides(rows.filter(|(x, y)| x.abs().max(y.abs()) < LARGEST_VALUE).collect()).into_iter().map(bound).collect()
}

/// Each `(a, b, limit)` with `a * x + b * y <= limit` at every point, by Andrew's monotone chain.
fn sides(mut points: Vec<Point>) -> Vec<(i128, i128, i128)> {
    points.sort_unstable();
    points.dedup();
    let mut found = Vec::new();
    for _half in 0..2 {
        let mut chain: Vec<Point> = Vec::new();
        for &(x, y) in &points {
            while let [.., from, to] = chain[..]
                && (to.0 - from.0) * (y - from.1) <= (to.1 - from.1) * (x - from.0)
            {
                chain.pop();
            }
            chain.push((x, y));
        }
        for (from, to) in chain.iter().zip(chain.iter().skip(1)) {
            let common = gcd(to.1 - from.1, to.0 - from.0);
            let (a, b) = ((to.1 - from.1) / common, (from.0 - to.0) / common);
            let limit = a * from.0 + b * from.1;
            let is_small = [a, b].iter().all(|factor| (1..=LARGEST_FACTOR).contains(&factor.abs()));
            if is_small && points.iter().filter(|(x, y)| a * x + b * y == limit).count() >= FEWEST_ON_A_SIDE {
                found.push((a, b, limit));
            }
        }
        points.reverse();
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_staircase_lies_between_two_lines() {
        let steps = (0..20).map(|i| (i, (i + 2) / 3)).collect();
        assert_eq!(super::sides(steps), [(1, -3, 0), (-1, 3, 2)]);
    }
}
