//! Lends worker processes to threads: starts them when there is work, keeps them warm, and replaces the broken.

use std::path::PathBuf;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::process::{Breakdown, Worker};
use super::protocol::Problem;
use crate::prove::{Answer, Cancel, Reply};

/// About what a start costs. A busy worker is usually free again sooner.
const WAIT_BEFORE_STARTING: Duration = Duration::from_millis(8);
const TICK: Duration = Duration::from_millis(4);

pub struct Pool {
    program: PathBuf,
    capacity: usize,
    workers: Mutex<Workers>,
    returned: Condvar,
}

#[derive(Default)]
struct Workers {
    idle: Vec<Worker>,
    lent: usize,
}

/// The backstop for work that Z3 does not count: ten times the processor time that the budget usually takes.
fn patience(rlimit: u32) -> Duration {
    Duration::from_secs(5) + Duration::from_micros(2) * rlimit
}

impl Pool {
    pub fn new(program: PathBuf, capacity: usize) -> Self {
        Self { program, capacity: capacity.max(1), workers: Mutex::default(), returned: Condvar::new() }
    }

    fn workers(&self) -> MutexGuard<'_, Workers> {
        self.workers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A failure to start is reported by the first query that meets it.
    pub fn warm(&self) {
        let mut workers = self.workers();
        if workers.idle.is_empty() && workers.lent == 0 {
            workers.idle.extend(Worker::start(&self.program));
        }
    }

    #[cfg(test)]
    pub fn idle_ids(&self) -> Vec<u32> {
        self.workers().idle.iter().map(Worker::id).collect()
    }

    pub fn run(&self, problem: &Problem, rlimit: u64, cancel: &Cancel) -> Reply {
        let Some(idle) = self.borrow(cancel) else { return Reply { answer: Answer::Cancelled, effort: 0 } };
        let rlimit = u32::try_from(rlimit).unwrap_or(u32::MAX);
        let ask = |idle: Option<Worker>| {
            let mut worker = idle.map_or_else(|| self.start(), Ok)?;
            worker.ask((problem, rlimit), patience(rlimit), cancel).map(|outcome| (outcome, worker))
        };
        let ((answer, effort), worker) =
            match ask(idle).or_else(|broken| if broken.while_idle { ask(None) } else { Err(broken) }) {
                Ok((outcome @ (Answer::Failed(_), _), _)) => (outcome, None),
                Ok((outcome, worker)) => (outcome, Some(worker)),
                Err(broken) => ((broken.answer, 0), None),
            };
        self.give_back(worker);
        if answer == Answer::Cancelled {
            // Newer work is on its way.
            self.warm();
        }
        Reply { answer, effort }
    }

    fn start(&self) -> Result<Worker, Breakdown> {
        Worker::start(&self.program).map_err(|error| {
            let program = self.program.display();
            let message = format!("the solver could not be started from {program}: {error}; try restarting forge");
            Breakdown { answer: Answer::Failed(message), while_idle: false }
        })
    }

    /// Takes a place in the pool, with its worker if it has one. `None` if cancelled first.
    fn borrow(&self, cancel: &Cancel) -> Option<Option<Worker>> {
        let asked = Instant::now();
        let mut workers = self.workers();
        while !cancel.is_cancelled() {
            let may_start = workers.lent < self.capacity && asked.elapsed() >= WAIT_BEFORE_STARTING;
            if !workers.idle.is_empty() || workers.lent == 0 || may_start {
                workers.lent += 1;
                return Some(workers.idle.pop());
            }
            workers = self.returned.wait_timeout(workers, TICK).unwrap_or_else(PoisonError::into_inner).0;
        }
        None
    }

    fn give_back(&self, worker: Option<Worker>) {
        let mut workers = self.workers();
        workers.lent -= 1;
        workers.idle.extend(worker);
        self.returned.notify_one();
    }
}
