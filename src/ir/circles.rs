//! The one rule on circles: a circle of the dependency graph may hold only calls, on each of which a measure is checked.

use super::{Dependency, Function, Graph, Name, Need, Node, Nodes, Origin, Part, Program, Site};

/// A place where a circle holds something else.
#[derive(Clone, Debug)]
pub struct Circle {
    pub kind: CircleKind,
    /// A type for `Invariant`, and otherwise a function.
    pub item: Name,
    pub site: Site,
    /// The functions on a shortest way from `item` back to it.
    pub path: Vec<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CircleKind {
    /// Which values the type has would depend on itself.
    Invariant,
    /// An `impl` is handed to generic code before it is proved, or a function parameter's contract calls back.
    Evidence,
    /// The measure itself calls back.
    Measure,
    /// A spec function's definition is read by the proof of a method that it calls.
    Definition,
    /// The closure of a `fold` or its like calls back, and no measure can be written for that.
    Scheme,
    /// A bound of a trait's method leads back to that trait.
    Bound,
}

impl Program {
    pub fn circles(&self) -> Vec<Circle> {
        self.graph().circles(self)
    }
}

impl Graph {
    /// Each item that breaks the rule, once. A circle through an invariant is blamed on its types alone.
    pub fn circles(&self, program: &Program) -> Vec<Circle> {
        let mut found = Vec::new();
        for component in &self.components {
            let before = found.len();
            found.extend(component.iter().filter_map(|node| self.circular_invariant(*node, *node, component)));
            if found.len() == before {
                let functions = component.iter().filter_map(|node| program.get(node.as_function()?));
                found.extend(functions.filter_map(|function| self.offence(program, function, component)));
            }
        }
        // A spec function's type parameter may stand for the very type whose invariant calls it.
        let is_spec = |node: Node| node.as_function().is_some_and(|name| program.function(name).is_spec());
        let asking = self.reach_back([Node::AnyType], |from, each| match from {
            Node::Type(_) => each.need == Need::Call,
            Node::Impl(_) => is_spec(each.on),
            _ => is_spec(from) && (each.need == Need::Call || matches!(each.on, Node::AnyType | Node::Impl(_))),
        });
        let open = asking.iter().filter_map(|node| self.circular_invariant(*node, Node::AnyType, &asking));
        let open: Vec<Circle> = open.filter(|circle| found.iter().all(|other| other.item != circle.item)).collect();
        found.extend(open);
        found.sort_by_key(|circle| (circle.item.module.as_str(), circle.item.item.as_str()));
        found
    }

    fn circular_invariant(&self, node: Node, end: Node, within: &Nodes) -> Option<Circle> {
        let Node::Type(item) = node else { return None };
        let invariant =
            self.dependencies(node).iter().find(|each| each.need == Need::Call && within.contains(&each.on))?;
        let path = self.path(invariant.on, end, within);
        Some(Circle { kind: CircleKind::Invariant, item, site: Function::NAME_SITE, path })
    }

    fn offence(&self, program: &Program, function: &Function, component: &Nodes) -> Option<Circle> {
        let own = Node::Function(function.name);
        let is_scheme = |callee: &Function| callee.is_spec() && callee.origin == Origin::Generated;
        let mut found = None;
        program.each_dependency(function, &mut |Dependency { on, part, need }, site, _| {
            let callee = on.as_function().and_then(|name| program.get(name));
            let kind = match (need, part) {
                _ if !component.contains(&on) => return,
                (Need::Law | Need::Validity | Need::Mention, _) | (_, Part::Run) => return,
                (Need::Evidence, _) if matches!(on, Node::Trait(_)) => CircleKind::Bound,
                (Need::Evidence, _) => CircleKind::Evidence,
                (Need::Call | Need::Closure, Part::Measure) => CircleKind::Measure,
                (Need::Call, _) if on != own && callee.is_some_and(|callee| is_scheme(callee)) => CircleKind::Scheme,
                (Need::Call, _) if function.is_spec() && callee.is_some_and(|it| !it.is_spec()) => {
                    CircleKind::Definition
                }
                (Need::Call | Need::Closure, Part::Signature | Part::Contract | Part::Body) => return,
            };
            found.get_or_insert((kind, site, on));
        });
        found.map(|(kind, site, on)| Circle { kind, item: function.name, site, path: self.path(on, own, component) })
    }

    /// The functions on a shortest way from `start` to `end`, both included.
    fn path(&self, start: Node, end: Node, within: &Nodes) -> Vec<Name> {
        let is_inner = |each: &Dependency| each.is_assumed() && within.contains(&each.on);
        let by_distance = self.reach([start], |_, each| is_inner(each));
        let mut path = vec![end];
        while let Some(last) = path.last().copied().filter(|last| *last != start) {
            let leads = |from: &&Node| self.dependencies(**from).iter().any(|each| is_inner(each) && each.on == last);
            path.push(*by_distance.iter().find(leads).unwrap_or(&start));
        }
        path.into_iter().rev().filter_map(Node::as_function).collect()
    }
}
