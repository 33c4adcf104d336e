//! The session's thread: it takes requests in order, and keeps one run going on the newest source.

mod commands;
mod dialog;
mod editing;
mod mending;
mod options;
mod questions;
mod runs;
mod spare;

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

use crossbeam_channel::{Receiver, Sender, select_biased};

use super::changes::Changes;
use super::project::Project;
use super::repairs::Repairs;
use super::run::Verifier;
use super::workspace::Workspace;
use super::{Command, Configuration, Event, Handle, Host, Reply, Settings, faults};
use crate::prove::Cancel;
use crate::report::Diagnostic;
use crate::threads;

pub(super) enum Request {
    Command(Command),
    Entry(String),
    Draft(super::Draft),
    Additions(Vec<String>, Sender<Vec<String>>),
    Cancel,
    Snapshot(Sender<super::Snapshot>),
    /// Only asks for an `Idle`.
    Nothing,
    Stop,
}

struct Actor {
    host: Host,
    settings: Settings,
    /// As it was last read, without what `:set` has changed.
    configuration: Configuration,
    /// What last stood for the project around the current folder.
    default_path: Option<std::path::PathBuf>,
    handle: Handle,
    /// How many requests it has come to.
    taken: u64,
    events: Sender<Event>,
    workspace: Workspace,
    verifier: Arc<Verifier>,
    history: Arc<super::diff::History>,
    /// None after an edit, until something needs it.
    project: Option<Arc<Project>>,
    /// The version before it, from which the next is made. Freeing it takes milliseconds, so that waits for the verdict.
    superseded: Option<Arc<Project>>,
    /// When the edit came that no run has started on yet.
    edited: Option<Instant>,
    started: Instant,
    running: Option<runs::Running>,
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
        history: Arc::new(super::diff::History::new(&host)),
        configuration: Configuration { settings: settings.clone(), manifest: None },
        default_path: None,
        host,
        settings,
        handle,
        taken: 0,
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
        let mut owes_idle = false;
        loop {
            let news = self.running.as_ref().map_or_else(crossbeam_channel::never, |running| running.news.clone());
            select_biased! {
                recv(inbox) -> request => match request {
                    Ok((Request::Stop, _)) | Err(_) => break,
                    Ok((request, cancel)) => {
                        self.taken += 1;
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
                    self.emit(Event::Idle(self.taken));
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
        if let Event::Started(documents) | Event::Saved(documents) = &event {
            *self.handle.shared.documents() = (self.taken, documents.clone());
        }
        if matches!(event, Event::Changed | Event::Saved(_) | Event::Idle(_)) {
            *self.handle.shared.unsaved() = (self.taken, self.workspace.unsaved());
        }
        // The front end may have left.
        let _ = self.events.send(event);
    }

    fn notice(&self, text: String) {
        self.emit(Event::Reply(Reply::Notice(text)));
    }

    fn fail(&self, diagnostic: Diagnostic) {
        self.emit(Event::Reply(Reply::failed(diagnostic)));
    }
}
