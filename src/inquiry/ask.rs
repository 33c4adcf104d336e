//! A fact to be tried at one point of a function, as a variant in which it is an assertion.

use super::LocalContext;
use super::probe::precede;
use crate::diagnostic::Span;
use crate::formula::{node, truth};
use crate::ir::{Clause, Expr, ExprKind, Function, GoalKind, Local, Obligation, Site, Type};
use crate::report::wording::Wording;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProgramPoint {
    /// Each time that the node at this site is about to run.
    Before(Site),
    /// Each time that the loop at this site is about to test its condition.
    Head(Site),
    Exit,
}

impl ProgramPoint {
    /// Where a goal has to hold. None for one in the precondition.
    pub fn of(function: &Function, goal: Obligation) -> Option<ProgramPoint> {
        let span = function.span(goal.site);
        let holds = |site: Site| function.span(site).covers(span);
        if function.ensures.iter().any(|clause| holds(clause.site)) {
            return Some(ProgramPoint::Exit);
        }
        // Parents come first, and nothing can be asserted inside a clause.
        let mut innermost = None;
        for node in function.code()?.descendants().filter(|node| holds(node.site)) {
            match &node.kind {
                ExprKind::Loop(looped)
                    if !(holds(looped.body.site) || looped.condition.written && holds(looped.condition.site)) =>
                {
                    let is_entry = goal.kind == GoalKind::InvariantEntry;
                    return Some(if is_entry {
                        ProgramPoint::Before(node.site)
                    } else {
                        ProgramPoint::Head(node.site)
                    });
                }
                ExprKind::Assert { by, .. } if by.as_ref().is_none_or(|by| !holds(by.site)) => {
                    return Some(ProgramPoint::Before(node.site));
                }
                ExprKind::Ghost(_) => return Some(ProgramPoint::Before(node.site)),
                _ if node.site == goal.site => return Some(ProgramPoint::Before(node.site)),
                _ => innermost = Some(ProgramPoint::Before(node.site)),
            }
        }
        innermost
    }

    /// Before the first statement that starts in `line`.
    pub fn at_line(function: &Function, line: Span) -> Option<ProgramPoint> {
        let blocks = function.code()?.descendants().filter(|node| node.written);
        let statements = blocks.flat_map(|node| if let ExprKind::Block(parts) = &node.kind { &parts[..] } else { &[] });
        let on_line = statements.filter(|node| line.range().contains(&(function.span(node.site).start as usize)));
        on_line.min_by_key(|node| function.span(node.site).start).map(|node| ProgramPoint::Before(node.site))
    }

    /// Whether a run can pass `site` and come here afterwards.
    pub fn may_follow(self, function: &Function, site: Site) -> bool {
        let (ProgramPoint::Before(own) | ProgramPoint::Head(own)) = self else { return true };
        let (here, there) = (function.span(own).start, function.span(site).start);
        let mut around = function.loops().filter(|(node, _)| self != ProgramPoint::Before(node.site));
        there < here
            || around.any(|(node, _)| function.span(node.site).start <= here && there < function.span(node.site).end)
    }

    /// The locals that a fact may name then.
    pub fn scope(self, wording: Wording) -> Vec<Local> {
        match self {
            ProgramPoint::Before(site) | ProgramPoint::Head(site) => LocalContext::at(wording, Some(site)).variables,
            ProgramPoint::Exit => [LocalContext::at(wording, None).variables, vec![wording.function.result]].concat(),
        }
    }
}

/// `function` has the sites and the locals of `clauses` after its own.
pub struct Question {
    pub function: Function,
    pub clauses: Vec<Clause>,
    pub point: ProgramPoint,
}

impl Question {
    /// With the function's invariants, assertions and postconditions at `sites` left out.
    pub fn without(&self, sites: &[Site]) -> Question {
        let (mut function, is_kept) = (self.function.clone(), |clause: &Clause| !sites.contains(&clause.site));
        function.ensures.retain(is_kept);
        function.rewrite_code(|node| {
            if let ExprKind::Loop(looped) = &mut node.kind {
                looped.invariants.retain(is_kept);
            } else if let ExprKind::Assert { clauses, .. } = &mut node.kind {
                clauses.retain(is_kept);
            }
        });
        Question { function, clauses: self.clauses.clone(), point: self.point }
    }

    /// Whether `false` holds at the same point.
    pub fn absurd(&self) -> Question {
        let never = Clause { expr: Expr { site: self.clauses[0].site, ..truth(false) }, ..self.clauses[0].clone() };
        Question { function: self.function.clone(), clauses: vec![never], point: self.point }
    }

    pub fn asserted(&self) -> Function {
        let (mut variant, clauses) = (self.function.clone(), || self.clauses.clone());
        let assertion = || node(ExprKind::Assert { clauses: clauses(), by: None }, Type::unit());
        match self.point {
            ProgramPoint::Before(site) => variant.rewrite_at(site, |node| precede(node, assertion())),
            ProgramPoint::Head(site) => variant.rewrite_at(site, |node| {
                if let ExprKind::Loop(looped) = &mut node.kind {
                    precede(&mut looped.condition, assertion());
                }
            }),
            // First, so that it leans on no postcondition.
            ProgramPoint::Exit => _ = variant.ensures.splice(..0, clauses()),
        }
        variant
    }

    /// At a loop's head, a fact that does not follow may still carry itself from turn to turn.
    pub fn as_invariant(&self) -> Option<Function> {
        let ProgramPoint::Head(site) = self.point else { return None };
        let mut variant = self.function.clone();
        variant
            .rewrite_loops(|at, looped| looped.invariants.extend(self.clauses.iter().filter(|_| at == site).cloned()));
        Some(variant)
    }
}
