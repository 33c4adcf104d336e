//! Printing. A reader that has gone away is no failure: the exit status still tells the verdict.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;

use crate::session::report::Diagnostic;
use crate::session::{Phase, Progress, reason, terminal_safe};

/// Why a command ends without a verdict.
pub type Failure = Box<Diagnostic>;

pub fn usage(message: impl Into<String>) -> Failure {
    Diagnostic::error(Diagnostic::USAGE, message).into()
}

pub fn file_failure(doing: &str, path: &std::path::Path, error: &io::Error) -> Failure {
    Diagnostic::error(Diagnostic::FILE, format!("cannot {doing} `{}`: {}", path.display(), reason(error))).into()
}

/// Says whether anyone is still reading.
pub fn print(styled: &str) -> Result<bool, Failure> {
    deliver(anstream::stdout().lock(), styled.as_bytes())
}

/// For text that another program reads, from which no escape code may be stripped.
pub fn print_verbatim(text: &str) -> Result<bool, Failure> {
    print_bytes(text.as_bytes())
}

pub fn print_bytes(content: &[u8]) -> Result<bool, Failure> {
    deliver(io::stdout().lock(), content)
}

pub fn print_json(value: &impl Serialize) -> Result<bool, Failure> {
    deliver(io::stdout().lock(), &json(value, io::stdout().is_terminal()))
}

pub fn print_json_line(value: &impl Serialize) -> Result<bool, Failure> {
    deliver(io::stdout().lock(), &json(value, false))
}

pub fn json(value: &impl Serialize, indented: bool) -> Vec<u8> {
    let text = if indented { serde_json::to_vec_pretty(value) } else { serde_json::to_vec(value) };
    let mut text = text.expect("reports are plain data with text for keys");
    text.push(b'\n');
    text
}

fn deliver(mut stream: impl Write, bytes: &[u8]) -> Result<bool, Failure> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(file_failure("write to", "standard output".as_ref(), &error)),
    }
}

pub fn complain(styled: &str) {
    // There is nowhere left to report a failure of this.
    let _ = anstream::stderr().write_all(styled.as_bytes());
}

/// Gives `work` a line on the terminal to show progress on, and clears it afterwards.
pub fn with_progress<T>(work: impl FnOnce(&(dyn Fn(Progress) + Sync)) -> T) -> T {
    const CLEAR: &str = "\r\x1b[K";
    let is_wanted = io::stderr().is_terminal() && std::env::var_os("TERM").is_some_and(|name| name != "dumb");
    let is_shown = AtomicBool::new(false);
    let done = work(&|Progress { phase, done, total, item }| {
        if is_wanted {
            is_shown.store(true, Ordering::Relaxed);
            let doing = match phase {
                Phase::Ladder => "proving",
                Phase::Battery => "mutating",
                Phase::Repair => "repairing",
            };
            let _ = write!(io::stderr(), "{CLEAR}{doing} {:.32} ({done} of {total} done)", terminal_safe(&item));
        }
    });
    if is_shown.into_inner() {
        let _ = write!(io::stderr(), "{CLEAR}");
    }
    done
}
