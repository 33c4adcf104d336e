//! A run's results as a report: each item's level is lowered to what it rests on, and the project's to its items'.

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::battery::Stage;
use super::{Run, Subject, Surroundings};
use crate::build::sandbox::Sandbox;
use crate::ir::Name;
use crate::ladder::key::Digest;
use crate::ladder::{Support, Supports};
use crate::session::building::enforcement;
use crate::session::project::Project;
use crate::session::report::{Diagnostic, Item, Level, Report, Scope, Severity, Stats, Status, Timings};
use crate::session::{BatteryMode, faults};
use crate::threads;

pub struct Findings {
    pub report: Report,
    /// For each item, a hash of what is said of it, but not of where it is.
    pub fingerprints: Vec<Digest>,
}

impl Findings {
    /// For a run whose thread ended without any.
    pub fn lost(project: &Project) -> Findings {
        let failure = faults::failure("verifying", "the run ended without a result");
        Findings { report: Report::of([project.diagnostics.clone(), vec![failure]].concat()), fingerprints: Vec::new() }
    }
}

/// All that a report says of one subject.
pub struct Description {
    item: Arc<Item>,
    diagnostics: Vec<Diagnostic>,
    fingerprint: Digest,
    footing: Footing,
    may_diverge: bool,
}

/// All that a report says of one module.
#[derive(Default)]
pub struct Account {
    items: Vec<Arc<Item>>,
    fingerprints: Vec<Digest>,
    diagnostics: Vec<Diagnostic>,
    unproved: Vec<(Option<Level>, Name)>,
    /// The lowest among the untrusted items, if there are any.
    level: Option<Option<Level>>,
    fails: bool,
    has_trust: bool,
    cached_items: u32,
}

/// The lowest of what an item rests on, and the names of all.
type Footing = Option<(Support<Option<Level>>, Arc<[String]>)>;

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

fn unproved(subjects: &[Subject]) -> impl Iterator<Item = (Option<Level>, Name)> {
    subjects.iter().filter_map(|subject| match subject.standing() {
        (Status::Proved | Status::Trusted, _) => None,
        (_, level) => Some((level, subject.declared.name)),
    })
}

impl Account {
    fn of(subjects: &[Subject], on_trust: &FxHashSet<Name>) -> Account {
        let (mut account, mut levels) =
            (Account { unproved: unproved(subjects).collect(), ..Account::default() }, Vec::new());
        for subject in subjects {
            let Some(Description { item, diagnostics, fingerprint, .. }) = subject.description.as_deref() else {
                continue;
            };
            account.items.push(item.clone());
            account.fingerprints.push(*fingerprint);
            account.diagnostics.extend_from_slice(diagnostics);
            account.fails |= item.fails;
            account.has_trust |= item.status == Status::Trusted || on_trust.contains(&subject.declared.name);
            account.cached_items += u32::from(item.cached);
            levels.extend((item.status != Status::Trusted && !subject.declared.is_external).then_some(item.level));
        }
        Account { level: (!levels.is_empty()).then(|| Level::weakest(levels)), ..account }
    }
}

impl Run<'_> {
    pub fn findings(&mut self) -> Findings {
        let supports = self.supports();
        let mut lists = FxHashMap::<Vec<usize>, Arc<[String]>>::default();
        let mut undescribed = Vec::new();
        let endless = self
            .subjects
            .iter()
            .filter(|subject| subject.climbed.as_ref().is_some_and(|it| it.verdict.endless.is_some()));
        let endless: FxHashSet<Name> =
            self.project.checked.program.resting_on(endless.map(|subject| subject.declared.name)).collect();
        for (index, subject) in self.subjects.iter().enumerate().filter(|(_, subject)| subject.in_shard) {
            let others = supports.under(subject.declared.name);
            // An operation of an effect is a function for each list of types that it is given.
            let list = |others: &Vec<usize>| {
                let mut seen = FxHashSet::default();
                let is_new = |name: &Name| !name.item.contains('.') || seen.insert(name.item);
                others.iter().map(|&index| supports.all[index].1).filter(is_new).map(|name| name.to_string()).collect()
            };
            let lowest = others.first().map(|&first| supports.all[first].0);
            let footing = lowest.map(|lowest| (lowest, lists.entry(others).or_insert_with_key(list).clone()));
            if subject.description.as_ref().is_none_or(|description| {
                description.footing != footing || description.may_diverge != endless.contains(&subject.declared.name)
            }) {
                undescribed.push((index, footing));
            }
        }
        let described = threads::each_small(&undescribed, |(index, footing)| {
            let subject = &self.subjects[*index];
            Arc::new(self.describe(subject, footing.clone(), endless.contains(&subject.declared.name)))
        });
        for ((index, _), description) in undescribed.into_iter().zip(described) {
            self.subjects[index].description = Some(description);
        }

        let on_trust: FxHashSet<Name> = self.project.checked.program.resting_on(supports.trusted()).collect();
        for part in self.parts.iter_mut().filter(|part| !part.is_skipped) {
            part.account = Some(Arc::new(Account::of(&self.subjects[part.subjects.clone()], &on_trust)));
        }
        let accounts = || self.parts.iter().filter_map(|part| part.account.as_deref());
        let (mut diagnostics, mut items, mut fingerprints) = (self.project.diagnostics.clone(), Vec::new(), Vec::new());
        for account in accounts() {
            diagnostics.extend_from_slice(&account.diagnostics);
            items.extend_from_slice(&account.items);
            fingerprints.extend_from_slice(&account.fingerprints);
        }
        let report = Report {
            ok: !accounts().any(|account| account.fails) && !diagnostics.iter().any(Diagnostic::is_error),
            level: Level::weakest(accounts().filter_map(|account| account.level)),
            scope: if accounts().any(|account| account.has_trust) { Scope::ToTheBoundary } else { Scope::EndToEnd },
            stats: Stats {
                solver_queries: (self.verifier.solvers.queries() - self.queries_before) as u32,
                cached_items: accounts().map(|account| account.cached_items).sum(),
            },
            timings: self.settings.timings.then(|| Timings {
                check_ms: milliseconds(self.project.time),
                ladder_ms: milliseconds(self.ladder_time),
                battery_ms: milliseconds(self.battery_time),
            }),
            diagnostics,
            items,
            ..Report::default()
        };
        Findings { report, fingerprints }
    }

    fn describe(&self, subject: &Subject, footing: Footing, may_diverge: bool) -> Description {
        let (program, Surroundings { bindings, .. }) = (&self.project.checked.program, &self.surroundings);
        let mut diagnostics = Vec::from_iter(subject.failure.clone().or_else(|| self.disturbance(subject)));
        if let (Some((function, _)), Some(climbed)) = (subject.function, &subject.climbed)
            && let Some(survey) = &climbed.verdict.survey
            && let Some(machine) = crate::ir::Machine::of(program, function)
        {
            diagnostics.extend(super::machines::unused(&self.project.sources, &machine, survey));
        }
        // In a shard, a callee may have no level only because it is another's.
        let rests_on_a_failure = self.settings.shard.is_none() && matches!(footing, Some((Support::Unproved(None), _)));
        let mut item = threads::contain(|| self.item(subject, rests_on_a_failure)).unwrap_or_else(|panic| {
            diagnostics.push(self.failure(subject, "describing", &panic));
            self.unverified(subject)
        });
        if let Some(function) = program.get(subject.declared.name).filter(|function| !function.effects.is_empty()) {
            item.effects.enforcement = enforcement(&Sandbox::of(program, function, bindings));
        }
        if may_diverge {
            diagnostics.extend(self.note_divergence(subject, &mut item));
        }
        if let Some((lowest, rests_on)) = &footing {
            item.rests_on = rests_on.clone();
            if let Support::Unproved(lowest) = lowest {
                item.level = Level::weakest([item.level, *lowest]);
            }
        }
        Description {
            fingerprint: self.fingerprint(subject, &item),
            item: Arc::new(item),
            diagnostics,
            footing,
            may_diverge,
        }
    }

    fn supports(&self) -> Supports<Option<Level>> {
        let skipped = self.parts.iter().filter(|part| part.is_skipped).flat_map(|part| &part.account);
        let unproved = unproved(&self.subjects).chain(skipped.flat_map(|account| account.unproved.iter().copied()));
        Supports::of(&self.project.checked.program, unproved, Item::MAX_RESTS_ON)
    }

    fn disturbance(&self, subject: &Subject) -> Option<Diagnostic> {
        let (name, (function, _)) = (subject.declared.name, subject.function?);
        let said = if let Stage::Disturbed = subject.battery {
            // A gate that could not be judged is not passed.
            let gates = self.settings.battery_for(function.spelling) == BatteryMode::Gate;
            let message = format!("the battery of `{name}` has no result, because the solver failed");
            Diagnostic::new(if gates { Severity::Error } else { Severity::Warning }, Diagnostic::SOLVER, message)
        } else {
            let reason = subject.climbed.as_ref()?.verdict.disturbed.as_ref()?;
            let message = format!("the verdict of `{name}` may be lower than it deserves: {reason}");
            Diagnostic::new(Severity::Warning, Diagnostic::SOLVER, message)
        };
        Some(self.about(subject, said.with_help("this was not cached, so verifying again tries anew")))
    }

    fn fingerprint(&self, subject: &Subject, item: &Item) -> Digest {
        let key = subject.function.map(|(_, keys)| keys.proof);
        let text = key.is_none().then(|| self.project.sources.snippet(subject.declared.span));
        // Without places, which change when the item only moves.
        let failures = item.failures().into_iter().map(|goal| {
            (
                &goal.address,
                goal.status,
                goal.counterexample.as_ref().map(|found| (&found.call, &found.inputs, &found.values)),
            )
        });
        let failures: Vec<_> = failures.collect();
        let verdict = (item.status, item.level, item.fails, item.warning, &item.rests_on, &item.waits_for, failures);
        let battery = &item.battery;
        let battery =
            (battery.killed, battery.equivalent, battery.faulting, battery.undecided, battery.survivors.len());
        Digest::of(&(&item.file, &item.name, key, text, self.results.salt, verdict, battery, &item.accepted))
    }
}
