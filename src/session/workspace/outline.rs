//! Source text as a list of named items, so that one can be replaced while comments and layout stay.

use std::ops::Range;

use crate::diagnostic::FileId;
use crate::syntax::{ast, comments, parse_items, parse_text, verus_interior, words};

/// An import is named by its path in quotes.
pub fn name_of(item: &ast::Item) -> Option<String> {
    match &item.kind {
        ast::ItemKind::Import(import) => Some(format!("\"{}\"", import.path.text)),
        _ => item.name().map(|name| name.name.to_string()),
    }
}

/// What an `impl` or an `extern` block of this name has before its brace. Several blocks may share it.
pub fn heading(name: &str) -> Option<&str> {
    let is_block = ["impl ", "impl<", "extern "].iter().any(|start| name.starts_with(start));
    is_block.then(|| name.split(" {").next()).flatten()
}

/// A change from the prompt to one item of a file.
#[derive(Clone, Debug)]
pub struct Edit {
    pub name: String,
    /// The item as the file had it when the change was made.
    pub base: Option<String>,
    /// None drops the item.
    pub text: Option<String>,
    /// It was made before the file last changed, so `base` may not be what it replaced.
    pub is_older: bool,
}

impl Edit {
    pub fn new(name: String, base: Option<String>, text: Option<String>) -> Edit {
        Edit { name, base, text, is_older: false }
    }
}

pub struct Outline<'a> {
    text: &'a str,
    items: Vec<(String, Range<usize>)>,
    /// Where items may stand: the whole text, or between a block's braces.
    inside: Range<usize>,
    /// Of a new item.
    indent: &'static str,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Outline<'a> {
        let (file, _) = parse_text(FileId::default(), text);
        let interior = file.is_rust.then(|| verus_interior(text)).flatten();
        Outline::with(text, &file.items, interior.unwrap_or(0..text.len()))
    }

    /// `text` is one `impl` or `extern` block.
    pub fn of_members(text: &'a str, is_verus: bool) -> Outline<'a> {
        let indent = if is_verus { "    " } else { "  " };
        match parse_items(FileId::default(), text, is_verus).0.items.first().map(|item| &item.kind) {
            Some(ast::ItemKind::Group(group)) => {
                Outline { indent, ..Outline::with(text, &group.members, group.inside.range()) }
            }
            _ => Outline::with(text, &[], 0..text.len()),
        }
    }

    fn with(text: &'a str, items: &[ast::Item], inside: Range<usize>) -> Outline<'a> {
        let items = items.iter().filter_map(|item| Some((name_of(item)?, item.span.range()))).collect();
        Outline { text, items, inside, indent: "" }
    }

    pub fn items(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.items.iter().map(|(name, range)| (name.as_str(), &self.text[range.clone()]))
    }

    /// Each item with the comments before it.
    pub fn with_comments(&self) -> Vec<(String, &'a str)> {
        let starts = [self.inside.start].into_iter().chain(self.items.iter().map(|(_, range)| range.end));
        let each = self.items.iter().zip(starts);
        each.map(|((name, range), start)| (name.clone(), self.text[start..range.end].trim())).collect()
    }

    fn range(&self, name: &str) -> Option<Range<usize>> {
        self.items.iter().find(|(item, _)| item == name).map(|(_, range)| range.clone())
    }

    /// The item in which an offset lies, unless an earlier one has its name.
    pub fn around(&self, offset: usize) -> Option<(String, Range<usize>)> {
        let found = self.items.iter().find(|(_, range)| range.contains(&offset));
        found.filter(|(name, range)| self.range(name).as_ref() == Some(range)).cloned()
    }

    pub fn item(&self, name: &str) -> Option<&'a str> {
        self.range(name).map(|range| &self.text[range])
    }

    /// The file changed this item too, and differently.
    pub fn conflicts(&self, edit: &Edit) -> bool {
        let present = self.item(&edit.name);
        (edit.is_older && present.is_some() || present != edit.base.as_deref()) && present != edit.text.as_deref()
    }

    /// An edit of an item that the text lacks adds it at the end.
    pub fn apply(&self, edits: &[Edit]) -> String {
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let native = |text: &str| text.lines().collect::<Vec<_>>().join(newline);
        let mut splices: Vec<_> = edits.iter().filter_map(|edit| Some((self.range(&edit.name)?, edit))).collect();
        splices.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        let (mut before, mut closing) =
            (self.text[..self.inside.end].to_owned(), self.text[self.inside.end..].to_owned());
        for (range, edit) in splices {
            // A Rust file may have items after its `verus!`.
            let (text, offset) =
                if range.start < self.inside.end { (&mut before, 0) } else { (&mut closing, self.inside.end) };
            let mut range = range.start - offset..range.end - offset;
            if edit.text.is_none() {
                range.end = text.len() - text[range.end..].trim_start().len();
            }
            let new = edit.text.as_ref().map(|new| with_heading_comments(&text[range.clone()], &native(new), newline));
            text.replace_range(range, &new.unwrap_or_default());
        }
        let mut text = before;
        for new in edits.iter().filter(|edit| self.range(&edit.name).is_none()).filter_map(|edit| edit.text.as_ref()) {
            text.truncate(text.trim_end().len());
            let gap = newline.repeat(if text.is_empty() { 0 } else { 2 });
            text += &format!("{gap}{}{}{newline}", self.indent, native(new));
        }
        text + &closing
    }
}

/// The new item under the comments that the old one starts with. Only its own documentation replaces the old.
fn with_heading_comments(old: &str, new: &str, newline: &str) -> String {
    fn heading(item: &str) -> &str {
        let first = words(item).first().map_or(item.len(), |word| word.as_ptr().addr() - item.as_ptr().addr());
        &item[..first]
    }
    let is_documentation = |comment: &str| comment.starts_with("///");
    let (old, own) = (heading(old), comments(heading(new)));
    if own.is_empty() {
        return format!("{old}{new}");
    }
    let has_documentation = own.iter().any(|comment| is_documentation(comment));
    let is_replaced =
        |comment: &str| has_documentation && is_documentation(comment) || own.iter().any(|it| it.trim_end() == comment);
    let kept = comments(old).into_iter().map(str::trim_end).filter(|comment| !is_replaced(comment));
    kept.chain([new]).collect::<Vec<_>>().join(newline)
}
