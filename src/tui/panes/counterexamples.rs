//! The Counterexamples pane: for each goal that is not proved, the input that breaks it, or the
//! state that the annotations allow.

use super::list::Entry;
use crate::repl::look::Role;
use crate::session::report::{Goal, GoalStatus, Item, Report};
use crate::tui::wording::{self, Mark};

/// `names_goals` where the Goals pane is not there to name them.
pub fn entries(report: &Report, names_goals: bool) -> Vec<Entry> {
    let mut failures: Vec<(&Item, &Goal)> =
        report.items.iter().flat_map(|item| item.failures().into_iter().map(move |goal| (&**item, goal))).collect();
    failures.retain(|(_, goal)| goal.waits_for.is_empty());
    failures.sort_by_key(|(_, goal)| goal.status);
    failures.into_iter().map(|(item, goal)| entry(item, goal, names_goals)).collect()
}

fn entry(item: &Item, goal: &Goal, names_goal: bool) -> Entry {
    let mark = Mark::of_goal(goal).row();
    let heading = match (&goal.counterexample, goal.status) {
        (Some(found), _) => mark.and(Role::Code, &found.call),
        _ if let Some(hole) = &goal.hole => {
            mark.and(Role::Function, &item.name).and(Role::Code, format!("  {}", hole.name))
        }
        (None, GoalStatus::Unknown) => mark.and(Role::Function, &item.name).and(Role::Faint, "  the solver ran out"),
        (None, _) => mark.and(Role::Function, &item.name).and(Role::Faint, "  no failing input found"),
    };
    let heading = heading.and(Role::Faint, format!("  line {}", goal.place.line));
    let evidence = wording::evidence(goal, names_goal).into_iter().map(|row| row.indented(2));
    let rows = [heading].into_iter().chain(evidence).collect();
    Entry { command: Some(format!(":goal {}", goal.address)), ..Entry::of(item, &goal.address, goal.place, rows) }
}
