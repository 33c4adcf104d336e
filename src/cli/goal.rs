//! `forge goal` and `forge fill`: the prompt's commands about goals and holes, for one use from a shell.

use serde_json::json;

use super::arguments::{Fill, Goal, Verify};
use super::output::{Failure, complain, print, print_json};
use super::setup::Setup;
use super::{conclude, live};
use crate::host::Watching;
use crate::session::report::{GoalStatus, Insight, Report, SCHEMA, Truth};
use crate::session::{BatteryMode, Command, Event, Reply, Session, Update, render};

/// Sends a command, and gives its reply or the first failure on the way.
fn request(session: &Session, command: Command) -> Option<Reply> {
    session.send(command);
    let replies = session.wait().filter_map(|event| if let Event::Reply(reply) = event { Some(reply) } else { None });
    replies.min_by_key(|reply| !matches!(reply, Reply::Failed { .. }))
}

fn open(options: &Verify, battery: Option<BatteryMode>) -> Result<Session, Failure> {
    let mut batch = Setup::new(options, Watching::Never)?.batch;
    batch.settings.battery = battery.or(batch.settings.battery);
    let session = live::start(batch)?;
    session.wait().for_each(drop);
    Ok(session)
}

fn refuse(reply: &Reply, json: bool) -> Result<u8, Failure> {
    let Reply::Failed { diagnostics, .. } = reply else { return Ok(super::OWN_FAILURE) };
    let report = Report::of(diagnostics.clone());
    if json {
        print_json(&report)?;
    } else {
        complain(&render::reply(reply));
    }
    Ok(report.exit_status())
}

pub fn goal(Goal { path, address, ask, why, trace, options }: Goal) -> Result<u8, Failure> {
    let options = options.with(path);
    let session = open(&options, Some(BatteryMode::Off))?;
    let Update { report, documents, .. } = session.latest();
    if report.exit_status() > 1 {
        return conclude(&session.latest(), options.json);
    }
    let command = match (address.clone(), ask) {
        (target, _) if trace => Some(Command::Trace(target)),
        (Some(address), Some(fact)) => Some(Command::Ask { address, fact }),
        (Some(address), None) if why => Some(Command::Why(address)),
        (Some(address), None) if report.item(&address).is_none() => Some(Command::Goal(address)),
        _ => None,
    };
    let mut shown = Vec::new();
    match command.and_then(|command| request(&session, command)) {
        Some(Reply::Insight(insight)) => return answer(&insight, options.json),
        Some(Reply::Goal { item, index, .. }) => shown.push((item, index)),
        Some(other) => return refuse(&other, options.json),
        None => {
            for item in report.items.iter().filter(|item| address.as_ref().is_none_or(|name| item.name == *name)) {
                let unproved = (0..item.goals.len()).filter(|&index| item.goals[index].status != GoalStatus::Proved);
                shown.extend(unproved.map(|index| (item.clone(), index)));
            }
        }
    }
    let goals: Vec<_> = shown.iter().map(|(item, index)| &item.goals[*index]).collect();
    let errors: Vec<_> = report.diagnostics.iter().filter(|said| said.is_error()).cloned().collect();
    let ok = errors.is_empty() && goals.iter().all(|goal| goal.status == GoalStatus::Proved);
    if options.json {
        print_json(&json!({"schema": SCHEMA, "ok": ok, "diagnostics": errors, "goals": goals}))?;
    } else {
        let mut parts = Vec::from_iter((!errors.is_empty()).then(|| render::diagnostics(&errors, &documents)));
        // A hole lists the goals that wait for it.
        let drawn = shown.iter().filter(|(item, index)| shown.len() == 1 || item.goals[*index].waits_for.is_empty());
        parts.extend(drawn.map(|(item, index)| {
            render::reply(&Reply::Goal { item: item.clone(), index: *index, documents: documents.clone() })
        }));
        print(&if parts.is_empty() { render::reply(&Reply::Goals(Vec::new())) } else { parts.join("\n") })?;
    }
    Ok(u8::from(!ok))
}

fn answer(insight: &Insight, json: bool) -> Result<u8, Failure> {
    let ok = match insight {
        Insight::Ask(answer) => answer.truth == Truth::Proved,
        Insight::Trace(trace) => !trace.fails,
        _ => true,
    };
    if json {
        print_json(&json!({"schema": SCHEMA, "ok": ok, "answer": insight}))?;
    } else {
        print(&render::insight(insight))?;
    }
    Ok(u8::from(!ok))
}

pub fn fill(Fill { path, hole, code, dry_run, options }: Fill) -> Result<u8, Failure> {
    let options = options.with(Some(path));
    let session = open(&options, None)?;
    let filled = match request(&session, Command::Fill { hole, code }) {
        Some(Reply::Insight(filled)) => filled,
        other => return other.map_or(Ok(super::OWN_FAILURE), |reply| refuse(&reply, options.json)),
    };
    let update = session.latest();
    let save = Command::Save { path: None, overwrite: false };
    if let Some(failed @ Reply::Failed { .. }) = (!dry_run).then(|| request(&session, save)).flatten() {
        return refuse(&failed, options.json);
    }
    if options.json {
        let mut report = json!(update.report);
        report["fill"] = json!(filled);
        return print_json(&report).map(|_| update.report.exit_status());
    }
    print(&render::insight(&filled))?;
    conclude(&update, false)
}
