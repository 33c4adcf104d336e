//! Which tokens begin a line: those that did, each item and clause, and the parts of a block that is more than a line.

use super::roles::{Piece, Role};
use crate::syntax::token::Kind;

/// An open bracket.
struct Group {
    open: usize,
    /// The tokens that begin its statements or its arms, after the first.
    parts: Vec<usize>,
    has_statements: bool,
    has_arms: bool,
}

pub fn line_starts(pieces: &[Piece]) -> Vec<bool> {
    let mut starts: Vec<bool> = (pieces.iter())
        .map(|it| it.token.starts_line() || it.starts_item || it.follows_clauses || it.role == Role::Clause)
        .collect();
    let mut groups: Vec<Group> = Vec::new();
    let mut last_start = 0;
    for (at, piece) in pieces.iter().enumerate() {
        if starts[at] {
            last_start = at;
        }
        if piece.kind.closes() {
            let Some(group) = groups.pop() else { continue };
            if piece.kind == Kind::CloseBrace && (last_start > group.open || group.has_statements) {
                group.parts.into_iter().chain([group.open + 1, at]).for_each(|part| starts[part] = true);
                last_start = at;
            }
            continue;
        }
        if let Some(group) = groups.last_mut() {
            let previous = pieces[at - 1].kind;
            group.has_statements |= previous == Kind::Semicolon;
            group.has_arms |= piece.kind == Kind::FatArrow;
            let is_statement = matches!(piece.role, Role::Operand | Role::Keyword) && piece.kind != Kind::Else;
            let is_part = match previous {
                Kind::Semicolon => true,
                Kind::Comma => group.has_arms,
                Kind::CloseBrace => is_statement && !matches!(piece.kind, Kind::If | Kind::In),
                _ => false,
            };
            group.parts.extend(is_part.then_some(at));
        }
        if piece.kind.opens() {
            groups.push(Group { open: at, parts: Vec::new(), has_statements: false, has_arms: false });
        }
    }
    starts
}
