//! The battery's part of a run: which subjects get one, and its findings as a report gives them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Earlier, Run, Subject, calls_without_body};
use crate::battery::{self, Battery, Judgement};
use crate::ir::Function;
use crate::ladder::Context;
use crate::ladder::key::Keys;
use crate::report::wording::Wording;

use crate::session::project::Project;
use crate::session::report::{self, BatteryState, Status};
use crate::session::{BatteryMode, Phase, Settings};

pub(super) const PURPOSE: &str = "battery";

#[derive(Clone)]
pub enum Stage {
    Skipped,
    /// With the last result, if only a callee has changed since.
    Pending(Option<Arc<Battery>>),
    /// With the time that it took; none from the cache.
    Done(Arc<Battery>, Duration),
    /// A solver failed, so it says nothing.
    Disturbed,
}

impl Run<'_> {
    /// Marks the subjects that get a battery, and gives them the results that are in memory.
    pub(super) fn recall_batteries(&mut self, indexes: &[usize], earlier: &Earlier) {
        for &index in indexes {
            let Some((function, keys)) = self.candidate(&self.subjects[index]) else { continue };
            self.subjects[index].battery = match self.results.recall(PURPOSE, keys) {
                Some(found) => Stage::Done(found, Duration::ZERO),
                None => Stage::Pending(earlier.battery(function.name, keys)),
            };
        }
    }

    fn candidate<'a>(&self, subject: &Subject<'a>) -> Option<(&'a Function, Keys)> {
        subject.function.filter(|(function, _)| {
            let is_wanted = subject.in_shard && self.settings.battery_for(function.spelling) != BatteryMode::Off;
            is_wanted && subject.climbed.as_ref().is_some_and(|climbed| battery::applies(function, &climbed.verdict))
        })
    }

    pub(super) fn run_batteries(&mut self, context: &Context) {
        let pending = self.indexes(|subject| matches!(subject.battery, Stage::Pending(_)));
        let Run { subjects, results, .. } = &*self;
        let stages = self.each(
            Phase::Battery,
            &pending,
            || {},
            |index| {
                let subject = subjects[index].function.zip(subjects[index].climbed.as_ref());
                let Some(((function, keys), climbed)) = subject.filter(|_| !context.cancel.is_cancelled()) else {
                    return Stage::Disturbed;
                };
                if let Some(found) = results.fetch(PURPOSE, keys) {
                    return Stage::Done(found, Duration::ZERO);
                }
                let started = Instant::now();
                let found = Arc::new(battery::run(context, function, &climbed.verdict));
                if found.disturbed || context.cancel.is_cancelled() {
                    return Stage::Disturbed;
                }
                results.put(
                    PURPOSE,
                    keys,
                    found.ran_callees || calls_without_body(context.program, function),
                    found.clone(),
                );
                Stage::Done(found, started.elapsed())
            },
        );
        pending.iter().for_each(|&index| self.subjects[index].battery = Stage::Skipped);
        for (index, stage) in self.unless_failed(&pending, stages, "running the battery of") {
            self.subjects[index].battery = stage;
        }
    }
}

impl Stage {
    /// As the next run finds it, if it is over.
    pub fn recalled(&self) -> Stage {
        if let Stage::Done(found, _) = self { Stage::Done(found.clone(), Duration::ZERO) } else { Stage::Skipped }
    }

    pub fn result(&self) -> Option<&Arc<Battery>> {
        match self {
            Stage::Skipped | Stage::Disturbed => None,
            Stage::Pending(last) => last.as_ref(),
            Stage::Done(found, _) => Some(found),
        }
    }

    /// Whether a fault that it found fails the item. Unless the user has chosen, a contract that nothing satisfies
    /// does in both spellings.
    pub fn gates(&self, settings: &Settings, function: &Function) -> bool {
        let is_impossible = self.result().and_then(|found| found.vacuity).is_some_and(|why| why.is_impossible());
        settings.battery_for(function.spelling) == BatteryMode::Gate || is_impossible && settings.battery.is_none()
    }

    pub fn time(&self) -> Duration {
        if let Stage::Done(_, time) = self { *time } else { Duration::ZERO }
    }

    /// With `Vacuous` or `Weak`, if the contract is.
    pub fn describe(&self, project: &Project, function: &Function) -> (report::Battery, Option<Status>) {
        let state = match self {
            Stage::Skipped | Stage::Disturbed => BatteryState::Skipped,
            Stage::Pending(_) => BatteryState::Pending,
            Stage::Done(..) => BatteryState::Done,
        };
        let Some(found) = self.result() else { return (report::Battery { state, ..Default::default() }, None) };
        let fault = match found.judgement() {
            Judgement::Passes => None,
            Judgement::Weak => Some(Status::Weak),
            Judgement::Vacuous => Some(Status::Vacuous),
        };
        (Wording::new(&project.checked.program, function, &project.sources).battery(found, state), fault)
    }
}
