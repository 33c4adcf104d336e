//! How each contract compares with its version at a git revision: the JSON of `forge diff --json`.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Bindings, Diagnostic, Place, Report, SCHEMA, Severity, named};

named! {
    Change {
        Weaker = "weaker",
        /// Neither proved as strong as it was, nor shown to be weaker.
        Unknown = "unknown",
        Removed = "removed",
        Stronger = "stronger",
        Added = "added",
        Same = "same",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Diff {
    pub schema: u32,
    pub ok: bool,
    /// As it was asked for.
    pub revision: String,
    pub commit: String,
    /// In source order, with the removed ones last.
    pub items: Vec<Compared>,
    /// The present source's errors, and forge's own.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Compared {
    pub name: String,
    pub file: String,
    /// The changed clause, or else the name. A removed item has no place.
    #[serde(flatten)]
    pub place: Place,
    pub change: Change,
    pub witness: Option<Witness>,
    /// Why it is `weaker` or `unknown`.
    pub reason: Option<String>,
    /// What it now takes on trust or accepts, and did not.
    pub trust: Vec<String>,
    /// What it may now do, and could not.
    pub effects: Vec<String>,
    /// How many of `trust` are acceptances.
    #[serde(skip)]
    pub acceptances: usize,
}

/// Values that the interpreter has run through both versions of a contract.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Witness {
    pub inputs: Bindings,
    pub replayed: bool,
    pub call: String,
    /// The result and the `&mut` parameters that only the new contract allows. Absent if it refuses the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outputs: Option<Bindings>,
}

impl Compared {
    pub fn new(name: String, file: String, place: Place, change: Change) -> Compared {
        Compared {
            name,
            file,
            place,
            change,
            witness: None,
            reason: None,
            trust: Vec::new(),
            effects: Vec::new(),
            acceptances: 0,
        }
    }

    /// How an editor marks an item that fails: with a note if it only accepts more, and otherwise with a warning.
    pub fn mark(&self, revision: &str) -> Diagnostic {
        let only_accepts =
            self.change > Change::Removed && self.effects.is_empty() && self.trust.len() == self.acceptances;
        let (complaints, (severity, code)) = match only_accepts {
            true => (
                vec![("trust", format!("since {revision}, {}", self.trust.join("; ")))],
                (Severity::Note, Diagnostic::ACCEPTED),
            ),
            false => (self.complaints(revision), (Severity::Warning, Diagnostic::WEAKENED)),
        };
        let message = Vec::from_iter(complaints.iter().map(|(_, text)| text.as_str())).join("; ");
        Diagnostic {
            file: self.file.clone(),
            place: self.place,
            item: Some(self.name.clone()),
            help: Some(if only_accepts { "have it reviewed" } else { help(complaints[0].0) }.into()),
            ..Diagnostic::new(severity, code, message)
        }
    }

    pub fn fails(&self) -> bool {
        self.change <= Change::Removed || !self.trust.is_empty() || !self.effects.is_empty()
    }

    /// Each way in which it fails: a code, and words to follow its name.
    pub fn complaints(&self, revision: &str) -> Vec<(&'static str, String)> {
        let reason = self.reason.as_deref().unwrap_or_default();
        let contract = match self.change {
            Change::Weaker => Some(format!("weaker than at {revision}: {reason}")),
            Change::Unknown => Some(format!("not known to be as strong as at {revision}: {reason}")),
            Change::Removed => Some(format!("removed since {revision}")),
            Change::Stronger | Change::Added | Change::Same => None,
        };
        let list = |code, what: &str, each: &[String]| {
            (!each.is_empty()).then(|| (code, format!("{what} than at {revision}: {}", each.join("; "))))
        };
        let others = [list("trust", "more trust", &self.trust), list("effects", "wider effects", &self.effects)];
        contract.map(|text| (self.change.as_str(), text)).into_iter().chain(others.into_iter().flatten()).collect()
    }
}

impl Diff {
    pub fn new(revision: String, commit: String, items: Vec<Compared>, diagnostics: Vec<Diagnostic>) -> Diff {
        let ok = !items.iter().any(Compared::fails) && diagnostics.is_empty();
        Diff { schema: SCHEMA, ok, revision, commit, items, diagnostics }
    }

    /// All that fails, as messages.
    pub fn report(&self) -> Report {
        let of_item = |item: &Compared| {
            let said = item.complaints(&self.revision).into_iter().map(|(code, text)| Diagnostic {
                file: item.file.clone(),
                place: item.place,
                item: Some(item.name.clone()),
                help: Some(help(code).into()),
                ..Diagnostic::new(Severity::Error, code, format!("`{}`: {text}", item.name))
            });
            Vec::from_iter(said)
        };
        Report::of(self.diagnostics.iter().cloned().chain(self.items.iter().flat_map(of_item)).collect())
    }

    /// `1 weaker · 12 same`.
    pub fn summary(&self) -> String {
        let count = |test: &dyn Fn(&Compared) -> bool| self.items.iter().filter(|item| test(item)).count();
        let changes = Change::ALL.map(|change| (count(&|item| item.change == change), change.as_str()));
        let others = [
            (count(&|item| !item.trust.is_empty()), "with more trust"),
            (count(&|item| !item.effects.is_empty()), "with wider effects"),
        ];
        let parts = changes.into_iter().chain(others).filter(|(count, _)| *count > 0);
        let parts: Vec<String> = parts.map(|(count, what)| format!("{count} {what}")).collect();
        if parts.is_empty() { "no contracts".into() } else { parts.join(" · ") }
    }
}

fn help(code: &str) -> &'static str {
    match code {
        "weaker" => "restore the contract and mend the body, or have the weaker contract reviewed",
        "unknown" => "compare the two versions by eye; a clause that is kept word for word needs no proof",
        "removed" => "restore it, or have its removal reviewed",
        "trust" => "prove it instead, or have what it takes on trust reviewed",
        _ => "do without the effect, or have the wider row reviewed",
    }
}
