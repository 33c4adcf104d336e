//! One goal of a report: what had to hold, whether it does, and the values that show why not.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::{Hole, Label, Place, named};

named! {
    GoalStatus {
        Refuted = "refuted",
        Open = "open",
        /// The solver ran out.
        Unknown = "unknown",
        Proved = "proved",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Goal {
    /// Stable across edits elsewhere: `sum.loop#1.inv#1`.
    pub address: String,
    /// `postcondition`, `overflow`, `invariant-kept`…
    pub kind: &'static str,
    /// In its item's file.
    #[serde(flatten)]
    pub place: Place,
    /// What must hold: `a + b fits u32`.
    pub text: String,
    pub status: GoalStatus,
    /// Who decided it: `fast`, `z3`, or `run` for the interpreter.
    pub engine: Option<&'static str>,
    pub counterexample: Option<Counterexample>,
    /// The next move, unless it is proved.
    pub suggestion: Option<String>,
    /// What went wrong, unless it is proved: `a + b is 4294967296`.
    pub explanation: Option<String>,
    /// For an open goal: values that the annotations allow, though no real input was found to reach them.
    #[serde(skip_serializing_if = "Bindings::is_empty")]
    pub state: Bindings,
    /// Other places that matter, such as the callee's `req`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Label>,
    /// For a hole's own goal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hole: Option<Hole>,
    /// The holes whose code decides it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waits_for: Vec<String>,
    /// Why the fast engine passed it on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback: Option<String>,
    /// Z3's resource units.
    pub effort: u64,
    /// Only under `--timings`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_ms: Option<f64>,
    #[serde(skip)]
    pub(crate) obligation: crate::ir::Obligation,
}

/// An input that the interpreter has run and seen fail.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Counterexample {
    /// In parameter order.
    pub inputs: Bindings,
    pub replayed: bool,
    /// To paste at the prompt: `mid(1, 4294967295)`.
    pub call: String,
    /// Other values where it failed, such as `result`, and what boundaries were taken to return.
    pub values: Bindings,
    /// The failed check opened up, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub because: Vec<Reason>,
    /// Each line of the function on which a statement or a test that ran starts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<u32>,
    /// The body has other lines than those.
    #[serde(skip)]
    pub skips_lines: bool,
    /// A guess at the code that is wrong, for a clause that fails. A check in the code is its own suspect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub culprit: Option<Place>,
    #[serde(skip)]
    pub(crate) found: Arc<crate::eval::Counterexample>,
}

impl Counterexample {
    pub const CULPRIT: &str = "the likeliest culprit";

    /// The inputs and then the other values. An input that has another value by then is called `old(x)`.
    pub fn all_values(&self) -> Bindings {
        let input = |Binding { name, value }: &Binding| {
            let has_changed = self.values.iter().any(|later| later.name == *name);
            Binding { name: if has_changed { format!("old({name})") } else { name.clone() }, value: value.clone() }
        };
        Bindings(self.inputs.iter().map(input).chain(self.values.iter().cloned()).collect())
    }

    /// `3-5, 8`. None if the run took every line.
    pub fn lines_taken(&self) -> Option<String> {
        let stretch = |lines: &[u32]| match lines {
            [first, .., last] => format!("{first}-{last}"),
            _ => lines[0].to_string(),
        };
        let stretches: Vec<String> = self.lines.chunk_by(|line, next| line + 1 == *next).map(stretch).collect();
        (self.skips_lines && !stretches.is_empty()).then(|| stretches.join(", "))
    }
}

/// A part of a failed check, or of a spec function that it calls, as a run evaluated it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Reason {
    /// With each index replaced by its value: `self.data[0] <= self.data[2]`.
    pub text: String,
    /// `false`, `true` or `undefined`.
    pub is: &'static str,
    /// The variables of its quantifiers and of its spec function.
    pub at: Bindings,
    /// Of what it compares.
    pub values: Bindings,
    pub file: String,
    #[serde(flatten)]
    pub place: Place,
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} is {}", self.text, self.is)?;
        if !self.at.is_empty() {
            write!(f, " at {}", self.at)?;
        }
        for (position, Binding { name, value }) in self.values.iter().enumerate() {
            write!(f, "{} {name} is {value}", if position == 0 { ":" } else { "," })?;
        }
        Ok(())
    }
}

/// A name or an expression, and its value as a literal of the language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub name: String,
    pub value: String,
}

/// In JSON, an object that keeps this order. It displays as `a = 1, b = 2`.
#[derive(Clone, Debug, Default, PartialEq, Eq, JsonSchema)]
#[schemars(with = "std::collections::BTreeMap<String, String>")]
pub struct Bindings(pub Vec<Binding>);

impl Bindings {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Binding> {
        self.0.iter()
    }
}

impl FromIterator<(String, String)> for Bindings {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Bindings {
        Bindings(pairs.into_iter().map(|(name, value)| Binding { name, value }).collect())
    }
}

impl Serialize for Bindings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|binding| (&binding.name, &binding.value)))
    }
}

impl std::fmt::Display for Bindings {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let each: Vec<String> = self.iter().map(|Binding { name, value }| format!("{name} = {value}")).collect();
        f.write_str(&each.join(", "))
    }
}
