//! The methods that `forge serve` and `forge mcp` have in common, as one table.

mod editing;
mod holes;
mod mending;
mod prover;
mod reading;
mod verdict;

use serde::Serialize;
use serde_json::{Value, json};

use super::hub::{Caller, Heard};
use super::params::{Arguments, Param};
use super::rpc::{Error, Outcome};
use crate::session::Reply;
use crate::session::report::{Diagnostic, Severity};

pub struct Method {
    pub name: &'static str,
    pub about: &'static str,
    pub params: &'static [Param],
    /// It changes neither the workspace nor anything outside it.
    pub only_reads: bool,
    run: fn(Caller, &Arguments) -> Outcome,
}

pub fn all() -> impl Iterator<Item = &'static Method> {
    [editing::METHODS, reading::METHODS, mending::METHODS, holes::METHODS, prover::METHODS].into_iter().flatten()
}

/// The error has this `code`.
pub fn find(name: &str, code: i32) -> Outcome<&'static Method> {
    all().find(|method| method.name == name).ok_or_else(|| {
        let names: Vec<&str> = all().map(|method| method.name).collect();
        Error::new(code, format!("there is no `{name:.64}`; there are {}", names.join(", ")))
    })
}

impl Method {
    pub fn call(&self, caller: Caller, params: &Value) -> Outcome {
        (self.run)(caller, &Arguments::of(self.name, self.params, params)?)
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

/// Every result starts with the version that it is about.
fn versioned(version: u64, fields: impl Serialize) -> Value {
    let mut result = json!({"version": version});
    if let (Value::Object(result), Value::Object(fields)) = (&mut result, json!(fields)) {
        result.extend(fields);
    }
    result
}
