//! Kills, full disks, read-only folders and crowds, with the real binary. Nothing is lost, and no verdict is wrong.
#![cfg(target_os = "linux")]

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::cache::without_cached;
use crate::pty::children;
use crate::sandbox::{CHAIN, MIDPOINT, Ran, Sandbox, finish, item};

const MENDED: &str = "fn mid(a: u32, b: u32) -> u32 req a <= b ens a <= result && result <= b fx pure { a }";
const REPAIR: &str = "repair a.th --no-cache --battery off --time 600 --write";

/// `a.th` is wrong, and `b.th` is right.
fn project() -> Sandbox {
    Sandbox::with(&[("a.th", MIDPOINT), ("b.th", CHAIN), (".entries", &format!("{MENDED}\n:save\n:show mid\n"))])
}

fn saving(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.command("repl a.th --no-cache --battery off");
    command.stdin(File::open(sandbox.path(".entries")).unwrap());
    command
}

fn verdicts(ran: Ran) -> (i32, Value) {
    (ran.status, without_cached(ran.json()))
}

fn true_verdicts(sandbox: &Sandbox) -> (i32, Value) {
    verdicts(sandbox.forge("check --json --no-cache"))
}

#[derive(Clone, Copy)]
enum WhenFull {
    WriteFails,
    /// Inside the write and with no handler run, which a signal from outside could not be timed to do.
    Killed,
}

/// No file can grow past `bytes`.
fn cramped(mut command: Command, bytes: u64, when_full: WhenFull) -> Command {
    let action = match when_full {
        WhenFull::WriteFails => libc::SIG_IGN,
        WhenFull::Killed => libc::SIG_DFL,
    };
    // SAFETY: these calls are safe between `fork` and `exec`.
    unsafe {
        command.pre_exec(move || {
            libc::signal(libc::SIGXFSZ, action);
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes });
            Ok(())
        })
    };
    command
}

fn kill_in_a_write(command: Command, bytes: u64) {
    let ended = cramped(command, bytes, WhenFull::Killed).output().unwrap();
    assert_eq!(ended.status.signal(), Some(libc::SIGXFSZ), "{ended:?}");
}

/// `kill -9`, as soon as `is_writing`.
fn kill_when(mut command: Command, is_writing: impl Fn() -> bool) {
    let mut forge = command.stdout(Stdio::null()).spawn().unwrap();
    while !is_writing() && forge.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(50));
    }
    forge.kill().and_then(|()| forge.wait()).unwrap();
}

fn files(sandbox: &Sandbox, folder: &str) -> usize {
    walkdir::WalkDir::new(sandbox.path(folder)).into_iter().flatten().filter(|each| each.file_type().is_file()).count()
}

#[test]
fn a_kill_in_a_cache_write_changes_no_later_verdict() {
    let expected = true_verdicts(&project());
    for bytes in [0, 20, 60] {
        let sandbox = project();
        kill_in_a_write(sandbox.command("check"), bytes);
        kill_when(sandbox.command("check"), || files(&sandbox, ".cache") as u64 > 2 + bytes / 10);
        assert_eq!(verdicts(sandbox.forge("check --json")), expected);
        assert_eq!(sandbox.check("")["stats"]["cached_items"], 6);
    }
}

#[test]
fn a_kill_in_a_save_a_repair_or_a_format_leaves_the_old_text_or_the_new() {
    let writers: [fn(&Sandbox) -> Command; 3] =
        [saving, |sandbox| sandbox.command(REPAIR), |sandbox| sandbox.command("fmt a.th")];
    let old = MIDPOINT.replace("  req", "req");
    for writer in writers {
        let sandbox = project();
        sandbox.write("a.th", &old);
        kill_in_a_write(writer(&sandbox), 30);
        assert_eq!(sandbox.read("a.th"), old);
        // What the killed one left behind is no source, and is in nobody's way.
        assert_eq!(sandbox.check("--no-cache --battery off")["items"].as_array().unwrap().len(), 6);
        assert_eq!(finish(&mut writer(&sandbox)).status, 0);
        let new = sandbox.read("a.th");
        assert_ne!(new, old);

        sandbox.write("a.th", &old);
        let before = files(&sandbox, "");
        kill_when(writer(&sandbox), || files(&sandbox, "") > before || sandbox.read("a.th") != old);
        assert!([&old, &new].contains(&&sandbox.read("a.th")));
    }
}

/// Verdicts are as ever, and each write fails with its reason, leaving the file and the unsaved definition.
fn cannot_write(sandbox: &Sandbox, hinder: impl Fn(Command) -> Command, reason: &str) {
    let (expected, before) = (true_verdicts(sandbox), files(sandbox, ""));
    assert_eq!(verdicts(finish(&mut hinder(sandbox.command("check --json")))), expected);
    let is_refused = |ran: &Ran, file: &str| {
        let said = format!("{}{}", ran.stdout, ran.stderr).to_lowercase();
        assert!(said.contains(&format!("cannot write `{file}`: {reason}")), "{said}");
    };
    for (line, file) in [
        (REPAIR, "a.th"),
        ("fmt b.th", "b.th"),
        ("check b.th --report report.json", "report.json"),
        ("audit b.th --out audit.json", "audit.json"),
        ("build b.th --entry top --emit rust", "top.rs"),
    ] {
        let ran = finish(&mut hinder(sandbox.command(line)));
        is_refused(&ran, file);
        assert_eq!(ran.status, 2, "{line}");
    }
    let saved = finish(&mut hinder(saving(sandbox)));
    is_refused(&saved, "a.th");
    assert!(saved.stdout.split_once(":show mid").unwrap().1.contains("{ a }"), "{}", saved.stdout);
    assert_eq!((&*sandbox.read("a.th"), &*sandbox.read("b.th"), files(sandbox, "")), (MIDPOINT, CHAIN, before));
}

#[test]
fn a_full_disk_loses_nothing() {
    cannot_write(&project(), |command| cramped(command, 30, WhenFull::WriteFails), "file too large");
}

#[test]
fn a_verdict_that_cannot_be_printed_is_no_success() {
    let ran = finish(project().command("check b.th").stdout(File::create("/dev/full").unwrap()));
    assert!(ran.status == 2 && ran.stderr.contains("standard output"), "{}", ran.stderr);
}

#[test]
fn a_read_only_project_is_verified_and_left_alone() {
    let without_privilege = |mut command: Command| {
        // SAFETY: the call is safe between `fork` and `exec`. It makes root heed permissions, and fails for others.
        unsafe { command.pre_exec(|| Ok(_ = libc::prctl(libc::PR_SET_SECUREBITS, libc::SECBIT_NOROOT as u64))) };
        command
    };
    let sandbox = project();
    let allow = |mode| fs::set_permissions(sandbox.path(""), Permissions::from_mode(mode)).unwrap();
    allow(0o555);
    cannot_write(&sandbox, without_privilege, "permission denied");
    allow(0o755);
}

#[test]
fn a_killed_solver_earns_no_level_and_is_not_remembered() {
    // Under this budget the solver outlasts the test, unless it is killed.
    let hard = "fn differ(p: u64, q: u64, r: u64) -> bool
      req 0 < p && p < 9000 && 0 < q && q < 9000 && 0 < r && r < 9000 ens result fx pure
      { p * p * p * p + q * q * q * q != r * r * r * r }
      fn caller() -> bool req true ens result fx pure { differ(1, 2, 3) }";
    let sandbox = Sandbox::with(&[("a.th", hard), ("b.th", CHAIN)]);
    for _ in 0..2 {
        let mut command = sandbox.command("check --json --battery off --budget 3600");
        let mut forge = command.stdout(File::create(sandbox.path("report")).unwrap()).spawn().unwrap();
        while forge.try_wait().unwrap().is_none() {
            // SAFETY: these are the solvers of this test's own child.
            children(&forge).into_iter().for_each(|solver| _ = unsafe { libc::kill(solver, libc::SIGKILL) });
            std::thread::sleep(Duration::from_millis(20));
        }
        let report: Value = serde_json::from_str(&sandbox.read("report")).unwrap();
        let said = |name| json!([item(&report, name)["status"], item(&report, name)["level"]]);
        assert_eq!(
            [said("differ"), said("caller"), said("top")],
            [json!(["open", null]), json!(["proved", null]), json!(["proved", "L3"])]
        );
        assert_eq!((&report["ok"], &item(&report, "differ")["cached"]), (&json!(false), &json!(false)));
        assert_eq!(report["diagnostics"][0]["code"], "solver");
    }
}

#[test]
fn eight_forges_share_a_cache_while_a_ninth_is_killed() {
    // The two versions have the same names, some of the same keys, and other verdicts.
    let versions = [project(), project()];
    versions[1].edit("b.th", "{ x + 1 }", "{ x + 2 }");
    let expected = versions.each_ref().map(true_verdicts);
    assert_ne!(expected[0], expected[1]);
    let command = |number: usize| {
        let mut command = versions[number % 2].command("check --json");
        command.env("FORGE_CACHE_DIR", versions[0].path(".cache")).stdout(Stdio::piped());
        command
    };
    let forges: Vec<Child> = (0..8).map(|number| command(number).spawn().unwrap()).collect();
    kill_when(command(8), || files(&versions[0], ".cache") > 0);
    for (number, forge) in forges.into_iter().enumerate() {
        assert_eq!(verdicts(forge.wait_with_output().unwrap().into()), expected[number % 2]);
    }
    for (number, expected) in expected.into_iter().enumerate() {
        let warm = finish(&mut command(number));
        assert_eq!(warm.json()["stats"]["cached_items"], 6);
        assert_eq!(verdicts(warm), expected);
    }
}
