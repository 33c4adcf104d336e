//! The search for real inputs that break a function. Its effort is counted in fuel, so what it finds never
//! depends on the machine or its load.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Generator;
use super::shrink::{Trial, rank, shrink};
use crate::eval::{Counterexample, Inconclusive, Outcome, Run, Runner, Settings, Value, hints};
use crate::ir::{Ending, ExprKind, Function, Obligation, Program, Site};

pub struct Search<'a> {
    runner: Runner<'a>,
    generator: Generator<'a>,
    has_annotations: bool,
    /// The simplest so far for each obligation, with the fuel that its run took.
    found: IndexMap<Obligation, (Counterexample, u64), FxBuildHasher>,
    accepted: Vec<Vec<Value>>,
    /// The inputs whose outcome is settled.
    settled: FxHashSet<Vec<Value>>,
    ran_callees: bool,
    consulted_oracle: bool,
    fuel_used: u64,
}

struct Effort {
    inputs: u64,
    largest: u64,
    total_fuel: u64,
    run_fuel: u64,
    /// A domain this small is tried whole.
    whole_domain: usize,
}

const QUICK: Effort = Effort { inputs: 200, largest: 6, total_fuel: 40_000, run_fuel: 2500, whole_domain: 64 };
const THOROUGH: Effort =
    Effort { inputs: 6000, largest: 24, total_fuel: 2_000_000, run_fuel: 12_000, whole_domain: 1 << 16 };
const GIVEN_INPUT_FUEL: u64 = 2_000_000;
/// Now and then a run gets an eighth of the total, for functions that are slow on every input.
const LONG_RUN_EVERY: u64 = 500;
const RUN_OVERHEAD: u64 = 15;
const SHRINK_FUEL: u64 = 3_000_000;
/// What a trial in shrinking is charged besides its run, and besides the size of what is tried.
const TRIAL_OVERHEAD: u64 = 60;
const MAX_ACCEPTED: usize = 256;

impl<'a> Search<'a> {
    pub fn new(
        program: &'a Program,
        function: &'a Function,
        trap_overflow: bool,
        cancel: &'a dyn Fn() -> bool,
    ) -> Self {
        let settings = Settings { fuel: 0, annotations: true, trap_overflow };
        Search {
            runner: super::runner(program, function, settings, cancel),
            generator: Generator::new(program, function, cancel),
            has_annotations: has_annotations(function),
            found: IndexMap::default(),
            accepted: Vec::new(),
            settled: FxHashSet::default(),
            ran_callees: false,
            consulted_oracle: false,
            fuel_used: 0,
        }
    }

    /// Tries a guess, which may be invalid or ill-shaped. `choices` are hints for the oracle, by call site.
    pub fn try_input(&mut self, inputs: Vec<Value>, choices: &[(Site, Value)]) {
        self.attempt(inputs, choices, 0, GIVEN_INPUT_FUEL);
    }

    /// A few hundred small and boundary inputs: cheap enough for every save.
    pub fn quick(&mut self) {
        self.explore(&QUICK);
    }

    /// Thousands of inputs, with longer sequences.
    pub fn thorough(&mut self) {
        self.explore(&THOROUGH);
    }

    pub fn found_any(&self) -> bool {
        !self.found.is_empty()
    }

    /// Not yet shrunk.
    pub fn found(&self) -> impl Iterator<Item = &Counterexample> {
        self.found.values().map(|(found, _)| found)
    }

    /// The obligations that some input has broken so far.
    pub fn broken(&self) -> Vec<Obligation> {
        self.found.keys().copied().collect()
    }

    /// Some inputs that met the `req` and returned.
    pub fn accepted(&self) -> &[Vec<Value>] {
        &self.accepted
    }

    /// Whether any run depended on a callee's body.
    pub fn ran_callees(&self) -> bool {
        self.ran_callees
    }

    /// One shrunk counterexample for each obligation that was broken, in order of site.
    pub fn finish(mut self) -> Vec<Counterexample> {
        self.found.sort_by(|a, _, b, _| a.site.cmp(&b.site));
        self.found.into_values().map(|(found, cost)| shrunk(found, &mut self.runner, cost)).collect()
    }

    fn spent(&self) -> u64 {
        self.fuel_used + self.generator.fuel_used()
    }

    fn explore(&mut self, effort: &Effort) {
        if self.runner.function.code().is_none() {
            return;
        }
        let limit = self.spent() + effort.total_fuel;
        let goes_on = |search: &Self| search.spent() < limit && !(search.runner.cancel)();
        let domain = self.generator.all(effort.whole_domain);
        let is_tiny = domain.as_ref().is_some_and(|domain| domain.len() as u64 <= effort.inputs);
        if let Some(domain) = domain.as_ref().filter(|_| is_tiny) {
            let fuel = effort.run_fuel.max(effort.total_fuel / domain.len().max(2) as u64);
            self.sweep(domain, fuel, &goes_on);
            if !self.consulted_oracle {
                return;
            }
        }
        for turn in 0..effort.inputs {
            if !goes_on(self) {
                return;
            }
            // Sizes grow at first and then cycle, so that running out of fuel early still sees them all.
            let size = (1 + turn / 4 % effort.largest) as usize;
            let inputs = match self.accepted.len() {
                known if known > 0 && turn % 3 == 2 => {
                    self.generator.vary(&self.accepted[turn as usize / 3 % known], size)
                }
                _ => self.generator.fresh(size),
            };
            let is_long = turn % LONG_RUN_EVERY == 0;
            self.attempt(inputs, &[], turn, effort.run_fuel.max(if is_long { effort.total_fuel / 8 } else { 0 }));
        }
        if let Some(domain) = domain.filter(|_| !is_tiny) {
            self.sweep(&domain, effort.run_fuel, &goes_on);
        }
    }

    fn sweep(&mut self, domain: &[Vec<Value>], fuel: u64, goes_on: &dyn Fn(&Self) -> bool) {
        for inputs in domain {
            if goes_on(self) {
                self.attempt(inputs.clone(), &[], 0, fuel);
            }
        }
    }

    fn attempt(&mut self, inputs: Vec<Value>, choices: &[(Site, Value)], seed: u64, fuel: u64) {
        if self.settled.contains(&inputs) {
            return;
        }
        let run = self.run(&inputs, choices, seed, fuel, true);
        let (is_settled, replay) = (run.choices.is_empty(), hints(&run.choices));
        match &run.outcome {
            Outcome::Returned(_) if self.accepted.len() < MAX_ACCEPTED => self.accepted.push(inputs.clone()),
            Outcome::Returned(_) | Outcome::Invalid(_) | Outcome::Rejected(_) => {}
            Outcome::Inconclusive(Inconclusive::Fuel | Inconclusive::NoChoice(_)) => return,
            Outcome::Fault(_) | Outcome::Inconclusive(_) => {
                self.record(&inputs, run, fuel);
                // A broken annotation hides what else the same input breaks.
                if self.has_annotations {
                    let bare = self.run(&inputs, &[&replay[..], choices].concat(), seed, fuel, false);
                    self.record(&inputs, bare, fuel);
                }
            }
        }
        if is_settled {
            self.settled.insert(inputs);
        }
    }

    fn run(&mut self, inputs: &[Value], choices: &[(Site, Value)], seed: u64, fuel: u64, annotations: bool) -> Run {
        self.runner.settings = Settings { fuel, annotations, ..self.runner.settings };
        let run = self.runner.run_seeded(inputs, choices, seed);
        self.fuel_used += RUN_OVERHEAD + run.fuel_used;
        self.ran_callees |= run.ran_callees;
        self.consulted_oracle |= !run.choices.is_empty();
        run
    }

    fn record(&mut self, inputs: &[Value], run: Run, fuel: u64) {
        // The call that broke has an input of its own, and the oracle's last choices were made in it.
        if let Outcome::Fault(fault) = &run.outcome
            && let Some(inner) = &fault.recursive_call
        {
            let latest = hints(&run.choices[run.choices.len().saturating_sub(1)..]);
            let run = self.run(inner, &latest, 0, fuel, self.runner.settings.annotations);
            return self.keep(inner, run);
        }
        self.keep(inputs, run);
    }

    fn keep(&mut self, inputs: &[Value], run: Run) {
        let cost = run.fuel_used;
        // Of a machine's runs, the one with fewer steps is the simpler, whatever their arguments.
        let is_machine = self.runner.function.kind == crate::ir::FunctionKind::Machine;
        let steps = |found: &Counterexample| if is_machine { found.inputs()[1].parts().len() } else { 0 };
        let is_better = |found: &Counterexample, known: &Counterexample| {
            steps(found) < steps(known) || steps(found) == steps(known) && is_simpler(found, known)
        };
        if let Some(found) = Counterexample::of(&self.runner, inputs, run)
            && self.found.get(&found.obligation()).is_none_or(|(known, _)| is_better(&found, known))
        {
            self.found.insert(found.obligation(), (found, cost));
        }
    }
}

fn has_annotations(function: &Function) -> bool {
    function.measure.is_some()
        || function.code_nodes().any(|expr| match &expr.kind {
            ExprKind::Assert { .. } | ExprKind::Ghost(_) => true,
            ExprKind::Loop(looped) => !looped.invariants.is_empty() || matches!(looped.ending, Ending::Measure(_)),
            _ => false,
        })
}

/// The inputs and the choices, as one tuple.
fn as_value(found: &Counterexample) -> Value {
    Value::data(0, found.inputs().iter().chain(found.choices().iter().map(|choice| &choice.value)).cloned().collect())
}

fn is_simpler(found: &Counterexample, other: &Counterexample) -> bool {
    rank(&as_value(found)) < rank(&as_value(other))
}

/// `cost` is the fuel that its own run took.
fn shrunk(mut best: Counterexample, runner: &mut Runner, cost: u64) -> Counterexample {
    runner.settings.annotations = best.runs_annotations();
    runner.settings.fuel = 2 * cost + 2000;
    let mut left = SHRINK_FUEL + 4 * cost;
    shrink(as_value(&best), &mut |candidate| {
        if left == 0 || (runner.cancel)() {
            return Trial::Stop;
        }
        let Some((inputs, chosen)) = candidate.parts().split_at_checked(best.inputs().len()) else {
            return Trial::Lost;
        };
        let hints: Vec<_> = best.choices().iter().map(|choice| choice.site).zip(chosen.iter().cloned()).collect();
        let run = runner.run(inputs, &hints);
        left = left.saturating_sub(run.fuel_used + TRIAL_OVERHEAD + candidate.descendants().count() as u64);
        match Counterexample::of(runner, inputs, run) {
            Some(found) if found.obligation() == best.obligation() && is_simpler(&found, &best) => {
                best = found;
                Trial::Kept(as_value(&best))
            }
            _ => Trial::Lost,
        }
    });
    best
}
