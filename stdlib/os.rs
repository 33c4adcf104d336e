//! The `os::` boundaries that programs written for Thermite declare, for the interpreter, for built programs and for
//! the sandbox. A status is 0 for success.

use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::SystemTime;

use super::system;

pub struct Boundary {
    pub path: &'static str,
    pub uses: Uses,
    /// Of its `String` argument, if it has one. An error stops the program.
    pub perform: fn(&[u8]) -> Result<Given, String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Uses {
    Clock,
    Input,
    Output,
    Terminal,
    /// These two are of `edited_file`.
    FileToRead,
    FileToWrite,
}

pub enum Given {
    /// It may be declared with an `Option` or without one.
    Number(Option<u64>),
    Text(Vec<u8>),
}

const BOUNDARIES: [Boundary; 8] = [
    Boundary { path: "os::now", uses: Uses::Clock, perform: now },
    Boundary { path: "os::read_small", uses: Uses::Input, perform: |_| Ok(Given::Number(input()?)) },
    Boundary { path: "os::read_key_raw", uses: Uses::Input, perform: read_key },
    Boundary { path: "os::write_frame", uses: Uses::Output, perform: |frame| status(system::print(frame)) },
    Boundary { path: "os::raw_mode_on", uses: Uses::Terminal, perform: raw_mode_on },
    Boundary { path: "os::raw_mode_off", uses: Uses::Terminal, perform: |_| status(system::leave_raw_mode()) },
    Boundary { path: "os::read_file", uses: Uses::FileToRead, perform: read_file },
    Boundary { path: "os::write_file", uses: Uses::FileToWrite, perform: write_file },
];

pub fn boundary(path: &str) -> Option<&'static Boundary> {
    BOUNDARIES.iter().find(|boundary| boundary.path == path)
}

/// Not in the temporary folder, where other users could read it or leave a link in its place.
pub fn edited_file() -> PathBuf {
    std::env::var_os("THERMITE_EDITOR_FILE").unwrap_or("thermite_editor.txt".into()).into()
}

fn status(outcome: io::Result<()>) -> Result<Given, String> {
    Ok(Given::Number(Some(outcome.is_err().into())))
}

fn input() -> Result<Option<u64>, String> {
    system::read_byte().map(|byte| byte.map(u64::from)).map_err(|error| error.to_string())
}

/// Seconds since 1970.
fn now(_: &[u8]) -> Result<Given, String> {
    Ok(Given::Number(SystemTime::UNIX_EPOCH.elapsed().ok().map(|elapsed| elapsed.as_secs())))
}

/// One key: a byte, or an escape and the two after it, at nine bits each from the lowest.
fn read_key(_: &[u8]) -> Result<Given, String> {
    const ESCAPE: u64 = 0x1b;
    let mut key = input()?.ok_or("the input ended while the program was waiting for a key")?;
    if key == ESCAPE {
        key |= input()?.unwrap_or(0) << 9 | input()?.unwrap_or(0) << 18;
    }
    Ok(Given::Number(Some(key)))
}

/// Keys arrive one by one, but a newline that is written still starts a new line.
fn raw_mode_on(_: &[u8]) -> Result<Given, String> {
    status(if io::stdin().is_terminal() { system::enter_raw_input() } else { Ok(()) })
}

/// A missing file is empty. Any other failure stops the program, which would otherwise save over the file.
fn read_file(_: &[u8]) -> Result<Given, String> {
    match std::fs::read(edited_file()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Given::Text(Vec::new())),
        read => read.map(Given::Text).map_err(|error| format!("cannot read `{}`: {error}", edited_file().display())),
    }
}

fn write_file(content: &[u8]) -> Result<Given, String> {
    status(system::write_file(edited_file().as_os_str().as_bytes(), content))
}
