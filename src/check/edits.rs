//! Where each piece of text has moved between two versions of the sources.

use rustc_hash::FxHashMap;

use crate::diagnostic::{FileId, Sources, Span};

/// For each file that differs, the one range that covers all of its changes.
#[derive(Default)]
pub struct Edits(FxHashMap<FileId, Edit>);

struct Edit {
    start: u32,
    old_end: u32,
    new_end: u32,
}

impl Edits {
    pub fn between(old: &Sources, new: &Sources) -> Edits {
        let edit = |file: FileId| {
            let is_there = (file.0 as usize) < new.files().len() && old.path(file) == new.path(file);
            let (old, new) = (old.text(file).as_bytes(), if is_there { new.text(file).as_bytes() } else { &[] });
            if is_there && (std::ptr::eq(old, new) || old == new) {
                return None;
            }
            let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
            let rest =
                old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
            let [start, old_end, new_end] = [start, old.len() - rest, new.len() - rest].map(|offset| offset as u32);
            Some((file, Edit { start, old_end, new_end }))
        };
        Edits(old.files().filter_map(edit).collect())
    }

    pub fn touch(&self, file: FileId) -> bool {
        self.0.contains_key(&file)
    }

    /// None if the span's text may have changed.
    pub fn moved(&self, span: Span) -> Option<Span> {
        match self.0.get(&span.file) {
            Some(edit) if span.start >= edit.old_end => {
                let [start, end] = [span.start, span.end].map(|offset| offset - edit.old_end + edit.new_end);
                Some(Span { start, end, ..span })
            }
            Some(edit) if span.end > edit.start => None,
            _ => Some(span),
        }
    }
}
