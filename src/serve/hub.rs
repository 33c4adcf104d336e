//! One session for several clients. They take turns at it, so each event has one owner, and nothing comes between
//! the check of an edit's version and the edit.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Select, Sender};
use serde_json::{Value, json};

use super::rpc::{Error, Outcome};
use crate::repl::journal::Journal;
use crate::session::{
    Batch, Cancel, Command, Documents, Event, Files, Handle, Overlay, Reply, Session, Snapshot, Update, render,
};

/// How often a waiting request looks whether it was cancelled.
const POLL: Duration = Duration::from_millis(20);

pub struct Hub {
    session: Session,
    pub modules: Arc<Overlay>,
    /// Whoever has taken the ledger out has the turn.
    shelf: Shelf,
    /// Other clients may be editing, so an edit must name its version.
    is_shared: bool,
}

type Shelf = (Sender<Ledger>, Receiver<Ledger>);

#[derive(Default)]
struct Ledger {
    /// Counts the changes of the documents' text, by clients or on disk.
    version: u64,
    documents: Documents,
    watchers: Vec<Watcher>,
    /// The client for which the session's repairs were found.
    offered_to: Option<u64>,
    /// The text of the last `define`, with its client.
    sent: Option<(u64, String)>,
    /// People type into a shared workspace, so what they leave unsaved is kept for `:recover`.
    journal: Option<(Handle, Journal)>,
}

pub struct Watcher {
    pub client: u64,
    pub outbox: Sender<Value>,
    pub is_coloured: bool,
}

/// Who asks.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub hub: &'a Hub,
    pub client: u64,
    pub cancel: &'a Cancel,
}

pub struct Turn<'a> {
    caller: Caller<'a>,
    ledger: Ledger,
}

/// What came of a command.
#[derive(Default)]
pub struct Heard {
    pub replies: Vec<Reply>,
    pub output: String,
    /// The newest verdicts, if the command was an edit.
    pub update: Option<Update>,
}

impl Hub {
    pub fn start(Batch { mut host, settings, paths }: Batch, is_shared: bool) -> Hub {
        let modules = Arc::new(Overlay::over(host.files));
        host.files = modules.clone();
        let session = Session::start(host, settings);
        if !paths.is_empty() {
            session.send(Command::Load(paths));
        }
        let shelf = crossbeam_channel::bounded(1);
        let _ = shelf
            .0
            .send(Ledger { journal: is_shared.then(|| (session.handle(), Journal::of_user())), ..Ledger::default() });
        let (events, own) = (session.events().clone(), shelf.clone());
        std::thread::spawn(move || listen_between_turns(&events, &own));
        Hub { session, modules, shelf, is_shared }
    }

    pub fn is_same_file(&self, a: &str, b: &str) -> bool {
        self.modules.identity(a.as_ref()) == self.modules.identity(b.as_ref())
    }
}

/// Tells the watchers of saved files and finished batteries while nobody has the turn.
fn listen_between_turns(events: &Receiver<Event>, (put_back, take): &Shelf) {
    let mut select = Select::new();
    select.recv(events);
    loop {
        select.ready();
        let Ok(mut ledger) = take.recv() else { return };
        let next = events.try_recv().inspect(|event| ledger.observe(event));
        if put_back.send(ledger).is_err() || next.is_err_and(|error| error.is_disconnected()) {
            return;
        }
    }
}

impl Ledger {
    fn observe(&mut self, event: &Event) {
        if let Event::Started(documents) | Event::Saved(documents) = event {
            let texts =
                |all: &Documents| all.iter().map(|each| (each.name.clone(), each.text.clone())).collect::<Vec<_>>();
            let is_changed = texts(documents) != texts(&self.documents);
            self.documents = documents.clone();
            if is_changed {
                self.version += 1;
                self.tell(json!({"event": "changed"}), "");
            }
        }
        if let (Event::Started(_) | Event::Saved(_) | Event::Idle(_), Some((session, journal))) =
            (event, &mut self.journal)
            && let Err(error) = journal.keep(&session.unsaved().1.entries)
        {
            eprintln!("warning: cannot keep a copy of unsaved work: {}", crate::session::reason(&error));
            self.journal = None;
        }
        match event {
            _ if self.watchers.is_empty() => {}
            Event::Verdict(update) => {
                self.tell(json!({"event": "verdict", "ok": update.report.ok}), &render::update(update))
            }
            Event::Settled(update) => {
                self.tell(json!({"event": "settled", "ok": update.report.ok}), &render::battery(update))
            }
            Event::Reply(reply) => self.tell(json!({"event": "reply"}), &render::reply(reply)),
            Event::Output(text) => self.tell(json!({"event": "output"}), &crate::session::terminal_safe(text)),
            Event::Cancelled => self.tell(json!({"event": "cancelled"}), "cancelled"),
            _ => {}
        }
    }

    /// A watcher that has left, or has stopped reading, is forgotten rather than waited for.
    fn tell(&mut self, mut params: Value, styled: &str) {
        params["version"] = self.version.into();
        self.watchers.retain(|watcher| {
            params["text"] = if watcher.is_coloured { styled.into() } else { plain(styled).into() };
            watcher.outbox.try_send(json!({"jsonrpc": "2.0", "method": "event", "params": params})).is_ok()
        });
    }
}

pub fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

impl<'a> Caller<'a> {
    /// Waits for the turn, and then reads the files again: a client may have just written one.
    pub fn turn(self) -> Outcome<(Turn<'a>, Snapshot)> {
        let ledger = loop {
            self.go_on()?;
            if let Ok(ledger) = self.hub.shelf.1.recv_timeout(POLL) {
                break ledger;
            }
        };
        let (mut turn, session) = (Turn { caller: self, ledger }, &self.hub.session);
        session.send(Command::Refresh);
        loop {
            let snapshot = session.snapshot().ok_or_else(stopped)?;
            session.events().try_iter().for_each(|event| turn.ledger.observe(&event));
            if *snapshot.documents() == turn.ledger.documents {
                return Ok((turn, snapshot));
            }
            self.go_on()?;
        }
    }

    /// The turn, for an edit of the version `base`.
    pub fn editing(self, base: Option<u64>) -> Outcome<Turn<'a>> {
        let (turn, _) = self.turn()?;
        let version = turn.version();
        let next = "`show` gives the present source and its version";
        let (code, message) = match base {
            None if self.hub.is_shared => (
                Error::INVALID_PARAMS,
                "this workspace is shared, so an edit needs `base`: the version that it was based on".into(),
            ),
            Some(base) if base != version => (
                Error::STALE,
                format!("nothing was changed: this edit is based on version {base}, and the workspace is at {version}"),
            ),
            _ => return Ok(turn),
        };
        Err(Error::with(code, message, json!({"version": version, "next": next})))
    }

    pub fn go_on(self) -> Outcome<()> {
        if self.cancel.is_cancelled() { Err(Error::new(Error::CANCELLED, "the request was cancelled")) } else { Ok(()) }
    }
}

pub fn stopped() -> Box<Error> {
    Error::new(Error::INTERNAL, "the workspace has stopped")
}

impl Turn<'_> {
    pub fn version(&self) -> u64 {
        self.ledger.version
    }

    pub fn watch(&mut self, watcher: Watcher) {
        self.ledger.watchers.retain(|known| known.client != watcher.client);
        self.ledger.watchers.push(watcher);
    }

    /// Shows the watchers what is asked, as it would be typed at the prompt.
    pub fn announce(&mut self, entry: &str) {
        self.ledger
            .tell(json!({"event": "entry", "client": self.caller.client}), &crate::session::terminal_safe(entry));
    }

    pub fn snapshot(&self) -> Option<Snapshot> {
        self.caller.hub.session.snapshot()
    }

    pub fn note_sent(&mut self, text: &str) {
        self.ledger.sent = Some((self.caller.client, text.into()));
    }

    /// None if another client has defined something since.
    pub fn last_sent(&self) -> Option<&str> {
        self.ledger.sent.as_ref().filter(|(client, _)| *client == self.caller.client).map(|(_, text)| text.as_str())
    }

    pub fn has_the_offers(&self) -> bool {
        self.ledger.offered_to.is_none_or(|client| client == self.caller.client)
    }

    /// Waits until the command is done. If it is an edit and `is_hasty`, the ladder is enough.
    pub fn run(&mut self, command: Command, is_hasty: bool) -> Outcome<Heard> {
        let session = &self.caller.hub.session;
        session.send(command);
        let (awaited, mut heard, mut has_started, mut has_cancelled) = (session.mark(), Heard::default(), false, false);
        loop {
            if self.caller.cancel.is_cancelled() && !std::mem::replace(&mut has_cancelled, true) {
                session.cancel();
            }
            let event = match session.events().recv_timeout(POLL) {
                Ok(event) => event,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Err(stopped()),
            };
            self.ledger.observe(&event);
            match event {
                Event::Started(_) => has_started = true,
                Event::Verdict(update) if has_started && is_hasty => {
                    return Ok(Heard { update: Some(update), ..heard });
                }
                Event::Settled(update) if has_started => heard.update = Some(update),
                Event::Reply(reply) => {
                    if matches!(reply, Reply::Repairs(_)) {
                        self.ledger.offered_to = Some(self.caller.client);
                    }
                    heard.replies.push(reply);
                }
                Event::Output(text) => heard.output += &text,
                Event::Idle(done) if done >= awaited => break,
                _ => {}
            }
        }
        self.caller
            .go_on()
            .map_err(|error| Error::with(error.code, error.message, json!({"version": self.version()})))?;
        Ok(heard)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let _ = self.caller.hub.shelf.0.send(std::mem::take(&mut self.ledger));
    }
}
