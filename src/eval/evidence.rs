//! Raising a fault, with the values that a message about it needs.

use super::machine::{Flow, Frame, Machine, Stop};
use super::quantify::is_comparison;
use super::{Evidence, Fault, Inconclusive, Value};
use crate::ir::{BinaryOp, Clause, Expr, ExprKind, GoalKind, Local, Quantifier, Site};

/// The way from a false clause down to the part of it that is false.
#[derive(Default)]
struct Trail {
    indexes: Vec<(Local, Value)>,
    sides: Vec<(Site, Value)>,
    /// The clause's own variables that still have the values at which it failed.
    bound: Vec<Local>,
}

impl Machine<'_> {
    /// Stops the run, recording the variables that `reads` reads.
    #[cold]
    pub(super) fn raise(
        &mut self,
        kind: GoalKind,
        site: Site,
        evidence: Evidence,
        reads: Option<&Expr>,
        frame: &Frame,
    ) -> Stop {
        if self.doubt {
            return self.halt(Inconclusive::Incomplete);
        }
        // The library's spec functions are unspecified in the same places, when Rust calls them.
        let judge = if frame.function.is_spec() && !frame.function.is_rust() { self.subject } else { frame.function };
        let is_of_code = |callee| self.program.get(callee).is_some_and(|it| it.kind != crate::ir::FunctionKind::Lemma);
        let is_outside = judge.is_rust() && matches!(kind, GoalKind::Precondition { callee, .. } if is_of_code(callee));
        if frame.spec_mode && (judge.leaves_unspecified(kind) || is_outside) {
            return self.halt(Inconclusive::Unspecified);
        }
        let mut fault = Fault {
            obligation: frame.function.obligation(kind, site),
            function: frame.function.name,
            evidence,
            locals: Vec::new(),
            old: Vec::new(),
            recursive_call: None,
        };
        if let Some(reads) = reads {
            (fault.locals, fault.old) = self.variables(reads, &[], frame);
        }
        self.fault = Some(Box::new(fault));
        Stop::Fault
    }

    /// For a clause that has just been evaluated to false.
    #[cold]
    pub(super) fn raise_clause(&mut self, kind: GoalKind, clause: &Clause, frame: &Frame) -> Stop {
        let (mut trail, doubt) = (Trail::default(), self.doubt);
        // The fault stands even if the fuel does not last for its explanation.
        let _ = self.follow(&clause.expr, &mut trail, &frame.in_spec_mode());
        self.doubt = doubt;
        let variables = self.variables(&clause.expr, &trail.bound, frame);
        self.note_false_clause(&clause.expr, frame);
        let evidence = Evidence::Clause { indexes: trail.indexes, sides: trail.sides };
        let stop = self.raise(kind, clause.site, evidence, None, frame);
        if let Some(fault) = &mut self.fault {
            (fault.locals, fault.old) = variables;
        }
        stop
    }

    fn follow(&mut self, mut expr: &Expr, trail: &mut Trail, frame: &Frame) -> Flow<()> {
        loop {
            expr = match &expr.kind {
                ExprKind::Quantify { quantifier: Quantifier::Forall, variable, body, .. } => {
                    trail.indexes.push((*variable, self.stack[frame.slot(*variable)].clone()));
                    trail.bound.push(*variable);
                    body
                }
                ExprKind::Block(statements) if let Some(last) = statements.last() => {
                    trail.bound.extend(statements.iter().filter_map(bound_by));
                    last
                }
                ExprKind::If(condition, then, otherwise) => match self.test(condition, frame)? {
                    true => then,
                    false => otherwise,
                },
                ExprKind::Binary(BinaryOp::And, left, right) => match self.test(left, frame)? {
                    true => right,
                    false => left,
                },
                ExprKind::Binary(BinaryOp::Implies, _, right) => right,
                ExprKind::Binary(op, left, right) if is_comparison(*op) => {
                    trail.sides = vec![(left.site, self.eval(left, frame)?), (right.site, self.eval(right, frame)?)];
                    return Ok(());
                }
                ExprKind::Prim(crate::ir::Prim::Float(_), sides) => {
                    trail.sides =
                        sides.iter().map(|side| Ok((side.site, self.eval(side, frame)?))).collect::<Flow<_>>()?;
                    return Ok(());
                }
                _ => return Ok(()),
            }
        }
    }

    /// The present and the first values that `expr` reads, but for its own variables that are not `still_bound`.
    pub(super) fn variables(&self, expr: &Expr, still_bound: &[Local], frame: &Frame) -> (Variables, Variables) {
        let own: Vec<Local> = expr.descendants().filter_map(bound_by).filter(|l| !still_bound.contains(l)).collect();
        let (mut locals, mut old) = (Variables::new(), Variables::new());
        for node in expr.descendants() {
            let (list, local, value) = match node.kind {
                ExprKind::Local(local) => (&mut locals, local, &self.stack[frame.slot(local)]),
                ExprKind::Old(local) => (&mut old, local, self.first_value(local, frame)),
                _ => continue,
            };
            let is_named = frame.function.local(local).name.is_some() || local == frame.function.result;
            if is_named && !own.contains(&local) && list.iter().all(|(listed, _)| *listed != local) {
                list.push((local, value.clone()));
            }
        }
        (locals, old)
    }
}

type Variables = Vec<(Local, Value)>;

fn bound_by(expr: &Expr) -> Option<Local> {
    match expr.kind {
        ExprKind::Let(local, _)
        | ExprKind::Quantify { variable: local, .. }
        | ExprKind::Count { element: local, .. } => Some(local),
        _ => None,
    }
}
