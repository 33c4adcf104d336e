//! What a report says about each line of a document: a mark for its gutter, a note, and what to underline.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::repl::look::{Role, Row};
use crate::session::is_accepted;
use crate::session::report::{Diagnostic, GoalStatus, Item, Place, Report};
use crate::tui::buffer::lines_of;
use crate::tui::wording::{self, Mark};

/// Finds a line of the present text in an earlier one. What was said of a line holds only while it is unchanged.
pub struct LineMap {
    /// How many lines the two share at the start, and at the end.
    head: usize,
    tail: usize,
    then: usize,
    now: usize,
}

impl LineMap {
    pub fn between(earlier: &str, now: &[String]) -> LineMap {
        let then = lines_of(earlier);
        let head = then.iter().zip(now).take_while(|(then, now)| *then == now).count();
        let ends = then[head..].iter().rev().zip(now[head..].iter().rev());
        LineMap { head, tail: ends.take_while(|(then, now)| *then == now).count(), then: then.len(), now: now.len() }
    }

    /// As `number`, but a changed line stands for the nearest of those that it replaced.
    pub fn nearest(&self, index: usize) -> u32 {
        self.number(index).unwrap_or((index + 1).min(self.then - self.tail).max(1) as u32)
    }

    /// The number that the line with this index had.
    pub fn number(&self, index: usize) -> Option<u32> {
        let moved = (index + self.tail >= self.now).then(|| index + self.then - self.now);
        (index < self.head).then_some(index).or(moved).map(|index| index as u32 + 1)
    }
}

#[derive(Default)]
pub struct Verdict {
    pub mark: Option<Mark>,
    /// The mark of the item that the line is in.
    pub within: Option<Mark>,
    /// That item's verdict is an earlier one.
    pub is_stale: bool,
    pub note: Option<(Mark, Row)>,
    pub culprit: Option<Place>,
    pub survivors: Vec<Place>,
    /// The run in view took this line.
    pub ran: bool,
    /// The likeliest cause of that run's failure.
    pub suspect: Option<Place>,
}

impl Verdict {
    /// It hides any note but a failure's. An acceptance needs none, since it stands in the source.
    pub fn warn(&mut self, warning: &Diagnostic) {
        let mark = Mark::of_message(warning);
        self.mark = Some(self.mark.map_or(mark, |other| other.min(mark)));
        if mark == Mark::Weakened && self.note.as_ref().is_none_or(|(other, _)| mark < *other) {
            self.note = Some((mark, Row::new(mark.role(), wording::one_line(&warning.message))));
        }
    }
}

pub struct Verdicts {
    /// The numbers of the lines that are wanted.
    window: Range<u32>,
    selection: Place,
    pub lines: BTreeMap<u32, Verdict>,
}

impl Verdicts {
    pub fn of(report: &Report, file: &str, window: Range<u32>, selection: Place) -> Verdicts {
        let mut verdicts = Verdicts { window, selection, lines: BTreeMap::new() };
        for item in report.items.iter().filter(|item| item.file == file) {
            if !verdicts.lines_in(item.extent).is_empty() {
                verdicts.read_item(item);
            }
        }
        for message in report.diagnostics.iter().filter(|message| message.file == file) {
            let mark = Mark::of_message(message);
            verdicts.blame(message.place, mark, Row::new(mark.role(), wording::one_line(&message.message)));
        }
        verdicts
    }

    fn read_item(&mut self, item: &Item) {
        let own = Mark::of_item(item);
        for line in self.lines_in(item.extent) {
            let verdict = self.lines.entry(line).or_default();
            (verdict.within, verdict.is_stale) = (Some(own), item.is_stale());
        }
        if item.is_stale() {
            let note = Row::new(Role::Faint, "stale: what it uses has an error");
            self.lines.entry(item.place.line).or_default().note = Some((Mark::Pending, note));
        }
        self.mark(item.place.line, own);
        for goal in &item.goals {
            match goal.status {
                // A line whose own goals hold may still be the wrong one.
                GoalStatus::Proved if own == Mark::Failed => {}
                // A proof is no better than what it rests on.
                GoalStatus::Proved if own == Mark::Partial => self.mark(goal.place.line, own),
                GoalStatus::Proved => self.mark(goal.place.line, Mark::Proved),
                _ => self.blame(goal.place, Mark::of_goal(goal), wording::values(goal)),
            }
        }
        if let Some(vacuity) = &item.battery.vacuity {
            self.blame(vacuity.place, Mark::Warning, Row::new(Role::Warning, wording::one_line(&vacuity.reason)));
        }
        for survivor in item.battery.survivors.iter().filter(|survivor| !is_accepted(&item.accepted, survivor)) {
            self.mark(survivor.place.line, Mark::Warning);
            self.lines.entry(survivor.place.line).or_default().survivors.push(survivor.place);
        }
    }

    fn lines_in(&self, place: Place) -> Range<u32> {
        place.line.max(self.window.start)..(place.end_line + 1).min(self.window.end)
    }

    fn mark(&mut self, line: u32, mark: Mark) {
        let worst = &mut self.lines.entry(line).or_default().mark;
        *worst = Some(worst.map_or(mark, |other| other.min(mark)));
    }

    /// A line has room for one note: the selection's, or else the worst.
    pub fn blame(&mut self, place: Place, mark: Mark, note: Row) {
        self.mark(place.line, mark);
        let selection = self.selection;
        let verdict = self.lines.entry(place.line).or_default();
        let rank = |place: Option<Place>, mark: Mark| (place != Some(selection), mark);
        if verdict.note.as_ref().is_none_or(|(other, _)| rank(Some(place), mark) < rank(verdict.culprit, *other)) {
            (verdict.note, verdict.culprit) = (Some((mark, note)), Some(place));
        }
    }
}
