//! Built programs whose foreign code does more than it declares, on files and sockets that the test makes.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};

use crate::sandbox::{Sandbox, finish, item};

const NATIVE: &str = r#"
use std::io::{IsTerminal, Read};
unsafe extern "C" { fn ioctl(file: i32, request: std::ffi::c_ulong, ...) -> i32; }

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
        "terminal" => unsafe { ioctl(0, 0x5413, &mut [0u16; 4]) != 0 },
        "is terminal" => !std::io::stdin().is_terminal(),
        "remove folder" => std::fs::remove_dir(path).is_ok(),
        "hard link" => std::fs::hard_link(path, "logs/hard").is_ok(),
        "soft link" => std::os::unix::fs::symlink("logs", path).is_ok(),
        "mode" => std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o777)).is_ok(),
        "move" => std::fs::rename(path, "logs/moved").is_ok(),
        "link" => std::os::unix::fs::symlink(path, "logs/link").and_then(|()| std::fs::write("logs/link", "")).is_ok(),
        "print" => std::io::copy(&mut &b""[..], &mut std::io::stdout()).is_ok(),
        "memory" => std::hint::black_box(vec![1u8; 1 << 60]).is_empty(),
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

/// With a pipe that holds `text` as its standard input.
fn piped(command: &mut Command, text: &str) -> String {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(text.as_bytes()).unwrap();
    drop(writer);
    finish(command.stdin(Stdio::from(reader))).stdout
}

#[test]
fn a_pure_program_can_only_print_and_exit() {
    let sandbox = declared("pure");
    assert_eq!(["nothing", "print", "is terminal"].map(|what| fate(&sandbox, what, "")), [Allowed, Allowed, Allowed]);
    for what in ["read", "write", "remove", "input", "socket", "process", "thread", "sleep", "terminal"] {
        assert_eq!(fate(&sandbox, what, "other"), Killed, "{what}");
    }
    assert_eq!(sandbox.read("other"), "kept");
    let starved = sandbox.program("main", &["\"memory\"", "\"\""]).env("RUST_BACKTRACE", "1").output().unwrap();
    assert_eq!(starved.status.signal(), Some(libc::SIGABRT), "{starved:?}");
    assert!(starved.stderr.starts_with(b"memory allocation of"), "{starved:?}");
    let panicked = sandbox.execute("main", &["\"dance\"", "\"\""]);
    assert!(panicked.status == 1 && panicked.stderr.contains("nothing is called dance"), "{}", panicked.stderr);
}

#[test]
fn a_reader_cannot_write_and_reads_only_its_path() {
    let sandbox = declared("read(\"data\"), term");
    assert_eq!([fate(&sandbox, "read", "data/in"), fate(&sandbox, "terminal", "")], [Allowed, Allowed]);
    for path in ["other", "data/../other"] {
        assert_eq!(fate(&sandbox, "read", path), Denied, "{path}");
    }
    for what in ["write", "remove", "input", "socket", "process"] {
        assert_eq!(fate(&sandbox, what, "data/in"), Killed, "{what}");
    }
    assert_eq!(sandbox.read("data/in"), "kept");
    for input in ["\"/dev/stdin\"", "\"/proc/self/fd/0\""] {
        assert_eq!(piped(&mut sandbox.program("main", &["\"read\"", input]), "typed"), "false\n", "{input}");
    }
}

#[test]
fn a_writer_cannot_read_and_writes_only_where_the_manifest_says() {
    let sandbox = declared("write(log), time");
    assert_eq!([fate(&sandbox, "write", "logs/today"), fate(&sandbox, "sleep", "")], [Allowed, Allowed]);
    assert_eq!(sandbox.read("logs/today"), "changed");
    assert_eq!(fate(&sandbox, "read", "logs/today"), Killed);
    std::fs::create_dir(sandbox.path("empty")).unwrap();
    assert_eq!([fate(&sandbox, "remove folder", "empty"), fate(&sandbox, "soft link", "new")], [Denied, Denied]);
    for what in ["write", "remove", "mode", "move", "hard link"] {
        assert_eq!(fate(&sandbox, what, "other"), Denied, "{what}");
    }
    assert_eq!([fate(&sandbox, "link", "../other"), fate(&sandbox, "mode", "logs/link")], [Denied, Denied]);
    assert_eq!((sandbox.read("other"), fate(&sandbox, "write", "new")), ("kept".into(), Denied));
}

/// Has Landlock's first call fail in the program, as it does on a kernel without it.
fn without_landlock(command: &mut Command) -> &mut Command {
    let instruction = |code, jf, k| libc::sock_filter { code, jt: 0, jf, k };
    let (load, equals, give) = (0x20, 0x15, 0x06);
    let mut filter = [
        instruction(load, 0, 0),
        instruction(equals, 1, libc::SYS_landlock_create_ruleset as u32),
        instruction(give, 0, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32),
        instruction(give, 0, libc::SECCOMP_RET_ALLOW),
    ];
    // SAFETY: the closure only makes two system calls, with a filter that it owns.
    unsafe {
        command.pre_exec(move || {
            let program = libc::sock_fprog { len: 4, filter: filter.as_mut_ptr() };
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &raw const program);
            Ok(())
        })
    }
}

const COPY: &str = r#"import "std/fs" as fs;
import "std/failure" as failure;
atom main(from: Str, to: Str, more: Str) -> Result<Str, Failure>
  effects: [read(files), write(files), alloc];
  body: match read_file(from) {
    Ok(text) => match write_file(to + more, text) { Ok(_) => read_file(to + more), Err(why) => Err(why) },
    Err(why) => Err(why),
  };"#;

const COPY_MANIFEST: &str = "version = 1\nname = \"copy\"\n[build]\neffects.files.arguments = [\"from\", \"to\"]\n";

#[test]
fn a_built_program_and_forge_run_keep_to_the_same_paths() {
    let sandbox = Sandbox::with(&[("a.mm", COPY), ("forge.toml", COPY_MANIFEST)]);
    sandbox.build("");
    for is_built in [true, false] {
        let copy = |paths: [&str; 3]| {
            let mut command = if is_built { sandbox.program("main", &[]) } else { sandbox.command("run a.mm") };
            piped(command.args(paths.map(|path| format!("{path:?}"))), "typed")
        };
        [("source", "text"), ("backup", "a longer text")].iter().for_each(|(name, text)| sandbox.write(name, text));
        for slip in ["typo", "typo/"] {
            assert_eq!(copy([slip, "backup", ""]), "Err(NotFound)\n");
            assert!(!sandbox.path("typo").exists() && sandbox.read("backup") == "a longer text");
        }
        assert_eq!(copy(["source", "backup", ".old"]), "Err(Denied)\n");
        assert_eq!(copy(["source", "absent/file", ""]), "Err(NotFound)\n");
        let (file, folder) = (format!("new-{is_built}"), format!("deep-{is_built}/er/"));
        for [to, more] in [["backup", ""], [&file, ""], [&folder, "file"]] {
            assert_eq!(copy(["source", to, more]), "Ok(\"text\")\n", "{to}");
            assert_eq!(sandbox.read(&[to, more].concat()), "text");
        }
        assert_eq!(copy(["source", &folder, "../out"]), "Err(Denied)\n");
        assert_eq!(copy(["/dev/stdin", "backup", ""]), "Ok(\"typed\")\n");
    }
    let mut shell = Command::new("bash");
    shell
        .args(["-c", r#"exec 7< <(printf piped); ./main '"/dev/fd/7"' '"backup"' '""'"#])
        .current_dir(sandbox.path(""));
    assert_eq!(finish(&mut shell).stdout, "Ok(\"piped\")\n");

    let arguments = ["\"source\"", "\"backup\"", "\"\""];
    let refused = finish(without_landlock(&mut sandbox.program("main", &arguments)));
    assert!(refused.status == 2 && refused.stderr.contains("no Landlock"), "{}", refused.stderr);
    assert_eq!(sandbox.read("backup"), "piped");
    sandbox.write("forge.toml", format!("{COPY_MANIFEST}allow-unconfined = true"));
    assert!(sandbox.build("").contains("partly enforced: any path on a kernel without Landlock"));
    assert_eq!(finish(without_landlock(&mut sandbox.program("main", &arguments))).stdout, "Ok(\"text\")\n");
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
