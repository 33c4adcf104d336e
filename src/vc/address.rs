//! Stable names for goals, such as `loop#1.inv#2`. A clause's goal is named after the clause,
//! and the others are counted by kind in source order.

use rustc_hash::FxHashMap;

use crate::ir::{Clause, Ending, Function, FunctionKind, GoalKind, Obligation, Site};

/// Puts things in the source order of their obligations, each with its address.
pub fn addressed<T>(function: &Function, mut goals: Vec<(Obligation, T)>) -> Vec<(String, Obligation, T)> {
    goals.sort_by_key(|(obligation, _)| {
        let span = function.span(obligation.site);
        (span.start, span.end, obligation.site, rank(obligation.kind))
    });
    let mut names: FxHashMap<Site, String> =
        function.ensures.iter().map(|clause| (clause.site, clause_name("ens", clause))).collect();
    for (node, looped) in function.loops() {
        let prefix = format!("loop#{}", looped.number);
        names.extend(
            looped.invariants.iter().map(|clause| (clause.site, clause_name(&format!("{prefix}.inv"), clause))),
        );
        let measure_site = if let Ending::Measure(measure) = &looped.ending { measure.site } else { node.site };
        names.insert(measure_site, format!("{prefix}.dec"));
    }
    let mut counts: FxHashMap<&str, u32> = FxHashMap::default();
    let mut address = |obligation: &Obligation| match (obligation.kind, names.get(&obligation.site)) {
        (GoalKind::TypeInvariant { invariant }, _)
            if function.kind == FunctionKind::Machine
                && let Some(step) = function.find(obligation.site).and_then(|node| function.move_at(node)) =>
        {
            format!("{step}.{}", invariant.item.rsplit('.').next().unwrap_or_default())
        }
        (GoalKind::InvariantEntry, Some(name)) => format!("{name}.entry"),
        (GoalKind::Postcondition | GoalKind::InvariantKept | GoalKind::Termination, Some(name)) => name.clone(),
        (kind, _) => {
            let count = counts.entry(kind.label()).or_default();
            *count += 1;
            format!("{}#{count}", kind.label())
        }
    };
    goals.into_iter().map(|(obligation, goal)| (address(&obligation), obligation, goal)).collect()
}

fn clause_name(keyword: &str, clause: &Clause) -> String {
    match clause.part {
        Some(part) => format!("{keyword}#{}.{part}", clause.number),
        None => format!("{keyword}#{}", clause.number),
    }
}

/// Orders the goals of one site, whatever found them.
fn rank(kind: GoalKind) -> (&'static str, u16) {
    (kind.label(), if let GoalKind::Precondition { clause, .. } = kind { clause } else { 0 })
}
