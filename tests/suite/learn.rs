//! `forge learn`: the built-in course, what passes an exercise and what does not, and a teacher's own course.

use std::fs::File;
use std::process::Command;

use crate::pty::Terminal;
use crate::sandbox::{Sandbox, finish};

fn learn(sandbox: &Sandbox, options: &str, input: &str) -> String {
    sandbox.write("script", input);
    let mut forge = sandbox.command(&format!("learn --dir work {options}"));
    let ran = finish(forge.stdin(File::open(sandbox.path("script")).unwrap()));
    ran.stdout + &ran.stderr
}

/// The last remark on an attempt at a lesson of the built-in course, after it.
fn remark(lesson: u32, attempt: &str) -> String {
    let said = learn(&Sandbox::with(&[]), &format!("--lesson {lesson}"), attempt);
    let answer = said.rsplit("forge> ").next().unwrap();
    let is_remark = |line: &&str| ["✓ Passed", "! Not yet", "→ Proved"].iter().any(|start| line.starts_with(start));
    answer.lines().rfind(is_remark).unwrap_or(answer).to_owned()
}

const LARGER: &str = "fn larger(a: u32, b: u32) -> u32 req true ens result >= a && result >= b \
    ens result == a || result == b fx pure { if a < b { b } else { a } }\n";

#[test]
fn every_solution_is_proved_and_every_starting_point_fails() {
    let ran = Sandbox::with(&[]).forge("learn --check");
    assert_eq!(ran.status, 0, "{}", ran.stdout);
    assert!(ran.stdout.matches('✓').count() >= 12);
}

#[test]
fn any_wording_of_the_contract_passes() {
    assert_eq!(remark(1, LARGER), "✓ Passed. `:next` goes on.");
    let reworded = "atom distance(a: u32, b: u32) -> u32 ensures: (a < b => result == b - a) && \
        (a >= b => result == a - b); body: if a < b { b - a } else { a - b };";
    assert_eq!(remark(5, reworded), "✓ Passed. `:next` goes on.");
}

#[test]
fn no_way_round_the_exercise_passes() {
    let mid = |contract: &str| format!("fn mid(a: u32, b: u32) -> u32 {contract} fx pure {{ (a + b) / 2 }}\n");
    let whole = mid("req a <= b ens result == (a + b) / 2");
    let attempts = [
        (1, LARGER.replace("ens result == a || result == b", "")),
        (1, LARGER.replace("u32", "u8")),
        (1, LARGER.replace("pure", "diverge")),
        (1, "atom other() ensures: result == 1; body: 1;\n:drop larger".into()),
        (4, mid("req a <= b && b < 1000 ens result == (a + b) / 2")),
        (4, format!("#[slag(reason = \"r\", owner = \"o\", review = \"r\")] {whole}")),
        (4, ":set overflow trap".into()),
        (13, "fn has_expired(deadline: u64) -> bool req true ens result fx pure { true }".into()),
        (4, whole.replace("{ (a", "{ assume b < 9; (a")),
        (10, "spec fn total(xs: &[u32]) -> u64 { 0 }\nfn sum(xs: &[u32]) -> u64 req true ens result == 0 fx pure { 0 }".into()),
        (11, "fn root(n: u64) -> u64 req true ens result * result <= n && n < (result + 1) * (result + 1) fx diverge { loop {} }".into()),
    ];
    let remarks = attempts.map(|(lesson, attempt)| {
        let remark = remark(lesson, &attempt);
        assert!(!remark.contains("Passed"), "{attempt}");
        if remark.starts_with('!') { remark } else { "no remark".into() }
    });
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false }, {
        insta::assert_snapshot!("learn_refusals", remarks.join("\n"));
    });
}

#[test]
fn attempts_hints_and_passes_are_kept() {
    let sandbox = Sandbox::with(&[]);
    let first = learn(&sandbox, "", &format!("{LARGER}:next\n:hint"));
    assert!(first.contains("Hint 1 of 2") && !first.contains("Hint 2"), "{first}");
    assert!(sandbox.read("work/01-contracts.th").contains("if a < b"));
    assert!(learn(&sandbox, "--list", "").starts_with("✓  1  A first contract\n   2  Counterexamples  ← you are here"));
    let second = learn(&sandbox, "", ":hint\n:hint\n:lesson 1\n:reset\n:lesson 99\n:hnit");
    for expected in ["forge> :lesson 2", "Hint 2 of 2", "no more hints", "no lesson `99`", "did you mean `:hint`?"] {
        assert!(second.contains(expected), "{expected}: {second}");
    }
    assert!(sandbox.read("work/01-contracts.th").contains("{ a }\n"));
    assert!(sandbox.read("work/01-contracts.th.bak").contains("if a < b"));
}

#[test]
fn the_last_lesson_is_passed_by_building_a_program_that_runs() {
    let sandbox = Sandbox::with(&[]);
    let solution = include_str!("../../docs/course/14-build.md").rsplit("```").nth(1).unwrap();
    let said = learn(&sandbox, "--lesson 14", &format!("{}:build count", solution.trim_start_matches("forge")));
    let (before, after) = said.split_once("forge> :build count").unwrap();
    assert!(before.contains("→ Proved.") && !before.contains("Passed") && after.contains("✓ Passed."), "{said}");
    assert_eq!(finish(Command::new(sandbox.path("work/count")).args(["[7, 1, 7]", "7"])).stdout, "2\n");
}

#[test]
fn a_teacher_is_told_what_is_wrong_with_a_course() {
    let lesson = |start: u8, solution: u8| {
        let code = |body| format!("```\natom one() ensures: result == 1; body: {body};\n```\n");
        format!("# One\n## Exercise\n{}## Solution\n{}", code(start), code(solution))
    };
    let sandbox =
        Sandbox::with(&[("c/10-c.md", &lesson(2, 3)), ("c/2-b.md", &lesson(1, 1)), ("c/1-a.md", &lesson(2, 1))]);
    sandbox.write("c/README.md", "About this course.");
    let ran = sandbox.forge("learn c --check");
    let expected = "✓ 1-a\n✗ 2-b: its exercise passes as it is given\n✗ 10-c: its solution does not verify\n";
    assert!(ran.status == 1 && ran.stdout.starts_with(expected), "{}", ran.stdout);
    assert!(learn(&sandbox, "c", "atom one() ensures: result == 1; body: 1;").contains("✓ Passed."));
    sandbox.write("c/3.md", "# Three\n## Exercise\nNo code.");
    let ran = sandbox.forge("learn c");
    assert!(ran.status == 2 && ran.stderr.contains("`c/3.md` is not a lesson: `## Exercise` has no code block"));
}

#[test]
fn an_exercise_may_have_a_lemma_a_generic_function_and_a_mutable_parameter() {
    let code = |step: u8| {
        format!(
            "```\nproof fn grows(n: u64) req n > 0 ens n + n > n {{}}\n\
             fn same<T>(x: T) -> T req true ens result == x fx pure {{ x }}\n\
             atom half(x: i64) requires: x >= 0; ensures: result == x / 2; body: (x / 2);\n\
             fn bump(n: &mut u8) req *n < 9 ens *n == old(n) + 1 fx pure {{ *n += {step}; }}\n```\n"
        )
    };
    let sandbox = Sandbox::with(&[("a.md", &format!("# Bump\n## Exercise\n{}## Solution\n{}", code(2), code(1)))]);
    assert_eq!(sandbox.forge("learn a.md --check").stdout, "✓ a\n");
}

#[test]
fn a_lesson_is_read_and_passed_in_the_editor_of_a_small_terminal() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::start(home.path(), &["learn"]);
    terminal.expect("A first contract");
    terminal.until("the cursor in the body", |terminal| {
        terminal.screen.screen().contents().lines().any(|row| row.contains('▌') && row.contains("6 { a }"))
    });
    terminal.resize(60, 20);
    terminal.expect("pgdn for more");
    terminal.send("\x1bh");
    terminal.expect("Hint 1 of 2");
    terminal.expect("{ a }");
    terminal.send("\x06{ a }\x1b[3~{ if a < b { b } else { a } }");
    terminal.expect("Passed.");
    terminal.send("\x0e");
    terminal.expect("Lesson 2 of");
    terminal.expect("year % ");
    let file = home.path().join(".local/state/forge/learn/course/01-contracts.th");
    assert!(std::fs::read_to_string(file).unwrap().contains("if a < b"));
}

#[test]
fn every_task_is_in_view_at_80_by_24() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::start(home.path(), &["learn"]);
    terminal.resize(80, 24);
    let lessons = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/course")).unwrap();
    let letters = |text: &str| String::from_iter(text.chars().filter(|letter| letter.is_alphanumeric()));
    for path in std::collections::BTreeSet::from_iter(lessons.map(|file| file.unwrap().path())) {
        let text = std::fs::read_to_string(path).unwrap();
        let task = text.split("## Exercise").nth(1).unwrap().split("```").next().unwrap();
        terminal.until(task, |terminal| letters(&terminal.screen.screen().contents()).contains(&letters(task)));
        terminal.send("\x0e");
    }
}

#[test]
fn what_forge_suggests_waits_for_a_hint() {
    for (lesson, question, answer) in
        [(4, ":verify", "a + (b - a) / 2"), (4, ":repair", "a + (b - a) / 2"), (6, ":mutants", "ens result ==")]
    {
        let said = learn(&Sandbox::with(&[]), &format!("--lesson {lesson}"), &format!("{question}\n:hint\n{question}"));
        let (before, after) = said.split_once("forge> :hint").unwrap();
        assert!(!before.contains(answer) && after.contains(answer), "{said}");
    }
}
