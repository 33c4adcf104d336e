//! The source pane's documents: which one is in view, a buffer for each that has been, and where the view is.

use ratatui::layout::Position;
use rustc_hash::FxHashMap;

use super::list::Entry;
use super::listing::Listing;
use crate::session::report::Place;
use crate::session::{Document, Documents};
use crate::tui::buffer::{Buffer, Point};
use crate::tui::keys::Motion;

#[derive(Default)]
pub struct Source {
    /// The session's. A buffer may be ahead of them, and the report behind.
    pub documents: Documents,
    buffers: FxHashMap<String, Buffer>,
    file: String,
    /// The selection, in `file`.
    pub place: Place,
    /// The user is typing, so nothing else may move the cursor.
    pub holds_cursor: bool,
    /// Where the cursor was before each jump to a definition, a failure or a list.
    jumps: Vec<(String, Point)>,
    listing: Listing,
}

impl Source {
    pub fn name(&self) -> Option<&str> {
        self.buffer().map(|_| &*self.file)
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        self.buffers.get(&self.file)
    }

    pub fn buffer_mut(&mut self) -> Option<&mut Buffer> {
        self.buffers.get_mut(&self.file)
    }

    pub fn note_sent(&mut self, document: &str, request: u64) {
        self.buffers.get_mut(document).into_iter().for_each(|buffer| buffer.sent = request);
    }

    pub fn parts(&mut self) -> Option<(&Buffer, &mut Listing)> {
        Some((self.buffers.get(&self.file)?, &mut self.listing))
    }

    pub fn document(&self) -> Option<&Document> {
        self.documents.iter().find(|document| document.name == self.file)
    }

    /// Takes the session's text as it was after `taken` requests, but for a buffer with later changes.
    pub fn follow(&mut self, (taken, documents): (u64, Documents)) {
        let earlier = std::mem::replace(&mut self.documents, documents.clone());
        let named = |name: &str| documents.iter().find(|document| document.name == name);
        let arrived = || documents.iter().find(|document| earlier.iter().all(|old| old.name != document.name));
        // The prompt's document has been saved as a file.
        if self.file == Document::PROMPT
            && named(Document::PROMPT).is_none()
            && self.buffer().is_some_and(|buffer| !buffer.text.is_empty())
            && let Some(file) = arrived()
            && let Some(buffer) = self.buffers.remove(Document::PROMPT)
        {
            self.file = file.name.clone();
            self.buffers.insert(file.name.clone(), buffer);
        }
        let is_typed_in = |name: &str| self.holds_cursor && name == self.file;
        self.buffers.retain(|name, buffer| match named(name) {
            _ if buffer.sent > taken => true,
            Some(document) => {
                if document.text != buffer.text {
                    buffer.follow(document.text.clone());
                }
                true
            }
            // The prompt's document is not listed while it is empty.
            None => name == Document::PROMPT && buffer.text.is_empty() && is_typed_in(name),
        });
        if let Some(first) = documents.first().filter(|_| self.buffer().is_none()) {
            self.open(&first.name);
        }
    }

    /// Says whether there is such a document.
    fn open(&mut self, name: &str) -> bool {
        let Some(document) = self.documents.iter().find(|document| document.name == name) else { return false };
        if self.file != name || self.buffer().is_none() {
            let copied = self.buffer().map(Buffer::copied).unwrap_or_default();
            self.buffers.entry(name.into()).or_insert_with(|| Buffer::of(document)).set_copied(copied);
            (self.file, self.place, self.listing) = (name.into(), Place::default(), Listing::default());
            self.seek_cursor();
        }
        true
    }

    pub fn open_prompt_if_empty(&mut self) {
        if self.buffer().is_none() {
            self.file = Document::PROMPT.into();
            let empty = Document { name: self.file.clone(), text: "".into(), unsaved: true };
            self.buffers.insert(self.file.clone(), Buffer::of(&empty));
        }
    }

    /// A long path loses its start.
    pub fn title(&self, width: usize) -> String {
        let Some(buffer) = self.buffer() else { return "Source".into() };
        let mut title = self.file.clone();
        if self.document().is_none_or(|document| document.unsaved || document.text != buffer.text) {
            title += " · unsaved";
        }
        if let (Some(index), 2..) = (self.index(), self.documents.len()) {
            title += &format!(" · file {} of {}", index + 1, self.documents.len());
        }
        match title.chars().count().checked_sub(width) {
            Some(excess @ 1..) => ['…'].into_iter().chain(title.chars().skip(excess + 1)).collect(),
            _ => title,
        }
    }

    fn index(&self) -> Option<usize> {
        self.documents.iter().position(|document| document.name == self.file)
    }

    /// The cursor's, counted from 1.
    pub fn line(&self) -> u32 {
        self.buffer().map_or(1, |buffer| buffer.cursor().0 as u32 + 1)
    }

    pub fn show(&mut self, entry: &Entry) {
        if !self.holds_cursor && self.open(&entry.file) {
            self.place = entry.place;
            if let (Some(buffer), Place { line: line @ 1.., column, .. }) = (self.buffer_mut(), entry.place) {
                let is_exact = entry.failure || entry.survivor.is_some();
                buffer.go_to((line as usize - 1, if is_exact { column.saturating_sub(1) as usize } else { 0 }), false);
            }
            self.seek_cursor();
        }
    }

    pub fn next_file(&mut self, direction: isize) {
        if let Some(index) = self.index() {
            let next = (index as isize + direction).rem_euclid(self.documents.len() as isize);
            self.open(&self.documents[next as usize].name.clone());
        }
    }

    /// `jump_back` will come here.
    pub fn remember_cursor(&mut self) {
        let here = self.buffer().map(|buffer| (self.file.clone(), buffer.cursor()));
        let here = here.filter(|here| self.jumps.last() != Some(here));
        self.jumps.extend(here);
    }

    pub fn jump(&mut self, file: String, point: Point) {
        self.remember_cursor();
        self.go_to(&file, point);
    }

    pub fn jump_back(&mut self) {
        if let Some((file, point)) = self.jumps.pop() {
            self.go_to(&file, point);
        }
    }

    pub fn go_to(&mut self, file: &str, point: Point) {
        if self.open(file) {
            self.buffer_mut().into_iter().for_each(|buffer| buffer.go_to(point, false));
            self.seek_cursor();
        }
    }

    /// Moves the cursor.
    pub fn travel(&mut self, motion: Motion) {
        let page = self.listing.page();
        if let Some(buffer) = self.buffer_mut() {
            buffer.go_to_line(motion.apply(buffer.cursor().0, page), false);
        }
        if matches!(motion, Motion::Pages(_)) {
            self.scroll(motion);
        }
    }

    /// Moves only the view.
    pub fn scroll(&mut self, motion: Motion) {
        self.listing.scroll(motion);
    }

    pub fn point_at(&self, cell: Position) -> Option<Point> {
        self.listing.point_at(self.buffer()?, cell)
    }

    pub fn seek_cursor(&mut self) {
        self.listing.seeks = true;
    }

    /// Keeps the cursor in view if it is, as after a change of size.
    pub fn keep_cursor_in_view(&mut self) {
        self.listing.seeks |= self.listing.shows(self.line() as usize - 1);
    }
}
