//! One line that is typed into the status line: a filter, a search, a call, a file's name or a reason.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::app::App;
use super::buffer::Point;
use crate::repl::look::{Role, Row};

#[derive(Clone, Copy, PartialEq)]
pub enum Asking {
    Filter,
    /// The search starts here.
    Find(Point),
    /// To pin.
    Call,
    FileName,
    /// Why the selected survivor is accepted.
    Reason,
}

pub struct Question {
    asking: Asking,
    text: String,
    finds_nothing: bool,
}

impl Question {
    /// A long answer loses its start.
    pub fn row(&self, width: usize) -> Row {
        let label = match self.asking {
            Asking::Filter => "/",
            Asking::Find(_) => "find: ",
            Asking::Call => "run: ",
            Asking::FileName => "save as: ",
            Asking::Reason => "accept it because: ",
        };
        let excess = (label.len() + self.text.chars().count()).saturating_sub(width);
        let text: String = self.text.chars().skip(excess).collect();
        Row::new(Role::Focus, label).and(if self.finds_nothing { Role::Failed } else { Role::Text }, text)
    }

    pub fn hints(&self) -> &'static [&'static str] {
        match self.asking {
            Asking::Filter => &["enter keep", "esc clear"],
            Asking::Find(_) if self.finds_nothing => &["no match", "esc close"],
            Asking::Find(_) => &["enter next", "↑ previous", "esc close"],
            Asking::Call if self.text.is_empty() => &["enter unpin", "esc cancel"],
            Asking::Call => &["enter pin", "ctrl-u clear", "esc cancel"],
            Asking::FileName | Asking::Reason => &["enter done", "esc cancel"],
        }
    }
}

impl App {
    pub fn ask(&mut self, asking: Asking) {
        let text = match asking {
            Asking::Filter => self.board.filter.clone(),
            Asking::Call => {
                let opening = self.board.at_cursor().map(|(item, _)| format!("{}(", item.name));
                let is_own = |call: &String| opening.as_ref().is_none_or(|opening| call.starts_with(opening));
                self.inquiries.pinned.clone().filter(is_own).or(opening.clone()).unwrap_or_default()
            }
            _ => String::new(),
        };
        self.question = Some(Question { asking, text, finds_nothing: false });
    }

    pub fn question_key(&mut self, key: KeyEvent) {
        let Some(question) = &mut self.question else { return };
        let control = key.modifiers.contains(KeyModifiers::CONTROL);
        match (key.code, question.asking) {
            (KeyCode::Char(letter), _) if !control => self.add_to_answer(&letter.to_string()),
            (KeyCode::Backspace, Asking::Filter) if question.text.is_empty() => self.question = None,
            (KeyCode::Backspace, _) | (KeyCode::Char('u'), _) => {
                question.text.pop();
                question.text.retain(|_| !control);
                self.add_to_answer("");
            }
            (KeyCode::Esc | KeyCode::Char('c'), asking) => {
                if asking == Asking::Filter {
                    question.text.clear();
                    self.add_to_answer("");
                }
                self.question = None;
            }
            (KeyCode::Enter | KeyCode::Down | KeyCode::Char('f'), Asking::Find(_)) => self.find_again(true),
            (KeyCode::Up, Asking::Find(_)) => self.find_again(false),
            (_, Asking::Filter) => self.question = None,
            (_, Asking::Find(_)) => {
                self.question = None;
                self.key(key);
            }
            (KeyCode::Enter, asking) if asking == Asking::Call || !question.text.trim().is_empty() => {
                let answer = question.text.trim().to_owned();
                self.question = None;
                match asking {
                    Asking::Call => self.pin_call(&answer),
                    Asking::Reason => self.notice = self.accept(&answer).err().map(String::from),
                    _ => self.enter(vec![format!(":save {answer}")]),
                }
            }
            _ => {}
        }
    }

    pub fn add_to_answer(&mut self, more: &str) {
        let Some(question) = &mut self.question else { return };
        question.text += more;
        match question.asking {
            Asking::Filter => {
                self.board.filter = question.text.clone();
                self.board.rebuild();
                self.board.pin();
            }
            Asking::Find(start) => self.find(start, true),
            Asking::Call | Asking::FileName | Asking::Reason => {}
        }
    }

    fn find_again(&mut self, forward: bool) {
        let Some(buffer) = self.board.source.buffer() else { return };
        let (start, end) = buffer.selection().unwrap_or((buffer.cursor(), buffer.cursor()));
        self.find(if forward { end } else { start }, forward);
    }

    fn find(&mut self, from: Point, forward: bool) {
        let Some(mut question) = self.question.take() else { return };
        let found = self.with_buffer(|buffer| {
            buffer.deselect();
            buffer.find(&question.text, from, forward)
        });
        question.finds_nothing = found != Some(true) && !question.text.is_empty();
        self.question = Some(question);
    }
}
