//! Writes the tokens and comments out again, with their new margins and spaces.

use super::indent::Margin;
use super::roles::Piece;
use super::spacing;
use crate::diagnostic::Span;

struct Page<'a> {
    source: &'a str,
    newline: &'static str,
    text: String,
    /// How much of the source is written.
    read: usize,
    blank: Blank,
}

/// Whether the next line break is a blank line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Blank {
    Never,
    AsWritten,
    Always,
}

impl<'a> Page<'a> {
    fn gap(&self, next: Span) -> &'a str {
        &self.source[self.read..next.range().start]
    }

    fn break_line(&mut self, next: Span, margin: usize) {
        if self.read > 0 {
            let was_blank = self.gap(next).matches('\n').count() > 1;
            let is_blank = self.blank == Blank::Always || self.blank == Blank::AsWritten && was_blank;
            self.text += &self.newline.repeat(1 + usize::from(is_blank));
            self.text += &" ".repeat(margin);
        }
        self.blank = Blank::AsWritten;
    }

    fn copy(&mut self, span: Span) {
        let text = &self.source[span.range()];
        // Spaces at the end of a doc comment are part of its Markdown.
        self.text += if text.starts_with("///") { text.trim_end_matches('\r') } else { text.trim_end() };
        self.read = span.range().end;
    }

    fn comment(&mut self, span: Span, margin: usize) {
        let gap = self.gap(span);
        if self.read == 0 || gap.contains('\n') {
            self.break_line(span, margin);
        } else {
            // The gap stays, since it may line comments up.
            let crowds = gap.is_empty() && self.source[span.range()].starts_with("//");
            self.text += if crowds || gap.contains(|c| c != ' ') { " " } else { gap };
        }
        self.copy(span);
    }
}

/// A byte-order mark stays, and so does the kind of line end that the first line has.
pub fn write(source: &str, pieces: &[Piece], comments: &[Span], margins: &[Option<Margin>]) -> String {
    let is_crlf = source.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    let text = source.chars().take(1).filter(|first| *first == '\u{feff}').collect();
    let mut page = Page { source, newline: if is_crlf { "\r\n" } else { "\n" }, text, read: 0, blank: Blank::Never };
    let mut comments = comments.iter().copied().peekable();
    let (mut margin, mut item_has_lines) = (0, false);
    for (at, piece) in pieces.iter().enumerate() {
        let span = piece.token.span;
        if piece.starts_item && std::mem::take(&mut item_has_lines) && page.blank != Blank::Never {
            page.blank = Blank::Always;
        }
        let mut follows_comment = false;
        while let Some(comment) = comments.next_if(|comment| comment.start < span.start) {
            page.comment(comment, margins[at].map_or(margin, |margin| margin.comments));
            follows_comment = true;
        }
        let on_comments_line = follows_comment && piece.token.starts_line() && !page.gap(span).contains('\n');
        match margins[at] {
            Some(new) if !on_comments_line => {
                if piece.kind.closes() {
                    page.blank = Blank::Never;
                }
                item_has_lines |= !piece.starts_item;
                margin = new.token;
                page.break_line(span, margin);
            }
            _ if follows_comment => page.text += if page.gap(span).is_empty() { "" } else { " " },
            _ => page.text += at.checked_sub(1).map_or("", |before| spacing::between(&pieces[before], piece)),
        }
        page.copy(span);
        page.blank = if piece.kind.opens() { Blank::Never } else { Blank::AsWritten };
    }
    comments.for_each(|comment| page.comment(comment, 0));
    if page.read > 0 {
        page.text += page.newline;
    }
    page.text
}
