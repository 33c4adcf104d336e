//! The boundaries of a terminal editor, as programs written for Thermite declare them. A status is 0 for success.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use super::{Call, Performed, input, needs_terminal, output, text_argument};
use crate::eval::Value;
use crate::session::{Console, reason};

const ESCAPE: u8 = 0x1b;
const FILE_VARIABLE: &str = "THERMITE_EDITOR_FILE";

fn status(outcome: io::Result<()>) -> Performed {
    Ok(Value::int(u8::from(outcome.is_err())))
}

pub fn raw_mode_on(call: &mut Call) -> Performed {
    match call.console {
        Console::Prompt(_) => Err(needs_terminal(call)),
        Console::Process if io::stdin().is_terminal() => status(raw_mode()),
        Console::Process => status(Ok(())),
    }
}

/// Keys arrive one by one, but a newline that is written still starts a new line.
fn raw_mode() -> io::Result<()> {
    crossterm::terminal::enable_raw_mode()?;
    // SAFETY: `termios` is plain data, which the first call fills before the second reads it.
    let failed = unsafe {
        let mut modes: libc::termios = std::mem::zeroed();
        libc::tcgetattr(libc::STDIN_FILENO, &mut modes) != 0 || {
            modes.c_oflag |= libc::OPOST;
            libc::tcsetattr(libc::STDIN_FILENO, libc::TCSANOW, &modes) != 0
        }
    };
    if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub fn raw_mode_off(call: &mut Call) -> Performed {
    match call.console {
        Console::Prompt(_) => Err(needs_terminal(call)),
        Console::Process => status(restore_terminal()),
    }
}

pub fn restore_terminal() -> io::Result<()> {
    crossterm::terminal::disable_raw_mode()
}

/// One key: a byte, or an escape and the two after it, at nine bits each from the lowest.
pub fn read_key(call: &mut Call) -> Performed {
    let first = input(call)?.ok_or("the input ended while the program was waiting for a key")?;
    let mut packed = u64::from(first);
    if first == ESCAPE {
        for shift in [9, 18] {
            packed |= u64::from(input(call)?.unwrap_or(0)) << shift;
        }
    }
    Ok(Value::int(packed))
}

pub fn write_frame(call: &mut Call) -> Performed {
    status(output(call, &text_argument(call, 0)?))
}

fn file() -> PathBuf {
    std::env::var_os(FILE_VARIABLE).map_or_else(|| std::env::temp_dir().join("thermite_editor.txt"), PathBuf::from)
}

/// A missing file is empty. Any other failure stops the program, which would otherwise save over the file.
pub fn read_file(_: &mut Call) -> Performed {
    match std::fs::read(file()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Value::text(&[])),
        Err(error) => Err(format!("cannot read `{}`: {}", file().display(), reason(&error))),
        Ok(bytes) => Ok(Value::text(&bytes)),
    }
}

pub fn write_file(call: &mut Call) -> Performed {
    status(crate::host::write(&file(), &text_argument(call, 0)?, crate::session::Replacing::Anything))
}
