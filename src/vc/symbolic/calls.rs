//! Calls: through the callee's contract, through a spec function's definition, or unrolled.

use super::places::{Reached, Turn};
use super::state::State;
use super::subsumption::Subsuming;
use super::{Checks, Executor, Flow, Frame, Reading};
use crate::ir::{
    Arg, Breadth, Call, EffectKind, Expr, ExprKind, Function, FunctionKind, GoalKind, Instance, Local, Measure, Name,
    Obligation, Passing, Site, Type,
};
use crate::vc::term::Term;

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
        let written = call.instance(&self.frame.instance.type_args, &self.frame.instance.evidence);
        // A function value is called through the contract of the parameter that holds it.
        let instance = self.theory.view.resolve(&written).filter(|it| !it.name.is_function_value()).unwrap_or(written);
        let callee = self.theory.function(instance.name);
        let (args, lent) = self.arguments(call, callee, &instance)?;
        if callee.is_spec() {
            return Some(self.call_spec(callee, &instance, &args, site));
        }
        let reading = Reading::new(callee, &instance, &args);
        if self.frame.function.is_law() && matches!(self.checks, Checks::Proved | Checks::Stated) {
            self.assume_defined(&reading, &instance, &args);
        } else if !(self.checks.are_off() || self.in_verus_spec() && callee.kind == FunctionKind::Mathematical) {
            self.check_impls(callee, &instance, site);
            self.check_lengths(callee, &instance, &args, site);
            for (clause, requirement) in (0..).zip(&callee.requires) {
                let holds = reading.value(self.theory, &requirement.expr);
                self.check(GoalKind::Precondition { callee: call.callee, clause }, site, holds);
            }
            self.check_descent(callee, &instance, &args, site);
            self.subsume(call, site, &instance, &args);
            self.notice_call(call, &args);
        }
        // A contract reaches code only through the body of a method that is a formula.
        if self.in_spec && matches!(callee.kind, FunctionKind::Mathematical | FunctionKind::Code) {
            return Some(self.theory.apply_spec(&instance, &args, 0));
        }
        // A lemma adds only facts, and nothing keeps those while a definition or a contract is being read.
        if callee.kind == FunctionKind::Lemma && !matches!(self.checks, Checks::Proved | Checks::Assumed) {
            let ty = callee.result_type().substitute(&instance.type_args);
            return Some(if ty.is_unit() { self.theory.unit() } else { self.theory.fresh(&ty) });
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

    /// A law speaks only of the arguments that its methods admit, and on which they return.
    fn assume_defined(&mut self, reading: &Reading<'f>, method: &Instance, args: &[Term]) {
        let premises = [reading.admits(self.theory), self.theory.returns(method, args)];
        premises.into_iter().for_each(|premise| self.assume(premise));
        // There the method's own goals rule out a fault, so it has its body's value.
        let view = self.theory.view;
        if matches!(self.checks, Checks::Proved) && view.is_formula(method.name) && self.theory.may_assume(method) {
            let (call, body) = (self.theory.apply_spec(method, args, 0), reading.body(self.theory));
            let equal = self.theory.terms.eq(call, body.value);
            self.assume(equal);
        }
    }

    /// An argument, with the goal that the callee is proved for it wherever that is not plain.
    fn argument(&mut self, arg: &Expr, (callee, position): (&Function, usize), ty: impl FnOnce() -> Type) -> Flow {
        let takes = self.theory.takes(callee).max(callee.least_breadth(position));
        if self.in_verus_spec() {
            let (value, ty) = (self.value(arg)?, ty());
            // Its type gives a value all but a length that fits in memory.
            if callee.kind == FunctionKind::Lemma
                && takes < Breadth::AnyLength
                && self.theory.view.may_hold_collections(&ty)
            {
                let valid = self.theory.valid_as(value, &ty, takes);
                self.demand(Obligation { kind: GoalKind::Conforms, site: arg.site }, valid);
            }
            return Some(value);
        }
        let operand = if let ExprKind::Conform(operand) = &arg.kind
            && !callee.is_spec()
        {
            Some(&**operand)
        } else {
            None
        };
        let value = self.value(operand.unwrap_or(arg))?;
        let is_lemma = callee.kind == FunctionKind::Lemma;
        // The checker takes this function's variables, and the results of code, to be values that code holds.
        let is_doubted = is_lemma
            && (self.theory.takes(self.frame.function).max(self.breadth()) != Breadth::Held
                || !self.frame.function.ties.breadths.is_empty()
                || arg.callees().any(|inner| !self.theory.function(inner).is_spec()));
        if operand.is_some() || is_doubted {
            let valid = self.theory.valid_as(value, &ty(), takes);
            match is_lemma {
                // Never a fact: less is asked once the lemma is found to be general.
                true => _ = self.demand(Obligation { kind: GoalKind::Conforms, site: arg.site }, valid),
                false => self.check(GoalKind::Conforms, arg.site, valid),
            }
        }
        Some(value)
    }

    /// A generic function that is run or relied on must be proved for the impls that it is handed.
    fn check_impls(&mut self, callee: &Function, instance: &Instance, site: Site) {
        let is_relied_on = !self.in_spec || callee.kind == FunctionKind::Lemma;
        let is_generic = callee.has_trait_bounds() && !self.theory.view.is_declared_by_trait(callee);
        if is_relied_on && is_generic && !self.theory.are_total(&instance.evidence) {
            let is_covered = self.theory.covers(instance);
            let is_covered = self.theory.terms.bool(is_covered);
            self.demand(Obligation { kind: GoalKind::Subsumption, site }, is_covered);
        }
    }

    /// Code that is proved for collections of any length must show that they fit before it calls code that is not.
    fn check_lengths(&mut self, callee: &Function, instance: &Instance, args: &[Term], site: Site) {
        if !self.in_spec && self.breadth() > self.theory.takes(callee) {
            for (param, arg) in callee.params.iter().zip(args) {
                let ty = callee.local(param.local).ty.substitute(&instance.type_args);
                if self.theory.view.may_hold_collections(&ty) {
                    let fits = self.theory.valid(*arg, &ty);
                    self.check(GoalKind::Conforms, site, fits);
                }
            }
        }
    }

    /// The arguments' values, and the places among them.
    fn arguments(&mut self, call: &Call, callee: &Function, instance: &Instance) -> Option<(Vec<Term>, Vec<Lent>)> {
        let pass = |(position, (arg, local)): (usize, (&Arg, &crate::ir::LocalInfo))| match arg {
            Arg::Value(value) => {
                self.argument(value, (callee, position), || local.ty.substitute(&instance.type_args)).map(Passed::Value)
            }
            Arg::Place(place) => self.turns(place).map(|turns| Passed::Place(place.root, turns)),
        };
        let passed: Vec<Passed> = call.args.iter().zip(&callee.locals).enumerate().map(pass).collect::<Option<_>>()?;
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
        for (clause, requirement) in (0..).zip(&callee.requires) {
            // In Rust it only says where the function is specified.
            if !(self.checks.are_off() || callee.is_rust() || self.frame.function.is_rust()) {
                let holds = Reading::new(callee, instance, args).value(self.theory, &requirement.expr);
                self.check(GoalKind::Precondition { callee: callee.name, clause }, site, holds);
            }
        }
        let view = self.theory.view;
        let mut fuel_left = self.theory.fuel_for(callee.name);
        match &mut self.recursion {
            Recursion::Fuelled { name, fuel, calls } if view.cycle(*name).contains(&callee.name) => {
                calls.extend((*name == callee.name).then(|| args.to_vec()));
                fuel_left = *fuel;
            }
            Recursion::Excluded if view.cycle(self.frame.function.name).contains(&callee.name) => {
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
        if self.checks.are_off() || !self.must_end(callee.name) {
            return;
        }
        let descends = self.descends(callee, instance, args);
        // Never a fact: without a measure it is false, and what followed from that would outlast an inferred one.
        self.demand(Obligation { kind: GoalKind::Termination, site }, descends);
    }

    /// That `callee`'s measure at `args` is below this function's on entry.
    pub(super) fn descends(&mut self, callee: &Function, instance: &Instance, args: &[Term]) -> Term {
        let caller = match &self.subsuming {
            Subsuming::Calling(given) => given.passer.clone(),
            Subsuming::No | Subsuming::Watching(..) => self.on_entry(),
        };
        let [before, after] = [caller, Reading::new(callee, instance, args)].map(|reading| {
            let parts = reading.function.measure.iter().flat_map(|measure| &measure.parts);
            parts.map(|part| reading.value(self.theory, part)).collect::<Vec<Term>>()
        });
        self.falls(&before, &after)
    }

    pub(super) fn on_entry(&self) -> Reading<'f> {
        Reading::new(self.frame.function, &self.frame.instance, &self.frame.entry)
    }

    pub(super) fn measure(&mut self, measure: &Measure) -> Vec<Term> {
        measure.parts.iter().map(|part| self.spec_value(part).expect("a measure cannot jump")).collect()
    }

    pub(super) fn falls(&mut self, before: &[Term], after: &[Term]) -> Term {
        let terms = &mut self.theory.terms;
        // A part that a measure lacks counts as larger than any.
        before.iter().zip(after).rev().fold(terms.bool(after.len() > before.len()), |later_falls, (before, after)| {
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
        self.theory.view.callee(callee.name);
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
        if callee.kind == FunctionKind::Mathematical && callee.ties.forward.is_none() {
            let returns = self.theory.returns(instance, args);
            self.learn(returns, Reason::Types);
        }
        let breadth = match callee.kind {
            FunctionKind::Lemma => Breadth::AnyLength,
            _ => self.breadth().min(self.theory.totality(callee).makes),
        };
        let valid = self.theory.valid_as(result, &result_type, breadth);
        self.learn(valid, Reason::Types);
        self.observe(Subject::Call(site), result, result_type);
        let reading = Reading::new(callee, instance, args).leaving(&params).returning(result);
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
        callee.code().is_some() && self.theory.view.is_in_cycle(callee.name)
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
        let caller = std::mem::replace(&mut self.frame, Frame::new(callee, instance, args));
        let locals = std::mem::replace(&mut self.state.locals, State::new(callee, args).locals);
        let checks = if callee.name == self.theory.subject.name { Checks::Proved } else { Checks::Assumed };
        self.depth += 1;
        let (result, _) = self.with_checks(checks, |executor| {
            let returns = executor.run_body(executor.theory.view.body(callee.name)?);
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
