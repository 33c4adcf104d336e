//! Tasks, channels and resources, for the interpreter and for built programs alike. Each task has a thread; all
//! waiting goes through one lock, so that a task can be stopped while it waits and a deadlock is noticed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

pub const MAX_RUNNING: usize = 4096;

/// Why a task cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interrupt {
    Stopped,
    Deadlock,
    TooMany,
}

impl Interrupt {
    pub fn message(self) -> String {
        match self {
            Interrupt::Stopped => "stopped: it waits for a task that was cancelled".into(),
            Interrupt::Deadlock => "stopped: every task is waiting, and none is left to send or to finish".into(),
            Interrupt::TooMany => format!("stopped: no thread is left for a task; at most {MAX_RUNNING} run at once"),
        }
    }
}

/// `V` is what tasks give and channels carry.
pub struct Scheduler<V> {
    state: Mutex<State<V>>,
    changed: Condvar,
}

struct State<V> {
    /// Numbers tasks and channels, and orders the ends of tasks.
    clock: u64,
    /// A task that is stopped leaves it at once.
    tasks: BTreeMap<u64, Task<V>>,
    /// Parent and child, for each of `tasks`.
    family: BTreeSet<(u64, u64)>,
    /// Those that hold something.
    channels: BTreeMap<u64, VecDeque<V>>,
    /// Resource and holder, in the order of acquiring.
    holds: Vec<(Vec<u8>, u64)>,
    running: usize,
    /// How many have found nothing to do since the last change.
    waiting: usize,
    changes: u64,
}

struct Task<V> {
    parent: u64,
    is_stopped: Arc<AtomicBool>,
    /// Nothing reads its value, and its parent's function waits for it.
    is_kept: bool,
    /// When it finished, and with what.
    outcome: Option<(u64, V)>,
}

/// A thread's standing with the scheduler.
#[derive(Clone)]
pub struct Member {
    pub id: u64,
    is_stopped: Arc<AtomicBool>,
}

impl Member {
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }
}

impl<V> State<V> {
    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    fn children(&self, parent: &Member, since: u64) -> impl Iterator<Item = u64> {
        self.family.range((parent.id, since)..=(parent.id, u64::MAX)).map(|(_, child)| *child)
    }

    fn stop(&mut self, id: u64) {
        if let Some(task) = self.tasks.remove(&id) {
            self.family.remove(&(task.parent, id));
            task.is_stopped.store(true, Ordering::Relaxed);
        }
    }
}

impl<V: Clone> Default for Scheduler<V> {
    fn default() -> Self {
        Scheduler::new()
    }
}

impl<V: Clone> Scheduler<V> {
    pub const fn new() -> Self {
        let state = State {
            clock: 0,
            tasks: BTreeMap::new(),
            family: BTreeSet::new(),
            channels: BTreeMap::new(),
            holds: Vec::new(),
            running: 0,
            waiting: 0,
            changes: 0,
        };
        Scheduler { state: Mutex::new(state), changed: Condvar::new() }
    }

    fn lock(&self) -> MutexGuard<'_, State<V>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, change: impl FnOnce(&mut State<V>) -> T) -> T {
        let mut state = self.lock();
        state.changes += 1;
        if std::mem::take(&mut state.waiting) > 0 {
            self.changed.notify_all();
        }
        change(&mut state)
    }

    /// `ready` may take what it waited for, but must give nobody else a reason to go on.
    fn wait<T>(&self, me: &Member, mut ready: impl FnMut(&mut State<V>) -> Option<T>) -> Result<T, Interrupt> {
        let mut state = self.lock();
        while !me.is_stopped() {
            if let Some(value) = ready(&mut state) {
                return Ok(value);
            }
            if state.waiting + 1 == state.running {
                return Err(Interrupt::Deadlock);
            }
            state.waiting += 1;
            let seen = state.changes;
            state = self.changed.wait_while(state, |now| now.changes == seen).unwrap_or_else(PoisonError::into_inner);
        }
        Err(Interrupt::Stopped)
    }

    /// Makes a task, or without a parent the member for a thread that was there already. Each ends with `finish`.
    pub fn start(&self, parent: Option<&Member>) -> Result<Member, Interrupt> {
        let mut state = self.lock();
        if parent.is_some() && state.running > MAX_RUNNING {
            return Err(Interrupt::TooMany);
        }
        let (id, is_stopped, parent) = (state.tick(), Arc::default(), parent.map_or(0, |parent| parent.id));
        state.tasks.insert(id, Task { parent, is_stopped: Arc::clone(&is_stopped), is_kept: false, outcome: None });
        state.family.insert((parent, id));
        state.running += 1;
        Ok(Member { id, is_stopped })
    }

    /// Without a value, the task was stopped or failed.
    pub fn finish(&self, me: &Member, value: Option<V>) {
        self.change(|state| {
            state.children(me, 0).collect::<Vec<_>>().into_iter().for_each(|child| state.stop(child));
            state.holds.retain(|(_, holder)| *holder != me.id);
            state.running -= 1;
            let now = state.tick();
            match (state.tasks.get_mut(&me.id), value) {
                (Some(task), Some(value)) if !task.is_kept => task.outcome = Some((now, value)),
                _ => state.stop(me.id),
            }
        });
    }

    pub fn stop(&self, task: u64) {
        self.change(|state| state.stop(task));
    }

    pub fn stop_all(&self) {
        self.change(|state| Vec::from_iter(state.tasks.keys().copied()).into_iter().for_each(|task| state.stop(task)));
    }

    pub fn keep(&self, task: u64) {
        self.change(|state| match state.tasks.get_mut(&task) {
            Some(task) if task.outcome.is_none() => task.is_kept = true,
            _ => state.stop(task),
        });
    }

    /// A number that nothing else has, above all earlier ones: for a channel, or to `leave` from.
    pub fn number(&self) -> u64 {
        self.lock().tick()
    }

    /// Of the tasks that it started after `since`, waits for those that are kept, and stops the others.
    pub fn leave(&self, me: &Member, since: u64) -> Result<(), Interrupt> {
        self.change(|state| {
            let named: Vec<u64> = state.children(me, since).filter(|child| !state.tasks[child].is_kept).collect();
            named.into_iter().for_each(|child| state.stop(child));
        });
        self.wait(me, |state| state.children(me, since).next().is_none().then_some(()))
    }

    /// A task that waits for one that was stopped stops too.
    pub fn join(&self, me: &Member, task: u64) -> Result<V, Interrupt> {
        self.wait(me, |state| match state.tasks.get(&task) {
            Some(task) => task.outcome.as_ref().map(|(_, value)| Ok(value.clone())),
            None => Some(Err(Interrupt::Stopped)),
        })?
    }

    /// The position of the first of them to finish.
    pub fn first(&self, me: &Member, tasks: &[u64]) -> Result<usize, Interrupt> {
        self.wait(me, |state| {
            let end = |task| Some(state.tasks.get(task)?.outcome.as_ref()?.0);
            let first = tasks.iter().enumerate().filter_map(|(position, task)| Some((end(task)?, position))).min();
            let is_hopeless = !tasks.iter().any(|task| state.tasks.contains_key(task));
            first.map(|(_, position)| Ok(position)).or(is_hopeless.then_some(Err(Interrupt::Stopped)))
        })?
    }

    pub fn send(&self, me: &Member, channel: u64, value: V) -> Result<(), Interrupt> {
        self.change(|state| match me.is_stopped() {
            true => Err(Interrupt::Stopped),
            false => {
                state.channels.entry(channel).or_default().push_back(value);
                Ok(())
            }
        })
    }

    pub fn receive(&self, me: &Member, channel: u64) -> Result<V, Interrupt> {
        self.wait(me, |state| {
            let queue = state.channels.get_mut(&channel)?;
            let value = queue.pop_front();
            if queue.is_empty() {
                state.channels.remove(&channel);
            }
            value
        })
    }

    pub fn acquire(&self, me: &Member, resource: &[u8], is_shared: bool) -> Result<(), Interrupt> {
        self.wait(me, |state| {
            let is_free = is_shared || state.holds.iter().all(|(held, _)| held != resource);
            is_free.then(|| state.holds.push((resource.into(), me.id)))
        })
    }

    pub fn release(&self, me: &Member) {
        self.change(|state| {
            if let Some(last) = state.holds.iter().rposition(|(_, holder)| *holder == me.id) {
                state.holds.remove(last);
            }
        });
    }
}
