//! What a large project costs: from a save to its verdict, piped into the prompt, and checked in a new process.
//! `cargo bench --bench incremental [-- SECTION…]`; `FORGE_BINARY` names another build to measure.

#[path = "speed/measure.rs"]
mod measure;

use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, fs};

use measure::{forge, median, percentile, repeat};
use serde_json::Value;
use tempfile::TempDir;

const SECTIONS: [(&str, fn()); 3] = [("saves", saves), ("piped", piped), ("cold", cold)];
const SAVES: usize = 80;

/// The function with this number, and with this text after its result. No two functions have one cache entry.
type Shape = fn(usize, &str) -> String;

/// In turn a branch, a caller of it, a counting loop and a search through a slice.
fn mixed(n: usize, change: &str) -> String {
    let (limit, previous) = (n + 10, n.saturating_sub(1));
    let (signature, requires, ensures, body) = match n % 4 {
        0 => (
            "(x: u64) -> u64",
            "true".into(),
            format!("result == (if x < {limit} {{ x }} else {{ {limit} }})"),
            format!("  if x < {limit} {{ x }} else {{ {limit}{change} }}"),
        ),
        1 => (
            "(x: u64, y: u64) -> u64",
            format!("x < {previous} + 10 && y < 1000"),
            "result == x + y".into(),
            format!("  f{previous}(x) + y{change}"),
        ),
        2 => (
            "(n: u64) -> u64",
            "n <= 1000".into(),
            format!("result == n * {limit}"),
            format!(
                "  let mut total: u64 = 0;\n  for i in 0..n\n    inv total == i * {limit}\n  {{\n    total += {limit};\n  }}\n  total{change}"
            ),
        ),
        _ => (
            "(xs: &[u64]) -> u64",
            "true".into(),
            format!(
                "result <= xs.len() && forall_below(xs, result, |x| x != {limit})\n  ens result == xs.len() || xs[result] == {limit}"
            ),
            format!(
                "  for i in 0..xs.len()\n    inv forall_below(xs, i, |x| x != {limit})\n  {{\n    if xs[i] == {limit} {{ return i; }}\n  }}\n  xs.len(){change}"
            ),
        ),
    };
    format!("fn f{n}{signature}\n  req {requires}\n  ens {ensures}\n  fx  pure\n{{\n{body}\n}}\n\n")
}

/// One chain of calls, the worst case for all that is transitive.
fn chain(n: usize, change: &str) -> String {
    let below = if n == 0 { "x".into() } else { format!("f{}(x)", n - 1) };
    format!(
        "fn f{n}(x: u64) -> u64\n  req x < 1000\n  ens result == x + {n} + 1\n  fx  pure\n{{ {below} + 1{change} }}\n"
    )
}

fn text(shape: Shape, functions: Range<usize>) -> String {
    functions.map(|n| shape(n, "")).collect()
}

fn main() {
    let wanted: Vec<String> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, section) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            section();
        }
    }
}

fn saves() {
    println!("| project | proof | counterexample | with a line added or removed |\n|---|---|---|---|");
    watch("mixed, 1,000 functions in one file", mixed, 1, 1000, "");
    watch("mixed, 10,000 in 100 files", mixed, 100, 100, "");
    // Each caller's battery has run the edited body, so all would run again between two saves.
    watch("one chain of 1,000, with no battery", chain, 1, 1000, "--battery off");
}

/// Each pair of saves breaks one body and mends it, in ways that no cache has seen. Every other pair moves the lines below.
fn watch(label: &str, shape: Shape, files: usize, in_each: usize, options: &str) {
    let (project, cache) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let mut changes = vec![""; files * in_each];
    let stage = |file: usize, changes: &[&str]| {
        let text: String = (file * in_each..(file + 1) * in_each).map(|n| shape(n, changes[n])).collect();
        let (staged, path) = (project.path().join(".saving"), project.path().join(format!("part{file}.th")));
        fs::write(&staged, text).unwrap();
        move || fs::rename(staged, path).unwrap()
    };
    (0..files).for_each(|file| stage(file, &changes)());

    let mut command = forge(&format!("watch --json {options} --cache-dir {}", cache.path().display()), Path::new("."));
    let mut watcher = command.current_dir(&project).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watcher.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut wait_for = |event: &str| {
        lines.find(|line| line.starts_with(&format!(r#"{{"event":"{event}""#))).expect("the watcher goes on")
    };
    wait_for("settled");
    let mut millis: [Vec<f64>; 3] = Default::default();
    for save in 0..SAVES {
        let (column, change) = [(1, " + 1"), (0, " + 0"), (2, "\n    + 1"), (2, " + 0")][save % 4];
        let function = (save / 2 * 2_657 + save / 8) % changes.len();
        changes[function] = change;
        let put_in_place = stage(function / in_each, &changes);
        std::thread::sleep(Duration::from_millis(50));
        let started = Instant::now();
        put_in_place();
        let verdict = wait_for("verdict");
        millis[column].push(started.elapsed().as_secs_f64() * 1000.0);
        assert_eq!(serde_json::from_str::<Value>(&verdict).unwrap()["report"]["ok"], change.ends_with('0'));
        wait_for("settled");
    }
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
    let cells = millis.map(|mut each| format!("{:.1} ms; {:.1} ms", median(&mut each), percentile(&mut each, 95)));
    println!("| {label} | {} |", cells.join(" | "));
}

fn piped() {
    let folder = TempDir::new().unwrap();
    let (path, empty) = (folder.path().join("project.th"), TempDir::new().unwrap());
    println!("| definitions | piped | `forge check` |\n|---|---|---|");
    for count in [500, 1000, 2000, 4000] {
        fs::write(&path, text(mixed, 0..count)).unwrap();
        let piped = repeat(1, || {
            let mut command = forge("repl", Path::new("--no-cache"));
            command.current_dir(&empty).stdin(fs::File::open(&path).unwrap());
            command
        });
        let checked = repeat(1, || forge("check --no-cache", &path));
        println!("| {count} | {:.2} s | {:.2} s |", piped.millis / 1000.0, checked.millis / 1000.0);
    }
}

fn cold() {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, shape: Shape, count: usize| {
        let path = folder.path().join(format!("{name}{count}.th"));
        fs::write(&path, text(shape, 0..count)).unwrap();
        path
    };
    let (small, large, linked) =
        (write("mixed", mixed, 1000), write("mixed", mixed, 10_000), write("chain", chain, 1000));
    let (bare, cached) =
        ("check --no-cache --battery off", &*format!("check --cache-dir {}", folder.path().join("cache").display()));
    forge(cached, &small).output().unwrap();
    let report: Value =
        serde_json::from_slice(&forge(&format!("{cached} --json"), &small).output().unwrap().stdout).unwrap();
    assert_eq!(report["stats"]["solver_queries"], 0);
    println!("| in a new process | time | largest process |\n|---|---|---|");
    for (label, options, path, runs) in [
        ("mixed, 1,000 functions, unchanged", cached, &small, 11),
        ("mixed, 1,000, no cache, verdicts only", bare, &small, 5),
        ("mixed, 10,000, likewise", bare, &large, 1),
        ("one chain of 1,000, likewise", bare, &linked, 1),
    ] {
        let sample = repeat(runs, || forge(options, path));
        println!("| {label} | {:.0} ms | {:.0} MB |", sample.millis, sample.megabytes);
    }
}
