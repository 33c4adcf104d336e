//! What a large project costs: cold, unchanged in a new process, and from a save to its verdict.
//! The project is one chain of calls, the worst case for all that is transitive.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

const SAVES: usize = 40;

/// `edit` is added to the result of the function in the middle.
fn chain(functions: usize, edit: &str) -> String {
    let link = |n: usize| {
        let below = if n == 0 { "x".into() } else { format!("f{}(x)", n - 1) };
        let edit = if n == functions / 2 { edit } else { "" };
        format!(
            "fn f{n}(x: u64) -> u64\n  req x < 1000\n  ens result == x + {n} + 1\n  fx  pure\n{{ {below} + 1{edit} }}\n"
        )
    };
    (0..functions).map(link).collect()
}

fn forge(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_forge"));
    command.current_dir(folder).args(arguments).args(["chain.th", "--json", "--cache-dir", "cache"]);
    command
}

fn check(folder: &Path, options: &[&str]) -> (Duration, Value) {
    let started = Instant::now();
    let output = forge(folder, &[&["check"], options].concat()).output().unwrap();
    assert!(output.status.success(), "the chain does not hold");
    (started.elapsed(), serde_json::from_slice(&output.stdout).unwrap())
}

fn show(measure: &str, mut times: Vec<Duration>) {
    times.sort();
    println!("{measure:52} median {:8.1?}   95% {:8.1?}", times[times.len() / 2], times[times.len() * 95 / 100]);
}

/// Each save has a body that no cache has seen.
fn saves(folder: &Path, holds: bool) -> Vec<Duration> {
    let mut watch = forge(folder, &["watch"]).stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(watch.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut verdicts = lines.filter(|line| line.starts_with(r#"{"event":"verdict""#));
    verdicts.next();
    let times = (1..=SAVES).map(|n| {
        std::thread::sleep(Duration::from_millis(200));
        let text = chain(1000, &if holds { format!(" + {n} - {n}") } else { format!(" + {n}") });
        let started = Instant::now();
        fs::write(folder.join("chain.th"), text).unwrap();
        let (line, time) = (verdicts.next().unwrap(), started.elapsed());
        assert_eq!(serde_json::from_str::<Value>(&line).unwrap()["report"]["ok"], holds);
        time
    });
    let times = times.collect();
    watch.kill().and_then(|()| watch.wait()).unwrap();
    times
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for functions in [10_000, 1000] {
        fs::write(folder.join("chain.th"), chain(functions, "")).unwrap();
        show(
            &format!("cold, battery off, {functions} functions"),
            vec![check(folder, &["--no-cache", "--battery", "off"]).0],
        );
    }
    show("cold, with the battery, 1000 functions", vec![check(folder, &[]).0]);
    let unchanged = (0..20).map(|_| check(folder, &[])).map(|(time, report)| {
        assert_eq!(report["stats"]["solver_queries"], 0);
        time
    });
    show("unchanged, new process, 1000 functions", unchanged.collect());
    show("save to a proof, 1000 functions", saves(folder, true));
    show("save to a counterexample, 1000 functions", saves(folder, false));
}
