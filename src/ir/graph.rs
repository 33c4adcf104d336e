//! The one dependency graph. Proofs, cache keys, levels, reviews and builds each follow some of its edges.
//! What a function names but the program lacks is a leaf.

use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Dependency, Expr, Function, Name, Need, Node, Part, Program};
use crate::threads;

pub type Nodes = IndexSet<Node, FxBuildHasher>;

type Edges = IndexMap<Node, Arc<[Dependency]>, FxBuildHasher>;

#[derive(Debug, Default)]
pub struct Graph {
    named: Edges,
    /// The dependencies of each node that names a law which it cannot have.
    trimmed: FxHashMap<Node, Arc<[Dependency]>>,
    /// The components in which some function's proof would assume itself.
    pub(super) components: Vec<Nodes>,
    cycles: FxHashMap<Name, Arc<[Name]>>,
    dependents: OnceLock<FxHashMap<Node, Vec<(Node, Dependency)>>>,
}

/// The strongly connected components of the nodes `0..count`, each after all that it reaches.
pub fn components(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(count, count);
    (0..count).for_each(|_| _ = graph.add_node(()));
    edges.for_each(|(from, to)| _ = graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ()));
    // Kosaraju's, since it does not recurse on a long chain of calls.
    let each = petgraph::algo::kosaraju_scc(&graph).into_iter();
    each.map(|members| members.into_iter().map(NodeIndex::index).collect()).collect()
}

impl Graph {
    pub(super) fn of(program: &Program) -> Graph {
        let nodes: Vec<Node> = program.nodes().collect();
        let named = threads::each_small(&nodes, |node| Arc::from(program.named_by(*node).unwrap_or_default()));
        Graph::new(nodes.into_iter().zip(named).collect())
    }

    /// Only `first` and what their proofs may assume, at a cost that the rest of the program does not add to.
    /// Each of these has the cycle and the circles that it has in the whole graph.
    pub fn below(program: &Program, first: impl IntoIterator<Item = Node>) -> Graph {
        let mut named = Edges::default();
        close(first, |node, found| {
            if let Some(own) = program.named_by(node) {
                found.extend(own.iter().filter(|each| each.is_assumed()).map(|each| each.on));
                named.insert(node, own.into());
            }
        });
        Graph::new(named)
    }

    /// The graph of `program`, in which only the `changed` nodes may name other things than here.
    pub(super) fn revised(self: &Arc<Graph>, program: &Program, changed: &[Node]) -> Arc<Graph> {
        let now = threads::each_small(changed, |node| program.named_by(*node));
        if changed.iter().zip(&now).all(|(node, now)| self.named.get(node).map(|it| &**it) == now.as_deref()) {
            return self.clone();
        }
        let mut named = self.named.clone();
        for (node, now) in changed.iter().zip(now) {
            match now {
                Some(now) => named.insert(*node, now.into()),
                None => named.swap_remove(node),
            };
        }
        Arc::new(Graph::new(named))
    }

    fn new(named: Edges) -> Graph {
        let mut graph = Graph { named, ..Graph::default() };
        for (node, named) in &graph.named {
            let is_kept = |each: &&Dependency| each.need != Need::Law || graph.named.contains_key(&each.on);
            if !named.iter().all(|each| is_kept(&each)) {
                graph.trimmed.insert(*node, named.iter().filter(is_kept).copied().collect());
            }
        }
        graph.components = graph.circular_components();
        if graph.drop_circular_laws() {
            graph.components = graph.circular_components();
        }
        for component in &graph.components {
            let mut members: Vec<Name> = component.iter().filter_map(|node| node.as_function()).collect();
            members.sort();
            let members: Arc<[Name]> = members.into();
            graph.cycles.extend(members.iter().map(|member| (*member, members.clone())));
        }
        graph
    }

    fn circular_components(&self) -> Vec<Nodes> {
        let assumed = |node: Node| self.dependencies(node).iter().filter(|each| each.is_assumed()).map(|each| each.on);
        let edges =
            self.named.keys().enumerate().flat_map(|(from, node)| {
                assumed(*node).filter_map(move |on| Some((from, self.named.get_index_of(&on)?)))
            });
        let node = |index: usize| *self.named.get_index(index).expect("it is a node's index").0;
        let is_circular = |members: &Vec<usize>| {
            members.iter().any(|member| node(*member).as_function().is_some())
                && (members.len() > 1 || assumed(node(members[0])).any(|on| on == node(members[0])))
        };
        let circular = components(self.named.len(), edges).into_iter().filter(is_circular);
        circular.map(|members| members.into_iter().map(node).collect()).collect()
    }

    /// Tells whether there were any.
    fn drop_circular_laws(&mut self) -> bool {
        let mut has_dropped = false;
        for component in &self.components {
            let is_kept = |each: &&Dependency| each.need != Need::Law || !component.contains(&each.on);
            for node in component {
                let kept: Arc<[Dependency]> = self.dependencies(*node).iter().filter(is_kept).copied().collect();
                has_dropped |= kept.len() < self.dependencies(*node).len();
                self.trimmed.insert(*node, kept);
            }
        }
        has_dropped
    }

    pub fn dependencies(&self, node: Node) -> &[Dependency] {
        self.trimmed.get(&node).or_else(|| self.named.get(&node)).map_or(&[], |found| found)
    }

    /// The functions that can reach `name` and be reached from it, in order; empty unless it is recursive.
    pub fn cycle(&self, name: Name) -> &[Name] {
        self.cycles.get(&name).map_or(&[], |members| members)
    }

    /// Each node that depends on this one directly, and how.
    pub fn dependents(&self, node: Node) -> &[(Node, Dependency)] {
        let all = self.dependents.get_or_init(|| {
            let mut all = FxHashMap::<Node, Vec<_>>::default();
            for &from in self.named.keys() {
                self.dependencies(from).iter().for_each(|each| all.entry(each.on).or_default().push((from, *each)));
            }
            all
        });
        all.get(&node).map_or(&[], Vec::as_slice)
    }

    /// `first`, and all that the edges which `follows` accepts lead to, nearest first.
    pub fn reach(&self, first: impl IntoIterator<Item = Node>, follows: impl Fn(Node, &Dependency) -> bool) -> Nodes {
        close(first, |node, found| {
            found.extend(self.dependencies(node).iter().filter(|each| follows(node, each)).map(|each| each.on));
        })
    }

    /// `last`, and all that lead to them by the edges which `follows` accepts.
    pub fn reach_back(
        &self,
        last: impl IntoIterator<Item = Node>,
        follows: impl Fn(Node, &Dependency) -> bool,
    ) -> Nodes {
        close(last, |node, found| {
            found
                .extend(self.dependents(node).iter().filter(|(from, each)| follows(*from, each)).map(|(from, _)| from));
        })
    }
}

fn close(first: impl IntoIterator<Item = Node>, mut extend: impl FnMut(Node, &mut Nodes)) -> Nodes {
    let (mut found, mut next) = (Nodes::from_iter(first), 0);
    while let Some(node) = found.get_index(next) {
        extend(*node, &mut found);
        next += 1;
    }
    found
}

impl Program {
    pub fn cycle(&self, name: Name) -> &[Name] {
        self.graph().cycle(name)
    }

    /// The edges of a function that may be a variant of the program's, or not in it at all.
    pub fn edges_of(&self, function: &Function) -> Vec<Dependency> {
        let (graph, own) = (self.graph(), Node::Function(function.name));
        match self.get(function.name) {
            Some(known) if std::ptr::eq(&**known, function) => graph.dependencies(own).to_vec(),
            known => {
                // A variant has no law that its original lacks, and nothing rests on a function that is not there.
                let has = |law: Node| match known {
                    Some(_) => graph.dependencies(own).iter().any(|each| each.on == law),
                    None => graph.named.contains_key(&law),
                };
                self.named_in(function).into_iter().filter(|each| each.need != Need::Law || has(each.on)).collect()
            }
        }
    }

    /// Whether a caller's proof may follow this edge of `from`: it sees contracts, and the bodies that are definitions.
    pub fn shows(&self, from: Node, dependency: &Dependency) -> bool {
        match dependency.part {
            Part::Signature | Part::Contract => true,
            Part::Measure | Part::Body => from.as_function().is_some_and(|name| self.function(name).shows_body()),
            Part::Run => false,
        }
    }

    /// The functions that `function` names, and those of its types and its impls.
    pub fn dependencies(&self, function: &Function) -> Vec<Name> {
        self.supports_of(function, |from| from.as_function().is_none())
    }

    /// Its dependencies, and theirs in turn. `function` is among them only if it recurses.
    pub fn all_dependencies(&self, function: &Function) -> Vec<Name> {
        self.supports_of(function, |_| true)
    }

    fn supports_of(&self, function: &Function, passes: impl Fn(Node) -> bool) -> Vec<Name> {
        let first = self.edges_of(function).into_iter().filter(Dependency::supports).map(|each| each.on);
        self.functions_among(self.graph().reach(first, |from, each| each.supports() && passes(from))).collect()
    }

    /// `supports`, and the functions whose verdicts hold only as far as theirs do.
    pub fn resting_on(&self, supports: impl IntoIterator<Item = Name>) -> impl Iterator<Item = Name> {
        let found = self.graph().reach_back(supports.into_iter().map(Node::Function), |_, each| each.supports());
        found.into_iter().filter_map(Node::as_function)
    }

    /// The functions `first` and all that a run of them can reach, with its checks and its slag bodies.
    pub fn reachable(&self, first: impl IntoIterator<Item = Name>) -> Vec<Name> {
        let found =
            self.graph().reach(first.into_iter().map(Node::Function), |_, each| !matches!(each.on, Node::Trait(_)));
        self.functions_among(found).collect()
    }

    /// Whether `claim`, or a function that it leads to, ranges over a whole type. A run only samples that.
    pub fn is_only_sampled(&self, claim: &Expr) -> bool {
        let calls = claim.descendants().filter_map(Expr::as_call);
        let handed = calls.flat_map(|call| &call.evidence).flat_map(super::Evidence::impls).map(|(id, ..)| id.node());
        let is_run =
            |_, each: &Dependency| each.supports() && matches!(each.need, Need::Call | Need::Closure | Need::Evidence);
        let reached = self.graph().reach(claim.callees().map(Node::Function).chain(handed), is_run);
        let functions = self.functions_among(reached).map(|name| self.function(name)).filter(|it| !it.is_law());
        claim.ranges_over_a_type()
            || functions.flat_map(|function| function.expressions()).any(Expr::ranges_over_a_type)
    }

    fn functions_among(&self, nodes: Nodes) -> impl Iterator<Item = Name> {
        nodes.into_iter().filter_map(Node::as_function).filter(|name| self.get(*name).is_some())
    }
}
