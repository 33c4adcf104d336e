//! One run of a function as a list of steps: each statement and test, with the variables that it set.

use std::collections::VecDeque;

use super::probe::{precede, probe};
use super::spell;
use crate::eval::{Outcome, Settings, Value, literal};
use crate::ir::{Body, Expr, ExprKind, Function, Local, Site};
use crate::report::Step;
use crate::report::wording::Wording;
use crate::search;

const FIRST_STEPS: usize = 20;
const LAST_STEPS: usize = 40;

/// What it means that a probe was reached.
struct Mark {
    site: Site,
    text: String,
    shows: Vec<Local>,
    /// For a loop's head: its turns are counted.
    is_head: bool,
}

/// Calls, recursive ones too, are single steps. Of a long run, it gives the first steps and the last.
pub fn trace(
    wording: Wording,
    inputs: &[Value],
    hints: &[(Site, Value)],
    settings: Settings,
    cancel: &dyn Fn() -> bool,
) -> (Vec<Step>, Outcome) {
    let mut probed = wording.function.clone();
    let mut marker = Marker { wording, marks: Vec::new() };
    if let Body::Code(body) = &mut probed.body {
        marker.mark_all(body);
    }
    let (mut first, mut last, mut count) = (Vec::new(), VecDeque::new(), 0);
    let run = search::runner(wording.program, &probed, settings, cancel).observe(inputs, hints, &mut |head| {
        let Some(mark) = marker.marks.get(usize::from(head.number)).filter(|_| head.inputs == inputs) else { return };
        count += 1;
        let values: Vec<Value> = mark.shows.iter().map(|local| head.locals[local.index()].clone()).collect();
        if first.len() < FIRST_STEPS {
            first.push((count, mark, head.turn, values));
        } else {
            last.push_back((count, mark, head.turn, values));
            last.drain(..last.len().saturating_sub(LAST_STEPS));
        }
    });
    let step = |(number, mark, turn, values): (u64, &Mark, u64, Vec<Value>)| {
        let named = |(local, value): (&Local, &Value)| {
            let info = wording.function.local(*local);
            Some((info.name?.to_string(), literal(wording.program, value, &info.ty)))
        };
        let text = match turn {
            _ if !mark.is_head => mark.text.clone(),
            0 => format!("{} starts", mark.text),
            _ => format!("{} has done turn {turn}", mark.text),
        };
        let line = wording.sources.line(wording.function.span(mark.site));
        Step { number, line, text, values: mark.shows.iter().zip(&values).filter_map(named).collect() }
    };
    (first.into_iter().chain(last).map(step).collect(), run.outcome)
}

struct Marker<'a> {
    wording: Wording<'a>,
    /// By the number of the probe, or of the loop.
    marks: Vec<Mark>,
}

fn changed_by(expr: &Expr) -> Vec<Local> {
    let mut changed: Vec<Local> = expr.descendants().flat_map(Expr::places).map(|place| place.root).collect();
    changed.sort();
    changed.dedup();
    changed
}

impl Marker<'_> {
    /// A function with more marks than there are numbers shows only its first.
    fn number(&mut self, mark: Mark) -> u16 {
        let number = self.marks.len() as u16;
        self.marks.extend((number < u16::MAX).then_some(mark));
        number
    }

    fn mark_all(&mut self, node: &mut Expr) {
        let changed = changed_by(node);
        let tests = match &node.kind {
            ExprKind::Assert { .. } | ExprKind::Assume(_) | ExprKind::Ghost(_) | ExprKind::Quantify { .. } => return,
            ExprKind::If(test, ..) if node.written || spell::matched_subject(self.wording, test).is_some() => {
                Some([true, false].map(|truth| (test.site, spell::condition(self.wording, test, truth))))
            }
            _ => None,
        };
        let after: Vec<Option<Mark>> = match &node.kind {
            ExprKind::Block(statements) => statements.iter().map(|statement| self.after(statement)).collect(),
            _ => Vec::new(),
        };
        node.each_child_mut(&mut |child| self.mark_all(child));
        match &mut node.kind {
            ExprKind::If(_, then, otherwise) => {
                for (branch, (site, text)) in [then, otherwise].into_iter().zip(tests.into_iter().flatten()) {
                    precede(branch, probe(self.number(Mark { site, text, shows: Vec::new(), is_head: false })));
                }
            }
            ExprKind::Loop(looped) => {
                let shows = looped
                    .counter()
                    .into_iter()
                    .chain(changed.into_iter().filter(|local| looped.scope.contains(local)));
                let text = format!("loop#{}", looped.number);
                looped.number = self.number(Mark { site: node.site, text, shows: shows.collect(), is_head: true });
            }
            ExprKind::Block(statements) => {
                for (statement, mark) in std::mem::take(statements).into_iter().zip(after) {
                    statements.push(statement);
                    statements.extend(mark.map(|mark| probe(self.number(mark))));
                }
            }
            _ => {}
        }
    }

    /// For a statement that sets variables and has no steps of its own.
    fn after(&self, statement: &Expr) -> Option<Mark> {
        let function: &Function = self.wording.function;
        let shows = match &statement.kind {
            // A value that is dropped.
            ExprKind::Block(parts) if !statement.written && matches!(&parts[..], [first, _] if !first.ty.is_unit()) => {
                changed_by(statement)
            }
            ExprKind::Let(local, _) if function.local(*local).name.is_some() => {
                [vec![*local], changed_by(statement)].concat()
            }
            ExprKind::Assign(..) | ExprKind::Mutate(..) | ExprKind::Call(_) => changed_by(statement),
            _ => return None,
        };
        let text = self.wording.source(statement.site).trim_end_matches(';').to_owned();
        statement.ty.is_unit().then_some(Mark { site: statement.site, text, shows, is_head: false })
    }
}
