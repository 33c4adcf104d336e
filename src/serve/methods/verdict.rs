//! A report cut down to what a client acts on: whether all holds, the failures and the items that the request
//! concerned, and a count of the rest.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::advice::for_clients;
use super::{Answer, Versioned};
use crate::serve::hub::{Heard, Turn};
use crate::serve::rpc::Outcome;
use crate::session::report::{
    BatteryState, Diagnostic, Item, Level, Place, Problem, Removed, Scope, Severity, Status, Survivor,
};
use crate::session::{Command, Document, Reply, Sent, Update};

const MAX_FAILURES: usize = 50;
/// If an edit affects more items than this, those that are simply proved are only counted.
const MAX_LISTED: usize = 40;

#[derive(Serialize, JsonSchema)]
pub struct Verdict {
    ok: bool,
    level: Option<Level>,
    scope: Scope,
    failures: Vec<Problem>,
    more_failures: usize,
    items: Vec<Line>,
    /// How many of the items that are not listed have each status.
    other_items: BTreeMap<&'static str, usize>,
    /// Only if it fails, and none of `failures` says why.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
pub struct Edited {
    #[serde(flatten)]
    verdict: Verdict,
    removed: Vec<String>,
    removed_items: Vec<Removed>,
    notices: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Line {
    name: String,
    file: String,
    line: u32,
    /// Where an item of the text that was sent now stands, as `FILE:LINE`.
    #[serde(skip_serializing_if = "Option::is_none")]
    home: Option<String>,
    status: Status,
    level: Option<Level>,
    rests_on: Vec<String>,
    battery: Score,
}

#[derive(Serialize, JsonSchema)]
struct Score {
    state: BatteryState,
    #[serde(skip_serializing_if = "Option::is_none")]
    killed: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    of: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    survivors: Option<Vec<Survivor>>,
}

/// The settled verdicts, with the item that is named, or all, as the affected ones.
pub fn settled(turn: &mut Turn, name: Option<String>) -> Outcome<Update> {
    let pick = |reply: &Reply| if let Reply::Verdicts(update) = reply { Some(update.clone()) } else { None };
    turn.run(Command::Verify(name), false)?.reply(pick)
}

pub fn is_notable(item: &Item) -> bool {
    item.status != Status::Proved || item.fails || item.warning.is_some()
}

/// `sent` is the text that was defined, in which its items' lines are counted.
pub fn after_edit(turn: &mut Turn, heard: &Heard, sent: Option<&str>) -> Answer<Edited> {
    let mut update = match &heard.update {
        Some(update) => update.clone(),
        None => {
            Update { affected: Vec::new(), fresh_diagnostics: Vec::new(), removed: Vec::new(), ..settled(turn, None)? }
        }
    };
    let report = update.report.clone();
    if update.affected.len() > MAX_LISTED {
        update.affected.retain(|index| is_notable(&report.items[*index]));
    }
    let fresh = update.fresh_diagnostics.iter().map(|index| Problem::from(&report.diagnostics[*index]));
    let mut problems: Vec<Problem> = fresh.chain(update.affected_items().flat_map(|item| item.problems())).collect();
    problems.sort_by_key(|problem| problem.severity != Severity::Error);
    let left_out = report.problems().len() - problems.len();
    // Unless a file was saved meanwhile.
    let snapshot = sent.and_then(|_| turn.snapshot()).filter(|now| *now.documents() == update.documents);
    let sent = sent.zip(snapshot).map(|(text, snapshot)| snapshot.find_sent(text)).unwrap_or_default();
    let notice = |reply: &Reply| if let Reply::Notice(text) = reply { Some(for_clients(text)) } else { None };
    let fields = Edited {
        verdict: Verdict::new(&update, (problems, left_out), &heard.complaints(), &sent),
        removed: update.gone(),
        removed_items: update.removed,
        notices: heard.replies.iter().filter_map(notice).collect(),
    };
    Ok(Versioned { version: turn.version(), fields })
}

impl Verdict {
    /// With every failure, and those of the affected items first.
    pub fn whole(update: &Update) -> Verdict {
        let mut problems = update.report.problems();
        let concerned: FxHashSet<&String> = update.affected_items().map(|item| &item.name).collect();
        let is_concerned = |problem: &Problem| problem.item.as_ref().is_some_and(|name| concerned.contains(name));
        problems.sort_by_key(|problem| (problem.severity != Severity::Error, !is_concerned(problem)));
        Verdict::new(update, (problems, 0), &[], &Sent::default())
    }

    /// `refused` are the errors of what did not get into the workspace.
    fn new(
        update: &Update,
        (problems, left_out): (Vec<Problem>, usize),
        refused: &[Diagnostic],
        sent: &Sent,
    ) -> Verdict {
        let (report, listed) = (&update.report, FxHashSet::from_iter(update.affected.iter().copied()));
        let mut other_items = BTreeMap::new();
        for (_, item) in report.items.iter().enumerate().filter(|(index, _)| !listed.contains(index)) {
            *other_items.entry(item.status.as_str()).or_default() += 1;
        }
        let more_failures = left_out + (refused.len() + problems.len()).saturating_sub(MAX_FAILURES);
        let failures = refused.iter().map(Problem::from).chain(problems).take(MAX_FAILURES);
        let failures: Vec<Problem> = failures.map(|problem| failure(problem, sent)).collect();
        let is_explained = report.ok || failures.iter().any(|problem| problem.severity == Severity::Error);
        Verdict {
            ok: report.ok && !refused.iter().any(Diagnostic::is_error),
            level: report.level,
            scope: report.scope,
            failures,
            more_failures,
            items: update.affected_items().map(|item| line(item, sent)).collect(),
            other_items,
            next: (!is_explained).then_some("the failures are elsewhere: `verify {failing: true}` lists them"),
        }
    }
}

fn move_to_text(sent: &Sent, file: &mut String, place: &mut Place) {
    if let Some(own) = sent.place(file, *place) {
        (*file, *place) = (Document::ENTRY.into(), own);
    }
}

fn failure(mut problem: Problem, sent: &Sent) -> Problem {
    if let Some(found) = &mut problem.counterexample {
        found.lines.iter_mut().for_each(|line| *line = sent.line(&problem.file, *line).unwrap_or(*line));
        found.culprit = found.culprit.map(|place| sent.place(&problem.file, place).unwrap_or(place));
        found.because.iter_mut().for_each(|reason| move_to_text(sent, &mut reason.file, &mut reason.place));
    }
    problem.related.iter_mut().for_each(|label| move_to_text(sent, &mut label.file, &mut label.place));
    move_to_text(sent, &mut problem.file, &mut problem.place);
    Problem { next: for_clients(&problem.next), ..problem }
}

fn line(item: &Item, sent: &Sent) -> Line {
    let (battery, own) =
        (Some(&item.battery).filter(|it| it.state == BatteryState::Done), sent.place(&item.file, item.place));
    let survivor =
        |it: &Survivor| Survivor { place: sent.place(&item.file, it.place).unwrap_or(it.place), ..it.clone() };
    Line {
        name: item.name.clone(),
        file: own.map_or(item.file.clone(), |_| Document::ENTRY.into()),
        line: own.unwrap_or(item.place).line,
        home: own.map(|_| format!("{}:{}", item.file, item.place.line)),
        status: item.status,
        level: item.level,
        rests_on: item.rests_on.to_vec(),
        battery: Score {
            state: item.battery.state,
            killed: battery.map(|it| it.killed),
            of: battery.map(|it| it.scored()),
            survivors: battery.map(|it| it.survivors.iter().map(survivor).collect()),
        },
    }
}
