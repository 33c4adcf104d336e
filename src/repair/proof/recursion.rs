//! A measure for a recursive function that has none, or one that does not fall.

use crate::diagnostic::Code;
use crate::formula::distinct;
use crate::guess::measures;
use crate::ir::{Expr, ExprKind, GoalKind};
use crate::ladder::Verdict;
use crate::repair::counted;
use crate::repair::layout::Section;
use crate::repair::version::Version;

const MOST_MEASURES: usize = 40;

pub fn needs_measure(version: &Version, verdict: Option<&Verdict>) -> bool {
    let Some(verdict) = verdict else {
        let mut errors = version.checked.diagnostics.iter().filter(|said| said.is_error());
        return errors.any(|said| said.code == Code::Contract && said.span == version.declared.name_span)
            && version.syntax().contract.measure.is_none();
    };
    let is_call = |site| version.function().find(site).is_some_and(|node| matches!(node.kind, ExprKind::Call(_)));
    crate::repair::unproved(verdict).any(|goal| goal.kind == GoalKind::Termination && is_call(goal.site))
}

/// The version with the first measure that falls, its verdict, and the deed in words.
pub fn measured<'a>(version: &Version<'a>, tried: &mut Vec<String>) -> Option<(Version<'a>, Verdict, String)> {
    let (layout, written) = (version.layout(), &version.syntax().contract.measure);
    let words =
        version.sources.snippet(version.declared.span).split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let limits = words.filter_map(|word| word.replace('_', "").parse::<u64>().ok()).filter(|limit| *limit > 2);
    let mut measures = measures::of_recursion(version.function(), &distinct(limits.map(Expr::exact)));
    measures.truncate(MOST_MEASURES);
    let found = measures.iter().take_while(|_| !version.is_cancelled()).find_map(|parts| {
        let clause = layout.clause(Section::Measure, &version.wording(version.function()).measure(parts));
        let splice = written
            .as_ref()
            .map_or_else(|| layout.add_to_contract(Section::Measure, &clause), |old| layout.replace(old.span, &clause));
        let edited = version.edited(&[splice])?;
        let verdict = edited.verdict().filter(|verdict| !needs_measure(&edited, Some(verdict)))?;
        let verb = if written.is_some() { "replaces" } else { "adds" };
        Some((edited, verdict, format!("{verb} the function's measure")))
    });
    if found.is_none() {
        tried.push(format!(
            "{} of its parameters: none falls at every recursive call",
            counted(measures.len(), "measure")
        ));
    }
    found
}
