//! The Output pane: what was entered and what forge answered. It shows the last answer from its start.

use ratatui::layout::{Margin, Rect};

use crate::repl::look::Row;
use crate::tui::canvas::Canvas;
use crate::tui::keys::Motion;

const ROWS_KEPT: usize = 5000;
/// The rows that one line of output may fill.
const LONGEST_ROW: usize = 200;

#[derive(Default)]
pub struct Output {
    rows: Vec<Row>,
    /// Where the last entry begins in `rows`.
    latest: usize,
    /// The first rows, wrapped to `width`, and where each of them begins there.
    wrapped: Vec<Row>,
    starts: Vec<usize>,
    width: u16,
    /// Where the user has scrolled to.
    scrolled: Option<usize>,
    top: usize,
    height: usize,
    /// The last answer is wanted on the screen.
    pub open: bool,
}

impl Output {
    /// Starts a new exchange.
    pub fn begin(&mut self, entry: Vec<Row>) {
        (self.latest, self.scrolled, self.open) = (self.rows.len(), None, false);
        self.add(entry);
    }

    pub fn add(&mut self, rows: Vec<Row>) {
        self.rows.extend(rows);
        if self.rows.len() > ROWS_KEPT {
            let dropped = self.rows.drain(..self.rows.len() - ROWS_KEPT * 4 / 5).count();
            (self.latest, self.scrolled, self.width) = (self.latest.saturating_sub(dropped), None, 0);
        }
    }

    /// Adds rows that must be seen.
    pub fn answer(&mut self, rows: Vec<Row>) {
        self.open |= !rows.is_empty();
        self.add(rows);
    }

    /// An answer to a key, which has no entry.
    pub fn show(&mut self, rows: Vec<Row>) {
        self.begin(Vec::new());
        self.answer(rows);
    }

    /// Makes these all the rows. The view stays where it is unless they differ.
    pub fn set(&mut self, rows: Vec<Row>) {
        if rows != self.rows {
            *self = Output { rows, ..Output::default() };
        }
    }

    /// Says whether it was open.
    pub fn close(&mut self) -> bool {
        self.scrolled = None;
        std::mem::take(&mut self.open)
    }

    pub fn is_scrolled(&self) -> bool {
        self.scrolled.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn text(&self) -> String {
        self.rows.iter().map(|row| row.text() + "\n").collect()
    }

    /// The rows that the last exchange needs in a pane of this width.
    pub fn rows_needed(&mut self, pane_width: u16) -> usize {
        let width = pane_width.saturating_sub(3);
        if self.width != width {
            (self.width, self.wrapped, self.starts) = (width, Vec::new(), Vec::new());
        }
        for row in &self.rows[self.starts.len()..] {
            self.starts.push(self.wrapped.len());
            self.wrapped.extend(row.wrapped(width.into(), LONGEST_ROW));
        }
        self.starts.get(self.latest).map_or(0, |start| self.wrapped.len() - start)
    }

    pub fn travel(&mut self, motion: Motion) {
        self.scrolled = Some(motion.apply(self.scrolled.unwrap_or(self.top), self.height.saturating_sub(1)));
    }

    /// The last exchange did not fit, when last drawn.
    pub fn overflows(&self) -> bool {
        self.starts.get(self.latest).is_some_and(|start| self.wrapped.len() - start > self.height)
    }

    pub fn rows_below(&self) -> usize {
        self.wrapped.len().saturating_sub(self.top + self.height)
    }

    pub fn draw(&mut self, canvas: &mut Canvas, pane: Rect) {
        let latest = self.rows_needed(pane.width);
        let area = Rect { x: pane.x + 2, width: self.width, ..pane.inner(Margin::new(1, 1)) };
        self.height = area.height.into();
        let last_top = self.wrapped.len().saturating_sub(self.height);
        self.scrolled = self.scrolled.map(|top| top.min(last_top));
        self.top = self.scrolled.unwrap_or(last_top.min(self.wrapped.len() - latest));
        canvas.rows(area, &self.wrapped[self.top..]);
        canvas.scroll_mark(pane, self.top, self.height, self.wrapped.len());
    }
}
