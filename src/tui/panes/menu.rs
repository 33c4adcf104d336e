//! The editor's completions, listed under the cursor.

use ratatui::layout::{Margin, Position, Rect};

use crate::repl::look::{Role, Row};
use crate::session::Symbol;
use crate::tui::canvas::Canvas;

const ROWS: usize = 6;
const WIDEST: usize = 64;

pub struct Menu {
    /// Never none.
    candidates: Vec<Symbol>,
    chosen: usize,
}

impl Menu {
    pub fn of(candidates: Vec<Symbol>) -> Menu {
        Menu { candidates, chosen: 0 }
    }

    pub fn chosen(&self) -> &str {
        &self.candidates[self.chosen].name
    }

    pub fn step(&mut self, direction: isize) {
        self.chosen = (self.chosen as isize + direction).rem_euclid(self.candidates.len() as isize) as usize;
    }

    /// To the names that are still to be finished.
    pub fn narrowed(mut self, word: &str) -> Option<Menu> {
        self.candidates.retain(|symbol| symbol.name.starts_with(word) && symbol.name != word);
        (!self.candidates.is_empty()).then(|| Menu::of(self.candidates))
    }

    pub fn draw(&self, canvas: &mut Canvas, screen: Rect, cursor: Position) {
        let top = (self.chosen + 1).saturating_sub(ROWS);
        let shown = &self.candidates[top..self.candidates.len().min(top + ROWS)];
        let names = shown.iter().map(|symbol| symbol.name.len()).max().unwrap_or(0).min(WIDEST);
        let row = |(index, symbol): (usize, &Symbol)| {
            Row::new(Role::Focus, if index == self.chosen { "▌" } else { " " })
                .and(Role::Text, format!("{:names$}  ", symbol.name))
                .and(Role::Faint, symbol.declaration.lines().find(|line| !line.starts_with("#[")).unwrap_or_default())
        };
        let rows: Vec<Row> = (top..).zip(shown).map(row).collect();
        let (width, height) =
            (rows.iter().map(Row::width).max().unwrap_or(0).min(WIDEST) as u16 + 3, rows.len() as u16 + 2);
        let y = if cursor.y + height < screen.bottom() { cursor.y + 1 } else { cursor.y.saturating_sub(height) };
        let pane = Rect::new(cursor.x.saturating_sub(2), y, width, height).clamp(screen);
        canvas.clear(pane);
        canvas.border(pane, Role::Focus);
        canvas.rows(pane.inner(Margin::new(1, 1)), &rows);
        canvas.scroll_mark(pane, top, shown.len(), self.candidates.len());
    }
}
