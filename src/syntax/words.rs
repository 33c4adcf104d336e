//! The words of a text by class, for colouring and linking it.

use std::ops::Range;

use super::lexer::lex;
use super::token::Kind;
use crate::diagnostic::FileId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Keyword,
    /// It is not a field's or a method's.
    Name,
    Literal,
    Comment,
}

/// In order. Marks are left out.
pub fn classed_words(text: &str) -> Vec<(Range<usize>, Word)> {
    let lexed = lex(FileId::default(), text);
    let tokens = lexed.tokens.iter().enumerate().filter_map(|(at, token)| {
        let word = match token.kind {
            Kind::Integer | Kind::Character | Kind::String | Kind::True | Kind::False => Word::Literal,
            _ if at > 0 && lexed.tokens[at - 1].kind == Kind::Dot => return None,
            Kind::Name => Word::Name,
            kind if kind.is_name() || kind.is_reserved() => Word::Keyword,
            _ => return None,
        };
        Some((token.span.range(), word))
    });
    let mut all: Vec<_> = tokens.chain(lexed.comments.iter().map(|comment| (comment.range(), Word::Comment))).collect();
    all.sort_by_key(|(range, _)| range.start);
    all
}
