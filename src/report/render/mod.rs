//! Reports as text, the same for `forge check`, `forge watch --plain` and the prompt. The text is safe for a terminal
//! and styled with ANSI codes, which `anstream` strips where they are not wanted. Each line ends in a newline.

mod annotate;
mod diff;
mod dot;
mod html;
mod insight;
mod lines;
mod machine;
mod mermaid;
mod repairs;

use std::sync::Arc;

use anstyle::{AnsiColor, Style};

use annotate::Annotator;
pub use diff::{diff, diff_summary};
pub(crate) use dot::dot;
pub use html::page;
pub use insight::{insight, state};
pub use lines::{summary, timings};
pub(crate) use mermaid::mermaid;
pub use repairs::{next_move, repairs};

use super::{BatteryState, Diagnostic, Document, Excerpt, Goal, GoalStatus, Item, Status, Update};
use crate::diagnostic::terminal_safe;

pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
pub(crate) const FAINT: Style = Style::new().dimmed();

/// Among more items than this, those that are simply proved get no line.
const MAX_LISTED: usize = 40;

pub(crate) fn line(text: &str) -> String {
    format!("{}\n", terminal_safe(text.trim_end()))
}

pub(crate) fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{}{style:#}", terminal_safe(&text.to_string()))
}

/// The fresh messages and the affected items' failures, marked in their source; then a line for each item.
pub fn update(update: &Update) -> String {
    let annotator = Annotator::new(&update.documents);
    let report = &update.report;
    // At the prompt, a name that is not defined yet is no error: its item's line says that it waits.
    let at_prompt = |file: &str| update.documents.iter().any(|document| document.name == file && document.unsaved);
    let only_waits = |said: &&Diagnostic| {
        let waits = |item: &Item| Some(&item.name) == said.item.as_ref() && !item.waits_for.is_empty();
        said.code == "name" && at_prompt(&said.file) && update.affected_items().any(|item| waits(item))
    };
    let fresh = update.fresh_diagnostics.iter().map(|&index| &report.diagnostics[index]);
    let mut text = annotator.diagnostics(fresh.filter(|said| !only_waits(said)).collect());
    for item in update.affected_items() {
        text += &annotator.failures(item);
        text += &annotator.battery(item);
    }
    let is_notable = |item: &Item| item.status != Status::Proved || item.warning.is_some();
    let listed = update.affected_items().filter(|item| update.affected.len() <= MAX_LISTED || is_notable(item));
    text + &lines::items(&listed.map(|item| &**item).collect::<Vec<_>>())
}

/// Only what `Settled` adds to the `Verdict` before it.
pub fn battery(update: &Update) -> String {
    let annotator = Annotator::new(&update.documents);
    let is_shown = |item: &&Item| update.affected.len() <= MAX_LISTED || item.warning.is_some() || item.fails;
    let done = update.affected_items().map(|item| &**item).filter(|item| item.battery.state == BatteryState::Done);
    let items: Vec<&Item> = done.filter(is_shown).collect();
    let fresh = update.fresh_diagnostics.iter().map(|&index| &update.report.diagnostics[index]);
    let failures = fresh
        .filter(|said| said.code == Diagnostic::INTERNAL || said.code == Diagnostic::SOLVER)
        .map(|said| annotator.diagnostic(said));
    failures.chain(items.iter().map(|item| annotator.battery(item))).collect::<String>() + &lines::batteries(&items)
}

pub fn diagnostics(diagnostics: &[Diagnostic], documents: &[Document]) -> String {
    Annotator::new(documents).diagnostics(diagnostics.iter().collect()).trim_end().to_owned() + "\n"
}

pub fn source(excerpts: &[Excerpt]) -> String {
    let heading = |file| if excerpts.len() > 1 { paint(FAINT, format!("// {file}\n")) } else { String::new() };
    excerpts.iter().map(|excerpt| heading(&excerpt.file) + &line(&excerpt.text)).collect()
}

/// One goal in its source, with the facts that were inferred for its item.
pub fn goal(item: &Item, goal: &Goal, documents: &[Document]) -> String {
    let drawn = Annotator::new(documents).goal(item, goal);
    let inferred = item.inferred.iter().filter(|_| goal.status != GoalStatus::Refuted);
    let facts = inferred.map(|fact| line(&format!("inferred at line {}: {}", fact.line, fact.text)));
    format!("{}\n{}", drawn.trim_end(), String::from_iter(facts))
}

pub fn goals(goals: &[Goal]) -> String {
    or(lines::goals(goals), "no goal is left to prove")
}

pub fn mutants(items: &[Arc<Item>]) -> String {
    or(items.iter().map(|item| lines::mutants(item)).collect(), "no battery has run: it needs a proved function")
}

pub fn effects(items: &[Arc<Item>]) -> String {
    or(items.iter().map(|item| lines::effects(item)).collect(), "no functions")
}

fn or(text: String, otherwise: &str) -> String {
    if text.is_empty() { line(otherwise) } else { text }
}
