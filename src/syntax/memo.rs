//! The trees of the files that were parsed last. An unchanged file keeps its tree, and in a changed one only the
//! functions with a new text are parsed.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ast::{Body, File, Item, ItemKind, Shift};
use super::parse::parse_reusing;
use crate::diagnostic::{Diagnostic, FileId, Span};

/// A clone shares the trees. A tree that nothing else holds gives its functions to the next without a copy.
#[derive(Clone, Default)]
pub struct Parses(FxHashMap<FileId, Parsed>);

#[derive(Clone, Default)]
struct Parsed {
    text: Arc<str>,
    syntax: Arc<File>,
    errors: Vec<Diagnostic>,
}

impl Parses {
    pub fn parse(&mut self, file: FileId, path: &str, text: &str) -> (Arc<File>, Vec<Diagnostic>) {
        let known = self.0.entry(file).or_default();
        let is_rust = super::is_rust(path);
        if known.syntax.is_rust != is_rust {
            *known = Parsed::default();
        }
        if *known.text != *text && is_rust {
            let (syntax, errors) = super::rust::parse(file, text);
            *known = Parsed { text: text.into(), syntax: Arc::new(syntax), errors };
        } else if *known.text != *text {
            *known = std::mem::take(known).revised(file, text);
        }
        (known.syntax.clone(), known.errors.clone())
    }
}

impl Parsed {
    fn revised(self, file: FileId, text: &str) -> Parsed {
        let items = Arc::unwrap_or_clone(self.syntax).items;
        // What follows a function may have been cut off from it.
        let is_whole = |at: &usize| {
            matches!(&items[*at].kind, ItemKind::Function(function) if !matches!(function.body, Body::Broken(_)))
                && !matches!(items.get(at + 1), Some(Item { kind: ItemKind::Broken(_), .. }))
        };
        let whole = (0..items.len()).filter(is_whole).map(|at| (&self.text[items[at].span.range()], at));
        let positions: FxHashMap<&str, usize> = whole.collect();
        let mut spare: Vec<Option<Item>> = items.into_iter().map(Some).collect();
        let (syntax, errors) = parse_reusing(file, text, &mut |span: Span| {
            let mut item = spare[*positions.get(&text[span.range()])?].take()?;
            let bytes = span.start as i32 - item.span.start as i32;
            if let ItemKind::Function(function) = &mut item.kind
                && bytes != 0
            {
                function.shift(bytes);
                item.attributes.shift(bytes);
            }
            Some(Item { span, ..item })
        });
        Parsed { text: text.into(), syntax: Arc::new(syntax), errors }
    }
}
