//! Input that is not a terminal. Each entry is echoed and then answered in full before the next is read.

use std::io::{self, BufRead, Write};

use super::desk::{Desk, Outcome, failure};
use super::entries::Pending;
use super::history::History;
use super::journal::Journal;
use super::look::{Highlighter, Look, Row};
use super::transcript;
use crate::session::Session;

pub fn run(session: &Session, look: Look, input: impl BufRead, output: impl Write) -> io::Result<()> {
    if look.is_coloured() {
        Highlighter::load();
    }
    let desk = Desk::new(session.handle(), look, History::open(None), Journal::default());
    let mut transcript = Transcript { session, desk, highlighter: Highlighter::default(), output };
    transcript.wait()?;
    let mut pending = Pending::default();
    for (number, line) in (1..).zip(input.split(b'\n')) {
        let Ok(line) = String::from_utf8(line?) else {
            return Err(io::Error::new(io::ErrorKind::InvalidData, format!("line {number} is not UTF-8 text")));
        };
        for entry in pending.push(&line) {
            if !transcript.enter(&entry)? {
                return Ok(());
            }
        }
    }
    pending.finish().map_or(Ok(()), |entry| transcript.enter(&entry).map(drop))
}

struct Transcript<'a, W> {
    session: &'a Session,
    desk: Desk,
    highlighter: Highlighter,
    output: W,
}

impl<W: Write> Transcript<'_, W> {
    /// Says whether to go on.
    fn enter(&mut self, entry: &str) -> io::Result<bool> {
        self.print(transcript::echo(entry))?;
        match self.desk.enter(entry) {
            Outcome::Sent { .. } => self.wait()?,
            Outcome::Answer(rows) => self.print(rows)?,
            Outcome::Edit(_) => self.print(failure("`:edit` needs a terminal".into()))?,
            Outcome::Quit => return Ok(false),
        }
        Ok(true)
    }

    fn wait(&mut self) -> io::Result<()> {
        self.session.wait().try_for_each(|event| self.print(transcript::event(&event)))
    }

    fn print(&mut self, rows: Vec<Row>) -> io::Result<()> {
        for row in rows {
            writeln!(self.output, "{}", self.desk.look.paint(&row, &self.highlighter).trim_end())?;
        }
        self.output.flush()
    }
}
