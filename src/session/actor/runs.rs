//! The one run in progress: starting it on a thread of its own, and passing on what it finds.

use crossbeam_channel::{Receiver, Sender};

use super::Actor;
use crate::check::ItemKind;
use crate::prove::Cancel;
use crate::report::repairs::Repairs;
use crate::session::report::Report;
use crate::session::run::{Findings, Run};
use crate::session::{Document, Event, Phase, Progress, Update};
use crate::threads;

/// What a run sends back.
pub(super) enum News {
    Progress(Progress),
    Interim(Report),
    Done(Phase, Findings),
    Repairs(Repairs),
}

/// Dropping it cancels the run, and nothing more is heard from it.
pub(super) struct Running {
    pub phase: Phase,
    pub news: Receiver<News>,
    cancel: Cancel,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Actor {
    /// Does `work` on the present source, in place of the run in progress.
    pub(super) fn launch(&mut self, phase: Phase, work: impl FnOnce(Run, &Sender<News>) + Send + 'static) {
        let ((outbox, news), cancel) = (crossbeam_channel::unbounded(), Cancel::new());
        self.running = Some(Running { phase, news, cancel: cancel.clone() });
        let (project, verifier, settings) = (self.project(), self.verifier.clone(), self.settings.clone());
        let thread = threads::deep().spawn(move || {
            let progress = |progress| _ = outbox.send(News::Progress(progress));
            let interim = |report| _ = outbox.send(News::Interim(report));
            work(Run::new(&verifier, &project, &settings, &cancel, &progress).showing(&interim), &outbox);
        });
        self.threads.retain(|thread| !thread.is_finished());
        self.threads.extend(thread);
    }

    pub(super) fn start_run(&mut self) {
        let Some(edited) = self.edited.take() else { return };
        self.show_text();
        let project = self.project();
        let named =
            project.checked.items.iter().filter(|item| !matches!(item.kind, ItemKind::Import | ItemKind::Other));
        self.handle.shared.vocabulary().names = named.map(|item| item.name.item).collect();
        self.emit(Event::Started(project.documents.clone()));

        (self.started, self.interrupted) = (edited, false);
        let superseded = self.superseded.take();
        self.launch(Phase::Ladder, move |mut run, outbox| {
            if let Some(settled) = run.verify(|run| _ = outbox.send(News::Done(Phase::Ladder, run.findings()))) {
                let _ = outbox.send(News::Done(Phase::Battery, settled));
            }
            drop(superseded);
        });
        self.follow();
    }

    /// Only the checker finds the imports, so until it has, the earlier documents stand for them.
    fn show_text(&self) {
        let mut documents = self.workspace.documents();
        let own: rustc_hash::FxHashSet<String> = documents.iter().map(|document| document.name.clone()).collect();
        let (_, earlier) = self.handle.documents();
        documents.extend(earlier.iter().filter(|it| !own.contains(&it.name) && it.name != Document::PROMPT).cloned());
        *self.handle.shared.documents() = (self.taken, documents.into());
        self.emit(Event::Changed);
    }

    /// No news means that the run's thread ended without a result.
    pub(super) fn hear(&mut self, news: Option<News>) {
        let (phase, findings) = match news {
            Some(News::Progress(progress)) => return self.emit(Event::Progress(progress)),
            Some(News::Interim(report)) => {
                let (report, documents) = (report.into(), self.project().documents.clone());
                return self.emit(Event::Interim(Update { report, documents, ..Update::default() }));
            }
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
