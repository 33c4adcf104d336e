//! Loops: cut at their invariants, forgetting just what a turn may change, or unrolled up to a bound.

use std::collections::BTreeMap;

use super::Executor;
use super::state::State;
use crate::ir::{
    Arg, Ending, Expr, ExprKind, GoalKind, Local, Loop, Obligation, Passing, Place, Prim, Site, Step, Type,
};
use crate::threads::with_stack;
use crate::vc::term::Term;
use crate::vc::theory::Theory;
use crate::vc::{Reason, Scope, Subject};

#[derive(Default)]
pub struct Exits {
    pub breaks: Vec<State>,
    pub continues: Vec<State>,
}

/// The way from a variable to a part that is changed.
type Path = Vec<Part>;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Field(u32, u32),
    Element,
}

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    /// None when the loop is never left but by `return`.
    pub(super) fn run_loop(&mut self, looped: &Loop, site: Site) -> Option<()> {
        self.check_invariants(looped, GoalKind::InvariantEntry);
        let mut exits = Vec::new();
        if let Scope::UpTo(bound) = self.scope {
            for turn in 0..=bound {
                let may_run = turn < bound && !self.has_overgrown();
                let repeats = self.turn(looped, site, may_run, &mut exits);
                if self.join_states(repeats).is_none() {
                    break;
                }
            }
        } else {
            self.forget(looped);
            for clause in &looped.invariants {
                let holds = if self.is_guess(clause) { self.switched(clause) } else { self.read(&clause.expr) };
                self.learn(
                    holds,
                    if clause.inferred { Reason::Inferred(clause.site) } else { Reason::Clause(clause.site) },
                );
            }
            let repeats = self.turn(looped, site, true, &mut exits);
            self.note_repeats(looped.number, repeats);
        }
        self.join_states(exits)
    }

    pub(super) fn join_states(&mut self, states: Vec<State>) -> Option<()> {
        let unit = self.theory.unit();
        self.join(states.into_iter().map(|state| (state, unit)).collect()).map(|_| ())
    }

    fn check_invariants(&mut self, looped: &Loop, kind: GoalKind) {
        for clause in &looped.invariants {
            if clause.inferred {
                // It may be a wrong guess, so the others must not lean on it here.
                let claim = if self.is_guess(clause) { self.guess_claim(clause) } else { self.read(&clause.expr) };
                self.demand(Obligation { kind, site: clause.site }, claim);
            } else {
                self.check_clause(clause, kind);
            }
        }
    }

    /// Runs from the head. Adds the states that leave the loop to `exits`, and gives those at the head again.
    fn turn(&mut self, looped: &Loop, site: Site, may_run: bool, exits: &mut Vec<State>) -> Vec<State> {
        let before = if let Ending::Measure(measure) = &looped.ending { self.measure(measure) } else { Vec::new() };
        let Some(condition) = self.tested(&looped.condition) else { return Vec::new() };
        let (inside, outside) = self.fork(condition);
        exits.extend(outside);
        let Some(inside) = inside.filter(|_| may_run) else { return Vec::new() };

        self.state = inside;
        self.frame.loops.push(Exits::default());
        let completes = self.value(&looped.body).is_some();
        let Exits { breaks, mut continues } = self.frame.loops.pop().unwrap_or_default();
        exits.extend(breaks);
        continues.extend(completes.then(|| self.state.clone()));
        for state in &mut continues {
            std::mem::swap(&mut self.state, state);
            self.come_round(looped, site, &before);
            std::mem::swap(&mut self.state, state);
        }
        continues
    }

    fn come_round(&mut self, looped: &Loop, site: Site, measure_before: &[Term]) {
        if let Ending::Counter(counter) = &looped.ending {
            let next = self.theory.terms.offset(self.state.get(counter.index), 1);
            self.state.set(counter.index, next);
        }
        self.check_invariants(looped, GoalKind::InvariantKept);
        let (site, ends) = match &looped.ending {
            Ending::Counter(_) | Ending::Diverges => return,
            Ending::Measure(measure) => {
                let after: Vec<Term> = measure.parts.iter().map(|part| self.read(part)).collect();
                (measure.site, self.falls(measure_before, &after))
            }
            Ending::Unstated => (site, self.theory.terms.bool(false)),
        };
        self.demand(Obligation { kind: GoalKind::Termination, site }, ends);
    }

    /// Moves to the head of any turn.
    fn forget(&mut self, looped: &Loop) {
        let changes = self.changes(looped);
        let entry = self.state.clone();
        for (local, paths) in &changes {
            let (before, ty) = (self.state.get(*local), self.local_type(*local));
            let now = self.theory.fresh(&ty);
            if !self.frame.function.local(*local).ghost {
                self.assume_valid(now, &ty);
            } else if self.frame.function.is_rust() {
                let valid = self.theory.valid_as(now, &ty, crate::ir::Breadth::AnyLength);
                self.learn(valid, Reason::Types);
            }
            let paths: Vec<&[Part]> = paths.iter().map(Vec::as_slice).collect();
            let untouched = untouched(self.theory, before, now, &ty, &paths);
            self.learn(untouched, Reason::Untouched(looped.number, *local));
            self.state.set(*local, now);
            self.observe(Subject::Loop(looped.number, *local), now, ty);
        }
        if let Ending::Counter(counter) = &looped.ending {
            let [index, start, end] = [counter.index, counter.start, counter.end].map(|local| self.state.get(local));
            let terms = &mut self.theory.terms;
            let (is_empty, unmoved, within) = (terms.lt(end, start), terms.eq(index, start), terms.le(index, end));
            let facts = [terms.le(start, index), terms.ite(is_empty, unmoved, within)];
            facts.into_iter().for_each(|fact| self.learn(fact, Reason::Counter(looped.number)));
        }
        self.note_head(looped.number, entry, changes.into_keys().collect());
    }

    /// Gives a variable any value that code could.
    pub(super) fn forget_variable(&mut self, local: Local) {
        let now = self.arbitrary(&self.local_type(local));
        if self.is_lent_slice(local) {
            let lengths = [self.state.get(local), now].map(|sequence| self.theory.len(sequence));
            let same = self.theory.terms.eq(lengths[0], lengths[1]);
            self.learn(same, Reason::Types);
        }
        self.state.set(local, now);
    }

    fn is_lent_slice(&self, local: Local) -> bool {
        self.frame.function.params.get(local.index()).is_some_and(|param| param.passing == Passing::MutSlice)
    }

    /// The variables from outside the loop that it may change, and where.
    fn changes(&self, looped: &Loop) -> BTreeMap<Local, Vec<Path>> {
        let mut changes: BTreeMap<Local, Vec<Path>> = BTreeMap::new();
        if let Ending::Counter(counter) = &looped.ending {
            changes.insert(counter.index, vec![Vec::new()]);
        }
        let mut nodes: Vec<&Expr> = looped.condition.descendants().collect();
        if !always_leaves(&looped.body) {
            self.gather_changes(&looped.body, &mut nodes);
        }
        for node in &nodes {
            for (place, keeps_length) in node.places().into_iter().zip(self.keeps_lengths(node)) {
                // A change inside a map counts as one of the whole map.
                let (mut path, is_keyed) = (Path::new(), |step: &Step| matches!(step, Step::Key(..)));
                for step in place.steps.iter().take_while(|step| !is_keyed(step)) {
                    match step {
                        Step::Field(_) | Step::Payload(..) => {
                            path.extend(step.field().map(|(variant, field)| Part::Field(variant, field)))
                        }
                        Step::Index(..) => path.push(Part::Element),
                        Step::Range(..) | Step::Key(..) => {}
                    }
                }
                if (keeps_length || matches!(place.steps.last(), Some(Step::Range(..))))
                    && !place.steps.iter().any(is_keyed)
                {
                    path.push(Part::Element);
                }
                changes.entry(place.root).or_default().push(path);
            }
        }
        for node in nodes {
            if let ExprKind::Let(local, _) = node.kind {
                changes.remove(&local);
            }
        }
        changes
    }

    /// The nodes of a loop's body, but for those that set a temporary on the way out: the head never sees that.
    fn gather_changes<'e>(&self, expr: &'e Expr, nodes: &mut Vec<&'e Expr>) {
        let is_temporary = |place: &Place| self.frame.function.local(place.root).name.is_none();
        match &expr.kind {
            ExprKind::Loop(_) => nodes.extend(expr.descendants()),
            ExprKind::Block(parts)
                if let [Expr { kind: ExprKind::Assign(flag, _), .. }, _] = &parts[..]
                    && is_temporary(flag)
                    && always_leaves(expr) => {}
            _ => {
                nodes.push(expr);
                expr.each_child(&mut |child| with_stack(|| self.gather_changes(child, nodes)));
            }
        }
    }

    /// For each of a node's places, whether it is a sequence whose length the node leaves alone.
    fn keeps_lengths(&self, node: &Expr) -> Vec<bool> {
        if let ExprKind::Hole { changes, .. } = &node.kind {
            return changes.iter().map(|place| self.is_lent_slice(place.root)).collect();
        }
        let ExprKind::Call(call) = &node.kind else {
            return vec![matches!(node.kind, ExprKind::Mutate(_, Prim::Swap, _))];
        };
        let lent = call.args.iter().zip(&self.theory.function(call.callee).params);
        lent.filter(|(arg, _)| matches!(arg, Arg::Place(_)))
            .map(|(_, param)| param.passing == Passing::MutSlice)
            .collect()
    }
}

/// Whether no run that enters this part of a loop's body comes to that loop's head again.
fn always_leaves(expr: &Expr) -> bool {
    let mut last = expr;
    while let ExprKind::Block(parts) = &last.kind
        && let Some(inner) = parts.last()
    {
        last = inner;
    }
    let mut pending = vec![expr];
    while let Some(next) = pending.pop() {
        match &next.kind {
            ExprKind::Continue => return false,
            ExprKind::Loop(_) => {}
            _ => next.each_child(&mut |child| pending.push(child)),
        }
    }
    matches!(last.kind, ExprKind::Break)
}

/// That `now` differs from `before` only at the ends of `paths`.
fn untouched(theory: &mut Theory, before: Term, now: Term, ty: &Type, paths: &[&[Part]]) -> Term {
    if paths.is_empty() {
        return theory.terms.eq(now, before);
    }
    if paths.iter().any(|path| path.is_empty()) {
        return theory.terms.bool(true);
    }
    let below = |part: Part| -> Vec<&[Part]> { paths.iter().filter_map(|path| path.strip_prefix(&[part])).collect() };
    let mut parts = Vec::new();
    if let Some(element_type) = ty.element() {
        let lens = [before, now].map(|sequence| theory.len(sequence));
        parts.push(theory.terms.eq(lens[0], lens[1]));
        parts.push(theory.for_every_index(now, |theory, index| {
            let [before, now] = [before, now].map(|sequence| theory.at(sequence, index));
            untouched(theory, before, now, element_type, &below(Part::Element))
        }));
    }
    let variants = theory.view.variants(ty);
    for (variant, fields) in (0..).zip(&variants) {
        let mut kept = Vec::new();
        for (field, field_type) in (0..).zip(fields) {
            let [before, now] = [before, now].map(|whole| theory.terms.field(whole, variant, field));
            kept.push(untouched(theory, before, now, field_type, &below(Part::Field(variant, field))));
        }
        if variants.len() > 1 {
            // A change inside a variant leaves the variant.
            let [was, is] = [before, now].map(|whole| theory.terms.is(whole, variant));
            let stays = theory.terms.and(&[&[is], &kept[..]].concat());
            kept = vec![theory.terms.implies(was, stays)];
        }
        parts.extend(kept);
    }
    theory.terms.and(&parts)
}
