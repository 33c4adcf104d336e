//! One document as it is edited. The widget holds the lines, the cursor and the selection; this adds
//! the file's own line endings, undoing by words, indentation and search.

use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui_textarea::{CursorMove, DataCursor, TextArea};

use super::history::History;
use crate::session::Document;

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// A line that starts with one of these and has no brace is followed by clauses.
const HEADS: [&str; 10] = ["fn", "spec", "proof", "pub", "async", "atom", "trusted", "while", "for", "loop"];

/// A line and a character in it, both counted from 0.
pub type Point = (usize, usize);

pub struct Buffer {
    area: TextArea<'static>,
    /// As a file would have it.
    pub text: Arc<str>,
    /// The number of the request that told the session of `text`.
    pub sent: u64,
    style: Style,
    /// One level of indentation.
    step: &'static str,
    history: History,
    /// The last key typed or deleted a letter, so the next of its kind is undone with it.
    streak: Option<Streak>,
    /// The column to come back to after a shorter line.
    column: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Streak {
    Typing,
    Deleting,
}

#[derive(Clone, Copy, PartialEq)]
struct Style {
    start: &'static str,
    newline: &'static str,
}

impl Style {
    /// With mixed endings, a carriage return is a character of its line.
    fn of(text: &str) -> Style {
        let is_crlf =
            text.contains('\r') && text.contains('\n') && text.matches('\n').count() == text.matches("\r\n").count();
        let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        Style { start, newline: if is_crlf { "\r\n" } else { "\n" } }
    }

    fn lines(self, text: &str) -> Vec<&str> {
        let text = &text[self.start.len()..];
        // Each frame splits the text, and a search for one character is several times as quick.
        if self.newline == "\n" { text.split('\n').collect() } else { text.split(self.newline).collect() }
    }

    fn area(self, text: &str) -> TextArea<'static> {
        let mut area: TextArea = self.lines(text).into_iter().collect();
        area.set_max_histories(0);
        area
    }
}

/// A document's lines, as its buffer would have them.
pub fn lines_of(text: &str) -> Vec<&str> {
    Style::of(text).lines(text)
}

pub fn byte_at(line: &str, column: usize) -> usize {
    line.char_indices().nth(column).map_or(line.len(), |(at, _)| at)
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn is_head(line: &str) -> bool {
    let first = line.trim_start().split(|letter| !is_in_name(letter)).next().unwrap_or_default();
    HEADS.contains(&first) && !line.contains(['{', ';'])
}

impl Buffer {
    pub fn of(document: &Document) -> Buffer {
        Buffer::new(
            document.text.clone(),
            if [".mm", ".rs"].iter().any(|ending| document.name.to_lowercase().ends_with(ending)) {
                "    "
            } else {
                "  "
            },
        )
    }

    fn new(text: Arc<str>, step: &'static str) -> Buffer {
        let style = Style::of(&text);
        let (area, history) = (style.area(&text), History::default());
        Buffer { area, text, sent: 0, style, step, history, streak: None, column: None }
    }

    /// The cursor goes to the start.
    fn set_text(&mut self, text: Arc<str>) {
        let copied = self.copied();
        self.style = Style::of(&text);
        (self.area, self.text) = (self.style.area(&text), text);
        self.set_copied(copied);
    }

    pub fn lines(&self) -> &[String] {
        self.area.lines()
    }

    pub fn cursor(&self) -> Point {
        let DataCursor(line, column) = self.area.cursor();
        (line, column)
    }

    pub fn selection(&self) -> Option<(Point, Point)> {
        self.area.selection_range().filter(|(start, end)| start != end)
    }

    /// The cursor's line, cut at the cursor.
    pub fn around_cursor(&self) -> (&str, &str) {
        let (line, column) = self.cursor();
        self.lines()[line].split_at(byte_at(&self.lines()[line], column))
    }

    /// The part of a name that stands before the cursor.
    pub fn word(&self) -> &str {
        let (before, _) = self.around_cursor();
        &before[before.trim_end_matches(is_in_name).len()..]
    }

    /// The cursor's byte in `text`.
    pub fn offset(&self) -> usize {
        let above: usize =
            self.lines()[..self.cursor().0].iter().map(|line| line.len() + self.style.newline.len()).sum();
        self.style.start.len() + above + self.around_cursor().0.len()
    }

    /// With `extends`, it selects what it passes over.
    pub fn go_to(&mut self, (line, column): Point, extends: bool) {
        match extends {
            true if !self.area.is_selecting() => self.area.start_selection(),
            true => {}
            false => self.area.cancel_selection(),
        }
        // The widget jumps only as far as 16 bits count.
        let line = line.min(self.lines().len() - 1);
        let near = |count: usize| u16::try_from(count).unwrap_or(u16::MAX);
        self.area.move_cursor(CursorMove::Jump(near(line), if line > u16::MAX.into() { 0 } else { near(column) }));
        (u16::MAX.into()..line).for_each(|_| self.area.move_cursor(CursorMove::Down));
        if line > u16::MAX.into() || column > u16::MAX.into() {
            let column = column.min(self.lines()[line].chars().count());
            (self.cursor().1..column).for_each(|_| self.area.move_cursor(CursorMove::Forward));
        }
        (self.streak, self.column) = (None, None);
    }

    pub fn go_to_line(&mut self, line: usize, extends: bool) {
        let column = self.column.unwrap_or(self.cursor().1);
        self.go_to((line, column), extends);
        self.column = Some(column);
    }

    /// Ends the selection, and says whether there was one.
    pub fn deselect(&mut self) -> bool {
        let had_one = self.selection().is_some();
        self.area.cancel_selection();
        had_one
    }

    /// Makes what `edit` does one step to undo, or part of a streak's.
    fn change(&mut self, streak: Option<Streak>, edit: impl FnOnce(&mut Buffer)) {
        let continues = streak.is_some() && streak == self.streak;
        edit(self);
        let text = self.joined();
        if *text != *self.text {
            self.history.record(&self.text, &text, continues);
            self.text = text.into();
        }
        (self.streak, self.column) = (streak, None);
    }

    fn joined(&self) -> String {
        [self.style.start, &self.lines().join(self.style.newline)].concat()
    }

    /// Undoes a step, or with `forward` does it again.
    pub fn undo(&mut self, forward: bool) {
        let Some((text, end)) = self.history.step(&self.text, forward) else { return };
        self.set_text(text.into());
        let before = self.style.lines(&self.text[..end.max(self.style.start.len())]);
        let point = (before.len() - 1, before[before.len() - 1].chars().count());
        self.go_to(point, false);
    }

    /// A key that is bound to nothing else.
    pub fn key(&mut self, key: KeyEvent) {
        let extends = key.modifiers.contains(KeyModifiers::SHIFT);
        let (line, modifiers) = (self.cursor().0, key.modifiers - KeyModifiers::SHIFT);
        match (modifiers, key.code) {
            (KeyModifiers::NONE, KeyCode::Up) => self.go_to_line(line.saturating_sub(1), extends),
            (KeyModifiers::NONE, KeyCode::Down) => self.go_to_line(line + 1, extends),
            (KeyModifiers::NONE, KeyCode::Home) => {
                let margin = indent_of(&self.lines()[line]).len();
                self.go_to((line, if self.cursor().1 == margin { 0 } else { margin }), extends);
            }
            (KeyModifiers::CONTROL, KeyCode::Home) => self.go_to((0, 0), extends),
            (KeyModifiers::CONTROL, KeyCode::End) => self.go_to((usize::MAX, usize::MAX), extends),
            (KeyModifiers::CONTROL, KeyCode::Char('u')) => self.change(None, |it| _ = it.area.delete_line_by_head()),
            (_, KeyCode::Enter) | (KeyModifiers::CONTROL, KeyCode::Char('j')) => self.change(None, Buffer::new_line),
            (KeyModifiers::NONE, KeyCode::Char(letter)) => {
                self.streak.take_if(|_| letter == ' ');
                self.change(Some(Streak::Typing), |it| it.type_letter(letter));
            }
            (_, KeyCode::Backspace | KeyCode::Delete) => self.change(Some(Streak::Deleting), |it| it.delete(key)),
            _ => self.change(None, |it| _ = it.area.input(key)),
        }
    }

    pub fn insert(&mut self, text: &str) {
        self.change(None, |it| _ = it.area.insert_str(text.replace("\r\n", "\n").replace('\r', "\n")));
    }

    /// Gives the selected text, which `paste` then has too.
    pub fn copy(&mut self, cuts: bool) -> Option<String> {
        self.selection()?;
        self.change(None, |it| if cuts { _ = it.area.cut() } else { it.area.copy() });
        Some(self.area.yank_text())
    }

    /// What was last copied or cut here.
    pub fn copied(&self) -> String {
        self.area.yank_text()
    }

    pub fn set_copied(&mut self, text: String) {
        self.area.set_yank_text(text);
    }

    fn is_balanced(&self) -> bool {
        self.text.matches('{').count() == self.text.matches('}').count()
    }

    /// An open brace would break the whole block around it, so it comes with its partner, which is then typed over.
    fn type_letter(&mut self, letter: char) {
        if self.selection().is_none() {
            self.deselect();
        }
        let is_paired = matches!(letter, '{' | '}') && self.selection().is_none() && self.is_balanced();
        let rest = &self.text[self.offset()..];
        if is_paired && letter == '}' && rest.trim_start().starts_with('}') {
            let passed = rest[..=rest.len() - rest.trim_start().len()].replace(self.style.newline, "\n");
            passed.chars().for_each(|_| _ = self.area.delete_next_char());
        }
        self.place_letter(letter);
        let (_, after) = self.around_cursor();
        if is_paired && letter == '{' && (after.is_empty() || after.starts_with('}')) {
            self.area.insert_char('}');
            self.area.move_cursor(CursorMove::Back);
        }
    }

    fn delete(&mut self, key: KeyEvent) {
        let (before, after) = self.around_cursor();
        if key.code == KeyCode::Backspace
            && before.ends_with('{')
            && after.starts_with('}')
            && self.selection().is_none()
        {
            self.area.delete_next_char();
        }
        self.area.input(key);
    }

    /// A brace that starts its line goes under the line that it belongs to.
    fn place_letter(&mut self, letter: char) {
        let (line, (before, _)) = (self.cursor().0, self.around_cursor());
        let mut above = self.lines()[..line].iter().rev().filter(|line| !line.trim().is_empty());
        let mut depth = 1;
        let owner = match letter {
            _ if !before.trim().is_empty() || self.selection().is_some() => None,
            '{' => above.take_while(|line| !line.trim_end().ends_with([';', '{'])).find(|line| is_head(line)),
            '}' => above.find(|line| {
                depth += line.matches('}').count() as isize - line.matches('{').count() as isize;
                depth <= 0
            }),
            _ => None,
        };
        if let Some(indent) = owner.map(|line| indent_of(line).to_owned()) {
            self.set_indent(&indent);
        }
        self.area.insert_char(letter);
    }

    /// Of a line that has only blanks before the cursor.
    fn set_indent(&mut self, indent: &str) {
        (0..self.cursor().1).for_each(|_| _ = self.area.delete_char());
        self.area.insert_str(indent);
    }

    fn new_line(&mut self) {
        self.area.insert_str("");
        let (before, after) = self.around_cursor();
        let (indent, is_blank) = (indent_of(before).to_owned(), before.trim().is_empty());
        let opens = before.trim_end().ends_with(['{', '(', '[']);
        let closes = opens && after.starts_with(['}', ')', ']']);
        let step = if indent.starts_with('\t') { "\t" } else { self.step };
        let inner = format!("\n{indent}{}", if opens || is_head(before) { step } else { "" });
        if is_blank {
            self.set_indent("");
        }
        self.area.insert_str(inner);
        if closes {
            let cursor = self.cursor();
            self.area.insert_str(format!("\n{indent}"));
            self.go_to(cursor, false);
        }
    }

    /// Moves the selected lines, or the cursor's, a level in or out.
    pub fn indent(&mut self, inwards: bool) {
        let (selection, (line, column)) = (self.selection(), self.cursor());
        let (first, last) = selection.map_or((line, line), |(start, end)| (start.0, end.0 - usize::from(end.1 == 0)));
        let length = self.lines()[line].len();
        self.change(None, |it| {
            for line in first..=last {
                let indent = indent_of(&it.lines()[line]);
                let step = if indent.starts_with('\t') { "\t" } else { it.step };
                let (removed, is_empty) = (indent.len().min(step.len()), it.lines()[line].is_empty());
                it.go_to((line, 0), false);
                match inwards {
                    true if is_empty && first != last => {}
                    true => _ = it.area.insert_str(step),
                    false => (0..removed).for_each(|_| _ = it.area.delete_next_char()),
                }
            }
        });
        if selection.is_some() {
            self.go_to((first, 0), false);
            self.go_to((last, usize::MAX), true);
        } else {
            self.go_to((line, (column + self.lines()[line].len()).saturating_sub(length)), false);
        }
    }

    /// Selects the next match from a point, going round, and says whether there is one. Small letters match capitals too.
    pub fn find(&mut self, wanted: &str, from: Point, forward: bool) -> bool {
        let ignores_case = !wanted.contains(char::is_uppercase);
        let matches = |(number, line): (usize, &String)| {
            let line = if ignores_case { line.to_ascii_lowercase() } else { line.clone() };
            let (mut byte, mut column) = (0, 0);
            Vec::from_iter(line.match_indices(wanted).map(|(at, _)| {
                column += line[std::mem::replace(&mut byte, at)..at].chars().count();
                (number, column)
            }))
        };
        let all: Vec<Point> =
            self.lines().iter().enumerate().filter(|_| !wanted.is_empty()).flat_map(matches).collect();
        let next = all.partition_point(|found| *found < from) + if forward { 0 } else { all.len().saturating_sub(1) };
        let Some(&(line, column)) = all.get(next % all.len().max(1)) else { return false };
        self.go_to((line, column), false);
        self.go_to((line, column + wanted.chars().count()), true);
        true
    }

    /// Takes a text that was changed elsewhere. Undoing leaves that change in place.
    pub fn follow(&mut self, text: Arc<str>) {
        self.history.follow(&self.text, &text);
        self.take(text);
    }

    /// Takes another text as one step to undo.
    pub fn replace(&mut self, text: Arc<str>) {
        self.history.record(&self.text, &text, false);
        self.take(text);
    }

    /// The cursor stays with its line.
    fn take(&mut self, text: Arc<str>) {
        let (style, (line, column)) = (Style::of(&text), self.cursor());
        let new = style.lines(&text);
        let old: Vec<&str> = self.lines().iter().map(String::as_str).collect();
        let soon = std::time::Instant::now() + std::time::Duration::from_millis(50);
        let steps = similar::capture_diff_slices_deadline(similar::Algorithm::Myers, &old, &new, Some(soon));
        let line = steps.iter().find(|step| step.old_range().contains(&line)).map_or(line, |step| {
            step.new_range().start + (line - step.old_range().start).min(step.new_range().len().saturating_sub(1))
        });
        self.set_text(text);
        self.go_to((line, column), false);
    }
}
