//! Finds the last reads of variables and of their fields, where a value can be moved rather than copied.
//! It walks a body backwards, knowing what is still to be read.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Emitter;
use super::ownership::{References, only_reads};
use crate::ir::{Arg, BinaryOp, Ending, Expr, ExprKind, Function, Local, Loop, Place, Step, Type};

/// A variable, and the fields that lead to a part of it.
type Path = (Local, Vec<u32>);
type Live = BTreeSet<Path>;

/// Ends the path of a value that must be there, though none of its fields is read.
const SHELL: u32 = u32::MAX;

/// By address, since desugaring may give several nodes one site.
#[derive(Default)]
pub struct LastReads(FxHashSet<*const Expr>);

impl LastReads {
    pub fn contains(&self, expr: &Expr) -> bool {
        self.0.contains(&std::ptr::from_ref(expr))
    }
}

struct Walk<'w, 'a> {
    emitter: &'w mut Emitter<'a>,
    function: &'w Function,
    references: &'w References,
    is_annotated: bool,
    at_return: Live,
    /// After each enclosing loop, and at its head.
    loops: Vec<(Live, Live)>,
    /// None while it only looks ahead for a loop.
    found: Option<LastReads>,
}

fn path_of(expr: &Expr) -> Option<Path> {
    let ExprKind::Field { of, field, .. } = &expr.kind else { return Some((expr.as_local()?, Vec::new())) };
    let mut path = path_of(of)?;
    path.1.push(*field);
    Some(path)
}

impl Emitter<'_> {
    pub(super) fn last_reads(&mut self, function: &Function, body: &Expr, references: &References) -> LastReads {
        let mut live: Live = function.outputs().skip(1).map(|local| (local, Vec::new())).collect();
        let (is_annotated, at_return, found) = (self.is_annotated(function), live.clone(), Some(LastReads::default()));
        let mut walk = Walk { emitter: self, function, references, is_annotated, at_return, loops: Vec::new(), found };
        walk.expr(body, &mut live);
        walk.found.unwrap_or_default()
    }
}

impl Walk<'_, '_> {
    /// Turns what is live after the expression into what is live before it.
    fn expr(&mut self, expr: &Expr, live: &mut Live) {
        if expr.makes_ghost() {
            return self.hold(expr, live);
        }
        if let Some(path) = path_of(expr) {
            return self.read(expr, path, live);
        }
        match &expr.kind {
            ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Text(_)
            | ExprKind::Local(_)
            | ExprKind::Old(_)
            | ExprKind::Reveal(_)
            | ExprKind::Arbitrary
            | ExprKind::Hole { .. } => {}
            ExprKind::Is(of, _) if let Some((root, steps)) = path_of(of) => {
                self.read(expr, (root, [steps, vec![SHELL]].concat()), live);
            }
            ExprKind::Not(of)
            | ExprKind::Negate(of)
            | ExprKind::Cast(of, _)
            | ExprKind::Is(of, _)
            | ExprKind::Field { of, .. } => {
                self.expr(of, live);
            }
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Implies, left, right) => {
                let skipped = live.clone();
                self.expr(right, live);
                live.extend(skipped);
                self.expr(left, live);
            }
            ExprKind::Binary(_, left, right) => self.operands(vec![(left, true), (right, true)], live),
            ExprKind::Prim(prim, operands) => {
                self.operands(operands.iter().zip(0..).map(|(each, at)| (each, only_reads(*prim, at))).collect(), live);
            }
            ExprKind::Construct(_, children) | ExprKind::Block(children) => {
                children.iter().rev().for_each(|child| self.expr(child, live));
            }
            ExprKind::If(condition, then, otherwise) => {
                let mut other = live.clone();
                self.expr(then, live);
                self.expr(otherwise, &mut other);
                live.extend(other);
                self.expr(condition, live);
            }
            ExprKind::Let(local, value) => {
                live.retain(|(root, _)| root != local);
                self.expr(value, live);
            }
            ExprKind::Assign(place, value) => {
                self.overwrite(place, live);
                self.operands([(&**value, false)].into_iter().chain(indexes(place)).collect(), live);
            }
            ExprKind::Mutate(place, prim, operands) => {
                live.insert((place.root, Vec::new()));
                let operands = operands.iter().zip(1..).map(|(each, at)| (each, only_reads(*prim, at)));
                self.operands(operands.chain(indexes(place)).collect(), live);
            }
            ExprKind::Call(call) => {
                live.extend(expr.places().iter().map(|place| (place.root, Vec::new())));
                let borrowed = self.emitter.borrowed(call.callee);
                let operands = call.args.iter().zip(borrowed.iter()).flat_map(|(arg, is_borrowed)| match arg {
                    Arg::Value(value) => vec![(value, *is_borrowed)],
                    Arg::Place(place) => indexes(place),
                });
                self.operands(operands.collect(), live);
            }
            ExprKind::Transition(place, _) => drop(live.insert((place.root, Vec::new()))),
            // The body has copies of its own.
            ExprKind::Start(body) => {
                self.expr(body, &mut Live::new());
                let owners = body.captures().into_iter().flat_map(|local| self.references.owners(local));
                live.extend(owners.map(|owner| (owner, Vec::new())));
            }
            ExprKind::Loop(looped) => self.looped(looped, live),
            ExprKind::Break => *live = self.loops.last().map(|(after, _)| after.clone()).unwrap_or_default(),
            ExprKind::Continue => *live = self.loops.last().map(|(_, head)| head.clone()).unwrap_or_default(),
            ExprKind::Return(value) => {
                live.clone_from(&self.at_return);
                self.expr(value, live);
            }
            ExprKind::Assert { .. } | ExprKind::Assume(_) | ExprKind::Ghost(_) if !self.is_annotated => {}
            ExprKind::Assert { .. }
            | ExprKind::Assume(_)
            | ExprKind::Ghost(_)
            | ExprKind::Quantify { .. }
            | ExprKind::Count { .. }
            | ExprKind::Conform(_) => self.hold(expr, live),
        }
    }

    fn read(&mut self, expr: &Expr, (root, steps): Path, live: &mut Live) {
        if self.references.contains(root) {
            return self.hold(expr, live);
        }
        let overlaps = |(other, more): &Path| *other == root && (more.starts_with(&steps) || steps.starts_with(more));
        if let Some(found) = self.found.as_mut().filter(|_| !live.iter().any(overlaps)) {
            found.0.insert(expr);
        }
        live.insert((root, steps));
    }

    /// All that the expression looks at is needed whole.
    fn hold(&self, expr: &Expr, live: &mut Live) {
        live.extend(self.references.touched(expr).map(|owner| (owner, Vec::new())));
    }

    /// An operand that is borrowed stays so while the later ones are evaluated.
    fn operands(&mut self, operands: Vec<(&Expr, bool)>, live: &mut Live) {
        for (position, (operand, _)) in operands.iter().enumerate().rev() {
            for (earlier, is_borrowed) in &operands[..position] {
                if *is_borrowed && !matches!(earlier.ty, Type::Int(_)) {
                    self.hold(earlier, live);
                }
            }
            self.expr(operand, live);
        }
    }

    fn overwrite(&mut self, place: &Place, live: &mut Live) {
        let field = |step: &Step| if let Step::Field(field) = step { Some(*field) } else { None };
        let steps: Option<Vec<u32>> = place.steps.iter().map(field).collect();
        if steps.is_none() || self.is_annotated && !place.steps.is_empty() {
            live.insert((place.root, Vec::new()));
        }
        let Some(steps) = steps else { return };
        let mut ty = self.function.local(place.root).ty.clone();
        for (depth, step) in steps.iter().enumerate() {
            let part = |field: u32| (place.root, [&steps[..depth], &[field]].concat());
            let mut fields = self.emitter.program.variants(&ty).swap_remove(0);
            if live.remove(&(place.root, steps[..depth].to_vec())) {
                live.extend((0..fields.len() as u32).map(part));
            }
            live.insert(part(SHELL));
            ty = fields.swap_remove(*step as usize);
        }
        live.retain(|(root, more)| *root != place.root || !more.starts_with(&steps));
    }

    /// One turn shows all that is live at the head; a second, knowing that, finds the last reads.
    fn looped(&mut self, looped: &Loop, live: &mut Live) {
        let (after, found) = (live.clone(), self.found.take());
        self.turn(looped, &after, live);
        if found.is_some() {
            self.found = found;
            self.turn(looped, &after, live);
        }
    }

    fn turn(&mut self, looped: &Loop, after: &Live, live: &mut Live) {
        self.loops.push((after.clone(), live.clone()));
        self.expr(&looped.body, live);
        self.loops.pop();
        live.extend(after.iter().cloned());
        self.expr(&looped.condition, live);
        if self.is_annotated {
            let measure = if let Ending::Measure(measure) = &looped.ending { &measure.parts[..] } else { &[] };
            looped.invariants.iter().map(|clause| &clause.expr).chain(measure).for_each(|each| self.hold(each, live));
        }
    }
}

fn indexes(place: &Place) -> Vec<(&Expr, bool)> {
    let mut indexes = Vec::new();
    place.each_index(&mut |index| indexes.push((index, false)));
    indexes
}
