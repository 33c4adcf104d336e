//! Does a transcript's steps again, in a session of its own.

use std::path::Path;
use std::sync::Arc;

use super::format::{Act, Script};
use super::overlay::Overlay;
use crate::repl::desk::Desk;
use crate::repl::look::{Colours, Look, Row};
use crate::repl::piped;
use crate::session::{Command, Host, Session, Settings};

pub struct Replay {
    files: Arc<Overlay>,
    session: Session,
    desk: Desk,
}

impl Replay {
    pub fn start(host: Host, settings: Settings) -> Replay {
        let files = Arc::new(Overlay::over(host.files.clone()));
        let session = Session::start(Host { files: files.clone(), ..host }, settings);
        let desk = Desk::new(session.handle(), Look::new(Colours::None, None));
        Replay { files, session, desk }
    }

    /// The transcript's text with today's answers.
    pub fn run(mut self, script: &Script) -> String {
        let answers: Vec<Vec<Row>> = script.steps.iter().map(|step| self.answer(&step.act)).collect();
        script.with_answers(&answers)
    }

    pub(super) fn answer(&mut self, act: &Act) -> Vec<Row> {
        let mut answer = Vec::new();
        let mut keep = |_: &Look, rows: Vec<Row>| {
            answer.extend(rows);
            Ok(())
        };
        // Keeping rows cannot fail.
        let _ = match act {
            Act::Entry(entry) => piped::answer(&self.session, &mut self.desk, entry, &mut keep).map(drop),
            Act::File { path, text } => {
                self.files.set(Path::new(path), text.clone());
                self.session.send(Command::Refresh);
                piped::wait(&self.session, &mut self.desk, &mut keep)
            }
        };
        answer
    }
}
