//! Cuts a file's tokens into items. Where its brackets do not match, indentation says where an item ends.

use super::lexer::{Kind, Token};

/// Blocks inside blocks are read as one item beyond this.
const MAX_BLOCKS: usize = 64;

#[rustfmt::skip]
const ITEM_WORDS: [&str; 25] = [
    "pub", "fn", "spec", "proof", "open", "closed", "exec", "broadcast", "uninterp", "axiom", "const", "static", "struct",
    "enum", "impl", "trait", "mod", "use", "type", "global", "unsafe", "extern", "tracked", "ghost", "assume_specification",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Verus,
    Module,
    Impl,
    Trait,
}

pub struct Piece<'t> {
    pub tokens: &'t [Token],
    /// Of an item that holds others: its kind, the position of its `{`, and those items.
    pub block: Option<(Holder, usize, Vec<Piece<'t>>)>,
    pub is_closed: bool,
}

pub fn outline<'t>(text: &str, tokens: &'t [Token]) -> Vec<Piece<'t>> {
    let mut open = Vec::new();
    let is_matched = |token: &Token| match (token.kind, token.text(text)) {
        (Kind::Open, bracket) => (open.push(bracket), true).1,
        (Kind::Close, bracket) => ["()", "[]", "{}"].contains(&&*[open.pop().unwrap_or_default(), bracket].concat()),
        _ => true,
    };
    let is_balanced = tokens.iter().all(is_matched) && open.is_empty();
    Cutter { text, tokens, next: 0, is_balanced, blocks: Vec::new() }.pieces()
}

struct Cutter<'a, 't> {
    text: &'a str,
    tokens: &'t [Token],
    next: usize,
    is_balanced: bool,
    /// The blocks around here, each with its indentation.
    blocks: Vec<(Holder, u32)>,
}

impl<'t> Cutter<'_, 't> {
    fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| token.text(self.text))
    }

    fn pieces(&mut self) -> Vec<Piece<'t>> {
        let mut pieces = Vec::new();
        while self.next < self.tokens.len() && !self.ends_block() {
            pieces.push(self.piece());
        }
        pieces
    }

    /// Whether the next token, which is outside all items, is the end of the innermost block.
    fn ends_block(&self) -> bool {
        let Some(&(holder, indent)) = self.blocks.last() else { return false };
        let own = self.tokens[self.next].indent;
        match self.word(self.next) {
            "}" | ")" | "]" if self.is_balanced => true,
            // What stands in `verus!` is not indented, so only what follows tells.
            "}" if holder == Holder::Verus => {
                own <= indent
                    && self.tokens[self.next + 1..]
                        .iter()
                        .take_while(|it| it.text(self.text) != "verus")
                        .all(|it| !self.is_verus(*it))
            }
            "}" => own <= indent,
            _ => false,
        }
    }

    fn is_verus(&self, token: Token) -> bool {
        matches!(token.text(self.text), "spec" | "proof" | "requires" | "ensures" | "invariant")
    }

    fn starts_item(&self, at: usize) -> bool {
        let is_macro = self.tokens[at].kind == Kind::Word
            && self.word(at + 1) == "!"
            && self.word(at + 2) != "="
            && self.word(at) != "is";
        self.tokens[at].kind == Kind::Doc || self.word(at) == "#" || ITEM_WORDS.contains(&self.word(at)) || is_macro
    }

    /// Whether a line that starts here is surely no part of a body.
    fn starts_function(&self, at: usize) -> bool {
        let words = (at..at + 8).map(|at| self.word(at)).take_while(|word| ITEM_WORDS.contains(word));
        self.tokens[at].starts_line
            && words.into_iter().any(|word| matches!(word, "fn" | "struct" | "enum" | "impl" | "trait"))
    }

    fn piece(&mut self) -> Piece<'t> {
        let (start, mut depth) = (self.next, 0usize);
        let (indent, is_inner_attribute) =
            (self.tokens[start].indent, self.word(start) == "#" && self.word(start + 1) == "!");
        let (mut holder, mut is_plain, mut has_begun) = (None, false, false);
        while let Some(&token) = self.tokens.get(self.next) {
            let (at, is_first) = (self.next, self.next == start);
            let follows_end = !is_first && depth == 0 && matches!(self.word(at - 1), "}" | ";");
            let is_cut = !self.is_balanced && has_begun && token.indent <= indent && self.starts_function(at);
            let is_outer = !self.is_balanced && token.starts_line && token.indent < indent;
            if follows_end && self.starts_item(at)
                || is_cut
                || !is_first && (depth == 0 || is_outer) && token.kind == Kind::Close && self.ends_block()
            {
                break;
            }
            self.next += 1;
            has_begun |= depth == 0 && token.kind == Kind::Word;
            match (token.kind, token.text(self.text)) {
                (Kind::Open, bracket)
                    if depth == 0
                        && !is_plain
                        && self.blocks.len() < MAX_BLOCKS
                        && let Some(holder) = holder
                        && (bracket == "{" || holder == Holder::Verus) =>
                {
                    return self.block(holder, start);
                }
                (Kind::Open, _) => depth += 1,
                (Kind::Close, "}") if !self.is_balanced && token.starts_line && token.indent <= indent => depth = 0,
                (Kind::Close, _) => depth = depth.saturating_sub(1),
                (Kind::Word, word) if depth == 0 && holder.is_none() => match word {
                    "verus" if self.word(at + 1) == "!" => holder = Some(Holder::Verus),
                    "mod" => holder = Some(Holder::Module),
                    "impl" => holder = Some(Holder::Impl),
                    "trait" => holder = Some(Holder::Trait),
                    "fn" | "struct" | "enum" | "type" | "static" | "use" | "assume_specification" => is_plain = true,
                    _ => {}
                },
                _ => {}
            }
            if depth == 0 && (is_inner_attribute && token.kind == Kind::Close || self.word(at) == ";") {
                break;
            }
        }
        Piece { tokens: &self.tokens[start..self.next], block: None, is_closed: true }
    }

    fn block(&mut self, holder: Holder, start: usize) -> Piece<'t> {
        let open = self.next - 1 - start;
        self.blocks.push((holder, self.tokens[start].indent));
        let members = self.pieces();
        self.blocks.pop();
        let is_closed = self.next < self.tokens.len();
        self.next += usize::from(is_closed);
        self.next += usize::from(holder == Holder::Verus && self.word(self.next) == ";");
        Piece { tokens: &self.tokens[start..self.next], block: Some((holder, open, members)), is_closed }
    }
}

impl Piece<'_> {
    /// More than a parser's recursion can go down on these tokens. It has no limit of its own.
    pub fn depth(tokens: &[Token], text: &str) -> usize {
        // For each open bracket: the tokens since the last separator, and the `<` and `|`, which a comma does not close.
        let (mut levels, mut around, mut deepest) = (vec![[0, 0]], 0, 0);
        for (at, token) in tokens.iter().enumerate() {
            let follows_block = at > 0 && tokens[at - 1].text(text) == "}";
            let is_outermost = levels.len() == 1;
            let level = levels.last_mut().expect("the outermost stays");
            match (token.kind, token.text(text)) {
                (Kind::Open, _) => {
                    level[0] += 1;
                    around += level[0] + level[1];
                    levels.push([0, 0]);
                }
                (Kind::Close, _) if !is_outermost => {
                    levels.pop();
                    around -= levels.last().map_or(0, |outer| outer[0] + outer[1]);
                }
                (Kind::Arrow, _) | (_, ";") => *level = [0, 0],
                (_, "if" | "while" | "for" | "loop" | "match" | "let" | "proof" | "assert") if follows_block => {
                    *level = [1, 0]
                }
                (_, ",") => level[0] = 0,
                (_, "<" | "|") => level[1] += 1,
                (Kind::Doc | Kind::Literal, _) => {}
                _ => level[0] += 1,
            }
            deepest = deepest.max(around + levels.last().map_or(0, |own| own[0] + own[1]));
        }
        deepest
    }
}
