//! Tasks, channels and resources, for the interpreter and for built programs alike. A task has a thread; all
//! waiting goes through one lock, so that a task can be stopped while it waits and a deadlock is noticed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

/// Past so many threads, a task that is sure to end by itself runs where it starts.
const CROWD: usize = 4096;
/// What a wait for any resource is about. Every other wait is about the number of a task or a channel.
const RESOURCES: u64 = 0;

/// Why a task cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interrupt {
    Stopped,
    Deadlock,
    NoThread,
}

impl Interrupt {
    pub fn message(self) -> &'static str {
        match self {
            Interrupt::Stopped => "stopped: it waits for a task that was cancelled",
            Interrupt::Deadlock => "stopped: every task is waiting, and none is left to send or to finish",
            Interrupt::NoThread => "stopped: the system has no thread left for a task",
        }
    }
}

/// `V` is what tasks give and channels carry.
pub struct Scheduler<V>(Mutex<State<V>>);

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
    /// Those that have nothing to do, each with what its wait is about and the signal that ends it.
    parked: BTreeMap<u64, (Vec<u64>, Arc<Condvar>)>,
    /// What a wait is about, and who waits, for each of `parked`. A change wakes only those that it concerns.
    watchers: BTreeSet<(u64, u64)>,
}

struct Task<V> {
    parent: u64,
    is_stopped: Arc<AtomicBool>,
    /// Nothing reads its value, and its parent's function waits for it.
    is_kept: bool,
    /// Its name is gone, so it is stopped as soon as it has no `readers`.
    is_forgotten: bool,
    /// How many unfinished tasks have it among their `captured`, and so may wait for it.
    readers: usize,
    captured: Vec<u64>,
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

    fn add(&mut self, parent: u64, captured: &[u64], value: Option<V>) -> Member {
        let (id, is_stopped) = (self.tick(), Arc::default());
        captured.iter().for_each(|other| self.tasks.get_mut(other).into_iter().for_each(|other| other.readers += 1));
        let task = Task {
            parent,
            is_stopped: Arc::clone(&is_stopped),
            is_kept: false,
            is_forgotten: false,
            readers: 0,
            captured: captured.into(),
            outcome: value.map(|value| (id, value)),
        };
        self.tasks.insert(id, task);
        self.family.insert((parent, id));
        Member { id, is_stopped }
    }

    fn children(&self, parent: &Member, since: u64) -> impl Iterator<Item = u64> {
        self.family.range((parent.id, since)..=(parent.id, u64::MAX)).map(|(_, child)| *child)
    }

    fn unpark(&mut self, member: u64) {
        if let Some((subjects, signal)) = self.parked.remove(&member) {
            subjects.into_iter().for_each(|subject| _ = self.watchers.remove(&(subject, member)));
            signal.notify_one();
        }
    }

    fn wake(&mut self, subject: u64) {
        while let Some(&(_, member)) = self.watchers.range((subject, 0)..=(subject, u64::MAX)).next() {
            self.unpark(member);
        }
    }

    /// Takes a reader from each. Gives those that nothing can wait for any more.
    fn let_go(&mut self, mut captured: Vec<u64>) -> Vec<u64> {
        captured.retain(|id| {
            self.tasks.get_mut(id).is_some_and(|task| {
                task.readers -= 1;
                task.readers == 0 && task.is_forgotten
            })
        });
        captured
    }

    fn stop(&mut self, mut pending: Vec<u64>) {
        while let Some(id) = pending.pop() {
            let Some(task) = self.tasks.remove(&id) else { continue };
            self.family.remove(&(task.parent, id));
            task.is_stopped.store(true, Ordering::Relaxed);
            self.unpark(id);
            self.wake(id);
            self.wake(task.parent);
            pending.extend(self.let_go(task.captured));
        }
    }

    fn forget(&mut self, id: u64) {
        match self.tasks.get_mut(&id) {
            Some(task) if task.readers > 0 => task.is_forgotten = true,
            _ => self.stop(vec![id]),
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
        Scheduler(Mutex::new(State {
            clock: RESOURCES,
            tasks: BTreeMap::new(),
            family: BTreeSet::new(),
            channels: BTreeMap::new(),
            holds: Vec::new(),
            running: 0,
            parked: BTreeMap::new(),
            watchers: BTreeSet::new(),
        }))
    }

    fn lock(&self) -> MutexGuard<'_, State<V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `ready` may take what it waited for, but must give nobody else a reason to go on.
    fn wait<T>(
        &self,
        me: &Member,
        about: &[u64],
        mut ready: impl FnMut(&mut State<V>) -> Option<T>,
    ) -> Result<T, Interrupt> {
        let mut state = self.lock();
        while !me.is_stopped() {
            if let Some(value) = ready(&mut state) {
                return Ok(value);
            }
            if state.parked.len() + 1 == state.running {
                return Err(Interrupt::Deadlock);
            }
            let signal = Arc::new(Condvar::new());
            state.parked.insert(me.id, (about.into(), Arc::clone(&signal)));
            state.watchers.extend(about.iter().map(|subject| (*subject, me.id)));
            state =
                signal.wait_while(state, |now| now.parked.contains_key(&me.id)).unwrap_or_else(PoisonError::into_inner);
        }
        Err(Interrupt::Stopped)
    }

    /// Makes a task, or without a parent the member for a thread that was there already. Each ends with `finish`.
    pub fn start(&self, parent: Option<&Member>, captured: &[u64]) -> Member {
        let mut state = self.lock();
        state.running += 1;
        state.add(parent.map_or(0, |parent| parent.id), captured, None)
    }

    pub fn is_crowded(&self) -> bool {
        self.lock().running > CROWD
    }

    /// The number of a task that its parent has run by itself.
    pub fn finished(&self, parent: &Member, value: V) -> u64 {
        self.lock().add(parent.id, &[], Some(value)).id
    }

    /// Without a value, the task was stopped or failed.
    pub fn finish(&self, me: &Member, value: Option<V>) {
        let state = &mut *self.lock();
        let (mut ended, now) = (Vec::from_iter(state.children(me, 0)), state.tick());
        match (state.tasks.get_mut(&me.id), value) {
            (Some(task), Some(value)) if !task.is_kept => {
                task.outcome = Some((now, value));
                let captured = std::mem::take(&mut task.captured);
                ended.extend(state.let_go(captured));
                state.wake(me.id);
            }
            _ => ended.push(me.id),
        }
        state.stop(ended);
        if state.holds.iter().any(|(_, holder)| *holder == me.id) {
            state.holds.retain(|(_, holder)| *holder != me.id);
            state.wake(RESOURCES);
        }
        state.running -= 1;
        // If all that are left wait, one of them must notice.
        if let Some(&member) = state.parked.keys().next().filter(|_| state.parked.len() == state.running) {
            state.unpark(member);
        }
    }

    /// Stops a task whose name is gone, once no other task can wait for it.
    pub fn forget(&self, me: &Member, task: u64) {
        let state = &mut *self.lock();
        if let Some(own) = state.tasks.get_mut(&me.id).filter(|own| own.captured.contains(&task)) {
            own.captured.retain(|id| *id != task);
            state.let_go(vec![task]);
        }
        state.forget(task);
    }

    pub fn stop_all(&self) {
        let mut state = self.lock();
        let all = state.tasks.keys().copied().collect();
        state.stop(all);
    }

    pub fn keep(&self, task: u64) {
        let mut state = self.lock();
        match state.tasks.get_mut(&task) {
            Some(task) if task.outcome.is_none() => task.is_kept = true,
            _ => state.stop(vec![task]),
        }
    }

    /// A number that nothing else has, above all earlier ones: for a channel, or to `leave` from.
    pub fn number(&self) -> u64 {
        self.lock().tick()
    }

    /// Of the tasks that it started after `since`, waits for those that are kept, and forgets the others.
    pub fn leave(&self, me: &Member, since: u64) -> Result<(), Interrupt> {
        let mut state = self.lock();
        let named: Vec<u64> = state.children(me, since).filter(|child| !state.tasks[child].is_kept).collect();
        named.into_iter().for_each(|child| state.forget(child));
        drop(state);
        self.wait(me, &[me.id], |state| state.children(me, since).next().is_none().then_some(()))
    }

    /// A task is gone only if the parent of the one that waits for it was stopped, which stops that one too.
    pub fn join(&self, me: &Member, task: u64) -> Result<V, Interrupt> {
        self.wait(me, &[task], |state| match state.tasks.get(&task) {
            Some(task) => task.outcome.as_ref().map(|(_, value)| Ok(value.clone())),
            None => Some(Err(Interrupt::Stopped)),
        })?
    }

    /// The position of the first of them to finish.
    pub fn first(&self, me: &Member, tasks: &[u64]) -> Result<usize, Interrupt> {
        self.wait(me, tasks, |state| {
            let end = |task| Some(state.tasks.get(task)?.outcome.as_ref()?.0);
            let first = tasks.iter().enumerate().filter_map(|(position, task)| Some((end(task)?, position))).min();
            let is_hopeless = !tasks.iter().any(|task| state.tasks.contains_key(task));
            first.map(|(_, position)| Ok(position)).or(is_hopeless.then_some(Err(Interrupt::Stopped)))
        })?
    }

    pub fn send(&self, me: &Member, channel: u64, value: V) -> Result<(), Interrupt> {
        let mut state = self.lock();
        if me.is_stopped() {
            return Err(Interrupt::Stopped);
        }
        state.channels.entry(channel).or_default().push_back(value);
        state.wake(channel);
        Ok(())
    }

    pub fn receive(&self, me: &Member, channel: u64) -> Result<V, Interrupt> {
        self.wait(me, &[channel], |state| {
            let queue = state.channels.get_mut(&channel)?;
            let value = queue.pop_front();
            if queue.is_empty() {
                state.channels.remove(&channel);
            }
            value
        })
    }

    pub fn acquire(&self, me: &Member, resource: &[u8], is_shared: bool) -> Result<(), Interrupt> {
        self.wait(me, &[RESOURCES], |state| {
            let is_free = is_shared || state.holds.iter().all(|(held, _)| held != resource);
            is_free.then(|| state.holds.push((resource.into(), me.id)))
        })
    }

    pub fn release(&self, me: &Member) {
        let mut state = self.lock();
        if let Some(last) = state.holds.iter().rposition(|(_, holder)| *holder == me.id) {
            state.holds.remove(last);
            state.wake(RESOURCES);
        }
    }
}
