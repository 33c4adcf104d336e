//! Turns terms into the solver's nodes, literals and clauses. A quantifier becomes one literal, and its body is read
//! in a scope that gives its variables, so the query's terms are never copied or extended.

mod bounds;
mod formulas;
mod integers;
mod remainders;

use std::rc::Rc;

use dashu_int::IBig;
use rustc_hash::{FxHashMap, FxHashSet};

pub use bounds::{Derived, Product};

use super::linear::{Linear, Var};
use super::solver::{Atom, Head, Lit, Node, Solver};
use crate::threads::with_stack;
use crate::vc::term::{Op, Sort, Term, Terms};

/// Values for `Bound` numbers.
pub type Bindings = Vec<(u32, Node)>;

#[derive(Default)]
struct Encoded {
    nodes: FxHashMap<Term, Node>,
    literals: FxHashMap<Term, Lit>,
}

#[derive(Default)]
pub struct Scope {
    bindings: Bindings,
    encoded: Encoded,
}

impl Scope {
    pub fn new(bindings: Bindings) -> Self {
        Self { bindings, encoded: Encoded::default() }
    }

    fn lookup(&self, number: u32) -> Node {
        self.bindings.iter().find(|(bound, _)| *bound == number).expect("a query's formulas are closed").1
    }
}

/// A `Forall` term, with values for its free variables.
#[derive(Clone)]
pub struct Quantified {
    pub term: Term,
    pub bindings: Bindings,
    pub lit: Lit,
    pub generation: u32,
}

pub struct Encoder<'a> {
    pub terms: &'a Terms,
    pub solver: Solver,
    pub quantified: Vec<Quantified>,
    /// In order of creation, so that what each one depends on comes before it.
    pub derived: Vec<Derived>,
    ground: Encoded,
    quantifier_literals: FxHashMap<(Term, Bindings), Lit>,
    disjunctions: FxHashMap<Vec<Lit>, Lit>,
    formula_nodes: FxHashMap<Lit, Node>,
    sums: FxHashMap<Rc<Linear>, Node>,
    /// For an unknown that is a product of others: those, in order.
    factors: FxHashMap<Var, Vec<Var>>,
    split_by_variant: FxHashSet<Node>,
}

impl<'a> Encoder<'a> {
    pub fn new(terms: &'a Terms) -> Self {
        Self {
            terms,
            solver: Solver::new(),
            quantified: Vec::new(),
            derived: Vec::new(),
            ground: Encoded::default(),
            quantifier_literals: FxHashMap::default(),
            disjunctions: FxHashMap::default(),
            formula_nodes: FxHashMap::default(),
            sums: FxHashMap::default(),
            factors: FxHashMap::default(),
            split_by_variant: FxHashSet::default(),
        }
    }

    fn encoded<'s>(&'s mut self, term: Term, scope: &'s mut Scope) -> &'s mut Encoded {
        if self.terms.is_ground(term) { &mut self.ground } else { &mut scope.encoded }
    }

    pub fn node(&mut self, term: Term, scope: &mut Scope) -> Node {
        if let Some(node) = self.encoded(term, scope).nodes.get(&term) {
            return *node;
        }
        let node = with_stack(|| self.new_node(term, scope));
        self.encoded(term, scope).nodes.insert(term, node);
        node
    }

    /// If it has been encoded.
    pub fn closed_node(&self, term: Term) -> Option<Node> {
        self.ground.nodes.get(&term).copied()
    }

    fn nodes(&mut self, terms: &[Term], scope: &mut Scope) -> Vec<Node> {
        terms.iter().map(|term| self.node(*term, scope)).collect()
    }

    fn new_node(&mut self, term: Term, scope: &mut Scope) -> Node {
        let source = self.terms.node(term);
        let (args, sort) = (&*source.args, source.sort);
        match source.op {
            Op::Bound(number) => scope.lookup(number),
            Op::Apply(symbol) => self.application(Head::Apply(symbol), args, sort, scope),
            Op::Construct(variant) => self.application(Head::Construct(sort, variant), args, sort, scope),
            Op::Field { variant, field } => {
                let of = self.node(args[0], scope);
                self.split_variants(of);
                self.field(of, variant, field)
            }
            Op::Ite if sort != Sort::Bool => {
                let condition = self.literal(args[0], scope);
                match self.solver.truth(condition) {
                    Some(holds) => self.node(args[if holds { 1 } else { 2 }], scope),
                    None if sort == Sort::Int => {
                        let arms = [self.linear(args[1], scope), self.linear(args[2], scope)];
                        self.integer_choice(condition, arms)
                    }
                    None => {
                        let arms = [self.node(args[1], scope), self.node(args[2], scope)];
                        self.choice(condition, arms).0
                    }
                }
            }
            Op::Mul if self.terms.as_int(args[0]).is_none() => {
                let (left, right) = (self.linear(args[0], scope), self.linear(args[1], scope));
                let product = self.multiply(&left, &right);
                self.sum(product)
            }
            Op::Int(_) | Op::Add | Op::Mul => {
                let form = self.linear(term, scope);
                self.sum(form)
            }
            Op::Div | Op::Mod | Op::BitAnd | Op::BitOr | Op::BitXor | Op::Shl | Op::Shr => {
                let (left, right) = (self.node(args[0], scope), self.node(args[1], scope));
                self.operation(&source.op, left, right)
            }
            Op::Bool(_) | Op::Not | Op::And | Op::Or | Op::Ite | Op::Eq | Op::Le | Op::Is(_) | Op::Forall { .. } => {
                let lit = self.literal(term, scope);
                self.formula_node(lit)
            }
        }
    }

    fn application(&mut self, head: Head, args: &[Term], sort: Sort, scope: &mut Scope) -> Node {
        let args = self.nodes(args, scope);
        for arg in &args {
            if let Some(lit) = self.solver.graph[*arg].lit {
                self.solver.split(lit);
            }
        }
        self.solver.node(head, &args, sort).0
    }

    pub fn linear(&mut self, term: Term, scope: &mut Scope) -> Linear {
        let mut form = Linear::default();
        self.accumulate(term, &IBig::ONE, &mut form, scope);
        form
    }

    fn accumulate(&mut self, term: Term, factor: &IBig, total: &mut Linear, scope: &mut Scope) {
        let terms = self.terms;
        let source = terms.node(term);
        match &source.op {
            Op::Int(value) => total.constant += value * factor,
            Op::Add => source.args.iter().for_each(|arg| self.accumulate(*arg, factor, total, scope)),
            Op::Mul if let Some(scale) = terms.as_int(source.args[0]) => {
                self.accumulate(source.args[1], &(scale * factor), total, scope)
            }
            _ => {
                let node = self.node(term, scope);
                total.add_scaled(self.solver.form(node), factor);
            }
        }
    }

    /// The one node of a linear form.
    pub fn sum(&mut self, form: Linear) -> Node {
        match form.as_var() {
            Some(var) => self.solver.owner(var),
            None => *self.sums.entry(Rc::new(form)).or_insert_with_key(|form| self.solver.new_sum(form.clone())),
        }
    }

    fn formula_node(&mut self, lit: Lit) -> Node {
        match self.solver.truth(lit) {
            Some(true) => Node::TRUE,
            Some(false) => Node::FALSE,
            None => *self.formula_nodes.entry(lit).or_insert_with(|| {
                let (node, _) = self.solver.node(Head::Leaf, &[], Sort::Bool);
                let name = self.solver.literal(node);
                self.solver.imply(name, lit);
                self.solver.imply(lit, name);
                node
            }),
        }
    }

    /// The node of an if-then-else, and whether it is new.
    fn choice(&mut self, condition: Lit, arms: [Node; 2]) -> (Node, bool) {
        let (node, is_new) = self.solver.node(Head::Choice(condition), &arms, self.solver.graph[arms[0]].sort);
        if is_new {
            self.solver.split(condition);
            for (guard, arm) in [condition, !condition].into_iter().zip(arms) {
                let is_arm = self.equal(node, arm);
                self.solver.imply(guard, is_arm);
            }
        }
        (node, is_new)
    }

    fn field(&mut self, of: Node, variant: u32, field: u32) -> Node {
        let entry = &self.solver.graph[of];
        if entry.head == Head::Construct(entry.sort, variant) {
            return entry.args[field as usize];
        }
        let sort = self.terms.variants(entry.sort)[variant as usize][field as usize];
        self.solver.node(Head::Field(entry.sort, variant, field), &[of], sort).0
    }

    /// A value is of a variant when it equals that variant built from its own fields.
    fn is_variant(&mut self, of: Node, variant: u32) -> Lit {
        let sort = self.solver.graph[of].sort;
        if let Head::Construct(_, built) = self.solver.graph[of].head {
            return Lit::TRUE.signed(built == variant);
        }
        let count = self.terms.variants(sort)[variant as usize].len() as u32;
        let fields: Vec<Node> = (0..count).map(|field| self.field(of, variant, field)).collect();
        let (rebuilt, _) = self.solver.node(Head::Construct(sort, variant), &fields, sort);
        self.equal(of, rebuilt)
    }

    /// Adds that a value of a data type is of one of its variants.
    fn split_variants(&mut self, of: Node) {
        let count = self.terms.variants(self.solver.graph[of].sort).len() as u32;
        if count > 0 && self.split_by_variant.insert(of) {
            let options = (0..count).map(|variant| self.is_variant(of, variant)).collect();
            self.solver.require(Lit::TRUE, options);
        }
    }

    fn quantifier(&mut self, term: Term, scope: &Scope) -> Lit {
        let free = self.terms.free_variables(term);
        let bindings = free.iter().map(|number| (*number, scope.lookup(*number))).collect();
        *self.quantifier_literals.entry((term, bindings)).or_insert_with_key(|(_, bindings)| {
            let (lit, generation) = (self.solver.new_atom(Atom::Plain), self.solver.graph.generation);
            self.quantified.push(Quantified { term, bindings: bindings.clone(), lit, generation });
            lit
        })
    }
}
