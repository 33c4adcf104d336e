//! The three servers, as the real binary: whatever comes, they answer in their protocol and go on to the next message.

use std::fs::File;

use fastrand::Rng;
use serde_json::{Value, json};

use super::damage::damaged;
use super::fuzz;
use crate::sandbox::{Sandbox, finish};

const SOURCE: &str = "fn next(x: u8) -> u8 req x < 9 ens result == x + 1 fx pure { x + 1 }";
const MESSAGES_TO_A_SERVER: usize = 40;
const PARSE_ERROR: i32 = -32700;
const INTERNAL_ERROR: i32 = -32603;

type Calls = Vec<(&'static str, Value)>;

fn methods() -> Calls {
    vec![
        ("define", json!({"source": SOURCE, "wait": "verdict", "base": 1})),
        ("add-module", json!({"name": "other", "source": "const A: u8 = 1;"})),
        ("goals", json!({"name": "next", "address": "next.ens#1"})),
        ("ask", json!({"address": "next.ens#1", "fact": "x < 10"})),
        ("trace", json!({"target": "next(1)"})),
        ("evaluate", json!({"expression": "next(1) + 2"})),
        ("implies", json!({"variables": {"x": "u32"}, "assume": ["x < 3"], "claim": "x + 1 > x"})),
        ("get-model", json!({"variables": {"xs": "&[u8]"}, "condition": ["xs.len() == 2"]})),
        ("simplify", json!({"variables": {"x": "u32"}, "expression": "x + 0"})),
        ("execute", json!({"function": "next", "arguments": {"x": "2"}, "depth": 10, "branches": 1})),
        ("show", json!({"name": "next"})),
        ("state", json!({"line": 1, "file": "a.th"})),
        ("guide", json!({"topic": "data"})),
        ("cancel", json!({"id": 99})),
    ]
}

/// One part of it becomes a value of another shape, or its text is damaged.
fn reshape(random: &mut Rng, value: &mut Value) {
    let shapes = [json!(null), json!([]), json!({}), json!(-1), json!(u64::MAX), json!(0.5), json!(""), json!([[1]])];
    match value {
        Value::Object(fields) if random.u8(..8) > 0 => {
            let at = random.usize(..fields.len().max(1));
            fields.values_mut().nth(at).into_iter().for_each(|field| reshape(random, field));
        }
        Value::Array(all) if random.bool() => all.iter_mut().for_each(|element| reshape(random, element)),
        Value::String(text) if random.u8(..4) > 0 => *text = damaged(random, text, SOURCE, 1),
        Value::Number(_) if random.bool() => *value = json!(random.u8(..80)),
        _ => *value = random.choice(shapes).unwrap(),
    }
}

/// On one line.
fn message(random: &mut Rng, calls: &Calls) -> Vec<u8> {
    let (method, params) = random.choice(calls).unwrap();
    let mut message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    if method.contains("/did") {
        message.as_object_mut().unwrap().remove("id");
    }
    match random.u8(..8) {
        0 => return damaged(random, &message.to_string(), "[{},\"\\u0000\"]", 2).replace('\n', " ").into(),
        1 => {
            let mut bytes = message.to_string().into_bytes();
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(b' '..);
            return bytes;
        }
        2 => reshape(random, &mut message),
        3 if random.bool() => message = json!([message, 1, message]),
        3 => {}
        _ => reshape(random, &mut message["params"]),
    }
    message.to_string().into()
}

/// It is refused at once, and so shows that the server still reads.
fn probe() -> Vec<u8> {
    json!({"jsonrpc": "2.0", "id": "probe", "method": "probe"}).to_string().into()
}

fn conversation(random: &mut Rng, opening: &[Value], calls: &Calls) -> Vec<Vec<u8>> {
    let rest = (0..MESSAGES_TO_A_SERVER).flat_map(|_| [message(random, calls), probe()]);
    opening.iter().map(|message| message.to_string().into()).chain(rest).collect()
}

fn output(command: &str, input: &[u8]) -> String {
    let sandbox = Sandbox::with(&[("a.th", SOURCE)]);
    sandbox.write("input", input);
    let mut server = sandbox.command(&format!("{command} --battery off --budget 0.05"));
    let ran = finish(server.stdin(File::open(sandbox.path("input")).unwrap()));
    assert!(ran.status < 2 && ran.stderr.is_empty(), "{}: {}", ran.status, ran.stderr);
    ran.stdout
}

fn responses<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<Value> {
    let batch = |text| serde_json::from_str::<Value>(text).unwrap();
    let all: Vec<Value> = texts.map(batch).flat_map(|one| one.as_array().cloned().unwrap_or(vec![one])).collect();
    for response in &all {
        assert_eq!(response["jsonrpc"], "2.0");
        let codes = [&response["error"]["code"], &response["result"]["structuredContent"]["code"]];
        assert!(codes.iter().all(|code| **code != INTERNAL_ERROR), "{response}");
    }
    assert_eq!(all.iter().filter(|response| response["id"] == "probe").count(), MESSAGES_TO_A_SERVER);
    assert!(all.iter().filter(|response| response.get("result").is_some()).count() > 1, "all was refused");
    all
}

fn survives_lines(command: &str, calls: &Calls) {
    let make = |random: &mut Rng| conversation(random, &[], calls).join(&b'\n');
    fuzz(&format!("{command}.jsonl"), 0..3, make, |input| {
        let answered = responses(output(&format!("{command} a.th"), input).lines());
        let lines = input.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
        let lines = lines.map(|line| line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line));
        assert_eq!(
            answered.iter().filter(|response| response["error"]["code"] == PARSE_ERROR).count(),
            lines.filter(|line| serde_json::from_slice::<Value>(line).is_err()).count()
        );
    });
}

#[test]
fn serve() {
    survives_lines("serve", &methods());
}

#[test]
fn mcp() {
    let tools = methods().into_iter().map(|(name, given)| ("tools/call", json!({"name": name, "arguments": given})));
    let own = [
        ("initialize", json!({"protocolVersion": "2025-06-18"})),
        ("ping", json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}})),
    ];
    survives_lines("mcp", &tools.chain(own).collect());
}

#[test]
fn lsp() {
    let document = json!({"uri": "untitled:a.th", "version": 1, "text": SOURCE});
    let position = json!({"line": 0, "character": 20});
    let at = json!({"textDocument": {"uri": document["uri"]}, "position": position});
    let range = json!({"textDocument": at["textDocument"], "range": {"start": position, "end": position}, "context": {"diagnostics": []}});
    let calls = vec![
        ("textDocument/didOpen", json!({"textDocument": document})),
        ("textDocument/didChange", json!({"textDocument": at["textDocument"], "contentChanges": [{"text": SOURCE}]})),
        ("textDocument/hover", at.clone()),
        ("textDocument/definition", at.clone()),
        ("textDocument/completion", at.clone()),
        ("textDocument/formatting", at),
        ("textDocument/codeAction", range),
    ];
    let opening = [
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {}}),
        json!({"jsonrpc": "2.0", "method": calls[0].0, "params": calls[0].1}),
    ];
    let header = |body: &[u8]| format!("Content-Length: {}\r\n\r\n", body.len());
    let make = |random: &mut Rng| {
        let bodies = conversation(random, &opening, &calls);
        let framed = bodies.iter().flat_map(|body| [header(body).as_bytes(), body].concat());
        // Last, since a wrong length may take in the message after it.
        let misframed = damaged(random, &(header(b"{}") + "{}").repeat(4), "Content-Type: x\r\n", 4);
        framed.chain(misframed.bytes()).collect::<Vec<u8>>()
    };
    fuzz("lsp.txt", 0..3, make, |input| {
        let output = output("lsp", input);
        let mut rest = output.as_str();
        responses(std::iter::from_fn(|| {
            let (length, after) = rest.strip_prefix("Content-Length: ")?.split_once("\r\n\r\n")?;
            let body;
            (body, rest) = after.split_at(length.parse().unwrap());
            Some(body)
        }));
        assert_eq!(rest, "");
    });
}
