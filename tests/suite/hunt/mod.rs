//! The hunt for false proofs: generated programs, on which the interpreter, the provers and the cache must agree.
//! `FORGE_SEEDS=100..200` tries other programs. `docs/trust.md` has the method.

mod composed;
mod edits;
mod engines;
mod proofs;
mod subjects;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use forge::prove::Solvers;

use self::subjects::Specimen;
use crate::generated::{relays, seeds};
use crate::sandbox::FORGE;

/// How much was checked, by what it was.
#[derive(Default, Debug)]
struct Tally(BTreeMap<&'static str, usize>);

impl Tally {
    fn add(&mut self, what: &'static str, count: impl Into<usize>) {
        *self.0.entry(what).or_default() += count.into();
    }

    /// A check that met nothing to check has not passed.
    #[track_caller]
    fn has(&self, what: &str, least: usize) {
        assert!(self.0.get(what).is_some_and(|count| *count >= least), "fewer than {least} {what}: {self:?}");
    }
}

/// Says what is contradicted, if anything is.
type Check = fn(&Specimen, &mut Tally) -> Result<(), String>;

fn examine(seed: u64, checks: &[Check], solvers: &Solvers, tally: &mut Tally) -> Result<(), String> {
    let specimen = Specimen::new(seed, solvers);
    let found = checks.iter().try_for_each(|check| check(&specimen, tally));
    found.map_err(|found| format!("contradiction at seed {seed}, {:?}: {found}\n{}", specimen.overflow, specimen.text))
}

fn hunt(usual: Range<u64>, check: Check) -> Tally {
    let (solvers, mut tally) = (Solvers::new(FORGE.into(), 1), Tally::default());
    for seed in seeds(usual) {
        examine(seed, &[check], &solvers, &mut tally).unwrap_or_else(|found| panic!("{found}"));
    }
    println!("{tally:?}");
    tally
}

#[test]
fn no_run_breaks_what_is_proved() {
    let tally = hunt(0..100, proofs::against_runs);
    tally.has("goals proved", 300);
    tally.has("goals broken by a run", 70);
    tally.has("functions proved whole", 20);
    tally.has("functions run on every input", 20);
}

#[test]
fn no_run_breaks_what_is_proved_through_traits_and_modules() {
    let (solvers, mut tally) = (Solvers::new(FORGE.into(), 1), Tally::default());
    for seed in seeds(0..15) {
        let specimen = Specimen::of(relays(seed), seed, &solvers);
        proofs::against_runs(&specimen, &mut tally)
            .unwrap_or_else(|found| panic!("contradiction at seed {seed}: {found}\n{}", specimen.text));
    }
    println!("{tally:?}");
    tally.has("functions run on every input", 50);
    tally.has("functions proved whole", 8);
    tally.has("goals broken by a run", 20);
}

#[test]
fn what_is_refuted_replays() {
    hunt(100..112, proofs::against_the_ladder).has("counterexamples replayed", 8);
}

#[test]
fn the_fast_engine_and_z3_agree() {
    let tally = hunt(120..140, engines::fast_and_z3);
    tally.has("queries proved by the fast engine and Z3", 40);
    tally.has("queries with a model from Z3", 5);
}

#[test]
#[ignore = "needs cvc5"]
fn cvc5_agrees() {
    let tally = hunt(0..100, engines::with_cvc5);
    tally.has("proved queries that cvc5 confirms", 100);
    tally.has("queries with a model from cvc5", 20);
}

#[test]
fn a_warm_verdict_is_the_cold_one() {
    let tally = hunt(140..148, edits::warm_and_cold);
    tally.has("verdicts from the cache", 4);
    tally.has("verdicts changed by an edit", 4);
}

/// Goes on past a contradiction, and prints a tally for each thousand seeds.
#[test]
#[ignore = "long, and needs cvc5"]
fn campaign() {
    const EVERY: [(u64, Check); 5] = [
        (1, proofs::against_runs),
        (20, engines::fast_and_z3),
        (50, proofs::against_the_ladder),
        (100, engines::with_cvc5),
        (500, edits::warm_and_cold),
    ];
    let (solvers, seeds, mut failed) = (Solvers::new(FORGE.into(), 1), seeds(0..100_000), Vec::new());
    for first in seeds.clone().step_by(1000) {
        let (part, mut tally) = (first..seeds.end.min(first + 1000), Tally::default());
        for seed in part.clone() {
            let due = EVERY.iter().filter(|(period, _)| seed % period == 0).map(|(_, check)| *check);
            let examined = AssertUnwindSafe(|| examine(seed, &due.collect::<Vec<_>>(), &solvers, &mut tally));
            if let Err(found) = catch_unwind(examined).unwrap_or_else(|_| Err(format!("panic at seed {seed}"))) {
                println!("{found}");
                failed.push(seed);
            }
        }
        println!("seeds {part:?} {}", serde_json::json!(tally.0));
    }
    assert_eq!(failed, [0; 0]);
}
