//! Filling holes, and questions about one place in a function.

use serde_json::json;

use super::Method;
use super::editing::{BASE, WAIT, carry_out};
use super::reading::ask;
use super::verdict::after_edit;
use crate::serve::params::Shape::Text;
use crate::serve::params::{optional, required};
use crate::session::{Command, Reply};

pub const METHODS: &[Method] = &[
    Method {
        name: "fill",
        about: "Put code in a hole and verify again; without code, search for a small expression that closes its goals.",
        params: &[
            required("hole", Text, "`?0`, or `f.?0`"),
            optional("code", Text, "an expression or statements"),
            BASE,
            WAIT,
        ],
        only_reads: false,
        run: |caller, given| {
            let mut turn = caller.editing(given.count("base"))?;
            let entry = format!(":fill {} {}", given.text("hole"), given.text("code"));
            let heard = carry_out(
                &mut turn,
                given,
                &entry,
                Command::Fill { hole: given.text("hole"), code: given.optional("code") },
            )?;
            let mut result = after_edit(&mut turn, &heard)?;
            result["filled"] = heard.reply(insight)?;
            Ok(result)
        },
    },
    Method {
        name: "ask",
        about: "Whether a fact holds at one place in a function: `proved`, `false` with a real input, or `unknown`.",
        params: &[
            required("address", Text, "a goal, a hole, `f` for its exit, `f.loop#1` for a loop's head, or `f:LINE`"),
            required("fact", Text, "a condition over the variables there"),
        ],
        only_reads: true,
        run: |caller, given| {
            let (address, fact) = (given.text("address"), given.text("fact"));
            ask(caller, &format!(":ask {address} {fact}"), Command::Ask { address, fact }, insight)
        },
    },
    Method {
        name: "why",
        about: "The facts that a goal's proof used.",
        params: &[required("address", Text, "a proved goal")],
        only_reads: true,
        run: |caller, given| {
            ask(caller, &format!(":why {}", given.text("address")), Command::Why(given.text("address")), insight)
        },
    },
    Method {
        name: "trace",
        about: "Step through a counterexample or a call, with the values at each line.",
        params: &[optional(
            "target",
            Text,
            "a refuted goal, a function or a call; the default is the newest counterexample",
        )],
        only_reads: true,
        run: |caller, given| {
            ask(caller, &format!(":trace {}", given.text("target")), Command::Trace(given.optional("target")), insight)
        },
    },
];

fn insight(reply: &Reply) -> Option<serde_json::Value> {
    if let Reply::Insight(insight) = reply { Some(json!(insight)) } else { None }
}
