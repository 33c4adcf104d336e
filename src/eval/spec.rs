//! Calls of spec functions, which are total: where one is undefined it runs as zero.
//! A recursion in tail position, or under a sum, runs as a loop, so the usual ones need no stack.

use dashu_int::IBig;

use super::machine::{Flow, Frame, Machine, Stop};
use super::{Inconclusive, Value};
use crate::ir::{BinaryOp, Call, Evidence, Expr, ExprKind, Function, GoalKind, Instance, Type};

/// How one level of a spec function's recursion ends.
enum Level<'e> {
    Done(Value),
    /// Its value is that of this call to itself, plus the expression if there is one.
    Again(&'e Call, Option<&'e Expr>),
}

fn own_call<'e>(expr: &'e Expr, function: &Function) -> Option<&'e Call> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let same_types = (0..).zip(&call.type_args).all(|(position, ty)| *ty == Type::Param(position));
    let same_impls = (0..).zip(&call.evidence).all(|(position, each)| *each == Evidence::Bound(position));
    (call.callee == function.name && same_types && same_impls).then_some(call)
}

impl Machine<'_> {
    /// Runs `function` on the arguments that start at `base`, at the top of the stack.
    pub(super) fn run_spec(&mut self, function: &Function, base: usize, instance: &Instance) -> Flow<Value> {
        let Instance { type_args: types, evidence, .. } = instance;
        let Some(body) = function.code() else {
            return match self.program.resolve(function.name, types, evidence) {
                Some(own) => self.nested(|machine| machine.run_spec(machine.callee(own.name), base, &own)),
                None => Err(self.halt(Inconclusive::NoBody(function.name))),
            };
        };
        let frame = Frame {
            function,
            base,
            types,
            evidence,
            spec_mode: true,
            annotated: false,
            measure: None,
            effects_before: 0,
        };
        let mut sum = IBig::ZERO;
        let last = loop {
            if self.has_negative_natural(function, base) {
                break self.undefined(function, types);
            }
            self.stack.resize(frame.first_values().end, Value::UNIT);
            let level = self.level(body, &frame).and_then(|level| match level {
                Level::Done(value) => Ok(Some(value)),
                Level::Again(call, addend) => self.descend(call, addend, &mut sum, &frame).map(|()| None),
            });
            match level {
                Ok(None) => {}
                Ok(Some(value)) => break value,
                Err(Stop::Return) => break self.returned.take(),
                Err(Stop::Fault) if self.forgives_fault(function) => break self.undefined(function, types),
                Err(stop) => return Err(stop),
            }
        };
        Ok(if let Value::Int(last) = last { Value::Int(last + sum) } else { last })
    }

    fn level<'e>(&mut self, mut expr: &'e Expr, frame: &Frame) -> Flow<Level<'e>> {
        loop {
            self.charge(1)?;
            expr = match &expr.kind {
                ExprKind::If(condition, then, otherwise) => match self.test(condition, frame)? {
                    true => then,
                    false => otherwise,
                },
                ExprKind::Block(statements) if let Some((last, earlier)) = statements.split_last() => {
                    self.perform_all(earlier, frame)?;
                    last
                }
                ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => match self.test(left, frame)? {
                    left if left == (*op == BinaryOp::Or) => return Ok(Level::Done(Value::Bool(left))),
                    _ => right,
                },
                ExprKind::Binary(BinaryOp::Add, addend, rest) | ExprKind::Binary(BinaryOp::Add, rest, addend)
                    if let Some(call) = own_call(rest, frame.function) =>
                {
                    return Ok(Level::Again(call, Some(addend)));
                }
                _ if let Some(call) = own_call(expr, frame.function) => return Ok(Level::Again(call, None)),
                _ => return self.eval(expr, frame).map(Level::Done),
            }
        }
    }

    /// Turns the frame into that of `call`. The addend counts only once this level is known to be defined.
    #[inline(never)]
    fn descend(&mut self, call: &Call, addend: Option<&Expr>, sum: &mut IBig, frame: &Frame) -> Flow<()> {
        let addend = addend.map(|addend| self.integer(addend, frame)).transpose()?;
        let arguments = self.stack.len();
        self.pass(call, frame)?;
        for (from, to) in (arguments..).zip(frame.parameters()) {
            self.stack.swap(from, to);
        }
        if let Some(addend) = addend {
            *sum += addend;
        }
        Ok(())
    }

    pub(super) fn has_negative_natural(&self, function: &Function, base: usize) -> bool {
        (function.locals.iter().zip(&self.stack[base..base + function.params.len()])).any(|(local, argument)| {
            matches!(local.ty, Type::Natural) && argument.as_int().is_some_and(|argument| *argument < IBig::ZERO)
        })
    }

    /// Whether the pending fault only makes this spec function's call undefined; if so, forgets it.
    pub(super) fn forgives_fault(&mut self, function: &Function) -> bool {
        (self.fault.take_if(|fault| fault.function == function.name && fault.obligation.kind != GoalKind::Termination))
            .is_some()
    }

    #[cold]
    pub(super) fn undefined(&self, function: &Function, types: &[Type]) -> Value {
        Value::zero(self.program, &function.result_type().substitute(types))
    }
}
