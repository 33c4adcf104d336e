//! `forge diff` as text: each failure in its source, and then a line for each contract that has changed.

use super::annotate::Annotator;
use super::{BAD, FAINT, GOOD, paint};
use crate::report::{Change, Diff, Document};

pub fn diff(diff: &Diff, documents: &[Document]) -> String {
    let failures = Annotator::new(documents).diagnostics(diff.report().diagnostics.iter().collect());
    let changed = diff.items.iter().filter(|item| item.change != Change::Same || item.fails());
    let lines = changed.map(|item| {
        let change = paint(if item.fails() { BAD } else { GOOD }, format!("{:8}", item.change));
        let name = crate::diagnostic::terminal_safe(&item.name);
        format!("{change}  {name}  {}\n", paint(FAINT, &item.file))
    });
    failures + &String::from_iter(lines) + &diff_summary(diff)
}

pub fn diff_summary(diff: &Diff) -> String {
    let verdict = if diff.ok { paint(GOOD, "ok") } else { paint(BAD, "failed") };
    format!("{verdict}: {}", super::line(&format!("{}, against {}", diff.summary(), diff.revision)))
}
