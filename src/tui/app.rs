//! The workspace's state, and how the session's events change it. It does no I/O: what needs the
//! terminal is left in `requests` for the event loop.

use std::collections::VecDeque;
use std::time::Instant;

use super::Mode;
use super::board::Board;
use super::layout::Arrangement;
use super::panes::Pane;
use super::panes::lesson::Lesson;
use super::panes::output::Output;
use super::panes::prompt::Prompt;
use super::wording;
use crate::repl::desk::{Desk, Outcome, failure};
use crate::repl::editor::Edit;
use crate::repl::learn::{Graded, Grading};
use crate::repl::look::{Highlighter, Role, Row};
use crate::repl::transcript;
use crate::session::{Event, Progress, Reply, Update};

/// The items whose verdicts one edit adds to the output; the panes have them all.
const VERDICTS_LOGGED: usize = 5;

pub enum Request {
    Quit,
    Suspend,
    Redraw,
    Copy(String),
    Edit(Edit),
    Grade(Grading),
}

pub struct Work {
    pub since: Instant,
    pub progress: Option<Progress>,
    /// The session's count of requests when it is done.
    awaited: u64,
}

pub struct App {
    pub desk: Desk,
    pub mode: Mode,
    pub highlighter: Highlighter,
    pub board: Board,
    pub output: Output,
    pub lesson: Lesson,
    pub prompt: Prompt,
    pub focus: Pane,
    pub zoomed: bool,
    /// Keys go to the filter.
    pub filtering: bool,
    /// The overlay is open, and scrolled this far.
    pub help: Option<usize>,
    /// A word on the last key, in the status line.
    pub notice: Option<String>,
    pub work: Option<Work>,
    /// The source has changed since the report.
    pub stale: bool,
    /// The edit in progress came from the prompt.
    typed: bool,
    /// The output shows repairs that can still be applied.
    pub has_offers: bool,
    /// Entries that wait for their turn.
    pub queued: VecDeque<String>,
    /// As last drawn, for the mouse.
    pub arrangement: Arrangement,
    pub requests: VecDeque<Request>,
}

impl App {
    pub fn new(desk: Desk, mode: Mode) -> App {
        let mut output = Output::default();
        output.answer(desk.greeting().into_iter().collect());
        let mut app = App {
            desk,
            mode,
            highlighter: Highlighter::default(),
            board: Board::default(),
            output,
            lesson: Lesson::default(),
            prompt: Prompt::default(),
            focus: if mode == Mode::Repl { Pane::Prompt } else { Pane::Goals },
            zoomed: false,
            filtering: false,
            help: None,
            notice: None,
            work: None,
            stale: false,
            typed: false,
            has_offers: false,
            queued: VecDeque::new(),
            arrangement: Arrangement::default(),
            requests: VecDeque::new(),
        };
        app.await_session();
        let opening = std::mem::take(&mut app.desk.extras.opening);
        if app.desk.takes_turns() {
            app.enter(opening);
        } else {
            opening.iter().for_each(|entry| app.pass_on(entry));
        }
        app
    }

    pub fn event(&mut self, event: Event) {
        let (warnings, grading) = self.desk.observe(&event);
        self.output.answer(warnings);
        self.requests.extend(grading.map(Request::Grade));
        match event {
            Event::Started(documents) => {
                (self.board.source.documents, self.stale) = (documents, true);
                (self.work, self.has_offers) = (None, false);
                self.await_session();
            }
            Event::Progress(progress) => self.work.iter_mut().for_each(|work| work.progress = Some(progress.clone())),
            Event::Verdict(update) => {
                self.work.iter_mut().for_each(|work| work.progress = None);
                self.stale = false;
                self.board.show(update, self.typed);
            }
            Event::Settled(update) => {
                if self.typed {
                    self.output.add(verdicts(&update));
                }
                self.stale = false;
                // The user may have moved on while the battery ran.
                let elapsed = self.board.update.elapsed;
                self.board.show(Update { elapsed, ..update }, self.typed && !self.board.is_pinned());
            }
            Event::Saved(documents) => self.board.source.documents = documents,
            Event::Idle(done) => {
                self.work.take_if(|work| done >= work.awaited);
                self.typed &= self.work.is_some();
                self.take_turns();
            }
            Event::Quit => self.requests.push_back(Request::Quit),
            Event::Cancelled => {
                self.output.add(transcript::event(&event));
                self.notice = Some("cancelled".into());
            }
            Event::Reply(Reply::Repairs(ref repairs)) => {
                self.has_offers = repairs.offers().next().is_some();
                self.output.answer(transcript::event(&event));
            }
            Event::Reply(_) | Event::Output(_) => self.output.answer(transcript::event(&event)),
        }
    }

    pub fn enter(&mut self, entries: Vec<String>) {
        if self.desk.takes_turns() {
            self.queued.extend(entries);
            return self.take_turns();
        }
        for (number, entry) in entries.iter().enumerate() {
            if number == 0 {
                self.output.begin(transcript::echo(entry))
            } else {
                self.output.add(transcript::echo(entry))
            }
            self.pass_on(entry);
        }
    }

    fn take_turns(&mut self) {
        while let Some(entry) = self.queued.pop_front_if(|_| self.work.is_none()) {
            self.output.begin(transcript::echo(&entry));
            self.pass_on(&entry);
        }
    }

    fn pass_on(&mut self, entry: &str) {
        self.has_offers = false;
        let outcome = self.desk.enter(entry);
        self.follow(outcome);
    }

    /// The Lesson pane shows the remark itself, so the output only keeps it.
    pub fn graded(&mut self, graded: Graded) {
        let mut rows = self.desk.graded(graded).into_iter();
        if let Some(remark) = rows.next() {
            self.lesson.in_front |= !self.focus.is_list();
            let is_hidden = !self.lesson.in_front && self.arrangement.area_of(Pane::Lesson).is_none();
            self.notice = is_hidden.then(|| remark.text());
            self.output.add(vec![remark]);
        }
        self.output.answer(rows.collect());
    }

    pub fn follow(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Sent { defines } => {
                self.typed |= defines;
                self.await_session();
            }
            Outcome::Answer(rows) => self.output.answer(rows),
            Outcome::Lesson(page) => {
                self.lesson.turn_to(page);
                self.await_session();
            }
            Outcome::Entries(entries) => self.enter(entries),
            Outcome::Edit(edit) => self.requests.push_back(Request::Edit(edit)),
            Outcome::Quit => self.requests.push_back(Request::Quit),
        }
    }

    pub fn await_session(&mut self) {
        let awaited = self.desk.session.mark();
        self.work.get_or_insert(Work { since: Instant::now(), progress: None, awaited }).awaited = awaited;
    }

    pub fn report_panic(&mut self, message: &str) {
        self.output.answer(failure(format!("forge itself failed; your definitions are kept\n{message}")));
    }
}

fn verdicts(update: &Update) -> Vec<Row> {
    let mut rows: Vec<Row> = update.affected_items().take(VERDICTS_LOGGED).map(|item| wording::item(item, 0)).collect();
    if let Some(more @ 1..) = update.affected.len().checked_sub(VERDICTS_LOGGED) {
        rows.push(Row::new(Role::Faint, format!("and {more} more")));
    }
    rows
}
