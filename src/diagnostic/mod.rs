//! Places in source text, and messages about them. Knows nothing of the language.

mod comparison;
mod message;
mod named;
mod render;
mod sources;
mod span;
mod terminal;

pub use message::{Code, Diagnostic, Label, Severity};
pub(crate) use named::named;
pub use render::{Drawing, render};
pub use sources::{Position, Sources};
pub use span::{FileId, Span};
pub use terminal::{terminal_safe, visible};
