//! A report with the documents that it points into, and what is new in it since the one before.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;

use super::{Item, Report};

/// A whole report, and what is new in it.
#[derive(Clone, Debug, Default)]
pub struct Update {
    pub report: Arc<Report>,
    /// The text that the report's places point into.
    pub documents: Documents,
    /// Indexes into `report.items`: those that were defined or whose result may differ, since the last `Settled`.
    /// An item that only moved is not among them.
    pub affected: Vec<usize>,
    /// Indexes into `report.diagnostics`: those that are new, or about an affected item.
    pub fresh_diagnostics: Vec<usize>,
    /// The items that have left their file since the last `Settled`.
    pub removed: Vec<Removed>,
    /// Since the edit.
    pub elapsed: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, JsonSchema)]
pub struct Removed {
    pub name: String,
    pub file: String,
    /// The file in which an item of that name has appeared.
    pub moved_to: Option<String>,
}

impl Update {
    /// The names of the items that are gone, and have not only moved.
    pub fn gone(&self) -> Vec<String> {
        self.removed.iter().filter(|item| item.moved_to.is_none()).map(|item| item.name.clone()).collect()
    }
    /// An update in which everything is new.
    pub fn of(report: Report) -> Update {
        let (affected, fresh_diagnostics) =
            ((0..report.items.len()).collect(), (0..report.diagnostics.len()).collect());
        Update { report: Arc::new(report), affected, fresh_diagnostics, ..Update::default() }
    }

    pub fn affected_items(&self) -> impl Iterator<Item = &Arc<Item>> {
        self.affected.iter().map(|&index| &self.report.items[index])
    }

    /// What is new about the items whose names pass `test`. A message about no item is tested with none.
    pub fn about(&self, test: impl Fn(Option<&str>) -> bool) -> Update {
        let (mut part, Report { items, diagnostics, .. }) = (self.clone(), &*self.report);
        part.affected.retain(|&index| test(Some(&items[index].name)));
        part.fresh_diagnostics.retain(|&index| test(diagnostics[index].item.as_deref()));
        part
    }

    /// The project's report with only the affected items, as `forge watch --json` prints it.
    pub fn changes(&self) -> Report {
        let Report { schema, ok, level, scope, stats, timings, .. } = *self.report;
        let (diagnostics, removed) = (self.report.diagnostics.clone(), Some(self.gone()));
        let items = self.affected_items().cloned().collect();
        Report {
            schema,
            ok,
            level,
            scope,
            diagnostics,
            items,
            stats,
            removed,
            removed_items: Some(self.removed.clone()),
            timings,
        }
    }
}

/// The loaded files in order, then the prompt's document if it has anything, then the files that those import.
pub type Documents = Arc<[Document]>;

/// One text that the session verifies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    /// What reports call it: its path, or `Document::PROMPT`.
    pub name: String,
    pub text: Arc<str>,
    /// It has changes from the prompt that are in no file.
    pub unsaved: bool,
}

impl Document {
    /// Holds the items that were typed at the prompt and replace none in a file.
    pub const PROMPT: &str = "<prompt>";
    /// Holds an expression that is being evaluated.
    pub const ENTRY: &str = "<input>";

    pub(crate) fn entry(text: &str) -> Document {
        Document { name: Document::ENTRY.into(), text: text.into(), unsaved: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub file: String,
    /// The line on which `text` starts.
    pub line: u32,
    pub text: String,
}
