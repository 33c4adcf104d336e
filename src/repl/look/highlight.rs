//! Syntax highlighting with syntect, a line at a time. The grammar loads on a thread of its own,
//! and until it is ready text is plain, so that nothing waits for it.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxDefinition, SyntaxSet, SyntaxSetBuilder};

use super::Role;

/// Bytes of a line past this stay plain, so that a huge line cannot stall typing.
const LONGEST_LINE: usize = 1000;
const CACHED_LINES: usize = 4096;
const SCOPES: [(&str, Role); 10] = [
    ("comment", Role::Comment),
    ("string", Role::String),
    ("constant", Role::Constant),
    ("keyword.operator", Role::Operator),
    ("keyword.other", Role::Contract),
    ("keyword", Role::Keyword),
    ("meta.annotation", Role::Keyword),
    ("support", Role::Builtin),
    ("storage.type", Role::Type),
    ("entity.name", Role::Function),
];

static GRAMMAR: OnceLock<Grammar> = OnceLock::new();

pub type Token = (Range<usize>, Role);

struct Grammar {
    syntaxes: SyntaxSet,
    roles: [(Scope, Role); SCOPES.len()],
    block_comment: Scope,
}

/// A line's tokens, and how many block comments are open at its end.
type Parsed = (Rc<[Token]>, u8);

impl Grammar {
    fn load() -> Self {
        let text = include_str!("../../../themes/forge.sublime-syntax");
        let mut syntaxes = SyntaxSetBuilder::new();
        syntaxes.add(SyntaxDefinition::load_from_str(text, false, None).expect("the grammar is tested"));
        let scope = |name| Scope::new(name).expect("the grammar is tested");
        let roles = SCOPES.map(|(name, role)| (scope(name), role));
        let grammar = Grammar { syntaxes: syntaxes.build(), roles, block_comment: scope("comment.block") };
        // Patterns are compiled on first use, which should be on this thread.
        grammar.parse("x /* y */ z", 0);
        grammar
    }

    fn parse(&self, line: &str, open_comments: u8) -> Option<Parsed> {
        let mut state = ParseState::new(&self.syntaxes.syntaxes()[0]);
        let mut stack = ScopeStack::new();
        for (_, step) in state.parse_line(&"/* ".repeat(open_comments.into()), &self.syntaxes).ok()? {
            stack.apply(&step).ok()?;
        }
        let steps = state.parse_line(line, &self.syntaxes).ok()?;
        let mut tokens = Vec::new();
        for (range, step) in ScopeRangeIterator::new(&steps, line) {
            stack.apply(step).ok()?;
            let innermost = stack.as_slice().last();
            let role = innermost.and_then(|&scope| self.roles.iter().find(|(prefix, _)| prefix.is_prefix_of(scope)));
            tokens.extend(role.filter(|_| !range.is_empty()).map(|&(_, role)| (range, role)));
        }
        let open = stack.as_slice().iter().filter(|&&scope| self.block_comment.is_prefix_of(scope)).count();
        Some((tokens.into(), open.try_into().unwrap_or(u8::MAX)))
    }
}

#[derive(Default)]
pub struct Highlighter {
    cache: RefCell<FxHashMap<(String, u8), Parsed>>,
}

impl Highlighter {
    /// Loads the grammar, which takes some tens of milliseconds. Call it on a thread that nothing waits for.
    pub fn load() {
        GRAMMAR.get_or_init(Grammar::load);
    }

    /// The tokens of the lines in `wanted`. Of the lines above, only those that may open or close a comment are read.
    pub fn lines<'a>(&self, lines: impl Iterator<Item = &'a str>, wanted: Range<usize>) -> Vec<Rc<[Token]>> {
        let mut open_comments = 0;
        let mut found = Vec::new();
        for (number, line) in lines.take(wanted.end).enumerate() {
            if wanted.contains(&number) || (line.contains('*') && (line.contains("/*") || line.contains("*/"))) {
                let (tokens, open) = self.line(line, open_comments).unwrap_or_default();
                open_comments = open;
                found.extend(wanted.contains(&number).then_some(tokens));
            }
        }
        found
    }

    /// The tokens of a piece of code on one line.
    pub fn phrase(&self, code: &str) -> Rc<[Token]> {
        self.line(code, 0).unwrap_or_default().0
    }

    fn line(&self, line: &str, open_comments: u8) -> Option<Parsed> {
        let grammar = GRAMMAR.get()?;
        let key = (line[..line.floor_char_boundary(LONGEST_LINE)].to_owned(), open_comments);
        let mut cache = self.cache.borrow_mut();
        if let Some(parsed) = cache.get(&key) {
            return Some(parsed.clone());
        }
        if cache.len() == CACHED_LINES {
            cache.clear();
        }
        let parsed = grammar.parse(&key.0, open_comments)?;
        cache.insert(key, parsed.clone());
        Some(parsed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn roles(text: &str, line: usize) -> String {
        Highlighter::load();
        let tokens = Highlighter::default().lines(text.lines(), line..line + 1).remove(0);
        let line = text.lines().nth(line).unwrap();
        tokens.iter().map(|(range, role)| format!("{role:?}({})", &line[range.clone()])).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn both_spellings_are_highlighted_and_keywords_inside_names_are_not() {
        assert_eq!(
            roles("fn f(prefix: u8) req request < 0x1F // é", 0),
            "Keyword(fn) Function(f) Type(u8) Contract(req) Operator(<) Constant(0x1F) Comment(// é)"
        );
        assert_eq!(
            roles(r#"atom g() ensures: result; body: "a\"//";"#, 0),
            r#"Keyword(atom) Function(g) Contract(ensures) Builtin(result) Contract(body) String("a\"//")"#
        );
    }

    #[test]
    fn a_comment_that_opens_above_the_wanted_lines_is_seen() {
        let text = "/* a /* b */\nlet\nlet */\nlet \"/*\"\nlet";
        assert_eq!(roles(text, 1), "Comment(let)");
        assert_eq!(roles(text, 4), "Keyword(let)");
    }
}
