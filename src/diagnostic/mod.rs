//! Places in source text, and messages about them. Knows nothing of the language.

mod span;

pub use span::{FileId, Span};
