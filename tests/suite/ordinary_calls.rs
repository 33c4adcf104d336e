//! The sandbox changes nothing for foreign code that keeps to its row, whether or not it runs in a task.

use std::fs::File;
use std::net::{TcpListener, UdpSocket};
use std::process::Command;

use crate::sandbox::{Sandbox, finish};

const MANIFEST: &str = r#"
version = 1
name = "ordinary"
verify = { battery = "off" }
[build]
modules = { ordinary = "ordinary.rs" }
effects = { own = { paths = ["out/deep/", "note", "note.new"] } }
"#;

const BODIES: [&str; 2] = ["work(text)", "let running = task { work(text) }; await running"];

fn built(function: &str, row: &str, body: &str) -> Sandbox {
    let text = format!(
        "import \"std/failure\" as failure;
         #[boundary(\"ordinary::{function}\")] fn work(text: String) -> Result<(), Failure> req true ens true fx {row};
         fn main(text: String) -> Result<(), Failure> req true ens true fx {row} {{ {body} }}"
    );
    let manifest = if row.contains("own") { MANIFEST } else { MANIFEST.split_once("effects").unwrap().0 };
    let foreign = include_str!("../foreign/ordinary.rs");
    let sandbox =
        Sandbox::with(&[("a.th", &text), ("forge.toml", manifest), ("ordinary.rs", foreign), ("data/in", "text")]);
    sandbox.build("");
    sandbox
}

#[test]
fn files_and_streams() {
    // The second may write anywhere, and so makes the calls that the broker makes for the first.
    let rows =
        ["read(\"data\"), read(own), write(own), read(stdin)", "read(\"data\"), read(\".\"), write(any), read(stdin)"];
    for (row, body) in [(rows[0], BODIES[0]), (rows[0], BODIES[1]), (rows[1], BODIES[1])] {
        let sandbox = built("files", row, body);
        let ran = finish(sandbox.program("main", &["\"\""]).stdin(File::open(sandbox.path("data/in")).unwrap()));
        assert_eq!((&*ran.stdout, &*ran.stderr), ("textOk(())\n", ""), "{row}: {body}");
    }
}

/// The port of a TCP and a UDP server that echo once.
fn echo() -> u16 {
    let both = || {
        let stream = TcpListener::bind("127.0.0.1:0").unwrap();
        Some((UdpSocket::bind(stream.local_addr().unwrap()).ok()?, stream))
    };
    let (datagrams, stream) = std::iter::repeat_with(both).flatten().next().unwrap();
    let port = stream.local_addr().unwrap().port();
    std::thread::spawn(move || {
        let client = stream.accept().unwrap().0;
        std::io::copy(&mut &client, &mut &client).unwrap();
        drop(client);
        let mut bytes = [0; 4];
        let sender = datagrams.recv_from(&mut bytes).unwrap().1;
        datagrams.send_to(&bytes, sender).unwrap();
    });
    port
}

#[test]
fn sockets_and_name_service_modules() {
    for (row, body) in [("net(hosts), read(files)", BODIES[0]), ("net(hosts)", BODIES[1])] {
        let sandbox = built("sockets", row, body);
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/foreign/name_service.c");
        let compiled =
            finish(Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(sandbox.path("libnss_made.so.2")));
        assert_eq!(compiled.status, 0, "{}", compiled.stderr);
        for host in ["127.0.0.1", "localhost", "only-the-module-knows.test"] {
            let mut program = sandbox.program("main", &[&format!("\"{host}:{}\"", echo())]);
            let ran = finish(program.env("LD_LIBRARY_PATH", sandbox.path("")));
            assert_eq!((&*ran.stdout, &*ran.stderr), ("ping pongOk(())\n", ""), "{row}: {host}");
        }
    }
}
