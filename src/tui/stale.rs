//! While a signature is half typed, the items that use it cannot be checked. Their last verdicts stand, marked stale.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::session::Update;
use crate::session::report::{Item, Place, Report, Status};

/// Gives each item that only another's error keeps from being checked its verdict in `shown`, if its text is the same.
pub fn carry_over(shown: &Update, update: &mut Update) {
    if !update.report.items.iter().any(|item| item.is_blocked) {
        return;
    }
    let key = |item: &Item| (item.file.clone(), item.name.clone());
    let judged = shown.report.items.iter().filter(|item| item.status != Status::Error && !item.is_pending);
    let judged: FxHashMap<(String, String), &Item> = judged.map(|item| (key(item), &**item)).collect();
    let [then, now] = [&shown.documents, &update.documents]
        .map(|documents| FxHashMap::from_iter(documents.iter().map(|it| (&*it.name, Vec::from_iter(it.text.lines())))));
    let lines = |item: &Item| item.extent.line.saturating_sub(1) as usize..item.extent.end_line as usize;

    let (mut report, mut carried) = (Report::clone(&update.report), FxHashSet::default());
    for item in report.items.iter_mut().filter(|item| item.is_blocked) {
        let Some(earlier) = judged.get(&key(item)) else { continue };
        let texts =
            [(&then, lines(earlier)), (&now, lines(item))].map(|(all, lines)| all.get(&*earlier.file)?.get(lines));
        if texts[0].is_some() && texts[0] == texts[1] {
            *item = Arc::new(moved(earlier, item.place.line.wrapping_sub(earlier.place.line)));
            carried.insert((&*earlier.file, &*earlier.name));
        }
    }
    report.diagnostics.retain(|said| !said.item.as_deref().is_some_and(|name| carried.contains(&(&*said.file, name))));
    // They index the messages.
    update.fresh_diagnostics.clear();
    update.report = report.into();
}

/// `lines` wraps round for a move upwards.
fn moved(earlier: &Item, lines: u32) -> Item {
    let mut item = Item { is_blocked: true, ..earlier.clone() };
    let battery = &mut item.battery;
    let places = (item.goals.iter_mut().map(|goal| &mut goal.place))
        .chain(battery.survivors.iter_mut().map(|survivor| &mut survivor.place))
        .chain(battery.undecided_mutants.iter_mut().map(|mutant| &mut mutant.place))
        .chain(battery.vacuity.iter_mut().map(|vacuity| &mut vacuity.place))
        .chain(item.effects.uses.iter_mut().map(|used| &mut used.place))
        .chain([&mut item.place, &mut item.extent]);
    for Place { line, end_line, .. } in places {
        (*line, *end_line) = (line.wrapping_add(lines), end_line.wrapping_add(lines));
    }
    item.inferred.iter_mut().for_each(|fact| fact.line = fact.line.wrapping_add(lines));
    item
}
