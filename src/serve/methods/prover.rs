//! The prover's own methods.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Call, work_apart};
use crate::serve::hub::Caller;
use crate::serve::params::{List, Table, UpTo};
use crate::session::prover::{Execution, Implication, Model, Premises, Simplified, Trial};

const USUAL_DEPTH: u32 = 1000;

/// the unknowns and their types, such as {"x": "u32", "xs": "&[u8]"}
#[derive(Default, Deserialize, JsonSchema)]
struct Variables(Table);

/// conditions that are taken to hold, written as in a contract
#[derive(Default, Deserialize, JsonSchema)]
struct Assume(List);

fn premises(Variables(Table(variables)): Variables, Assume(List(assume)): Assume) -> Premises {
    Premises { variables, assume }
}

/// Run a function on concrete or unknown arguments until it returns, branches or reaches a depth. Gives the states,
/// each with its path condition, an example input and why it stopped. To go on from a state, call again with its
/// `condition` as `assume` and its `variables`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Execute {
    /// its name
    function: String,
    /// an expression for each parameter that is not to stay unknown, such as {"n": "3"}
    #[serde(default)]
    arguments: Table,
    #[serde(default)]
    variables: Variables,
    #[serde(default)]
    assume: Assume,
    /// the most statements, calls and loop turns on one path; the default is 1000
    depth: Option<UpTo<{ Trial::MAX_DEPTH }>>,
    /// how many undecided branches a path goes past; the default is 0
    branches: Option<UpTo<{ Trial::MAX_STATES as u32 }>>,
}

impl Call for Execute {
    const ONLY_READS: bool = true;
    type Result = Execution;

    fn run(self, caller: Caller) -> Answer<Execution> {
        let (depth, branches) = (self.depth.map_or(USUAL_DEPTH, |it| it.0), self.branches.map_or(0, |it| it.0));
        let trial = Trial { function: self.function, arguments: self.arguments.0, depth, branches };
        work_apart(caller, |snapshot| snapshot.execute(&trial, &premises(self.variables, self.assume), caller.cancel))
    }
}

/// A simpler form of an expression, proved equal to it under the assumptions.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Simplify {
    /// written as in a contract
    expression: String,
    #[serde(default)]
    variables: Variables,
    #[serde(default)]
    assume: Assume,
}

impl Call for Simplify {
    const ONLY_READS: bool = true;
    type Result = Simplified;

    fn run(self, caller: Caller) -> Answer<Simplified> {
        work_apart(caller, |it| it.simplify(&premises(self.variables, self.assume), &self.expression, caller.cancel))
    }
}

/// Whether the assumptions give a claim: `valid`, `invalid` with a counterexample that was run, or `unknown`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Implies {
    /// a condition, written as in a contract
    claim: String,
    #[serde(default)]
    variables: Variables,
    #[serde(default)]
    assume: Assume,
}

impl Call for Implies {
    const ONLY_READS: bool = true;
    type Result = Implication;

    fn run(self, caller: Caller) -> Answer<Implication> {
        work_apart(caller, |it| it.implies(&premises(self.variables, self.assume), &self.claim, caller.cancel))
    }
}

/// Values that satisfy a condition: `sat` with a model that was run, `unsat`, or `unknown`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetModel {
    /// its conjuncts, written as in a contract
    condition: List,
    #[serde(default)]
    variables: Variables,
}

impl Call for GetModel {
    const ONLY_READS: bool = true;
    type Result = Model;

    fn run(self, caller: Caller) -> Answer<Model> {
        work_apart(caller, |it| it.model(&premises(self.variables, Assume(self.condition)), caller.cancel))
    }
}
