//! Calls: passing and lending arguments, the callee's contract, and the measure of a recursion.

use super::loops::has_fallen;
use super::machine::{Flow, Frame, Machine, Stop};
use super::places::Path;
use super::{Evidence, Inconclusive, Value};
use crate::ir::{
    Arg, Body, Call, Expr, ExprKind, Function, FunctionKind, GoalKind, Instance, Intrinsic, Name, Node, Origin, Param,
    Part,
};

/// For code. Spec functions are limited only by the memory for their stack.
const MAX_CALL_DEPTH: u32 = 200_000;

impl<'a> Machine<'a> {
    pub(crate) fn callee(&self, name: Name) -> &'a Function {
        if name == self.subject.name { self.subject } else { self.program.function(name) }
    }

    #[inline(never)]
    pub(crate) fn call(&mut self, expr: &Expr, call: &Call, frame: &Frame) -> Flow<Value> {
        let base = self.stack.len();
        let callee = self.callee(call.callee);
        let result = if callee.is_spec()
            && callee.requires.is_empty()
            && !self.checks_recursion(callee, frame)
            && !self.is_subject(callee)
        {
            (self.pass(call, frame)).and_then(|_| self.run_spec(callee, base, &frame.callee(call)))
        } else {
            self.call_with_contract(expr, call, callee, frame)
        };
        self.stack.truncate(base);
        result
    }

    /// Pushes the arguments, and gives the position and the path of each that is lent.
    #[inline(never)]
    pub(super) fn pass(&mut self, call: &Call, frame: &Frame) -> Flow<Vec<(usize, Path)>> {
        let mut places = Vec::new();
        for arg in &call.args {
            let value = match arg {
                Arg::Value(value) if let ExprKind::Conform(operand) = &value.kind => {
                    let is_for_lemma = self.program.function(call.callee).kind == FunctionKind::Lemma;
                    self.conform(value, operand, is_for_lemma, frame)?
                }
                Arg::Value(value) => self.eval(value, frame)?,
                Arg::Place(place) => {
                    places.push((self.stack.len(), place, self.indexes(place, frame)?));
                    Value::UNIT
                }
            };
            self.stack.push(value);
        }
        let mut lent = Vec::new();
        for (slot, place, indexes) in places {
            lent.push((slot, self.walk(place, &indexes, frame)?));
        }
        for (slot, path) in &lent {
            self.stack[*slot] = self.take(path)?;
        }
        Ok(lent)
    }

    #[inline(never)]
    fn call_with_contract(&mut self, expr: &Expr, call: &Call, callee: &Function, caller: &Frame) -> Flow<Value> {
        let base = self.stack.len();
        let lent = self.pass(call, caller)?;
        let instance = caller.callee(call);
        if callee.is_spec() && self.has_negative_natural(callee, base) {
            return Ok(self.undefined(callee, &instance.type_args));
        }
        if self.call_depth == MAX_CALL_DEPTH {
            return Err(self.halt(Inconclusive::Depth));
        }
        if caller.base == 0 {
            self.oracle.site = expr.site;
        }
        let checks_ensures = self.checks_ensures(callee, caller.function);
        let frame = self.open_frame(callee, base, &instance, |param| checks_ensures && reads_first(callee, param));
        self.admit(expr, &frame, caller)?;
        if callee.kind == FunctionKind::Lemma && callee.result_type().is_unit() {
            return Ok(Value::UNIT);
        }
        self.call_depth += 1;
        let result = self.finish_call(&frame, checks_ensures);
        self.call_depth -= 1;
        if matches!(result, Err(Stop::Fault)) && self.is_subject(caller.function) {
            self.blame_passer(expr.site, caller);
        }
        let result = result.inspect_err(|stop| self.blame_recursive_call(*stop, &frame))?;
        for (slot, path) in &lent {
            let value = self.stack[*slot].take();
            self.put(path, value, expr.site, caller)?;
        }
        Ok(result)
    }

    /// The library is proved. A real run checks a recursion's outermost call only, so as not to go quadratic.
    fn checks_ensures(&self, callee: &Function, caller: &Function) -> bool {
        let is_code = matches!(callee.body, Body::Code(_));
        let is_inner = || self.effects.is_some() && self.program.cycle(caller.name).contains(&callee.name);
        !is_code || (callee.origin == Origin::User || self.is_subject(callee)) && !is_inner()
    }

    /// Whether this is a real run of slag, or of a closure in it. No proof covers their annotations, so the run does.
    pub(super) fn runs_slag(&self, function: &Function) -> bool {
        let is_in_slag = || {
            let users = self.program.graph().dependents(Node::Function(function.name));
            users.iter().any(|(_, dependency)| dependency.part == Part::Run)
        };
        self.effects.is_some()
            && (matches!(function.body, Body::Slag(..)) || function.name.is_function_value() && is_in_slag())
    }

    /// Makes room for the locals of a function whose arguments start at `base`. A `&mut` parameter's first value
    /// is kept only where needed, since keeping it makes the first change a copy.
    pub(crate) fn open_frame<'f>(
        &mut self,
        function: &'f Function,
        base: usize,
        Instance { type_args: types, evidence, .. }: &'f Instance,
        keeps: impl Fn(&Param) -> bool,
    ) -> Frame<'f> {
        let is_subject = self.is_subject(function);
        let annotated = is_subject && self.settings.annotations || self.runs_slag(function);
        let keeps_all = annotated || is_subject && self.effects.is_none();
        self.stack.resize(base + function.locals.len(), Value::UNIT);
        for param in &function.params {
            let kept = keeps_all || !param.passing.is_mutable() || keeps(param);
            self.stack.push(if kept { self.stack[base + param.local.index()].clone() } else { Value::UNIT });
        }
        let spec_mode = matches!(function.kind, FunctionKind::Spec { .. } | FunctionKind::Lemma);
        Frame {
            function,
            base,
            types,
            evidence,
            spec_mode,
            annotated,
            measure: None,
            effects_before: self.effects_done,
        }
    }

    /// The caller's goals: the callee's `req`, and that a recursion gets nearer its end.
    #[inline(never)]
    fn admit(&mut self, expr: &Expr, frame: &Frame, caller: &Frame) -> Flow<()> {
        let callee = frame.function;
        for (position, clause) in (0..).zip(&callee.requires) {
            let truth = self.truth(&clause.expr, frame).inspect_err(|stop| self.blame_recursive_call(*stop, frame))?;
            if self.refutes(truth) {
                // A law speaks only of where its methods are defined.
                if caller.function.is_law() {
                    return Err(self.halt(Inconclusive::Assumption));
                }
                self.note_false_clause(&clause.expr, frame);
                let kind = GoalKind::Precondition { callee: callee.name, clause: position };
                let evidence = Evidence::Arguments(self.stack[frame.parameters()].to_vec());
                return Err(self.raise(kind, expr.site, evidence, expr.places().is_empty().then_some(expr), caller));
            }
        }
        if !self.checks_recursion(callee, caller) {
            return Ok(());
        }
        let evidence = match (caller.measure, &callee.measure) {
            (Some(before), Some(measure)) => {
                let after = self.measure(measure, frame).inspect_err(|stop| self.blame_recursive_call(*stop, frame))?;
                (!has_fallen(before, &after)).then(|| Evidence::Measure { before: before.to_vec(), after })
            }
            _ => self.calls_itself_unchanged(frame, caller)?.then_some(Evidence::Repeats),
        };
        evidence.map_or(Ok(()), |evidence| Err(self.raise(GoalKind::Termination, expr.site, evidence, None, caller)))
    }

    fn checks_recursion(&self, callee: &Function, caller: &Frame) -> bool {
        self.is_subject(caller.function)
            && !self.subject.may_diverge()
            && (self.is_subject(callee) || self.program.cycle(self.subject.name).contains(&callee.name))
    }

    fn calls_itself_unchanged(&mut self, frame: &Frame, caller: &Frame) -> Flow<bool> {
        if !self.is_subject(frame.function) || caller.effects_before != self.effects_done {
            return Ok(false);
        }
        let (before, now) = (self.stack[caller.first_values()].to_vec(), self.stack[frame.parameters()].to_vec());
        self.all_equal(before.iter().zip(&now))
    }

    #[cold]
    fn blame_recursive_call(&mut self, stop: Stop, frame: &Frame) {
        if let Some(fault) = &mut self.fault
            && stop == Stop::Fault
            && fault.function == frame.function.name
            && std::ptr::eq(frame.function, self.subject)
        {
            fault.recursive_call.get_or_insert_with(|| self.stack[frame.first_values()].to_vec());
        }
    }

    /// Everything after the `req`: the body, or what stands for it, and the `ens`.
    pub(crate) fn finish_call(&mut self, frame: &Frame, checks_ensures: bool) -> Flow<Value> {
        let function = frame.function;
        let is_real = self.effects.is_some();
        let result = match &function.body {
            Body::Code(body) => self.run_body(body, frame)?,
            Body::Boundary { .. } if let Some(intrinsic) = Intrinsic::of(function.name) => {
                return self.intrinsic(intrinsic, frame);
            }
            Body::Abstract => self.dispatch(frame)?,
            Body::Slag(_, body) if is_real => self.run_body(body, frame)?,
            Body::Boundary { path } if is_real => self.cross_boundary(path, frame)?,
            _ if is_real || frame.base == 0 || function.is_spec() => {
                return Err(self.halt(Inconclusive::NoBody(function.name)));
            }
            // The oracle would answer equal arguments differently, which such a function never does.
            Body::Broken if function.kind == FunctionKind::Mathematical => {
                self.ran_callees = true;
                return Err(self.halt(Inconclusive::NoBody(function.name)));
            }
            Body::Slag(..) | Body::Boundary { .. } | Body::Broken => {
                // Given another body, a function with a source error could say something else.
                self.ran_callees |= matches!(function.body, Body::Broken);
                return self.consult_oracle(frame);
            }
        };
        if checks_ensures && !function.ensures.is_empty() {
            self.prepare_ensures(result.clone(), frame);
            self.check_clauses(&function.ensures, GoalKind::Postcondition, frame)?;
        }
        Ok(result)
    }

    pub(crate) fn prepare_ensures(&mut self, result: Value, frame: &Frame) {
        self.stack[frame.slot(frame.function.result)] = result;
        for param in frame.function.params.iter().filter(|param| !param.passing.is_mutable()) {
            self.stack[frame.slot(param.local)] = self.first_value(param.local, frame).clone();
        }
    }

    fn run_body(&mut self, body: &Expr, frame: &Frame) -> Flow<Value> {
        let function = frame.function;
        self.ran_callees |= function.origin == Origin::User && !function.is_spec() && !self.is_subject(function);
        let is_measured = frame.annotated && !function.may_diverge() && !self.program.cycle(function.name).is_empty();
        let measure = match &function.measure {
            Some(measure) if is_measured => self.measure(measure, frame).map(Some),
            _ => Ok(None),
        };
        let run = |measure: Option<Vec<_>>| {
            self.with_tasks(|machine| machine.eval(body, &Frame { measure: measure.as_deref(), ..*frame }))
        };
        match measure.and_then(run) {
            Err(Stop::Return) => Ok(self.returned.take()),
            Err(Stop::Fault) if function.is_spec() && self.forgives_fault(function) => {
                Ok(self.undefined(function, frame.types))
            }
            result => result,
        }
    }

    /// Performs a boundary, and checks that what comes back is valid.
    #[inline(never)]
    fn cross_boundary(&mut self, path: &str, frame: &Frame) -> Flow<Value> {
        let function = frame.function;
        let Some(effects) = self.effects else { return Err(self.halt(Inconclusive::NoBody(function.name))) };
        self.effects_done += 1;
        let result = effects.perform(path, function, &mut self.stack[frame.parameters()]);
        let result = result.map_err(|message| self.halt(Inconclusive::Effect(message)))?;
        self.stack[frame.slot(function.result)] = result.clone();
        for local in function.outputs() {
            let (value, ty) = (self.stack[frame.slot(local)].clone(), function.local(local).ty.substitute(frame.types));
            let truth = self.decide(|machine| machine.is_valid(&value, &ty))?;
            if self.refutes(truth) || !self.keeps_length(local, frame) {
                let evidence = Evidence::Invalid(value, ty);
                return Err(self.raise(GoalKind::Conforms, Function::NAME_SITE, evidence, None, frame));
            }
        }
        Ok(result)
    }
}

fn reads_first(function: &Function, param: &Param) -> bool {
    let is_first = |expr: &Expr| matches!(expr.kind, ExprKind::Old(local) if local == param.local);
    function.code().is_none() || function.contract().flat_map(Expr::descendants).any(is_first)
}
