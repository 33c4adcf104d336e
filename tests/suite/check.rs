//! `forge check` and `forge new`: reports, levels, options and exit statuses.

use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{CHAIN, MIDPOINT, Sandbox, TRUSTING, finish, item, names};

const LOOSE_FN: &str = "fn grow(x: u32) -> u32 req x < 100 ens result < 5000 fx pure { x * 3 + 7 }\n";
const LOOSE_ATOM: &str = "atom grow(x: i64) requires: 0 <= x && x < 100; ensures: result < 5000; body: x * 3 + 7;\n";

#[test]
fn a_counterexample_is_shown_in_its_source_and_in_json() {
    let sandbox = Sandbox::with(&[("mid.th", MIDPOINT)]);
    let ran = sandbox.forge("check mid.th");
    assert_eq!(ran.status, 1);
    for part in ["mid.overflow#1", "mid.th:5:", "{ (a + b) / 2 }", "counterexample: mid(", "failed: 1 refuted"] {
        assert!(ran.stdout.contains(part), "no `{part}` in {}", ran.stdout);
    }
    let report = sandbox.check("mid.th");
    let keys = |object: &serde_json::Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(keys(&report), ["schema", "ok", "level", "scope", "diagnostics", "items", "stats"]);
    let goals = item(&report, "mid")["goals"].as_array().unwrap();
    let goal = goals.iter().find(|goal| goal["status"] == "refuted").unwrap();
    assert_eq!((&goal["kind"], &goal["line"]), (&json!("overflow"), &json!(5)));
    let inputs = &goal["counterexample"]["inputs"];
    assert_eq!(keys(inputs), ["a", "b"]);
    let [a, b] = ["a", "b"].map(|name| inputs[name].as_str().unwrap().parse::<u64>().unwrap());
    assert!(a <= b && a + b > u64::from(u32::MAX));
}

#[test]
fn a_level_is_the_lowest_that_an_item_rests_on() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
    assert_eq!(sandbox.check("")["level"], "L3");
    sandbox.edit("a.th", "{ x + 1 }", "{ x + 2 }");
    let report = sandbox.check("--battery off");
    let top = item(&report, "top");
    assert_eq!((&top["status"], &top["level"], &top["rests_on"]), (&json!("proved"), &json!(null), &json!(["bottom"])));
    assert_eq!((&item(&report, "apart")["level"], &report["level"]), (&json!("L3"), &json!(null)));
}

#[test]
fn a_long_list_of_what_an_item_rests_on_is_cut() {
    let link = |n| format!("fn f{n}(x: u8) -> u8 req true ens result == x fx pure {{ assert x > 0; f{}(x) }}\n", n + 1);
    let chain = (0..120).map(link).collect::<String>() + "fn f120(x: u8) -> u8 req true ens result == x fx pure { x }";
    let report = Sandbox::with(&[("a.th", &chain)]).check("--battery off");
    let count = |name| item(&report, name)["rests_on"].as_array().unwrap().len();
    assert_eq!([count("f0"), count("f110"), count("f120")], [100, 9, 0]);
}

#[test]
fn trust_changes_the_scope_and_not_the_level() {
    let report = Sandbox::with(&[("a.th", TRUSTING)]).check("--battery off --require L3");
    assert_eq!((&report["ok"], &report["level"]), (&json!(true), &json!("L3")));
    assert_eq!(report["scope"], "to-the-boundary");
    assert_eq!(names(&report, |item| item["status"] == "trusted"), ["clock", "half"]);
    assert_eq!((&item(&report, "clock")["level"], &item(&report, "half")["level"]), (&json!("L1"), &json!("L0")));
    assert_eq!(names(&report, |item| item["rests_on"] == json!(["clock"])), ["stamp", "outer"]);
    assert_eq!(item(&report, "outer")["effects"]["uses"][0]["from"], "stamp");
}

#[test]
fn a_weak_contract_fails_a_fn_and_warns_an_atom() {
    let sandbox = Sandbox::with(&[("f.th", LOOSE_FN), ("a.mm", LOOSE_ATOM)]);
    let verdict = |options| {
        let ran = sandbox.forge(&format!("check --json {options}"));
        let grow = item(&ran.json(), "grow").clone();
        (ran.status, json!([grow["status"], grow["warning"]]))
    };
    assert_eq!(verdict("f.th"), (1, json!(["weak", null])));
    assert_eq!(verdict("a.mm"), (0, json!(["proved", "weak"])));
    assert_eq!(verdict("f.th --battery warn"), (0, json!(["proved", "weak"])));
    assert_eq!(verdict("a.mm --battery gate"), (1, json!(["weak", null])));
    assert_eq!(verdict("f.th --battery off"), (0, json!(["proved", null])));
}

#[test]
fn a_claim_that_a_run_can_only_sample_stays_open_when_the_solver_runs_out() {
    let hard = "p * p * p * p + q * q * q * q != r * r * r * r";
    let claim = format!("forall(r: u64, {hard})");
    let given = "(p: u64, q: u64) req 0 < p && 0 < q";
    let text = format!(
        "spec fn apart(p: u64, q: u64) -> bool {{ {claim} }}
         struct Pair {{ p: u64, q: u64 }} inv apart(p, q)
         fn needs(p: u64, q: u64) req apart(p, q) ens true fx pure {{ }}
         fn promises{given} ens {claim} fx pure {{ }}
         fn asserts{given} ens true fx pure {{ assert apart(p, q); }}
         fn calls{given} ens true fx pure {{ needs(p, q); }}
         fn builds{given} ens true fx pure {{ let pair = Pair {{ p: p, q: q }}; }}"
    );
    let report = Sandbox::with(&[("a.th", &text)]).check("--battery off --budget 0.05");
    assert_eq!(names(&report, |item| item["status"] == "open"), ["promises", "asserts", "calls", "builds"]);
}

#[test]
fn trapped_overflow_is_no_goal_and_is_said_to_be_assumed() {
    let report = Sandbox::with(&[("a.th", MIDPOINT)]).check("--overflow trap --battery off");
    assert_eq!(item(&report, "mid")["status"], "proved");
    assert_eq!(item(&report, "mid")["assumes"], json!(["an overflow stops the program"]));
}

#[test]
fn bad_paths_and_options_exit_2_and_still_give_json() {
    let sandbox = Sandbox::with(&[("notes/read.txt", "")]);
    sandbox.write("image.th", b"\x89PNG\r\n\x1a\n\xff\x00");
    let cases = [
        ("gone.th", "cannot read `gone.th`: no such file"),
        ("image.th", "is not UTF-8"),
        ("notes", "no `.th`, `.mm` or Verus file in `notes`"),
        ("--budget 0", "the budget must be"),
        ("--engine steam", "invalid value 'steam'"),
        ("--shard 3/2", "K from 1 to N"),
    ];
    for (arguments, message) in cases {
        let (plain, json) =
            (sandbox.forge(&format!("check {arguments}")), sandbox.forge(&format!("check --json {arguments}")));
        assert_eq!((plain.status, json.status), (2, 2), "{arguments}");
        assert!(plain.stderr.contains(message), "{}", plain.stderr);
        assert_eq!(json.json()["ok"], false);
        assert!(json.json()["diagnostics"][0]["message"].as_str().unwrap().contains(message), "{}", json.stdout);
    }
}

#[test]
fn an_empty_file_holds_but_has_no_level() {
    let ran = Sandbox::with(&[("a.th", "")]).forge("check a.th");
    assert_eq!(ran.status, 0);
    assert!(ran.stdout.contains("`a.th` defines nothing") && !ran.stdout.contains("L3"), "{}", ran.stdout);
}

#[test]
fn line_endings_and_a_byte_order_mark_change_no_report() {
    let sandbox = Sandbox::with(&[("a.th", MIDPOINT)]);
    let clean = sandbox.forge("check --no-cache").stdout;
    sandbox.write("a.th", format!("\u{feff}{}", MIDPOINT.trim_end().replace('\n', "\r\n")));
    assert_eq!(sandbox.forge("check --no-cache").stdout, clean);
}

#[test]
fn the_number_of_jobs_changes_no_report() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN), ("b.th", MIDPOINT), ("c.th", LOOSE_FN)]);
    assert_eq!(sandbox.check("--no-cache --jobs 1")["items"], sandbox.check("--no-cache --jobs 4")["items"]);
}

#[test]
fn two_types_of_one_name_are_told_apart() {
    let main = "import \"a\" as a; import \"b\" as b;
        atom f(e: Option<a::E>) -> Option<b::E> body: e;
        atom g(e: a::E) body: match e { b::E::X => 1 };";
    let sandbox = Sandbox::with(&[("a.mm", "enum E { X }"), ("b.mm", "enum E { X }"), ("main.mm", main)]);
    let ran = sandbox.forge("check main.mm");
    let said = ran.stdout + &ran.stderr;
    assert_eq!(said.matches("b.mm`, and the second from `").count(), 2, "{said}");
}

#[test]
fn a_file_reached_twice_is_one_module() {
    let user = "import \"../lib/chain\";\nfn four() -> u32 req true ens result == 4 fx pure { top(1) }";
    let sandbox = Sandbox::with(&[("lib/chain.th", CHAIN), ("app/main.th", user)]);
    for paths in ["app", ". lib/chain.th"] {
        let report = sandbox.check(&format!("{paths} --battery off"));
        assert_eq!(names(&report, |item| item["status"] == "proved").len(), 6, "{report}");
    }
}

#[test]
fn colour_is_off_in_a_pipe_unless_it_is_asked_for() {
    let sandbox = Sandbox::with(&[("a.th", MIDPOINT)]);
    assert!(!sandbox.forge("check").stdout.contains('\x1b'));
    assert!(sandbox.forge("check --color always").stdout.contains('\x1b'));
}

#[test]
fn a_closed_pipe_leaves_the_exit_status() {
    let sandbox = Sandbox::with(&[("a.th", MIDPOINT)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.command("check").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]));
}

#[test]
fn timings_say_who_closed_the_goals() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
    assert!(sandbox.forge("check --timings --engine z3 --battery off").stdout.contains("z3 "));
    let report = sandbox.check("--timings --engine fast --battery off");
    assert!(report["timings"]["ladder_ms"].as_f64().unwrap() > 0.0);
    assert_eq!(
        (&item(&report, "apart")["goals"][0]["engine"], &report["stats"]["solver_queries"]),
        (&json!("fast"), &json!(0))
    );
}

#[test]
fn a_new_project_holds_from_any_of_its_folders_and_obeys_its_manifest() {
    let sandbox = Sandbox::with(&[]);
    assert_eq!([sandbox.forge("new demo").status, sandbox.forge("new demo").status], [0, 2]);
    sandbox.write("demo/scraps/broken.th", "fn");
    let inside = |line| finish(sandbox.command(line).current_dir(sandbox.path("demo/src")));
    assert_eq!(inside("check --json").json()["level"], "L3");
    sandbox.write("demo/src/loose.th", LOOSE_FN);
    sandbox.write("demo/forge.toml", sandbox.read("demo/forge.toml") + "[verify]\nbattery = \"off\"\n");
    assert_eq!([inside("check").status, inside("check --battery gate").status], [0, 1]);
    sandbox.edit("demo/forge.toml", "version = 1", "version = 7");
    let ran = sandbox.forge("check demo");
    assert!(ran.status == 2 && ran.stderr.contains("`version = 1`"), "{}", ran.stderr);
}

#[test]
fn an_open_goal_names_first_the_callee_that_promises_nothing() {
    let text = "atom mute(x) body: x; atom told(x) ensures: result == x; body: x;
        atom both(x) ensures: result == x; body: told(mute(x));";
    let said = Sandbox::with(&[("a.mm", text)]).forge("check --battery off").stdout;
    assert!(said.contains("clauses of `mute` or `told`"), "{said}");
}

#[test]
fn each_documented_reason_for_a_fallback_is_taken() {
    let row = include_str!("../../docs/commands.md").lines().find(|line| line.starts_with("| `--fallback-on")).unwrap();
    let reasons = Vec::from_iter(row.split('`').skip(3).step_by(2)).join(",");
    let ran = Sandbox::with(&[("a.th", TRUSTING)]).forge(&format!("check --battery off --fallback-on {reasons}"));
    assert_eq!(ran.status, 0, "{}", ran.stderr);
}
