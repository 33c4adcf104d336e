//! Cuts a file's tokens into items, by their keywords, braces and indentation, before any is parsed.

use super::ast::{FunctionKind, ItemKeyword};
use super::token::{Kind, Token};
use super::unsupported::Unsupported;

/// What the first tokens of an item say about it.
#[derive(Clone, Copy)]
pub struct Head {
    pub keyword: ItemKeyword,
    pub unsupported: Option<Unsupported>,
    /// The index of the first token after the attributes and `pub`.
    pub keyword_at: usize,
    /// The index at which the name belongs.
    pub name_at: usize,
}

/// The tokens of one item, never none. Text that starts no item has no head.
#[derive(Clone, Copy)]
pub struct Piece<'t> {
    pub tokens: &'t [Token],
    pub head: Option<Head>,
}

pub fn split<'t>(text: &str, tokens: &'t [Token]) -> Vec<Piece<'t>> {
    let closers = matching_braces(tokens);
    let mut pieces = Vec::new();
    let mut start = 0;
    while start < tokens.len() {
        let head = head(text, &tokens[start..]);
        let holds_items = head.is_some_and(|head| {
            head.unsupported.is_some() || matches!(head.keyword, ItemKeyword::Group | ItemKeyword::Use)
        });
        let margin = tokens[start].indent.unwrap_or(0);
        let mut end = tokens.len().min(start + head.map_or(0, |head| head.name_at));
        let mut braces_end = 0;
        while let Some(token) = tokens.get(end) {
            // Braces can pair up by accident across two broken items, so an item at the margin starts anyway.
            let outside = end > braces_end || !holds_items && token.indent.is_some_and(|indent| indent <= margin);
            if end > start && outside && interrupts(text, tokens[end - 1], &tokens[end..]) {
                break;
            }
            braces_end = braces_end.max(closers[end] as usize);
            end += 1;
        }
        pieces.push(Piece { tokens: &tokens[start..end], head });
        start = end;
    }
    pieces
}

/// For each `{` that is closed, the index of its `}`; otherwise zero.
fn matching_braces(tokens: &[Token]) -> Vec<u32> {
    let mut closers = vec![0; tokens.len()];
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.kind == Kind::OpenBrace {
            open.push(index);
        } else if token.kind == Kind::CloseBrace
            && let Some(opener) = open.pop()
        {
            closers[opener] = index as u32;
        }
    }
    closers
}

/// Whether `tokens` begin a new item, and do not go on with the one that `previous` belongs to.
fn interrupts(text: &str, previous: Token, tokens: &[Token]) -> bool {
    let after_break = tokens[0].starts_line() || matches!(previous.kind, Kind::Semicolon | Kind::CloseBrace);
    match tokens[0].kind {
        Kind::Name | Kind::Pub => after_break && head(text, tokens).is_some(),
        Kind::Const if matches!(previous.kind, Kind::Less | Kind::Comma) => after_break,
        Kind::Fn | Kind::Struct | Kind::Enum | Kind::Const => after_break || kind_at(tokens, 1).is_name(),
        _ => head(text, tokens).is_some(),
    }
}

pub fn head(text: &str, tokens: &[Token]) -> Option<Head> {
    let attributes_end = skip_attributes(tokens);
    let keyword_at = attributes_end + visibility_length(&tokens[attributes_end..]);
    let found =
        |keyword, unsupported, words| Some(Head { keyword, unsupported, keyword_at, name_at: keyword_at + words });
    let function = |kind, words| found(ItemKeyword::Function(kind), None, words);
    let rest = &tokens[keyword_at..];
    let same_line = rest.get(1).is_some_and(|next| !next.starts_line());
    let next = kind_at(rest, 1);
    let word = |at: usize| &text[rest[at].span.range()];
    let names_next = same_line && next.is_name() && next != Kind::Is && !next.is_clause_word();
    match (kind_at(rest, 0), next) {
        (Kind::Fn, _) => function(FunctionKind::Exec, 1),
        (Kind::Spec, Kind::Fn) => function(FunctionKind::Spec, 2),
        (Kind::Proof, Kind::Fn) => function(FunctionKind::Proof, 2),
        (Kind::Trusted | Kind::Unverified, Kind::Atom) => function(FunctionKind::Atom, 2),
        (Kind::Atom, _)
            if names_next || (next.is_name() || next.is_reserved()) && kind_at(rest, 2) == Kind::OpenParen =>
        {
            function(FunctionKind::Atom, 1)
        }
        (Kind::Name, _) if names_next && &text[rest[0].span.range()] == "prop" => found(ItemKeyword::Prop, None, 1),
        (Kind::Name, _) if names_next && &text[rest[0].span.range()] == "machine" => {
            found(ItemKeyword::Machine, None, 1)
        }
        (Kind::Struct, _) => found(ItemKeyword::Struct, None, 1),
        (Kind::Enum, _) => found(ItemKeyword::Enum, None, 1),
        (Kind::Const, Kind::Fn) => found(ItemKeyword::Function(FunctionKind::Exec), Some(Unsupported::ConstFn), 2),
        (Kind::Const, _) => found(ItemKeyword::Const, None, 1),
        (Kind::Import, _) if names_next || matches!(next, Kind::String | Kind::UnclosedString) => {
            found(ItemKeyword::Import, None, 1)
        }
        (Kind::Name, _) if names_next && &text[rest[0].span.range()] == "effect" => found(ItemKeyword::Effect, None, 1),
        (Kind::Name, _) if names_next && word(0) == "resource" => found(ItemKeyword::Resource, None, 1),
        (Kind::Name, Kind::Fn) if same_line && word(0) == "async" => function(FunctionKind::Exec, 2),
        (Kind::Name, Kind::Atom) if same_line && word(0) == "async" => function(FunctionKind::Atom, 2),
        (Kind::Name, Kind::Trusted | Kind::Unverified) | (Kind::Trusted | Kind::Unverified, Kind::Name)
            if kind_at(rest, 2) == Kind::Atom && (word(0) == "async" || word(1) == "async") =>
        {
            function(FunctionKind::Atom, 3)
        }
        (Kind::Name, _) if let Some(keyword) = declaration(&text[rest[0].span.range()], rest, names_next) => {
            found(keyword, None, 1)
        }
        (Kind::Name, _) if same_line => Unsupported::item(&text[rest[0].span.range()]).and_then(|construct| {
            let (keyword, words) = match (construct, next) {
                (_, Kind::Fn) => (ItemKeyword::Function(FunctionKind::Exec), 2),
                (_, Kind::Atom) => (ItemKeyword::Function(FunctionKind::Atom), 2),
                _ if names_next => (ItemKeyword::Other, 1),
                _ => return None,
            };
            found(keyword, Some(construct), words)
        }),
        _ => None,
    }
    .or_else(|| found(ItemKeyword::Other, None, 0).filter(|_| attributes_end > 0))
}

/// The item that `word`, which is also a name, begins at the start of `tokens`.
fn declaration(word: &str, tokens: &[Token], names_next: bool) -> Option<ItemKeyword> {
    match (word, kind_at(tokens, 1)) {
        ("type", _) if names_next => Some(ItemKeyword::Alias),
        ("law", next) if next.is_name() && kind_at(tokens, 2) == Kind::Colon => Some(ItemKeyword::Law),
        ("use", next) if names_next || next == Kind::OpenBrace && kind_at(tokens, 3) != Kind::Colon => {
            Some(ItemKeyword::Use)
        }
        ("mod", _) if names_next && kind_at(tokens, 2) == Kind::Semicolon => Some(ItemKeyword::Import),
        ("trait" | "impl" | "mod", _) if names_next => Some(ItemKeyword::Group),
        ("impl", Kind::Less) | ("extern", Kind::String | Kind::OpenBrace) => Some(ItemKeyword::Group),
        _ => None,
    }
}

/// The index after the leading attributes. One that lacks its `]` ends where an item begins.
fn skip_attributes(tokens: &[Token]) -> usize {
    let mut at = 0;
    while kind_at(tokens, at) == Kind::Hash && kind_at(tokens, at + 1) == Kind::OpenBracket {
        at += 2;
        while let Some(token) = tokens.get(at) {
            let next_item = matches!(token.kind, Kind::Hash | Kind::Fn | Kind::Struct | Kind::Enum | Kind::Const)
                || token.starts_line() && matches!(token.kind, Kind::Spec | Kind::Proof | Kind::Atom);
            if next_item {
                break;
            }
            at += 1;
            if token.kind == Kind::CloseBracket {
                break;
            }
        }
    }
    at
}

/// The tokens in a leading `pub` or `pub(crate)`.
pub fn visibility_length(tokens: &[Token]) -> usize {
    match [0, 1, 2, 3].map(|at| kind_at(tokens, at)) {
        [Kind::Pub, Kind::OpenParen, Kind::Name, Kind::CloseParen] => 4,
        [Kind::Pub, ..] => 1,
        _ => 0,
    }
}

fn kind_at(tokens: &[Token], index: usize) -> Kind {
    tokens.get(index).map_or(Kind::End, |token| token.kind)
}
