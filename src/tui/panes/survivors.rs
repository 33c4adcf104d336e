//! The Survivors pane: the wrong programs that a contract accepts, and the clauses that would kill them.

use super::list::Entry;
use crate::session::report::{Item, Report, Survivor};
use crate::tui::wording;

pub fn entries(report: &Report) -> Vec<Entry> {
    let mut items: Vec<&Item> = report.items.iter().map(|item| &**item).collect();
    items.sort_by_key(|item| !item.fails);
    items.into_iter().flat_map(|item| item.battery.survivors.iter().map(|survivor| entry(item, survivor))).collect()
}

fn entry(item: &Item, survivor: &Survivor) -> Entry {
    let line_in_item = survivor.place.line.saturating_sub(item.place.line);
    let part = format!("{line_in_item}:{} {} {}", survivor.place.column, survivor.original, survivor.mutated);
    Entry {
        command: Some(format!(":mutants {}", item.name)),
        clause: survivor.suggestion.clone(),
        ..Entry::of(item, &part, survivor.place, wording::survivor(item, survivor))
    }
}
