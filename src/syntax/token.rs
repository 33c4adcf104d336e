//! The words and marks of both spellings.

use logos::Logos;

use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    /// For the first token of a line, the bytes before it on that line.
    pub indent: Option<u8>,
    pub span: Span,
}

impl Token {
    pub fn starts_line(self) -> bool {
        self.indent.is_some()
    }

    pub fn touches(self, next: Token) -> bool {
        self.span.end == next.span.start
    }
}

macro_rules! kinds {
    (
        marks { $($mark:ident = $mark_text:tt,)* }
        reserved { $($reserved:ident = $reserved_text:tt,)* }
        contextual { $($word:ident = $word_text:tt,)* }
    ) => {
        /// `>` is always a token of its own, so that `Vec<Vec<u8>>` closes twice; the grammar joins `>=` and `>>`.
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
        #[logos(skip r"[ \t\x0c]+")]
        pub enum Kind {
            $(#[token($mark_text, priority = 10)] $mark,)*
            $(#[token($reserved_text, priority = 10)] $reserved,)*
            $(#[token($word_text, priority = 10)] $word,)*
            #[regex("[A-Za-z_][A-Za-z0-9_]*")]
            Name,
            #[regex("[0-9][A-Za-z0-9_]*")]
            Integer,
            #[regex(r"b?'([^'\\\n]|\\[^\n][A-Za-z0-9{}]*)'")]
            Character,
            #[regex(r"\?[A-Za-z0-9_]+")]
            Hole,
            #[regex("'[A-Za-z_][A-Za-z0-9_]*")]
            Label,
            // These three match an opening; the lexer finds the end.
            #[regex("b?\"")]
            String,
            #[token("//")]
            LineComment,
            #[token("/*")]
            BlockComment,
            #[regex(r"\r?\n")]
            Newline,
            UnclosedString,
            UnclosedComment,
            Unknown,
            /// What the grammar sees past the last token.
            End,
        }

        impl Kind {
            /// How it is written, if always the same way.
            pub fn text(self) -> Option<&'static str> {
                match self {
                    $(Kind::$mark => Some($mark_text),)*
                    $(Kind::$reserved => Some($reserved_text),)*
                    $(Kind::$word => Some($word_text),)*
                    _ => None,
                }
            }

            pub fn is_reserved(self) -> bool {
                matches!(self, $(Kind::$reserved)|*)
            }

            /// A contextual keyword is also a name.
            pub fn is_name(self) -> bool {
                matches!(self, Kind::Name $(| Kind::$word)*)
            }
        }
    };
}

kinds! {
    marks {
        OpenParen = "(", CloseParen = ")", OpenBracket = "[", CloseBracket = "]", OpenBrace = "{", CloseBrace = "}",
        Comma = ",", Semicolon = ";", Colon = ":", PathSeparator = "::", Dot = ".", DotDot = "..", DotDotEq = "..=",
        Arrow = "->", FatArrow = "=>", Implies = "==>", Follows = "<==", Iff = "<==>", Hash = "#", At = "@", Question = "?", Underscore = "_",
        Bang = "!", Eq = "=", EqEq = "==", NotEq = "!=", Less = "<", LessEq = "<=", Greater = ">", AndAnd = "&&",
        OrOr = "||", Plus = "+", Minus = "-", Star = "*", Slash = "/", Percent = "%", Ampersand = "&", Pipe = "|",
        Caret = "^", Shl = "<<", PlusEq = "+=", MinusEq = "-=", StarEq = "*=", SlashEq = "/=", PercentEq = "%=",
        AmpersandEq = "&=", PipeEq = "|=", CaretEq = "^=", ShlEq = "<<=",
    }
    reserved {
        As = "as", Break = "break", Const = "const", Continue = "continue", Else = "else", Enum = "enum",
        False = "false", Fn = "fn", For = "for", If = "if", In = "in", Let = "let", Loop = "loop", Match = "match",
        Mut = "mut", Pub = "pub", Ref = "ref", Return = "return", Struct = "struct", True = "true", While = "while",
    }
    contextual {
        Assert = "assert", Assume = "assume", Atom = "atom", Body = "body", By = "by", Dec = "dec",
        Decreases = "decreases", Effects = "effects", Ens = "ens", Ensures = "ensures", Fx = "fx", Ghost = "ghost",
        Import = "import", Inv = "inv", Invariant = "invariant", Is = "is", Keeps = "keeps", Measures = "measures",
        Proof = "proof", Req = "req", Requires = "requires", Reveal = "reveal", Spec = "spec", Trusted = "trusted",
        Unverified = "unverified",
    }
}

impl Kind {
    pub fn opens(self) -> bool {
        matches!(self, Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace)
    }

    pub fn closes(self) -> bool {
        matches!(self, Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace)
    }

    /// Begins a clause that callers depend on.
    pub fn is_contract_word(self) -> bool {
        matches!(self, Kind::Req | Kind::Requires | Kind::Ens | Kind::Ensures | Kind::Fx | Kind::Effects)
    }

    pub fn is_measure_word(self) -> bool {
        matches!(self, Kind::Dec | Kind::Measures | Kind::Decreases)
    }

    pub fn is_invariant_word(self) -> bool {
        matches!(self, Kind::Inv | Kind::Keeps | Kind::Invariant)
    }

    pub fn is_clause_word(self) -> bool {
        self.is_contract_word() || self.is_measure_word() || self.is_invariant_word()
    }
}

/// The innermost bracket that is still open after `tokens`. A brace also closes what was left open inside it.
pub fn open_bracket(tokens: &[Token]) -> Option<Token> {
    let mut open: Vec<Token> = Vec::new();
    for token in tokens {
        match token.kind {
            Kind::CloseBrace => while open.pop().is_some_and(|inner| inner.kind != Kind::OpenBrace) {},
            kind if kind.closes() => drop(open.pop_if(|inner| inner.kind != Kind::OpenBrace)),
            kind if kind.opens() => open.push(*token),
            _ => {}
        }
    }
    open.pop()
}
