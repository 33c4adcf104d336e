//! Puts together an `if` from terms that are each right on some samples, and tests that tell those samples apart.

use indexmap::IndexMap;

use super::terms::Term;
use crate::eval::Value;
use crate::ir::Expr;

/// Of samples, one bit each.
pub type Set = u64;

/// Only this many of the smallest tests are tried above another `if`.
const OUTER_TESTS: usize = 64;
const MAX_ENTRIES: usize = 400;

/// The smallest term for each set, in order of size.
pub struct Cases {
    pub all: Set,
    /// By the samples on which it is right.
    values: IndexMap<Set, (usize, Expr)>,
    /// By the samples on which it is true, and those on which it does not fault.
    tests: IndexMap<(Set, Set), (usize, Expr)>,
}

enum Tree {
    Value(usize),
    If(usize, Box<Tree>, Box<Tree>),
}

impl Cases {
    pub const MAX_PART: usize = 5;

    pub fn new(samples: usize) -> Cases {
        let all = Set::MAX.checked_shr(Set::BITS - samples as u32).unwrap_or(0);
        Cases { all, values: IndexMap::new(), tests: IndexMap::new() }
    }

    pub fn add_value(&mut self, right: Set, size: usize, expr: impl FnOnce() -> Expr) {
        if self.values.len() < MAX_ENTRIES && right != 0 && self.values.keys().all(|other| right & !other != 0) {
            self.values.insert(right, (size, expr()));
        }
    }

    pub fn add_test(&mut self, term: &Term, expr: impl FnOnce() -> Expr) {
        let set = |wanted: &dyn Fn(&Option<Value>) -> bool| {
            (0..Set::BITS).zip(&*term.values).fold(0, |set, (at, value)| set | Set::from(wanted(value)) << at)
                & self.all
        };
        if self.tests.len() < MAX_ENTRIES {
            let key = (set(&|value| *value == Some(Value::Bool(true))), set(&Option::is_some));
            self.tests.entry(key).or_insert_with(|| (term.size, expr()));
        }
    }

    /// The smallest expression of at most two levels of `if` that is right on every sample.
    pub fn split(&self, largest: usize) -> Option<Expr> {
        let found =
            [1, 2].into_iter().find_map(|depth| self.cover(self.all, depth).filter(|(size, _)| *size <= largest));
        found.map(|(_, tree)| self.expression(&tree))
    }

    fn cover(&self, samples: Set, depth: u8) -> Option<(usize, Tree)> {
        if let Some(index) = self.values.keys().position(|right| samples & !right == 0) {
            return Some((self.values[index].0, Tree::Value(index)));
        }
        let count = [0, usize::MAX, OUTER_TESTS][usize::from(depth)];
        let each = self.tests.iter().enumerate().take(count).filter_map(|(index, ((holds, is_defined), (size, _)))| {
            let (taken, skipped) = (samples & holds, samples & !holds);
            if taken == 0 || skipped == 0 || samples & !is_defined != 0 {
                return None;
            }
            let (then, otherwise) = (self.cover(taken, 0)?, self.cover(skipped, depth - 1)?);
            Some((1 + size + then.0 + otherwise.0, Tree::If(index, then.1.into(), otherwise.1.into())))
        });
        each.min_by_key(|(size, _)| *size)
    }

    fn expression(&self, tree: &Tree) -> Expr {
        match tree {
            Tree::Value(index) => self.values[*index].1.clone(),
            Tree::If(index, then, otherwise) => {
                self.tests[*index].1.choose(&self.expression(then), &self.expression(otherwise))
            }
        }
    }
}
