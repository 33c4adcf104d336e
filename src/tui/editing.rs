//! The source as an editor: its keys, its menu of completions, and sending each change to the session.

use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::Mode;
use super::app::{App, Request};
use super::buffer::{Buffer, is_in_name, lines_of};
use super::keys::{EditorAction, Motion};
use super::panes::Pane;
use super::panes::menu::Menu;
use super::question::Asking;
use crate::session::{Command, Document, Draft, Snapshot, Symbol, SymbolKind, accepting, format};

impl App {
    pub fn start_editing(&mut self) {
        if self.mode == Mode::Watch {
            self.notice =
                Some("a watch only follows its files; e opens your editor, and `forge repl` edits here".into());
        } else if self.desk.takes_turns() {
            self.notice = Some("a transcript cannot replay typing in place; use the prompt, or e".into());
        } else if self.board.source.buffer().is_some() || self.work.is_none() {
            self.board.source.open_prompt_if_empty();
            (self.focus, self.is_editing, self.question) = (Pane::Source, true, None);
            self.zoomed &= self.arrangement.area_of(Pane::Source).is_some();
            self.board.source.holds_cursor = true;
            self.board.source.seek_cursor();
        }
    }

    pub fn has_unsent_draft(&self) -> bool {
        self.unsent.is_some()
    }

    /// Has the session verify what the last key changed. It comes before anything else is sent.
    pub fn send_draft(&mut self) {
        let Some(draft) = self.unsent.take() else { return };
        let document = draft.document.clone();
        (self.last_draft, self.stale) = (self.desk.session.draft(draft), true);
        self.board.source.note_sent(&document, self.last_draft);
        self.desk.extras.tutor.iter().for_each(|tutor| tutor.keep_attempt(&self.desk.session));
        self.await_session();
    }

    /// Lets `edit` move the cursor or change the text.
    pub fn with_buffer<T>(&mut self, edit: impl FnOnce(&mut Buffer) -> T) -> Option<T> {
        let document = self.board.source.name()?.to_owned();
        let buffer = self.board.source.buffer_mut()?;
        let base = buffer.text.clone();
        let result = edit(buffer);
        if !Arc::ptr_eq(&base, &buffer.text) {
            let base = self.unsent.take().map_or(base, |unsent| unsent.base);
            (self.unsent, self.has_offers) = (Some(Draft { document, base, text: buffer.text.clone() }), false);
            self.output.close();
        }
        self.board.source.holds_cursor = self.is_editing;
        self.board.follow_cursor();
        Some(result)
    }

    /// Says whether the open menu took the key.
    pub fn menu_key(&mut self, key: KeyEvent) -> bool {
        let Some(menu) = &mut self.menu else { return false };
        match key.code {
            KeyCode::Down => menu.step(1),
            KeyCode::Up | KeyCode::BackTab => menu.step(-1),
            KeyCode::Esc => self.menu = None,
            KeyCode::Tab | KeyCode::Enter => {
                let name = menu.chosen().to_owned();
                self.menu = None;
                self.finish_word(&name);
            }
            KeyCode::Char(letter) if is_in_name(letter) && (key.modifiers - KeyModifiers::SHIFT).is_empty() => {
                let word = self.with_buffer(|buffer| {
                    buffer.key(key);
                    buffer.word().to_owned()
                });
                self.menu = self.menu.take().zip(word).and_then(|(menu, word)| menu.narrowed(&word));
            }
            _ => {
                self.menu = None;
                return false;
            }
        }
        true
    }

    pub fn edit(&mut self, action: EditorAction) {
        match action {
            EditorAction::Save if self.board.source.name() == Some(Document::PROMPT) => self.ask(Asking::FileName),
            EditorAction::Save => {
                self.desk.session.send(Command::Save { path: None, overwrite: false });
                self.await_session();
            }
            EditorAction::Undo(forward) => _ = self.with_buffer(|buffer| buffer.undo(forward)),
            EditorAction::Copy { cuts } => match self.with_buffer(|buffer| buffer.copy(cuts)).flatten() {
                Some(text) => self.requests.push_back(Request::Copy(text)),
                None if cuts => {}
                None => self.interrupt(),
            },
            EditorAction::Paste => _ = self.with_buffer(|buffer| buffer.insert(&buffer.copied())),
            EditorAction::Find => {
                let cursor =
                    self.board.source.buffer().map(|it| it.selection().map_or(it.cursor(), |(start, _)| start));
                self.ask(Asking::Find(cursor.unwrap_or_default()));
            }
            EditorAction::Tab => {
                let Some(buffer) = self.board.source.buffer() else { return };
                let (before, _) = buffer.around_cursor();
                match buffer.selection().is_some() || before.trim().is_empty() {
                    true => _ = self.with_buffer(|buffer| buffer.indent(true)),
                    false if before.ends_with(' ') => _ = self.with_buffer(|buffer| buffer.insert(" ")),
                    false => {
                        self.look_up(|snapshot, name, at| snapshot.navigator().candidates(name, at), App::complete)
                    }
                }
            }
            EditorAction::Outdent => _ = self.with_buffer(|buffer| buffer.indent(false)),
            EditorAction::Definition => {
                self.look_up(|snapshot, name, at| snapshot.navigator().symbol_at(name, at), App::go_to_definition);
            }
            EditorAction::Return => self.board.source.jump_back(),
            EditorAction::Format => self.format(),
            EditorAction::Page(pages) if self.arrangement.area_of(Pane::Lesson).is_some() => {
                self.lesson.text.travel(Motion::Pages(pages));
            }
            EditorAction::Page(pages) => self.travel(Pane::Source, Motion::Pages(pages)),
            EditorAction::Leave => {
                let had_selection = self.board.source.buffer_mut().is_some_and(Buffer::deselect);
                if !had_selection && !self.output.close() {
                    self.focus_on(Pane::Prompt);
                }
            }
            EditorAction::Tutor(command) if self.desk.extras.tutor.is_some() => self.enter(vec![command.into()]),
            EditorAction::SwapLesson => self.lesson.in_front = !self.lesson.in_front,
            EditorAction::Tutor(_) => {}
        }
    }

    /// Asks the checker about the cursor's place. The answer lapses if the text or the cursor changes first.
    fn look_up<T: Send + 'static>(&mut self, ask: fn(&Snapshot, &str, usize) -> T, take: fn(&mut App, T)) {
        let place = |app: &App| {
            let (source, buffer) = (&app.board.source, app.board.source.buffer()?);
            Some((source.name()?.to_owned(), buffer.offset(), buffer.text.clone())).filter(|_| app.is_editing)
        };
        let (Some(asked), session) = (place(self), self.desk.session.clone()) else { return };
        self.aside(
            move || Some((ask(&session.snapshot()?, &asked.0, asked.1), asked)),
            move |app, answer| {
                if let Some((answer, _)) = answer.filter(|(_, asked)| place(app).as_ref() == Some(asked)) {
                    take(app, answer);
                }
            },
        );
    }

    fn complete(&mut self, mut candidates: Vec<Symbol>) {
        let Some(buffer) = self.board.source.buffer() else { return };
        let word = buffer.word();
        // The checker knows little of an item that does not parse, so the text's own words stand in.
        if candidates.is_empty() && !word.is_empty() {
            let words =
                buffer.text.split(|letter| !is_in_name(letter)).filter(|it| it.starts_with(word) && *it != word);
            candidates.extend(std::collections::BTreeSet::from_iter(words).into_iter().map(|name| Symbol {
                name: name.into(),
                kind: SymbolKind::Variable,
                declaration: String::new(),
                documentation: None,
                home: None,
            }));
        }
        let names: Vec<String> = candidates.iter().map(|symbol| symbol.name.clone()).collect();
        if let Some(shared) = rustyline::completion::longest_common_prefix(&names) {
            self.finish_word(shared);
        }
        self.notice = names.is_empty().then(|| "nothing completes this".into());
        self.menu = (names.len() > 1).then(|| Menu::of(candidates));
    }

    fn finish_word(&mut self, name: &str) {
        self.with_buffer(|buffer| buffer.insert(name.strip_prefix(buffer.word()).unwrap_or_default()));
    }

    fn go_to_definition(&mut self, found: Option<(Symbol, std::ops::Range<usize>)>) {
        match found {
            Some((Symbol { home: Some((file, name)), .. }, _)) => {
                let documents = &self.board.source.documents;
                let text = documents.iter().find(|document| document.name == file).map(|document| &document.text);
                let Some(before) = text.and_then(|text| text.get(..name.start)).map(lines_of) else { return };
                let point = (before.len() - 1, before[before.len() - 1].chars().count());
                self.board.source.jump(file, point);
                self.board.follow_cursor();
            }
            // The library is in no document.
            Some((symbol, _)) => self.output.show(crate::repl::Row::each(crate::repl::Role::Code, &symbol.declaration)),
            None => self.notice = Some("no definition is known for this".into()),
        }
    }

    fn format(&mut self) {
        let Some((name, buffer)) = self.board.source.name().zip(self.board.source.buffer()) else { return };
        let (name, text) = (name.to_owned(), buffer.text.clone());
        self.aside(
            move || (format(&name, &text), text),
            |app, (formatted, text)| match formatted {
                _ if app.board.source.buffer().is_none_or(|buffer| buffer.text != text) => {}
                Ok(formatted) if *formatted == *text => app.notice = Some("it is formatted already".into()),
                Ok(formatted) => _ = app.with_buffer(|buffer| buffer.replace(formatted.into())),
                Err(errors) => {
                    let cause = |first: &crate::session::report::Diagnostic| {
                        format!("not formatted: line {}: {}", first.place.line, first.message)
                    };
                    app.notice = errors.first().map(cause);
                }
            },
        );
    }

    /// Writes an `#[accept]` for the selected survivor above its function.
    pub fn accept(&mut self, reason: &str) -> Result<(), &'static str> {
        let entry = self.board.selected().cloned().unwrap_or_default();
        let survivor = entry.survivor.as_ref().ok_or("that survivor is gone")?;
        let mut items = self.board.update.report.items.iter();
        let item = items.find(|item| item.file == entry.file && item.name == entry.item).filter(|_| !self.stale);
        let (name, extent) = item.map(|item| (item.place, item.extent)).ok_or("the source has changed; try again")?;
        self.board.source.show(&entry);
        self.with_buffer(|buffer| {
            let line = name.line as usize - 1;
            let text = &buffer.lines()[line];
            let indent = &text[..text.len() - text.trim_start().len()];
            let column = if extent.line == name.line { extent.column as usize - 1 } else { indent.chars().count() };
            let attribute = format!("{}\n{indent}", accepting(&entry.file, survivor, reason));
            buffer.go_to((line, column), false);
            buffer.insert(&attribute);
        });
        self.board.lead_with(Pane::Survivors);
        self.board.list_mut(Pane::Survivors).select(|other| other.survivor.is_some() && other.key != entry.key);
        self.board.pin();
        // A watch follows the disk, so that is where its edits belong.
        if self.mode == Mode::Watch {
            self.send_draft();
            self.desk.session.send(Command::Save { path: None, overwrite: false });
        }
        Ok(())
    }
}
