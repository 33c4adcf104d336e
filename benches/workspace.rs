//! How the full screen feels, measured through a pseudo-terminal: the first frame, a key's echo while the solver is
//! busy, the time from a key to its verdict, the cost of doing nothing, and what 1,000 saves leave behind. It fails if a figure is over its limit.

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

type Measure = fn(&Path) -> Vec<Figure>;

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

/// Every other one calls the one before it.
fn functions(numbers: std::ops::Range<usize>) -> String {
    let function = |n: usize| {
        let body = if n.is_multiple_of(2) { format!("x + {n}") } else { format!("f{}(x) + 1", n - 1) };
        format!("fn f{n}(x: u64) -> u64\n  req x < 1000\n  ens result == x + {n}\n  fx  pure\n{{ {body} }}\n\n")
    };
    numbers.map(function).collect()
}

/// The editor on the first of `files` files with 1,000 functions between them. Its cursor is after `f50`'s last operand.
fn editor(home: &Path, files: usize, last_function: &str) -> Terminal {
    for file in 0..files {
        let text =
            functions(file * 1000 / files..(file + 1) * 1000 / files) + if file == 0 { last_function } else { "" };
        fs::write(home.join(format!("part{file}.th")), text).unwrap();
    }
    let mut terminal = Terminal::at_prompt(home, &["repl", "--budget", "600", "."]);
    terminal.expect(if last_function.is_empty() { "1000 proved" } else { "verifying cubes" });
    while last_function.is_empty() && terminal.read(1000) {}
    terminal.send("\x1be\x06{ x + 50 }\x1b[F\x1b[D\x1b[D");
    terminal.expect("{ x + 50 }");
    terminal
}

/// Each key ends the solver's run, so it waits until the next has begun.
fn echo_in_the_editor(home: &Path) -> Vec<Figure> {
    let mut terminal = editor(home, 1, HARD);
    terminal.send("\x1b[F // ");
    let mut typed = String::from("// ");
    let mut echoes = Vec::new();
    for letter in ('a'..='z').cycle().take(50) {
        terminal.expect("verifying cubes");
        std::thread::sleep(Duration::from_millis(200));
        while terminal.read(0) {}
        typed.push(letter);
        let started = Instant::now();
        terminal.send(&letter.to_string());
        terminal.expect(&typed);
        echoes.push(started.elapsed());
    }
    times("the same in the editor, among 1,000 functions", echoes, 16.0)
}

/// The body ends in `+ A - B`, with numbers that no cache has seen. The last digit of `B` makes it right or wrong.
fn verdict(home: &Path, files: usize) -> Vec<Figure> {
    let mut terminal = editor(home, files, "");
    let mut verdicts = Vec::new();
    for n in 100..160 {
        let (start, is_right) = (format!(" + {n}5 - {n}"), n % 2 == 0);
        terminal.send(&start);
        terminal.expect(&format!("{start} }}"));
        terminal.expect("✗ f50(");
        while terminal.read(300) {}
        let started = Instant::now();
        terminal.send(if is_right { "5" } else { "4" });
        // For the wrong one, it is the result at 0 that is news.
        terminal.expect(if is_right { "✓ f50 " } else { "result = 51" });
        verdicts.push(started.elapsed());
        terminal.send(&"\x7f".repeat(start.len() + 1));
        terminal.expect("{ x + 50 }");
    }
    let mut figures = times(&format!("a key's verdict, 1,000 functions in {files} file(s)"), verdicts, 50.0);
    figures[1].limit = 150.0;
    figures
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
    let measures: [(&str, Measure); 7] = [
        ("frame", first_frame),
        ("echo", echo),
        ("echo", echo_in_the_editor),
        ("verdict", |home| verdict(home, 10)),
        ("verdict", |home| verdict(home, 1)),
        ("idle", idle),
        ("saves", saves),
    ];
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (_, measure) in measures.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name)) {
        for Figure { name, value, unit, limit } in measure(tempfile::tempdir().unwrap().path()) {
            println!("{name:64}{value:9.2} {unit:2}   limit {limit}{}", if value > limit { "   OVER" } else { "" });
            status = if value > limit { ExitCode::FAILURE } else { status };
        }
    }
    status
}
