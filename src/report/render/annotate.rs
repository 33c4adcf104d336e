//! Messages, failed goals and weak contracts, drawn against the source that they are about.

use rustc_hash::FxHashMap;

use super::{BAD, DOUBTFUL, paint};
use crate::diagnostic::{self, Drawing, FileId, Severity, Sources, Span, terminal_safe};
use crate::report::{self, Diagnostic, Document, Goal, GoalStatus, Item, Label, Place, Probe};

/// More failures of one item than this are only counted.
const MAX_DIAGNOSTICS: usize = 100;
const MAX_GOALS: usize = 5;
const MAX_SURVIVORS: usize = 3;
/// A longer explanation goes under the source rather than beside it.
const MAX_CAPTION: usize = 60;

pub struct Annotator<'a> {
    sources: Sources,
    files: FxHashMap<&'a str, FileId>,
}

impl<'a> Annotator<'a> {
    pub fn new(documents: &'a [Document]) -> Annotator<'a> {
        let mut sources = Sources::new();
        let files = documents.iter().map(|each| (&*each.name, sources.add(&each.name, each.text.clone()))).collect();
        Annotator { sources, files }
    }

    fn span(&self, file: &str, place: Place) -> Option<Span> {
        let file = *self.files.get(file)?;
        let offset = |line, column: u32| {
            let line = self.sources.line_span(file, line)?;
            let before = self.sources.snippet(line).char_indices().nth(column.checked_sub(1)? as usize);
            Some(before.map_or(line.end, |(at, _)| line.start + at as u32))
        };
        Some(Span { file, start: offset(place.line, place.column)?, end: offset(place.end_line, place.end_column)? })
    }

    fn label(&self, file: &str, place: Place, text: &str) -> Option<diagnostic::Label> {
        Some(diagnostic::Label { span: self.span(file, place)?, text: text.into() })
    }

    fn labels(&self, labels: &[Label]) -> Vec<diagnostic::Label> {
        labels.iter().filter_map(|label| self.label(&label.file, label.place, &label.text)).collect()
    }

    fn draw(&self, drawing: &Drawing) -> String {
        drawing.draw(&self.sources, true) + "\n\n"
    }

    /// Where there are too many to draw, errors go before warnings.
    pub fn diagnostics(&self, mut all: Vec<&Diagnostic>) -> String {
        let left_out = all.len().saturating_sub(MAX_DIAGNOSTICS);
        if left_out > 0 {
            all.sort_by_key(|said| said.severity);
        }
        let more = (left_out > 0).then(|| format!("and {left_out} more messages; `forge check --json` has all\n\n"));
        all.into_iter().take(MAX_DIAGNOSTICS).map(|said| self.diagnostic(said)).chain(more).collect()
    }

    pub fn diagnostic(&self, said: &Diagnostic) -> String {
        let (severity, span) = (said.severity, self.span(&said.file, said.place));
        if span.is_none() && said.labels.is_empty() {
            let word = paint(if said.is_error() { BAD.bold() } else { DOUBTFUL.bold() }, said.severity);
            let help = said.help.as_ref().map(|help| format!("  help: {}\n", terminal_safe(help)));
            return format!("{word}: {}\n{}\n", terminal_safe(&said.message), help.unwrap_or_default());
        }
        self.draw(&Drawing {
            severity,
            word: severity.as_str(),
            code: said.code,
            message: &said.message,
            span,
            labels: &self.labels(&said.labels),
            notes: &[],
            help: said.help.as_deref(),
        })
    }

    pub fn failures(&self, item: &Item) -> String {
        // A hole lists the goals that wait for it.
        let mut failures = item.failures();
        failures.retain(|goal| goal.waits_for.is_empty());
        let mut text: String = failures.iter().take(MAX_GOALS).map(|goal| self.goal(item, goal)).collect();
        if failures.len() > MAX_GOALS {
            text += &format!("and {} more goals of {}\n\n", failures.len() - MAX_GOALS, item.name);
        }
        text
    }

    pub fn goal(&self, item: &Item, goal: &Goal) -> String {
        let mut labels = self.labels(&goal.related);
        let mut notes = Vec::new();
        match &goal.explanation {
            Some(text) if text.len() <= MAX_CAPTION => labels.extend(self.label(&item.file, goal.place, text)),
            Some(text) => notes.push(("note", text.clone())),
            None => {}
        }
        if let Some(counterexample) = &goal.counterexample {
            notes.extend(counterexample.because.iter().map(|reason| ("because", reason.to_string())));
            notes.push(("counterexample", counterexample.call.clone()));
            let values = counterexample.all_values();
            notes.extend((!values.is_empty()).then(|| ("values", values.to_string())));
            notes.extend(counterexample.lines_taken().map(|lines| ("lines run", lines)));
            let culprit = |place| self.label(&item.file, place, report::Counterexample::CULPRIT);
            labels.extend(counterexample.culprit.and_then(culprit));
        }
        notes.extend((!goal.state.is_empty()).then(|| ("allowed state", goal.state.to_string())));
        notes.extend(goal.hole.iter().flat_map(report::Hole::rows));
        let severity = match goal.status {
            GoalStatus::Refuted | GoalStatus::Open => Severity::Error,
            GoalStatus::Unknown if item.fails => Severity::Error,
            GoalStatus::Unknown => Severity::Warning,
            GoalStatus::Proved => {
                notes.extend(goal.engine.map(|engine| ("engine", engine.into())));
                Severity::Note
            }
        };
        self.draw(&Drawing {
            severity,
            word: goal.status.as_str(),
            code: &goal.address,
            message: &goal.text,
            span: self.span(&item.file, goal.place),
            labels: &labels,
            notes: &notes,
            help: goal.suggestion.as_deref(),
        })
    }

    /// Nothing, unless the contract is vacuous or weak.
    pub fn battery(&self, item: &Item) -> String {
        let battery = &item.battery;
        let (status, severity) =
            item.warning.map_or((item.status, Severity::Error), |status| (status, Severity::Warning));
        let (word, code) = (status.as_str(), &item.name);
        let plain = Drawing { severity, word, code, message: "", span: None, labels: &[], notes: &[], help: None };
        if let Some(vacuity) = &battery.vacuity {
            let (span, help) = (self.span(&item.file, vacuity.place), vacuity.suggestion.as_deref());
            return self.draw(&Drawing { message: &vacuity.reason, span, help, ..plain });
        }
        let Some(message) = &battery.weakness else { return String::new() };
        let labels = battery.survivors.iter().take(MAX_SURVIVORS).filter_map(|survivor| {
            self.label(&item.file, survivor.place, &format!("as `{}`, {}", survivor.mutated, survivor.witness))
        });
        let notes = battery.probes.iter().filter_map(|probe| match probe {
            Probe::WrongResult { .. } => Some(("note", super::lines::probe(probe))),
            Probe::Clause { .. } => None,
        });
        let clause = battery.probes.iter().find(|probe| matches!(probe, Probe::Clause { .. })).map(super::lines::probe);
        self.draw(&Drawing {
            message,
            span: self.span(&item.file, item.place),
            labels: &labels.collect::<Vec<_>>(),
            notes: &notes.take(1).collect::<Vec<_>>(),
            help: Some(clause.as_deref().unwrap_or("say in the contract what tells the right result from these")),
            ..plain
        })
    }
}
