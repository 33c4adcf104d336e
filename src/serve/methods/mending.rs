//! Looking for repairs, and making them.

use serde_json::json;

use super::Method;
use super::editing::{BASE, WAIT, carry_out};
use super::reading::ask;
use super::verdict::after_edit;
use crate::serve::params::Shape::{Count, Text};
use crate::serve::params::optional;
use crate::serve::rpc::Error;
use crate::session::{Command, Reply};

pub const METHODS: &[Method] = &[
    Method {
        name: "repair",
        about: "Look for edits that mend an item: invariants and measures, a small patch to the body, or a changed contract. \
            Each offer is numbered, has a diff, and is verified already. Nothing changes until `apply`.",
        params: &[optional("name", Text, "the item; the default is all that need it")],
        only_reads: true,
        run: |caller, given| {
            ask(caller, &format!(":repair {}", given.text("name")), Command::Repair(given.optional("name")), |reply| {
                let Reply::Repairs(found) = reply else { return None };
                Some(json!({"items": found.items}))
            })
        },
    },
    Method {
        name: "apply",
        about: "Make an edit that `repair` offered. A file without unsaved changes is written at once.",
        params: &[
            optional(
                "number",
                Count(u32::MAX as u64),
                "the offer; the default is each item's best, unless that weakens a contract",
            ),
            BASE,
            WAIT,
        ],
        only_reads: false,
        run: |caller, given| {
            let (mut turn, number) = (caller.editing(given.count("base"))?, given.count("number"));
            if !turn.has_the_offers() {
                return Err(Error::usage("the last repairs were found for another client", "call `repair` again"));
            }
            let entry = format!(":apply {}", number.map(|number| number.to_string()).unwrap_or_default());
            let heard = carry_out(&mut turn, given, &entry, Command::Apply(number.map(|number| number as usize)))?;
            after_edit(&mut turn, &heard)
        },
    },
];
