//! One verification of one project: the ladder for every item, and then the battery for those that are proved.
//! Each result comes from the cache if its key is there, and goes into it unless something disturbed it.

mod battery;
mod earlier;
mod findings;
mod goals;
mod holes;
mod interim;
mod item;
mod machines;
mod repair;
mod results;
mod single;

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use earlier::Earlier;
pub use findings::Findings;
pub use goals::{counterexample, diagnose};
pub use item::{assumptions, trust};
pub use machines::unused;
use results::Results;

use super::cache::Cache;
use super::project::Project;
use super::report::{Diagnostic, Report};
use super::{Builder, Host, Phase, Progress, Settings, faults, places};
use crate::build::Bindings;
use crate::check::{CheckedModule, Declared, Module};
use crate::ir::{Body, Expr, Function, Program};
use crate::ladder::key::{self, Keys};
use crate::ladder::{self, Context, Standing, Verdict};
use crate::prove::{Cancel, Solvers};
use crate::threads;

const PURPOSE: &str = "verdict";

/// What lasts from run to run.
pub struct Verifier {
    cache: Cache,
    solvers: Solvers,
    builder: Option<Arc<dyn Builder>>,
    earlier: Mutex<Arc<Earlier>>,
}

/// All besides the source that a report depends on.
#[derive(Clone, Default, PartialEq)]
struct Surroundings {
    settings: Settings,
    bindings: Bindings,
}

impl Verifier {
    pub fn new(host: &Host, settings: &Settings) -> Verifier {
        let solvers =
            Solvers::new(host.solver_program.clone(), settings.jobs).writing_queries_to(settings.query_folder.clone());
        Verifier {
            cache: Cache::new(host.store.clone()),
            solvers,
            builder: host.builder.clone(),
            earlier: Mutex::default(),
        }
    }

    pub fn warm(&self) {
        self.solvers.warm();
    }

    fn earlier(&self) -> MutexGuard<'_, Arc<Earlier>> {
        self.earlier.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A function as the user declared it, and what is known of it so far.
#[derive(Clone)]
struct Subject<'a> {
    declared: &'a Declared,
    /// None if it has a source error.
    function: Option<(&'a Function, Keys)>,
    in_shard: bool,
    climbed: Option<Climbed>,
    battery: battery::Stage,
    /// Forge's own.
    failure: Option<Diagnostic>,
    /// Its results are the earlier run's.
    is_carried: bool,
    /// For an interim report: the ladder is not done with it.
    is_pending: bool,
    /// None whenever a result changes.
    description: Option<Arc<findings::Description>>,
}

impl<'a> Subject<'a> {
    fn new(declared: &'a Declared, program: &'a Program, keys: &key::Table, settings: &Settings) -> Subject<'a> {
        Subject {
            declared,
            function: (program.get(declared.name))
                .filter(|function| !declared.has_errors && !matches!(function.body, Body::Broken))
                .map(|function| (&**function, keys[&declared.name])),
            in_shard: settings.shard.is_none_or(|shard| shard.holds(declared.name)),
            climbed: None,
            battery: battery::Stage::Skipped,
            failure: None,
            is_carried: false,
            is_pending: false,
            description: None,
        }
    }
}

/// One module in a run.
#[derive(Clone)]
struct Part<'a> {
    module: &'a Module,
    checked: &'a Arc<CheckedModule>,
    subjects: Range<usize>,
    /// It has no subjects, and its account is the earlier run's.
    is_skipped: bool,
    account: Option<Arc<findings::Account>>,
}

impl<'a> Part<'a> {
    fn declared(&self) -> &'a [Declared] {
        if self.module.is_library { &[] } else { &self.checked.items }
    }
}

#[derive(Clone)]
struct Climbed {
    verdict: Arc<Verdict>,
    standing: Standing,
    cached: bool,
    /// An earlier version's counterexample helped to find it, so another history could give another.
    hinted: bool,
    diagnoses: goals::Diagnoses,
}

impl Climbed {
    fn cached(verdict: Arc<Verdict>) -> Climbed {
        Climbed { standing: verdict.standing(), verdict, cached: true, hinted: false, diagnoses: Default::default() }
    }
}

pub struct Run<'a> {
    verifier: &'a Verifier,
    project: &'a Project,
    settings: &'a Settings,
    cancel: &'a Cancel,
    progress: &'a (dyn Fn(Progress) + Sync),
    interim: Option<&'a (dyn Fn(Report) + Sync)>,
    surroundings: Surroundings,
    earlier: Arc<Earlier>,
    keys: Arc<key::Table>,
    results: Results<'a>,
    parts: Vec<Part<'a>>,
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
        let earlier = verifier.earlier().clone();
        let keys = Arc::new(earlier.keys.after(&project.checked.program));
        let builder = verifier.builder.as_ref();
        Run {
            surroundings: Surroundings {
                settings: settings.clone(),
                bindings: builder.and_then(|builder| builder.bindings().ok()).unwrap_or_default(),
            },
            earlier,
            parts: Vec::new(),
            subjects: Vec::new(),
            results: Results::new(&verifier.cache, &settings.ladder()),
            keys,
            queries_before: verifier.solvers.queries(),
            ladder_time: started.elapsed(),
            battery_time: Duration::ZERO,
            interim: None,
            verifier,
            project,
            settings,
            cancel,
            progress,
        }
    }

    /// While the ladder takes long, it gives the verdicts so far to `interim`.
    pub fn showing(self, interim: &'a (dyn Fn(Report) + Sync)) -> Run<'a> {
        Run { interim: Some(interim), ..self }
    }

    /// The ladder, and then what can wait until `between` has shown its verdicts: the counterexamples that no
    /// history can sway, and the battery. There are no findings if it is cancelled.
    pub fn verify(&mut self, between: impl FnOnce(&mut Run)) -> Option<Findings> {
        self.enlist(true);
        self.verify_subjects(between)
    }

    fn verify_subjects(&mut self, between: impl FnOnce(&mut Run)) -> Option<Findings> {
        let (started, options, earlier) = (Instant::now(), self.settings.ladder(), self.earlier.clone());
        let context = Context::new(&self.project.checked.program, &options, &self.verifier.solvers, self.cancel);

        let open = self.indexes(|subject| subject.function.is_some() && !subject.is_carried);
        for &index in &open {
            let subject = &mut self.subjects[index];
            let recalled = subject.function.and_then(|(_, keys)| self.results.recall(PURPOSE, keys));
            subject.climbed = recalled.map(Climbed::cached);
        }
        let unknown = self.indexes(|subject| subject.function.is_some() && subject.climbed.is_none());
        self.climb_each(&context, &unknown, &earlier);
        self.recall_batteries(&open, &earlier);
        self.ladder_time += started.elapsed();
        if self.cancel.is_cancelled() {
            return None;
        }
        between(self);
        self.interim = None;
        self.remember();
        self.verifier.cache.end_run();

        let started = Instant::now();
        let hinted = self.indexes(|subject| subject.climbed.as_ref().is_some_and(|climbed| climbed.hinted));
        self.climb_each(&context, &hinted, &Earlier::default());
        self.recall_batteries(&hinted, &Earlier::default());
        self.run_batteries(&context);
        self.battery_time = started.elapsed();
        let findings = (!self.cancel.is_cancelled()).then(|| self.findings())?;
        self.remember();
        Some(findings)
    }

    fn indexes(&self, test: impl Fn(&Subject) -> bool) -> Vec<usize> {
        (0..self.subjects.len()).filter(|&index| test(&self.subjects[index])).collect()
    }

    fn climb_each(&mut self, context: &Context, indexes: &[usize], earlier: &Earlier) {
        let Run { subjects, results, .. } = &*self;
        let climb = |index: usize| {
            let (function, keys) = subjects[index].function.filter(|_| !context.cancel.is_cancelled())?;
            if let Some(verdict) = results.fetch(PURPOSE, keys) {
                return Some(Climbed::cached(verdict));
            }
            let earlier = &earlier.inputs(function.name);
            let verdict = Arc::new(subjects[index].in_shard.then(|| ladder::climb(context, function, earlier))??);
            let standing = verdict.standing();
            let is_proved = standing == Standing::Proved;
            let hinted = !earlier.is_empty() && !is_proved;
            if !hinted && verdict.disturbed.is_none() && !context.cancel.is_cancelled() {
                let needs_bodies = verdict.ran_callees || (!is_proved && calls_without_body(context.program, function));
                results.put(PURPOSE, keys, needs_bodies, verdict.clone());
            }
            Some(Climbed { verdict, standing, cached: false, hinted, diagnoses: Default::default() })
        };
        let ((done, arrivals), onlooker) = (crossbeam_channel::unbounded(), std::cell::RefCell::new(None::<Run>));
        let show = || {
            let (mut onlooker, arrived) = (onlooker.borrow_mut(), Vec::from_iter(arrivals.try_iter()));
            if let Some(interim) = self.interim.filter(|_| onlooker.is_none() || !arrived.is_empty()) {
                interim(onlooker.get_or_insert_with(|| self.onlooker(indexes)).report_with(arrived));
            }
        };
        let results = self.each(Phase::Ladder, indexes, show, |index| {
            climb(index).inspect(|climbed| _ = done.send((index, climbed.clone())))
        });
        drop(onlooker);
        let is_refuted = |climbed: &Climbed| climbed.standing == Standing::Refuted;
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
        meanwhile: impl Fn(),
        work: impl Fn(usize) -> R + Sync,
    ) -> Vec<Result<R, String>> {
        let progress = |done, &index: &usize| {
            let item = self.subjects[index].declared.name.to_string();
            (self.progress)(Progress { phase, done, total: indexes.len(), item });
            meanwhile();
        };
        threads::each(indexes, self.settings.jobs, progress, |&index| work(index))
    }

    /// Gives the results, and marks each subject that has a panic instead.
    fn unless_failed<R>(&mut self, indexes: &[usize], results: Vec<Result<R, String>>, doing: &str) -> Vec<(usize, R)> {
        let mut kept = Vec::new();
        for (&index, result) in indexes.iter().zip(results) {
            self.subjects[index].description = None;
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
}

/// A run makes up the values of such a callee, and would not if it had a body.
fn calls_without_body(program: &Program, function: &Function) -> bool {
    function.expressions().flat_map(Expr::callees).any(|callee| program.function(callee).code().is_none())
}
