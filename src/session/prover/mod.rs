//! The prover's own questions, for other tools to ask: implication, models, simplification and runs on unknowns.
//! Each is written as a lemma that the workspace does not keep, and goes to the fast engine before Z3.

mod answers;
mod question;

pub use answers::{Execution, Implication, Model, Reason, Satisfiability, Simplified, State, Validity};
pub use question::Premises;
use question::Question;

use super::report::{Bindings, Diagnostic};
use super::{Document, Snapshot, faults, places};
use crate::check;
use crate::explore::{self, Ending, PathEnd};
use crate::ir::{self, Function, GoalKind};
use crate::ladder::{self, Context, GoalVerdict, Outcome, Standing, Verdict};
use crate::prove::{Cancel, Engine};
use crate::report::wording::Wording;

pub type Answer<T> = Result<T, Vec<Diagnostic>>;

/// A run of one function on unknowns.
pub struct Trial {
    pub function: String,
    /// Expressions, by parameter. A parameter without one is an unknown under its own name.
    pub arguments: Vec<(String, String)>,
    pub depth: u32,
    /// How many undecided branches a path goes past before it stops at one.
    pub branches: u32,
}

impl Trial {
    pub const MAX_DEPTH: u32 = 10_000;
    pub const MAX_STATES: usize = 64;
}

impl Snapshot {
    /// Whether the premises give `claim`, and both are well defined.
    pub fn implies(&self, premises: &Premises, claim: &str, cancel: &Cancel) -> Answer<Implication> {
        self.answer(|| {
            let question = Question::new(&self.project, Document::PROMPT, "", premises)?.claiming(claim)?.check()?;
            let verdict = self.climb(&question, cancel)?;
            let wording = question.wording();
            let by_rank = |goal: &&GoalVerdict| goal.obligation.kind != GoalKind::Postcondition;
            let refuted =
                verdict.goals.iter().filter(|goal| matches!(goal.outcome, Outcome::Refuted(_))).min_by_key(by_rank);
            let failed = refuted.or(verdict.goals.iter().find(|goal| !matches!(goal.outcome, Outcome::Proved(_))));
            let counterexample = failed.and_then(|goal| inputs(wording, goal));
            let result = match (verdict.standing(), &counterexample) {
                (Standing::Proved, _) => Validity::Valid,
                (_, Some(_)) => Validity::Invalid,
                (_, None) => Validity::Unknown,
            };
            Ok(Implication {
                result,
                engine: engine(&verdict.goals),
                counterexample,
                goal: failed.map(|goal| wording.text(goal.obligation)),
                explanation: refuted.and_then(|goal| wording.explanation(goal)),
            })
        })
    }

    /// Values for which the premises are defined and true.
    pub fn model(&self, premises: &Premises, cancel: &Cancel) -> Answer<Model> {
        self.answer(|| {
            let question = Question::new(&self.project, Document::PROMPT, "", premises)?.claiming("false")?.check()?;
            let mut goals = self.climb(&question, cancel)?.goals;
            goals.retain(|goal| goal.obligation.kind == GoalKind::Postcondition);
            let model = goals.iter().find_map(|goal| inputs(question.wording(), goal));
            let result = match (&model, engine(&goals)) {
                (Some(_), _) => Satisfiability::Sat,
                (None, Some(_)) => Satisfiability::Unsat,
                (None, None) => Satisfiability::Unknown,
            };
            Ok(Model { result, engine: engine(&goals), model })
        })
    }

    pub fn simplify(&self, premises: &Premises, expression: &str, cancel: &Cancel) -> Answer<Simplified> {
        self.answer(|| {
            let about = |text| {
                Question::new(&self.project, Document::PROMPT, "", premises)?
                    .typing("<expression>", None, text)?
                    .check()
            };
            let question = about(expression)?;
            let (lemma, typed) = (&question.function, question.typed()?);
            let found = self.within(&question, cancel, |context| {
                ladder::with_prover(context, |prover| explore::simplify(prover, lemma, typed[0]))
            })?;
            // Not every form has a spelling: an enum's field is named only by a pattern.
            let simpler = if about(&found.text).is_ok() { &found.text } else { expression };
            Ok(Simplified { expression: simpler.into(), vacuous: found.vacuous })
        })
    }

    pub fn execute(&self, trial: &Trial, premises: &Premises, cancel: &Cancel) -> Answer<Execution> {
        self.answer(|| {
            let function = self.runnable(&trial.function)?;
            let type_name = |ty: &ir::Type| match ty {
                // A spec function's integers have no range, but an unknown has one.
                ir::Type::Natural => "u64".into(),
                ir::Type::Exact => "i64".into(),
                _ => check::type_name(ty, &function.type_params, ir::Spelling::Thermite),
            };
            let own = function.params.iter().map(|param| function.local(param.local));
            let mut variables: Vec<(String, String)> =
                own.map(|local| (local.name.unwrap_or_default().to_string(), type_name(&local.ty))).collect();
            let parameters: Vec<String> = variables.iter().map(|(name, _)| name.clone()).collect();
            // A state's `unknowns` can be given back whole.
            variables.extend(
                premises.variables.iter().filter(|each| !variables.contains(each)).cloned().collect::<Vec<_>>(),
            );
            let generics = function.type_params.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ");
            let premises = Premises { variables, assume: premises.assume.clone() };
            let mut question = Question::new(&self.project, &function.name.module, &generics, &premises)?;
            for (name, text) in &trial.arguments {
                if !parameters.contains(name) {
                    let error = usage(format!("`{}` has no parameter `{name}`", trial.function));
                    return Err(vec![error.with_help(format!("its parameters are: {}", parameters.join(", ")))]);
                }
                question = question.typing(&format!("<argument {name}>"), Some(name), text)?;
            }
            let question = question.check()?;
            let typed = question.typed()?;
            let given = |name| trial.arguments.iter().position(|(own, _)| own == name).map(|position| typed[position]);
            let call = explore::Call {
                function,
                question: &question.function,
                arguments: parameters.iter().map(given).collect(),
            };
            let limits = explore::Limits {
                depth: trial.depth.min(Trial::MAX_DEPTH),
                branches: trial.branches,
                paths: Trial::MAX_STATES,
            };
            let ends = self.within(&question, cancel, |context| {
                ladder::with_prover(context, |prover| explore::paths(prover, &call, &limits))
            })?;
            Ok(Execution::of(ends.into_iter().map(|end| self.state(end, &type_name)).collect()))
        })
    }

    fn runnable(&self, name: &str) -> Answer<&Function> {
        match self.project.named(name)[..] {
            [] => Err(vec![self.project.unknown(name)]),
            [only] if only.has_errors => {
                Err(vec![usage(format!("`{name}` has a source error")).with_help("mend it first")])
            }
            [only] => match self.project.checked.program.get(only.name) {
                Some(function) => Ok(function),
                None => Err(vec![usage(format!("`{name}` is not a function"))]),
            },
            _ => Err(vec![usage(format!("several files define `{name}`"))]),
        }
    }

    fn state(&self, end: PathEnd, type_name: &dyn Fn(&ir::Type) -> String) -> State {
        let (program, sources) = (&self.project.checked.program, &self.project.sources);
        let function = program.function(end.function);
        let span = function.span(end.site);
        let (reason, result, kind, why) = match end.ending {
            Ending::Returned(result) => (Reason::Returned, Some(result), None, None),
            Ending::Branched => (Reason::Branched, None, None, None),
            Ending::Depth => (Reason::Depth, None, None, None),
            Ending::Fault(broken) => {
                let goal = Wording::new(program, function, sources).text(broken);
                (Reason::Fault, None, Some(broken.kind.label()), Some(format!("a check fails: {goal}")))
            }
            Ending::Rejected => {
                let why = format!("the arguments break the precondition `{}`", sources.snippet(span));
                (Reason::Fault, None, Some("precondition"), Some(why))
            }
            Ending::Stuck(why) => (Reason::Stuck, None, None, Some(why.into())),
        };
        let declared =
            end.unknowns.iter().map(|local| (local.name.unwrap_or_default().to_string(), type_name(&local.ty)));
        State {
            reason,
            function: end.function.to_string(),
            file: sources.path(span.file).into(),
            place: places::place(sources, span),
            depth: end.depth,
            condition: end.condition,
            locals: end.variables.into_iter().collect(),
            variables: declared.collect(),
            example: end.example.map(Bindings::from_iter),
            result,
            kind,
            why,
        }
    }

    fn answer<T: Send>(&self, work: impl FnOnce() -> Answer<T> + Send) -> Answer<T> {
        faults::on_deep_stack("answering a question", work).unwrap_or_else(|failure| Err(vec![*failure]))
    }

    fn within<T>(
        &self,
        question: &question::Checked,
        cancel: &Cancel,
        work: impl for<'a> FnOnce(&'a Context<'a>) -> Result<T, String>,
    ) -> Answer<T> {
        let options = self.settings.ladder();
        let done = work(&Context::new(&question.program, &options, self.verifier.solvers(), cancel));
        let done = done.and_then(|done| if cancel.is_cancelled() { Err("it was cancelled".into()) } else { Ok(done) });
        done.map_err(|why| vec![Diagnostic::error(Diagnostic::SOLVER, format!("there is no answer: {why}"))])
    }

    fn climb(&self, question: &question::Checked, cancel: &Cancel) -> Answer<Verdict> {
        self.within(question, cancel, |context| {
            let verdict = ladder::climb(context, &question.function, &[]).ok_or("it was cancelled")?;
            verdict.disturbed.clone().map_or(Ok(verdict), Err)
        })
    }
}

fn usage(message: String) -> Diagnostic {
    Diagnostic::error(Diagnostic::USAGE, message)
}

fn inputs(wording: Wording, goal: &GoalVerdict) -> Option<Bindings> {
    let Outcome::Refuted(found) = &goal.outcome else { return None };
    Some(wording.inputs(found.inputs()).into_iter().collect())
}

/// Who decided: `run` if the interpreter refuted a goal, else the last engine that a proof of them all needed.
fn engine(goals: &[GoalVerdict]) -> Option<&'static str> {
    let any = |test: fn(&Outcome) -> bool| goals.iter().any(|goal| test(&goal.outcome));
    if any(|outcome| matches!(outcome, Outcome::Refuted(_))) {
        Some("run")
    } else if any(|outcome| !matches!(outcome, Outcome::Proved(_))) {
        None
    } else {
        Some(if any(|outcome| matches!(outcome, Outcome::Proved(Engine::Z3))) { "z3" } else { "fast" })
    }
}
