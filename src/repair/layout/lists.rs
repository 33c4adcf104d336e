//! Verus writes each kind of clause as one list: a keyword, and expressions with commas between them.

use std::ops::Range;

use super::{Layout, Splice};
use crate::syntax::rust_words;

/// The keywords of a function's or a loop's lists, in the order in which Verus wants them.
#[rustfmt::skip]
const ORDER: [&str; 10] = [
    "requires", "recommends", "invariant_except_break", "invariant", "ensures", "default_ensures", "returns",
    "decreases", "opens_invariants", "no_unwind",
];

/// New lines, to stand after the token that ends at `anchor`.
struct Addition {
    anchor: usize,
    text: String,
    needs_comma: bool,
}

impl Layout<'_> {
    /// Adds `clauses`, each a keyword and an expression, to the lists in `region`. Their owner starts at `head`.
    pub(super) fn add_to_lists(&self, head: usize, region: Range<usize>, clauses: &[String]) -> Vec<Splice> {
        let mut additions: Vec<Addition> = Vec::new();
        for keyword in ORDER {
            let own = clauses.iter().filter_map(|clause| clause.strip_prefix(keyword)?.strip_prefix(' '));
            let Some(next) = self.addition(head, &region, keyword, &own.collect::<Vec<_>>()) else { continue };
            match additions.last_mut().filter(|last| last.anchor == next.anchor) {
                Some(last) => last.text += &next.text,
                None => additions.push(next),
            }
        }
        let splice = |Addition { anchor, text, needs_comma }| {
            let comma = if needs_comma { "," } else { "" };
            if self.ends_line(anchor) {
                let end = self.line_end(anchor);
                return Splice { range: anchor..end, text: format!("{comma}{}{text}", &self.text[anchor..end]) };
            }
            let next = self.text.len() - self.text[anchor..].trim_start().len();
            let step = if next < region.end { self.step() } else { "" };
            Splice { range: anchor..next, text: format!("{comma}{text}{}{}{step}", self.newline(), self.margin(head)) }
        };
        additions.into_iter().map(splice).collect()
    }

    fn addition(&self, head: usize, region: &Range<usize>, keyword: &str, added: &[&str]) -> Option<Addition> {
        added.first()?;
        let start = |word: &str| word.as_ptr().addr() - self.text.as_ptr().addr();
        let rank = |word: &str| ORDER.iter().position(|known| *known == word);
        let all = rust_words(&self.text[region.clone()]);
        let end = all.iter().position(|word| rank(word) > rank(keyword)).unwrap_or(all.len());
        let (before, own) = (&all[..end], all.iter().position(|word| *word == keyword));
        let indented = |word: &&str| self.starts_line(start(word)).then(|| self.margin(start(word)).to_owned());
        let outer = all.iter().filter(|word| rank(word).is_some()).find_map(indented);
        let outer = outer.unwrap_or_else(|| format!("{}{}", self.margin(head), self.step()));
        let inner =
            own.and_then(|at| indented(before.get(at + 1)?)).unwrap_or_else(|| format!("{outer}{}", self.step()));
        let newline = self.newline();
        let heading = if own.is_some() { String::new() } else { format!("{newline}{outer}{keyword}") };
        Some(Addition {
            anchor: before.last().map_or(region.start, |last| start(last) + last.len()),
            text: added.iter().fold(heading, |text, expression| format!("{text}{newline}{inner}{expression},")),
            needs_comma: own.is_some() && before.last().is_some_and(|last| ![",", keyword].contains(last)),
        })
    }
}
