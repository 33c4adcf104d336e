//! Input that is not a terminal. Each entry is echoed and then answered in full. New definitions that have arrived
//! together are verified together, which changes nothing in the transcript.

use std::io::{self, BufRead, BufReader, Read, Write};

use rustc_hash::FxHashMap;

use super::desk::{Desk, Outcome, failure};
use super::entries::{Pending, is_definition};
use super::look::{Highlighter, Look, Row};
use super::transcript;
use crate::session::{Event, MAX_FILE_BYTES, Session};

/// Each line has the entry so far read again.
const MAX_ENTRY_LINES: usize = 5_000;
const READ_AHEAD_BYTES: usize = 64 << 10;

/// Takes rows as they come.
type Print<'a> = dyn FnMut(&Look, Vec<Row>) -> io::Result<()> + 'a;

pub fn run(session: &Session, mut desk: Desk, input: impl Read, mut output: impl Write) -> io::Result<()> {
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
    enter(session, &mut desk, &opening, print)?;
    let mut input = BufReader::with_capacity(READ_AHEAD_BYTES, input);
    let (mut pending, mut ready) = (Pending::default(), Vec::new());
    let (mut lines, mut bytes) = (0, 0);
    for number in 1_u64.. {
        let mut line = Vec::new();
        if (&mut input).take(MAX_FILE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        (lines, bytes) = (lines + 1, bytes + line.len());
        let line = if lines > MAX_ENTRY_LINES || bytes > MAX_FILE_BYTES {
            let limit = format!("{MAX_ENTRY_LINES} lines or {} MiB", MAX_FILE_BYTES >> 20);
            Err(format!("makes an entry longer than {limit}; put it in a file, and `:load` that"))
        } else {
            String::from_utf8(line).map_err(|_| "is not UTF-8 text".into())
        };
        let finished = line.as_ref().map(|line| pending.push(line.trim_end_matches('\n'))).unwrap_or_default();
        if pending.is_empty() || !finished.is_empty() {
            (lines, bytes) = (0, 0);
        }
        ready.extend(finished);
        // The writer may wait for its answers, so they come before any read that could block.
        let must_answer = line.is_err() || !input.buffer().contains(&b'\n');
        if must_answer && !enter(session, &mut desk, &std::mem::take(&mut ready), print)? {
            return Ok(());
        }
        line.map_err(|why| io::Error::new(io::ErrorKind::InvalidData, format!("line {number} {why}")))?;
    }
    enter(session, &mut desk, pending.finish().as_slice(), print).map(drop)
}

/// Echoes and answers each entry. Says whether to go on.
fn enter(session: &Session, desk: &mut Desk, mut entries: &[String], print: &mut Print) -> io::Result<bool> {
    while let [first, rest @ ..] = entries {
        let is_alone = rest.is_empty() || desk.takes_turns() || desk.extras.tutor.is_some();
        let added = if is_alone || !is_definition(first) { Vec::new() } else { session.add_at_once(entries) };
        if added.is_empty() {
            print(&desk.look, transcript::echo(first))?;
            if !answer(session, desk, first, print)? {
                return Ok(false);
            }
        } else {
            answer_each(session, desk, entries, &added, print)?;
        }
        entries = &entries[added.len().max(1)..];
    }
    Ok(true)
}

/// Shares out the events of one run among the entries that defined `added`. The last gets what is about none of them.
fn answer_each(
    session: &Session,
    desk: &mut Desk,
    entries: &[String],
    added: &[String],
    print: &mut Print,
) -> io::Result<()> {
    let events: Vec<Event> = session.wait().chain([Event::Idle(u64::MAX)]).collect();
    let positions: FxHashMap<&str, usize> = added.iter().map(String::as_str).zip(0..).collect();
    let last = added.len() - 1;
    for (position, entry) in entries[..=last].iter().enumerate() {
        let is_own = |name: Option<&str>| *name.and_then(|name| positions.get(name)).unwrap_or(&last) == position;
        let mut rows = transcript::echo(entry);
        for event in &events {
            rows.extend(match event {
                Event::Verdict(update) => desk.rows_of(&Event::Verdict(update.about(is_own))),
                Event::Settled(update) => desk.rows_of(&Event::Settled(update.about(is_own))),
                _ if position == last => desk.rows_of(event),
                _ => continue,
            });
        }
        print(&desk.look, rows)?;
    }
    Ok(())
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
