//! `--record` and `forge replay`, and the transcripts in the documentation.

use std::fs::{self, File};
use std::path::Path;

use crate::pty::Terminal;
use crate::sandbox::{MIDPOINT, Sandbox, finish};

const ONE: &str = "atom one() ensures: result == 1; body: 1;\n";

fn with_input(sandbox: &Sandbox, line: &str, input: &str) -> String {
    sandbox.write("script", input);
    finish(sandbox.command(line).stdin(File::open(sandbox.path("script")).unwrap())).stdout
}

#[test]
fn the_transcripts_in_the_documentation_replay_without_a_difference() {
    let (root, sandbox) = (Path::new(env!("CARGO_MANIFEST_DIR")), Sandbox::with(&[]));
    let pages =
        fs::read_dir(root.join("docs")).unwrap().map(|page| page.unwrap().path()).chain([root.join("README.md")]);
    let pages: Vec<_> =
        pages.filter(|page| fs::read_to_string(page).is_ok_and(|text| text.contains("\n```transcript\n"))).collect();
    assert!(!pages.is_empty());
    insta::allow_duplicates! {
        for page in pages {
            let ran = finish(sandbox.command("replay").current_dir(root).arg(&page));
            insta::assert_snapshot!((ran.stdout + &ran.stderr).replace(page.to_str().unwrap(), "PAGE"), @"PAGE: no difference");
        }
    }
}

#[test]
fn a_difference_is_shown_and_then_accepted() {
    for file in ["t.txt", "t.md"] {
        let sandbox = Sandbox::with(&[("a.th", MIDPOINT)]);
        with_input(&sandbox, &format!("repl a.th --overflow trap --record {file}"), "mid(2, 8)\n:help\n:gaols\n");
        let recorded = sandbox.read(file);
        assert!(recorded.contains("forge> :set overflow trap\n") && recorded.contains("forge> mid(2, 8)\n5\n"));
        assert_eq!(sandbox.forge(&format!("replay {file}")).status, 0);

        sandbox.edit(file, "\n5\n", "\n6\n");
        let ran = sandbox.forge(&format!("replay {file}"));
        assert!(ran.status == 1 && ran.stdout.contains(" forge> mid(2, 8)\n-6\n+5\n"), "{}", ran.stdout);
        assert_eq!(sandbox.forge(&format!("replay --update {file}")).status, 0);
        assert_eq!(sandbox.read(file), recorded);
    }
}

#[test]
fn a_recording_that_saves_replays_without_touching_a_file() {
    let sandbox = Sandbox::with(&[("a.mm", &ONE.replace("1;\n", "2;\n"))]);
    with_input(&sandbox, "repl a.mm --record t", &format!("{ONE}:save\n:save b.mm\n"));
    assert_eq!([sandbox.read("a.mm"), sandbox.read("b.mm")], [ONE; 2]);
    sandbox.write("a.mm", "// mine");
    let ran = sandbox.forge("replay t");
    assert_eq!((ran.status, sandbox.read("a.mm").as_str()), (0, "// mine"), "{}", ran.stdout);
}

#[test]
fn a_recording_from_a_terminal_has_pasted_items_and_outside_edits_in_order() {
    for mode in [&[][..], &["--plain"]] {
        let sandbox = Sandbox::with(&[("a.mm", ONE)]);
        let mut terminal = Terminal::at_prompt(&sandbox.path(""), &[&["repl", "a.mm", "--record", "t"], mode].concat());
        terminal.paste(&format!("{}{}6 * 7", ONE.replace("one", "two"), ONE.replace("one", "three")));
        terminal.send("\r");
        terminal.until("the answer", |_| sandbox.read("t").contains("6 * 7\n42\n"));
        sandbox.write("draft", ONE.replace("1;\n", "2;\n"));
        fs::rename(sandbox.path("draft"), sandbox.path("a.mm")).unwrap();
        terminal.until("the verdict", |_| sandbox.read("t").contains("refuted"));
        terminal.send(":quit\r");
        assert!(terminal.end().success());
        let ran = sandbox.forge("replay t");
        assert_eq!(ran.status, 0, "{}", ran.stdout);
    }
}

#[test]
fn stepping_shows_the_notes_and_waits_for_enter() {
    let sandbox = Sandbox::with(&[("t", "# Some *sums*.\nforge> 6 * 7\n42\n# More.\nforge> 1000 + 234\n1234\n")]);
    let mut terminal = Terminal::start(&sandbox.path(""), &["replay", "--step", "t"]);
    terminal.expect("Some sums.\n\nforge> 6 * 7");
    assert!(!terminal.screen.screen().contents().contains("42"));
    terminal.send("\r");
    terminal.expect("42\n\nMore.\n\nforge> 1000 + 234");
    terminal.send("\x04");
    assert!(terminal.end().success() && !terminal.screen.screen().contents().contains("1234"));
}

#[test]
fn what_is_no_transcript_is_refused_and_never_recorded_over() {
    let sandbox = Sandbox::with(&[
        ("a.mm", ONE),
        ("empty", ""),
        ("cr", "# A note\rforge> 1\r"),
        ("new", "# forge transcript 2\nforge> 1\n1\n"),
    ]);
    for (line, complaint) in [
        ("replay a.mm", "line 1: this is no entry"),
        ("replay empty", "no line in it starts with `forge>`"),
        ("replay cr", "a carriage return alone"),
        ("replay new", "version 2"),
        ("replay missing", "no such file"),
        ("repl --record a.mm", "is not a recording"),
        ("repl --record no/folder", "cannot write"),
    ] {
        let ran = sandbox.forge(line);
        assert!(ran.status == 2 && ran.stderr.contains(complaint), "{line}: {}", ran.stderr);
    }
    assert_eq!(sandbox.read("a.mm"), ONE);
}
