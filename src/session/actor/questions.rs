//! The commands that change nothing: those that run or ask the program at once, and those that wait for the report.

use super::Actor;
use crate::prove::Cancel;
use crate::report::{Diagnostic, Insight};
use crate::session::building::{Build, Building};
use crate::session::inquire::Inquirer;
use crate::session::workspace::Workspace;
use crate::session::{Batch, Command, Console, Event, Phase, Reply, answer, evaluate};

impl Actor {
    pub(super) fn evaluate(&mut self, entry: &str, cancel: &Cancel) {
        self.start_run();
        let project = self.project();
        let print = |bytes: &[u8]| _ = self.events.send(Event::Output(String::from_utf8_lossy(bytes).into()));
        let (perform, console) = (self.host.perform, Console::Prompt(&print));
        let evaluator = evaluate::Evaluator { project: &project, settings: &self.settings, perform, console, cancel };
        let reply = evaluator.expression(entry);
        self.emit(if cancel.is_cancelled() { Event::Cancelled } else { Event::Reply(reply) });
    }

    /// Gives the answer, unless it has told the front end of a failure or a cancel instead.
    pub(super) fn inquire<T>(
        &mut self,
        cancel: &Cancel,
        ask: impl FnOnce(&Inquirer, &Workspace) -> Result<T, Box<Reply>>,
    ) -> Option<T> {
        self.start_run();
        let project = self.project();
        let (perform, console) = (self.host.perform, Console::Prompt(&|_| {}));
        let evaluator = evaluate::Evaluator { project: &project, settings: &self.settings, perform, console, cancel };
        match ask(&Inquirer::new(evaluator, &self.verifier), &self.workspace) {
            _ if cancel.is_cancelled() => self.emit(Event::Cancelled),
            Ok(answer) => return Some(answer),
            Err(failed) => self.emit(Event::Reply(*failed)),
        }
        None
    }

    pub(super) fn explain(&mut self, cancel: &Cancel, ask: impl FnOnce(&Inquirer) -> Result<Insight, Box<Reply>>) {
        if let Some(insight) = self.inquire(cancel, |inquirer, _| ask(inquirer)) {
            self.emit(Event::Reply(Reply::Insight(insight)));
        }
    }

    pub(super) fn ask(&mut self, question: Command) {
        // A result that a failed solver disturbed is not remembered, so another run tries it again.
        let disturbed = self.handle.latest().report.diagnostics.iter().any(|said| said.code == Diagnostic::SOLVER);
        if self.interrupted || (disturbed && matches!(question, Command::Verify(_))) {
            self.edit();
        }
        self.questions.push(question);
        self.start_run();
        self.answer();
    }

    pub(super) fn answer(&mut self) {
        let phase = self.running.as_ref().map(|running| running.phase);
        let is_ready = |question: &mut Command| match question {
            Command::Goals(_) | Command::Goal(_) | Command::Effects(_) => phase != Some(Phase::Ladder),
            _ => phase.is_none(),
        };
        for question in self.questions.extract_if(.., is_ready).collect::<Vec<_>>() {
            match question {
                Command::Repair(_) | Command::Apply(_) if self.running.is_some() || self.edited.is_some() => {
                    self.questions.push(question)
                }
                Command::Repair(name) => self.start_repair(name),
                Command::Apply(number) => self.apply(number),
                Command::Build(wanted) => {
                    let reply = self.build(&wanted);
                    self.emit(Event::Reply(reply));
                }
                _ => {
                    let reply = answer::question(&self.project(), &self.handle.latest(), &self.settings, &question);
                    self.emit(Event::Reply(reply));
                }
            }
        }
    }

    fn build(&mut self, wanted: &Build) -> Reply {
        let batch =
            Batch { host: self.host.clone(), settings: self.settings.clone(), paths: self.workspace.roots().into() };
        let (project, report) = (&*self.project(), &*self.handle.latest().report);
        match (Building { batch: &batch, project, report, wanted }).run(&|| self.asker.is_cancelled()) {
            Ok(built) => Reply::Built { entry: wanted.entry.clone().unwrap_or_default(), built: built.into() },
            Err(diagnostics) => Reply::Failed { diagnostics, documents: project.documents.clone() },
        }
    }
}
