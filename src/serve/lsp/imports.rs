//! What is wrong in an imported file that the editor does not have open is shown at the `import` that brings it in.

use crate::session::Snapshot;
use crate::session::report::{Label, Problem, Severity};

const MAX_RELATED: usize = 20;

/// One problem for each import in `file` that reaches a failing file which `is_open` denies.
pub fn failures(snapshot: &Snapshot, file: &str, all: &[Problem], is_open: impl Fn(&str) -> bool) -> Vec<Problem> {
    let each = snapshot.imports_in(file).into_iter().filter_map(|(place, reached)| {
        let is_hidden =
            |it: &&Problem| it.severity == Severity::Error && reached.contains(&it.file) && !is_open(&it.file);
        let hidden: Vec<&Problem> = all.iter().filter(is_hidden).collect();
        let first = *hidden.first()?;
        let more = if hidden.len() > 1 { format!(" (and {} more)", hidden.len() - 1) } else { String::new() };
        let label = |it: &&Problem| Label { file: it.file.clone(), place: it.place, text: it.message.clone() };
        Some(Problem {
            file: file.into(),
            place,
            message: format!("in `{}`, line {}: {}{more}", first.file, first.place.line, first.message),
            related: hidden.iter().take(MAX_RELATED).map(label).collect(),
            ..first.clone()
        })
    });
    each.collect()
}
