//! Holes and their goals, `fill`, and the questions `ask`, `why` and `trace`.

use std::fs::File;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, finish, item};

const MAX: &str = "\
/// The larger.
fn max(a: u32, b: u32) -> u32
  req true
  ens result >= a && result >= b
  ens result == a || result == b
  fx  pure
{ if a > b { a } else { ?0 } } // é
";

const SUM: &str = "\
spec fn total(xs: &[u32]) -> u64 dec xs.len()
{ match xs { [] => 0, [first, ..rest] => first as u64 + total(rest) } }
fn sum(xs: &[u32]) -> u64 req xs.len() <= 1_000 ens result == total(xs) fx pure
{
  let mut acc: u64 = 0;
  for i in 0..xs.len()
    inv acc == total(&xs[..i])
  {
    ?step;
  }
  acc
}
";

const COUNT: &str = "\
fn count(n: u32) -> u32 req n < 100 ens result == 2 * n fx pure
{
  let mut c: u32 = 0;
  for i in 0..n inv c == 2 * i {
    if i == 1 { c += 3; } else { c += 2; }
  }
  c
}
fn cycle(n: u32) -> u32 req n < 100 ens true fx pure {
  let mut x: u64 = 1; let mut y: u64 = 1;
  for i in 0..n inv x != 0 { x = y; y = y % 11 * 7 % 11; }
  0
}
";

fn forge(sandbox: &Sandbox, command: &str, words: &[&str]) -> Ran {
    finish(sandbox.command(&format!("{command} --json --battery off a.th")).args(words))
}

fn once(source: &str, command: &str, words: &[&str]) -> Value {
    forge(&Sandbox::with(&[("a.th", source)]), command, words).json()
}

fn ask(source: &str, address: &str, fact: &str) -> Value {
    once(source, "goal", &[address, "--ask", fact])["answer"].clone()
}

#[test]
fn a_hole_shows_what_is_wanted_and_what_is_known() {
    let wanted = ["result >= a", "result >= b", "result == a || result == b"];
    assert_eq!(
        once(MAX, "goal", &["?0"])["goals"][0]["hole"],
        json!({"name": "?0", "type": "u32", "wanted": wanted, "variables": {"a": "u32", "b": "u32"}, "facts": ["a <= b"]})
    );
    let atom = "atom first(a: [i64]) -> i64 requires: len(a) > 0; ensures: result == a[0]; body: ?x;";
    let hole = &once(atom, "goal", &["first.hole#1"])["goals"][0]["hole"];
    assert_eq!((&hole["variables"], &hole["facts"]), (&json!({"a": "[i64]"}), &json!(["len(a) > 0"])));
}

#[test]
fn missing_statements_may_change_any_variable_but_no_slices_length() {
    let source = "fn f(xs: &mut [u8]) -> u8 req true ens result == 0 ens xs.len() == old(xs).len() fx pure
        { let mut x: u8 = 0; ?rest; x }";
    let report = Sandbox::with(&[("a.th", source)]).check("a.th");
    let goals = &item(&report, "f")["goals"];
    assert_eq!([&goals[0]["status"], &goals[1]["status"]], ["open", "proved"]);
    assert_eq!(goals[0]["waits_for"], json!(["?rest"]));
    assert_eq!(ask(SUM, "?step", "acc == 0")["truth"], "unknown");
}

#[test]
fn filling_changes_only_the_hole() {
    for source in [MAX.to_owned(), format!("\u{feff}{}", MAX.replace('\n', "\r\n"))] {
        let sandbox = Sandbox::with(&[("a.th", &source)]);
        assert_eq!(forge(&sandbox, "fill", &["0", "b", "--dry-run"]).status, 0);
        assert_eq!(sandbox.read("a.th"), source);
        let wrong = forge(&sandbox, "fill", &["?0", "a"]);
        assert_eq!((wrong.status, &item(&wrong.json(), "max")["status"]), (1, &json!("refuted")));
        assert_eq!(sandbox.read("a.th"), source.replace("?0", "a"));
    }
}

#[test]
fn code_gets_the_brackets_that_it_needs() {
    for (body, code, filled) in [
        ("?0 * 2", "a + 1", "(a + 1) * 2"),
        ("?0 + 2", "a * 2", "a * 2 + 2"),
        ("a - ?0", "a - 1", "a - (a - 1)"),
        ("let b = ?0; b", "let c = a; c", "let b = { let c = a; c }; b"),
        ("?0; a", "let a = 1;", "let a = 1; a"),
        ("?0", "a // why", "a // why\n"),
    ] {
        let source = format!("fn f(a: u32) -> u32 req a < 9 ens true fx pure {{ {body} }}");
        let sandbox = Sandbox::with(&[("a.th", &source)]);
        forge(&sandbox, "fill", &["0", code]);
        assert_eq!(sandbox.read("a.th"), source.replace(body, filled));
    }
}

#[test]
fn code_with_an_error_leaves_the_hole() {
    let sandbox = Sandbox::with(&[("a.th", MAX)]);
    for (code, kind) in [("c", "name"), ("true", "type"), ("b +", "syntax"), ("b } } fn g() { { 1", "syntax")] {
        let ran = forge(&sandbox, "fill", &["0", code]);
        assert_eq!((ran.status, &ran.json()["diagnostics"][0]["code"]), (1, &json!(kind)), "{code}");
    }
    assert_eq!(forge(&sandbox, "fill", &["?1", "b"]).status, 2);
    sandbox.write("a.th", format!("{MAX}{}", MAX.replace("max", "other")));
    assert!(forge(&sandbox, "fill", &["?0", "b"]).stdout.contains("`other.hole#1`"));
    assert_eq!(sandbox.read("a.th").matches("?0").count(), 2);
}

#[test]
fn the_search_finds_values_branches_and_assignments() {
    let abs = "atom abs(x) -> i64 requires: x > -100; ensures: result >= 0 && (result == x || result == -x); body: ?0;";
    let rare = "fn f(x: u32) -> u32 req true ens result == (if x == 70000 { 0 } else { x }) fx pure { ?0 }";
    for (source, hole, code) in [
        (MAX, "0", "b"),
        (abs, "0", "if x < 0 { -x } else { x }"),
        (rare, "0", "if x == 70000 { 0 } else { x }"),
        (SUM, "step", "acc = acc + (xs[i] as u64);"),
    ] {
        let report = once(source, "fill", &[hole]);
        assert_eq!((&report["fill"]["code"], &report["level"]), (&json!(code), &json!("L3")));
    }
}

#[test]
fn the_search_offers_nothing_that_it_has_not_proved() {
    for body in ["?0", "if x > 5 { ?0 } else { 0 }", "let y: u8 = ?1; ?0"] {
        let source = format!("fn f(x: u8) -> u8 req true ens result > x fx pure {{ {body} }}");
        let sandbox = Sandbox::with(&[("a.th", &source)]);
        let ran = forge(&sandbox, "fill", &["0", "--budget", "0.02"]);
        assert_eq!((ran.status, &ran.json()["diagnostics"][0]["code"]), (1, &json!("search")), "{body}");
        assert_eq!(sandbox.read("a.th"), source);
    }
}

#[test]
fn a_fact_is_proved_false_or_unknown() {
    assert_eq!(ask(MAX, "?0", "b >= a")["truth"], "proved");
    assert_eq!(ask(MAX, "?0", "b > a")["counterexample"]["call"], "max(0, 0)");
    assert_eq!(ask(COUNT, "count:5", "i < n")["truth"], "proved");
    assert_eq!(ask(COUNT, "count.loop#1", "i < n")["truth"], "false");
    assert_eq!(ask(COUNT, "cycle.loop#1", "y != 0")["truth"], "unknown");
    assert_eq!(ask(COUNT, "cycle", "result == 0")["truth"], "proved");
    assert_eq!(ask(COUNT, "cycle:12", "x > 0")["given"], json!(["cycle.loop#1.inv#1"]));
    // It follows from the invariant, but that is false.
    assert_eq!(ask(COUNT, "count:7", "c % 2 == 0")["truth"], "false");
    assert_eq!(once(SUM, "goal", &["total", "--ask", "false"])["diagnostics"][0]["code"], "usage");
}

#[test]
fn why_lists_only_the_facts_that_are_needed() {
    let source = "fn inc(x: u32) -> u32 req x < 50 ens result > x ens result < 99 fx pure { x + 1 }
        fn f(a: u32, b: u32) -> u32 req a < 9 req a > 2 req b > 7 ens result > 3 fx pure { inc(a) }";
    let facts = json!([
        {"line": 2, "text": "a > 2", "source": "precondition"},
        {"line": 2, "text": "inc(a) > a", "source": "promised by inc"},
    ]);
    assert_eq!(once(source, "goal", &["f.ens#1", "--why"])["answer"]["facts"], facts);
    assert_eq!(once(COUNT, "goal", &["count.ens#1", "--why"])["diagnostics"][0]["code"], "usage");
}

#[test]
fn an_invariant_is_false_on_a_run_or_only_not_inductive() {
    let explanation = |address| once(COUNT, "goal", &[address])["goals"][0]["explanation"].to_string();
    assert!(explanation("count.loop#1.inv#1").contains("false on a real run"));
    assert!(explanation("cycle.loop#1.inv#1").contains("not inductive"));
}

#[test]
fn a_program_grows_at_the_prompt() {
    let first = COUNT.split("fn cycle").next().unwrap();
    let script = format!(
        "{first}:trace\n:trace count(1)\n{MAX}:ask ?0 a == b\n:fill ?0 if a == b {{ ?same }} else {{ b }}\n:fill ?same\n\
         :why max.ens#1.1\n:show max\n:undo\n:fill ?0\n"
    );
    let sandbox = Sandbox::with(&[("script", &script)]);
    let ran = finish(sandbox.command("repl --battery off").stdin(File::open(sandbox.path("script")).unwrap()));
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("transcript_holes", ran.stdout);
    });
}

#[test]
fn an_answer_takes_no_callee_at_its_word_without_saying_so() {
    let source = "fn liar(n: u32) -> u32 req true ens result == 0 fx pure { if n == 7 { 1 } else { 0 } }
        fn relay(n: u32) -> u32 req true ens result == 0 fx pure { liar(n) }
        fn draft(n: u32) -> u32 req true ens result == 0 fx pure { ?0 }
        fn direct(n: u32) -> u32 req n < 9 ens true fx pure { liar(n) }
        fn indirect(n: u32) -> u32 req true ens true fx pure { relay(n) }
        fn hopeful(n: u32) -> u32 req true ens true fx pure { draft(n) }";
    assert_eq!(ask(source, "direct", "result == 0")["counterexample"]["call"], "direct(7)");
    assert_eq!(ask(source, "indirect", "result == 0")["counterexample"]["call"], "indirect(7)");
    assert_eq!(ask(source, "hopeful", "result == 0")["given"], json!(["draft"]));
    let own = ask(source, "direct", "n < 10");
    assert_eq!((&own["truth"], &own["given"]), (&json!("proved"), &json!([])));
}

#[test]
fn nothing_is_proved_where_no_run_comes() {
    let answer = ask("fn f(n: u8) -> u8 req n < 5 ens true fx pure { n - 9 }", "f", "n / 0 == 3");
    assert_eq!((&answer["truth"], &answer["explanation"]), (&json!("unknown"), &json!("no run reaches this point")));
}

#[test]
fn a_comment_in_a_filling_swallows_no_code() {
    let source = "fn f() -> u8 req true ens result == 3 fx pure {\r\n  let mut x: u8 = 0; ?a; x += 1;\r\n  x\r\n}";
    let sandbox = Sandbox::with(&[("a.th", source)]);
    assert_eq!(forge(&sandbox, "fill", &["a", "x = 1;\nx = 2; // two"]).status, 0);
    assert_eq!(sandbox.read("a.th"), source.replace("?a;", "x = 1;\r\n  x = 2; // two\r\n  "));
}
