//! The replies to commands that only read the source or the report.

use std::sync::Arc;

use super::certificate::Manifest;
use super::command::nearest;
use super::project::Project;
use super::report::{BatteryState, Diagnostic, GoalStatus, Item};
use super::{COMMANDS, Command, Excerpt, Reply, Settings, Update, render};

impl Reply {
    pub(super) fn failed(diagnostic: Diagnostic) -> Reply {
        Reply::Failed { diagnostics: vec![diagnostic], documents: Arc::default() }
    }
}

pub fn help() -> Reply {
    let rows = COMMANDS.iter().map(|help| format!("\n{:22}{}", format!(":{} {}", help.name, help.usage), help.summary));
    Reply::Text(format!("Type an item to define and verify it, or an expression to run it.{}", String::from_iter(rows)))
}

pub fn source(project: &Project, name: Option<&str>) -> Reply {
    let Some(name) = name else {
        let whole = |document: &super::Document| Excerpt {
            file: document.name.clone(),
            line: 1,
            text: document.text.trim_start_matches('\u{feff}').trim_end().into(),
        };
        let excerpts: Vec<Excerpt> = project.documents.iter().map(whole).collect();
        return if excerpts.is_empty() {
            Reply::Notice("nothing is defined yet".into())
        } else {
            Reply::Source(excerpts)
        };
    };
    let sources = &project.sources;
    let excerpts: Vec<Excerpt> = (project.named(name).iter().map(|item| item.span))
        .map(|span| Excerpt {
            file: sources.path(span.file).into(),
            line: sources.line(span),
            text: sources.snippet(span).into(),
        })
        .collect();
    if excerpts.is_empty() { Reply::failed(project.unknown(name)) } else { Reply::Source(excerpts) }
}

pub fn question(project: &Project, latest: &Update, settings: &Settings, question: &Command) -> Reply {
    let name = match question {
        Command::Goal(address) => {
            return super::inquire::goal_address(project, address)
                .map_or_else(|failed| *failed, |at| goal(latest, &at));
        }
        Command::Verify(name) | Command::Goals(name) | Command::Mutants(name) | Command::Effects(name) => name.as_ref(),
        _ => return Reply::Text(render::manifest(&Manifest::of(project, &latest.report, settings))),
    };
    let report = &latest.report;
    let chosen: Vec<usize> =
        (0..report.items.len()).filter(|&at| name.is_none_or(|name| report.items[at].name == *name)).collect();
    if let (Some(name), true) = (name, chosen.is_empty()) {
        let no_function =
            Diagnostic::error(Diagnostic::USAGE, format!("`{name}` is not a function, so it has no verdict"));
        return Reply::failed(if project.named(name).is_empty() { project.unknown(name) } else { no_function });
    }
    let items = chosen.iter().map(|&index| &report.items[index]);
    match question {
        Command::Goals(_) => {
            let goals = items.flat_map(|item| &item.goals);
            Reply::Goals(goals.filter(|goal| name.is_some() || goal.status != GoalStatus::Proved).cloned().collect())
        }
        Command::Mutants(_) => {
            let has_battery = |item: &&Arc<Item>| item.battery.state == BatteryState::Done;
            Reply::Mutants(items.filter(has_battery).cloned().collect())
        }
        Command::Effects(_) => Reply::Effects(items.cloned().collect()),
        _ => {
            let is_asked = |&index: &usize| name.is_none() || report.diagnostics[index].item.as_ref() == name;
            let fresh_diagnostics = (0..report.diagnostics.len()).filter(is_asked).collect();
            Reply::Verdicts(Update { affected: chosen, fresh_diagnostics, removed: Vec::new(), ..latest.clone() })
        }
    }
}

fn goal(latest: &Update, address: &str) -> Reply {
    let items = &latest.report.items;
    let find = |item: &Arc<Item>| Some((item.clone(), item.goals.iter().position(|goal| goal.address == address)?));
    if let Some((item, index)) = items.iter().rev().find_map(find) {
        return Reply::Goal { item, index, documents: latest.documents.clone() };
    }
    let help = nearest(address, items.iter().flat_map(|item| &item.goals).map(|goal| &*goal.address))
        .map_or("`:goals NAME` lists an item's goals".into(), |near| format!("did you mean `{near}`?"));
    Reply::failed(Diagnostic::error(Diagnostic::USAGE, format!("there is no goal `{address}`")).with_help(help))
}
