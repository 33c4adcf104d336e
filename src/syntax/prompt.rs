//! Tells a prompt what the text typed so far is, and whether to wait for more of it.

use super::ast::{Body, FunctionKind, Item, ItemKeyword, ItemKind};
use super::grammar::{self, Failure};
use super::lexer::lex;
use super::parse::MAX_FILE_BYTES;
use super::split::{Piece, head, split};
use super::token::{Kind, Token, open_bracket};
use crate::diagnostic::FileId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub kind: EntryKind,
    /// Of the last item, if there are several.
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// Only space and plain comments.
    Empty,
    Expression,
    Items,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Submitting it now would be an error that more text can mend.
    Unfinished,
    /// More may belong to it, as an `inv` does to a struct.
    MayGoOn,
    /// No more belongs to it. It may still have errors.
    Complete,
}

pub fn classify(text: &str) -> Entry {
    let entry = |kind, progress| Entry { kind, progress };
    if text.len() > MAX_FILE_BYTES {
        return entry(EntryKind::Items, Progress::Complete);
    }
    let lexed = lex(FileId::default(), text);
    let tokens = &lexed.tokens[..];
    let awaits_item = lexed.docs.last().is_some_and(|doc| tokens.last().is_none_or(|last| last.span.end <= doc.start));
    let pieces = split(text, tokens);
    match pieces.last() {
        None if awaits_item => entry(EntryKind::Items, Progress::Unfinished),
        None => entry(EntryKind::Empty, Progress::Complete),
        Some(Piece { head: None, .. }) => entry(EntryKind::Expression, expression_progress(text, tokens)),
        Some(_) if awaits_item => entry(EntryKind::Items, Progress::Unfinished),
        Some(last) => entry(EntryKind::Items, item_progress(text, last)),
    }
}

/// Whether a line begins an item: with its keyword, an attribute or a doc comment.
/// It sees only the line: a field's doc comment counts too, and so does the `fn` under an attribute.
pub fn starts_item(line: &str) -> bool {
    let lexed = lex(FileId::default(), line);
    head(line, &lexed.tokens).is_some() || lexed.tokens.is_empty() && !lexed.docs.is_empty()
}

/// Whether `items` are whole, and `line` starts with a token that cannot belong to the last of them.
pub fn follows_item(items: &str, line: &str) -> bool {
    let text = [items, line].concat();
    let lexed = lex(FileId::default(), &text);
    let Some(Piece { tokens, head: Some(head) }) = split(&text, &lexed.tokens).pop() else { return false };
    let first = tokens.partition_point(|token| (token.span.start as usize) < items.len());
    let failure = |tokens| grammar::item(&text, tokens, head.keyword).failure;
    first > 0
        && first < tokens.len()
        && failure(&tokens[..first]).is_none()
        && matches!(failure(tokens), Some(Failure::Unexpected { at, .. }) if at == first)
}

/// Whether a bracket or a block comment is still open at the end of the text.
pub fn inside_brackets(text: &str) -> bool {
    text.len() <= MAX_FILE_BYTES && is_open(&lex(FileId::default(), text).tokens)
}

fn expression_progress(text: &str, tokens: &[Token]) -> Progress {
    let ran_out = ran_out(&grammar::expression(text, tokens).failure, tokens);
    if ran_out || is_open(tokens) { Progress::Unfinished } else { Progress::Complete }
}

fn item_progress(text: &str, piece: &Piece) -> Progress {
    let tokens = piece.tokens;
    let keyword = piece.head.map_or(ItemKeyword::Other, |head| head.keyword);
    let outcome = grammar::item(text, tokens, keyword);
    if is_open(tokens) || ran_out(&outcome.failure, tokens) {
        return Progress::Unfinished;
    }
    let last = tokens[tokens.len() - 1].kind;
    let parsed = outcome.value.filter(|_| outcome.failure.is_none());
    let complete = match (keyword, parsed) {
        (ItemKeyword::Function(FunctionKind::Atom), Some(Item { kind: ItemKind::Function(atom), attributes, .. }))
            if atom.body == Body::Absent && atom.trusted.is_none() && attributes.is_empty() =>
        {
            return Progress::Unfinished;
        }
        (ItemKeyword::Function(FunctionKind::Atom), _) => {
            last == Kind::Semicolon
                && tokens.windows(2).any(|pair| [pair[0].kind, pair[1].kind] == [Kind::Body, Kind::Colon])
        }
        (ItemKeyword::Struct, _) => last == Kind::Semicolon,
        (_, Some(Item { kind: ItemKind::Effect(effect), .. })) => last == Kind::Semicolon && effect.states.is_empty(),
        (_, Some(_)) => true,
        (ItemKeyword::Function(_), None) => ends_with_body(tokens),
        (_, None) => matches!(last, Kind::Semicolon | Kind::CloseBrace),
    };
    if complete { Progress::Complete } else { Progress::MayGoOn }
}

fn ran_out(failure: &Option<Failure>, tokens: &[Token]) -> bool {
    matches!(failure, Some(Failure::Unexpected { at, .. }) if *at == tokens.len())
}

fn is_open(tokens: &[Token]) -> bool {
    open_bracket(tokens).is_some() || tokens.last().is_some_and(|last| last.kind == Kind::UnclosedComment)
}

/// Whether a `fn` that does not parse ends with its body, and not with the braces of a `match` or an `if` in a clause.
fn ends_with_body(tokens: &[Token]) -> bool {
    let (mut depth, mut branching, mut in_body) = (0usize, false, false);
    for token in tokens {
        match token.kind {
            Kind::Match | Kind::If | Kind::Else if depth == 0 => branching = true,
            Kind::OpenBrace => {
                if depth == 0 {
                    in_body = !std::mem::take(&mut branching);
                }
                depth += 1;
            }
            Kind::CloseBrace => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    in_body && tokens.last().is_some_and(|last| last.kind == Kind::CloseBrace)
}
