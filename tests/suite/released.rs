//! What the first release wrote or read still opens whole. The files in `tests/released` are never written again.

use std::fs::{self, File};
use std::path::Path;

use serde_json::{Value, json};

use crate::pty::Terminal;
use crate::sandbox::{Sandbox, finish};

fn project() -> Sandbox {
    let (sandbox, folder) = (Sandbox::with(&[]), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released"));
    for entry in walkdir::WalkDir::new(&folder).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        sandbox.write(entry.path().strip_prefix(&folder).unwrap().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    sandbox
}

fn stored(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_str(&sandbox.read(name)).unwrap()
}

fn lost_fields(old: &Value, new: &Value) -> Vec<String> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => (old.iter())
            .flat_map(|(name, old)| new.get(name).map_or(vec![name.clone()], |new| lost_fields(old, new)))
            .collect(),
        (Value::Array(old), Value::Array(new)) => {
            old.iter().zip(new).flat_map(|(old, new)| lost_fields(old, new)).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn a_report_and_a_certificate_are_replaced_by_ones_with_all_their_fields() {
    let sandbox = project();
    let outputs = [
        ("check --report report.json", "report.json"),
        ("audit --out certificate.json", "certificate.json"),
        ("build --entry double --emit rust", "double.rs.cert.json"),
    ];
    for (line, file) in outputs {
        let old = stored(&sandbox, file);
        assert_eq!(sandbox.forge(line).status, 0, "{line}");
        let new = stored(&sandbox, file);
        assert_eq!((lost_fields(&old, &new), &new["options"]), (vec![], &old["options"]), "{line}");
    }
}

#[test]
fn a_certificate_is_compared_and_differs_by_its_tools_and_not_by_its_verdicts() {
    let sandbox = project();
    for file in ["certificate.json", "double.rs.cert.json"] {
        let said = sandbox.forge(&format!("audit --verify {file}")).stdout;
        assert!(said.contains("it was made by forge 0.1.0"), "{said}");
        assert!(!said.contains("is certified") && !said.contains("has changed"), "{said}");
    }
}

#[test]
fn reviews_hold_until_their_contracts_change_unless_a_clause_was_never_shown() {
    let sandbox = project();
    let reviews = || {
        let contracts = sandbox.forge("review --json").json()["contracts"].take();
        Value::from_iter(contracts.as_array().unwrap().iter().map(|contract| contract["review"]["note"].clone()))
    };
    let well = "reads well";
    assert_eq!(reviews(), json!([well, well, well, "too narrow", well, well, well, null, well]));
    sandbox.edit("src/stock.th", "first + total", "first * total");
    assert_eq!(reviews(), json!([well, null, well, "too narrow", well, well, well, null, well]));
    sandbox.forge("review --accept spend --note anew");
    assert_eq!(reviews(), json!([well, null, well, "too narrow", well, well, well, "anew", well]));
}

#[test]
fn a_transcript_and_a_bug_report_replay() {
    let sandbox = project();
    let ran = sandbox.forge("replay --update talk.txt");
    assert!(ran.status == 0 && sandbox.read("talk.txt").contains("forge> double(4)\n8\n"), "{}", ran.stderr);
    assert!(sandbox.read("talk.txt").contains("forge> :undo\ntook back the definition of one"));
    let ran = sandbox.forge("replay bug.tar.gz");
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
}

#[test]
fn a_journal_is_recovered() {
    let sandbox = project();
    let here = blake3::hash(sandbox.path("").canonicalize().unwrap().as_os_str().as_encoded_bytes()).to_hex();
    sandbox.write(&format!(".state/forge/unsaved/{}/left.jsonl", &here[..16]), sandbox.read("journal.jsonl"));
    let mut terminal = Terminal::running(sandbox.command("repl --plain --battery off"));
    terminal.expect("5 entries were left unsaved");
    terminal.send(":recover\r");
    terminal.expect("dropped one");
    terminal.send(":save kept.mm\r");
    terminal.expect("saved kept.mm");
    assert_eq!(sandbox.read("kept.mm"), "atom two() ensures: result == 2; body: 2;\n");
}

#[test]
fn a_theme_and_a_learner_s_progress_open() {
    let sandbox = project();
    sandbox.write(".config/forge/themes/mine.toml", sandbox.read("theme.toml"));
    sandbox.write("script", ":theme mine\n:hint\n");
    let mut forge = sandbox.command("learn --dir learner");
    let ran = finish(
        forge.env("XDG_CONFIG_HOME", sandbox.path(".config")).stdin(File::open(sandbox.path("script")).unwrap()),
    );
    assert!(ran.stdout.contains("Hint 2 of 2") && !ran.stdout.contains(":theme mine\nerror"), "{}", ran.stdout);
    assert!(sandbox.forge("learn --dir learner --list").stdout.starts_with("✓  1 "));
}

#[test]
fn reviews_of_methods_and_bounds_hold_until_one_of_those_changes() {
    let accepted_after = |from, to| {
        let sandbox = project();
        sandbox.edit("traits/rank.mm", from, to);
        let report = sandbox.forge("review traits --json").json();
        let accepted =
            report["contracts"].as_array().unwrap().iter().filter(|it| it["review"]["verdict"] == "accepted");
        Vec::from_iter(accepted.map(|contract| contract["name"].as_str().unwrap())).join(" ")
    };
    assert_eq!(accepted_after("merge(b, a);\n\n", "merge(a, b);\n\n"), "Rank::merge Rank::leq swapped lower same at");
    assert_eq!(accepted_after("a.level <= b.level", "a.level >= b.level"), "Rank::merge swapped same at");
    assert_eq!(accepted_after("== merge(b, a)", "== a"), "Rank::merge Rank::leq lower same at");
    assert_eq!(accepted_after("same<T>", "same<T: Merge>"), "Rank::merge Rank::leq swapped lower at");
    assert_eq!(accepted_after("result > 1;", "result > 2;"), "Rank::merge Rank::leq swapped lower same");
}
