//! Proof tokens and state machines. Their goals are pinned in `tests/programs/machines.th`.

use std::fs::File;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, finish, item};

const ORDERS: &str = include_str!("../../examples/orders.th");

const COUNTER: &str = "\
fn zero() -> u64 req true ens result == 0 fx pure { 0 }
fn add(n: u64, k: u64) -> u64 req k <= 700 && n < 5000 ens result == n + k fx pure { n + k }
fn inc(n: u64) -> u64 req n < 5000 ens result == n + 1 fx pure { n + 1 }
fn double(n: u64) -> u64 req n < 5000 ens result == 2 * n fx pure { 2 * n }
";

const DOOR: &str = "\
enum Door { Shut, Ajar, Locked, Lost, Worn }
struct S { door: Door, uses: u32 }
fn new() -> S req true ens result.door is Shut && result.uses == 0 fx pure { S { door: Shut, uses: 0 } }
fn push(s: S) -> S req s.door is Shut && s.uses < 999999 ens result.door is Ajar fx pure { S { door: Ajar, uses: s.uses + 1 } }
fn pull(s: S) -> S req s.door is Ajar ens result.door is Shut fx pure { S { door: Shut, ..s } }
fn lock(s: S, key: u64) -> S req s.door is Shut && key * 7 == 7000049 ens result.door is Locked fx pure { S { door: Locked, ..s } }
fn find(s: S) -> S req s.door is Lost ens result.door is Shut fx pure { S { door: Shut, ..s } }
fn wear(s: S) -> S req s.uses == 999999 ens result.door is Worn fx pure { S { door: Worn, ..s } }
machine D for S { init new; transition push, pull, lock, find, wear; }
";

fn check(source: &str) -> Value {
    Sandbox::with(&[("a.th", source)]).check("--battery off a.th")
}

fn messages(report: &Value, severity: &str) -> Vec<String> {
    let each = report["diagnostics"].as_array().unwrap().iter().filter(|said| said["severity"] == severity);
    each.map(|said| said["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_run_that_breaks_an_invariant_is_a_shortest_one() {
    let report = check(&format!(
        "{COUNTER}machine Bits for u64 inv self != 36 {{ init zero; transition double; transition inc; }}
         machine Sums for u64 inv self != 1333 {{ init zero; transition add; }}"
    ));
    let steps = |name, address: &str| {
        let goal = item(&report, name)["goals"].as_array().unwrap().iter().find(|goal| goal["address"] == address);
        goal.unwrap()["counterexample"]["inputs"]["steps"].as_str().unwrap().split(", ").count()
    };
    // 1, 2, 4, 8, 9, 18, 36.
    assert_eq!(steps("Bits", "Bits.double.inv#1"), 7);
    assert_eq!(steps("Sums", "Sums.add.inv#1"), 2);
}

#[test]
fn only_what_is_proved_unused_is_called_unreachable_or_dead() {
    let sandbox = Sandbox::with(&[("a.th", DOOR)]);
    for _cold_and_cached in 0..2 {
        let report = sandbox.check("--battery off a.th");
        let certain =
            ["the state `door is Lost` is unreachable", "the transition `find` is dead: no run meets its guard"];
        assert_eq!(messages(&report, "warning"), certain);
        let mut doubtful = messages(&report, "note");
        doubtful.sort();
        assert_eq!(
            doubtful,
            ["no run that was tried reaches the state `door is Worn`", "no run that was tried takes `wear`"]
        );
        assert_eq!(report["ok"], true);
    }
    sandbox.edit(
        "a.th",
        "ens result.door is Shut fx pure { S { door: Shut, ..s } }\nfn lock",
        "ens true fx pure { S { door: Lost, ..s } }\nfn lock",
    );
    assert_eq!(messages(&sandbox.check("--battery off a.th"), "warning"), [""; 0]);
}

#[test]
fn a_machine_is_as_proved_as_its_steps() {
    let wrong = COUNTER.replace("{ n + 1 }", "{ n }");
    let report = check(&format!("{wrong}machine M for u64 inv self <= 5000 {{ init zero; transition inc; }}"));
    assert_eq!((&item(&report, "M")["level"], &item(&report, "M")["rests_on"]), (&Value::Null, &json!(["inc"])));
}

#[test]
fn what_would_forge_a_token_or_dodge_a_proof_is_an_error() {
    let props = "prop Small(n: u32) = n < 10;\nprop In by enter;
        fn enter() -> Established<In> req true ens true fx pure { establish::<In>() }\n";
    for (source, message) in [
        ("fn f() -> Established<In> req true ens true fx pure { establish::<In>() }", "only `enter` can make"),
        ("spec fn f() -> Established<In> { establish::<In>() }", "only `enter` can make"),
        ("fn f(mut t: Established<Small>) req true ens true fx pure { t.value = 99; }", "sealed"),
        ("fn f() -> Established<Small> req true ens true fx pure { Small { value: 1 } }", "not a struct"),
        ("fn f() -> Established<Small> req true ens true fx pure { 1 }", "Established<Small>"),
        (
            "fn f(t: Established<In>) -> Vec<Established<In>> req true ens true fx alloc { [t, t] }",
            "after it was moved",
        ),
        ("#[boundary(\"x\")] fn f() -> Option<Established<In>> req true ens true fx pure;", "a boundary cannot make"),
        ("fn f(t: Small) req true ens true fx pure { }", "is a prop"),
        ("fn f(t: Established<u8>) req true ens true fx pure { }", "no prop"),
        ("struct Small { n: u8 }", "defined twice"),
        ("prop Loop(t: Established<Loop>) = true;", "no finite value"),
        ("machine M for u64 { transition inc; }", "has no `init`"),
        ("machine M for u32 { init zero; }", "does not return the machine's state"),
        ("machine M for u64 { init zero; transition zero; }", "does not take the machine's state"),
        ("machine M for u64 { init zero; transition dec; }", "no function `dec`"),
        ("trusted atom t(n: u64) -> u64 body: n;\nmachine M for u64 { init zero; transition t; }", "taken on trust"),
        (
            "effect Door states: [Shut, Open]; initial: Shut; transition open: Shut -> Open; effect All includes: [Door];
             atom t(n: u64) -> u64 effects: [All]; body: { perform Door.open; n };
             machine M for u64 { init zero; transition t; }",
            "has an effect with states",
        ),
    ] {
        let errors = messages(&check(&format!("{COUNTER}{props}{source}")), "error");
        assert!(errors.iter().any(|error| error.contains(message)), "{source}: {errors:?}");
    }
}

#[test]
fn tokens_are_built_and_never_come_from_text() {
    let sandbox =
        Sandbox::with(&[("a.th", &format!("{ORDERS}atom cost(p: Established<Price>) -> u32 body: p.value;"))]);
    assert_eq!(sandbox.forge("build a.th --entry buy --out buy").status, 0);
    assert_eq!(finish(std::process::Command::new(sandbox.path("buy")).arg("250")).stdout, "250\n");
    for line in ["run a.th --entry cost establish::<Price>(1)", "build a.th --entry cost"] {
        assert!(sandbox.forge(line).stderr.contains("sealed"), "{line}");
    }
}

#[test]
fn a_machine_is_drawn_stepped_and_exported() {
    let script = ":machine Orders\n:step ship\n:step add_item(establish::<Price>(5)), pay(5)\n:back\n:why Orders.pay.inv#1\n\
        fn ship(order: Order) -> Order req true ens result == (Order { status: Shipped, ..order }) fx pure \
        { Order { status: Shipped, ..order } }\n:trace\n:step ship\n:repair Orders\n";
    let sandbox = Sandbox::with(&[("a.th", ORDERS), ("script", script)]);
    let stepped = finish(sandbox.command("repl --battery off a.th").stdin(File::open(sandbox.path("script")).unwrap()));
    let [mermaid, dot] = ["mermaid", "dot"].map(|format| sandbox.forge(&format!("export {format} a.th")).stdout);
    // How many states are visited follows the interpreter's costs.
    let all = [stepped.stdout, mermaid, dot].join("\n");
    let uncounted: String = all
        .split("some runs: ")
        .map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()))
        .collect::<Vec<_>>()
        .join("some runs: N");
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("transcript_machine", uncounted);
    });
    assert_eq!(sandbox.forge("export dot a.th --item pay").status, 2);
}
