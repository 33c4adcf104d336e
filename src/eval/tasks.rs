//! Tasks. A run for verification does each where it starts, and lets the oracle say which was first and what a channel
//! gave. A real run gives each a thread and a machine of its own.

use std::sync::{Mutex, PoisonError};
use std::thread::Scope;

use super::machine::{Flow, Frame, Machine, Stop};
use super::scheduler::{Interrupt, Member, Scheduler};
use super::{Effects, Inconclusive, Outcome, Settings, Value};
use crate::ir::{Expr, ExprKind, FINISHED, Function, Instance, Intrinsic, Program, RUNNING, Site};

/// What all the threads of a real run share.
pub(super) struct Shared<'a> {
    program: &'a Program,
    subject: &'a Function,
    settings: Settings,
    effects: &'a dyn Effects,
    cancel: &'a (dyn Fn() -> bool + Sync),
    scheduler: Scheduler<Value>,
    /// What first went wrong in a task, which ends the whole run.
    failure: Mutex<Option<Outcome>>,
}

/// A task that is ready for its thread.
struct Job {
    member: Member,
    instance: Instance,
    site: Site,

    /// A copy of the frame that started it.
    frame: Vec<Value>,
}

/// One thread's part in a real run.
#[derive(Clone, Copy)]
pub(super) struct Thread<'a> {
    scheduler: &'a Scheduler<Value>,
    member: &'a Member,
    spawn: &'a dyn Fn(Job) -> std::io::Result<()>,
}

impl<'a> Shared<'a> {
    pub fn new(
        (program, subject): (&'a Program, &'a Function),
        settings: Settings,
        effects: &'a dyn Effects,
        cancel: &'a (dyn Fn() -> bool + Sync),
    ) -> Self {
        Shared { program, subject, settings, effects, cancel, scheduler: Scheduler::new(), failure: Mutex::default() }
    }

    /// Gives `work` a machine, and returns once every task has ended, with the failure of one if any failed.
    pub fn run<T>(&self, work: impl FnOnce(Machine) -> T) -> (T, Option<Outcome>) {
        let member = self.scheduler.start(None, &[]);
        let result = std::thread::scope(|scope| {
            let result = self.with_machine(scope, &member, work);
            self.scheduler.stop_all();
            self.scheduler.finish(&member, None);
            result
        });
        (result, self.failure.lock().unwrap_or_else(PoisonError::into_inner).take())
    }

    fn with_machine<'s, T>(&'s self, scope: &'s Scope<'s, '_>, member: &Member, work: impl FnOnce(Machine) -> T) -> T {
        let spawn =
            |job: Job| std::thread::Builder::new().spawn_scoped(scope, move || self.perform(scope, job)).map(drop);
        let mut machine = Machine::new(self.program, self.subject, self.settings, self.cancel);
        machine.effects = Some(self.effects);
        machine.thread = Some(Thread { scheduler: &self.scheduler, member, spawn: &spawn });
        work(machine)
    }

    fn perform<'s>(&'s self, scope: &'s Scope<'s, '_>, Job { member, instance, site, frame }: Job) {
        let value = self.with_machine(scope, &member, |mut machine| {
            let function = machine.callee(instance.name);
            let body = function.body.expr().into_iter().flat_map(Expr::descendants).find_map(|node| match &node.kind {
                ExprKind::Start(body) if node.site == site => Some(body),
                _ => None,
            });
            machine.stack = frame;
            let frame = Frame {
                function,
                base: 0,
                types: &instance.type_args,
                evidence: &instance.evidence,
                spec_mode: false,
                annotated: machine.runs_slag(function),
                measure: None,
                effects_before: u64::MAX,
            };
            let mut ended =
                machine.with_tasks(|machine| machine.eval(body.expect("the task is in its function"), &frame));
            // A task that idles is no fault while something can still stop it: it waits on a channel that nobody has.
            if matches!((&ended, &machine.halted), (Err(Stop::Halt), Inconclusive::Endless)) {
                ended =
                    self.scheduler.receive(&member, self.scheduler.number()).map_err(|why| machine.interrupted(why));
            }
            match ended {
                Ok(value) => Some(value),
                Err(Stop::Halt) if matches!(machine.halted, Inconclusive::Stopped) => None,
                Err(stop) => {
                    self.failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(machine.outcome(stop));
                    self.scheduler.stop_all();
                    None
                }
            }
        });
        self.scheduler.finish(&member, value);
    }
}

/// A task or a channel holds only its number.
fn number(handle: &Value) -> u64 {
    handle.parts().first().and_then(|only| only.as_int()?.try_into().ok()).unwrap_or(0)
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn start(&mut self, expr: &Expr, body: &Expr, frame: &Frame) -> Flow<Value> {
        let running = |number: u64| Value::data(RUNNING, vec![Value::int(number)]);
        let Some(thread) = self.thread else {
            return match self.eval(body, frame) {
                Err(Stop::Halt) if matches!(self.halted, Inconclusive::Endless) => Ok(running(0)),
                value => Ok(Value::data(FINISHED, vec![value?])),
            };
        };
        self.effects_done += 1;
        if !frame.function.may_diverge() && thread.scheduler.is_crowded() {
            let value = self.with_tasks(|machine| machine.eval(body, frame))?;
            let id = thread.scheduler.finished(thread.member, value);
            self.first_task.get_or_insert(id);
            return Ok(running(id));
        }
        let tasks = body.captures().into_iter().filter(|local| frame.function.local(*local).ty.task_result().is_some());
        let captured: Vec<u64> = tasks.map(|local| number(&self.stack[frame.slot(local)])).collect();
        let member = thread.scheduler.start(Some(thread.member), &captured);
        let copy = self.stack[frame.base..frame.first_values().end].to_vec();
        let job = Job {
            member: member.clone(),
            site: expr.site,
            instance: Instance {
                name: frame.function.name,
                type_args: frame.types.into(),
                evidence: frame.evidence.into(),
            },
            frame: copy,
        };
        if (thread.spawn)(job).is_err() {
            thread.scheduler.finish(&member, None);
            return Err(self.interrupted(Interrupt::NoThread));
        }
        self.first_task.get_or_insert(member.id);
        Ok(running(member.id))
    }

    /// Runs a body, and then sees to the tasks that it started.
    #[inline]
    pub(super) fn with_tasks(&mut self, body: impl FnOnce(&mut Self) -> Flow<Value>) -> Flow<Value> {
        let outer = self.first_task.take();
        let value = body(self);
        match (std::mem::replace(&mut self.first_task, outer), self.thread, &value) {
            (Some(first), Some(thread), Ok(_) | Err(Stop::Return)) => {
                thread.scheduler.leave(thread.member, first).map_err(|why| self.interrupted(why)).and(value)
            }
            _ => value,
        }
    }

    /// At each turn of a loop, a task that was stopped ends.
    #[inline]
    pub(super) fn heed_stop(&mut self) -> Flow<()> {
        match self.thread {
            Some(thread) if thread.member.is_stopped() => Err(self.interrupted(Interrupt::Stopped)),
            _ => Ok(()),
        }
    }

    #[cold]
    fn interrupted(&mut self, why: Interrupt) -> Stop {
        self.halt(if why == Interrupt::Stopped {
            Inconclusive::Stopped
        } else {
            Inconclusive::Effect(why.message().into())
        })
    }

    #[inline(never)]
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, frame: &Frame) -> Flow<Value> {
        let arguments = &self.stack[frame.parameters()];
        let Some(Thread { scheduler, member, .. }) = self.thread else {
            return match (intrinsic, arguments) {
                (Intrinsic::Join, [Value::Data(FINISHED, value)]) => Ok(value[0].clone()),
                (Intrinsic::Join, _) => Err(self.halt(Inconclusive::Endless)),
                (Intrinsic::Channel, _) => Ok(Value::data(0, vec![Value::int(0)])),
                (Intrinsic::First | Intrinsic::Receive | Intrinsic::Send, _) => self.consult_oracle(frame),
                (
                    Intrinsic::Cancel | Intrinsic::Forget | Intrinsic::Keep | Intrinsic::Acquire | Intrinsic::Release,
                    _,
                ) => Ok(Value::UNIT),
            };
        };
        self.effects_done += 1;
        let done = |()| Value::UNIT;
        let result = match intrinsic {
            Intrinsic::Join => scheduler.join(member, number(&arguments[0])),
            Intrinsic::First => {
                scheduler.first(member, &Vec::from_iter(arguments[0].parts().iter().map(number))).map(Value::int)
            }
            Intrinsic::Cancel | Intrinsic::Forget => {
                scheduler.forget(member, number(&arguments[0]));
                Ok(Value::UNIT)
            }
            Intrinsic::Keep => {
                scheduler.keep(number(&arguments[0]));
                Ok(Value::UNIT)
            }
            Intrinsic::Channel => Ok(Value::data(0, vec![Value::int(scheduler.number())])),
            Intrinsic::Send => scheduler.send(member, number(&arguments[0]), arguments[1].clone()).map(done),
            Intrinsic::Receive => scheduler.receive(member, number(&arguments[0])),
            Intrinsic::Acquire => {
                let (resource, is_shared) =
                    (arguments[0].as_bytes().unwrap_or_default(), arguments[1] == Value::Bool(true));
                scheduler.acquire(member, &resource, is_shared).map(done)
            }
            Intrinsic::Release => {
                scheduler.release(member);
                Ok(Value::UNIT)
            }
        };
        result.map_err(|why| self.interrupted(why))
    }
}
