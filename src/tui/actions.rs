//! What keys, pasted text and the mouse do to the workspace.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::Mode;
use super::app::{App, Request};
use super::keys::{self, Action, Motion, Scope};
use super::panes::Pane;
use super::question::Asking;

use crate::session::Command;

const WHEEL_ROWS: isize = 3;

impl App {
    pub fn input(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                self.notice = None;
                self.key(key);
            }
            Event::Paste(text) => self.paste(&text),
            Event::Mouse(mouse) => self.mouse(mouse),
            _ => {}
        }
    }

    pub fn scope(&self) -> Scope {
        match self.focus {
            Pane::Prompt => Scope::Prompt,
            _ if self.is_editing => Scope::Editor,
            _ => Scope::Panes,
        }
    }

    pub fn key(&mut self, key: KeyEvent) {
        if self.menu_key(key) {
            return;
        }
        let scope = if self.help.is_some() || self.question.is_some() { Scope::Panes } else { self.scope() };
        let (action, typing) = (keys::action(scope, key), scope == Scope::Prompt);
        match (action, self.help) {
            (Some(action @ (Action::Suspend | Action::Redraw)), _) => self.act(action),
            (Some(Action::Quit), _) if key.modifiers == KeyModifiers::CONTROL => self.act(Action::Quit),
            (Some(Action::Move(motion)), Some(top)) => self.help = Some(motion.apply(top, 10)),
            (_, Some(_)) => self.help = None,
            _ if self.question.is_some() => self.question_key(key),
            (None | Some(Action::Help), _) if scope == Scope::Editor && key.code != KeyCode::F(1) => {
                self.with_buffer(|buffer| buffer.key(key));
            }
            // These keys are text, or edit it, once there is some.
            (Some(Action::Help | Action::EndOfInput), _)
                if typing && !self.prompt.is_empty() && key.code != KeyCode::F(1) =>
            {
                self.prompt.edit(key, &self.desk.history);
            }
            (Some(action), _) => self.act(action),
            (None, _) if typing => self.prompt.edit(key, &self.desk.history),
            (None, _) => {}
        }
    }

    fn act(&mut self, action: Action) {
        if self.is_editing && matches!(action, Action::Focus(_) | Action::NextFailure(_)) {
            self.board.source.remember_cursor();
        }
        match action {
            Action::Help => self.help = Some(0),
            Action::Interrupt => self.interrupt(),
            Action::Suspend => self.requests.push_back(Request::Suspend),
            Action::Redraw => self.requests.push_back(Request::Redraw),
            Action::Quit | Action::EndOfInput => self.requests.push_back(Request::Quit),
            Action::NextPane => self.cycle_focus(1),
            Action::Complete if self.prompt.is_empty() => self.cycle_focus(1),
            Action::PreviousPane => self.cycle_focus(-1),
            Action::Focus(pane) => self.focus_on(pane),
            Action::Back => self.back(),
            Action::Command => {
                self.focus_on(Pane::Prompt);
                if self.focus == Pane::Prompt && self.prompt.is_empty() {
                    self.prompt.insert(":");
                }
            }
            Action::Move(motion) => self.travel(self.focus, motion),
            Action::Open if self.focus == Pane::Source => self.start_editing(),
            Action::Open => self.open(),
            Action::Fold(fold) if self.focus == Pane::Goals => self.board.fold(Some(fold)),
            Action::Fold(_) => {}
            Action::NextFailure(direction) => self.next_failure(direction),
            Action::NextFile(direction) => self.board.source.next_file(direction),
            Action::Zoom => self.zoomed = !self.zoomed,
            Action::Filter => self.ask(Asking::Filter),
            Action::StartEditing => self.start_editing(),
            Action::PinCall => self.ask(Asking::Call),
            Action::Turn(direction) => {
                let has_loop = self.inquiries.run.as_mut().is_some_and(|run| run.step(direction));
                self.notice =
                    (!has_loop).then(|| "no run with a loop is shown; select a failure, or pin a call".into());
            }
            Action::Editor(action) => self.edit(action),
            Action::Accept if self.board.selected().is_some_and(|entry| entry.survivor.is_some()) => {
                self.ask(Asking::Reason);
            }
            Action::Accept => self.notice = Some("select a survivor first".into()),
            Action::Copy => self.copy(),
            Action::Apply => self.apply(),
            Action::Repair => {
                let item = self.board.selected().map(|entry| entry.item.clone()).unwrap_or_default();
                self.zoomed = false;
                self.enter(vec![format!(":repair {item}").trim_end().into()]);
            }
            Action::Edit => {
                let edit =
                    self.board.source.document().map(|document| self.desk.edit_at(document, self.board.source.line()));
                self.requests.extend(edit.map(Request::Edit));
            }
            Action::Verify => self.enter(vec![":verify".into()]),
            Action::Enter => {
                let entries = self.prompt.enter();
                self.submit(entries);
            }
            Action::NewLine => self.prompt.insert("\n"),
            Action::Complete => self.prompt.complete(|before| self.desk.complete(before)),
            Action::Older | Action::Newer => self.prompt.step(action == Action::Older, &self.desk.history),
            Action::SearchHistory => self.prompt.search(&self.desk.history),
            Action::ScrollOutput(pages) if self.scrolls_lesson() => self.lesson.text.travel(Motion::Pages(pages)),
            Action::ScrollOutput(pages) => {
                self.output.open = !self.output.is_empty();
                self.output.travel(Motion::Pages(pages));
            }
        }
    }

    /// From the prompt, the paging keys go to the lesson unless an answer is too long for the output.
    pub fn scrolls_lesson(&self) -> bool {
        self.arrangement.area_of(Pane::Lesson).is_some() && !(self.output.open && self.output.overflows())
    }

    fn submit(&mut self, entries: Vec<String>) {
        self.desk.history.add(&entries);
        self.enter(entries);
    }

    fn paste(&mut self, text: &str) {
        if self.question.is_some() {
            self.add_to_answer(text.lines().next().unwrap_or_default().trim());
        } else if self.is_editing {
            (self.help, self.menu) = (None, None);
            self.with_buffer(|buffer| buffer.insert(text));
        } else if self.mode == Mode::Repl {
            self.help = None;
            self.focus_on(Pane::Prompt);
            let entries = self.prompt.paste(text);
            self.submit(entries);
        }
    }

    pub fn interrupt(&mut self) {
        if self.work.is_some() {
            self.desk.session.cancel();
        } else if self.focus == Pane::Prompt && !self.prompt.is_empty() {
            self.desk.history.add(&[self.prompt.text()]);
            self.prompt.clear();
        } else if self.mode == Mode::Watch {
            // With nothing to cancel and nothing to lose, it ends a watch as it ends any other.
            self.requests.push_back(Request::Quit);
        } else {
            let key = match self.scope() {
                Scope::Prompt => "ctrl-d",
                Scope::Editor => "ctrl-q",
                Scope::Panes | Scope::Anywhere => "q",
            };
            self.notice = Some(format!("{key} quits"));
        }
    }

    fn back(&mut self) {
        if self.prompt.dismiss() || std::mem::take(&mut self.zoomed) {
            return;
        }
        if !std::mem::take(&mut self.board.filter).is_empty() {
            return self.board.rebuild();
        }
        self.has_offers = false;
        if !self.output.close() || self.focus == Pane::Output {
            self.focus_on(if self.mode == Mode::Repl { Pane::Prompt } else { self.board.leader() });
        }
    }

    fn can_focus(&self, pane: Pane) -> bool {
        match pane {
            Pane::Prompt => self.mode == Mode::Repl,
            Pane::Lesson => self.desk.extras.tutor.is_some(),
            Pane::State => self.board.at_cursor().is_some(),
            Pane::Output => !self.output.is_empty(),
            _ => true,
        }
    }

    pub fn focus_on(&mut self, pane: Pane) {
        if self.can_focus(pane) {
            (self.focus, self.is_editing, self.menu, self.board.source.holds_cursor) = (pane, false, None, false);
            if self.arrangement.area_of(pane).is_some_and(|area| area.height == 2) {
                // The output has left it only its title.
                self.output.close();
            }
            self.zoomed &= pane != Pane::Prompt;
            self.lesson.in_front =
                pane == Pane::Lesson || self.lesson.in_front && !pane.is_list() && pane != Pane::State;
            if pane.is_list() {
                self.board.lead_with(pane);
            }
        }
    }

    fn cycle_focus(&mut self, direction: isize) {
        let all = Pane::LISTS.into_iter().chain([Pane::Source, Pane::Lesson, Pane::Output, Pane::Prompt]);
        let panes: Vec<Pane> = all.filter(|&pane| self.can_focus(pane)).collect();
        let here = panes.iter().position(|&pane| pane == self.focus).unwrap_or(0) as isize;
        self.focus_on(panes[(here + direction).rem_euclid(panes.len() as isize) as usize]);
    }

    pub fn travel(&mut self, pane: Pane, motion: Motion) {
        match pane {
            Pane::Source => {
                self.board.source.travel(motion);
                self.board.follow_cursor();
            }
            Pane::State => self.state.travel(motion),
            Pane::Output => self.output.travel(motion),
            Pane::Lesson => self.lesson.text.travel(motion),
            Pane::Prompt => {}
            list => {
                self.board.lead_with(list);
                self.board.list_mut(list).travel(motion);
                self.board.pin();
            }
        }
    }

    fn open(&mut self) {
        match self.board.selected().filter(|_| self.focus.is_list()).map(|entry| entry.command.clone()) {
            Some(Some(command)) => {
                self.zoomed = false;
                self.enter(vec![command]);
            }
            Some(None) => self.board.fold(None),
            None => {}
        }
    }

    fn next_failure(&mut self, direction: isize) {
        if !self.board.list_mut(Pane::Goals).next_failure(direction) {
            self.notice = Some("nothing fails".into());
            return;
        }
        self.board.source.holds_cursor = false;
        self.board.lead_with(Pane::Goals);
        self.board.pin();
        self.board.source.holds_cursor = self.is_editing;
        if self.focus.is_list() {
            self.focus = Pane::Goals;
        }
    }

    fn apply(&mut self) {
        if self.has_offers {
            return self.enter(vec![":apply".into()]);
        }
        let survivor = self.board.selected().and_then(|entry| Some((entry, &entry.survivor.as_ref()?.suggestion)));
        let refusal = match survivor {
            None => "select a survivor first, or look for a repair",
            Some((_, None)) => "this survivor has no clause to add",
            Some(_) if self.stale || self.board.battery_is_pending() => "wait for the battery",
            Some((entry, Some(clause))) => match self.board.update.with_clause(&entry.file, &entry.item, clause) {
                None => "cannot find where this clause goes",
                Some(item) => {
                    self.enter(vec![item]);
                    // A watch follows the disk, so that is where its edits belong.
                    if self.mode == Mode::Watch {
                        return self.desk.session.send(Command::Save { path: None, overwrite: false });
                    } else if self.desk.extras.tutor.is_some() {
                        return;
                    }
                    "added; :save keeps it, :undo takes it back"
                }
            },
        };
        self.notice = Some(refusal.into());
    }

    fn copy(&mut self) {
        let text = match self.focus {
            Pane::Source => self.board.source.buffer().map(|buffer| buffer.text.to_string()).unwrap_or_default(),
            Pane::State => self.state.text(),
            Pane::Output => self.output.text(),
            Pane::Lesson => self.lesson.text.text(),
            Pane::Prompt => self.prompt.text(),
            list => self.board.list(list).text(),
        };
        self.notice = Some(format!("sent {} to the terminal's clipboard", self.focus.title()));
        self.requests.push_back(Request::Copy(text));
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        // Where two panes share a border, it belongs to the one whose title is on it.
        let under = self
            .arrangement
            .panes
            .iter()
            .filter(|(_, area)| area.contains(at))
            .max_by_key(|(_, area)| (area.y, area.x));
        let Some(&(pane, area)) = under else { return };
        let wheel = match mouse.kind {
            MouseEventKind::ScrollUp => -1,
            MouseEventKind::ScrollDown => 1,
            MouseEventKind::Down(MouseButton::Left) if self.help.take().is_none() => {
                let tab = self.arrangement.tabs.iter().find(|(_, title)| title.contains(at)).map(|&(tab, _)| tab);
                if pane == Pane::Source && at.y > area.y {
                    return self.point(at, false);
                }
                return self.click(tab.unwrap_or(pane), at.y.checked_sub(area.y + 1).map(usize::from));
            }
            MouseEventKind::Drag(MouseButton::Left) if pane == Pane::Source && self.is_editing => {
                return self.point(at, true);
            }
            _ => return,
        };
        match &mut self.help {
            Some(top) => *top = top.saturating_add_signed(wheel * WHEEL_ROWS),
            None if pane == Pane::Source => self.board.source.scroll(Motion::Rows(wheel * WHEEL_ROWS)),
            None => self.travel(pane, Motion::Rows(if pane.is_list() { wheel } else { wheel * WHEEL_ROWS })),
        }
    }

    /// Puts the cursor at a cell of the source, or with `extends` selects as far as that.
    fn point(&mut self, cell: Position, extends: bool) {
        self.question = None;
        self.focus_on(Pane::Source);
        if self.mode == Mode::Repl {
            self.start_editing();
        }
        if let Some(point) = self.board.source.point_at(cell) {
            self.with_buffer(|buffer| buffer.go_to(point, extends));
            // The text stays under the pointer.
            self.board.source.scroll(Motion::Rows(0));
        }
    }

    fn click(&mut self, pane: Pane, row: Option<usize>) {
        let had_focus = self.focus == pane;
        self.question = None;
        self.focus_on(pane);
        if let Some(row) = row.filter(|_| pane.is_list()) {
            let again = self.board.list_mut(pane).click(row);
            self.board.pin();
            if again && had_focus {
                self.open();
            }
        }
    }
}
