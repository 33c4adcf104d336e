//! Filling holes, and questions about one place in a function.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::editing::{Base, Wait, carry_out};
use super::reading::settled_snapshot;
use super::verdict::{Edited, after_edit};
use super::{Answer, Call, Versioned, ask, entry};
use crate::serve::hub::Caller;
use crate::serve::rpc::Error;
use crate::session::report::{self, Filled, Grounds, Insight, State, Trace};
use crate::session::{Command, Document, Reply};

/// One kind of `Insight`, as that serialises.
#[derive(Serialize, JsonSchema)]
pub struct Kind<T> {
    kind: &'static str,
    #[serde(flatten)]
    fields: T,
}

/// Put code in a hole and verify again; without code, search for a small expression that closes its goals.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fill {
    /// `?0`, or `f.?0`
    hole: String,
    /// an expression or statements
    code: Option<String>,
    #[serde(default)]
    base: Base,
    #[serde(default)]
    wait: Wait,
}

#[derive(Serialize, JsonSchema)]
pub struct WithFilling {
    #[serde(flatten)]
    edited: Edited,
    filled: Kind<Filled>,
}

impl Call for Fill {
    const ONLY_READS: bool = false;
    type Result = WithFilling;

    fn run(self, caller: Caller) -> Answer<WithFilling> {
        let (mut turn, Fill { hole, code, wait, .. }) = (caller.editing(self.base.0)?, self);
        let heard = carry_out(&mut turn, wait, &entry(&format!("fill {hole}"), &code), Command::Fill { hole, code })?;
        let Versioned { version, fields: edited } = after_edit(&mut turn, &heard, None)?;
        let filled = heard.reply(|reply| match reply {
            Reply::Insight(Insight::Fill(filled)) => Some(Kind { kind: "fill", fields: filled.clone() }),
            _ => None,
        })?;
        Ok(Versioned { version, fields: WithFilling { edited, filled } })
    }
}

/// The proof state at a line of a function: what is known there, what is still to be shown, and what each goal that
/// is proved on that line used.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StateAt {
    /// counts from 1
    line: u32,
    /// the default is `<input>`, the text of the last `define`; before any, the only file
    file: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct StateIn {
    /// In which its lines are counted.
    file: String,
    #[serde(flatten)]
    state: State,
}

impl Call for StateAt {
    const ONLY_READS: bool = true;
    type Result = StateIn;

    fn run(self, caller: Caller) -> Answer<StateIn> {
        let (turn, snapshot, update) = settled_snapshot(caller)?;
        let text = turn.last_sent().filter(|_| self.file.as_deref().is_none_or(|file| file == Document::ENTRY));
        let (version, sent) = (turn.version(), text.map(|text| snapshot.find_sent(text)));
        drop(turn);
        let names: Vec<&str> = snapshot.documents().iter().map(|document| document.name.as_str()).collect();
        let is_it = |name: &&str, file: &str| *name == file || caller.hub.is_same_file(name, file);
        let home = match (&sent, &self.file, &names[..]) {
            (Some(sent), ..) => sent.home(self.line),
            (None, Some(file), _) if let Some(name) = names.iter().find(|name| is_it(name, file)) => {
                Some((*name, self.line))
            }
            (None, None, [only]) => Some((*only, self.line)),
            (None, ..) => {
                let next = format!("give `file` as one of [{:.400}], or `load` it", names.join(", "));
                return Err(Error::usage("that names no one document of the workspace", next));
            }
        };
        let found =
            home.and_then(|(file, line)| Some((file, snapshot.state_at(&update.report, file, line, caller.cancel)?)));
        caller.go_on()?;
        let Some((file, mut state)) = found else {
            let message = format!("line {} is in no function that is free of source errors", self.line);
            return Err(Error::usage(message, "`show` gives the present source, with each item's file and line"));
        };
        if let Some(sent) = &sent {
            for goal in &mut state.goals {
                goal.line = sent.line(file, goal.line).unwrap_or(goal.line);
            }
            // A fact from outside the text has no line in it.
            for fact in state.goals.iter_mut().flat_map(|goal| goal.used.iter_mut().flatten()).chain(&mut state.known) {
                fact.line = fact.line.and_then(|line| sent.line(file, line));
            }
        }
        let file = if sent.is_some() { Document::ENTRY } else { file }.into();
        Ok(Versioned { version, fields: StateIn { file, state } })
    }
}

/// Whether a fact holds at one place in a function: `proved`, `false` with a real input, or `unknown`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    /// a goal, a hole, `f` for its exit, `f.loop#1` for a loop's head, or `f:LINE` with a line of its file
    address: String,
    /// a condition over the variables there
    fact: String,
}

impl Call for Ask {
    const ONLY_READS: bool = true;
    type Result = Kind<report::Answer>;

    fn run(self, caller: Caller) -> Answer<Self::Result> {
        let Ask { address, fact } = self;
        ask(caller, &format!(":ask {address} {fact}"), Command::Ask { address, fact }, |reply| match reply {
            Reply::Insight(Insight::Ask(answer)) => Some(Kind { kind: "ask", fields: answer.clone() }),
            _ => None,
        })
    }
}

/// The facts that a goal's proof used.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Why {
    /// a proved goal
    address: String,
}

impl Call for Why {
    const ONLY_READS: bool = true;
    type Result = Kind<Grounds>;

    fn run(self, caller: Caller) -> Answer<Self::Result> {
        ask(caller, &format!(":why {}", self.address), Command::Why(self.address), |reply| match reply {
            Reply::Insight(Insight::Why(grounds)) => Some(Kind { kind: "why", fields: grounds.clone() }),
            _ => None,
        })
    }
}

/// Step through a counterexample or a call, with the values at each line.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// a refuted goal, a function or a call; the default is the newest counterexample
    target: Option<String>,
}

impl Call for Step {
    const ONLY_READS: bool = true;
    type Result = Kind<Trace>;

    fn run(self, caller: Caller) -> Answer<Self::Result> {
        ask(caller, &entry("trace", &self.target), Command::Trace(self.target), |reply| match reply {
            Reply::Insight(Insight::Trace(trace)) => Some(Kind { kind: "trace", fields: trace.clone() }),
            _ => None,
        })
    }
}
