//! The State pane: what there is to say about the cursor's line.

use crate::repl::look::{Role, Row};
use crate::session::report::{Item, Report};
use crate::tui::wording::{self, Mark};

pub fn item_at<'a>(report: &'a Report, file: &str, line: u32) -> Option<&'a Item> {
    let is_around = |item: &&Item| item.file == file && (item.extent.line..=item.extent.end_line).contains(&line);
    report.items.iter().map(|item| &**item).find(is_around)
}

/// `is_alone` where the Goals pane has no room to give the item's verdict and its messages.
pub fn rows(report: &Report, item: &Item, line: u32, is_alone: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    if is_alone {
        rows.push(wording::item(item, 0));
        let messages =
            report.diagnostics.iter().filter(|said| said.file == item.file && said.item.as_ref() == Some(&item.name));
        rows.extend(messages.flat_map(wording::message));
    }
    let here = item.goals.iter().filter(|goal| goal.place.line == line);
    let failing = item.failures().into_iter().filter(|goal| is_alone && goal.place.line != line);
    for goal in here.chain(failing) {
        let place = if goal.place.line == line { String::new() } else { format!("  line {}", goal.place.line) };
        rows.push(Mark::of_goal(goal).row().and(Role::Code, wording::one_line(&goal.text)).and(Role::Faint, place));
    }
    rows
}
