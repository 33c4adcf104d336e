//! Cache keys: hashes of a function and of all that its verdict depends on, along the edges of the dependency graph.
//! The IR has no spans, so comments and layout change no key. After an edit only what depends on it is hashed again.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::ir::{self, Dependency, Expr, ExprKind, Function, Name, Need, Node, Nodes, Part, Program};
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keys {
    /// What a caller may know: the signature, the contract and the effect row.
    pub contract: Digest,
    /// Its `ir::View`: the whole function, its callees' contracts, and the members and measures of its cycle.
    pub proof: Digest,
    /// The whole of every function that a run of it can reach.
    pub run: Digest,
}

/// The keys of one program.
#[derive(Default)]
pub struct Table {
    program: Arc<Program>,
    entries: FxHashMap<Node, Entry>,
    /// The nodes whose keys may differ from those of the table that this one came after.
    pub stale: Nodes,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    own: Own,
    keys: Keys,
}

/// The hashes of one node by itself.
#[derive(Clone, Copy, Default, PartialEq)]
struct Own {
    outside: Digest,
    whole: Digest,
}

pub fn keys(program: &Arc<Program>) -> Table {
    Table::default().after(program)
}

impl std::ops::Index<&Name> for Table {
    type Output = Keys;

    fn index(&self, name: &Name) -> &Keys {
        &self.entries[&Node::Function(*name)].keys
    }
}

impl Table {
    pub fn get(&self, name: &Name) -> Option<&Keys> {
        self.entries.get(&Node::Function(*name)).map(|entry| &entry.keys)
    }

    /// The keys of a later version of the program.
    pub fn after(&self, program: &Arc<Program>) -> Table {
        let suspects = program.revise(&self.program);
        let mut table = Table { program: program.clone(), entries: self.entries.clone(), stale: Nodes::default() };
        let mut changed = Vec::new();
        for (&node, own) in suspects.iter().zip(threads::each_small(&suspects, |node| Own::of(program, *node))) {
            if table.entries.remove(&node).map(|entry| entry.own) != own {
                changed.push(node);
            }
            let keys = self.entries.get(&node).map(|entry| entry.keys).unwrap_or_default();
            table.entries.extend(own.map(|own| (node, Entry { own, keys })));
        }
        let mut stale = match self.entries.is_empty() {
            true => changed.into_iter().collect(),
            false => program.graph().reach_back(changed, |_, _| true),
        };
        stale.retain(|node| table.entries.contains_key(node));
        table.seal(&stale, |from, each| program.shows(from, each), |own| own.outside, |keys| &mut keys.contract);
        table.seal(&stale, |_, _| true, |own| own.whole, |keys| &mut keys.run);
        let mut cycles = FxHashMap::<Name, Digest>::default();
        for name in stale.iter().filter_map(|node| node.as_function()) {
            let (node, members) = (Node::Function(name), program.cycle(name));
            let cycle = members.first().map(|first| *cycles.entry(*first).or_insert_with(|| table.of_cycle(members)));
            let proof =
                Digest::of(&(table.entries[&node].own.whole, table.contracts(node, Dependency::supports), cycle));
            table.entries.entry(node).and_modify(|entry| entry.keys.proof = proof);
        }
        Table { stale, ..table }
    }

    fn contracts(&self, node: Node, follows: impl Fn(&Dependency) -> bool) -> Vec<Option<Digest>> {
        let each = self.program.graph().dependencies(node).iter().filter(|each| follows(each));
        each.map(|each| Some(self.entries.get(&each.on)?.keys.contract)).collect()
    }

    fn of_cycle(&self, members: &[Name]) -> Digest {
        let each = members.iter().map(|member| {
            let read = self.contracts(Node::Function(*member), |each| each.part == Part::Measure);
            (self[member].contract, &self.program.function(*member).measure, read)
        });
        Digest::of(&each.collect::<Vec<_>>())
    }

    /// Gives each stale node a hash of itself and of all that it reaches, whatever the order of the nodes.
    fn seal(
        &mut self,
        stale: &Nodes,
        follows: impl Fn(Node, &Dependency) -> bool + Copy,
        own: fn(Own) -> Digest,
        key: fn(&mut Keys) -> &mut Digest,
    ) {
        let Table { program, entries, .. } = self;
        let graph = program.graph();
        let next = |node: Node| graph.dependencies(node).iter().filter(move |it| follows(node, it)).map(|it| it.on);
        let edges = (0..)
            .zip(stale)
            .flat_map(|(from, node)| next(*node).filter_map(move |on| Some((from, stale.get_index_of(&on)?))));
        // A component comes after all that it reaches. Its own members count by their own hashes.
        for component in ir::components(stale.len(), edges) {
            let members = || component.iter().map(|member| stale[*member]);
            members().for_each(|node| _ = entries.entry(node).and_modify(|it| *key(&mut it.keys) = own(it.own)));
            let reached = members().chain(members().flat_map(next));
            let mut parts: Vec<Digest> = reached.filter_map(|on| Some(*key(&mut entries.get_mut(&on)?.keys))).collect();
            parts.sort_unstable();
            let shared = Digest::of(&parts);
            let sealed = |it: &Entry| if component.len() == 1 { shared } else { Digest::of(&(own(it.own), shared)) };
            members().for_each(|node| _ = entries.entry(node).and_modify(|it| *key(&mut it.keys) = sealed(it)));
        }
    }
}

impl Own {
    /// None if the program lacks the node.
    fn of(program: &Program, node: Node) -> Option<Own> {
        let digest = match node {
            Node::Function(name) => return Some(Own::of_function(program, program.get(name)?)),
            Node::Type(name) => Digest::of(program.get_data(name)?),
            Node::Impl(name) => Digest::of(program.get_impl(name)?),
            Node::Trait(name) => {
                let impls = program.impls().filter(|each| each.of == name).map(|each| each.name);
                Digest::of(&(program.get_trait(name)?, impls.collect::<Vec<_>>()))
            }
            Node::AnyType => return None,
        };
        Some(Own { outside: digest, whole: digest })
    }

    fn of_function(program: &Program, function: &Function) -> Own {
        // These three follow from the rest of the program.
        let (totality, cycle) = (program.totality(function.name), program.cycle(function.name));
        let laws = |test: fn(Part) -> bool| -> Vec<Name> {
            let edges = program.graph().dependencies(Node::Function(function.name)).iter();
            edges.filter(|it| it.need == Need::Law && test(it.part)).filter_map(|it| it.on.as_function()).collect()
        };
        let whole = Digest::of(&(function, totality, cycle.first(), cycle.len(), laws(|_| true)));
        if function.shows_body() {
            return Own { outside: whole, whole };
        }
        // Naming every field makes a new one a compile error here, rather than a stale proof.
        let Function {
            name,
            kind,
            origin,
            spelling,
            type_params,
            bounds,
            params,
            result,
            locals,
            requires,
            ensures,
            effects,
            ties,
            measure: _,
            used_effects: _,
            summary: _,
            body: _,
            spans: _,
        } = function;
        let bound = function.contract().flat_map(Expr::descendants).filter_map(|expr| match expr.kind {
            ExprKind::Let(local, _)
            | ExprKind::Quantify { variable: local, .. }
            | ExprKind::Count { element: local, .. } => Some(local),
            _ => None,
        });
        let visible: Vec<_> =
            locals[..=result.index()].iter().chain(bound.map(|local| function.local(local))).collect();
        let signature = (name, kind, origin, spelling, type_params, bounds, params, visible, effects, &ties.forward);
        let contract = (requires, ensures, function.is_law(), totality, laws(|part| part == Part::Contract));
        Own { outside: Digest::of(&(signature, contract)), whole }
    }
}
