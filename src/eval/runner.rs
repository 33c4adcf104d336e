//! Runs one function on arguments: the way into the interpreter.

use super::machine::{Flow, Frame, Machine, Truth};
use super::oracle::Proposer;
use super::tasks::Shared;
use super::{Cause, Effects, LoopHead, Outcome, Returned, Run, Settings, Value};
use crate::ir::{Expr, ExprKind, Function, Name, Program, Site, Type};

/// The function may be a variant that is not in the program: calls to its name then go to the variant.
/// A generic one runs as `Program::example`.
pub struct Runner<'a> {
    pub settings: Settings,
    pub(crate) program: &'a Program,
    pub(crate) function: &'a Function,
    pub(crate) cancel: &'a dyn Fn() -> bool,
    pub(crate) instance: crate::ir::Instance,
    assumes: bool,
    /// A function that is not valid has no meaning, so every run of it is inconclusive.
    is_valid: bool,
    proposer: Box<dyn Proposer>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(
        program: &'a Program,
        function: &'a Function,
        settings: Settings,
        cancel: &'a dyn Fn() -> bool,
        proposer: Box<dyn Proposer>,
    ) -> Self {
        let mut nodes = function.code_nodes();
        let assumes = nodes.any(|expr| matches!(expr.kind, ExprKind::Assume(_)));
        let instance = program.example(function);
        let is_valid = crate::validate::admit(program, function).is_ok();
        Runner { settings, program, function, cancel, instance, assumes, is_valid, proposer }
    }

    pub(crate) fn machine(&self) -> Machine<'_> {
        let mut machine = Machine::new(self.program, self.function, self.settings, self.cancel);
        (machine.subject_assumes, machine.proposer) = (self.assumes, Some(&*self.proposer));
        machine
    }

    /// A run for verification, which performs nothing: an oracle answers for boundaries, trying `hints` first.
    pub fn run(&self, inputs: &[Value], hints: &[(Site, Value)]) -> Run {
        self.run_seeded(inputs, hints, 0)
    }

    /// With any seed but zero, the oracle's own choices are random rather than the simplest.
    pub fn run_seeded(&self, inputs: &[Value], hints: &[(Site, Value)], seed: u64) -> Run {
        let mut machine = self.machine();
        (machine.oracle.hints, machine.oracle.seed) = (hints, seed);
        self.complete(&mut machine, inputs)
    }

    /// A run for verification that shows `observer` each visit to the head of one of the function's loops.
    pub fn observe(&self, inputs: &[Value], hints: &[(Site, Value)], observer: &mut dyn FnMut(LoopHead)) -> Run {
        let mut machine = self.machine();
        machine.oracle.hints = hints;
        machine.observer = Some(observer);
        self.complete(&mut machine, inputs)
    }

    /// Like `observe`, and if a clause or an invariant fails, gives the causes of that.
    pub fn examine(
        &self,
        inputs: &[Value],
        hints: &[(Site, Value)],
        observer: &mut dyn FnMut(LoopHead),
    ) -> (Run, Vec<Cause>) {
        let mut machine = self.machine();
        machine.oracle.hints = hints;
        machine.observer = Some(observer);
        machine.causes = Some(Vec::new());
        (self.complete(&mut machine, inputs), machine.causes.unwrap_or_default())
    }

    /// A real run: boundaries are performed, slag bodies run, and tasks have threads, each of which polls `cancel`.
    pub fn perform(&self, inputs: &[Value], effects: &dyn Effects, cancel: &(dyn Fn() -> bool + Sync)) -> Run {
        let shared = Shared::new((self.program, self.function), self.settings, effects, cancel);
        let (run, failure) = shared.run(|mut machine| {
            machine.subject_assumes = self.assumes;
            self.complete(&mut machine, inputs)
        });
        Run { outcome: failure.unwrap_or(run.outcome), ..run }
    }

    /// Evaluates an expression of the function in spec mode, at a loop head that `observe` showed.
    /// None if it faults, runs out of fuel or depends on an incomplete search.
    pub fn evaluate(&self, expr: &Expr, locals: &[Value], inputs: &[Value]) -> Option<Value> {
        let mut machine = self.is_valid.then(|| self.machine())?;
        let frame = self.enter(&mut machine, inputs);
        machine.stack[..frame.first_values().start].iter_mut().zip(locals).for_each(|(slot, v)| *slot = v.clone());
        machine.eval(expr, &frame.in_spec_mode()).ok().filter(|_| !machine.doubt)
    }

    /// Whether the `ens` holds of valid `outputs`: a result, then each `&mut` parameter. None if that is not known.
    pub fn allows(&self, inputs: &[Value], outputs: &[Value]) -> Option<bool> {
        let mut machine = self.is_valid.then(|| self.machine())?;
        let frame = self.enter(&mut machine, inputs);
        match machine.allows(outputs, &frame).ok()? {
            Truth::Seems(_) => None,
            truth => Some(truth == Truth::True),
        }
    }

    /// Some outputs that the `ens` allows for these inputs, found without the body.
    pub fn allowed_outputs(&self, inputs: &[Value], seed: u64) -> Option<Vec<Value>> {
        let mut machine = self.is_valid.then(|| self.machine())?;
        let frame = self.enter(&mut machine, inputs);
        let is_found = machine.choose_outputs(seed, &frame).ok()? && !machine.doubt;
        is_found.then(|| self.function.outputs().map(|local| machine.stack[local.index()].clone()).collect())
    }

    pub(crate) fn enter(&self, machine: &mut Machine, inputs: &[Value]) -> Frame<'_> {
        machine.stack.extend(inputs.iter().take(self.function.params.len()).cloned());
        machine.open_frame(self.function, 0, &self.instance, |_| true)
    }

    fn complete(&self, machine: &mut Machine, inputs: &[Value]) -> Run {
        let outcome = self.start(machine, inputs).unwrap_or_else(|stop| machine.outcome(stop));
        Run {
            outcome,
            fuel_used: machine.fuel_used(),
            ran_callees: machine.ran_callees,
            choices: std::mem::take(&mut machine.oracle.choices),
            performed: std::mem::take(&mut machine.oracle.performed),
        }
    }

    fn start(&self, machine: &mut Machine, inputs: &[Value]) -> Flow<Outcome> {
        let function = self.function;
        if !self.is_valid {
            return Ok(Outcome::Inconclusive(super::Inconclusive::IllTyped));
        }
        if inputs.len() != function.params.len() {
            return Ok(Outcome::Invalid(inputs.len().min(function.params.len())));
        }
        let frame = self.enter(machine, inputs);
        for (position, (input, local)) in inputs.iter().zip(&function.locals).enumerate() {
            let truth =
                machine.decide(|machine| machine.is_valid(input, &local.ty.substitute(&self.instance.type_args)))?;
            if !machine.relies_on(truth)? {
                return Ok(Outcome::Invalid(position));
            }
        }
        for (position, clause) in function.requires.iter().enumerate() {
            let truth = machine.truth(&clause.expr, &frame)?;
            if !machine.relies_on(truth)? {
                return Ok(Outcome::Rejected(position));
            }
        }
        let result = machine.finish_call(&frame, true)?;
        let changed: Vec<Value> = function.outputs().skip(1).map(|l| machine.stack[l.index()].take()).collect();
        // Whoever gets these will compare or print them, which sharing must not make endless.
        for output in changed.iter().chain([&result]) {
            machine.weigh(output)?;
        }
        Ok(Outcome::Returned(Returned { result, changed, certain: !machine.doubt && !machine.undecided }))
    }
}

/// Whether code can hold `value` as a `ty`: its shape, its ranges and its invariants, as far as a run can tell.
pub fn is_valid(program: &Program, value: &Value, ty: &Type) -> bool {
    decides(program, |machine| machine.is_valid(value, ty))
}

pub fn meets_invariant(program: &Program, invariant: Name, value: &Value, ty: &Type) -> bool {
    decides(program, |machine| machine.meets(invariant, value, ty))
}

/// The first of the type's own invariants that a value of the right shape does not meet.
pub fn broken_invariant(program: &Program, value: &Value, ty: &Type) -> Option<Name> {
    program.invariants(ty).iter().copied().find(|invariant| !meets_invariant(program, *invariant, value, ty))
}

fn decides(program: &Program, question: impl FnOnce(&mut Machine) -> Flow<bool>) -> bool {
    const FUEL: u64 = 1 << 28;
    let settings = Settings::bare(FUEL);
    question(&mut Machine::new(program, &nothing(), settings, &|| false)) == Ok(true)
}

/// The function under test when there is none.
fn nothing() -> Function {
    use crate::ir::{Body, FunctionKind, Local, Origin, Spelling};
    Function {
        name: Name { module: "".into(), item: "".into() },
        kind: FunctionKind::Code,
        origin: Origin::Generated,
        spelling: Spelling::Thermite,
        type_params: Vec::new(),
        params: Vec::new(),
        result: Local(0),
        locals: Vec::new(),
        requires: Vec::new(),
        ensures: Vec::new(),
        measure: None,
        effects: Vec::new(),
        used_effects: Vec::new(),
        bounds: Vec::new(),
        summary: Default::default(),
        body: Body::Broken,
        ties: Default::default(),
        spans: Vec::new(),
    }
}
