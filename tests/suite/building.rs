//! `forge build`: its gate, its certificate, the checks that a program makes, foreign code, and what it can emit.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;

use crate::sandbox::{CHAIN, MIDPOINT, Ran, Sandbox, finish};

const BASICS: &str = include_str!("../../examples/basics.th");

#[track_caller]
fn assert_says(ran: &Ran, status: i32, parts: &[&str]) {
    let said = format!("{}{}", ran.stdout, ran.stderr);
    assert!(ran.status == status && parts.iter().all(|part| said.contains(part)), "status {}: {said}", ran.status);
}

/// Gives the Rust, without the runtime.
fn emitted(sandbox: &Sandbox, options: &str) -> String {
    sandbox.build(&format!("{options} --emit rust --out emitted.rs"));
    sandbox.read("emitted.rs").split_once("\nmod rt {").unwrap().0.into()
}

#[test]
fn sum_is_built_checks_its_arguments_and_takes_a_million_elements() {
    let sandbox = Sandbox::with(&[("a.th", BASICS)]);
    assert!(sandbox.build("a.th --entry sum").starts_with("built sum  L3, end-to-end\n"));
    assert_eq!(finish(sandbox.program("sum", &["[1,2,3]"]).env_clear()).stdout, "6\n");
    sandbox.write("most", format!("\u{feff}{:?}\r\n", vec![u32::MAX; 1_000_000]));
    assert_eq!(sandbox.execute("sum", &["@most"]).stdout, "4294967295000000\n");
    assert_says(&sandbox.execute("sum", &["[0; 1_000_001]"]), 1, &["`prices.len() <= 1_000_000`", "a.th:21:7"]);
    assert_says(&sandbox.execute("sum", &["[4294967296]"]), 2, &["from 0 to 4294967295 at byte 2"]);
    assert_says(&sandbox.execute("sum", &["@absent"]), 2, &["cannot read `absent`"]);
    assert_says(&sandbox.execute("sum", &[]), 2, &["`sum(prices: Vec<u32>)` takes 1 argument"]);

    let certificate: Value = serde_json::from_str(&sandbox.read("sum.cert.json")).unwrap();
    let mut binary = fs::read(sandbox.path("sum")).unwrap();
    assert_eq!(certificate["artifact"]["hash"], blake3::hash(&binary).to_string());
    assert_eq!(sandbox.forge("audit --verify sum.cert.json").status, 0);
    binary.push(0);
    sandbox.write("sum", binary);
    assert_says(&sandbox.forge("audit --verify sum.cert.json"), 1, &["is not the file that was built"]);
}

#[test]
fn only_what_passed_is_built() {
    let text = format!(
        "{MIDPOINT}
fn caller(a: u32) -> u32 req true ens result == a fx pure {{ mid(a, a) }}
fn unproved(x: u8) -> u8 req true ens result == x fx pure {{ assume x > 0; x }}
fn broken(x: u8) -> u8 req true ens result == x fx pure {{ y }}
fn calls_broken(x: u8) -> u8 req true ens result == x fx pure {{ broken(x) }}
fn idle(x: u8) -> u8 req true ens true fx pure {{ x }}
fn sound(x: u8) -> u8 req true ens result == x fx pure {{ x }}
"
    );
    let sandbox = Sandbox::with(&[("a.th", &text)]);
    for (entry, reasons) in [
        ("mid", ["`mid` is refuted", "fits u32"]),
        ("caller", ["`mid` is refuted", "for mid("]),
        ("unproved", ["`unproved` is open", "x > 0"]),
        ("broken", ["`y`", "a.th:9"]),
        ("calls_broken", ["`y`", "`broken` has a source error"]),
        ("idle", ["vacuous", "#[accept(vacuous"]),
    ] {
        assert_says(&sandbox.forge(&format!("build a.th --entry {entry}")), 1, &reasons);
        assert!(!sandbox.path(entry).exists() && !sandbox.path(&format!("{entry}.cert.json")).exists());
    }
    assert_says(&sandbox.forge("build a.th"), 2, &["no `main`", "--entry"]);
    assert_says(&sandbox.forge("build a.th --entry soudn"), 2, &["`sound`"]);
    assert_says(&sandbox.forge("build a.th --entry sound --out a.th"), 2, &["source file"]);
    assert_eq!(sandbox.read("a.th"), text);
    sandbox.build("a.th --entry sound --emit rust");
}

#[test]
fn each_mode_keeps_its_checks() {
    let sandbox = Sandbox::with(&[("a.th", BASICS), ("chain.th", CHAIN)]);
    for (mode, kept) in [("boundary", [true, false, false]), ("contracts", [true, true, false]), ("all", [true; 3])] {
        let rust = emitted(&sandbox, &format!("a.th --entry sum --checks {mode}"));
        assert_eq!(
            ["// req prices", "// ens result", "// inv so_far"].map(|check| rust.contains(check)),
            kept,
            "{rust}"
        );
        let rust = emitted(&sandbox, &format!("chain.th --entry top --checks {mode}"));
        assert_eq!(["// req x < 100", "fits u32"].map(|check| rust.contains(check)), [mode != "boundary"; 2], "{rust}");
    }
}

#[test]
fn what_is_not_proved_is_checked_in_every_mode() {
    let text = r#"
#[slag(reason = "tuned", owner = "core", review = "yearly")]
fn square(x: u64) -> u64 req true ens result == x * x fx pure { if x < 10 { x * x } else { 0 } }
struct Range { lo: u8, hi: u8 } inv lo <= hi
fn main(x: u64, range: Range) -> u64 req true ens true fx pure { square(x) + (range.hi * 2) as u64 }
"#;
    let sandbox = Sandbox::with(&[("a.th", text)]);
    sandbox.build("a.th --checks boundary --overflow trap --battery off");
    let run = |x, range| sandbox.execute("main", &[x, range]);
    assert_eq!(run("3", "Range { lo: 1, hi: 2 }").stdout, "13\n");
    let exactly = ["result == x * x", "a.th:3:", "result is 0", "x * x is 340282366920938463426481119284349108225"];
    assert_says(&run("u64::MAX", "Range { lo: 1, hi: 2 }"), 1, &exactly);
    assert_says(&run("3", "Range { lo: 1, hi: 200 }"), 1, &["fits u8", "a.th:5:", "it is 400"]);
    assert_says(&run("3", "Range { lo: 3, hi: 2 }"), 2, &["argument 2", "breaks `lo <= hi`"]);
}

/// At these sizes, anything quadratic would take hours.
#[test]
fn long_loops_and_deep_recursions_stay_linear() {
    let text = "
struct Log { entries: Vec<u64>, text: String }
enum List { Nil, Cons(u64, Box<List>) }
spec fn length(list: List) -> u64 dec list { match list { Nil => 0, Cons(_, rest) => 1 + length(*rest) } }
fn note(log: Log, n: u64) -> Log
  req true
  ens result.entries.len() == log.entries.len() + 1
  fx  alloc
{ let mut next = log; next.entries.push(n); next.text = next.text.push_byte('x') + \"y\"; next }
fn chain(n: u64) -> List req true ens length(result) == n fx alloc dec n
{ if n == 0 { Nil } else { Cons(n, Box::new(chain(n - 1))) } }
fn rising(n: u64) -> Vec<u64> req true ens sorted(result) && result.len() == n fx alloc {
  let mut xs: Vec<u64> = Vec::new();
  for i in 0..n inv xs.len() == i && forall(k, 0, i, xs[k] == k) { xs.push(i); }
  xs
}
fn main(n: u64) -> (u64, u64, bool) req true ens true fx alloc {
  let mut log = Log { entries: Vec::new(), text: \"\" };
  for i in 0..n { log = note(log, i); }
  (log.text.len(), rising(n).len(), chain(n) is Cons)
}
";
    let sandbox = Sandbox::with(&[("a.th", text)]);
    sandbox.build("a.th --battery off");
    assert_eq!(sandbox.execute("main", &["2000000"]).stdout, "(4000000, 2000000, true)\n");
}

#[test]
fn elements_of_no_size_cannot_outgrow_the_longest_sequence() {
    let text = "fn main(n: u64) -> u64 req n <= i64::MAX ens result == n + 1 && result <= i64::MAX fx alloc
        { let mut all = [(); n]; all.push(()); all.len() }";
    let sandbox = Sandbox::with(&[("a.th", text)]);
    assert!(
        emitted(&sandbox, "--battery off --checks boundary")
            .contains("all.push({});\n    rt::limit_length(all.len());")
    );
    sandbox.build("--battery off");
    assert_eq!(sandbox.execute("main", &["2"]).stdout, "3\n");
}

#[test]
fn names_and_text_stay_intact_in_rust_that_compiles_alone() {
    let text = r#"
struct Value { unsafe: u8, self_: u8, crate: String }
enum rt { Int(Value), super }
fn move(dyn: rt, Some_: u8, vec: &String) -> (rt, String)
  req vec != "\"); std::process::exit(7); //"
  ens true
  fx  alloc
{
  let main = match dyn { Int(static) => Int(Value { unsafe: static.self_, self_: Some_, crate: static.crate }), super => dyn };
  (main, vec + "\"{}\\ */ \n\x00é")
}
"#;
    let name = "it's\"a{}.th";
    let sandbox = Sandbox::with(&[(name, text)]);
    sandbox.build(&format!("{name} --entry move --battery off --emit rust"));
    let compiled = finish(Command::new("rustc").args(["--edition=2024", "move.rs"]).current_dir(sandbox.path("")));
    assert_eq!((compiled.status, &*compiled.stderr), (0, ""));
    let arguments = [r#"Int(Value { unsafe: 1, self_: 2, crate: "\"" })"#, "3", r#""'""#];
    let interpreted = finish(sandbox.command(&format!("run {name} --entry move")).args(arguments));
    assert_says(&interpreted, 0, &[r#"unsafe: 2, self_: 3, crate: "\"""#]);
    assert_eq!(sandbox.execute("move", &arguments).stdout, interpreted.stdout);
    let refused = sandbox.execute("move", &["super", "3", r#""\"); std::process::exit(7); //""#]);
    assert_says(&refused, 1, &[r#"`vec != "\"); std::process::exit(7); //"`"#, name]);
}

#[test]
fn a_library_serves_an_ordinary_crate() {
    let user = r#"fn main() {
    println!("{:?} {:?}", basics::sum(&[1, 2, 3]), basics::search(&[1, 5, 9], 5));
    println!("{}", basics::search(&[5, 1], 5).unwrap_err());
}"#;
    let manifest =
        "[package]\nname = \"user\"\nedition = \"2021\"\n[dependencies]\nbasics = { path = \"basics\" }\n[workspace]";
    let sandbox = Sandbox::with(&[("basics.th", BASICS), ("src/main.rs", user), ("Cargo.toml", manifest)]);
    assert!(sandbox.build("basics.th --emit lib").contains("a library has no sandbox"));
    let mut cargo = Command::new("cargo");
    let ran = finish(cargo.args(["run", "--quiet", "--offline", "--target-dir=target"]).current_dir(sandbox.path("")));
    assert_says(&ran, 0, &["Ok(6) Ok(Some(1))\nsearch([5, 1], 5) breaks the precondition `sorted(xs)`"]);
    assert_eq!(ran.stderr, "");
    assert_says(&sandbox.forge("build basics.th --entry sum --emit rust --out src/main.rs"), 2, &["did not write it"]);
}

#[test]
fn ghosts_are_left_out_unless_a_check_reads_one() {
    let text = "struct Log { sum: u64, ghost history: Seq<u8> }
        fn note(log: &mut Log, x: u8) req log.sum < 9 ens log.history == old(log).history.push(x) fx pure
        { log.history.push(x); log.sum += x as u64; }
        fn once(x: u8) -> u64 req true ens true fx pure
        { let mut log = Log { sum: 1, history: [] }; note(&mut log, x); log.sum }
        fn whole(x: u8) -> Log req true ens true fx pure
        { let mut log = Log { sum: 1, history: [7] }; note(&mut log, x); log }";
    let sandbox = Sandbox::with(&[("a.th", text)]);
    assert!(emitted(&sandbox, "a.th --entry once --battery off --checks boundary").contains("history: ()"));
    for (entry, result) in [("once", "3\n"), ("whole", "Log { sum: 3, history: Ghost([7, 2]) }\n")] {
        sandbox.build(&format!("a.th --entry {entry} --battery off"));
        assert_eq!(sandbox.execute(entry, &["2"]).stdout, result);
    }
}

#[test]
fn llvm_ir_and_other_targets() {
    let everything = "fn main() req true ens true fx read(a), write(b), net(c), time, rand, term { }";
    let sandbox = Sandbox::with(&[("a.th", CHAIN), ("everything.th", everything)]);
    sandbox.build("a.th --entry top --emit llvm-ir");
    assert!(sandbox.read("top.ll").contains("@main("));
    // The filter starts by comparing the kernel's number for the architecture.
    for (target, number) in [("x86_64-unknown-linux-musl", "0xc000003e"), ("aarch64-unknown-linux-gnu", "0xc00000b7")] {
        assert!(emitted(&sandbox, &format!("everything.th --target {target}")).contains(number));
    }
    assert_says(&sandbox.forge("build a.th --entry top --target aarch64-apple-darwin"), 1, &["only on and for Linux"]);
    let musl = format!("{}-unknown-linux-musl", std::env::consts::ARCH);
    match sandbox.forge(&format!("build a.th --entry top --target {musl}")) {
        Ran { status: 0, .. } => assert_eq!(sandbox.execute("top", &["1"]).stdout, "4\n"),
        refused => assert_says(&refused, 2, &[&format!("rustup target add {musl}")]),
    }
}

#[test]
fn a_missing_or_failing_compiler_is_explained() {
    let failing = "#!/bin/sh\n[ \"$1\" = -vV ] && exec rustc -vV\necho 'src/main.rs:9:1: error[E0308]: mismatched types' >&2\nexit 1";
    let sandbox = Sandbox::with(&[("a.th", CHAIN), ("failing", failing)]);
    fs::set_permissions(sandbox.path("failing"), fs::Permissions::from_mode(0o755)).unwrap();
    let with = |compiler| finish(sandbox.command("build a.th --entry top").env("RUSTC", sandbox.path(compiler)));
    assert_says(&with("absent"), 2, &["not installed", "rustup.rs"]);
    assert_says(&with("failing"), 3, &["a bug in forge", "mismatched types"]);
}

#[test]
fn a_boundary_is_bound_by_the_manifest_and_checked_at_every_return() {
    let text = r#"
#[boundary("root")] fn root(n: u64) -> u8 req true ens result * result <= n fx pure;
#[boundary("native::root")] fn misdeclared(n: bool) -> u8 req true ens true fx pure;
#[boundary("nowhere::root")] fn unbound(n: u64) -> u8 req true ens true fx pure;
fn main(n: u64) -> u8 req true ens result * result <= n fx pure { root(n) }
"#;
    let manifest =
        "version = 1\nname = \"a\"\n[build.modules]\nnative = \"native.rs\"\n[build.handlers]\nroot = \"native::root\"";
    let native = "pub fn root(n: u64) -> usize {\n    (n as f64).sqrt().round() as usize\n}";
    let sandbox = Sandbox::with(&[("a.th", text), ("forge.toml", manifest), ("native.rs", native)]);
    assert!(sandbox.build("--checks boundary --battery off").contains("to-the-boundary"));
    assert_eq!(sandbox.execute("main", &["17"]).stdout, "4\n");
    assert_says(&sandbox.execute("main", &["24"]), 1, &["result * result <= n", "a.th:2:", "result is 5", "n is 24"]);
    assert_says(&sandbox.execute("main", &["90000"]), 1, &["a.th:2:", "it is 300"]);
    assert_says(&sandbox.forge("build --entry misdeclared --battery off"), 1, &["`native::root` does not fit"]);
    assert_says(&sandbox.forge("build --entry unbound --battery off"), 1, &["nothing provides `nowhere::root`"]);
    sandbox.edit("native.rs", "round", "ruond");
    assert_says(&sandbox.forge("build --battery off"), 1, &["native.rs:2: error"]);
}

#[test]
fn a_module_may_name_a_type_that_the_entry_does_not_reach() {
    let text = r#"struct Pair { a: u8 }
#[boundary("native::pair")] fn pair() -> Pair req true ens true fx pure;
#[boundary("native::one")] fn one() -> u8 req true ens result == 1 fx pure;
fn main() -> u8 req true ens result == 1 fx pure { one() }"#;
    let manifest = "version = 1\nname = \"a\"\n[build.modules]\nnative = \"native.rs\"";
    let native = "pub fn pair() -> crate::Pair { crate::Pair { a: 2 } }\npub fn one() -> u8 { 1 }";
    let sandbox = Sandbox::with(&[("a.th", text), ("forge.toml", manifest), ("native.rs", native)]);
    sandbox.build("--battery off");
    assert_eq!(sandbox.execute("main", &[]).stdout, "1\n");
}

#[test]
fn an_entrys_guard_is_decided_or_the_build_is_refused() {
    let text = r#"struct Odd { v: u64 } inv forall(k: u64, v != 2 * k)
        fn sampled(n: u64) -> u64 req forall(k: u64, n != 2 * k + 1000) ens result == n fx pure { n }
        fn typed(n: Odd) -> u64 req true ens result == n.v fx pure { n.v }
        fn decided(n: u64) -> u64 req forall(k: u8, n != 2 * k) && forall(k: u64, k < n ==> k != 9) ens result == n fx pure { n }
        #[slag(reason = "tuned", owner = "core", review = "yearly")]
        fn trusted(n: u64) -> u64 req true ens forall(k: u64, result != 2 * k) fx pure { n | 1 }"#;
    let sandbox = Sandbox::with(&[("a.th", text)]);
    for (entry, place) in [("sampled", "a.th:2:"), ("typed", "a.th:1:")] {
        let refused = sandbox.forge(&format!("build --battery off --entry {entry}"));
        assert_says(&refused, 1, &["no run can decide", place]);
    }
    sandbox.build("--battery off --entry decided");
    assert_eq!(["7", "8", "11"].map(|n| sandbox.execute("decided", &[n]).status), [0, 1, 1]);
    let said = sandbox.build("--battery off --entry trusted --emit rust");
    assert!(said.contains("only for some values of its quantifier: a.th:6: "), "{said}");
}

#[test]
fn what_rests_on_unproved_code_is_checked_too() {
    let text = r#"
struct Small { v: u8 } inv v < 10
struct NotMagic { v: u64 } inv v != 7369167670709628137
trait Area { fn area(a: Self, b: Self) -> u64; }
impl Area for u32 {
  fn area(a: u32, b: u32) -> u64 ens result == a * b && result != 7369167670709628137 { a as u64 * b as u64 }
}
fn make(a: u32, b: u32) -> NotMagic req true ens result.v == a * b fx pure {
  assert area(a, b) == a * b;
  NotMagic { v: a as u64 * b as u64 }
}
fn apply(n: u8, f: fn(u8) -> u8) -> u8 req true ens result == f(n) fx pure { f(n) }
fn tenth(n: u8) -> u8 req n < 100 ens result == n / 10 fx pure { n / 10 }
#[slag(reason = "not proved yet", owner = "core", review = "later")]
fn unproved(way: u8, n: u8) -> u8 req true ens true fx pure {
  if way == 0 { apply(n, |k: u8| k + 1) } else if way == 1 { apply(n, |k: u8| Small { v: k }.v) } else { apply(n, tenth) }
}
fn main(way: u8, n: u8, a: u32, b: u32) -> (u8, u64) req true ens true fx pure { (unproved(way, n), make(a, b).v) }"#;
    let sandbox = Sandbox::with(&[("a.th", text)]);
    let said = sandbox.build("--battery off --checks boundary --budget 0.1");
    assert!(said.contains("area` ") && said.contains("built with all of its checks on"), "{said}");
    assert_eq!(sandbox.execute("main", &["0", "1", "2", "3"]).stdout, "(2, 6)\n");
    for (arguments, broken) in [
        (["0", "255", "1", "1"], "fits u8"),
        (["1", "10", "1", "1"], "v < 10"),
        (["2", "100", "1", "1"], "n < 100"),
        (["0", "0", "2345678917", "3141592661"], "7369167670709628137"),
    ] {
        assert_says(&sandbox.execute("main", &arguments), 1, &["a check failed", broken]);
    }
}

#[test]
fn a_task_checks_what_it_asserts_of_ghosts_and_first_values() {
    let text = r#"#[slag(reason = "not proved yet", owner = "core", review = "later")]
        fn main(xs: &mut Vec<u8>, n: u8) -> u8 req true ens true fx alloc {
          ghost let (all, count) = (xs, xs.len());
          xs.push(n);
          let t = task { assert all == old(xs) && count != n; n };
          assert all == old(xs);
          await t
        }"#;
    let sandbox = Sandbox::with(&[("a.th", text)]);
    sandbox.build("--battery off");
    assert_says(&sandbox.execute("main", &["[7]", "2"]), 0, &["2"]);
    assert_says(&sandbox.execute("main", &["[7]", "1"]), 1, &["count != n"]);
}

#[test]
fn a_librarys_tokens_and_unique_values_cannot_be_copied() {
    let text = "prop Paid by pay;
        #[unique] struct Seat { row: u8 }
        struct Order { receipt: Established<Paid>, seats: Vec<Seat> }
        atom pay() -> Established<Paid> body: establish::<Paid>();
        atom ship(receipt: Established<Paid>) ensures: result == 1; body: 1;
        atom order(seats: Vec<Seat>) -> Order ensures: result.seats == seats; body: Order { receipt: pay(), seats };
        atom rows(a: Vec<Seat>, seat: Seat) -> i64 effects: [alloc]; body: { let t = task { a }; let all = await t; all.push(seat); all.len() };";
    let sandbox = Sandbox::with(&[("a.mm", text)]);
    sandbox.build("a.mm --emit lib --out shop --battery off");
    let rustc = |line: &str| {
        let mut command = Command::new("rustc");
        finish(command.args(["--edition=2024", "--emit=metadata"]).args(line.split(' ')).current_dir(sandbox.path("")))
    };
    assert_says(&rustc("shop/src/lib.rs --crate-type=lib --crate-name=shop"), 0, &[]);
    for (statements, status, error) in [
        ("let t = pay().unwrap(); ship(t); order(vec![Seat { row: 1 }]);", 0, ""),
        ("let t = pay().unwrap(); ship(t); ship(t);", 1, "use of moved value"),
        ("pay().unwrap().clone();", 1, "no method named `clone`"),
        ("order(vec![]).unwrap().clone();", 1, "no method named `clone`"),
        ("Seat { row: 1 }.clone();", 1, "no method named `clone`"),
    ] {
        sandbox.write("user.rs", format!("use shop::*; fn main() {{ {statements} }}"));
        assert_says(&rustc("user.rs --extern=shop=libshop.rmeta"), status, &[error]);
    }
}

#[test]
fn the_projects_own_files_choose_the_compiler_and_the_temporary_folders_do_not() {
    let text = r#"#[boundary("helper::one")] fn main() -> u8 req true ens result == 1 fx pure;"#;
    let sandbox = Sandbox::with(&[
        ("project/a.th", text),
        ("project/forge.toml", "version = 1\nname = \"a\"\nbuild.crates.helper.path = \"helper\""),
        ("project/helper/Cargo.toml", "[package]\nname = \"helper\"\nedition = \"2024\""),
        ("project/helper/src/lib.rs", "pub fn one() -> u8 { env!(\"CHOSEN\").parse().unwrap() }"),
        ("project/.cargo/config.toml", "env.CHOSEN = \"1\""),
        ("tmp/.cargo/config.toml", "build.rustc-wrapper = \"false\""),
        ("tmp/rust-toolchain.toml", "toolchain.path = \"/nowhere\""),
    ]);
    let forge = |line| finish(sandbox.command(line).env("TMPDIR", sandbox.path("tmp")).env_remove("RUSTUP_TOOLCHAIN"));
    assert_says(&forge("build project"), 0, &[]);
    assert_eq!(sandbox.execute("main", &[]).stdout, "1\n");
    assert_says(&forge("doctor"), 0, &["✓ rustc"]);
}

#[test]
fn the_workspace_builds_what_was_typed() {
    let mended =
        MIDPOINT.replace("(a + b) / 2", "a + (b - a) / 2").replace("a <= result &&", "result == (a + b) / 2 &&");
    let sandbox = Sandbox::with(&[("typed", &format!("{MIDPOINT}:build mid early\n{mended}:build mid late\n"))]);
    let ran = finish(sandbox.command("repl").stdin(fs::File::open(sandbox.path("typed")).unwrap()));
    assert!(ran.stdout.contains("because `mid` is refuted") && ran.stdout.contains("built late"), "{}", ran.stdout);
    assert!(!sandbox.path("early").exists());
    assert_eq!(sandbox.execute("late", &["1", "4294967295"]).stdout, "2147483648\n");
}
