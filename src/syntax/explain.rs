//! Puts a failed parse into words: what was found, what could have stood there, and what to try.

use super::grammar::{Expected, Failure};
use super::token::{Kind, Token, open_bracket};
use super::unsupported::Unsupported;
use crate::diagnostic::{Code, Diagnostic, Span};

/// `whole` names what was being parsed, such as "item".
pub fn explain(failure: Failure, text: &str, tokens: &[Token], whole: &str) -> Diagnostic {
    let (at, expected) = match failure {
        Failure::Refused(diagnostic) => return *diagnostic,
        Failure::Unexpected { at, expected } => (at, expected),
    };
    let (before, wanted) = (&tokens[..at], in_words(&expected, whole));
    let Some(&found) = tokens.get(at) else { return cut_short(before, &wanted, whole) };
    let written = &text[found.span.range()];
    if let Some(diagnostic) = never_valid(found, written) {
        return diagnostic;
    }
    let message = format!("expected {wanted}, found {}", describe(found, written));
    let separator = [Kind::Semicolon, Kind::Comma].map(Expected::Token).iter().any(|mark| expected.contains(mark));
    let mut error = match before.last() {
        // The mark is missing from the line above; the token found is innocent.
        Some(last) if separator && found.starts_line() && !found.kind.closes() => {
            Diagnostic::error(Code::Syntax, last.span, message)
                .with_label(last.span, format!("add {wanted} after this"))
        }
        _ => Diagnostic::error(Code::Syntax, found.span, message),
    };
    if let Some(open) = open_bracket(before).filter(|open| leaves_open(*open, found)) {
        error = error.with_label(open.span, "this is still open");
    }
    error.help = advice(found, written, &expected);
    error
}

fn cut_short(tokens: &[Token], wanted: &str, whole: &str) -> Diagnostic {
    let last = tokens.last().map(|token| token.span).unwrap_or_default();
    match open_bracket(tokens) {
        Some(open) => {
            let bracket = open.kind.text().unwrap_or_default();
            let error = Diagnostic::error(Code::Syntax, open.span, format!("this `{bracket}` is never closed"));
            let end = Span { start: last.end, ..last };
            error.with_label(end, format!("the {whole} ends here, where {wanted} was expected"))
        }
        None => {
            Diagnostic::error(Code::Syntax, last, format!("expected {wanted} after this, but the {whole} ends here"))
        }
    }
}

fn leaves_open(open: Token, found: Token) -> bool {
    match open.kind {
        Kind::OpenParen => matches!(found.kind, Kind::CloseBracket | Kind::CloseBrace | Kind::Semicolon),
        Kind::OpenBracket => matches!(found.kind, Kind::CloseParen | Kind::CloseBrace),
        _ => false,
    }
}

/// The message for a token that is wrong whatever was expected.
fn never_valid(found: Token, written: &str) -> Option<Diagnostic> {
    let opening = |length| Span { end: found.span.start + length, ..found.span };
    let error = |span, message: &str, help: &str| Diagnostic::error(Code::Syntax, span, message).with_help(help);
    Some(match found.kind {
        Kind::UnclosedString => error(opening(1), "this string is never closed", "add a `\"` at its end"),
        Kind::UnclosedComment => {
            error(opening(2), "this comment is never closed", "add `*/` at its end; comments nest")
        }
        Kind::Label => Unsupported::Label.at(found.span),
        Kind::Name if written == "where" => Unsupported::Where.at(found.span),
        Kind::Unknown => {
            let character = written.chars().next()?;
            let help = match character {
                '\'' => "a character is written `'A'`, and text in double quotes",
                '\0' => "this does not look like UTF-8 text; check that it is a source file, saved as UTF-8",
                '\r' => "this line ends in a carriage return alone; save the file with LF or CRLF line ends",
                c if c.is_whitespace() => "replace it with an ordinary space",
                c if c.is_ascii() => "remove it",
                _ => "outside strings and comments, write only ASCII letters, digits and marks",
            };
            let shown =
                if character.is_ascii_graphic() { character.to_string() } else { character.escape_debug().to_string() };
            let message = format!("unexpected character `{shown}` (U+{:04X})", u32::from(character));
            error(opening(character.len_utf8() as u32), &message, help)
        }
        _ => return None,
    })
}

fn advice(found: Token, written: &str, expected: &[Expected]) -> Option<String> {
    let wanted_name = ["a name", "a pattern"].iter().any(|phrase| expected.contains(&Expected::Phrase(phrase)));
    Some(match (found.kind, written) {
        (kind, _) if kind.is_reserved() && wanted_name => format!("`{written}` is a keyword; choose another name"),
        (Kind::FatArrow, _) => "outside an `atom`, implication is written `==>`".to_owned(),
        (Kind::Semicolon, _) if expected.contains(&Expected::Token(Kind::Eq)) => "give it its value here".to_owned(),
        (Kind::CloseBrace, _) if expected.is_empty() => "this `}` closes nothing; look for a missing `{`".to_owned(),
        (kind, _) if kind.is_contract_word() && expected.is_empty() => "clauses go before the body".to_owned(),
        (Kind::Name, "and") => "write `&&`".to_owned(),
        (Kind::Name, "or") => "write `||`".to_owned(),
        _ => return None,
    })
}

fn describe(found: Token, written: &str) -> String {
    const LONGEST: usize = 40;
    match found.kind {
        Kind::String => "a string".to_owned(),
        _ if written.len() > LONGEST => format!("`{}…`", &written[..written.floor_char_boundary(LONGEST)]),
        _ => format!("`{written}`"),
    }
}

fn in_words(expected: &[Expected], whole: &str) -> String {
    let mut words: Vec<String> = Vec::new();
    for option in expected {
        let word = match option {
            Expected::Token(kind) => format!("`{}`", kind.text().unwrap_or_default()),
            Expected::Phrase(phrase) => (*phrase).to_owned(),
        };
        if !words.contains(&word) {
            words.push(word);
        }
    }
    match words.split_last() {
        None => format!("the end of the {whole}"),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}
