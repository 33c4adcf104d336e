//! The session words its next moves for a person at the prompt or in a shell. A client has only the methods.

use serde_json::Value;

use crate::serve::rpc::Error;
use crate::session::Command;

/// `text` with a method for each command in it, and without the clauses whose commands have none.
pub fn for_clients(text: &str) -> String {
    let clauses: Vec<String> = text.split("; ").filter_map(translated).collect();
    if clauses.is_empty() { "no method does this: tell the user".into() } else { clauses.join("; ") }
}

pub fn in_error(mut error: Box<Error>) -> Box<Error> {
    if error.code != Error::REFUSED {
        return error;
    }
    error.message = for_clients(&error.message);
    for failure in error.data.get_mut("failures").and_then(Value::as_array_mut).into_iter().flatten() {
        for key in ["message", "next"] {
            failure[key] = failure[key].as_str().map(for_clients).into();
        }
    }
    error
}

fn translated(clause: &str) -> Option<String> {
    // Between the backticks stands code. A `;` in that may have split it, and is joined again as it was.
    let parts = clause.split('`').enumerate().map(|(index, part)| match index % 2 == 1 && is_command(part) {
        true => method(part),
        false => Some(format!("{}{part}", if index > 0 { "`" } else { "" })),
    });
    let whole: Option<String> = parts.collect();
    whole.or_else(|| translated(clause.rsplit_once(", or ")?.0))
}

fn is_command(code: &str) -> bool {
    let word = [":", "--", "forge "].iter().find_map(|start| code.strip_prefix(start));
    word.is_some_and(|word| word.bytes().take(3).filter(u8::is_ascii_lowercase).count() == 3)
}

/// With its opening backtick and without its closing one.
fn method(code: &str) -> Option<String> {
    let path = |path: &std::path::PathBuf| path.display().to_string();
    let (name, arguments) = match code.split_once(' ').unwrap_or((code, "")) {
        ("--entry", _) => ("entry", vec![]),
        ("--budget", value) => {
            ("settings", vec![("option", Some("budget".into())), ("value", (!value.is_empty()).then(|| value.into()))])
        }
        ("forge", "check") => ("verify", vec![]),
        ("forge", "repair") => ("repair", vec![]),
        _ => match Command::parse(code).ok().flatten()? {
            Command::Fill { hole, code } => ("fill", vec![("hole", Some(hole)), ("code", code)]),
            Command::Goal(address) => ("goals", vec![("address", Some(address))]),
            Command::Goals(name) => ("goals", vec![("name", name)]),
            Command::Load(paths) => ("load", vec![("paths", paths.first().map(path))]),
            Command::Repair(name) => ("repair", vec![("name", name)]),
            Command::Save { path: file, overwrite } => {
                ("save", vec![("path", file.as_ref().map(path)), ("overwrite", overwrite.then(|| "true".into()))])
            }
            Command::Set(Some((option, value))) => ("settings", vec![("option", Some(option)), ("value", Some(value))]),
            Command::Trace(target) => ("trace", vec![("target", target)]),
            Command::Undo => ("undo", vec![]),
            Command::Verify(name) => ("verify", vec![("name", name)]),
            _ => return None,
        },
    };
    let given: Vec<String> =
        arguments.into_iter().filter_map(|(key, value)| Some(format!("{key}: {}", value?))).collect();
    Some(if given.is_empty() { format!("`{name}") } else { format!("`{name} {{{}}}", given.join(", ")) })
}

#[cfg(test)]
mod tests {
    use super::for_clients;

    #[test]
    fn a_command_becomes_a_method_or_is_left_out() {
        for (text, expected) in [
            ("`:goal f.ens#1` says why not", "`goals {address: f.ens#1}` says why not"),
            ("`:save! a.th` overwrites it", "`save {path: a.th, overwrite: true}` overwrites it"),
            ("give the solver a larger `--budget`", "give the solver a larger `settings {option: budget}`"),
            ("it may never end; `forge run` has no limit", "it may never end"),
            ("choose another name, or replace it with `--force`", "choose another name"),
            ("try `let y = x; --y` or `::`; then `:`", "try `let y = x; --y` or `::`; then `:`"),
        ] {
            assert_eq!(for_clients(text), expected);
        }
    }
}
