//! The applications that the solver's current state depends on, and where their arguments coincide.

use std::hash::BuildHasher;

use dashu_int::IBig;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::prove::fast::linear::Multiples;
use crate::prove::fast::solver::{Atom, Head, Node, Solver};
use crate::vc::term::Sort;

#[derive(Default)]
pub struct State {
    /// The applications under assigned atoms, oldest first, without those congruent to an older one.
    pub applications: Vec<Node>,
    /// The witnesses and integer constants under assigned atoms.
    pub unknowns: Vec<Node>,
    /// Integers that have one value but are not known to be equal, where a function gives different results on them.
    pub coinciding_arguments: Vec<(Node, Node)>,
    /// By node, for those under assigned atoms.
    values: Vec<Option<Value>>,
    by_head: FxHashMap<Head, Vec<Node>>,
    by_first_argument: FxHashMap<(Head, Value), Vec<Node>>,
    by_root: FxHashMap<(Head, Node), Vec<Node>>,
    /// By a hash of the head and the arguments' values. A collision only misleads a choice.
    by_arguments: FxHashMap<u64, Node>,
}

/// Integers agree by value, since arithmetic does not tell congruence of every equality that it implies.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Value {
    Int(IBig),
    Class(Node),
}

impl Value {
    fn of(solver: &Solver, node: Node) -> Self {
        if solver.graph[node].sort == Sort::Int {
            Self::Int(solver.value(node))
        } else {
            Self::Class(solver.graph.root(node))
        }
    }

    pub fn truth(holds: bool) -> Self {
        Self::Class(if holds { Node::TRUE } else { Node::FALSE })
    }
}

impl State {
    pub fn of(solver: &mut Solver) -> Self {
        let nodes = relevant_nodes(solver);
        solver.spend(20 + 6 * nodes.len());
        let mut state = Self { values: vec![None; solver.graph.len()], ..Self::default() };
        nodes.iter().for_each(|node| state.values[node.index()] = Some(Value::of(solver, *node)));
        let (mut signatures, mut roots, mut arguments) = (FxHashSet::default(), Vec::new(), Vec::new());
        for node in nodes {
            let entry = &solver.graph[node];
            if entry.args.is_empty() {
                let is_unknown = entry.sort == Sort::Int && solver.form(node).as_var().is_some();
                state.unknowns.extend(is_unknown.then_some(node));
            } else if !matches!(entry.head, Head::Equal | Head::Choice(_)) {
                roots.clear();
                roots.extend(entry.args.iter().map(|arg| solver.graph.root(*arg)));
                if signatures.insert(FxBuildHasher.hash_one((entry.head, &roots))) {
                    arguments.clear();
                    arguments.extend(entry.args.iter().map(|arg| state.value(solver, *arg)));
                    state.add(solver, node, &arguments);
                }
            }
        }
        state
    }

    fn add(&mut self, solver: &Solver, node: Node, arguments: &[Value]) {
        let (graph, head) = (&solver.graph, solver.graph[node].head);
        self.applications.push(node);
        self.by_head.entry(head).or_default().push(node);
        self.by_first_argument.entry((head, arguments[0].clone())).or_default().push(node);
        self.by_root.entry((head, graph.root(node))).or_default().push(node);
        let first = *self.by_arguments.entry(FxBuildHasher.hash_one((head, arguments))).or_insert(node);
        if graph[first].head == head && self.values[first.index()] != self.values[node.index()] {
            let pairs = graph[first].args.iter().copied().zip(graph[node].args.iter().copied());
            let are_apart = |(left, right): &(Node, Node)| {
                graph[*left].sort == Sort::Int && graph.root(*left) != graph.root(*right)
            };
            self.coinciding_arguments.extend(pairs.filter(are_apart));
        }
    }

    pub fn value_if_relevant(&self, node: Option<Node>) -> Option<Value> {
        self.values.get(node?.index())?.clone()
    }

    pub fn value(&self, solver: &Solver, node: Node) -> Value {
        self.value_if_relevant(Some(node)).unwrap_or_else(|| Value::of(solver, node))
    }

    pub fn application(&self, head: Head, arguments: &[Value]) -> Option<Node> {
        self.by_arguments.get(&FxBuildHasher.hash_one((head, arguments))).copied()
    }

    pub fn applications_of(&self, head: Head) -> &[Node] {
        self.by_head.get(&head).map_or(&[], Vec::as_slice)
    }

    pub fn applications_to(&self, head: Head, first: Value) -> &[Node] {
        self.by_first_argument.get(&(head, first)).map_or(&[], Vec::as_slice)
    }

    pub fn applications_in(&self, head: Head, root: Node) -> &[Node] {
        self.by_root.get(&(head, root)).map_or(&[], Vec::as_slice)
    }
}

fn relevant_nodes(solver: &Solver) -> Vec<Node> {
    let owners = |multiples: &Multiples, pending: &mut Vec<Node>| {
        pending.extend(multiples.iter().map(|(var, _)| solver.owner(*var)));
    };
    let mut pending = Vec::new();
    for atom in solver.assigned_atoms() {
        match atom {
            Atom::Plain => {}
            Atom::Holds(node) => pending.push(*node),
            Atom::AtMost(var, _) => match solver.simplex.definition(*var) {
                Some(definition) => owners(definition, &mut pending),
                None => pending.push(solver.owner(*var)),
            },
        }
    }
    let (mut seen, mut nodes) = (vec![false; solver.graph.len()], Vec::new());
    while let Some(node) = pending.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            continue;
        }
        nodes.push(node);
        let entry = &solver.graph[node];
        match entry.head {
            // The arm that is taken is under an assigned equation.
            Head::Choice(_) => {}
            Head::Leaf if entry.sort == Sort::Int => owners(&solver.form(node).multiples, &mut pending),
            Head::Product => {
                pending.extend(entry.args.iter().chain(solver.written_products(node)));
                owners(&solver.form(node).multiples, &mut pending);
            }
            _ => pending.extend(&entry.args),
        }
    }
    nodes.sort_unstable_by_key(|node| (solver.graph[*node].generation, *node));
    nodes
}
