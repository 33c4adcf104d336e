//! Reads another function's contract, measure or definition as a term, at given arguments.

use super::calls::Recursion;
use super::state::State;
use super::{Checks, Executor};
use crate::ir::{Expr, Function, GoalKind, Instance, Name, Type};
use crate::vc::term::Term;
use crate::vc::theory::Theory;

#[derive(Clone)]
pub struct Reading<'f> {
    pub(super) function: &'f Function,
    instance: Instance,
    entry: Vec<Term>,
    state: State,
    recursion: Recursion,
}

/// A spec function's body at some arguments.
pub struct Unfolding {
    /// That no natural is negative and nothing faults. Otherwise nothing is known of the value.
    pub defined: Term,
    pub value: Term,
    /// The arguments of its calls to itself.
    pub recursions: Vec<Vec<Term>>,
}

impl<'f> Reading<'f> {
    pub fn new(function: &'f Function, instance: &Instance, args: &[Term]) -> Self {
        let (instance, entry, state) = (instance.clone(), args.to_vec(), State::new(function, args));
        Reading { function, instance, entry, state, recursion: Recursion::Unlimited }
    }

    /// Calls within the cycle of `name` may be unfolded `fuel` more times.
    pub fn with_fuel(mut self, name: Name, fuel: u32) -> Self {
        self.recursion = Recursion::Fuelled { name, fuel, calls: Vec::new() };
        self
    }

    pub fn returning(mut self, result: Term) -> Self {
        self.state.set(self.function.result, result);
        self
    }

    /// Gives the parameters their values at the end of a call.
    pub fn leaving(mut self, params: &[Term]) -> Self {
        for (param, value) in self.function.params.iter().zip(params) {
            self.state.set(param.local, *value);
        }
        self
    }

    fn executor<'t, 'a: 'f>(&self, theory: &'t mut Theory<'a>, checks: Checks) -> Executor<'t, 'a, 'f> {
        let mut executor = Executor::new(theory, self.function, &self.instance, &self.entry);
        (executor.state, executor.recursion) = (self.state.clone(), self.recursion.clone());
        (executor.checks, executor.in_spec) = (checks, true);
        executor
    }

    pub fn value<'a: 'f>(&self, theory: &mut Theory<'a>, expr: &Expr) -> Term {
        self.executor(theory, Checks::Ignored).read(expr)
    }

    fn param_types(&self) -> impl Iterator<Item = (Term, Type)> {
        let types = self
            .function
            .params
            .iter()
            .map(|param| self.function.local(param.local).ty.substitute(&self.instance.type_args));
        self.entry.iter().copied().zip(types)
    }

    /// An executor that has assumed what the function's own proof starts from.
    fn entered<'t, 'a: 'f>(&self, theory: &'t mut Theory<'a>) -> Executor<'t, 'a, 'f> {
        let mut executor = self.executor(theory, Checks::Stated);
        executor.assume_arguments();
        executor.assume_preconditions();
        executor
    }

    /// That the arguments are valid and meet the preconditions.
    pub fn admits<'a: 'f>(&self, theory: &mut Theory<'a>) -> Term {
        let given = self.entered(theory).state.facts();
        theory.terms.and(&given)
    }

    /// What the function's goals prove, as one formula: all that its proof assumes on the way in and through its
    /// postconditions is a hypothesis. The result is valid, since code builds no other.
    pub fn statement<'a: 'f>(&self, theory: &mut Theory<'a>) -> Term {
        let (function, mut executor) = (self.function, self.entered(theory));
        let result = self.state.locals[function.result.index()];
        let mut claims =
            Vec::from_iter(result.map(|result| executor.valid(result, &executor.local_type(function.result))));
        claims.extend(function.ensures.iter().filter_map(|clause| executor.spec_value(&clause.expr)));
        let given = executor.state.facts();
        let (given, claims) = (theory.terms.and(&given), theory.terms.and(&claims));
        theory.terms.implies(given, claims)
    }

    pub fn body<'a: 'f>(&self, theory: &mut Theory<'a>) -> Unfolding {
        let guarded = self
            .param_types()
            .zip(&self.function.params)
            .filter(|(_, param)| theory.guards(self.function, param.local));
        let guarded: Vec<(Term, Type)> = guarded.map(|(arg, _)| arg).collect();
        let mut conditions: Vec<Term> = guarded.iter().map(|(arg, ty)| theory.valid(*arg, ty)).collect();
        let (own, on_entry) = (&self.function.requires, Reading::new(self.function, &self.instance, &self.entry));
        conditions.extend(own.iter().filter(|_| self.function.is_spec()).map(|it| on_entry.value(theory, &it.expr)));
        let result_type = self.function.result_type().substitute(&self.instance.type_args);
        if conditions.iter().any(|condition| theory.terms.as_bool(*condition) == Some(false)) {
            let (defined, value) = (theory.terms.bool(false), theory.fresh(&result_type));
            return Unfolding { defined, value, recursions: Vec::new() };
        }

        let body = theory.view.body(self.function.name).expect("only a function with a body is unfolded");
        let mut executor = self.executor(theory, Checks::Collected { since: 0, found: Vec::new() });
        let returns = executor.run_body(body);
        let value = executor.join(returns).expect("a spec function's body gives a value");
        if let Checks::Collected { found, .. } = executor.checks {
            let keeps_termination = matches!(executor.recursion, Recursion::Excluded);
            let faults = found.into_iter().filter(|(goal, _)| keeps_termination || goal.kind != GoalKind::Termination);
            conditions.extend(faults.map(|(_, claim)| claim));
        }
        let recursions = if let Recursion::Fuelled { calls, .. } = executor.recursion { calls } else { Vec::new() };
        if theory.has_range(self.function) {
            conditions.push(theory.valid(value, &result_type));
        }
        Unfolding { defined: theory.terms.and(&conditions), value, recursions }
    }

    /// The body where it makes no recursive call, which costs no fuel.
    pub fn base_cases<'a: 'f>(mut self, theory: &mut Theory<'a>) -> Unfolding {
        self.recursion = Recursion::Excluded;
        self.body(theory)
    }
}
