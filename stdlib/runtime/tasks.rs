//! Tasks, channels and resources in a built program. A task that is stopped unwinds its thread.

use std::any::Any;
use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::scheduler::{Interrupt, Member, Scheduler};
use super::{Native, Value, View, stack, stop};

type Carried = Arc<dyn Any + Send + Sync>;

/// A task moves to a segment of its own as it starts.
const FIRST_STACK: usize = 256 << 10;

static SCHEDULER: Scheduler<Carried> = Scheduler::new();

struct Membership {
    member: Member,
    is_task: bool,
}

impl Drop for Membership {
    fn drop(&mut self) {
        if !self.is_task {
            SCHEDULER.finish(&self.member, None);
        }
    }
}

thread_local! {
    static ME: OnceCell<Membership> = const { OnceCell::new() };
}

fn attempt<T>(action: impl FnOnce(&Member) -> Result<T, Interrupt>) -> Result<T, Interrupt> {
    let joining = || Membership { member: SCHEDULER.start(None, &[]), is_task: false };
    ME.with(|me| action(&me.get_or_init(joining).member))
}

fn act<T>(action: impl FnOnce(&Member) -> Result<T, Interrupt>) -> T {
    attempt(action).unwrap_or_else(|why| interrupt(why))
}

#[cold]
fn interrupt(why: Interrupt) -> ! {
    match why {
        Interrupt::Stopped if ME.with(|me| me.get().is_some_and(|me| me.is_task)) => resume_unwind(Box::new(why)),
        _ => stop(why.message()),
    }
}

/// A task or a channel holds only its number.
pub fn number(handle: Value) -> u64 {
    u64::own(&handle.part(0)).unwrap_or(0)
}

fn unpack<T: Native + Any + Send + Sync>(carried: Carried) -> T {
    let value = carried.downcast().unwrap_or_else(|_| stop("stopped: a boundary gave a channel of another type"));
    Arc::try_unwrap(value).unwrap_or_else(|shared| T::duplicate(&shared))
}

/// The value of a ghost variable, on its way into a task.
pub struct Ghost(Value<'static>);

// SAFETY: a detached value shares no `Rc` with any other, and looks at no variable.
unsafe impl Send for Ghost {}

impl Ghost {
    pub fn of(value: Value) -> Ghost {
        Ghost(value.detach())
    }

    pub fn value(self) -> Value<'static> {
        self.0
    }
}

/// `captured` are the tasks that it may wait for. Unless it `may_diverge`, it ends whatever its parent does next.
pub fn start<T: Any + Send + Sync>(
    may_diverge: bool,
    captured: &[u64],
    body: impl FnOnce() -> T + Send + 'static,
) -> u64 {
    if !may_diverge && SCHEDULER.is_crowded() {
        let (own_tasks, value) = (scope(), stack::deeper(body));
        drop(own_tasks);
        return act(|me| Ok(SCHEDULER.finished(me, Arc::new(value))));
    }
    let member = act(|me| Ok(SCHEDULER.start(Some(me), captured)));
    let id = member.id;
    let run = move || {
        ME.with(|me| _ = me.set(Membership { member: member.clone(), is_task: true }));
        let value = catch_unwind(AssertUnwindSafe(|| stack::grow(body))).ok();
        let value = value.filter(|_| waited(SCHEDULER.leave(&member, 0)));
        SCHEDULER.finish(&member, value.map(|value| Arc::new(value) as Carried));
    };
    std::thread::Builder::new()
        .stack_size(FIRST_STACK)
        .spawn(run)
        .map_or_else(|_| interrupt(Interrupt::NoThread), |_| id)
}

/// False if the task was stopped meanwhile.
fn waited(outcome: Result<(), Interrupt>) -> bool {
    match outcome {
        Ok(()) | Err(Interrupt::Stopped) => outcome.is_ok(),
        Err(why) => stop(why.message()),
    }
}

/// Lasts as long as a function that starts tasks.
pub struct Scope(u64);

pub fn scope() -> Scope {
    Scope(SCHEDULER.number())
}

impl Drop for Scope {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            waited(attempt(|me| SCHEDULER.leave(me, self.0)));
        }
    }
}

/// Begins each turn of a loop that a task can reach.
#[inline]
pub fn turn() {
    if ME.with(|me| me.get().is_some_and(|me| me.member.is_stopped())) {
        interrupt(Interrupt::Stopped);
    }
}

pub fn join<T: Native + Any + Send + Sync>(task: &impl View) -> T {
    unpack(act(|me| SCHEDULER.join(me, number(task.view()))))
}

pub fn first(tasks: &[impl View]) -> u64 {
    let tasks: Vec<u64> = tasks.iter().map(|task| number(task.view())).collect();
    act(|me| SCHEDULER.first(me, &tasks)) as u64
}

pub fn cancel(task: &impl View) {
    act(|me| {
        SCHEDULER.forget(me, number(task.view()));
        Ok(())
    });
}

pub fn keep(task: &impl View) {
    SCHEDULER.keep(number(task.view()));
}

pub fn channel<C: Native>() -> C {
    C::own(&Value::data(0, vec![SCHEDULER.number().view()])).expect("a channel is its number")
}

pub fn send<T: Any + Send + Sync>(channel: &impl View, value: T) {
    act(|me| SCHEDULER.send(me, number(channel.view()), Arc::new(value)));
}

pub fn receive<T: Native + Any + Send + Sync>(channel: &impl View) -> T {
    unpack(act(|me| SCHEDULER.receive(me, number(channel.view()))))
}

pub fn acquire(resource: &[u8], is_shared: &bool) {
    act(|me| SCHEDULER.acquire(me, resource, *is_shared));
}

pub fn release() {
    act(|me| {
        SCHEDULER.release(me);
        Ok(())
    });
}
