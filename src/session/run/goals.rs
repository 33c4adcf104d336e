//! A verdict's goals as a report gives them, worded from the source as it is now.

use std::sync::{Arc, OnceLock};

use super::Climbed;
use super::findings::milliseconds;
use crate::diagnostic::Span;
use crate::eval;
use crate::inquiry::{Diagnosis, Given};
use crate::ir::Function;
use crate::ladder::{GoalVerdict, Outcome};
use crate::prove::Engine;
use crate::report::wording::Wording;
use crate::session::places::{label, place};
use crate::session::project::Project;
use crate::session::report::{Bindings, Counterexample, Goal, GoalStatus};

/// A counterexample that takes longer is shown without its lines and causes.
const DIAGNOSIS_FUEL: u64 = 5_000_000;

/// One for each of a verdict's goals, made only if one is refuted. They are kept for when the function's text moves.
pub type Diagnoses = Arc<OnceLock<Vec<Diagnosis>>>;

/// `home` is the item's own name, or the head of the `impl` that has it from a trait.
pub(super) fn describe(
    project: &Project,
    function: &Function,
    home: Span,
    climbed: &Climbed,
    with_times: bool,
) -> Vec<Goal> {
    let (wording, verdict) = (Wording::new(&project.checked.program, function, &project.sources), &*climbed.verdict);
    let diagnosis = |goal: &GoalVerdict| match &goal.outcome {
        Outcome::Refuted(found) => diagnose(wording, found),
        Outcome::Proved(_) | Outcome::Open(_) | Outcome::Unknown => Diagnosis::default(),
    };
    let diagnoses = || climbed.diagnoses.get_or_init(|| verdict.goals.iter().map(diagnosis).collect());
    let described =
        |(index, each): (usize, &GoalVerdict)| goal(wording, home, each, || &diagnoses()[index], with_times);
    let mut goals: Vec<Goal> = verdict.goals.iter().enumerate().map(described).collect();
    super::holes::describe(wording, verdict, &mut goals);
    // A machine takes a step only under its guard, which is the step's precondition.
    let is_machine = function.kind == crate::ir::FunctionKind::Machine;
    goals.retain(|goal| !(is_machine && goal.kind == "precondition" && goal.status == GoalStatus::Proved));
    goals
}

/// A machine's function has no lines of its own; its failure is told by its steps.
pub fn diagnose(wording: Wording, found: &eval::Counterexample) -> Diagnosis {
    if wording.function.kind == crate::ir::FunctionKind::Machine {
        return Diagnosis::default();
    }
    let settings = eval::Settings { annotations: found.runs_annotations(), ..eval::Settings::bare(DIAGNOSIS_FUEL) };
    Diagnosis::of(wording, Given { inputs: found.inputs(), hints: &found.hints(), settings, cancel: &|| false })
}

pub fn counterexample(wording: Wording, found: &eval::Counterexample, diagnosis: &Diagnosis) -> Counterexample {
    Counterexample {
        inputs: wording.given(found).into_iter().collect(),
        replayed: true,
        call: wording.failing_call(found),
        values: wording.values(found).into_iter().collect(),
        because: diagnosis.because(wording),
        lines: diagnosis.lines(wording),
        skips_lines: diagnosis.skips_lines(wording),
        culprit: diagnosis.culprit(wording),
        found: Arc::new(found.clone()),
    }
}

fn goal<'d>(
    wording: Wording,
    home: Span,
    verdict: &GoalVerdict,
    diagnosis: impl FnOnce() -> &'d Diagnosis,
    with_time: bool,
) -> Goal {
    let (Wording { function, sources, .. }, obligation) = (wording, verdict.obligation);
    let (mut counterexample, mut state) = (None, Bindings::default());
    let (status, engine) = match &verdict.outcome {
        Outcome::Proved(Engine::Fast) => (GoalStatus::Proved, Some("fast")),
        Outcome::Proved(Engine::Z3) => (GoalStatus::Proved, Some("z3")),
        Outcome::Refuted(found) => {
            let whole = self::counterexample(wording, found, diagnosis());
            let is_at_home = function.span(Function::NAME_SITE).file == home.file;
            counterexample =
                Some(if is_at_home { whole } else { Counterexample { lines: Vec::new(), culprit: None, ..whole } });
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
        obligation,
    }
}
