//! `forge run`: arguments, checks at run time, and real effects.

use std::fs::File;

use crate::sandbox::{MIDPOINT, Sandbox, TRUSTING, finish};

const DATA: &str = "\
struct Dial { at: u8 } inv at < 10
fn pick(xs: &[i32], i: usize, by: i32) -> (i32, i32) req i < xs.len() ens result.1 == by fx pure { (xs[i], by) }
fn turn(d: Dial) -> u8 req true ens result < 10 fx pure { d.at }
fn clear(xs: &mut [u8]) req xs.len() > 0 ens xs[0] == 0 fx pure { xs[0] = 0; }
";

#[test]
fn literals_go_in_and_a_literal_comes_out() {
    let sandbox = Sandbox::with(&[("a.th", DATA)]);
    assert_eq!(sandbox.forge("run a.th --entry pick [4,-5] 1 -2").stdout, "(-5, -2)\n");
    assert_eq!(sandbox.forge("run a.th --entry turn Dial{at:7}").stdout, "7\n");
    assert_eq!(sandbox.forge("run a.th --entry clear [3,4]").stdout, "[0, 4]\n");
}

#[test]
fn what_stops_a_run_is_named() {
    let sandbox = Sandbox::with(&[("a.th", DATA), ("mid.th", MIDPOINT)]);
    let cases = [
        ("a.th --entry pick [4] 1 0", 1, "i < xs.len()"),
        ("mid.th --entry mid 4294967295 4294967295", 1, "8589934590"),
        ("a.th --entry pick [4]", 2, "takes 3 arguments"),
        ("a.th --entry pick true 0 0", 2, "<argument 1>"),
        ("a.th --entry clear [256]", 2, "<argument 1>"),
        ("a.th --entry turn Dial{at:10}", 2, "at < 10"),
        ("a.th --entry pock", 2, "did you mean `pick`"),
        ("gone.th --entry f", 2, "cannot read"),
    ];
    for (arguments, status, message) in cases {
        let ran = sandbox.forge(&format!("run {arguments}"));
        assert!(
            ran.status == status && ran.stdout.is_empty() && ran.stderr.contains(message),
            "{arguments}: {}",
            ran.stderr
        );
    }
}

#[test]
fn boundaries_are_performed_and_their_results_checked() {
    let sandbox = Sandbox::with(&[("a.th", TRUSTING)]);
    let now = || std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let (before, stamp) = (now(), sandbox.forge("run a.th --entry stamp").stdout.trim().parse().unwrap());
    assert!((before..=now()).contains(&stamp));
    assert_eq!(sandbox.forge("run a.th --entry half 9").stdout, "4\n");
    sandbox.edit("a.th", "ens result > 0 fx time;", "ens result == 5 fx time;");
    let ran = sandbox.forge("run a.th --entry stamp");
    assert!(ran.status == 1 && ran.stderr.contains("result == 5"), "{}", ran.stderr);
    sandbox.edit("a.th", "os::now", "os::never");
    assert!(sandbox.forge("run a.th --entry stamp").stderr.contains("does not provide `os::never`"));
}

#[test]
fn the_doors_of_marked_data_are_performed() {
    let text = r#"atom main() -> (i64, Str, Authorized<bool>)
        body: { let s: Secret<i64> = 5; let t: Tainted<Str> = "a"; (declassify(s + 1), parameterize(t), authorize(true)) };
        #[boundary("marks::declassify")] fn odd(n: u8) -> u8 req true ens true fx pure;"#;
    let sandbox = Sandbox::with(&[("a.mm", text)]);
    assert_eq!(sandbox.forge("run a.mm").stdout, "(6, \"a\", Authorized { value: true })\n");
    assert!(sandbox.forge("run a.mm --entry odd 1").stderr.contains("does not provide"));
}

#[test]
fn a_program_reads_and_writes_for_real_but_not_while_it_is_verified() {
    let source = r#"
        #[boundary("os::read_key_raw")] fn key() -> u64 req true ens result < 134217728 fx read(input);
        #[boundary("os::write_frame")] fn show(s: String) -> u64 req true ens result <= 1 fx write(output);
        #[boundary("os::write_file")] fn keep(s: String) -> u64 req true ens result <= 1 fx write(output);
        fn main() -> u64 req true ens result < 134217728 fx read(input), write(output), alloc {
          let shown = show("key: ");
          let kept = keep("saved");
          key()
        }"#;
    let sandbox = Sandbox::with(&[("a.th", source), ("keys", "\x1b[A")]);
    let forge = |line| {
        let keys = File::open(sandbox.path("keys")).unwrap();
        finish(sandbox.command(line).stdin(keys).env("THERMITE_EDITOR_FILE", sandbox.path("buffer")))
    };
    assert!(forge("check --battery warn").status == 0 && !sandbox.path("buffer").exists());
    assert_eq!(forge("run a.th").stdout, format!("key: {}\n", 27 + (91 << 9) + (65 << 18)));
    assert_eq!(sandbox.read("buffer"), "saved");
    let keys = File::open(sandbox.path("keys")).unwrap();
    finish(
        sandbox.command("run a.th").stdin(keys).env_remove("THERMITE_EDITOR_FILE").env("TMPDIR", sandbox.path("no")),
    );
    assert_eq!(sandbox.read("thermite_editor.txt"), "saved");
}

#[test]
fn the_annotations_of_slag_are_checked() {
    let source = r#"
#[slag(reason = "r", owner = "o", review = "v")]
fn risky(x: u8) -> u8 req true ens true fx pure {
  assert x != 1;
  let mut i: u8 = 0;
  while i < 3 inv i == 0 || x != 2 dec 3 - i { i = i + 1; }
  let running = task { assert x != 3; 0 };
  await running;
  apply(|y| { assert x != 4; y })
}
fn apply(f: atom_ref(u8) -> u8) -> u8 req true ens true fx pure { f(7) }
fn main(x: u8) -> u8 req true ens true fx pure { risky(x) }"#;
    let sandbox = Sandbox::with(&[("a.th", source)]);
    let ran = sandbox.forge("run a.th 0");
    assert_eq!(ran.stdout, "7\n", "{}", ran.stderr);
    for x in 1..=4 {
        let ran = sandbox.forge(&format!("run a.th {x}"));
        assert!(ran.status == 1 && ran.stderr.contains(&format!("x != {x}")), "{x}: {}", ran.stderr);
    }
}
