//! The editor's open documents, and its way of naming them and of counting places in them.

use std::ffi::OsString;
use std::ops::Range;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{Diagnostic, Position, PositionEncodingKind, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::session::report::Place;

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Clone)]
pub struct Buffer {
    pub uri: Uri,
    pub path: PathBuf,
    /// What the session calls it.
    pub name: String,
    /// Indexes the server's projects.
    pub project: usize,
    pub version: Option<i32>,
    pub text: Arc<str>,
    /// The diagnostics last sent for this version.
    pub published: Option<Vec<Diagnostic>>,
}

impl Buffer {
    pub fn new(uri: Uri, project: usize, version: Option<i32>, text: &str) -> Buffer {
        let path = path(uri.as_str());
        Buffer { uri, name: path.display().to_string(), path, project, version, text: text.into(), published: None }
    }
}

/// A buffer that has no file goes by its URI.
pub fn path(uri: &str) -> PathBuf {
    let Some(rest) = uri.strip_prefix("file://").or(uri.strip_prefix("file:")) else { return uri.into() };
    OsString::from_vec(percent_decode_str(rest.strip_prefix("localhost").unwrap_or(rest)).collect()).into()
}

pub fn uri(path: &Path) -> Option<Uri> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    format!("file://{}", percent_encode(path.as_os_str().as_bytes(), NOT_IN_A_PATH)).parse().ok()
}

/// What a column counts.
#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    /// The client's first choice; the protocol's default is UTF-16.
    pub fn among<'a>(mut offered: impl Iterator<Item = &'a PositionEncodingKind>) -> Encoding {
        let all = [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32];
        offered.find_map(|kind| all.into_iter().find(|each| each.kind() == *kind)).unwrap_or(Encoding::Utf16)
    }

    pub fn kind(self) -> PositionEncodingKind {
        match self {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
            Encoding::Utf32 => PositionEncodingKind::UTF32,
        }
    }

    fn width(self, letter: char) -> usize {
        match self {
            Encoding::Utf8 => letter.len_utf8(),
            Encoding::Utf16 => letter.len_utf16(),
            Encoding::Utf32 => 1,
        }
    }
}

/// Converts between one text's bytes, a report's places and the protocol's positions.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    encoding: Encoding,
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str, encoding: Encoding) -> Lines<'a> {
        Lines {
            text,
            starts: [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect(),
            encoding,
        }
    }

    /// A column past its line's end is that end, and a line past the text's end is that.
    fn byte(&self, line: usize, column: usize, counting: Encoding) -> usize {
        let Some(&start) = self.starts.get(line) else { return self.text.len() };
        let mut counted = 0;
        let before = self.text[start..].lines().next().unwrap_or_default().chars().take_while(|letter| {
            counted += counting.width(*letter);
            counted <= column
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }

    pub fn offset(&self, position: Position) -> usize {
        self.byte(position.line as usize, position.character as usize, self.encoding)
    }

    pub fn bytes(&self, place: Place) -> Range<usize> {
        let byte = |line: u32, column: u32| {
            // A report gives a byte order mark no column.
            let mark = u32::from(line == 1 && self.text.starts_with('\u{feff}'));
            self.byte(line.saturating_sub(1) as usize, (column + mark).saturating_sub(1) as usize, Encoding::Utf32)
        };
        byte(place.line, place.column)..byte(place.end_line, place.end_column)
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp_types::Range {
        let position = |offset: usize| {
            let line = self.starts.partition_point(|start| *start <= offset) - 1;
            let before = &self.text[self.starts[line]..self.text.floor_char_boundary(offset)];
            Position::new(line as u32, before.chars().map(|letter| self.encoding.width(letter) as u32).sum())
        };
        lsp_types::Range::new(position(bytes.start), position(bytes.end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_has_the_columns_of_the_agreed_encoding() {
        let text = "\u{feff}é\r\n𝄞é x\n";
        let x = Place { line: 2, column: 4, end_line: 2, end_column: 5 };
        for (encoding, column) in [(Encoding::Utf8, 7), (Encoding::Utf16, 4), (Encoding::Utf32, 3)] {
            let lines = Lines::of(text, encoding);
            let range = lines.range(lines.bytes(x));
            assert_eq!(range.start, Position::new(1, column));
            assert_eq!(Some(lines.offset(range.start)), text.find('x'));
            assert_eq!(&text[lines.bytes(Place { line: 1, column: 1, end_line: 1, end_column: 2 })], "é");
            assert_eq!(Some(lines.offset(Position::new(0, 99))), text.find('\r'));
        }
    }
}
