//! Line mode, with rustyline. A quick answer comes before the next prompt; a slow one, or one to a saved
//! file, is printed above the line that is being typed.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use rustyline::config::Configurer;
use rustyline::error::ReadlineError;
use rustyline::highlight::CmdKind;
use rustyline::history::MemHistory;
use rustyline::{CompletionType, Context, Editor, ExternalPrinter};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use super::desk::{Desk, Outcome, failure};
use super::entries::{Pending, is_definition};
use super::history::History;
use super::look::{Highlighter, Role, Row, shown};
use super::{CONTINUATION, PROMPT, transcript};
use crate::session::{Event, Handle, Session};

/// How long the next prompt waits for an answer.
const PATIENCE: Duration = Duration::from_millis(300);

#[derive(Clone)]
struct SharedDesk(Arc<Mutex<Desk>>);

impl SharedDesk {
    fn lock(&self) -> MutexGuard<'_, Desk> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn paint(&self, rows: &[Row]) -> String {
        self.lock().look.paint_lines(rows, &Highlighter::default())
    }

    fn print(&self, rows: &[Row]) -> io::Result<()> {
        io::stdout().write_all(self.paint(rows).as_bytes())
    }
}

pub fn run(session: &Session, mut desk: Desk) -> io::Result<()> {
    if desk.look.is_coloured() {
        thread::spawn(Highlighter::load);
    }
    let opening = std::mem::take(&mut desk.extras.opening);
    let desk = SharedDesk(Arc::new(Mutex::new(desk)));
    let mut editor = editor(&desk).map_err(io::Error::other)?;
    handle_signals(session.handle())?;
    let (went_idle, idle) = crossbeam_channel::unbounded();
    let (printer, events, printing) = (editor.create_external_printer().ok(), session.events().clone(), desk.clone());
    thread::spawn(move || print_events(&events, &printing, printer, &went_idle));
    let mut prompt = LineMode { editor, desk, idle };
    prompt.wait();
    let greeting = prompt.desk.lock().greeting();
    prompt.desk.print(greeting.as_slice())?;
    for entry in opening {
        prompt.enter(&entry)?;
    }
    prompt.converse()?;
    if prompt.desk.lock().takes_turns() {
        prompt.wait();
    }
    let farewell = prompt.desk.lock().leave();
    prompt.desk.print(farewell.as_slice())
}

fn editor(desk: &SharedDesk) -> rustyline::Result<Editor<Assistant, MemHistory>> {
    let mut editor = Editor::with_history(History::config(), MemHistory::with_config(&History::config()))?;
    editor.set_completion_type(CompletionType::List);
    editor.set_helper(Some(Assistant { desk: desk.clone(), highlighter: Highlighter::default() }));
    for entry in desk.lock().history.newest_first().rev() {
        editor.add_history_entry(entry)?;
    }
    Ok(editor)
}

struct LineMode {
    editor: Editor<Assistant, MemHistory>,
    desk: SharedDesk,
    /// The counts in the session's `Idle` events, each after all before it is printed.
    idle: Receiver<u64>,
}

impl LineMode {
    fn converse(&mut self) -> io::Result<()> {
        let mut pending = Pending::default();
        loop {
            let entries = match self.editor.readline(if pending.is_empty() { PROMPT } else { CONTINUATION }) {
                Ok(pasted) if pasted.contains('\n') => pasted.split('\n').flat_map(|line| pending.push(line)).collect(),
                Ok(line) => pending.push_typed(&line),
                Err(ReadlineError::Interrupted) => {
                    if pending.finish().is_none() {
                        self.desk.lock().session.cancel();
                        self.wait();
                    }
                    continue;
                }
                Err(ReadlineError::Eof) if pending.is_empty() => return Ok(()),
                Err(ReadlineError::Eof) => pending.finish().into_iter().collect(),
                Err(error) => {
                    self.desk.print(&not_text(error)?)?;
                    continue;
                }
            };
            self.desk.lock().history.add(&entries);
            for (position, entry) in entries.iter().enumerate() {
                self.editor.add_history_entry(entry).map_err(io::Error::other)?;

                let outcome = self.desk.lock().enter(entry);
                // Pasted definitions get one run.
                let goes_on = matches!(outcome, Outcome::Sent { defines: true })
                    && !self.desk.lock().takes_turns()
                    && entries.get(position + 1).is_some_and(|next| is_definition(next));
                if !goes_on && !self.follow(outcome)? {
                    return Ok(());
                }
            }
        }
    }

    /// Says whether to go on.
    fn enter(&mut self, entry: &str) -> io::Result<bool> {
        let outcome = self.desk.lock().enter(entry);
        self.follow(outcome)
    }

    fn follow(&mut self, outcome: Outcome) -> io::Result<bool> {
        match outcome {
            Outcome::Sent { .. } => self.wait(),
            Outcome::Answer(rows) => self.desk.print(&rows)?,
            Outcome::Lesson(page) => {
                self.desk.print(&page.lines())?;
                self.wait();
            }
            Outcome::Edit(edit) => {
                // Holding the desk keeps verdicts off the editor's screen.
                let mut desk = self.desk.lock();
                let outcome = desk.edited(edit.run());
                drop(desk);
                return self.follow(outcome);
            }
            Outcome::Entries(entries) => {
                for entry in entries {
                    self.desk.print(&transcript::echo(&entry))?;
                    self.enter(&entry)?;
                }
            }
            Outcome::Quit => return Ok(false),
        }
        Ok(true)
    }

    fn wait(&self) {
        let awaited = self.desk.lock().session.mark();
        if self.desk.lock().takes_turns() {
            self.idle.iter().find(|done| *done >= awaited);
            return;
        }
        let deadline = std::time::Instant::now() + PATIENCE;
        while self.idle.recv_deadline(deadline).is_ok_and(|done| done < awaited) {}
    }
}

/// The message for a byte that is not UTF-8. Any other error ends the prompt.
pub fn not_text(error: ReadlineError) -> io::Result<Vec<Row>> {
    match error {
        ReadlineError::Io(error) if error.kind() == io::ErrorKind::InvalidData => Ok(failure(
            "that line is not UTF-8, so it was not entered; is the terminal set to another encoding?".into(),
        )),
        error => Err(io::Error::other(error)),
    }
}

fn print_events(
    events: &Receiver<Event>,
    desk: &SharedDesk,
    mut printer: Option<impl ExternalPrinter>,
    idle: &Sender<u64>,
) {
    for event in events {
        let rows = desk.lock().rows_of(&event);
        // A terminal that cannot be written to cannot be read either, which ends the prompt's loop.
        match &mut printer {
            _ if rows.is_empty() => {}
            Some(printer) => drop(printer.print(desk.paint(&rows))),
            None => drop(desk.print(&rows)),
        }
        if let Event::Idle(done) = event {
            let _ = idle.send(done);
        }
    }
}

/// Between prompts Ctrl-C is a signal, and cancels. One that ends forge may find rustyline in raw mode.
fn handle_signals(session: Handle) -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGHUP, SIGQUIT, SIGTERM])?;
    // SAFETY: `termios` is plain data, which `tcgetattr` fills in.
    let modes = unsafe {
        let mut modes = std::mem::zeroed();
        (libc::tcgetattr(libc::STDIN_FILENO, &mut modes) == 0).then_some(modes).ok_or_else(io::Error::last_os_error)?
    };
    thread::spawn(move || {
        for signal in signals.forever() {
            session.cancel();
            if signal != SIGINT {
                // SAFETY: `modes` came from `tcgetattr`.
                unsafe { libc::tcsetattr(libc::STDIN_FILENO, libc::TCSANOW, &modes) };
                let _ = crossterm::execute!(io::stdout(), crossterm::event::DisableBracketedPaste);
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    });
    Ok(())
}

/// Completes and highlights for rustyline.
struct Assistant {
    desk: SharedDesk,
    highlighter: Highlighter,
}

impl rustyline::completion::Completer for Assistant {
    type Candidate = String;

    fn complete(&self, text: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let line_start = text[..cursor].rfind('\n').map_or(0, |newline| newline + 1);
        let before = &text[line_start..cursor];
        if before.trim().is_empty() {
            return Ok((cursor, vec!["  ".into()]));
        }
        let found = self.desk.lock().complete(before);
        Ok((line_start + found.start, found.candidates))
    }
}

impl rustyline::highlight::Highlighter for Assistant {
    fn highlight<'l>(&self, text: &'l str, _: usize) -> Cow<'l, str> {
        let desk = self.desk.lock();
        // rustyline places the cursor by its own count of a tab's width.
        let part = |code: &str| desk.look.paint(&Row::new(Role::Code, code), &self.highlighter);
        let line = |line: &str| line.split('\t').map(part).collect::<Vec<_>>().join("\t");
        text.split('\n').map(line).collect::<Vec<_>>().join("\n").into()
    }

    fn highlight_candidate<'c>(&self, candidate: &'c str, _: CompletionType) -> Cow<'c, str> {
        candidate.chars().map(shown).collect()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl rustyline::hint::Hinter for Assistant {
    type Hint = String;
}

impl rustyline::validate::Validator for Assistant {}

impl rustyline::Helper for Assistant {}
