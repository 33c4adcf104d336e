//! Whether what is taken on trust still means what it did. Its text alone does not say: a slag body also depends on
//! all that it runs, and an `assume` on the preconditions and the code that lead to it.

use indexmap::IndexSet;

use super::versions::{Versions, content};
use crate::diagnostic::Span;
use crate::ir::{
    Body, Domain, Ending, Evidence, Expr, ExprKind, Function, FunctionKind, ImplId, Name, Node, Program, Site, Type,
};
use crate::ladder::key::Digest;

/// What has changed under trusted code.
#[derive(Clone, Copy)]
pub enum Drift {
    OwnCode,
    /// A function or a type that it reaches.
    Through(Name),
}

/// Trees, each with the function whose variables it has.
type Trees<'a> = Vec<(&'a Function, Expr)>;

fn holds(tree: &Expr, site: Site) -> bool {
    tree.descendants().any(|node| node.site == site)
}

/// Without what only serves a proof, except around the node at `kept`.
fn bare(tree: &Expr, kept: Option<Site>) -> Expr {
    let is_annotation = |statement: &Expr| match &statement.kind {
        ExprKind::Assert { .. } | ExprKind::Assume(_) | ExprKind::Reveal(_) => true,
        ExprKind::Ghost(inner) => matches!(inner.kind, ExprKind::Call(_)),
        _ => false,
    };
    let mut tree = tree.clone();
    tree.rewrite(&mut |node| match &mut node.kind {
        ExprKind::Block(statements) => {
            statements.retain(|it| !is_annotation(it) || kept.is_some_and(|kept| holds(it, kept)));
        }
        ExprKind::Loop(looped) => {
            looped.invariants.clear();
            if matches!(looped.ending, Ending::Measure(_)) {
                looped.ending = Ending::Unstated;
            }
        }
        _ => {}
    });
    tree
}

/// Drops what cannot run before the node at `site`. All of a loop around it can.
fn cut_after(tree: &mut Expr, site: Site) {
    match &mut tree.kind {
        ExprKind::Block(statements) => {
            if let Some(at) = statements.iter().position(|statement| holds(statement, site)) {
                statements.truncate(at + 1);
                cut_after(&mut statements[at], site);
            }
        }
        ExprKind::If(_, then, otherwise) => {
            for branch in [then, otherwise] {
                match holds(branch, site) {
                    true => cut_after(branch, site),
                    false => branch.kind = ExprKind::Block(Vec::new()),
                }
            }
        }
        _ => {}
    }
}

fn body_of(function: &Function) -> Trees<'_> {
    Vec::from_iter(function.body.expr().map(|body| (function, bare(body, None))))
}

fn digests(trees: &Trees) -> Vec<Digest> {
    trees.iter().map(|(owner, tree)| content(owner, tree)).collect()
}

/// The callees, and the methods and closures that they are handed.
fn called_by(program: &Program, tree: &Expr) -> Vec<Name> {
    let handed = tree.descendants().filter_map(Expr::as_call).flat_map(|call| &call.evidence).flat_map(Evidence::impls);
    let methods = handed.flat_map(|(id, ..)| match id {
        ImplId::Closure(runner) => vec![runner],
        ImplId::Declared(name) => program.get_impl(name).iter().flat_map(|it| &it.methods).map(|it| it.1).collect(),
    });
    tree.callees().chain(methods).collect()
}

/// Picks the nodes that are taken on trust, and gives the site of what to quote for each.
type Pick<'a> = &'a dyn Fn(&Expr) -> Option<Site>;

fn assumed_fact(node: &Expr) -> Option<Site> {
    if let ExprKind::Assume(fact) = &node.kind { Some(fact.site) } else { None }
}

/// Each picked node of a function or of its closures: its place, and all the trees that give it its meaning.
fn trusted_steps<'a>(program: &'a Program, function: &'a Function, pick: Pick) -> Vec<(Span, Trees<'a>)> {
    let is_closure = |name: Name| name.is_function_value() && program.get(name).is_some();
    let owners =
        program.graph().reach([Node::Function(function.name)], |_, edge| edge.on.as_function().is_some_and(is_closure));
    let mut found = Vec::new();
    for owner in owners.iter().filter_map(|node| node.as_function()).map(|name| &**program.function(name)) {
        let Some(body) = owner.code() else { continue };
        for node in body.descendants() {
            let Some(quoted) = pick(node) else { continue };
            let mut way = bare(body, Some(node.site));
            cut_after(&mut way, node.site);
            let mut trees: Trees = function.requires.iter().map(|clause| (function, clause.expr.clone())).collect();
            trees.extend(if owner.name == function.name { Vec::new() } else { body_of(function) });
            trees.push((owner, way));
            found.push((owner.span(quoted), trees));
        }
    }
    found
}

impl Versions<'_> {
    /// Of two slag bodies.
    pub fn drift(&self, then: &Function, now: &Function) -> Option<Drift> {
        let body = body_of(now);
        if digests(&body_of(then)) != digests(&body) {
            return Some(Drift::OwnCode);
        }
        self.changed_below(body).map(Drift::Through)
    }

    /// The places of the facts that `now` assumes and `then` did not, each with what has changed under it.
    pub fn new_assumptions(&self, then: Option<&Function>, now: &Function) -> Vec<(Span, Drift)> {
        self.new_steps(then, now, &assumed_fact)
    }

    /// Likewise, the calls for which `opens_a_door` holds.
    pub fn new_openings(
        &self,
        then: &Function,
        now: &Function,
        opens_a_door: impl Fn(&crate::ir::Call) -> bool,
    ) -> Vec<(Span, Drift)> {
        self.new_steps(Some(then), now, &|node| node.as_call().is_some_and(&opens_a_door).then_some(node.site))
    }

    fn new_steps(&self, then: Option<&Function>, now: &Function, pick: Pick) -> Vec<(Span, Drift)> {
        let earlier = then.map(|then| trusted_steps(self.then, then, pick)).unwrap_or_default();
        let earlier: Vec<Vec<Digest>> = earlier.iter().map(|(_, trees)| digests(trees)).collect();
        let drift = |(span, trees): (Span, Trees)| {
            if !earlier.contains(&digests(&trees)) {
                return Some((span, Drift::OwnCode));
            }
            let input = now.params.iter().find_map(|param| self.changed_type(&now.local(param.local).ty));
            Some((span, Drift::Through(input.or_else(|| self.changed_below(trees))?)))
        };
        trusted_steps(self.now, now, pick).into_iter().filter_map(drift).collect()
    }

    /// The places of the facts that an earlier function assumed.
    pub fn assumed_before(&self, then: &Function) -> Vec<Span> {
        trusted_steps(self.then, then, &assumed_fact).into_iter().map(|(span, _)| span).collect()
    }

    /// A type within `ty` that has other valid values than it had.
    fn changed_type(&self, ty: &Type) -> Option<Name> {
        let inner = ty.arguments().into_iter().find_map(|part| self.changed_type(part));
        inner.or(if let Type::Data(name, _) = ty { self.differs_in_validity(ty).then_some(*name) } else { None })
    }

    /// The nearest function that these trees of the present program run and that has other code than it had, or a
    /// changed type over which they quantify.
    fn changed_below(&self, trees: Trees) -> Option<Name> {
        let mut reached = IndexSet::<Name>::new();
        let read = |trees: &Trees, reached: &mut IndexSet<Name>| {
            trees.iter().for_each(|(_, tree)| reached.extend(called_by(self.now, tree)));
            trees.iter().find_map(|(owner, tree)| {
                tree.descendants().find_map(|node| match node.kind {
                    ExprKind::Quantify { variable, domain: Domain::Type, .. } => {
                        self.changed_type(&owner.local(variable).ty)
                    }
                    _ => None,
                })
            })
        };
        let (mut changed, mut next) = (read(&trees, &mut reached), 0);
        while let Some(&name) = reached.get_index(next).filter(|_| changed.is_none()) {
            next += 1;
            let Some(new) = self.now.get(name).filter(|it| it.kind != FunctionKind::Lemma) else { continue };
            let body = body_of(new);
            let is_kept = |old: &Function| match (&old.body, &new.body) {
                // Half-typed text is no new meaning, and its error fails the comparison anyway.
                (_, Body::Broken) => true,
                (Body::Boundary { .. }, _) => old.body == new.body,
                _ => digests(&body_of(old)) == digests(&body),
            };
            let is_kept = self.then.get(name).is_some_and(|old| is_kept(old));
            changed = if is_kept { read(&body, &mut reached) } else { Some(name) };
        }
        changed
    }
}
