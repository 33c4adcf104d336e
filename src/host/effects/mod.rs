//! The boundaries that forge provides when the user runs code. To add one, write a function of a `Call`
//! and give it a row in `PROVIDED`.

#[path = "../../../stdlib/crates/http.rs"]
mod http;
mod json;
mod library;
mod operations;
use std::io;
use std::path::Path;

use crate::build::runtime::os::{self, Given, Uses};
use crate::build::runtime::{paths, system};

use crate::eval::Value;
use crate::ir::{Marking, Type};
use crate::session::{BoundaryCall as Call, Console};

type Performed = Result<Value, String>;
type Boundary = fn(&mut Call) -> Performed;

const PROVIDED: &[(&str, Boundary)] = &[
    ("std_json::parse", json::parse),
    ("std_json::stringify", json::stringify),
    ("std_http::request", library::request),
];

/// Undoes raw mode, if running code left it on.
pub fn restore_terminal() -> io::Result<()> {
    system::leave_raw_mode()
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
    if let Some(boundary) = os::boundary(call.path) {
        return perform_os(&call, boundary);
    }
    let provided = PROVIDED.iter().find(|(path, _)| *path == call.path);
    let (_, perform) =
        provided.ok_or_else(|| format!("forge does not provide `{}`, so it cannot be run", call.path))?;
    perform(&mut call)
}

fn perform_os(call: &Call, boundary: &os::Boundary) -> Performed {
    let text = || text_argument(call, 0);
    let given = match (boundary.uses, call.console) {
        (Uses::Input | Uses::Terminal, Console::Prompt(_)) => return Err(needs_terminal(call)),
        (Uses::Output, Console::Prompt(print)) => {
            print(&text()?);
            Given::Number(Some(0))
        }
        (Uses::Output, _) => (boundary.perform)(&text()?)?,
        (Uses::Clock | Uses::Terminal, _) => (boundary.perform)(&[])?,
        (Uses::Input, _) => granted(call, call.limits.may_read_input).and_then(|()| (boundary.perform)(&[]))?,
        (Uses::FileToRead | Uses::FileToWrite, _) => {
            let is_written = boundary.uses == Uses::FileToWrite;
            let refusal = admit(call, &os::edited_file(), is_written).err().map(|error| error.kind());
            granted(call, refusal != Some(io::ErrorKind::PermissionDenied))?;
            (boundary.perform)(&if is_written { text()? } else { Vec::new() })?
        }
    };
    match given {
        Given::Number(number) => optional(call, number.map(Value::int)),
        Given::Text(text) => Ok(Value::text(&text)),
    }
}

/// Fails as a built program's sandbox would fail the opening of this path.
fn admit(call: &Call, path: &Path, is_written: bool) -> io::Result<()> {
    let (granted, path) = (&call.limits.paths, paths::resolve(path)?);
    if is_written { granted.admit_write(&path) } else { granted.admit_read(&path) }
}

/// Stops the run where a built program's sandbox would kill it.
fn granted(call: &Call, is_granted: bool) -> Result<(), String> {
    if is_granted { Ok(()) } else { Err(format!("`{}` does what the entry's effect row does not grant", call.path)) }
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
