//! Source text to one tree for both spellings. Knows nothing of types.
//! Text is lexed, the tokens are split into items, and each item is parsed alone, so a fault stays in its item.

pub mod ast;
mod explain;
mod format;
mod grammar;
mod lexer;
mod literal;
mod memo;
mod parse;
mod prompt;
mod rust;
mod split;
#[cfg(test)]
mod tests;
mod token;
mod unsupported;
mod words;

pub use format::{Unformatted, format};
pub use lexer::{comments, words};
pub use literal::string_value;
pub use memo::Parses;
pub use parse::{MAX_FILE_BYTES, parse_atom_expression, parse_expression, parse_file};
pub use prompt::{Entry, EntryKind, Progress, classify, follows_item, inside_brackets, starts_item};
pub use rust::{
    has_verus, is_rust, parse_items, parse_source, parse_text, parse_verus_expression, rust_words, verus_interior,
};
pub use words::{Word, classed_words};
