//! What forge suggests for a failure is often the answer to the exercise, so it waits for the first hint.

use std::sync::Arc;

use crate::session::report::{Goal, Item, Probe};
use crate::session::{Command, Event, Reply, Update};

pub fn searches_for_the_answer(word: &str, argument: &str) -> bool {
    let command = Command::parse(format!("{word} {argument}").trim_end());
    matches!(command, Ok(Some(Command::Repair(_) | Command::Fill { code: None, .. })))
}

pub fn suggestions(event: &mut Event) {
    match event {
        Event::Interim(update)
        | Event::Verdict(update)
        | Event::Settled(update)
        | Event::Reply(Reply::Verdicts(update)) => in_update(update),
        Event::Reply(Reply::Goals(goals)) => goals.iter_mut().for_each(in_goal),
        Event::Reply(Reply::Goal { item, .. }) => in_item(item),
        Event::Reply(Reply::Mutants(items)) => items.iter_mut().for_each(in_item),
        _ => {}
    }
}

fn in_update(update: &mut Update) {
    let report = Arc::make_mut(&mut update.report);
    report.items.iter_mut().for_each(in_item);
    // The help for a slip of syntax or types gives no exercise away.
    report.diagnostics.iter_mut().filter(|said| said.code == "effect").for_each(|said| said.help = None);
}

fn in_item(item: &mut Arc<Item>) {
    let Item { goals, battery, .. } = Arc::make_mut(item);
    goals.iter_mut().for_each(in_goal);
    battery.survivors.iter_mut().for_each(|survivor| survivor.suggestion = None);
    battery.probes.retain(|probe| !matches!(probe, Probe::Clause { .. }));
}

fn in_goal(goal: &mut Goal) {
    goal.suggestion = None;
}
