//! How far each line is indented: by its brackets, and by whether it begins a statement, begins a clause, or goes on.

use super::roles::{Piece, Role};
use crate::syntax::token::Kind;

/// Where a line begins, and the comments above it.
#[derive(Clone, Copy)]
pub struct Margin {
    pub token: usize,
    pub comments: usize,
}

/// The inside of a bracket, or the file. All but `in_item` are columns.
#[derive(Default)]
struct Frame {
    /// Of the closing bracket.
    closer: usize,
    /// Of its statements.
    base: usize,
    /// Of the part of a statement that the next line would go on with.
    hang: usize,
    /// Of lines that go on with it.
    continuation: usize,
    /// Of the lines on which the `if`s, `match`es, loops and items began whose braces are still to come.
    heads: Vec<usize>,
    /// A line that begins no item belongs to the item above.
    in_item: bool,
}

impl Frame {
    fn hang_from(&mut self, column: usize, step: usize) -> usize {
        (self.hang, self.continuation) = (column, column + step);
        column
    }

    /// The column of a line that begins with `piece`.
    fn place(&mut self, previous: Option<&Piece>, piece: &Piece, step: usize) -> usize {
        let Some(previous) = previous.filter(|_| !piece.starts_item) else { return self.hang_from(self.base, step) };
        let is_unfinished = !previous.ends_operand()
            && !matches!(previous.kind, Kind::Semicolon | Kind::Comma)
            && !previous.kind.opens();
        let introduces =
            matches!(previous.kind, Kind::Eq | Kind::FatArrow | Kind::Colon) && previous.role != Role::Rest;
        match piece.role {
            Role::Clause => {
                let column = self.heads.last().unwrap_or(&self.base) + step;
                self.hang_from(column, step)
            }
            _ if piece.kind == Kind::OpenBrace && (previous.ends_operand() || piece.follows_clauses) => {
                self.heads.last().copied().unwrap_or(self.base)
            }
            _ if piece.kind == Kind::OpenBrace && is_unfinished => self.hang,
            _ if piece.kind == Kind::Semicolon => self.base,
            _ if introduces => self.hang_from(self.continuation, step),
            Role::Infix if piece.kind == Kind::Pipe && !self.in_item && self.hang == self.base => self.base,
            Role::Infix => self.continuation,
            Role::Link if previous.ends_operand() => self.continuation,
            _ if is_unfinished => self.continuation,
            _ if self.in_item && previous.kind == Kind::Comma => self.continuation,
            _ if self.in_item => self.hang_from(self.base + step, step),
            _ => self.hang_from(self.base, step),
        }
    }
}

/// One for each token that `starts` a line.
pub fn margins(pieces: &[Piece], starts: &[bool], step: usize) -> Vec<Option<Margin>> {
    let (mut frame, mut outer) = (Frame::default(), Vec::new());
    let mut margins = Vec::with_capacity(pieces.len());
    // The column that a bracket opened here would close at.
    let mut anchor = 0;
    for (at, piece) in pieces.iter().enumerate() {
        let previous = at.checked_sub(1).map(|before| &pieces[before]);
        let mut comments = None;
        if piece.kind.closes() {
            (anchor, comments) = (frame.closer, Some(frame.base));
            frame = outer.pop().unwrap_or_default();
        } else if starts[at] && piece.kind != Kind::Else {
            anchor = frame.place(previous, piece, step);
        }
        margins.push(starts[at].then_some(Margin { token: anchor, comments: comments.unwrap_or(anchor) }));
        if piece.starts_item {
            (frame.in_item, frame.heads) = (true, vec![anchor]);
        }
        match piece.kind {
            // What follows a short keyword lines up under its first operand.
            Kind::Req | Kind::Ens | Kind::Inv | Kind::Dec | Kind::Fx if piece.role == Role::Clause => {
                anchor += "req ".len();
                frame.hang_from(anchor, 0);
            }
            Kind::For if frame.in_item && frame.heads.len() == 1 && !starts[at] && frame.hang == frame.base => {}
            Kind::If | Kind::Match | Kind::While | Kind::For | Kind::Loop => frame.heads.push(anchor),
            Kind::Else if pieces.get(at + 1).is_some_and(|next| next.kind != Kind::If) => frame.heads.push(anchor),
            Kind::Semicolon | Kind::FatArrow if !frame.in_item => frame.heads.clear(),
            kind if kind.opens() => {
                let is_body = kind == Kind::OpenBrace
                    && !piece.opens_fields
                    && previous.is_some_and(|it| it.ends_operand() || it.role == Role::Keyword);
                // An atom's clauses end in a `body:`, so its braces are never the item's own.
                let is_inner = frame.heads.len() > usize::from(frame.in_item);
                let is_items = piece.follows_clauses || frame.hang == frame.base;
                let head = frame.heads.pop_if(|_| (is_body || piece.follows_clauses) && (is_inner || is_items));
                let closer = head.unwrap_or(anchor);
                let mut inner = Frame { closer, base: closer + step, ..Frame::default() };
                inner.hang_from(inner.base, step);
                outer.push(std::mem::replace(&mut frame, inner));
            }
            _ => {}
        }
    }
    margins
}
