//! Just enough of Rust's tokens to find where items start and brackets close. Never fails.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\x0c\u{feff}]+")]
pub enum Kind {
    #[regex(r"(r#)?[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex(r"[0-9][A-Za-z0-9_]*")]
    #[regex(r"b?'([^'\\\n]|\\[^\n][A-Za-z0-9{}]*)'")]
    #[regex(r"'[A-Za-z_][A-Za-z0-9_]*")]
    Literal,
    #[regex(r"[(\[{]")]
    Open,
    #[regex(r"[)\]}]")]
    Close,
    #[token("=>")]
    Arrow,
    /// So that its end is no `Arrow`.
    #[token("==>")]
    Implies,
    // These match an opening; `lex` finds the end.
    #[token("\"")]
    String,
    #[regex(r##"[bc]?r#*""##)]
    RawString,
    #[token("//")]
    LineComment,
    #[token("/*")]
    BlockComment,
    #[token("\n")]
    Newline,
    /// A `///` line.
    Doc,
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
    /// Of its line.
    pub indent: u32,
    pub starts_line: bool,
}

impl Token {
    pub fn text(self, source: &str) -> &str {
        &source[self.start as usize..self.end as usize]
    }
}

pub fn lex(text: &str) -> Vec<Token> {
    let (mut lexer, mut tokens) = (Kind::lexer(text), Vec::new());
    let (mut line_start, mut indent) = (Some(0), 0);
    while let Some(kind) = lexer.next() {
        let (mut kind, rest) = (kind.unwrap_or(Kind::Mark), lexer.remainder());
        let more = match kind {
            Kind::String => string_end(rest),
            Kind::RawString => {
                let closing = format!("\"{}", "#".repeat(lexer.slice().matches('#').count()));
                rest.find(&closing).map(|at| at + closing.len())
            }
            Kind::LineComment => rest.find('\n'),
            Kind::BlockComment => comment_end(rest),
            _ => Some(0),
        };
        lexer.bump(more.unwrap_or(rest.len()));
        match kind {
            Kind::Newline => line_start = Some(lexer.span().end),
            Kind::LineComment if rest.starts_with('/') && !rest.starts_with("//") => kind = Kind::Doc,
            // It hides the rest of the file, so it must reach the parser.
            Kind::BlockComment if more.is_none() => kind = Kind::Mark,
            _ => {}
        }
        if !matches!(kind, Kind::Newline | Kind::LineComment | Kind::BlockComment) {
            let (span, first) = (lexer.span(), line_start.take());
            indent = first.map_or(indent, |first| (span.start - first) as u32);
            tokens.push(Token {
                kind,
                start: span.start as u32,
                end: span.end as u32,
                indent,
                starts_line: first.is_some(),
            });
        }
    }
    tokens
}

fn string_end(rest: &str) -> Option<usize> {
    let mut is_escaped = false;
    let closes = |byte: u8| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    };
    rest.bytes().position(closes).map(|at| at + 1)
}

fn comment_end(rest: &str) -> Option<usize> {
    let (mut depth, mut at) = (1, 0);
    while depth > 0 {
        (depth, at) = match rest.as_bytes().get(at..at + 2)? {
            b"*/" => (depth - 1, at + 2),
            b"/*" => (depth + 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}
