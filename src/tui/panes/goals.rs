//! The Goals pane: every item with its level and kill ratio, failures first. An item shows what is
//! wrong with it, and its proved goals only when it is unfolded.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::list::{Entry, Worded};
use crate::repl::look::{Role, Row};
use crate::session::report::{Diagnostic, Goal, GoalStatus, Item, Place, Report, Severity};
use crate::tui::wording::{self, Mark};

/// The columns of a pane that borders, a mark, a level and a kill ratio take.
const BESIDE_A_NAME: usize = 24;
const LONGEST_ALIGNED_NAME: usize = 24;

/// `kept` is the key of an entry that stays in view even if it is a proved goal.
pub fn entries(
    report: &Report,
    weakened: &[Diagnostic],
    unfolded: &FxHashSet<String>,
    kept: Option<&str>,
    width: usize,
    worded: &mut Worded<(usize, bool)>,
) -> Vec<Arc<Entry>> {
    let mut messages: FxHashMap<(&str, &str), Vec<&Diagnostic>> = FxHashMap::default();
    let owners = if report.diagnostics.is_empty() && weakened.is_empty() { &[][..] } else { &report.items };
    let names: FxHashSet<(&str, &str)> = owners.iter().map(|item| (&*item.file, &*item.name)).collect();
    let mut loose = Vec::new();
    for message in report.diagnostics.iter().chain(weakened) {
        match message.item.as_deref().map(|name| (&*message.file, name)).filter(|owner| names.contains(owner)) {
            Some(owner) => messages.entry(owner).or_default().push(message),
            None => loose.push((message, loose_entry(message, loose.len()))),
        }
    }
    let mut items: Vec<&Arc<Item>> = report.items.iter().collect();
    let weakened = weakened.iter().filter(|said| said.code == Diagnostic::WEAKENED);
    let weakened: FxHashSet<&str> = weakened.filter_map(|said| said.item.as_deref()).collect();
    items.sort_by_key(|item| (!item.fails, !weakened.contains(&*item.name), Mark::of_item(item)));
    let fits = |length: &usize| length + BESIDE_A_NAME <= width && *length <= LONGEST_ALIGNED_NAME;
    let name_width = items.iter().map(|item| item.name.len()).filter(fits).max().unwrap_or(0);

    let urgent = loose.extract_if(.., |(message, entry)| entry.failure || message.code == Diagnostic::WEAKENED);
    let mut entries = Vec::from_iter(urgent.map(|(_, entry)| Arc::new(entry)));
    for item in items {
        let messages = messages.remove(&(&*item.file, &*item.name)).unwrap_or_default();
        let details = details(item, &messages, unfolded.contains(&item.name), kept);
        let failure = item.fails && !details.iter().any(|entry| entry.failure);
        let heading = || Entry { failure, ..Entry::of(item, "", item.place, vec![wording::item(item, name_width)]) };
        entries.push(worded.entry(item, (name_width, failure), heading));
        entries.extend(details.into_iter().map(Arc::new));
    }
    entries.extend(loose.into_iter().map(|(_, entry)| Arc::new(entry)));
    entries
}

fn details(item: &Item, messages: &[&Diagnostic], unfolded: bool, kept: Option<&str>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (number, message) in messages.iter().enumerate() {
        let entry = Entry::of(item, &format!("message {number}"), message.place, wording::message(message));
        entries.push(Entry { failure: message.severity == Severity::Error, ..entry });
    }
    entries.extend(item.failures().into_iter().map(|goal| goal_entry(item, goal)));
    if let Some(vacuity) = &item.battery.vacuity {
        entries.push(Entry {
            failure: item.fails,
            ..Entry::of(item, "vacuity", vacuity.place, wording::vacuity(vacuity))
        });
    }
    let proved = item.goals.iter().filter(|goal| goal.status == GoalStatus::Proved);
    let in_view = |goal: &&Goal| unfolded || kept.is_some_and(|key| key.ends_with(&goal.address));
    entries.extend(proved.filter(in_view).map(|goal| goal_entry(item, goal)));
    if unfolded {
        for fact in &item.inferred {
            let place = Place { line: fact.line, ..Place::default() };
            entries.push(Entry::of(
                item,
                &format!("{} {}", fact.line, fact.text),
                place,
                vec![wording::inferred(fact)],
            ));
        }
        let grounds = wording::grounds(item);
        entries.extend((!grounds.is_empty()).then(|| Entry::of(item, "grounds", item.place, grounds)));
    }
    for row in entries.iter_mut().flat_map(|entry| &mut entry.rows) {
        *row = std::mem::take(row).indented(2);
    }
    entries
}

fn goal_entry(item: &Item, goal: &Goal) -> Entry {
    let failure = matches!(goal.status, GoalStatus::Refuted | GoalStatus::Open);
    let entry = Entry::of(item, &goal.address, goal.place, vec![wording::goal(goal)]);
    Entry { failure, command: Some(format!(":goal {}", goal.address)), ..entry }
}

/// A message that belongs to no function.
fn loose_entry(message: &Diagnostic, number: usize) -> Entry {
    let mut rows = wording::message(message);
    if message.place.line > 0 {
        rows.push(Row::new(Role::Faint, format!("  {}:{}", message.file, message.place.line)));
    }
    let (key, file) = (format!("message {number}"), message.file.clone());
    Entry { key, file, place: message.place, rows, failure: message.severity == Severity::Error, ..Entry::default() }
}
