//! The threads that forge works on: deep stacks, parallel jobs, and panics turned into messages.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::Builder;
use std::time::Duration;

use crossbeam_channel::RecvTimeoutError;

/// The name of every thread whose panics a session reports itself, so that a panic hook can leave them alone.
pub const THREAD_NAME: &str = "forge-session";

/// Checking, proving and running recurse on the program. Only the part that is used takes memory.
const STACK_BYTES: usize = 256 << 20;
const BATCH: usize = 64;
const MIN_BATCHES: usize = 4;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub fn deep() -> Builder {
    Builder::new().name(THREAD_NAME.into()).stack_size(STACK_BYTES)
}

/// For one level of a recursion that may outgrow even a deep stack.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Gives a panic's message.
pub fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        text.unwrap_or("no reason was given").to_owned()
    })
}

/// Does `work` for each task on up to `jobs` threads, and gives the results in order. The calling thread takes no
/// task: now and then it tells `progress` how many are done, and one that is not.
pub fn each<T: Sync, R: Send>(
    tasks: &[T],
    jobs: usize,
    progress: impl Fn(usize, &T),
    work: impl Fn(&T) -> R + Sync,
) -> Vec<Result<R, String>> {
    let next = AtomicUsize::new(0);
    let mut results: Vec<Option<Result<R, String>>> = tasks.iter().map(|_| None).collect();
    std::thread::scope(|scope| {
        let (finished, inbox) = crossbeam_channel::unbounded();
        let (next, work) = (&next, &work);
        for finished in std::iter::repeat_n(finished, jobs.max(1).min(tasks.len())) {
            // If a thread cannot be had, the others take its share.
            let _ = deep().spawn_scoped(scope, move || {
                let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                for index in taken.take_while(|&index| index < tasks.len()) {
                    let _ = finished.send((index, contain(|| work(&tasks[index]))));
                }
            });
        }
        let mut deadline = std::time::Instant::now() + PROGRESS_INTERVAL;
        loop {
            match inbox.recv_deadline(deadline) {
                Ok((index, result)) => results[index] = Some(result),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {
                    deadline += PROGRESS_INTERVAL;
                    if let Some(pending) = results.iter().position(Option::is_none) {
                        progress(results.iter().flatten().count(), &tasks[pending]);
                    }
                }
            }
        }
    });
    results.into_iter().map(|result| result.unwrap_or_else(|| Err("no thread could be started".into()))).collect()
}

/// Like `each`, for tasks of microseconds, which are not worth a thread unless there are many.
pub fn each_small<'t, T: Sync, R: Send>(tasks: &'t [T], work: impl Fn(&'t T) -> R + Sync) -> Vec<R> {
    let batches: Vec<&[T]> = tasks.chunks(BATCH).collect();
    let do_all = |batch: &&'t [T]| batch.iter().map(&work).collect::<Vec<R>>();
    if batches.len() < MIN_BATCHES {
        return batches.iter().flat_map(do_all).collect();
    }
    let done = each(&batches, cores(), |_, _| {}, do_all).into_iter().zip(&batches);
    done.flat_map(|(results, batch)| results.unwrap_or_else(|_| do_all(batch))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_that_panics_leaves_the_others_done() {
        let results = each(&[4, 0, 2], 2, |_, _| {}, |divisor| 8_u32.checked_div(*divisor).expect("no divisor"));
        assert_eq!(results, [Ok(2), Err("no divisor".into()), Ok(4)]);
    }
}
