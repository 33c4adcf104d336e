//! The goals of passing a function value: that it runs without a fault wherever the receiver may call it, and gives
//! what the receiver's contract for it promises. With no `requires` there, "wherever" is found by running the receiver.

use indexmap::IndexSet;

use super::state::State;
use super::{Checks, Executor, Flow, Frame, Reading};
use crate::ir::{Call, Expr, ExprKind, Forward, Function, GoalKind, Obligation, Passed, Site, Type};
use crate::vc::term::Term;
use crate::vc::theory::Instance;
use crate::vc::{Scope, Subject};

/// A value that is handed on further than this must run on all arguments.
const MAX_RECEIVERS: usize = 32;

/// A function value, as the function that passes it knows it.
#[derive(Clone)]
pub struct Given<'f> {
    /// What calling it calls: its runner, or the passer's own abstract function.
    callee: &'f Function,
    type_args: Vec<Type>,
    value: Term,
    extras: Vec<Term>,
    /// The passer's frame on entry, from whose measure a recursion through the value must fall.
    pub passer: (&'f Function, Vec<Type>, Vec<Term>),
    /// Where its faults are goals.
    pub site: Site,
}

#[derive(Default)]
pub enum Subsuming<'f> {
    #[default]
    No,
    /// The value is being called.
    Calling(Given<'f>),
    /// A receiver is being run, in which the value has this type parameter.
    Watching(Given<'f>, u16),
}

fn forward(contract: &Function) -> &Forward {
    contract.ties.forward.as_ref().expect("a parameter's contract belongs to an abstract function")
}

impl<'a: 'f, 'f> Executor<'_, 'a, 'f> {
    /// Called once the receiver's preconditions are known.
    pub(super) fn subsume(&mut self, site: Site, instance: &Instance, args: &[Term]) {
        if !matches!(self.checks, Checks::Proved) {
            return;
        }
        for passed in self.frame.function.passed_at(site) {
            let outer = (self.state.clone(), std::mem::replace(&mut self.scope, Scope::Everything));
            self.subsume_one(passed, instance, args);
            (self.state, self.scope) = outer;
        }
    }

    fn subsume_one(&mut self, passed: &Passed, receiver: &Instance, args: &[Term]) {
        let (contract, before) = (self.theory.function(passed.contract), self.state.clone());
        let Forward { param, slot, arity, extras } = forward(contract);
        let given = self.given(passed, args[param.index()]);
        let mut operands = vec![given.value];
        for (position, local) in (0..).zip(&contract.locals[1..=*arity]) {
            let ty = local.ty.substitute(&receiver.type_args);
            operands.push(self.arbitrary(&ty));
            self.observe(Subject::Trial(passed.keeps, position), operands[operands.len() - 1], ty);
        }
        operands.extend(extras.iter().map(|extra| args[extra.index()]));
        let reading = Reading::new(contract, &receiver.type_args, &operands);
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
        match is_left_open.then(|| self.receivers(receiver, *slot)).flatten() {
            None => raised.into_iter().for_each(|(goal, cases)| self.goals.entry(goal).or_default().extend(cases)),
            Some(later) => {
                let first = (receiver.clone(), *slot);
                for (position, (receiver, slot)) in [first].into_iter().chain(later).enumerate() {
                    self.state = before.clone();
                    self.watch(&given, &receiver, slot, (position == 0).then_some(args));
                }
            }
        }
    }

    fn given(&mut self, passed: &Passed, value: Term) -> Given<'f> {
        let Frame { function, type_args, entry, .. } = &self.frame;
        let (callee, own_args, extras) = match passed.ty.runner() {
            Some((runner, args)) => {
                (self.theory.function(runner), args.iter().map(|ty| self.instantiate(ty)).collect(), Vec::new())
            }
            None => {
                let mut own = function.ties.parameters.iter().map(|name| self.theory.function(*name));
                let own = own.find(|own| Type::Param(forward(own).slot) == passed.ty).expect("it is a parameter");
                let identity = (0..function.type_params.len() as u16).map(|at| self.instantiate(&Type::Param(at)));
                (own, identity.collect(), forward(own).extras.iter().map(|extra| entry[extra.index()]).collect())
            }
        };
        Given {
            callee,
            type_args: own_args,
            value,
            extras,
            passer: (function, type_args.clone(), entry.clone()),
            site: passed.admits,
        }
    }

    /// Every check on the way is a goal of the passer.
    fn call_given(&mut self, given: &Given<'f>, arguments: &[Term]) -> Flow {
        let args = [&[given.value], arguments, &given.extras].concat();
        let outer = (
            std::mem::replace(&mut self.subsuming, Subsuming::Calling(given.clone())),
            std::mem::take(&mut self.in_spec),
        );
        let (result, _) = self.with_checks(Checks::Proved, |executor| {
            executor.inside(given.callee, &given.type_args, &args, |executor| match given.callee.code() {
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
                    let instance = Instance { name: given.callee.name, type_args: given.type_args.clone() };
                    Some(executor.trust(given.callee, &instance, &args, given.site).0)
                }
            })
        });
        (self.subsuming, self.in_spec) = outer;
        result
    }

    fn inside<T>(
        &mut self,
        function: &'f Function,
        type_args: &[Type],
        args: &[Term],
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let caller = std::mem::replace(&mut self.frame, Frame::new(function, type_args, args));
        let locals = std::mem::replace(&mut self.state.locals, State::new(function, args).locals);
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        (self.frame, self.state.locals) = (caller, locals);
        result
    }

    /// The functions to which `receiver` hands the value on, at any remove. None if it may be called out of sight.
    fn receivers(&self, receiver: &Instance, slot: u16) -> Option<IndexSet<(Instance, u16)>> {
        let (mut found, mut current, mut next) = (IndexSet::new(), (receiver.clone(), slot), 0);
        loop {
            let (function, own) = (self.theory.function(current.0.name), Type::Param(current.1));
            let calls_it = |node: &Expr| matches!(&node.kind, ExprKind::Call(call) if self.calls_slot(call, current.1));
            let hides_it = |node: &Expr| match &node.kind {
                ExprKind::Quantify { .. } | ExprKind::Count { .. } => node.descendants().any(calls_it),
                ExprKind::Construct(_, captured) if node.ty.runner().is_some() => {
                    captured.iter().flat_map(Expr::descendants).any(|part| holds(&part.ty, &own))
                }
                _ => false,
            };
            function.code()?;
            if function.expressions().flat_map(Expr::descendants).any(hides_it) {
                return None;
            }
            for passed in function.ties.passed.iter().filter(|passed| passed.ty == own) {
                let Some(ExprKind::Call(call)) = function.find(passed.call).map(|node| &node.kind) else { continue };
                let type_args = call.type_args.iter().map(|ty| ty.substitute(&current.0.type_args)).collect();
                found.insert((
                    Instance { name: call.callee, type_args },
                    forward(self.theory.function(passed.contract)).slot,
                ));
            }
            match found.get_index(next) {
                Some(_) if next == MAX_RECEIVERS => return None,
                Some(another) => (current, next) = (another.clone(), next + 1),
                None => return Some(found),
            }
        }
    }

    fn calls_slot(&self, call: &Call, slot: u16) -> bool {
        self.theory.function(call.callee).ties.forward.as_ref().is_some_and(|forward| forward.slot == slot)
    }

    /// Runs a receiver on `args`, or on any that it accepts, taking its own goals as proved.
    fn watch(&mut self, given: &Given<'f>, receiver: &Instance, slot: u16, args: Option<&[Term]>) {
        let function = self.theory.function(receiver.name);
        let any = |local: &crate::ir::LocalInfo| match local.ty == Type::Param(slot) {
            true => given.value,
            false => self.arbitrary(&local.ty.substitute(&receiver.type_args)),
        };
        let args =
            args.map_or_else(|| function.locals[..function.params.len()].iter().map(any).collect(), <[Term]>::to_vec);
        self.subsuming = Subsuming::Watching(given.clone(), slot);
        self.with_checks(Checks::Assumed, |executor| {
            executor.inside(function, &receiver.type_args, &args, |executor| {
                function.requires.iter().for_each(|clause| executor.check_clause(clause, GoalKind::Assertion));
                executor.run_to_exits();
            })
        });
        self.subsuming = Subsuming::No;
    }

    /// At a call in a receiver, once its own contract for the callee is known to be met.
    pub(super) fn notice_call(&mut self, call: &Call, args: &[Term]) {
        let (Subsuming::Watching(given, slot), Checks::Assumed) = (&self.subsuming, &self.checks) else { return };
        if self.calls_slot(call, *slot) {
            let (given, before) = (given.clone(), self.state.clone());
            let arguments = &args[1..=forward(self.theory.function(call.callee)).arity];
            let depth = std::mem::take(&mut self.depth);
            for (position, (argument, local)) in (0..).zip(arguments.iter().zip(&given.callee.locals[1..])) {
                self.observe(Subject::Trial(given.site, position), *argument, local.ty.substitute(&given.type_args));
            }
            self.depth = depth;
            self.call_given(&given, arguments);
            self.state = before;
        }
    }
}

/// Whether a value of `ty` may hold one of `inner`. The type of a function value names more than it holds.
fn holds(ty: &Type, inner: &Type) -> bool {
    let parts = ty.arguments();
    ty == inner || parts[..if ty.runner().is_some() { 1 } else { parts.len() }].iter().any(|part| holds(part, inner))
}
