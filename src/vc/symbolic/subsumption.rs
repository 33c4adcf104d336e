//! The goals of passing a function value: that it runs without a fault wherever the receiver may call it, and gives
//! what the receiver's contract for it promises. With no `requires` there, "wherever" is found by running the receiver.

use indexmap::IndexSet;

use super::state::State;
use super::{Checks, Executor, Flow, Frame, Reading};
use crate::ir::{
    Call, Evidence, Expr, ExprKind, Forward, Function, GoalKind, ImplId, Instance, Interface, Name, Obligation, Origin,
    Passed, Site, Type,
};
use crate::vc::term::Term;
use crate::vc::{Scope, Subject};

/// A value that is handed on further than this must run on all arguments.
const MAX_RECEIVERS: usize = 32;

/// A function value, as the function that passes it knows it.
#[derive(Clone)]
pub struct Given<'f> {
    /// What calling it calls: its runner, or the passer's own abstract function.
    callee: &'f Function,
    instance: Instance,
    value: Term,
    extras: Vec<Term>,
    /// The passer's frame on entry, from whose measure a recursion through the value must fall.
    pub passer: Reading<'f>,
    /// Where its faults are goals.
    pub site: Site,
}

#[derive(Default)]
pub enum Subsuming<'f> {
    #[default]
    No,
    /// The value is being called.
    Calling(Given<'f>),
    /// A receiver is being run, which calls the value through this abstract function.
    Watching(Given<'f>, Name),
}

fn forward(contract: &Function) -> &Forward {
    contract.ties.forward.as_ref().expect("a parameter's contract belongs to an abstract function")
}

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    /// Called once the receiver's preconditions are known.
    pub(super) fn subsume(&mut self, call: &Call, site: Site, instance: &Instance, args: &[Term]) {
        if !matches!(self.checks, Checks::Proved) {
            return;
        }
        for passed in self.frame.function.passed_at(site) {
            let outer = (self.state.clone(), std::mem::replace(&mut self.scope, Scope::Everything));
            self.subsume_one(call, passed, instance, args);
            (self.state, self.scope) = outer;
        }
    }

    fn subsume_one(&mut self, call: &Call, passed: &Passed, receiver: &Instance, args: &[Term]) {
        let (contract, before) = (self.theory.function(passed.contract), self.state.clone());
        let Forward { param, arity, extras, .. } = forward(contract);
        let given = self.given(self.evidence_for(call, passed.contract), passed, args[param.index()]);
        let mut operands = vec![given.value];
        for (position, local) in (0..).zip(&contract.locals[1..=*arity]) {
            let ty = local.ty.substitute(&receiver.type_args);
            operands.push(self.arbitrary(&ty));
            self.observe(Subject::Trial(passed.keeps, position), operands[operands.len() - 1], ty);
        }
        operands.extend(extras.iter().map(|extra| args[extra.index()]));
        let reading = Reading::new(contract, receiver, &operands);
        let admitted = reading.admits(self.theory);
        self.assume(admitted);

        let earlier = std::mem::take(&mut self.goals);
        let result = self.call_given(&given, &operands[1..=*arity]);
        let raised = std::mem::replace(&mut self.goals, earlier);
        let [admits, keeps] =
            [passed.admits, passed.keeps].map(|site| Obligation { kind: GoalKind::Subsumption, site });
        self.goals.entry(admits).or_default();
        if let Some(result) = result {
            self.observe(
                Subject::Trial(passed.keeps, *arity as u16),
                result,
                contract.result_type().substitute(&receiver.type_args),
            );
            let reading = reading.returning(result);
            for clause in &contract.ensures {
                let holds = reading.value(self.theory, &clause.expr);
                self.demand(keeps, holds);
            }
        }
        let is_left_open = contract.requires.is_empty() && raised.values().any(|cases| !cases.is_empty());
        match is_left_open.then(|| self.receivers(receiver, passed.contract)).flatten() {
            None => raised.into_iter().for_each(|(goal, cases)| self.goals.entry(goal).or_default().extend(cases)),
            Some(later) => {
                let first = (receiver.clone(), passed.contract);
                for (position, (receiver, contract)) in [first].into_iter().chain(later).enumerate() {
                    self.state = before.clone();
                    self.watch(&given, &receiver, contract, (position == 0).then_some(args));
                }
            }
        }
    }

    /// What a call gives for the parameter that has this abstract function.
    fn evidence_for<'c>(&self, call: &'c Call, contract: Name) -> &'c Evidence {
        let bounds = &self.theory.function(call.callee).bounds;
        let position = bounds.iter().position(|bound| bound.interface == Interface::Function(contract));
        &call.evidence[position.expect("each function parameter has a bound")]
    }

    fn given(&self, evidence: &Evidence, passed: &Passed, value: Term) -> Given<'f> {
        let Frame { function, instance: own, entry, .. } = &self.frame;
        let (instance, extras) = match evidence {
            Evidence::Impl(ImplId::Closure(runner), types, inner) => {
                let runner = Instance { name: *runner, type_args: types.to_vec(), evidence: inner.to_vec() };
                (runner.substitute(&own.type_args, &own.evidence), Vec::new())
            }
            Evidence::Bound(at) if let Interface::Function(name) = function.bounds[usize::from(*at)].interface => {
                let extras = forward(self.theory.function(name)).extras.iter().map(|extra| entry[extra.index()]);
                (Instance { name, ..own.clone() }, extras.collect())
            }
            Evidence::Bound(_) | Evidence::Impl(ImplId::Declared(_), ..) => unreachable!("only a function is called"),
        };
        let callee = self.theory.function(instance.name);
        Given { callee, instance, value, extras, passer: self.on_entry(), site: passed.admits }
    }

    /// Every check on the way is a goal of the passer.
    fn call_given(&mut self, given: &Given<'f>, arguments: &[Term]) -> Flow {
        let args = [&[given.value], arguments, &given.extras].concat();
        let outer = (
            std::mem::replace(&mut self.subsuming, Subsuming::Calling(given.clone())),
            std::mem::take(&mut self.in_spec),
        );
        let (result, _) = self.with_checks(Checks::Proved, |executor| {
            executor.inside(given.callee, &given.instance, &args, |executor| {
                match executor.theory.view.body(given.callee.name) {
                    Some(body) => {
                        let returns = executor.run_body(body);
                        executor.join(returns)
                    }
                    None => {
                        given
                            .callee
                            .requires
                            .iter()
                            .for_each(|clause| executor.check_clause(clause, GoalKind::Subsumption));
                        Some(executor.trust(given.callee, &given.instance, &args, given.site).0)
                    }
                }
            })
        });
        (self.subsuming, self.in_spec) = outer;
        result
    }

    fn inside<T>(
        &mut self,
        function: &'f Function,
        instance: &Instance,
        args: &[Term],
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let caller = std::mem::replace(&mut self.frame, Frame::new(function, instance, args));
        let locals = std::mem::replace(&mut self.state.locals, State::new(function, args).locals);
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        (self.frame, self.state.locals) = (caller, locals);
        result
    }

    /// The functions to which `receiver` hands the value on, at any remove. None if it may be called out of sight.
    fn receivers(&self, receiver: &Instance, contract: Name) -> Option<IndexSet<(Instance, Name)>> {
        let (mut found, mut current, mut next) = (IndexSet::new(), (receiver.clone(), contract), 0);
        loop {
            let (function, (instance, contract)) = (self.theory.function(current.0.name), &current);
            self.theory.view.body(function.name).filter(|_| !self.hides_calls(function, *contract))?;
            let own = function.bounds.iter().position(|bound| bound.interface == Interface::Function(*contract))?;
            for node in function.expressions().flat_map(Expr::descendants) {
                let Some(call) = node.as_call() else { continue };
                let passed = function.passed_at(node.site).map(|passed| passed.contract);
                let handed = passed.filter(|next| *self.evidence_for(call, *next) == Evidence::Bound(own as u16));
                found.extend(handed.map(|next| (call.instance(&instance.type_args, &instance.evidence), next)));
            }
            match found.get_index(next) {
                Some(_) if next == MAX_RECEIVERS => return None,
                Some(another) => (current, next) = (another.clone(), next + 1),
                None => return Some(found),
            }
        }
    }

    /// Whether `contract` is called where running `function` does not show it: under a binder, or in a closure or a
    /// recursion scheme. Those two share the bounds of the function, and so are all that can call it.
    fn hides_calls(&self, function: &Function, contract: Name) -> bool {
        let is_binder = |node: &&Expr| matches!(node.kind, ExprKind::Quantify { .. } | ExprKind::Count { .. });
        let mut binders = function.expressions().flat_map(Expr::descendants).filter(is_binder);
        let (mut inner, mut next) = (IndexSet::from([function.name]), 0);
        while let Some(current) = inner.get_index(next).map(|name| self.theory.function(*name)) {
            for call in current.expressions().flat_map(Expr::descendants).filter_map(Expr::as_call) {
                if call.callee == contract && next > 0 {
                    return true;
                }
                inner.extend(call.evidence.iter().flat_map(Evidence::impls).filter_map(|it| it.0.node().as_function()));
                let callee = self.theory.function(call.callee);
                inner.extend((callee.is_spec() && callee.origin == Origin::Generated).then_some(callee.name));
            }
            next += 1;
        }
        binders.any(|binder| binder.callees().any(|callee| callee == contract))
    }

    /// Runs a receiver on `args`, or on any that it accepts, taking its own goals as proved.
    fn watch(&mut self, given: &Given<'f>, receiver: &Instance, contract: Name, args: Option<&[Term]>) {
        let (function, slot) = (self.theory.function(receiver.name), forward(self.theory.function(contract)).slot);
        let any = |local: &crate::ir::LocalInfo| match local.ty == Type::Param(slot) {
            true => given.value,
            false => self.arbitrary(&local.ty.substitute(&receiver.type_args)),
        };
        let args =
            args.map_or_else(|| function.locals[..function.params.len()].iter().map(any).collect(), <[Term]>::to_vec);
        self.subsuming = Subsuming::Watching(given.clone(), contract);
        self.with_checks(Checks::Assumed, |executor| {
            executor.inside(function, receiver, &args, |executor| {
                function.requires.iter().for_each(|clause| executor.check_clause(clause, GoalKind::Assertion));
                executor.run_to_exits();
            })
        });
        self.subsuming = Subsuming::No;
    }

    /// At a call in a receiver, once its own contract for the callee is known to be met.
    pub(super) fn notice_call(&mut self, call: &Call, args: &[Term]) {
        let (Subsuming::Watching(given, contract), Checks::Assumed) = (&self.subsuming, &self.checks) else { return };
        if call.callee == *contract {
            let (given, before) = (given.clone(), self.state.clone());
            let arguments = &args[1..=forward(self.theory.function(call.callee)).arity];
            let depth = std::mem::take(&mut self.depth);
            for (position, (argument, local)) in (0..).zip(arguments.iter().zip(&given.callee.locals[1..])) {
                self.observe(
                    Subject::Trial(given.site, position),
                    *argument,
                    local.ty.substitute(&given.instance.type_args),
                );
            }
            self.depth = depth;
            self.call_given(&given, arguments);
            self.state = before;
        }
    }
}
