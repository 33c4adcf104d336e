//! What differs between two programs, and the one program in which both versions of a contract have their meaning.
//! That has the new program's items, and a renamed copy of each old spec function that meant something else.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use crate::ir::{
    Arg, Body, Clause, DataType, Dependency, Ending, Expr, ExprKind, Function, FunctionKind, Local, LocalInfo, Machine,
    Name, Need, Node, Nodes, Origin, Part, Passing, Program, Site, Step, Trait, Type,
};
use crate::ladder::key::Digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Then,
    Now,
}

impl Side {
    pub fn other(self) -> Side {
        if self == Side::Then { Side::Now } else { Side::Then }
    }
}

pub struct Versions<'a> {
    pub then: &'a Program,
    pub now: &'a Program,
    /// The old nodes that have changed, and those whose meaning reaches one.
    affected: Nodes,
    /// Likewise, without the spec functions that only mention a type and never ask which of its values are valid.
    redefined: Nodes,
}

/// A tree with the types of its variables. It is the same wherever the tree stands and whatever they are called.
pub fn content(function: &Function, tree: &Expr) -> Digest {
    let (mut tree, mut inner) = (tree.clone(), IndexSet::new());
    let mut renumber = |local: &mut Local| {
        if *local > function.result {
            *local = Local(function.result.0 + 1 + inner.insert_full(*local).0 as u32);
        }
    };
    let nowhere = |site: &mut Site| *site = Function::NAME_SITE;
    tree.rewrite(&mut |node| {
        (node.site, node.written) = (Function::NAME_SITE, false);
        let mut places = Vec::new();
        match &mut node.kind {
            ExprKind::Assign(place, _) | ExprKind::Mutate(place, ..) | ExprKind::Transition(place, _) => {
                places.push(place)
            }
            ExprKind::Call(call) => {
                places.extend(
                    call.args.iter_mut().filter_map(|arg| if let Arg::Place(place) = arg { Some(place) } else { None }),
                );
            }
            ExprKind::Loop(looped) => {
                (looped.number, looped.scope) = (0, Vec::new());
                if let Ending::Counter(counter) = &mut looped.ending {
                    [&mut counter.index, &mut counter.start, &mut counter.end].into_iter().for_each(&mut renumber);
                }
            }
            ExprKind::Assert { clauses, .. } => clauses.iter_mut().for_each(|clause| nowhere(&mut clause.site)),
            _ => return local_of(node).into_iter().for_each(&mut renumber),
        }
        for place in places {
            renumber(&mut place.root);
            for step in &mut place.steps {
                if let Step::Index(site, _) | Step::Range(site, ..) | Step::Key(site, _) = step {
                    nowhere(site);
                }
            }
        }
    });
    Digest::of(&(tree, Vec::from_iter(inner.iter().map(|local| &function.local(*local).ty))))
}

/// The variable that a node of a contract reads, binds or changes.
pub fn local_of(node: &mut Expr) -> Option<&mut Local> {
    match &mut node.kind {
        ExprKind::Local(local)
        | ExprKind::Old(local)
        | ExprKind::Let(local, _)
        | ExprKind::Quantify { variable: local, .. }
        | ExprKind::Count { element: local, .. } => Some(local),
        ExprKind::Assign(place, _) | ExprKind::Mutate(place, ..) => Some(&mut place.root),
        _ => None,
    }
}

fn is_same_code(then: &Function, now: &Function) -> bool {
    then.body == now.body
        || [then, now].map(|it| it.body.expr().map(|body| content(it, body))).windows(2).all(|it| it[0] == it[1])
}

fn signature(function: &Function) -> impl PartialEq {
    let types = Vec::from_iter(function.locals[..=function.result.index()].iter().map(|local| &local.ty));
    (form(function), types)
}

/// The signature without its types. A borrow that changes nothing means the same as a value.
fn form(function: &Function) -> impl PartialEq {
    let changed = function.params.iter().map(|param| Some(param.passing).filter(|it| Passing::is_mutable(*it)));
    (function.kind == FunctionKind::Lemma, function.type_params.len(), &function.bounds, Vec::from_iter(changed))
}

fn has_same_clauses(then: &Function, now: &Function) -> bool {
    let contents = |function: &Function| Vec::from_iter(function.contract().map(|tree| content(function, tree)));
    signature(then) == signature(now) && then.requires.len() == now.requires.len() && contents(then) == contents(now)
}

/// All of a type but which of its values are valid.
fn shape(data: &DataType) -> Digest {
    Digest::of(&(data.type_params.len(), data.is_struct, data.sealed, data.unique, data.token, &data.variants))
}

fn is_of_contract(edge: &Dependency) -> bool {
    matches!(edge.part, Part::Signature | Part::Contract)
}

impl<'a> Versions<'a> {
    pub fn new(then: &'a Program, now: &'a Program) -> Versions<'a> {
        let means_the_same = |old: &Function, new: &Function| {
            old.is_same_but_for_spans(new)
                || old.is_spec() == new.is_spec()
                    && has_same_clauses(old, new)
                    && (old.ties.forward.is_none() || old.effects == new.effects)
                    && (!old.shows_body() || is_same_code(old, new))
        };
        let functions = then.functions().filter(|old| !now.get(old.name).is_some_and(|new| means_the_same(old, new)));
        let is_kept = |old: &DataType, new: &DataType| shape(old) == shape(new) && old.invariants == new.invariants;
        let types = then.types().filter(|old| !now.get_data(old.name).is_some_and(|new| is_kept(old, new)));
        let impls = then.impls().filter(|old| now.get_impl(old.name) != Some(&***old));
        let changed: Vec<Node> = (functions.map(|it| Node::Function(it.name)))
            .chain(types.map(|it| Node::Type(it.name)))
            .chain(impls.map(|it| Node::Impl(it.name)))
            .collect();
        let only_mentions = |edge: &Dependency| matches!(edge.on, Node::Type(_)) && edge.need == Need::Mention;
        let graph = then.graph();
        Versions {
            affected: graph.reach_back(changed.clone(), |from, edge| then.shows(from, edge)),
            redefined: graph.reach_back(changed, |from, edge| then.shows(from, edge) && !only_mentions(edge)),
            then,
            now,
        }
    }

    pub fn program(&self, side: Side) -> &'a Program {
        if side == Side::Then { self.then } else { self.now }
    }

    /// Whether the two say the same in the same words, which needs no proof.
    pub fn is_untouched(&self, then: &Function, now: &Function) -> bool {
        let is_machine = then.kind == FunctionKind::Machine;
        let mut edges = self.then.graph().dependencies(Node::Function(then.name)).iter();
        (then.is_same_but_for_spans(now) || !is_machine && has_same_clauses(then, now) && demand(then, now).is_none())
            && !edges.any(|edge| (is_machine || is_of_contract(edge)) && self.affected.contains(&edge.on))
            && self.changed_trait(then).is_none()
    }

    /// The first clause of `now` that `then` does not have with the same meaning.
    pub fn changed_clause(&self, then: &Function, now: &Function) -> Option<Site> {
        let mut each = [(&now.requires, &then.requires), (&now.ensures, &then.ensures)].into_iter();
        each.find_map(|(new, old)| new.iter().find(|it| !self.is_among((now, it), then, old))).map(|it| it.site)
    }

    pub fn is_among(&self, (owner, clause): (&Function, &Clause), other: &Function, clauses: &[Clause]) -> bool {
        let own = content(owner, &clause.expr);
        !clause.expr.callees().any(|callee| self.is_redefined(callee))
            && clauses.iter().any(|each| content(other, &each.expr) == own)
    }

    /// Whether an old function or type may mean something else.
    pub fn has_changed(&self, node: Node) -> bool {
        self.redefined.contains(&node)
    }

    fn is_redefined(&self, function: Name) -> bool {
        self.redefined.contains(&Node::Function(function))
    }

    /// Among a function's bounds, one that other types may now meet. A trait's own members are compared one by one.
    fn changed_trait(&self, function: &Function) -> Option<Name> {
        let members = |it: &'a Trait| it.methods.iter().chain(&it.laws);
        let traits = || function.bounds.iter().filter_map(|bound| self.then.get_trait(bound.of_trait()?));
        let has_changed = |old: &&'a Trait| {
            self.now.get_trait(old.name) != Some(*old)
                || members(old).any(|member| self.affected.contains(&Node::Function(*member)))
        };
        let is_member = traits().flat_map(members).any(|member| *member == function.name);
        traits().filter(|_| !is_member).find(has_changed).map(|it| it.name)
    }

    /// Whether values of this type may be valid in only one of the programs.
    pub fn differs_in_validity(&self, ty: &Type) -> bool {
        matches!(ty, Type::Data(name, _) if self.redefined.contains(&Node::Type(*name)))
            || ty.arguments().into_iter().any(|part| self.differs_in_validity(part))
    }

    /// The joined program's types keep only these invariants. A comparison states the others where they hold.
    pub fn is_shared_invariant(&self, invariant: Name) -> bool {
        self.then.get(invariant).is_some() && !self.is_redefined(invariant)
    }

    /// What the joined program calls a function of one side.
    pub fn name_in(&self, side: Side, name: Name) -> Name {
        match side == Side::Then && self.is_redefined(name) {
            true => Name { module: format!("{}\0then", name.module).into(), ..name },
            false => name,
        }
    }

    pub fn rename(&self, side: Side, node: &mut Expr) {
        match &mut node.kind {
            ExprKind::Call(call) => call.callee = self.name_in(side, call.callee),
            ExprKind::Reveal(hint) => {
                hint.function_mut().into_iter().for_each(|name| *name = self.name_in(side, *name))
            }
            _ => {}
        }
    }

    /// No spec function is opaque in it, and it has only the laws that both programs have.
    pub fn joined<'f>(&self, redefined: &[Name], more: impl Iterator<Item = &'f Function>) -> Program {
        let transparent = FunctionKind::Spec { opaque: false };
        let copy = |name: &Name| {
            let old = Function::clone(self.then.function(*name));
            let mut copy = Function { name: self.name_in(Side::Then, *name), kind: transparent, ..old };
            copy.rewrite_code(|node| self.rename(Side::Then, node));
            for part in copy.measure.iter_mut().flat_map(|measure| &mut measure.parts) {
                part.rewrite(&mut |node| self.rename(Side::Then, node));
            }
            copy
        };
        let copies = FxHashSet::from_iter(redefined).into_iter().map(copy);
        let added: Vec<Arc<Function>> = copies.chain(more.cloned()).map(Arc::new).collect();
        let is_shared = |it: &Function| self.then.get(it.name).is_some() && !self.is_redefined(it.name);
        let kept = self.now.functions().filter(|it| !it.is_law() || is_shared(it)).map(|it| match it.kind {
            FunctionKind::Spec { opaque: true } => Arc::new(Function { kind: transparent, ..Function::clone(it) }),
            _ => it.clone(),
        });
        let types = self.now.types().map(|data| match self.redefined.contains(&Node::Type(data.name)) {
            true => {
                let invariants = data.invariants.iter().copied().filter(|it| self.is_shared_invariant(*it)).collect();
                Arc::new(DataType { invariants, ..DataType::clone(data) })
            }
            false => data.clone(),
        });
        let functions = kept.chain(added.iter().cloned());
        let joined = Program::new(functions, types, self.now.traits().cloned(), self.now.impls().cloned());
        for function in &added {
            if let Err(invalid) = crate::validate::validate(&joined, function) {
                panic!("the comparison made a function that is not valid: {}", invalid.error.message);
            }
        }
        joined
    }
}

/// What a caller must now heed besides the types and the clauses.
fn demand(then: &Function, now: &Function) -> Option<String> {
    let (old, new) = (&then.summary, &now.summary);
    let marker =
        new.markers.iter().find(|bound| !old.has(bound.param, bound.marker)).map(|bound| {
            format!("it now needs `{}: {}`", now.type_params[usize::from(bound.param)], bound.marker.name())
        });
    let consumed = new.consumed.iter().find(|param| !old.consumed.contains(param));
    marker.or_else(|| Some(format!("it now consumes `{}`", now.local(*consumed?).name.unwrap_or_default())))
}

/// Two versions of a contract that speak of the same values.
pub struct Pair<'a> {
    pub versions: &'a Versions<'a>,
    functions: [Cow<'a, Function>; 2],
    /// All that gives each its meaning.
    reached: [Nodes; 2],
}

impl<'a> Pair<'a> {
    /// The error says why the two cannot be compared.
    pub fn new(versions: &'a Versions<'a>, then: &'a Function, now: &'a Function) -> Result<Pair<'a>, String> {
        let functions = [then, now].map(contract_of);
        let reached = [(versions.then, &functions[0]), (versions.now, &functions[1])].map(|(program, function)| {
            let first = program.edges_of(function).into_iter().filter(is_of_contract).map(|edge| edge.on);
            program.graph().reach(first, |from, edge| program.shows(from, edge))
        });
        let pair = Pair { versions, functions, reached };
        pair.obstacle().or_else(|| lost_move(versions, then, now)).map_or(Ok(pair), Err)
    }

    pub fn function(&self, side: Side) -> &Function {
        &self.functions[side as usize]
    }

    fn reached_functions(&self, side: Side) -> impl Iterator<Item = &'a Function> {
        let program = self.versions.program(side);
        self.reached[side as usize].iter().filter_map(move |node| Some(&**program.get(node.as_function()?)?))
    }

    /// The old spec functions of which the joined program needs a copy.
    pub fn redefined(&self) -> impl Iterator<Item = Name> {
        self.reached_functions(Side::Then).map(|it| it.name).filter(|name| self.versions.is_redefined(*name))
    }

    pub fn meaning(&self) -> Digest {
        let types = self.reached[Side::Now as usize].iter().filter_map(|node| match node {
            Node::Type(name) => self.versions.now.get_data(*name),
            _ => None,
        });
        Digest::of(&(Vec::from_iter(self.reached_functions(Side::Now)), Vec::from_iter(types)))
    }

    fn obstacle(&self) -> Option<String> {
        let (versions, [then, now]) = (self.versions, &self.functions);
        let mut types = then.locals.iter().zip(&now.locals).take(then.result.index() + 1).map(|(a, b)| (&a.ty, &b.ty));
        if form(then) != form(now) || !types.all(|(a, b)| a == b || matches!((a, b), (Type::Int(_), Type::Int(_)))) {
            return Some("its signature has changed".into());
        }
        let in_definitions = self.reached[Side::Then as usize].iter().find_map(|node| match *node {
            Node::Type(name) if versions.then.get_data(name).map(shape) != versions.now.get_data(name).map(shape) => {
                Some(format!("the type `{name}` has changed in more than its invariants"))
            }
            Node::Function(name) if versions.is_redefined(name) && !versions.then.get(name)?.is_spec() => {
                Some(format!("its contract speaks of `{name}`, which has changed"))
            }
            Node::Impl(_) if versions.redefined.contains(node) => {
                Some("its contract speaks of an `impl` that has changed".into())
            }
            _ => None,
        });
        (demand(then, now).or(in_definitions))
            .or_else(|| Some(format!("the trait `{}` has changed", versions.changed_trait(then)?)))
            .or_else(|| [Side::Then, Side::Now].into_iter().find_map(|side| self.obstacle_in(side)))
    }

    /// The joined program has more values of a type whose invariant changed. Nothing may depend on which those are.
    fn obstacle_in(&self, side: Side) -> Option<String> {
        let own = self.function(side);
        let definitions = self.reached_functions(side).flat_map(|it| it.expressions().map(move |tree| (it, tree)));
        let trees = own.contract().map(|tree| (own, tree)).chain(definitions);
        let nodes: Vec<(&Function, &Expr)> =
            trees.flat_map(|(owner, tree)| tree.descendants().map(move |node| (owner, node))).collect();
        if nodes.iter().any(|(_, node)| matches!(node.kind, ExprKind::Hole { .. })) {
            return Some("its contract has a hole".into());
        }
        let changed = self.reached[side as usize].iter().find_map(|node| match node {
            Node::Type(name) if self.versions.redefined.contains(node) => Some(name),
            _ => None,
        })?;
        let ranges_over_data = nodes.iter().any(|(owner, node)| {
            let ty = node.searched_variable().map(|variable| &owner.local(variable).ty);
            ty.is_some_and(|ty| !ty.is_integer() && !matches!(ty, Type::Bool | Type::Float | Type::Str))
        });
        let calls_code = self.reached_functions(side).any(|it| !it.is_spec() && it.origin != Origin::Library);
        (ranges_over_data || calls_code)
            .then(|| format!("the invariant of `{changed}` has changed, and the contract may speak of all its values"))
    }
}

/// A machine promises only that each state that it reaches has its invariants.
fn contract_of(function: &Function) -> Cow<'_, Function> {
    if function.kind != FunctionKind::Machine {
        return Cow::Borrowed(function);
    }
    let state = LocalInfo { name: Some("state".into()), ty: Type::Data(function.name, [].into()), ghost: false };
    let (params, locals) = (Vec::new(), vec![state]);
    Cow::Owned(Function { params, locals, result: Local(0), body: Body::Broken, ..function.clone() })
}

fn lost_move(versions: &Versions, then: &Function, now: &Function) -> Option<String> {
    let (old, new) = (Machine::of(versions.then, then)?, Machine::of(versions.now, now)?);
    let is_kept = |name: Name, is_init| new.moves.iter().any(|it| it.callee.name == name && it.is_init == is_init);
    let lost = old.moves.iter().find(|it| !is_kept(it.callee.name, it.is_init))?;
    Some(format!("its invariants no longer cover `{}`", lost.callee.name))
}
