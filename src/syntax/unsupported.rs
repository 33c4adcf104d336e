//! Constructs that people bring from Rust and Mumei and that forge lacks, each with what to write instead.

use crate::diagnostic::{Code, Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsupported {
    TraitObject,
    Static,
    ConstFn,
    ConstGeneric,
    Unsafe,
    Where,
    Label,

    NestedItem,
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
            Self::ConstGeneric => {
                ("const generics", "use a `Vec` or a slice, and state its length in an `inv` or a `req`")
            }
            Self::Unsafe => ("`unsafe`", "remove it; a function that is not to be proved takes `#[slag(…)]`"),

            Self::Where => (
                "`where` here",
                "bounds follow a signature; a condition follows the type of a parameter, a result, a field or an alias",
            ),
            Self::Label => ("a label here", "write `'label:` before a loop or a block, and put text in double quotes"),

            Self::NestedItem => ("items inside a function", "move it to the top level of the file"),
        }
    }
}
