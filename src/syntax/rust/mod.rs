//! Reads Rust, with Verus's syntax inside `verus! { … }`, into the same tree as the other spellings.
//!
//! `verus_syn` stops at the first error, so `outline` cuts a file into items and each is parsed alone. What the tree has
//! no form for is an `unsupported` message, never a guess.

mod attributes;
mod constants;
mod expression;
mod function;
mod hints;
mod item;
mod lexer;
mod macros;
mod modules;
mod outline;
mod pattern;
mod proof;
mod spec_values;
mod statement;
mod types;

use proc_macro2::TokenStream;
use ustr::Ustr;
use verus_syn::parse::Parser;
use verus_syn::spanned::Spanned;

use super::ast::{File, Ident};
use crate::diagnostic::{Code, Diagnostic, FileId, Span};

/// A text with more is no program, and is refused whole.
const MAX_ERRORS: usize = 1_000;

type Read<T> = Result<T, Box<Diagnostic>>;

pub fn is_rust(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("rs"))
}

pub fn has_verus(text: &str) -> bool {
    text.contains("verus") && rust_words(text).windows(2).any(|pair| pair == ["verus", "!"])
}

/// The tokens, without the comments.
pub fn rust_words(text: &str) -> Vec<&str> {
    let tokens = lexer::lex(text).into_iter().filter(|token| token.kind != lexer::Kind::Doc);
    tokens.map(|token| token.text(text)).collect()
}

/// What lies between the brackets of the last `verus!`, which is where a new item goes.
pub fn verus_interior(text: &str) -> Option<std::ops::Range<usize>> {
    let tokens = lexer::lex(text);
    outline::outline(text, &tokens).iter().rev().find_map(|piece| {
        let (outline::Holder::Verus, open, _) = piece.block.as_ref().filter(|_| piece.is_closed)? else { return None };
        let close = piece.tokens.iter().rfind(|token| token.kind == lexer::Kind::Close)?;
        Some(piece.tokens[*open].end as usize..close.start as usize)
    })
}

/// Parses a file whose name is not at hand. No Thermite program has `verus!`.
pub fn parse_text(file: FileId, text: &str) -> (File, Vec<Diagnostic>) {
    if has_verus(text) { parse(file, text) } else { super::parse_file(file, text) }
}

/// Parses items that are typed by themselves, as if they stood inside `verus!` where `is_verus`.
pub fn parse_items(file: FileId, text: &str, is_verus: bool) -> (File, Vec<Diagnostic>) {
    let place = item::Place { is_external: false, ..item::Place::FILE };
    if is_verus { parse_at(file, text, place) } else { super::parse_file(file, text) }
}

/// Parses a whole text as one expression.
pub fn parse_verus_expression(file: FileId, text: &str) -> Result<super::ast::Expr, Vec<Diagnostic>> {
    let (tokens, mut reader) = (lexer::lex(text), Reader { file, text, ..Reader::default() });
    let nothing =
        || Diagnostic::error(Code::Syntax, Span { file, start: 0, end: 0 }, "expected an expression, found nothing");
    if let Some(error) = super::parse::too_long(file, text).or_else(|| tokens.is_empty().then(nothing)) {
        return Err(vec![error]);
    }
    let read = reader.guarded(&tokens, |this| {
        let written = this.parsed(this.extent(&tokens), "", <verus_syn::Expr as verus_syn::parse::Parse>::parse)?;
        this.expr(&written)
    });
    read.map_err(|error| vec![*error])
}

/// Parses a file in the language that its name gives.
pub fn parse_source(file: FileId, path: &str, text: &str) -> (File, Vec<Diagnostic>) {
    if is_rust(path) { parse(file, text) } else { super::parse_file(file, text) }
}

pub(super) fn parse(file: FileId, text: &str) -> (File, Vec<Diagnostic>) {
    parse_at(file, text, item::Place::FILE)
}

fn parse_at(file: FileId, text: &str, place: item::Place) -> (File, Vec<Diagnostic>) {
    let refused = |error| (File { is_rust: true, ..File::default() }, vec![error]);
    if let Some(error) = super::parse::too_long(file, text) {
        return refused(error);
    }
    let tokens = lexer::lex(text);
    let macros =
        tokens.windows(3).filter(|next| next[0].text(text) == "macro_rules").map(|next| next[2].text(text)).collect();
    let defines =
        |pair: &&[lexer::Token]| ["fn", "struct", "enum", "type", "const", "as"].contains(&pair[0].text(text));
    let defined = tokens.windows(2).filter(defines).map(|pair| pair[1].text(text)).collect();
    let mut reader = Reader { file, text, macros, defined, ..Reader::default() };
    let mut items = reader.items(&outline::outline(text, &tokens), place);
    hints::broadcast_in(&mut items, &reader.broadcasts);
    hints::inline_termination_proofs(&mut items, &reader.vias);
    // Its table of texts would otherwise grow with each save.
    proc_macro2::extra::invalidate_current_thread_spans();
    match reader.diagnostics.iter().filter(|said| said.code != Code::Unsupported).nth(MAX_ERRORS) {
        Some(last) => {
            let message = format!("this source has more than {MAX_ERRORS} syntax errors, so none of it is verified");
            refused(Diagnostic::error(Code::Limit, last.span, message))
        }
        // Privacy is rustc's concern.
        None => (File { items, is_rust: true, after_pub: Vec::new() }, reader.diagnostics),
    }
}

#[derive(Default)]
struct Reader<'t> {
    file: FileId,
    text: &'t str,
    /// Where the text that was parsed last starts in the file.
    base: u32,
    depth: usize,
    /// Only there may `final(x)` stand.
    in_postcondition: bool,
    /// Under `loop_isolation(false)`, where Verus asks for no invariant at a `break`.
    merges_loops: bool,
    /// The constant whose postconditions are being read. There its name means its value.
    own_constant: Option<Ustr>,
    /// Those that the file defines, which hide the library's.
    macros: rustc_hash::FxHashSet<&'t str>,
    /// The names of the file's own items, and those that it gives with `as`.
    defined: rustc_hash::FxHashSet<&'t str>,
    /// How many blocks have had each title.
    titles: rustc_hash::FxHashMap<String, u32>,
    /// What the module's `broadcast use` items name.
    broadcasts: Vec<super::ast::Path>,
    /// By the place of a spec function's name, the lemma that shows that it ends.
    vias: rustc_hash::FxHashMap<Span, Ustr>,
    diagnostics: Vec<Diagnostic>,
}

impl Reader<'_> {
    /// Parses the text at `span`, followed by `ending`. Later spans count from there.
    fn parsed<T>(&mut self, span: Span, ending: &str, parser: impl Parser<Output = T>) -> Read<T> {
        self.base = span.start;
        let tokens: TokenStream =
            [&self.text[span.range()], ending].concat().parse().map_err(|error: proc_macro2::LexError| {
                let message = "a bracket, a quote or a comment is not closed, or this is no part of Rust";
                Diagnostic::error(Code::Syntax, self.within(span, error.span()), message)
            })?;
        parser
            .parse2(tokens)
            .map_err(|error| Diagnostic::error(Code::Syntax, self.within(span, error.span()), error.to_string()).into())
    }

    /// An error at the end of the input has no place of its own.
    fn within(&self, whole: Span, part: proc_macro2::Span) -> Span {
        let Span { start, end, .. } = self.at(part);
        let last = self.text.floor_char_boundary(whole.end as usize - 1) as u32;
        if part.source_text().is_none_or(|text| text.is_empty()) && start == whole.start || start >= whole.end {
            Span { start: last, ..whole }
        } else {
            Span { start, end: end.min(whole.end), ..whole }
        }
    }

    fn at(&self, span: proc_macro2::Span) -> Span {
        let range = span.byte_range();
        let [start, end] =
            [range.start, range.end].map(|offset| (self.base + offset as u32).min(self.text.len() as u32));
        Span { file: self.file, start, end }
    }

    /// It costs as much as the node is long, so an expression takes its span from its ends instead.
    fn span(&self, node: &impl Spanned) -> Span {
        self.at(node.span())
    }

    fn ident(&self, written: &proc_macro2::Ident) -> Ident {
        Ident { name: Ustr::from(written.to_string().trim_start_matches("r#")), span: self.at(written.span()) }
    }

    fn unsupported<T>(&self, node: &impl Spanned, construct: impl std::fmt::Display) -> Read<T> {
        Err(Diagnostic::unsupported(self.span(node), construct).into())
    }

    /// Reads one level further down, as far as the tree may go.
    fn nested<T>(&mut self, node: &impl Spanned, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        if self.depth == super::ast::MAX_DEPTH {
            return Err(too_deep(self.span(node)).into());
        }
        self.depth += 1;
        let found = crate::threads::with_stack(|| read(self));
        self.depth -= 1;
        found
    }
}

fn too_deep(span: Span) -> Diagnostic {
    let message = format!("this nests more than {} deep", super::ast::MAX_DEPTH);
    Diagnostic::error(Code::Limit, span, message).with_help("name its parts with `let`")
}
