//! The applications that the solver's current state depends on, and where their arguments coincide.

use dashu_int::IBig;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prove::fast::linear::Multiples;
use crate::prove::fast::solver::{Atom, Head, Node, Solver};
use crate::vc::term::Sort;

pub struct State {
    /// The applications under assigned atoms, oldest first, without those congruent to an older one.
    pub applications: Vec<Node>,
    /// The witnesses and integer constants under assigned atoms.
    pub unknowns: Vec<Node>,
    by_head: FxHashMap<Head, Vec<Node>>,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Value {
    Int(IBig),
    Class(Node),
}

impl Value {
    pub fn of(solver: &Solver, node: Node) -> Self {
        if solver.graph[node].sort == Sort::Int {
            Self::Int(solver.value(node))
        } else {
            Self::Class(solver.graph.root(node))
        }
    }
}

impl State {
    pub fn of(solver: &mut Solver) -> Self {
        let mut state = Self { applications: Vec::new(), unknowns: Vec::new(), by_head: FxHashMap::default() };
        let mut signatures = FxHashSet::default();
        let nodes = relevant_nodes(solver);
        solver.spend(20 + 6 * nodes.len());
        for node in nodes {
            let entry = &solver.graph[node];
            if entry.args.is_empty() {
                let is_unknown = entry.sort == Sort::Int && solver.form(node).as_var().is_some();
                state.unknowns.extend(is_unknown.then_some(node));
            } else if !matches!(entry.head, Head::Equal | Head::Choice(_))
                && signatures
                    .insert((entry.head, entry.args.iter().map(|arg| solver.graph.root(*arg)).collect::<Vec<_>>()))
            {
                state.applications.push(node);
                state.by_head.entry(entry.head).or_default().push(node);
            }
        }
        state
    }

    pub fn applications_of(&self, head: Head) -> &[Node] {
        self.by_head.get(&head).map_or(&[], Vec::as_slice)
    }

    /// Integers that have one value but are not known to be equal, where a function gives different results on them.
    pub fn coinciding_arguments(&self, solver: &Solver) -> Vec<(Node, Node)> {
        let graph = &solver.graph;
        let (mut first_with, mut pairs) = (FxHashMap::default(), Vec::new());
        for &node in self.applications.iter().filter(|node| self.applications_of(graph[**node].head).len() > 1) {
            let arguments: Vec<Value> = graph[node].args.iter().map(|arg| Value::of(solver, *arg)).collect();
            let first = *first_with.entry((graph[node].head, arguments)).or_insert(node);
            if first != node && Value::of(solver, first) != Value::of(solver, node) {
                let arguments = graph[first].args.iter().copied().zip(graph[node].args.iter().copied());
                pairs.extend(arguments.filter(|(left, right)| graph.root(*left) != graph.root(*right)));
            }
        }
        pairs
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
            _ => pending.extend(&entry.args),
        }
    }
    nodes.sort_unstable_by_key(|node| (solver.graph[*node].generation, *node));
    nodes
}
