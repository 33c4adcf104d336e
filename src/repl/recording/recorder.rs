//! Writes down entries and their answers as they happen. A file that changes meanwhile goes into the transcript
//! too, as it was and as it became, so that a replay does not depend on what is left on the disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::format::{self, Act};
use crate::repl::look::Row;
use crate::repl::transcript;
use crate::session::{Command, Document, Event, Files, Replacing};

pub struct Recorder {
    files: Arc<dyn Files>,
    path: PathBuf,
    /// The files that have changed, as they were at first.
    preamble: Vec<(Act, Vec<Row>)>,
    steps: Vec<(Act, Vec<Row>)>,
    /// Each file that the session has read, as it is on the disk.
    on_disk: BTreeMap<String, Option<String>>,
    /// The last entry is being answered, until the session is idle at this count.
    answering: Option<u64>,
    is_written: bool,
    /// What the file was last given.
    text: String,
}

impl Recorder {
    pub fn create(files: Arc<dyn Files>, path: &Path, force: bool) -> io::Result<Recorder> {
        let is_own = |old: &[u8]| str::from_utf8(old).is_ok_and(|old| format::was_recorded(path, old));
        let text = format::write(path, [].iter());
        files.replace(path, &text, if force { Replacing::Anything } else { Replacing::Own(&is_own) }).map_err(
            |error| match error.kind() {
                kind @ io::ErrorKind::AlreadyExists => io::Error::new(kind, "it has notes, or is not a recording"),
                _ => error,
            },
        )?;
        let (preamble, steps, on_disk) = Default::default();
        Ok(Recorder { files, path: path.into(), preamble, steps, on_disk, answering: None, is_written: true, text })
    }

    /// `done_at` is the session's count of requests when it has answered.
    pub fn entry(&mut self, entry: &str, done_at: u64) {
        self.steps.push((Act::Entry(entry.trim_end().into()), Vec::new()));
        (self.answering, self.is_written) = (Some(done_at), false);
    }

    pub fn answer(&mut self, rows: Vec<Row>) {
        self.is_written &= rows.is_empty();
        self.steps.iter_mut().next_back().into_iter().for_each(|(_, answer)| answer.extend_from_slice(&rows));
    }

    /// The file is brought up to date whenever the session rests, so that it outlives a crash.
    pub fn observe(&mut self, event: &Event) -> io::Result<()> {
        match event {
            Event::Started(documents) | Event::Saved(documents) => self.note_changes(documents),
            Event::Idle(done) => {
                self.answering.take_if(|awaited| done >= awaited);
                return self.write();
            }
            _ => self.answer(transcript::event(event)),
        }
        Ok(())
    }

    fn note_changes(&mut self, documents: &[Document]) {
        let cause = self.steps.last().filter(|_| self.answering.is_some()).map(|(act, _)| act);
        let is_saving =
            matches!(cause, Some(Act::Entry(entry)) if matches!(Command::parse(entry), Ok(Some(Command::Save { .. }))));
        let (is_from_outside, read) = (cause.is_none(), |name: &str| self.files.read(Path::new(name)).ok());
        for document in documents.iter().filter(|document| document.name != Document::PROMPT) {
            let was_there = !is_from_outside && !is_saving;
            self.on_disk.entry(document.name.clone()).or_insert_with(|| read(&document.name).filter(|_| was_there));
        }
        for (path, known) in &mut self.on_disk {
            let (text, change) = (read(path), |text| (Act::File { path: path.clone(), text }, Vec::new()));
            if text == *known {
                continue;
            }
            let before = std::mem::replace(known, text.clone());
            if !self.preamble.iter().any(|(act, _)| matches!(act, Act::File { path: other, .. } if other == path)) {
                self.preamble.push(change(before));
            }
            self.steps.extend(is_from_outside.then(|| change(text)));
            self.is_written = false;
        }
    }

    fn write(&mut self) -> io::Result<()> {
        if std::mem::replace(&mut self.is_written, true) {
            return Ok(());
        }
        let text = format::write(&self.path, self.preamble.iter().chain(&self.steps));
        self.files.replace(&self.path, &text, Replacing::Text(&self.text)).map(|()| self.text = text)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // An entry that was cut short has no answer to compare.
        if self.answering.is_some() {
            self.steps.pop();
        }
        let _ = self.write();
    }
}
