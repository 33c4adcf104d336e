//! One line of a function as a point in its proof: what is known there, and which goals lie ahead.

use super::facts::{Fact, LocalContext, Target};
use super::spell;
use crate::diagnostic::Span;
use crate::ir::{Expr, ExprKind, GoalKind, Obligation};
use crate::report::Ground;
use crate::report::wording::Wording;

pub struct Line<'a> {
    wording: Wording<'a>,
    span: Span,
    target: Target,
}

impl<'a> Line<'a> {
    /// `span` is one line of the function's file.
    pub fn new(wording: Wording<'a>, span: Span) -> Line<'a> {
        Line { wording, span, target: target(wording, span) }
    }

    /// Just before the line runs; on a line of a loop's clauses, at the loop's head; on a postcondition, at the exit.
    pub fn known(&self) -> Vec<Ground> {
        let Wording { function, sources, .. } = self.wording;
        let ground = |fact: Fact| {
            let required = function.requires.iter().find(|clause| clause.site == fact.site);
            let is_outdated = fact.until.is_some() || self.target == Target::Exit;
            let text = match required.filter(|_| is_outdated) {
                Some(clause) => spell::on_entry(self.wording, clause),
                None => fact.worded(self.wording),
            };
            Ground { line: Some(sources.line(function.span(fact.site))), text, source: fact.source }
        };
        LocalContext::reaching(self.wording, self.target).facts.into_iter().map(ground).collect()
    }

    /// Of a spec function on one line, which has no line inside it at which more is known.
    pub fn definition(&self) -> Option<Ground> {
        let Wording { function, sources, .. } = self.wording;
        let body = function.code()?;
        let text = self.wording.source(body.site);
        let value = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(&text).trim();
        let value = match value.contains(';') {
            true => text.clone(),
            false if value.contains(' ') => format!("({value})"),
            false => value.into(),
        };
        let params = function.params.iter().map(|param| function.local(param.local).name.unwrap_or_default().as_str());
        let text = format!("{}({}) == {value}", function.name, Vec::from_iter(params).join(", "));
        Some(Ground { line: Some(sources.line(self.span)), text, source: "definition".into() })
    }

    /// Whether the line is inside a loop that starts on the line with this number.
    pub fn is_in_loop_at(&self, number: u32) -> bool {
        let Wording { function, sources, .. } = self.wording;
        let mut loops = function.loops().map(|(node, _)| function.span(node.site));
        loops.any(|span| sources.line(span) == number && span.start <= self.span.end && self.span.start < span.end)
    }

    /// Whether a run that is here can meet the goal before it returns, or ends this turn of each loop around it.
    pub fn leads_to(&self, goal: Obligation) -> bool {
        let function = self.wording.function;
        let (here, there) = (self.span.start, function.span(goal.site));
        let span = |node: &Expr| function.span(node.site);
        let is_around = |node: &Expr| span(node).start < here && here < span(node).end;
        if function.ensures.iter().any(|clause| function.span(clause.site).covers(there)) {
            return true;
        }
        let is_cut_off = |node: &Expr| match &node.kind {
            ExprKind::If(_, then, otherwise) => {
                is_around(then) && span(otherwise).covers(there) && span(then).end <= span(otherwise).start
            }
            ExprKind::Block(statements) => {
                let returns = statements.last().is_some_and(|last| matches!(last.kind, ExprKind::Return(_)));
                returns && is_around(node) && !span(node).covers(there)
            }
            _ => false,
        };
        let ends_a_turn = function
            .loops()
            .any(|(node, looped)| is_around(node) && span(node).covers(there) && !span(&looped.body).covers(there));
        let is_ahead = here <= there.start || ends_a_turn && goal.kind != GoalKind::InvariantEntry;
        is_ahead && self.target != Target::Exit && !function.code_nodes().any(is_cut_off)
    }
}

fn target(wording: Wording, line: Span) -> Target {
    let function = wording.function;
    let span = |node: &Expr| function.span(node.site);
    let touches = |span: Span| span.file == line.file && span.start <= line.end && line.start < span.end;
    let Some(body) = function.code().filter(|body| touches(span(body))) else {
        let is_promise = function.ensures.iter().any(|clause| touches(function.span(clause.site)));
        let is_demand = function.requires.iter().any(|clause| touches(function.span(clause.site)));
        return if is_promise && !is_demand { Target::Exit } else { Target::Entry };
    };
    let mut heads = function
        .loops()
        .filter(|(node, looped)| span(node).start < line.start && line.start <= span(&looped.body).start);
    if let Some((_, looped)) = heads.next() {
        return Target::Before(looped.condition.site);
    }
    let is_named = |node: &Expr| node.as_local().is_some_and(|local| function.local(local).name.is_some());
    let starts_here =
        |node: &&Expr| (node.written || is_named(node)) && (line.start..line.end).contains(&span(node).start);
    if let Some(first) = body.descendants().filter(starts_here).min_by_key(|node| span(node).start) {
        return Target::Before(first.site);
    }
    // A blank line, a comment or a closing bracket.
    let blocks = body.descendants().filter_map(|node| match &node.kind {
        ExprKind::Block(statements) if node.written && touches(span(node)) => Some((node, statements)),
        _ => None,
    });
    blocks.last().map_or(Target::Entry, |(block, statements)| {
        let next = statements.iter().find(|statement| line.start <= span(statement).start);
        next.map_or(Target::End(block.site), |next| Target::Before(next.site))
    })
}
