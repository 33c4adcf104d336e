//! `forge review`: shows the contracts, takes verdicts from the user or from a command, and keeps them in a file.

use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use super::arguments::Review;
use super::conclude;
use super::output::{self, Failure, file_failure, print, print_json, usage};
use super::setup::Setup;
use crate::host;
use crate::session::review::{Contract, Judgement, Reviews};
use crate::session::{Replacing, render};

const FILE_NAME: &str = "forge-reviews.json";

pub fn review(options: &Review) -> Result<u8, Failure> {
    let setup = Setup::of_paths(options.paths.clone())?;
    let (update, mut contracts) = setup.batch.contracts();
    if update.report.exit_status() > 1 {
        return conclude(&update, options.json);
    }
    let file = setup.root.join(FILE_NAME);
    read(&file)?.0.recall(&mut contracts);
    let mut given = Vec::new();
    for (names, verdict) in [(&options.accept, Judgement::Accepted), (&options.reject, Judgement::Rejected)] {
        for name in names {
            given.push((find(&contracts, name)?, verdict));
        }
    }
    for (index, verdict) in given {
        record(&file, &mut contracts, index, verdict, options.note.clone())?;
    }
    if let Some(command) = &options.command {
        for index in 0..contracts.len() {
            if contracts[index].review.is_none() {
                let (verdict, note) = ask(command, &contracts[index])?;
                record(&file, &mut contracts, index, verdict, note)?;
            }
        }
    }

    let count =
        |verdict| contracts.iter().filter(|each| each.review.as_ref().map(|review| review.verdict) == verdict).count();
    let [accepted, rejected, left] = [Some(Judgement::Accepted), Some(Judgement::Rejected), None].map(count);
    let ok = update.report.ok && rejected == 0 && !(options.require_all && left > 0);
    if options.json {
        let diagnostics = &update.report.diagnostics;
        print_json(&json!({"schema": Reviews::VERSION, "ok": ok, "diagnostics": diagnostics, "contracts": contracts}))?;
    } else {
        let text = render::update(&update) + &contracts.iter().map(render::contract).collect::<String>();
        print(&format!("{text}{accepted} accepted · {rejected} rejected · {left} not reviewed\n"))?;
    }
    Ok(u8::from(!ok))
}

fn find(contracts: &[Contract], name: &str) -> Result<usize, Failure> {
    let full = |index: usize| format!("{}:{}", contracts[index].file, contracts[index].name);
    let found: Vec<usize> = (0..contracts.len()).filter(|&at| contracts[at].name == name || full(at) == name).collect();
    match found[..] {
        [index] => Ok(index),
        [] => Err(usage(format!("no function `{name}` has a contract to review"))),
        _ => Err(usage(format!("`{name}` could be {}", found.into_iter().map(full).collect::<Vec<_>>().join(" or ")))),
    }
}

/// With the file's text, if there is a file.
fn read(file: &Path) -> Result<(Reviews, Option<String>), Failure> {
    let parse = || {
        let text = match std::fs::read_to_string(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok((Reviews { version: Reviews::VERSION, files: Default::default() }, None));
            }
            text => text?,
        };
        let reviews: Reviews = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        match reviews.version {
            Reviews::VERSION => Ok((reviews, Some(text))),
            other => {
                Err(io::Error::other(format!("it has version {other}, and this forge reads {}", Reviews::VERSION)))
            }
        }
    };
    parse().map_err(|error| file_failure("read", file, &error))
}

/// Each verdict is written as it is given, so none is lost if a later one never comes.
fn record(
    file: &Path,
    contracts: &mut [Contract],
    index: usize,
    verdict: Judgement,
    note: String,
) -> Result<(), Failure> {
    loop {
        let (mut reviews, text) = read(file)?;
        reviews.record(contracts, index, verdict, note.clone());
        match host::write(
            file,
            &output::json(&reviews, true),
            text.as_deref().map_or(Replacing::NOTHING, Replacing::Text),
        ) {
            // Someone else has recorded a verdict since it was read.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            written => return written.map_err(|error| file_failure("write", file, &error)),
        }
    }
}

fn ask(command: &str, contract: &Contract) -> Result<(Judgement, String), Failure> {
    let run = || {
        // A file, since a command need not read all of a pipe.
        let mut input = tempfile::tempfile()?;
        input.write_all(&output::json(contract, false))?;
        input.rewind()?;
        Command::new("sh").args(["-c", command]).stdin(input).stderr(Stdio::inherit()).output()
    };
    let done = run().map_err(|error| file_failure("run", command.as_ref(), &error))?;
    let verdict = match done.status.code() {
        Some(0) => Judgement::Accepted,
        Some(1) => Judgement::Rejected,
        _ => return Err(usage(format!("the command gave no verdict on `{}` ({})", contract.name, done.status))),
    };
    Ok((verdict, String::from_utf8_lossy(&done.stdout).trim().to_owned()))
}
