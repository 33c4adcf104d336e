//! The command line: it parses the arguments, does one command, and gives the exit status.

mod arguments;
mod audit;
mod bug_report;
mod build;
mod check;
mod destination;
mod diff;
mod doc;
mod doctor;
mod export;
mod fmt;
mod formats;
mod goal;
mod learn;
mod live;
mod manual;
mod new;
mod output;
mod repair;
mod replay;
mod review;
mod serve;
mod setup;
mod value;

use std::process::ExitCode;

use arguments::{Arguments, Command, Live, Repl, Run};
use clap::{ColorChoice, Parser};
use output::{Failure, complain, print, print_json, usage};
use setup::Setup;

use crate::host;
use crate::session::report::{Diagnostic, Report};
use crate::session::{self, Reply, Update, render};

const OWN_FAILURE: u8 = 3;

pub fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == session::WORKER_ARGUMENT) {
        return session::worker_main();
    }
    hush_contained_panics();
    let wants_json = std::env::args_os().take_while(|word| word != "--").any(|word| word == "--json");
    let status = match Arguments::try_parse() {
        Ok(arguments) => std::panic::catch_unwind(|| dispatch(arguments)).unwrap_or_else(|_| {
            Err(Diagnostic::error(Diagnostic::INTERNAL, "forge itself failed; please report the message above").into())
        }),
        Err(error) if error.use_stderr() && wants_json => {
            let text = error.to_string();
            Err(usage(text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default()))
        }
        Err(error) => error.exit(),
    };
    ExitCode::from(status.unwrap_or_else(|failure| {
        let report = Report::failed(*failure);
        if !(wants_json && print_json(&report).is_ok()) {
            complain(&render::diagnostics(&report.diagnostics, &[]));
        }
        report.exit_status()
    }))
}

/// A session reports its own panics, as messages about the item at fault.
fn hush_contained_panics() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if std::thread::current().name() != Some(session::THREAD_NAME) || std::env::var_os("RUST_BACKTRACE").is_some() {
            usual(panic);
        }
    }));
}

fn dispatch(arguments: Arguments) -> Result<u8, Failure> {
    match arguments.color {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    match arguments.command.unwrap_or(Command::Repl(Repl::default())) {
        Command::Repl(Repl { attach: Some(socket), .. }) => serve::attach(&socket, live::is_coloured()),
        Command::Repl(Repl { live, record, force, .. }) => {
            live::repl(&Live { plain: live.plain || arguments.plain, ..live }, record.as_deref(), force)
        }
        Command::Learn(options) => learn::learn(&options),
        Command::Replay(options) => replay::replay(&options),
        Command::Watch(options) => live::watch(&Live { plain: options.plain || arguments.plain, ..options }),
        Command::Check(options) => check::check(&options),
        Command::Repair(options) => repair::repair(options),
        Command::Run(options) => run(options),
        Command::Build(options) => build::build(options),
        Command::Goal(options) => goal::goal(options),
        Command::Fill(options) => goal::fill(options),
        Command::Value(options) => value::value(options),
        Command::Audit(options) => audit::audit(options),
        Command::Diff(options) => diff::diff(options),
        Command::Review(options) => review::review(&options),
        Command::Fmt(options) => fmt::fmt(options),
        Command::Export(options) => export::export(options),
        Command::Doc(options) => doc::doc(options),
        Command::Doctor(options) => doctor::doctor(options),
        Command::BugReport(options) => bug_report::pack(options),
        Command::Completions(options) => manual::completions(options),
        Command::Skill => manual::skill(),
        Command::Man(options) => manual::man(options),
        Command::Serve(options) => serve::serve(&options),
        Command::Mcp(options) => serve::mcp(&options),
        Command::Lsp { verify, .. } => serve::lsp(&verify),
        Command::New { path } => new::project(&path),
    }
}

/// Prints a whole report, and gives its exit status.
fn conclude(update: &Update, json: bool) -> Result<u8, Failure> {
    let report = &update.report;
    if json {
        print_json(report)?;
    } else if report.items.is_empty() && report.exit_status() > 1 {
        complain(&render::diagnostics(&report.diagnostics, &update.documents));
    } else {
        print(&[render::update(update), render::summary(report), render::timings(report)].concat())?;
    }
    Ok(report.exit_status())
}

fn run(options: Run) -> Result<u8, Failure> {
    let literal = |argument: &String| match argument.strip_prefix('@') {
        Some(file) => std::fs::File::open(file)
            .and_then(host::read_text)
            .map_err(|error| output::file_failure("read", file.as_ref(), &error)),
        None => Ok(argument.clone()),
    };
    let arguments = options.arguments.iter().map(literal).collect::<Result<Vec<String>, Failure>>()?;
    let reply = Setup::of_paths(vec![options.path])?.batch.run(&options.entry, &arguments);
    // If this fails, the terminal is gone.
    let _ = host::restore_terminal();
    match &reply {
        Reply::Value { .. } => print(&render::reply(&reply)).map(|_| 0),
        Reply::Failed { diagnostics, .. } => {
            complain(&render::reply(&reply));
            Ok(Report::of(diagnostics.clone()).exit_status())
        }
        _ => Ok(OWN_FAILURE),
    }
}
