//! Compares two versions of a contract. One is at least as strong as another if it accepts every input that the other
//! does, and allows no output for it that the other rules out. Each half is a lemma, which the ladder proves or refutes.

mod definition;
mod lemma;
mod unproved;
mod validity;
mod versions;

use std::sync::{Mutex, OnceLock, PoisonError};

pub use definition::{giving_any_value, giving_its_value};
use lemma::{Half, Question};
use rustc_hash::FxHashMap;
pub use unproved::Drift;
use validity::Validity;
pub use versions::Versions;
use versions::{Pair, Side};

use crate::eval::{Value, literal};
use crate::ir::{Function, Program, Site};
use crate::ladder::key::Digest;
use crate::ladder::{self, Attempt, Context, GoalVerdict, Options, Outcome, Patience};
use crate::prove::{Cancel, Solvers};
use crate::threads;

pub enum Comparison {
    Same,
    /// At least as strong, and not shown to be the same.
    Stronger,
    Weaker(Witness),
    /// With the reason.
    Unknown(String),
}

/// Values that the interpreter has run through both contracts, each with its name and as a literal.
pub struct Witness {
    pub inputs: Vec<(String, String)>,
    /// What only the new contract allows. None if it refuses the inputs.
    pub outputs: Option<Vec<(String, String)>>,
    /// The old `ens` that rules out the outputs, or the new `req` that refuses the inputs. None if a type does.
    pub clause: Option<Site>,
}

#[derive(Clone)]
enum Answer {
    Holds,
    Fails(Vec<Value>, Site),
    Undecided(String),
}

/// The answers so far, which hold for as long as the old program is the same.
#[derive(Default)]
pub struct Answers(Mutex<FxHashMap<Digest, Answer>>);

pub struct Comparer<'a> {
    pub versions: &'a Versions<'a>,
    pub answers: &'a Answers,
    pub options: &'a Options,
    pub solvers: &'a Solvers,
    pub cancel: &'a Cancel,
    pub jobs: usize,
}

/// What one pair of contracts has to ask. A half whose clauses are all kept asks nothing.
struct Plan {
    no_weaker: Vec<Question>,
    no_stronger: Vec<Question>,
    /// Of the definitions that give the new contract its meaning.
    meaning: Digest,
}

impl Comparer<'_> {
    /// Each pair is the old function and the new one. An error is forge's own failure.
    pub fn compare(&self, functions: &[(&Function, &Function)]) -> Vec<Result<Comparison, String>> {
        let (mut validity, mut redefined) = (Validity::new(self.versions), Vec::new());
        let mut plan = |&(then, now): &(&Function, &Function)| -> Result<Plan, String> {
            let pair = Pair::new(self.versions, then, now)?;
            redefined.extend(pair.redefined());
            let mut questions = |stronger: Side| {
                let halves = [Half::Accepts, Half::Promises].into_iter();
                halves.filter_map(|half| Question::new(&pair, half, stronger, &mut validity)).collect()
            };
            Ok(Plan { no_weaker: questions(Side::Now), no_stronger: questions(Side::Then), meaning: pair.meaning() })
        };
        let plans: Vec<Result<Plan, String>> = functions.iter().map(&mut plan).collect();
        let joined = OnceLock::new();
        let program = || joined.get_or_init(|| self.versions.joined(&redefined, validity.functions()));
        let decide = |plan: &Result<Plan, String>| match plan {
            Ok(plan) => self.decide(plan, &program),
            Err(obstacle) => Comparison::Unknown(obstacle.clone()),
        };
        threads::each(&plans, self.jobs, |_, _| {}, decide)
    }

    fn decide<'p>(&self, plan: &Plan, program: &impl Fn() -> &'p Program) -> Comparison {
        let mut doubt = None;
        for question in &plan.no_weaker {
            match self.ask(question, plan.meaning, program) {
                Answer::Holds => {}
                Answer::Fails(values, site) => return Comparison::Weaker(self.witness(question, &values, site)),
                Answer::Undecided(reason) => doubt = doubt.or(Some(reason)),
            }
        }
        let holds = |question| matches!(self.ask(question, plan.meaning, program), Answer::Holds);
        match doubt {
            Some(reason) => Comparison::Unknown(reason),
            None if plan.no_stronger.iter().all(holds) => Comparison::Same,
            None => Comparison::Stronger,
        }
    }

    fn ask<'p>(&self, question: &Question, meaning: Digest, program: &impl Fn() -> &'p Program) -> Answer {
        let answers = || self.answers.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = Digest::of(&(&question.lemma, meaning, self.options));
        if let Some(known) = answers().get(&key) {
            return known.clone();
        }
        let context = Context::new(program(), self.options, self.solvers, self.cancel);
        let climb = || ladder::climb(&context, &question.lemma, &[]);
        let Some(verdict) = (!self.cancel.is_cancelled()).then(climb).flatten() else {
            return Answer::Undecided("the comparison was cancelled".into());
        };
        let mut goals = verdict.goals.iter().filter(|goal| !question.is_premise(goal.obligation.site));
        let refutation = goals.clone().find_map(|goal| match &goal.outcome {
            Outcome::Refuted(found) => Some(Answer::Fails(found.inputs().to_vec(), goal.obligation.site)),
            Outcome::Proved(_) | Outcome::Open(_) | Outcome::Unknown => None,
        });
        let is_proved = |goal: &GoalVerdict| matches!(goal.outcome, Outcome::Proved(_));
        let answer = match (refutation, verdict.disturbed.clone()) {
            (Some(refutation), _) => refutation,
            (None, Some(cause)) => return Answer::Undecided(cause),
            (None, None) if verdict.goals.iter().all(is_proved) => Answer::Holds,
            // The proof may have used that a premise is well defined. A `req` always is, but an `ens` need not be.
            (None, None) if goals.all(is_proved) => {
                let for_callers = || ladder::attempt(&context, &question.for_callers(), Patience::Full);
                match (question.half == Half::Promises).then(for_callers) {
                    None | Some(Attempt::Proved) => Answer::Holds,
                    Some(Attempt::Unproved(_)) => Answer::Undecided(
                        "it promises all that it did only where its `ens` is well defined, and callers are not told that it is"
                            .into(),
                    ),
                    Some(Attempt::Disturbed) => return Answer::Undecided("the solver gave no answer".into()),
                }
            }
            (None, None) => Answer::Undecided(match question.half {
                Half::Accepts => {
                    "there is no proof that it accepts all that it did, and no input shows otherwise".into()
                }
                Half::Promises => {
                    "there is no proof that it promises all that it did, and no input shows otherwise".into()
                }
            }),
        };
        answers().insert(key, answer.clone());
        answer
    }

    fn witness(&self, question: &Question, values: &[Value], site: Site) -> Witness {
        let shown = |(local, value): (&crate::ir::LocalInfo, &Value)| {
            (local.name.map_or("result".into(), |name| name.to_string()), literal(self.versions.now, value, &local.ty))
        };
        let each = || question.lemma.locals.iter().zip(values);
        let outputs = each().skip(question.inputs).filter(|(local, _)| !local.ty.is_unit());
        Witness {
            inputs: each().take(question.inputs).map(shown).collect(),
            outputs: (question.half == Half::Promises).then(|| outputs.map(shown).collect()),
            clause: question.clause_at(site),
        }
    }
}
