//! What each expression means. The rarer forms are kept out of line, so that a deep recursion has small frames.

use super::machine::{Flow, Frame, Machine, Stop};
use super::{Evidence, Inconclusive, Value};
use crate::ir::{BinaryOp, Clause, Expr, ExprKind, GoalKind, Local, Quantifier, Type};

impl Machine<'_> {
    pub(crate) fn eval(&mut self, expr: &Expr, frame: &Frame) -> Flow<Value> {
        if self.stack_is_low() {
            return self.on_new_segment(|machine| machine.eval(expr, frame));
        }
        self.charge(1)?;
        match &expr.kind {
            ExprKind::Bool(value) => Ok(Value::Bool(*value)),
            ExprKind::Int(value) => Ok(Value::Int(value.clone())),
            ExprKind::Text(bytes) => self.text(bytes),
            ExprKind::Local(local) => Ok(self.stack[frame.slot(*local)].clone()),
            ExprKind::Old(local) => Ok(self.first_value(*local, frame).clone()),
            ExprKind::Not(operand) => Ok(Value::Bool(!self.test(operand, frame)?)),
            ExprKind::Negate(operand) => self.negate(expr, operand, frame),
            ExprKind::Cast(operand, ty) => self.cast(operand, *ty, frame),
            ExprKind::Binary(op, left, right) => self.binary(expr, *op, left, right, frame),
            ExprKind::Prim(prim, operands) => self.prim(expr, *prim, operands, frame),
            ExprKind::Construct(variant, fields) => self.construct(expr, *variant, fields, frame),
            ExprKind::Is(of, variant) => self.is(of, *variant, frame),
            ExprKind::Field { of, field, variant } => self.field(of, *variant, *field, frame),
            ExprKind::If(condition, then, otherwise) => {
                let branch = if self.test(condition, frame)? { then } else { otherwise };
                self.eval(branch, frame)
            }
            ExprKind::Block(statements) => self.block(statements, frame),
            ExprKind::Let(local, value) => self.bind(*local, value, frame),
            ExprKind::Assign(place, value) => self.assign(expr, place, value, frame),
            ExprKind::Mutate(place, prim, operands) => self.mutate(expr, place, *prim, operands, frame),
            ExprKind::Call(call) => self.call(expr, call, frame),
            ExprKind::Transition(place, step) => self.transition(expr, place, step, frame),
            ExprKind::Start(body) => self.start(expr, body, frame),
            ExprKind::Loop(looped) => self.run_loop(expr, looped, frame),
            ExprKind::Break => Err(Stop::Break),
            ExprKind::Continue => Err(Stop::Continue),
            ExprKind::Return(value) => self.leave(value, frame),
            ExprKind::Assert { clauses, by } => self.assert(clauses, by.as_deref(), frame),
            ExprKind::Assume(fact) => self.assume(fact, frame),
            ExprKind::Ghost(statement) => self.ghost(statement, frame),
            ExprKind::Reveal(_) => Ok(Value::UNIT),
            ExprKind::Quantify { quantifier: Quantifier::Choose, variable, body, .. } => {
                self.choose(*variable, body, frame)
            }
            ExprKind::Quantify { quantifier: Quantifier::Closure, variable, body, .. } => {
                self.make_closure(expr, *variable, body, frame)
            }
            ExprKind::Quantify { quantifier, variable, domain, body } => {
                self.quantify(*quantifier, *variable, domain, body, frame)
            }
            ExprKind::Count { sequence, element, predicate } => self.count(sequence, *element, predicate, frame),
            ExprKind::Conform(operand) => self.conform(expr, operand, false, frame),
            ExprKind::Arbitrary | ExprKind::Hole { .. } => Err(self.hole(frame)),
        }
    }

    pub(crate) fn first_value(&self, local: Local, frame: &Frame) -> &Value {
        &self.stack[frame.first_values().start + local.index()]
    }

    pub(crate) fn each(&mut self, operands: &[Expr], frame: &Frame) -> Flow<Vec<Value>> {
        let mut values = Vec::with_capacity(operands.len());
        for operand in operands {
            values.push(self.eval(operand, frame)?);
        }
        Ok(values)
    }

    #[cold]
    fn hole(&mut self, frame: &Frame) -> Stop {
        self.halt(Inconclusive::Hole(frame.function.name))
    }

    #[inline(never)]
    fn text(&mut self, bytes: &[u8]) -> Flow<Value> {
        self.charge(bytes.len())?;
        Ok(Value::text(bytes))
    }

    #[inline(never)]
    fn binary(&mut self, expr: &Expr, op: BinaryOp, left: &Expr, right: &Expr, frame: &Frame) -> Flow<Value> {
        let (deciding_left, answer) = match op {
            BinaryOp::And => (false, false),
            BinaryOp::Or => (true, true),
            BinaryOp::Implies => (false, true),
            _ => {
                let (ty, left, right) = (&left.ty, self.eval(left, frame)?, self.eval(right, frame)?);
                if self.closures.are_in_use && !ty.is_integer() {
                    self.doubt_difference(&ty.substitute(frame.types), &left, &right);
                }
                return self.operate(expr, op, left, right, frame);
            }
        };
        Ok(Value::Bool(if self.test(left, frame)? == deciding_left { answer } else { self.test(right, frame)? }))
    }

    #[inline(never)]
    fn construct(&mut self, expr: &Expr, variant: u32, fields: &[Expr], frame: &Frame) -> Flow<Value> {
        if expr.makes_ghost() && !frame.spec_mode {
            return self.make_ghost(expr, &fields[0], frame);
        }
        let value = Value::data(variant, self.each(fields, frame)?);
        self.check_invariants(&value, &expr.ty, expr.site, frame)?;
        Ok(value)
    }

    #[inline(never)]
    fn is(&mut self, of: &Expr, variant: u32, frame: &Frame) -> Flow<Value> {
        match self.eval(of, frame)? {
            Value::Data(actual, _) => Ok(Value::Bool(actual == variant)),
            _ => Err(self.ill_typed()),
        }
    }

    #[inline(never)]
    fn field(&mut self, of: &Expr, variant: u32, field: u32, frame: &Frame) -> Flow<Value> {
        let whole = self.eval(of, frame)?;
        if matches!(whole, Value::Data(own, _) if own != variant) {
            return Err(self.halt(Inconclusive::Unspecified));
        }
        whole.parts().get(field as usize).cloned().ok_or_else(|| self.ill_typed())
    }

    #[inline(never)]
    fn block(&mut self, statements: &[Expr], frame: &Frame) -> Flow<Value> {
        let Some((last, earlier)) = statements.split_last() else { return Ok(Value::UNIT) };
        let value = self.perform_all(earlier, frame).and_then(|()| self.eval(last, frame));
        // A dead local would keep sharing its storage. A clause's locals stay, to explain its failure.
        if !frame.spec_mode {
            for statement in earlier {
                if let ExprKind::Let(local, _) = statement.kind {
                    self.stack[frame.slot(local)] = Value::UNIT;
                }
            }
        }
        value
    }

    pub(crate) fn perform_all(&mut self, statements: &[Expr], frame: &Frame) -> Flow<()> {
        for statement in statements {
            self.eval(statement, frame)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn bind(&mut self, local: Local, value: &Expr, frame: &Frame) -> Flow<Value> {
        self.stack[frame.slot(local)] = self.eval(value, frame)?;
        Ok(Value::UNIT)
    }

    #[inline(never)]
    fn leave(&mut self, value: &Expr, frame: &Frame) -> Flow<Value> {
        self.returned = self.eval(value, frame)?;
        Err(Stop::Return)
    }

    #[inline(never)]
    fn assert(&mut self, clauses: &[Clause], by: Option<&Expr>, frame: &Frame) -> Flow<Value> {
        if clauses.first().is_some_and(|first| frame.function.ends_a_lapse(first)) {
            // A type's invariant is no annotation: every run checks it.
            for (site, call) in clauses.iter().filter_map(|clause| Some((clause.site, clause.expr.as_call()?))) {
                for lapsed in call.values() {
                    let value = self.eval(lapsed, frame)?;
                    self.check_invariant(call.callee, (&value, &lapsed.ty), site, frame)?;
                }
            }
        } else if frame.annotated {
            if let Some(by) = by {
                self.eval(by, &frame.in_spec_mode())?;
            }
            self.check_clauses(clauses, GoalKind::Assertion, frame)?;
        } else if self.settings.annotations && frame.function.name.is_function_value() {
            // The type of a closure's parameter is a goal of whoever passed it.
            let kind = |clause: &Clause| frame.function.obligation(GoalKind::Assertion, clause.site).kind;
            if clauses.iter().all(|clause| matches!(kind(clause), GoalKind::Refinement { .. })) {
                self.check_clauses(clauses, GoalKind::Assertion, frame)?;
            }
        }
        Ok(Value::UNIT)
    }

    pub(crate) fn check_clauses(&mut self, clauses: &[Clause], kind: GoalKind, frame: &Frame) -> Flow<()> {
        for clause in clauses {
            let truth = self.truth(&clause.expr, frame)?;
            if self.refutes(truth) {
                return Err(self.raise_clause(kind, clause, frame));
            }
        }
        Ok(())
    }

    fn runs_ghosts(&mut self, frame: &Frame) -> bool {
        let function = frame.function;
        frame.annotated
            || frame.spec_mode
            || self.subject_assumes && self.is_subject(function)
            || *self.makes_ghosts.entry(function.name).or_insert_with(|| function.makes_ghosts())
    }

    #[inline(never)]
    fn make_ghost(&mut self, expr: &Expr, content: &Expr, frame: &Frame) -> Flow<Value> {
        let (value, ty) = (self.eval(content, &frame.in_spec_mode())?, expr.ty.arguments()[0].substitute(frame.types));
        if frame.annotated && !frame.function.is_rust() {
            let truth = self.decide(|machine| machine.is_valid(&value, &ty))?;
            if self.refutes(truth) {
                return Err(self.raise(
                    GoalKind::Conforms,
                    expr.site,
                    Evidence::Invalid(value, ty),
                    Some(content),
                    frame,
                ));
            }
        }
        Ok(Value::data(0, vec![value]))
    }

    #[inline(never)]
    fn assume(&mut self, fact: &Expr, frame: &Frame) -> Flow<Value> {
        if self.runs_ghosts(frame) {
            let truth = self.truth(fact, frame)?;
            if !self.relies_on(truth)? {
                return Err(self.halt(Inconclusive::Assumption));
            }
        }
        Ok(Value::UNIT)
    }

    #[inline(never)]
    fn ghost(&mut self, statement: &Expr, frame: &Frame) -> Flow<Value> {
        if self.runs_ghosts(frame) && (!frame.function.is_spec() || self.is_subject(frame.function)) {
            self.eval(statement, &frame.in_spec_mode())?;
        }
        Ok(Value::UNIT)
    }

    /// A lemma may hold past its parameters' ranges, so only a negative for a natural is sure to be wrong for one.
    #[inline(never)]
    pub(crate) fn conform(&mut self, expr: &Expr, operand: &Expr, is_for_lemma: bool, frame: &Frame) -> Flow<Value> {
        let value = self.eval(operand, frame)?;
        let ty = expr.ty.substitute(frame.types);
        let asked = match ty {
            _ if !is_for_lemma || ty == Type::Natural => &ty,
            Type::Int(int) if !int.signed => &Type::Natural,
            _ => return Ok(value),
        };
        let truth = self.decide(|machine| machine.is_valid(&value, asked))?;
        if self.refutes(truth) {
            return Err(self.raise(GoalKind::Conforms, expr.site, Evidence::Invalid(value, ty), Some(expr), frame));
        }
        Ok(value)
    }
}
