//! The Lesson pane of `forge learn`: the lesson and its hints so far, which scroll; and under them, always in view,
//! the task and the grade of the present attempt.

use ratatui::layout::{Margin, Rect};

use super::output::Output;
use crate::repl::learn::Page;
use crate::repl::look::{Role, Row};
use crate::tui::canvas::Canvas;

const LONGEST_REMARK: usize = 3;
/// The rows that the task leaves to the rest of the lesson.
const LEAST_TEXT: usize = 2;

#[derive(Default)]
pub struct Lesson {
    pub text: Output,
    task: Vec<Row>,
    /// Where it shares its place with the lists, it is the one that is shown.
    pub in_front: bool,
    /// Its file has yet to come into view.
    pub is_opening: bool,
}

impl Lesson {
    pub fn turn_to(&mut self, mut page: Page) {
        if page.source.is_some() {
            (self.text, self.is_opening) = (Output::default(), true);
            self.task = page.rows.drain(page.task).filter(|row| row.width() > 0).skip(1).collect();
            if let Some(first) = self.task.first_mut() {
                *first = Row::new(Role::Focus, "Task: ").then(std::mem::take(first)).flush();
            }
        } else {
            self.text.add(vec![Row::default()]);
        }
        self.text.begin(page.rows);
        self.in_front = true;
    }

    pub fn draw(&mut self, canvas: &mut Canvas, pane: Rect, remark: Option<Row>) {
        let area = pane.inner(Margin::new(2, 1));
        let (width, height) = (usize::from(area.width), usize::from(area.height));
        let mut remark = remark.map(|remark| remark.wrapped(width, LONGEST_REMARK)).unwrap_or_default();
        remark.truncate(height);
        let mut task: Vec<Row> = self.task.iter().flat_map(|row| row.wrapped(width, usize::MAX)).collect();
        task.truncate((height - remark.len()).saturating_sub(LEAST_TEXT));
        let rule = (height > task.len() + remark.len() + LEAST_TEXT).then(|| Row::new(Role::Border, "─".repeat(width)));
        let rows: Vec<Row> = rule.into_iter().chain(task).chain(remark).collect();
        let height = rows.len() as u16;
        self.text.draw(canvas, Rect { height: pane.height - height, ..pane });
        canvas.rows(Rect { y: area.bottom() - height, height, ..area }, &rows);
    }
}
