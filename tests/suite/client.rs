//! A JSON-RPC client of the real binary, on its standard streams or on its socket.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub const SOCKET: &str = "forge.sock";

/// Dropping it ends the server.
pub struct Server(pub Child);

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

impl Server {
    /// Returns once it listens on `SOCKET`.
    pub fn listening(sandbox: &Sandbox, options: &str) -> Server {
        let mut command = sandbox.command(&format!("serve --socket {SOCKET} {options}"));
        let mut server = Server(command.stderr(Stdio::piped()).spawn().unwrap());
        let said = BufReader::new(server.0.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        assert_eq!(said, format!("listening on {SOCKET}"));
        server
    }
}

pub struct Client {
    input: Box<dyn BufRead>,
    output: Box<dyn Write>,
    sent: u64,
    /// The `params` of the notifications that came before a response.
    pub events: Vec<Value>,
    _server: Option<Server>,
    _folder: Option<Sandbox>,
}

impl Client {
    /// `line` is the command, such as `serve a.th`.
    pub fn spawn(sandbox: &Sandbox, line: &str) -> Client {
        let mut child = sandbox.command(line).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (BufReader::new(child.stdout.take().unwrap()), child.stdin.take().unwrap());
        Client {
            input: Box::new(input),
            output: Box::new(output),
            sent: 0,
            events: Vec::new(),
            _server: Some(Server(child)),
            _folder: None,
        }
    }

    /// In a folder of its own.
    pub fn alone(line: &str) -> Client {
        let sandbox = Sandbox::with(&[]);
        let client = Client::spawn(&sandbox, line);
        Client { _folder: Some(sandbox), ..client }
    }

    pub fn connect(sandbox: &Sandbox) -> Client {
        let stream = UnixStream::connect(sandbox.path(SOCKET)).unwrap();
        let input = Box::new(BufReader::new(stream.try_clone().unwrap()));
        Client { input, output: Box::new(stream), sent: 0, events: Vec::new(), _server: None, _folder: None }
    }

    pub fn write(&mut self, line: impl AsRef<[u8]>) {
        self.output.write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    pub fn read(&mut self) -> Value {
        let line = (&mut self.input).lines().next().expect("the server has left").unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// Gives the request's id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.sent += 1;
        self.write(json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}).to_string());
        self.sent
    }

    pub fn response(&mut self) -> Value {
        loop {
            match self.read() {
                event if event["method"] == "event" => self.events.push(event["params"].clone()),
                response => return response,
            }
        }
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.exchange(method, params, "result")
    }

    pub fn refusal(&mut self, method: &str, params: Value) -> Value {
        self.exchange(method, params, "error")
    }

    fn exchange(&mut self, method: &str, params: Value, expected: &str) -> Value {
        let (id, response) = (self.send(method, params.clone()), self.response());
        assert!(response["id"] == id && response.get(expected).is_some(), "{method} {params} gave {response}");
        response[expected].clone()
    }
}
