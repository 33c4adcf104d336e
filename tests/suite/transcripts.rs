//! What `forge repl` answers to piped input.

use std::fs::File;

use crate::sandbox::{Sandbox, finish};

/// The transcript, and then anything on standard error and a status that is not 0.
pub fn transcript(files: &[(&str, &str)], input: impl AsRef<[u8]>) -> String {
    let sandbox = Sandbox::with(files);
    sandbox.write("script", input);
    let mut forge = sandbox.command("repl");
    forge.args(files.iter().map(|(name, _)| name)).env_remove("FORGE_ASCII").env_remove("FORGE_THEME");
    let ran = finish(forge.stdin(File::open(sandbox.path("script")).unwrap()));
    let status = if ran.status == 0 { String::new() } else { format!("exit status {}", ran.status) };
    ran.stdout + &ran.stderr + &status
}

fn snapshot(name: &str, transcript: &str) {
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!(format!("transcript_{name}"), transcript);
    });
}

const MENDING: &str = "\
fn mid(a: u32, b: u32) -> u32
  req a <= b
  ens result == (a + b) / 2
  fx pure
{ (a + b) / 2 }
:goals
:goal mid.overflow#1
mid(1, 4294967295)
fn mid(a: u32, b: u32) -> u32
  req a <= b
  ens result == (a + b) / 2
  fx pure
{
  let half = (b - a) / 2;

  a + half
}
mid(1, 4294967295)
:show mid
:undo
:quit
1 + 1
";

#[test]
fn a_function_is_refuted_mended_and_taken_back() {
    snapshot("mending", &transcript(&[], MENDING));
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let foreign = format!("\u{feff}{}", MENDING.replace('\n', "\r\n"));
    assert_eq!(transcript(&[], foreign), transcript(&[], MENDING));
}

#[test]
fn an_item_waits_for_a_name_and_follows_its_callee() {
    let input = "\
atom twice(x: i64) requires: 0 <= x <= 99; ensures: result == x + 2; body: step(step(x));
atom step(x: i64) requires: x <= 100; ensures: result == x + 1; body: x + 1;
atom step(x: i64) requires: x <= 99; ensures: result == x + 1; body: x + 1;
:drop step
atom last() ensures: result == 1; body: 1";
    snapshot("waiting", &transcript(&[], input));
}

#[test]
fn a_loaded_file_is_changed_and_saved() {
    let file = "// Keep me.\natom one() ensures: result == 1; body: 2;\n";
    let input = "atom one() ensures: result == 1; body: 1;\n:save\n:load one.mm\n:show\n:verify\n:effects\n";
    snapshot("saving", &transcript(&[("one.mm", file)], input));
}

#[test]
fn mistakes_are_answered_and_lose_nothing() {
    let input = "\
atom one() ensures: result == 1; body: 1;
atom one() ensures: result == ; body: 1;
1 + true
1 / 0
:gaols
:goal nowhere
:load missing.th
:theme sepia
:edit
\"\x1b[2J\"
one()
fn cut(";
    snapshot("mistakes", &transcript(&[], input));
}

#[test]
fn deep_nesting_and_binary_input_are_refused() {
    let nested = transcript(&[], format!("{}1{}\n40 + 2", "(".repeat(10_000), ")".repeat(10_000)));
    assert!(nested.contains("error[limit]") && nested.contains("forge> 40 + 2\n42"), "{nested}");
    snapshot("binary", &transcript(&[], b"1 + 1\n\xff\xfe\x00\n"));
}

#[test]
fn help_lists_every_command() {
    let help = transcript(&[], ":help");
    let names = forge::session::COMMANDS.iter().map(|command| command.name).chain(["edit", "theme"]);
    assert_eq!(names.filter(|name| !help.contains(&format!("\n:{name} "))).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_postcondition_that_is_a_match_is_quoted_whole() {
    let said = transcript(
        &[],
        "fn f() -> Option<u8> req true ens match result { Some(x) => x > 0, None => false } fx pure { None }",
    );
    assert!(said.contains("]: match result { Some(x) => x > 0, None => false }\n"), "{said}");
}
