//! Calls: through the callee's contract, through a spec function's definition, or unrolled.

use super::places::{Reached, Turn};
use super::state::State;
use super::subsumption::Subsuming;
use super::{Checks, Executor, Flow, Frame, Reading};
use crate::ir::{
    Arg, Call, EffectKind, ExprKind, Function, FunctionKind, GoalKind, Local, Measure, Name, Obligation, Param,
    Passing, Site, Type,
};
use crate::vc::term::Term;
use crate::vc::theory::Instance;
use crate::vc::{Reason, Scope, Subject};

/// What stands for a call within a spec function's cycle.
#[derive(Clone)]
pub enum Recursion {
    /// The call, with all the fuel there is.
    Unlimited,
    /// In the cycle of `name`, the call with this much fuel. `calls` gathers the arguments given to `name`.
    Fuelled { name: Name, fuel: u32, calls: Vec<Vec<Term>> },
    /// Nothing: a failed `termination` check marks the ways that make one.
    Excluded,
}

/// A place, with its position among the arguments.
type Lent = (usize, Reached);

enum Passed {
    Value(Term),
    Place(Local, Vec<Turn>),
}

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    pub(super) fn call(&mut self, call: &Call, site: Site) -> Flow {
        let type_args: Vec<Type> = call.type_args.iter().map(|ty| self.instantiate(ty)).collect();
        // A function value is called through the contract of the parameter that holds it.
        let implementation =
            self.theory.program.dispatch(call.callee, &type_args).filter(|(name, _)| !name.is_function_value());
        let (name, type_args) = implementation.unwrap_or((call.callee, type_args));
        let (callee, instance) = (self.theory.function(name), Instance { name, type_args });
        let (args, lent) = match callee.kind {
            FunctionKind::Lemma => (self.lemma_arguments(call, callee, &instance)?, Vec::new()),
            FunctionKind::Code | FunctionKind::Machine | FunctionKind::Mathematical | FunctionKind::Spec { .. } => {
                self.arguments(call)?
            }
        };
        if callee.is_spec() {
            return Some(self.call_spec(callee, &instance, &args, site));
        }

        let reading = Reading::new(callee, &instance.type_args, &args);
        if self.frame.function.is_law() && matches!(self.checks, Checks::Proved) {
            // A law speaks only of where its methods are defined.
            let admitted = reading.admits(self.theory);
            self.assume(admitted);
            if self.theory.program.is_formula(callee) {
                let defined = reading.body(self.theory).defined;
                self.assume(defined);
            }
        } else if !matches!(self.checks, Checks::Ignored) {
            for (clause, requirement) in (0..).zip(&callee.requires) {
                let holds = reading.value(self.theory, &requirement.expr);
                self.check(GoalKind::Precondition { callee: call.callee, clause }, site, holds);
            }
            self.check_descent(callee, &instance, &args, site);
            self.subsume(site, &instance, &args);
            self.notice_call(call, &args);
        }
        // A contract reaches code only through the body of a method that is a formula.
        if self.in_spec && matches!(callee.kind, FunctionKind::Mathematical | FunctionKind::Code) {
            return Some(self.theory.apply_spec(&instance, &args, 0));
        }
        let (result, params) = match self.scope {
            Scope::UpTo(bound) if self.unrolls(callee) => self.unroll_call(callee, &instance, &args, bound)?,
            Scope::UpTo(_) | Scope::Everything | Scope::ByInduction | Scope::Guessing => {
                self.trust(callee, &instance, &args, site)
            }
        };
        for (position, reached) in lent {
            self.store(&reached, params[position], site);
        }
        Some(result)
    }

    fn lemma_arguments(&mut self, call: &Call, lemma: &Function, instance: &Instance) -> Option<Vec<Term>> {
        // The checker takes this function's own parameters to be valid, which a general lemma's are not.
        let doubts_all = self.theory.knowledge.general.contains(&self.frame.function.name);
        let pass = |(param, arg): (&Param, &Arg)| {
            let Arg::Value(arg) = arg else { unreachable!("nothing is lent to a lemma") };
            let operand = if let ExprKind::Conform(operand) = &arg.kind { Some(&**operand) } else { None };
            let value = self.value(operand.unwrap_or(arg))?;
            if doubts_all || operand.is_some() {
                let ty = lemma.local(param.local).ty.substitute(&instance.type_args);
                let accepted = self.theory.accepted(lemma.name, value, &ty);
                // Never a fact: less is asked once the lemma is found to be general.
                self.demand(Obligation { kind: GoalKind::Conforms, site: arg.site }, accepted);
            }
            Some(value)
        };
        lemma.params.iter().zip(&call.args).map(pass).collect()
    }

    /// The arguments' values, and the places among them.
    fn arguments(&mut self, call: &Call) -> Option<(Vec<Term>, Vec<Lent>)> {
        let pass = |arg: &Arg| match arg {
            Arg::Value(value) => self.value(value).map(Passed::Value),
            Arg::Place(place) => self.turns(place).map(|turns| Passed::Place(place.root, turns)),
        };
        let passed: Vec<Passed> = call.args.iter().map(pass).collect::<Option<_>>()?;
        let (mut args, mut lent) = (Vec::new(), Vec::new());
        for (position, arg) in passed.into_iter().enumerate() {
            match arg {
                Passed::Value(value) => args.push(value),
                Passed::Place(root, turns) => {
                    let reached = self.walk(root, &turns);
                    args.push(reached.value);
                    lent.push((position, reached));
                }
            }
        }
        Some((args, lent))
    }

    fn call_spec(&mut self, callee: &Function, instance: &Instance, args: &[Term], site: Site) -> Term {
        let program = self.theory.program;
        let mut fuel_left = self.theory.fuel;
        match &mut self.recursion {
            Recursion::Fuelled { name, fuel, calls } if program.cycle(*name).contains(&callee.name) => {
                calls.extend((*name == callee.name).then(|| args.to_vec()));
                fuel_left = *fuel;
            }
            Recursion::Excluded if program.cycle(self.frame.function.name).contains(&callee.name) => {
                let never = self.theory.terms.bool(false);
                self.demand(Obligation { kind: GoalKind::Termination, site }, never);
                return self.theory.fresh(&callee.result_type().substitute(&instance.type_args));
            }
            Recursion::Unlimited => self.check_descent(callee, instance, args, site),
            Recursion::Fuelled { .. } | Recursion::Excluded => {}
        }
        self.theory.apply_spec(instance, args, fuel_left)
    }

    fn check_descent(&mut self, callee: &Function, instance: &Instance, args: &[Term], site: Site) {
        if matches!(self.checks, Checks::Ignored) || !self.must_end(callee.name) {
            return;
        }
        let descends = self.descends(callee, &instance.type_args, args);
        // Never a fact: without a measure it is false, and what followed from that would outlast an inferred one.
        self.demand(Obligation { kind: GoalKind::Termination, site }, descends);
    }

    /// That `callee`'s measure at `args` is below this function's on entry.
    pub(super) fn descends(&mut self, callee: &Function, type_args: &[Type], args: &[Term]) -> Term {
        let (caller, own_args, entry) = match &self.subsuming {
            Subsuming::Calling(given) => given.passer.clone(),
            Subsuming::No | Subsuming::Watching(..) => {
                (self.frame.function, self.frame.type_args.clone(), self.frame.entry.clone())
            }
        };
        let readings =
            [(caller, Reading::new(caller, &own_args, &entry)), (callee, Reading::new(callee, type_args, args))];
        let [before, after] = readings.map(|(function, reading)| {
            let parts = function.measure.iter().flat_map(|measure| &measure.parts);
            parts.map(|part| reading.value(self.theory, part)).collect::<Vec<Term>>()
        });
        self.falls(&before, &after)
    }

    pub(super) fn measure(&mut self, measure: &Measure) -> Vec<Term> {
        measure.parts.iter().map(|part| self.spec_value(part).expect("a measure cannot jump")).collect()
    }

    pub(super) fn falls(&mut self, before: &[Term], after: &[Term]) -> Term {
        let terms = &mut self.theory.terms;
        before.iter().zip(after).rev().fold(terms.bool(false), |later_falls, (before, after)| {
            let falls = [terms.non_negative(*before), terms.lt(*after, *before)];
            let stays = [terms.eq(*after, *before), later_falls];
            let either = [terms.and(&falls), terms.and(&stays)];
            terms.or(&either)
        })
    }

    /// A result and last values of the parameters, of which the callee's contract is all that is known.
    pub(super) fn trust(
        &mut self,
        callee: &Function,
        instance: &Instance,
        args: &[Term],
        site: Site,
    ) -> (Term, Vec<Term>) {
        let mut params = args.to_vec();
        for (position, param) in callee.params.iter().enumerate().filter(|(_, param)| param.passing.is_mutable()) {
            let ty = callee.local(param.local).ty.substitute(&instance.type_args);
            params[position] = self.lent_back(args[position], param.passing, &ty);
        }
        let result_type = callee.result_type().substitute(&instance.type_args);
        let result = match callee.kind {
            FunctionKind::Mathematical => self.theory.apply_spec(instance, args, 0),
            _ if result_type.is_unit() => self.theory.unit(),
            FunctionKind::Code | FunctionKind::Machine | FunctionKind::Lemma | FunctionKind::Spec { .. } => {
                self.theory.fresh(&result_type)
            }
        };
        self.assume_valid(result, &result_type);
        self.observe(Subject::Call(site), result, result_type);

        let reading = Reading::new(callee, &instance.type_args, args).leaving(&params).returning(result);
        for (clause, promise) in callee.ensures.iter().enumerate() {
            let holds = reading.value(self.theory, &promise.expr);
            self.learn(holds, Reason::Promise { call: site, clause });
        }
        let is_repeatable = callee.effects.iter().all(|e| matches!(e.kind, EffectKind::Alloc | EffectKind::Diverge));
        self.repeat_call(instance, (!is_repeatable).then_some(site), args, &[&params[..], &[result]].concat());
        (result, params)
    }

    /// What a `&mut` argument may be after a call.
    pub(super) fn lent_back(&mut self, before: Term, passing: Passing, ty: &Type) -> Term {
        let after = self.arbitrary(ty);
        if passing == Passing::MutSlice {
            let lens = [before, after].map(|sequence| self.theory.len(sequence));
            let kept = self.theory.terms.eq(lens[0], lens[1]);
            self.assume(kept);
        }
        after
    }

    /// Within a bound, a recursive call's contract is not yet a fact: its arguments may be outside the bound.
    fn unrolls(&self, callee: &Function) -> bool {
        callee.code().is_some() && self.theory.program.cycle(self.theory.subject.name).contains(&callee.name)
    }

    fn unroll_call(
        &mut self,
        callee: &'f Function,
        instance: &Instance,
        args: &[Term],
        bound: u32,
    ) -> Option<(Term, Vec<Term>)> {
        if self.depth >= bound || self.has_overgrown() {
            return None;
        }
        let caller = std::mem::replace(&mut self.frame, Frame::new(callee, &instance.type_args, args));
        let locals = std::mem::replace(&mut self.state.locals, State::new(callee, args).locals);
        let checks = if callee.name == self.theory.subject.name { Checks::Proved } else { Checks::Assumed };
        self.depth += 1;
        let (result, _) = self.with_checks(checks, |executor| {
            let returns = executor.run_body(callee.code()?);
            let result = executor.join(returns)?;
            executor.leave(result);
            Some(result)
        });
        self.depth -= 1;
        self.frame = caller;
        let params = result.map(|_| callee.params.iter().map(|param| self.state.get(param.local)).collect());
        self.state.locals = locals;
        result.zip(params)
    }
}
