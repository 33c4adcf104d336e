//! A precondition that excludes a fault. It changes what the function promises, so it must leave real inputs, and
//! comes with the callers that could not meet it.

use super::layout::Section;
use super::version::Version;
use super::{Findings, Offer, RepairKind, counted, faults, proof, unproved};
use crate::eval::{Settings, Value};
use crate::formula::{Reader, all_of, size};
use crate::guess::preconditions;
use crate::ir::{Expr, GoalKind, Name, Obligation};
use crate::ladder::Verdict;
use crate::search::{self, Search};

const MOST_ROUNDS: usize = 24;
const MOST_PARTS: usize = 3;
/// More than one in this many of the inputs that were right must stay allowed.
const LEAST_SHARE: usize = 4;
const FUEL: u64 = 50_000;

struct Condition {
    formula: Expr,
    /// For each input on which the function is right, whether it is still allowed.
    allows: Vec<bool>,
}

pub fn offer(version: &Version, verdict: &Verdict, findings: &mut Findings) {
    let (program, function) = (version.program(), Reader::with_binders(version.function()));
    let is_cancelled = || version.is_cancelled();
    let mut search = Search::new(program, &function, version.setting.options.trap_overflow, &is_cancelled);
    search.quick();
    let runner = search::runner(program, &function, Settings::bare(FUEL), &is_cancelled);
    let allows = |formula: &Expr, inputs: &[Value]| runner.evaluate(formula, inputs, inputs) == Some(Value::Bool(true));
    let judged = |formula: Expr| Condition {
        allows: search.accepted().iter().map(|inputs| allows(&formula, inputs)).collect(),
        formula,
    };
    let formulas = preconditions::candidates(Reader::new(program, &function), unproved(verdict));
    let mut conditions: Vec<Condition> = formulas.into_iter().map(judged).collect();
    let count = conditions.len();

    // Each input that still breaks the function joins those to exclude.
    let mut broken: Vec<Vec<Value>> = faults(&function, verdict).iter().map(|found| found.inputs().to_vec()).collect();
    for _ in (0..MOST_ROUNDS).take_while(|_| !is_cancelled()) {
        let Some(chosen) = cover(&conditions, &broken, &allows) else { break };
        let formula = all_of(&chosen.iter().map(|at| conditions[*at].formula.clone()).collect::<Vec<_>>());
        let (layout, text) = (version.layout(), version.wording(&function).formula(&formula));
        let clause = layout.clause(Section::Requires, &text);
        let edited = version.edited(&[layout.add_to_contract(Section::Requires, &clause)]);
        let found = edited.as_ref().and_then(Version::verdict);
        let faults = edited.iter().zip(&found).flat_map(|(edited, found)| faults(edited.function(), found));
        let more: Vec<_> = faults.map(|found| found.inputs().to_vec()).filter(|new| !broken.contains(new)).collect();
        if !more.is_empty() {
            broken.extend(more);
        } else if let Some((edited, proof)) = edited.and_then(proof::completed) {
            let offer = edited.offer(RepairKind::Weaker, format!("adds `{clause}`{proof}"));
            return findings.offers.push(Offer { breaks: broken_callers(version, &edited), ..offer });
        } else {
            conditions.remove(chosen[chosen.len() - 1]);
        }
    }
    findings.tried.push(format!(
        "{}: none excludes the fault, leaves real inputs, and proves",
        counted(count, "simple precondition")
    ));
}

/// A few conditions that together exclude every broken input and as few as can be of the others.
fn cover(
    conditions: &[Condition],
    broken: &[Vec<Value>],
    allows: &dyn Fn(&Expr, &[Value]) -> bool,
) -> Option<Vec<usize>> {
    let mut kept = vec![true; conditions.first()?.allows.len()];
    let (mut left, mut chosen): (Vec<&Vec<Value>>, Vec<usize>) = (broken.iter().collect(), Vec::new());
    while !left.is_empty() {
        let merit = |(position, condition): (usize, &Condition)| {
            let excluded = left.iter().filter(|inputs| !allows(&condition.formula, inputs)).count();
            let still_kept = kept.iter().zip(&condition.allows).filter(|(kept, allowed)| **kept && **allowed).count();
            let is_last_chance = chosen.len() + 1 == MOST_PARTS;
            let finishes = excluded == left.len();
            let is_usable =
                excluded > 0 && still_kept > (kept.len() / LEAST_SHARE).max(1) && (finishes || !is_last_chance);
            let simplicity = std::cmp::Reverse((size(&condition.formula) > 24, position));
            is_usable.then_some((still_kept + usize::from(finishes) * kept.len() / 4, excluded, simplicity))
        };
        let (_, best) = conditions.iter().enumerate().filter_map(|entry| Some((merit(entry)?, entry.0))).max()?;
        left.retain(|inputs| allows(&conditions[best].formula, inputs));
        kept.iter_mut().zip(&conditions[best].allows).for_each(|(kept, allowed)| *kept &= allowed);
        chosen.push(best);
    }
    // A later one may have made an earlier one needless.
    let excludes_all =
        |some: &[usize]| broken.iter().all(|inputs| some.iter().any(|at| !allows(&conditions[*at].formula, inputs)));
    while chosen.len() > 1 && excludes_all(&chosen[1..]) {
        chosen.remove(0);
    }
    Some(chosen)
}

fn broken_callers(before: &Version, after: &Version) -> Vec<String> {
    let unmet = |version: &Version, caller: Name| {
        let is_own = |goal: &Obligation| matches!(goal.kind, GoalKind::Precondition { callee, .. } if callee == before.declared.name);
        version.verdict_of(caller).map_or(0, |verdict| unproved(&verdict).filter(is_own).count())
    };
    let callers = after.callers().filter(|caller| unmet(after, caller.name) > unmet(before, caller.name));
    callers.map(|caller| caller.name.to_string()).collect()
}
