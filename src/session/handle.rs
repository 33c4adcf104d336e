//! The front end's side of a session: it sends requests to the session's thread and receives its events.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender};

use super::actor::{self, Request};
use super::complete::Vocabulary;
use super::{Command, Completions, Documents, Draft, Event, Files, Host, Settings, Unsaved, Update};
use crate::prove::Cancel;

/// A live workspace. It has all the methods of its `Handle`. Dropping it stops its work and its solvers.
pub struct Session {
    handle: Handle,
    events: Receiver<Event>,
    thread: Option<JoinHandle<()>>,
}

/// Talks to a session from any thread, such as a signal handler's or a line editor's.
#[derive(Clone)]
pub struct Handle {
    requests: Sender<(Request, Cancel)>,
    pub(super) shared: Arc<Shared>,
}

pub(super) struct Shared {
    files: Arc<dyn Files>,
    sent: AtomicU64,
    /// Goes with each request, so that a cancel stops the evaluations asked for before it and none after.
    cancel: Mutex<Cancel>,
    vocabulary: Mutex<Vocabulary>,
    /// With how many requests had been taken by then.
    unsaved: Mutex<(u64, Unsaved)>,
    /// Likewise.
    documents: Mutex<(u64, Documents)>,
}

impl Shared {
    fn cancel(&self) -> MutexGuard<'_, Cancel> {
        self.cancel.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn unsaved(&self) -> MutexGuard<'_, (u64, Unsaved)> {
        self.unsaved.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn documents(&self) -> MutexGuard<'_, (u64, Documents)> {
        self.documents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn vocabulary(&self) -> MutexGuard<'_, Vocabulary> {
        self.vocabulary.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Session {
    /// An empty workspace; send it `Command::Load` for files.
    pub fn start(host: Host, settings: Settings) -> Session {
        let (requests, inbox) = crossbeam_channel::unbounded();
        let (outbox, events) = crossbeam_channel::unbounded();
        let (sent, cancel, vocabulary, unsaved, documents) = Default::default();
        let shared = Shared { files: host.files.clone(), sent, cancel, vocabulary, unsaved, documents };
        let handle = Handle { requests, shared: Arc::new(shared) };
        let thread = actor::spawn(host, settings, handle.clone(), inbox, outbox);
        Session { handle, events, thread }
    }

    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// For an event loop to select on.
    pub fn events(&self) -> &Receiver<Event> {
        &self.events
    }

    /// Gives events as they come, and ends when all that was sent so far is done. It leaves out `Idle`.
    pub fn wait(&self) -> impl Iterator<Item = Event> + use<> {
        let awaited = self.handle.request(Request::Nothing);
        (self.events.clone().into_iter())
            .take_while(move |event| !matches!(event, Event::Idle(done) if *done >= awaited))
            .filter(|event| !matches!(event, Event::Idle(_)))
    }
}

impl std::ops::Deref for Session {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.handle
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.cancel();
        self.request(Request::Stop);
        if let Some(thread) = self.thread.take() {
            // A panic there has been reported already.
            let _ = thread.join();
        }
    }
}

impl Handle {
    pub fn send(&self, command: Command) {
        self.request(Request::Command(command));
    }

    /// Sends a whole entry from the prompt: a `:command`, items or an expression. A bad command is answered
    /// with `Reply::Failed`. Gives the request's number.
    pub fn submit(&self, entry: &str) -> u64 {
        self.request(Request::Entry(entry.to_owned()))
    }

    /// Changes a document's text, without saving it. Gives the request's number.
    pub fn draft(&self, draft: Draft) -> u64 {
        self.request(Request::Draft(draft))
    }

    /// The text at the last `Changed`, `Started` or `Saved`, and how many requests had been taken by then.
    pub fn documents(&self) -> (u64, Documents) {
        self.shared.documents().clone()
    }

    /// What was in no file at the last `Changed`, `Saved` or `Idle`, and how many requests had been taken by then.
    pub fn unsaved(&self) -> (u64, Unsaved) {
        self.shared.unsaved().clone()
    }

    /// Defines the first of `entries` that each add one item which nothing before it names, and gives the items' names.
    /// One run follows, in which [`Update::about`] each of them is what submitting it alone would have given.
    pub fn add_at_once(&self, entries: &[String]) -> Vec<String> {
        let (asker, answer) = crossbeam_channel::bounded(1);
        self.request(Request::Additions(entries.to_vec(), asker));
        answer.recv().unwrap_or_default()
    }

    /// Stops the evaluation and the verification in progress. Definitions stay.
    pub fn cancel(&self) {
        std::mem::take(&mut *self.shared.cancel()).cancel();
        self.request(Request::Cancel);
    }

    /// Candidates for the word that ends at the byte `cursor` of `line`.
    pub fn complete(&self, line: &str, cursor: usize) -> Completions {
        self.shared.vocabulary().complete(&line[..line.floor_char_boundary(cursor)], &*self.shared.files)
    }

    /// The newest report, with the documents that it is about.
    pub fn latest(&self) -> Update {
        self.shared.vocabulary().latest.clone()
    }

    /// The source after all that was sent so far, whose `Started` is among the events by then. It waits for the
    /// checker but not for the solver. None if the session has stopped.
    pub fn snapshot(&self) -> Option<super::Snapshot> {
        let (asker, answer) = crossbeam_channel::bounded(1);
        self.request(Request::Snapshot(asker));
        answer.recv().ok()
    }

    /// The count that `Event::Idle` reaches when all that was sent so far is done.
    pub fn mark(&self) -> u64 {
        self.request(Request::Nothing)
    }

    /// Gives the request's number.
    fn request(&self, request: Request) -> u64 {
        // Held until it is sent: the session counts requests, so they must arrive in the order of their numbers.
        let cancel = self.shared.cancel();
        let number = self.shared.sent.fetch_add(1, Ordering::SeqCst) + 1;
        // After the session has stopped there is nobody to tell.
        let _ = self.requests.send((request, cancel.clone()));
        number
    }
}
