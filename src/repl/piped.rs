//! Input that is not a terminal. Each entry is echoed and then answered in full before the next is read.

use std::io::{self, BufRead, Read, Write};

use super::desk::{Desk, Outcome, failure};
use super::entries::Pending;
use super::look::{Highlighter, Look, Row};
use super::transcript;
use crate::session::{Event, MAX_FILE_BYTES, Session};

/// Each line has the entry so far read again.
const MAX_ENTRY_LINES: usize = 5_000;

/// Takes rows as they come.
type Print<'a> = dyn FnMut(&Look, Vec<Row>) -> io::Result<()> + 'a;

pub fn run(session: &Session, mut desk: Desk, mut input: impl BufRead, mut output: impl Write) -> io::Result<()> {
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
    let (mut lines, mut bytes) = (0, 0);
    for number in 1_u64.. {
        let refuse = |why: &str| io::Error::new(io::ErrorKind::InvalidData, format!("line {number} {why}"));
        let mut line = Vec::new();
        if (&mut input).take(MAX_FILE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        (lines, bytes) = (lines + 1, bytes + line.len());
        if lines > MAX_ENTRY_LINES || bytes > MAX_FILE_BYTES {
            let limit = format!("{MAX_ENTRY_LINES} lines or {} MiB", MAX_FILE_BYTES >> 20);
            return Err(refuse(&format!("makes an entry longer than {limit}; put it in a file, and `:load` that")));
        }
        let line = String::from_utf8(line).map_err(|_| refuse("is not UTF-8 text"))?;
        let finished = pending.push(line.trim_end_matches('\n'));
        if pending.is_empty() || !finished.is_empty() {
            (lines, bytes) = (0, 0);
        }
        if !enter(finished)? {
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
