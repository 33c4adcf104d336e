//! Running one mutant beside the real function, with its annotations off: mutants judge the contract, not the proof.

use indexmap::IndexSet;

use super::Witness;
use super::samples::{Sample, Samples};
use crate::eval::{Inconclusive, Outcome, Runner, Value};
use crate::ir::{Expr, ExprKind, Function, GoalKind, Move, Obligation};
use crate::search::{self, Generator};

/// What running a mutant has shown so far.
#[derive(Default)]
pub(super) struct Record {
    /// A run broke an `ens`, or an invariant of what it gives back.
    pub is_killed: bool,
    /// Inputs on which it gives other outputs, which the contract accepts.
    pub differences: Vec<(Sample, Vec<Value>)>,
    /// An input on which it gives the same outputs, but performs something else.
    pub performs_otherwise: Option<Sample>,
    /// It faulted, or came back to the same state, where the function returns.
    pub has_faulted: bool,
    /// It ran out of fuel on this sample, where the function needed far less.
    slow_on: Option<Sample>,
    /// It gave other outputs, of which it could not be told whether the contract accepts them.
    pub is_in_doubt: bool,
    /// How many of the shared samples it has been run on.
    next: usize,
    fuel_used: u64,
}

const MAX_DIFFERENCES: usize = 12;
/// For each pass over the shared samples.
const PASS_FUEL: u64 = 60_000;
/// A mutant that takes this many times the function's fuel, and then some, is taken to be endless.
const ENDLESS_FACTOR: u64 = 20;
const ENDLESS_FUEL: u64 = 10_000;
const NEIGHBOURS: usize = 24;
const SHRINK_TRIES: u32 = 120;

pub(super) struct Trial<'t, 'a> {
    samples: &'t mut Samples<'a>,
    mutant: &'t Function,
    runner: Runner<'t>,
    record: &'t mut Record,
}

impl<'t, 'a> Trial<'t, 'a> {
    pub fn new(samples: &'t mut Samples<'a>, mutant: &'t Function, record: &'t mut Record) -> Trial<'t, 'a> {
        let runner = search::runner(samples.program, mutant, samples.runner.settings, samples.cancel);
        Trial { samples, mutant, runner, record }
    }

    /// Tries the shared samples, then more of them, then inputs near those on which the mutant differs.
    pub fn hunt(&mut self) {
        self.run_on_shared();
        if !self.record.is_killed {
            self.samples.extend();
            self.run_on_shared();
            self.run_near_differences();
            self.settle_slowness();
        }
    }

    /// A guess joins the shared samples, since it may kill other mutants too.
    pub fn run_on_guesses(&mut self, guesses: Vec<Vec<Value>>) {
        for guess in guesses {
            if let Some(sample) = self.samples.add_guess(guess).cloned() {
                self.run(&sample);
            }
        }
        self.settle_slowness();
    }

    /// Runs on the shared samples from `first` on.
    pub fn run_from(&mut self, first: usize) {
        self.record.next = self.record.next.max(first);
        self.run_on_shared();
    }

    fn run_on_shared(&mut self) {
        let limit = self.record.fuel_used + PASS_FUEL;
        let list = std::mem::take(&mut self.samples.list);
        for sample in list.iter().skip(self.record.next) {
            if self.record.is_killed || self.record.fuel_used >= limit {
                break;
            }
            self.run(sample);
        }
        self.record.next = list.len();
        self.samples.list = list;
    }

    fn run_near_differences(&mut self) {
        let mut generator = Generator::new(self.samples.program, self.mutant, self.samples.cancel);
        for turn in 0..NEIGHBOURS {
            let differences = &self.record.differences;
            let Some((near, _)) = differences.get(turn % differences.len().max(1)).filter(|_| !self.record.is_killed)
            else {
                return;
            };
            if let Some(sample) = self.samples.like(near, generator.vary(&near.inputs, 4)) {
                self.run(&sample);
            }
        }
    }

    /// Gives a slow mutant one long run, to tell an endless loop from a longer one.
    fn settle_slowness(&mut self) {
        if let Some(sample) = self.record.slow_on.take().filter(|_| !self.record.has_faulted && !self.record.is_killed)
        {
            self.run_with(&sample, ENDLESS_FACTOR * sample.fuel_used + ENDLESS_FUEL);
            self.record.has_faulted |= self.record.slow_on.take().is_some();
        }
    }

    /// Says how the mutant differs, if it does and the contract accepts that.
    fn run(&mut self, sample: &Sample) -> Option<Witness> {
        self.run_with(sample, 3 * sample.fuel_used + 400)
    }

    fn run_with(&mut self, sample: &Sample, fuel: u64) -> Option<Witness> {
        self.runner.settings.fuel = fuel;
        let run = self.runner.run(&sample.inputs, &sample.hints);
        self.record.fuel_used += run.fuel_used;
        self.samples.ran_callees |= run.ran_callees;
        match run.outcome {
            Outcome::Returned(returned) => {
                let (is_certain, outputs) = (returned.certain, returned.outputs());
                let witness = |other, calls| {
                    Some(Witness { inputs: sample.inputs.clone(), actual: sample.outputs.clone(), other, calls })
                };
                if outputs != sample.outputs && is_certain {
                    if self.record.differences.len() < MAX_DIFFERENCES {
                        self.record.differences.push((sample.clone(), outputs.clone()));
                    }
                    return witness(outputs, None);
                } else if outputs == sample.outputs && run.performed != sample.performed {
                    self.record.performs_otherwise.get_or_insert_with(|| sample.clone());
                    let shared = run.performed.iter().zip(&sample.performed).take_while(|(a, b)| a == b).count();
                    return witness(
                        outputs,
                        Some([&sample.performed, &run.performed].map(|all| all.get(shared).cloned())),
                    );
                }
                self.record.is_in_doubt |= outputs != sample.outputs;
            }
            Outcome::Fault(fault) if fault.function != self.mutant.name => {}
            Outcome::Fault(fault) if self.breaks_contract(fault.obligation) => self.record.is_killed = true,
            Outcome::Fault(_) | Outcome::Inconclusive(Inconclusive::Trapped(_) | Inconclusive::Endless) => {
                self.record.has_faulted = true;
            }
            Outcome::Inconclusive(Inconclusive::Fuel | Inconclusive::Depth | Inconclusive::Memory) => {
                self.record.slow_on.get_or_insert_with(|| sample.clone());
            }
            Outcome::Invalid(_) | Outcome::Rejected(_) | Outcome::Inconclusive(_) => {}
        }
        None
    }

    fn breaks_contract(&self, obligation: Obligation) -> bool {
        let (program, mutant) = (self.samples.program, self.mutant);
        match obligation.kind {
            GoalKind::Postcondition => true,
            GoalKind::EffectState => mutant
                .find(obligation.site)
                .is_some_and(|node| matches!(node.kind, ExprKind::Transition(_, Move::Leave(_)))),
            GoalKind::Refinement { .. } => mutant.ensures.iter().any(|clause| clause.site == obligation.site),
            GoalKind::TypeInvariant { invariant } => {
                let mut types = IndexSet::default();
                mutant.outputs().for_each(|output| program.collect_types(&mutant.local(output).ty, &mut types));
                types.iter().any(|name| program.data(*name).invariants.contains(&invariant))
            }
            // An `ens` that indexes or divides by the result is broken by a result for which it means nothing.
            _ => (mutant.ensures.iter().map(|clause| &clause.expr).flat_map(Expr::descendants))
                .any(|node| node.site == obligation.site),
        }
    }

    /// A small input on which the mutant differs, if there is any. Shrinking it may yet kill the mutant.
    pub fn witness(&mut self) -> Option<Witness> {
        let first = self.record.differences.first().map(|(sample, _)| sample);
        let mut best = first.or(self.record.performs_otherwise.as_ref())?.clone();
        let mut witness = self.run_with(&best, ENDLESS_FACTOR * best.fuel_used + ENDLESS_FUEL)?;
        let mut tries = 0..SHRINK_TRIES;
        search::shrink(Value::data(0, best.inputs.clone()), &mut |candidate| {
            if tries.next().is_none() || self.record.is_killed {
                return search::Trial::Stop;
            }
            let Some(sample) = self.samples.like(&best, candidate.parts().to_vec()) else { return search::Trial::Lost };
            // Other outputs say more of the contract than other effects do.
            let smaller = self.run(&sample).filter(|smaller| smaller.calls.is_none() || witness.calls.is_some());
            let Some(smaller) = smaller else { return search::Trial::Lost };
            (best, witness) = (sample, smaller);
            search::Trial::Kept(candidate.clone())
        });
        Some(witness)
    }
}
