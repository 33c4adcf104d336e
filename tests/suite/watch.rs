//! `forge watch --json`, under the ways in which editors and people change files.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::client::Client;
use crate::projects::{ADD, MANIFEST, TRAPPING};
use crate::sandbox::{CHAIN, MIDPOINT, Sandbox, finish, item, names};

/// Only so that a lost event fails the test rather than hanging it.
const PATIENCE: Duration = Duration::from_secs(60);

struct Watch {
    child: Child,
    events: Receiver<Value>,
}

impl Watch {
    fn start(sandbox: &Sandbox, options: &str) -> Watch {
        Watch::of(sandbox.command(&format!("watch --json {options}")))
    }

    fn of(mut command: Command) -> Watch {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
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

#[test]
fn a_removed_item_has_its_file_and_one_that_moved_is_not_gone() {
    let one = "atom one() ensures: result == 1; body: 1;";
    let sandbox = Sandbox::with(&[("a.mm", one), ("b.mm", one)]);
    let watch = Watch::start(&sandbox, "");
    watch.next("settled");
    fs::remove_file(sandbox.path("b.mm")).unwrap();
    let report = watch.next("settled");
    assert_eq!(report["removed"], json!(["one"]));
    assert_eq!(report["removed_items"], json!([{"name": "one", "file": "b.mm", "moved_to": null}]));

    let mut client = Client::alone("serve");
    client.call("define", json!({"source": one}));
    let saved = client.call("save", json!({"path": "one.mm"}));
    assert_eq!((&saved["removed"], &saved["removed_items"][0]["moved_to"]), (&json!([]), &json!("one.mm")));
}

#[test]
fn an_ending_may_be_in_capitals() {
    let sandbox = Sandbox::with(&[("a.th", CHAIN)]);
    let watch = Watch::start(&sandbox, "--battery off");
    watch.next("settled");
    sandbox.write("B.TH", MIDPOINT);
    watch.until(|report| report["ok"] == false);
    assert_eq!(item(&sandbox.check("--battery off"), "mid")["status"], "refuted");
}

#[test]
fn folders_outside_the_sources_are_not_watched() {
    let manifest = "version = 1\nname = \"p\"\nsources = [\"src\"]\n";
    let sandbox = Sandbox::with(&[("forge.toml", manifest), ("src/a.th", CHAIN)]);
    (0..200).for_each(|n| fs::create_dir_all(sandbox.path(&format!("data/{n}"))).unwrap());
    let watch = Watch::start(&sandbox, "--battery off");
    watch.next("settled");
    let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", watch.child.id())).unwrap().flatten();
    let about: String = descriptors.filter_map(|entry| fs::read_to_string(entry.path()).ok()).collect();
    assert!((1..50).contains(&about.matches("inotify wd").count()), "{about}");
}

/// A project in `app`, whose `src` is a link, with sources and imports outside it.
struct Shifting(Sandbox, Rng);

impl Shifting {
    const FILES: [&str; 7] =
        ["one/a.th", "two/a.th", "lib/deep/b.th", "app/.hidden/c.th", "app/top.th", "far/x.th", "far/y.mm"];

    fn new(seed: u64) -> Shifting {
        let mut project = Shifting(Sandbox::with(&[]), Rng::with_seed(seed));
        Shifting::FILES.into_iter().for_each(|name| project.save(name));
        project.relink("app/src", "../one");
        project.relink("far/import.th", "x.th");
        project.configure();
        project
    }

    fn save(&mut self, name: &str) {
        let import = if name.ends_with("a.th") { "import \"../far/import\";\n" } else { "" };
        let body = self.1.choice(["x + 1", "x + 1", "x + 2", "x +"]).unwrap();
        let (number, limit) = (self.1.u8(..3), self.1.choice(["x < 9", "true"]).unwrap());
        let text = format!("{import}fn f{number}(x: u8) -> u8 req {limit} ens result == x + 1 fx pure {{ {body} }}");
        self.0.write(name, if self.1.bool() { &text } else { "" });
        save_by_rename(&self.0, name, &text);
    }

    fn relink(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.0.path("staged.link")).unwrap();
        fs::rename(self.0.path("staged.link"), self.0.path(name)).unwrap();
    }

    fn configure(&mut self) {
        let sources = Vec::from_iter(["src", "../lib", ".hidden"].into_iter().filter(|_| self.1.u8(..4) > 0));
        let option = self.1.choice(["", "", "overflow = \"trap\"", "overflow = \"trap\"", "overflow ="]).unwrap();
        self.0
            .write("app/forge.toml", format!("version = 1\nname = \"p\"\nsources = {sources:?}\n[verify]\n{option}\n"));
    }

    /// Makes a change, and says which.
    fn change(&mut self) -> String {
        let (kind, name) = (self.1.u8(..12), self.1.choice(Shifting::FILES).unwrap());
        match kind {
            0..3 => self.configure(),
            3 => _ = fs::remove_file(self.0.path(if self.1.bool() { name } else { "app/forge.toml" })),
            4 => _ = fs::remove_dir_all(self.0.path("lib")),
            5 | 6 => self.relink("app/src", if kind == 5 { "../one" } else { "../two" }),
            7 | 8 => {
                let target = self.1.choice(["x.th", "y.mm", "../lib/deep/b.th", "../app/.hidden/c.th"]).unwrap();
                self.relink("far/import.th", target);
            }
            _ => self.save(name),
        }
        format!("{kind} {name}")
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.0.command(&format!("{line} --battery off"));
        command.current_dir(self.0.path("app"));
        command
    }
}

/// By file and name.
type Verdicts = BTreeMap<(String, String), Value>;

fn take_in(verdicts: &mut Verdicts, report: &Value) {
    let key = |item: &Value| (item["file"].to_string(), item["name"].to_string());
    report["removed_items"].as_array().into_iter().flatten().for_each(|item| _ = verdicts.remove(&key(item)));
    let each = report["items"].as_array().unwrap().iter();
    verdicts.extend(each.map(|item| (key(item), json!([item["status"], item["level"], item["assumes"]]))));
}

#[test]
fn whatever_changes_it_comes_to_agree_with_a_new_check() {
    for seed in 0..4 {
        let (mut project, mut changes) = (Shifting::new(seed), Vec::new());
        while finish(&mut project.command("check --no-cache")).status == 2 {
            project.configure();
        }
        let watch = Watch::of(project.command("watch --json"));
        let (mut warm, mut verdicts) = (watch.next("verdict"), Verdicts::new());
        take_in(&mut verdicts, &warm);
        for _ in 0..25 {
            changes.push(project.change());
            let (cold, mut wanted) = (finish(&mut project.command("check --json --no-cache")).json(), Verdicts::new());
            take_in(&mut wanted, &cold);
            // A new check stops at a broken manifest, where a session also keeps its unreadable path.
            let is_unreadable = |report: &Value| report["diagnostics"][0]["code"] == "file";
            let agrees = |warm: &Value, verdicts: &Verdicts| match is_unreadable(&cold) && wanted.is_empty() {
                true => is_unreadable(warm) && warm["ok"] == false,
                false => (&warm["ok"], &warm["diagnostics"], verdicts) == (&cold["ok"], &cold["diagnostics"], &wanted),
            };
            while !agrees(&warm, &verdicts) {
                let Ok(mut event) = watch.events.recv_timeout(PATIENCE) else {
                    panic!(
                        "seed {seed}, after {changes:?}\nwarm {verdicts:?} {}\ncold {wanted:?} {}",
                        warm["diagnostics"], cold["diagnostics"]
                    );
                };
                warm = event["report"].take();
                take_in(&mut verdicts, &warm);
            }
        }
    }
}

#[test]
fn without_a_path_it_follows_the_project_around_the_folder() {
    let files =
        [("forge.toml", TRAPPING), ("inner/a.th", ADD), ("inner/out/CACHEDIR.TAG", ""), ("inner/out/c.th", MIDPOINT)];
    let sandbox = Sandbox::with(&files);
    let mut command = sandbox.command("watch --json --battery off");
    command.current_dir(sandbox.path("inner"));
    let watch = Watch::of(command);
    let fails_in = |name: &str| watch.until(|report| names(report, |item| item["status"] == "refuted").contains(&name));
    watch.until(|report| report["ok"] == true);
    sandbox.write("inner/forge.toml", MANIFEST);
    fails_in("add");
    sandbox.write("outer.th", "fn one() -> u8 req true ens result == 1 fx pure { 2 }");
    fs::remove_file(sandbox.path("inner/forge.toml")).unwrap();
    fails_in("one");
    fs::remove_file(sandbox.path("forge.toml")).unwrap();
    fails_in("add");
    sandbox.write("forge.toml", MANIFEST);
    fails_in("one");
    // Lets the last change's events pass, so that only the tag's own can wake it.
    std::thread::sleep(Duration::from_millis(300));
    fs::remove_file(sandbox.path("inner/out/CACHEDIR.TAG")).unwrap();
    fails_in("mid");
}
