//! The source: highlighted, with a verdict in each line's gutter, and beside a failing line the
//! values that break it.

use std::collections::BTreeMap;
use std::ops::Range;

use ratatui::layout::{Margin, Rect};

use super::list::Entry;
use crate::repl::look::{Role, Row, Token};
use crate::session::report::{GoalStatus, Item, Place, Report};
use crate::session::{Document, Documents, Update};
use crate::tui::canvas::Canvas;
use crate::tui::keys::Motion;
use crate::tui::wording::{self, Mark};

/// The rows that one line, or one note, may fill.
const LONGEST_LINE: usize = 6;
const LONGEST_NOTE: usize = 2;

#[derive(Default)]
pub struct Source {
    /// The newest text, which the report may not have caught up with.
    pub documents: Documents,
    file: String,
    /// The selection, in `file`.
    place: Place,
    /// Counted from 0.
    top: usize,
    /// The selection has moved since the last frame.
    seek: bool,
    /// The line on each row, as last drawn.
    drawn: Vec<usize>,
}

/// What the report says about one line.
#[derive(Default)]
struct Verdict {
    mark: Option<Mark>,
    /// The mark of the item that the line is in.
    within: Option<Mark>,
    note: Option<(Mark, Row)>,
    culprit: Option<Place>,
}

impl Source {
    pub fn document(&self) -> Option<&Document> {
        self.documents.iter().find(|document| document.name == self.file).or(self.documents.first())
    }

    /// A long path loses its start.
    pub fn title(&self, width: usize) -> String {
        let Some(document) = self.document() else { return "Source".into() };
        let mut title = document.name.clone();
        if document.unsaved {
            title += " · unsaved";
        }
        if let (Some(index), 2..) = (self.documents.element_offset(document), self.documents.len()) {
            title += &format!(" · file {} of {}", index + 1, self.documents.len());
        }
        match title.chars().count().checked_sub(width) {
            Some(excess @ 1..) => ['…'].into_iter().chain(title.chars().skip(excess + 1)).collect(),
            _ => title,
        }
    }

    /// The line that an editor should open at.
    pub fn line(&self) -> u32 {
        let selected = (self.place.line as usize).checked_sub(1).filter(|line| self.drawn.contains(line));
        selected.unwrap_or(self.top) as u32 + 1
    }

    pub fn show(&mut self, entry: &Entry) {
        if entry.place.line > 0 || self.documents.iter().any(|document| document.name == entry.file) {
            if self.file != entry.file {
                (self.file, self.top) = (entry.file.clone(), 0);
            }
            (self.place, self.seek) = (entry.place, true);
        }
    }

    pub fn next_file(&mut self, direction: isize) {
        if let Some(index) = self.document().and_then(|document| self.documents.element_offset(document)) {
            let next = (index as isize + direction).rem_euclid(self.documents.len() as isize);
            (self.file, self.place, self.top) = (self.documents[next as usize].name.clone(), Place::default(), 0);
        }
    }

    pub fn travel(&mut self, motion: Motion) {
        self.seek = false;
        self.top = motion.apply(self.top, self.drawn.last().map_or(1, |last| last - self.drawn[0]));
    }

    /// The line that is drawn on a row, counted from 1.
    pub fn line_at(&self, row: usize) -> Option<u32> {
        self.drawn.get(row).map(|&line| line as u32 + 1)
    }

    /// Scrolls back to the selection, as after a change of size.
    pub fn seek(&mut self) {
        self.seek |= self.drawn.contains(&(self.place.line as usize).wrapping_sub(1));
    }

    pub fn draw(&mut self, canvas: &mut Canvas, pane: Rect, update: &Update, stale: bool) {
        let Some(document) = self.document().cloned() else { return };
        let area = pane.inner(Margin::new(1, 1));
        let height = usize::from(area.height);
        let lines = lines_of(&document);
        let selected = (self.place.line as usize).checked_sub(1).filter(|&line| line < lines.len());
        let sought = selected.filter(|_| std::mem::take(&mut self.seek));
        if let Some(line) = sought.filter(|line| !(self.top..self.top + height.saturating_sub(1)).contains(line)) {
            self.top = line.saturating_sub(height / 2);
        }
        // One screen more than fits, since wrapped lines may push the selection, or the last line, further down.
        let last_top = lines.len().saturating_sub(height);
        let (wanted_top, first) = (self.top, self.top.min(last_top));
        let window = first..(first + 2 * height).min(lines.len());
        let blocks = self.blocks(canvas, &document, &lines, window.clone(), area.width.into(), update);
        let rows_between =
            |from: usize, to: usize| blocks[from - first..to - first].iter().map(Vec::len).sum::<usize>();
        self.top = first;
        while self.top + 1 < window.end
            && match sought.filter(|line| window.contains(line)) {
                Some(line) => self.top < line && rows_between(self.top, line + 1) > height,
                None => self.top < wanted_top && rows_between(self.top, window.end) > height,
            }
        {
            self.top += 1;
        }

        self.drawn.clear();
        let rows =
            window.zip(&blocks).skip(self.top - first).flat_map(|(line, rows)| rows.iter().map(move |row| (line, row)));
        for (area, (line, row)) in area.rows().zip(rows) {
            canvas.row(area, row);
            self.drawn.push(line);
        }
        if stale {
            canvas.dim(area);
        }
        canvas.scroll_mark(pane, self.top, self.drawn.last().map_or(0, |last| last + 1 - self.top), lines.len());
    }

    /// The rows of each line in the window.
    fn blocks(
        &self,
        canvas: &Canvas,
        document: &Document,
        lines: &[&str],
        window: Range<usize>,
        width: usize,
        update: &Update,
    ) -> Vec<Vec<Row>> {
        let judged = update.documents.iter().find(|judged| judged.name == document.name).map(lines_of);
        let selection = if self.file == document.name { self.place } else { Place::default() };
        let mut verdicts = Verdicts { window: window.clone(), selection, lines: BTreeMap::new() };
        verdicts.read(&update.report, &document.name);
        let digits = lines.len().to_string().len();
        let tokens = canvas.highlighter.lines(lines.iter().copied(), window.clone());
        let block = |(index, tokens): (usize, std::rc::Rc<[Token]>)| {
            let number = index as u32 + 1;
            // An old verdict stays only on a line that has not changed.
            let unchanged = judged.as_ref().is_some_and(|judged| judged.get(index) == Some(&lines[index]));
            let verdict = verdicts.lines.remove(&number).filter(|_| unchanged).unwrap_or_default();
            let culprit = verdict.culprit.map(|place| (wording::bytes_of(place, number, lines[index]), Role::Culprit));
            let visible = &lines[index][..lines[index].floor_char_boundary(4 * width * LONGEST_LINE)];
            let code = Row::of_tokens(visible, &culprit.into_iter().chain(tokens.iter().cloned()).collect::<Vec<_>>());
            let rows = annotate(code, verdict.note.as_ref().map(|(_, note)| note), width.saturating_sub(digits + 4));
            let gutters =
                (0..).map(|row| gutter(&verdict, (row == 0).then_some(number), digits, number == selection.line));
            gutters.zip(rows).map(|(gutter, row)| gutter.then(row)).collect()
        };
        window.zip(tokens).map(block).collect()
    }
}

fn lines_of(document: &Document) -> Vec<&str> {
    document.text.trim_start_matches('\u{feff}').lines().collect()
}

/// Puts the note beside the code if there is room, and else under it.
fn annotate(code: Row, note: Option<&Row>, width: usize) -> Vec<Row> {
    let mut rows = code.wrapped(width, LONGEST_LINE);
    match (note, rows.last_mut()) {
        (Some(note), Some(last)) if last.width() + 4 + note.width() <= width => {
            *last = std::mem::take(last).and(Role::Faint, "  ← ").then(note.clone());
        }
        (Some(note), _) => rows.extend(Row::new(Role::Faint, "  ↑ ").then(note.clone()).wrapped(width, LONGEST_NOTE)),
        (None, _) => {}
    }
    rows
}

fn gutter(verdict: &Verdict, number: Option<u32>, digits: usize, selected: bool) -> Row {
    let mark = match (verdict.mark.filter(|_| number.is_some()), verdict.within) {
        (Some(mark), _) => mark.row(),
        (None, Some(item)) => Row::new(item.role(), "│ "),
        (None, None) => Row::new(Role::Text, "  "),
    };
    let number = format!("{:>digits$} ", number.map(|number| number.to_string()).unwrap_or_default());
    let cursor = Row::new(Role::Focus, if selected { "▌" } else { " " });
    cursor.then(mark).and(if selected { Role::Focus } else { Role::Faint }, number)
}

/// The verdicts of the lines in a window, by line number.
struct Verdicts {
    window: Range<usize>,
    selection: Place,
    lines: BTreeMap<u32, Verdict>,
}

impl Verdicts {
    fn read(&mut self, report: &Report, file: &str) {
        for item in report.items.iter().filter(|item| item.file == file) {
            if !self.lines_in(item.extent).is_empty() {
                self.read_item(item);
            }
        }
        for message in report.diagnostics.iter().filter(|message| message.file == file) {
            let mark = Mark::of_message(message);
            self.blame(message.place, mark, Row::new(mark.role(), wording::one_line(&message.message)));
        }
    }

    fn read_item(&mut self, item: &Item) {
        let own = Mark::of_item(item);
        for line in self.lines_in(item.extent) {
            self.lines.entry(line).or_default().within = Some(own);
        }
        self.mark(item.place.line, own);
        for goal in &item.goals {
            match goal.status {
                // A proof is no better than what it rests on.
                GoalStatus::Proved if own == Mark::Partial => self.mark(goal.place.line, own),
                GoalStatus::Proved => self.mark(goal.place.line, Mark::Proved),
                _ => self.blame(goal.place, Mark::of_goal(goal), wording::values(goal)),
            }
        }
        if let Some(vacuity) = &item.battery.vacuity {
            self.blame(vacuity.place, Mark::Warning, Row::new(Role::Warning, wording::one_line(&vacuity.reason)));
        }
        for survivor in &item.battery.survivors {
            self.mark(survivor.place.line, Mark::Warning);
            if survivor.place == self.selection {
                self.blame(survivor.place, Mark::Warning, Row::new(Role::Value, wording::one_line(&survivor.witness)));
            }
        }
    }

    fn lines_in(&self, place: Place) -> Range<u32> {
        place.line.max(self.window.start as u32 + 1)..place.end_line.min(self.window.end as u32) + 1
    }

    fn mark(&mut self, line: u32, mark: Mark) {
        let worst = &mut self.lines.entry(line).or_default().mark;
        *worst = Some(worst.map_or(mark, |other| other.min(mark)));
    }

    /// A line has room for one note: the selection's, or else the worst.
    fn blame(&mut self, place: Place, mark: Mark, note: Row) {
        self.mark(place.line, mark);
        let selection = self.selection;
        let verdict = self.lines.entry(place.line).or_default();
        let rank = |place: Option<Place>, mark: Mark| (place != Some(selection), mark);
        if verdict.note.as_ref().is_none_or(|(other, _)| rank(Some(place), mark) < rank(verdict.culprit, *other)) {
            (verdict.note, verdict.culprit) = (Some((mark, note)), Some(place));
        }
    }
}
