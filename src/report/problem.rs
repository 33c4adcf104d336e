//! A report as one flat list of what needs attention, for CI, editors and agents.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Bindings, Counterexample, Diagnostic, Goal, GoalStatus, Item, Label, Place, Report, Severity, Status};

/// A source error, an unproved goal, or a contract that says too little.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Problem {
    /// Only an error fails the run.
    pub severity: Severity,
    /// A diagnostic's code, a goal's kind, `vacuous`, `weak` or `level`.
    pub kind: &'static str,
    /// The goal's address, or else the item's name.
    pub address: Option<String>,
    pub item: Option<String>,
    pub file: String,
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    pub explanation: Option<String>,
    pub counterexample: Option<Counterexample>,
    /// What the annotations allow, where no real input was found.
    #[serde(skip_serializing_if = "Bindings::is_empty")]
    pub state: Bindings,
    pub next: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Label>,
}

impl Report {
    /// The messages about the source come first, and then each item's problems.
    pub fn problems(&self) -> Vec<Problem> {
        self.diagnostics.iter().map(Problem::from).chain(self.items.iter().flat_map(|item| item.problems())).collect()
    }
}

impl Item {
    /// Without its source errors, which are among the report's diagnostics.
    pub fn problems(&self) -> Vec<Problem> {
        let mut found: Vec<Problem> = self.failures().into_iter().map(|goal| self.unproved(goal)).collect();
        // Other goals wait for a hole.
        found.sort_by_key(|problem| problem.counterexample.is_none() && problem.kind != "hole");
        found.extend(self.loose_contract());
        if self.fails && self.status == Status::Unsupported {
            let next = "write it without that, or take its contract on trust with `#[verifier::external_body]`".into();
            found.push(self.problem(
                "unsupported",
                self.place,
                format!("`{}` uses what forge does not model", self.name),
                next,
            ));
        } else if self.fails
            && self.status != Status::Error
            && found.iter().all(|each| each.severity != Severity::Error)
        {
            let next = match self.rests_on.first() {
                Some(lowest) => format!("prove `{lowest}`, on which it rests"),
                None => "give the solver a larger `--budget`".into(),
            };
            found.push(self.problem("level", self.place, format!("`{}` is below the required level", self.name), next));
        }
        found
    }

    fn problem(&self, kind: &'static str, place: Place, message: String, next: String) -> Problem {
        Problem {
            severity: if self.fails { Severity::Error } else { Severity::Warning },
            kind,
            address: Some(self.name.clone()),
            item: Some(self.name.clone()),
            file: self.file.clone(),
            place,
            message,
            explanation: None,
            counterexample: None,
            state: Bindings::default(),
            next,
            related: Vec::new(),
        }
    }

    fn unproved(&self, goal: &Goal) -> Problem {
        let next = goal.suggestion.clone().unwrap_or("add the facts that it needs to the contract".into());
        let plain = self.problem(goal.kind, goal.place, format!("{}: {}", goal.status, goal.text), next);
        Problem {
            severity: if goal.status == GoalStatus::Unknown { plain.severity } else { Severity::Error },
            address: Some(goal.address.clone()),
            explanation: goal.explanation.clone(),
            counterexample: goal.counterexample.clone(),
            state: goal.state.clone(),
            related: goal.related.iter().cloned().chain(self.culprit(goal)).collect(),
            ..plain
        }
    }

    fn culprit(&self, goal: &Goal) -> Option<Label> {
        let place = goal.counterexample.as_ref()?.culprit?;
        Some(Label { file: self.file.clone(), place, text: Counterexample::CULPRIT.into() })
    }

    fn loose_contract(&self) -> Option<Problem> {
        let (battery, status) = (&self.battery, self.warning.unwrap_or(self.status));
        let (place, reason, suggestion) = match (&battery.vacuity, &battery.weakness) {
            (Some(vacuity), _) => (vacuity.place, &vacuity.reason, vacuity.suggestion.clone()),
            (None, weakness) => {
                let clause = battery.survivors.iter().find_map(|survivor| survivor.suggestion.as_ref());
                (self.place, weakness.as_ref()?, clause.map(|clause| format!("add `{clause}`")))
            }
        };
        let next = suggestion.unwrap_or("say in the contract what tells the right result from a wrong one".into());
        let related = battery.survivors.iter().map(|survivor| Label {
            file: self.file.clone(),
            place: survivor.place,
            text: format!("as `{}`, {}", survivor.mutated, survivor.witness),
        });
        let related: Vec<Label> = related.collect();
        Some(Problem {
            severity: if self.warning.is_some() { Severity::Warning } else { Severity::Error },
            explanation: battery
                .survivors
                .first()
                .map(|first| format!("it accepts `{}` for `{}`: {}", first.mutated, first.original, first.witness)),
            related,
            ..self.problem(status.as_str(), place, format!("{status} contract: {reason}"), next)
        })
    }
}

impl From<&Diagnostic> for Problem {
    fn from(said: &Diagnostic) -> Problem {
        let is_caption = |label: &&Label| label.file == said.file && label.place == said.place;
        let usual =
            if said.place.line > 0 { "correct the source at this place" } else { "correct this, and try again" };
        Problem {
            severity: said.severity,
            kind: said.code,
            address: said.item.clone(),
            item: said.item.clone(),
            file: said.file.clone(),
            place: said.place,
            message: said.message.clone(),
            explanation: said.labels.iter().find(is_caption).map(|label| label.text.clone()),
            counterexample: None,
            state: Bindings::default(),
            next: said.help.clone().unwrap_or(usual.into()),
            related: said.labels.iter().filter(|label| !is_caption(label)).cloned().collect(),
        }
    }
}

impl Problem {
    /// All but its places, as a few lines.
    pub fn text(&self) -> String {
        let found = self.counterexample.as_ref();
        let because = found.into_iter().flat_map(|found| &found.because).map(|reason| format!("because {reason}"));
        let cause = [self.message.clone()].into_iter().chain(self.explanation.clone()).chain(because);
        let lines = [
            found.map(|found| format!("counterexample: {}", found.call)),
            found.filter(|found| !found.values.is_empty()).map(|found| format!("values: {}", found.values)),
            found.and_then(Counterexample::lines_taken).map(|lines| format!("lines run: {lines}")),
            (!self.state.is_empty()).then(|| format!("allowed state: {}", self.state)),
            Some(format!("help: {}", self.next)),
        ];
        cause.chain(lines.into_iter().flatten()).collect::<Vec<_>>().join("\n")
    }
}
