//! `forge repl --attach`: a prompt on a served workspace, above which the other clients' entries and verdicts appear.

use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use rustyline::error::ReadlineError;
use rustyline::{DefaultEditor, ExternalPrinter};
use serde_json::{Value, json};

use super::rpc::Error;
use crate::repl::desk::failure;
use crate::repl::entries::Pending;
use crate::repl::look::{Highlighter, Look, Role, Row};
use crate::repl::{CONTINUATION, PROMPT, transcript};
use crate::session::Command;

struct Guest {
    stream: UnixStream,
    responses: Receiver<Value>,
    /// The newest version that the screen has shown, which is what an edit is based on.
    seen: Arc<AtomicU64>,
    interrupted: Arc<AtomicBool>,
    sent: u64,
}

/// Prints what the server sends.
struct Screen<P> {
    look: Look,
    printer: Option<P>,
    seen: Arc<AtomicU64>,
    /// This connection's number at the server.
    own: Value,
}

pub fn attach(socket: &Path, coloured: bool) -> io::Result<()> {
    let stream = UnixStream::connect(socket)?;
    let is_typed = io::stdin().is_terminal() && io::stdout().is_terminal();
    let mut editor = is_typed.then(DefaultEditor::new).transpose().map_err(io::Error::other)?;
    let (look, _) = Look::from_environment(coloured);
    let (seen, interrupted) = (Arc::<AtomicU64>::default(), Arc::<AtomicBool>::default());
    let printer = editor.as_mut().and_then(|editor| editor.create_external_printer().ok());
    let screen = Screen { look, printer, seen: seen.clone(), own: Value::Null };
    let ((answered, responses), incoming) = (crossbeam_channel::unbounded(), BufReader::new(stream.try_clone()?));
    std::thread::spawn(move || screen.follow(incoming, &answered));

    let mut guest = Guest { stream, responses, seen, interrupted, sent: 0 };
    guest.call("watch", json!({"color": true}))?;
    match editor {
        Some(editor) => guest.converse(editor),
        None => guest.read_piped(),
    }
}

impl Guest {
    fn converse(&mut self, mut editor: DefaultEditor) -> io::Result<()> {
        signal_hook::flag::register(signal_hook::consts::SIGINT, self.interrupted.clone())?;
        let mut pending = Pending::default();
        loop {
            let entries = match editor.readline(if pending.is_empty() { PROMPT } else { CONTINUATION }) {
                Ok(pasted) if pasted.contains('\n') => pasted.split('\n').flat_map(|line| pending.push(line)).collect(),
                Ok(line) => pending.push_typed(&line),
                Err(ReadlineError::Interrupted) => {
                    pending.finish();
                    continue;
                }
                Err(ReadlineError::Eof) => return Ok(()),
                Err(error) => {
                    crate::repl::line::not_text(error)?.iter().for_each(|row| eprintln!("{}", row.text()));
                    continue;
                }
            };
            for entry in entries {
                editor.add_history_entry(&entry).map_err(io::Error::other)?;
                if !self.enter(&entry)? {
                    return Ok(());
                }
            }
        }
    }

    fn read_piped(&mut self) -> io::Result<()> {
        let mut pending = Pending::default();
        for line in io::stdin().lines() {
            for entry in pending.push(&line?) {
                if !self.enter(&entry)? {
                    return Ok(());
                }
            }
        }
        pending.finish().map_or(Ok(()), |entry| self.enter(&entry).map(drop))
    }

    /// Says whether to go on.
    fn enter(&mut self, entry: &str) -> io::Result<bool> {
        if matches!(Command::parse(entry), Ok(Some(Command::Quit))) {
            return Ok(false);
        }
        self.call("enter", json!({"entry": entry, "base": self.seen.load(Ordering::SeqCst)})).map(|()| true)
    }

    /// Ends when all that came of it is on the screen. Ctrl-C cancels it.
    fn call(&mut self, method: &str, params: Value) -> io::Result<()> {
        let gone = || io::Error::other("the server has stopped");
        self.sent += 1;
        let mut send = |message: Value| self.stream.write_all(format!("{message}\n").as_bytes()).map_err(|_| gone());
        send(json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}))?;
        loop {
            match self.responses.recv_timeout(Duration::from_millis(50)) {
                Ok(_) => return Ok(()),
                Err(RecvTimeoutError::Disconnected) => return Err(gone()),
                Err(RecvTimeoutError::Timeout) if self.interrupted.swap(false, Ordering::SeqCst) => {
                    send(json!({"jsonrpc": "2.0", "method": "cancel", "params": {"id": self.sent}}))?;
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}

impl<P: ExternalPrinter> Screen<P> {
    fn follow(mut self, incoming: impl BufRead, answered: &Sender<Value>) {
        if self.look.is_coloured() {
            Highlighter::load();
        }
        for message in incoming.lines().map_while(|line| serde_json::from_str::<Value>(&line.ok()?).ok()) {
            let rows = self.rows(&message);
            self.print(&rows);
            let version = message["params"]["version"].as_u64().or(message["result"]["version"].as_u64());
            self.seen.fetch_max(version.unwrap_or(0), Ordering::SeqCst);
            if let Some(id) = message.get("id") {
                let _ = answered.send(id.clone());
            }
        }
        if self.printer.is_some() {
            self.print(&[Row::new(Role::Warning, "the server has stopped")]);
        }
    }

    fn rows(&mut self, message: &Value) -> Vec<Row> {
        let (event, error) = (&message["params"], &message["error"]);
        let text = event["text"].as_str().unwrap_or_default();
        if let Some(why) = error["message"].as_str() {
            let next = error["data"]["failures"][0]["next"].as_str();
            let next =
                if error["code"] == Error::STALE { Some("look at what changed, and enter it again") } else { next };
            let said = next.map_or(why.into(), |next| format!("{why}\n  help: {next}"));
            return if error["code"] == Error::CANCELLED { Vec::new() } else { failure(said) };
        } else if let Some(own) = message["result"].get("client") {
            self.own = own.clone();
            return vec![Row::new(
                Role::Faint,
                format!("attached as client {own}, at version {}", message["result"]["version"]),
            )];
        }
        match event["event"].as_str() {
            Some("entry") if event["client"] != self.own => {
                let name = format!("client {}> ", event["client"]);
                let indent = " ".repeat(name.len());
                let margins = [&name].into_iter().chain(std::iter::repeat(&indent));
                margins
                    .zip(text.lines())
                    .map(|(margin, line)| Row::new(Role::Faint, margin).and(Role::Code, line))
                    .collect()
            }
            Some("entry") if self.printer.is_some() => Vec::new(),
            Some("entry") => transcript::echo(text),
            _ => transcript::themed(text),
        }
    }

    fn print(&mut self, rows: &[Row]) {
        let highlighter = Highlighter::default();
        let text: String =
            rows.iter().map(|row| self.look.paint(row, &highlighter).trim_end().to_owned() + "\n").collect();
        // A terminal that cannot be written to cannot be read either, which ends the prompt's loop.
        match &mut self.printer {
            _ if text.is_empty() => {}
            Some(printer) => drop(printer.print(text)),
            None => drop(io::stdout().write_all(text.as_bytes())),
        }
    }
}
