//! Opens a false clause, through the spec functions that it calls, down to the part that makes it false.
//! Only a run that asks for causes pays for this.

use super::Value;
use super::machine::{Flow, Frame, Machine, Stop};
use super::quantify::is_comparison;
use crate::ir::{BinaryOp, Expr, ExprKind, Function, Instance, Local, Name, Prim, Quantifier, Site, Type};

/// In calls of spec functions.
const MAX_DEPTH: usize = 1000;

/// The part of one clause, or of one spec function's body, that decides it. If it is a call, the next cause is inside.
#[derive(Clone, Debug)]
pub struct Cause {
    pub function: Name,
    pub types: Vec<Type>,
    pub site: Site,
    /// None where it faults, which makes the call undefined.
    pub truth: Option<bool>,
    /// The value that decides each quantifier around it, outermost first.
    pub witnesses: Vec<(Local, Value)>,
    /// The named variables that it reads.
    pub variables: Vec<(Local, Value)>,
    /// The indexes and the bounds of slices in it.
    pub positions: Vec<(Site, Value)>,
    /// The operands of its comparisons.
    pub operands: Vec<(Site, Value)>,
}

impl Machine<'_> {
    /// For a clause that is false in `frame`, and is about to be raised.
    #[cold]
    pub(super) fn note_false_clause(&mut self, clause: &Expr, frame: &Frame) {
        self.note_causes(|machine, causes| machine.open(clause, false, &frame.in_spec_mode(), causes));
    }

    /// Likewise for the invariant of a type.
    #[cold]
    pub(super) fn note_false_invariant(&mut self, invariant: &Instance, value: &Value) {
        self.note_causes(|machine, causes| {
            let base = machine.stack.len();
            machine.stack.push(value.clone());
            machine.open_call(invariant, base, causes)
        });
    }

    fn note_causes(&mut self, open: impl FnOnce(&mut Self, &mut Vec<Cause>) -> Flow<()>) {
        if self.causes.take().is_some() {
            let (mut causes, doubt, height) = (Vec::new(), self.doubt, self.stack.len());
            // If the fuel does not last, the causes found so far are still true.
            let _ = open(self, &mut causes);
            self.stack.truncate(height);
            (self.causes, self.doubt) = (Some(causes), doubt);
        }
    }

    /// `expr` is known to come out as `truth`.
    fn open(&mut self, mut expr: &Expr, mut truth: bool, frame: &Frame, causes: &mut Vec<Cause>) -> Flow<()> {
        let (mut witnesses, mut last_test) = (Vec::new(), None);
        loop {
            expr = match &expr.kind {
                ExprKind::Not(inner) => {
                    truth = !truth;
                    inner
                }
                ExprKind::Quantify { quantifier, variable, body, .. }
                    if quantifier.gives_a_truth() && truth == (*quantifier == Quantifier::Exists) =>
                {
                    self.test(expr, frame)?;
                    witnesses.push((*variable, self.stack[frame.slot(*variable)].clone()));
                    body
                }
                ExprKind::Block(statements) if let Some((last, earlier)) = statements.split_last() => {
                    self.first_to_return(earlier, frame)?.unwrap_or(last)
                }
                ExprKind::Return(value) => value,
                ExprKind::If(test, then, otherwise) => {
                    let passes = self.test(test, frame)?;
                    last_test = Some((&**test, passes));
                    if passes { then } else { otherwise }
                }
                // A literal is explained by the test that led to it. A pattern's test has no parts that were written.
                ExprKind::Bool(_) if let Some((test, passes)) = last_test.take() => {
                    (expr, truth) = (test, passes);
                    if !test.written {
                        break;
                    }
                    test
                }
                ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right)
                    if truth == (*op == BinaryOp::Or) =>
                {
                    if self.test(left, frame)? == truth {
                        left
                    } else {
                        right
                    }
                }
                ExprKind::Binary(BinaryOp::Implies, _, right) if !truth => right,
                // Both sides are false, and the left is nearly always a guard.
                ExprKind::Binary(BinaryOp::Or, _, right) if self.has_more_inside(right) => right,
                ExprKind::Binary(BinaryOp::Eq | BinaryOp::Ne, left, right)
                    if left.ty == Type::Bool
                        && let Some(side) = [right, left].into_iter().find(|side| self.has_more_inside(side)) =>
                {
                    truth = self.test(side, frame)?;
                    side
                }
                _ => break,
            }
        }
        let cause = self.cause(expr, Some(truth), frame);
        causes.push(Cause { witnesses, ..cause });
        match &expr.kind {
            ExprKind::Call(call) if self.can_open(self.callee(call.callee)) && causes.len() < MAX_DEPTH => {
                let base = self.stack.len();
                self.pass(call, frame)?;
                self.open_call(&frame.callee(call), base, causes)
            }
            _ => Ok(()),
        }
    }

    /// The arguments start at `base`, at the top of the stack.
    fn open_call(&mut self, instance: &Instance, base: usize, causes: &mut Vec<Cause>) -> Flow<()> {
        let function = self.callee(instance.name);
        let Some(body) = function.code().filter(|_| !self.has_negative_natural(function, base)) else { return Ok(()) };
        let frame = self.open_frame(function, base, instance, |_| true);
        let value = match self.eval(body, &frame) {
            Err(Stop::Return) => self.returned.take(),
            Err(Stop::Fault) => {
                let own = self.fault.take().filter(|fault| fault.function == function.name);
                let node = own.and_then(|fault| function.find(fault.obligation.site));
                causes.extend(node.map(|node| self.cause(node, None, &frame)));
                return Ok(());
            }
            value => value?,
        };
        self.nested(|machine| machine.open(body, value == Value::Bool(true), &frame, causes))
    }

    fn first_to_return<'e>(&mut self, statements: &'e [Expr], frame: &Frame) -> Flow<Option<&'e Expr>> {
        for statement in statements {
            match self.eval(statement, frame) {
                Err(Stop::Return) => return Ok(Some(statement)),
                value => _ = value?,
            }
        }
        Ok(None)
    }

    fn can_open(&self, function: &Function) -> bool {
        function.is_spec() && *function.result_type() == Type::Bool && !self.is_subject(function)
    }

    fn has_more_inside(&self, expr: &Expr) -> bool {
        expr.descendants().any(|node| match &node.kind {
            ExprKind::Call(call) => self.can_open(self.callee(call.callee)),
            kind => matches!(kind, ExprKind::Quantify { .. }),
        })
    }

    fn cause(&mut self, expr: &Expr, truth: Option<bool>, frame: &Frame) -> Cause {
        let (variables, _) = self.variables(expr, &[], frame);
        let (mut positions, mut operands, mut pending) = (Vec::new(), Vec::new(), vec![expr]);
        while let Some(node) = pending.pop() {
            match &node.kind {
                // What is inside these has no one value.
                ExprKind::Quantify { .. } | ExprKind::Count { .. } | ExprKind::Block(_) | ExprKind::If(..) => continue,
                ExprKind::Prim(Prim::Index | Prim::Slice, parts) => positions.extend(&parts[1..]),
                ExprKind::Prim(Prim::Float(_) | Prim::Contains | Prim::HasKey | Prim::Permutation, parts)
                    if node.ty == Type::Bool =>
                {
                    operands.extend(parts)
                }
                ExprKind::Binary(op, left, right) if is_comparison(*op) => operands.extend([&**left, &**right]),
                _ => {}
            }
            let first_child = pending.len();
            node.each_child(&mut |child| pending.push(child));
            pending[first_child..].reverse();
        }
        let mut values = |nodes: Vec<&Expr>| -> Vec<(Site, Value)> {
            nodes.into_iter().filter_map(|node| Some((node.site, self.eval(node, frame).ok()?))).collect()
        };
        Cause {
            function: frame.function.name,
            types: frame.types.to_vec(),
            site: expr.site,
            truth,
            witnesses: Vec::new(),
            variables,
            positions: values(positions),
            operands: values(operands),
        }
    }
}
