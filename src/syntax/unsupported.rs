//! Constructs that people bring from Rust and Mumei and that forge lacks, each with what to write instead.

use crate::diagnostic::{Code, Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsupported {
    TraitObject,
    Static,
    ConstFn,
    Unsafe,
    Where,
    Try,
    Label,
    ArrayType,
    TupleStruct,
    NestedItem,
    LetElse,
    BreakValue,
    ProofBlock,
    RangeValue,
}

impl Unsupported {
    /// The item that a word begins when another word follows it.
    pub fn item(word: &str) -> Option<Self> {
        Some(match word {
            "static" => Self::Static,
            "unsafe" => Self::Unsafe,
            _ => return None,
        })
    }

    /// The clause of an atom that a word begins.
    pub fn clause(word: &str) -> Option<Self> {
        Some(match word {
            "where" => Self::Where,
            _ => return None,
        })
    }

    pub fn at(self, span: Span) -> Diagnostic {
        let (construct, instead) = self.words();
        Diagnostic::error(Code::Syntax, span, format!("forge does not support {construct}")).with_help(instead)
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::TraitObject => {
                ("`dyn`", "write `impl Trait`, or take a type parameter with a bound, as in `<T: Ord>`")
            }
            Self::Static => ("`static`", "write `const NAME: T = value;`"),
            Self::ConstFn => ("`const fn`", "write `fn`, or `spec fn` to call it from contracts"),
            Self::Unsafe => ("`unsafe`", "remove it; a function that is not to be proved takes `#[slag(…)]`"),
            Self::Where => (
                "`where` here",
                "bounds follow a signature; a condition follows the type of a parameter, a result, a field or an alias",
            ),
            Self::Try => ("the `?` operator", "use `match` and `return`; a hole is written `?0` or `?name`"),
            Self::Label => (
                "loop labels or lifetimes",
                "remove it; leave an outer loop with `return` or a flag, and put text in double quotes",
            ),
            Self::ArrayType => {
                ("array types with a length", "write `&[T]` or `Vec<T>`, with the length in the contract")
            }
            Self::TupleStruct => ("structs without named fields", "write `struct Name { field: T }`"),
            Self::NestedItem => ("items inside a function", "move it to the top level of the file"),
            Self::LetElse => ("`let … else`", "use `match` or `if let`"),
            Self::BreakValue => ("`break` with a value", "assign the value to a variable, then `break;`"),
            Self::ProofBlock => ("`proof` blocks", "write its statements directly, or `assert claim by { … }`"),
            Self::RangeValue => (
                "a range here",
                "a range stands directly in `for i in lo..hi` or in `xs[lo..hi]`; to count down, use a `while` loop",
            ),
        }
    }
}

pub fn macro_call(name: &str, span: Span) -> Diagnostic {
    let instead = match name {
        "vec" => "write `[1, 2]`, or `Vec::new()` and `push`",
        "assert" | "assert_eq" | "assert_ne" | "debug_assert" => "write `assert claim;`",
        "assume" => "write `assume claim;`",
        "print" | "println" | "eprintln" | "dbg" => "return the value, or call a `#[boundary]` function that writes it",
        "format" => "join strings with `+`, and turn a number into one with `n.to_string()`",
        "todo" | "unimplemented" => "leave a hole: `?0`",
        "panic" | "unreachable" => "rule the case out in the contract, or return an `Option`",
        "matches" => "write `value is Variant`, or a `match`",
        _ => "call a function instead",
    };
    Diagnostic::error(Code::Syntax, span, format!("forge does not support macros such as `{name}!`")).with_help(instead)
}
