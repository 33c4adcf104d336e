//! The space between two tokens on one line.

use super::roles::{Piece, Role};
use crate::diagnostic::FileId;
use crate::syntax::lexer::lex;
use crate::syntax::token::Kind;

pub fn between(left: &Piece, right: &Piece) -> &'static str {
    if left.kind == Kind::Fx && left.role == Role::Clause {
        // As wide as `req `.
        "  "
    } else if are_apart(left, right) || !left.token.touches(right.token) && would_merge(left, right) {
        " "
    } else {
        ""
    }
}

fn are_apart(left: &Piece, right: &Piece) -> bool {
    let is_range = |piece: &Piece| matches!(piece.kind, Kind::DotDot | Kind::DotDotEq);
    match (left.role, right.role) {
        (_, Role::Separator | Role::Rest) => false,
        _ if left.kind == Kind::OpenBrace => right.kind != Kind::CloseBrace,
        _ if right.kind == Kind::CloseBrace => true,
        (Role::Open | Role::Prefix, _) | (_, Role::Close) => false,
        (Role::Link, Role::Infix | Role::Keyword) => is_range(left),
        (Role::Link, _) => right.kind == Kind::OpenBrace,
        (_, Role::Link) | (Role::Operand, Role::Operand) if right.role == Role::Link || right.kind == Kind::Dot => {
            !left.ends_operand()
        }
        (_, Role::Open) if right.kind == Kind::Less => !left.ends_operand() && left.kind != Kind::For,
        (_, Role::Open) if matches!(right.kind, Kind::OpenParen | Kind::OpenBracket) => match left.kind {
            Kind::CloseBrace => !left.token.touches(right.token),
            Kind::Pub | Kind::Fn => false,
            _ => !left.ends_operand() && left.text != "contract",
        },
        _ => true,
    }
}

/// As `&` and `&` would.
fn would_merge(left: &Piece, right: &Piece) -> bool {
    let joined = [left.text, right.text].concat();
    lex(FileId::default(), &joined).tokens.first().is_none_or(|first| first.span.range().len() != left.text.len())
}
