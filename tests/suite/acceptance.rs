//! Only what is proved is ok, unless an item's `#[accept]` settles for less.

use serde_json::json;

use crate::client::Client;
use crate::pty::Terminal;
use crate::sandbox::{MIDPOINT, Sandbox, item};

/// True, and beyond the solver.
const HARD: &str = "fn differ(p: u64, q: u64, r: u64) -> bool
  req 0 < p && p < 9000 && 0 < q && q < 9000 && 0 < r && r < 9000 ens result fx pure
  { p * p * p * p + q * q * q * q != r * r * r * r }
fn user() -> bool req true ens result fx pure { differ(1, 2, 3) }
";
const BRIEFLY: &str = "version = 1\nname = \"hard\"\n[verify]\nbattery = \"off\"\nbudget = 0.05\n";
const LOOSE: &str = "fn grow(x: u32) -> u32 req x < 100 ens result < 5000 fx pure { x * 3 + 7 }";

fn accepting(what: &str, item: &str) -> String {
    format!("#[accept({what}, reason = \"good enough\")]\n{item}")
}

#[test]
fn an_item_below_l3_fails_unless_the_bar_is_lowered_or_it_accepts_that() {
    let sandbox = Sandbox::with(&[("a.th", HARD), ("forge.toml", BRIEFLY)]);
    let ran = sandbox.forge("check");
    assert!(ran.status == 1 && ran.stdout.contains("#[accept(runtime, reason"), "{}", ran.stdout);
    let status = |line| sandbox.forge(line).status;
    assert_eq!(["check --require L1", "audit", "audit --item user"].map(status), [0, 1, 1]);
    sandbox.write("a.th", accepting("bounded", HARD));
    assert_eq!(status("check"), 1);

    sandbox.write("a.th", accepting("runtime", HARD));
    let report = sandbox.check("");
    assert_eq!((&report["ok"], &report["level"]), (&json!(true), &json!("L1")));
    assert_eq!(item(&report, "differ")["accepted"], json!([{"what": "runtime", "reason": "good enough"}]));
    let audit = sandbox.forge("audit");
    let listed = "accepted differ in a.th\n  runtime\n  reason: good enough\n  relied on by user";
    assert!(audit.status == 0 && audit.stdout.contains(listed), "{}", audit.stdout);
}

#[test]
fn an_item_below_l3_is_built_and_the_build_says_so() {
    let sandbox = Sandbox::with(&[("a.th", HARD), ("forge.toml", BRIEFLY)]);
    let said = sandbox.build("--entry user --emit rust");
    assert!(said.contains("not proved: `differ`") && said.contains("all of its checks on"), "{said}");
    assert!(sandbox.read("user.rs.cert.json").contains("\"ok\": false"));
    assert_eq!(sandbox.forge("build --entry user --emit rust --require L3").status, 1);
}

#[test]
fn the_workspace_and_the_server_do_not_call_an_item_below_l3_ok() {
    let sandbox = Sandbox::with(&[("a.th", HARD), ("forge.toml", BRIEFLY)]);
    let mut client = Client::spawn(&sandbox, "serve");
    assert_eq!(client.call("verify", json!({}))["ok"], false);
    let mut terminal = Terminal::start(&sandbox.path(""), &["watch"]);
    terminal.expect("? differ");
    sandbox.write("a.th", accepting("runtime", HARD));
    terminal.expect("≈ differ");
    assert_eq!(client.call("verify", json!({}))["ok"], true);
}

#[test]
fn an_acceptance_excuses_only_what_it_names_on_its_own_item() {
    let vacuous = LOOSE.replace("result < 5000", "true");
    let cases = [
        (accepting("weak", LOOSE), true),
        (accepting("vacuous", &vacuous), true),
        (accepting("vacuous", LOOSE), false),
        (accepting("weak", &vacuous), false),
        (accepting("weak", LOOSE) + &LOOSE.replace("grow", "other"), false),
        (accepting("runtime", &accepting("weak", MIDPOINT)), false),
        (accepting("runtime", &MIDPOINT.replace("(a + b) / 2", "?0")), false),
    ];
    for (source, is_ok) in cases {
        let report = Sandbox::with(&[("a.th", &source)]).check("");
        assert_eq!((&report["ok"], &report["diagnostics"]), (&json!(is_ok), &json!([])), "{source}");
    }
}

#[test]
fn named_survivors_leave_the_score() {
    let sandbox = Sandbox::with(&[("a.th", LOOSE)]);
    let report = sandbox.check("");
    let survivors = item(&report, "grow")["battery"]["survivors"].as_array().unwrap();
    let named = |count: usize| {
        let source = survivors[..count].iter().fold(LOOSE.to_owned(), |item, survivor| {
            let [from, to] = ["original", "mutated"].map(|side| survivor[side].as_str().unwrap());
            accepting(&format!("survivor = \"{from} -> {to}\""), &item)
        });
        sandbox.write("a.th", source);
        item(&sandbox.check(""), "grow")["status"].clone()
    };
    assert_eq!([named(1), named(survivors.len())], ["weak", "proved"]);
}

#[test]
fn a_malformed_or_misplaced_acceptance_is_an_error_at_its_place() {
    let sources = [
        format!("#[accept(weak)]\n{LOOSE}"),
        format!("#[accept(weak, reason = \" \")]\n{LOOSE}"),
        accepting("refuted", LOOSE),
        accepting("weak, vacuous", LOOSE),
        accepting("weak", "struct Point { x: u8 }"),
    ];
    for source in sources {
        let report = Sandbox::with(&[("a.th", &source)]).check("--battery off");
        assert_eq!((&report["ok"], &report["diagnostics"][0]["line"]), (&json!(false), &json!(1)), "{source}");
    }
}
