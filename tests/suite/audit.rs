//! `forge audit` and `forge review`: the trust manifest, certificates and verdicts on contracts.

use serde_json::{Value, json};

use crate::sandbox::{CHAIN, MIDPOINT, Sandbox, TRUSTING, finish};

#[test]
fn the_manifest_lists_what_is_trusted_and_who_rests_on_it() {
    let hopeful = "fn hope(x: u8) -> u8 req true ens result == 3 fx pure { assume x == 3; x }
        fn user() -> u8 req true ens result == 3 fx pure { hope(3) }";
    let sandbox = Sandbox::with(&[("a.th", TRUSTING), ("b.th", hopeful)]);
    let ran = sandbox.forge("audit --battery off a.th");
    assert_eq!(ran.status, 0);
    for part in ["level  L3", "boundary clock in a.th", "relied on by stamp, outer", "reason: tuned by hand"] {
        assert!(ran.stdout.contains(part), "no `{part}` in {}", ran.stdout);
    }
    let ran = sandbox.forge("audit --battery off --json b.th");
    let assumed = json!({"name": "hope", "file": "b.th", "text": "assume x == 3", "relied_on_by": ["user"]});
    assert!(ran.status == 1 && ran.json()["assumptions"].as_array().unwrap().contains(&assumed), "{}", ran.stdout);
}

#[test]
fn a_certificate_matches_only_the_source_that_was_proved() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
    assert_eq!(sandbox.forge("audit --bound 3 --out proof.json").status, 0);
    let elsewhere =
        Sandbox::with(&[("a.th", CHAIN), ("proof.json", &format!("\u{feff}{}", sandbox.read("proof.json")))]);
    assert_eq!(elsewhere.forge("audit --verify proof.json").status, 0);
    sandbox.edit("a.th", "{ x - 1 }", "{ x - 2 }");
    let ran = sandbox.forge("audit --verify proof.json");
    assert_eq!(ran.status, 1);
    assert!(
        ran.stdout.contains("`a.th` has changed")
            && ran.stdout.contains("`apart` in `a.th` is certified proved at L3, but is refuted")
    );
}

#[test]
fn an_item_s_certificate_depends_on_what_it_calls_and_nothing_else() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
    assert_eq!(sandbox.forge("audit --item top --out top.json").status, 0);
    sandbox.edit("a.th", "{ x - 1 }", "{ x - 2 }");
    assert_eq!(sandbox.forge("audit --verify top.json").status, 0);
    sandbox.edit("a.th", "{ x + 1 }", "{ 1 + x }");
    assert_eq!(sandbox.forge("audit --verify top.json").status, 1);
}

#[test]
fn an_altered_certificate_does_not_verify() {
    let sandbox = Sandbox::with(&[("a.th", TRUSTING), ("b.th", MIDPOINT)]);
    let honest = |file| sandbox.forge(&format!("audit --json --battery off {file}")).json();
    type Alteration = fn(&mut Value);
    let alterations: [(&str, Alteration); 5] = [
        ("a.th", |certificate| certificate["trusted"] = json!([])),
        ("a.th", |certificate| certificate["scope"] = json!("end-to-end")),
        ("a.th", |certificate| certificate["tools"]["z3"] = json!("another")),
        ("b.th", |certificate| certificate["items"][0]["status"] = json!("proved")),
        ("b.th", |certificate| certificate["options"]["overflow"] = json!("trap")),
    ];
    for (file, alter) in alterations {
        let mut certificate = honest(file);
        alter(&mut certificate);
        sandbox.write("proof.json", certificate.to_string());
        let ran = sandbox.forge("audit --json --verify proof.json");
        assert_eq!((ran.status, &ran.json()["matches"]), (1, &json!(false)), "{certificate}");
    }
    sandbox.write("proof.json", "{\"schema\": 9}");
    assert_eq!(sandbox.forge("audit --verify proof.json").status, 2);
}

fn verdicts(sandbox: &Sandbox) -> Value {
    let report = sandbox.forge("review --json").json();
    report["contracts"].as_array().unwrap().iter().map(|contract| contract["review"]["verdict"].clone()).collect()
}

#[test]
fn a_review_shows_no_body_and_lasts_until_the_contract_s_meaning_changes() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
    let shown = sandbox.forge("review --accept bottom --accept apart").stdout;
    assert!(shown.contains("ens result == next(x)") && shown.contains("const STEP"), "{shown}");
    assert!(!shown.contains("bottom(x) + 1"), "{shown}");
    sandbox.edit("a.th", "{ x + 1 }", "{ let y = x; y + 1 }");
    assert_eq!(verdicts(&sandbox), json!(["accepted", null, null, "accepted"]));
    sandbox.edit("a.th", "STEP: u32 = 1", "STEP: u32 = 2");
    assert_eq!(verdicts(&sandbox), json!([null, null, null, "accepted"]));
    assert_eq!([sandbox.forge("review").status, sandbox.forge("review --require-all").status], [0, 1]);
}

#[test]
fn a_command_gives_the_verdicts_and_a_broken_one_gives_none() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
    let with = |command| finish(sandbox.command("review --command").arg(command));
    assert_eq!(with("exit 7").status, 2);
    assert_eq!(verdicts(&sandbox), json!([null, null, null, null]));
    let ran = with("if grep -q 'x < 50'; then echo too narrow; exit 1; fi");
    assert!(ran.status == 1 && ran.stdout.contains("rejected: too narrow"), "{}", ran.stdout);
    assert_eq!(verdicts(&sandbox), json!(["accepted", "rejected", "accepted", "accepted"]));
}

const PROTOCOL: &str = "\
effect Valve states: [Closed, Flowing]; initial: Closed;
  transition start: Closed -> Flowing;
  transition stop: Flowing -> Closed;
effect Tap;
effect Drip parent: Tap;
effect Pour(litres: i64) where litres < 10;
prop Checked by inspect;
fn inspect() -> Established<Checked> req true ens true fx pure { establish::<Checked>() }
fn flush(key: u32, pass: Established<Checked>) -> u32
  req true
  ens result == 0
  fx  Valve, Pour, Tap, !Drip
  effect_post Valve: Closed
  consume key
{ perform Valve.start; perform Valve.stop; perform Pour.some(1); perform Tap.turn(); 0 }
";

#[test]
fn a_review_shows_every_clause_and_lapses_when_any_changes() {
    let sandbox = Sandbox::with(&[("a.th", PROTOCOL)]);
    let ran = sandbox.forge("review --accept flush");
    for part in ["effect_post Valve: Closed", "consume key", "where litres < 10", "prop Checked by inspect"] {
        assert!(ran.status == 0 && ran.stdout.contains(part), "no `{part}` in {}", ran.stdout);
    }
    let after = |from, to| {
        sandbox.write("a.th", PROTOCOL);
        sandbox.edit("a.th", from, to);
        verdicts(&sandbox)[1].clone()
    };
    assert_eq!([after("some(1)", "some(2)"), after("  consume", "  // Spent.\n    consume")], ["accepted"; 2]);
    let changes = [
        ("Valve: Closed", "Valve: Flowing"),
        ("consume key", ""),
        (", !Drip", ""),
        ("litres < 10", "litres < 99"),
        ("stop: Flowing ->", "stop: Flowing | Closed ->"),
        ("by inspect", "by flush"),
        ("fn flush", "#[slag(reason = \"r\", owner = \"o\", review = \"r\")] fn flush"),
        ("fn flush", "#[accept(runtime, reason = \"r\")] fn flush"),
    ];
    for (from, to) in changes {
        assert_eq!(after(from, to), Value::Null, "`{from}` became `{to}`");
    }
}

#[test]
fn a_build_s_certificate_covers_all_that_made_the_product() {
    let manifest = "version = 1\nname = \"p\"\n[build.effects]\nlog = { paths = [\"logs/\"] }\n\
        [build.modules]\nnative = \"native.rs\"\n[build.crates]\nnear = { path = \"near\" }\n";
    let files = [
        ("forge.toml", manifest),
        (
            "a.th",
            "#[boundary(\"native::note\")] fn note() -> u8 req true ens result == 1 fx write(log);
            fn main() -> u8 req true ens result == 1 fx write(log) { note() }",
        ),
        ("native.rs", "pub fn note() -> u8 { 1 }"),
        ("near/Cargo.toml", "[dependencies]\nfar = { path = \"../far\" }"),
        ("far/src/lib.rs", "pub const ONE: u8 = 1;"),
    ];
    let changes = [
        ("native.rs", "{ 1 }", "{ 2 }", "`native.rs` has changed"),
        ("far/src/lib.rs", "= 1", "= 2", "far/src/lib.rs` has changed"),
        ("forge.toml", "logs/", "/", "`forge.toml [build]` has changed"),
        ("main.rs.cert.json", "\"contracts\"", "\"all\"", "has been edited"),
        ("main.rs.cert.json", "\"checksum\"", "\"other\"", "does not record"),
    ];
    let sandbox = Sandbox::with(&files);
    sandbox.build("--emit lib --entry main --out lib --battery off");
    assert_eq!(sandbox.forge("audit --verify lib.cert.json").status, 0);
    sandbox.edit("lib/Cargo.toml", "near", "other");
    assert!(sandbox.forge("audit --verify lib.cert.json").stdout.contains("`lib/Cargo.toml` is missing, or is not"));
    sandbox.build("--emit rust --battery off");
    for (file, from, to, difference) in changes {
        assert_eq!(sandbox.forge("audit --verify main.rs.cert.json").status, 0);
        let before = sandbox.read(file);
        sandbox.edit(file, from, to);
        let ran = sandbox.forge("audit --verify main.rs.cert.json");
        assert!(ran.status == 1 && ran.stdout.contains(difference), "{}", ran.stdout);
        sandbox.write(file, before);
    }
}

#[test]
fn a_review_shows_an_inferred_bound_and_lapses_when_the_body_asks_for_one() {
    let source = "atom free(key) consume key; body: 0;
        fn is_same<T>(a: T, b: T, key: i64) -> bool req true ens true fx alloc { true }";
    let sandbox = Sandbox::with(&[("a.th", source)]);
    sandbox.forge("review --accept is_same");
    assert_eq!(verdicts(&sandbox)[1], "accepted");
    for (body, bound) in [("{ a == b }", "T: Inspect"), ("{ free(key) == 0 }", "consume key")] {
        sandbox.write("a.th", source.replace("{ true }", body));
        let shown = sandbox.forge("review").stdout;
        assert!(shown.contains(&format!("{bound}, inferred from the body")), "{shown}");
        assert_eq!(verdicts(&sandbox)[1], Value::Null);
    }
}

#[test]
fn a_certificate_covers_the_files_that_foreign_rust_includes() {
    let source = "#[boundary(\"native::one\")] fn main() -> u8 req true ens result == 1 fx pure;";
    for crates in ["", "crates.near.path = \"near\""] {
        let manifest = format!("version = 1\nname = \"p\"\n[build]\nmodules.native = \"native.rs\"\n{crates}");
        let sandbox = Sandbox::with(&[
            ("forge.toml", &manifest),
            ("a.th", source),
            ("the value", "1"),
            ("near/Cargo.toml", "[package]\nname = \"near\"\nedition = \"2021\""),
            ("near/src/lib.rs", "pub const ONE: u8 = include!(\"../value\");"),
            ("near/value", "1"),
        ]);
        sandbox.write("native.rs", format!("pub fn one() -> u8 {{ include!({:?}) }}", sandbox.path("the value")));
        sandbox.build("--battery off");
        for file in ["the value"].into_iter().chain((!crates.is_empty()).then_some("near/value")) {
            assert_eq!(sandbox.forge("audit --verify main.cert.json").status, 0);
            sandbox.write(file, "2");
            let ran = sandbox.forge("audit --verify main.cert.json");
            assert!(ran.status == 1 && ran.stdout.contains("value` has changed"), "{}", ran.stdout);
            sandbox.write(file, "1");
        }
    }
}

#[test]
fn a_review_covers_the_method_behind_an_operator_and_a_type_named_like_a_parameter() {
    let order = "struct V { n: u8 } impl Ord for V { fn leq(a: V, b: V) -> bool { a.n <= b.n } }";
    let cases = [
        ("fn f(a: V, b: V) req a <= b ens true fx pure {}", "a.n <= b.n", "a.n >= b.n"),
        (
            "fn f(all: Vec<V>) req is_low(all[0], all[1]) ens true fx pure {} spec fn is_low<T: Ord>(a: T, b: T) -> bool { a < b }",
            "a.n <= b.n",
            "a.n >= b.n",
        ),
        (
            "struct Span { a: V, b: V } inv a <= b fn f(it: Span) req true ens true fx pure {}",
            "a.n <= b.n",
            "a.n >= b.n",
        ),
        ("struct amount { v: u8 } inv v < 9 fn f(amount: amount) req true ens true fx pure {}", "v < 9", "v < 99"),
        ("type id = u8; fn f(id: id) req true ens true fx pure {}", "id = u8", "id = u16"),
    ];
    for (source, from, to) in cases {
        let sandbox = Sandbox::with(&[("a.th", &format!("{source}\n{order}"))]);
        let ran = sandbox.forge("review --accept f");
        assert!(ran.status == 0 && ran.stdout.contains(from), "{}", ran.stdout);
        sandbox.edit("a.th", from, to);
        assert_eq!(verdicts(&sandbox)[0], Value::Null, "{source}");
    }
    let sandbox =
        Sandbox::with(&[("a.th", &format!("fn f(a: V) -> bool req true ens result fx pure {{ a <= a }} {order}"))]);
    sandbox.forge("review --accept f");
    sandbox.edit("a.th", "a.n <= b.n", "a.n >= b.n");
    assert_eq!(verdicts(&sandbox)[0], "accepted");
}
