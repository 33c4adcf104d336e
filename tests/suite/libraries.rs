//! `std/alloc`, `std/json` and `std/http`, run for real against a server on loopback that each test starts.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Barrier};

use crate::sandbox::{Sandbox, finish};

const FETCH: &str = include_str!("../../examples/fetch.mm");

const MORE: &str = r#"
import "std/alloc" as alloc;

atom tidy(text: Str) -> Result<Str, Str>
  body: match json.parse(text) { Ok(document) => json.stringify(document), Err(why) => Err(why) };

atom counts() -> (i64, Option<i64>, i64)
  body: {
    let (numbers, names) = (Vector::new(), HashMap::new());
    numbers.push(4);
    numbers.push(5);
    names.insert("last", numbers.get(1));
    (numbers.len(), names.get("last"), dealloc_raw(alloc_raw(3)))
  };

atom main(server: Str)
  effects: [Http];
  body: {
    let urls = [server + "/3", server + "/8", server + "/-1", server + "/x", server + "/missing"];
    let echoed = match http.post(server + "/echo", "[1, 2.5, {\"b\": null, \"a\": \"\\u00e9\"}, true]") {
      Ok(response) => tidy(http.body(response)),
      Err(_) => Err("no answer"),
    };
    (most_stock(urls), echoed, tidy("[1,"), json.stringify(Text("\xff")), http.get("no url") is Err, counts())
  };
"#;

const EXPECTED: &str = concat!(
    r#"((8, 3), Ok("[1,2.5,{\"b\":null,\"a\":\"\xc3\xa9\"},true]"), "#,
    r#"Err("EOF while parsing a value at line 1 column 3"), Err("a string is not UTF-8"), true, (2, Some(5), 3))"#,
    "\n"
);

/// No `GET` is answered until all five have arrived, so requests made one after another would time out.
fn server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (literal, gets) = (format!("\"http://{}\"", listener.local_addr().unwrap()), Arc::new(Barrier::new(5)));
    std::thread::spawn(move || {
        for stream in listener.incoming().take(6) {
            let gets = gets.clone();
            std::thread::spawn(move || answer(&stream.unwrap(), &gets));
        }
    });
    literal
}

fn answer(mut stream: &TcpStream, gets: &Barrier) {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut content = String::new();
    reader.take(length.unwrap_or(0)).read_to_string(&mut content).unwrap();
    let path = head[0].split(' ').nth(1).unwrap();
    if head[0].starts_with("GET") {
        gets.wait();
        content = format!("{{\"stock\": {}}}", path[1..].replace("missing", "99"));
    }
    let status = if path == "/missing" { 404 } else { 200 };
    write!(stream, "HTTP/1.1 {status} \r\ncontent-length: {}\r\n\r\n{content}", content.len()).unwrap();
}

fn gives_what_is_expected(command: &mut Command) {
    for proxy in ["all_proxy", "http_proxy", "https_proxy"] {
        command.env_remove(proxy).env_remove(proxy.to_uppercase());
    }
    let ran = finish(command.arg(server()));
    assert_eq!((ran.status, ran.stdout.as_str()), (0, EXPECTED), "{}", ran.stderr);
}

#[test]
fn the_interpreter_fetches_and_parses_concurrently() {
    let sandbox = Sandbox::with(&[("a.mm", &[FETCH, MORE].concat())]);
    gives_what_is_expected(&mut sandbox.command("run a.mm --entry main"));
}

#[test]
#[ignore = "fetches serde_json and ureq, and compiles them with optimisation"]
fn a_built_program_fetches_and_parses_concurrently() {
    let sandbox = Sandbox::with(&[("a.mm", &[FETCH, MORE].concat())]);
    let built = sandbox.forge("build a.mm --entry main --battery off");
    assert_eq!(built.status, 0, "{}{}", built.stdout, built.stderr);
    gives_what_is_expected(&mut Command::new(sandbox.path("main")));
}
