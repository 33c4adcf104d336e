//! Cache keys: hashes of a function and of all that its verdict depends on. The IR has no spans,
//! so comments and layout change no key. All of a program's keys take time linear in its size.

use std::fmt;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::ir::{Expr, ExprKind, Function, Name, Program, Type};
use crate::threads;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    pub fn of(content: &impl Serialize) -> Digest {
        let bytes = postcard::to_extend(content, Vec::with_capacity(1024)).expect("a vector takes any plain data");
        Digest(blake3::hash(&bytes).into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        blake3::Hash::from_bytes(self.0).fmt(f)
    }
}

/// Each covers the definitions of the spec functions and types that it mentions, transitively.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keys {
    /// What a caller may know: the signature, the contract and the effect row.
    pub contract: Digest,
    /// The whole function, its callees' contracts, and the members and measures of its cycle.
    pub proof: Digest,
    /// The whole of every function that a run of it can reach.
    pub run: Digest,
}

pub fn keys(program: &Program) -> FxHashMap<Name, Keys> {
    let nodes = Nodes::of(program);
    let contracts = seal(&nodes.outsides);
    let runs = seal(&nodes.wholes);
    let contracts_of = |mentions: &[usize]| mentions.iter().map(|&node| contracts[node]).collect::<Vec<_>>();
    let cycle_of = |members: &[Name]| {
        let each = members.iter().map(|member| {
            let measure = &program.function(*member).measure;
            let mentions = nodes.mentions(measure.iter().flat_map(|measure| &measure.parts), []);
            (contracts[nodes.functions[member]], measure, contracts_of(&mentions))
        });
        Digest::of(&each.collect::<Vec<_>>())
    };
    let mut cycles = FxHashMap::<Name, Digest>::default();
    let each = program.functions().enumerate().map(|(node, function)| {
        let members = program.cycle(function.name);
        let cycle = members.first().map(|first| *cycles.entry(*first).or_insert_with(|| cycle_of(members)));
        let whole = &nodes.wholes[node];
        let proof = Digest::of(&(whole.own, contracts_of(&whole.mentions), cycle));
        (function.name, Keys { contract: contracts[node], proof, run: Digest::of(&(proof, runs[node])) })
    });
    each.collect()
}

/// A definition's own hash, and the nodes that it names, in order of first mention.
#[derive(Clone)]
struct Node {
    own: Digest,
    mentions: Vec<usize>,
}

/// The functions and then the types, each seen from outside and whole.
#[derive(Default)]
struct Nodes {
    functions: FxHashMap<Name, usize>,
    types: FxHashMap<Name, usize>,
    outsides: Vec<Node>,
    wholes: Vec<Node>,
}

impl Nodes {
    fn of(program: &Program) -> Nodes {
        let functions: FxHashMap<_, _> = program.functions().map(|function| function.name).zip(0..).collect();
        let types = program.types().map(|data| data.name).zip(functions.len()..).collect();
        let mut nodes = Nodes { functions, types, ..Nodes::default() };
        let functions: Vec<_> = program.functions().collect();
        let both = threads::each_small(&functions, |function| {
            let mut mentions = nodes.mentions(function.expressions(), function.locals.iter().map(|local| &local.ty));
            mentions.extend(nodes.relied_on(&function.ties, u32::MAX));
            mentions.extend(program.implementations(function.name).iter().map(|name| nodes.functions[name]));
            let whole = Node { own: Digest::of(function), mentions };
            let mut outside = if function.shows_body() { whole.clone() } else { nodes.outside(function) };
            // Where overflow traps, that decides whether generic code knows a method's laws.
            if program.may_overflow(function.name) {
                outside.own = Digest::of(&outside.own);
            }
            (outside, whole)
        });
        (nodes.outsides, nodes.wholes) = both.into_iter().unzip();
        for data in program.types() {
            let fields = data.variants.iter().flat_map(|variant| &variant.fields);
            let mut mentions = nodes.mentions([], fields.map(|field| &field.ty));
            mentions.extend(data.invariants.iter().map(|invariant| nodes.functions[invariant]));
            let node = Node { own: Digest::of(data), mentions };
            nodes.outsides.push(node.clone());
            nodes.wholes.push(node);
        }
        nodes
    }

    fn outside(&self, function: &Function) -> Node {
        // Naming every field makes a new one a compile error here, rather than a stale proof.
        let Function {
            name,
            kind,
            origin,
            spelling,
            type_params,
            params,
            result,
            locals,
            requires,
            ensures,
            effects,
            measure: _,
            used_effects: _,
            bounds,
            summary: _,
            body: _,
            ties,
            spans: _,
        } = function;
        let bound = function.contract().flat_map(Expr::descendants).filter_map(|expr| match expr.kind {
            ExprKind::Let(local, _)
            | ExprKind::Quantify { variable: local, .. }
            | ExprKind::Count { element: local, .. } => Some(local),
            _ => None,
        });
        let first_of_body =
            function.contract().flat_map(Expr::descendants).map(|expr| expr.site.0 + 1).max().unwrap_or(0);
        let visible: Vec<_> =
            locals[..=result.index()].iter().chain(bound.map(|local| function.local(local))).collect();
        Node {
            own: Digest::of(&(
                name,
                kind,
                origin,
                spelling,
                type_params,
                bounds,
                params,
                &visible,
                requires,
                ensures,
                effects,
            )),
            mentions: [
                self.mentions(function.contract(), visible.iter().map(|local| &local.ty)),
                self.relied_on(ties, first_of_body),
            ]
            .concat(),
        }
    }

    /// Of the sites below `limit`.
    fn relied_on(&self, ties: &crate::ir::Ties, limit: u32) -> Vec<usize> {
        ties.reliances
            .iter()
            .filter(|reliance| reliance.site.0 < limit)
            .map(|reliance| self.functions[&reliance.name])
            .collect()
    }

    fn mentions<'a>(
        &self,
        expressions: impl IntoIterator<Item = &'a Expr>,
        types: impl IntoIterator<Item = &'a Type>,
    ) -> Vec<usize> {
        let mut found = Vec::new();
        types.into_iter().for_each(|ty| self.add_types(ty, &mut found));
        for expr in expressions.into_iter().flat_map(Expr::descendants) {
            expr.types().for_each(|ty| self.add_types(ty, &mut found));
            match &expr.kind {
                ExprKind::Call(call) => found.push(self.functions[&call.callee]),
                ExprKind::Reveal(name) => found.push(self.functions[name]),
                _ => {}
            }
        }
        indexmap::IndexSet::<usize, rustc_hash::FxBuildHasher>::from_iter(found).into_iter().collect()
    }

    fn add_types(&self, ty: &Type, found: &mut Vec<usize>) {
        if let Type::Data(name, _) = ty {
            found.push(self.types[name]);
        }
        ty.arguments().into_iter().for_each(|argument| self.add_types(argument, found));
    }
}

/// For each node, a hash of itself and of all that it reaches, whatever the order of the nodes.
fn seal(nodes: &[Node]) -> Vec<Digest> {
    let mut graph = DiGraph::<(), ()>::with_capacity(nodes.len(), nodes.len());
    nodes.iter().for_each(|_| _ = graph.add_node(()));
    for (from, node) in nodes.iter().enumerate() {
        node.mentions.iter().for_each(|&to| _ = graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ()));
    }
    let mut sealed = vec![Digest::default(); nodes.len()];
    // A component comes after all that it reaches. Its own members are still zero, and count by their `own`.
    for component in petgraph::algo::kosaraju_scc(&graph) {
        let members = || component.iter().map(|member| &nodes[member.index()]);
        let reached = members().flat_map(|member| &member.mentions).map(|&node| sealed[node]);
        let mut parts: Vec<Digest> = members().map(|member| member.own).chain(reached).collect();
        parts.sort_unstable();
        let shared = Digest::of(&parts);
        for member in &component {
            let own = nodes[member.index()].own;
            sealed[member.index()] = if component.len() == 1 { shared } else { Digest::of(&(own, shared)) };
        }
    }
    sealed
}
