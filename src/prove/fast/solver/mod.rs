//! Decides clauses over equality and linear arithmetic. This file makes atoms and passes facts between the theories.
//! Nodes and clauses are only added while no decision is made, when all that is known holds for good.

mod clauses;
mod congruence;
mod search;
mod simplex;
mod tableau;

use std::rc::Rc;

use dashu_int::IBig;
use dashu_int::ops::DivEuclid;

pub use clauses::Lit;
pub use congruence::{Head, Node};
pub use search::Outcome;

use super::interval::Interval;
use super::linear::{Linear, Var};
use crate::vc::term::Sort;
use clauses::{Cause, Clauses, Conflict, Reason};
use congruence::{Graph, News};
use search::Progress;
use simplex::{Side, Simplex};

pub enum Atom {
    /// Only its clauses give it meaning.
    Plain,
    Holds(Node),
    AtMost(Var, IBig),
}

#[derive(Default)]
pub struct Solver {
    pub graph: Graph,
    pub simplex: Simplex,
    clauses: Clauses,
    atoms: Vec<Atom>,
    /// By node: the value of an integer.
    forms: Vec<Option<Rc<Linear>>>,
    /// By unknown: the node that it is the value of.
    owners: Vec<Option<Node>>,
    /// By unknown: its `AtMost` atoms.
    thresholds: Vec<Vec<Lit>>,
    /// By the node of a monomial: the products, as they were written, that have it when multiplied out.
    written_products: Vec<Vec<Node>>,
    progress: Progress,
    is_refuted: bool,
    step_limit: u64,
}

/// The slot at `index`, in a table that grows on demand.
fn slot<T: Default>(table: &mut Vec<T>, index: usize) -> &mut T {
    if table.len() <= index {
        table.resize_with(index + 1, T::default);
    }
    &mut table[index]
}

impl Solver {
    pub fn new() -> Self {
        let mut solver = Self { graph: Graph::new(), ..Self::default() };
        let truth = solver.new_atom(Atom::Plain);
        solver.clauses.assign(truth, Reason::Decision);
        solver
    }

    fn steps(&self) -> u64 {
        self.clauses.steps + self.graph.steps + self.simplex.tableau.steps
    }

    pub fn allow(&mut self, steps: u64) {
        self.step_limit = self.steps() + steps;
    }

    pub fn spend(&mut self, steps: usize) {
        self.clauses.steps += steps as u64;
    }

    pub fn steps_left(&self) -> u64 {
        self.step_limit.saturating_sub(self.steps())
    }

    pub fn is_refuted(&self) -> bool {
        self.is_refuted
    }

    pub fn truth(&self, lit: Lit) -> Option<bool> {
        self.clauses.value(lit)
    }

    pub fn assigned_atoms(&self) -> impl Iterator<Item = &Atom> {
        self.clauses.trail.iter().map(|lit| &self.atoms[lit.atom()])
    }

    pub fn new_atom(&mut self, atom: Atom) -> Lit {
        self.spend(8);
        self.atoms.push(atom);
        self.clauses.new_atom()
    }

    /// A node equal to the application, with its own unknown or literal, and whether it is new.
    pub fn node(&mut self, head: Head, args: &[Node], sort: Sort) -> (Node, bool) {
        let (node, is_new) = self.graph.add(head, args, sort);
        self.spend(4);
        if is_new && sort == Sort::Int {
            let var = self.simplex.new_var();
            *slot(&mut self.owners, var.index()) = Some(node);
            *slot(&mut self.forms, node.index()) = Some(Rc::new(var.into()));
        } else if is_new && sort == Sort::Bool {
            let lit = self.new_atom(Atom::Holds(node));
            self.graph.set_literal(node, lit);
        }
        (node, is_new)
    }

    pub fn new_sum(&mut self, form: Rc<Linear>) -> Node {
        let (node, _) = self.graph.add(Head::Leaf, &[], Sort::Int);
        *slot(&mut self.forms, node.index()) = Some(form);
        node
    }

    /// A node for a product that was multiplied out to `form`. If there is one already, it may have another form.
    pub fn written_product(&mut self, factors: [Node; 2], form: &Linear) -> Node {
        let (node, is_new) = self.graph.add(Head::Product, &factors, Sort::Int);
        self.spend(4);
        if is_new {
            *slot(&mut self.forms, node.index()) = Some(Rc::new(form.clone()));
            for (var, _) in &form.multiples {
                let monomial = self.owner(*var);
                slot(&mut self.written_products, monomial.index()).push(node);
            }
        }
        node
    }

    pub fn written_products(&self, monomial: Node) -> &[Node] {
        self.written_products.get(monomial.index()).map_or(&[], Vec::as_slice)
    }

    pub fn form(&self, node: Node) -> &Rc<Linear> {
        self.forms[node.index()].as_ref().expect("only an integer is used as a number")
    }

    pub fn literal(&self, node: Node) -> Lit {
        self.graph[node].lit.expect("only a truth value is used as a formula")
    }

    pub fn owner(&self, var: Var) -> Node {
        self.owners[var.index()].expect("forms do not mention the names of sums")
    }

    /// The value of an integer node in the current state.
    pub fn value(&self, node: Node) -> IBig {
        self.simplex.value(self.form(node))
    }

    /// The literal for `form >= 0`, which is constant if intervals decide it.
    pub fn non_negative(&mut self, form: &Linear) -> Lit {
        let interval = self.simplex.interval(form);
        if interval.is_at_least(&IBig::ZERO) {
            Lit::TRUE
        } else if interval.is_below(&IBig::ZERO) {
            Lit::FALSE
        } else {
            self.threshold(form)
        }
    }

    /// `form >= 0` as a bound on one unknown, rounded to a whole number. The form is not constant.
    fn as_bound(&mut self, form: &Linear) -> (Var, Side, IBig) {
        let (scale, primitive) = form.primitive();
        let var = self.simplex.name(primitive);
        if scale < IBig::ZERO {
            (var, Side::Upper, (&form.constant).div_euclid(-scale))
        } else {
            (var, Side::Lower, -(&form.constant).div_euclid(scale))
        }
    }

    fn threshold(&mut self, form: &Linear) -> Lit {
        let (var, side, bound) = self.as_bound(form);
        let limit = if side == Side::Upper { bound } else { bound - IBig::ONE };
        let is_same = |lit: &&Lit| matches!(&self.atoms[lit.atom()], Atom::AtMost(_, known) if *known == limit);
        let known = slot(&mut self.thresholds, var.index()).iter().find(is_same).copied();
        let lit = known.unwrap_or_else(|| {
            let lit = self.new_atom(Atom::AtMost(var, limit));
            self.thresholds[var.index()].push(lit);
            lit
        });
        lit.signed(side == Side::Upper)
    }

    /// What `lit` by itself says of `form`, if it is a bound on the same sum.
    pub fn interval_from(&self, lit: Lit, form: &Linear) -> Option<Interval> {
        let Atom::AtMost(var, limit) = &self.atoms[lit.atom()] else { return None };
        if form.multiples.len() != self.simplex.definition(*var).map_or(1, Vec::len) {
            return None;
        }
        let (scale, primitive) = form.primitive();
        let mut interval = Interval::point(form.constant.clone());
        if lit.is_positive() {
            interval.add_scaled(None, Some(limit), &scale);
        } else {
            interval.add_scaled(Some(&(limit + IBig::ONE)), None, &scale);
        }
        (self.simplex.known_name(&primitive) == Some(*var)).then_some(interval)
    }

    /// Adds that `guard` implies one of `options`, which the search must then choose from.
    pub fn require(&mut self, guard: Lit, mut options: Vec<Lit>) {
        options.push(!guard);
        if let Some(clause) = self.add_clause(options) {
            self.clauses.demand(guard, clause);
        }
    }

    /// Adds a clause that only propagates.
    pub fn imply(&mut self, condition: Lit, consequence: Lit) {
        self.add_clause(vec![!condition, consequence]);
    }

    /// Makes the search give the literal a value.
    pub fn split(&mut self, lit: Lit) {
        if self.truth(lit).is_none() {
            let clause = self.clauses.attach(vec![lit, !lit]);
            self.clauses.demand(Lit::TRUE, clause);
        }
    }

    fn add_clause(&mut self, mut literals: Vec<Lit>) -> Option<clauses::ClauseId> {
        debug_assert_eq!(self.clauses.level, 0);
        self.spend(4);
        literals.retain(|lit| self.truth(*lit) != Some(false));
        if self.is_refuted || literals.iter().any(|lit| self.truth(*lit).is_some()) {
            return None;
        }
        literals.sort_unstable();
        literals.dedup();
        match literals[..] {
            [] => self.is_refuted = true,
            [only] => {
                self.clauses.assign(only, Reason::Decision);
                self.is_refuted = self.propagate().is_err();
            }
            _ => return Some(self.clauses.attach(literals)),
        }
        None
    }

    fn propagate(&mut self) -> Result<(), Conflict> {
        while let Some(lit) = self.clauses.propagate_next()? {
            let cause = Cause::Lit(lit);
            match &self.atoms[lit.atom()] {
                Atom::Plain => {}
                Atom::AtMost(var, limit) if lit.is_positive() => {
                    self.restrict(*var, Side::Upper, limit.clone(), cause)?
                }
                Atom::AtMost(var, limit) => self.restrict(*var, Side::Lower, limit + IBig::ONE, cause)?,
                Atom::Holds(node) => {
                    self.graph.assert(*node, lit)?;
                    while let Some(news) = self.graph.news.pop() {
                        match news {
                            News::Implied(lit, cause) => self.clauses.assign(lit, Reason::Theory(cause)),
                            News::EqualIntegers(left, right) => self.equate(left, right)?,
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn equate(&mut self, left: Node, right: Node) -> Result<(), Conflict> {
        let (gap, cause) = (self.form(left).minus(self.form(right)), Cause::Equal(left, right));
        self.spend(10);
        if gap.multiples.is_empty() {
            return if gap.constant.is_zero() { Ok(()) } else { Err(vec![cause]) };
        }
        for form in [gap.times(&IBig::NEG_ONE), gap] {
            let (var, side, bound) = self.as_bound(&form);
            self.restrict(var, side, bound, cause)?;
        }
        Ok(())
    }

    fn restrict(&mut self, var: Var, side: Side, bound: IBig, cause: Cause) -> Result<(), Conflict> {
        if self.simplex.restrict(var, side, &bound, cause)? {
            for lit in self.thresholds.get(var.index()).into_iter().flatten() {
                self.clauses.steps += 1;
                if let Atom::AtMost(_, limit) = &self.atoms[lit.atom()]
                    && (bound <= *limit) == (side == Side::Upper)
                {
                    self.clauses.assign(lit.signed(side == Side::Upper), Reason::Theory(cause));
                }
            }
        }
        Ok(())
    }
}
