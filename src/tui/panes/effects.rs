//! The Effects pane: each function's effect row, and where each effect comes from. Pure functions come last.

use std::sync::Arc;

use super::list::{Entry, Worded};
use crate::session::report::{Item, ItemKind, Report, Status};
use crate::tui::wording;

pub fn entries(report: &Report, worded: &mut Worded<()>) -> Vec<Arc<Entry>> {
    let is_pure = |item: &Item| item.effects.declared.is_empty() && item.effects.used.is_empty();
    // A broken item's row is unknown, which is not the same as pure.
    let has_row = |item: &&Arc<Item>| {
        matches!(item.kind, ItemKind::Function | ItemKind::Atom) && !(item.status == Status::Error && is_pure(item))
    };
    let mut items: Vec<&Arc<Item>> = report.items.iter().filter(has_row).collect();
    items.sort_by_key(|item| is_pure(item));
    let entry = |item: &Item| {
        let place = item.effects.uses.first().map_or(item.place, |first| first.place);
        Entry {
            command: Some(format!(":effects {}", item.name)),
            details: wording::enforcement(item),
            ..Entry::of(item, "", place, wording::effects(item))
        }
    };
    items.into_iter().map(|item| worded.entry(item, (), || entry(item))).collect()
}
