//! The proof state at the cursor, and the values of a run.

use super::*;

const SUM: &str = "\
fn triple(n: u32) -> u32
  req n < 100
  ens result == 3 * n
  fx pure
{
  let mut total: u32 = 0;
  for i in 0..n
    inv total == 3 * i
  {
    total += 3;
  }
  total
}
";

fn line_with(workspace: &mut Workspace, text: &str) -> String {
    workspace.screen().lines().find(|line| line.contains(text)).unwrap().into()
}

#[test]
fn the_state_follows_the_cursor() {
    let mut workspace = Workspace::editing(SUM, 140, 30);
    workspace.find("total +=");
    let state = workspace.app.state.text();
    let (goals, known) = state.split_once("known\n").unwrap();
    assert!(goals.contains("fits u32") && goals.contains("  by ") && known.contains("total == 3 * i"), "{state}");
    workspace.snapshot("state");
    workspace.find("let mut");
    let state = workspace.app.state.text();
    let known = state.split("proved further on").next().unwrap();
    assert!(known.contains("n < 100") && !known.contains("total == 3 * i"), "{state}");
}

#[test]
fn a_pinned_call_shows_its_values_turn_by_turn_and_follows_an_edit() {
    let mut workspace = Workspace::editing(SUM, 100, 30);
    workspace.control('p');
    workspace.keys("4)\n");

    assert!(line_with(&mut workspace, "total += 3").contains("← total = 3 "), "{}", workspace.screen());
    workspace.alt('.');
    assert!(line_with(&mut workspace, "total += 3").contains("← total = 6 "), "{}", workspace.screen());
    workspace.find("3;");
    workspace.keys("1 + 2;");
    assert!(line_with(&mut workspace, "total += 1").contains("← total = 6 "), "{}", workspace.screen());
    workspace.control('p');
    workspace.control('u');
    workspace.keys("\n");
    assert!(!workspace.screen().contains('←'));
}

#[test]
fn a_failing_run_marks_its_lines_and_its_culprit_and_is_opened_up() {
    let lesson = include_str!("../../../docs/course/02-counterexamples.md");
    let mut workspace = Workspace::open(lesson.split("```").nth(1).unwrap().trim_start_matches("forge"), 120, 30);
    assert!(line_with(&mut workspace, "return false").contains("likeliest culprit"), "{}", workspace.screen());
    assert!(!line_with(&mut workspace, "  year % 4 == 0").starts_with("│ ┃"), "{}", workspace.screen());

    let source = "spec fn rises(xs: &[u8]) -> bool { xs.len() < 2 || xs[0] <= xs[1] }\n\
                  fn claim(xs: &[u8]) -> bool req true ens result ==> rises(xs) fx pure { true }";
    let workspace = Workspace::open(source, 120, 30);
    let said = workspace.app.board.list(panes::Pane::Counterexamples).text();
    assert!(said.contains("because") && said.contains("xs[0] <= xs[1] is false"), "{said}");
}
