//! A list of entries with a selection that keeps to its entry when the list is made again.

use std::sync::Arc;

use ratatui::layout::{Margin, Rect};
use rustc_hash::FxHashMap;

use crate::repl::look::{Role, Row};
use crate::session::report::{Item, Place, Survivor};
use crate::tui::canvas::Canvas;
use crate::tui::keys::Motion;

/// The rows that one value or message may fill; `:goal` prints it whole.
const LONGEST_ROW: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// The same after an edit, and the same for one goal in every list.
    pub key: String,
    /// The name of the item that it belongs to.
    pub item: String,
    pub file: String,
    pub place: Place,
    pub rows: Vec<Row>,
    /// More rows, for when it is the leading selection.
    pub details: Vec<Row>,
    pub failure: bool,
    /// The command that explains it. Without one, opening it unfolds its item.
    pub command: Option<String>,
    /// One that a key can kill with its clause, or accept.
    pub survivor: Option<Survivor>,
}

impl Entry {
    /// An entry at a place in an item. `part` tells it from the item's other entries.
    pub fn of(item: &Item, part: &str, place: Place, rows: Vec<Row>) -> Entry {
        let key = format!("{}\n{}\n{part}", item.file, item.name);
        Entry { key, item: item.name.clone(), file: item.file.clone(), place, rows, ..Entry::default() }
    }

    fn wrapped(&self, width: u16, in_detail: bool) -> Vec<Row> {
        self.rows
            .iter()
            .chain(self.details.iter().filter(|_| in_detail))
            .flat_map(|row| row.wrapped(width.into(), LONGEST_ROW))
            .collect()
    }
}

/// The entries of items, kept so that a save words only the items that it changed. `K` is all else that one shows.
/// Each holds its item, so no other item can have that address.
#[derive(Default)]
pub struct Worded<K>(FxHashMap<(usize, K), (Arc<Item>, Arc<Entry>)>);

impl<K: Eq + std::hash::Hash> Worded<K> {
    pub fn entry(&mut self, item: &Arc<Item>, key: K, word: impl FnOnce() -> Entry) -> Arc<Entry> {
        self.0.entry((Arc::as_ptr(item).addr(), key)).or_insert_with(|| (item.clone(), word().into())).1.clone()
    }

    pub fn forget_unlisted(&mut self) {
        self.0.retain(|_, (_, entry)| Arc::strong_count(entry) > 1);
    }
}

#[derive(Default)]
pub struct List {
    pub entries: Vec<Arc<Entry>>,
    selected: usize,
    top: usize,
    /// Rows scrolled out of a selected entry that is taller than the pane, and how many could be.
    skipped: usize,
    overhang: usize,
    /// The entry on each row, as last drawn.
    drawn: Vec<usize>,
}

impl List {
    /// Keeps the selection on its entry, or else in its item, or else where it was.
    pub fn replace(&mut self, mut entries: Vec<Arc<Entry>>, filter: &str) {
        let filter = filter.to_lowercase();
        let has = |text: &str| text.to_lowercase().contains(&filter);
        entries.retain(|entry| filter.is_empty() || has(&entry.item) || entry.rows.iter().any(|row| has(&row.text())));
        let before = self.selected().cloned();
        self.entries = entries;
        self.selected = self.selected.min(self.entries.len().saturating_sub(1));
        if let Some(before) = before {
            self.select_like(&before);
        }
    }

    pub fn selected(&self) -> Option<&Entry> {
        self.entries.get(self.selected).map(Arc::as_ref)
    }

    /// Selects the first entry that is wanted, and says whether there is one.
    pub fn select(&mut self, wanted: impl Fn(&Entry) -> bool) -> bool {
        self.entries.iter().position(|entry| wanted(entry)).map(|index| self.go_to(index)).is_some()
    }

    pub fn select_like(&mut self, other: &Entry) {
        if !self.select(|entry| entry.key == other.key) {
            self.select(|entry| entry.item == other.item && entry.file == other.file);
        }
    }

    /// Selects what is drawn on a row, and says whether it was selected already.
    pub fn click(&mut self, row: usize) -> bool {
        let Some(&index) = self.drawn.get(row).filter(|&&index| index < self.entries.len()) else { return false };
        let again = index == self.selected;
        self.go_to(index);
        again
    }

    /// Goes round to the next failure in a direction, and says whether there is one.
    pub fn next_failure(&mut self, direction: isize) -> bool {
        let count = self.entries.len() as isize;
        let mut round = (1..=count).map(|step| (self.selected as isize + step * direction).rem_euclid(count) as usize);
        round.find(|&index| self.entries[index].failure).map(|index| self.go_to(index)).is_some()
    }

    pub fn travel(&mut self, motion: Motion) {
        let page = self.drawn.last().map_or(1, |last| last - self.drawn[0]);
        match motion {
            Motion::Rows(1) if self.skipped < self.overhang => self.skipped += 1,
            Motion::Rows(-1) if self.skipped > 0 => self.skipped -= 1,
            _ => self.go_to(motion.apply(self.selected, page)),
        }
    }

    fn go_to(&mut self, index: usize) {
        let index = index.min(self.entries.len().saturating_sub(1));
        if index != self.selected {
            (self.selected, self.skipped, self.overhang) = (index, 0, 0);
        }
    }

    pub fn text(&self) -> String {
        self.entries
            .iter()
            .flat_map(|entry| entry.rows.iter().chain(&entry.details))
            .map(|row| row.text() + "\n")
            .collect()
    }

    /// `leading` is for the list whose selection the source shows.
    pub fn draw(&mut self, canvas: &mut Canvas, pane: Rect, leading: bool, focused: bool) {
        let area = pane.inner(Margin::new(1, 1));
        let text = Rect { x: area.x + 1, width: area.width.saturating_sub(1), ..area };
        let detailed = leading.then_some(self.selected);
        self.scroll_to_selection(text, detailed);
        let entries = self.entries.iter().enumerate().skip(self.top);
        let rows = entries.flat_map(|(index, entry)| {
            entry.wrapped(text.width, detailed == Some(index)).into_iter().map(move |row| (index, row))
        });
        self.drawn.clear();
        for (line, (index, row)) in area.rows().zip(rows.skip(self.skipped)) {
            let selected = leading && index == self.selected;
            canvas.row(line, &Row::new(Role::Focus, if selected { "▌" } else { " " }).then(row));
            if selected && focused {
                canvas.tint(line, Role::Selection);
            }
            self.drawn.push(index);
        }
        let shown = self.drawn.last().map_or(0, |last| last + 1 - self.top);
        canvas.scroll_mark(pane, self.top, shown, self.entries.len());
    }

    /// Scrolls as little as shows the whole selection, and leaves no room unused at the end.
    fn scroll_to_selection(&mut self, area: Rect, detailed: Option<usize>) {
        let height = |index: usize| {
            self.entries.get(index).map_or(0, |entry| entry.wrapped(area.width, detailed == Some(index)).len())
        };
        let top_for = |last: usize| {
            let mut used = 0;
            let fits = |&index: &usize| {
                used += height(index);
                used <= area.height.into()
            };
            (0..=last).rev().take_while(fits).last().unwrap_or(last)
        };
        let highest = top_for(self.entries.len().saturating_sub(1)).min(self.selected);
        let top = self.top.min(highest).max(top_for(self.selected));
        self.overhang = height(self.selected).saturating_sub(area.height.into());
        (self.top, self.skipped) = (top, self.skipped.min(self.overhang));
    }
}
