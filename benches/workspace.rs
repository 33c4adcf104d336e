//! How the full screen feels, measured through a pseudo-terminal: the first frame, a key's echo while the solver is
//! busy, the cost of doing nothing, and what 1,000 saves leave behind. It fails if a figure is over its limit.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/suite/pty.rs"]
mod pty;

use std::fs;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use pty::Terminal;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
const IDLE: Duration = Duration::from_secs(10);

/// True, and beyond the solver.
const HARD: &str = "fn cubes(x: u64, y: u64, z: u64) -> bool req x > 0 && y > 0 \
    ens x * x * x + y * y * y != z * z * z ens result fx pure { true }";

struct Figure {
    name: String,
    value: f64,
    unit: &'static str,
    limit: f64,
}

fn times(name: &str, mut times: Vec<Duration>, limit: f64) -> Vec<Figure> {
    times.sort();
    let figure = |(rank, percent): (&str, usize)| Figure {
        name: format!("{name}, {rank} of {}", times.len()),
        value: times[times.len() * percent / 100].as_secs_f64() * 1000.0,
        unit: "ms",
        limit,
    };
    [("median", 50), ("95th percentile", 95)].map(figure).into()
}

fn first_frame(home: &Path) -> Vec<Figure> {
    let start = |_| {
        let started = Instant::now();
        let mut terminal = Terminal::start(home, &["repl", "--no-cache", EXAMPLES]);
        terminal.expect("? keys");
        started.elapsed()
    };
    times("first frame", (0..40).map(start).collect(), 100.0)
}

fn echo(home: &Path) -> Vec<Figure> {
    fs::write(home.join("hard.th"), HARD).unwrap();
    let mut terminal = Terminal::at_prompt(home, &["repl", "--budget", "600", "hard.th", EXAMPLES]);
    terminal.expect("ctrl-c cancels");
    let mut typed = String::from("forge> ");
    let mut echoes = Vec::new();
    for letter in "atom twice(x: u8) -> u16 ensures: result == 2 * x; body: x as u16 * 2".chars().cycle().take(300) {
        if typed.len() > 90 {
            terminal.send("\x15");
            typed.truncate("forge> ".len());
        }
        std::thread::sleep(Duration::from_millis(30));
        while terminal.read(0) {}
        typed.push(if letter == ' ' { '_' } else { letter });
        let started = Instant::now();
        terminal.send(&typed[typed.len() - 1..]);
        terminal.expect(&format!("{typed} "));
        echoes.push(started.elapsed());
    }
    assert!(terminal.screen.screen().contents().contains("ctrl-c cancels"), "the solver was not busy to the end");
    times("a key's echo while the solver is busy", echoes, 16.0)
}

/// Forge and its solvers.
fn processes(terminal: &Terminal) -> Vec<i32> {
    [vec![terminal.forge.id() as i32], terminal.children()].concat()
}

fn cpu_time(terminal: &Terminal) -> Duration {
    let threads = processes(terminal).into_iter().flat_map(|id| fs::read_dir(format!("/proc/{id}/task")).unwrap());
    let counts = threads.filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("schedstat")).ok());
    counts.map(|count| Duration::from_nanos(count.split(' ').next().unwrap().parse().unwrap())).sum()
}

fn idle(home: &Path) -> Vec<Figure> {
    let mut terminal = Terminal::at_prompt(home, &["repl", &format!("{EXAMPLES}/basics.th")]);
    terminal.expect(" proved · ");
    while terminal.read(1000) {}
    let before = cpu_time(&terminal);
    assert!(!before.is_zero(), "this kernel does not count CPU time");
    std::thread::sleep(IDLE);
    let value = (cpu_time(&terminal).saturating_sub(before)).as_secs_f64() / IDLE.as_secs_f64() * 100.0;
    vec![Figure { name: format!("CPU while idle for {IDLE:?}"), value, unit: "%", limit: 0.1 }]
}

/// The sum of a field of `/proc/*/status`.
fn total(terminal: &Terminal, field: &str) -> f64 {
    let read = |id: i32| -> Option<f64> {
        let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
        status.split_once(field)?.1.split_whitespace().next()?.parse().ok()
    };
    processes(terminal).into_iter().filter_map(read).sum()
}

/// Each save has a text that no cache has seen, and goals for Z3; every other one is wrong.
fn saves(home: &Path) -> Vec<Figure> {
    let save = |n: u32| {
        let body = format!("(x ^ {n}) ^ {}", n + n % 2);
        fs::write(
            home.join("draft"),
            format!("fn same(x: u32) -> u32 req true ens result == x fx pure {{ {body} }}\n"),
        )
        .and_then(|()| fs::rename(home.join("draft"), home.join("saved.th")))
        .unwrap();
    };
    save(0);
    let mut terminal = Terminal::start(home, &["watch", "saved.th"]);
    let mut samples = Vec::new();
    for n in 0..=1100 {
        save(n);
        terminal.expect(if n % 2 == 0 { " killed" } else { "1 refuted" });
        if n % 1000 == 100 {
            while terminal.read(1000) {}
            let files = fs::read_dir(format!("/proc/{}/fd", terminal.forge.id())).unwrap().count();
            let counts = [processes(&terminal).len() as f64, total(&terminal, "Threads:"), files as f64];
            samples.push([total(&terminal, "VmRSS:") / 1024.0, counts[0], counts[1], counts[2]]);
        }
    }
    let measures = [("memory", "MB", 10.0), ("processes", "", 0.0), ("threads", "", 0.0), ("open files", "", 0.0)];
    let growth = |(at, (name, unit, limit)): (usize, (&str, &'static str, f64))| Figure {
        name: format!("growth of {name} in 1,000 saves, from {:.0}", samples[0][at]),
        value: samples[1][at] - samples[0][at],
        unit,
        limit,
    };
    measures.into_iter().enumerate().map(growth).collect()
}

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for measure in [first_frame, echo, idle, saves] {
        for Figure { name, value, unit, limit } in measure(tempfile::tempdir().unwrap().path()) {
            println!("{name:64}{value:9.2} {unit:2}   limit {limit}{}", if value > limit { "   OVER" } else { "" });
            status = if value > limit { ExitCode::FAILURE } else { status };
        }
    }
    status
}
