//! The session's thread: it takes requests in order and starts the work that they need.

use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender};

use super::{Command, Event, Handle, Host, Settings};

#[expect(dead_code)]
pub(super) enum Request {
    Command(Command),
    Entry(String),
    Cancel,
    Nothing,
    Stop,
}

pub(super) fn spawn(
    _: Host,
    _: Settings,
    _: Handle,
    inbox: Receiver<Request>,
    events: Sender<Event>,
) -> JoinHandle<()> {
    std::thread::spawn(move || {
        for (done, _) in inbox.iter().take_while(|request| !matches!(request, Request::Stop)).enumerate() {
            let _ = events.send(Event::Idle(done as u64 + 1));
        }
    })
}
