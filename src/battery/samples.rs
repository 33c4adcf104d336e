//! Inputs that the function accepts, with what it gives for them. Every mutant and probe is run on the same ones.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::eval::{Inconclusive, Outcome, Performed, Runner, Settings, Value, hints};
use crate::ir::{Function, Name, Program, Site};
use crate::search::{self, Generator};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Sample {
    pub inputs: Vec<Value>,
    /// What the oracle chose, so that a mutant sees the same world.
    pub hints: Vec<(Site, Value)>,
    /// The result, then each `&mut` parameter.
    pub outputs: Vec<Value>,
    pub performed: Vec<Performed>,
    pub fuel_used: u64,
}

pub(super) struct Samples<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub cancel: &'a dyn Fn() -> bool,
    pub runner: Runner<'a>,
    pub list: Vec<Sample>,
    /// Some run got past the `req`, whether or not it returned.
    pub met_requires: bool,
    /// The callees for which the oracle found no result.
    pub unanswered: IndexSet<Name, FxBuildHasher>,
    pub ran_callees: bool,
    generator: Generator<'a>,
    seen: FxHashSet<Sample>,
    tries: u64,
    fuel_used: u64,
    is_extended: bool,
}

struct Effort {
    tries: u64,
    largest: u64,
    total_fuel: u64,
}

const FIRST: Effort = Effort { tries: 64, largest: 6, total_fuel: 40_000 };
const MORE: Effort = Effort { tries: 500, largest: 12, total_fuel: 300_000 };
const RUN_FUEL: u64 = 4000;
/// For a prover's guess, and for a function that is slow on every input.
const LONG_RUN_FUEL: u64 = 400_000;
const LONG_RUNS: usize = 4;

impl<'a> Samples<'a> {
    pub fn new(
        program: &'a Program,
        function: &'a Function,
        trap_overflow: bool,
        cancel: &'a dyn Fn() -> bool,
    ) -> Self {
        let settings = Settings { fuel: RUN_FUEL, annotations: false, trap_overflow };
        let mut samples = Samples {
            program,
            function,
            cancel,
            runner: search::runner(program, function, settings, cancel),
            list: Vec::new(),
            met_requires: false,
            unanswered: IndexSet::default(),
            ran_callees: false,
            generator: Generator::new(program, function, cancel),
            seen: FxHashSet::default(),
            tries: 0,
            fuel_used: 0,
            is_extended: false,
        };
        samples.generate(&FIRST);
        if samples.list.is_empty() {
            for size in 0..LONG_RUNS {
                let inputs = samples.generator.fresh(size);
                samples.add_guess(inputs);
            }
        }
        if samples.list.is_empty() {
            samples.extend();
        }
        samples
    }

    /// Adds many more, once; they are only needed when a mutant outlives the first.
    pub fn extend(&mut self) {
        if !std::mem::replace(&mut self.is_extended, true) {
            self.generate(&MORE);
        }
    }

    fn generate(&mut self, effort: &Effort) {
        let spent = |samples: &Self| samples.fuel_used + samples.generator.fuel_used();
        let limit = spent(self) + effort.total_fuel;
        for turn in 0..effort.tries {
            if spent(self) >= limit || (self.cancel)() {
                break;
            }
            let size = (1 + turn / 2 % effort.largest) as usize;
            let inputs = match self.list.get(turn as usize / 4).filter(|_| turn % 4 == 3) {
                Some(sample) => self.generator.vary(&sample.inputs, size),
                None => self.generator.fresh(size),
            };
            self.add(inputs, RUN_FUEL);
        }
    }

    /// Adds an input that may be invalid; gives its sample if it is new and the function returns on it.
    pub fn add_guess(&mut self, inputs: Vec<Value>) -> Option<&Sample> {
        self.add(inputs, LONG_RUN_FUEL)
    }

    pub fn add_guesses(&mut self, guesses: Vec<Vec<Value>>) {
        for guess in guesses {
            self.add_guess(guess);
        }
    }

    fn add(&mut self, inputs: Vec<Value>, fuel: u64) -> Option<&Sample> {
        let sample = self.sample(inputs, &[], self.tries, fuel);
        self.tries += 1;
        let sample = sample.filter(|sample| self.seen.insert(sample.clone()))?;
        self.list.push(sample);
        self.list.last()
    }

    /// Runs the function on an input near that of another sample, without keeping it.
    pub fn like(&mut self, sample: &Sample, inputs: Vec<Value>) -> Option<Sample> {
        self.sample(inputs, &sample.hints, 0, RUN_FUEL.max(2 * sample.fuel_used))
    }

    fn sample(&mut self, inputs: Vec<Value>, given: &[(Site, Value)], seed: u64, fuel: u64) -> Option<Sample> {
        self.runner.settings.fuel = fuel;
        let run = self.runner.run_seeded(&inputs, given, seed);
        self.runner.settings.fuel = RUN_FUEL;
        self.fuel_used += run.fuel_used;
        self.ran_callees |= run.ran_callees;
        match run.outcome {
            Outcome::Returned(returned) => {
                self.met_requires |= returned.certain;
                let (hints, outputs) = (hints(&run.choices), returned.outputs());
                return Some(Sample { inputs, hints, outputs, performed: run.performed, fuel_used: run.fuel_used });
            }
            Outcome::Inconclusive(Inconclusive::NoChoice(callee)) => drop(self.unanswered.insert(callee)),
            Outcome::Invalid(_) | Outcome::Rejected(_) | Outcome::Fault(_) | Outcome::Inconclusive(_) => {}
        }
        None
    }
}
