//! The cache: what an edit proves again, and what damage, sharing and sharding do to it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use forge::host::Folder;
use forge::session::Store;
use serde_json::{Value, json};

use crate::sandbox::{CHAIN, MIDPOINT, Sandbox, finish, item, names};

fn proved_again(sandbox: &Sandbox, options: &str) -> String {
    names(&sandbox.check(options), |item| item["cached"] == false).join(" ")
}

fn entries(sandbox: &Sandbox, cache: &str) -> Vec<PathBuf> {
    let within = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    within(sandbox.path(cache)).flat_map(within).collect()
}

pub fn without_cached(mut report: Value) -> Value {
    report["items"].as_array_mut().unwrap().iter_mut().for_each(|item| item["cached"] = json!(null));
    report["items"].take()
}

#[test]
fn a_second_run_asks_no_solver_and_says_the_same() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN), ("b.th", MIDPOINT)]);
    let (cold, warm) = (sandbox.check("--engine z3"), sandbox.check("--engine z3"));
    assert_ne!(cold["stats"]["solver_queries"], 0);
    assert_eq!(warm["stats"], json!({"solver_queries": 0, "cached_items": 6}));
    assert_eq!(without_cached(cold), without_cached(warm));
    assert_eq!(sandbox.check("--engine z3 --no-cache")["stats"]["cached_items"], 0);
}

#[test]
fn an_edit_proves_again_just_what_depends_on_it() {
    let edits = [
        ("fn top", "// A comment.\n\n/// And documentation.\n    fn\ttop", ""),
        ("{ x + 1 }", "{ 1 + x }", "bottom"),
        ("req x < 50", "req x < 60", "middle top"),
        ("{ x + STEP }", "{ STEP + x }", "next bottom middle"),
        ("STEP: u32 = 1", "STEP: u32 = 2", "next bottom middle"),
    ];
    let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
    sandbox.check("--battery off");
    for (from, to, expected) in edits {
        sandbox.write("a.th", CHAIN);
        sandbox.edit("a.th", from, to);
        assert_eq!(proved_again(&sandbox, "--battery off"), expected, "after `{to}`");
    }
    sandbox.write("a.th", CHAIN.lines().rev().collect::<Vec<_>>().join("\n"));
    assert_eq!(proved_again(&sandbox, "--battery off"), "");
}

#[test]
fn a_cached_counterexample_is_shown_where_its_source_is_now() {
    let sandbox = Sandbox::with(&[("a.th", MIDPOINT)]);
    sandbox.check("");
    sandbox.write("a.th", format!("\n\n{MIDPOINT}"));
    assert_eq!(proved_again(&sandbox, ""), "");
    assert_eq!(sandbox.forge("check").stdout, sandbox.forge("check --no-cache").stdout);
}

#[test]
fn a_changed_type_invariant_is_not_missed() {
    let source = "struct Dial { at: u8 } inv at < 10\nstruct Panel { dial: Dial }
        fn read(p: Panel) -> u8 req true ens result < 10 fx pure { p.dial.at }";
    let sandbox = Sandbox::with(&[("a.th", source)]);
    assert_eq!(item(&sandbox.check("--battery off"), "read")["status"], "proved");
    sandbox.edit("a.th", "inv at < 10", "inv at < 11");
    assert_eq!(item(&sandbox.check("--battery off"), "read")["status"], "refuted");
}

#[test]
fn a_cycle_closed_in_another_body_is_not_missed() {
    let source = "fn ping(n: u8) -> u8 req true ens result == 0 fx pure dec n { pong(n) }
        fn pong(n: u8) -> u8 req true ens result == 0 fx pure dec n { 0 }";
    let sandbox = Sandbox::with(&[("a.th", source)]);
    assert_eq!(item(&sandbox.check("--battery off"), "ping")["status"], "proved");
    sandbox.edit("a.th", "{ 0 }", "{ if n == 0 { 0 } else { ping(n) } }");
    assert_ne!(item(&sandbox.check("--battery off"), "ping")["status"], "proved");
}

#[test]
fn a_callee_s_body_is_not_missed_by_what_ran_it() {
    let source = "fn pick(n: u8) -> u8 req true ens result <= 1 fx pure { 1 }
        fn zero(n: u8) -> u8 req true ens result == 0 fx pure { pick(n) }";
    let sandbox = Sandbox::with(&[("a.th", source)]);
    assert_eq!(item(&sandbox.check("--battery off"), "zero")["status"], "refuted");
    sandbox.edit("a.th", "{ 1 }", "{ 0 }");
    assert_eq!(item(&sandbox.check("--battery off"), "zero")["status"], "open");
}

#[test]
fn a_proof_under_other_options_is_not_taken() {
    let sandbox = Sandbox::with(&[("a.th", MIDPOINT)]);
    assert_eq!(sandbox.check("--overflow trap --battery off")["ok"], true);
    assert_eq!(sandbox.check("--battery off")["ok"], false);
}

#[test]
fn a_damaged_or_misplaced_entry_is_a_miss() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN), ("b.th", MIDPOINT)]);
    let cold = sandbox.check("");
    let damages: [fn(&mut Vec<Vec<u8>>); 3] = [
        |all| all.iter_mut().for_each(|entry| entry.truncate(entry.len() / 2)),
        |all| all.iter_mut().for_each(|entry| *entry.last_mut().unwrap() ^= 1),
        |all| all.rotate_left(1),
    ];
    for damage in damages {
        let paths = entries(&sandbox, ".cache");
        let mut contents = paths.iter().map(|path| fs::read(path).unwrap()).collect();
        damage(&mut contents);
        paths.iter().zip(contents).for_each(|(path, content)| fs::write(path, content).unwrap());
        assert_eq!(sandbox.check("")["items"], cold["items"]);
        assert_eq!(proved_again(&sandbox, ""), "");
    }
}

#[test]
fn a_cache_that_cannot_be_written_is_no_cache() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN), ("taken", "a file, not a folder")]);
    for _ in 0..2 {
        let report = sandbox.check("--cache-dir taken/cache");
        assert_eq!((&report["ok"], &report["stats"]["cached_items"]), (&json!(true), &json!(0)));
    }
}

#[test]
fn shards_from_several_checkouts_merge_by_copying() {
    let whole = Sandbox::with(&[("a.th", CHAIN)]);
    let mut seen = Vec::new();
    for shard in 1..=3 {
        let machine = Sandbox::with(&[("a.th", CHAIN)]);
        let report = machine.check(&format!("--shard {shard}/3"));
        assert_eq!(report["ok"], true);
        seen.extend(names(&report, |_| true).into_iter().map(String::from));
        for entry in if machine.path(".cache").exists() { entries(&machine, ".cache") } else { Vec::new() } {
            let name = entry.strip_prefix(machine.path("")).unwrap();
            whole.write(name.to_str().unwrap(), fs::read(&entry).unwrap());
        }
    }
    seen.sort();
    assert_eq!(seen, ["apart", "bottom", "middle", "next", "top"]);
    let report = whole.check("");
    assert_eq!((&report["level"], &report["stats"]), (&json!("L3"), &json!({"solver_queries": 0, "cached_items": 5})));
}

#[test]
fn a_shard_claims_no_level_from_what_it_did_not_prove() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
    sandbox.edit("a.th", "{ x + 1 }", "{ x + 2 }");
    let reports: Vec<Value> =
        (1..=8).map(|k| sandbox.check(&format!("--no-cache --battery off --shard {k}/8"))).collect();
    let at_l3: Vec<&str> = reports.iter().flat_map(|report| names(report, |item| item["level"] == "L3")).collect();
    assert!(at_l3.contains(&"apart") && !at_l3.contains(&"middle") && !at_l3.contains(&"top"), "{at_l3:?}");
}

#[test]
fn a_new_body_adds_no_entry_for_its_callers() {
    let callers =
        (0..10).map(|n| format!("fn c{n}(x: u32) -> u32 req x < 9 ens result == x + 1 fx pure {{ bottom(x) }}\n"));
    let sandbox = Sandbox::with(&[("a.th", &(CHAIN.to_owned() + &String::from_iter(callers)))]);
    sandbox.check("");
    let before = entries(&sandbox, ".cache").len();
    sandbox.edit("a.th", "{ x + 1 }", "{ 1 + x }");
    sandbox.check("");
    assert_eq!(entries(&sandbox, ".cache").len(), before + 2, "its verdict and its battery");
}

#[test]
fn the_cache_stays_under_its_limit_and_keeps_what_was_used_last() {
    const LIMIT: u64 = 4_000_000;
    let sandbox = Sandbox::with(&[(".cache/ab/notes", "not an entry")]);
    let key = |n: u32| blake3::hash(&n.to_le_bytes()).to_string();
    let fill = |numbers: std::ops::Range<u32>| {
        let store = Folder::new(sandbox.path(".cache"), LIMIT);
        numbers.for_each(|n| store.put(&key(n), &[1; 20_000]));
    };
    fill(0..100);
    let yesterday = SystemTime::now() - Duration::from_secs(86_400);
    entries(&sandbox, ".cache").iter().for_each(|path| File::open(path).unwrap().set_modified(yesterday).unwrap());
    let store = Folder::new(sandbox.path(".cache"), LIMIT);
    assert!(store.get(&key(7)).is_some());
    fill(100..180);
    let kept = |numbers: std::ops::Range<u32>| numbers.filter(|n| store.get(&key(*n)).is_some()).count();
    assert!(kept(7..8) == 1 && kept(100..180) == 80 && kept(0..100) < 90);

    std::thread::scope(|scope| {
        (1..5).for_each(|forge| _ = scope.spawn(move || fill(forge * 1000..forge * 1000 + 200)))
    });
    let du = finish(std::process::Command::new("du").arg("-sk").arg(sandbox.path(".cache"))).stdout;
    assert!(du.split('\t').next().unwrap().parse::<u64>().unwrap() * 1024 <= LIMIT, "{du}");
    assert_eq!(sandbox.read(".cache/ab/notes"), "not an entry");
}
