//! A verdict's goals as a report gives them, worded from the source as it is now.

use super::findings::milliseconds;
use crate::diagnostic::Span;
use crate::ir::Function;
use crate::ladder::{GoalVerdict, Outcome, Verdict};
use crate::prove::Engine;
use crate::report::wording::Wording;
use crate::session::places::{label, place};
use crate::session::project::Project;
use crate::session::report::{Bindings, Counterexample, Goal, GoalStatus};

/// `home` is the item's own name, or the head of the `impl` that has it from a trait.
pub fn describe(project: &Project, function: &Function, home: Span, verdict: &Verdict, with_times: bool) -> Vec<Goal> {
    let wording = Wording::new(&project.checked.program, function, &project.sources);
    let mut goals: Vec<Goal> = verdict.goals.iter().map(|each| goal(wording, home, each, with_times)).collect();
    super::holes::describe(wording, verdict, &mut goals);
    // A machine takes a step only under its guard, which is the step's precondition.
    let is_machine = function.kind == crate::ir::FunctionKind::Machine;
    goals.retain(|goal| !(is_machine && goal.kind == "precondition" && goal.status == GoalStatus::Proved));
    goals
}

pub fn counterexample(wording: Wording, found: &crate::eval::Counterexample) -> Counterexample {
    Counterexample {
        inputs: wording.given(found).into_iter().collect(),
        replayed: true,
        call: wording.failing_call(found),
        values: wording.values(found).into_iter().collect(),
    }
}

fn goal(wording: Wording, home: Span, verdict: &GoalVerdict, with_time: bool) -> Goal {
    let (Wording { function, sources, .. }, obligation) = (wording, verdict.obligation);
    let (mut counterexample, mut state) = (None, Bindings::default());
    let (status, engine) = match &verdict.outcome {
        Outcome::Proved(Engine::Fast) => (GoalStatus::Proved, Some("fast")),
        Outcome::Proved(Engine::Z3) => (GoalStatus::Proved, Some("z3")),
        Outcome::Refuted(found) => {
            counterexample = Some(self::counterexample(wording, found));
            (GoalStatus::Refuted, Some("run"))
        }
        Outcome::Open(allowed) => {
            state = wording.state(allowed).into_iter().collect();
            (GoalStatus::Open, None)
        }
        Outcome::Unknown => (GoalStatus::Unknown, None),
    };
    // A goal's place is in its item's file, though a trait's text may be in another.
    let (stated, is_inherited) = (function.span(obligation.site), function.span(Function::NAME_SITE) != home);
    let (span, other) = match stated.file == home.file {
        true => (stated, is_inherited.then(|| (home, "for this `impl`".into()))),
        false => (home, Some((stated, "the trait states it here".into()))),
    };
    Goal {
        address: format!("{}.{}", function.name, verdict.address),
        kind: obligation.kind.label(),
        place: place(sources, span),
        text: wording.text(obligation),
        status,
        engine,
        counterexample,
        suggestion: wording.suggestion(verdict),
        explanation: wording.explanation(verdict),
        state,
        related: wording
            .related(obligation)
            .into_iter()
            .chain(other)
            .map(|(span, text)| label(sources, span, text))
            .collect(),
        hole: None,
        waits_for: Vec::new(),
        fallback: verdict.fallback.map(|reason| reason.name().into()),
        effort: verdict.effort,
        time_ms: with_time.then(|| milliseconds(verdict.time)),
    }
}
