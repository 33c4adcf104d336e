//! The prover's own methods. They take the turn only to see the source, so other clients go on while they work.

use serde::Serialize;

use super::{Method, versioned};
use crate::serve::hub::Caller;
use crate::serve::params::Shape::{Count, List, Table, Text};
use crate::serve::params::{Arguments, Param, optional, required};
use crate::serve::rpc::{Error, Outcome};
use crate::session::Snapshot;
use crate::session::prover::{Answer, Premises, Trial};

const USUAL_DEPTH: u64 = 1000;

const VARIABLES: Param =
    optional("variables", Table, "the unknowns and their types, such as {\"x\": \"u32\", \"xs\": \"&[u8]\"}");
const ASSUME: Param = optional("assume", List, "conditions that are taken to hold, written as in a contract");

pub const METHODS: &[Method] = &[
    Method {
        name: "execute",
        about: "Run a function on concrete or unknown arguments until it returns, branches or reaches a depth. \
            Gives the states, each with its path condition, an example input and why it stopped. \
            To go on from a state, call again with its `condition` as `assume` and its `variables`.",
        params: &[
            required("function", Text, "its name"),
            optional(
                "arguments",
                Table,
                "an expression for each parameter that is not to stay unknown, such as {\"n\": \"3\"}",
            ),
            VARIABLES,
            ASSUME,
            optional(
                "depth",
                Count(Trial::MAX_DEPTH as u64),
                "the most statements, calls and loop turns on one path; the default is 1000",
            ),
            optional(
                "branches",
                Count(Trial::MAX_STATES as u64),
                "how many undecided branches a path goes past; the default is 0",
            ),
        ],
        only_reads: true,
        run: |caller, given| {
            let trial = Trial {
                function: given.text("function"),
                arguments: given.table("arguments"),
                depth: given.count("depth").unwrap_or(USUAL_DEPTH) as u32,
                branches: given.count("branches").unwrap_or(0) as u32,
            };
            answer(caller, |snapshot| snapshot.execute(&trial, &premises(given), caller.cancel))
        },
    },
    Method {
        name: "simplify",
        about: "A simpler form of an expression, proved equal to it under the assumptions.",
        params: &[required("expression", Text, "written as in a contract"), VARIABLES, ASSUME],
        only_reads: true,
        run: |caller, given| {
            answer(caller, |snapshot| snapshot.simplify(&premises(given), &given.text("expression"), caller.cancel))
        },
    },
    Method {
        name: "implies",
        about: "Whether the assumptions give a claim: `valid`, `invalid` with a counterexample that was run, or `unknown`.",
        params: &[required("claim", Text, "a condition, written as in a contract"), VARIABLES, ASSUME],
        only_reads: true,
        run: |caller, given| {
            answer(caller, |snapshot| snapshot.implies(&premises(given), &given.text("claim"), caller.cancel))
        },
    },
    Method {
        name: "get-model",
        about: "Values that satisfy a condition: `sat` with a model that was run, `unsat`, or `unknown`.",
        params: &[required("condition", List, "its conjuncts, written as in a contract"), VARIABLES],
        only_reads: true,
        run: |caller, given| {
            let premises = Premises { variables: given.table("variables"), assume: given.list("condition") };
            answer(caller, |snapshot| snapshot.model(&premises, caller.cancel))
        },
    },
];

fn premises(given: &Arguments) -> Premises {
    Premises { variables: given.table("variables"), assume: given.list("assume") }
}

fn answer<T: Serialize>(caller: Caller, work: impl FnOnce(&Snapshot) -> Answer<T>) -> Outcome {
    let (version, snapshot) = caller.turn().map(|(turn, snapshot)| (turn.version(), snapshot))?;
    let answer = work(&snapshot);
    caller.go_on()?;
    answer.map(|answer| versioned(version, answer)).map_err(|reasons| Error::refusing(&reasons))
}
