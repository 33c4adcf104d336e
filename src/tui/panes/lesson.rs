//! The Lesson pane of `forge learn`: the lesson, its hints so far, and under them the grade of the present attempt.

use ratatui::layout::{Margin, Rect};

use super::output::Output;
use crate::repl::learn::Page;
use crate::repl::look::{Role, Row};
use crate::tui::canvas::Canvas;

const LONGEST_REMARK: usize = 3;

#[derive(Default)]
pub struct Lesson {
    pub text: Output,
    /// Where it shares its place with the lists, it is the one that is shown.
    pub in_front: bool,
}

impl Lesson {
    pub fn turn_to(&mut self, page: Page) {
        match page.source {
            Some(_) => self.text = Output::default(),
            None => self.text.add(vec![Row::default()]),
        }
        self.text.begin(page.rows);
        self.in_front = true;
    }

    pub fn draw(&mut self, canvas: &mut Canvas, pane: Rect, remark: Option<Row>) {
        let area = pane.inner(Margin::new(2, 1));
        let remark = remark.unwrap_or_else(|| Row::new(Role::Faint, ":edit · :hint · :solution · :next"));
        let mut rows = remark.wrapped(area.width.into(), LONGEST_REMARK);
        rows.truncate(usize::from(area.height).saturating_sub(1));
        let height = rows.len() as u16;
        self.text.draw(canvas, Rect { height: pane.height - height, ..pane });
        canvas.rows(Rect { y: area.bottom() - height, height, ..area }, &rows);
    }
}
