//! Times the real binary as a whole process, and prints the tables of `docs/performance.md`.
//! `cargo bench --bench speed [-- SECTION…]`; the `peers` section needs `FORGE_PEERS`.

mod measure;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use measure::{Sample, forge, repeat};
use tempfile::TempDir;

const SECTIONS: [(&str, fn()); 3] = [("examples", examples), ("peers", peers), ("branches", branches)];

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

fn branches() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("branches.th");
    fs::write(&path, in_a_row(60)).expect("the temporary folder can be written");
    let (bare, full) = (cold(&path, "--battery off", 5), cold(&path, "--battery warn", 3));
    println!("60 `if`s in a row: {:.0} ms; with the battery: {:.0} ms", bare.millis, full.millis);
}

/// One function with this many `if`s in a row, and so two to that power paths.
fn in_a_row(count: usize) -> String {
    let tests: String = (0..count).map(|k| format!("  if xs[{k}] > {k} {{ above += 1; }}\n")).collect();
    format!(
        "fn above(xs: &[u32]) -> u32\n  req xs.len() == {count}\n  ens result <= {count}\n  ens xs[0] > 0 ==> result > 0\n  fx  pure\n\
         {{\n  let mut above: u32 = 0;\n{tests}  above\n}}\n"
    )
}
