//! The formatter. It works from tokens and brackets, and changes only the white space between them; it adds line
//! breaks but joins no lines. Its result is parsed again, and is given out only if it is the same program.

mod breaks;
mod indent;
mod roles;
mod spacing;
mod write;

use super::ast::File;
use super::lexer::lex;
use super::parse_file;
use crate::diagnostic::{Diagnostic, FileId, Span};

#[derive(Debug)]
pub enum Unformatted {
    Errors(Vec<Diagnostic>),
    /// The new layout would have read differently, which is a fault in the formatter.
    WouldChange,
}

/// `step` is the width of one level of indentation.
pub fn format(file: FileId, text: &str, step: usize) -> Result<String, Unformatted> {
    let (tree, mut said) = parse_file(file, text);
    said.retain(Diagnostic::is_error);
    if !said.is_empty() {
        return Err(Unformatted::Errors(said));
    }
    let lexed = lex(file, text);
    let pieces = roles::pieces(text, &lexed.tokens, &tree);
    let breaks = breaks::line_starts(&pieces);
    let formatted = write::write(text, &pieces, &lexed.comments, &indent::margins(&pieces, &breaks, step));
    if formatted == text || content(text) == content(&formatted) && is_same_tree(&tree, file, &formatted) {
        Ok(formatted)
    } else {
        Err(Unformatted::WouldChange)
    }
}

/// The tokens and the comments, in order.
fn content(text: &str) -> Vec<&str> {
    let lexed = lex(FileId::default(), text);
    let mut spans: Vec<Span> = lexed.tokens.iter().map(|token| token.span).chain(lexed.comments).collect();
    spans.sort();
    spans.into_iter().map(|span| text[span.range()].trim_end()).collect()
}

/// The grammar reads line breaks and touching tokens in places, so equal tokens are not enough.
fn is_same_tree(tree: &File, file: FileId, formatted: &str) -> bool {
    let (again, said) = parse_file(file, formatted);
    !said.iter().any(Diagnostic::is_error)
        && tree.items.iter().map(without_places).eq(again.items.iter().map(without_places))
}

/// The derived `Debug` text covers every kind of node, present and future, with no traversal to keep in step.
fn without_places(node: &impl std::fmt::Debug) -> String {
    let text = format!("{node:?}");
    let mut parts = text.split("Span { file: ");
    let first = parts.next();
    first.into_iter().chain(parts.map(|part| part.split_once('}').map_or(part, |(_, rest)| rest))).collect()
}
