//! What one run leaves for the next. A function whose keys are the same keeps its results, and keeps its item of the
//! report too unless its text has moved, or that of a function below it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::battery::Stage;
use super::findings::Description;
use super::{Climbed, Run, Surroundings};
use crate::battery::Battery;
use crate::diagnostic::{Sources, Span};
use crate::eval::Value;
use crate::ir::{Name, Program};
use crate::ladder::Outcome;
use crate::ladder::key::{self, Keys};

#[derive(Default)]
pub struct Earlier {
    sources: Sources,
    program: Arc<Program>,
    pub keys: Arc<key::Table>,
    surroundings: Surroundings,
    known: FxHashMap<Name, Known>,
}

#[derive(Clone)]
struct Known {
    keys: Keys,
    climbed: Climbed,
    battery: Stage,
    /// Of the whole item, and of its name.
    spans: [Span; 2],
    /// Another run on the same keys would find nothing else.
    is_final: bool,
    description: Option<Arc<Description>>,
}

impl Earlier {
    /// The function's last counterexamples, which are tried first on its next version.
    pub fn inputs(&self, name: Name) -> Vec<Vec<Value>> {
        let goals = self.known.get(&name).into_iter().flat_map(|known| &known.climbed.verdict.goals);
        let each = goals.filter_map(|goal| match &goal.outcome {
            Outcome::Refuted(counterexample) => Some(counterexample.inputs().to_vec()),
            Outcome::Proved(_) | Outcome::Open(_) | Outcome::Unknown => None,
        });
        each.collect()
    }

    /// It stands in while a changed callee makes the battery run again.
    pub fn battery(&self, name: Name, keys: Keys) -> Option<Arc<Battery>> {
        self.known.get(&name).filter(|known| known.keys.proof == keys.proof)?.battery.result().cloned()
    }
}

impl Run<'_> {
    /// Gives each subject what still holds of the earlier run.
    pub(super) fn carry_over(&mut self) {
        let (earlier, program) = (&*self.earlier, &self.project.checked.program);
        if earlier.surroundings != self.surroundings {
            return;
        }
        let texts = earlier.sources.compared_with(&self.project.sources);
        let moved = program.functions().filter(|function| {
            earlier.program.get(function.name).is_none_or(|then| !texts.are_in_place(&then.spans, &function.spans))
        });
        let moved: Vec<Name> = moved.map(|function| function.name).collect();
        let outdated: rustc_hash::FxHashSet<Name> = program.resting_on(moved).collect();
        for subject in &mut self.subjects {
            let (declared, Some((_, keys))) = (subject.declared, subject.function) else { continue };
            let Some(known) = earlier.known.get(&declared.name).filter(|known| known.is_final && known.keys == keys)
            else {
                continue;
            };
            subject.climbed = Some(Climbed { cached: true, ..known.climbed.clone() });
            subject.battery = known.battery.recalled();
            subject.is_carried = true;
            let is_in_place = !outdated.contains(&declared.name)
                && texts.are_in_place(&known.spans, &[declared.span, declared.name_span]);
            subject.description = known.description.clone().filter(|_| is_in_place);
        }
    }

    pub(super) fn remember(&self) {
        let each = self.subjects.iter().filter_map(|subject| {
            let (declared, (_, keys), climbed) = (subject.declared, subject.function?, subject.climbed.clone()?);
            let is_final = subject.is_carried
                || !climbed.hinted
                    && climbed.verdict.disturbed.is_none()
                    && matches!(subject.battery, Stage::Skipped | Stage::Done(..));
            // An item says whether its results came from the cache, as they will next time.
            let reads_the_same = climbed.cached && subject.battery.time().is_zero();
            let known = Known {
                keys,
                climbed,
                battery: subject.battery.clone(),
                spans: [declared.span, declared.name_span],
                is_final: is_final && subject.failure.is_none(),
                description: subject.description.clone().filter(|_| reads_the_same),
            };
            Some((declared.name, known))
        });
        let mut known = FxHashMap::with_capacity_and_hasher(self.subjects.len(), Default::default());
        known.extend(each);
        // A save with a syntax error in between keeps the counterexample.
        for name in self.subjects.iter().filter(|subject| subject.climbed.is_none()).map(|it| it.declared.name) {
            if let Some(old) = self.earlier.known.get(&name) {
                known.entry(name).or_insert(Known { is_final: false, description: None, ..old.clone() });
            }
        }
        let (sources, program) = (self.project.sources.clone(), self.project.checked.program.clone());
        let next = Arc::new(Earlier {
            sources,
            program,
            keys: self.keys.clone(),
            surroundings: self.surroundings.clone(),
            known,
        });
        // The one before is freed once the lock is let go.
        let _before = std::mem::replace(&mut *self.verifier.earlier(), next);
    }
}
