//! Forge replaces only what it wrote or was told to edit, as it last read it.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use forge::session::Replacing;

use crate::sandbox::{CHAIN, Sandbox, finish};

const NOTES: &str = "Notes that exist nowhere else.\n";

/// Each command, and the file that it writes.
const OUTPUTS: [(&str, &str); 13] = [
    ("check a.th --report out", "out"),
    ("audit a.th --out out", "out"),
    ("export smt2 a.th -o out", "out"),
    ("export verus a.th -o out", "out"),
    ("export schema a.th -o out", "out"),
    ("bug-report a.th -o out", "out"),
    ("doc a.th -o out", "out/index.html"),
    ("man -o out", "out/forge-check.1"),
    ("repl a.th --record out", "out"),
    ("build a.th --entry apart", "apart"),
    ("build a.th --entry apart --emit llvm-ir --out out", "out"),
    ("build a.th --entry apart --emit rust --out out", "out.cert.json"),
    ("build a.th --emit lib --out out", "out/Cargo.toml"),
];

#[test]
fn an_output_replaces_its_own_kind_and_anything_else_only_by_force() {
    for (line, file) in OUTPUTS {
        let sandbox = Sandbox::with(&[("a.th", CHAIN), (file, NOTES)]);
        let ran = sandbox.forge(line);
        assert_eq!((ran.status, &*sandbox.read(file)), (2, NOTES), "{line}");
        assert!(ran.stderr.contains("--force"), "{line}: {}", ran.stderr);
        assert_eq!(sandbox.forge(&format!("{line} --force")).status, 0, "{line}");
        assert_ne!(fs::read(sandbox.path(file)).unwrap(), NOTES.as_bytes(), "{line}");
        sandbox.edit("a.th", "x > 0", "x > 1");
        let ran = sandbox.forge(line);
        assert_eq!(ran.status, 0, "{line}: {}", ran.stderr);
    }
}

#[test]
fn an_output_to_which_someone_has_added_is_kept() {
    let own_kinds = ["check", "audit", "bug-report"];
    let editable = OUTPUTS.into_iter().filter(|(line, _)| !own_kinds.iter().any(|kind| line.starts_with(kind)));
    let more =
        [("build a.th --emit lib --out out", "out/src/lib.rs"), ("build a.th --entry apart --emit rust", "apart.rs")];
    for (line, file) in editable.chain(more) {
        let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
        assert_eq!(sandbox.forge(line).status, 0);
        let annotated = [&fs::read(sandbox.path(file)).unwrap()[..], b"# Mine.\n"].concat();
        sandbox.write(file, &annotated);
        assert_eq!(sandbox.forge(line).status, 2, "{line}");
        assert!(fs::read(sandbox.path(file)).unwrap() == annotated, "{line}");
    }
}

#[test]
fn a_product_is_known_by_its_stamp_or_its_certificate_and_not_by_what_it_contains() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN), ("backup.tar", "notes\0forge_program\0")]);
    let line = "build a.th --entry apart --emit rust -o";
    assert_eq!(sandbox.forge(&format!("{line} backup.tar")).status, 2);
    assert_eq!(sandbox.forge(&format!("{line} out")).status, 0);
    fs::remove_file(sandbox.path("out.cert.json")).unwrap();
    sandbox.edit("a.th", "x > 0", "x > 1");
    let stamped = sandbox.forge(&format!("{line} out --json")).json()["artifact"]["hash"].take();
    // The first release wrote no stamp.
    sandbox.write("out", "unstamped");
    sandbox.edit("out.cert.json", stamped.as_str().unwrap(), &blake3::hash(b"unstamped").to_string());
    assert_eq!(sandbox.forge(&format!("{line} out")).status, 0);
}

#[test]
fn a_dash_is_standard_output() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
    assert_eq!(sandbox.forge("check --report -").json()["ok"], true);
    assert_eq!(sandbox.forge("audit --out -").json()["level"], "L3");
    assert!(sandbox.forge("export smt2 -o -").stdout.contains("(check-sat)"));
    assert!(sandbox.forge("doc -o -").stdout.contains("</html>"));
    assert!(sandbox.forge("build --entry top --emit rust --out -").stdout.contains("fn main"));
    assert!(!sandbox.path("-").exists());
}

#[test]
fn a_file_that_changed_after_it_was_read_is_left_alone() {
    let sandbox = Sandbox::with(&[("a.th", NOTES)]);
    let refusal = forge::host::write(&sandbox.path("a.th"), b"new", Replacing::Text("as it was read")).unwrap_err();
    assert_eq!((refusal.kind(), &*sandbox.read("a.th")), (ErrorKind::AlreadyExists, NOTES));
}

#[test]
fn a_transcript_that_is_saved_during_its_update_keeps_the_change() {
    let sandbox = Sandbox::with(&[("talk", "forge> :load slow.th\n")]);
    assert_eq!(finish(std::process::Command::new("mkfifo").arg(sandbox.path("slow.th"))).status, 0);
    let mut forge = sandbox.command("replay --update talk");
    let forge = forge.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // This returns once the replay, which has read the transcript by then, opens the pipe.
    let mut pipe = File::options().write(true).open(sandbox.path("slow.th")).unwrap();
    sandbox.write("talk", "# Mine.\n");
    fs::remove_file(sandbox.path("slow.th")).unwrap();
    pipe.write_all(CHAIN.as_bytes()).unwrap();
    drop(pipe);
    assert_eq!((forge.wait_with_output().unwrap().status.code(), &*sandbox.read("talk")), (Some(2), "# Mine.\n"));
}

#[test]
fn verdicts_that_are_given_at_once_are_all_recorded() {
    let source: String = (0..8).map(|n| format!("atom f{n}() ensures: result == {n}; body: {n};\n")).collect();
    let sandbox = Sandbox::with(&[("a.mm", &source)]);
    let start = |n| sandbox.command(&format!("review --accept f{n}")).stdout(Stdio::null()).spawn().unwrap();
    for mut forge in Vec::from_iter((0..8).map(start)) {
        assert!(forge.wait().unwrap().success());
    }
    assert_eq!(sandbox.forge("review --require-all").status, 0);
}

#[test]
fn formatting_keeps_a_file_s_owner_and_its_other_names() {
    let untidy = "const   ONE: u8 = 1;\n";
    let sandbox = Sandbox::with(&[("a.th", untidy), ("b.th", untidy)]);
    fs::hard_link(sandbox.path("a.th"), sandbox.path("twin")).unwrap();
    // Only root can give a file away.
    let _ = std::os::unix::fs::chown(sandbox.path("b.th"), Some(4321), Some(4321));
    let owner = || fs::metadata(sandbox.path("b.th")).map(|about| (about.uid(), about.gid())).unwrap();
    let before = owner();
    assert_eq!(sandbox.forge("fmt").status, 0);
    assert_eq!(["twin", "b.th"].map(|name| sandbox.read(name)), ["const ONE: u8 = 1;\n"; 2]);
    assert_eq!(owner(), before);
}
