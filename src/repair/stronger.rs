//! Postconditions that kill surviving mutants. The battery proposes them; here each is judged by a new battery.

use super::layout::Section;
use super::version::Version;
use super::{Findings, RepairKind, counted};
use crate::battery::{self, Battery, Judgement};
use crate::ladder::Standing;

const MOST_OFFERS: usize = 2;

pub fn is_wanted(battery: &Battery) -> bool {
    battery.judgement() != Judgement::Passes || battery.survivors.iter().any(|one| one.witness.calls.is_none())
}

pub fn offer(version: &Version, before: &Battery, findings: &mut Findings) {
    if version.function().is_rust() && version.syntax().result.is_some() && version.syntax().result_name.is_none() {
        return findings.tried.push("no postcondition: name the result first, as in `-> (result: u32)`".into());
    }
    let clauses = battery::proved_clauses(&version.context(), version.function(), before);
    let mut choices: Vec<&[String]> = clauses.chunks(1).take(MOST_OFFERS).collect();
    choices.extend((clauses.len() > 1).then_some(&clauses[..]));
    let mut judged: Vec<(Version, Battery)> = choices.into_iter().filter_map(|chosen| judge(version, chosen)).collect();
    judged.retain(|(_, after)| {
        after.vacuity.is_none() && (before.vacuity.is_some() || after.survivors.len() < before.survivors.len())
    });
    judged.sort_by_key(|(_, after)| after.survivors.len());
    for (edited, after) in judged.iter().take(MOST_OFFERS) {
        let left =
            if after.survivors.is_empty() { "no survivor".into() } else { counted(after.survivors.len(), "survivor") };
        let summary =
            format!("kills {} of {} and leaves {left}", after.killed, counted(after.scored() as usize, "mutant"));
        findings.offers.push(edited.offer(RepairKind::Stronger, summary));
    }
    if judged.is_empty() {
        findings.tried.push("postconditions fitted to its runs: none is both proved and kills a survivor".into());
    }
}

fn judge<'a>(version: &Version<'a>, expressions: &[String]) -> Option<(Version<'a>, Battery)> {
    let mut edited = version.clone();
    for expression in expressions {
        let layout = edited.layout();
        edited =
            edited.edited(&[layout.add_to_contract(Section::Ensures, &layout.clause(Section::Ensures, expression))])?;
    }
    let verdict = edited.verdict().filter(|verdict| verdict.standing() == Standing::Proved)?;
    let after = battery::run(&edited.context(), edited.function(), &verdict);
    (!after.disturbed).then_some((edited, after))
}
