//! A report for CI: a SARIF 2.1.0 log, or GitHub Actions' workflow commands.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::session::report::{Place, Problem, Report, Severity};
use crate::session::terminal_safe;

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// GitHub refuses a result that has no file, so such a one is given `subject`.
pub fn sarif(report: &Report, subject: &Path) -> Value {
    let problems = report.problems();
    let kinds: IndexSet<&str> = problems.iter().map(|problem| problem.kind).collect();
    let result = |problem: &Problem| {
        let related = problem.related.iter().enumerate().map(|(id, label)| {
            json!({"id": id, "physicalLocation": location(label.file.as_ref(), label.place), "message": message(&label.text)})
        });
        let has_file = !problem.file.is_empty() && !Path::new(&problem.file).is_dir();
        let file = if has_file { Path::new(&problem.file) } else { subject };
        json!({
            "ruleId": problem.kind,
            "ruleIndex": kinds.get_index_of(problem.kind),
            "level": problem.severity,
            "message": message(&problem.text()),
            "locations": [{"physicalLocation": location(file, problem.place)}],
            "relatedLocations": Vec::from_iter(related),
            "properties": {"address": problem.address, "counterexample": problem.counterexample},
        })
    };
    let goals: IndexSet<&str> = report.items.iter().flat_map(|item| &item.goals).map(|goal| goal.kind).collect();
    let rules: Vec<Value> = kinds.iter().map(|kind| rule(kind, goals.contains(kind))).collect();
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "forge", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": report.exit_status() < 2, "exitCode": report.exit_status()}],
            "columnKind": "unicodeCodePoints",
            "results": problems.iter().map(result).collect::<Vec<_>>(),
            "properties": {"ok": report.ok, "level": report.level, "scope": report.scope},
        }],
    })
}

/// With the three texts that GitHub requires of a rule.
fn rule(kind: &str, is_goal: bool) -> Value {
    const TIGHTEN: &str = "Say in the contract what tells the right result from a wrong one.";
    const REVIEW: &str = "Undo the change, or make sure that it is meant.";
    const PROVE: &str =
        "Run the counterexample, if there is one. `forge goal` explains a goal, and `forge repair` looks for an edit.";
    let (full, help) = match kind {
        "vacuous" => ("The contract says nothing of the result, or nothing satisfies it.".into(), TIGHTEN),
        "weak" => ("The contract also accepts wrong versions of the body.".into(), TIGHTEN),
        "weaker" => ("The contract is weaker than at the revision that it was compared with.".into(), REVIEW),
        "unknown" => ("The contract has changed, and is not proved as strong as it was.".into(), REVIEW),
        "removed" => ("An item with a contract is gone.".into(), REVIEW),
        "trust" => ("More is taken on trust or accepted than before.".into(), REVIEW),
        "effects" => ("The function may have effects that it could not have before.".into(), REVIEW),
        "level" => ("The item is not proved for all inputs.".into(), PROVE),
        _ if is_goal => (format!("A goal of the kind `{kind}` is not proved."), PROVE),
        _ => (
            format!("Forge has a message of the kind `{kind}` about the source or the run."),
            "Follow the message's help.",
        ),
    };
    json!({
        "id": kind,
        "shortDescription": message(&format!("forge: {kind}")),
        "fullDescription": message(&full),
        "help": message(help),
    })
}

/// A single brace would start a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn location(file: &Path, place: Place) -> Value {
    let file = direct(file);
    let scheme = if file.is_absolute() { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(&file.to_string_lossy(), NOT_IN_A_PATH));
    let Place { line, column, end_line, end_column } =
        if place.line > 0 { place } else { Place { line: 1, column: 1, end_line: 1, end_column: 1 } };
    let region = json!({"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column});
    json!({"artifactLocation": {"uri": uri}, "region": region})
}

/// Without `..` or links, and from the current folder if it is in there: the name that the repository has for it.
fn direct(file: &Path) -> PathBuf {
    let (Ok(real), Ok(here)) = (file.canonicalize(), Path::new(".").canonicalize()) else { return file.into() };
    match real.strip_prefix(&here) {
        Ok(inside) if inside == Path::new("") => ".".into(),
        Ok(inside) => inside.into(),
        Err(_) => real,
    }
}

pub fn github(report: &Report) -> String {
    report.problems().iter().map(workflow_command).collect()
}

fn workflow_command(problem: &Problem) -> String {
    let data =
        |text: &str| terminal_safe(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).to_string();
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let Place { line, column, end_line, end_column } = problem.place;
    let properties = [
        (!problem.file.is_empty())
            .then(|| format!("file={}", property(&direct(problem.file.as_ref()).to_string_lossy()))),
        (line > 0).then(|| format!("line={line},endLine={end_line}")),
        // GitHub takes columns only within one line.
        (line > 0 && line == end_line).then(|| format!("col={column},endColumn={end_column}")),
        Some(format!("title={}", property(problem.address.as_deref().unwrap_or(problem.kind)))),
    ];
    let command = match problem.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    format!("::{command} {}::{}\n", Vec::from_iter(properties.into_iter().flatten()).join(","), data(&problem.text()))
}
