//! What happens when a worker is killed, stopped, cancelled, slow or missing.

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use super::*;
use crate::prove::smt::process::Worker;
use crate::prove::smt::{WORKER_ARGUMENT, integers, protocol};

fn own_pool() -> Solvers {
    Solvers::new(std::env::current_exe().unwrap(), 1)
}

fn easy(solvers: &Solvers) -> Answer {
    let mut goal = Goal::default();
    let x = goal.ranged(1, 9);
    let claim = goal.non_negative(x);
    solvers.solve(goal.query(claim), &Request { rlimit: BUDGET, observe: &[] }, &Cancel::new()).answer
}

fn signal(worker: u32, signal: i32) -> bool {
    // SAFETY: `kill` takes no pointer.
    unsafe { libc::kill(worker as i32, signal) == 0 }
}

/// Runs an endless query and disturbs it. The worker must be gone afterwards, and the pool must still work.
fn disturbed(disturb: impl FnOnce(u32, &Cancel)) -> Answer {
    let (solvers, cancel, mut goal) = (own_pool(), Cancel::new(), Goal::default());
    assert_eq!(easy(&solvers), Answer::Proved);
    let (worker, claim) = (solvers.pool.idle_ids()[0], goal.pigeonhole());
    let answer = thread::scope(|scope| {
        let asking =
            scope.spawn(|| solvers.solve(goal.query(claim), &Request { rlimit: u64::MAX, observe: &[] }, &cancel));
        while !solvers.pool.idle_ids().is_empty() {
            thread::yield_now();
        }
        thread::sleep(Duration::from_millis(500));
        disturb(worker, &cancel);
        asking.join().unwrap().answer
    });
    assert!(!signal(worker, 0));
    assert_eq!(easy(&solvers), Answer::Proved);
    answer
}

#[track_caller]
fn assert_failed(answer: &Answer, words: &str) {
    assert!(matches!(answer, Answer::Failed(message) if message.contains(words)), "{answer:?}");
}

#[test]
fn a_cancelled_query_ends_its_worker() {
    assert_eq!(disturbed(|_, cancel| cancel.cancel()), Answer::Cancelled);
}

#[test]
fn a_worker_killed_at_work_is_a_failure() {
    assert_failed(&disturbed(|worker, _| assert!(signal(worker, libc::SIGKILL))), "was killed");
}

#[test]
fn a_worker_stopped_at_work_is_a_failure() {
    assert_failed(&disturbed(|worker, _| assert!(signal(worker, libc::SIGSTOP))), "was suspended");
}

#[test]
fn a_worker_killed_while_idle_is_replaced_unnoticed() {
    let solvers = own_pool();
    solvers.warm();
    assert!(signal(solvers.pool.idle_ids()[0], libc::SIGKILL));
    assert_eq!(easy(&solvers), Answer::Proved);
    assert_eq!(solvers.queries(), 1);
}

#[test]
fn the_backstop_ends_a_worker_that_overruns() {
    let mut goal = Goal::default();
    let claim = goal.pigeonhole();
    let problem = integers::encode(goal.query(claim), &[]).problem;
    let mut worker = Worker::start(&std::env::current_exe().unwrap()).unwrap();
    let breakdown = worker.ask((&problem, u32::MAX), Duration::from_millis(50), &Cancel::new()).unwrap_err();
    assert_failed(&breakdown.answer, "did not answer within");
}

#[test]
fn a_loaded_machine_takes_nothing_from_a_workers_time() {
    let mut goal = Goal::default();
    let claim = goal.pigeonhole();
    let problem = integers::encode(goal.query(claim), &[]).problem;
    let mut worker = Worker::start(&std::env::current_exe().unwrap()).unwrap();
    let (patience, done) = (Duration::from_millis(150), Cancel::new());
    thread::scope(|scope| {
        for _ in 0..4 * crate::threads::cores() {
            scope.spawn(|| {
                while !done.is_cancelled() {
                    std::hint::spin_loop()
                }
            });
        }
        let _ = worker.ask((&problem, u32::MAX), patience, &Cancel::new());
        done.cancel();
    });
    assert!(worker.processor_time() >= patience, "{:?}", worker.processor_time());
}

/// This is all that a worker sees of its parent's death.
#[test]
fn a_busy_worker_ends_when_its_socket_closes() {
    let mut goal = Goal::default();
    let claim = goal.pigeonhole();
    let (mut socket, theirs) = UnixStream::pair().unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([WORKER_ARGUMENT, "--ignored"]).stdin(OwnedFd::from(theirs)).stdout(Stdio::null());
    let mut worker = command.spawn().unwrap();
    protocol::send(&mut socket, &(integers::encode(goal.query(claim), &[]).problem, u32::MAX)).unwrap();
    assert_eq!(protocol::receive::<u32>(&mut socket).unwrap(), protocol::VERSION);
    drop(socket);
    assert!(worker.wait().unwrap().success());
}

#[test]
fn a_missing_program_is_named() {
    assert_failed(&easy(&Solvers::new("/no/such/forge".into(), 1)), "/no/such/forge");
}

#[test]
fn threads_share_one_worker_which_is_outside_our_process_group_and_ends_with_the_pool() {
    let solvers = own_pool();
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| assert_eq!(easy(&solvers), Answer::Proved)))));
    let [worker] = solvers.pool.idle_ids()[..] else { panic!("expected one worker") };
    // SAFETY: `getpgid` takes no pointer.
    assert_eq!(unsafe { libc::getpgid(worker as i32) }, worker as i32);
    drop(solvers);
    assert!(!signal(worker, 0));
}

#[test]
fn the_version_is_a_dotted_number() {
    assert!(Solvers::version().split('.').take(3).all(|part| part.parse::<u32>().is_ok()), "{}", Solvers::version());
}
