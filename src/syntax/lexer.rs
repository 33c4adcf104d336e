//! Text to tokens. Never fails: what is not a token of the language becomes one that the grammar refuses.
//! A string or comment that is never closed stops short of the next item.

use logos::Logos;

use super::token::{Kind, Token};
use crate::diagnostic::{FileId, Span};

pub struct Lexed {
    pub tokens: Vec<Token>,
    /// The `///` comments, which the grammar does not see.
    pub docs: Vec<Span>,
    /// Every comment, those too.
    pub comments: Vec<Span>,
}

pub fn lex(file: FileId, text: &str) -> Lexed {
    let mut lexed = Lexed { tokens: Vec::with_capacity(text.len() / 4), docs: Vec::new(), comments: Vec::new() };
    let mut lexer = Kind::lexer(text);
    if text.starts_with('\u{feff}') {
        lexer.bump('\u{feff}'.len_utf8());
    }
    let mut line_start = Some(lexer.span().end);
    let mut ends = Ends::default();
    while let Some(kind) = lexer.next() {
        let rest = lexer.remainder();
        let (kind, more) = match kind.unwrap_or(Kind::Unknown) {
            Kind::String => ends.string(rest),
            Kind::BlockComment => ends.block_comment(rest),
            Kind::LineComment => (Kind::LineComment, first_line(rest).len()),
            kind => (kind, 0),
        };
        lexer.bump(more);
        let range = lexer.span();
        let span = Span { file, start: range.start as u32, end: range.end as u32 };
        lexed.comments.extend(matches!(kind, Kind::LineComment | Kind::BlockComment).then_some(span));
        match kind {
            Kind::Newline => line_start = Some(range.end),
            Kind::LineComment if rest.starts_with('/') && !rest.starts_with("//") => lexed.docs.push(span),
            Kind::LineComment | Kind::BlockComment => {}
            _ => {
                let indent = line_start.take().map(|start| u8::try_from(range.start - start).unwrap_or(u8::MAX));
                lexed.tokens.push(Token { kind, indent, span });
            }
        }
    }
    lexed
}

/// The tokens' text, so that two pieces of code can be compared without their comments and layout.
pub fn words(text: &str) -> Vec<&str> {
    lex(FileId::default(), text).tokens.iter().map(|token| &text[token.span.range()]).collect()
}

pub fn comments(text: &str) -> Vec<&str> {
    lex(FileId::default(), text).comments.iter().map(|span| &text[span.range()]).collect()
}

/// Finds where strings and comments end. It remembers failed searches, which keeps lexing linear.
#[derive(Default)]
struct Ends {
    /// How much text was left where the last search for a quote gave up.
    no_quote_until: Option<usize>,
    comment_left_open: bool,
}

impl Ends {
    fn string(&mut self, rest: &str) -> (Kind, usize) {
        let searched = self.no_quote_until.is_some_and(|left| rest.len() > left);
        let mut escaped = false;
        let mut stop = rest.len();
        for (at, byte) in rest.bytes().enumerate() {
            if byte == b'"' && !escaped {
                return (Kind::String, at + 1);
            }
            if byte == b'\n' && (searched || looks_like_item(&rest[at + 1..])) {
                stop = at;
                break;
            }
            escaped = byte == b'\\' && !escaped;
        }
        if !searched {
            self.no_quote_until = Some(rest.len() - stop);
        }
        (Kind::UnclosedString, first_line(rest).len())
    }

    fn block_comment(&mut self, rest: &str) -> (Kind, usize) {
        let (mut depth, mut at) = (1, 0);
        while at < rest.len() {
            match &rest.as_bytes()[at..] {
                [b'*', b'/', ..] if depth == 1 => return (Kind::BlockComment, at + 2),
                [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
                [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
                [b'\n', ..] if self.comment_left_open && looks_like_item(&rest[at + 1..]) => break,
                _ => at += 1,
            }
        }
        self.comment_left_open = true;
        let next_item = rest.match_indices('\n').map(|(at, _)| at).find(|at| looks_like_item(&rest[at + 1..]));
        (Kind::UnclosedComment, next_item.unwrap_or(rest.len()))
    }
}

/// A lone carriage return ends it too, so that a comment cannot hide what an editor shows as the next line.
fn first_line(text: &str) -> &str {
    text.split(['\r', '\n']).next().unwrap_or_default()
}

/// A guess from raw text, for when its tokens cannot be trusted.
fn looks_like_item(line: &str) -> bool {
    const OPENINGS: [&str; 12] = [
        "fn ",
        "spec fn ",
        "proof fn ",
        "atom ",
        "trusted atom ",
        "unverified atom ",
        "struct ",
        "enum ",
        "const ",
        "import \"",
        "pub ",
        "#[",
    ];
    let line = line.trim_start_matches([' ', '\t']);
    OPENINGS.iter().any(|opening| line.starts_with(opening))
}
