//! `forge watch --json`, under the ways in which editors and people change files.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::{CHAIN, MIDPOINT, Sandbox, item, names};

/// Only so that a lost event fails the test rather than hanging it.
const PATIENCE: Duration = Duration::from_secs(60);

struct Watch {
    child: Child,
    events: Receiver<Value>,
}

impl Watch {
    fn start(sandbox: &Sandbox, options: &str) -> Watch {
        let mut child = sandbox.command(&format!("watch --json {options}")).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, events) = channel();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        std::thread::spawn(move || {
            lines.into_iter().try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Watch { child, events }
    }

    fn next(&self, event: &str) -> Value {
        let mut events = std::iter::repeat_with(|| self.events.recv_timeout(PATIENCE).unwrap());
        events.find(|line| line["event"] == event).unwrap()["report"].take()
    }

    /// Skips the reports of a file caught halfway through a change.
    fn until(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| self.next("settled")).find(wanted).unwrap()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

fn save_by_rename(sandbox: &Sandbox, name: &str, text: &str) {
    sandbox.write("staged.tmp", text);
    fs::rename(sandbox.path("staged.tmp"), sandbox.path(name)).unwrap();
}

#[test]
fn a_report_lists_only_what_the_save_affected() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
    let watch = Watch::start(&sandbox, "a.th --no-cache");
    assert_eq!(item(&watch.next("verdict"), "top")["battery"]["state"], "pending");
    assert_eq!(item(&watch.next("settled"), "top")["battery"]["state"], "done");
    let save = |text: &str| {
        save_by_rename(&sandbox, "a.th", text);
        let report = watch.next("verdict");
        watch.next("settled");
        (names(&report, |_| true).join(" "), report["ok"].clone(), report["removed"].clone())
    };
    assert_eq!(save(&format!("// moved\n{CHAIN}")), ("".into(), json!(true), json!([])));
    assert_eq!(save(&CHAIN.replace("{ x + 1 }", "{ 1 + x }")), ("bottom".into(), json!(true), json!([])));
    let broken = CHAIN.replace("{ x + 1 }", "{ x }");
    assert_eq!(save(&broken), ("bottom middle top".into(), json!(false), json!([])));
    assert_eq!(save(&broken.replace("apart", "aside")), ("aside".into(), json!(false), json!(["apart"])));
}

#[test]
fn it_survives_a_half_written_and_a_deleted_file() {
    for options in ["", "--poll"] {
        let sandbox = Sandbox::with(&[("src/a.th", CHAIN)]);
        let watch = Watch::start(&sandbox, &format!("src/a.th --battery off {options}"));
        watch.until(|report| report["ok"] == true);
        sandbox.write("src/a.th", &CHAIN[..CHAIN.len() - 8]);
        watch.until(|report| names(report, |item| item["status"] == "error") == ["apart"]);
        fs::remove_dir_all(sandbox.path("src")).unwrap();
        watch.until(|report| report["diagnostics"][0]["code"] == "file" && report["ok"] == false);
        sandbox.write("src/a.th", CHAIN);
        watch.until(|report| report["level"] == "L3");
    }
}

#[test]
fn it_follows_new_folders_and_imports_from_outside() {
    let user = "import \"../lib/chain\";\nfn four() -> u32 req true ens result == 4 fx pure { top(1) }";
    let sandbox = Sandbox::with(&[("app/main.th", user)]);
    let watch = Watch::start(&sandbox, "app --battery off");
    assert_eq!(watch.next("settled")["ok"], false);
    sandbox.write("lib/chain.th", CHAIN);
    watch.until(|report| report["level"] == "L3");
    sandbox.edit("lib/chain.th", "{ x + 1 }", "{ x }");
    watch.until(|report| names(report, |item| item["rests_on"] == json!(["bottom"])).contains(&"four"));
    sandbox.write("app/new/deep/mid.th", MIDPOINT);
    watch.until(|report| names(report, |item| item["status"] == "refuted") == ["mid"]);
}

#[test]
fn the_settled_counterexample_does_not_depend_on_earlier_saves() {
    let source = |test| format!("fn f(x: u32) -> bool req true ens result fx pure {{ {test} }}");
    let sandbox = Sandbox::with(&[("a.th", &source("x != 777777"))]);
    let watch = Watch::start(&sandbox, "");
    watch.next("settled");
    save_by_rename(&sandbox, "a.th", &source("x != 777777 && x != 4242"));
    let cold = sandbox.check("--no-cache");
    assert_eq!(item(&watch.next("settled"), "f")["goals"], item(&cold, "f")["goals"]);
    assert_eq!(item(&sandbox.check(""), "f")["goals"], item(&cold, "f")["goals"]);
}
