//! Laws of division by an unknown, and of products under a remainder, which no linear fact gives.
//! Each holds for a positive divisor.

use dashu_int::IBig;

use super::Encoder;
use crate::prove::fast::linear::{Linear, Var};
use crate::prove::fast::solver::{Head, Node};

/// How many remainders inside one another are looked through.
const MAX_NESTING: u32 = 4;

impl Encoder<'_> {
    /// The quotient and the remainder, each tied to those of a simpler division where there is one.
    pub(super) fn divide_with_laws(&mut self, dividend: Node, divisor: Node) -> (Node, Node) {
        let earlier = self.solver.graph.len();
        let results = self.divide(dividend, divisor);
        if results.0.index() >= earlier {
            self.simplify_dividend(dividend, divisor, results);
            self.divide_in_turn(dividend, divisor, results);
        }
        results
    }

    /// `(k * d + r) / d` is `k + r / d`; and under `% d`, `x % d` is as good as `x`.
    fn simplify_dividend(&mut self, dividend: Node, divisor: Node, (quotient, remainder): (Node, Node)) {
        let (whole, positive) = (self.form(dividend), self.form(divisor).offset(-1));
        let (times, rest) = self.split_off_multiples(&whole, divisor);
        if rest != whole {
            let rest = self.sum(rest);
            let (its_quotient, its_remainder) = self.divide(rest, divisor);
            self.add_equation(&[&positive], &self.form(quotient).minus(&times).minus(&self.form(its_quotient)));
            self.add_equation(&[&positive], &self.form(remainder).minus(&self.form(its_remainder)));
        }
        let is_linear = |(var, _): &(Var, IBig)| self.factors_of(*var).len() == 1;
        if positive.multiples.is_empty() && whole.multiples.iter().all(is_linear) {
            return;
        }
        let plain = self.without_remainders(&whole, divisor, MAX_NESTING);
        if plain != whole {
            let rest = self.split_off_multiples(&plain, divisor).1;
            let rest = self.sum(rest);
            let its_remainder = self.divide(rest, divisor).1;
            self.add_equation(&[&positive], &self.form(remainder).minus(&self.form(its_remainder)));
        }
    }

    /// `x / (a * b)` is `x / a / b`, and the remainder is made of those of the two steps.
    fn divide_in_turn(&mut self, dividend: Node, divisor: Node, (quotient, remainder): (Node, Node)) {
        let Some([a, b]) = self.form(divisor).as_var().and_then(|var| <[Var; 2]>::try_from(self.factors_of(var)).ok())
        else {
            return;
        };
        for (first, second) in [(a, b), (b, a)] {
            let (partial, low) = self.divide_with_laws(dividend, self.solver.owner(first));
            let (last, high) = self.divide(partial, self.solver.owner(second));
            let joined = self.multiply(&first.into(), &self.form(high)).plus(&self.form(low));
            let [first, second] = [first, second].map(|factor| Linear::from(factor).offset(-1));
            self.add_equation(&[&first, &second], &self.form(quotient).minus(&self.form(last)));
            self.add_equation(&[&first, &second], &self.form(remainder).minus(&joined));
        }
    }

    /// `k` and `r` such that the form is `k * divisor + r`, where `k` takes each term that has the divisor as a factor.
    fn split_off_multiples(&mut self, form: &Linear, divisor: Node) -> (Linear, Linear) {
        let (mut times, mut rest) = (Linear::default(), form.clone());
        let Some(divisor) = self.form(divisor).as_var() else { return (times, rest) };
        let needed = self.factors_of(divisor);
        for (var, scale) in &form.multiples {
            let mut others = self.factors_of(*var);
            let mut take = |factor: &Var| others.iter().position(|own| own == factor).map(|at| others.remove(at));
            if needed.iter().all(|factor| take(factor).is_some()) {
                let cofactor = self.product_of(others.into_iter().map(Linear::from).collect());
                times.add_scaled(&cofactor, scale);
                rest.add_scaled(&(*var).into(), &-scale);
            }
        }
        (times, rest)
    }

    /// The form with `x` for each factor `x % divisor`.
    fn without_remainders(&mut self, form: &Linear, divisor: Node, nesting: u32) -> Linear {
        let mut plain = form.clone();
        for (var, scale) in form.multiples.iter().filter(|_| nesting > 0) {
            let (mut factors, mut has_changed) = (Vec::new(), false);
            for factor in self.factors_of(*var) {
                let graph = &self.solver.graph;
                let entry = &graph[self.solver.owner(factor)];
                if entry.head == Head::Remainder && graph.root(entry.args[1]) == graph.root(divisor) {
                    let dividend = self.form(entry.args[0]);
                    factors.push(self.without_remainders(&dividend, divisor, nesting - 1));
                    has_changed = true;
                } else {
                    factors.push(factor.into());
                }
            }
            if has_changed {
                plain.add_scaled(&self.product_of(factors).minus(&(*var).into()), scale);
            }
        }
        plain
    }

    fn product_of(&mut self, factors: Vec<Linear>) -> Linear {
        factors.into_iter().reduce(|product, factor| self.multiply(&product, &factor)).unwrap_or(IBig::ONE.into())
    }
}
