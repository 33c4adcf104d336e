//! `forge serve`: the work loop, the protocol's errors, and a workspace that clients share.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::client::{Client, SOCKET, Server};
use crate::pty::Terminal;
use crate::sandbox::{MIDPOINT, Sandbox, TRUSTING, finish, item};

const SUCCESSOR: &str = "fn next(x: u8) -> u8 req x < 9 ens result == x + 1 fx pure { x + 1 }";
/// Only a cancel or the prompt's limit on steps ends it.
const ENDLESS: &str =
    "fn spin() -> u64 req true ens true fx diverge { let mut n: u64 = 0; loop { n = n.wrapping_add(1); } }";

#[test]
fn a_failure_is_explained_repaired_and_saved() {
    let sandbox = Sandbox::with(&[]);
    let mut client = Client::spawn(&sandbox, "serve");
    let defined = client.call("define", json!({"source": MIDPOINT}));
    let failure = &defined["failures"][0];
    assert_eq!(
        (&defined["ok"], &defined["version"], &failure["address"]),
        (&json!(false), &json!(1), &json!("mid.overflow#1"))
    );
    assert_eq!(failure["counterexample"]["inputs"], json!({"a": "1", "b": "4294967295"}));
    assert_eq!(failure["next"], "try `a + (b - a) / 2`");
    assert_eq!(client.call("goals", json!({}))["goals"][0]["address"], "mid.overflow#1");
    assert_eq!(client.refusal("build", json!({"entry": "mid", "emit": "rust"}))["code"], 1);

    assert_eq!(client.call("repair", json!({"name": "mid"}))["items"][0]["offers"][0]["kind"], "body");
    let applied = client.call("apply", json!({"number": 1, "base": 1}));
    assert_eq!((&item(&applied, "mid")["goals"], &applied["version"]), (&Value::Null, &json!(2)));
    assert!(applied["failures"].as_array().unwrap().iter().all(|failure| failure["kind"] != "overflow"), "{applied}");
    assert_eq!(client.call("evaluate", json!({"expression": "mid(1, 4294967295)"}))["value"], "2147483648");
    client.call("save", json!({"path": "mid.th"}));
    assert_eq!(client.call("show", json!({}))["sources"][0]["text"], sandbox.read("mid.th"));
}

#[test]
fn a_hole_is_asked_about_and_filled() {
    let mut client = Client::alone("serve");
    let open = client.call("define", json!({"source": SUCCESSOR.replace("{ x + 1 }", "{ ?0 }")}));
    assert_eq!((&item(&open, "next")["status"], &open["failures"][0]["kind"]), (&json!("open"), &json!("hole")));
    let mut truth = |fact| client.call("ask", json!({"address": "next.?0", "fact": fact}))["truth"].clone();
    assert_eq!([truth("x < 10"), truth("x < 5")], ["proved", "false"]);
    assert_eq!(
        client.call("fill", json!({"hole": "?0", "code": "x"}))["failures"][0]["counterexample"]["call"],
        "next(0)"
    );
    assert_eq!(client.call("trace", json!({}))["call"], "next(0)");
    client.call("undo", json!({}));
    let filled = client.call("fill", json!({"hole": "?0"}));
    assert_eq!((&filled["ok"], &filled["filled"]["found"]), (&json!(true), &json!(true)));
    assert_eq!(client.call("why", json!({"address": "next.overflow#1"}))["facts"][0]["text"], "x < 9");
}

#[test]
fn files_are_verified_as_they_are_now_audited_and_built() {
    let sandbox = Sandbox::with(&[("a.th", TRUSTING)]);
    let mut client = Client::spawn(&sandbox, "serve a.th --battery off");
    assert_eq!(client.call("audit", json!({}))["trusted"][0]["name"], "clock");
    let built = client.call("build", json!({"entry": "plain", "emit": "rust", "out": "plain.rs"}));
    assert!(
        built["out"] == "plain.rs" && built["certificate"]["level"] == "L3" && sandbox.path("plain.rs").exists(),
        "{built}"
    );
    sandbox.edit("a.th", "pure { x }", "pure { 0 }");
    let verified = client.call("verify", json!({"name": "plain", "full": true}));
    assert_eq!(verified["failures"][0]["counterexample"]["call"], "plain(1)");
    assert_eq!(item(&verified["report"], "plain")["goals"][0]["status"], "refuted");
    assert_eq!(client.refusal("drop", json!({"name": "plain", "base": built["version"]}))["code"], 2);
}

#[test]
fn a_module_serves_later_calls_and_never_touches_the_disk() {
    let sandbox = Sandbox::with(&[("taken.mm", "")]);
    let mut client = Client::spawn(&sandbox, "serve");
    client.call("add-module", json!({"name": "rules", "source": "spec fn small(x: u8) -> bool { x < 4 }"}));
    let claim = json!({"variables": {"x": "u8"}, "assume": "small(x)", "claim": "x < 5"});
    assert_eq!(client.call("implies", claim.clone())["result"], "valid");
    let user = "import \"rules\";\nfn zero() -> u8 req true ens rules::small(result) && result < 1 fx pure { 0 }";
    assert_eq!(client.call("add-module", json!({"name": "user", "source": user}))["ok"], true);
    client.call("add-module", json!({"name": "rules", "source": "spec fn small(x: u8) -> bool { x < 6 }"}));
    assert_eq!(client.call("implies", claim)["counterexample"], json!({"x": "5"}));
    client.call("define", json!({"source": "spec fn small(x: u8) -> bool { x < 2 }"}));
    client.call("save", json!({}));
    assert!(!sandbox.path("rules.th").exists());
    assert_eq!(client.refusal("add-module", json!({"name": "../up", "source": ""}))["code"], -32602);
    assert_eq!(
        client.refusal("add-module", json!({"name": "taken", "source": ""}))["message"],
        "it would hide the file `taken.mm`"
    );
}

#[test]
fn a_bad_request_gets_its_error_and_the_server_carries_on() {
    let mut client = Client::alone("serve");
    let request = |rest: &str| format!(r#"{{"jsonrpc": "2.0", "id": 7, {rest}}}"#).into_bytes();
    let cases = [
        (b"{\"jsonrpc\"".to_vec(), -32700, Value::Null),
        (b"\xff\xfe".to_vec(), -32700, Value::Null),
        (b"[".repeat(100_000), -32700, Value::Null),
        (b" ".repeat(17 << 20), -32600, Value::Null),
        (b"[]".to_vec(), -32600, Value::Null),
        (b"3".to_vec(), -32600, Value::Null),
        (br#"{"jsonrpc": "2.0", "id": {}, "method": "verify"}"#.to_vec(), -32600, Value::Null),
        (br#"{"id": 7, "method": "verify"}"#.to_vec(), -32600, json!(7)),
        (request(r#""method": 1"#), -32600, json!(7)),
        (request(r#""method": "verify", "params": 1"#), -32600, json!(7)),
        (request(r#""method": "prove""#), -32601, json!(7)),
        (request(r#""method": "define""#), -32602, json!(7)),
        (request(r#""method": "define", "params": ["fn"]"#), -32602, json!(7)),
        (request(r#""method": "define", "params": {"source": 1}"#), -32602, json!(7)),
        (request(r#""method": "verify", "params": {"nmae": "f"}"#), -32602, json!(7)),
        (request(r#""method": "execute", "params": {"function": "f", "depth": 99999999}"#), -32602, json!(7)),
        (request(r#""method": "define", "params": {"source": " "}"#), 1, json!(7)),
        (request(r#""method": "goals", "params": {"name": "f"}"#), 1, json!(7)),
    ];
    for (line, code, id) in cases {
        client.write(&line);
        let response = client.read();
        assert_eq!(
            (&response["error"]["code"], &response["id"]),
            (&json!(code), &id),
            "{:.80}",
            line.escape_ascii().to_string()
        );
    }
    let broken = client.call("define", json!({"source": "fn f( {"}));
    assert_eq!(
        (&broken["ok"], &broken["version"], &broken["failures"][0]["kind"]),
        (&json!(false), &json!(0), &json!("syntax"))
    );
    assert_eq!(client.call("define", json!({"source": SUCCESSOR}))["ok"], true);
}

#[test]
fn batches_and_notifications_are_served_in_order_to_the_end_of_the_input() {
    let define = json!({"jsonrpc": "2.0", "method": "define", "params": {"source": SUCCESSOR}});
    let evaluate = json!({"jsonrpc": "2.0", "id": "a", "method": "evaluate", "params": {"expression": "next(1)"}});
    let sandbox = Sandbox::with(&[("in", &format!("\u{feff}{define}\r\n\r\n{}", json!([define, 1, evaluate])))]);
    let ran = finish(sandbox.command("serve").stdin(File::open(sandbox.path("in")).unwrap()));
    let responses = ran.json();
    assert_eq!(
        (ran.status, &responses[0]["error"]["code"], &responses[1]["result"]["value"]),
        (0, &json!(-32600), &json!("2"))
    );
}

#[test]
fn a_cancel_stops_a_running_request_and_a_waiting_one() {
    let mut client = Client::alone("serve --battery off");
    client.call("define", json!({"source": ENDLESS}));
    client.call("watch", json!({}));
    let running = client.send("evaluate", json!({"expression": "spin()"}));
    let waiting = client.send("drop", json!({"name": "spin"}));
    while client.read()["params"]["event"] != "entry" {}
    for id in [waiting, running] {
        client.write(json!({"jsonrpc": "2.0", "method": "cancel", "params": {"id": id}}).to_string());
    }
    assert_eq!([client.response(), client.response()].map(|response| response["error"]["code"].clone()), [3, 3]);
    assert_eq!(client.call("cancel", json!({"id": running}))["cancelled"], false);
    assert_eq!(client.call("verify", json!({}))["items"][0]["name"], "spin");
}

#[test]
fn of_two_edits_of_one_version_the_second_is_refused() {
    let sandbox = Sandbox::with(&[]);
    let _server = Server::listening(&sandbox, "--battery off");
    let mut clients = [(); 4].map(|()| Client::connect(&sandbox));
    assert_eq!(clients[0].refusal("define", json!({"source": SUCCESSOR}))["code"], -32602);
    for (number, client) in clients.iter_mut().enumerate() {
        client.send("define", json!({"source": SUCCESSOR.replace("next", &format!("f{number}")), "base": 0}));
    }
    let responses = clients.each_mut().map(Client::response);
    let stale =
        responses.iter().filter(|response| response["error"]["code"] == 2 && response["error"]["data"]["version"] == 1);
    assert_eq!(stale.count(), 3, "{responses:?}");
    assert_eq!(clients[0].call("verify", json!({}))["items"].as_array().unwrap().len(), 1);

    let [first, second, ..] = &mut clients;
    first.call("define", json!({"source": MIDPOINT, "base": 1}));
    first.call("repair", json!({}));
    assert_eq!(
        second.refusal("apply", json!({"base": 2}))["message"],
        "the last repairs were found for another client"
    );
    assert_eq!(first.call("apply", json!({"base": 2}))["ok"], true);
}

#[test]
fn the_socket_is_private_replaces_only_a_dead_one_and_goes_with_its_server() {
    let sandbox = Sandbox::with(&[("notes", "mine")]);
    let killed = Server::listening(&sandbox, "");
    assert_eq!(fs::metadata(sandbox.path(SOCKET)).unwrap().permissions().mode() & 0o777, 0o600);
    for (path, why) in [(SOCKET, "listening there already"), ("notes", "not a socket")] {
        let ran = sandbox.forge(&format!("serve --socket {path}"));
        assert!(ran.status == 2 && ran.stderr.contains(why), "{}", ran.stderr);
    }
    assert_eq!(sandbox.read("notes"), "mine");
    drop(killed);
    assert_eq!(sandbox.forge(&format!("repl --attach {SOCKET}")).status, 2);
    let mut server = Server::listening(&sandbox, "");
    // SAFETY: it signals this test's own child.
    unsafe { libc::kill(server.0.id() as i32, libc::SIGTERM) };
    assert_eq!(server.0.wait().unwrap().code(), Some(143));
    assert!(!sandbox.path(SOCKET).exists());
}

#[test]
fn a_person_joins_in_and_a_watcher_sees_it_all() {
    let sandbox =
        Sandbox::with(&[("a.th", SUCCESSOR), ("typed", &format!("{MIDPOINT}next(4)\n:nonsense\n:quit\nnext(5)\n"))]);
    let _server = Server::listening(&sandbox, "a.th");
    let mut agent = Client::connect(&sandbox);
    let before = agent.call("verify", json!({}))["version"].clone();
    agent.call("watch", json!({}));
    let ran =
        finish(sandbox.command(&format!("repl --attach {SOCKET}")).stdin(File::open(sandbox.path("typed")).unwrap()));
    for shown in ["forge> fn mid(", "mid(1, 4294967295)", "forge> next(4)\n5\n", "there is no command `:nonsense`"] {
        assert!(ran.status == 0 && ran.stdout.contains(shown) && !ran.stdout.contains("next(5)"), "{}", ran.stdout);
    }
    assert_eq!(agent.refusal("undo", json!({"base": before}))["code"], 2);
    let kinds: Vec<&Value> = agent.events.iter().map(|event| &event["event"]).collect();
    assert_eq!(kinds, ["entry", "changed", "verdict", "settled", "entry", "reply"]);
    assert_eq!(agent.events[0]["client"], 2);

    sandbox.edit("a.th", "{ x + 1 }", "{ x }");
    while !agent.read()["params"]["text"].as_str().unwrap().contains("refuted · by next(0)") {}
}

#[test]
fn an_attached_terminal_shows_an_agents_edit_and_cancels_its_own() {
    let sandbox = Sandbox::with(&[("a.th", ENDLESS)]);
    let _server = Server::listening(&sandbox, "a.th --battery off");
    let mut person = Terminal::start(&sandbox.path(""), &["repl", "--attach", sandbox.path(SOCKET).to_str().unwrap()]);
    person.expect("forge>");
    let mut agent = Client::connect(&sandbox);
    agent.call("define", json!({"source": MIDPOINT, "base": 1}));
    person.expect("client 2> fn mid(");
    person.expect("by mid(1, 4294967295)");
    agent.call("watch", json!({}));
    person.send("spin()\r");
    while agent.read()["params"]["event"] != "entry" {}
    person.signal(libc::SIGINT);
    person.expect("cancelled");
    person.send(":drop mid\r");
    person.expect("dropped mid");
    assert_eq!(agent.call("verify", json!({}))["ok"], true);
}

#[test]
fn the_manual_describes_every_method_and_parameter() {
    let manual = include_str!("../../docs/agents.md");
    for method in Client::alone("serve").call("describe", json!({}))["methods"].as_array().unwrap() {
        let start = format!("| `{}` |", method["name"].as_str().unwrap());
        let row = manual.lines().find(|line| line.starts_with(&start)).unwrap_or_else(|| panic!("no row {start}"));
        let mut own = method["params"]["properties"]
            .as_object()
            .unwrap()
            .keys()
            .filter(|name| *name != "base" && *name != "wait");
        assert!(own.all(|name| row.contains(&format!("`{name}`"))), "{row}");
    }
}
