//! Spans and the checker's messages, turned into the lines and columns of a report.

use super::{Diagnostic, Label, Place};
use crate::diagnostic::{self, Sources, Span};

pub fn place(sources: &Sources, span: Span) -> Place {
    let (start, end) = (sources.position(span), sources.position(Span { start: span.end, ..span }));
    Place { line: start.line, column: start.column, end_line: end.line, end_column: end.column }
}

pub fn label(sources: &Sources, span: Span, text: String) -> Label {
    Label { file: sources.path(span.file).into(), place: place(sources, span), text }
}

/// Puts a message at a span.
pub fn at(sources: &Sources, span: Span, message: Diagnostic) -> Diagnostic {
    Diagnostic { file: sources.path(span.file).into(), place: place(sources, span), ..message }
}

pub fn diagnostic(sources: &Sources, said: &diagnostic::Diagnostic) -> Diagnostic {
    Diagnostic {
        item: said.item.clone(),
        labels: said.labels.iter().map(|each| label(sources, each.span, each.text.clone())).collect(),
        help: said.help.clone(),
        ..at(sources, said.span, Diagnostic::new(said.severity, said.code.as_str(), &said.message))
    }
}
