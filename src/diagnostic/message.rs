//! A message about a place in the source: what is wrong, where, and what to try.

use super::{Span, named};

named! {
    Severity {
        Error = "error",
        Warning = "warning",
        Note = "note",
    }
}

named! {
    /// The kind of a diagnostic. Scripts match on its name, so a name never changes.
    Code {
        Syntax = "syntax",
        Name = "name",
        Type = "type",
        Effect = "effect",
        Ownership = "ownership",
        Contract = "contract",
        Import = "import",
        Limit = "limit",
        /// In a Rust file: what forge does not model.
        Unsupported = "unsupported",
    }
}

/// A few words attached to a place. A label on the diagnostic's own span captions that span.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    pub span: Span,
    pub labels: Vec<Label>,
    /// What to try.
    pub help: Option<String>,
    /// The name of the item that the message is about.
    pub item: Option<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, code: Code, span: Span, message: impl Into<String>) -> Self {
        Diagnostic { severity, code, message: message.into(), span, labels: Vec::new(), help: None, item: None }
    }

    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, span, message)
    }

    pub fn unsupported(span: Span, construct: impl std::fmt::Display) -> Self {
        Self::error(Code::Unsupported, span, format!("forge does not model {construct}"))
    }

    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, span, message)
    }

    #[must_use]
    pub fn with_label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    #[must_use]
    pub fn in_item(mut self, name: impl ToString) -> Self {
        self.item = Some(name.to_string());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
