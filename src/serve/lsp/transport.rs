//! The base protocol on standard streams. `lsp_server`'s own reader would allocate whatever a header asks for and
//! stop at the first bad message; this one refuses such a message and reads on.

use std::io::{self, BufRead, Read, Write};

use crossbeam_channel::Receiver;
use lsp_server::{Message, Notification, RequestId, Response};
use serde_json::Value;

use crate::serve::rpc::{self, Error, MAX_MESSAGE_BYTES, Outcome};

const MAX_HEADER_BYTES: u64 = 1024;

/// The messages that come, until the input ends.
pub fn listen() -> Receiver<Message> {
    let (outbox, messages) = crossbeam_channel::bounded(16);
    std::thread::spawn(move || -> io::Result<()> {
        while let Some(body) = read(&mut io::stdin().lock())? {
            match body.map_err(|error| error.response(&Value::Null)).and_then(|body| parse(&body)) {
                Ok(message) => outbox.send(message).map_err(io::Error::other)?,
                // `Response` cannot have a null id.
                Err(refusal) => {
                    let (text, mut output) = (refusal.to_string(), io::stdout().lock());
                    write!(output, "Content-Length: {}\r\n\r\n{text}", text.len()).and_then(|()| output.flush())?;
                }
            }
        }
        Ok(())
    });
    messages
}

fn read(input: &mut impl BufRead) -> io::Result<Option<Outcome<Vec<u8>>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if line.trim().is_empty() {
            break;
        }
        // The body of a message that had no length runs into the next one's header.
        length = line.rsplit_once("content-length:").map_or(length, |(_, digits)| digits.trim().parse::<u64>().ok());
    }
    let Some(length) = length else {
        return Ok(Some(Err(Error::new(Error::PARSE, "a message starts with its `Content-Length`"))));
    };
    if length > MAX_MESSAGE_BYTES as u64 {
        return io::copy(&mut input.take(length), &mut io::sink()).map(|_| Some(Err(Error::oversized())));
    }
    let mut body = vec![0; length as usize];
    input.read_exact(&mut body).map(|()| Some(Ok(body)))
}

/// The error is the response.
fn parse(body: &[u8]) -> Result<Message, Value> {
    let json = rpc::parse(body).map_err(|error| error.response(&Value::Null))?;
    let refusal = Error::new(Error::INVALID_REQUEST, "this is not a request or a notification").response(&json["id"]);
    serde_json::from_value(json).map_err(|_| refusal)
}

pub fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

pub fn response<T: serde::Serialize>(id: RequestId, outcome: super::Outcome<T>) -> Response {
    match outcome {
        Ok(result) => Response::new_ok(id, result),
        Err((code, message)) => Response::new_err(id, code as i32, message),
    }
}

pub fn notify<N: lsp_types::notification::Notification>(params: N::Params) -> io::Result<()> {
    send(Notification::new(N::METHOD.into(), params))
}
