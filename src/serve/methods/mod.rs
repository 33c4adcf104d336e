//! The methods that `forge serve` and `forge mcp` have in common, as one table. Each is a type: its fields are its
//! parameters, and its documentation is what a client is told.

mod advice;
mod editing;
mod holes;
mod mending;
mod prover;
mod reading;
mod verdict;

use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::hub::{Caller, Heard};
use super::params;
use super::rpc::{Error, Outcome};
use crate::session::report::{Diagnostic, Severity};
use crate::session::{Command, Reply, Snapshot};

trait Call: DeserializeOwned + JsonSchema {
    /// It changes neither the workspace nor anything outside it.
    const ONLY_READS: bool;
    type Result: Serialize + JsonSchema;

    fn run(self, caller: Caller) -> Answer<Self::Result>;
}

/// Every result starts with the version that it is about.
#[derive(Serialize, JsonSchema)]
struct Versioned<T> {
    version: u64,
    #[serde(flatten)]
    fields: T,
}

type Answer<T> = Outcome<Versioned<T>>;

pub struct Method {
    pub name: &'static str,
    pub only_reads: bool,
    input_schema: fn() -> Schema,
    pub output_schema: fn() -> Schema,
    run: fn(&str, Caller, &Value) -> Outcome,
}

pub const ALL: &[Method] = &[
    Method::of::<editing::Define>("define"),
    Method::of::<editing::AddModule>("add-module"),
    Method::of::<editing::Load>("load"),
    Method::of::<editing::DropItem>("drop"),
    Method::of::<editing::Undo>("undo"),
    Method::of::<editing::Save>("save"),
    Method::of::<editing::Set>("settings"),
    Method::of::<reading::Guide>("guide"),
    Method::of::<reading::Verify>("verify"),
    Method::of::<reading::Goals>("goals"),
    Method::of::<reading::Show>("show"),
    Method::of::<reading::Compare>("diff"),
    Method::of::<reading::Evaluate>("evaluate"),
    Method::of::<reading::Audit>("audit"),
    Method::of::<reading::Compile>("build"),
    Method::of::<mending::FindRepairs>("repair"),
    Method::of::<mending::Apply>("apply"),
    Method::of::<holes::Fill>("fill"),
    Method::of::<holes::StateAt>("state"),
    Method::of::<holes::Ask>("ask"),
    Method::of::<holes::Why>("why"),
    Method::of::<holes::Step>("trace"),
    Method::of::<prover::Execute>("execute"),
    Method::of::<prover::Simplify>("simplify"),
    Method::of::<prover::Implies>("implies"),
    Method::of::<prover::GetModel>("get-model"),
];

/// The error has this `code`.
pub fn find(name: &str, code: i32) -> Outcome<&'static Method> {
    ALL.iter().find(|method| method.name == name).ok_or_else(|| {
        let names: Vec<&str> = ALL.iter().map(|method| method.name).collect();
        Error::new(code, format!("there is no `{name:.64}`; there are {}", names.join(", ")))
    })
}

impl Method {
    const fn of<C: Call>(name: &'static str) -> Method {
        Method {
            name,
            only_reads: C::ONLY_READS,
            input_schema: params::input_schema::<C>,
            output_schema: params::output_schema::<Versioned<C::Result>>,
            run: |name, caller, given| Ok(json!(params::parse::<C>(name, given)?.run(caller)?)),
        }
    }

    /// What it is for, and the schema of its parameters.
    pub fn describe(&self) -> (Option<Value>, Schema) {
        let mut schema = (self.input_schema)();
        (schema.remove("description"), schema)
    }

    pub fn call(&self, caller: Caller, params: &Value) -> Outcome {
        (self.run)(self.name, caller, params).map_err(advice::in_error)
    }
}

impl Heard {
    fn complaints(&self) -> Vec<Diagnostic> {
        let each = self.replies.iter().filter_map(|reply| match reply {
            Reply::Failed { diagnostics, .. } => Some(diagnostics),
            _ => None,
        });
        each.flatten().cloned().collect()
    }

    fn unless_refused(self) -> Outcome<Heard> {
        let complaints = self.complaints();
        if complaints.iter().any(|said| said.severity == Severity::Error) {
            Err(Error::refusing(&complaints))
        } else {
            Ok(self)
        }
    }

    /// What `pick` makes of the first reply that it knows.
    fn reply<T>(&self, pick: impl Fn(&Reply) -> Option<T>) -> Outcome<T> {
        self.replies.iter().find_map(pick).ok_or_else(|| match &self.complaints()[..] {
            [] => Error::usage("a file changed before there was an answer", "ask again"),
            complaints => Error::refusing(complaints),
        })
    }
}

/// A command as the watchers see it typed.
fn entry(command: &str, argument: &Option<String>) -> String {
    format!(":{command} {}", argument.as_deref().unwrap_or_default())
}

/// Puts a command to the session, and gives what `pick` makes of its reply.
fn ask<T>(caller: Caller, entry: &str, command: Command, pick: impl Fn(&Reply) -> Option<T>) -> Answer<T> {
    let (mut turn, _) = caller.turn()?;
    turn.announce(entry);
    let fields = turn.run(command, false)?.reply(pick)?;
    Ok(Versioned { version: turn.version(), fields })
}

/// Takes the turn only to see the source, so other clients go on while it works.
fn work_apart<T>(caller: Caller, work: impl FnOnce(&Snapshot) -> Result<T, Vec<Diagnostic>>) -> Answer<T> {
    let (version, snapshot) = caller.turn().map(|(turn, snapshot)| (turn.version(), snapshot))?;
    let answer = work(&snapshot);
    caller.go_on()?;
    answer.map(|fields| Versioned { version, fields }).map_err(|reasons| Error::refusing(&reasons))
}
