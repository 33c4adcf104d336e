//! What every rule works on: lookahead, the record of the furthest failure, and the limit on depth.
//! Failures are recorded here and not in chumsky's error values, so a rule that does not match allocates nothing.

use chumsky::input::{InputRef, MapExtra};
use chumsky::prelude::*;

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::ast::MAX_DEPTH;
use crate::syntax::token::{Kind, Token};

type Extra<'t> = extra::Full<EmptyErr, extra::SimpleState<State<'t>>, ()>;
pub type Input<'t, 'p> = InputRef<'t, 'p, &'t [Token], Extra<'t>>;
pub type Parsed<T> = Result<T, EmptyErr>;

pub trait Rule<'t, T>: Parser<'t, &'t [Token], T, Extra<'t>> + Clone {}
impl<'t, T, P: Parser<'t, &'t [Token], T, Extra<'t>> + Clone> Rule<'t, T> for P {}

/// A rule that decides by looking at the input. Its type hides those of the rules it calls, so it may recurse.
pub fn rule<'t, T>(body: impl Fn(&mut Input<'t, '_>) -> Parsed<T> + Clone) -> impl Rule<'t, T> {
    custom(body)
}

/// The span of what a rule matched, which must be at least one token.
pub fn matched<'t>(extra: &mut MapExtra<'t, '_, &'t [Token], Extra<'t>>) -> Span {
    let tokens = extra.slice();
    tokens[0].span.to(tokens[tokens.len() - 1].span)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    Token(Kind),
    Phrase(&'static str),
}

pub enum Failure {
    /// The token at this index fits nothing.
    Unexpected { at: usize, expected: Vec<Expected> },
    /// A rule knew what was meant, and why it cannot be.
    Refused(Box<Diagnostic>),
}

pub struct State<'t> {
    text: &'t str,
    tokens: &'t [Token],
    /// Set while in an atom.
    pub mumei: bool,
    /// Set while in an `impl`, a `trait` or an `extern`.
    pub in_group: bool,
    /// No token before this index may be read again.
    furthest: usize,
    expected: Vec<Expected>,
    refusal: Option<Box<Diagnostic>>,
    /// The level of the node being parsed, and of the lowest node under it so far.
    depth: usize,
    deepest: usize,
}

impl<'t> State<'t> {
    pub fn new(text: &'t str, tokens: &'t [Token]) -> Self {
        State {
            text,
            tokens,
            mumei: false,
            in_group: false,
            furthest: 0,
            expected: Vec::new(),
            refusal: None,
            depth: 0,
            deepest: 0,
        }
    }

    pub fn into_failure(self, length: usize, whole: bool) -> Option<Failure> {
        match self.refusal {
            Some(refusal) => Some(Failure::Refused(refusal)),
            None if whole => None,
            None if self.furthest < length => Some(Failure::Unexpected { at: length, expected: Vec::new() }),
            None => Some(Failure::Unexpected { at: self.furthest, expected: self.expected }),
        }
    }
}

pub trait Look<'t> {
    fn position(&self) -> usize;
    /// The tokens not yet read; none once a rule has failed further on.
    fn rest(&mut self) -> &'t [Token];
    /// The tokens read so far.
    fn taken(&mut self) -> &'t [Token];
    fn source(&mut self, span: Span) -> &'t str;
    fn in_atom(&mut self) -> bool;
    /// Reads the token that `kind` has just shown.
    fn take(&mut self) -> Token;
    /// Records that `what` could have stood here.
    fn note(&mut self, what: Expected);
    /// Ends the parse with a message of the rule's own.
    fn refuse<T>(&mut self, why: impl Into<Box<Diagnostic>>) -> Parsed<T>;
    /// Runs `body` one level down the tree.
    fn nested<T>(&mut self, body: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T>;
    /// Moves what the present level has parsed one level down, as an operator does to its left side.
    fn push_down(&mut self) -> Parsed<()>;

    fn kind(&mut self) -> Kind {
        self.ahead(0)
    }

    fn ahead(&mut self, distance: usize) -> Kind {
        self.rest().get(distance).map_or(Kind::End, |token| token.kind)
    }

    /// Whether the token at `distance` is of this kind, with no space before it.
    fn joined(&mut self, distance: usize, kind: Kind) -> bool {
        let rest = self.rest();
        rest.get(distance).is_some_and(|&token| token.kind == kind && rest[distance - 1].touches(token))
    }

    /// Whether a token stands at `distance`, on the line of the one before it.
    fn on_same_line(&mut self, distance: usize) -> bool {
        self.rest().get(distance).is_some_and(|token| !token.starts_line())
    }

    /// Reads an optional token that is not worth suggesting when something else is found.
    fn accept(&mut self, kind: Kind) -> bool {
        let found = self.kind() == kind;
        if found {
            self.take();
        }
        found
    }

    fn expect(&mut self, kind: Kind) -> Parsed<Token> {
        if self.kind() == kind {
            return Ok(self.take());
        }
        self.note(Expected::Token(kind));
        Err(EmptyErr::default())
    }

    fn expected<T>(&mut self, phrase: &'static str) -> Parsed<T> {
        self.note(Expected::Phrase(phrase));
        Err(EmptyErr::default())
    }

    /// The span of the next token, or else of the last.
    fn here(&mut self) -> Span {
        self.rest().first().or(self.taken().last()).map(|token| token.span).unwrap_or_default()
    }

    /// From `start` to the end of the last token read.
    fn since(&mut self, start: Span) -> Span {
        self.taken().last().map_or(start, |last| start.to(last.span))
    }

    fn next_text(&mut self) -> &'t str {
        self.rest().first().map_or("", |token| self.source(token.span))
    }
}

impl<'t> Look<'t> for Input<'t, '_> {
    fn position(&self) -> usize {
        *self.cursor().inner()
    }

    fn rest(&mut self) -> &'t [Token] {
        let at = self.position();
        let state = &self.state().0;
        if at < state.furthest { &[] } else { &state.tokens[at..] }
    }

    fn taken(&mut self) -> &'t [Token] {
        let at = self.position();
        &self.state().0.tokens[..at]
    }

    fn source(&mut self, span: Span) -> &'t str {
        &self.state().0.text[span.range()]
    }

    fn in_atom(&mut self) -> bool {
        self.state().0.mumei
    }

    fn take(&mut self) -> Token {
        self.next().expect("a rule takes only a token that it has seen")
    }

    fn note(&mut self, what: Expected) {
        let at = self.position();
        let state = &mut self.state().0;
        if at > state.furthest {
            state.furthest = at;
            state.expected.clear();
        }
        if at == state.furthest {
            state.expected.push(what);
        }
    }

    fn refuse<T>(&mut self, why: impl Into<Box<Diagnostic>>) -> Parsed<T> {
        let at = self.position();
        let state = &mut self.state().0;
        // After a failure further on, this rule has seen only part of what was written.
        if at >= state.furthest {
            state.refusal = Some(why.into());
            state.furthest = usize::MAX;
        }
        Err(EmptyErr::default())
    }

    fn nested<T>(&mut self, body: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let state = &mut self.state().0;
        let outer_deepest = std::mem::replace(&mut state.deepest, state.depth);
        state.depth += 1;
        let result = self.push_down().and_then(|()| crate::threads::with_stack(|| body(self)));
        let state = &mut self.state().0;
        state.depth -= 1;
        state.deepest = state.deepest.max(outer_deepest);
        result
    }

    fn push_down(&mut self) -> Parsed<()> {
        let state = &mut self.state().0;
        state.deepest += 1;
        if state.deepest <= MAX_DEPTH {
            return Ok(());
        }
        let message = format!("this is nested or chained more than {MAX_DEPTH} levels deep");
        let error = Diagnostic::error(Code::Limit, self.here(), message);
        self.refuse(error.with_help("name its parts with `let`, or move them into functions"))
    }
}
