//! One worker process, as its parent sees it: started, asked, watched while it works, and killed when dropped.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::protocol::{self, Job, Outcome, Problem};
use super::{WORKER_ARGUMENT, decide};
use crate::prove::{Answer, Cancel};

/// How often a wait looks up to see whether it should go on.
const TICK: Duration = Duration::from_millis(4);

/// A worker that gets no processor time for this long is stuck, and not merely slow.
const MAX_STALL: Duration = Duration::from_secs(120);

/// Z3 ends the process with this status when it runs out of memory where it cannot recover.
const Z3_OUT_OF_MEMORY: i32 = 101;

pub struct Worker {
    child: Child,
    socket: UnixStream,
}

/// Why a worker gave no outcome. It is of no further use.
pub struct Breakdown {
    pub answer: Answer,
    /// It was dead or stopped before it took the job, so another may well succeed.
    pub while_idle: bool,
}

impl Worker {
    pub fn start(program: &Path) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(TICK))?;
        socket.set_write_timeout(Some(TICK))?;
        let mut command = Command::new(program);
        command.arg(WORKER_ARGUMENT).stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(test)]
        command.arg("--ignored");
        // In a group of its own, it does not get the terminal's Ctrl-C.
        Ok(Self { child: command.process_group(0).spawn()?, socket })
    }

    #[cfg(test)]
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn ask(&mut self, job: Job<&Problem>, patience: Duration, cancel: &Cancel) -> Result<Outcome, Breakdown> {
        let first = self.processor_time();
        let mut line =
            Line { worker: self, cancel, patience, first, last: first, stalled: Duration::ZERO, hung_up: None };
        let receipt = protocol::send(&mut line, &job).and_then(|()| protocol::receive::<u32>(&mut line));
        let while_idle = receipt.is_err();
        let outcome = receipt.and_then(|version| match version {
            protocol::VERSION => protocol::receive(&mut line),
            _ => Err(ErrorKind::InvalidData.into()),
        });
        let hung_up = line.hung_up;
        outcome.map_err(|error| {
            let failed = |message: String| Breakdown { answer: Answer::Failed(message), while_idle };
            match hung_up {
                Some(HangUp::Cancelled) => Breakdown { answer: Answer::Cancelled, while_idle: false },
                Some(HangUp::Stopped) => failed("the solver was suspended from outside forge; verify again".to_owned()),
                Some(HangUp::Overdue) => {
                    let seconds = patience.as_secs();
                    let message = format!(
                        "the solver did not answer within {seconds} s and was ended; try splitting the proof with `assert`"
                    );
                    Breakdown { while_idle: false, ..failed(message) }
                }
                None if error.kind() == ErrorKind::InvalidData => {
                    failed("the solver's answer made no sense; if forge was just updated, restart it".to_owned())
                }
                None => failed(self.cause_of_death()),
            }
        })
    }

    /// What all its threads have used so far; zero once it is gone.
    pub(super) fn processor_time(&self) -> Duration {
        let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
        // SAFETY: each call writes only to the live variable that it is given, and only if it succeeds.
        unsafe {
            if libc::clock_getcpuclockid(self.child.id() as libc::pid_t, &mut clock) == 0 {
                libc::clock_gettime(clock, &mut time);
            }
        }
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }

    fn is_stopped(&self) -> bool {
        // SAFETY: all zeros is a valid `siginfo_t`, and `waitid` writes only there. `WNOWAIT` leaves the child as it is.
        unsafe {
            let mut info: libc::siginfo_t = std::mem::zeroed();
            let flags = libc::WSTOPPED | libc::WNOHANG | libc::WNOWAIT;
            libc::waitid(libc::P_PID, self.child.id(), &mut info, flags) == 0 && info.si_code == libc::CLD_STOPPED
        }
    }

    fn cause_of_death(&mut self) -> String {
        let _ = self.child.kill();
        match self.child.wait() {
            Ok(status) if status.code() == Some(Z3_OUT_OF_MEMORY) => decide::out_of_memory(),
            Ok(status) if matches!(status.signal(), Some(libc::SIGKILL | libc::SIGTERM)) => {
                "the solver was killed before it answered, by hand or for lack of memory; verify again".to_owned()
            }
            Ok(status) => format!("the solver ended before it answered ({status}); verify again"),
            Err(error) => format!("the solver ended before it answered ({error}); verify again"),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

enum HangUp {
    Cancelled,
    Stopped,
    Overdue,
}

/// The socket during one job. It blocks only while there is reason to wait.
struct Line<'a> {
    worker: &'a Worker,
    cancel: &'a Cancel,
    /// Of the worker's own processor time, so that a loaded machine gives the same answer.
    patience: Duration,
    /// Its processor time at the start of the job, and when last looked at.
    first: Duration,
    last: Duration,
    /// For how long it has used none at all.
    stalled: Duration,
    hung_up: Option<HangUp>,
}

impl Line<'_> {
    fn persist(&mut self, mut transfer: impl FnMut(&UnixStream) -> io::Result<usize>) -> io::Result<usize> {
        while self.hung_up.is_none() {
            let start = Instant::now();
            match transfer(&self.worker.socket) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                done => return done,
            }
            // Time for which forge itself was suspended is not the worker's.
            let (waited, now) = (start.elapsed().min(10 * TICK), self.worker.processor_time());
            self.stalled = if now == self.last { self.stalled + waited } else { Duration::ZERO };
            self.last = now;
            if self.cancel.is_cancelled() {
                self.hung_up = Some(HangUp::Cancelled);
            } else if self.worker.is_stopped() {
                self.hung_up = Some(HangUp::Stopped);
            } else if now.saturating_sub(self.first) > self.patience || self.stalled > MAX_STALL {
                self.hung_up = Some(HangUp::Overdue);
            }
        }
        Err(ErrorKind::TimedOut.into())
    }
}

impl Read for Line<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.persist(|mut socket| socket.read(buffer))
    }
}

impl Write for Line<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.persist(|mut socket| socket.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
