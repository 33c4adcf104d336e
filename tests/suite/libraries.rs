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

fn without_proxies(command: &mut Command) -> &mut Command {
    for proxy in ["all_proxy", "http_proxy", "https_proxy", "no_proxy"] {
        command.env_remove(proxy).env_remove(proxy.to_uppercase());
    }
    command
}

/// Unoptimised, which is quicker, and with the crates that cargo has for forge itself.
fn build_with_crates(sandbox: &Sandbox) {
    let mut command = sandbox.command("build a.mm --battery off");
    let built = finish(command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0").env("CARGO_NET_OFFLINE", "true"));
    assert_eq!(built.status, 0, "{}{}", built.stdout, built.stderr);
}

fn gives_what_is_expected(command: &mut Command) {
    let ran = finish(without_proxies(command).arg(server()));
    assert_eq!((ran.status, ran.stdout.as_str()), (0, EXPECTED), "{}", ran.stderr);
}

#[test]
fn the_interpreter_fetches_and_parses_concurrently() {
    let sandbox = Sandbox::with(&[("a.mm", &[FETCH, MORE].concat())]);
    gives_what_is_expected(&mut sandbox.command("run a.mm --entry main"));
}

#[test]
#[ignore = "compiles serde_json and ureq"]
fn a_built_program_fetches_and_parses_concurrently() {
    let sandbox = Sandbox::with(&[("a.mm", &[FETCH, MORE].concat())]);
    build_with_crates(&sandbox);
    gives_what_is_expected(&mut Command::new(sandbox.path("main")));
}

const REQUEST: &str = r#"import "std/http" as http;
atom main(method: Str, url: Str) effects: [Http]; body: http.request(method, url, "text/plain", "note");"#;

/// Answers `/N/…` with the status N and a relative location, and any other path with how it was asked. It is its own
/// HTTP and SOCKS proxy, so that nothing is passed on.
fn redirect_or_describe(mut stream: &TcpStream) {
    let (mut reader, mut route) = (BufReader::new(stream), "directly");
    if reader.fill_buf().unwrap().first() == Some(&5) {
        reader.read_exact(&mut [0; 3]).unwrap();
        stream.write_all(&[5, 0]).unwrap();
        reader.read_exact(&mut [0; 10]).unwrap();
        stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
        route = "by SOCKS";
    }
    loop {
        let head: Vec<String> =
            reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let Some([method, path, _]) =
            head.first().and_then(|line| <[&str; 3]>::try_from(Vec::from_iter(line.split(' '))).ok())
        else {
            return;
        };
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut content = String::new();
        reader.by_ref().take(length.unwrap_or(0)).read_to_string(&mut content).unwrap();
        let reply = match path.get(1..4).and_then(|status| status.parse::<u16>().ok()) {
            _ if method == "CONNECT" => {
                route = "by CONNECT";
                "200 OK\r\n\r\n".into()
            }
            Some(status) => format!("{status} Moved\r\nlocation: ../moved?x=1#part\r\ncontent-length: 0\r\n\r\n"),
            None => {
                let said = format!("{method} {path} [{content}] {route}");
                format!("200 OK\r\ncontent-length: {}\r\n\r\n{said}", said.len())
            }
        };
        write!(stream, "HTTP/1.1 {reply}").unwrap();
    }
}

fn follows_redirects_and_proxies(program: impl Fn() -> Command) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        listener
            .incoming()
            .flatten()
            .for_each(|stream| drop(std::thread::spawn(move || redirect_or_describe(&stream))));
    });
    let ask = |method: &str, path: &str, proxy: Option<(&str, &str)>| {
        let mut command = program();
        without_proxies(&mut command).envs(proxy.map(|(name, scheme)| (name, format!("{scheme}://{address}"))));
        finish(command.args([format!("{method:?}"), format!("\"http://{address}{path}\"")])).stdout
    };
    let kept = [("POST", 307), ("POST", 308), ("PUT", 301), ("DELETE", 302)];
    for (method, status) in kept.into_iter().chain([("POST", 302), ("PUT", 303)]) {
        let (then, sent) = if kept.contains(&(method, status)) { (method, "note") } else { ("GET", "") };
        let expected = format!("Ok((200, \"{then} /moved?x=1 [{sent}] directly\"))\n");
        assert_eq!(ask(method, &format!("/{status}/old"), None), expected);
    }
    for (name, scheme, route) in
        [("http_proxy", "http", "CONNECT"), ("HTTPS_PROXY", "http", "CONNECT"), ("ALL_PROXY", "socks5", "SOCKS")]
    {
        assert_eq!(ask("PUT", "/", Some((name, scheme))), format!("Ok((200, \"PUT / [note] by {route}\"))\n"));
    }
    assert!(ask("PUT", "/", Some(("ALL_PROXY", "gopher"))).starts_with("Err(Other(\"`ALL_PROXY` is not"));
}

#[test]
fn the_interpreter_follows_redirects_and_proxies() {
    let sandbox = Sandbox::with(&[("a.mm", REQUEST)]);
    follows_redirects_and_proxies(|| sandbox.command("run a.mm"));
}

#[test]
#[ignore = "compiles ureq"]
fn a_built_program_without_tasks_follows_redirects_and_proxies_with_forges_own_crates() {
    let sandbox = Sandbox::with(&[("a.mm", REQUEST)]);
    build_with_crates(&sandbox);
    follows_redirects_and_proxies(|| sandbox.program("main", &[]));
    let certificate: serde_json::Value = serde_json::from_str(&sandbox.read("main.cert.json")).unwrap();
    for used in certificate["artifact"]["crates"].as_array().unwrap() {
        let (name, version) = used.as_str().unwrap().split_once(' ').unwrap();
        assert!(include_str!("../../Cargo.lock").contains(&format!("\"{name}\"\nversion = \"{version}\"")), "{used}");
    }
}

#[test]
#[ignore = "waits for 30 seconds"]
fn a_connection_that_is_never_accepted_times_out() {
    let text = "import \"std/net\" as net;\natom main(address: Str) effects: [net(hosts), alloc]; body: exchange(address, \"\");";
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    // SAFETY: the descriptor is open. With no backlog, the one connection below fills the queue.
    assert_eq!(unsafe { libc::listen(std::os::fd::AsRawFd::as_raw_fd(&listener), 0) }, 0);
    let _waiting = TcpStream::connect(address).unwrap();
    let sandbox = Sandbox::with(&[("a.mm", text)]);
    // The kernel's own limit is over two minutes.
    let mut command = Command::new("timeout");
    command
        .args(["100", crate::sandbox::FORGE, "run", "a.mm", &format!("\"{address}\"")])
        .current_dir(sandbox.path(""));
    assert_eq!(finish(&mut command).stdout, "Err(TimedOut)\n");
}
