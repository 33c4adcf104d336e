//! Editing in the workspace, on a terminal and with real files: saving, crashes, and changes on disk.

use std::fs;
use std::path::Path;

use tempfile::tempdir;

use crate::pty::Terminal;

const EDIT: &str = "\x1be";
const SAVE: &str = "\x13";
const TWO: &str = "atom one() ensures: result == 1; body: 1;\n\n\natom two() ensures: result == 2; body: 2;\n";

fn editing(home: &Path, text: &str) -> Terminal {
    fs::write(home.join("a.mm"), text).unwrap();
    let mut terminal = Terminal::at_prompt(home, &["repl", "a.mm"]);
    terminal.expect("2 proved");
    terminal.send(EDIT);
    terminal.expect("editing");
    terminal
}

fn on_disk(home: &Path) -> String {
    fs::read_to_string(home.join("a.mm")).unwrap()
}

/// Types over the next match.
fn replace(terminal: &mut Terminal, old: &str, new: &str) {
    // A key that the search does not know ends it.
    terminal.send(&format!("\x06{old}\x1b[3~{new}"));
}

#[test]
fn typing_is_verified_unsaved_and_a_save_keeps_the_file_s_own_endings() {
    let (home, text) = (tempdir().unwrap(), format!("\u{feff}{}", TWO.replace('\n', "\r\n")));
    let mut terminal = editing(home.path(), &text);
    replace(&mut terminal, "body: 1;", "body: 7;\r// é");
    terminal.expect("1 refuted");
    assert_eq!(on_disk(home.path()), text);
    terminal.send(SAVE);
    terminal.expect("saved a.mm");
    assert_eq!(on_disk(home.path()), text.replace("body: 1;", "body: 7;\r\n// é"));
}

#[test]
fn half_typed_text_outlives_a_crash_and_a_later_change_on_disk() {
    let home = tempdir().unwrap();
    let mut terminal = editing(home.path(), TWO);
    replace(&mut terminal, "body: 1;", "body: (half +");
    terminal.expect("(half +");
    let journals = home.path().join(".local/state/forge/unsaved");
    terminal.until("the journal", |_| {
        let mut files = walkdir::WalkDir::new(&journals).into_iter().flatten();
        files.any(|file| fs::read_to_string(file.path()).is_ok_and(|text| text.contains("(half +")))
    });
    drop(terminal);

    fs::write(home.path().join("a.mm"), TWO.replace('2', "22")).unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl", "a.mm"]);
    terminal.expect("left unsaved");
    terminal.send(":recover\r:save\r");
    terminal.expect("saved a.mm");
    assert_eq!(on_disk(home.path()), TWO.replace('2', "22").replace("body: 1;", "body: (half +"));
}

#[test]
fn a_change_on_disk_is_merged_and_one_to_the_same_line_keeps_both() {
    let home = tempdir().unwrap();
    let mut terminal = editing(home.path(), TWO);
    replace(&mut terminal, "body: 1;", "body: 1 + 0;");
    terminal.expect("1 + 0;");
    fs::write(home.path().join("a.mm"), TWO.replace("body: 2", "body: 2 + 00")).unwrap();
    terminal.expect("2 + 00");
    terminal.expect("1 + 0;");

    let theirs = TWO.replace("body: 1", "body: 1 * 1");
    fs::write(home.path().join("a.mm"), &theirs).unwrap();
    for part in ["<<<<<<< typed here", "1 + 0;", "1 * 1;"] {
        terminal.expect(part);
    }
    terminal.send(SAVE);
    terminal.expect("nothing was saved");
    assert_eq!(on_disk(home.path()), theirs);
}

#[test]
fn a_program_is_written_from_nothing_kept_over_a_quit_and_saved_under_a_name() {
    let (home, text) = (tempdir().unwrap(), format!("// Mine.\n{TWO}"));
    let mut terminal = Terminal::at_prompt(home.path(), &["repl"]);
    terminal.expect("Type a function");
    terminal.send(EDIT);
    terminal.paste(&text);
    terminal.send("\x11");
    assert!(terminal.end().success());

    let mut terminal = Terminal::at_prompt(home.path(), &["repl"]);
    terminal.send(":recover\r");
    terminal.expect("2 proved");
    terminal.send(&format!("{EDIT}{SAVE}a.mm\r"));
    terminal.expect("saved a.mm");
    terminal.expect("a.mm · editing");
    assert_eq!(on_disk(home.path()), text);
}

#[test]
fn a_quick_verdict_does_not_wait_for_a_slow_one_and_a_watch_is_no_editor() {
    let home = tempdir().unwrap();
    let hard = "fn cubes(x: u64, y: u64, z: u64) -> bool req x > 0 && y > 0 \
                ens x * x * x + y * y * y != z * z * z ens result fx pure { true }\n";
    let caller = "fn user() -> bool req true ens result fx pure { cubes(1, 1, 1) }\n";
    fs::write(home.path().join("a.th"), format!("{TWO}{caller}{hard}")).unwrap();
    let mut terminal = Terminal::start(home.path(), &["watch", "--budget", "600", "a.th"]);
    for part in ["✓ two", "· cubes", "≈ user"] {
        terminal.expect(part);
    }
    terminal.send(EDIT);
    terminal.expect("a watch only follows");
}

#[test]
fn a_contract_is_marked_as_it_is_weakened() {
    let home = tempdir().unwrap();
    let mut terminal = {
        fs::write(home.path().join("a.mm"), TWO).unwrap();
        for words in ["init -q", "add a.mm", "-c user.name=a -c user.email=a@example.com commit -qm first"] {
            let mut git = std::process::Command::new("git");
            assert!(git.args(words.split(' ')).current_dir(home.path()).status().unwrap().success());
        }
        editing(home.path(), TWO)
    };
    replace(&mut terminal, "== 2", ">= 2");
    terminal.expect("↓ 1 weakened");
    replace(&mut terminal, ">= 2", "== 1 + 1");
    terminal.until("the mark to go", |terminal| !terminal.screen.screen().contents().contains('↓'));
    replace(&mut terminal, "two", "deux");
    ["↓  4 atom deux", "`two` was removed since HEAD"].into_iter().for_each(|part| terminal.expect(part));
    replace(&mut terminal, "atom one() ensures: result == 1; body: 1;", "");
    terminal.expect("↓ 2 weakened");
}

#[test]
fn the_users_of_a_half_typed_signature_keep_their_verdicts_as_stale() {
    let home = tempdir().unwrap();
    let mut terminal = editing(home.path(), &TWO.replace("body: 2", "body: one() + 1"));
    replace(&mut terminal, "one()", "one(\r,,");
    terminal.expect("✓ two  L3 stale");
    terminal.expect("← stale");
    terminal.send(&"\x1a".repeat(9));
    terminal.expect("2 proved");
}

#[test]
fn the_users_of_a_half_typed_definition_keep_their_verdicts_as_stale() {
    let home = tempdir().unwrap();
    let mut terminal =
        editing(home.path(), "spec fn ok(r: u8) -> bool { r == 1 }\natom g() -> u8 ensures: ok(result); body: 1;\n");
    terminal.send("\x1b[1;5Fatom h() -> u8 ensures: result == 1; body: g();");
    terminal.expect("3 proved");
    replace(&mut terminal, "r == 1", "r == 1 +");
    ["✓ g   L3 stale", "✓ h   L3 stale"].into_iter().for_each(|part| terminal.expect(part));
}

#[test]
fn trouble_with_a_file_is_shown_while_it_lasts() {
    let home = tempdir().unwrap();
    let file = home.path().join("a.mm");
    fs::write(&file, TWO).unwrap();
    fs::write(home.path().join("b.mm"), "atom three() ensures: result == 3; body: 3;").unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl", "."]);
    terminal.expect("3 proved");
    terminal.send(&format!("{EDIT} "));
    terminal.expect("unsaved");
    fs::write(&file, b"\xff").unwrap();
    terminal.expect("UTF-8");
    terminal.send(SAVE);
    terminal.expect("nothing was saved");
    fs::write(&file, TWO).unwrap();
    terminal.until("the error to go", |terminal| !terminal.screen.screen().contents().contains("UTF-8"));
    fs::remove_file(&file).unwrap();
    terminal.expect("└ `a.mm` is gone from the disk");
}

#[test]
fn three_versions_of_a_line_stand_between_one_pair_of_markers() {
    let home = tempdir().unwrap();
    for body in ["71", "72", "73"] {
        let mut terminal = editing(home.path(), TWO);
        replace(&mut terminal, "body: 1;", &format!("body: {body};"));
        terminal.send("\x11");
        terminal.end();
        // A quit declines the offer of the journals before its own, and a crash does not.
        let journals = walkdir::WalkDir::new(home.path().join(".local/state/forge/unsaved")).into_iter().flatten();
        for journal in
            Vec::from_iter(journals.filter(|it| it.path().parent().is_some_and(|up| up.ends_with("declined"))))
        {
            fs::rename(journal.path(), journal.path().parent().unwrap().with_file_name(journal.file_name())).unwrap();
        }
    }
    let mut terminal = Terminal::at_prompt(home.path(), &["repl", "a.mm"]);
    terminal.send(":recover\r:save!\r");
    terminal.expect("saved a.mm");
    let text = on_disk(home.path());
    assert_eq!(
        ["<<<<<<<", ">>>>>>>", "=======", "body: 7"].map(|part| text.matches(part).count()),
        [1, 1, 2, 3],
        "{text}"
    );
    terminal.send("\x11");
    assert!(terminal.end().success());
}

#[test]
fn a_method_is_completed_from_its_receiver_s_own_type() {
    let home = tempdir().unwrap();
    let mut terminal = editing(home.path(), TWO);
    terminal.paste("struct S { items: Vec<u8> }\nfn size(s: &S) -> usize req true ens true fx pure { HERE }\n");
    replace(&mut terminal, "HERE", "s.items.l\t");
    terminal.expect("fn len(self)");
    assert!(!terminal.screen.screen().contents().contains("members"));
}

#[test]
fn the_state_is_without_trivia_and_says_what_a_proof_leans_on() {
    let source = "fn same(x: u8) -> u8 req true ens result == x fx pure { x }
        fn third(x: u8) -> u8 req true ens result == x / 3 fx pure { same(x / 0) }
        fn part(x: u8) -> u8 req true ens result == x / 3 fx pure { third(x) }
        fn f(x: u8) -> u8 req true ens result > 0 fx pure { same(x / 4) + x + 1 }";
    let sandbox = crate::sandbox::Sandbox::with(&[("a.th", source)]);
    let mut client = crate::client::Client::spawn(&sandbox, "serve a.th");
    let mut proved_at = |line: u32| {
        let state = client.call("state", serde_json::json!({"line": line}));
        let proved = state["goals"].as_array().unwrap().iter().filter(|goal| goal["status"] == "proved");
        Vec::from_iter(proved.map(|goal| format!("{} {}", goal["address"], goal["given"][0]).replace('"', "")))
    };
    assert_eq!(proved_at(1), ["same.ens#1 null"]);
    assert_eq!(proved_at(3), ["part.ens#1 third"]);
    assert_eq!(proved_at(4), ["f.ens#1 f.overflow#1"]);
    let report = sandbox.check("");
    assert_eq!(crate::sandbox::item(&report, "part")["battery"]["undecided"], 0);
}

#[test]
fn undoing_goes_past_a_change_on_disk() {
    let home = tempdir().unwrap();
    let mut terminal = editing(home.path(), TWO);
    replace(&mut terminal, "body: 2;", "body: 7;");
    terminal.expect("1 refuted");
    let theirs = format!("// Theirs.\n{TWO}");
    fs::write(home.path().join("a.mm"), &theirs).unwrap();
    terminal.expect("// Theirs.");
    terminal.send(&"\x1a".repeat(9));
    terminal.expect("2 proved");
    terminal.until("the disk's text", |terminal| !terminal.screen.screen().contents().contains("unsaved"));
}

#[test]
fn a_small_screen_has_the_state_and_each_list_with_something_to_say() {
    let (home, low) = (tempdir().unwrap(), "spec fn low(x: u8) -> bool { x < 9 }\n");
    let loose = "atom cap(n: u8) -> u8 ensures: low(result); body: if n > 8 { 8 } else { n };\n";
    let mut terminal = editing(home.path(), &format!("{low}{loose}"));
    terminal.resize(80, 24);
    terminal.send("\x1b[1;5Fatom one() ensures: result == 1; body: 2;\x1b[1;5H");
    for part in ["low(x) == (x < 9)", " Goals ", "✗ one()", " Survivors ", "! cap:2"] {
        terminal.expect(part);
    }
}

#[test]
fn a_pinned_call_opens_at_its_first_turn() {
    let triple = "fn triple(n: u8) -> u32 req true ens result == 3 * n fx pure {\n  let mut sum: u32 = 0;\n  \
        for i in 0..n inv sum == 3 * i {\n    sum += 3;\n  }\n  sum\n}\natom one() ensures: result == 1; body: 1;\n";
    let home = tempdir().unwrap();
    let mut terminal = editing(home.path(), triple);
    terminal.send("\x10\x15triple(2)\r");
    for (keys, position) in [("", "turn 1 of 2"), ("\x1b.", "turn 2 of 2"), ("\x1b.", "after turn 2")] {
        terminal.send(keys);
        terminal.expect(position);
    }
}
