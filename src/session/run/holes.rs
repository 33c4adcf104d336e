//! Completes the goals of a function that has holes: each hole says what it is for, and an open goal that depends
//! on one says so, instead of showing a state that only the missing code allows.

use crate::check::type_name;
use crate::inquiry::{LocalContext, holes, may_depend_on};
use crate::ir::{GoalKind, Local};
use crate::ladder::Verdict;
use crate::report::wording::Wording;
use crate::session::report::{Bindings, Goal, GoalStatus, Hole};

/// `goals` are those of `verdict`, in its order.
pub fn describe(wording: Wording, verdict: &Verdict, goals: &mut [Goal]) {
    let function = wording.function;
    let spelled = |ty| type_name(ty, &function.type_params, function.spelling);
    let name = |local: Local| function.local(local).name.unwrap_or_default().to_string();
    for (hole_name, hole) in holes(function) {
        let (mut wanted, hole_name) = (Vec::new(), format!("?{hole_name}"));
        for (goal, known) in goals.iter_mut().zip(&verdict.goals) {
            let is_undecided = matches!(goal.status, GoalStatus::Open | GoalStatus::Unknown);
            if is_undecided && may_depend_on(function, known.obligation, hole) {
                wanted.push(goal.text.clone());
                goal.waits_for.push(hole_name.clone());
                goal.explanation = Some(format!("it depends on the code for {}", goal.waits_for.join(" and ")));
                goal.suggestion = Some(format!("fill {} first", goal.waits_for[0]));
                goal.state = Bindings::default();
            }
        }
        let LocalContext { variables, facts } = LocalContext::at(wording, Some(hole.site));
        let facts = facts.iter().map(|fact| fact.worded(wording));
        let own = verdict
            .goals
            .iter()
            .position(|goal| goal.obligation.kind == GoalKind::Hole && goal.obligation.site == hole.site);
        if let Some(own) = own {
            goals[own].hole = Some(Hole {
                name: hole_name,
                ty: (!hole.ty.is_unit()).then(|| spelled(&hole.ty)),
                wanted,
                variables: variables.iter().map(|local| (name(*local), spelled(&function.local(*local).ty))).collect(),
                facts: facts.collect(),
            });
        }
    }
}
