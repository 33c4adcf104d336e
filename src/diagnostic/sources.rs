//! The texts that spans point into, and the conversion of byte offsets to lines and columns.

use std::sync::{Arc, OnceLock};

use super::{FileId, Span};

/// A place as an editor shows it: both count from 1, and the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A set of source files. A clone shares their texts.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Arc<SourceFile>>,
}

#[derive(Debug)]
struct SourceFile {
    path: String,
    text: Arc<str>,
    line_starts: OnceLock<Vec<usize>>,
    /// How many characters come before each block, so that a column on a very long line is not counted from its start.
    block_starts: OnceLock<Vec<usize>>,
}

const BLOCK_BYTES: usize = 4096;

fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

impl SourceFile {
    fn new(path: String, text: Arc<str>) -> Arc<Self> {
        Arc::new(SourceFile { path, text, line_starts: OnceLock::new(), block_starts: OnceLock::new() })
    }

    fn characters_between(&self, start: usize, end: usize) -> usize {
        let bytes = self.text.as_bytes();
        if end <= start + BLOCK_BYTES {
            return bytes.get(start..end).map_or(0, characters);
        }
        let blocks = self.block_starts.get_or_init(|| {
            let totals = bytes.chunks(BLOCK_BYTES).scan(0, |total, block| {
                *total += characters(block);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        });
        let before = |at: usize| blocks[at / BLOCK_BYTES] + characters(&bytes[at - at % BLOCK_BYTES..at]);
        before(end) - before(start)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            // Editors do not show a byte order mark, so it takes no column.
            let first = self.text.len() - self.text.strip_prefix('\u{feff}').unwrap_or(&self.text).len();
            std::iter::once(first).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        })
    }
}

impl Sources {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file. `path` is the name that messages show.
    pub fn add(&mut self, path: impl Into<String>, text: impl Into<Arc<str>>) -> FileId {
        self.files.push(SourceFile::new(path.into(), text.into()));
        FileId(self.files.len() as u32 - 1)
    }

    /// Gives a file a new text under the same id. Earlier clones keep the old one.
    pub fn replace(&mut self, file: FileId, text: impl Into<Arc<str>>) {
        self.files[file.0 as usize] = SourceFile::new(self.path(file).to_owned(), text.into());
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.files().find(|&file| self.path(file) == path)
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.file(file).path
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.file(file).text
    }

    /// The text under a span; empty if the span does not lie in its file.
    pub fn snippet(&self, span: Span) -> &str {
        self.text(span.file).get(span.range()).unwrap_or_default()
    }

    /// The line on which a span starts, from 1.
    pub fn line(&self, span: Span) -> u32 {
        self.file(span.file).line_starts().partition_point(|&start| start <= span.start as usize).max(1) as u32
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Position {
        let file = self.file(span.file);
        let line = self.line(span);
        let (start, end) = (file.line_starts()[line as usize - 1], file.text.floor_char_boundary(span.start as usize));
        Position { line, column: file.characters_between(start, end) as u32 + 1 }
    }

    /// The span of a line, counted from 1, without its line ending.
    pub fn line_span(&self, file: FileId, line: u32) -> Option<Span> {
        let start = *self.file(file).line_starts().get((line as usize).checked_sub(1)?)?;
        let length = self.text(file)[start..].lines().next().map_or(0, str::len);
        Some(Span { file, start: start as u32, end: (start + length) as u32 })
    }

    fn file(&self, file: FileId) -> &SourceFile {
        &self.files[file.0 as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_skip_a_byte_order_mark() {
        let text = "\u{feff}a\r\né b";
        let mut sources = Sources::new();
        let file = sources.add("a.th", text);
        let at = |letter| {
            let start = text.find(letter).unwrap() as u32;
            sources.position(Span { file, start, end: start + 1 })
        };
        assert_eq!(at('a'), Position { line: 1, column: 1 });
        assert_eq!(at('b'), Position { line: 2, column: 3 });
        assert_eq!(sources.snippet(sources.line_span(file, 1).unwrap()), "a");
        assert_eq!(sources.line_span(file, 3), None);
    }
}
