//! One verification of one project: the ladder for every item, and then the battery for those that are proved.
//! Each result comes from the cache if its key is there, and goes into it unless something disturbed it.

mod battery;
mod findings;
mod goals;
mod holes;
mod item;
mod machines;
mod repair;
mod results;
mod single;
mod support;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub use findings::Findings;
pub use goals::counterexample;
pub use item::{assumptions, trust};
pub use machines::unused;
use results::Results;
use rustc_hash::FxHashMap;
pub use support::Callers;

use super::cache::Cache;
use super::project::Project;
use super::report::Diagnostic;
use super::{Builder, Host, Phase, Progress, Settings, faults, places};
use crate::battery::Battery;
use crate::check::Declared;
use crate::eval::Value;
use crate::ir::{Body, Expr, Function, Name, Program};
use crate::ladder::key::{self, Digest, Keys};
use crate::ladder::{self, Context, Outcome, Standing, Verdict};
use crate::prove::{Cancel, Solvers};
use crate::threads;

const PURPOSE: &str = "verdict";

/// What lasts from run to run.
pub struct Verifier {
    cache: Cache,
    solvers: Solvers,
    builder: Option<Arc<dyn Builder>>,
    recent: Mutex<FxHashMap<Name, Recent>>,
}

/// What the last run found for a function.
#[derive(Clone, Default)]
struct Recent {
    /// Its counterexamples, which are tried first on its next version.
    inputs: Vec<Vec<Value>>,
    /// With the function's proof key. It stands in while a changed callee makes the battery run again.
    battery: Option<(Digest, Arc<Battery>)>,
}

impl Verifier {
    pub fn new(host: &Host, settings: &Settings) -> Verifier {
        let solvers =
            Solvers::new(host.solver_program.clone(), settings.jobs).writing_queries_to(settings.query_folder.clone());
        Verifier {
            cache: Cache::new(host.store.clone()),
            solvers,
            builder: host.builder.clone(),
            recent: Mutex::default(),
        }
    }

    pub fn warm(&self) {
        self.solvers.warm();
    }

    fn recent(&self) -> MutexGuard<'_, FxHashMap<Name, Recent>> {
        self.recent.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A function as the user declared it, and what is known of it so far.
struct Subject<'a> {
    declared: &'a Declared,
    /// None if it has a source error.
    function: Option<(&'a Function, Keys)>,
    in_shard: bool,
    climbed: Option<Climbed>,
    battery: battery::Stage,
    /// Forge's own.
    failure: Option<Diagnostic>,
}

#[derive(Clone)]
struct Climbed {
    verdict: Arc<Verdict>,
    cached: bool,
    /// An earlier version's counterexample helped to find it, so another history could give another.
    hinted: bool,
}

impl Climbed {
    fn cached(verdict: Arc<Verdict>) -> Climbed {
        Climbed { verdict, cached: true, hinted: false }
    }
}

pub struct Run<'a> {
    verifier: &'a Verifier,
    project: &'a Project,
    settings: &'a Settings,
    cancel: &'a Cancel,
    progress: &'a (dyn Fn(Progress) + Sync),
    results: Results<'a>,
    subjects: Vec<Subject<'a>>,
    queries_before: u64,
    ladder_time: Duration,
    battery_time: Duration,
}

impl<'a> Run<'a> {
    pub fn new(
        verifier: &'a Verifier,
        project: &'a Project,
        settings: &'a Settings,
        cancel: &'a Cancel,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Run<'a> {
        let started = Instant::now();
        let program = &project.checked.program;
        let keys = key::keys(program);
        let subject = |declared: &'a Declared| Subject {
            declared,
            function: (program.get(declared.name))
                .filter(|function| !declared.has_errors && !matches!(function.body, Body::Broken))
                .map(|function| (&**function, keys[&declared.name])),
            in_shard: settings.shard.is_none_or(|shard| shard.holds(declared.name)),
            climbed: None,
            battery: battery::Stage::Skipped,
            failure: None,
        };
        Run {
            subjects: project.checked.items.iter().filter(|item| item.kind.is_function()).map(subject).collect(),
            results: Results::new(&verifier.cache, &settings.ladder()),
            queries_before: verifier.solvers.queries(),
            ladder_time: started.elapsed(),
            battery_time: Duration::ZERO,
            verifier,
            project,
            settings,
            cancel,
            progress,
        }
    }

    /// The ladder, and then what can wait until `between` has shown its verdicts: the counterexamples that no
    /// history can sway, and the battery. There are no findings if it is cancelled.
    pub fn verify(mut self, between: impl FnOnce(&Run)) -> Option<Findings> {
        self.settle(between)
    }

    fn settle(&mut self, between: impl FnOnce(&Run)) -> Option<Findings> {
        let options = self.settings.ladder();
        let context = Context::new(&self.project.checked.program, &options, &self.verifier.solvers, self.cancel);
        self.climb(&context);
        self.remember()?;
        self.verifier.cache.end_run();
        between(self);

        let started = Instant::now();
        let is_hinted = |&index: &usize| self.subjects[index].climbed.as_ref().is_some_and(|climbed| climbed.hinted);
        let hinted: Vec<usize> = (0..self.subjects.len()).filter(is_hinted).collect();
        self.climb_each(&context, &hinted, &FxHashMap::default());
        if !hinted.is_empty() {
            self.recall_batteries(&FxHashMap::default());
        }
        self.run_batteries(&context);
        self.battery_time = started.elapsed();
        self.remember()?;
        Some(self.findings())
    }

    fn climb(&mut self, context: &Context) {
        let started = Instant::now();
        let mut unknown = Vec::new();
        for (index, subject) in self.subjects.iter_mut().enumerate() {
            let Some((_, keys)) = subject.function else { continue };
            subject.climbed = self.results.recall(PURPOSE, keys).map(Climbed::cached);
            unknown.extend(subject.climbed.is_none().then_some(index));
        }
        let recent = self.verifier.recent().clone();
        self.climb_each(context, &unknown, &recent);
        self.recall_batteries(&recent);
        self.ladder_time += started.elapsed();
    }

    fn climb_each(&mut self, context: &Context, indexes: &[usize], recent: &FxHashMap<Name, Recent>) {
        let Run { subjects, results, .. } = &*self;
        let results = self.each(Phase::Ladder, indexes, |index| {
            let (function, keys) = subjects[index].function.filter(|_| !context.cancel.is_cancelled())?;
            if let Some(verdict) = results.fetch(PURPOSE, keys) {
                return Some(Climbed::cached(verdict));
            }
            let earlier = recent.get(&function.name).map_or(&[][..], |recent| &recent.inputs);
            let verdict = Arc::new(subjects[index].in_shard.then(|| ladder::climb(context, function, earlier))??);
            let is_proved = verdict.standing() == Standing::Proved;
            let hinted = !earlier.is_empty() && !is_proved;
            if !hinted && verdict.disturbed.is_none() && !context.cancel.is_cancelled() {
                let needs_bodies = verdict.ran_callees || (!is_proved && calls_without_body(context.program, function));
                results.put(PURPOSE, keys, needs_bodies, verdict.clone());
            }
            Some(Climbed { verdict, cached: false, hinted })
        });
        let is_refuted = |climbed: &Climbed| climbed.verdict.standing() == Standing::Refuted;
        for (index, climbed) in self.unless_failed(indexes, results, "verifying") {
            let held = &mut self.subjects[index].climbed;
            // A real counterexample is never given up, even if a search from nothing misses it.
            if let Some(climbed) = climbed.filter(|climbed| is_refuted(climbed) || !held.iter().any(is_refuted)) {
                *held = Some(climbed);
            }
        }
    }

    fn each<R: Send>(
        &self,
        phase: Phase,
        indexes: &[usize],
        work: impl Fn(usize) -> R + Sync,
    ) -> Vec<Result<R, String>> {
        let progress = |done, &index: &usize| {
            let item = self.subjects[index].declared.name.to_string();
            (self.progress)(Progress { phase, done, total: indexes.len(), item });
        };
        threads::each(indexes, self.settings.jobs, progress, |&index| work(index))
    }

    /// Gives the results, and marks each subject that has a panic instead.
    fn unless_failed<R>(&mut self, indexes: &[usize], results: Vec<Result<R, String>>, doing: &str) -> Vec<(usize, R)> {
        let mut kept = Vec::new();
        for (&index, result) in indexes.iter().zip(results) {
            match result {
                Ok(result) => kept.push((index, result)),
                Err(panic) => self.subjects[index].failure = Some(self.failure(&self.subjects[index], doing, &panic)),
            }
        }
        kept
    }

    fn failure(&self, subject: &Subject, doing: &str, panic: &str) -> Diagnostic {
        self.about(subject, faults::failure(&format!("{doing} `{}`", subject.declared.name), panic))
    }

    fn about(&self, subject: &Subject, message: Diagnostic) -> Diagnostic {
        let item = Some(subject.declared.name.to_string());
        Diagnostic { item, ..places::at(&self.project.sources, subject.declared.name_span, message) }
    }

    /// None if the run is cancelled.
    fn remember(&self) -> Option<()> {
        if self.cancel.is_cancelled() {
            return None;
        }
        let mut recent = self.verifier.recent();
        let mut before = std::mem::take(&mut *recent);
        for subject in &self.subjects {
            let name = subject.declared.name;
            // A save with a syntax error in between keeps the counterexample.
            let found = match (&subject.climbed, subject.function) {
                (Some(Climbed { verdict, .. }), Some((_, keys))) => Some(Recent {
                    inputs: counterexamples(verdict),
                    battery: subject.battery.result().map(|result| (keys.proof, result.clone())),
                }),
                _ => before.remove(&name),
            };
            recent.extend(found.map(|found| (name, found)));
        }
        Some(())
    }
}

/// A run makes up the values of such a callee, and would not if it had a body.
fn calls_without_body(program: &Program, function: &Function) -> bool {
    function.expressions().flat_map(Expr::callees).any(|callee| program.function(callee).code().is_none())
}

fn counterexamples(verdict: &Verdict) -> Vec<Vec<Value>> {
    let each = verdict.goals.iter().filter_map(|goal| match &goal.outcome {
        Outcome::Refuted(counterexample) => Some(counterexample.inputs().to_vec()),
        Outcome::Proved(_) | Outcome::Open(_) | Outcome::Unknown => None,
    });
    each.collect()
}
