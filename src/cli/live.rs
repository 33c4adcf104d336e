//! `forge repl` and `forge watch`: starts a session on the files, and hands it to a front end.

use std::io::{self, IsTerminal};
use std::path::Path;

use serde::Serialize;

use super::arguments::Live;
use super::destination::{Force, is_standard_output};
use super::output::{Failure, complain, file_failure, print, print_json_line, usage};
use super::setup::Setup;
use crate::host::Watching;
use crate::repl::Extras;
use crate::repl::recording::Recorder;
use crate::session::report::Report;
use crate::session::{Batch, Command, Event, Session, Update, render, unwritten};
use crate::tui::Mode;

pub fn repl(options: &Live, record: Option<&Path>, force: Force) -> Result<u8, Failure> {
    if options.verify.json {
        return Err(usage("the prompt does not print JSON; `forge watch --json` does"));
    }
    let mut setup = set_up(options)?;
    if options.verify.paths.is_empty() && !setup.has_manifest {
        setup.batch.paths.clear();
    }
    let Some(record) = record else { return converse(start(setup.batch)?, options.plain, Extras::default()) };
    if is_standard_output(record) {
        return Err(usage(
            "the workspace itself is on standard output; `forge repl < script` prints a transcript there",
        ));
    }
    refuse_unreadable(&setup.batch)?;
    let Batch { host, settings, paths } = setup.batch;
    let recorder =
        Recorder::create(host.files.clone(), record, force.force).map_err(|error| unwritten(record, &error))?;
    // What the command line gave becomes the first entries, so that the recording is complete.
    let loads = paths.iter().map(|path| format!(":load {}", path.display()));
    let opening = settings.as_commands().into_iter().chain(loads).collect();
    converse(Session::start(host, settings), options.plain, Extras { opening, recorder: Some(recorder), tutor: None })
}

pub fn converse(session: Session, plain: bool, extras: Extras) -> Result<u8, Failure> {
    if !plain && has_screen() {
        return full_screen(session, Mode::Repl, extras);
    }
    crate::repl::run(&session, is_coloured(), extras).map(|()| 0).or_else(terminal_failure)
}

pub fn watch(options: &Live) -> Result<u8, Failure> {
    let session = start(set_up(options)?.batch)?;
    if !options.plain && !options.verify.json && has_screen() {
        return full_screen(session, Mode::Watch, Extras::default());
    }
    for event in session.events() {
        let is_read = match (event, options.verify.json) {
            (Event::Verdict(update), true) => announce("verdict", &update)?,
            (Event::Settled(update), true) => announce("settled", &update)?,
            (Event::Verdict(update), false) => {
                let removed = update.gone().into_iter().map(|name| format!("- {name}  removed\n"));
                print(&(String::from_iter(removed) + &render::update(&update)))?
            }
            (Event::Settled(update), false) => {
                let report = &update.report;
                print(
                    &[render::battery(&update), render::summary(report), render::timings(report), "\n".into()].concat(),
                )?
            }
            (Event::Reply(reply), _) => {
                complain(&render::reply(&reply));
                true
            }
            _ => true,
        };
        if !is_read {
            break;
        }
    }
    Ok(0)
}

fn has_screen() -> bool {
    let is_capable = std::env::var_os("TERM").is_none_or(|name| name != "dumb");
    is_capable && io::stdin().is_terminal() && io::stdout().is_terminal()
}

pub fn is_coloured() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// A signal ends it with the status that a shell gives for that signal.
fn full_screen(session: Session, mode: Mode, extras: Extras) -> Result<u8, Failure> {
    let ended = crate::tui::run(&session, mode, is_coloured(), extras);
    ended.map(|signal| signal.map_or(0, |signal| 128 + signal as u8)).or_else(terminal_failure)
}

pub fn terminal_failure(error: io::Error) -> Result<u8, Failure> {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(0),
        io::ErrorKind::InvalidData => Err(file_failure("read", "standard input".as_ref(), &error)),
        _ => Err(file_failure("use", "the terminal".as_ref(), &error)),
    }
}

fn announce(event: &str, update: &Update) -> Result<bool, Failure> {
    #[derive(Serialize)]
    struct Line<'a> {
        event: &'a str,
        report: Report,
        /// Since the change was noticed.
        elapsed_ms: f64,
    }
    print_json_line(&Line { event, report: update.changes(), elapsed_ms: update.elapsed.as_micros() as f64 / 1000.0 })
}

fn set_up(options: &Live) -> Result<Setup, Failure> {
    Setup::new(&options.verify, if options.poll { Watching::Polled } else { Watching::Notified })
}

/// A path that is wrong from the start is refused here, before a front end takes the screen.
pub fn refuse_unreadable(Batch { host, paths, .. }: &Batch) -> Result<(), Failure> {
    for path in paths {
        let readable = if path.is_dir() { host.files.sources(path).map(drop) } else { host.files.read(path).map(drop) };
        readable.map_err(|error| file_failure("read", path, &error))?;
    }
    Ok(())
}

pub fn start(batch: Batch) -> Result<Session, Failure> {
    refuse_unreadable(&batch)?;
    let Batch { host, settings, paths } = batch;
    let session = Session::start(host, settings);
    if !paths.is_empty() {
        session.send(Command::Load(paths));
    }
    Ok(session)
}
