//! The answers to the commands that ask about one function, machine or type, and what a hole's goal shows.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Bindings, Counterexample, Place, Reason, named};

/// What is wanted at a hole, and what there is to work with. All of it is in the function's own spelling.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Hole {
    /// With its `?`.
    pub name: String,
    /// None where it stands for statements.
    #[serde(rename = "type")]
    pub ty: Option<String>,
    /// The texts of the goals that wait for it.
    pub wanted: Vec<String>,
    /// Each name in scope, with its type.
    pub variables: Bindings,
    pub facts: Vec<String>,
}

impl Hole {
    /// As rows of a heading and a text: what is wanted first.
    pub fn rows(&self) -> Vec<(&'static str, String)> {
        let shape = self.ty.as_ref().map_or("statements".into(), |ty| format!("a value of type {ty}"));
        let variables: Vec<String> =
            self.variables.iter().map(|each| format!("{}: {}", each.name, each.value)).collect();
        let mut rows = vec![("wanted", shape)];
        rows.extend(self.wanted.iter().map(|text| ("so that", text.clone())));
        rows.extend((!variables.is_empty()).then(|| ("in scope", variables.join(", "))));
        rows.extend(self.facts.iter().map(|text| ("known", text.clone())));
        rows
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Insight {
    Fill(Filled),
    Ask(Answer),
    Why(Grounds),
    Trace(Trace),
    Machine(Box<super::Stepping>),
    Prompt(Prompt),
    /// One valid value, written both ways.
    Value {
        literal: String,
        json: String,
    },
}

/// A question of `:elicit`. The next entry, or `Command::Answer`, answers it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Prompt {
    /// As in `Order.items[0].price`.
    pub path: String,
    /// A type, or words.
    pub wanted: String,
    /// The variants, if it asks for one.
    pub choices: Vec<String>,
    /// The invariants that the answer must keep.
    pub rules: Vec<String>,
}

/// The text at `place` of `file` was a hole, and is `code` now. The verdict follows as after any edit.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Filled {
    pub item: String,
    pub hole: String,
    pub file: String,
    #[serde(flatten)]
    pub place: Place,
    pub code: String,
    /// Forge found the code, and proved every goal that does not wait for another hole.
    pub found: bool,
}

named! {
    Truth {
        Proved = "proved",
        /// On a real run.
        False = "false",
        Unknown = "unknown",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Answer {
    pub address: String,
    pub fact: String,
    pub truth: Truth,
    pub explanation: Option<String>,
    pub counterexample: Option<Counterexample>,
    /// If unknown: values that the annotations allow, and of which it is false.
    pub state: Bindings,
    /// If proved: the addresses of the unproved goals that the proof may lean on.
    pub given: Vec<String>,
}

/// The facts that a proof used. None of them can be left out of it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Grounds {
    pub address: String,
    pub text: String,
    pub facts: Vec<Ground>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Ground {
    pub line: Option<u32>,
    pub text: String,
    /// Where it comes from: `precondition`, `test`, `promised by f`…
    pub source: String,
}

/// One run of a function.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Trace {
    pub call: String,
    pub file: String,
    pub inputs: Bindings,
    /// Of a long run, the first and the last.
    pub steps: Vec<Step>,
    /// How the run ends: `a + b is 4294967296`.
    pub ending: String,
    /// Of the check that fails, if it is in this function.
    pub ending_line: Option<u32>,
    pub fails: bool,
    /// As in a counterexample.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub because: Vec<Reason>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Step {
    /// Counts from 1, so a gap shows that steps were left out.
    pub number: u64,
    pub line: u32,
    pub text: String,
    /// Of the variables that it set.
    pub values: Bindings,
}
