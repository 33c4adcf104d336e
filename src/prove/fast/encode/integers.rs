//! Integer operations that are not linear, each as a new unknown with the linear facts that hold of it.

use dashu_int::IBig;
use dashu_int::ops::BitTest;

use super::{Derived, Encoder, Product};
use crate::prove::fast::linear::{Linear, Var};
use crate::prove::fast::solver::{Head, Lit, Node};
use crate::vc::term::{Op, Sort};

/// Products past these sizes are not multiplied out, which keeps repeated squaring small.
const MAX_MONOMIALS: usize = 24;
const MAX_DEGREE: usize = 5;
const MAX_FACTOR_BITS: usize = 256;

impl Encoder<'_> {
    pub(super) fn form(&self, node: Node) -> Linear {
        Linear::clone(self.solver.form(node))
    }

    /// Adds that `consequence` is not negative if none of `conditions` is.
    pub fn add_lemma(&mut self, conditions: &[&Linear], consequence: &Linear) {
        let mut options: Vec<Lit> = conditions.iter().map(|form| !self.solver.non_negative(form)).collect();
        if !options.contains(&Lit::TRUE) {
            options.push(self.solver.non_negative(consequence));
            self.solver.require(Lit::TRUE, options);
        }
    }

    /// What the arms share stays outside the choice, so a run of `if`s that each add something is one plain sum.
    pub(super) fn integer_choice(&mut self, condition: Lit, arms: [Linear; 2]) -> Node {
        if arms[0] == arms[1] {
            return self.sum(arms[0].clone());
        }
        let shared = arms[0].shared_with(&arms[1]);
        let rests = arms.each_ref().map(|arm| arm.minus(&shared));
        let nodes = rests.clone().map(|rest| self.sum(rest));
        let (chosen, is_new) = self.choice(condition, nodes);
        let result = self.form(chosen).plus(&shared);
        if is_new {
            // A condition that compares the arms, as in a maximum, bounds the distance from each of them.
            if self.solver.interval_from(condition, &rests[0].minus(&rests[1])).is_some() {
                for base in &rests {
                    let arms = rests.each_ref().map(|arm| arm.minus(base));
                    self.derive(Derived::Choice { condition, arms, result: self.form(chosen).minus(base) });
                }
            }
            self.derive(Derived::Choice { condition, arms: rests, result: self.form(chosen) });
        }
        if !shared.multiples.is_empty() {
            self.derive(Derived::Choice { condition, arms, result: result.clone() });
        }
        self.sum(result)
    }

    pub(super) fn multiply(&mut self, left: &Linear, right: &Linear) -> Linear {
        for (fixed, other) in [(left, right), (right, left)] {
            if let Some(factor) = self.solver.simplex.interval(fixed).as_point()
                && factor.bit_len() <= MAX_FACTOR_BITS
            {
                return other.times(factor);
            }
        }
        if !self.can_expand(left, right) {
            let (left, right) = (self.sum(left.clone()), self.sum(right.clone()));
            let product = self.product(left, right);
            let result = self.form(product);
            self.name_product([right, left], &result);
            return result;
        }
        let mut result = right.times(&left.constant);
        for (first, scale) in &left.multiples {
            result.add_scaled(&Linear::from(*first), &(scale * &right.constant));
            for (second, factor) in &right.multiples {
                let mut factors = [self.factors_of(*first), self.factors_of(*second)].concat();
                factors.sort_unstable();
                let monomial = self.monomial(&factors);
                result.add_scaled(self.solver.form(monomial), &(scale * factor));
            }
        }
        self.derive_product(Product { left: left.clone(), right: right.clone(), result: result.clone() });
        // Congruence and triggers need the product as it was written, in either order.
        let (left, right) = (self.sum(left.clone()), self.sum(right.clone()));
        self.name_product([left, right], &result);
        self.name_product([right, left], &result);
        result
    }

    fn name_product(&mut self, factors: [Node; 2], result: &Linear) {
        let written = self.solver.written_product(factors, result);
        self.add_equation(&[], &self.form(written).minus(result));
    }

    /// Adds that `gap` is zero if none of `conditions` is negative.
    pub(super) fn add_equation(&mut self, conditions: &[&Linear], gap: &Linear) {
        if *gap != Linear::default() {
            self.add_lemma(conditions, gap);
            self.add_lemma(conditions, &gap.times(&IBig::NEG_ONE));
        }
    }

    pub(super) fn factors_of(&self, var: Var) -> Vec<Var> {
        self.factors.get(&var).cloned().unwrap_or_else(|| vec![var])
    }

    fn can_expand(&self, left: &Linear, right: &Linear) -> bool {
        let degree = |form: &Linear| form.multiples.iter().map(|(var, _)| self.factors_of(*var).len()).max();
        let is_small = |(first, second)| first + second <= MAX_DEGREE;
        left.multiples.len() * right.multiples.len() <= MAX_MONOMIALS
            && degree(left).zip(degree(right)).is_some_and(is_small)
    }

    fn monomial(&mut self, factors: &[Var]) -> Node {
        let mut node = self.solver.owner(factors[0]);
        for count in 2..=factors.len() {
            node = self.product(node, self.solver.owner(factors[count - 1]));
            if let Some(var) = self.solver.form(node).as_var() {
                self.factors.entry(var).or_insert_with(|| factors[..count].to_vec());
            }
        }
        node
    }

    fn product(&mut self, left: Node, right: Node) -> Node {
        let (node, is_new) = self.solver.node(Head::Product, &[left, right], Sort::Int);
        if is_new {
            self.derive_product(Product { left: self.form(left), right: self.form(right), result: self.form(node) });
        }
        node
    }

    fn derive_product(&mut self, product: Product) {
        let is_same = |known: &Derived| matches!(known, Derived::Product(known) if *known == product);
        if !self.derived.last().is_some_and(is_same) {
            self.derive(Derived::Product(product));
        }
    }

    /// A division, remainder, shift or bit operator.
    pub(super) fn operation(&mut self, op: &Op, left: Node, right: Node) -> Node {
        match op {
            Op::Div => self.divide_with_laws(left, right).0,
            Op::Mod => self.divide_with_laws(left, right).1,
            Op::Shr => {
                let power = self.power_of_two(right);
                self.divide(left, power).0
            }
            Op::Shl => {
                let power = self.power_of_two(right);
                let product = self.multiply(&self.form(left), &self.form(power));
                self.sum(product)
            }
            Op::BitAnd => self.bitwise(Head::BitAnd, left, right),
            Op::BitOr => self.bitwise(Head::BitOr, left, right),
            Op::BitXor => self.bitwise(Head::BitXor, left, right),
            _ => unreachable!("not an operation on two integers"),
        }
    }

    /// The Euclidean quotient and remainder. Nothing is said of them when the divisor is zero.
    pub(super) fn divide(&mut self, dividend: Node, divisor: Node) -> (Node, Node) {
        let (quotient, is_new) = self.solver.node(Head::Quotient, &[dividend, divisor], Sort::Int);
        let (remainder, _) = self.solver.node(Head::Remainder, &[dividend, divisor], Sort::Int);
        if is_new {
            let [dividend, divisor, quotient, remainder] =
                [dividend, divisor, quotient, remainder].map(|node| self.form(node));
            self.derive(Derived::Quotient {
                dividend: dividend.clone(),
                divisor: divisor.clone(),
                result: quotient.clone(),
            });
            let excess = self.multiply(&divisor, &quotient).plus(&remainder).minus(&dividend);
            for size in [divisor.clone(), divisor.times(&IBig::NEG_ONE)] {
                let greatest = size.offset(-1);
                for fact in [&remainder, &greatest.minus(&remainder), &excess, &excess.times(&IBig::NEG_ONE)] {
                    self.add_lemma(&[&greatest], fact);
                }
            }
            if !divisor.multiples.is_empty() {
                let positive = divisor.offset(-1);
                for fact in [&quotient, &dividend.minus(&quotient).minus(&remainder)] {
                    self.add_lemma(&[&positive, &dividend], fact);
                }
            }
        }
        (quotient, remainder)
    }

    fn power_of_two(&mut self, count: Node) -> Node {
        let (node, is_new) = self.solver.node(Head::PowerOfTwo, &[count], Sort::Int);
        if is_new {
            self.derive(Derived::PowerOfTwo { count: self.form(count), result: self.form(node) });
        }
        node
    }

    fn bitwise(&mut self, head: Head, left: Node, right: Node) -> Node {
        let (node, is_new) = self.solver.node(head, &[left.min(right), left.max(right)], Sort::Int);
        if is_new {
            let [left, right, result] = [left, right, node].map(|node| self.form(node));
            self.derive(Derived::Bits { head, operands: [left.clone(), right.clone()], result: result.clone() });
            for (one, other) in [(&left, &right), (&right, &left)] {
                if head == Head::BitAnd {
                    self.add_lemma(&[one], &result);
                    self.add_lemma(&[one], &one.minus(&result));
                } else {
                    let least = if head == Head::BitOr { one.clone() } else { one.minus(other) };
                    self.add_lemma(&[one, other], &result.minus(&least));
                }
            }
            if head != Head::BitAnd {
                self.add_lemma(&[&left, &right], &left.plus(&right).minus(&result));
            }
        }
        node
    }
}
