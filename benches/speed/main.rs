//! Times the real binary as a whole process, and prints the tables of `docs/performance.md`.
//! `cargo bench --bench speed [-- SECTION…]`; the `peers` section needs `FORGE_PEERS`.

mod generated;
mod measure;

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use measure::{Sample, forge, median, percentile, repeat};
use serde_json::Value;
use tempfile::TempDir;

const SECTIONS: [(&str, fn()); 5] =
    [("examples", examples), ("peers", peers), ("scale", scale), ("branches", branches), ("watch", watch)];

fn main() {
    let wanted: Vec<String> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, section) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            section();
        }
    }
}

fn programs(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the folder can be read").map(|entry| entry.unwrap().path());
    let mut paths: Vec<PathBuf> =
        entries.filter(|path| path.extension().is_some_and(|kind| kind == "th" || kind == "mm")).collect();
    paths.sort();
    paths
}

fn cold(path: &Path, options: &str, runs: usize) -> Sample {
    repeat(runs, || forge(&format!("check --no-cache {options}"), path))
}

fn examples() {
    println!("| cold check | verdicts (ms) | with battery (ms) | largest process (MB) |\n|---|---|---|---|");
    for path in programs(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")) {
        let (bare, full) = (cold(&path, "--battery off", 5), cold(&path, "", 5));
        println!(
            "| `{}` | {:.0} | {:.0} | {:.0} |",
            path.file_name().unwrap().display(),
            bare.millis,
            full.millis,
            full.megabytes
        );
    }
}

/// `FORGE_PEERS` holds `forge/NAME.th`, `why3/NAME.mlw` and `dafny/NAME.dfy` for each program.
fn peers() {
    let Some(folder) = env::var_os("FORGE_PEERS").map(PathBuf::from) else { return println!("FORGE_PEERS is not set") };
    println!("| program | forge (ms) | with battery (ms) | MB | Why3 (ms) | Dafny (ms) |\n|---|---|---|---|---|---|");
    let mut ratios: [Vec<f64>; 2] = Default::default();
    for path in programs(&folder.join("forge")) {
        let name = path.file_stem().unwrap().display();
        let peer = |program: &str, options: &str, file: String| {
            let command = || {
                let mut command = Command::new(program);
                command.args(options.split(' ')).arg(folder.join(&file));
                command
            };
            repeat(5, command).millis
        };
        let why3 = peer("why3", "prove -P z3 -t 5", format!("why3/{name}.mlw"));
        let dafny = peer("dafny", "/compile:0", format!("dafny/{name}.dfy"));
        let (bare, full) = (cold(&path, "--battery off", 11), cold(&path, "--battery warn", 11));
        println!(
            "| `{name}` | {:.1} | {:.1} | {:.0} | {why3:.0} | {dafny:.0} |",
            bare.millis, full.millis, full.megabytes
        );
        ratios[0].push(why3.min(dafny) / bare.millis);
        ratios[1].push(why3.min(dafny) / full.millis);
    }
    let [bare, full] =
        ratios.map(|ratios| (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp());
    println!("\nTimes faster than the faster peer, geometric mean: {bare:.1}; with the battery: {full:.1}");
}

fn write(folder: &TempDir, name: &str, text: &str) -> PathBuf {
    let path = folder.path().join(name);
    fs::write(&path, text).expect("the temporary folder can be written");
    path
}

fn scale() {
    let folder = TempDir::new().unwrap();
    let [small, large] =
        [1_000, 10_000].map(|count| write(&folder, &format!("p{count}.th"), &generated::project(count, None)));
    println!("| project | time (ms) | largest process (MB) |\n|---|---|---|");
    for (label, options, runs) in [("battery off", "--battery off", 3), ("with battery", "", 1)] {
        for (count, path) in [("1,000", &small), ("10,000", &large)] {
            let sample = cold(path, options, runs);
            println!("| {count} functions, cold, {label} | {:.0} | {:.0} |", sample.millis, sample.megabytes);
        }
    }
    let cached = format!("check --cache-dir {}", folder.path().join("cache").display());
    forge(&cached, &small).output().unwrap();
    let sample = repeat(11, || forge(&cached, &small));
    let report: Value =
        serde_json::from_slice(&forge(&format!("{cached} --json"), &small).output().unwrap().stdout).unwrap();
    let queries = &report["stats"]["solver_queries"];
    println!(
        "| 1,000 functions, unchanged, {queries} solver queries | {:.0} | {:.0} |",
        sample.millis, sample.megabytes
    );
}

fn branches() {
    let folder = TempDir::new().unwrap();
    let path = write(&folder, "branches.th", &generated::branches(60));
    let (bare, full) = (cold(&path, "--battery off", 5), cold(&path, "--battery warn", 3));
    println!("60 `if`s in a row: {:.0} ms; with the battery: {:.0} ms", bare.millis, full.millis);
}

/// Every other save breaks one body among 1,000, and the next one mends it in a new way.
fn watch() {
    let folder = TempDir::new().unwrap();
    let path = write(&folder, "project.th", &generated::project(1_000, None));
    let options = format!("watch --json --cache-dir {}", folder.path().join(".cache").display());
    let mut watcher = forge(&options, &path).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut events = BufReader::new(watcher.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut wait_for = |event: &str| -> Value {
        let mut parsed = events.by_ref().map(|line| serde_json::from_str::<Value>(&line).unwrap());
        parsed.find(|line| line["event"] == event).expect("the watcher goes on")
    };
    wait_for("settled");
    let mut millis: [Vec<f64>; 2] = Default::default();
    for save in 0..100 {
        let edit = generated::Edit { function: save / 2 * 19, is_right: save % 2 == 1 };
        let text = generated::project(1_000, Some(edit));
        let started = Instant::now();
        fs::rename(write(&folder, ".saving", &text), &path).unwrap();
        let verdict = wait_for("verdict");
        millis[save % 2].push(started.elapsed().as_secs_f64() * 1000.0);
        assert_eq!(verdict["report"]["ok"], edit.is_right);
        wait_for("settled");
    }
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
    println!("| save to verdict | median (ms) | 95th percentile (ms) |\n|---|---|---|");
    for (label, millis) in ["refuted", "proved"].iter().zip(&mut millis) {
        println!("| {label} | {:.0} | {:.0} |", median(millis), percentile(millis, 95));
    }
}
