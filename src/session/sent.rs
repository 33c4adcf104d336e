//! Where the items of a text that was defined now stand, so that whoever sent it can be answered in its own lines.

use rustc_hash::FxHashMap;

use super::report::Place;
use super::{Document, Snapshot, places};
use crate::diagnostic::{Sources, Span};
use crate::syntax::{ast, parse_items, words};

/// For each document, in order: an item's place there, and its place in the text.
#[derive(Default)]
pub struct Sent(FxHashMap<String, Vec<(Place, Place)>>);

/// Without the comments above it, which a definition merges with those that were there.
fn code(sources: &Sources, item: &ast::Item) -> Span {
    let text = sources.snippet(item.span);
    let skipped = words(text).first().map_or(0, |first| first.as_ptr().addr() - text.as_ptr().addr());
    Span { start: item.span.start + skipped as u32, ..item.span }
}

/// A block's members are laid over those of its namesake one by one, so they are found one by one.
fn leaves(file: &ast::File) -> impl Iterator<Item = &ast::Item> {
    file.items_and_members().filter(|item| item.members().is_empty())
}

impl Snapshot {
    /// An item is found if it still reads as it does in `text`.
    pub fn find_sent(&self, text: &str) -> Sent {
        let mut own = Sources::new();
        let (file, _) = parse_items(own.add(Document::ENTRY, text), text, super::workspace::is_only_verus(text));
        let name = |item: &ast::Item| item.name().map(|name| name.name);
        let mut by_name = FxHashMap::<_, Vec<Span>>::default();
        leaves(&file).for_each(|item| by_name.entry(name(item)).or_default().push(code(&own, item)));
        let (sources, mut sent) = (&self.project.sources, Sent::default());
        let modules = self.project.checked.modules.iter().filter(|module| !module.is_library);
        for item in modules.flat_map(|module| leaves(&module.syntax)) {
            let Some(namesakes) = by_name.get(&name(item)) else { continue };
            let span = code(sources, item);
            if let Some(same) = namesakes.iter().rfind(|it| own.snippet(**it).lines().eq(sources.snippet(span).lines()))
            {
                let pair = (places::place(sources, span), places::place(&own, *same));
                sent.0.entry(sources.path(span.file).into()).or_default().push(pair);
            }
        }
        sent
    }
}

impl Sent {
    /// The same place in the text. None unless it lies in an item of the text.
    pub fn place(&self, file: &str, place: Place) -> Option<Place> {
        let items = self.0.get(file)?;
        let before = items.partition_point(|(there, _)| (there.line, there.column) <= (place.line, place.column));
        let (there, here) = items.get(before.checked_sub(1)?)?;
        let moved = |line: u32, column: u32| {
            (
                line - there.line + here.line,
                if line == there.line { column - there.column + here.column } else { column },
            )
        };
        ((place.end_line, place.end_column) <= (there.end_line, there.end_column)).then(|| {
            let ((line, column), (end_line, end_column)) =
                (moved(place.line, place.column), moved(place.end_line, place.end_column));
            Place { line, column, end_line, end_column }
        })
    }

    /// Likewise for a whole line.
    pub fn line(&self, file: &str, line: u32) -> Option<u32> {
        let items = self.0.get(file)?;
        let (there, here) = items.get(items.partition_point(|(there, _)| there.end_line < line))?;
        Some(line.checked_sub(there.line)? + here.line)
    }

    /// The document and the line at which a line of the text stands.
    pub fn home(&self, line: u32) -> Option<(&str, u32)> {
        self.0.iter().find_map(|(file, items)| {
            let (there, here) = items.iter().find(|(_, here)| (here.line..=here.end_line).contains(&line))?;
            Some((file.as_str(), line - here.line + there.line))
        })
    }
}
