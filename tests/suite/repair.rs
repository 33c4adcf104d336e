//! `forge repair`, `:repair` and `:apply`: each kind of edit, and what writing one may and may not touch.

use std::time::Duration;

use forge::host::{self, Watching};
use forge::session::report::Status;
use forge::session::{BatteryMode, Command, Engine, Event, Host, Reply, Session, Settings, render};
use serde_json::Value;

use crate::sandbox::{FORGE, MIDPOINT, Sandbox, item};

/// The time is ample, so that the machine's load changes nothing.
const REPAIR: &str = "repair --no-cache --time 600";

const TRIANGLE: &str = "\
// Sums 1 to n.
fn triangle(n: u64) -> u64
  req n <= 1000
  ens 2 * result == n * (n + 1)
  fx  pure
{
  let mut total: u64 = 0;
  let mut i: u64 = 0;
  while i < n // naïve
  {
    i = i + 1;
    total = total + i;
  }
  total
}";

const SHARE: &str = "\
fn share(total: u32, people: u32) -> u32
  req true
  ens result * people <= total && total < (result + 1) * people
  fx  pure
{ total / people }
fn careless(n: u32) -> u32 req true ens result * n <= 9 fx pure { share(9, n) }
fn careful(n: u32) -> u32 req n > 0 ens result * n <= 9 fx pure { share(9, n) }
";

/// The file after `--write`, which must make it verify.
fn repaired(text: &str, options: &str) -> String {
    let sandbox = Sandbox::with(&[("a.th", text)]);
    let ran = sandbox.forge(&format!("{REPAIR} --write {options}"));
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
    sandbox.read("a.th")
}

fn offers(text: &str, options: &str) -> Value {
    Sandbox::with(&[("a.th", text)]).forge(&format!("{REPAIR} --json {options}")).json()
}

#[test]
fn an_invariant_is_the_only_change_whatever_the_line_endings_and_indentation() {
    let expected = TRIANGLE.replace("naïve\n", "naïve\n    inv 2 * total == i * (i + 1)\n");
    let as_saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n").replace("  ", "\t"));
    assert_eq!(repaired(TRIANGLE, "--battery off --only proof"), expected);
    assert_eq!(repaired(&as_saved(TRIANGLE), "--battery off --only proof"), as_saved(&expected));
}

#[test]
fn a_wrong_invariant_and_a_wrong_measure_are_replaced() {
    let with = |clauses: &str| TRIANGLE.replace("naïve\n", &format!("naïve\n{clauses}"));
    assert_eq!(
        repaired(&with("    inv total == i // so far\n    dec i\n"), "--battery off --only proof"),
        with("    inv 2 * total == i * (i + 1) // so far\n    dec n - i\n")
    );
}

#[test]
fn a_comment_inside_a_clause_that_is_replaced_stays() {
    let clauses = "naïve\n    inv i <= n && // the counter\n      total /* so far */ == i\n";
    let mended = repaired(&TRIANGLE.replace("naïve\n", clauses), "--battery off --only proof");
    assert!(mended.contains("inv i <= n // the counter\n      /* so far */\n    inv 2 * total"), "{mended}");
}

#[test]
fn a_loop_inside_an_expression_gets_its_invariant() {
    let source = "fn f(n: u8) -> u8 req n < 99 ens result % 2 == 1 fx pure
        { 1 + { let mut s: u8 = 0; while s < n { s += 2; } s } }";
    assert!(repaired(source, "--battery off --only proof").contains("inv s % 2 == 0"));
}

#[test]
fn a_lemma_that_rests_on_an_assumption_is_not_called() {
    let source = "spec fn absurd(n: u64) -> bool { forall(k: u64, k != n + 987_654) }
        proof fn base(n: u64) ens absurd(n) { assume false; }
        proof fn top(n: u64) ens absurd(n) { base(n); }
        fn same(n: u64) -> u64 req true ens true fx pure { n }
        fn f(n: u64) -> u64 req n < 9 ens result == n fx pure { same(n) }";
    assert_eq!(item(&offers(source, "--battery off --item f"), "f")["offers"], serde_json::json!([]));
}

#[test]
fn no_patch_hides_a_claim_from_every_run_or_comes_twice() {
    let summaries = |source: &str| -> Vec<String> {
        let found = offers(source, "--battery off --only body");
        item(&found, "f")["offers"].as_array().unwrap().iter().map(|offer| offer["summary"].to_string()).collect()
    };
    let hidden = "fn f(n: u8) req n < 9 ens true fx pure { if n < 20 { assert n == 200; } }";
    assert_eq!(summaries(hidden), [""; 0]);
    let last = "fn f(xs: &[u8]) -> u8 req xs.len() > 0 ens result == xs[xs.len() - 1] fx pure { xs[xs.len()] }";
    assert_eq!(summaries(last), ["\"`xs.len()` becomes `xs.len() - 1`\""]);
    let share = "fn f(a: u8, b: u8) -> u8 req true ens b == 0 ==> result == 0 fx pure { a / b }";
    assert_eq!(summaries(share).iter().filter(|said| said.contains("if b == 0 { return 0; }")).count(), 1);
}

#[test]
fn an_atom_gets_clauses_in_its_own_spelling() {
    let atom = "atom evens(n) requires: 0 <= n <= 99; ensures: result % 2 == 0; body: {\n  let s = 0;\n  while s < n\n  { s = s + 2; };\n  s\n};";
    assert_eq!(repaired(atom, "--battery off"), atom.replace("s < n\n", "s < n\n    invariant: s % 2 == 0\n"));
}

#[test]
fn a_recursive_function_gets_a_measure() {
    let down =
        "fn down(n: u32) -> u32\n  req true\n  ens result == 0\n  fx pure\n{ if n == 0 { 0 } else { down(n - 1) } }";
    assert_eq!(repaired(down, "--battery off"), down.replace("pure\n", "pure\n  dec n\n"));
}

#[test]
fn small_faults_in_a_body_are_patched() {
    let function =
        |ens: &str, body: &str| format!("fn f(a: u32, b: u32) -> u64 req true ens {ens} fx pure {{ {body} }}");
    let larger = "result >= a && result >= b && (result == a || result == b)";
    for (ens, wrong, right) in [
        ("result == a * b", "(a * b) as u64", "a as u64 * b as u64"),
        (larger, "if a > b { a as u64 } else { a as u64 }", "if a > b { a as u64 } else { b as u64 }"),
        ("result == a + b", "a as u64 * b as u64", "a as u64 + b as u64"),
    ] {
        assert_eq!(repaired(&function(ens, wrong), "--battery off"), function(ens, right));
    }
    assert_eq!(repaired(MIDPOINT, "--battery off"), MIDPOINT.replace("(a + b) / 2", "a + (b - a) / 2"));
}

#[test]
fn a_patch_comes_with_the_invariant_that_it_needs() {
    let mended = repaired(&TRIANGLE.replace("i < n", "i <= n"), "--battery off");
    assert_eq!(mended, TRIANGLE.replace("naïve\n", "naïve\n    inv 2 * total == i * (i + 1)\n"));
}

#[test]
fn no_proof_is_offered_for_a_wrong_program() {
    let sandbox = Sandbox::with(&[("a.th", MIDPOINT)]);
    let ran = sandbox.forge(&format!("{REPAIR} --only proof --write"));
    assert_eq!((ran.status, sandbox.read("a.th").as_str()), (1, MIDPOINT));
    assert!(ran.stdout.contains("a real input breaks it"), "{}", ran.stdout);
}

#[test]
fn a_weak_contract_is_strengthened_and_an_effect_row_is_cut() {
    let cap = "fn cap(n: u32) -> u32\n  req true\n  ens result <= 9\n  fx  pure\n{ if n > 9 { 9 } else { n } }";
    let sandbox = Sandbox::with(&[("a.th", &repaired(cap, ""))]);
    assert!(sandbox.read("a.th").starts_with("fn cap(n: u32) -> u32\n  req true\n  ens result <= 9\n  ens "));
    assert_eq!(item(&sandbox.check(""), "cap")["battery"]["survivors"], serde_json::json!([]));
    assert_eq!(repaired(&cap.replace("pure", "alloc, time"), "--battery off"), cap);
}

#[test]
fn cutting_a_row_keeps_what_it_denies() {
    let text = |row| {
        format!(
            "effect Net; effect Get parent: Net; effect Log;\nfn f() req true ens true fx {row} {{ perform Net.send(1); }}"
        )
    };
    assert_eq!(repaired(&text("!Get, Net, Log"), "--battery off"), text("Net, !Get"));
}

#[test]
fn a_weaker_contract_names_the_callers_it_breaks_and_is_applied_only_when_chosen() {
    let found = offers(SHARE, "--battery off --item share");
    let offer = &item(&found, "share")["offers"][0];
    assert_eq!((&offer["kind"], &offer["breaks"]), (&"weaker".into(), &serde_json::json!(["careless"])));
    let sandbox = Sandbox::with(&[("a.th", SHARE)]);
    sandbox.forge(&format!("{REPAIR} --battery off --write"));
    assert_eq!(sandbox.read("a.th"), SHARE);
    assert_eq!(sandbox.forge(&format!("{REPAIR} --battery off --apply 7")).status, 2);
    sandbox.forge(&format!("{REPAIR} --battery off --apply 1"));
    assert_eq!(sandbox.read("a.th"), SHARE.replacen("req true", "req people != 0", 1));
}

#[test]
fn a_search_that_runs_out_of_time_says_so() {
    let sandbox = Sandbox::with(&[("a.th", TRIANGLE)]);
    let found = sandbox.forge("repair --json --time 0.000001").json();
    let triangle = item(&found, "triangle");
    assert_eq!((&triangle["timed_out"], &triangle["offers"]), (&true.into(), &serde_json::json!([])));
}

/// One function of the benchmark's programs, with their boundaries and spec functions.
fn benchmark(file: &str, name: &str) -> String {
    let text = std::fs::read_to_string(format!("{}/benches/repair/{file}.th", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let is_wanted = |part: &&str| !part.starts_with("fn ") || part.starts_with(&format!("fn {name}("));
    text.split("\n\n").filter(is_wanted).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn each_source_of_invariants_proves_a_loop_that_needs_it() {
    for (file, name, invariant) in [
        ("integers", "parity", "x % 2 == 0"),
        ("integers", "thirds", "3 * hits <= i + 2"),
        ("integers", "three_phases", "t >= 300 && t < 600 ==> v + t == 900"),
        ("integers", "late_start", "i >= gate ==> x == 2 * (i - gate)"),
        ("integers", "stages", ""),
        ("arrays", "ramp", "forall(k, 0, i, p[k] == 3 * k + 5)"),
        ("arrays", "sparse", "i > 0 ==> acc[0] <= 9 * i"),
        ("algorithms", "root_by_halving", "hi * hi > n"),
        ("algorithms", "euclid", "gcd(x, y) == gcd(a, b)"),
        ("algorithms", "clear_grid", "forall(k, 0, c, grid[r][k] == 0)"),
    ] {
        let overflow = if file == "integers" { "trap" } else { "prove" };
        let text = repaired(&benchmark(file, name), &format!("--battery off --only proof --overflow {overflow}"));
        assert!(text.contains(&format!("    inv {invariant}")), "{text}");
    }
}

#[test]
fn a_fault_behind_a_long_run_of_one_answer_is_found_and_told_briefly() {
    let sandbox = Sandbox::with(&[("a.th", &benchmark("invalid", "twenty_heads"))]);
    let ran = sandbox.forge("check --battery off --overflow trap");
    assert!(ran.stdout.contains("refuted") && ran.stdout.contains("true (40 times), false"), "{}", ran.stdout);
}

#[test]
fn a_claim_that_is_false_beyond_every_run_gets_no_proof() {
    let wrong = benchmark("integers", "odd_then_even").replace("7_000_000", "7_000_001");
    let found = offers(&wrong, "--battery off --overflow trap");
    let function = item(&found, "odd_then_even");
    assert_eq!(function["offers"], serde_json::json!([]));
    assert!(function["tried"].to_string().contains("stays unproved: x % 2 == 0"), "{function}");
}

fn open(sandbox: &Sandbox, settings: Settings) -> Session {
    let host = Host { solver_program: FORGE.into(), ..host::host(sandbox.path(""), Watching::Never, None).unwrap() };
    let session = Session::start(host, Settings { battery: Some(BatteryMode::Off), ..settings });
    session.send(Command::Load(vec![sandbox.path("a.th")]));
    session.wait().for_each(drop);
    session
}

fn enter(session: &Session, entry: &str) -> String {
    session.submit(entry);
    let said = |reply: Reply| anstream::adapter::strip_str(&render::reply(&reply)).to_string();
    session.wait().filter_map(|event| if let Event::Reply(reply) = event { Some(said(reply)) } else { None }).collect()
}

#[test]
fn apply_writes_the_file_and_undo_writes_it_back() {
    let sandbox = Sandbox::with(&[("a.th", MIDPOINT)]);
    let session = open(&sandbox, Settings::default());
    assert!(enter(&session, ":apply").contains("nothing to apply"));
    assert!(enter(&session, ":repair mid").contains("[1] body"));
    enter(&session, ":apply 1");
    assert!(sandbox.read("a.th").contains("a + (b - a) / 2") && session.latest().report.ok);
    enter(&session, ":undo");
    assert!(sandbox.read("a.th") == MIDPOINT && !session.latest().report.ok);
}

#[test]
fn apply_refuses_a_file_that_changed_meanwhile() {
    let sandbox = Sandbox::with(&[("a.th", MIDPOINT)]);
    let session = open(&sandbox, Settings::default());
    enter(&session, ":repair");
    let changed = format!("// mine\n{MIDPOINT}");
    sandbox.write("a.th", &changed);
    assert!(enter(&session, ":apply 1").contains("has changed since"));
    assert_eq!(sandbox.read("a.th"), changed);
}

#[test]
fn an_item_typed_at_the_prompt_is_repaired_there() {
    let session = open(&Sandbox::with(&[("a.th", "const ONE: u8 = 1;")]), Settings::default());
    [MIDPOINT, ":repair", ":apply"].iter().for_each(|entry| _ = enter(&session, entry));
    assert_eq!(enter(&session, "mid(1, 4294967295)"), "2147483648\n");
}

#[test]
fn an_item_that_the_solver_ran_out_on_gets_a_longer_run_when_the_workspace_is_idle() {
    let text = "fn f(a: u8, b: u8) -> u8 req true ens result == (a + b) / 2 fx pure { (a & b) + ((a ^ b) >> 1) }";
    let sandbox = Sandbox::with(&[("a.th", text)]);
    let report = sandbox.check("--battery off --engine z3");
    let goals = item(&report, "f")["goals"].as_array().unwrap();
    let steps = goals.iter().map(|goal| goal["effort"].as_f64().unwrap()).fold(0.0, f64::max);
    // A third of what it takes, at five million steps a second.
    let budget = steps / 15e6;
    let session = open(&sandbox, Settings { budget, engine: Engine::Z3, ..Settings::default() });
    assert_eq!(session.latest().report.items[0].status, Status::Runtime);
    let mut events = std::iter::from_fn(|| session.events().recv_timeout(Duration::from_secs(300)).ok());
    assert!(
        events
            .any(|event| matches!(event, Event::Reply(Reply::Notice(text)) if text.contains("a longer run proves f")))
    );
    [":repair", ":apply"].iter().for_each(|entry| _ = enter(&session, entry));
    assert_eq!((session.latest().report.items[0].status, sandbox.read("a.th").as_str()), (Status::Proved, text));
}
