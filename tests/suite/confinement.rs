//! Built programs whose foreign code does more than it declares, on files and sockets that the test makes.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::process::ExitStatusExt;

use serde_json::Value;

use crate::sandbox::{Sandbox, finish, item};

const NATIVE: &str = r#"
use std::io::{IsTerminal, Read};

pub fn attempt(what: &str, path: &str) -> bool {
    match what {
        "nothing" => vec![1u8; 1 << 24].len() > std::collections::HashSet::from([1]).len(),
        "read" => std::fs::read(path).is_ok(),
        "write" => std::fs::write(path, "changed").is_ok(),
        "remove" => std::fs::remove_file(path).is_ok(),
        "input" => std::io::stdin().read(&mut [0]).is_ok(),
        "socket" => std::net::TcpListener::bind("127.0.0.1:0").is_ok(),
        "process" => std::process::Command::new("true").status().is_ok(),
        "thread" => std::thread::spawn(|| ()).join().is_ok(),
        "sleep" => std::thread::sleep(std::time::Duration::from_millis(1)) == (),
        "terminal" => !std::io::stdin().is_terminal(),
        _ => panic!("nothing is called {what}"),
    }
}
"#;

const MANIFEST: &str = r#"
version = 1
name = "confined"
verify = { battery = "off" }

[build]
modules = { native = "native.rs" }
effects = { "write(log)" = { paths = ["logs/"] } }
"#;

#[derive(Debug, PartialEq)]
enum Fate {
    Allowed,
    Denied,
    Killed,
}

use Fate::*;

/// A program that is a boundary with this row.
fn declared(row: &str) -> Sandbox {
    let text = format!(
        r#"#[boundary("native::attempt")] fn main(what: String, path: String) -> bool req true ens true fx {row};"#
    );
    let files =
        [("a.th", &*text), ("forge.toml", MANIFEST), ("native.rs", NATIVE), ("data/in", "kept"), ("other", "kept")];
    let sandbox = Sandbox::with(&files);
    sandbox.build("");
    sandbox
}

fn fate(sandbox: &Sandbox, what: &str, path: &str) -> Fate {
    let output = sandbox.program("main", &[&format!("{what:?}"), &format!("{path:?}")]).output().unwrap();
    match (output.status.signal(), &output.stdout[..]) {
        (Some(libc::SIGSYS), b"") => Killed,
        (None, b"true\n") => Allowed,
        (None, b"false\n") => Denied,
        _ => panic!("{what} {path}: {output:?}"),
    }
}

/// What becomes of a path outside the row, given what forge claims for the row's first effect.
fn outside(sandbox: &Sandbox) -> Fate {
    let certificate: Value = serde_json::from_str(&sandbox.read("main.cert.json")).unwrap();
    let claim = &certificate["artifact"]["sandbox"][0];
    if claim["strength"] == "enforced" {
        return Denied;
    }
    assert_eq!(claim["extent"], "any path, since this kernel has no Landlock");
    Allowed
}

#[test]
fn a_pure_program_can_only_print_and_exit() {
    let sandbox = declared("pure");
    assert_eq!(fate(&sandbox, "nothing", ""), Allowed);
    for what in ["read", "write", "remove", "input", "socket", "process", "thread", "sleep", "terminal"] {
        assert_eq!(fate(&sandbox, what, "other"), Killed, "{what}");
    }
    assert_eq!(sandbox.read("other"), "kept");
    let panicked = sandbox.execute("main", &["\"dance\"", "\"\""]);
    assert!(panicked.status == 1 && panicked.stderr.contains("nothing is called dance"), "{}", panicked.stderr);
}

#[test]
fn a_reader_cannot_write_and_reads_only_its_path() {
    let sandbox = declared("read(\"data\"), term");
    assert_eq!([fate(&sandbox, "read", "data/in"), fate(&sandbox, "terminal", "")], [Allowed, Allowed]);
    for path in ["other", "data/../other"] {
        assert_eq!(fate(&sandbox, "read", path), outside(&sandbox), "{path}");
    }
    for what in ["write", "remove", "input", "socket", "process"] {
        assert_eq!(fate(&sandbox, what, "data/in"), Killed, "{what}");
    }
    assert_eq!(sandbox.read("data/in"), "kept");
}

#[test]
fn a_writer_cannot_read_and_writes_only_where_the_manifest_says() {
    let sandbox = declared("write(log), time");
    assert_eq!([fate(&sandbox, "write", "logs/today"), fate(&sandbox, "sleep", "")], [Allowed, Allowed]);
    assert_eq!(sandbox.read("logs/today"), "changed");
    assert_eq!(fate(&sandbox, "read", "logs/today"), Killed);
    for what in ["write", "remove"] {
        assert_eq!(fate(&sandbox, what, "other"), outside(&sandbox), "{what}");
    }
}

#[test]
fn the_librarys_effects_work_in_their_sandbox() {
    let text = r#"
import "std/io" as io;
import "std/net" as net;
import "std/random" as random;
import "std/time" as time;
fn main(address: String) -> (bool, bool, bool, String)
  req true
  ens true
  fx  net(hosts), rand, time, read(stdin), alloc
{
  let reply = match net.exchange(address, "ping") { Ok(reply) => reply, Err(_) => "failed" };
  (random.random() is Ok, time.now_millis() is Ok, io.read_line() == Ok(None), reply)
}"#;
    let sandbox = Sandbox::with(&[("a.th", text)]);
    sandbox.build("a.th --battery off");
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("\"{}\"", server.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut client, mut request) = (server.accept().unwrap().0, String::new());
        client.read_to_string(&mut request).unwrap();
        write!(client, "{request} pong").unwrap();
    });
    assert_eq!(sandbox.execute("main", &[&address]).stdout, "(true, true, true, \"ping pong\")\n");
}

#[test]
fn the_os_boundaries_work_in_their_sandbox() {
    let text = r#"
#[boundary("os::now")] fn now() -> u64 req true ens result > 0 fx time;
#[boundary("os::read_key_raw")] fn key() -> u64 req true ens true fx read(input);
#[boundary("os::read_file")] fn load() -> String req true ens true fx read(input), alloc;
#[boundary("os::write_file")] fn save(text: String) -> u64 req true ens true fx write(output);
fn main() -> (bool, u64) req true ens true fx read(input), write(output), time, alloc
{ (now() > 0, save(load() + key().to_string())) }"#;
    let sandbox = Sandbox::with(&[("a.th", text), ("edited", "key "), ("keys", "A")]);
    sandbox.build("a.th --battery off");
    let (mut program, keys) = (sandbox.program("main", &[]), std::fs::File::open(sandbox.path("keys")).unwrap());
    assert_eq!(finish(program.env("THERMITE_EDITOR_FILE", "edited").stdin(keys)).stdout, "(true, 0)\n");
    assert_eq!(sandbox.read("edited"), "key 65");
}

#[test]
fn a_declared_effect_goes_to_its_handler_and_its_path() {
    let text = "effect Log includes: [write(log)];\natom main(line: Str) effects: [Log]; body: { perform Log.write(line); 0 };";
    let manifest = format!("{MANIFEST}handlers = {{ \"Log.write\" = \"native::log\" }}");
    let native = "pub fn log(line: &str) { std::fs::write(\"logs/last\", line).unwrap() }";
    let sandbox = Sandbox::with(&[("a.mm", text), ("forge.toml", &manifest), ("native.rs", native)]);
    sandbox.build("");
    let ran = sandbox.execute("main", &["\"started\""]);
    assert_eq!((ran.status, &*ran.stderr), (0, ""));
    assert_eq!(sandbox.read("logs/last"), "started");
}

#[test]
fn no_more_is_claimed_than_is_enforced() {
    let text = r#"#[boundary("native::attempt")] fn f() req true ens true fx read(db), write(log), net("example.org"), term, alloc;"#;
    let report = Sandbox::with(&[("a.th", text), ("forge.toml", MANIFEST)]).check("");
    let claims = item(&report, "f")["effects"]["enforcement"].as_array().unwrap();
    let claim = |effect: &str| claims.iter().find(|claim| claim["effect"] == effect).unwrap();
    assert_eq!(claim("read(db)")["extent"], "any path, until forge.toml binds `db`");
    let strengths = ["read(db)", "net(\"example.org\")", "term", "alloc"].map(|effect| &claim(effect)["strength"]);
    assert_eq!(strengths, ["partly enforced", "partly enforced", "enforced", "checked statically"]);
    assert_eq!(claim("term")["system_calls"], serde_json::json!(["ioctl"]));
}
