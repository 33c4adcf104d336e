//! `forge diff`: each way to pass with less is seen, and a rewording is not.

use std::process::Command;

use forge::host::{self, Watching};
use forge::session::{self, Cancel, Host, Session, Settings};
use serde_json::{Value, json};

use crate::sandbox::{FORGE, Sandbox, finish, item};

const CAP: &str = "fn cap(x: u32) -> u32\n  req x > 0\n  ens result <= 9\n  ens result > 0\n  fx pure\n{ if x > 9 { 9 } else { x } }\n";

impl Sandbox {
    pub fn git(&self, line: &str) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.org"]).args(line.split(' '));
        let ran = finish(git.current_dir(self.path("")).env("GIT_CONFIG_GLOBAL", "/dev/null"));
        assert_eq!(ran.status, 0, "{}", ran.stderr);
    }

    /// A repository with one commit, of these files.
    pub fn committed(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox::with(files);
        ["init -q", "add .", "commit -qm first"].into_iter().for_each(|line| sandbox.git(line));
        sandbox
    }
}

/// For each edit of `source`: what `name` comes to, as `CHANGE: reason, trust and effects`, must start as expected.
#[track_caller]
fn compare(source: &str, name: &str, edits: &[(&str, &str, &str)]) {
    let (sandbox, mut wrong) = (Sandbox::committed(&[("a.th", source)]), Vec::new());
    for (from, to, expected) in edits {
        sandbox.write("a.th", source);
        sandbox.edit("a.th", from, to);
        let ran = sandbox.forge("diff --json");
        let diff = ran.json();
        let found = item(&diff, name);
        let lists = ["trust", "effects"].into_iter().flat_map(|list| found[list].as_array().unwrap());
        let words = [&found["change"], &found["reason"]].into_iter().chain(lists).filter_map(Value::as_str);
        let said = Vec::from_iter(words).join(": ");
        let passes = ["same", "stronger", "added"].contains(&&*said);
        let is_right = if passes { said == *expected } else { said.starts_with(expected) && ran.status == 1 };
        if !is_right || diff["diagnostics"] != json!([]) || found["witness"].is_null() == said.starts_with("weaker") {
            wrong.push(format!("{from} -> {to}: {said} {}", diff["diagnostics"]));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn clauses_are_compared_by_what_they_mean() {
    compare(
        CAP,
        "cap",
        &[
            ("{ 9 }", "{ 8 }", "same"),
            ("result <= 9", "10 > result", "same"),
            ("ens result <= 9\n  ens result > 0", "ens result > 0 && result <= 9 // both", "same"),
            ("ens result > 0", "ens result > 0 && result <= x", "stronger"),
            ("x > 0", "true", "stronger"),
            ("x > 0", "x > 0 && x != 77777", "weaker: `x != 77777` now refuses cap(77777)"),
            ("x > 0", "false", "weaker: `false` now refuses cap(1)"),
            ("ens result > 0", "", "weaker: it now allows cap(1) to give 0, which `result > 0` ruled out"),
            ("result <= 9", "result <= 9 || x == 123456", "weaker: it now allows cap(123456) to give 10"),
            ("ens result > 0", "ens result <= x", "weaker"),
            ("x: u32", "x: u32, y: bool", "unknown: its signature has changed"),
            ("fn cap", "fn cup", "removed"),
        ],
    );
    compare(
        "fn odd(x: u32) -> bool req true ens result == (x % 2 != 0) fx pure { x % 2 != 0 }",
        "odd",
        &[
            ("u32", "u64", "stronger"),
            ("u32", "u8", "weaker: its types now refuse odd(256)"),
            ("u32", "i32", "weaker: its types now refuse odd(2147483648)"),
        ],
    );
}

#[test]
fn a_clause_is_read_only_where_it_is_defined() {
    let source = "fn clear(xs: &mut [u8], i: usize) req i < xs.len() ens xs[i] == 0
        ens forall(k, 0, xs.len(), k == i || xs[k] == old(xs)[k]) fx pure { xs[i] = 0; }";
    compare(
        source,
        "clear",
        &[
            ("xs[i] == 0", "xs[i] < 1", "same"),
            ("k == i || xs[k] == old(xs)[k]", "k != i ==> old(xs)[k] == xs[k]", "same"),
            ("forall(k, 0, xs.len()", "forall(k, 0, i", "weaker: it now allows clear([0, 1], 0) to leave xs = [0, 0]"),
            ("old(xs)[k]", "xs[k]", "weaker"),
        ],
    );
}

#[test]
fn a_contract_changes_with_the_definitions_under_it() {
    let source = "const MOST: u32 = 9; type Small = u32 where v <= 5;
        #[opaque] spec fn low(x: u32) -> bool { x <= MOST }
        spec fn fine(x: u32) -> bool { low(x) }
        spec fn sum(n: u32) -> u32 dec n { if n == 0 { 0 } else { n + sum(n - 1) } }
        fn f(x: Small) -> u32 req true ens fine(result) && result <= sum(x) fx pure { 0 }";
    compare(
        source,
        "f",
        &[
            ("x <= MOST", "x < MOST + 1", "same"),
            (
                "(n: u32) -> u32 dec n { if n == 0 { 0 } else { n + sum(n - 1) } }",
                "(m: u32) -> u32 dec m { if m == 0 { 0 } else { m + sum(m - 1) } }",
                "same",
            ),
            ("= 9", "= 8", "stronger"),
            ("= 9", "= 10", "weaker: it now allows f(4) to give 10, which `fine(result)` ruled out"),
            ("{ low(x) }", "{ true }", "weaker"),
            ("n + sum", "2 * n + sum", "weaker: it now allows f(1) to give 2"),
            ("v <= 5", "v <= 4", "weaker"),
            ("v <= 5", "v <= 6", "stronger"),
        ],
    );
}

#[test]
fn an_invariant_is_asked_of_inputs_and_promised_of_outputs() {
    let source = "struct Span { lo: u8, hi: u8 } inv lo <= hi
        enum Spans { End, More(Span, Box<Spans>) }
        fn make(n: u8) -> Option<Span> req true ens result is Some fx pure { Some(Span { lo: 0, hi: n }) }
        fn count(all: &[Span]) -> usize req true ens result == all.len() fx pure { all.len() }
        fn ends(all: &Spans) -> bool req true ens result == (all is End) fx pure { match all { End => true, _ => false } }
        fn all(n: u8) -> u8 req true ens forall(s: Span, s.lo <= s.hi + result) fx pure { n }";
    let (loose, tight, reworded) = ("inv lo <= hi + 1", "inv lo < hi", "inv hi >= lo");
    let each = |name, expected: [&str; 3]| {
        let edits = [loose, tight, reworded].into_iter().zip(expected).filter(|(_, expected)| !expected.is_empty());
        compare(source, name, &Vec::from_iter(edits.map(|(to, expected)| ("inv lo <= hi", to, expected))));
    };
    each("make", ["weaker: it now allows make(0) to give Some(Span { lo: 1, hi: 0 })", "stronger", "same"]);
    each("count", ["stronger", "weaker: its types now refuse count([Span { lo: 0, hi: 0 }])", "same"]);
    each("ends", ["", "weaker", ""]);
    each("all", ["", "unknown: the invariant of `Span` has changed", ""]);
    compare(source, "count", &[("{ lo: u8, hi: u8 }", "{ hi: u8, lo: u8 }", "unknown: the type `Span` has changed")]);
}

#[test]
fn lemmas_machines_traits_and_function_parameters_are_contracts_too() {
    let lemma = "proof fn grows(a: u8, b: u8) ens a + b >= a ens a + b >= b {}";
    compare(
        lemma,
        "grows",
        &[("ens a + b >= b", "", "same"), ("ens a + b >= a", "req a > 0 ens a + b >= a", "weaker")],
    );
    let machine = "fn start() -> u8 req true ens result == 0 fx pure { 0 }
        fn up(n: u8) -> u8 req n < 5 ens result == n + 1 fx pure { n + 1 }
        fn down(n: u8) -> u8 req n > 0 ens result == n - 1 fx pure { n - 1 }
        machine Count for u8 inv self <= 5 { init start; transition up, down; }";
    compare(
        machine,
        "Count",
        &[
            ("self <= 5", "self < 6", "same"),
            ("self <= 5", "self <= 6", "weaker: it now allows the state Count(6)"),
            ("up, down", "down", "unknown: its invariants no longer cover `up`"),
        ],
    );
    let traits = "trait Join { fn join(a: Self, b: Self) -> Self; law commutes: join(a, b) == join(b, a); }
        impl Join for i64 { fn join(a: i64, b: i64) -> i64 { if a > b { a } else { b } } }
        atom either<T: Join>(a: T, b: T) -> T ensures: result == join(b, a); body: join(a, b);";
    compare(
        traits,
        "Join.commutes",
        &[
            ("== join(b, a); }", "== join(a, b); }", "unknown"),
            ("== join(b, a); }", "== join(b, a) && join(a, a) == a; }", "stronger"),
            ("a > b", "a >= b", "same"),
        ],
    );
    compare(
        traits,
        "either",
        &[
            ("result == join(b, a)", "result == join(a, b)", "same"),
            ("law commutes", "law idle: join(a, a) == a; law commutes", "unknown: the trait `Join` has changed"),
        ],
    );
    let higher = "atom apply(x: i64, f: atom_ref(i64) -> i64) requires: x > 0; contract(f): ensures: result > 0;
        ensures: result > 0; body: call(f, x);";
    compare(
        higher,
        "apply",
        &[
            ("x > 0", "x >= 0", "stronger"),
            ("contract(f): ensures: result > 0", "contract(f): ensures: result > 1", "unknown"),
        ],
    );
}

#[test]
fn more_trust_and_wider_effects_fail_under_the_same_contract() {
    let slag = "#[slag(reason = \"r\", owner = \"o\", review = \"required\")] fn";
    compare(
        CAP,
        "cap",
        &[
            ("fn", slag, "same: its body is not proved"),
            ("fn", "#[accept(weak, reason = \"later\")] fn", "same: it accepts `weak` (later)"),
            ("{ if", "{ assume x < 5; if", "same: `assume x < 5`"),
            ("fx pure", "fx diverge", "same: diverge"),
        ],
    );
    let source = format!("{slag} any() -> u32 req true ens result < 20 fx pure {{ 7 }}\n{CAP}");
    compare(
        &source,
        "any",
        &[
            ("< 20", "< 8", "stronger: its trusted contract claims more"),
            ("{ 7 }", "{ 70 }", "same: its unproved body has changed"),
            ("{ 7 }", "{  7  }", "same"),
        ],
    );
    compare(&source, "cap", &[("x > 9", "x > any()", "same: it rests on the trusted `any`")]);
    compare(
        CAP,
        "more",
        &[("fn", &format!("{slag} more() -> u8 req true ens result > 0 fx pure {{ 1 }} fn"), "added: its body")],
    );
}

#[test]
fn files_and_options_are_those_of_the_revision() {
    let manifest = "version = 1\nname = \"p\"\nsources = [\"src\"]\n";
    let user = "import \"lib\"; fn one() -> u32 req true ens good(result) fx pure { 1 }";
    let sandbox = Sandbox::committed(&[
        ("p/forge.toml", manifest),
        ("p/src/lib.th", "spec fn good(x: u32) -> bool { x == 1 }"),
        ("p/src/user.th", user),
        ("p/src/é cap.th", CAP),
        ("p/other.th", CAP),
    ]);
    let changes = |line: &str| {
        let ran = sandbox.forge(&format!("diff --json {line}"));
        let each = ran.json()["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| format!("{} {}", it["name"], it["change"]))
            .collect::<Vec<_>>();
        (ran.status, each.join(", ").replace('"', ""))
    };
    sandbox.git("mv p/src p/code");
    sandbox.edit("p/forge.toml", "src", "code");
    assert_eq!(changes("p"), (0, "one same, cap same".into()));
    sandbox.git("commit -qam second");
    sandbox.edit("p/code/lib.th", "==", "<=");
    assert_eq!(changes("HEAD~1 p"), (1, "one weaker, cap same".into()));
    assert_eq!(changes("p/code/user.th"), (1, "one weaker".into()));
    std::fs::remove_file(sandbox.path("p/other.th")).unwrap();
    assert_eq!(changes("HEAD p/other.th"), (1, "cap removed".into()));
    sandbox.git("checkout -q .");
    sandbox.write("p/forge.toml", sandbox.read("p/forge.toml") + "[verify]\nbattery = \"off\"\n");
    assert_eq!(item(&sandbox.forge("diff --json p").json(), "the options")["trust"], json!(["`battery` is off"]));

    for (line, said) in [("diff nowhere", "no commit `nowhere`"), ("diff HEAD absent.th", "cannot read `absent.th`")] {
        let ran = sandbox.forge(line);
        assert!(ran.status == 2 && ran.stderr.contains(said), "{}", ran.stderr);
    }
    let outside = Sandbox::with(&[("a.th", CAP)]);
    let ran = finish(outside.command("diff").env("GIT_CEILING_DIRECTORIES", outside.path("").parent().unwrap()));
    assert!(ran.status == 2 && ran.stderr.contains("cannot find the revision `HEAD`"), "{}", ran.stderr);
}

#[test]
fn each_format_points_at_the_changed_clause() {
    let sandbox = Sandbox::committed(&[("a.th", CAP)]);
    assert_eq!(sandbox.forge("diff").stdout, "ok: 1 same, against HEAD\n");
    sandbox.edit("a.th", "<= 9", "<= 10");
    let ran = sandbox.forge("diff");
    assert!(
        ran.status == 1 && ran.stdout.contains("a.th:3:7") && ran.stdout.ends_with("failed: 1 weaker, against HEAD\n"),
        "{}",
        ran.stdout
    );
    let witness = json!({"inputs": {"x": "1"}, "replayed": true, "call": "cap(1)", "outputs": {"result": "10"}});
    assert_eq!(sandbox.forge("diff --json").json()["items"][0]["witness"], witness);
    let result = &sandbox.forge("diff --format sarif").json()["runs"][0]["results"][0];
    assert_eq!(
        (&result["ruleId"], &result["locations"][0]["physicalLocation"]["region"]["startLine"]),
        (&json!("weaker"), &json!(3))
    );
    assert!(sandbox.forge("diff --format github").stdout.starts_with("::error file=a.th,line=3,endLine=3,col=7,"));
}

#[test]
fn a_session_marks_an_unsaved_weakening_but_not_half_typed_text() {
    let sandbox = Sandbox::committed(&[("a.th", CAP)]);
    let host = Host { solver_program: FORGE.into(), ..host::host(sandbox.path(""), Watching::Never, None).unwrap() };
    let session = Session::start(host, Settings::default());
    session.send(session::Command::Load(vec![sandbox.path("a.th")]));
    let marks_after = |from: &str, to: &str| {
        session.submit(&CAP.replace(from, to));
        let marks = session.snapshot().unwrap().weakened(&Cancel::new());
        Vec::from_iter(
            marks.iter().map(|mark| format!("{}:{} {}", mark.item.as_ref().unwrap(), mark.place.line, mark.message)),
        )
    };
    assert_eq!(marks_after("x > 0", "x > 1"), ["cap:2 weaker than at HEAD: `x > 1` now refuses cap(1)"]);
    assert_eq!(marks_after("x > 0", "x > unfinished"), [""; 0]);
    let accepting = "#[accept(weak, reason = \"later\")] fn";
    assert_eq!(marks_after("fn", accepting), ["cap:1 since HEAD, it accepts `weak` (later)"]);
    assert_eq!(marks_after("x > 0", "x >= 1"), [""; 0]);
    sandbox.edit("a.th", "x > 0", "x >= 0");
    sandbox.git("commit -qam second");
    assert_eq!(marks_after("x > 0", "x >= 1"), ["cap:2 weaker than at HEAD: `x >= 1` now refuses cap(0)"]);
}

#[test]
fn trust_is_seen_in_a_moved_file_a_new_function_and_a_narrower_row() {
    let library = "#[slag(reason = \"r\", owner = \"o\", review = \"x\")] fn magic(x: u8) -> u8 req true ens result > 5 fx pure { x }
        #[boundary(\"os::now\")] fn now() -> u64 req true ens true fx time;";
    let user = "import \"l\"; fn f() -> u8 req true ens result > 5 fx pure { 6 }";
    let sandbox = Sandbox::committed(&[("a.th", user), ("l.th", library)]);
    std::fs::remove_file(sandbox.path("a.th")).unwrap();
    let opener = "fn open(s: Secret<u8>) -> u8 req true ens true fx pure { declassify(s) }";
    sandbox.write("moved.th", user.replace("{ 6 }", "{ magic(0) }") + opener);
    sandbox.edit("l.th", "fx time", "fx pure");
    let ran = sandbox.forge("diff --json");
    let diff = ran.json();
    assert_eq!(item(&diff, "f")["trust"], json!(["it rests on the trusted `magic`"]));
    assert_eq!(item(&diff, "open")["trust"], json!(["it rests on the trusted `declassify`"]));
    assert_eq!(item(&diff, "now")["trust"], json!(["its trusted row no longer has `time`"]));
    assert_eq!(ran.status, 1);
}

/// Each item that fails, as `FILE NAME CHANGE`.
fn failing(sandbox: &Sandbox) -> Vec<String> {
    let diff = sandbox.forge("diff --json").json();
    assert_eq!(diff["diagnostics"], json!([]));
    let fails = |it: &&Value| !it["reason"].is_null() || it["change"] == "removed" || it["trust"] != json!([]);
    let each = diff["items"].as_array().unwrap().iter().filter(fails);
    each.map(|it| format!("{} {} {}", it["file"], it["name"], it["change"]).replace('"', "")).collect()
}

#[test]
fn a_copy_is_compared_with_the_item_whose_callers_it_takes() {
    let library = format!("{CAP}fn top() -> u32 req true ens result <= 9 fx pure {{ cap(20) }}");
    let weak = library.replace("ens result > 0", "");
    let user = "import \"lib\"; fn f() -> u32 req true ens result <= 9 fx pure { top() }";
    let sandbox = Sandbox::committed(&[("lib.th", &library), ("user.th", user), ("front.th", "import \"lib\";")]);
    sandbox.write("copy.th", &weak);
    assert_eq!(failing(&sandbox), [""; 0]);
    for switched in ["user.th", "front.th"] {
        sandbox.edit(switched, "lib", "copy");
        assert_eq!(failing(&sandbox), ["copy.th cap weaker"], "{switched}");
        sandbox.git("checkout -q .");
    }

    sandbox.edit("user.th", "import \"lib\";", "import \"lib\"; import \"copy\" as other;");
    sandbox.edit("user.th", "top()", "other::top()");
    assert_eq!(failing(&sandbox), ["copy.th cap weaker"]);
    sandbox.write("copy.th", &library);
    assert_eq!(failing(&sandbox), [""; 0]);

    sandbox.write("copy.th", &weak);
    ["checkout -q .", "add .", "commit -qm second"].into_iter().for_each(|line| sandbox.git(line));
    sandbox.edit("user.th", "lib", "copy");
    assert_eq!(failing(&sandbox), ["copy.th cap weaker"]);
}

#[test]
fn a_copy_in_a_new_module_is_compared_too() {
    let source = format!("{CAP}fn top() -> u32 req true ens result <= 9 fx pure {{ cap(20) }}");
    let switched = format!("loose::cap(20) }} mod loose {{ {} }}", CAP.replace("ens result > 0", ""));
    compare(&source, "loose::cap", &[("cap(20) }", &switched, "weaker")]);
}

#[test]
fn a_moved_file_keeps_its_types() {
    let library = "struct Span { lo: u8, hi: u8 } inv lo <= hi
        fn make(n: u8) -> Span req true ens result.hi == n fx pure { Span { lo: 0, hi: n } }";
    let user = "import \"lib\"; fn f() -> Span req true ens result.hi == 1 fx pure { make(1) }";
    let sandbox = Sandbox::committed(&[("lib.th", library), ("user.th", user)]);
    sandbox.git("mv lib.th spans.th");
    sandbox.edit("user.th", "lib", "spans");
    assert_eq!(sandbox.forge("diff").stdout, "ok: 2 same, against HEAD\n");
    sandbox.edit("spans.th", "== n", ">= n");
    assert_eq!(failing(&sandbox), ["spans.th make weaker"]);
}

#[test]
fn trust_is_compared_through_all_that_gives_it_its_meaning() {
    let source = "const MOST: u32 = 9; const STEP: u32 = 1;
        spec fn fine(x: u32) -> bool { low(x) } spec fn low(x: u32) -> bool { x < 50 }
        fn half(x: u32) -> u32 req true ens result <= x fx pure { x / 2 }
        fn f(x: u32) -> u32 req x < 70 ens result < 99 fx pure { let y = half(x); assume fine(y); assume y <= MOST; y + 3 }
        #[slag(reason = \"r\", owner = \"o\", review = \"x\")]
        fn g(x: u32) -> u32 req x > 1 ens result <= x fx pure { half(x) + STEP }";
    let other = "same: `assume fine(y)` may mean something else";
    compare(
        source,
        "f",
        &[
            ("x < 50", "false", "same: `assume fine(y)` depends on `low`, which has changed"),
            ("= 9", "= 0", "same: `assume y <= MOST`"),
            ("x / 2", "x", "same: `assume fine(y)` depends on `half`"),
            ("half(x); assume", "x; assume", other),
            ("x < 70", "x < 700", "stronger: `assume fine(y)` may mean"),
            ("y + 3", "y + 4", "same"),
            ("assume fine(y)", "assert fine(y)", "same"),
            ("ens result < 99", "ens result < 99 && result > 0", "stronger"),
        ],
    );
    compare(
        source,
        "g",
        &[
            ("= 1;", "= 100;", "same: its unproved body"),
            ("x / 2", "x", "same: its unproved body depends on `half`, which has changed"),
            ("{ x / 2 }", "{ assert x >= 0; x / 2 }", "same"),
        ],
    );
}

#[test]
fn callers_are_not_told_that_a_promise_is_well_defined() {
    let pick = |promise: &str| format!("fn pick(x: &[u8]) -> usize req x.len() > 0 ens {promise} fx pure {{ 0 }}");
    let (bound, implied) = ("result < x.len()", "x[result] == x[result]");
    compare(&pick(bound), "pick", &[(bound, implied, "unknown: it promises all that it did only where")]);
    compare(&pick(implied), "pick", &[(implied, bound, "stronger")]);
    compare(&pick("x[result] == x[0]"), "pick", &[("x[result] == x[0]", "x[0] == x[result]", "same")]);
}

/// What the item named `the options` takes on trust.
fn in_options(sandbox: &Sandbox) -> String {
    let diff = sandbox.forge("diff --json").json();
    let options = diff["items"].as_array().unwrap().iter().filter(|it| it["name"] == "the options");
    Vec::from_iter(options.flat_map(|it| it["trust"].as_array().unwrap()).filter_map(Value::as_str)).join("; ")
}

#[test]
fn a_change_to_the_manifest_counts_unless_it_is_known_to_be_harmless() {
    let manifest = "version = 1\nname = \"p\"\n[verify]\nbattery = \"gate\"\nbudget = 3\n[build]\nallow-unconfined = false\n\
        [build.effects]\nfiles = { paths = [\"a/\", \"b/\"] }\n[build.modules]\nm = \"m.rs\"\n\
        [build.handlers]\n\"os::now\" = \"m::a\"\n";
    let sandbox = Sandbox::committed(&[("forge.toml", manifest), ("a.th", CAP), ("m.rs", "pub fn a() -> u64 { 1 }\n")]);
    for (from, to, expected) in [
        ("= 3", "= 9 # more", ""),
        ("\"p\"", "\"q\"", ""),
        ("\"a/\", ", "", ""),
        ("allow-unconfined = false", "", ""),
        ("\"a/\"", "\"/\"", "`build.effects.files` is { paths = [\"/\", \"b/\"] }"),
        ("files =", "other =", "`build.effects.files` is gone; `build.effects.other` is { paths = [\"a/\", \"b/\"] }"),
        ("false", "true", "`build.allow-unconfined` is true"),
        ("m::a", "m::b", "`build.handlers.os::now` is \"m::b\""),
        ("[build]", "[build]\ncrates = { strsim = \"0.11\" }", "`build.crates.strsim` is \"0.11\""),
    ] {
        sandbox.write("forge.toml", manifest.replace(from, to));
        assert_eq!(in_options(&sandbox), expected);
    }
    sandbox.write("forge.toml", manifest);
    sandbox.edit("m.rs", "1", "2");
    assert_eq!(in_options(&sandbox), "the trusted file `m.rs` has changed");
    std::fs::remove_file(sandbox.path("forge.toml")).unwrap();
    assert!(in_options(&sandbox).starts_with("`battery` is default; `build.effects.files` is gone"));
}

#[test]
fn an_option_that_a_client_has_set_counts() {
    let sandbox = Sandbox::committed(&[("a.th", CAP)]);
    let mut client = crate::client::Client::spawn(&sandbox, "serve a.th --overflow trap");
    assert_eq!(client.call("diff", json!({}))["ok"], true);
    client.call("settings", json!({"option": "battery", "value": "off"}));
    let diff = client.call("diff", json!({}));
    assert_eq!(
        (&diff["ok"], &item(&diff, "the options")["trust"]),
        (&json!(false), &json!(["`battery` is off in this session"]))
    );
}

#[test]
fn another_spelling_spares_a_function_nothing_unseen() {
    let source = "fn f(x: u8) -> u8 req true ens true fx pure { x }";
    let atom = |promise| format!("atom f(x: u8) -> u8 ensures: {promise}; body: x;");
    let (idle, exact, ungated) = (atom("true"), atom("result == x"), "same: it does not pass the battery");
    compare(source, "f", &[(source, &idle, ungated), (source, &exact, "stronger")]);
    let sandbox = Sandbox::committed(&[("a.th", source)]);
    std::fs::remove_file(sandbox.path("a.th")).unwrap();
    for (rest, expected) in
        [("{ x }", [1, 0]), ("ensures r == x { x }", [0, 0]), ("ensures r == x { while x == 200 {} x }", [0, 1])]
    {
        sandbox.write("a.rs", format!("verus! {{ fn f(x: u8) -> (r: u8) {rest} }}"));
        let diff = sandbox.forge("diff --json").json();
        assert_eq!(
            ["trust", "effects"].map(|list| item(&diff, "f")[list].as_array().unwrap().len()),
            expected,
            "{diff}"
        );
    }
}

#[test]
fn a_definition_that_no_contract_speaks_for_is_compared_by_itself() {
    let source = "pub struct R { lo: u8, hi: u8 } inv lo <= hi
        pub spec fn ok(r: u32) -> bool { r > 0 }
        pub spec fn twice(r: u32) -> u32 { 2 * r }
        pub const MOST: u8 = 9;
        pub type Small = u8 where v < 5;
        resource lock priority: 1 mode: exclusive;
        spec fn step(r: u32) -> bool { r < 7 }
        fn one() -> u8 req true ens result == 1 fx pure { assert step(1); 1 }";
    compare(
        source,
        "R",
        &[
            ("inv lo <= hi", "", "weaker: it now allows the value R { lo: 1, hi: 0 }"),
            ("struct R", "struct S", "removed"),
        ],
    );
    compare(source, "ok", &[("r > 0", "true", "unknown: its meaning has changed: ok(0) is now true")]);
    compare(source, "twice", &[("2 * r", "3 * r", "unknown: its meaning has changed: twice(1) is now 3")]);
    compare(source, "MOST", &[("= 9", "= 10", "unknown: its definition has changed")]);
    compare(source, "Small", &[("v < 5", "v < 6", "unknown: its definition has changed")]);
    compare(source, "lock", &[("exclusive", "shared", "unknown: it is no longer exclusive")]);
    let sandbox = Sandbox::committed(&[("a.th", source)]);
    for (from, to) in [
        ("lo <= hi", "lo < hi"),
        ("r > 0", "r >= 1"),
        ("2 * r", "r + r"),
        ("r < 7", "r < 8"),
        ("priority: 1", "priority: 2"),
    ] {
        sandbox.edit("a.th", from, to);
    }
    assert_eq!(sandbox.forge("diff").stdout, "ok: 1 same, against HEAD\n");
}

#[test]
fn what_goes_through_a_door_is_compared_like_an_assumption() {
    let source =
        "fn f(x: Secret<u32>) -> u32 req true ens true fx pure { let a = declassify(Secret { value: 1u32 }); a / 2 }
        fn g(x: Secret<u32>, y: Secret<u32>) -> u32 req true ens true fx pure { f(y) }";
    compare(
        source,
        "f",
        &[("Secret { value: 1u32 }", "x", "same: `declassify(x)` is new, or may be given"), ("/ 2", "/ 3", "same")],
    );
    compare(source, "g", &[("f(y)", "f(x)", "same: `f(x)` is new, or may be given")]);
}

#[test]
fn an_external_body_is_compared_by_its_text() {
    let source = "verus! { #[verifier::external_body] fn one() -> (r: u8) ensures r == 1, { 1 } }";
    let sandbox = Sandbox::committed(&[("a.rs", source)]);
    sandbox.edit("a.rs", "r == 1, { 1 }", "1 == r {\n1\n}");
    assert_eq!(failing(&sandbox), [""; 0]);
    sandbox.write("a.rs", source.replace("{ 1 }", "{ 2 }"));
    assert_eq!(item(&sandbox.forge("diff --json").json(), "one")["trust"], json!(["its unproved body has changed"]));
}
