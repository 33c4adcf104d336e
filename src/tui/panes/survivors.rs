//! The Survivors pane: the wrong programs that a contract accepts, and the clauses that would kill them. After them
//! come the mutants that could not be decided, and the survivors that the source accepts.

use super::list::Entry;
use crate::session::is_accepted;
use crate::session::report::{Item, Mutant, Report, Survivor};
use crate::tui::wording;

pub fn entries(report: &Report) -> Vec<Entry> {
    let mut items: Vec<&Item> = report.items.iter().map(|item| &**item).collect();
    items.sort_by_key(|item| !item.fails);
    let all = items.iter().flat_map(|item| item.battery.survivors.iter().map(|one| survivor(item, one)));
    let (living, accepted): (Vec<Entry>, Vec<Entry>) = all.partition(|entry| entry.survivor.is_some());
    let open = items.iter().flat_map(|item| item.battery.undecided_mutants.iter().map(|one| undecided(item, one)));
    living.into_iter().chain(open).chain(accepted).collect()
}

fn entry(item: &Item, mutant: &Mutant, rows: Vec<crate::repl::Row>) -> Entry {
    let line_in_item = mutant.place.line.saturating_sub(item.place.line);
    let part = format!("{line_in_item}:{} {} {}", mutant.place.column, mutant.original, mutant.mutated);
    Entry { command: Some(format!(":mutants {}", item.name)), ..Entry::of(item, &part, mutant.place, rows) }
}

fn survivor(item: &Item, survivor: &Survivor) -> Entry {
    let mutant =
        Mutant { place: survivor.place, original: survivor.original.clone(), mutated: survivor.mutated.clone() };
    if is_accepted(&item.accepted, survivor) {
        return entry(item, &mutant, vec![wording::mutant(item, &mutant, wording::Mark::Partial, "  accepted")]);
    }
    let rows = [vec![wording::mutant(item, &mutant, wording::Mark::Warning, "")], wording::witness(survivor)].concat();
    Entry { survivor: Some(survivor.clone()), ..entry(item, &mutant, rows) }
}

fn undecided(item: &Item, mutant: &Mutant) -> Entry {
    entry(item, mutant, vec![wording::mutant(item, mutant, wording::Mark::Open, "  undecided")])
}
