//! Puts rows of text into the frame, in the theme's styles.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use ratatui::symbols::merge::MergeStrategy;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Widget};
use unicode_width::UnicodeWidthStr;

use crate::repl::look::{Highlighter, Look, Role, Row, ascii};

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub look: &'a Look,
    pub highlighter: &'a Highlighter,
}

impl Canvas<'_> {
    pub fn clear(&mut self, area: Rect) {
        Clear.render(area, self.buffer);
        self.tint(area, Role::Text);
    }

    /// Draws on the first line of the area, as far as there is room.
    pub fn row(&mut self, area: Rect, row: &Row) {
        let pieces = row.highlighted(self.highlighter).into_iter();
        // A title is drawn over a border, whose style it must not take on.
        let plain = Style::reset().patch(self.look.style(Role::Text));
        let line: Line = pieces.map(|(role, text)| Span::styled(text, plain.patch(self.look.style(role)))).collect();
        line.render(area, self.buffer);
    }

    pub fn rows<'r>(&mut self, area: Rect, rows: impl IntoIterator<Item = &'r Row>) {
        area.rows().zip(rows).for_each(|(line, row)| self.row(line, row));
    }

    /// Says why a pane is empty.
    pub fn placeholder(&mut self, area: Rect, text: &str) {
        let rows = Row::each(Role::Faint, text);
        self.rows(area, &rows.iter().flat_map(|row| row.wrapped(area.width.into(), usize::MAX)).collect::<Vec<_>>());
    }

    pub fn tint(&mut self, area: Rect, role: Role) {
        self.buffer.set_style(area, self.look.style(role));
    }

    /// Shows that what is there is out of date.
    pub fn dim(&mut self, area: Rect) {
        self.buffer.set_style(area, Modifier::DIM);
    }

    pub fn border(&mut self, area: Rect, role: Role) {
        Block::bordered()
            .border_style(self.look.style(role))
            .merge_borders(MergeStrategy::Exact)
            .render(area, self.buffer);
    }

    /// Marks on the right border which part of `total` the pane shows.
    pub fn scroll_mark(&mut self, pane: Rect, first: usize, shown: usize, total: usize) {
        let track = usize::from(pane.height.saturating_sub(2));
        if shown < total && track > 0 {
            let length = (track * shown / total).max(1);
            let start = ((track - length) * first).div_ceil(total - shown).min(track - length);
            for y in start..start + length {
                let cell = &mut self.buffer[(pane.right() - 1, pane.y + 1 + y as u16)];
                if cell.symbol() == "│" {
                    cell.set_symbol("┃");
                }
            }
        }
    }

    /// The last step of a frame, so that nothing can get round it.
    pub fn keep_to_ascii(&mut self) {
        let mut covered = false;
        for cell in &mut self.buffer.content {
            let letter = if covered { '?' } else { cell.symbol().chars().next().map_or(' ', ascii) };
            covered = cell.symbol().width() > 1;
            cell.set_char(letter);
        }
    }
}
