//! `:why`: the facts that a goal's proof used, in the user's words.

use super::{Answered, Inquirer, usage};
use crate::inquiry::{condition, on_entry, promise};
use crate::ir::{Clause, Ending, ExprKind, Function, GoalKind, Machine, Obligation, Site, print};
use crate::ladder::{self, Outcome, Reason};
use crate::report::wording::Wording;
use crate::session::report::{Ground, Grounds, Insight};

impl Inquirer<'_> {
    pub fn why(&self, address: &str) -> Answered<Insight> {
        let (function, goal) = self.goal(address)?;
        let address = format!("{}.{}", function.name, goal.address);
        if !matches!(goal.outcome, Outcome::Proved(_)) {
            return Err(usage(format!("`{address}` is not proved"), format!("`:goal {address}` says why not")));
        }
        let Some(facts) = self.used(function, &[goal.obligation], Vec::new()).pop().flatten() else {
            return Err(usage(format!("the solver ran out while proving `{address}` again"), "raise the budget"));
        };
        Ok(Insight::Why(Grounds { address, text: self.wording(function).text(goal.obligation), facts }))
    }

    /// For each of `goals`, unless it cannot be proved again. Runs are known to break the `broken` ones.
    pub(super) fn used(
        &self,
        function: &Function,
        goals: &[Obligation],
        broken: Vec<Obligation>,
    ) -> Vec<Option<Vec<Ground>>> {
        let worded = |(grounds, goal): (Option<ladder::Grounds>, &Obligation)| {
            let grounds = grounds?;
            let (wording, reasons) = (self.wording(&grounds.function), grounds.reasons.iter().copied());
            let mut facts: Vec<Ground> = match Machine::of(wording.program, function) {
                Some(machine) => {
                    reasons.filter_map(|reason| machine_ground(wording, &machine, goal.site, reason)).collect()
                }
                None => reasons.filter_map(|reason| ground(wording, reason)).collect(),
            };
            facts.sort_by_key(|fact| (fact.line.is_none(), fact.line));
            facts.dedup();
            let lemma = |lemma: ladder::Inferred| Ground { line: None, text: lemma.text, source: "inferred".into() };
            facts.extend(grounds.lemmas.into_iter().map(lemma));
            Some(facts)
        };
        ladder::grounds(&self.context(self.project), function, goals, broken)
            .into_iter()
            .zip(goals)
            .map(worded)
            .collect()
    }
}

fn ground(wording: Wording, reason: Reason) -> Option<Ground> {
    let Wording { program, function, sources } = wording;
    let at = |site: Site, text: String, source: &str| {
        Some(Ground { line: Some(sources.line(function.span(site))), text, source: source.into() })
    };
    let general = |text: &str, source: &str| Some(Ground { line: None, text: text.into(), source: source.into() });
    let numbered =
        |number: u16| function.loops().find(|(_, looped)| looped.number == number).map(|(node, _)| node.site);
    let invariant = |site: Site| {
        function.loops().find_map(|(node, looped)| Some((node, looped.invariants.iter().find(|inv| inv.site == site)?)))
    };
    match reason {
        Reason::Clause(site) if let Some(clause) = function.requires.iter().find(|clause| clause.site == site) => {
            at(site, on_entry(wording, clause), "precondition")
        }
        Reason::Clause(site) if invariant(site).is_some() => at(site, wording.source(site), "invariant"),
        Reason::Clause(site) => match function.find(site).map(|node| &node.kind) {
            Some(ExprKind::Assume(fact)) => at(site, wording.source(fact.site), "assumed, not proved"),
            _ => at(site, wording.source(site), "assertion"),
        },
        Reason::Inferred(site) => {
            let (node, clause) = invariant(site)?;
            at(node.site, print::expression(program, function, &clause.expr), "inferred invariant")
        }
        Reason::Checked(goal) if goal.kind == GoalKind::Assertion => at(goal.site, wording.text(goal), "assertion"),
        Reason::Checked(goal) => at(goal.site, wording.text(goal), "earlier goal"),
        Reason::Test(site, truth) => match function.loops().find(|(_, looped)| looped.condition.site == site) {
            Some((node, looped)) if matches!(looped.ending, Ending::Counter(_)) => {
                let state = if truth { "has a turn left" } else { "has done all its turns" };
                at(node.site, format!("loop#{} {state}", looped.number), "test")
            }
            _ => at(site, condition(wording, function.find(site)?, truth), "test"),
        },
        Reason::Promise { call: site, clause } => {
            let ExprKind::Call(call) = &function.find(site)?.kind else { return None };
            let clause = program.function(call.callee).ensures.get(clause)?;
            at(site, promise(wording, call, clause, &wording.source(site)), &format!("promised by {}", call.callee))
        }
        Reason::Untouched(number, local) => {
            let text = format!("loop#{number} changes only a part of {}", function.local(local).name?);
            at(numbered(number)?, text, "inferred")
        }
        Reason::Counter(number) => {
            at(numbered(number)?, format!("the counter of loop#{number} stays in its range"), "inferred")
        }
        Reason::Branches => general("one of the branches before it was taken", "cases"),
        Reason::Induction => general("the lemma holds for smaller arguments", "induction"),
        Reason::Types => general("each value is valid for its type", "types"),
    }
}

/// A machine's step has only its own contract, and the invariant before it.
fn machine_ground(wording: Wording, machine: &Machine, site: Site, reason: Reason) -> Option<Ground> {
    let callee = machine.moves.iter().find(|each| each.site == site)?.callee;
    let quoted = |clauses: &[Clause], source: &str| {
        let texts: Vec<String> = clauses.iter().map(|clause| wording.quote(callee.span(clause.site))).collect();
        let line = Some(wording.sources.line(callee.span(clauses.first()?.site)));
        Some(Ground { line, text: texts.join(" && "), source: format!("{source} {}", callee.name) })
    };
    match reason {
        Reason::Promise { clause, .. } => quoted(callee.ensures.get(clause..=clause)?, "promised by"),
        Reason::Test(_, true) | Reason::Checked(Obligation { kind: GoalKind::Precondition { .. }, .. }) => {
            quoted(&callee.requires, "guard of")
        }
        Reason::Types => {
            let text = "the state before it keeps the invariant, and each value is valid for its type".into();
            Some(Ground { line: None, text, source: "invariant".into() })
        }
        Reason::Checked(goal) => Some(Ground { line: None, text: wording.text(goal), source: "earlier goal".into() }),
        _ => None,
    }
}
