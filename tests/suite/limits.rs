//! Input past a stated limit is refused by the real binary, with the limit's name and under a cap on its memory.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;

use crate::sandbox::{MIDPOINT, Ran, Sandbox, finish};

/// The threads' stacks count too, though little of them is used.
const MEMORY_CAP: u64 = 1 << 30;
const MIB: usize = 1 << 20;

fn capped(sandbox: &Sandbox, line: &str, input: &str) -> Ran {
    let mut command = sandbox.command(line);
    let cap = libc::rlimit { rlim_cur: MEMORY_CAP, rlim_max: MEMORY_CAP };
    // SAFETY: the call is safe between `fork` and `exec`.
    unsafe { command.pre_exec(move || Ok(_ = libc::setrlimit(libc::RLIMIT_DATA, &cap))) };
    finish(command.stdin(File::open(sandbox.path(input)).unwrap()))
}

#[track_caller]
fn assert_refused(ran: &Ran, status: i32, words: &str) {
    let said = format!("{}{}", ran.stdout, ran.stderr);
    assert!(ran.status == status && said.contains(words), "{}: {said:.1000}", ran.status);
}

#[test]
fn an_endless_file_is_refused_wherever_one_is_read() {
    let sandbox = Sandbox::with(&[("a.th", MIDPOINT), ("import.th", "import \"zero\";"), ("inner/a.th", "")]);
    for name in ["zero.th", "inner/forge.toml", "forge-reviews.json"] {
        symlink("/dev/zero", sandbox.path(name)).unwrap();
    }
    for (line, status, words) in [
        ("check zero.th", 2, "8 MiB"),
        ("check import.th", 1, "8 MiB"),
        ("check inner", 2, "8 MiB"),
        ("replay zero.th", 2, "8 MiB"),
        ("run a.th --entry mid 1 @zero.th", 2, "8 MiB"),
        ("fmt --stdin a.th", 2, "8 MiB"),
        ("value a.th u8", 2, "8 MiB"),
        ("repl", 2, "8 MiB"),
        ("audit --verify zero.th", 2, "is not a certificate"),
        ("review a.th", 2, "cannot read"),
    ] {
        assert_refused(&capped(&sandbox, line, "zero.th"), status, words);
    }
}

#[test]
fn a_source_past_a_limit_is_refused() {
    for (text, line, status, words) in [
        (format!("fn f() {{ {}", "(".repeat(MIB)), "check", 1, "512 levels"),
        ("fn\n".repeat(MIB / 4), "check", 1, "more than 1000 syntax errors"),
        (format!("fn f() {{{}", "\n".repeat(MIB)), "repl", 2, "5000 lines"),
    ] {
        let ran = capped(&Sandbox::with(&[("a.th", &text)]), line, "a.th");
        assert_refused(&ran, status, words);
        assert!(ran.stdout.len() < 1000, "{:.2000}", ran.stdout);
    }
}

#[test]
fn a_deep_spec_function_is_computed_through_a_deep_recursion() {
    let sum = " + 1".repeat(100);
    let text = format!(
        "spec fn s(n: u64) -> u64 dec n {{ if n == 0 {{ 0 }} else {{ s(n - 1){sum} }} }}
         fn f() -> u64 req true ens result == s(1900) fx pure {{ 190000 }}"
    );
    assert_eq!(Sandbox::with(&[("a.th", &text)]).check("--battery off")["ok"], true);
}

#[test]
fn a_flood_of_errors_is_cut_short_on_a_terminal_and_whole_in_json() {
    let text: String = (0..1500).map(|n| format!("const LIMIT_{n}: u8 = LIMIT_{n}_; ")).collect();
    let sandbox = Sandbox::with(&[("a.th", &format!("/* {} */ {text}", "é".repeat(5000)))]);
    let shown = sandbox.forge("check").stdout;
    assert!(shown.matches("error[name]").count() == 100 && shown.contains("and 1400 more"), "{shown:.2000}");
    let report = sandbox.check("");
    let (first, last) = (&report["diagnostics"][0], &report["diagnostics"][1499]);
    assert_eq!((first["help"].as_str(), last["help"].as_str()), (Some("did you mean `LIMIT_0`?"), None));
    assert_eq!(last["column"], 5008 + text.rfind("LIMIT").unwrap());
}

#[test]
fn a_message_past_a_limit_is_refused_and_the_next_is_answered() {
    let next = r#"{"jsonrpc": "2.0", "id": "next", "method": "ping"}"#;
    let text = format!(r#"{{"jsonrpc": "2.0", "id": 1, "method": "\"{}\\"}}"#, ",".repeat(MIB));
    for (message, words) in [
        ("x".repeat(17 * MIB), "at most 16 MiB"),
        (format!(r#"["\\", {}0]"#, "0,".repeat(7 * MIB)), "at most 200000 values"),
        ("[".repeat(1000), "recursion limit"),
        // What is inside a string is no value.
        (text, r#""id":1"#),
    ] {
        let framed = |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len());
        let sandbox =
            Sandbox::with(&[("lines", &format!("{message}\n{next}")), ("frames", &(framed(&message) + &framed(next)))]);
        for (server, input, status) in [("serve", "lines", 0), ("lsp", "frames", 1)] {
            let ran = capped(&sandbox, server, input);
            assert_refused(&ran, status, words);
            assert_refused(&ran, status, r#""id":"next""#);
        }
    }
}
