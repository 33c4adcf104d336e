//! `forge replay`: runs transcripts again, and shows or accepts what differs.

use std::path::Path;

use anstyle::{AnsiColor, Style};
use similar::TextDiff;

use super::arguments::{Replay as Options, Verify};
use super::bug_report;
use super::live::{is_coloured, terminal_failure};
use super::output::{Failure, file_failure, print, usage};
use super::setup::Setup;
use crate::host::{BugReport, Watching};
use crate::repl::recording::{Replay, Script, present};
use crate::session::report::Diagnostic;
use crate::session::{Batch, Replacing, terminal_safe};

pub fn replay(options: &Options) -> Result<u8, Failure> {
    if let Some(archive) = options.files.iter().find(|path| BugReport::may_be_in(path)) {
        if options.files.len() > 1 || options.update || options.step {
            return Err(usage("a bug report is replayed alone, without --update or --step"));
        }
        return bug_report::replay(archive);
    }
    let verify = Verify { no_cache: options.no_cache, ..Verify::default() };
    let Batch { host, settings, .. } = Setup::new(&verify, Watching::Never)?.batch;
    let read = |path: &Path| -> Result<Script, Failure> {
        let text = host.files.read(path).map_err(|error| file_failure("read", path, &error))?;
        let refusal = |why| Diagnostic::error(Diagnostic::FILE, format!("cannot replay `{}`: {why}", path.display()));
        Ok(Script::read(path, &text).map_err(refusal)?)
    };
    let scripts = options.files.iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>()?;
    let mut status = 0;
    for (path, script) in options.files.iter().zip(scripts) {
        let replay = Replay::start(host.clone(), settings.clone());
        let today = match options.step {
            true => match present(replay, &script, is_coloured()) {
                Ok(today) => today,
                Err(error) => return terminal_failure(error),
            },
            false => replay.run(&script),
        };
        let name = path.display().to_string();
        if today == script.text() {
            print(&if options.step { String::new() } else { format!("{}: no difference\n", terminal_safe(&name)) })?;
            continue;
        }
        print(&difference(&name, script.text(), &today))?;
        if options.update {
            host.files
                .replace(path, &today, Replacing::Text(script.text()))
                .map_err(|error| file_failure("write", path, &error))?;
        } else {
            status = 1;
        }
        let upshot = if options.update { "updated" } else { "differs; `--update` accepts the new answers" };
        print(&format!("{}: {upshot}\n", terminal_safe(&name)))?;
    }
    Ok(status)
}

fn difference(name: &str, recorded: &str, today: &str) -> String {
    let diff = TextDiff::from_lines(recorded, today);
    let text = diff.unified_diff().header(name, &format!("{name}, replayed")).to_string();
    let paint = |line: &str| {
        let style = match line.chars().next() {
            Some('-') => AnsiColor::Red.on_default(),
            Some('+') => AnsiColor::Green.on_default(),
            Some('@') => Style::new().dimmed(),
            _ => Style::new(),
        };
        format!("{style}{}{style:#}\n", terminal_safe(line))
    };
    text.lines().map(paint).collect()
}
