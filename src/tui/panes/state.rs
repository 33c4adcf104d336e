//! The State pane: what is to be shown at the cursor's line and after it, what the proofs there used, and what is known.

use crate::repl::look::{Role, Row};
use crate::session::report::{GoalStatus, Ground, Item, Report, State, StateGoal};
use crate::tui::wording::{self, Mark, one_line};

pub fn item_at<'a>(report: &'a Report, file: &str, line: u32) -> Option<&'a Item> {
    let is_around = |item: &&Item| item.file == file && (item.extent.line..=item.extent.end_line).contains(&line);
    report.items.iter().map(|item| &**item).find(is_around)
}

/// What is still to be shown comes before what is known, since a small pane has room only for the first rows.
pub fn rows(item: &Item, state: &State) -> Vec<Row> {
    let is_pressing = |goal: &&StateGoal| goal.here || goal.status != GoalStatus::Proved;
    let (mut pressing, proved): (Vec<&StateGoal>, Vec<&StateGoal>) = state.goals.iter().partition(is_pressing);
    pressing.sort_by_key(|goal| goal.status == GoalStatus::Proved);
    let plain = Vec::from_iter(pressing.extract_if(.., |goal| goal.used.as_ref().is_some_and(Vec::is_empty)));
    let goals = |goals: Vec<&StateGoal>| Vec::from_iter(goals.into_iter().flat_map(|one| goal(item, one)));
    let known = state.known.iter().map(|fact| ground(Row::new(Role::Text, "  "), fact)).collect();
    let sections = [
        ("to show", goals(pressing)),
        ("known", known),
        ("proved by the code alone", goals(plain)),
        ("proved further on", goals(proved)),
    ];
    let filled = sections.into_iter().filter(|(_, rows)| !rows.is_empty());
    filled.flat_map(|(heading, rows)| [Row::new(Role::Contract, heading)].into_iter().chain(rows)).collect()
}

fn goal(item: &Item, goal: &StateGoal) -> Vec<Row> {
    let mark = match (Mark::of_status(goal.status), Mark::of_item(item)) {
        // A proof is no better than what it rests on, which may be the item's other goals.
        (Mark::Proved, Mark::Failed | Mark::Partial) => Mark::Partial,
        (mark, _) => mark,
    };
    let place = if goal.here { String::new() } else { format!("  line {}", goal.line) };
    let mut rows = vec![mark.row().and(Role::Code, one_line(&goal.text)).and(Role::Faint, place)];
    rows.extend(goal.used.iter().flatten().map(|fact| ground(Row::new(Role::Faint, "  by "), fact)));
    rows
}

fn ground(lead: Row, fact: &Ground) -> Row {
    let place = fact.line.map(|line| format!(" {line}")).unwrap_or_default();
    lead.and(Role::Code, one_line(&fact.text)).and(Role::Faint, format!("  {}{place}", fact.source))
}

/// For where the Goals pane has no room to give the item's verdict and its messages.
pub fn standing<'a>(item: &Item, messages: impl Iterator<Item = &'a crate::session::report::Diagnostic>) -> Vec<Row> {
    let own = messages.filter(|said| said.file == item.file && said.item.as_ref() == Some(&item.name));
    let vacuity = item.battery.vacuity.iter().flat_map(wording::vacuity);
    [wording::item(item, 0)].into_iter().chain(own.flat_map(wording::message)).chain(vacuity).collect()
}
