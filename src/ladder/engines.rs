//! Puts goals to the two engines, the fast one first, and keeps account of what that cost.

use std::time::{Duration, Instant};

use super::model::{self, Model};
use super::{Context, Cost, EngineChoice};
use crate::ir::{Function, View};
use crate::prove::{Answer, Effort, Engine, Fallback, Request, fast};
use crate::vc::term::{Term, Terms};
use crate::vc::{self, Case, Goal, Goals, Knowledge, Scope, Setting};

/// How hard to try a goal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Push {
    /// It is a guess, and likely false.
    Sift,
    /// Briefly, but where the fast engine finds a state that the facts allow, that settles it: more facts may come.
    First,
    /// With up to this many of Z3's steps.
    Steps(u64),
}

#[derive(Clone)]
pub enum Status {
    Proved(Engine),
    /// The engines finished without a proof of the case at this index.
    Unproved(usize, Model),
    /// Z3 ran out, or broke down.
    Spent,
}

#[derive(Clone)]
pub struct Finding {
    pub status: Status,
    pub fallback: Option<Fallback>,
    pub effort: u64,
    pub time: Duration,
}

impl Finding {
    pub fn is_proved(&self) -> bool {
        matches!(self.status, Status::Proved(_))
    }
}

pub struct Engines<'a> {
    pub context: &'a Context<'a>,
    pub cost: Cost,
    /// Why something that was asked got no real answer.
    pub disturbed: Option<String>,
    /// Something was inferred from a callee's body.
    pub has_read_callees: bool,
    /// How many more of Z3's steps may go on queries that prove nothing. With none, only the fast engine is asked.
    allowance: u64,
    /// How many have gone that way.
    pub wasted: u64,
}

/// What starting on a query costs Z3, in its steps. It does not count that itself.
const QUERY_STEPS: u64 = 25_000;

impl<'a> Engines<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Engines {
            context,
            cost: Cost::default(),
            disturbed: None,
            has_read_callees: false,
            allowance: u64::MAX,
            wasted: 0,
        }
    }

    /// Starts a stage of an item's climb, which may waste this many steps. Gives what the stage before had left.
    pub fn allow(&mut self, steps: u64) -> u64 {
        std::mem::replace(&mut self.allowance, steps)
    }

    /// Does `work` as a stage of its own, with a quarter of the budget.
    pub fn stage<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.allow(self.context.options.stage_steps());
        let result = work(self);
        self.allow(outer);
        result
    }

    pub fn brief(&self) -> Push {
        Push::Steps(self.context.options.brief_steps())
    }

    pub fn setting<'s>(&self, view: &'s View<'s>, knowledge: &'s Knowledge) -> Setting<'s> {
        Setting { view, knowledge, trap_overflow: self.context.options.trap_overflow }
    }

    /// None only when unrolling makes them too large.
    pub fn goals(&mut self, function: &Function, knowledge: &Knowledge, scope: Scope) -> Option<Goals> {
        let program = self.context.program;
        let unrolls = matches!(scope, Scope::UpTo(_)) && program.cycle(function.name).len() > 1;
        self.has_read_callees |= unrolls;
        let view = if unrolls { View::unrolling(program, function) } else { View::of(program, function) };
        self.goals_in(&view, knowledge, scope)
    }

    pub fn goals_in(&mut self, view: &View, knowledge: &Knowledge, scope: Scope) -> Option<Goals> {
        let started = Instant::now();
        let goals = vc::goals(&self.setting(view, knowledge), scope);
        self.cost.goals += started.elapsed();
        goals
    }

    pub fn all_goals(&mut self, function: &Function, knowledge: &Knowledge) -> Goals {
        self.goals(function, knowledge, Scope::Everything).expect("nothing is unrolled")
    }

    pub fn proves(&mut self, terms: &Terms, goal: &Goal, push: Push) -> bool {
        self.settle(terms, &goal.cases, push).is_proved()
    }

    /// A case that the engines finish without proving outweighs one on which Z3 runs out.
    pub fn settle(&mut self, terms: &Terms, cases: &[Case], push: Push) -> Finding {
        let started = Instant::now();
        let first = if self.context.options.engine == EngineChoice::Z3 { Engine::Z3 } else { Engine::Fast };
        let mut finding = Finding { status: Status::Proved(first), fallback: None, effort: 0, time: Duration::ZERO };
        for (index, case) in cases.iter().enumerate() {
            match self.settle_case(terms, case, push, &mut finding) {
                Status::Proved(Engine::Z3) if finding.is_proved() => finding.status = Status::Proved(Engine::Z3),
                Status::Proved(_) => {}
                Status::Unproved(_, model) => finding.status = Status::Unproved(index, model),
                Status::Spent => finding.status = Status::Spent,
            }
            if !finding.is_proved() && (push != self.brief() || matches!(finding.status, Status::Unproved(..))) {
                break;
            }
        }
        finding.time = started.elapsed();
        finding
    }

    /// The engine that proves one of the case's small forms, if any does.
    fn settle_alone(&mut self, terms: &Terms, case: &Case, push: Push, finding: &mut Finding) -> Option<Engine> {
        let holds =
            |range: &Term| fast::prove(vc::term::Query { claim: *range, ..case.query(terms) }, Effort::Full).is_ok();
        let ranges: Vec<Term> = case.isolated.first()?.ranges.iter().map(|(range, _)| *range).filter(holds).collect();
        case.isolated.iter().find_map(|alone| {
            let proved = alone.ranges.iter().filter(|(range, _)| ranges.contains(range)).map(|(_, fact)| *fact);
            let small = Case::new(proved.chain(alone.hypotheses.iter().copied()).collect(), alone.claim);
            if let Status::Proved(engine) = self.settle_case(terms, &small, push, finding) {
                Some(engine)
            } else {
                None
            }
        })
    }

    fn settle_case(&mut self, terms: &Terms, case: &Case, push: Push, finding: &mut Finding) -> Status {
        if let Some(engine) = self.settle_alone(terms, case, push, finding) {
            return Status::Proved(engine);
        }
        let options = self.context.options;
        if self.context.cancel.is_cancelled() {
            self.disturbed = Some("the run was cancelled".into());
            return Status::Spent;
        }
        if options.engine != EngineChoice::Z3 {
            let started = Instant::now();
            let effort = match push {
                Push::Sift => Effort::Glance,
                Push::Steps(steps) if steps > options.brief_steps() && self.allowance > 0 => Effort::Thorough,
                Push::First | Push::Steps(_) => Effort::Full,
            };
            let answer = fast::prove(case.query(terms), effort);
            self.cost.fast += started.elapsed();
            let Err(reason) = answer else { return Status::Proved(Engine::Fast) };
            finding.fallback.get_or_insert(reason);
            let may_pass_on = options.engine == EngineChoice::Auto
                && options.fallback_on.as_ref().is_none_or(|reasons| reasons.contains(&reason));
            let is_hopeless = match push {
                Push::Sift => reason == Fallback::Unproved,
                Push::First => reason == Fallback::Unproved && terms.floats.is_empty(),
                Push::Steps(_) => false,
            };
            if !may_pass_on || is_hopeless {
                return Status::Unproved(0, Model::default());
            }
        }
        let (status, effort) = self.ask_solver(terms, case, push);
        finding.effort += effort;
        status
    }

    pub fn ask_solver(&mut self, terms: &Terms, case: &Case, push: Push) -> (Status, u64) {
        if self.allowance == 0 && self.context.options.engine != EngineChoice::Z3 {
            return (Status::Spent, 0);
        }
        let (rlimit, observed) = match push {
            Push::Sift => (self.context.options.brief_steps().div_ceil(4), &[][..]),
            Push::First => (self.context.options.brief_steps(), &case.observed[..]),
            Push::Steps(steps) => (steps, &case.observed[..]),
        };
        let observe: Vec<Term> = observed.iter().map(|observed| observed.term).collect();
        let started = Instant::now();
        let reply =
            self.context.solvers.solve(case.query(terms), &Request { rlimit, observe: &observe }, self.context.cancel);
        self.cost.solver += started.elapsed();
        self.cost.solver_queries += 1;
        if reply.answer != Answer::Proved {
            self.allowance = self.allowance.saturating_sub(reply.effort + QUERY_STEPS);
            self.wasted += reply.effort + QUERY_STEPS;
        }
        let status = match reply.answer {
            Answer::Proved => Status::Proved(Engine::Z3),
            Answer::Unproved(values) => Status::Unproved(0, model::read(self.context.program, observed, values)),
            Answer::Spent | Answer::Solved(_) => Status::Spent,
            Answer::Failed(reason) => {
                self.disturbed.get_or_insert(reason);
                Status::Spent
            }
            Answer::Cancelled => {
                self.disturbed = Some("the run was cancelled".into());
                Status::Spent
            }
        };
        (status, reply.effort)
    }
}
