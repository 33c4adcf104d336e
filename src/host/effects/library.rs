//! The standard library's boundaries: values in and out of `stdlib/system.rs`.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;

use super::{Call, Performed, admit, granted, needs_terminal, system, text_argument};
use crate::eval::Value;
use crate::ir::{Program, Type};
use crate::session::Console;

pub fn perform(call: &Call, name: &str) -> Option<Performed> {
    let text = |position| text_argument(call, position);
    let own_terminal = || if matches!(call.console, Console::Process) { Ok(()) } else { Err(needs_terminal(call)) };
    let own_input = || own_terminal().and(granted(call, call.limits.may_read_input));
    let admitted =
        |is_written| text(0).map(|path| admit(call, OsStr::from_bytes(&path).as_ref(), is_written).map(|()| path));
    let performed = || -> Result<Option<Performed>, String> {
        Ok(Some(match (name, &call.console) {
            ("print" | "print_error", Console::Prompt(print)) => {
                print(&text(0)?);
                give(call, Ok(()))
            }
            ("print", _) => give(call, system::print(&text(0)?)),
            ("print_error", _) => give(call, system::print_error(&text(0)?)),
            ("panic", _) => Err(format!("the program panicked: {}", String::from_utf8_lossy(&text(0)?))),
            ("read_byte", _) => give(call, own_input().map(|()| system::read_byte())?),
            ("read_line", _) => give(call, own_input().map(|()| system::read_line())?),
            ("read_input", _) => give(call, own_input().map(|()| system::read_input())?),
            ("read_file", _) => give(call, admitted(false)?.and_then(|path| system::read_file(&path))),
            ("write_file" | "append_file", _) => {
                let (write, content) =
                    (if name == "write_file" { system::write_file } else { system::append_file }, text(1)?);
                give(call, admitted(true)?.and_then(|path| write(&path, &content)))
            }
            ("now_millis", _) => give(call, system::now_millis()),
            ("sleep_millis", _) => {
                let millis = call.arguments.first().and_then(Value::as_int).and_then(|millis| millis.try_into().ok());
                system::sleep_millis(millis.ok_or("`system::sleep_millis` takes a `u64`")?);
                Ok(Value::UNIT)
            }
            ("random", _) => give(call, system::random()),
            ("exchange", _) => {
                granted(call, call.limits.may_connect)?;
                give(call, system::exchange(&text(0)?, &text(1)?))
            }
            ("enter_raw_mode", _) => give(call, own_terminal().map(|()| system::enter_raw_mode())?),
            ("leave_raw_mode", _) => give(call, own_terminal().map(|()| system::leave_raw_mode())?),
            ("terminal_size", _) => give(call, system::terminal_size()),
            _ => return Ok(None),
        }))
    };
    performed().unwrap_or_else(|message| Some(Err(message)))
}

pub fn request(call: &mut Call) -> Performed {
    granted(call, call.limits.may_connect)?;
    let [method, url, content_type, content] = [0, 1, 2, 3].map(|position| text_argument(call, position));
    give(call, super::http::request(&method?, &url?, &content_type?, &content?))
}

fn give(call: &Call, outcome: io::Result<impl Returned>) -> Performed {
    let value = outcome.value(call.program, call.function.result_type());
    value.ok_or_else(|| format!("`{}` is not declared as the standard library declares it", call.path))
}

/// What a native function gives, as a value of the declared type. None if that type is not the one expected.
trait Returned {
    fn value(self, program: &Program, ty: &Type) -> Option<Value>;
}

fn variant(program: &Program, ty: &Type, name: &str, field: Option<impl Returned>) -> Option<Value> {
    let Type::Data(data, _) = ty else { return None };
    let position = program.data(*data).variants.iter().position(|variant| variant.name == name)?;
    let fields = match field {
        Some(field) => vec![field.value(program, program.variants(ty)[position].first()?)?],
        None => Vec::new(),
    };
    Some(Value::data(position as u32, fields))
}

impl<T: Returned> Returned for io::Result<T> {
    fn value(self, program: &Program, ty: &Type) -> Option<Value> {
        match self {
            Ok(value) => variant(program, ty, "Ok", Some(value)),
            Err(error) => variant(program, ty, "Err", Some(error)),
        }
    }
}

impl<T: Returned> Returned for Option<T> {
    fn value(self, program: &Program, ty: &Type) -> Option<Value> {
        variant(program, ty, if self.is_some() { "Some" } else { "None" }, self)
    }
}

impl Returned for io::Error {
    fn value(self, program: &Program, ty: &Type) -> Option<Value> {
        let name = system::failure_name(&self);
        variant(program, ty, name.unwrap_or("Other"), name.is_none().then(|| self.to_string().into_bytes()))
    }
}

macro_rules! plain {
    ($($ty:ty => $convert:expr,)*) => {$(
        impl Returned for $ty {
            fn value(self, _: &Program, _: &Type) -> Option<Value> {
                Some($convert(self))
            }
        }
    )*};
}

plain! {
    () => |()| Value::UNIT,
    u8 => Value::int,
    u64 => Value::int,
    Vec<u8> => |bytes: Vec<u8>| Value::text(&bytes),
    (i64, Vec<u8>) => |(status, body): (i64, Vec<u8>)| Value::data(0, vec![Value::int(status), Value::text(&body)]),
    (u16, u16) => |(first, second)| Value::data(0, vec![Value::int(first), Value::int(second)]),
}
