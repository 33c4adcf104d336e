//! A report for CI: a SARIF 2.1.0 log, or GitHub Actions' workflow commands.

use std::path::Path;

use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::session::report::{Place, Problem, Report, Severity};
use crate::session::terminal_safe;

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn sarif(report: &Report) -> Value {
    let problems = report.problems();
    let kinds: IndexSet<&str> = problems.iter().map(|problem| problem.kind).collect();
    let result = |problem: &Problem| {
        let related = problem.related.iter().enumerate().map(|(id, label)| {
            json!({"id": id, "physicalLocation": location(&label.file, label.place), "message": message(&label.text)})
        });
        let here =
            (!problem.file.is_empty()).then(|| json!({"physicalLocation": location(&problem.file, problem.place)}));
        json!({
            "ruleId": problem.kind,
            "ruleIndex": kinds.get_index_of(problem.kind),
            "level": problem.severity,
            "message": message(&problem.text()),
            "locations": Vec::from_iter(here),
            "relatedLocations": Vec::from_iter(related),
            "properties": {"address": problem.address, "counterexample": problem.counterexample},
        })
    };
    let rules: Vec<Value> = kinds.iter().map(|kind| json!({"id": kind})).collect();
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

/// A single brace would start a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn location(file: &str, place: Place) -> Value {
    let scheme = if Path::new(file).is_absolute() { "file://" } else { "" };
    let mut location =
        json!({"artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(file, NOT_IN_A_PATH))}});
    if let Place { line: line @ 1.., column, end_line, end_column } = place {
        location["region"] =
            json!({"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column});
    }
    location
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
        (!problem.file.is_empty()).then(|| format!("file={}", property(&problem.file))),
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
