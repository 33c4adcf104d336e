//! Which part of the session answers each request and each command.

use super::{Actor, Request};
use crate::prove::Cancel;
use crate::report::Diagnostic;
use crate::session::changes::Changes;
use crate::session::workspace::Workspace;
use crate::session::{Command, Event, Phase, Reply, Snapshot, answer, evaluate, manual};

impl Actor {
    pub(super) fn take(&mut self, request: Request, cancel: &Cancel) {
        match request {
            Request::Command(command) => self.obey(command, cancel),
            Request::Entry(entry) if self.is_asking() && !entry.trim_start().starts_with(':') => {
                self.take_answer(&entry, cancel)
            }
            Request::Entry(entry) => match Command::parse(&entry) {
                Ok(command) => command.into_iter().for_each(|command| self.obey(command, cancel)),
                Err(error) => self.fail(*error),
            },
            Request::Draft(draft) => {
                self.workspace.draft(draft);
                self.edit();
            }
            Request::Additions(entries, asker) => _ = asker.send(self.define_additions(&entries)),
            Request::Cancel => {
                self.leave_form();
                self.spare_time = None;
                self.start_run();
                if let Some(running) = self.running.take() {
                    self.interrupted = running.phase != Phase::Repair;
                    self.questions.clear();
                    self.emit(Event::Cancelled);
                }
            }
            Request::Snapshot(asker) => {
                self.start_run();
                let (project, verifier, settings) = (self.project(), self.verifier.clone(), self.settings.clone());
                let (history, roots) = (self.history.clone(), self.workspace.roots().into());
                let configured = self.configuration.settings.clone();
                let _ = asker.send(Snapshot { project, verifier, settings, configured, history, roots });
            }
            Request::Nothing | Request::Stop => {}
        }
    }

    fn obey(&mut self, command: Command, cancel: &Cancel) {
        let usage = |message| Diagnostic::error(Diagnostic::USAGE, message);
        match command {
            Command::Define(entry) => self.define(&entry),
            Command::Evaluate(entry) => self.evaluate(&entry, cancel),
            Command::Load(paths) if let Some(error) = self.clash(&paths) => self.fail(error),
            Command::Load(paths) => {
                let errors = self.workspace.load(&paths);
                if errors.iter().filter(|said| said.is_error()).count() < paths.len() {
                    self.edit();
                }
                errors.into_iter().for_each(|error| self.fail(error));
            }
            Command::LoadAnew(path, text) => {
                self.workspace.load_anew(path, text).into_iter().for_each(|error| self.fail(error));
                self.edit();
            }
            Command::Open(path) => {
                self.workspace = Workspace::new(self.host.files.clone(), &[path]);
                self.changes = Changes::default();
                self.edit();
            }
            Command::Keep if self.project().documents.iter().any(|document| document.unsaved) => {
                self.save(Workspace::keep, |_, _| {});
            }
            Command::Keep => {}
            Command::Save { path, overwrite } => {
                self.save(|workspace| workspace.save(path.as_deref(), overwrite), Actor::notice)
            }
            Command::Type(expression) => {
                let reply = evaluate::type_of(&self.project(), &expression);
                self.emit(Event::Reply(reply));
            }
            Command::Doc(name) => {
                let reply = manual::describe(&self.project(), &name);
                self.emit(Event::Reply(reply));
            }
            Command::Drop(name) if self.project().named(&name).is_empty() => {
                let error = self.project().unknown(&name);
                self.fail(error);
            }
            Command::Drop(name) => match self.workspace.drop_item(&name) {
                Ok(()) => self.edit_with_notice(format!("dropped {name}")),
                Err(reason) => self.fail(usage(reason)),
            },
            Command::Undo => match self.workspace.undo() {
                Some(Ok(deed)) => self.edit_with_notice(format!("took back {deed}")),
                Some(Err(error)) => {
                    self.fail(*error);
                    self.edit();
                }
                None => self.fail(usage("there is nothing to undo since the start or the last save".into())),
            },
            Command::Show(name) => {
                let reply = answer::source(&self.project(), name.as_deref());
                self.emit(Event::Reply(reply));
            }
            Command::Set(None) => self.emit(Event::Reply(Reply::Text(self.settings.listing()))),
            Command::Set(Some((option, value))) => match self.settings.with(&option, &value) {
                Ok(settings) => {
                    self.settings = settings;
                    self.edit_with_notice(format!("{option} is now {value}"));
                }
                Err(reason) => self.fail(usage(reason)),
            },
            Command::Fill { hole, code } => self.fill(&hole, code.as_deref(), cancel),
            Command::Ask { address, fact } => self.explain(cancel, |inquirer| inquirer.ask(&address, &fact)),
            Command::Why(address) => self.explain(cancel, |inquirer| inquirer.why(&address)),
            Command::Trace(target) => {
                let lately: Vec<String> = self.handle.latest().affected_items().map(|item| item.name.clone()).collect();
                self.explain(cancel, |inquirer| inquirer.trace(target.as_deref(), &lately));
            }
            Command::Machine(name) => self.open_machine(&name, cancel),
            Command::Step(steps) => self.step(&steps, cancel),
            Command::Back => self.back(cancel),
            Command::Schema(ty) => self.schema(&ty),
            Command::Convert { ty, text, notation } => self.convert(&ty, &text, notation, cancel),
            Command::Elicit(ty) => self.elicit(ty.as_deref()),
            Command::Answer(text) => self.take_answer(&text, cancel),
            Command::Help => self.emit(Event::Reply(answer::help())),
            Command::Quit => self.emit(Event::Quit),
            Command::Refresh => self.refresh(),
            Command::Overtaken(paths) => self.workspace.mark_overtaken(&paths),
            Command::Repair(_)
            | Command::Apply(_)
            | Command::Verify(_)
            | Command::Goals(_)
            | Command::Goal(_)
            | Command::Mutants(_)
            | Command::Effects(_)
            | Command::Audit => self.ask(command),
            Command::Build(_) => {
                self.asker = cancel.clone();
                self.ask(command);
            }
        }
    }
}
