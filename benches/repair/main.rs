//! How much repair proves, and how fast: `cargo bench --bench repair [-- FILE…]`. It repairs each function of the
//! programs beside this file, or of those given, by itself; and then `examples/` without its `inv` and `dec` lines.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use serde_json::Value;
use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const REPAIR: &str = "repair --only proof --write --time 100";

fn main() {
    let given: Vec<PathBuf> =
        std::env::args().skip(1).filter(|word| !word.starts_with("--")).map(PathBuf::from).collect();
    println!(
        "| programs | functions | proved before | proved | refuted | median | slowest | left open |\n|---|---|---|---|---|---|---|---|"
    );
    if !given.is_empty() {
        return functions("given", &given);
    }
    for name in ["integers", "invalid", "arrays", "algorithms"] {
        functions(name, &[Path::new(ROOT).join(format!("benches/repair/{name}.th"))]);
    }
    examples();
}

/// `line` is split at spaces.
fn forge(line: &str, path: &Path) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_forge"));
    command.args(line.split_whitespace()).args(["--json", "--no-cache", "--battery", "off"]).arg(path);
    serde_json::from_slice(&command.output().expect("forge runs").stdout).expect("forge prints JSON")
}

fn items(report: &Value) -> &[Value] {
    report["items"].as_array().expect("a report has items")
}

fn function_name(paragraph: &str) -> Option<&str> {
    paragraph.lines().find_map(|line| line.strip_prefix("fn ")?.split('(').next())
}

/// Each function's name, and a program of it and the items that are not functions. None may call another.
fn each_alone(text: &str) -> Vec<(String, String)> {
    let marked = text.replace("\n}\n", "\n}\n\0").replace("\nfn ", "\n\0fn ");
    let shared: String = marked.split('\0').filter(|part| function_name(part).is_none()).collect();
    marked.split('\0').filter_map(|part| Some((function_name(part)?.to_owned(), format!("{shared}{part}")))).collect()
}

fn functions(title: &str, files: &[PathBuf]) {
    let folder = TempDir::new().expect("a temporary folder");
    let path = folder.path().join("alone.th");
    let (mut seconds, mut before, mut proved, mut refuted, mut open) = (Vec::new(), 0, 0, 0, Vec::new());
    for text in files.iter().map(|file| fs::read_to_string(file).expect("a readable program")) {
        let options = if text.contains("--overflow trap") { "--overflow trap" } else { "" };
        for (name, program) in each_alone(&text) {
            fs::write(&path, program).expect("a writable folder");
            let started = Instant::now();
            let repairs = forge(&format!("{REPAIR} {options}"), &path);
            seconds.push(started.elapsed().as_secs_f64());
            before += usize::from(items(&repairs).is_empty());
            let report = forge(&format!("check {options}"), &path);
            match items(&report).iter().find(|item| item["name"] == name).and_then(|item| item["status"].as_str()) {
                Some("proved") => proved += 1,
                Some("refuted") => refuted += 1,
                _ => open.push(name),
            }
        }
    }
    seconds.sort_by(f64::total_cmp);
    let (count, open) = (seconds.len(), open.join(", "));
    let (median, slowest) = (seconds[count / 2], seconds[count - 1]);
    println!("| {title} | {count} | {before} | {proved} | {refuted} | {median:.2} s | {slowest:.2} s | {open} |");
}

fn first_word(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or_default()
}

/// A struct's or a machine's `inv` is part of the program, and stays.
fn without_proofs(text: &str) -> String {
    let mut is_data = false;
    let stays = |line: &&str| {
        if line.starts_with(char::is_alphabetic) && first_word(line) != "inv" {
            is_data = matches!(first_word(line), "struct" | "machine");
        }
        is_data || !matches!(first_word(line), "inv" | "dec" | "invariant:" | "decreases:")
    };
    text.split_inclusive('\n').filter(stays).collect()
}

/// For each loop, its function's name and whether that is proved.
fn loops(folder: &Path) -> Vec<(String, bool)> {
    let report = forge("check", folder);
    let mut found = Vec::new();
    for item in items(&report) {
        let text = fs::read_to_string(item["file"].as_str().expect("a file")).unwrap_or_default();
        let [first, last] = ["line", "end_line"].map(|end| item["extent"][end].as_u64().expect("an extent") as usize);
        let heads =
            text.lines().take(last).skip(first - 1).filter(|line| matches!(first_word(line), "while" | "for" | "loop"));
        found.extend(heads.map(|_| (item["name"].as_str().expect("a name").to_owned(), item["status"] == "proved")));
    }
    found
}

fn examples() {
    let (folder, examples) = (TempDir::new().expect("a temporary folder"), Path::new(ROOT).join("examples"));
    for entry in walkdir::WalkDir::new(&examples).into_iter().flatten() {
        let copy = folder.path().join(entry.path().strip_prefix(&examples).expect("it is inside"));
        match fs::read_to_string(entry.path()) {
            Ok(text) => fs::write(copy, without_proofs(&text)),
            Err(_) => fs::create_dir_all(copy),
        }
        .expect("a writable folder");
    }
    let before = loops(folder.path()).iter().filter(|(_, is_proved)| *is_proved).count();
    forge(REPAIR, folder.path());
    let after = loops(folder.path());
    let open: Vec<&str> = after.iter().filter(|(_, is_proved)| !is_proved).map(|(name, _)| name.as_str()).collect();
    let (count, restored) = (after.len(), after.len() - open.len());
    println!(
        "\nexamples/ without `inv` and `dec`: {restored} of {count} loops are proved after repair, {before} before it; left open: {open:?}"
    );
}
