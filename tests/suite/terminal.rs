//! The workspace on a terminal: pasting, resizing, and every way of leaving.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use tempfile::tempdir;

use crate::pty::Terminal;

const WRONG: &str = "atom next(x: u8) -> u8\r  ensures: result > x;\r  body: x + 1;\r";
const ENDLESS: &str = "fn spin() -> u8 req true ens true fx diverge { let mut n: u64 = 0; loop { n += 1; } }\r";

#[test]
fn a_pasted_item_is_verified_and_a_resize_lays_it_out_again() {
    let home = tempdir().unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl"]);
    terminal.paste(WRONG);
    terminal.expect("next(255)");
    terminal.resize(60, 20);
    terminal.until("the corner", |terminal| terminal.screen.screen().cell(19, 59).unwrap().contents() == "┘");
    terminal.expect("x = 255");
}

#[test]
fn a_long_burst_of_keys_arrives_whole() {
    let home = tempdir().unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl"]);
    terminal.send(&format!("1000 +{}234\r", " ".repeat(3000)));
    terminal.expect("1234");
}

#[test]
fn quitting_and_signals_restore_the_terminal() {
    for arguments in [&["repl"][..], &["repl", "--plain"]] {
        for signal in [None, Some(libc::SIGTERM), Some(libc::SIGHUP)] {
            let home = tempdir().unwrap();
            let mut terminal = Terminal::at_prompt(home.path(), arguments);
            assert!(!terminal.is_restored());
            match signal {
                Some(signal) => terminal.signal(signal),
                None => terminal.send(":quit\r"),
            }
            let status = terminal.end();
            let as_a_shell_sees_it = status.code().or(status.signal().map(|signal| 128 + signal));
            assert_eq!(as_a_shell_sees_it, Some(signal.map_or(0, |signal| 128 + signal)), "{arguments:?}");
            assert!(terminal.is_restored(), "{arguments:?} {signal:?}");
        }
    }
}

#[test]
fn ctrl_z_gives_the_terminal_back_until_forge_goes_on() {
    let home = tempdir().unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl"]);
    terminal.send("6 * 7\x1a");
    let state = format!("/proc/{}/status", terminal.forge.id());
    terminal
        .until("a stop", |terminal| terminal.is_restored() && fs::read_to_string(&state).unwrap().contains("stopped"));
    terminal.signal(libc::SIGCONT);
    terminal.expect("forge> 6 * 7");
    terminal.send("000\r");
    terminal.expect("42000");
}

#[test]
fn a_closed_terminal_ends_forge_and_its_definitions_are_offered_next_time() {
    for arguments in [&["repl"][..], &["repl", "--plain"]] {
        let home = tempdir().unwrap();
        let mut terminal = Terminal::at_prompt(home.path(), arguments);
        terminal.send("atom answer() ensures: result == 42; body: 42;\r");
        terminal.expect("L3");
        terminal.master = None;
        terminal.end();

        let mut terminal = Terminal::at_prompt(home.path(), arguments);
        terminal.expect("left unsaved");
        terminal.send(":recover\r");
        terminal.expect("L3");
    }
}

#[test]
fn a_recovered_definition_does_not_overwrite_a_later_change_on_disk() {
    let home = tempdir().unwrap();
    let (file, answer) = (home.path().join("a.mm"), |n| format!("atom answer() ensures: result == {n}; body: {n};"));
    std::fs::write(&file, answer(1)).unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl", "--plain", "a.mm"]);
    terminal.send(&format!("{}\r", answer(2)));
    terminal.expect("5/5 mutants killed");
    drop(terminal);
    std::fs::write(&file, answer(3)).unwrap();
    // A file's time is coarser than the clock.
    let later = std::time::SystemTime::now();
    std::fs::File::open(&file).unwrap().set_modified(later).unwrap();

    let mut terminal = Terminal::at_prompt(home.path(), &["repl", "--plain", "a.mm"]);
    terminal.expect("L3");
    terminal.send(":recover\r");
    terminal.expect("has changed since");
    terminal.send(":save\r");
    terminal.expect("nothing was saved");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), answer(3));
}

#[test]
fn an_applied_repair_outlives_a_crash() {
    let home = tempdir().unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl"]);
    terminal.send("atom answer(x: u8) -> u8 requires: x < 9; ensures: result == x + 1; body: x - 1;\r");
    terminal.expect("1 refuted");
    terminal.send("\x1br");
    terminal.expect("alt-a apply");
    terminal.send("\x1ba");
    terminal.expect("1 proved");
    drop(terminal);

    let mut terminal = Terminal::at_prompt(home.path(), &["repl"]);
    terminal.send(":recover\r");
    terminal.expect("1 proved");
}

#[test]
fn ctrl_c_cancels_an_endless_call_and_keeps_the_session() {
    let home = tempdir().unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl"]);
    terminal.send(&format!("{ENDLESS}spin()\r1000 + "));
    terminal.expect("forge> 1000 +");
    terminal.expect("ctrl-c cancels");
    terminal.send("\x03");
    terminal.expect("cancelled");
    terminal.send("234\r");
    terminal.expect("1234");
}

#[test]
fn watch_follows_a_save_by_rename_and_an_edit_in_the_editor() {
    let home = tempdir().unwrap();
    let (file, draft) = (home.path().join("a.mm"), home.path().join("draft"));
    fs::write(&file, "atom answer() ensures: result == 1; body: 1;").unwrap();
    let mut terminal = Terminal::start(home.path(), &["watch", "a.mm"]);
    terminal.expect("1 proved");
    fs::write(&draft, "atom answer() ensures: result == 42; body: 41;").unwrap();
    fs::rename(draft, file).unwrap();
    terminal.expect("1 refuted");
    terminal.send("e");
    terminal.expect("1 proved");
    terminal.send("q");
    assert!(terminal.end().success() && terminal.is_restored());
}

#[test]
fn line_mode_completes_and_shares_its_history_with_the_full_screen() {
    let home = tempdir().unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl", "--plain"]);
    terminal.paste(WRONG);
    terminal.send("\r");
    terminal.expect("255");
    terminal.send("ne\t(122)\r");
    terminal.expect("123");
    drop(terminal);

    let mut terminal = Terminal::at_prompt(home.path(), &["repl"]);
    terminal.send("\x1b[A");
    terminal.expect("forge> next(122)");
}

#[test]
fn a_killed_solver_is_replaced_and_none_outlives_a_killed_forge() {
    let home = tempdir().unwrap();
    let mut terminal = Terminal::at_prompt(home.path(), &["repl", "--engine", "z3"]);
    terminal.send("atom one(x: u8) -> u8 ensures: result == x / 2; body: x >> 1;\r");
    terminal.expect("killed");
    let first = terminal.children();
    assert!(!first.is_empty());
    // SAFETY: these are the solvers of this test's own child.
    first.iter().for_each(|&solver| _ = unsafe { libc::kill(solver, libc::SIGKILL) });
    terminal.until("the solvers to end", |_| first.iter().all(|&solver| has_ended(solver)));
    terminal.send("atom two(x: u8) -> u8 ensures: result == x / 4; body: x >> 2;\r");
    terminal.expect("2 proved");
    let second = terminal.children();
    assert!(second.iter().any(|solver| !first.contains(solver)));
    terminal.signal(libc::SIGKILL);
    terminal.until("the solvers to end", |_| second.iter().all(|&solver| has_ended(solver)));
}

fn has_ended(process: i32) -> bool {
    fs::read_to_string(format!("/proc/{process}/status")).map_or(true, |about| about.contains("zombie"))
}
