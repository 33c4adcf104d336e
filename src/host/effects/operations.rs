//! The operations of declared effects. One that has no handler is traced, and gives zero, false or empty text.

use super::{Call, Performed, system};
use crate::eval::{Value, redacted};
use crate::session::Console;

/// Writes `Log.write(5)` as a line of standard error.
pub fn trace(call: &Call) -> Performed {
    let typed = call.arguments.iter().zip(&call.function.locals);
    let arguments: Vec<String> = typed.map(|(value, local)| redacted(call.program, value, &local.ty)).collect();
    let line = format!("{}({})\n", call.function.name, arguments.join(", "));
    match call.console {
        Console::Process => system::print_error(line.as_bytes()).map_err(|error| error.to_string())?,
        Console::Prompt(print) => print(line.as_bytes()),
    }
    Ok(Value::zero(call.program, call.function.result_type()))
}
