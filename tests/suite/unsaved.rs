//! What a user typed is never dropped without a way back.

use std::fs::{self, File};
use std::io::Write;

use serde_json::json;

use crate::client::{Client, Server};
use crate::pty::Terminal;
use crate::sandbox::{CHAIN, Sandbox, finish};

const ONE: &str = "atom one() ensures: result == 1; body: 1;";
const APART: &str = "fn apart(x: u32) -> u32 req x > 7 ens result == x - 7 fx pure { x - 7 }";

fn typed(sandbox: &Sandbox, line: &str, input: &str) -> String {
    sandbox.write("script", input);
    let ran = finish(sandbox.command(line).stdin(File::open(sandbox.path("script")).unwrap()));
    ran.stdout + &ran.stderr
}

fn prompt(sandbox: &Sandbox, editor: &str) -> Terminal {
    let mut command = sandbox.command("repl --plain");
    command.env("TERM", "xterm").env("EDITOR", editor).env_remove("VISUAL");
    let mut terminal = Terminal::running(command);
    terminal.expect("forge>");
    terminal
}

#[track_caller]
fn enter(terminal: &mut Terminal, entry: &str, answer: &str) {
    terminal.send(&format!("{entry}\r"));
    terminal.expect(answer);
}

#[test]
fn the_editor_opens_again_on_a_text_that_was_refused() {
    // The first turn breaks the item, and the second mends only that broken text.
    let editor = "for file; do :; done; sed -i 's/body: 77 +;/body: 77;/; s/1; body: 1;/77; body: 77 +;/' \"$file\"";
    let sandbox = Sandbox::with(&[("editor", editor)]);
    let mut terminal = prompt(&sandbox, "sh editor");
    enter(&mut terminal, ONE, "killed");
    enter(&mut terminal, ":edit one", "error");
    terminal.send(":edit one\r");
    terminal.until("a verdict", |terminal| terminal.screen.screen().contents().matches("proved").count() == 2);
    enter(&mut terminal, "one() * 1000", "77000");
}

#[test]
fn recovery_gives_the_state_at_the_crash() {
    let sandbox = Sandbox::with(&[("lib.th", CHAIN)]);
    let mut terminal = prompt(&sandbox, "true");
    enter(&mut terminal, ONE, "killed");
    enter(&mut terminal, ":load lib.th", "apart");
    enter(&mut terminal, ":undo", "took back");
    enter(&mut terminal, "40 + 2", "42");
    drop(terminal);
    let mut terminal = prompt(&sandbox, "true");
    enter(&mut terminal, ":recover", "killed");
    enter(&mut terminal, "one() + 1233", "1234");
}

#[test]
fn an_offer_that_was_passed_over_can_still_be_recovered() {
    let sandbox = Sandbox::with(&[]);
    enter(&mut prompt(&sandbox, "true"), ONE, "killed");
    let mut terminal = prompt(&sandbox, "true");
    terminal.send(":quit\r");
    terminal.end();
    enter(&mut prompt(&sandbox, "true"), ":recover", "proved");
}

#[test]
fn what_a_shared_server_had_unsaved_is_offered_at_the_prompt() {
    let sandbox = Sandbox::with(&[]);
    let server = Server::listening(&sandbox, "");
    Client::connect(&sandbox).call("define", json!({"source": ONE, "base": 0}));
    drop(server);
    enter(&mut prompt(&sandbox, "true"), ":recover", "proved");
}

#[test]
fn undo_brings_back_a_replaced_module() {
    let mut client = Client::alone("serve");
    for source in [ONE, APART] {
        client.call("add-module", json!({"name": "numbers", "source": source}));
    }
    client.call("undo", json!({}));
    assert_eq!(client.call("show", json!({}))["sources"][0]["text"], ONE);
}

#[test]
fn a_forced_save_does_not_wipe_a_file_that_cannot_be_read() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
    let mut client = Client::spawn(&sandbox, "serve a.th --battery off");
    client.call("define", json!({"source": APART}));
    File::options().append(true).open(sandbox.path("a.th")).unwrap().write_all(b"// caf\xe9\n").unwrap();
    let before = fs::read(sandbox.path("a.th")).unwrap();
    assert_eq!(client.call("verify", json!({}))["ok"], false);
    client.refusal("save", json!({"overwrite": true}));
    assert_eq!(fs::read(sandbox.path("a.th")).unwrap(), before);

    fs::remove_file(sandbox.path("a.th")).unwrap();
    client.call("save", json!({"overwrite": true}));
    assert!(sandbox.read("a.th").contains("fn top") && sandbox.read("a.th").contains(APART));
}

#[test]
fn loading_a_folder_keeps_unsaved_edits_and_loading_their_file_says_how_to_get_them_back() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
    typed(&sandbox, "repl a.th --battery off", &format!("{APART}\n:load .\n:save\n"));
    assert!(sandbox.read("a.th").contains(APART));
    sandbox.write("a.th", CHAIN);
    let said = typed(&sandbox, "repl a.th --battery off", &format!("{APART}\n:load a.th\n:undo\n:save\n"));
    assert!(said.contains("`:undo` brings that back") && sandbox.read("a.th").contains(APART), "{said}");
}

#[test]
fn a_redefinition_keeps_the_comments_above_the_item() {
    let heading = "/// The first number.\n// Ask before changing it.\n";
    let sandbox = Sandbox::with(&[("a.mm", &format!("{heading}{ONE}\n"))]);
    let two = ONE.replace('1', "2");
    typed(&sandbox, "repl a.mm", &format!("{two}\n:save\n"));
    assert_eq!(sandbox.read("a.mm"), format!("{heading}{two}\n"));
    typed(&sandbox, "repl a.mm", &format!("/// Anew.\n{ONE}\n:save\n"));
    assert_eq!(sandbox.read("a.mm"), format!("// Ask before changing it.\n/// Anew.\n{ONE}\n"));
}

#[test]
fn a_new_file_of_a_project_gets_only_the_new_items() {
    let sandbox = Sandbox::with(&[]);
    sandbox.forge("new .");
    typed(&sandbox, "repl", &format!("{ONE}\n:save src/extra.th\n"));
    assert_eq!(sandbox.read("src/extra.th"), format!("{ONE}\n"));
}

#[test]
fn line_mode_answers_each_line_of_a_burst_and_outlives_a_stray_byte() {
    let sandbox = Sandbox::with(&[]);
    let mut terminal = prompt(&sandbox, "true");
    terminal.send("100+11\r200+22\r300+33\r");
    ["111", "222", "333"].into_iter().for_each(|answer| terminal.expect(answer));
    terminal.until("the prompt", |terminal| {
        !terminal.is_restored() && terminal.screen.screen().contents().trim_end().ends_with("forge>")
    });
    terminal.master.as_ref().unwrap().write_all(b"\xff").unwrap();
    terminal.expect("not UTF-8");
    enter(&mut terminal, "400+44", "444");
}

#[test]
fn undo_in_a_lesson_brings_back_the_exercise_s_contract() {
    let sandbox = Sandbox::with(&[]);
    typed(&sandbox, "learn --dir work", "");
    let given = sandbox.read("work/01-contracts.th");
    let said = typed(&sandbox, "learn --dir work", "fn larger(a: u32, b: u32) -> u32 { b }\n:undo\n");
    assert_eq!(sandbox.read("work/01-contracts.th"), given, "{said}");
}

#[test]
fn each_reset_keeps_its_attempt() {
    let sandbox = Sandbox::with(&[]);
    typed(&sandbox, "learn --dir work", &format!("{ONE}\n:reset\n{APART}\n:reset\n"));
    assert!(sandbox.read("work/01-contracts.th.bak").contains(ONE));
    assert!(sandbox.read("work/01-contracts.th.2.bak").contains(APART));
}
