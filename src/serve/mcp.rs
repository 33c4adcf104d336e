//! The table's methods as Model Context Protocol tools. It speaks the revisions that start with `initialize`,
//! and the one in which every request names its revision.

use std::sync::atomic::Ordering;
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::hub::{Caller, Hub};
use super::methods;
use super::rpc::{Dialect, Error, Link, Outcome, Request};
use crate::session::Cancel;

/// The newest last.
const HANDSHAKE_REVISIONS: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
const STATELESS_REVISION: &str = "2026-07-28";
const UNSUPPORTED_REVISION: i32 = -32022;
const GRACE: Duration = Duration::from_secs(2);

const INSTRUCTIONS: &str = "forge proves programs against their contracts. A function looks like this:\n\
    fn mid(a: u32, b: u32) -> u32 req a <= b ens a <= result && result <= b fx pure { a + (b - a) / 2 }\n\
    Loops take `inv` and `dec` clauses, and `?0` is a hole; `guide` has the language. Call `define`, read each of `failures` and its `next`, \
    and edit until `ok` is true; `repair` looks for the edit. Do not weaken a contract, or add `#[accept]`, to get there: \
    `diff` shows it. \
    Definitions are in memory until `save`.";

pub struct Mcp<'a> {
    pub hub: &'a Hub,
}

impl Dialect for Mcp<'_> {
    fn is_urgent(&self, method: &str) -> bool {
        matches!(method, "notifications/cancelled" | "ping")
    }

    fn answer(&self, request: &Request, link: &Link) -> Option<Outcome> {
        if request.id.is_none() {
            if request.method == "notifications/cancelled" {
                link.cancel(&request.params["requestId"]);
            }
            return None;
        }
        let outcome = match &request.params["_meta"]["io.modelcontextprotocol/protocolVersion"] {
            revision if revision.is_null() || HANDSHAKE_REVISIONS.iter().any(|known| revision == known) => {
                self.result(request, link)
            }
            revision if revision == STATELESS_REVISION => {
                self.result(request, link).map(|result| stateless(&request.method, result))
            }
            requested => {
                let data = json!({"supported": revisions(), "requested": requested});
                Err(Error::with(UNSUPPORTED_REVISION, "this revision of the protocol is not supported", data))
            }
        };
        // A cancelled request gets no response.
        (!request.cancel.is_cancelled()).then_some(outcome)
    }
}

impl Mcp<'_> {
    fn result(&self, Request { method, params, cancel, .. }: &Request, link: &Link) -> Outcome {
        let capabilities = json!({"tools": {}});
        match method.as_str() {
            "initialize" => {
                let [.., newest] = HANDSHAKE_REVISIONS;
                let revision =
                    HANDSHAKE_REVISIONS.into_iter().find(|known| params["protocolVersion"] == *known).unwrap_or(newest);
                Ok(
                    json!({"protocolVersion": revision, "capabilities": capabilities, "serverInfo": identity(), "instructions": INSTRUCTIONS}),
                )
            }
            "server/discover" => {
                let result = json!({"supportedVersions": revisions(), "capabilities": capabilities, "instructions": INSTRUCTIONS});
                Ok(stateless(method, result))
            }
            "ping" => Ok(json!({})),
            "tools/list" => Ok(json!({"tools": methods::ALL.iter().map(tool).collect::<Vec<_>>()})),
            "tools/call" => {
                let method = methods::find(params["name"].as_str().unwrap_or_default(), Error::INVALID_PARAMS)?;
                let call = || method.call(Caller { hub: self.hub, client: 1, cancel }, &params["arguments"]);
                Ok(tool_result(if method.name == "evaluate" { while_connected(link, cancel, call) } else { call() }))
            }
            _ => Err(Error::new(Error::NO_METHOD, format!("there is no method `{method:.64}`"))),
        }
    }
}

/// A client stops its server by closing the input, and an evaluation may never end. One that is quick still gets its
/// answer, for a script that pipes its requests in.
fn while_connected<T>(link: &Link, cancel: &Cancel, work: impl FnOnce() -> T) -> T {
    let (working, done) = crossbeam_channel::bounded::<()>(0);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while done.recv_timeout(GRACE).is_err_and(|error| error.is_timeout()) {
                if link.is_closed.load(Ordering::SeqCst) {
                    cancel.cancel();
                }
            }
        });
        let _ends_the_wait = working;
        work()
    })
}

fn identity() -> Value {
    json!({"name": "forge", "version": env!("CARGO_PKG_VERSION")})
}

fn revisions() -> Vec<&'static str> {
    [&HANDSHAKE_REVISIONS[..], &[STATELESS_REVISION]].concat()
}

fn stateless(method: &str, mut result: Value) -> Value {
    result["resultType"] = "complete".into();
    result["_meta"] = json!({"io.modelcontextprotocol/serverInfo": identity()});
    if matches!(method, "server/discover" | "tools/list") {
        (result["ttlMs"], result["cacheScope"]) = (0.into(), "private".into());
    }
    result
}

fn tool(method: &methods::Method) -> Value {
    let (about, input) = method.describe();
    json!({
        "name": method.name, "description": about, "inputSchema": input, "outputSchema": outline(&(method.output_schema)().into()),
        "annotations": {"readOnlyHint": method.only_reads},
    })
}

/// Only a result's own fields and their types, since a model pays for each token of the list of tools.
fn outline(schema: &Value) -> Value {
    let field = |(name, field): (&String, &Value)| {
        let named = field["$ref"].as_str().and_then(|path| schema.pointer(path.trim_start_matches('#')));
        (name.clone(), named.unwrap_or(field).get("type").map_or(json!({}), |ty| json!({"type": ty})))
    };
    let fields: Map<String, Value> = schema["properties"].as_object().into_iter().flatten().map(field).collect();
    // Some clients hold a refusal to the schema too.
    json!({"type": "object", "properties": fields, "anyOf": [{"required": ["version"]}, {"required": ["code"]}]})
}

/// A refusal is a result too, since the model sees only results.
fn tool_result(outcome: Outcome) -> Value {
    let is_error = outcome.is_err();
    let content = outcome.unwrap_or_else(|error| json!(error));
    json!({"content": [{"type": "text", "text": content.to_string()}], "structuredContent": content, "isError": is_error})
}
