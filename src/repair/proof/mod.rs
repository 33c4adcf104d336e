//! Edits that change only the proof: invariants, measures, hints and lemmas, or else a longer run of the solver.

mod draft;
mod hints;
mod houdini;
mod loops;
mod needed;
mod recursion;
mod search;

use super::version::Version;
use super::{Findings, Offer, RepairKind, is_wrong, unproved};
use crate::ir::GoalKind;
use crate::ladder::{self, Context, Options, Standing, Verdict};

/// How many times the usual budget a longer run gets.
pub const LONGER: f64 = 8.0;

/// How long to go on looking for invariants.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Patience {
    /// The function is one of many patched versions, and may well be wrong.
    Brief,
    Full,
}

/// A version that proves, and what was done to get it.
struct Proved<'a> {
    version: Version<'a>,
    deeds: Vec<String>,
}

pub fn offer(version: &Version, verdict: Option<&Verdict>, findings: &mut Findings) {
    if let Some(Proved { version, deeds }) = prove(version, verdict, Patience::Full, &mut findings.tried) {
        return findings.offers.push(version.offer(RepairKind::Proof, deeds.join(", ")));
    }
    if verdict.is_some_and(|verdict| matches!(verdict.standing(), Standing::Bounded(_) | Standing::Runtime)) {
        let setting = version.setting;
        let options = Options { budget: setting.options.budget * LONGER, ..setting.options.clone() };
        let context = Context::new(version.program(), &options, setting.solvers, setting.cancel);
        match ladder::climb(&context, version.function(), &[]).map(|verdict| verdict.standing()) {
            Some(Standing::Proved) => {
                let offer = version
                    .offer(RepairKind::Proof, format!("proves with a solver budget of {} seconds", options.budget));
                findings.offers.push(Offer { budget: Some(options.budget), ..offer });
            }
            _ => findings.tried.push(format!("a solver budget of {} seconds", options.budget)),
        }
    }
}

/// For an edit of another kind: the version if it proves, or can be given a proof, with words to add to its summary.
pub fn completed(version: Version) -> Option<(Version, String)> {
    let verdict = version.verdict()?;
    if verdict.standing() == Standing::Proved {
        return Some((version, String::new()));
    }
    let Proved { version, deeds } = prove(&version, Some(&verdict), Patience::Brief, &mut Vec::new())?;
    Some((version, format!("; {}", deeds.join(", "))))
}

fn prove<'a>(
    version: &Version<'a>,
    verdict: Option<&Verdict>,
    patience: Patience,
    tried: &mut Vec<String>,
) -> Option<Proved<'a>> {
    let mut kinds = verdict.into_iter().flat_map(unproved).map(|goal| goal.kind);
    if let Some(kind) = kinds.find(|kind| matches!(kind, GoalKind::Hole | GoalKind::Assumption)) {
        let gap = if kind == GoalKind::Hole { "a hole" } else { "an `assume`" };
        tried.push(format!("nothing: no proof closes {gap}"));
        return None;
    }
    if verdict.is_some_and(|verdict| is_wrong(version, verdict)) {
        return None;
    }
    if recursion::needs_measure(version, verdict) {
        let (measured, verdict, deed) = recursion::measured(version, tried)?;
        return after(deed, measured, &verdict, tried);
    }
    if verdict.is_none() {
        tried.push("nothing: it has an error in its source, which comes first".into());
        return None;
    }
    let has_loops = version.function().loops().next().is_some();
    let found =
        has_loops.then(|| loops::prove(version, patience, tried)).flatten().or_else(|| hints::prove(version, tried));
    if found.is_none() && tried.is_empty() && !version.is_cancelled() {
        tried.push(
            "nothing: it has no loop to annotate and no lemma applies; a callee may need a stronger contract".into(),
        );
    }
    found
}

/// Goes on from a step that helped, if there is more to do.
fn after<'a>(deed: String, version: Version<'a>, verdict: &Verdict, tried: &mut Vec<String>) -> Option<Proved<'a>> {
    let mut proved = match verdict.standing() {
        Standing::Proved => Proved { version, deeds: Vec::new() },
        _ => prove(&version, Some(verdict), Patience::Full, tried)?,
    };
    proved.deeds.insert(0, deed);
    Some(proved)
}
