//! The variables and the facts at one point of a function, found by reading its body from the top.
//! They are for showing: the prover knows all of these, and more.

use rustc_hash::FxHashMap;

use super::spell::{self, matched_subject};
use crate::ir::{Arg, BinaryOp, Call, Clause, Domain, Ending, Expr, ExprKind, Local, Loop, Site, Type};
use crate::report::wording::Wording;

#[derive(Clone)]
pub struct Fact {
    pub text: String,
    pub site: Site,
    /// As in `Ground::source`.
    pub source: String,
    /// It held until this variable changed, at this site.
    pub until: Option<(Local, Site)>,
    reads: Vec<Local>,
}

impl Fact {
    /// With the change that ended it, if one did.
    pub fn worded(&self, Wording { function, sources, .. }: Wording) -> String {
        let Some((local, site)) = self.until else { return self.text.clone() };
        let (name, line) = (function.local(local).name.unwrap_or_default(), sources.line(function.span(site)));
        format!("{}, until {name} changed at line {line}", self.text)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Entry,
    /// Just before the node of the body at this site.
    Before(Site),
    /// After the last statement of the block at this site.
    End(Site),
    /// Where the postconditions have to hold.
    Exit,
}

pub struct LocalContext {
    /// The locals that a name reaches, in order of declaration.
    pub variables: Vec<Local>,
    pub facts: Vec<Fact>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Arrived,
    Through,
    Jumped,
}

struct Walk<'a> {
    wording: Wording<'a>,
    target: Target,
    scope: Vec<Local>,
    facts: Vec<Fact>,
    /// What each of desugaring's temporaries was computed from.
    held: FxHashMap<Local, (Site, Vec<Local>)>,
}

impl LocalContext {
    /// Just before the node of the body at `target`; without one, on entry.
    pub fn at(wording: Wording, target: Option<Site>) -> LocalContext {
        LocalContext::reaching(wording, target.map_or(Target::Entry, Target::Before))
    }

    pub fn reaching(wording: Wording, target: Target) -> LocalContext {
        let function = wording.function;
        let scope = function.params.iter().map(|param| param.local).collect();
        let mut walk = Walk { wording, target, scope, facts: Vec::new(), held: FxHashMap::default() };
        walk.clauses(&function.requires, "precondition");
        match (target, function.code()) {
            (Target::Entry, _) | (_, None) => {}
            (Target::Exit, Some(body)) => walk.leave(body),
            (Target::Before(_) | Target::End(_), Some(body)) => _ = walk.through(body),
        }
        let Walk { scope, mut facts, .. } = walk;
        let name = |local: &Local| function.local(*local).name.filter(|name| *name != "_");
        let is_visible = |(at, local): &(usize, &Local)| {
            name(local).is_some() && scope[at + 1..].iter().all(|later| name(later) != name(local))
        };
        let variables: Vec<Local> = scope.iter().enumerate().filter(is_visible).map(|(_, local)| *local).collect();
        facts.retain(|fact| fact.reads.iter().all(|local| variables.contains(local)));
        LocalContext { variables, facts }
    }
}

/// Whether writing it again means the same.
fn is_repeatable(expr: &Expr) -> bool {
    expr.descendants().all(|node| {
        let acts = matches!(node.kind, ExprKind::Loop(_) | ExprKind::Return(_) | ExprKind::Break | ExprKind::Continue);
        !acts && node.places().is_empty() && !matches!(node.kind, ExprKind::Hole { .. } | ExprKind::Arbitrary)
    })
}

impl Walk<'_> {
    /// With a `return` in the body, nothing but the preconditions is common to its ways out.
    fn leave(&mut self, body: &Expr) {
        let function = self.wording.function;
        if body.descendants().any(|node| matches!(node.kind, ExprKind::Return(_))) {
            return;
        }
        self.target = Target::End(body.site);
        self.through(body);
        let last = if let ExprKind::Block(statements) = &body.kind { statements.last() } else { Some(body) };
        if let Some(last) = last.filter(|last| !last.ty.is_unit()) {
            self.scope.push(function.result);
            self.equate(function.result, last, last.site);
        }
        // In a postcondition, a parameter that is not `&mut` has its first value.
        let is_reset = |local: &Local| {
            function.params.get(local.index()).is_some_and(|param| !param.passing.is_mutable())
                && function.changes(*local)
        };
        let is_required = |fact: &Fact| function.requires.iter().any(|clause| clause.site == fact.site);
        self.facts.retain(|fact| is_required(fact) || !fact.reads.iter().any(is_reset));
    }

    fn through(&mut self, expr: &Expr) -> Way {
        if Target::Before(expr.site) == self.target {
            return Way::Arrived;
        }
        match &expr.kind {
            ExprKind::Block(_) => {
                let depth = self.scope.len();
                let way = self.children(expr);
                let way = if self.target == Target::End(expr.site) { Way::Arrived } else { way };
                self.scope.truncate(if way == Way::Arrived { usize::MAX } else { depth });
                way
            }
            ExprKind::If(test, then, otherwise) => self.fork(test, [Some(then), Some(otherwise)]),
            ExprKind::Binary(BinaryOp::And | BinaryOp::Implies, test, then) => self.fork(test, [Some(then), None]),
            ExprKind::Binary(BinaryOp::Or, test, otherwise) => self.fork(test, [None, Some(otherwise)]),
            ExprKind::Loop(looped) => self.looped(expr, looped),
            ExprKind::Quantify { variable, domain, .. } => {
                let (depth, before) = (self.scope.len(), self.facts.clone());
                self.scope.push(*variable);
                if let (Domain::Range(lo, hi), Some(name)) = (domain, self.wording.function.local(*variable).name) {
                    let [from, to] = [lo, hi].map(|bound| self.wording.source(bound.site));
                    let reads = [self.reads(lo), self.reads(hi), vec![*variable]].concat();
                    self.add(format!("{from} <= {name} && {name} < {to}"), expr.site, reads, "range");
                }
                if self.children(expr) == Way::Arrived {
                    return Way::Arrived;
                }
                self.scope.truncate(depth);
                self.facts = before;
                Way::Through
            }
            ExprKind::Start(body) => {
                let before = self.facts.clone();
                if self.through(body) == Way::Arrived {
                    return Way::Arrived;
                }
                self.facts = before;
                Way::Through
            }
            ExprKind::Assert { clauses, .. }
                if clauses.iter().any(|clause| self.wording.function.ends_a_lapse(clause)) =>
            {
                Way::Through
            }
            ExprKind::Assert { clauses, .. } => {
                let before = self.facts.clone();
                if self.children(expr) == Way::Arrived {
                    return Way::Arrived;
                }
                self.facts = before;
                self.clauses(clauses, "assertion");
                Way::Through
            }
            _ => match self.children(expr) {
                Way::Through => self.pass(expr),
                way => way,
            },
        }
    }

    fn children(&mut self, expr: &Expr) -> Way {
        let mut way = Way::Through;
        expr.each_child(&mut |child| {
            if way == Way::Through {
                way = self.through(child);
            }
        });
        way
    }

    /// What a node itself does, once its operands are evaluated.
    fn pass(&mut self, expr: &Expr) -> Way {
        self.note_changes(expr);
        match &expr.kind {
            ExprKind::Return(_) | ExprKind::Break | ExprKind::Continue => return Way::Jumped,
            ExprKind::Let(local, value) => {
                self.scope.push(*local);
                self.held.insert(*local, (value.site, self.reads(value)));
                if expr.written {
                    self.equate(*local, value, expr.site);
                }
            }
            ExprKind::Assign(place, value) if place.steps.is_empty() && !value.mentions(place.root) => {
                self.equate(place.root, value, expr.site);
            }
            ExprKind::Assume(fact) => {
                self.add(self.wording.source(fact.site), fact.site, self.reads(fact), "assumed, not proved")
            }
            ExprKind::Call(call) => self.promises(expr, call, None),
            _ => {}
        }
        Way::Through
    }

    fn fork(&mut self, test: &Expr, branches: [Option<&Expr>; 2]) -> Way {
        match self.through(test) {
            Way::Through => {}
            way => return way,
        }
        let (before, mut ends) = (self.facts.clone(), Vec::new());
        for (branch, truth) in branches.into_iter().zip([true, false]) {
            self.facts.clone_from(&before);
            self.learn(test, truth);
            match branch.map_or(Way::Through, |branch| self.through(branch)) {
                Way::Arrived => return Way::Arrived,
                Way::Through => ends.push(std::mem::take(&mut self.facts)),
                Way::Jumped => {}
            }
        }
        let Some(last) = ends.pop() else { return Way::Jumped };
        self.facts = if ends.is_empty() { last } else { before };
        for node in branches.into_iter().flatten().flat_map(Expr::descendants).filter(|_| !ends.is_empty()) {
            self.note_changes(node);
        }
        Way::Through
    }

    fn looped(&mut self, node: &Expr, looped: &Loop) -> Way {
        let (function, counter) =
            (self.wording.function, if let Ending::Counter(c) = looped.ending { Some(c) } else { None });
        let changed: Vec<Local> = node.descendants().flat_map(Expr::places).map(|place| place.root).collect();
        let is_required = |fact: &Fact| function.requires.iter().any(|clause| clause.site == fact.site);
        self.facts.retain(|fact| is_required(fact) || fact.reads.iter().all(|local| !changed.contains(local)));
        node.descendants().for_each(|inner| self.note_changes(inner));
        self.clauses(&looped.invariants, "invariant");
        if self.through(&looped.condition) == Way::Arrived {
            return Way::Arrived;
        }
        let at_head = self.facts.clone();
        match counter {
            Some(counter) => self.count(counter.index, [counter.start, counter.end], &changed, node.site),
            None => self.learn(&looped.condition, true),
        }
        if self.through(&looped.body) == Way::Arrived {
            return Way::Arrived;
        }
        self.facts = at_head;
        if looped.body.descendants().any(|inner| matches!(inner.kind, ExprKind::Break)) {
            self.facts.retain(|fact| fact.until.is_some() || fact.reads.iter().all(|local| !changed.contains(local)));
        } else if counter.is_none() {
            self.learn(&looped.condition, false);
        }
        Way::Through
    }

    /// The range of a `for` over numbers, as far as its bounds still mean what they did.
    fn count(&mut self, index: Local, bounds: [Local; 2], changed: &[Local], site: Site) {
        let function = self.wording.function;
        let Some(name) = function.local(index).name else { return };
        for (bound, is_end) in bounds.into_iter().zip([false, true]) {
            let Some((at, reads)) = self.held.get(&bound).cloned() else { continue };
            let is_written = function.find(at).is_some_and(|node| node.written || node.as_local().is_some());
            if is_written && reads.iter().all(|local| !changed.contains(local)) {
                let bound = self.wording.source(at);
                self.add(
                    if is_end { format!("{name} < {bound}") } else { format!("{bound} <= {name}") },
                    site,
                    [reads, vec![index]].concat(),
                    "range",
                );
            }
        }
    }

    fn note_changes(&mut self, node: &Expr) {
        for place in node.places() {
            for fact in self.facts.iter_mut().filter(|fact| fact.reads.contains(&place.root)) {
                fact.until.get_or_insert((place.root, node.site));
            }
        }
    }

    fn learn(&mut self, test: &Expr, truth: bool) {
        let span = |expr: &Expr| self.wording.function.span(expr.site);
        match &test.kind {
            ExprKind::Bool(_) => {}
            ExprKind::Not(inner) if test.written => self.learn(inner, !truth),
            // An arm's guard follows its pattern, and has names of its own that mean what the arm's do.
            ExprKind::Binary(BinaryOp::And, pattern, guard) if !test.written && span(test).end <= span(guard).start => {
                if !truth {
                    return;
                }
                self.learn(pattern, true);
                self.add(self.wording.source(guard.site), guard.site, self.reads(guard), "test");
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right)
                if truth == (*op == BinaryOp::And) && matched_subject(self.wording, test).is_none() =>
            {
                self.learn(left, truth);
                self.learn(right, truth);
            }
            ExprKind::Block(_) if !test.written && !truth => {}
            _ if is_repeatable(test) => {
                self.add(spell::condition(self.wording, test, truth), test.site, self.reads(test), "test")
            }
            _ => {}
        }
    }

    fn equate(&mut self, local: Local, value: &Expr, site: Site) {
        let (program, Some(name)) = (self.wording.program, self.wording.function.local(local).name) else { return };
        if value.callees().all(|callee| program.function(callee).is_spec()) && is_repeatable(value) {
            let text = self.wording.source(value.site);
            let is_loose = value.ty == Type::Bool || matches!(value.kind, ExprKind::If(..) | ExprKind::Block(_));
            let text = if is_loose { spell::operand(&text) } else { text };
            self.add(format!("{name} == {text}"), site, [self.reads(value), vec![local]].concat(), "definition");
        } else if let ExprKind::Call(call) = &value.kind {
            self.promises(value, call, Some(local));
        }
    }

    /// The callee's clauses about its result if that is `kept`, and otherwise the rest.
    fn promises(&mut self, node: &Expr, call: &Call, kept: Option<Local>) {
        let callee = self.wording.program.function(call.callee);
        let lent: Vec<Local> = node.places().iter().map(|place| place.root).collect();
        let is_steady = |arg: &Arg| match arg {
            Arg::Value(value) => is_repeatable(value) && !lent.iter().any(|local| value.mentions(*local)),
            Arg::Place(place) => place.steps.is_empty(),
        };
        if !call.args.iter().all(is_steady) {
            return;
        }
        let name = kept.and_then(|local| self.wording.function.local(local).name).unwrap_or_default();
        for clause in callee.ensures.iter().filter(|clause| clause.expr.mentions(callee.result) == kept.is_some()) {
            let looks_back = clause.expr.descendants().any(|part| matches!(part.kind, ExprKind::Old(_)));
            let text = spell::promise(self.wording, call, clause, &name);
            let text = if looks_back { format!("{text}, where `old` is before the call") } else { text };
            if !matches!(clause.expr.kind, ExprKind::Bool(true)) {
                let reads = self.reads(node).into_iter().chain(lent.clone()).chain(kept).collect();
                self.add(text, node.site, reads, &format!("promised by {}", call.callee));
            }
        }
    }

    fn clauses(&mut self, clauses: &[Clause], source: &str) {
        for clause in clauses.iter().filter(|clause| !matches!(clause.expr.kind, ExprKind::Bool(true))) {
            self.add(self.wording.source(clause.site), clause.site, self.reads(&clause.expr), source);
        }
    }

    fn add(&mut self, text: String, site: Site, reads: Vec<Local>, source: &str) {
        self.facts.retain(|fact| fact.text != text);
        self.facts.push(Fact { text, site, source: source.into(), until: None, reads });
    }

    /// The named variables from outside `expr` that its text depends on.
    fn reads(&self, expr: &Expr) -> Vec<Local> {
        let outer = expr.descendants().filter_map(Expr::as_local).filter(|local| self.scope.contains(local));
        let each = outer.flat_map(|local| match self.held.get(&local) {
            Some((_, reads)) if self.wording.function.local(local).name.is_none() => reads.clone(),
            _ => vec![local],
        });
        each.collect()
    }
}
