//! A report cut down to what a client acts on: whether all holds, each failure with its next move, and a line for
//! each item that the request concerned.

use serde_json::{Value, json};

use super::versioned;
use crate::serve::hub::{Heard, Turn};
use crate::serve::rpc::Outcome;
use crate::session::report::{BatteryState, Diagnostic, Item, Problem, Severity};
use crate::session::{Command, Reply, Update};

const MAX_FAILURES: usize = 50;

/// The settled verdicts, with the item that is named, or all, as the affected ones.
pub fn settled(turn: &mut Turn, name: Option<String>) -> Outcome<Update> {
    let pick = |reply: &Reply| if let Reply::Verdicts(update) = reply { Some(update.clone()) } else { None };
    turn.run(Command::Verify(name), false)?.reply(pick)
}

pub fn after_edit(turn: &mut Turn, heard: &Heard) -> Outcome {
    let update = match &heard.update {
        Some(update) => update.clone(),
        None => Update { affected: Vec::new(), ..settled(turn, None)? },
    };
    let mut result = summary(turn.version(), &update, &heard.complaints());
    result["removed"] = json!(update.gone());
    result["removed_items"] = json!(update.removed);
    result["notices"] = heard
        .replies
        .iter()
        .filter_map(|reply| if let Reply::Notice(text) = reply { Some(&**text) } else { None })
        .collect();
    Ok(result)
}

/// `refused` are the errors of what did not get into the workspace.
pub fn summary(version: u64, update: &Update, refused: &[Diagnostic]) -> Value {
    let report = &update.report;
    let mut problems = report.problems();
    let is_concerned =
        |problem: &Problem| update.affected_items().any(|item| problem.item.as_ref() == Some(&item.name));
    problems.sort_by_cached_key(|problem| (problem.severity != Severity::Error, !is_concerned(problem)));
    problems.splice(0..0, refused.iter().map(Problem::from));
    let fields = json!({
        "ok": report.ok && !refused.iter().any(Diagnostic::is_error),
        "level": report.level,
        "scope": report.scope,
        "failures": problems[..problems.len().min(MAX_FAILURES)],
        "more_failures": problems.len().saturating_sub(MAX_FAILURES),
        "items": update.affected_items().map(|item| line(item)).collect::<Vec<_>>(),
    });
    versioned(version, fields)
}

fn line(item: &Item) -> Value {
    let Item { name, file, place, status, level, rests_on, battery, .. } = item;
    let battery = match battery.state {
        BatteryState::Done => {
            json!({"state": battery.state, "killed": battery.killed, "of": battery.scored(), "survivors": battery.survivors})
        }
        state => json!({"state": state}),
    };
    json!({"name": name, "file": file, "line": place.line, "status": status, "level": level, "rests_on": rests_on, "battery": battery})
}
