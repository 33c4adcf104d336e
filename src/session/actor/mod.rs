//! The session's thread: it takes requests in order, and keeps one run going on the newest source.

mod dialog;
mod mending;
mod spare;

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

use crossbeam_channel::{Receiver, Sender, select_biased};

use super::building::{Build, Building};
use super::changes::Changes;
use super::inquire::Inquirer;
use super::project::Project;
use super::repairs::Repairs;
use super::report::{Diagnostic, Insight, Severity};
use super::run::{Findings, Run, Verifier};
use super::workspace::{self, Workspace};
use super::{Batch, Command, Console, Event, Handle, Host, Phase, Progress, Reply, Settings, answer, evaluate, faults};
use crate::check::ItemKind;
use crate::prove::Cancel;
use crate::threads;

pub(super) enum Request {
    Command(Command),
    Entry(String),
    Cancel,
    Snapshot(Sender<super::Snapshot>),
    /// Only asks for an `Idle`.
    Nothing,
    Stop,
}

/// What a run sends back.
enum News {
    Progress(Progress),
    Done(Phase, Findings),
    Repairs(Repairs),
}

/// Dropping it cancels the run, and nothing more is heard from it.
struct Running {
    phase: Phase,
    news: Receiver<News>,
    cancel: Cancel,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

struct Actor {
    host: Host,
    settings: Settings,
    handle: Handle,
    events: Sender<Event>,
    workspace: Workspace,
    verifier: Arc<Verifier>,
    /// None after an edit, until something needs it.
    project: Option<Arc<Project>>,
    /// The version before it. Freeing a large one takes milliseconds, so that waits for the verdict.
    superseded: Option<Arc<Project>>,
    /// When the edit came that no run has started on yet.
    edited: Option<Instant>,
    started: Instant,
    running: Option<Running>,
    threads: Vec<JoinHandle<()>>,
    /// The last run was cancelled, so the report is not about the present source.
    interrupted: bool,
    changes: Changes,
    /// Commands that read the report, waiting for the run.
    questions: Vec<Command>,
    dialog: Option<dialog::Dialog>,
    /// Cancels the build that was last asked for.
    asker: Cancel,
    /// What the last `Repair` found.
    repairs: Option<Repairs>,
    spare_time: Option<spare::SpareTime>,
}

pub(super) fn spawn(
    host: Host,
    settings: Settings,
    handle: Handle,
    inbox: Receiver<(Request, Cancel)>,
    events: Sender<Event>,
) -> Option<JoinHandle<()>> {
    let actor = Actor {
        workspace: Workspace::new(host.files.clone(), &[]),
        verifier: Arc::new(Verifier::new(&host, &settings)),
        host,
        settings,
        handle,
        events: events.clone(),
        project: None,
        superseded: None,
        edited: None,
        started: Instant::now(),
        running: None,
        threads: Vec::new(),
        interrupted: false,
        changes: Changes::default(),
        questions: Vec::new(),
        dialog: None,
        asker: Cancel::new(),
        repairs: None,
        spare_time: None,
    };
    let failed = |error: std::io::Error| Reply::failed(faults::failure("starting a thread", &error.to_string()));
    threads::deep()
        .spawn(move || actor.serve(&inbox))
        .map_err(|error| _ = events.send(Event::Reply(failed(error))))
        .ok()
}

impl Actor {
    fn serve(mut self, inbox: &Receiver<(Request, Cancel)>) {
        self.verifier.warm();
        let (mut taken, mut owes_idle) = (0, false);
        loop {
            let news = self.running.as_ref().map_or_else(crossbeam_channel::never, |running| running.news.clone());
            select_biased! {
                recv(inbox) -> request => match request {
                    Ok((Request::Stop, _)) | Err(_) => break,
                    Ok((request, cancel)) => {
                        taken += 1;
                        owes_idle |= !matches!(request, Request::Command(Command::Refresh));
                        self.guarded(|actor| actor.take(request, &cancel));
                    }
                },
                recv(news) -> news => {
                    owes_idle = true;
                    self.guarded(|actor| actor.hear(news.ok()));
                }
            }
            // A burst of edits makes one run.
            if inbox.is_empty() {
                self.guarded(Actor::start_run);
                if self.running.is_none() && std::mem::take(&mut owes_idle) {
                    self.emit(Event::Idle(taken));
                }
            }
        }
        (self.running, self.spare_time) = (None, None);
        let _ = self.host.files.follow(&[], Arc::new(|| {}));
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }

    /// The definitions must outlive any failure of forge's own.
    fn guarded(&mut self, step: impl FnOnce(&mut Actor)) {
        if let Err(panic) = threads::contain(|| step(self)) {
            self.fail(faults::failure("carrying out a command", &panic));
        }
    }

    fn emit(&self, event: Event) {
        // The front end may have left.
        let _ = self.events.send(event);
    }

    fn notice(&self, text: String) {
        self.emit(Event::Reply(Reply::Notice(text)));
    }

    fn fail(&self, diagnostic: Diagnostic) {
        self.emit(Event::Reply(Reply::failed(diagnostic)));
    }

    fn take(&mut self, request: Request, cancel: &Cancel) {
        match request {
            Request::Command(command) => self.obey(command, cancel),
            Request::Entry(entry) if self.is_asking() && !entry.trim_start().starts_with(':') => {
                self.take_answer(&entry, cancel)
            }
            Request::Entry(entry) => match Command::parse(&entry) {
                Ok(command) => command.into_iter().for_each(|command| self.obey(command, cancel)),
                Err(error) => self.fail(*error),
            },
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
                let _ = asker.send(super::Snapshot { project, verifier, settings });
            }
            Request::Nothing | Request::Stop => {}
        }
    }

    fn obey(&mut self, command: Command, cancel: &Cancel) {
        let usage = |message| Diagnostic::error(Diagnostic::USAGE, message);
        match command {
            Command::Define(entry) => self.define(&entry),
            Command::Evaluate(entry) => self.evaluate(&entry, cancel),
            Command::Load(paths) => {
                let errors = self.workspace.load(&paths);
                if errors.len() < paths.len() {
                    self.edit();
                }
                errors.into_iter().for_each(|error| self.fail(error));
            }
            Command::Open(path) => {
                self.workspace = Workspace::new(self.host.files.clone(), &[path]);
                self.changes = Changes::default();
                self.edit();
            }
            Command::Keep if self.project().documents.iter().any(|document| document.unsaved) => {
                self.save(None, false, |_, _| {});
            }
            Command::Keep => {}
            Command::Save { path, overwrite } => self.save(path.as_deref(), overwrite, Actor::notice),
            Command::Type(expression) => {
                let reply = evaluate::type_of(&self.project(), &expression);
                self.emit(Event::Reply(reply));
            }
            Command::Doc(name) => {
                let reply = super::manual::describe(&self.project(), &name);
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

    fn edit(&mut self) {
        if self.is_repairing() {
            self.notice("the search for repairs stopped, since something changed".into());
        }
        self.edited.get_or_insert_with(Instant::now);
        (self.running, self.spare_time) = (None, None);
        self.superseded = self.project.take().or(self.superseded.take());
    }

    fn edit_with_notice(&mut self, notice: String) {
        self.notice(notice);
        self.edit();
    }

    fn project(&mut self) -> Arc<Project> {
        self.project.get_or_insert_with(|| Arc::new(Project::of(&self.workspace))).clone()
    }

    fn define(&mut self, entry: &str) {
        let defined = self.workspace.define(entry);
        if !defined.refused.is_empty() {
            self.emit(Event::Reply(Reply::Failed { diagnostics: defined.refused, documents: defined.entry }));
        }
        let mut changed = !defined.names.is_empty();
        self.changes.touch(defined.names);
        while std::mem::take(&mut changed) {
            self.edit();
            for item in &self.project().checked.items {
                item.waits_for.iter().for_each(|name| changed |= self.workspace.adopt(&item.name.module, name));
            }
        }
    }

    fn evaluate(&mut self, entry: &str, cancel: &Cancel) {
        self.start_run();
        let project = self.project();
        let print = |bytes: &[u8]| _ = self.events.send(Event::Output(String::from_utf8_lossy(bytes).into()));
        let (perform, console) = (self.host.perform, Console::Prompt(&print));
        let evaluator = evaluate::Evaluator { project: &project, settings: &self.settings, perform, console, cancel };
        let reply = evaluator.expression(entry);
        self.emit(if cancel.is_cancelled() { Event::Cancelled } else { Event::Reply(reply) });
    }

    /// Gives the answer, unless it has told the front end of a failure or a cancel instead.
    fn inquire<T>(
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

    fn explain(&mut self, cancel: &Cancel, ask: impl FnOnce(&Inquirer) -> Result<Insight, Box<Reply>>) {
        if let Some(insight) = self.inquire(cancel, |inquirer, _| ask(inquirer)) {
            self.emit(Event::Reply(Reply::Insight(insight)));
        }
    }

    fn fill(&mut self, hole: &str, code: Option<&str>, cancel: &Cancel) {
        let Some(filling) = self.inquire(cancel, |inquirer, workspace| inquirer.fill(workspace, hole, code)) else {
            return;
        };
        let filled = filling.filled;
        self.workspace.splice(&filled.file, filling.range, &filled.code, format!("filling {}", filled.hole));
        self.changes.touch(vec![filled.item.clone()]);
        self.emit(Event::Reply(Reply::Insight(Insight::Fill(filled))));
        self.edit();
    }

    fn save(&mut self, path: Option<&std::path::Path>, overwrite: bool, say: fn(&Actor, String)) {
        self.refresh();
        let before = self.project();
        match self.workspace.save(path, overwrite) {
            Ok(written) if written.is_empty() => say(self, "there is nothing to save".into()),
            Ok(written) => written.iter().for_each(|path| say(self, format!("saved {}", workspace::name(path)))),
            Err(error) => self.fail(*error),
        }
        self.project = None;
        let after = self.project();
        let texts = |project: &Project| -> Vec<_> {
            project.documents.iter().map(|document| (document.name.clone(), document.text.clone())).collect()
        };
        if self.running.is_some() || texts(&before) != texts(&after) || before.diagnostics != after.diagnostics {
            self.edit();
        } else {
            self.handle.shared.vocabulary().latest.documents = after.documents.clone();
            self.emit(Event::Saved(after.documents.clone()));
        }
    }

    fn refresh(&mut self) {
        let noticed = Instant::now();
        let imports_changed = self.project.as_ref().is_some_and(|project| project.imports_changed(&*self.host.files));
        if self.workspace.refresh() || imports_changed {
            self.edited.get_or_insert(noticed);
            self.edit();
        } else {
            // A new folder changes no text, but must be watched.
            self.follow();
        }
    }

    fn follow(&mut self) {
        let project = self.project();
        let imports = project.imports.iter().map(|(path, _)| path);
        let paths: Vec<_> = self.workspace.roots().iter().chain(imports).cloned().collect();
        let handle = self.handle.clone();
        if let Err(error) = self.host.files.follow(&paths, Arc::new(move || handle.send(Command::Refresh))) {
            let message = format!("changes on disk will not be noticed: {error}");
            self.fail(Diagnostic::new(Severity::Warning, Diagnostic::FILE, message).with_help("try `--poll`"));
        }
    }

    fn ask(&mut self, question: Command) {
        // A result that a failed solver disturbed is not remembered, so another run tries it again.
        let disturbed = self.handle.latest().report.diagnostics.iter().any(|said| said.code == Diagnostic::SOLVER);
        if self.interrupted || (disturbed && matches!(question, Command::Verify(_))) {
            self.edit();
        }
        self.questions.push(question);
        self.start_run();
        self.answer();
    }

    fn answer(&mut self) {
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

    fn start_run(&mut self) {
        let Some(edited) = self.edited.take() else { return };
        let project = self.project();
        let named =
            project.checked.items.iter().filter(|item| !matches!(item.kind, ItemKind::Import | ItemKind::Other));
        self.handle.shared.vocabulary().names = named.map(|item| item.name.to_string()).collect();
        self.emit(Event::Started(project.documents.clone()));

        let (outbox, news) = crossbeam_channel::unbounded();
        let cancel = Cancel::new();
        self.running = Some(Running { phase: Phase::Ladder, news, cancel: cancel.clone() });
        (self.started, self.interrupted) = (edited, false);
        let (verifier, settings, superseded) = (self.verifier.clone(), self.settings.clone(), self.superseded.take());
        let thread = threads::deep().spawn(move || {
            let progress = |progress| _ = outbox.send(News::Progress(progress));
            let run = Run::new(&verifier, &project, &settings, &cancel, &progress);
            if let Some(settled) = run.verify(|run| _ = outbox.send(News::Done(Phase::Ladder, run.findings()))) {
                let _ = outbox.send(News::Done(Phase::Battery, settled));
            }
            drop(superseded);
        });
        self.threads.retain(|thread| !thread.is_finished());
        self.threads.extend(thread);
        self.follow();
    }

    /// No news means that the run's thread ended without a result.
    fn hear(&mut self, news: Option<News>) {
        let (phase, findings) = match news {
            Some(News::Progress(progress)) => return self.emit(Event::Progress(progress)),
            Some(News::Done(phase, findings)) => (phase, findings),
            Some(News::Repairs(repairs)) => return self.offer(repairs),
            None => (Phase::Battery, Findings::lost(&self.project())),
        };
        let documents = self.project().documents.clone();
        let update = self.changes.update(phase, findings, documents, self.started.elapsed());
        self.handle.shared.vocabulary().latest = update.clone();
        match (phase, &mut self.running) {
            (Phase::Ladder, Some(running)) => {
                running.phase = Phase::Battery;
                self.emit(Event::Verdict(update));
            }
            _ => {
                self.running = None;
                self.emit(Event::Settled(update));
                self.use_spare_time();
            }
        }
        self.answer();
    }
}
