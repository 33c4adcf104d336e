//! A local `&mut` is another name for a place. It is lowered as a variable, and at the end of its scope the place is put
//! for each of its uses, so the IR has no references. One through which nothing changes stays a copy.

use super::loans::Loan;
use super::routes::{Route, Turn};
use super::{Access, Extent, Lowerer, flow};
use crate::check::failure::Outcome;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Arg, Expr, ExprKind, Local, Place, Prim, Site, Step, Type};
use crate::syntax::ast;

#[derive(Default)]
pub struct Borrows {
    /// In the order of their variables.
    variables: Vec<Borrow>,
    subjects: Vec<(Site, Loan)>,
    /// The reads of a `&mut` itself, and not of what it points at.
    bare: Vec<Site>,
    /// The names after `ref mut`.
    pub by_ref: Vec<Span>,
}

struct Borrow {
    local: Local,
    is_strict: bool,
    /// In the variable that owns the value. None if the alternatives of a pattern choose among several.
    route: Option<Route>,
    /// Its route ends with the elements of the range that it is.
    is_range: bool,
}

impl Borrows {
    pub fn truncate(&mut self, extent: Extent) {
        self.variables.retain(|borrow| borrow.local.index() < extent.locals);
        self.subjects.retain(|(site, _)| (site.0 as usize) < extent.sites);
        self.bare.retain(|site| (site.0 as usize) < extent.sites);
    }

    pub fn note_subject(&mut self, site: Site, loan: Loan) {
        self.subjects.push((site, loan));
    }

    pub fn loan_of(&self, subject: &Expr) -> Option<Loan> {
        self.subjects.iter().rev().find(|(site, _)| *site == subject.site).map(|(_, loan)| *loan)
    }

    fn get(&self, local: Local) -> Option<&Borrow> {
        self.variables
            .binary_search_by_key(&local, |borrow| borrow.local)
            .ok()
            .map(|position| &self.variables[position])
    }

    /// The same part, in the variable that owns it.
    pub fn resolved(&self, route: Route) -> Route {
        match self.get(route.root).and_then(|borrow| borrow.route.as_ref()) {
            Some(owner) if route.turns.is_empty() => owner.clone(),
            Some(owner) => {
                // The elements of a range are those of its sequence.
                let shared = usize::from(self.is_range(route.root));
                Route { root: owner.root, turns: [&owner.turns[..], &route.turns[shared..]].concat() }
            }
            None => route,
        }
    }

    fn is_range(&self, local: Local) -> bool {
        self.get(local).is_some_and(|borrow| borrow.is_range)
    }

    /// What a node may replace, in the variables that own it.
    fn changes<'e>(&self, node: &'e Expr) -> impl Iterator<Item = (&'e Place, Route)> {
        let places = if matches!(node.kind, ExprKind::Hole { .. }) { Vec::new() } else { node.places() };
        places.into_iter().map(move |place| {
            let mut route = Route::of(place);
            let is_range = matches!(place.steps.last(), Some(Step::Range(..)));
            route
                .turns
                .extend((is_range || matches!(node.kind, ExprKind::Mutate(_, Prim::Swap, _))).then_some(Turn::Element));
            (place, self.resolved(route))
        })
    }
}

fn each_place(node: &mut Expr, mut change: impl FnMut(&mut Place)) {
    match &mut node.kind {
        ExprKind::Assign(place, _) | ExprKind::Mutate(place, ..) => change(place),
        ExprKind::Call(call) => {
            for arg in &mut call.args {
                if let Arg::Place(place) = arg {
                    change(place);
                }
            }
        }
        _ => {}
    }
}

impl Lowerer<'_> {
    /// Whether a variable is a `&mut` by Rust's rules, so that storing it would not copy its value.
    pub(super) fn is_reference(&self, local: Local) -> bool {
        let is_lent = matches!(self.usages[local.index()].access, Access::Lent | Access::LentSlice);
        is_lent && self.borrows.get(local).map_or(self.in_rust(), |borrow| borrow.is_strict)
    }

    /// The `Let` that makes `name` stand for what `part` reads.
    pub(super) fn borrowed(&mut self, name: ast::Ident, part: Expr, loan: Loan) -> Expr {
        let place = self.place_of(&part);
        let is_range = place.as_ref().is_some_and(|place| match place.steps.last() {
            Some(step) => matches!(step, Step::Range(..)),
            None => self.borrows.is_range(place.root),
        });
        let is_slice =
            |root: Local| matches!(self.usages[root.index()].access, Access::LentSlice | Access::LentIfStored);
        let is_slice = is_range || part.as_local().is_some_and(is_slice);
        let route = place.map(|place| self.borrows.resolved(Route::changed_by(&place)));
        let (local, bound) =
            self.bind(Some(name.name), part, if is_slice { Access::LentSlice } else { Access::Lent }, name.span);
        self.borrows.variables.push(Borrow { local, is_strict: loan != Loan::Lenient, route, is_range });
        bound
    }

    /// The type of a place's variable, and then of what each step leads to.
    pub(super) fn enclosing_types(&self, place: &Place) -> Vec<Type> {
        let mut types = vec![self.types.known(&self.locals[place.root.index()].ty)];
        for step in &place.steps {
            let whole = &types[types.len() - 1];
            let part = match step {
                Step::Field(field) => self.environment.fields(whole, 0).swap_remove(*field as usize),
                Step::Payload(variant, field) => self.environment.fields(whole, *variant).swap_remove(*field as usize),
                Step::Index(..) => whole.element().unwrap_or(whole).clone(),
                Step::Range(..) => whole.without_length(),
                Step::Key(..) => whole.arguments()[1].clone(),
            };
            types.push(self.types.known(&part));
        }
        types
    }

    /// Notes whether what has just been lowered is a `&mut` itself.
    pub(super) fn note_reference(&mut self, written: &ast::Expr, lowered: &Expr) {
        self.borrows.bare.pop_if(|site| *site == lowered.site);
        if matches!(written.kind, ast::ExprKind::Path(_))
            && self.in_code()
            && lowered.as_local().is_some_and(|local| self.is_reference(local))
        {
            self.borrows.bare.push(lowered.site);
        }
    }

    /// A variable holds values, so a later change through it would not reach what a `&mut` in it points at.
    pub(super) fn refuse_references_in(&self, value: &Expr) -> Outcome<()> {
        let mut pending = Vec::from_iter((!self.borrows.bare.is_empty()).then_some(value));
        while let Some(next) = pending.pop() {
            match &next.kind {
                _ if self.borrows.bare.contains(&next.site) => {
                    let help = "write `*` before it for its value, or change it where it is";
                    return self.lacks(self.span(next), "a `&mut` that is stored, or chosen by a branch", help);
                }
                ExprKind::Block(parts) => pending.extend(parts.last()),
                ExprKind::If(_, then, otherwise) => pending.extend([&**then, &**otherwise]),
                ExprKind::Construct(_, parts) | ExprKind::Prim(Prim::Sequence, parts) => pending.extend(parts),
                _ => {}
            }
        }
        Ok(())
    }

    /// Ends the scope of the variables that `statements` bind.
    pub(super) fn close_scope(&mut self, statements: &mut Vec<Expr>) -> Outcome<()> {
        if !self.types.is_final() || self.recovery.has_failed() {
            return Ok(());
        }
        for node in statements.iter().filter(|_| !self.borrows.bare.is_empty()).flat_map(Expr::descendants) {
            let stored = match &node.kind {
                ExprKind::Mutate(_, Prim::Push | Prim::Insert | Prim::InsertKey, operands) => {
                    &operands[operands.len().saturating_sub(1)..]
                }
                ExprKind::Construct(_, parts) | ExprKind::Prim(Prim::Sequence, parts) => &parts[..],
                _ => continue,
            };
            stored.iter().try_for_each(|value| self.refuse_references_in(value))?;
        }
        for position in (0..statements.len()).rev() {
            let ExprKind::Let(local, _) = statements[position].kind else { continue };
            if self.borrows.get(local).is_some() {
                self.release(local, statements, position)?;
            } else {
                self.close_deferred(local, &mut statements[position..])?;
            }
        }
        Ok(())
    }

    fn release(&mut self, local: Local, statements: &mut Vec<Expr>, position: usize) -> Outcome<()> {
        let (bound, scope) = statements[position..].split_first_mut().expect("the `Let` is there");
        let ExprKind::Let(_, part) = &bound.kind else { return Ok(()) };
        let changes = |node: &&Expr| self.borrows.changes(node).any(|(place, _)| place.root == local);
        let Some(change) = scope.iter().flat_map(Expr::descendants).find(changes) else {
            scope.iter_mut().for_each(|statement| statement.rewrite(&mut |node| spare(node, local)));
            return Ok(());
        };
        let Some(route) = self.borrows.get(local).and_then(|borrow| borrow.route.clone()) else {
            let help = "give each alternative an arm of its own, and take the `&mut` apart where it is made";
            return self.lacks(self.span(change), "a change through a `&mut` that may be one of several places", help);
        };
        self.require_fresh(local, &route, scope)?;
        self.substitute(local, part, scope);
        statements.remove(position);

        Ok(())
    }

    /// Refuses a use of `local` after a change that may have taken its place away.
    fn require_fresh(&self, local: Local, route: &Route, scope: &[Expr]) -> Outcome<()> {
        let mut cause = None;
        flow::follow(scope, false, &self.relayed, &mut |node, is_stale| {
            let is_used =
                node.as_local() == Some(local) || self.borrows.changes(node).any(|(place, _)| place.root == local);
            if let (true, true, Some(cause)) = (is_used, is_stale, cause) {
                let name = self.locals[local.index()].name.unwrap_or_default();
                let message = format!("`{name}` is used after what it borrows from was changed");
                let error =
                    Diagnostic::error(Code::Ownership, self.span(node), message).with_label(cause, "changed here");
                return Err(error.with_help("finish with it first, or borrow it again afterwards").into());
            }
            let undoes =
                self.borrows.changes(node).any(|(place, changed)| place.root != local && changed.may_undo(route));
            cause = undoes.then(|| self.span(node)).or(cause);
            Ok(is_stale || undoes)
        })
    }

    /// Refuses a change in `code` that may take away the part at `route`, which is lent at `span`.
    pub(super) fn require_undisturbed(&self, code: &Expr, route: &Route, span: Span) -> Outcome<()> {
        let undoes = |node: &&Expr| self.borrows.changes(node).any(|(_, changed)| changed.may_undo(route));
        let Some(change) = code.descendants().find(undoes) else { return Ok(()) };
        let error = Diagnostic::error(Code::Ownership, self.span(change), "this changes what is lent");
        Err(error.with_label(span, "lent here").with_help("make the change afterwards").into())
    }

    /// Refuses a guard that changes what its `match` has been lent.
    pub(super) fn require_steady(&self, guard: &Expr, subject: &Expr) -> Outcome<()> {
        let roots = subject.descendants().filter_map(Expr::as_local);
        let owners: Vec<Local> =
            roots.map(|root| self.borrows.resolved(Route { root, turns: Vec::new() }).root).collect();
        let changes = |node: &&Expr| self.borrows.changes(node).any(|(_, changed)| owners.contains(&changed.root));
        let Some(change) = guard.descendants().find(changes) else { return Ok(()) };
        let error =
            Diagnostic::error(Code::Ownership, self.span(change), "a guard cannot change what is being matched");
        Err(error.with_help("make the change in the arm").into())
    }

    /// Puts the place that `part` reads for each use of `local`.
    pub(super) fn substitute(&mut self, local: Local, part: &Expr, scope: &mut [Expr]) {
        let lent = self.place_of(part).expect("it reads a place");
        for statement in scope {
            statement.rewrite(&mut |node| {
                spare(node, local);
                let span = self.span(node);
                match &mut node.kind {
                    ExprKind::Local(own) if *own == local => node.kind = self.copied(part, Some(span)).kind,
                    ExprKind::Loop(looped) => looped.scope.retain(|own| *own != local),
                    ExprKind::Hole { scope, .. } => scope.retain(|own| *own != local),
                    _ => each_place(node, |place| {
                        if place.root == local {
                            let mut whole = lent.clone();
                            whole.each_index_mut(&mut |index| *index = self.copied(index, None));
                            whole.steps.append(&mut place.steps);
                            *place = whole;
                        }
                    }),
                }
            });
        }
    }

    /// Whether two places that one call is lent may overlap. Two `&mut`s to elements are taken to differ, as in Rust.
    pub(super) fn may_overlap(&self, first: &Place, second: &Place) -> bool {
        let [one, other] = [first, second].map(|place| self.borrows.resolved(Route::changed_by(place)));
        let are_elements = [first, second].iter().all(|place| {
            self.borrows
                .get(place.root)
                .and_then(|borrow| borrow.route.as_ref())
                .is_some_and(|route| route.turns.contains(&Turn::Element))
        });
        match are_elements && first.root != second.root {
            true => one.may_undo(&other) || other.may_undo(&one),
            false => one.may_hold(&other) || other.may_hold(&one),
        }
    }

    /// The IR lends a variable once in a call. So where several parts of one are lent, each goes into a variable of its
    /// own among `lets`; the statements that this gives put them back.
    pub(super) fn separate(&mut self, args: &mut [Arg], lets: &mut Vec<Expr>, span: Span) -> Vec<Expr> {
        let owner = |arg: &Arg| {
            if let Arg::Place(place) = arg { Some(self.borrows.resolved(Route::of(place)).root) } else { None }
        };
        let owners: Vec<Option<Local>> = args.iter().map(owner).collect();
        let is_shared = |own: &Option<Local>| own.is_some() && owners.iter().filter(|other| *other == own).count() > 1;
        let mut returns = Vec::new();
        if !owners.iter().any(is_shared) {
            return returns;
        }
        for arg in args.iter_mut() {
            match arg {
                Arg::Value(value) => self.fix(value, lets),
                Arg::Place(place) => place.each_index_mut(&mut |index| self.fix(index, lets)),
            }
        }
        for (arg, _) in args.iter_mut().zip(&owners).filter(|(_, own)| is_shared(own)) {
            let Arg::Place(place) = arg else { continue };
            let value = self.read_place(place, span);
            let (root, bound) = self.bind(None, value, Access::Assignable, span);
            let (place, changed) = (std::mem::replace(place, Place { root, steps: Vec::new() }), self.read(root, span));
            lets.push(bound);
            returns.push(self.node(ExprKind::Assign(place, changed.into()), Type::unit(), span));
        }
        returns
    }
}

/// What a hole may change through a `&mut`, it may change in the owner.
fn spare(node: &mut Expr, local: Local) {
    if let ExprKind::Hole { changes, .. } = &mut node.kind {
        changes.retain(|place| place.root != local);
    }
}
