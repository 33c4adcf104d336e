//! Why a part of an item could not be checked, and the wording that several messages share.

use ustr::Ustr;

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::Name;

const MAX_MISSPELT_BYTES: usize = 200;

#[derive(Debug)]
pub enum Failure {
    Error(Diagnostic),
    /// Defining this name may mend it.
    Undefined(Diagnostic, Ustr),
    /// It names an item that has errors of its own.
    Absent(Name, Span),
    /// It names a constant or an atom whose value or signature has to be worked out first.
    Needs(Name, Span),
    /// It follows from an error that is reported already.
    Echo,
}

pub type Outcome<T> = Result<T, Box<Failure>>;

impl Failure {
    pub fn into_diagnostic(self) -> Diagnostic {
        match self {
            Failure::Error(diagnostic) | Failure::Undefined(diagnostic, _) => diagnostic,
            Failure::Echo => unreachable!("the error that it follows from is reported in its place"),
            Failure::Absent(name, span) => {
                Diagnostic::error(Code::Name, span, format!("`{name}` cannot be used, because it has an error"))
                    .with_help(format!("mend `{name}` first"))
            }
            Failure::Needs(name, span) => {
                Diagnostic::error(Code::Name, span, format!("`{name}` is defined in terms of itself"))
            }
        }
    }
}

impl From<Diagnostic> for Box<Failure> {
    fn from(diagnostic: Diagnostic) -> Self {
        Box::new(Failure::Error(diagnostic))
    }
}

pub fn fail<T>(code: Code, span: Span, message: impl Into<String>) -> Outcome<T> {
    Err(Diagnostic::error(code, span, message).into())
}

/// Fails, and says what to try.
pub fn advise<T>(code: Code, span: Span, message: impl Into<String>, help: impl Into<String>) -> Outcome<T> {
    Err(Diagnostic::error(code, span, message).with_help(help).into())
}

/// "did you mean …?", if one of `candidates` is close to `wrong`.
pub fn did_you_mean<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    // The distance takes time and memory in the square of the length.
    let most = Some(wrong.len() / 3).filter(|_| wrong.len() <= MAX_MISSPELT_BYTES)?;
    let distance =
        |name: &str| if name.eq_ignore_ascii_case(wrong) { 0 } else { strsim::damerau_levenshtein(name, wrong) };
    (candidates.into_iter())
        .filter(|name| *name != wrong && name.len().abs_diff(wrong.len()) <= most)
        .map(|name| (distance(name), name))
        .filter(|(distance, _)| *distance <= most)
        .min()
        .map(|(_, name)| format!("did you mean `{name}`?"))
}

/// Help for a name that is none of a few: the nearest, or else all of them.
pub fn choices(wrong: &str, candidates: &[&str]) -> String {
    did_you_mean(wrong, candidates.iter().copied()).unwrap_or_else(|| match candidates {
        [] => "it has none".into(),
        [only] => format!("there is only `{only}`"),
        _ => format!("there are {}", listed(candidates)),
    })
}

/// "`a`, `b` and `c`".
pub fn listed(names: &[impl std::fmt::Display]) -> String {
    let quoted: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
    match quoted.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => quoted.concat(),
    }
}

/// "1 argument", "2 arguments".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Refuses a name that occurs twice.
pub fn distinct(names: impl IntoIterator<Item = crate::syntax::ast::Ident>, what: &str) -> Outcome<()> {
    let mut seen = rustc_hash::FxHashSet::default();
    match names.into_iter().find(|ident| ident.name != "_" && !seen.insert(ident.name)) {
        Some(twice) => fail(Code::Name, twice.span, format!("the {what} `{}` appears twice", twice.name)),
        None => Ok(()),
    }
}

/// For what a Rust file may well say, and forge does not model.
pub fn unsupported<T>(span: Span, construct: impl std::fmt::Display) -> Outcome<T> {
    Err(Diagnostic::unsupported(span, construct).into())
}
