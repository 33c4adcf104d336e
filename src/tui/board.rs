//! The report as the panes show it: four lists and the source, with one selection between them.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::panes::list::{Entry, List, Worded};
use super::panes::source::Source;
use super::panes::verdicts::LineMap;
use super::panes::{Pane, counterexamples, effects, goals, state, survivors};
use crate::session::report::{BatteryState, Counterexample, Diagnostic, Item, Report};
use crate::session::{Documents, Update};

#[derive(Default)]
pub struct Board {
    pub update: Update,
    pub source: Source,
    pub filter: String,
    /// A mark for each item that `forge diff` would fail, and the text that they point into.
    pub weakened: (Vec<Diagnostic>, Documents),
    lists: [List; 4],
    /// The list whose selection the others and the source follow. It is in front when they are tabbed.
    leader: usize,
    /// The last report whose battery was done; its survivors stay until there are new ones.
    settled: Arc<Report>,
    unfolded: FxHashSet<String>,
    /// The user chose the selection, so it stays. Otherwise it goes to what an edit broke.
    pinned: bool,
    /// Names are aligned as far as this leaves room.
    goals_width: usize,
    /// The Goals pane or the State pane is in view, so the others do not repeat its goals.
    shows_goals: bool,
    headings: Worded<(usize, bool)>,
    effect_rows: Worded<()>,
}

impl Board {
    pub fn list(&self, pane: Pane) -> &List {
        &self.lists[pane as usize]
    }

    pub fn list_mut(&mut self, pane: Pane) -> &mut List {
        &mut self.lists[pane as usize]
    }

    pub fn leader(&self) -> Pane {
        Pane::LISTS[self.leader]
    }

    pub fn selected(&self) -> Option<&Entry> {
        self.lists[self.leader].selected()
    }

    pub fn is_pinned(&self) -> bool {
        self.pinned
    }

    pub fn battery_is_pending(&self) -> bool {
        !Arc::ptr_eq(&self.settled, &self.update.report)
    }

    /// `typed` is for an edit from the prompt, which is shown whatever was selected and whatever else fails.
    pub fn show(&mut self, mut update: Update, typed: bool) {
        super::stale::carry_over(&self.update, &mut update);
        if update.report.items.iter().all(|item| item.battery.state != BatteryState::Pending && !item.is_pending) {
            self.settled = update.report.clone();
        }

        self.update = update;
        self.pinned &= !typed;
        let before = self.selected().map(|entry| (entry.key.clone(), entry.place));
        self.rebuild();
        if self.source.holds_cursor {
            return self.select_at_cursor();
        }
        if !self.pinned {
            self.select_news(typed);
        }
        // The source stays where it was scrolled to, unless there is something new to see.
        self.follow_leader(typed || before != self.selected().map(|entry| (entry.key.clone(), entry.place)));
    }

    fn select_news(&mut self, typed: bool) {
        let affected: FxHashSet<&str> = self.update.affected_items().map(|item| &*item.name).collect();
        let is_news = |entry: &Entry| affected.contains(&*entry.item) || entry.item.is_empty() && entry.failure;
        let goals = &mut self.lists[Pane::Goals as usize];
        let _found = goals.select(|entry| entry.failure && is_news(entry))
            || !typed && goals.select(|entry| entry.failure)
            || goals.select(is_news);
        let found = goals.selected().cloned().unwrap_or_default();
        self.lists[self.leader].select_like(&found);
        if self.selected().is_none() {
            self.source.show(&found);
        }
    }

    pub fn rebuild(&mut self) {
        let report = &self.update.report;
        let kept = self.lists[Pane::Goals as usize].selected().filter(|_| self.pinned).map(|entry| &*entry.key);
        let entries = [
            goals::entries(report, &self.weakened.0, &self.unfolded, kept, self.goals_width, &mut self.headings),
            counterexamples::entries(report, !self.shows_goals).into_iter().map(Arc::new).collect(),
            survivors::entries(&self.settled).into_iter().map(Arc::new).collect(),
            effects::entries(report, &mut self.effect_rows),
        ];
        for (list, entries) in self.lists.iter_mut().zip(entries) {
            list.replace(entries, &self.filter);
        }
        self.headings.forget_unlisted();
        self.effect_rows.forget_unlisted();
    }

    /// `width` is that of the Goals pane, if its entries can be read.
    pub fn fit_goals(&mut self, width: Option<usize>, shows_goals: bool) {
        let fit = (width.unwrap_or(self.goals_width), shows_goals);
        if fit != (self.goals_width, self.shows_goals) {
            (self.goals_width, self.shows_goals) = fit;
            self.rebuild();
        }
    }

    /// Whether a list has more to say than that every function is pure.
    pub fn is_filled(&self, pane: Pane) -> bool {
        let has_effects = || self.update.report.items.iter().any(|item| !item.effects.declared.is_empty());
        !self.list(pane).entries.is_empty() && (pane != Pane::Effects || has_effects())
    }

    pub fn lead_with(&mut self, pane: Pane) {
        let changed = std::mem::replace(&mut self.leader, pane as usize) != pane as usize;
        if let Some(entry) = self.lists[self.leader].selected().filter(|_| changed) {
            self.source.show(entry);
        }
    }

    /// For when the user has moved the leading list's selection.
    pub fn pin(&mut self) {
        self.pinned = true;
        self.follow_leader(true);
    }

    fn follow_leader(&mut self, with_source: bool) {
        let Some(entry) = self.selected().cloned() else { return };
        for (index, list) in self.lists.iter_mut().enumerate() {
            // Most functions are pure, and going to one unasked would scroll the others out of view.
            if index != self.leader && (self.pinned || index != Pane::Effects as usize) {
                list.select_like(&entry);
            }
        }
        if with_source {
            self.source.show(&entry);
        }
    }

    /// Folds or unfolds the selected item's proved goals; with `None`, whichever it is not.
    pub fn fold(&mut self, fold: Option<bool>) {
        let Some(entry) = self.list(Pane::Goals).selected().cloned() else { return };
        if fold.unwrap_or(self.unfolded.contains(&entry.item)) {
            self.unfolded.remove(&entry.item);
            self.list_mut(Pane::Goals).select(|other| other.item == entry.item && other.file == entry.file);
        } else {
            self.unfolded.insert(entry.item);
        }
        self.rebuild();
        self.pin();
    }

    pub fn mark_weakened(&mut self, warnings: Vec<Diagnostic>) {
        let is_news = warnings != self.weakened.0;
        self.weakened = (warnings, self.update.documents.clone());
        if is_news {
            self.rebuild();
        }
    }

    /// The selected goal's, or else the first of the selected item.
    pub fn counterexample(&self) -> Option<&Counterexample> {
        let entry = self.selected()?;
        let item = self.update.report.items.iter().find(|item| item.name == entry.item && item.file == entry.file)?;
        let refuted = || item.goals.iter().filter(|goal| goal.counterexample.is_some() && !item.is_stale());
        refuted().find(|goal| entry.key.ends_with(&goal.address)).or(refuted().next())?.counterexample.as_ref()
    }

    /// From the source in view to its text among `documents`.
    pub fn line_map(&self, documents: &Documents) -> Option<LineMap> {
        let earlier = documents.iter().find(|earlier| Some(&*earlier.name) == self.source.name())?;
        Some(LineMap::between(&earlier.text, self.source.buffer()?.lines()))
    }

    /// The item at the cursor, and the cursor's line as the report counts it.
    pub fn at_cursor(&self) -> Option<(&Item, u32)> {
        let line = self.line_map(&self.update.documents)?.nearest(self.source.line() as usize - 1);
        Some((state::item_at(&self.update.report, self.source.name()?, line)?, line))
    }

    /// For when the user has moved the cursor.
    pub fn follow_cursor(&mut self) {
        self.source.seek_cursor();
        self.select_at_cursor();
    }

    /// Selects what each list has for the cursor's line, or else its item's first failure, or else that item.
    fn select_at_cursor(&mut self) {
        let Some((file, item, line)) =
            self.at_cursor().map(|(item, line)| (item.file.clone(), item.name.clone(), line))
        else {
            return;
        };
        let is_own = |entry: &Entry| entry.file == file && entry.item == item;
        for list in &mut self.lists {
            let _found = list.select(|entry| is_own(entry) && entry.failure && entry.place.line == line)
                || list.select(|entry| is_own(entry) && entry.failure)
                || list.select(|entry| is_own(entry) && entry.place.line == line)
                || list.select(is_own);
        }
        (self.leader, self.pinned) = (Pane::Goals as usize, false);
        let goal = self.selected().cloned().unwrap_or_default();
        self.list_mut(Pane::Counterexamples).select(|entry| entry.key == goal.key);
        self.source.place = goal.place;
    }
}
