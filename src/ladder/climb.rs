//! The rungs, in the order that gives the first useful answer soonest.

use std::time::{Duration, Instant};

use super::engines::{Engines, Finding, Push, Status};
use super::model::{self, Model};
use super::proof::Proof;
use super::{Context, EngineChoice, GoalVerdict, Outcome, Standing, Verdict};
use crate::eval::{Counterexample, Value};
use crate::ir::{Expr, ExprKind, Function, FunctionKind, GoalKind, Machine, Obligation, Program, Type};
use crate::search::{Explorer, Search};
use crate::vc::{self, Scope};

/// The longest collection and the largest integer to ask a model for, in turn.
const SMALL_MODELS: [(u32, Option<u32>); 3] = [(3, Some(9)), (8, None), (300, None)];

/// Where a real input is sought by unrolling.
const SEARCH_BOUNDS: [u32; 2] = [2, 5];

/// The unrolled search stops after this many of Z3's brief budgets.
const SEARCH_BUDGETS: u64 = 4;

const EXPLORING_FUEL: u64 = 2_000_000;

/// The solver is asked for a machine's runs of up to this many steps.
const SHORTENED_RUNS: u32 = 5;

struct Climb<'a, 'f> {
    engines: Engines<'a>,
    search: Search<'f>,
    function: &'f Function,
}

/// None if it was cancelled. `earlier_inputs` are tried first.
pub fn climb(context: &Context, function: &Function, earlier_inputs: &[Vec<Value>]) -> Option<Verdict> {
    let mut verdict = rungs(context, function, earlier_inputs)?;
    if let Some(machine) = Machine::of(context.program, function) {
        verdict.ran_callees = true;
        if verdict.standing() == Standing::Proved {
            let (survey, disturbed) = super::survey::survey(context, &machine)?;
            (verdict.survey, verdict.disturbed) = (Some(survey), verdict.disturbed.or(disturbed));
        }
    }
    (!context.cancel.is_cancelled()).then_some(verdict)
}

pub(super) fn rungs(context: &Context, function: &Function, earlier_inputs: &[Vec<Value>]) -> Option<Verdict> {
    let is_cancelled = || context.cancel.is_cancelled();
    let search = Search::new(context.program, function, context.options.trap_overflow, &is_cancelled);
    let mut climb = Climb { engines: Engines::new(context), search, function };
    // A run needs some `impl`, whose false law would not be this function's fault.
    if !function.has_trait_bounds() {
        climb.run(|search| {
            earlier_inputs.iter().for_each(|inputs| search.try_input(inputs.clone(), &[]));
            search.quick();
        });
    }

    let mut proof = Proof::new(&mut climb.engines, function, climb.search.broken());
    let mut bound = None;
    if let Some(machine) =
        Machine::of(context.program, function).filter(|_| climb.search.found_any() || !proof.is_complete())
    {
        climb.seek_shortest_runs(&machine, &proof);
    }
    if !proof.is_complete() {
        let outer = climb.engines.allow(context.options.stage_steps());
        climb.seek_input(&mut proof);
        climb.engines.allow(outer);
    }
    if !proof.unending.is_empty() {
        climb.run(Search::thorough);
    }
    if !proof.is_complete() && climb.search.broken().into_iter().all(|goal| function.need_not_prove(goal)) {
        proof.spend_budget(&mut climb.engines);
        climb.try_models(&proof);
        bound = climb.prove_up_to_bound(&mut proof);
    }
    let verdict = climb.finish(proof, bound);
    (!is_cancelled()).then_some(verdict)
}

impl<'f> Climb<'_, 'f> {
    fn run(&mut self, runs: impl FnOnce(&mut Search<'f>)) {
        if self.function.code().is_some() {
            let started = Instant::now();
            runs(&mut self.search);
            self.engines.cost.runs += started.elapsed();
        }
    }

    fn try_model(&mut self, model: &Model) {
        self.run(|search| search.try_input(model.inputs(), &model.call_results()));
    }

    fn try_models(&mut self, proof: &Proof) {
        for finding in proof.findings.values() {
            if let Status::Unproved(_, model) = &finding.status {
                self.try_model(model);
            }
        }
    }

    fn seek_input(&mut self, proof: &mut Proof) {
        self.try_models(proof);
        if self.engines.context.options.engine != EngineChoice::Fast {
            self.narrow_models(proof);
        }
        if !self.search.found_any() {
            self.run(Search::thorough);
        }
        for bound in SEARCH_BOUNDS {
            if !self.search.found_any() && self.has_something_to_bound() {
                self.seek_unrolled(proof, bound);
            }
        }
    }

    /// Breadth first; and where that could not try every argument, the solver looks for a shorter run.
    fn seek_shortest_runs(&mut self, machine: &Machine, proof: &Proof) {
        let (context, broken) = (self.engines.context, self.search.broken());
        let is_suspect = |site| {
            broken.iter().any(|goal| goal.site == site)
                || proof.findings.iter().any(|(goal, finding)| goal.site == site && !finding.is_proved())
        };
        let suspects: Vec<usize> = (0..machine.moves.len()).filter(|&at| is_suspect(machine.moves[at].site)).collect();
        let is_cancelled = || context.cancel.is_cancelled();
        let explorer = Explorer::new(machine, context.options.trap_overflow, &is_cancelled);
        let graph =
            explorer.explore(&[], EXPLORING_FUEL, &mut |graph| suspects.iter().all(|at| graph.broken.contains_key(at)));
        self.run(|search| graph.broken.values().for_each(|run| search.try_input(machine.inputs(run), &[])));

        let has_arguments = machine.moves.iter().any(|each| each.callee.params.len() > usize::from(!each.is_init));
        for bound in (0..=SHORTENED_RUNS).filter(|_| has_arguments) {
            let is_longer = |found: &&Counterexample| found.inputs()[1].parts().len() > bound as usize;
            let longer: Vec<Obligation> =
                self.search.found().filter(is_longer).map(Counterexample::obligation).collect();
            let goals =
                (!longer.is_empty()).then(|| self.engines.goals(self.function, &proof.knowledge, Scope::UpTo(bound)));
            let Some(goals) = goals.flatten() else { return };
            for goal in goals.goals.iter().filter(|goal| longer.contains(&goal.obligation)) {
                if let Status::Unproved(_, model) =
                    self.engines.settle(&goals.terms, &goal.cases, self.engines.brief()).status
                {
                    self.try_model(&model);
                }
            }
        }
    }

    /// Asks again for small states: they are likelier to be real, and easier to read where they are not.
    fn narrow_models(&mut self, proof: &mut Proof) {
        for goal in &proof.goals.goals {
            let Some(Finding { status: Status::Unproved(case, shown), .. }) = proof.findings.get_mut(&goal.obligation)
            else {
                continue;
            };
            for (longest, largest) in SMALL_MODELS {
                if shown.0.is_empty() || self.search.broken().contains(&goal.obligation) {
                    break;
                }
                let narrow = model::narrowed(&mut proof.goals.terms, &goal.cases[*case], longest, largest);
                if let (Status::Unproved(_, small), _) =
                    self.engines.ask_solver(&proof.goals.terms, &narrow, self.engines.brief())
                {
                    self.try_model(&small);
                    *shown = small;
                    break;
                }
            }
        }
    }

    fn has_something_to_bound(&self) -> bool {
        let (function, program) = (self.function, self.engines.context.program);
        let is_scalar = |ty: &Type| ty.is_integer() || matches!(ty, Type::Bool | Type::Float);
        matches!(function.kind, FunctionKind::Code | FunctionKind::Machine)
            && function.code().is_some()
            && (function.loops().next().is_some()
                || !program.cycle(function.name).is_empty()
                || !function.params.iter().all(|param| is_scalar(&function.local(param.local).ty)))
    }

    /// Unrolled, a model is a whole run from the inputs, not just a state that the invariants allow.
    fn seek_unrolled(&mut self, proof: &Proof, bound: u32) {
        let Some(goals) = self.engines.goals(self.function, &proof.knowledge, Scope::UpTo(bound)) else { return };
        let mut allowance = SEARCH_BUDGETS * self.engines.context.options.brief_steps();
        for goal in goals.goals.iter().filter(|goal| is_unsettled(proof, goal.obligation)) {
            for case in &goal.cases {
                let finding = self.engines.settle(&goals.terms, std::slice::from_ref(case), self.engines.brief());
                if let Status::Unproved(_, model) = &finding.status {
                    self.try_model(model);
                }
                allowance = allowance.saturating_sub(finding.effort);
                if allowance == 0 || self.search.found_any() {
                    return;
                }
            }
        }
    }

    /// L2. A goal that the solver finishes without proving even here has not merely run out: it becomes open.
    fn prove_up_to_bound(&mut self, proof: &mut Proof) -> Option<u32> {
        let ran_out = |(obligation, finding): (&Obligation, &Finding)| match finding.status {
            Status::Proved(_) => true,
            Status::Spent => may_degrade(self.function, *obligation),
            Status::Unproved(..) => false,
        };
        if proof.is_complete()
            || self.search.found_any()
            || !proof.findings.iter().all(ran_out)
            || !self.has_something_to_bound()
        {
            return None;
        }
        let options = self.engines.context.options;
        let goals = self.engines.goals(self.function, &proof.knowledge, Scope::UpTo(options.bound))?;
        let mut allowance = options.full_steps().min(options.stage_steps());
        for goal in &goals.goals {
            for case in if is_unsettled(proof, goal.obligation) { &goal.cases[..] } else { &[] } {
                let finding =
                    self.engines.settle(&goals.terms, std::slice::from_ref(case), Push::Steps(allowance.max(1)));
                allowance = allowance.saturating_sub(finding.effort);
                match finding.status {
                    Status::Proved(_) => {}
                    Status::Spent => return None,
                    Status::Unproved(_, model) => {
                        self.try_model(&model);
                        proof.findings[&goal.obligation].status = Status::Unproved(0, model);
                        return None;
                    }
                }
            }
        }
        // A bound that no run fits in says nothing.
        let returns = self.engines.settle(&goals.terms, &goals.exits, self.engines.brief());
        matches!(returns.status, Status::Unproved(..)).then_some(options.bound)
    }

    fn finish(self, proof: Proof, bound: Option<u32>) -> Verdict {
        let Climb { mut engines, search, function } = self;
        let (started, ran_callees) = (Instant::now(), search.ran_callees());
        let (endless, counterexamples): (Vec<_>, Vec<_>) =
            search.finish().into_iter().partition(|found| function.need_not_prove(found.obligation()));
        engines.cost.runs += started.elapsed();

        let goals =
            vc::addressed(function, outcomes(engines.context.program, function, &proof, bound, counterexamples));
        let goals = goals.into_iter().map(|(address, obligation, outcome)| {
            let finding = proof.findings.get(&obligation);
            let (effort, time) = finding.map_or((0, Duration::ZERO), |finding| (finding.effort, finding.time));
            GoalVerdict {
                obligation,
                address,
                outcome,
                fallback: finding.and_then(|finding| finding.fallback),
                effort,
                time,
            }
        });
        let mut verdict = Verdict::new(goals.collect(), proof.inferred.clone(), bound, engines.disturbed);
        verdict.ran_callees = engines.has_read_callees || (ran_callees && verdict.standing() != Standing::Proved);
        let endless = endless.into_iter().map(|found| (found.obligation().site, Some(found.into())));
        verdict.endless = endless.chain(proof.unending.iter().map(|goal| (goal.site, None))).next();
        verdict.ran_callees |= ran_callees && verdict.endless.is_some();
        verdict.cost = engines.cost;
        verdict
    }
}

fn is_unsettled(proof: &Proof, obligation: Obligation) -> bool {
    proof.findings.get(&obligation).is_some_and(|finding| !finding.is_proved())
}

/// What no check at run time can catch is proved or open.
fn may_degrade(function: &Function, obligation: Obligation) -> bool {
    matches!(function.kind, FunctionKind::Code | FunctionKind::Mathematical)
        && function.code().is_some()
        && !matches!(obligation.kind, GoalKind::EffectState | GoalKind::Termination | GoalKind::Subsumption)
}

/// A check at run time would try only some values of a quantifier in the goal.
fn is_only_sampled(program: &Program, function: &Function, goal: Obligation) -> bool {
    let claims: Vec<&Expr> = match goal.kind {
        GoalKind::TypeInvariant { invariant } => program.function(invariant).expressions().collect(),
        GoalKind::Precondition { callee, clause } => vec![&program.function(callee).requires[usize::from(clause)].expr],
        GoalKind::Overflow | GoalKind::Division | GoalKind::Shift | GoalKind::Bounds => Vec::new(),
        _ => {
            let inner = function.expressions().flat_map(Expr::descendants).flat_map(|node| match &node.kind {
                ExprKind::Loop(looped) => &looped.invariants[..],
                ExprKind::Assert { clauses, .. } => clauses,
                _ => &[],
            });
            let clauses = function.ensures.iter().chain(inner).filter(|clause| clause.site == goal.site);
            clauses.map(|clause| &clause.expr).chain(function.find(goal.site)).collect()
        }
    };
    claims.into_iter().any(|claim| program.is_only_sampled(claim))
}

/// A real input outweighs anything that a solver said of the same goal.
fn outcomes(
    program: &Program,
    function: &Function,
    proof: &Proof,
    bound: Option<u32>,
    counterexamples: Vec<Counterexample>,
) -> Vec<(Obligation, Outcome)> {
    let degrades = |goal| may_degrade(function, goal) && (bound.is_some() || !is_only_sampled(program, function, goal));
    let mut outcomes = indexmap::IndexMap::new();
    for (obligation, finding) in &proof.findings {
        let outcome = match &finding.status {
            Status::Proved(engine) => Outcome::Proved(*engine),
            Status::Unproved(_, model) => Outcome::Open(model.0.clone()),
            Status::Spent if degrades(*obligation) => Outcome::Unknown,
            Status::Spent => Outcome::Open(Vec::new()),
        };
        outcomes.insert(*obligation, outcome);
    }
    // Taken from the tree, so that they count even where no run can reach them.
    for node in function.expressions().flat_map(Expr::descendants) {
        let kind = match node.kind {
            ExprKind::Hole { .. } => GoalKind::Hole,
            ExprKind::Assume(_) => GoalKind::Assumption,
            _ => continue,
        };
        outcomes.insert(Obligation { kind, site: node.site }, Outcome::Open(Vec::new()));
    }
    outcomes.extend(counterexamples.into_iter().map(|found| (found.obligation(), Outcome::Refuted(found.into()))));
    outcomes.into_iter().collect()
}
