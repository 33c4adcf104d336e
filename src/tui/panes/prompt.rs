//! The prompt: an editor of several lines, with history, history search and completion.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Margin, Position, Rect};
use ratatui_textarea::{CursorMove, DataCursor, TextArea};
use unicode_width::UnicodeWidthChar;

use crate::repl::entries;
use crate::repl::history::History;
use crate::repl::look::{Role, Row, TAB, shown};
use crate::repl::{CONTINUATION, PROMPT};
use crate::session::Completions;
use crate::tui::canvas::Canvas;

#[derive(Default)]
pub struct Prompt {
    editor: TextArea<'static>,
    /// How far back in the history the text is from, and what was typed before going there.
    recalled: Option<(usize, String)>,
    search: Option<Search>,
    menu: Option<Menu>,
    top: usize,
}

struct Search {
    query: String,
    /// How many newer matches were passed over.
    skipped: usize,
    found: bool,
    draft: String,
}

struct Menu {
    candidates: Vec<String>,
    chosen: Option<usize>,
    /// The characters before the cursor that the next candidate replaces.
    typed: usize,
}

impl Prompt {
    pub fn is_empty(&self) -> bool {
        self.editor.is_empty() && self.search.is_none()
    }

    pub fn text(&self) -> String {
        self.editor.lines().join("\n")
    }

    pub fn set(&mut self, text: &str) {
        self.editor = text.split('\n').collect();
        self.editor.move_cursor(CursorMove::Bottom);
        self.editor.move_cursor(CursorMove::End);
    }

    pub fn clear(&mut self) {
        *self = Prompt::default();
    }

    /// Closes the search or the menu, and says whether there was one.
    pub fn dismiss(&mut self) -> bool {
        let search = self.search.take().map(|search| self.set(&search.draft));
        self.menu.take().is_some() || search.is_some()
    }

    pub fn edit(&mut self, key: KeyEvent, history: &History) {
        self.menu = None;
        let plain = (key.modifiers - KeyModifiers::SHIFT).is_empty();
        match (&mut self.search, key.code) {
            (Some(search), KeyCode::Char(letter)) if plain => search.query.push(letter),
            (Some(search), KeyCode::Backspace) => drop(search.query.pop()),
            (_, KeyCode::Char('u')) if key.modifiers == KeyModifiers::CONTROL => _ = self.editor.delete_line_by_head(),
            _ => {
                self.search = None;
                // Shift would start a selection, which is not drawn.
                self.editor.input(KeyEvent::new(key.code, key.modifiers - KeyModifiers::SHIFT));
            }
        }
        self.find(0, history);
    }

    pub fn insert(&mut self, text: &str) {
        (self.menu, self.search) = (None, None);
        self.editor.insert_str(text);
    }

    /// Gives the entries that Enter finishes. What is unfinished stays, with a new line.
    pub fn enter(&mut self) -> Vec<String> {
        let at_end = self.is_at_end();
        let (finished, rest) = entries::split_typed(&self.text());
        if at_end || rest.is_empty() {
            self.clear();
            self.set(&rest);
            return finished;
        }
        self.insert("\n");
        Vec::new()
    }

    /// Gives the entries that pasted lines finish, as if they were typed. One line, or lines pasted into
    /// the middle of the text, only join the text.
    pub fn paste(&mut self, pasted: &str) -> Vec<String> {
        let pasted = pasted.replace("\r\n", "\n").replace('\r', "\n");
        if !self.is_at_end() || !pasted.contains('\n') {
            self.insert(&pasted);
            return Vec::new();
        }
        let (finished, rest) = entries::split_pasted(&(self.text() + &pasted));
        self.clear();
        self.set(&rest);
        finished
    }

    fn is_at_end(&self) -> bool {
        let DataCursor(row, _) = self.editor.cursor();
        row + 1 == self.editor.lines().len() && self.before_cursor().len() == self.editor.lines()[row].len()
    }

    pub fn before_cursor(&self) -> String {
        let DataCursor(row, column) = self.editor.cursor();
        self.editor.lines()[row].chars().take(column).collect()
    }

    /// Moves the cursor a line, or from the first or last line, through the history.
    pub fn step(&mut self, older: bool, history: &History) {
        (self.menu, self.search) = (None, None);
        let DataCursor(row, _) = self.editor.cursor();
        if row != if older { 0 } else { self.editor.lines().len() - 1 } {
            return self.editor.move_cursor(if older { CursorMove::Up } else { CursorMove::Down });
        }
        let (depth, draft) = self.recalled.take().unwrap_or_else(|| (0, self.text()));
        let wanted = if older { depth + 1 } else { depth.saturating_sub(1) };
        match wanted.checked_sub(1).map(|back| history.newest_first().nth(back)) {
            Some(Some(entry)) => {
                self.set(entry);
                self.recalled = Some((wanted, draft));
            }
            Some(None) => self.recalled = (depth > 0).then_some((depth, draft)),
            None if depth > 0 => self.set(&draft),
            None => {}
        }
    }

    /// Starts a search, or goes on to an older match.
    pub fn search(&mut self, history: &History) {
        match &self.search {
            Some(search) => self.find(search.skipped + 1, history),
            None => self.search = Some(Search { query: String::new(), skipped: 0, found: true, draft: self.text() }),
        }
    }

    fn find(&mut self, skipped: usize, history: &History) {
        let Some(search) = &mut self.search else { return };
        let found = history.newest_first().filter(|entry| entry.contains(&search.query)).nth(skipped);
        search.found = found.is_some();
        if let Some(entry) = found {
            search.skipped = skipped;
            self.set(entry);
        }
    }

    /// Fills in what all candidates share; after that, each call offers the next one.
    pub fn complete(&mut self, completions: impl FnOnce(&str) -> Completions) {
        if let Some(mut menu) = self.menu.take() {
            let next = menu.chosen.map_or(0, |chosen| (chosen + 1) % menu.candidates.len());
            menu.typed = self.replace_word(menu.typed, &menu.candidates[next]);
            self.menu = Some(Menu { chosen: Some(next), ..menu });
            return;
        }
        let before = self.before_cursor();
        if before.trim().is_empty() {
            return self.insert("  ");
        }
        let Completions { start, candidates } = completions(&before);
        let typed = before[start..].chars().count();
        let shared = rustyline::completion::longest_common_prefix(&candidates);
        let typed = shared.map_or(typed, |shared| self.replace_word(typed, shared));
        self.menu = (candidates.len() > 1).then_some(Menu { candidates, chosen: None, typed });
    }

    fn replace_word(&mut self, length: usize, word: &str) -> usize {
        for _ in 0..length {
            self.editor.delete_char();
        }
        self.insert(word);
        word.chars().count()
    }

    /// What stands on the prompt's upper border.
    pub fn title(&self, width: usize) -> Option<Row> {
        if let Some(Search { query, found, .. }) = &self.search {
            let row = Row::new(Role::Focus, " search history: ").and(Role::Text, format!("{query} "));
            return Some(row.and(Role::Warning, if *found { "" } else { "· no more matches " }));
        }
        let Menu { candidates, chosen, .. } = self.menu.as_ref()?;
        let word = |index: usize| match *chosen == Some(index) {
            true => Row::new(Role::Focus, format!("[{}]", candidates[index])),
            false => Row::new(Role::Text, format!(" {} ", candidates[index])),
        };
        let (last, mut used) = (chosen.unwrap_or(0), 0);
        let fits = |&index: &usize| {
            used += word(index).width();
            used < width
        };
        let first = (0..=last).rev().take_while(fits).last().unwrap_or(last);
        Some((first..candidates.len()).take(width).map(word).fold(Row::default(), Row::then))
    }

    pub fn rows_needed(&self, pane_width: u16) -> usize {
        self.editor.lines().iter().map(|line| breaks(line, text_width(pane_width)).len()).sum()
    }

    /// Gives the cursor's place.
    pub fn draw(&mut self, canvas: &mut Canvas, pane: Rect, focused: bool) -> Position {
        let area = pane.inner(Margin::new(2, 1));
        let lines = self.editor.lines();
        let rows_of = |(number, line): (usize, &String)| {
            let starts = breaks(line, text_width(pane.width));
            let ends: Vec<usize> = starts[1..].iter().copied().chain([line.len()]).collect();
            starts.into_iter().zip(ends).map(move |(start, end)| (number, start..end))
        };
        let rows: Vec<_> = lines.iter().enumerate().flat_map(rows_of).collect();
        let (DataCursor(line, _), before) = (self.editor.cursor(), self.before_cursor());
        let cursor =
            rows.iter().rposition(|(number, bytes)| *number == line && bytes.start <= before.len()).unwrap_or(0);
        let height = usize::from(area.height).max(1);
        self.top = self.top.min(rows.len().saturating_sub(height)).clamp((cursor + 1).saturating_sub(height), cursor);

        let first = rows[self.top].0;
        let tokens = canvas.highlighter.lines(lines.iter().map(String::as_str), first..first + height);
        for (place, (number, bytes)) in area.rows().zip(&rows[self.top..]) {
            let shift = |at: usize| at.saturating_sub(bytes.start);
            let tokens: Vec<_> =
                tokens[number - first].iter().map(|(at, role)| (shift(at.start)..shift(at.end), *role)).collect();
            let label = match (number, bytes.start) {
                (0, 0) => Row::new(if focused { Role::Focus } else { Role::Faint }, PROMPT),
                (_, 0) => Row::new(Role::Faint, CONTINUATION),
                _ => Row::default().indented(PROMPT.len()),
            };
            canvas.row(place, &label.then(Row::of_tokens(&lines[*number][bytes.clone()], &tokens)));
        }
        canvas.scroll_mark(pane, self.top, height, rows.len());
        let column = PROMPT.len() + Row::new(Role::Text, &before[rows[cursor].1.start..]).width();
        Position::new(area.x + column as u16, area.y + (cursor - self.top) as u16)
    }
}

fn text_width(pane_width: u16) -> usize {
    usize::from(pane_width).saturating_sub(PROMPT.len() + 4)
}

/// The byte at which each row of a line starts.
fn breaks(line: &str, width: usize) -> Vec<usize> {
    let (mut starts, mut used) = (vec![0], 0);
    for (at, letter) in line.char_indices() {
        let columns = if letter == '\t' { TAB.len() } else { shown(letter).width().unwrap_or(0) };
        if used + columns > width {
            starts.push(at);
            used = 0;
        }
        used += columns;
    }
    starts
}
