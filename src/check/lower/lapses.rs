//! Lets a struct's invariant lapse between two changes to its fields.
//!
//! A change that another may follow unseen proves no invariant (`Ties::lapses`). The structs around it are then *lapsed*,
//! and an `Assert` proves each before anything can see it: a read or a loan of the struct or of what holds it, a return,
//! a loop, a task or a hole. Its other parts stay valid, and may be used freely.

use rustc_hash::FxHashSet;

use super::Lowerer;
use super::blocks::jumps;
use super::nodes::changes_a_variable;
use super::routes::{Route, Turn, whole_of};
use crate::ir::{Arg, BinaryOp, Call, Clause, Expr, ExprKind, GoalKind, Local, Name, Place, Prim, Site, Step, Type};
use crate::threads::with_stack;

#[derive(Clone)]
struct Lapse {
    /// Of the struct. Each index is a literal or a variable.
    place: Place,
    route: Route,
    /// The change that it is blamed on.
    change: Site,
}

type Lapsed = Vec<Lapse>;

impl Lapse {
    fn indexes(&self) -> impl Iterator<Item = &ExprKind> {
        self.place
            .steps
            .iter()
            .filter_map(|step| if let Step::Index(_, index) = step { Some(&index.kind) } else { None })
    }

    fn is_indexed_by(&self, local: Local) -> bool {
        self.indexes().any(|index| *index == ExprKind::Local(local))
    }

    fn is_of_same_struct(&self, other: &Lapse) -> bool {
        self.route == other.route && self.indexes().eq(other.indexes())
    }

    /// Whether a node's places take the struct, or change which one it is.
    fn is_taken_by(&self, node: &Expr) -> bool {
        node.places().iter().any(|place| Route::of(place).may_hold(&self.route) || self.is_indexed_by(place.root))
    }

    /// Whether its place is there whatever else has happened.
    fn is_always_there(&self) -> bool {
        self.route.turns.iter().all(|turn| matches!(turn, Turn::Field(_)))
    }
}

/// A first pass, on a copy, lets every change lapse and finds out which need to.
struct Pass<'p, 'a> {
    lowerer: &'p mut Lowerer<'a>,
    is_trial: bool,
    /// The changes after which another changes the same struct, before anything sees it.
    followed: FxHashSet<Site>,
    /// Those later changes.
    following: FxHashSet<Site>,
}

/// Whether the first operand of a node is looked into, rather than taken whole.
fn looks_into(node: &Expr) -> bool {
    whole_of(node).is_some() || matches!(node.kind, ExprKind::Is(..) | ExprKind::Prim(Prim::Len, _))
}

impl Lowerer<'_> {
    pub(super) fn allow_lapses(&mut self, body: &mut Expr) {
        let places = body.descendants().flat_map(Expr::places);
        if !self.in_code() || places.filter(|place| !self.structs_around(place).is_empty()).nth(1).is_none() {
            return;
        }
        let extent = self.extent();
        let mut pass =
            Pass { lowerer: self, is_trial: true, followed: Default::default(), following: Default::default() };
        pass.function(&mut body.clone());
        pass.lowerer.truncate(extent);
        if !pass.followed.is_empty() {
            Pass { is_trial: false, ..pass }.function(body);
        }
    }

    fn invariants_of(&self, ty: &Type) -> &[Name] {
        let data = if let Type::Data(name, _) = ty { self.environment.get_data(*name) } else { None };
        data.map_or(&[], |data| &data.invariants)
    }

    /// The places of the values with invariants that `place` lies in.
    fn structs_around(&self, place: &Place) -> Vec<Place> {
        let types = self.enclosing_types(place).into_iter().take(place.steps.len()).enumerate();
        let guarded = types.filter(|(_, ty)| !self.invariants_of(ty).is_empty());
        guarded.map(|(depth, _)| Place { root: place.root, steps: place.steps[..depth].to_vec() }).collect()
    }
}

impl Pass<'_, '_> {
    fn function(&mut self, body: &mut Expr) {
        let mut lapsed = Lapsed::new();
        self.follow(body, &mut lapsed, true);
        self.leave(body, &mut lapsed);
    }

    /// The function ends with `result`. Its own variables are never seen again.
    fn leave(&mut self, result: &mut Expr, lapsed: &mut Lapsed) {
        lapsed.retain(|lapse| lapse.place.root.index() < self.lowerer.parameters);
        self.prove_after(result, lapsed, |_| true);
    }

    /// Turns what is lapsed before `expr` into what is lapsed after it. Unless `is_taken`, only a part of it is used.
    fn follow(&mut self, expr: &mut Expr, lapsed: &mut Lapsed, is_taken: bool) {
        let seen: Vec<bool> = lapsed.iter().map(|lapse| self.sees(expr, lapse, is_taken)).collect();
        let mut seen = seen.into_iter();
        let proof = self.proof(lapsed, |_| seen.next() == Some(true));
        with_stack(|| self.enter(expr, lapsed));
        if let Some(proof) = proof {
            self.wrap(expr, |_, expr| vec![proof, expr]);
        }
    }

    /// Whether a struct must be valid before this node starts.
    fn sees(&self, node: &Expr, lapse: &Lapse, is_taken: bool) -> bool {
        match &node.kind {
            ExprKind::Loop(_) | ExprKind::Break | ExprKind::Continue | ExprKind::Start(_) | ExprKind::Hole { .. } => {
                true
            }
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Implies, _, right) => changes_a_variable(right),
            ExprKind::Assert { .. } | ExprKind::Assume(_) if self.takes_any_value(node) => false,
            _ if is_erased(node) => self.reads(node, lapse, true),
            _ => lapse.is_taken_by(node) || is_taken && self.takes(node, lapse),
        }
    }

    /// A spec function is defined on values that are not valid too. A lemma, or code, is not.
    fn takes_any_value(&self, claim: &Expr) -> bool {
        let is_spec = |callee| self.lowerer.environment.get_signature(callee).is_some_and(|callee| callee.is_spec());
        !self.lowerer.in_rust()
            && claim.callees().all(is_spec)
            && !claim.descendants().any(|node| matches!(node.kind, ExprKind::Loop(_)))
    }

    fn takes(&self, node: &Expr, lapse: &Lapse) -> bool {
        self.lowerer.place_of(node).is_some_and(|place| Route::of(&place).may_hold(&lapse.route))
    }

    /// Whether anything in a tree takes the struct.
    fn reads(&self, node: &Expr, lapse: &Lapse, is_taken: bool) -> bool {
        let (mut found, mut is_whole) = (is_taken && self.takes(node, lapse), looks_into(node));
        node.each_child(&mut |child| {
            let is_taken = !std::mem::take(&mut is_whole);
            found = found || with_stack(|| self.reads(child, lapse, is_taken));
        });
        found
    }

    fn enter(&mut self, expr: &mut Expr, lapsed: &mut Lapsed) {
        match &mut expr.kind {
            ExprKind::Block(statements) => {
                statements.iter_mut().for_each(|statement| self.follow(statement, lapsed, true));
                let bound =
                    |statement: &Expr| if let ExprKind::Let(local, _) = statement.kind { Some(local) } else { None };
                let ending: FxHashSet<Local> = statements.iter().filter_map(bound).collect();
                lapsed.retain(|lapse| !ending.contains(&lapse.place.root));
                self.prove_after(expr, lapsed, |lapse| ending.iter().any(|local| lapse.is_indexed_by(*local)));
            }
            ExprKind::If(condition, then, otherwise) => {
                self.follow(condition, lapsed, true);
                let mut other = lapsed.clone();
                self.follow(then, lapsed, true);
                self.follow(otherwise, &mut other, true);
                // On the other way, its index may be out of range.
                let is_in = |all: &Lapsed, lapse: &Lapse| all.iter().any(|own| own.is_of_same_struct(lapse));
                let meets = !jumps(then) && !jumps(otherwise);
                self.prove_after(then, lapsed, |lapse| meets && !lapse.is_always_there() && !is_in(&other, lapse));
                self.prove_after(otherwise, &mut other, |lapse| {
                    meets && !lapse.is_always_there() && !is_in(lapsed, lapse)
                });
                other.retain(|lapse| {
                    !lapsed.iter().any(|own| own.change == lapse.change && own.is_of_same_struct(lapse))
                });
                lapsed.append(&mut other);
            }
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Implies, left, right) => {
                self.follow(left, lapsed, true);
                match changes_a_variable(right) {
                    true => {
                        self.prove_after(left, lapsed, |_| true);
                        self.apart(right);
                    }
                    false => self.follow(right, &mut lapsed.clone(), true),
                }
            }
            ExprKind::Loop(looped) => {
                [&mut looped.condition, &mut looped.body].into_iter().for_each(|part| self.apart(part))
            }
            ExprKind::Start(body) => self.apart(body),
            ExprKind::Return(result) => {
                self.follow(result, lapsed, true);
                self.leave(result, lapsed);
            }
            _ => self.operation(expr, lapsed),
        }
    }

    /// An expression that starts and ends with nothing lapsed.
    fn apart(&mut self, expr: &mut Expr) {
        let mut lapsed = Lapsed::new();
        self.follow(expr, &mut lapsed, true);
        self.prove_after(expr, &mut lapsed, |_| true);
    }

    /// A node that evaluates each of its operands in order, and then changes its places.
    fn operation(&mut self, expr: &mut Expr, lapsed: &mut Lapsed) {
        if is_erased(expr) {
            return;
        }
        let mut is_whole = looks_into(expr);
        expr.each_child_mut(&mut |child| self.follow(child, lapsed, !std::mem::take(&mut is_whole)));
        if expr.places().is_empty() {
            return;
        }
        // An operand may have left lapsed what the places take.
        let taken: Vec<bool> = lapsed.iter().map(|lapse| lapse.is_taken_by(expr)).collect();
        let (mut taken, mut last) = (taken.into_iter(), None);
        expr.each_child_mut(&mut |child| last = Some(child));
        last.into_iter().for_each(|last| self.prove_after(last, lapsed, |_| taken.next() == Some(true)));
        self.change(expr, lapsed);
    }

    fn change(&mut self, node: &mut Expr, lapsed: &mut Lapsed) {
        let (change, places) = (node.site, node.places());
        for earlier in lapsed
            .iter()
            .filter(|lapse| self.is_trial && places.iter().any(|place| lapse.route.may_hold(&Route::of(place))))
        {
            self.followed.insert(earlier.change);
            self.following.insert(change);
        }
        let around = places.iter().flat_map(|place| self.lowerer.structs_around(place));
        let own: Lapsed = around.map(|place| Lapse { route: Route::of(&place), place, change }).collect();
        let is_plain = |step: &Step| match step {
            Step::Field(_) | Step::Payload(..) => true,
            Step::Index(_, index) => {
                index.as_int().is_some()
                    || index.as_local().is_some_and(|local| places.iter().all(|place| place.root != local))
            }
            Step::Range(..) | Step::Key(..) => false,
        };
        let can_be_named = own.iter().all(|lapse| lapse.place.steps.iter().all(is_plain));
        let is_followed = self.is_trial || self.followed.contains(&change);
        if own.is_empty() || !can_be_named || !(is_followed || self.following.contains(&change)) {
            return;
        }
        self.lowerer.ties.lapses.extend((!self.is_trial).then_some(change));
        lapsed.retain(|earlier| !own.iter().any(|lapse| lapse.is_of_same_struct(earlier)));
        lapsed.extend(own);
        // With nothing to follow, the fault is best shown here. A mutant without the change keeps the proof.
        if let Some(proof) = self.proof(lapsed, |lapse| !is_followed && lapse.change == change) {
            self.append(node, proof);
        }
    }

    /// The statement that proves the invariants of the chosen structs, innermost first, which are then lapsed no more.
    fn proof(&mut self, lapsed: &mut Lapsed, mut is_chosen: impl FnMut(&Lapse) -> bool) -> Option<Expr> {
        let mut chosen: Lapsed = lapsed.extract_if(.., |lapse| is_chosen(lapse)).collect();
        chosen.sort_by_key(|lapse| std::cmp::Reverse((lapse.route.turns.len(), lapse.change)));
        let (lowerer, mut clauses) = (&mut *self.lowerer, Vec::new());
        for (position, lapse) in chosen.iter().enumerate() {
            let span = lowerer.spans[lapse.change.0 as usize];
            let value = lowerer.read_place(&lapse.place, span);
            let is_repeated = chosen[..position].iter().any(|earlier| earlier.is_of_same_struct(lapse));
            for invariant in if is_repeated { Vec::new() } else { lowerer.invariants_of(&value.ty).to_vec() } {
                let (type_args, args) =
                    (value.ty.arguments().into_iter().cloned().collect(), vec![Arg::Value(lowerer.again(&value))]);
                let call = Call { callee: invariant, type_args, evidence: Vec::new(), args };
                let (expr, site) = (lowerer.node(ExprKind::Call(call.into()), Type::Bool, span), lowerer.site(span));
                lowerer.ties.goal_kinds.push((site, GoalKind::TypeInvariant { invariant }));
                clauses.push(Clause { site, number: 0, part: None, inferred: false, expr });
            }
        }
        let span = lowerer.spans[chosen.first()?.change.0 as usize];
        Some(lowerer.node(ExprKind::Assert { clauses, by: None }, Type::unit(), span))
    }

    fn prove_after(&mut self, expr: &mut Expr, lapsed: &mut Lapsed, is_chosen: impl FnMut(&Lapse) -> bool) {
        if let Some(proof) = self.proof(lapsed, is_chosen) {
            self.append(expr, proof);
        }
    }

    /// Has `proof` see the variables as `expr` leaves them.
    fn append(&mut self, expr: &mut Expr, proof: Expr) {
        let (is_unit, changes) = (expr.ty.is_unit(), changes_a_variable(expr));
        match &mut expr.kind {
            ExprKind::Block(statements) if is_unit && statements.last().is_none_or(|last| last.ty.is_unit()) => {
                statements.push(proof)
            }
            ExprKind::Block(statements) if !statements.is_empty() => {
                let last = statements.len() - 1;
                match changes_a_variable(&statements[last]) {
                    true => with_stack(|| self.append(&mut statements[last], proof)),
                    false => statements.insert(last, proof),
                }
            }
            _ if !changes => self.wrap(expr, |_, expr| vec![proof, expr]),
            _ if is_unit => self.wrap(expr, |_, expr| vec![expr, proof]),
            _ => self.wrap(expr, |lowerer, expr| {
                let mut statements = Vec::new();
                let value = lowerer.hold(expr, &mut statements);
                statements.into_iter().chain([proof, value]).collect()
            }),
        }
    }

    /// Puts a block in the place of `expr`, which is no `Let`.
    fn wrap(&mut self, expr: &mut Expr, statements: impl FnOnce(&mut Lowerer, Expr) -> Vec<Expr>) {
        let (span, ty) = (self.lowerer.span(expr), expr.ty.clone());
        let statements = statements(self.lowerer, std::mem::replace(expr, Expr::exact(0)));
        *expr = self.lowerer.node(ExprKind::Block(statements), ty, span);
    }
}

fn is_erased(node: &Expr) -> bool {
    let mut erases = false;
    node.each_child(&mut |child| erases |= !node.runs(child));
    erases
}
