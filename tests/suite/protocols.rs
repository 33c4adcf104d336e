//! What the clients in `tests/clients` never send: messages that break MCP's and LSP's rules.

use std::fs::File;

use serde_json::{Value, json};

use crate::client::Client;
use crate::sandbox::{MIDPOINT, Sandbox, finish};

#[test]
fn mcp_refuses_what_it_does_not_know_and_carries_on() {
    let mut client = Client::alone("mcp");
    let mut revision = |asked| client.call("initialize", json!({"protocolVersion": asked}))["protocolVersion"].clone();
    assert_eq!([revision("2024-11-05"), revision("1999")], ["2024-11-05", "2025-11-25"]);
    let future = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}});
    assert_eq!(client.refusal("tools/list", future)["code"], -32022);
    assert_eq!(client.refusal("resources/list", json!({}))["code"], -32601);
    assert_eq!(client.refusal("tools/call", json!({"name": "prove"}))["code"], -32602);
    assert_eq!(client.call("tools/call", json!({"name": "define", "arguments": 3}))["isError"], true);
    client.write("{");
    assert_eq!(client.read()["error"]["code"], -32700);
    let defined = client.call("tools/call", json!({"name": "define", "arguments": {"source": MIDPOINT}}));
    assert_eq!(defined["structuredContent"]["failures"][0]["address"], "mid.overflow#1");
}

#[test]
fn the_language_server_refuses_bad_messages_and_carries_on() {
    let frame = |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    let message = |id: Option<u32>, method: &str, params: Value| {
        let mut message = json!({"jsonrpc": "2.0", "method": method, "params": params});
        id.into_iter().for_each(|id| message["id"] = id.into());
        frame(&message.to_string())
    };
    let at = |uri, line| json!({"textDocument": {"uri": uri}, "position": {"line": line, "character": 4}});
    let input = [
        frame("{"),
        frame("[1]"),
        frame(&" ".repeat(17 << 20)),
        "Content-Type: none\r\n\r\n{}".into(),
        message(Some(1), "textDocument/hover", at("untitled:1", 0)),
        message(Some(2), "initialize", json!({"capabilities": {}})),
        message(None, "textDocument/didOpen", json!({"textDocument": {"uri": "untitled:1", "text": MIDPOINT}})),
        message(None, "textDocument/didChange", json!(7)),
        message(Some(3), "textDocument/rename", at("untitled:1", 0)),
        message(Some(4), "textDocument/hover", at("untitled:2", 0)),
        message(Some(5), "textDocument/hover", at("untitled:1", -1)),
        message(Some(6), "textDocument/hover", at("untitled:1", 999)),
        message(Some(7), "textDocument/hover", at("untitled:1", 0)),
        message(Some(8), "shutdown", Value::Null),
        message(None, "exit", Value::Null),
    ];
    let sandbox = Sandbox::with(&[("in", &input.concat())]);
    let ran = finish(sandbox.command("lsp").stdin(File::open(sandbox.path("in")).unwrap()));
    let bodies = ran.stdout.split("Content-Length: ").filter_map(|frame| frame.split_once("\r\n\r\n"));
    let messages = bodies.map(|(_, body)| serde_json::from_str::<Value>(body).unwrap());
    let responses: Vec<Value> = messages.filter(|message| message.get("id").is_some()).collect();
    let codes: Vec<i64> = responses.iter().map(|response| response["error"]["code"].as_i64().unwrap_or(0)).collect();
    assert_eq!(
        (ran.status, codes),
        (0, vec![-32700, -32600, -32600, -32700, -32002, 0, -32601, -32602, -32602, 0, 0, 0])
    );
    // Hovers are answered apart, so in any order.
    let hover = responses.iter().find(|response| response["id"] == 7).unwrap();
    assert!(hover["result"]["contents"]["value"].as_str().unwrap().contains("req a <= b"));
}

#[test]
fn the_list_of_tools_is_short_and_each_has_an_output_schema() {
    let listed = Client::alone("mcp").call("tools/list", json!({}));
    assert!(listed.to_string().len() < 24_000, "{}", listed.to_string().len());
    for tool in listed["tools"].as_array().unwrap() {
        let schema = &tool["outputSchema"];
        assert!(schema["properties"]["version"]["type"] == "integer" && !schema.to_string().contains('$'), "{tool}");
    }
}

#[test]
fn mcp_takes_each_revision_that_it_lists() {
    let mut client = Client::alone("mcp");
    let under = |revision: &Value| json!({"_meta": {"io.modelcontextprotocol/protocolVersion": revision}});
    let listed = client.refusal("tools/list", under(&json!("1999-01-01")))["data"]["supported"].take();
    assert!(listed.as_array().unwrap().contains(&json!("2025-11-25")));
    listed.as_array().unwrap().iter().for_each(|revision| _ = client.call("tools/list", under(revision)));
}

#[test]
fn closing_mcp_s_input_cancels_an_evaluation() {
    let call = |name, arguments| json!({"jsonrpc": "2.0", "id": name, "method": "tools/call", "params": {"name": name, "arguments": arguments}});
    let source = "fn spin() -> u8 req true ens true fx diverge { let mut n: u64 = 0; loop { n = n.wrapping_add(1); } }";
    let input = [call("define", json!({"source": source})), call("evaluate", json!({"expression": "spin()"}))];
    let sandbox = Sandbox::with(&[("in", &format!("{}\n{}\n", input[0], input[1]))]);
    let ran = finish(sandbox.command("mcp").stdin(File::open(sandbox.path("in")).unwrap()));
    assert!(ran.status == 0 && !ran.stdout.contains("steps"), "{}", ran.stdout);
}
