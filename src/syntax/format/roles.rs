//! What each token does where it stands: `-` may be a prefix or an infix, `<` a comparison or a bracket,
//! and `req` a name or the start of a clause.

use crate::syntax::ast::{File, ItemKind};
use crate::syntax::split::head;
use crate::syntax::token::{Kind, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A name or a literal.
    Operand,
    /// A word that an operand follows, such as `let` or `assert`.
    Keyword,
    /// Begins a clause of a function or of a loop.
    Clause,
    Prefix,
    Infix,
    /// The rest of an operator that is several tokens, as the `=` of `>=`.
    Rest,
    /// Joins operands without spaces: `.`, `::`, `..`.
    Link,
    /// `,`, `;` and `:`.
    Separator,
    /// Also the `<` of type arguments and a closure's first `|`.
    Open,
    Close,
}

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub token: Token,
    pub kind: Kind,
    pub text: &'a str,
    pub role: Role,
    /// It is the first token of an item, or the first after an item's attributes.
    pub starts_item: bool,
    /// It is the brace of a body that has clauses before it.
    pub follows_clauses: bool,
    /// It is the brace of a struct literal that stands before a body.
    pub opens_fields: bool,
}

impl Piece<'_> {
    pub fn ends_operand(&self) -> bool {
        match self.role {
            Role::Close => self.kind != Kind::Pipe,
            role => role == Role::Operand,
        }
    }
}

/// Words that are names elsewhere, and stand between two operands.
const INFIX_WORDS: [&str; 5] = ["as", "is", "by", "where", "with"];
/// Words that are names elsewhere, and stand before an operand.
const LEADING_WORDS: [&str; 3] = ["assert", "assume", "await"];
/// An atom's clauses that have no colon after their first word.
const BARE_CLAUSES: [&str; 2] = ["consume", "contract"];
/// A `fn`'s clauses whose first word is a plain name.
const OTHER_CLAUSES: [&str; 4] = ["consume", "resources", "effect_pre", "effect_post"];
/// No list of type arguments has more tokens.
const LONGEST_TYPE: usize = 256;

/// What has been read since an open bracket.
#[derive(Clone, Copy, Default)]
struct Level {
    header: Option<Header>,
    has_clauses: bool,
    /// The `if`s and `match`es in a header whose braces are still to come.
    inner_blocks: usize,
    in_closure_head: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Header {
    Function,
    Atom,
    Loop,
}

pub fn pieces<'a>(text: &'a str, tokens: &[Token], tree: &File) -> Vec<Piece<'a>> {
    let mut pieces: Vec<Piece> = (tokens.iter())
        .map(|&token| {
            let (kind, text) = (token.kind, &text[token.span.range()]);
            Piece {
                token,
                kind,
                text,
                role: Role::Operand,
                starts_item: false,
                follows_clauses: false,
                opens_fields: false,
            }
        })
        .collect();
    for (_, item) in tree.module_items() {
        let [first, end] =
            [item.span.start, item.span.end].map(|at| tokens.partition_point(|token| token.span.start < at));
        pieces[first].starts_item = true;
        // The braces of a `use` are laid out as a list's brackets are.
        for piece in pieces[first..end].iter_mut().filter(|_| matches!(item.kind, ItemKind::Use(_))) {
            piece.kind = match piece.kind {
                Kind::OpenBrace => Kind::OpenParen,
                Kind::CloseBrace => Kind::CloseParen,
                Kind::Star => Kind::Name,
                kind => kind,
            };
        }
    }
    let (mut level, mut outer) = (Level::default(), Vec::new());
    // Type arguments run to this index, and an item's attributes and modifiers to that one.
    let (mut type_end, mut head_end) = (0, 0);
    for at in 0..pieces.len() {
        let previous = at.checked_sub(1).map(|before| pieces[before]);
        let follows_operand = previous.is_some_and(|previous| previous.ends_operand());
        let is_free =
            follows_operand || previous.is_some_and(|it| matches!(it.kind, Kind::Semicolon | Kind::OpenBrace));
        let is_broadcast = pieces[at].text == "use" && previous.is_some_and(|it| it.text == "broadcast");
        if at >= head_end && !is_broadcast && (pieces[at].starts_item || is_free && !outer.is_empty()) {
            let found = head(text, &tokens[at..]);
            if let Some(head) = found {
                pieces[at].starts_item = true;
                pieces[at + head.keyword_at].starts_item |=
                    head.keyword_at > 0 && tokens[at + head.keyword_at].starts_line();
                head_end = at + head.name_at + 1;
            }
            if pieces[at].starts_item {
                level = Level::default();
            }
        }
        if pieces[at].kind == Kind::Less && at >= type_end {
            type_end = type_arguments_end(&pieces, at).unwrap_or(0);
        }
        let is_free = is_free && !calls_macro(&pieces[at - 1..]);
        let role = if is_free && at >= type_end.max(head_end) && begins_clause(&pieces[at..], level.header) {
            Role::Clause
        } else {
            role(&pieces, at, at < type_end, level.in_closure_head)
        };
        let follows_else = previous.is_some_and(|previous| previous.kind == Kind::Else);
        let opens_fields = pieces[at].kind == Kind::OpenBrace && !follows_else && opens_fields(&pieces[at + 1..]);
        let piece = &mut pieces[at];
        (piece.role, piece.opens_fields) = (role, opens_fields && level.header.is_some());
        match piece.kind {
            Kind::Body if role == Role::Clause => level = Level::default(),
            _ if role == Role::Clause => level.has_clauses = true,
            Kind::Fn if at < head_end => level.header = Some(Header::Function),
            Kind::Atom if at < head_end => level.header = Some(Header::Atom),
            Kind::While | Kind::Loop | Kind::For if level.header.is_none() => level.header = Some(Header::Loop),
            Kind::If | Kind::Else | Kind::Match if level.header.is_some() => {
                level.inner_blocks += usize::from(previous.is_none_or(|previous| previous.kind != Kind::Else));
            }
            Kind::Pipe => level.in_closure_head = role == Role::Open,
            Kind::OpenBrace if piece.opens_fields => {}
            Kind::OpenBrace if level.inner_blocks > 0 => level.inner_blocks -= 1,
            Kind::OpenBrace if is_free && level.header != Some(Header::Atom) => {
                piece.follows_clauses = level.has_clauses;
                level = Level::default();
            }
            _ => {}
        }
        if piece.kind.opens() {
            outer.push(std::mem::take(&mut level));
        } else if piece.kind.closes() {
            level = outer.pop().unwrap_or_default();
        }
    }
    pieces
}

/// The grammar's rule: no block could begin like this.
fn opens_fields(inside: &[Piece]) -> bool {
    match [0, 1, 2].map(|at| inside.get(at).map_or(Kind::End, |piece| piece.kind)) {
        [field, Kind::Colon | Kind::Comma, _] => field.is_name() && inside[0].text != "task_group",
        [field, Kind::CloseBrace, word] => field.is_name() && word.is_contract_word(),
        _ => false,
    }
}

fn begins_clause(rest: &[Piece], header: Option<Header>) -> bool {
    let (word, next) = (&rest[0], rest.get(1).map(|next| next.kind));
    match header {
        Some(Header::Function) => {
            word.kind.is_clause_word() || word.kind == Kind::Bang || OTHER_CLAUSES.contains(&word.text)
        }
        Some(Header::Atom) => word.kind.is_name() && next == Some(Kind::Colon) || BARE_CLAUSES.contains(&word.text),
        Some(Header::Loop) => word.kind.is_invariant_word() || word.kind.is_measure_word(),
        None => false,
    }
}

fn role(pieces: &[Piece], at: usize, in_type: bool, in_closure_head: bool) -> Role {
    let piece = &pieces[at];
    let (previous, next) = (at.checked_sub(1).map(|before| &pieces[before]), pieces.get(at + 1));
    let follows_operand = previous.is_some_and(Piece::ends_operand);
    let touches_next = next.is_some_and(|next| piece.token.touches(next.token));
    let continues = |kind| {
        previous.is_some_and(|it| {
            it.kind == kind && matches!(it.role, Role::Infix | Role::Rest) && it.token.touches(piece.token)
        })
    };
    match piece.kind {
        kind if kind.opens() => Role::Open,
        kind if kind.closes() => Role::Close,
        Kind::Less if in_type => Role::Open,
        Kind::Greater if in_type => Role::Close,
        Kind::Pipe if in_closure_head => Role::Close,
        Kind::Pipe if (!follows_operand || pieces[at - 1].text == "move") && opens_closure(&pieces[at + 1..]) => {
            Role::Open
        }
        Kind::Greater | Kind::Eq if continues(Kind::Greater) => Role::Rest,
        Kind::Star if continues(Kind::Star) => Role::Rest,
        Kind::Plus | Kind::Minus
            if touches_next && previous.is_some_and(|it| is_mantissa(it) && it.token.touches(piece.token)) =>
        {
            Role::Link
        }
        // After a block, only the spacing tells a new statement from an operator.
        Kind::Minus | Kind::Star | Kind::Ampersand
            if !follows_operand
                || touches_next
                    && previous.is_some_and(|it| it.kind == Kind::CloseBrace && !it.token.touches(piece.token))
                    && next.is_some_and(|next| next.kind != Kind::Star) =>
        {
            Role::Prefix
        }
        Kind::Bang if at > 0 && calls_macro(&pieces[at - 1..]) => Role::Link,
        Kind::Bang | Kind::Hash => Role::Prefix,
        _ if piece.text == "&&" && !follows_operand => Role::Prefix,
        Kind::Question => Role::Close,
        Kind::Break if next.is_some_and(|next| !next.token.starts_line() && can_begin_operand(next)) => Role::Keyword,
        _ if calls_macro(&pieces[at..]) => Role::Operand,
        // A float may end in its point.
        Kind::Dot
            if previous.is_some_and(|it| it.kind == Kind::Integer)
                && next.is_none_or(|next| !next.kind.is_name() && next.kind != Kind::Integer) =>
        {
            Role::Operand
        }
        Kind::Dot | Kind::PathSeparator | Kind::DotDot | Kind::DotDotEq => Role::Link,
        Kind::Colon if previous.is_some_and(|it| it.text == "task_group") => Role::Link,
        Kind::Comma | Kind::Semicolon | Kind::Colon => Role::Separator,
        Kind::Label if previous.is_some_and(|it| it.kind == Kind::Ampersand) => Role::Keyword,
        Kind::True | Kind::False | Kind::Underscore | Kind::Break | Kind::Continue => Role::Operand,
        _ if follows_operand && INFIX_WORDS.contains(&piece.text) && next.is_some_and(can_begin_operand) => Role::Infix,
        kind if kind.is_reserved() => Role::Keyword,
        kind if kind.is_name() => {
            let is_field = previous.is_some_and(|it| it.role == Role::Link);
            let leads = LEADING_WORDS.contains(&piece.text)
                || follows_operand && (kind.is_invariant_word() || matches!(kind, Kind::Req | Kind::Requires));
            if leads && !is_field && next.is_some_and(can_begin_operand) { Role::Keyword } else { Role::Operand }
        }
        kind if kind.text().is_some() => Role::Infix,
        _ => Role::Operand,
    }
}

fn calls_macro(rest: &[Piece]) -> bool {
    matches!(rest, [name, bang, open, ..] if name.kind.is_name() && bang.kind == Kind::Bang && name.token.touches(bang.token) && open.kind.opens())
}

fn can_begin_operand(piece: &Piece) -> bool {
    let is_mark = piece.kind.text().is_some_and(|text| !text.starts_with(char::is_alphabetic));
    !is_mark || piece.kind.opens() || matches!(piece.kind, Kind::Minus | Kind::Star | Kind::Ampersand | Kind::Bang)
}

/// The `1e` of `1e-3`.
fn is_mantissa(piece: &Piece) -> bool {
    let digits = piece.text.strip_suffix(['e', 'E']).filter(|_| piece.kind == Kind::Integer);
    digits.is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_'))
}

/// A `|` may also stand before a match arm's first pattern.
fn opens_closure(rest: &[Piece]) -> bool {
    let is_arm =
        |piece: &Piece| piece.text.starts_with(|c: char| !c.is_lowercase() && c != '_' && c != '(' && c != '&');
    rest.first().is_some_and(|first| {
        !is_arm(first) || rest.get(1).is_some_and(|next| next.kind == Kind::Pipe && first.kind.is_name())
    })
}

/// The index after the `>` that closes the `<` at `open`, if only types stand between them.
fn type_arguments_end(pieces: &[Piece], open: usize) -> Option<usize> {
    let before = &pieces[open.checked_sub(1)?];
    let is_declared = open >= 2 && matches!(pieces[open - 2].kind, Kind::Fn | Kind::Atom | Kind::Struct | Kind::Enum);
    let is_qualifier = !before.ends_operand() && before.kind != Kind::Greater || before.text == "where";
    let is_certain = is_declared || is_qualifier || before.text == "impl" || before.kind == Kind::PathSeparator;
    if !before.kind.is_name() && !is_certain {
        return None;
    }
    let (mut angles, mut brackets, mut has_plain_name) = (0_usize, 0_usize, false);
    for (at, piece) in pieces.iter().enumerate().skip(open).take(LONGEST_TYPE) {
        let next = pieces.get(at + 1);
        match piece.kind {
            Kind::Less => angles += 1,
            Kind::Greater if angles == 1 => {
                // In `f(i < N, M > 0)`, an operand follows.
                let compares = next.is_some_and(|next| matches!(next.kind, Kind::Integer | Kind::Minus));
                // Only in `pipe<time>(f)` is a plain name an argument.
                let is_call = before.token.touches(pieces[open].token)
                    && next.is_some_and(|next| next.kind == Kind::OpenParen && piece.token.touches(next.token));
                return (brackets == 0 && !compares && (is_call || !has_plain_name)).then_some(at + 1);
            }
            Kind::Greater => angles -= 1,
            Kind::OpenParen | Kind::OpenBracket => brackets += 1,
            Kind::CloseParen | Kind::CloseBracket => brackets = brackets.checked_sub(1)?,
            Kind::Comma | Kind::Colon | Kind::PathSeparator | Kind::Dot | Kind::Plus | Kind::Ampersand => {}
            Kind::Mut | Kind::Arrow | Kind::Underscore | Kind::Label | Kind::Hole => {}
            Kind::As | Kind::Eq if is_certain || is_type_name(before.text) => {}
            kind if kind.is_name() && (is_certain || is_type_name(piece.text)) => {}
            kind if kind.is_name() && next.is_some_and(|next| matches!(next.kind, Kind::PathSeparator | Kind::Dot)) => {
            }
            kind if kind.is_name() => has_plain_name = true,
            _ => return None,
        }
    }
    None
}

fn is_type_name(name: &str) -> bool {
    let is_number =
        name.strip_prefix(['u', 'i', 'f']).is_some_and(|width| width == "size" || width.parse::<u8>().is_ok());
    is_number
        || name.starts_with(char::is_uppercase)
        || ["bool", "str", "char", "int", "nat", "atom_ref", "with", "impl"].contains(&name)
}
