//! A report of the verdicts so far, so that one slow item does not hold back the others'.

use super::results::Results;
use super::{Climbed, Run};
use crate::session::report::Report;

impl<'a> Run<'a> {
    /// A run that only describes what this one has found. `pending` are the subjects that it is still to hear of.
    pub(super) fn onlooker(&self, pending: &[usize]) -> Run<'a> {
        let mut subjects = self.subjects.clone();
        pending.iter().for_each(|&index| subjects[index].is_pending = true);
        Run {
            subjects,
            parts: self.parts.clone(),
            surroundings: self.surroundings.clone(),
            earlier: self.earlier.clone(),
            keys: self.keys.clone(),
            results: Results::new(&self.verifier.cache, &self.settings.ladder()),
            ..*self
        }
    }

    /// A pending subject has no level, so neither has any that rests on it.
    pub(super) fn report_with(&mut self, climbed: Vec<(usize, Climbed)>) -> Report {
        let mut indexes = Vec::new();
        for (index, climbed) in climbed {
            let subject = &mut self.subjects[index];
            (subject.climbed, subject.is_pending, subject.description) = (Some(climbed), false, None);
            indexes.push(index);
        }
        self.recall_batteries(&indexes, &self.earlier.clone());
        self.findings().report
    }
}
