//! Edits that make an item prove, or make its contract say more. Each is found by guessing, and is offered only once
//! the edited source text has been checked and verified like any other.

mod body;
mod effects;
pub mod layout;
mod proof;
mod stronger;
mod version;
mod weaker;

use crate::battery::Battery;
use crate::check::{Checked, Declared};
use crate::diagnostic::{FileId, Sources};
use crate::eval::{Counterexample, Evidence};
use crate::ir::{Ending, Expr, Function, GoalKind, Obligation};
use crate::ladder::{Options, Outcome, Standing, Verdict};
use crate::prove::{Cancel, Solvers};
use crate::report::repairs::{Offer, RepairKind};
use version::Version;

#[derive(Debug, Default)]
pub struct Findings {
    /// The best first.
    pub offers: Vec<Offer>,
    /// What came to nothing, in words.
    pub tried: Vec<String>,
}

pub struct Setting<'a> {
    pub options: &'a Options,
    pub solvers: &'a Solvers,
    pub cancel: &'a Cancel,
    pub kinds: &'a [RepairKind],
    /// Checks the project again with another text for one file.
    pub recheck: &'a (dyn Fn(FileId, &str) -> (Sources, Checked) + Sync),
}

/// One function, and what verification said of it.
pub struct Subject<'a> {
    pub sources: &'a Sources,
    pub checked: &'a Checked,
    pub declared: &'a Declared,
    pub verdict: Option<&'a Verdict>,
    pub battery: Option<&'a Battery>,
}

impl Subject<'_> {
    pub fn needs_repair(&self) -> bool {
        self.verdict.is_none_or(|verdict| verdict.standing() != Standing::Proved)
            || self.battery.is_some_and(stronger::is_wanted)
            || self
                .checked
                .program
                .get(self.declared.name)
                .is_some_and(|function| effects::is_wanted(self.checked, function))
    }
}

pub fn repair(setting: &Setting, subject: &Subject) -> Findings {
    let mut findings = Findings::default();
    if subject.declared.kind == crate::check::ItemKind::Machine {
        findings.tried.push("nothing: a machine is mended in its invariant, or in the contracts of its steps".into());
        return findings;
    }
    let Some(version) = Version::of(setting, subject) else {
        if !subject.declared.has_errors && subject.declared.waits_for.is_empty() {
            findings.tried.push("nothing: its text is the trait's; mend the methods of the `impl`".into());
            return findings;
        }
        findings.tried.push("nothing: it has an error in its source, which comes first".into());
        return findings;
    };
    let wants = |kind: RepairKind| setting.kinds.contains(&kind) && !setting.cancel.is_cancelled();
    if wants(RepairKind::Effects) {
        effects::offer(&version, &mut findings);
    }
    match subject.verdict {
        Some(verdict) if is_wrong(&version, verdict) => {
            if wants(RepairKind::Body) {
                body::offer(&version, verdict, &mut findings);
            }
            if wants(RepairKind::Weaker) {
                weaker::offer(&version, verdict, &mut findings);
            }
            if findings.offers.is_empty() {
                findings.tried.insert(0, "no proof: a real input breaks it, so none exists".into());
            }
        }
        Some(verdict) if verdict.standing() == Standing::Proved => {
            if let Some(battery) =
                subject.battery.filter(|battery| stronger::is_wanted(battery) && wants(RepairKind::Stronger))
            {
                stronger::offer(&version, battery, &mut findings);
            }
        }
        verdict if wants(RepairKind::Proof) && (verdict.is_some() || findings.offers.is_empty()) => {
            proof::offer(&version, verdict, &mut findings)
        }
        _ => {}
    }
    findings.offers.sort_by_key(|offer| offer.kind);
    findings
}

/// The real inputs that break the program itself, and not just an invariant or a measure.
fn faults<'v>(function: &Function, verdict: &'v Verdict) -> Vec<&'v Counterexample> {
    let mut annotations: Vec<&Expr> = function.measure.iter().flat_map(|measure| &measure.parts).collect();
    for (_, looped) in function.loops() {
        annotations.extend(looped.invariants.iter().map(|clause| &clause.expr));
        if let Ending::Measure(measure) = &looped.ending {
            annotations.extend(&measure.parts);
        }
    }
    let is_real = |found: &&Counterexample| match found.obligation() {
        Obligation { kind: GoalKind::InvariantEntry | GoalKind::InvariantKept, .. } => false,
        Obligation { kind: GoalKind::Termination, .. } => !matches!(found.fault().evidence, Evidence::Measure { .. }),
        Obligation { site, .. } => annotations.iter().flat_map(|part| part.descendants()).all(|node| node.site != site),
    };
    let found = verdict.goals.iter().filter_map(|goal| match &goal.outcome {
        Outcome::Refuted(found) => Some(&**found),
        _ => None,
    });
    found.filter(is_real).collect()
}

fn unproved(verdict: &Verdict) -> impl Iterator<Item = Obligation> {
    verdict.goals.iter().filter(|goal| !matches!(goal.outcome, Outcome::Proved(_))).map(|goal| goal.obligation)
}

fn is_wrong(version: &Version, verdict: &Verdict) -> bool {
    !faults(version.function(), verdict).is_empty()
}

/// `3 invariants`.
fn counted(count: usize, thing: &str) -> String {
    let plural = if thing.ends_with(['h', 's']) { "es" } else { "s" };
    let ending = if count == 1 { "" } else { plural };
    format!("{count} {thing}{ending}")
}
