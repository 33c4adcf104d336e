//! Input that is not a terminal. Each entry is echoed and then answered in full before the next is read.

use std::io::{self, BufRead, Write};

use super::desk::{Desk, Outcome, failure};
use super::entries::Pending;
use super::look::{Highlighter, Look, Row};
use super::transcript;
use crate::session::{Event, Session};

/// Takes rows as they come.
type Print<'a> = dyn FnMut(&Look, Vec<Row>) -> io::Result<()> + 'a;

pub fn run(session: &Session, mut desk: Desk, input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    if desk.look.is_coloured() {
        Highlighter::load();
    }
    let highlighter = Highlighter::default();
    let print = &mut |look: &Look, rows: Vec<Row>| {
        output.write_all(look.paint_lines(&rows, &highlighter).as_bytes())?;
        output.flush()
    };
    wait(session, &mut desk, print)?;
    let opening = std::mem::take(&mut desk.extras.opening);
    let mut enter = |entries: Vec<String>| -> io::Result<bool> {
        for entry in entries {
            print(&desk.look, transcript::echo(&entry))?;
            if !answer(session, &mut desk, &entry, print)? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    enter(opening)?;
    let mut pending = Pending::default();
    for (number, line) in (1..).zip(input.split(b'\n')) {
        let Ok(line) = String::from_utf8(line?) else {
            return Err(io::Error::new(io::ErrorKind::InvalidData, format!("line {number} is not UTF-8 text")));
        };
        if !enter(pending.push(&line))? {
            return Ok(());
        }
    }
    enter(pending.finish().into_iter().collect()).map(drop)
}

/// Says whether to go on.
pub fn answer(session: &Session, desk: &mut Desk, entry: &str, print: &mut Print) -> io::Result<bool> {
    let rows = match desk.enter(entry) {
        Outcome::Sent { .. } => Vec::new(),
        Outcome::Answer(rows) => rows,
        Outcome::Lesson(page) => page.lines(),
        Outcome::Edit(_) => failure("`:edit` needs a terminal".into()),
        Outcome::Entries(entries) => {
            return entries.iter().try_fold(true, |goes_on, entry| Ok(goes_on && answer(session, desk, entry, print)?));
        }
        Outcome::Quit => return Ok(false),
    };
    print(&desk.look, rows)?;
    wait(session, desk, print).map(|()| true)
}

pub fn wait(session: &Session, desk: &mut Desk, print: &mut Print) -> io::Result<()> {
    for event in session.wait().chain([Event::Idle(u64::MAX)]) {
        let rows = desk.rows_of(&event);
        print(&desk.look, rows)?;
    }
    Ok(())
}
