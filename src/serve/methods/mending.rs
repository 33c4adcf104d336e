//! Looking for repairs, and making them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::editing::{Base, Wait, carry_out};
use super::verdict::{Edited, after_edit};
use super::{Answer, Call, ask, entry};
use crate::serve::hub::Caller;
use crate::serve::rpc::Error;
use crate::session::repairs::Repair;
use crate::session::{Command, Reply};

/// Look for edits that mend an item: invariants and measures, a small patch to the body, or a changed contract. Each
/// offer is numbered, has a diff, and is verified already. Nothing changes until `apply`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindRepairs {
    /// the item; the default is all that need it
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Offers {
    items: Vec<Repair>,
}

impl Call for FindRepairs {
    const ONLY_READS: bool = true;
    type Result = Offers;

    fn run(self, caller: Caller) -> Answer<Offers> {
        ask(caller, &entry("repair", &self.name), Command::Repair(self.name), |reply| match reply {
            Reply::Repairs(found) => Some(Offers { items: found.items.clone() }),
            _ => None,
        })
    }
}

/// Make an edit that `repair` offered. A file without unsaved changes is written at once.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Apply {
    /// the offer; the default is each item's best, unless that weakens a contract
    number: Option<usize>,
    #[serde(default)]
    base: Base,
    #[serde(default)]
    wait: Wait,
}

impl Call for Apply {
    const ONLY_READS: bool = false;
    type Result = Edited;

    fn run(self, caller: Caller) -> Answer<Edited> {
        let mut turn = caller.editing(self.base.0)?;
        if !turn.has_the_offers() {
            return Err(Error::usage("the last repairs were found for another client", "call `repair` again"));
        }
        let entry = entry("apply", &self.number.map(|number| number.to_string()));
        let heard = carry_out(&mut turn, self.wait, &entry, Command::Apply(self.number))?;
        after_edit(&mut turn, &heard, None)
    }
}
