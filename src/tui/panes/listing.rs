//! Draws a buffer: highlighted, with a verdict in each line's gutter, and beside a line the values that bear on it.

use std::ops::Range;

use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::Modifier;
use unicode_width::UnicodeWidthChar;

use super::verdicts::Verdict;
use crate::repl::look::{Role, Row, TAB, Token, shown};
use crate::session::report::Place;
use crate::tui::buffer::{Buffer, Point, byte_at};
use crate::tui::canvas::Canvas;
use crate::tui::keys::Motion;
use crate::tui::wording::Mark;

/// The rows that one line, or one note, may fill.
const LONGEST_LINE: usize = 6;
const LONGEST_NOTE: usize = 2;
/// A note that is cut to fewer columns would say nothing.
const SHORTEST_NOTE: usize = 12;
/// The lines that stay in view on each side of the cursor.
const CONTEXT: usize = 2;

#[derive(Default)]
pub struct Listing {
    /// Counted from 0.
    top: usize,
    /// The next frame brings the cursor into view.
    pub seeks: bool,
    /// As last drawn: the area without its gutter, and its rows.
    area: Rect,
    drawn: Vec<Strip>,
}

/// One row of the pane.
struct Strip {
    line: usize,
    /// Of its line. None for a row of a note.
    bytes: Option<Range<usize>>,
    /// The columns before them.
    hang: usize,
    row: Row,
}

pub struct Manner {
    pub is_editing: bool,
    /// A note that has no room beside its line goes under it. That moves the lines below.
    pub notes_under: bool,
    /// The verdicts are out of date.
    pub is_stale: bool,
}

fn columns(letter: char) -> usize {
    if letter == '\t' { TAB.len() } else { shown(letter).width().unwrap_or(0) }
}

impl Listing {
    pub fn page(&self) -> usize {
        self.drawn.last().map_or(1, |last| last.line - self.drawn[0].line)
    }

    pub fn scroll(&mut self, motion: Motion) {
        (self.top, self.seeks) = (motion.apply(self.top, self.page()), false);
    }

    pub fn shows(&self, line: usize) -> bool {
        self.drawn.iter().any(|strip| strip.line == line)
    }

    pub fn point_at(&self, buffer: &Buffer, cell: Position) -> Option<Point> {
        let strip = self.drawn.get(usize::from(cell.y.checked_sub(self.area.y)?)).or(self.drawn.last())?;
        let line = buffer.lines().get(strip.line)?;
        let bytes = strip.bytes.clone().unwrap_or(line.len()..line.len());
        let mut used = usize::from(self.area.x) + strip.hang;
        let passed = line.get(bytes.clone())?.chars().take_while(|&letter| {
            used += columns(letter);
            used <= cell.x.into()
        });
        Some((strip.line, passed.count() + line[..bytes.start].chars().count()))
    }

    /// `verdicts_of` gives one for each of a range of lines. Gives the cursor's place, if it is in view.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        pane: Rect,
        buffer: &Buffer,
        manner: &Manner,
        verdicts_of: impl FnOnce(Range<usize>) -> Vec<Verdict>,
    ) -> Option<Position> {
        let (area, lines, (cursor, _)) = (pane.inner(Margin::new(1, 1)), buffer.lines(), buffer.cursor());
        // What follows the last line break is a line only for one who can type there.
        let count =
            lines.len() - usize::from(!manner.is_editing && lines.len() > 1 && lines[lines.len() - 1].is_empty());
        let (height, digits) = (usize::from(area.height), count.to_string().len().max(2));
        let gutter_width = area.width.min(digits as u16 + 4);
        self.area = Rect { x: area.x + gutter_width, width: area.width - gutter_width, ..area };

        let context = CONTEXT.min(height / 4);
        let sought = std::mem::take(&mut self.seeks).then_some(cursor.min(count - 1));
        self.top = match sought {
            Some(line) if line + context < self.top || line > self.top + height + context => {
                line.saturating_sub(height / 2)
            }
            Some(line) => self.top.min(line.saturating_sub(context)),
            None => self.top,
        };
        // More than fits, since wrapped lines may push the cursor, or the last line, further down.
        let (wanted_top, first) = (self.top, self.top.min(count.saturating_sub(height)));
        let window = first..(first + 2 * height + 2 * context + 1).min(count);
        let verdicts = verdicts_of(window.clone());
        let tokens = canvas.highlighter.lines(lines.iter().map(String::as_str), window.clone());
        let each = window.clone().zip(&verdicts).zip(tokens);
        let blocks: Vec<Vec<Strip>> =
            each.map(|((line, verdict), tokens)| self.strips(buffer, line, &tokens, verdict, manner)).collect();
        let overflows =
            |from: usize, to: usize| blocks[from - first..to - first].iter().map(Vec::len).sum::<usize>() > height;
        self.top = first;
        while self.top + 1 < window.end
            && (self.top < wanted_top && overflows(self.top, window.end)
                || sought
                    .is_some_and(|line| self.top < line && overflows(self.top, window.end.min(line + context + 1))))
        {
            self.top += 1;
        }

        self.drawn = blocks.into_iter().skip(self.top - first).flatten().take(height).collect();
        let mut place = None;
        for (index, (row, strip)) in area.rows().zip(&self.drawn).enumerate() {
            let (verdict, line) = (&verdicts[strip.line - first], &lines[strip.line]);
            let starts = index == 0 || self.drawn[index - 1].line != strip.line;
            canvas.row(row, &gutter(verdict, starts.then_some(strip.line + 1), digits, strip.line == cursor));
            canvas.row(self.area.intersection(row), &strip.row);
            if manner.is_stale || verdict.is_stale {
                canvas.dim(Rect { width: gutter_width, ..row });
            }
            let Some(bytes) = &strip.bytes else { continue };
            let x = |byte: usize| {
                let before = &line[bytes.start..byte.clamp(bytes.start, bytes.end)];
                self.area.x
                    + (strip.hang + before.chars().map(columns).sum::<usize>()).min(self.area.width.into()) as u16
            };
            let cells =
                |part: Range<usize>| Rect { x: x(part.start), width: x(part.end).saturating_sub(x(part.start)), ..row };
            // A line under the whole of an expression would hide those under its parts.
            let holds = |outer: &Place, inner: &Place| {
                outer != inner
                    && outer.column <= inner.column
                    && (inner.end_line, inner.end_column) <= (outer.end_line, outer.end_column)
            };
            for survivor in
                verdict.survivors.iter().filter(|one| !verdict.survivors.iter().any(|other| holds(one, other)))
            {
                canvas.tint(cells(bytes_of(*survivor, line)), Role::Warning);
                canvas.buffer.set_style(cells(bytes_of(*survivor, line)), Modifier::UNDERLINED);
            }
            if let Some((start, end)) =
                buffer.selection().filter(|(start, end)| (start.0..=end.0).contains(&strip.line))
            {
                let from = if start.0 == strip.line { byte_at(line, start.1) } else { 0 };
                canvas.tint(
                    cells(from..if end.0 == strip.line { byte_at(line, end.1) } else { line.len() }),
                    Role::Selection,
                );
            }
            let byte = buffer.around_cursor().0.len();
            if strip.line == cursor && bytes.start <= byte {
                place = Some(Position::new(x(byte).min(area.right().saturating_sub(1)), row.y));
            }
        }
        canvas.scroll_mark(pane, self.top, self.drawn.last().map_or(0, |last| last.line + 1 - self.top), count);
        place
    }

    /// The rows of one line and of its note. Of a very long line, they are those at its start or at the cursor.
    fn strips(
        &self,
        buffer: &Buffer,
        index: usize,
        tokens: &[Token],
        verdict: &Verdict,
        manner: &Manner,
    ) -> Vec<Strip> {
        let (line, width) = (&buffer.lines()[index], usize::from(self.area.width));
        let cursor = if buffer.cursor().0 == index { buffer.around_cursor().0.len() } else { 0 };
        let line = &line[..line.floor_char_boundary(cursor + 4 * width * LONGEST_LINE)];
        let hang =
            (line.chars().take_while(|letter| letter.is_whitespace()).map(columns).sum::<usize>() + 2).min(width / 3);
        let starts = folds(line, width.saturating_sub(1), hang);
        let most = LONGEST_LINE.min(self.area.height.into()).max(1);
        let skipped = starts.partition_point(|&start| start <= cursor).saturating_sub(most);
        let blamed = verdict.culprit.iter().chain(&verdict.suspect);
        let culprit: Vec<Token> = blamed.map(|place| (bytes_of(*place, line), Role::Culprit)).collect();
        let strip = |(number, &start): (usize, &usize)| {
            let (end, hang) =
                (starts.get(number + 1).copied().unwrap_or(line.len()), if start == 0 { 0 } else { hang });
            let shift = |(at, role): &Token| (at.start.saturating_sub(start)..at.end.saturating_sub(start), *role);
            let tokens: Vec<Token> = culprit.iter().chain(tokens).map(shift).collect();
            Strip {
                line: index,
                bytes: Some(start..end),
                hang,
                row: Row::of_tokens(&line[start..end], &tokens).indented(hang),
            }
        };
        let mut strips: Vec<Strip> = starts.iter().enumerate().skip(skipped).take(most).map(strip).collect();
        let (Some((_, note)), Some(last)) = (&verdict.note, strips.last_mut()) else { return strips };
        let room = width.saturating_sub(last.row.width() + 4);
        if manner.notes_under && note.width() > room {
            let rows = Row::new(Role::Faint, "  ↑ ").then(note.clone()).wrapped(width, LONGEST_NOTE);
            strips.extend(rows.into_iter().map(|row| Strip { line: index, bytes: None, hang: 0, row }));
        } else if room >= SHORTEST_NOTE.min(note.width()) {
            last.row = std::mem::take(&mut last.row).and(Role::Faint, "  ← ").then(note.wrapped(room, 1).remove(0));
        }
        strips
    }
}

/// The byte at which each row of a line starts. It breaks after a space where it can.
fn folds(line: &str, width: usize, hang: usize) -> Vec<usize> {
    let (mut starts, mut used, mut space) = (vec![0], 0, None);
    for (at, letter) in line.char_indices() {
        if used + columns(letter) > width {
            let (start, passed) = space.take().unwrap_or((at, used));
            starts.push(start);
            used = hang + used - passed;
        }
        used += columns(letter);
        if letter == ' ' && used > width / 2 {
            space = Some((at + 1, used));
        }
    }
    starts
}

/// The bytes of its first line that a place covers.
fn bytes_of(place: Place, line: &str) -> Range<usize> {
    let byte = |column: u32| byte_at(line, column.saturating_sub(1) as usize);
    byte(place.column)..if place.end_line > place.line { line.len() } else { byte(place.end_column) }
}

fn gutter(verdict: &Verdict, number: Option<usize>, digits: usize, has_cursor: bool) -> Row {
    let mark = match (verdict.mark.filter(|_| number.is_some()), verdict.within) {
        (None, _) if verdict.suspect.is_some() && number.is_some() => Row::new(Role::Failed, "▸ "),
        (Some(Mark::Proved) | None, _) if verdict.ran => Row::new(Role::Value, "┃ "),
        (Some(mark), _) => mark.row(),
        (None, Some(item)) => Row::new(item.role(), "│ "),
        (None, None) => Row::new(Role::Text, "  "),
    };
    let number = format!("{:>digits$} ", number.map(|number| number.to_string()).unwrap_or_default());
    let cursor = Row::new(Role::Focus, if has_cursor { "▌" } else { " " });
    cursor.then(mark).and(if has_cursor { Role::Focus } else { Role::Faint }, number)
}
