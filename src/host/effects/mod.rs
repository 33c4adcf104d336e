//! The boundaries that forge provides when the user runs code. To add one, write a function of a `Call`
//! and give it a row in `PROVIDED`.

mod editor;
#[path = "../../../stdlib/crates/http.rs"]
mod http;
mod json;
mod library;
mod operations;
#[path = "../../../stdlib/system.rs"]
mod system;

use std::io;
use std::time::SystemTime;

use crate::eval::Value;
use crate::ir::{Marking, Type};
use crate::session::{BoundaryCall as Call, Console};

type Performed = Result<Value, String>;
type Boundary = fn(&mut Call) -> Performed;

const PROVIDED: &[(&str, Boundary)] = &[
    ("os::now", now),
    ("os::read_small", read_byte),
    ("os::raw_mode_on", editor::raw_mode_on),
    ("os::raw_mode_off", editor::raw_mode_off),
    ("os::read_key_raw", editor::read_key),
    ("os::write_frame", editor::write_frame),
    ("os::read_file", editor::read_file),
    ("os::write_file", editor::write_file),
    ("std_json::parse", json::parse),
    ("std_json::stringify", json::stringify),
    ("std_http::request", library::request),
];

/// Undoes raw mode, if running code left it on.
pub fn restore_terminal() -> io::Result<()> {
    editor::restore_terminal().and(system::leave_raw_mode())
}

pub fn perform(mut call: Call) -> Performed {
    if let Some(performed) = call.path.strip_prefix("system::").and_then(|name| library::perform(&call, name)) {
        return performed;
    }
    if call.path.starts_with(crate::ir::OPERATION_PREFIX) {
        return operations::trace(&call);
    }
    if let Some(marking) = call.path.strip_prefix("marks::").and_then(|door| call.program.marking(door, call.function))
    {
        return Ok(match marking {
            Marking::Unwrap => call.arguments[0].parts()[0].clone(),
            Marking::Wrap => Value::data(0, vec![call.arguments[0].clone()]),
        });
    }
    let provided = PROVIDED.iter().find(|(path, _)| *path == call.path);
    let (_, perform) =
        provided.ok_or_else(|| format!("forge does not provide `{}`, so it cannot be run", call.path))?;
    perform(&mut call)
}

/// Seconds since 1970.
fn now(call: &mut Call) -> Performed {
    let seconds = SystemTime::UNIX_EPOCH.elapsed().ok().map(|elapsed| Value::int(elapsed.as_secs()));
    optional(call, seconds)
}

fn read_byte(call: &mut Call) -> Performed {
    let byte = input(call)?.map(Value::int);
    optional(call, byte)
}

/// The next byte of standard input, unless it has ended.
fn input(call: &Call) -> Result<Option<u8>, String> {
    match call.console {
        Console::Process => system::read_byte().map_err(|error| error.to_string()),
        Console::Prompt(_) => Err(needs_terminal(call)),
    }
}

fn output(call: &Call, bytes: &[u8]) -> io::Result<()> {
    match call.console {
        Console::Process => system::print(bytes),
        Console::Prompt(print) => {
            print(bytes);
            Ok(())
        }
    }
}

fn needs_terminal(call: &Call) -> String {
    format!("`{}` needs the terminal, which the prompt is using; run it with `forge run`", call.path)
}

fn text_argument(call: &Call, position: usize) -> Result<Vec<u8>, String> {
    let text = call.arguments.get(position).and_then(Value::as_bytes);
    text.ok_or_else(|| format!("`{}` takes a `String` as argument {}", call.path, position + 1))
}

/// The variant of the declared result type that has this name, if it has one.
fn variant(call: &Call, name: &str, fields: Vec<Value>) -> Option<Value> {
    let Type::Data(data, _) = call.function.result_type() else { return None };
    let position = call.program.data(*data).variants.iter().position(|variant| variant.name == name)?;
    Some(Value::data(position as u32, fields))
}

/// A result that may be absent, as an `Option` if the function is declared with one.
fn optional(call: &Call, value: Option<Value>) -> Performed {
    match value {
        Some(value) => Ok(variant(call, "Some", vec![value.clone()]).unwrap_or(value)),
        None => variant(call, "None", Vec::new())
            .ok_or_else(|| format!("`{}` has no value to give; declare its result as an `Option`", call.path)),
    }
}
