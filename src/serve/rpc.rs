//! JSON-RPC 2.0, one message a line. One client's requests are answered in order, on a thread of their own,
//! so that a cancel can overtake them.

use std::io::{self, BufRead, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crossbeam_channel::{Receiver, Sender};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::session::Cancel;
use crate::session::report::{Diagnostic, Problem};

/// Room for the longest source, with its escapes.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;
/// A value takes far more memory than its text.
const MAX_VALUES: usize = 200_000;
const MAX_BATCH: usize = 256;
/// Past this many unanswered messages, no more are read.
const MAX_WAITING: usize = 256;
const MAX_UNSENT: usize = 4096;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    pub code: i32,
    pub message: String,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub data: Value,
}

pub type Outcome<T = Value> = Result<T, Box<Error>>;

impl Error {
    pub const PARSE: i32 = -32700;
    pub const INVALID_REQUEST: i32 = -32600;
    pub const NO_METHOD: i32 = -32601;
    pub const INVALID_PARAMS: i32 = -32602;
    pub const INTERNAL: i32 = -32603;
    /// Understood, but it cannot be done.
    pub const REFUSED: i32 = 1;
    pub const STALE: i32 = 2;
    pub const CANCELLED: i32 = 3;

    pub fn new(code: i32, message: impl Into<String>) -> Box<Error> {
        Error::with(code, message, Value::Null)
    }

    pub fn with(code: i32, message: impl Into<String>, data: Value) -> Box<Error> {
        Box::new(Error { code, message: message.into(), data })
    }

    pub fn refusing(reasons: &[Diagnostic]) -> Box<Error> {
        let is_own = |said: &Diagnostic| said.code == Diagnostic::INTERNAL || said.code == Diagnostic::SOLVER;
        let code = if reasons.iter().any(is_own) { Error::INTERNAL } else { Error::REFUSED };
        let failures: Vec<Problem> = reasons.iter().map(Problem::from).collect();
        Error::with(code, reasons.first().map_or("it failed", |first| &first.message), json!({"failures": failures}))
    }

    pub fn usage(message: impl Into<String>, next: impl Into<String>) -> Box<Error> {
        Error::refusing(&[Diagnostic::error(Diagnostic::USAGE, message).with_help(next)])
    }

    pub fn oversized() -> Box<Error> {
        Error::new(Error::INVALID_REQUEST, format!("a message has at most {} MiB", MAX_MESSAGE_BYTES >> 20))
    }

    pub fn response(&self, id: &Value) -> Value {
        json!({"jsonrpc": "2.0", "id": id, "error": self})
    }
}

pub struct Request {
    /// None for a notification, which gets no answer.
    pub id: Option<Value>,
    pub method: String,
    pub params: Value,
    pub cancel: Cancel,
}

/// The meaning of the methods.
pub trait Dialect: Sync {
    /// Whether it goes ahead of the requests that are waiting.
    fn is_urgent(&self, method: &str) -> bool;

    /// None to send nothing.
    fn answer(&self, request: &Request, link: &Link) -> Option<Outcome>;
}

/// One client's connection.
pub struct Link {
    pub outbox: Sender<Value>,
    /// The client's input has ended.
    pub is_closed: AtomicBool,
    unanswered: Mutex<Vec<(Value, Cancel)>>,
}

impl Link {
    /// Says whether there was such a request.
    pub fn cancel(&self, id: &Value) -> bool {
        self.unanswered().iter().filter(|(own, _)| own == id).map(|(_, cancel)| cancel.cancel()).count() > 0
    }

    fn unanswered(&self) -> MutexGuard<'_, Vec<(Value, Cancel)>> {
        self.unanswered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The error is the response to something that is no request.
    fn admit(&self, mut message: Value) -> Result<Request, Value> {
        let id = message.get("id").cloned();
        let has_valid_id = matches!(id, None | Some(Value::Null | Value::Number(_) | Value::String(_)));
        let refuse = |why: &str| {
            Error::new(Error::INVALID_REQUEST, why)
                .response(id.as_ref().filter(|_| has_valid_id).unwrap_or(&Value::Null))
        };
        if message["jsonrpc"] != "2.0" {
            return Err(refuse("a request is an object with `\"jsonrpc\": \"2.0\"`"));
        } else if !has_valid_id {
            return Err(refuse("an `id` is a number or a string"));
        }
        let method =
            message["method"].as_str().ok_or_else(|| refuse("a request names its `method`, as a string"))?.into();
        let params = message["params"].take();
        if !matches!(params, Value::Null | Value::Object(_) | Value::Array(_)) {
            return Err(refuse("`params` is an object"));
        }
        let cancel = Cancel::new();
        self.unanswered().extend(id.clone().map(|id| (id, cancel.clone())));
        Ok(Request { id, method, params, cancel })
    }

    fn respond(&self, dialect: &impl Dialect, admitted: Result<Request, Value>) -> Option<Value> {
        let request = match admitted {
            Ok(request) => request,
            Err(response) => return Some(response),
        };
        let failed = |_| Some(Err(Error::new(Error::INTERNAL, "forge itself failed; its standard error says where")));
        let outcome = catch_unwind(AssertUnwindSafe(|| dialect.answer(&request, self))).unwrap_or_else(failed);
        let id = request.id?;
        let mut unanswered = self.unanswered();
        if let Some(position) = unanswered.iter().position(|(own, _)| *own == id) {
            unanswered.remove(position);
        }
        Some(
            outcome?.map_or_else(
                |error| error.response(&id),
                |result| json!({"jsonrpc": "2.0", "id": id, "result": result}),
            ),
        )
    }

    fn work(&self, dialect: &impl Dialect, job: Job) {
        let response = match job {
            Job::One(request) => self.respond(dialect, request),
            Job::Batch(requests) => {
                let responses: Vec<Value> =
                    requests.into_iter().filter_map(|each| self.respond(dialect, each)).collect();
                (!responses.is_empty()).then(|| responses.into())
            }
        };
        // The writer outlives every sender.
        response.into_iter().for_each(|response| _ = self.outbox.send(response));
    }

    fn job(&self, line: Outcome<Vec<u8>>) -> Job {
        match line.and_then(|line| parse(&line)) {
            Ok(Value::Array(batch)) if (1..=MAX_BATCH).contains(&batch.len()) => {
                Job::Batch(batch.into_iter().map(|message| self.admit(message)).collect())
            }
            Ok(Value::Array(_)) => {
                let error = Error::new(Error::INVALID_REQUEST, format!("a batch has from 1 to {MAX_BATCH} requests"));
                Job::One(Err(error.response(&Value::Null)))
            }
            Ok(message) => Job::One(self.admit(message)),
            Err(error) => Job::One(Err(error.response(&Value::Null))),
        }
    }

    /// Until a null. Once nobody reads, what is asked is cancelled.
    fn write(&self, messages: &Receiver<Value>, mut output: impl Write) {
        for message in messages.iter().take_while(|message| !message.is_null()) {
            if output.write_all(format!("{message}\n").as_bytes()).and_then(|()| output.flush()).is_err() {
                self.unanswered().iter().for_each(|(_, cancel)| cancel.cancel());
            }
        }
    }
}

enum Job {
    One(Result<Request, Value>),
    Batch(Vec<Result<Request, Value>>),
}

/// Serves one client until its input ends and all of it is answered.
pub fn converse(dialect: &impl Dialect, mut input: impl BufRead, output: impl Write + Send) -> io::Result<()> {
    let (outbox, unsent) = crossbeam_channel::bounded(MAX_UNSENT);
    let link = &Link { outbox, is_closed: AtomicBool::new(false), unanswered: Mutex::default() };
    std::thread::scope(|scope| {
        let (jobs, waiting) = crossbeam_channel::bounded(MAX_WAITING);
        scope.spawn(move || link.write(&unsent, output));
        scope.spawn(move || {
            waiting.iter().for_each(|job| link.work(dialect, job));
            let _ = link.outbox.send(Value::Null);
        });
        while let Some(line) = read_line(&mut input)? {
            if line.as_ref().is_ok_and(|line| line.trim_ascii().is_empty()) {
                continue;
            }
            match link.job(line) {
                Job::One(Ok(request)) if dialect.is_urgent(&request.method) => {
                    link.work(dialect, Job::One(Ok(request)))
                }
                job => _ = jobs.send(job),
            }
        }
        link.is_closed.store(true, Ordering::SeqCst);
        Ok(())
    })
}

pub fn parse(message: &[u8]) -> Outcome {
    let (mut in_string, mut is_escaped) = (false, false);
    let starts_value = |byte: &&u8| {
        in_string ^= **byte == b'"' && !is_escaped;
        is_escaped = in_string && **byte == b'\\' && !is_escaped;
        !in_string && matches!(byte, b',' | b'[' | b'{')
    };
    if message.iter().filter(starts_value).nth(MAX_VALUES).is_some() {
        return Err(Error::new(Error::INVALID_REQUEST, format!("a message has at most {MAX_VALUES} values")));
    }
    serde_json::from_slice(message.strip_prefix(b"\xef\xbb\xbf").unwrap_or(message))
        .map_err(|error| Error::new(Error::PARSE, format!("this is not JSON: {error}")))
}

/// A line that is too long is passed over without being kept.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<Outcome<Vec<u8>>>> {
    let mut line = Vec::new();
    input.take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
    if line.len() > MAX_MESSAGE_BYTES && !line.ends_with(b"\n") {
        return input.skip_until(b'\n').map(|_| Some(Err(Error::oversized())));
    }
    Ok((!line.is_empty()).then_some(Ok(line)))
}
