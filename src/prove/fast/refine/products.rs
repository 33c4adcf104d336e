//! Linear facts about products that the current state breaks: signs, bounds and monotonicity.

use dashu_int::IBig;
use dashu_int::ops::BitTest;

use super::state::State;
use crate::prove::fast::encode::{Derived, Encoder, Product};
use crate::prove::fast::linear::Linear;
use crate::prove::fast::solver::Solver;

const MAX_PRODUCTS: usize = 24;
const MAX_PIVOT_BITS: usize = 256;

/// The consequence is not negative if none of the conditions is.
pub struct Lemma {
    pub conditions: Vec<Linear>,
    pub consequence: Linear,
}

fn products<'a>(encoder: &'a Encoder) -> impl DoubleEndedIterator<Item = &'a Product> {
    encoder
        .derived
        .iter()
        .filter_map(|derived| if let Derived::Product(product) = derived { Some(product) } else { None })
}

fn is_wrong(solver: &Solver, product: &Product) -> bool {
    let value = |form| solver.simplex.value(form);
    value(&product.left) * value(&product.right) != value(&product.result)
}

pub fn any_wrong(encoder: &Encoder) -> bool {
    products(encoder).any(|product| is_wrong(&encoder.solver, product))
}

pub fn broken_lemmas(encoder: &mut Encoder, state: &State) -> Vec<Lemma> {
    let solver = &encoder.solver;
    let is_relevant = |product: &&Product| {
        product.result.multiples.iter().all(|(var, _)| state.value_if_relevant(Some(solver.owner(*var))).is_some())
    };
    let all: Vec<&Product> = products(encoder).rev().filter(is_relevant).take(MAX_PRODUCTS).collect();
    let wrong: Vec<bool> = all.iter().map(|product| is_wrong(solver, product)).collect();
    let (mut lemmas, mut steps) = (Vec::new(), 0);
    for (position, first) in all.iter().enumerate().filter(|(position, _)| wrong[*position]) {
        lemmas.extend(corner(solver, first));
        for (_, second) in all.iter().enumerate().filter(|(other, _)| !wrong[*other] || *other < position) {
            let swapped =
                Product { left: second.right.clone(), right: second.left.clone(), result: second.result.clone() };
            lemmas.extend([second, &swapped].into_iter().find_map(|second| compare(solver, first, second)));
            steps += 60;
        }
    }
    encoder.solver.spend(steps);
    lemmas
}

/// Products with a common factor differ by a product; others grow with their factors.
fn compare(solver: &Solver, first: &Product, second: &Product) -> Option<Lemma> {
    let (left, right) = (first.left.minus(&second.left), first.right.minus(&second.right));
    let result = first.result.minus(&second.result);
    if left == Linear::default() {
        return corner(solver, &Product { left: first.left.clone(), right, result });
    }
    if right == Linear::default() {
        return corner(solver, &Product { left, right: first.right.clone(), result });
    }
    let holds = |form: &Linear| solver.simplex.value(form) >= IBig::ZERO;
    [(IBig::ONE, second), (IBig::NEG_ONE, first)].into_iter().find_map(|(sign, smaller)| {
        let conditions = vec![left.times(&sign), right.times(&sign), smaller.left.clone(), smaller.right.clone()];
        let consequence = result.times(&sign);
        (conditions.iter().all(holds) && !holds(&consequence)).then_some(Lemma { conditions, consequence })
    })
}

/// For any `p` and `q`, the signs of `left - p` and `right - q` give the sign of their product, which is linear in
/// `left`, `right` and `result`. Finds a pair for which the state has that sign wrong.
fn corner(solver: &Solver, product: &Product) -> Option<Lemma> {
    let [left, right, result] = [&product.left, &product.right, &product.result].map(|form| solver.simplex.value(form));
    if &left * &right == result {
        return None;
    }
    // The state's product is too small or too large, which decides whether the two signs must agree.
    let sign = (&left * &right - &result).signum();
    let (firsts, seconds) = (pivots(solver, &product.left, &left), pivots(solver, &product.right, &right));
    let pairs = firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second)));
    let broken = pairs.filter_map(|((p, first_rank), (q, second_rank))| {
        if (&result - q * &left - p * &right + p * q) * &sign >= IBig::ZERO {
            return None;
        }
        let fits = |side: &IBig| (&left - p) * side >= IBig::ZERO && (&right - q) * side * &sign >= IBig::ZERO;
        Some((first_rank + second_rank, p, q, [IBig::ONE, IBig::NEG_ONE].into_iter().find(fits)?))
    });
    let (_, p, q, side) = broken.min_by_key(|(rank, ..)| *rank)?;
    let mut consequence = product.result.clone().offset(p * q);
    consequence.add_scaled(&product.left, &-q);
    consequence.add_scaled(&product.right, &-p);
    let conditions =
        vec![product.left.clone().offset(-p).times(&side), product.right.clone().offset(-q).times(&(side * &sign))];
    Some(Lemma { conditions, consequence: consequence.times(&sign) })
}

/// Values to compare a factor with. Those of lower rank give facts that hold more widely.
fn pivots(solver: &Solver, factor: &Linear, value: &IBig) -> Vec<(IBig, u32)> {
    let interval = solver.simplex.interval(factor);
    let ends = interval.lo.into_iter().chain(interval.hi).map(|end| (end, 0));
    let others = [(IBig::ZERO, 1), (IBig::ONE, 2), (IBig::NEG_ONE, 2), (value.clone(), 5)];
    ends.chain(others).filter(|(pivot, _)| pivot.bit_len() <= MAX_PIVOT_BITS).collect()
}
