//! The life of a worker process: it answers jobs from the socket on its standard input, and ends when that closes.
//! The kernel closes it however the parent dies, so no worker is left behind.

use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::thread;

use crossbeam_channel::Receiver;

use super::decide::{self, MEMORY_CAP_MB};
use super::protocol::{self, Job};

/// Z3 recurses on the depth of terms. Only the part in use takes memory.
const STACK_BYTES: usize = 256 << 20;

/// Serves the pool that started this process.
pub fn worker_main() -> ExitCode {
    let socket = io::stdin().as_fd().try_clone_to_owned().map(UnixStream::from);
    let Ok((socket, replies)) =
        socket.and_then(|socket| socket.local_addr().and(socket.try_clone().map(|copy| (socket, copy))))
    else {
        eprintln!("error: this command is for forge's own use; try `forge --help`");
        return ExitCode::from(2);
    };
    cap_memory();
    #[cfg(target_env = "gnu")]
    prepare_heap();
    let (queue, jobs) = crossbeam_channel::unbounded();
    thread::spawn(move || {
        decide::configure();
        while answer_one(&jobs, &replies).is_some() {}
        exit(1)
    });
    let mut requests = BufReader::new(&socket);
    while let Ok(job) = protocol::receive::<Job>(&mut requests)
        && protocol::send(&mut &socket, &protocol::VERSION).is_ok()
        && queue.send(job).is_ok()
    {}
    exit(0)
}

/// The `z3` crate gives each thread a context of its own, so a thread for each job is a fresh context for each job.
/// It is made before the job arrives.
fn answer_one(jobs: &Receiver<Job>, mut replies: &UnixStream) -> Option<()> {
    let answer = move || {
        z3::Context::thread_local();
        let (problem, rlimit) = jobs.recv().ok()?;
        protocol::send(&mut replies, &decide::decide(&problem, rlimit)).ok()
    };
    thread::scope(|scope| {
        thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, answer).ok()?.join().ok()?
    })
}

/// Skips Z3's exit handlers, which must not run while another thread is inside it.
fn exit(code: i32) -> ! {
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(code) }
}

/// Z3 counts its own memory and stops at the cap; this limit is for what it does not count.
fn cap_memory() {
    let limit = |bytes| libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
    // SAFETY: each pointer is to a live `rlimit`. A call that fails leaves a stricter limit in force.
    unsafe {
        libc::setrlimit(libc::RLIMIT_DATA, &limit((2 * MEMORY_CAP_MB) << 20));
        libc::setrlimit(libc::RLIMIT_CORE, &limit(0));
    }
}

/// A context is 16 MB of tables, and most of its cost is page faults. So the first one gets huge pages,
/// and each later one, whatever its thread, gets the pages that the last one freed.
#[cfg(target_env = "gnu")]
fn prepare_heap() {
    const CONTEXT_BYTES: usize = 20 << 20;
    const PAGE_MULTIPLE: usize = 64 << 10;
    // SAFETY: `mallopt` only sets parameters. The advice changes no contents, and the block is freed once.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
        let block = libc::aligned_alloc(PAGE_MULTIPLE, CONTEXT_BYTES);
        libc::madvise(block, CONTEXT_BYTES, libc::MADV_HUGEPAGE);
        libc::free(block);
    }
}
