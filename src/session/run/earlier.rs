//! What one run leaves for the next. A function whose keys are the same keeps its results, and keeps its item of the
//! report too unless its text has moved, or that of a function below it. A module that an edit cannot reach is not
//! looked into at all.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use ustr::Ustr;

use super::battery::Stage;
use super::findings::{Account, Description};
use super::{Climbed, Part, Run, Subject, Surroundings};
use crate::battery::Battery;
use crate::check::CheckedModule;
use crate::diagnostic::{Sources, Span};
use crate::eval::Value;
use crate::ir::{Function, Name, Node, Program};
use crate::ladder::Outcome;
use crate::ladder::key::{self, Keys};

#[derive(Default)]
pub struct Earlier {
    sources: Sources,
    program: Arc<Program>,
    pub keys: Arc<key::Table>,
    surroundings: Surroundings,
    sections: FxHashMap<Ustr, Arc<Section>>,
}

/// What is left of one module.
struct Section {
    checked: Arc<CheckedModule>,
    known: FxHashMap<Name, Known>,
    /// None unless another run on the same program would say just this.
    account: Option<Arc<Account>>,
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
    fn known(&self, name: Name) -> Option<&Known> {
        self.sections.get(&name.module)?.known.get(&name)
    }
    /// The function's last counterexamples, which are tried first on its next version.
    pub fn inputs(&self, name: Name) -> Vec<Vec<Value>> {
        let goals = self.known(name).into_iter().flat_map(|known| &known.climbed.verdict.goals);
        let each = goals.filter_map(|goal| match &goal.outcome {
            Outcome::Refuted(counterexample) => Some(counterexample.inputs().to_vec()),
            Outcome::Proved(_) | Outcome::Open(_) | Outcome::Unknown => None,
        });
        each.collect()
    }

    /// It stands in while a changed callee makes the battery run again.
    pub fn battery(&self, name: Name, keys: Keys) -> Option<Arc<Battery>> {
        self.known(name).filter(|known| known.keys.proof == keys.proof)?.battery.result().cloned()
    }
}

impl<'a> Run<'a> {
    /// Makes a subject of each function, and gives it what still holds of the earlier run. With `may_skip`, a module
    /// that the edit cannot reach has none: it keeps its part of the report.
    pub(super) fn enlist(&mut self, may_skip: bool) {
        let (project, earlier) = (self.project, self.earlier.clone());
        let (program, texts) = (&project.checked.program, earlier.sources.compared_with(&project.sources));
        let is_alike = earlier.surroundings == self.surroundings && !earlier.sections.is_empty();
        let (mut moved, mut unsettled) = (Vec::new(), Vec::new());
        for (module, checked) in project.checked.each_module() {
            let kept = earlier.sections.get(&module.source.id).filter(|kept| Arc::ptr_eq(&kept.checked, checked));
            let has_moved = |function: &&Arc<Function>| {
                earlier.program.get(function.name).is_none_or(|then| !texts.are_in_place(&then.spans, &function.spans))
            };
            if is_alike && kept.is_none() {
                moved.extend(checked.functions().filter(has_moved).map(|function| function.name));
            }
            let account = kept.and_then(|kept| kept.account.clone()).filter(|_| is_alike && may_skip);
            if account.is_none() {
                unsettled.extend(checked.functions().map(|function| Node::Function(function.name)));
            }
            self.parts.push(Part { module, checked, subjects: 0..0, is_skipped: account.is_some(), account });
        }
        let mut reached = FxHashSet::<Ustr>::default();
        if self.parts.iter().any(|part| part.is_skipped && !part.declared().is_empty()) {
            let nodes = program.graph().reach_back(unsettled, |_, each| each.supports());
            let functions = nodes.iter().chain(&self.keys.stale).filter_map(|node| node.as_function());
            reached.extend(functions.map(|name| name.module));
        }
        let outdated: FxHashSet<Name> = program.resting_on(moved).collect();

        for part in &mut self.parts {
            let (id, first) = (part.module.source.id, self.subjects.len());
            part.is_skipped &= !reached.contains(&id);
            let section = earlier.sections.get(&id).filter(|_| is_alike);
            for declared in part.declared().iter().filter(|item| !part.is_skipped && item.kind.is_function()) {
                let mut subject = Subject::new(declared, program, &self.keys, self.settings);
                let is_same = |known: &&Known| known.is_final && subject.function.is_some_and(|it| it.1 == known.keys);
                if let Some(known) = section.and_then(|section| section.known.get(&declared.name)).filter(is_same) {
                    subject.climbed = Some(Climbed { cached: true, ..known.climbed.clone() });
                    (subject.battery, subject.is_carried) = (known.battery.recalled(), true);
                    let is_in_place = !outdated.contains(&declared.name)
                        && texts.are_in_place(&known.spans, &[declared.span, declared.name_span]);
                    subject.description = known.description.clone().filter(|_| is_in_place);
                }
                self.subjects.push(subject);
            }
            part.subjects = first..self.subjects.len();
        }
    }

    pub(super) fn remember(&self) {
        let each = self.parts.iter().map(|part| {
            let id = part.module.source.id;
            (id, if part.is_skipped { self.earlier.sections[&id].clone() } else { Arc::new(self.section(part)) })
        });
        let next = Arc::new(Earlier {
            sources: self.project.sources.clone(),
            program: self.project.checked.program.clone(),
            keys: self.keys.clone(),
            surroundings: self.surroundings.clone(),
            sections: each.collect(),
        });
        // The one before is freed once the lock is let go.
        let _before = std::mem::replace(&mut *self.verifier.earlier(), next);
    }

    fn section(&self, part: &Part) -> Section {
        let (subjects, mut account) = (&self.subjects[part.subjects.clone()], part.account.clone());
        let mut known = FxHashMap::with_capacity_and_hasher(subjects.len(), Default::default());
        for subject in subjects {
            let declared = subject.declared;
            let (Some((_, keys)), Some(climbed)) = (subject.function, subject.climbed.clone()) else {
                account.take_if(|_| subject.function.is_some());
                // A save with a syntax error in between keeps the counterexample.
                if let Some(old) = self.earlier.known(declared.name) {
                    known.entry(declared.name).or_insert(Known { is_final: false, description: None, ..old.clone() });
                }
                continue;
            };
            let is_over = !climbed.hinted
                && climbed.verdict.disturbed.is_none()
                && matches!(subject.battery, Stage::Skipped | Stage::Done(..));
            let is_final = (subject.is_carried || is_over) && subject.failure.is_none();
            // An item says whether its results came from the cache, as they will next time.
            let reads_the_same = climbed.cached && subject.battery.time().is_zero();
            account.take_if(|_| !(is_final && reads_the_same));
            let (battery, spans) = (subject.battery.clone(), [declared.span, declared.name_span]);
            let description = subject.description.clone().filter(|_| reads_the_same);
            known.insert(declared.name, Known { keys, climbed, battery, spans, is_final, description });
        }
        Section { checked: part.checked.clone(), known, account }
    }
}
