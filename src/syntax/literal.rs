//! The values of number, character and string literals.

use std::str::Chars;

use dashu_int::{IBig, UBig};
use ustr::Ustr;

use super::ast::Literal;
use crate::diagnostic::{Code, Diagnostic, Span};

const MAX_DIGITS: usize = 1000;
const SUFFIXES: [&str; 12] = ["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"];

type Decoded<T> = Result<T, Box<Diagnostic>>;

pub fn integer(text: &str, span: Span) -> Decoded<Literal> {
    if text.len() > MAX_DIGITS {
        let message = format!("this number has more than {MAX_DIGITS} digits");
        return Err(Diagnostic::error(Code::Limit, span, message).into());
    }
    let (radix, rest) = match text.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (10, text),
    };
    let (digits, suffix) = rest.split_at(rest.find(|c: char| c != '_' && !c.is_digit(radix)).unwrap_or(rest.len()));
    let invalid = |help: String| {
        Box::new(Diagnostic::error(Code::Syntax, span, format!("`{text}` is not a number")).with_help(help))
    };
    if !suffix.is_empty() && !SUFFIXES.contains(&suffix) {
        return Err(invalid(format!("write base-{radix} digits, then at most one of {}", SUFFIXES.join(", "))));
    }
    let value = UBig::from_str_radix(digits, radix).ok().filter(|_| digits.contains(|c| c != '_'));
    let value = value.ok_or_else(|| invalid("add at least one digit".to_owned()))?;
    Ok(Literal::Int { value: value.into(), suffix: (!suffix.is_empty()).then(|| Ustr::from(suffix)) })
}

pub fn float(text: &str, span: Span) -> Decoded<Literal> {
    let (message, help) = match text.strip_suffix("f64").unwrap_or(text).replace('_', "").parse::<f64>() {
        Ok(value) if value.is_finite() => return Ok(Literal::Float(value)),
        Ok(_) => ("this number is too large for `f64`".into(), "write `f64::MAX` or `f64::INFINITY`"),
        Err(_) => (format!("`{text}` is not a number"), "write a float as in `1.5`, `2e-3` or `1f64`"),
    };
    Err(Diagnostic::error(Code::Syntax, span, message).with_help(help).into())
}

pub fn character(text: &str, span: Span) -> Decoded<Literal> {
    let is_byte = text.starts_with('b');
    let mut chars = text[1 + usize::from(is_byte)..text.len() - 1].chars();
    let code = match chars.next() {
        Some('\\') => escape(&mut chars).map(Escape::code),
        plain => plain.filter(|c| c.is_ascii() || !is_byte).map(u32::from),
    };
    match code.filter(|&code| chars.next().is_none() && (code <= 255 || !is_byte)).and_then(char::from_u32) {
        Some(byte) if is_byte => Ok(Literal::Int { value: IBig::from(u32::from(byte)), suffix: Some("u8".into()) }),
        Some(letter) => Ok(Literal::Char(letter)),
        None => {
            let message = format!("this is not one {}", if is_byte { "byte" } else { "character" });
            Err(Diagnostic::error(Code::Syntax, span, message).with_help(ESCAPES).into())
        }
    }
}

pub fn string(text: &str, span: Span) -> Decoded<Vec<u8>> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut chars = text[1 + usize::from(text.starts_with('b'))..text.len() - 1].chars();
    let offset = |chars: &Chars| span.end - 1 - chars.as_str().len() as u32;
    while let Some(next) = chars.next() {
        let start = offset(&chars) - 1;
        let piece = match next {
            '\r' if chars.as_str().starts_with('\n') => continue,
            '\\' if chars.as_str().starts_with(['\r', '\n']) => {
                chars = chars.as_str().trim_ascii_start().chars();
                continue;
            }
            '\\' => escape(&mut chars),
            plain => Some(Escape::Character(plain)),
        };
        match piece {
            Some(Escape::Byte(byte)) => bytes.push(byte),
            Some(Escape::Character(c)) => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            None => {
                let span = Span { start, end: offset(&chars), ..span };
                return Err(Diagnostic::error(Code::Syntax, span, "unknown escape").with_help(ESCAPES).into());
            }
        }
    }
    Ok(bytes)
}

/// What a string literal spells, given with its quotes. None for any other text.
pub fn string_value(text: &str) -> Option<String> {
    let mut chars = text.strip_prefix('"')?.strip_suffix('"')?.chars();
    let mut value = String::new();
    while let Some(next) = chars.next() {
        value.push(if next == '\\' { char::from_u32(escape(&mut chars)?.code())? } else { next });
    }
    Some(value)
}

const ESCAPES: &str = r#"the escapes are \n \t \r \0 \\ \" \' \xNN and \u{N}"#;

enum Escape {
    Byte(u8),
    Character(char),
}

impl Escape {
    fn code(self) -> u32 {
        match self {
            Escape::Byte(byte) => byte.into(),
            Escape::Character(c) => c.into(),
        }
    }
}

/// Reads what follows a backslash.
fn escape(chars: &mut Chars) -> Option<Escape> {
    Some(match chars.next()? {
        'n' => Escape::Byte(b'\n'),
        't' => Escape::Byte(b'\t'),
        'r' => Escape::Byte(b'\r'),
        '0' => Escape::Byte(0),
        same @ ('\\' | '"' | '\'') => Escape::Character(same),
        'x' => Escape::Byte((chars.next()?.to_digit(16)? * 16 + chars.next()?.to_digit(16)?) as u8),
        'u' => {
            let (digits, rest) = chars.as_str().strip_prefix('{')?.split_once('}')?;
            let code = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
            *chars = rest.chars();
            Escape::Character(char::from_u32(code)?)
        }
        _ => return None,
    })
}
