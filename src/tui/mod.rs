//! The full-screen workspace, for `forge repl` and `forge watch`. One loop takes the terminal's input and
//! the session's events, and draws when either has changed something; with neither, it sleeps.

mod actions;
mod app;
mod board;
mod buffer;
mod canvas;
mod draw;
mod editing;
mod history;
mod inquiries;
mod keys;
mod layout;
mod panes;
mod question;
mod stale;
mod terminal;
#[cfg(test)]
mod tests;
mod wording;

use std::io::{self, Write};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, select_biased};
use signal_hook::consts::{SIGCONT, SIGINT, SIGTSTP, SIGWINCH};

use crate::repl::Extras;
use crate::repl::desk::{Desk, failure};
use crate::repl::look::{Highlighter, Look};
use crate::session::Session;
use app::{App, Request};
use terminal::{Input, Screen};

/// How often the time spent on long work is drawn.
const TICK: Duration = Duration::from_millis(250);
/// A burst of input or events is drawn once, but a flood does not keep the screen from being drawn.
const BURST: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Repl,
    /// The same panes without a prompt.
    Watch,
}

/// Runs until the user leaves. If a signal or a closed terminal ends it instead, gives that signal.
pub fn run(session: &Session, mode: Mode, coloured: bool, extras: Extras) -> io::Result<Option<i32>> {
    let (look, complaint) = Look::from_environment(coloured);
    let desk = match mode {
        Mode::Repl => Desk::of_user(session.handle(), look, extras),
        Mode::Watch => Desk::new(session.handle(), look),
    };
    let mut app = App::new(desk, mode);
    app.output.answer(complaint.map(failure).unwrap_or_default());

    let (sender, inputs) = crossbeam_channel::unbounded();
    let mut screen = Screen::open(&sender)?;
    screen.draw(|frame| app.draw(frame))?;
    aside(&sender, || {
        Highlighter::load();
        Input::Redraw
    });
    let signal = event_loop(&mut app, &mut screen, session, (&sender, &inputs));
    app.desk.catch_up(session.events(), app.last_draft);
    drop(screen);
    let signal = signal?;
    if let Some(farewell) = signal.is_none().then(|| app.desk.leave()).flatten() {
        writeln!(io::stdout(), "{}", app.desk.look.paint(&farewell, &app.highlighter))?;
    }
    Ok(signal)
}

/// Does on another thread what typing must not wait for.
fn aside(inputs: &Sender<Input>, work: impl FnOnce() -> Input + Send + 'static) {
    let inputs = inputs.clone();
    std::thread::spawn(move || inputs.send(work()).is_ok());
}

fn event_loop(
    app: &mut App,
    screen: &mut Screen,
    session: &Session,
    (sender, inputs): (&Sender<Input>, &Receiver<Input>),
) -> io::Result<Option<i32>> {
    let mut undrawn = 0;
    loop {
        let tick = if app.work.is_some() { crossbeam_channel::after(TICK) } else { crossbeam_channel::never() };
        select_biased! {
            recv(inputs) -> input => match input.map_err(io::Error::other)? {
                Input::Event(event) => app.input(event),
                Input::Signal(SIGINT) => app.desk.session.cancel(),
                Input::Signal(SIGTSTP) => screen.suspend()?,
                Input::Signal(SIGCONT) => screen.refresh()?,
                Input::Signal(SIGWINCH) | Input::Redraw => {}
                Input::Signal(signal) => return Ok(Some(signal)),
                Input::Done(sequel) => sequel(app),
                Input::Panic(message) => app.report_panic(&message),
            },
            recv(session.events()) -> event => app.event(event.map_err(|_| io::Error::other("the session has stopped"))?),
            recv(tick) -> _ => {}
        }
        // A key is echoed before the session hears of it, since checking the new text takes every core.
        let is_echoed = app.has_unsent_draft() && inputs.is_empty();
        if is_echoed {
            screen.draw(|frame| app.draw(frame))?;
        }
        app.send_draft();
        undrawn += 1;
        let is_due = undrawn == BURST || inputs.is_empty() && session.events().is_empty();
        if is_due {
            app.inquire();
        }
        while let Some(request) = app.requests.pop_front() {
            match request {
                Request::Quit => return Ok(None),
                Request::Suspend => screen.suspend()?,
                Request::Redraw => screen.refresh()?,
                Request::Copy(text) => screen.copy(&text)?,
                Request::Aside(work) => aside(sender, || Input::Done(work())),
                Request::Edit(edit) => {
                    let outcome = app.desk.edited(screen.lend(|| edit.run())?);
                    app.follow(outcome);
                }
            }
        }
        if is_due && !is_echoed {
            screen.draw(|frame| app.draw(frame))?;
        }
        if is_due || is_echoed {
            undrawn = 0;
        }
    }
}
