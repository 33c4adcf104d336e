//! The language server. The editor's buffers lie over the files of a session for each project, whose verdicts become
//! diagnostics.

mod buffers;
mod features;
mod imports;
mod projects;
mod repairs;
mod transport;

use std::io;
use std::path::Path;

use buffers::{Buffer, Encoding};
use crossbeam_channel::{Sender, select};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use projects::Project;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::session::report::Diagnostic;
use crate::session::{Batch, Cancel, Command, Event, Host, Reply, Settings, Update};

type Failure = (ErrorCode, String);

struct Server {
    /// Each project has its own files, since it follows its own paths.
    host: Host,
    settings: Settings,

    projects: Vec<Project>,
    /// Each with the index of its project.
    events: Sender<(usize, Event)>,
    encoding: Encoding,
    /// By URI.
    buffers: FxHashMap<String, Buffer>,
    /// The requests that are being answered on other threads.
    searching: FxHashMap<RequestId, Cancel>,
    remembered: repairs::Remembered,
    is_shut_down: bool,
}

/// Serves on standard streams, and gives the exit status. `set_up` is given the editor's root folder.
pub fn run(set_up: impl Fn(Option<&Path>) -> Result<Batch, Box<Diagnostic>>) -> io::Result<u8> {
    let (messages, (outbox, events)) = (transport::listen(), crossbeam_channel::unbounded());
    let mut server = loop {
        match messages.recv() {
            Ok(Message::Request(Request { id, method, params })) if method == "initialize" => {
                let root =
                    [&params["workspaceFolders"][0]["uri"], &params["rootUri"]].into_iter().find_map(Value::as_str);
                match set_up(root.map(buffers::path).as_deref()) {
                    Ok(batch) => break Server::start(batch, outbox, id, &params)?,
                    Err(why) => transport::respond(id, Err((ErrorCode::RequestFailed, why.message)))?,
                }
            }
            Ok(Message::Request(Request { id, .. })) => {
                transport::respond(id, Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".into())))?;
            }
            Ok(message) if !is_exit(&message) => {}
            Ok(_) | Err(_) => return Ok(1),
        }
    };
    let (finished, found) = crossbeam_channel::unbounded::<Response>();
    loop {
        select! {
            recv(messages) -> message => match message {
                Ok(Message::Request(request)) => server.answer(request, &finished)?,
                Ok(message) if is_exit(&message) => break,
                Ok(Message::Notification(notification)) => server.note(notification)?,
                Ok(Message::Response(_)) => {}
                Err(_) => break,
            },
            recv(events) -> event => if let Ok((project, event)) = event {
                server.hear(project, event)?;
            },
            recv(found) -> response => if let Ok(response) = response {
                server.searching.remove(&response.id);
                transport::send(response)?;
            },
        }
    }
    Ok(u8::from(!server.is_shut_down))
}

fn is_exit(message: &Message) -> bool {
    matches!(message, Message::Notification(notification) if notification.method == "exit")
}

impl Server {
    fn start(
        Batch { host, settings, .. }: Batch,
        events: Sender<(usize, Event)>,
        id: RequestId,
        params: &Value,
    ) -> io::Result<Server> {
        let encoding = Encoding::among(&params["capabilities"]["general"]["positionEncodings"]);
        let capabilities = json!({
            "positionEncoding": encoding.name(),
            "textDocumentSync": {"openClose": true, "change": 1},
            "hoverProvider": true,
            "completionProvider": {"triggerCharacters": ["."]},
            "definitionProvider": true,
            "documentFormattingProvider": true,
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        });
        let identity = json!({"name": "forge", "version": env!("CARGO_PKG_VERSION")});
        transport::respond(id, Ok(json!({"capabilities": capabilities, "serverInfo": identity})))?;
        let (projects, buffers, searching, remembered) = Default::default();
        Ok(Server { host, settings, projects, events, encoding, buffers, searching, remembered, is_shut_down: false })
    }

    fn answer(
        &mut self,
        Request { id, method, params }: Request,
        finished: &crossbeam_channel::Sender<Response>,
    ) -> io::Result<()> {
        let outcome = match method.as_str() {
            _ if self.is_shut_down => Err((ErrorCode::InvalidRequest, "the server has shut down".into())),
            "initialize" => Err((ErrorCode::InvalidRequest, "the server is initialised already".into())),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "textDocument/hover" => self.hover(&params),
            "textDocument/definition" => self.definition(&params),
            "textDocument/completion" => self.completion(&params),
            "textDocument/formatting" => self.formatting(&params),
            "textDocument/codeAction" => match self.search_for_repairs(&id, &params, finished) {
                Ok(true) => return Ok(()),
                other => other.map(|_| json!([])),
            },
            _ => Err((ErrorCode::MethodNotFound, format!("there is no method `{method:.64}`"))),
        };
        transport::respond(id, outcome)
    }

    fn note(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let document = &params["textDocument"];
        let last_change = params["contentChanges"].as_array().and_then(|changes| changes.last());
        let text = document["text"].as_str().or(last_change.and_then(|change| change["text"].as_str()));
        match (method.as_str(), document["uri"].as_str(), text) {
            ("textDocument/didOpen" | "textDocument/didChange", Some(uri), Some(text)) => {
                let project = self.hold(&buffers::path(uri), text);
                let buffer = Buffer::new(uri, project, document["version"].as_i64(), text);
                let before = self.buffers.insert(uri.into(), buffer);
                if before.is_some_and(|before| *before.text == *text && before.project == project) {
                    return self.publish(project, &self.projects[project].session.latest());
                }
            }
            ("textDocument/didClose", Some(uri), _) => {
                self.buffers.remove(uri).into_iter().for_each(|buffer| self.release(&buffer.path));
                transport::notify("textDocument/publishDiagnostics", json!({"uri": uri, "diagnostics": []}))?;
            }
            ("$/cancelRequest", ..) => {
                let id = serde_json::from_value(params["id"].clone()).ok();
                id.and_then(|id| self.searching.get(&id)).into_iter().for_each(Cancel::cancel);
                return Ok(());
            }
            _ => return Ok(()),
        }
        self.searching.values().for_each(Cancel::cancel);
        self.projects.iter().for_each(|project| project.session.send(Command::Refresh));
        Ok(())
    }

    fn hear(&mut self, project: usize, event: Event) -> io::Result<()> {
        match event {
            Event::Started(_) => {
                self.remembered = Default::default();
                Ok(())
            }
            Event::Verdict(update) | Event::Settled(update) => self.publish(project, &update),
            Event::Reply(Reply::Failed { diagnostics, .. }) => diagnostics.iter().try_for_each(|said| {
                transport::notify("window/logMessage", json!({"type": 2, "message": said.message}))
            }),
            _ => Ok(()),
        }
    }

    /// For each buffer that the update is about, unless the editor has the same already.
    fn publish(&mut self, project: usize, update: &Update) -> io::Result<()> {
        let problems = update.report.problems();
        let is_current =
            |buffer: &Buffer| update.documents.iter().any(|each| each.name == buffer.name && each.text == buffer.text);
        let current = self.buffers.values().filter(|buffer| buffer.project == project && is_current(buffer));
        let fresh: Vec<(String, Value)> = current
            .map(|buffer| (buffer.uri.clone(), self.diagnostics(buffer, &problems, &update.documents)))
            .collect();
        for (uri, diagnostics) in fresh {
            let Some(buffer) = self.buffers.get_mut(&uri).filter(|buffer| buffer.published != diagnostics) else {
                continue;
            };
            let params = json!({"uri": uri, "version": buffer.version, "diagnostics": diagnostics});
            transport::notify("textDocument/publishDiagnostics", params)?;
            buffer.published = diagnostics;
        }
        Ok(())
    }
}
