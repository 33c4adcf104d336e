//! Parses a file item by item, keeping as much of a broken item as can be trusted. Each gets one error.

use ustr::Ustr;

use super::ast::{Body, Broken, Expr, File, GroupKind, Ident, Item, ItemKeyword, ItemKind, MAX_MODULE_DEPTH};
use super::explain::explain;
use super::grammar::{self, Failure, Outcome};
use super::lexer::lex;
use super::split::{Piece, split, visibility_length};
use super::token::{Kind, Token};

use crate::diagnostic::{Code, Diagnostic, FileId, Span};
use crate::threads;

/// A longer text is refused unread.
pub const MAX_FILE_BYTES: usize = 8 << 20;

/// A text with more is no program, and is refused whole.
const MAX_ERRORS: usize = 1_000;

/// Parsed side by side. The limit on errors is looked at between such lots.
const PIECES_AT_ONCE: usize = 2_048;

/// Gives the item that an earlier parse made of the text at a span, which starts with its doc comments.
type Reuse<'a> = dyn FnMut(Span) -> Option<Item> + 'a;

/// Never fails: what does not parse is a broken item or a broken body, with a diagnostic.
pub fn parse_file(file: FileId, text: &str) -> (File, Vec<Diagnostic>) {
    parse_reusing(file, text, &mut |_| None)
}

pub(super) fn parse_reusing(file: FileId, text: &str, reuse: &mut Reuse) -> (File, Vec<Diagnostic>) {
    if let Some(error) = too_long(file, text) {
        return (File::default(), vec![error]);
    }
    let lexed = lex(file, text);
    let mut diagnostics = Vec::new();
    let items = parse_items(text, &lexed.tokens, &lexed.docs, Within::default(), reuse, &mut diagnostics);
    if diagnostics.len() <= MAX_ERRORS {
        let marks = lexed.tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Pub);
        let after = marks.filter_map(|(at, _)| lexed.tokens.get(at + visibility_length(&lexed.tokens[at..])));
        return (File { after_pub: after.map(|token| token.span.start).collect(), items, is_rust: false }, diagnostics);
    }
    let first = Diagnostic { item: None, ..diagnostics.swap_remove(0) };
    let message = format!("this source has more than {MAX_ERRORS} syntax errors, so none of it is verified");
    let refusal = Diagnostic::error(Code::Limit, first.span, message).with_help("the first is here; is it a program?");
    (File::default(), vec![first, refusal])
}

/// What a list of items stands in.
#[derive(Clone, Copy, Default)]
struct Within {
    start: u32,
    /// How many modules and blocks are around it.
    depth: usize,
    /// An `impl`, a `trait` or an `extern`.
    is_block: bool,
}

/// The items of a file or a module, or the members of a block.
fn parse_items<'t>(
    text: &str,
    tokens: &'t [Token],
    docs: &[Span],
    within: Within,
    reuse: &mut Reuse,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Item> {
    let (pieces, mut end) = (split(text, tokens), 0);
    let mut items = Vec::<Item>::with_capacity(pieces.len().min(PIECES_AT_ONCE));
    let mut recall = |piece: &Piece| {
        let own = piece.tokens[0].span.to(piece.tokens[piece.tokens.len() - 1].span);
        let after = std::mem::replace(&mut end, own.end);
        let first_doc = docs.get(docs.partition_point(|doc| doc.start < after)).filter(|doc| doc.start < own.start);
        // These depend on the text before the piece too.
        let is_unclosed = |token: &Token| matches!(token.kind, Kind::UnclosedString | Kind::UnclosedComment);
        reuse(first_doc.map_or(own, |doc| own.to(*doc))).filter(|_| !piece.tokens.iter().any(is_unclosed))
    };
    let parse = |piece: &Piece<'t>| (*piece, parse_item(text, piece, within));
    let lots = pieces.chunks(PIECES_AT_ONCE).flat_map(|lot| {
        let known: Vec<Option<Item>> = lot.iter().map(&mut recall).collect();
        let new: Vec<Piece> =
            lot.iter().zip(&known).filter(|(_, item)| item.is_none()).map(|(piece, _)| *piece).collect();
        let mut parsed = threads::each_small(&new, parse).into_iter();
        let each = lot.iter().zip(known);
        each.filter_map(move |(piece, item)| item.map(|item| (*piece, (item, None, &[][..]))).or_else(|| parsed.next()))
    });
    for parsed in lots {
        if diagnostics.len() > MAX_ERRORS {
            break;
        }
        let mut next = Some(parsed);
        while let Some((piece, (mut item, error, stray))) = next.filter(|_| diagnostics.len() <= MAX_ERRORS) {
            let keyword = piece.head.and_then(|head| piece.tokens.get(head.keyword_at)).unwrap_or(&piece.tokens[0]);
            let after = items.last().map_or(within.start, |last| last.span.end);
            attach_docs(&mut item, text, docs, after..keyword.span.start);
            if let (ItemKind::Group(group), false) = (&mut item.kind, within.is_block) {
                let (Span { start, end, .. }, depth) = (group.inside, within.depth + 1);
                let [from, to] = [start, end].map(|at| tokens.partition_point(|token| token.span.start < at));
                let inner = Within { start, depth, is_block: !matches!(group.kind, GroupKind::Module { .. }) };
                group.members = parse_items(text, &tokens[from..to], docs, inner, &mut |_| None, diagnostics);
                group.settle_constants();
            }
            // A member's full name is the checker's to give.
            let name = || item.name().filter(|_| within.depth == 0).map(|name| name.name.to_string());
            diagnostics.extend(error.map(|error| Diagnostic { item: name(), ..error }));
            items.push(item);
            next = (!stray.is_empty()).then(|| parse(&Piece { tokens: stray, head: None }));
        }
    }
    items
}

/// Parses a whole text as one expression, in the Thermite spelling.
pub fn parse_expression(file: FileId, text: &str) -> Result<Expr, Vec<Diagnostic>> {
    parse_whole(file, text, grammar::expression)
}

/// Parses a whole text as one expression, as it would be read inside an atom.
pub fn parse_atom_expression(file: FileId, text: &str) -> Result<Expr, Vec<Diagnostic>> {
    parse_whole(file, text, grammar::atom_expression)
}

fn parse_whole(file: FileId, text: &str, rule: fn(&str, &[Token]) -> Outcome<Expr>) -> Result<Expr, Vec<Diagnostic>> {
    if let Some(error) = too_long(file, text) {
        return Err(vec![error]);
    }
    let tokens = lex(file, text).tokens;
    match rule(text, &tokens) {
        Outcome { value: Some(expr), failure: None, .. } => Ok(expr),
        Outcome { failure: Some(failure), .. } if !tokens.is_empty() => {
            Err(vec![explain(failure, text, &tokens, "expression")])
        }
        _ => {
            let start = Span { file, start: 0, end: 0 };
            Err(vec![Diagnostic::error(Code::Syntax, start, "expected an expression, found nothing")])
        }
    }
}

pub(super) fn too_long(file: FileId, text: &str) -> Option<Diagnostic> {
    (text.len() > MAX_FILE_BYTES).then(|| {
        let message = format!("this source has {} bytes; the limit is {} MiB", text.len(), MAX_FILE_BYTES >> 20);
        Diagnostic::error(Code::Limit, Span { file, start: 0, end: 0 }, message)
            .with_help("split it into files, and `import` them")
    })
}

/// The item, its error, and any tokens after it that are no part of it.
fn parse_item<'t>(text: &str, piece: &Piece<'t>, within: Within) -> (Item, Option<Diagnostic>, &'t [Token]) {
    let tokens = piece.tokens;
    if let Some(head) = piece.head
        && let Some(construct) = head.unsupported
    {
        return (broken(text, piece), Some(construct.at(tokens[head.keyword_at].span)), &[]);
    }
    let keyword = piece.head.map_or(ItemKeyword::Other, |head| head.keyword);
    let Outcome { value, length, failure } =
        if within.is_block { grammar::member(text, tokens, keyword) } else { grammar::item(text, tokens, keyword) };
    match (value, failure) {
        (Some(item), _) if within.depth == MAX_MODULE_DEPTH && item.as_module().is_some() => {
            let message = format!("modules nest more than {MAX_MODULE_DEPTH} deep");
            (broken(text, piece), Some(Diagnostic::error(Code::Limit, tokens[0].span, message)), &[])
        }
        (Some(item), None) => (item, None, &[]),
        (Some(item), Some(Failure::Unexpected { at, .. })) if at == length && stands_apart(keyword, tokens, at) => {
            (item, None, &tokens[at..])
        }
        (value, failure) => {
            let item = value.and_then(|item| without_body(item, tokens)).unwrap_or_else(|| broken(text, piece));
            (item, failure.map(|failure| explain(failure, text, tokens, "item")), &[])
        }
    }
}

/// Whether the tokens from `at` are stray text after a finished item, and not the rest of one that ended too soon.
fn stands_apart(keyword: ItemKeyword, tokens: &[Token], at: usize) -> bool {
    let rest = &tokens[at..];
    let count = |kind| rest.iter().filter(|token| token.kind == kind).count();
    // What follows a struct's brace may be a misspelt `inv`.
    let last = tokens[at - 1].kind;
    (last == Kind::Semicolon || last == Kind::CloseBrace && keyword != ItemKeyword::Struct)
        && rest.first().is_some_and(|first| first.starts_line() && !first.kind.is_clause_word())
        && count(Kind::CloseBrace) <= count(Kind::OpenBrace)
}

/// A function whose fault lies in its body, with the body marked. A clause in there would be missing from the contract.
fn without_body(mut item: Item, tokens: &[Token]) -> Option<Item> {
    let ItemKind::Function(function) = &mut item.kind else { return None };
    let start = match &function.body {
        Body::Expr(body) => body.span,
        Body::Broken(start) => *start,
        Body::Absent => return None,
    };
    if tokens.iter().any(|token| token.span.start >= start.start && token.kind.is_contract_word()) {
        return None;
    }
    let body = start.to(tokens.last()?.span);
    function.body = Body::Broken(body);
    item.span = item.span.to(body);
    Some(item)
}

fn broken(text: &str, piece: &Piece) -> Item {
    let keyword = piece.head.map_or(ItemKeyword::Other, |head| head.keyword);
    let name = piece
        .head
        .filter(|head| head.keyword != ItemKeyword::Import && head.name_at > head.keyword_at)
        .filter(|head| head.keyword != ItemKeyword::Use && &text[piece.tokens[head.keyword_at].span.range()] != "impl")
        .and_then(|head| piece.tokens.get(head.name_at))
        .filter(|token| token.kind.is_name())
        .map(|token| Ident { name: Ustr::from(&text[token.span.range()]), span: token.span });
    let span = piece.tokens[0].span.to(piece.tokens[piece.tokens.len() - 1].span);
    Item { docs: None, attributes: Vec::new(), kind: ItemKind::Broken(Broken { keyword, name }), span }
}

/// Gives `item` the doc comments that start within `gap`.
fn attach_docs(item: &mut Item, text: &str, docs: &[Span], gap: std::ops::Range<u32>) {
    let [from, to] = [gap.start, gap.end].map(|offset| docs.partition_point(|doc| doc.start < offset));
    if from < to {
        let lines = docs[from..to].iter().map(|doc| &text[doc.range()]["///".len()..]);
        item.docs = Some(lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n"));
        item.span = item.span.to(docs[from]);
    }
}
