//! Polynomial equations that hold in every row: each product of columns that is a combination of simpler ones gives
//! one. The elimination works modulo a prime, so numbers stay small, and fractions are recovered at the end.

use super::table::Table;
use crate::formula::Linear;
use crate::ir::{BinaryOp, Expr};

const PRIME: u64 = (1 << 61) - 1;
/// An equation with a larger denominator, or with more terms, is an accident of the rows.
const LARGEST_DENOMINATOR: i128 = 720;
const MOST_TERMS: usize = 7;
const MOST_PRODUCTS: usize = 130;
/// So many more rows than unknowns make an accident unlikely.
const SPARE_ROWS: usize = 2;

/// Positions of columns, in rising order.
type Product = Vec<usize>;

/// A combination of products whose values are zero before `pivot`, and one there.
struct Reduced {
    pivot: usize,
    values: Vec<u64>,
    factors: Vec<u64>,
}

pub fn equations(table: &Table, degree: usize) -> Vec<Expr> {
    let residues: Vec<Vec<u64>> = (table.columns.iter())
        .map(|column| column.values.iter().map(|value| value.rem_euclid(PRIME.into()) as u64).collect())
        .collect();
    let products = products(table, degree);
    let (mut basis, mut explained, mut found) = (Vec::<Reduced>::new(), Vec::<&Product>::new(), Vec::new());
    for (position, product) in products.iter().enumerate() {
        if explained.iter().any(|part| divides(part, product))
            || (basis.len() + SPARE_ROWS > table.rows() && product.len() > 1)
        {
            continue;
        }
        let mut values: Vec<u64> =
            (0..table.rows()).map(|row| product.iter().fold(1, |all, at| times(all, residues[*at][row]))).collect();
        let mut factors = vec![0; products.len()];
        factors[position] = 1;
        for earlier in &basis {
            let scale = PRIME - values[earlier.pivot];
            add_multiple(&mut values, &earlier.values, scale);
            add_multiple(&mut factors, &earlier.factors, scale);
        }
        if let Some(pivot) = values.iter().position(|value| *value != 0) {
            let scale = inverse(values[pivot]);
            values.iter_mut().chain(&mut factors).for_each(|value| *value = times(*value, scale));
            basis.push(Reduced { pivot, values, factors });
        } else {
            explained.push(product);
            found.extend(equation(table, &products, &factors));
        }
    }
    found
}

/// By degree, so that each is explained by simpler ones.
fn products(table: &Table, degree: usize) -> Vec<Product> {
    let mut all: Vec<Product> = vec![Vec::new()];
    let mut next = 0;
    while let Some(product) =
        all.get(next).filter(|product| product.len() < degree && all.len() < MOST_PRODUCTS).cloned()
    {
        let from = product.last().copied().unwrap_or(0);
        all.extend((from..table.columns.len()).map(|column| [&product[..], &[column]].concat()));
        next += 1;
    }
    all
}

fn divides(part: &Product, whole: &Product) -> bool {
    let mut rest = whole.iter();
    part.iter().all(|factor| rest.any(|other| other == factor))
}

fn equation(table: &Table, products: &[Product], factors: &[u64]) -> Option<Expr> {
    let terms = products.iter().zip(factors).filter(|(_, factor)| **factor != 0);
    let mut terms: Vec<(&Product, (i128, i128))> =
        terms.map(|(product, factor)| Some((product, fraction(*factor)?))).collect::<Option<_>>()?;
    let common = terms.iter().try_fold(1, |common, (_, (_, below))| {
        Some(common / gcd(common, *below) * below).filter(|common| *common <= LARGEST_DENOMINATOR)
    })?;
    let is_about_subject = |product: &Product| product.iter().any(|at| table.columns[*at].is_subject);
    if terms.len() > MOST_TERMS || !terms.iter().any(|(product, _)| is_about_subject(product)) {
        return None;
    }
    // The last subject that stands alone leads, as in `2 * total == i * i + i`.
    terms.reverse();
    terms.sort_by_key(|(product, _)| !(product.len() == 1 && is_about_subject(product)));
    let sum = terms.iter().fold(Linear::default(), |sum, (product, (above, below))| {
        let factors = product.iter().rev().map(|at| table.columns[*at].formula.clone());
        sum.plus(
            &factors.reduce(|all, factor| all.with(BinaryOp::Mul, &factor)).unwrap_or(Expr::exact(1)),
            above * (common / below),
        )
    });
    Some(sum.compared(BinaryOp::Eq))
}

/// The fraction with a small denominator that has this residue, by the extended Euclidean algorithm.
fn fraction(residue: u64) -> Option<(i128, i128)> {
    let (mut earlier, mut latest) = ((i128::from(PRIME), 0_i128), (i128::from(residue), 1_i128));
    while latest.0 >> 42 != 0 {
        let quotient = earlier.0 / latest.0;
        (earlier, latest) = (latest, (earlier.0 - quotient * latest.0, earlier.1 - quotient * latest.1));
    }
    (latest.1.abs() <= LARGEST_DENOMINATOR).then(|| (latest.0 * latest.1.signum(), latest.1.abs()))
}

pub fn gcd(left: i128, right: i128) -> i128 {
    if right == 0 { left.abs() } else { gcd(right, left % right) }
}

fn times(left: u64, right: u64) -> u64 {
    (u128::from(left) * u128::from(right) % u128::from(PRIME)) as u64
}

fn add_multiple(target: &mut [u64], source: &[u64], scale: u64) {
    if scale != PRIME {
        target.iter_mut().zip(source).for_each(|(value, added)| *value = (*value + times(*added, scale)) % PRIME);
    }
}

/// By Fermat's little theorem.
fn inverse(value: u64) -> u64 {
    (0..61).rev().fold(1, |power, bit| times(times(power, power), if (PRIME - 2) >> bit & 1 == 1 { value } else { 1 }))
}
