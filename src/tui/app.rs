//! The workspace's state, and how the session's events change it. It does no I/O: what needs the
//! terminal is left in `requests` for the event loop.

use std::collections::VecDeque;
use std::time::Instant;

use super::Mode;
use super::board::Board;
use super::inquiries::Inquiries;
use super::layout::Arrangement;
use super::panes::Pane;
use super::panes::lesson::Lesson;
use super::panes::menu::Menu;
use super::panes::output::Output;
use super::panes::prompt::Prompt;
use super::question::Question;
use super::wording;
use crate::repl::desk::{Desk, Outcome, failure};
use crate::repl::editor::Edit;
use crate::repl::learn::Graded;
use crate::repl::look::{Highlighter, Role, Row};
use crate::repl::transcript;
use crate::session::report::Diagnostic;
use crate::session::{Draft, Event, Progress, Reply, Update};

/// The items whose verdicts one edit adds to the output; the panes have them all.
const VERDICTS_LOGGED: usize = 5;

pub enum Request {
    Quit,
    Suspend,
    Redraw,
    Copy(String),
    Edit(Edit),
    Aside(Box<dyn FnOnce() -> Sequel + Send>),
}

/// What is left to do on the drawing thread, after work on another.
pub type Sequel = Box<dyn FnOnce(&mut App) + Send>;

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
    pub state: Output,
    pub inquiries: Inquiries,
    pub prompt: Prompt,
    pub focus: Pane,
    pub zoomed: bool,
    /// The source has the focus, and keys are text.
    pub is_editing: bool,
    /// The number of the last request that changed a buffer's text.
    pub last_draft: u64,
    /// What the last key changed, until `send_draft`.
    pub unsent: Option<Draft>,
    pub menu: Option<Menu>,
    /// Keys go to its answer.
    pub question: Option<Question>,
    /// The overlay is open, and scrolled this far.
    pub help: Option<usize>,
    /// A word on the last key, in the status line.
    pub notice: Option<String>,
    pub work: Option<Work>,
    /// The source has changed since the report.
    pub stale: bool,
    /// The edit in progress came from the prompt.
    typed: bool,
    /// The last answer is that a file's state on disk kept it from being saved.
    refused_save: bool,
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
            is_editing: false,
            last_draft: 0,
            unsent: None,
            menu: None,
            question: None,
            state: Output::default(),
            inquiries: Inquiries::default(),
            help: None,
            notice: None,
            work: None,
            stale: false,
            typed: false,
            refused_save: false,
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
        if let Some(grading) = grading {
            self.aside(|| grading.run(), App::graded);
        }
        let event = self.desk.as_shown(event);
        if matches!(event, Event::Changed | Event::Started(_) | Event::Saved(_)) {
            self.board.source.follow(self.desk.session.documents());
            self.go_to_the_task();
        }
        self.heed_the_disk(&event);
        self.inquiries.reports += u64::from(matches!(event, Event::Interim(_) | Event::Verdict(_)));
        match event {
            Event::Changed => self.stale = true,
            Event::Interim(update) => self.show(update, false),
            Event::Started(_) => {
                self.stale = true;
                (self.work, self.has_offers) = (None, false);
                self.await_session();
            }
            Event::Progress(progress) => self.work.iter_mut().for_each(|work| work.progress = Some(progress.clone())),
            Event::Verdict(update) => {
                self.work.iter_mut().for_each(|work| work.progress = None);
                self.show(update, self.typed);
            }
            Event::Settled(update) => {
                if self.typed {
                    self.output.add(verdicts(&update));
                }
                // The user may have moved on while the battery ran.
                let elapsed = self.board.update.elapsed;
                self.show(Update { elapsed, ..update }, self.typed && !self.board.is_pinned());
            }
            Event::Saved(_) => {}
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
            // One line is not worth moving the panes for while the user types.
            Event::Reply(Reply::Notice(ref text)) if self.is_editing => {
                self.output.add(transcript::event(&event));
                self.notice = Some(text.clone());
            }
            Event::Reply(Reply::Failed { .. }) if self.is_editing => self.output.show(transcript::event(&event)),
            Event::Reply(_) | Event::Output(_) => self.output.answer(transcript::event(&event)),
        }
    }

    /// Puts the cursor where a lesson's work starts, once its file has come.
    fn go_to_the_task(&mut self) {
        let Some(tutor) = self.desk.extras.tutor.as_ref().filter(|_| self.lesson.is_opening) else { return };
        let (source, file) = (&mut self.board.source, tutor.lesson().file());
        let Some(document) = source.documents.iter().find(|document| document.name == file) else { return };
        self.lesson.is_opening = false;
        if let Some(point) = tutor.lesson().starting_point(&document.text).filter(|_| self.is_editing) {
            source.go_to(&file, point);
            source.holds_cursor = true;
        }
    }

    /// Tells one who is typing when something goes wrong with a file, and takes back what was said when that is over.
    fn heed_the_disk(&mut self, event: &Event) {
        let troubles = |update: &Update| {
            let own = update.report.diagnostics.iter().filter(|said| said.code == Diagnostic::FILE);
            Vec::from_iter(own.map(|said| said.message.clone()))
        };
        match event {
            Event::Reply(reply) => {
                self.refused_save = matches!(reply, Reply::Failed { diagnostics, .. }
    if diagnostics.iter().any(|said| said.message.starts_with(crate::session::NOTHING_SAVED)));
            }
            Event::Interim(update) | Event::Verdict(update) => {
                let (then, now) = (troubles(&self.board.update), troubles(update));
                self.notice.take_if(|notice| then.contains(notice) && !now.contains(notice));
                if now.is_empty() && std::mem::take(&mut self.refused_save) {
                    self.output.begin(Row::each(Role::Text, "it can be saved now"));
                }
                if self.is_editing
                    && let Some(news) = now.into_iter().find(|message| !then.contains(message))
                {
                    self.notice = Some(news);
                }
            }
            _ => {}
        }
    }

    fn show(&mut self, update: Update, typed: bool) {
        self.board.show(update, typed);
        // More may have been typed while this was on its way.
        let (source, judged) = (&self.board.source, &self.board.update.documents);
        let is_judged = |text| judged.iter().any(|it| Some(&*it.name) == source.name() && it.text == text);
        self.stale =
            self.work.is_some() && source.buffer().is_some_and(|it| !it.text.is_empty() && !is_judged(it.text.clone()));
    }

    /// Does `work` on another thread, so that no key waits for it, and then gives its result to `sequel`.
    pub fn aside<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
        sequel: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        self.requests.push_back(Request::Aside(Box::new(move || {
            let result = work();
            Box::new(move |app: &mut App| sequel(app, result))
        })));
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
            self.lesson.in_front |= !self.focus.is_list() && !self.is_editing;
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
                if page.source.is_some() {
                    // In an attempt that is taken up again, the cursor is free to go to what is wrong.
                    (self.focus, self.is_editing, self.board.source.holds_cursor) = (Pane::Source, true, false);
                } else if !self.stale {
                    // A hint frees forge's own suggestions too.
                    self.show_latest();
                }
                self.lesson.turn_to(page);
                self.await_session();
            }
            Outcome::Entries(entries) => self.enter(entries),
            Outcome::Edit(edit) => self.requests.push_back(Request::Edit(edit)),
            Outcome::Quit => self.requests.push_back(Request::Quit),
        }
    }

    fn show_latest(&mut self) {
        if let Event::Settled(update) = self.desk.as_shown(Event::Settled(self.desk.session.latest())) {
            self.show(update, false);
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
