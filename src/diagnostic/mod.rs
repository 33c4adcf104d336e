//! Places in source text, and messages about them. Knows nothing of the language.

mod message;
mod sources;
mod span;

pub use message::{Code, Diagnostic, Label, Severity};
pub use sources::{Position, Sources};
pub use span::{FileId, Span};
