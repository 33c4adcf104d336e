//! Tasks, channels, resources and declared effects, run for real: by the interpreter, and built.

use std::process::Command;

use crate::sandbox::{Ran, Sandbox, finish};

const PROGRAM: &str = r#"
resource ledger priority: 1 mode: exclusive;
effect Door states: [Shut, Open]; initial: Shut; transition open: Shut -> Open; transition shut: Open -> Shut;

// Neither side can get on unless the other runs beside it.
atom rally(turns: i64) -> i64
    effects: [Chan];
    body: {
        let (there, back) = (chan<i64>(), chan<i64>());
        let echo = task { loop { send(back, recv(there) % 1000 + 2) } };
        let ball = 0;
        for turn in 0..turns { send(there, ball); ball = recv(back) };
        ball
    };

atom spin() -> i64 effects: [diverge]; body: { let n = 0; loop { n = n % 1000000007 + 1 } };

// The loser holds the resource when it is stopped, so it must give it up.
atom race() -> i64
    effects: [Chan];
    body: {
        let held = chan<bool>();
        let won = task_group:any { task { acquire ledger { send(held, true); spin() } }; task { recv(held); 7 } };
        acquire ledger { won }
    };

atom stays() -> i64 effects: [diverge]; body: { while true { }; 0 };
atom counts(from: i64) -> i64 effects: [diverge]; body: { let n = 0; loop { n = n % 1000000007 + 1 } };
trait Turn { fn turn(x: Self) -> i64 effects: [diverge]; }
impl Turn for i64 { atom turn(x: i64) -> i64 effects: [diverge]; body: { let n = 0; loop { n = n % 1000000007 + 1 } }; }

// A task is stopped in a loop that it reached through a function value or a trait, and in one that idles.
atom stops<T: Turn>(x: T, f: atom_ref(i64) -> i64 with diverge, way: i64) -> i64
    effects: [Chan];
    body: {
        let held = chan<bool>();
        let busy = task { acquire ledger { send(held, true); if way == 0 { f(0) } else if way == 1 { turn(x) } else { stays() } } };
        recv(held);
        rally(100);
        cancel busy;
        acquire ledger { way }
    };

// Each holder sends twice, and nothing may come between.
atom excludes() -> bool
    effects: [Chan];
    body: {
        let line = chan<i64>();
        for i in 0..20 { task { acquire ledger { send(line, i); for wait in 0..200 { }; send(line, i) } } };
        let is_paired = true;
        for i in 0..20 { if recv(line) != recv(line) { is_paired = false } };
        is_paired
    };

atom copies(ref words: [Str]) -> ([Str], [Str])
    body: {
        let own = words;
        let longer = task { own.push("task"); own };
        own.push("parent");
        (await longer, own)
    };

atom fills(line: chan<i64>) effects: [Chan]; body: { task { for i in 0..3 { send(line, i) } }; 0 };

atom opens() effects: [Door]; body: perform Door.open("wide", 2);

trusted atom broken(n) ensures: result > 0; body: n;

atom main(mode: i64) -> (i64, i64, bool, ([Str], [Str]), i64, bool)
    effects: [Chan, Door];
    body: {
        let line = chan<i64>();
        if mode == 1 { recv(line) };
        if mode == 2 { task { broken(0) }; spin() };
        if mode == 3 { let idle = task { stays() }; await idle };
        for way in 0..3 { stops(way, counts, way) };
        let idle = task_group:all { task { spin() }; task { recv(chan<i64>()) } };
        cancel idle;
        fills(line);
        send(line, 9);
        for skipped in 0..3 { recv(line) };
        opens();
        (rally(100), race(), excludes(), copies(["a"]), recv(line), Door is Open)
    };
"#;

fn behaves(run: impl Fn(&str) -> Ran) {
    let ran = run("0");
    assert_eq!(ran.stdout, "(200, 7, true, ([\"a\", \"task\"], [\"a\", \"parent\"]), 9, true)\n", "{}", ran.stderr);
    assert_eq!(ran.stderr, "Door.open(\"wide\", 2)\n");
    for (mode, reason) in [("1", "every task is waiting"), ("2", "a check failed: result > 0")] {
        let ran = run(mode);
        assert!(ran.status == 1 && ran.stderr.contains(reason), "{}: {}", ran.status, ran.stderr);
    }
}

#[test]
fn the_interpreter_runs_tasks_side_by_side() {
    let sandbox = Sandbox::with(&[("a.mm", PROGRAM)]);
    behaves(|mode| sandbox.forge(&format!("run a.mm --entry main {mode}")));
    assert!(sandbox.forge("run a.mm --entry main 3").stderr.contains("every task is waiting"));
}

#[test]
fn a_built_program_runs_tasks_side_by_side_in_its_sandbox() {
    let manifest = "version = 1\nname = \"a\"\nbuild.stand-ins = [\"Door\"]";
    let sandbox = Sandbox::with(&[("a.mm", PROGRAM), ("forge.toml", manifest)]);
    let built = sandbox.forge("build a.mm --entry main --battery off");
    assert_eq!(built.status, 0, "{}{}", built.stdout, built.stderr);
    behaves(|mode| finish(Command::new(sandbox.path("main")).arg(mode)));
}

#[test]
fn no_task_is_stopped_while_another_may_wait_for_it_and_none_is_one_too_many() {
    let text = "
atom slow(n: i64) requires: 0 <= n < 10;
  body: { let s = 0; for i in 0..30000 invariant: 0 <= s < 1000 { s = (s * 7 + n) % 1000 }; s };

atom relays(line: chan<i64>) effects: [Chan];
  body: {
    let first = task { slow(0) + 1 };
    let second = task { await first };
    task { send(line, await second) };
    cancel first;
    0
  };

atom depth(n: i64) -> i64 requires: 0 <= n <= 100000; ensures: result == n; decreases: n;
  body: if n == 0 { 0 } else { let below = task { depth(n - 1) }; await below + 1 };

atom main(n: i64) -> (i64, i64) requires: 0 <= n <= 100000; effects: [Chan];
  body: { let line = chan<i64>(); relays(line); (recv(line), depth(n)) };";
    let sandbox = Sandbox::with(&[("a.mm", text)]);
    sandbox.build("a.mm --battery off --overflow trap");
    for ran in [sandbox.forge("run a.mm 6000"), sandbox.execute("main", &["6000"])] {
        assert_eq!((&*ran.stdout, &*ran.stderr), ("(1, 6000)\n", ""));
    }
}

#[test]
fn an_unnamed_task_gets_the_value_of_a_named_one_that_goes_out_of_scope() {
    let text = "effect Log;
        atom slow() body: { let s = 0; for i in 0..30000 { s = (s * 7) % 1000 }; s };
        atom main() effects: [Log]; body: { let t = task { slow() }; task { perform Log.save(await t) }; 0 };";
    assert_eq!(Sandbox::with(&[("a.mm", text)]).forge("run a.mm").stderr, "Log.save(0)\n");
}

#[test]
fn a_built_program_calls_the_handler_of_an_operation() {
    let program = "effect Dice; atom main() -> u8 effects: [Dice]; body: { perform Dice.shake; perform Dice.roll(3) };";
    let manifest = "version = 1\nname = \"dice\"\n[build.modules]\ndice = \"dice.rs\"\n[build.handlers]\n\"Dice.roll\" = \"dice::roll\"\n";
    let module = "pub fn roll(sides: i64) -> u8 { sides as u8 * 2 }";
    let sandbox = Sandbox::with(&[("a.mm", program), ("forge.toml", manifest), ("dice.rs", module)]);
    let refused = sandbox.forge("build a.mm");
    assert!(refused.status == 1 && refused.stderr.contains("`Dice.shake` has no handler"), "{}", refused.stderr);
    sandbox.write("forge.toml", format!("{manifest}[build]\nstand-ins = [\"Dice.shake\"]"));
    sandbox.build("a.mm");
    let ran = finish(&mut Command::new(sandbox.path("main")));
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("6\n", "Dice.shake()\n"));
}

#[test]
fn an_entry_finds_each_effect_in_its_initial_state() {
    let sandbox = Sandbox::with(&[("a.mm", include_str!("../../examples/file_protocol.mm"))]);
    let ran = sandbox.forge(r#"run a.mm --entry write_lines "/var/log/a" []"#);
    assert!(ran.status == 2 && ran.stderr.contains("needs `File` to be Open"), "{}", ran.stderr);
    let ran = sandbox.forge(r#"run a.mm --entry append_log "a" ["b"]"#);
    assert_eq!(
        ran.stderr,
        "File.open(\"/var/log/a\")\nFile.write(\"/var/log/a\", \"b\")\nFile.close(\"/var/log/a\")\n"
    );
}
