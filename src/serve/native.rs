//! `forge serve`'s dialect: the table's methods by name, and those about the connection itself.

use serde::Deserialize;
use serde_json::json;

use super::hub::{Caller, Hub, Watcher};
use super::rpc::{Dialect, Error, Link, MAX_MESSAGE_BYTES, Outcome, Request};
use super::{methods, params};
use crate::session::Command;

/// Methods and fields may be added under one number; none is renamed.
const PROTOCOL: u32 = 1;

pub struct Native<'a> {
    pub hub: &'a Hub,
    /// Counts the connections from 1.
    pub client: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Describe {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Watch {
    /// Style the events' text with ANSI codes.
    #[serde(default)]
    color: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Enter {
    entry: String,
    base: Option<u64>,
}

impl Dialect for Native<'_> {
    fn is_urgent(&self, method: &str) -> bool {
        method == "cancel"
    }

    fn answer(&self, Request { method, params, cancel, .. }: &Request, link: &Link) -> Option<Outcome> {
        let caller = Caller { hub: self.hub, client: self.client, cancel };
        Some(match method.as_str() {
            "cancel" => match params.get("id") {
                Some(id) => Ok(json!({"cancelled": link.cancel(id)})),
                None => Err(Error::new(Error::INVALID_PARAMS, "`cancel` needs `id`: that of the request to stop")),
            },
            "describe" => params::parse(method, params).map(|Describe {}| describe()),
            "watch" => watch(caller, params, link),
            "enter" => enter(caller, params),
            _ => methods::find(method, Error::NO_METHOD).and_then(|method| method.call(caller, params)),
        })
    }
}

fn describe() -> serde_json::Value {
    let each = methods::ALL.iter().map(|method| {
        let (about, params) = method.describe();
        json!({"name": method.name, "about": about, "params": params, "result": (method.output_schema)()})
    });
    let (forge, methods) = (env!("CARGO_PKG_VERSION"), each.collect::<Vec<_>>());
    json!({"protocol": PROTOCOL, "forge": forge, "max_message_bytes": MAX_MESSAGE_BYTES, "methods": methods})
}

fn watch(caller: Caller, params: &serde_json::Value, link: &Link) -> Outcome {
    let Watch { color } = params::parse("watch", params)?;
    let (mut turn, _) = caller.turn()?;
    turn.watch(Watcher { client: caller.client, outbox: link.outbox.clone(), is_coloured: color });
    Ok(json!({"version": turn.version(), "client": caller.client}))
}

/// Anything that can be typed at the prompt. What comes of it goes to the watchers.
fn enter(caller: Caller, params: &serde_json::Value) -> Outcome {
    let Enter { entry, base } = params::parse("enter", params)?;
    let command = Command::parse(&entry).map_err(|error| Error::refusing(&[*error]))?;
    let mut turn = match command.as_ref().is_some_and(Command::is_edit) {
        true => caller.editing(base)?,
        false => caller.turn()?.0,
    };
    if let Some(command) = command {
        turn.announce(&entry);
        turn.run(command, false)?;
    }
    Ok(json!({"version": turn.version()}))
}
