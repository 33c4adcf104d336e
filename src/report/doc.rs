//! A project's documentation, as data: each item's `///` text, its declaration without its body, and its verdict.

use std::sync::Arc;

use super::Item;

pub struct Chapter {
    pub file: String,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub name: String,
    pub line: u32,
    /// Markdown.
    pub about: String,
    /// A function's stops at its contract, unless it is a spec function, whose body is its meaning.
    pub declaration: String,
    pub verdict: Option<Arc<Item>>,
}
