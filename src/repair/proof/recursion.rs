//! A measure for a recursive function that has none, or one that does not fall.

use crate::diagnostic::Code;
use crate::formula::distinct;
use crate::guess::routine;
use crate::ir::{BinaryOp::*, Expr, ExprKind, GoalKind};
use crate::ladder::{Outcome, Verdict};
use crate::repair::counted;
use crate::repair::layout::{Section, Splice};
use crate::repair::version::Version;

const MOST_MEASURES: usize = 40;

pub fn needs_measure(version: &Version, verdict: Option<&Verdict>) -> bool {
    let Some(verdict) = verdict else {
        let mut errors = version.checked.diagnostics.iter().filter(|said| said.is_error());
        return errors.any(|said| said.code == Code::Contract && said.span == version.declared.name_span)
            && version.syntax().contract.measure.is_none();
    };
    let is_call = |site| version.function().find(site).is_some_and(|node| matches!(node.kind, ExprKind::Call(_)));
    let mut unproved = verdict.goals.iter().filter(|goal| !matches!(goal.outcome, Outcome::Proved(_)));
    unproved.any(|goal| goal.obligation.kind == GoalKind::Termination && is_call(goal.obligation.site))
}

/// The version with the first measure that falls, its verdict, and the deed in words.
pub fn measured<'a>(version: &Version<'a>, tried: &mut Vec<String>) -> Option<(Version<'a>, Verdict, String)> {
    let (layout, written) = (version.layout(), &version.syntax().contract.measure);
    let measures = candidates(version);
    let found = measures.iter().take_while(|_| !version.is_cancelled()).find_map(|parts| {
        let clause = layout.clause(Section::Measure, &version.speller(version.function()).measure(parts));
        let splice = written
            .as_ref()
            .map_or_else(|| layout.add_to_contract(Section::Measure, &clause), |old| Splice::over(old.span, &clause));
        let edited = version.edited(&[splice])?;
        let verdict = edited.verdict().filter(|verdict| !needs_measure(&edited, Some(verdict)))?;
        Some((
            edited,
            verdict,
            format!("{} the function's measure", if written.is_some() { "replaces" } else { "adds" }),
        ))
    });
    if found.is_none() {
        tried.push(format!(
            "{} of its parameters: none falls at every recursive call",
            counted(measures.len(), "measure")
        ));
    }
    found
}

fn candidates(version: &Version) -> Vec<Vec<Expr>> {
    let function = version.function();
    let mut measures = routine::recursion_measures(function);
    let extents: Vec<Expr> = function.params.iter().filter_map(|param| function.read(param.local).extent()).collect();
    let digits =
        version.sources.snippet(version.declared.span).split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let limits = distinct(
        digits.filter_map(|word| word.replace('_', "").parse::<u64>().ok()).filter(|limit| *limit > 2).map(Expr::exact),
    );
    for (position, first) in extents.iter().enumerate() {
        for second in &extents[..position] {
            measures.extend([vec![second.with(Add, first)], vec![first.clone(), second.clone()]]);
        }
        measures.extend(limits.iter().map(|limit| vec![limit.with(Sub, first)]));
    }
    let shifted: Vec<Vec<Expr>> =
        measures.iter().filter(|parts| parts.len() == 1).map(|parts| vec![parts[0].plus(1)]).collect();
    measures.into_iter().chain(shifted).take(MOST_MEASURES).collect()
}
