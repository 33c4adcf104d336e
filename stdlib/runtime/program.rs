//! A built program's process: its arguments, its result, and how it ends.

use std::ffi::{OsStr, OsString};
use std::io::{ErrorKind, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use super::reader::Reader;
use super::{Native, ON_STOP, Rejected, Type, Value, stack, system};

const FAULT: i32 = 1;
const USAGE: i32 = 2;

pub fn end(status: i32, message: &str) -> ! {
    // There is nowhere left to report a failure of either.
    let _ = system::leave_raw_mode();
    let _ = std::io::stderr().write_all(format!("error: {message}\n").as_bytes());
    exit(status)
}

fn exit(status: i32) -> ! {
    let _no_more_writes = system::WRITING.write();
    std::process::exit(status)
}

pub struct Arguments {
    parameters: &'static [&'static str],
    given: Vec<OsString>,
}

/// Each parameter is written `name: type`.
pub fn run(entry: &str, parameters: &'static [&'static str], body: fn(&Arguments) -> Result<(), Rejected>) {
    ON_STOP.get_or_init(|| |message| end(FAULT, message));
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        let said = (panic.payload().downcast_ref::<&str>().copied())
            .or_else(|| panic.payload().downcast_ref::<String>().map(String::as_str));
        end(FAULT, &format!("Rust code panicked{place}: {}", said.unwrap_or("it gave no message")))
    }));
    let given: Vec<OsString> = std::env::args_os().skip(1).collect();
    if given.len() != parameters.len() {
        let (signature, count) = (format!("{entry}({})", parameters.join(", ")), parameters.len());
        let plural = if count == 1 { "" } else { "s" };
        end(USAGE, &format!("`{signature}` takes {count} argument{plural}, but was given {}", given.len()));
    }
    if let Err(rejected) = stack::grow(|| body(&Arguments { parameters, given })) {
        end(if rejected.is_invalid { USAGE } else { FAULT }, &rejected.message);
    }
}

impl Arguments {
    pub fn read<T: Native>(&self, position: usize, ty: &'static Type) -> T {
        let text = self.text(position);
        let mut reader = Reader::new(&text);
        let read = T::read(&mut reader, ty).and_then(|value| reader.end().map(|()| value));
        read.unwrap_or_else(|expected| self.refuse(position, &expected, reader.at))
    }

    fn text(&self, position: usize) -> Vec<u8> {
        let given = self.given[position].clone().into_vec();
        let Some(path) = given.strip_prefix(b"@").map(|path| Path::new(OsStr::from_bytes(path))) else { return given };
        std::fs::read(path).unwrap_or_else(|error| end(USAGE, &format!("cannot read `{}`: {error}", path.display())))
    }

    fn refuse(&self, position: usize, expected: &str, at: usize) -> ! {
        let help = "help: quote a literal for the shell, as in '[1, 2]' or '\"text\"'; `@FILE` reads one from a file";
        let (number, parameter, byte) = (position + 1, self.parameters[position], at + 1);
        end(USAGE, &format!("argument {number} is not a literal for `{parameter}`: {expected} at byte {byte}\n{help}"))
    }
}

/// Prints the result and leaves, without the wait for its memory to be freed.
pub fn finish(result: Value, ty: &Type) -> ! {
    let _ = system::leave_raw_mode();
    let mut text = String::new();
    ty.write(&result, &mut text, usize::MAX);
    text.push('\n');
    match system::print(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => end(USAGE, &format!("cannot print the result: {error}")),
        _ => exit(0),
    }
}
