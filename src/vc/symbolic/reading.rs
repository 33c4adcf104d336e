//! Reads another function's contract, measure or definition as a term, at given arguments.

use super::calls::Recursion;
use super::state::State;
use super::{Checks, Executor};
use crate::ir::{Expr, Function, GoalKind, Name, Type};
use crate::vc::term::Term;
use crate::vc::theory::Theory;

#[derive(Clone)]
pub struct Reading<'f> {
    function: &'f Function,
    type_args: Vec<Type>,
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
    pub fn new(function: &'f Function, type_args: &[Type], args: &[Term]) -> Self {
        let (type_args, entry, state) = (type_args.to_vec(), args.to_vec(), State::new(function, args));
        Reading { function, type_args, entry, state, recursion: Recursion::Unlimited }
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
        let mut executor = Executor::new(theory, self.function, &self.type_args, &self.entry);
        (executor.state, executor.recursion) = (self.state.clone(), self.recursion.clone());
        (executor.checks, executor.in_spec) = (checks, true);
        executor
    }

    pub fn value<'a: 'f>(&self, theory: &mut Theory<'a>, expr: &Expr) -> Term {
        self.executor(theory, Checks::Ignored).read(expr)
    }

    fn param_types(&self) -> impl Iterator<Item = (Term, Type)> {
        let types =
            self.function.params.iter().map(|param| self.function.local(param.local).ty.substitute(&self.type_args));
        self.entry.iter().copied().zip(types)
    }

    /// That the arguments are valid and meet the preconditions.
    pub fn admits<'a: 'f>(&self, theory: &mut Theory<'a>) -> Term {
        let mut given: Vec<Term> =
            self.param_types().map(|(arg, ty)| theory.accepted(self.function.name, arg, &ty)).collect();
        given.extend(self.function.requires.iter().map(|clause| self.value(theory, &clause.expr)));
        theory.terms.and(&given)
    }

    /// That a law holds of valid arguments, if each call in it meets its preconditions.
    pub fn law<'a: 'f>(&self, theory: &mut Theory<'a>) -> Term {
        let mut given = vec![self.admits(theory)];
        let mut executor = self.executor(theory, Checks::Collected { since: 0, found: Vec::new() });
        let claims: Vec<Term> =
            self.function.ensures.iter().filter_map(|clause| executor.spec_value(&clause.expr)).collect();
        if let Checks::Collected { found, .. } = executor.checks {
            given.extend(found.into_iter().map(|(_, claim)| claim));
        }
        let (given, claims) = (theory.terms.and(&given), theory.terms.and(&claims));
        theory.terms.implies(given, claims)
    }

    /// That valid arguments which meet the preconditions give a valid result which meets the postconditions.
    pub fn contract<'a: 'f>(&self, theory: &mut Theory<'a>) -> Term {
        let given = self.admits(theory);
        let result_type = self.function.result_type().substitute(&self.type_args);
        let result = self.state.locals[self.function.result.index()];
        let mut promised: Vec<Term> = result.map(|result| theory.valid(result, &result_type)).into_iter().collect();
        promised.extend(self.function.ensures.iter().map(|clause| self.value(theory, &clause.expr)));
        let promised = theory.terms.and(&promised);
        theory.terms.implies(given, promised)
    }

    pub fn body<'a: 'f>(&self, theory: &mut Theory<'a>) -> Unfolding {
        let naturals = self.param_types().filter(|(_, ty)| *ty == Type::Natural);
        let mut conditions: Vec<Term> = naturals.map(|(arg, _)| theory.terms.non_negative(arg)).collect();
        let result_type = self.function.result_type().substitute(&self.type_args);
        if conditions.iter().any(|condition| theory.terms.as_bool(*condition) == Some(false)) {
            let (defined, value) = (theory.terms.bool(false), theory.fresh(&result_type));
            return Unfolding { defined, value, recursions: Vec::new() };
        }

        let mut executor = self.executor(theory, Checks::Collected { since: 0, found: Vec::new() });
        let returns = executor.run_body(self.function.code().expect("only a function with a body is unfolded"));
        let value = executor.join(returns).expect("a spec function's body gives a value");
        if let Checks::Collected { found, .. } = executor.checks {
            let keeps_termination = matches!(executor.recursion, Recursion::Excluded);
            let faults = found.into_iter().filter(|(goal, _)| keeps_termination || goal.kind != GoalKind::Termination);
            conditions.extend(faults.map(|(_, claim)| claim));
        }
        let recursions = if let Recursion::Fuelled { calls, .. } = executor.recursion { calls } else { Vec::new() };
        Unfolding { defined: theory.terms.and(&conditions), value, recursions }
    }

    /// The body where it makes no recursive call, which costs no fuel.
    pub fn base_cases<'a: 'f>(mut self, theory: &mut Theory<'a>) -> Unfolding {
        self.recursion = Recursion::Excluded;
        self.body(theory)
    }
}
