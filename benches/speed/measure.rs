//! Wall time and peak memory of a command.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

pub struct Sample {
    pub millis: f64,
    /// The largest of the process and those that it waited for.
    pub megabytes: f64,
}

/// `line` is split at spaces.
pub fn forge(line: &str, path: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("FORGE_BINARY").unwrap_or(env!("CARGO_BIN_EXE_forge").into()));
    command.args(line.split_whitespace()).arg(path);
    command
}

#[expect(clippy::zombie_processes, reason = "`wait4` reaps it, and gives its memory too")]
fn once(mut command: Command) -> Sample {
    let started = Instant::now();
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("the program is installed");
    let mut status = 0;
    // SAFETY: `rusage` is plain data, and the child is this process's own.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
        usage
    };
    assert_eq!(status, 0, "{command:?} failed");
    let unit = if cfg!(target_os = "macos") { 1e6 } else { 1e6 / 1024.0 };
    Sample { millis: started.elapsed().as_secs_f64() * 1000.0, megabytes: usage.ru_maxrss as f64 / unit }
}

/// The median time and the most memory. Every run must succeed.
pub fn repeat(runs: usize, command: impl Fn() -> Command) -> Sample {
    let samples: Vec<Sample> = (0..runs).map(|_| once(command())).collect();
    let megabytes = samples.iter().map(|sample| sample.megabytes).fold(0.0, f64::max);
    Sample { millis: median(&mut samples.iter().map(|sample| sample.millis).collect::<Vec<_>>()), megabytes }
}

pub fn percentile(values: &mut [f64], percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() * percent / 100]
}

pub fn median(values: &mut [f64]) -> f64 {
    percentile(values, 50)
}
