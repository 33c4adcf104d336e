//! `forge lsp` says of an open file what `forge check` does.

use std::io::{BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::Message;
use serde_json::{Value, json};

use crate::client::Server;
use crate::sandbox::{MIDPOINT, Sandbox};

/// Only so that a missing message fails the test rather than hanging it.
const PATIENCE: Duration = Duration::from_secs(60);
const PLAIN: &str = "version = 1\nname = \"p\"\n[verify]\nbattery = \"off\"\n";

struct Editor<'a> {
    sandbox: &'a Sandbox,
    server: Server,
    published: Receiver<Value>,
}

impl Editor<'_> {
    fn start(sandbox: &Sandbox) -> Editor<'_> {
        let mut child = sandbox.command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, published)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                if let Message::Notification(notification) = message {
                    let _ = sender.send(notification.params);
                }
            }
        });
        let mut editor = Editor { sandbox, server: Server(child), published };
        editor.send(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}));
        editor
    }

    fn send(&mut self, message: Value) {
        let body = message.to_string();
        write!(self.server.0.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn open(&mut self, name: &str) {
        let document =
            json!({"uri": format!("file://{}", self.sandbox.path(name).display()), "text": self.sandbox.read(name)});
        self.send(json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}}));
    }

    /// Waits until the file's diagnostics are of just these kinds, each on its line, counted from 0.
    #[track_caller]
    fn expect(&self, name: &str, wanted: &[(&str, u64)]) {
        let mut last = Value::Null;
        while let Ok(params) = self.published.recv_timeout(PATIENCE) {
            let each = params["diagnostics"].as_array().into_iter().flatten();
            let found = each.map(|it| (it["code"].as_str().unwrap(), it["range"]["start"]["line"].as_u64().unwrap()));
            if params["uri"].as_str().is_some_and(|uri| uri.ends_with(name)) && found.eq(wanted.iter().copied()) {
                return;
            }
            last = params;
        }
        panic!("waiting for {wanted:?}; the last was {last}");
    }
}

#[test]
fn a_failure_in_a_closed_import_is_shown_at_the_import() {
    let half = "fn half(x: u8) -> u8 req true ens result == x / 2 fx pure { x / 2 }";
    let user = "// Uses it.\nimport \"near\";\nfn same(x: u8) -> u8 req true ens result == x fx pure { x }";
    let sandbox = Sandbox::with(&[("far.th", half), ("near.th", "import \"far\";"), ("main.th", user)]);
    let mut editor = Editor::start(&sandbox);
    editor.open("main.th");
    editor.expect("main.th", &[]);
    sandbox.edit("far.th", "{ x / 2 }", "{ x / 3 }");
    editor.expect("main.th", &[("postcondition", 1)]);
    sandbox.edit("far.th", "{ x / 3 }", "{ x / }");
    editor.expect("main.th", &[("syntax", 1)]);
    editor.open("far.th");
    editor.expect("main.th", &[]);
}

#[test]
fn a_refuted_callee_does_not_make_its_caller_s_contract_weak() {
    let source = "fn half(x: u8) -> u8 req true ens result == x / 2 fx pure { x / 0 }
        fn quarter(x: u8) -> u8 req true ens result == x / 4 fx pure { half(half(x)) }";
    let report = Sandbox::with(&[("a.th", source)]).check("");
    let caller = crate::sandbox::item(&report, "quarter");
    assert_eq!((&caller["status"], &caller["level"], &report["ok"]), (&json!("proved"), &Value::Null, &json!(false)));
}

#[test]
fn each_file_has_the_options_of_its_own_manifest_as_that_is_now() {
    let trapping = format!("{PLAIN}overflow = \"trap\"\n");
    let sandbox = Sandbox::with(&[("a/forge.toml", &trapping), ("b/forge.toml", PLAIN)]);
    let mut editor = Editor::start(&sandbox);
    for (name, wanted) in [("a/src/m.th", &[][..]), ("b/m.th", &[("overflow", 4)])] {
        sandbox.write(name, MIDPOINT);
        editor.open(name);
        editor.expect(name, wanted);
    }
    sandbox.write("a/forge.toml", PLAIN);
    editor.expect("a/src/m.th", &[("overflow", 4)]);
    sandbox.write("b/forge.toml", "version = ");
    editor.expect("b/m.th", &[("file", 0), ("overflow", 4)]);
}

#[test]
fn a_contract_that_is_weaker_than_at_the_last_commit_has_a_warning() {
    let source = "fn one() -> u8\n  req true\n  ens result == 1\n  fx pure\n{ 1 }\n";
    let sandbox = Sandbox::committed(&[("p/forge.toml", PLAIN), ("p/src/a.th", source)]);
    sandbox.edit("p/src/a.th", "==", "<=");
    let mut editor = Editor::start(&sandbox);
    editor.open("p/src/a.th");
    editor.expect("a.th", &[("weakened", 2)]);
    sandbox.git("checkout -q .");
    editor.open("p/src/a.th");
    editor.expect("a.th", &[]);
}
