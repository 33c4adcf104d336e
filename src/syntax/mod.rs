//! Source text to one tree for both spellings. Knows nothing of types.
//!
//! - `parse_file(FileId, &str) -> (ast::File, Vec<Diagnostic>)`
//! - `parse_expression(FileId, &str) -> Result<ast::Expr, Vec<Diagnostic>>`
//! - `classify(&str) -> Entry`, where `Entry { kind: Empty | Expression | Items, progress: Unfinished | MayGoOn | Complete }`
//!   (`EntryKind`, `Progress`), and `starts_item(line: &str) -> bool`, for the prompt

pub mod ast;
