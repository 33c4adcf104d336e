//! What each item rests on. A proof holds only given the contracts and laws below it in the dependency graph, so it is
//! worth no more than the lowest of those that are not proved.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Body, Function, Intrinsic, Name, Node, Program};

/// A function that is not proved, and on which others can rest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support<Level> {
    /// With the level that it reached.
    Unproved(Level),
    Trusted,
}

pub struct Supports<Level> {
    /// The lowest first, and then in an order that does not depend on the source's.
    pub all: Vec<(Support<Level>, Name)>,
    /// For each node, the first of `all` that it reaches or is.
    reached: FxHashMap<Node, Vec<usize>>,
    limit: usize,
}

/// Whether its contract is taken on trust.
pub fn is_trusted(function: &Function) -> bool {
    match function.body {
        Body::Slag(..) => true,
        // Tasks and channels are part of the language.
        Body::Boundary { .. } => Intrinsic::of(function.name).is_none(),
        Body::Code(_) | Body::Abstract | Body::Broken => false,
    }
}

impl<Level: Copy + Ord> Supports<Level> {
    /// Each function is told of its lowest `limit` supports, which keeps the time linear.
    pub fn of(program: &Program, unproved: impl Iterator<Item = (Level, Name)>, limit: usize) -> Self {
        let trusted = program.functions().filter(|function| is_trusted(function));
        let unproved = unproved.map(|(level, name)| (Support::Unproved(level), name));
        let mut all: Vec<_> = unproved.chain(trusted.map(|function| (Support::Trusted, function.name))).collect();
        let mut seen = FxHashSet::default();
        all.sort_by_key(|(support, name)| (*support, name.item, name.module));
        all.retain(|(_, name)| seen.insert(*name));

        let mut reached = FxHashMap::<Node, Vec<usize>>::default();
        for (index, (_, support)) in all.iter().enumerate() {
            let mut pending = vec![Node::Function(*support)];
            while let Some(node) = pending.pop() {
                let found = reached.entry(node).or_default();
                // There is room for one more, since a support reaches itself. The users of a full node are full too.
                if found.len() <= limit && found.last() != Some(&index) {
                    found.push(index);
                    let users = program.graph().dependents(node).iter().filter(|(_, edge)| edge.supports());
                    pending.extend(users.map(|(user, _)| user));
                }
            }
        }
        Supports { all, reached, limit }
    }

    /// What `name` rests on, as positions in `all`.
    pub fn under(&self, name: Name) -> Vec<usize> {
        let reached = self.reached.get(&Node::Function(name)).into_iter().flatten().copied();
        reached.filter(|&index| self.all[index].1 != name).take(self.limit).collect()
    }

    pub fn trusted(&self) -> impl Iterator<Item = Name> {
        self.all.iter().filter(|(support, _)| *support == Support::Trusted).map(|(_, name)| *name)
    }
}
