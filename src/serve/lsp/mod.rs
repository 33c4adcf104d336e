//! The language server. The editor's buffers lie over the files of a session for each project, whose verdicts become
//! diagnostics.

mod buffers;
mod features;
mod imports;
mod incoming;
mod projects;
mod repairs;
mod transport;
mod weakened;

use std::io;
use std::path::Path;

use buffers::{Buffer, Encoding};
use crossbeam_channel::{Sender, select};
use incoming::{Named, Opening, Revised, parse};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{
    Cancel as CancelRequest, DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, Exit, LogMessage,
    Notification as _, PublishDiagnostics,
};
use lsp_types::request::{
    CodeActionRequest, Completion, Formatting, GotoDefinition, HoverRequest, Initialize, Request as _, Shutdown,
};
use lsp_types::{
    CodeActionKind, CodeActionOptions, CompletionOptions, InitializeResult, LogMessageParams, MessageType, OneOf,
    PublishDiagnosticsParams, ServerCapabilities, ServerInfo, TextDocumentSyncKind, TextDocumentSyncOptions,
};
use projects::Project;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Value, json};
use weakened::Weakenings;

use crate::session::report::Diagnostic;
use crate::session::{Batch, Cancel, Command, Event, Host, Reply, Settings, Update};

type Outcome<T> = Result<T, (ErrorCode, String)>;

/// Each message has the index of its project.
type Outbox<T> = Sender<(usize, T)>;

struct Server {
    /// Each project has its own files, since it follows its own paths.
    host: Host,
    settings: Settings,
    projects: Vec<Project>,
    events: Outbox<Event>,
    weakenings: Outbox<Weakenings>,
    encoding: Encoding,
    /// By URI.
    buffers: FxHashMap<String, Buffer>,
    /// The requests that are being answered on other threads. An edit cancels them.
    searching: FxHashMap<RequestId, Cancel>,
    remembered: repairs::Remembered,
    is_shut_down: bool,
}

/// Serves on standard streams, and gives the exit status. `set_up` is given the editor's root folder.
pub fn run(set_up: impl Fn(Option<&Path>) -> Result<Batch, Box<Diagnostic>>) -> io::Result<u8> {
    let (messages, (outbox, events)) = (transport::listen(), crossbeam_channel::unbounded());
    let (compared, weakenings) = crossbeam_channel::unbounded();
    let mut server = loop {
        let (id, refusal) = match messages.recv() {
            Ok(Message::Request(Request { id, method, params })) if method == Initialize::METHOD => {
                let opening: Opening = parse(params).unwrap_or_default();
                match set_up(opening.root().map(buffers::path).as_deref()) {
                    Ok(batch) => {
                        break Server::start(batch, (outbox, compared), id, Encoding::among(opening.encodings()))?;
                    }
                    Err(why) => (id, (ErrorCode::RequestFailed, why.message)),
                }
            }
            Ok(Message::Request(Request { id, .. })) => {
                (id, (ErrorCode::ServerNotInitialized, "`initialize` comes first".into()))
            }
            Ok(message) if !is_exit(&message) => continue,
            Ok(_) | Err(_) => return Ok(1),
        };
        transport::send(transport::response::<()>(id, Err(refusal)))?;
    };
    let (finished, found) = crossbeam_channel::unbounded::<Response>();
    loop {
        select! {
            recv(messages) -> message => match message {
                Ok(Message::Request(request)) => {
                    let id = request.id.clone();
                    if let Some(outcome) = server.answer(request, &finished).transpose() {
                        transport::send(transport::response(id, outcome))?;
                    }
                }
                Ok(message) if is_exit(&message) => break,
                Ok(Message::Notification(notification)) => server.note(notification)?,
                Ok(Message::Response(_)) => {}
                Err(_) => break,
            },
            recv(events) -> event => if let Ok((project, event)) = event {
                server.hear(project, event)?;
            },
            recv(weakenings) -> weakenings => if let Ok((project, weakenings)) = weakenings {
                server.take_weakenings(project, weakenings)?;
            },
            recv(found) -> response => if let Ok(response) = response {
                server.searching.remove(&response.id);
                transport::send(response)?;
            },
        }
    }
    // What was asked before the end is still answered.
    server.searching.values().chain(server.projects.iter().map(|it| &it.comparing)).for_each(Cancel::cancel);
    drop(finished);
    found.iter().try_for_each(transport::send)?;
    Ok(u8::from(!server.is_shut_down))
}

fn is_exit(message: &Message) -> bool {
    matches!(message, Message::Notification(notification) if notification.method == Exit::METHOD)
}

impl Server {
    fn start(
        batch: Batch,
        (events, weakenings): (Outbox<Event>, Outbox<Weakenings>),
        id: RequestId,
        encoding: Encoding,
    ) -> io::Result<Server> {
        let (open_close, change) = (Some(true), Some(TextDocumentSyncKind::FULL));
        let fixes = CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]), ..Default::default() };
        let capabilities = ServerCapabilities {
            position_encoding: Some(encoding.kind()),
            text_document_sync: Some(TextDocumentSyncOptions { open_close, change, ..Default::default() }.into()),
            hover_provider: Some(true.into()),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(vec![".".into()]),
                ..Default::default()
            }),
            definition_provider: Some(OneOf::Left(true)),
            document_formatting_provider: Some(OneOf::Left(true)),
            code_action_provider: Some(fixes.into()),
            ..Default::default()
        };
        let server_info = Some(ServerInfo { name: "forge".into(), version: Some(env!("CARGO_PKG_VERSION").into()) });
        transport::send(Response::new_ok(id, InitializeResult { capabilities, server_info }))?;
        let (Batch { host, settings, .. }, (projects, buffers, searching, remembered)) = (batch, Default::default());
        Ok(Server {
            host,
            settings,
            projects,
            events,
            weakenings,
            encoding,
            buffers,
            searching,
            remembered,
            is_shut_down: false,
        })
    }

    /// None if the response will come to `finished`.
    fn answer(
        &mut self,
        Request { id, method, params }: Request,
        finished: &Sender<Response>,
    ) -> Outcome<Option<Value>> {
        Ok(match method.as_str() {
            _ if self.is_shut_down => return Err((ErrorCode::InvalidRequest, "the server has shut down".into())),
            Initialize::METHOD => return Err((ErrorCode::InvalidRequest, "the server is initialised already".into())),
            Shutdown::METHOD => {
                self.is_shut_down = true;
                Some(Value::Null)
            }
            GotoDefinition::METHOD => Some(json!(self.definition(&parse(params)?)?)),
            Completion::METHOD => Some(json!(self.completion(&parse(params)?)?)),
            Formatting::METHOD => Some(json!(self.formatting(&parse::<Named>(params)?.text_document)?)),
            HoverRequest::METHOD => self.answer_apart(id, finished, self.hover(&parse(params)?)?),
            CodeActionRequest::METHOD => self.answer_apart(id, finished, self.repairs(&parse(params)?)?),
            _ => return Err((ErrorCode::MethodNotFound, format!("there is no method `{method:.64}`"))),
        })
    }

    fn answer_apart<T: Serialize>(
        &mut self,
        id: RequestId,
        finished: &Sender<Response>,
        work: impl FnOnce(&Cancel) -> Outcome<T> + Send + 'static,
    ) -> Option<Value> {
        let (cancel, finished) = (Cancel::new(), finished.clone());
        self.searching.insert(id.clone(), cancel.clone()).iter().for_each(Cancel::cancel);
        std::thread::spawn(move || finished.send(transport::response(id, work(&cancel))).is_ok());
        None
    }

    fn note(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        match method.as_str() {
            DidOpenTextDocument::METHOD | DidChangeTextDocument::METHOD => {
                let Ok(Revised { text_document: document, mut content_changes }) = parse(params) else { return Ok(()) };
                let Some(text) = document.text.or(content_changes.pop().map(|change| change.text)) else {
                    return Ok(());
                };
                let project = self.hold(&buffers::path(document.uri.as_str()), &text);
                let buffer = Buffer::new(document.uri, project, document.version, &text);
                let before = self.buffers.insert(buffer.uri.as_str().into(), buffer);
                if before.is_some_and(|before| *before.text == text && before.project == project) {
                    return self.publish(project, &self.projects[project].session.latest());
                }
            }
            DidCloseTextDocument::METHOD => {
                let Ok(Named { text_document: document }) = parse(params) else { return Ok(()) };
                self.buffers.remove(document.uri.as_str()).into_iter().for_each(|buffer| self.release(&buffer.path));
                transport::notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(document.uri, Vec::new(), None))?;
            }
            CancelRequest::METHOD => {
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
                self.projects[project].comparing.cancel();
                Ok(())
            }
            Event::Verdict(update) => {
                self.compare_contracts(project);
                self.publish(project, &update)
            }
            Event::Settled(update) => self.publish(project, &update),
            Event::Reply(Reply::Failed { diagnostics, .. }) => diagnostics.into_iter().try_for_each(|said| {
                transport::notify::<LogMessage>(LogMessageParams { typ: MessageType::WARNING, message: said.message })
            }),
            _ => Ok(()),
        }
    }

    /// For each buffer that the update is about, unless the editor has the same already.
    fn publish(&mut self, project: usize, update: &Update) -> io::Result<()> {
        let mut problems = update.report.problems();
        problems.extend_from_slice(self.projects[project].weakenings.about(&update.documents));
        let is_current =
            |buffer: &Buffer| update.documents.iter().any(|each| each.name == buffer.name && each.text == buffer.text);
        let current = self.buffers.iter().filter(|(_, buffer)| buffer.project == project && is_current(buffer));
        let fresh = current.map(|(uri, buffer)| (uri.clone(), self.diagnostics(buffer, &problems, &update.documents)));
        for (uri, diagnostics) in Vec::from_iter(fresh) {
            if let Some(buffer) = self.buffers.get_mut(&uri).filter(|it| it.published.as_ref() != Some(&diagnostics)) {
                buffer.published = Some(diagnostics.clone());
                let params = PublishDiagnosticsParams::new(buffer.uri.clone(), diagnostics, buffer.version);
                transport::notify::<PublishDiagnostics>(params)?;
            }
        }
        Ok(())
    }
}
