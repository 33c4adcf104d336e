//! A function with a probe at each statement and test, so that a run tells what it did.

use super::probe::{precede, probe};
use super::spell;
use crate::eval::{LoopHead, Value};
use crate::formula::{node, truth};
use crate::ir::{Body, Expr, ExprKind, Function, Local, Site, Type};
use crate::report::wording::Wording;

/// What it means that a probe was reached.
pub struct Mark {
    pub site: Site,
    pub kind: MarkKind,
    /// The variables that were just set.
    pub shows: Vec<Local>,
    pub is_in_loop: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MarkKind {
    /// After a statement that sets variables.
    Change,
    /// The test of an `if`, or a pattern, came out so.
    Branch(bool),
    /// The test of a `while` came out so.
    Guard(bool),
    /// The head of the loop with this number.
    Head(u16),
    /// Before a `return`, or the expression that gives a block its value.
    Value,
    /// Before any other statement.
    Reached,
}

pub struct Marked {
    pub function: Function,
    /// By the number of the probe, or of the loop.
    pub marks: Vec<Mark>,
}

impl Marked {
    pub fn new(wording: Wording) -> Marked {
        let mut function = wording.function.clone();
        let mut marker = Marker { wording, marks: Vec::new(), loops: 0 };
        if let Body::Code(body) = &mut function.body {
            marker.mark_branch(body);
        }
        Marked { function, marks: marker.marks }
    }

    /// The index of the mark that the run on `inputs` has come to. None within a recursive call.
    pub fn index(&self, head: &LoopHead, inputs: &[Value]) -> Option<usize> {
        Some(usize::from(head.number)).filter(|index| *index < self.marks.len() && head.inputs == inputs)
    }
}

struct Marker<'a> {
    wording: Wording<'a>,
    marks: Vec<Mark>,
    /// How many are around the node that is being marked.
    loops: u32,
}

fn changed_by(expr: &Expr) -> Vec<Local> {
    let mut changed: Vec<Local> = expr.descendants().flat_map(Expr::places).map(|place| place.root).collect();
    changed.sort();
    changed.dedup();
    changed
}

impl Marker<'_> {
    /// A function with more marks than there are numbers shows only its first.
    fn number(&mut self, site: Site, kind: MarkKind, shows: Vec<Local>) -> u16 {
        let number = self.marks.len() as u16;
        self.marks.extend((number < u16::MAX).then_some(Mark { site, kind, shows, is_in_loop: self.loops > 0 }));
        number
    }

    fn probe(&mut self, site: Site, kind: MarkKind) -> Expr {
        probe(self.number(site, kind, Vec::new()))
    }

    /// A body or a branch need not be a block.
    fn mark_branch(&mut self, branch: &mut Expr) {
        let (site, before) = (branch.site, self.before(branch));
        self.mark_all(branch);
        if let Some(kind) = before {
            precede(branch, self.probe(site, kind));
        }
    }

    fn mark_all(&mut self, expr: &mut Expr) {
        let (site, is_written) = (expr.site, expr.written);
        let changed = if matches!(expr.kind, ExprKind::Loop(_)) { changed_by(expr) } else { Vec::new() };
        match &mut expr.kind {
            ExprKind::Assert { .. }
            | ExprKind::Assume(_)
            | ExprKind::Ghost(_)
            | ExprKind::Quantify { .. }
            | ExprKind::Count { .. } => {}
            ExprKind::If(test, then, otherwise)
                if is_written || spell::matched_subject(self.wording, test).is_some() =>
            {
                let tested = test.site;
                self.mark_all(test);
                for (branch, truth) in [(then, true), (otherwise, false)] {
                    self.mark_branch(branch);
                    precede(branch, self.probe(tested, MarkKind::Branch(truth)));
                }
            }
            ExprKind::Loop(looped) => {
                self.loops += 1;
                let changed = changed.into_iter().filter(|local| looped.scope.contains(local));
                let shows = looped.counter().into_iter().chain(changed).collect();
                looped.number = self.number(site, MarkKind::Head(looped.number), shows);
                self.mark_all(&mut looped.condition);
                self.mark_all(&mut looped.body);
                let test = &looped.condition;
                if test.written && looped.counter().is_none() && !matches!(test.kind, ExprKind::Bool(_)) {
                    let [passes, fails] = [true, false].map(|value| {
                        node(
                            ExprKind::Block(vec![self.probe(test.site, MarkKind::Guard(value)), truth(value)]),
                            Type::Bool,
                        )
                    });
                    looped.condition = node(ExprKind::If(test.clone().into(), passes.into(), fails.into()), Type::Bool);
                }
                self.loops -= 1;
            }
            ExprKind::Block(statements) => {
                for mut statement in std::mem::take(statements) {
                    let (site, shows) = (statement.site, self.set_by(&statement));
                    let before = self.before(&statement).filter(|_| shows.is_none());
                    statements.extend(before.map(|kind| self.probe(site, kind)));
                    self.mark_all(&mut statement);
                    statements.push(statement);
                    statements.extend(shows.map(|shows| probe(self.number(site, MarkKind::Change, shows))));
                }
            }
            _ => expr.each_child_mut(&mut |child| self.mark_all(child)),
        }
    }

    /// For a statement that has no steps of its own.
    fn before(&self, statement: &Expr) -> Option<MarkKind> {
        let is_named = |local: Local| self.wording.function.local(local).name.is_some();
        let kind = match statement.kind {
            ExprKind::Block(_) | ExprKind::If(..) | ExprKind::Loop(_) => return None,
            ExprKind::Return(_) => MarkKind::Value,
            ExprKind::Break | ExprKind::Continue => MarkKind::Reached,
            _ if statement.ty.is_unit() => MarkKind::Reached,
            _ => MarkKind::Value,
        };
        // Desugaring may have wrapped what was written, as it does to mark a result.
        let span = |node: &Expr| self.wording.function.span(node.site);
        let is_written = |node: &Expr| node.written || node.as_local().is_some_and(is_named);
        let is_wrapped = || statement.descendants().any(|node| is_written(node) && span(node) == span(statement));
        (is_written(statement) || kind == MarkKind::Value && is_wrapped()).then_some(kind)
    }

    /// For a statement that sets variables and has no steps of its own.
    fn set_by(&self, statement: &Expr) -> Option<Vec<Local>> {
        let shows = match &statement.kind {
            // A value that is dropped.
            ExprKind::Block(parts) if !statement.written && matches!(&parts[..], [first, _] if !first.ty.is_unit()) => {
                changed_by(statement)
            }
            ExprKind::Let(local, _) if self.wording.function.local(*local).name.is_some() => {
                [vec![*local], changed_by(statement)].concat()
            }
            ExprKind::Assign(..) | ExprKind::Mutate(..) | ExprKind::Call(_) => changed_by(statement),
            _ => return None,
        };
        statement.ty.is_unit().then_some(shows)
    }
}
