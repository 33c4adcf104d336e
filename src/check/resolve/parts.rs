//! The parts of the library that need no import, and which of their items a program's words reach.
//!
//! Only those items are parsed and checked. They are found by their layout alone, which `forge fmt` gives: an item
//! starts at the margin, and a member of an `impl` two spaces in.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::built_in::integer_named;

macro_rules! files {
    ($($file:literal)*) => { &[$(($file, include_str!(concat!("../../../stdlib/", $file))),)*] };
}

/// A part sees those before it. One under `rust/` is for Rust files alone.
const FILES: &[(&str, &str)] = files!(
    "ghost.th"

    "seq.th"
    "set.th"
    "multiset.th"
    "relations.th"
    "rust/vstd.th"

    "option.th"
    "integers.template"
    "chars.template"
    "ordering.th"

    "slices.th"
    "sorting.th"
    "strings.th"
    "parsing.template"

    "rust/math.rs" "rust/products.rs" "rust/quotients.rs" "rust/powers.rs" "rust/bits.template"
    "collections.th"
    "iterators.th"
    "operators.template"
    "making.template"
    "views.template"

    "rust/slices.th"
    "rust/strings.th"
    "rust/maps.th"
    "rust/progress.th"
);

/// `//! for T U = u8 u16, i8 i16` repeats the text up to the next such line, with each row put for the names.
const TEMPLATE_HEAD: &str = "//! for ";

/// The lines around the items of a part in Verus's spelling.
const VERUS_BLOCK: [&str; 2] = ["verus! {\n", "} // verus!\n"];

/// Above an item: the words of a program for which the checker itself calls it.
const REACHED_BY: &str = "// reached by: ";

/// The types that a program has without naming them, and the method that `len(x)` calls.
const UNWRITTEN: &str = "u8 u64 i32 i64 .len";

pub struct Part {
    pub id: String,
    pub text: Arc<str>,
    pub is_template: bool,
    pub is_for_rust: bool,
}

impl Part {
    /// Its ending tells its spelling.
    pub fn path(&self) -> String {
        format!("{}.{}", self.id, if self.text.ends_with(VERUS_BLOCK[1]) { "rs" } else { "th" })
    }
}

pub static PARTS: LazyLock<Vec<Part>> = LazyLock::new(|| {
    let part = |(file, text): &(&str, &str)| {
        let (stem, ending) = file.rsplit_once('.').expect("a file has an ending");
        let (is_template, is_for_rust) = (ending == "template", stem.starts_with("rust/"));
        let text = if is_template { Cow::Owned(expanded(text)) } else { Cow::Borrowed(*text) };
        Part { id: format!("std/{stem}"), text: text.into(), is_template, is_for_rust }
    };
    FILES.iter().map(part).collect()
});

/// The position of a part among all.
pub fn rank(id: &str) -> Option<usize> {
    let stem = id.strip_prefix("std/")?;
    FILES.iter().position(|(file, _)| file.strip_prefix(stem).is_some_and(|ending| ending.starts_with('.')))
}

fn expanded(template: &str) -> String {
    let mut sections = template.split(TEMPLATE_HEAD);
    let mut text = sections.next().unwrap_or_default().to_owned();
    for section in sections {
        let (head, body) = section.split_once('\n').unwrap_or_default();
        let (names, rows) = head.split_once('=').expect("a template has rows");
        let names: Vec<&str> = names.split_whitespace().collect();
        let (mut holes, mut done) = (Vec::new(), 0);
        for (start, _) in body.match_indices(|letter: char| letter.is_ascii_uppercase()) {
            let word = body[start..].split(|letter: char| !letter.is_ascii_alphanumeric()).next().unwrap_or_default();
            let starts_word = !body[..start].ends_with(|letter: char| letter.is_ascii_alphanumeric());
            if let Some(column) = names.iter().position(|name| starts_word && *name == word) {
                holes.push((&body[done..start], column));
                done = start + word.len();
            }
        }
        for row in rows.split(',') {
            let row: Vec<&str> = row.split_whitespace().collect();
            text.extend(holes.iter().flat_map(|(before, column)| [*before, row[*column]]));
            text.push_str(&body[done..]);
        }
    }
    text
}

/// An item, a member of an `impl` without a trait, or one of the two ends of such an `impl`.
pub struct Piece {
    pub part: usize,
    pub range: Range<usize>,
    /// Empty for an `impl`.
    pub name: &'static str,
    /// The type whose `impl` it is, or stands in.
    pub owner: &'static str,
    /// For a member the start of its `impl`, and for that the end.
    needs: Option<usize>,
    /// It is of no use until this type is reached.
    guard: Option<Word>,
}

impl Piece {
    pub fn text(&self) -> &'static str {
        &PARTS[self.part].text[self.range.clone()]
    }
}

/// A name that the parts have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Word(usize);

#[derive(Default)]
pub struct Index {
    pub pieces: Vec<Piece>,
    /// The names of items, and those of members.
    words: [FxHashMap<&'static str, Word>; 2],
    /// By word.
    declared: Vec<Vec<usize>>,
}

pub static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    let mut types = Vec::new();
    PARTS.iter().enumerate().for_each(|(position, part)| index.read(position, &part.text, &mut types));
    for position in 0..index.pieces.len() {
        let owner = index.pieces[position].owner;
        if !owner.is_empty() && (integer_named(owner).is_some() || types.contains(&owner)) {
            index.pieces[position].guard = Some(index.word(owner, false));
        }
    }
    index
});

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn first_word(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches(is_in_word).len()]
}

/// The keyword that starts an item on this line, and what follows it.
fn opening(line: &str) -> Option<(&str, &str)> {
    let word = first_word(line);
    match word {
        "pub" | "open" | "spec" | "proof" | "broadcast" => opening(line[word.len()..].trim_start()),
        "fn" | "struct" | "enum" | "type" | "const" | "trait" | "impl" | "group" => {
            Some((word, line[word.len()..].trim_start()))
        }
        _ => None,
    }
}

/// What follows the `<…>` that `text` may start with.
fn after_generics(text: &str) -> &str {
    let mut depth = 0;
    let rest = text.trim_start_matches(|letter| {
        let is_inside = depth > 0 || letter == '<';
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        is_inside
    });
    rest.trim_start()
}

impl Index {
    fn word(&mut self, name: &'static str, is_member: bool) -> Word {
        *self.words[usize::from(is_member)].entry(name).or_insert_with(|| {
            self.declared.push(Vec::new());
            Word(self.declared.len() - 1)
        })
    }

    /// Has a name reach the latest piece.
    fn declare(&mut self, name: &'static str, is_member: bool) {
        let Word(word) = self.word(name, is_member);
        self.declared[word].push(self.pieces.len() - 1);
    }

    fn start(&mut self, part: usize, start: usize, (name, owner): (&'static str, &'static str), needs: Option<usize>) {
        if let Some(last) = self.pieces.last_mut().filter(|last| last.part == part) {
            last.range.end = start;
        }
        self.pieces.push(Piece { part, range: start..PARTS[part].text.len(), name, owner, needs, guard: None });
    }

    fn read(&mut self, part: usize, text: &'static str, types: &mut Vec<&'static str>) {
        let (mut end, mut preamble, mut open, mut triggers) = (0, None, None::<usize>, "");
        let mut block = None;
        for line in text.split_inclusive('\n') {
            let (here, code) = (end, line.trim_start_matches(' '));
            end += line.len();
            let indent = line.len() - code.len();
            if code.starts_with(['/', '#']) {
                preamble.get_or_insert(here);
                triggers = code.strip_prefix(REACHED_BY).unwrap_or(triggers);
                continue;
            }
            let start = preamble.take().unwrap_or(here);
            match (indent, Some(code).filter(|_| indent <= 2).and_then(opening), open) {
                (0, Some(("impl", rest)), _) => match after_generics(rest).split_once(" for ") {
                    Some((of, target)) => {
                        self.start(part, start, ("", first_word(target)), None);
                        self.declare(first_word(of), false);
                        // An operator reaches the impls of a library's type without naming their trait.
                        if types.contains(&first_word(target)) {
                            self.declare(first_word(target), false);
                        }
                    }
                    None => {
                        self.start(part, start, ("", first_word(after_generics(rest))), None);
                        open = Some(self.pieces.len() - 1);
                    }
                },
                (0, Some((keyword, rest)), _) => {
                    self.start(part, start, (first_word(rest), ""), block);
                    self.declare(first_word(rest), false);
                    types.extend(matches!(keyword, "struct" | "enum").then(|| first_word(rest)));
                }
                (0, None, None) if VERUS_BLOCK.contains(&code) => {
                    self.start(part, here, ("", ""), None);
                    let own = self.pieces.len() - 1;
                    if let Some(head) = block.replace(own) {
                        self.pieces[head].needs = Some(own);
                    }
                }
                (0, None, Some(head)) if code.starts_with('}') => {
                    self.start(part, here, ("", ""), None);
                    (self.pieces[head].needs, open) = (Some(self.pieces.len() - 1), None);
                }
                (2, Some((_, rest)), Some(head)) => {
                    self.start(part, start, (first_word(rest), self.pieces[head].owner), open);
                    self.declare(first_word(rest), true);
                }
                _ => {}
            }
            for trigger in std::mem::take(&mut triggers).split_whitespace() {
                self.declare(trigger.trim_start_matches('.'), trigger.starts_with('.'));
            }
        }
    }

    /// The parts' names that `text` has. After a `.` a word is a member's, after `::` either, and else an item's.
    pub fn words_in(&self, text: &str) -> Vec<Word> {
        let (mut found, mut rest, mut before, mut has_quote) = (Vec::new(), text, [' '; 2], false);
        while let Some(letter) = rest.chars().next() {
            let word = first_word(rest);
            let length = match letter {
                _ if !word.is_empty() => {
                    let name = match word {
                        "BITS" => "u32",
                        _ if letter.is_ascii_digit() => &word[word.rfind(['u', 'i']).unwrap_or(0)..],
                        _ => word,
                    };
                    let tables = match before {
                        [':', ':'] | ['*', '/'] => &self.words[..],
                        [other, '.'] if other != '.' => &self.words[1..],
                        _ => &self.words[..1],
                    };
                    found.extend(tables.iter().filter_map(|table| table.get(name)));
                    before = [' '; 2];
                    word.len()
                }
                '/' if rest.starts_with("//") && !has_quote => rest.find(['\n', '\r']).unwrap_or(rest.len()),
                _ => {
                    has_quote = letter == '"' || has_quote && letter != '\n';
                    let quoted = [('"', "String"), ('\'', "char")].into_iter().find(|(quote, _)| *quote == letter);
                    found.extend(quoted.and_then(|(_, ty)| self.words[0].get(ty)));
                    before = if letter.is_whitespace() { before } else { [before[1], letter] };
                    letter.len_utf8()
                }
            };
            rest = &rest[length..];
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// By part, the positions of the pieces that `words` reach, at any remove.
    pub fn reach(&self, words: impl IntoIterator<Item = Word>, has_rust: bool) -> Vec<Vec<usize>> {
        let mut pending: Vec<Word> = words.into_iter().chain(self.words_in(UNWRITTEN)).collect();
        let (mut is_reached, mut is_kept) = (vec![false; self.declared.len()], vec![false; self.pieces.len()]);
        let mut waiting = FxHashMap::<usize, Vec<usize>>::default();
        while let Some(Word(word)) = pending.pop() {
            if std::mem::replace(&mut is_reached[word], true) {
                continue;
            }
            let mut due = [&self.declared[word][..], &waiting.remove(&word).unwrap_or_default()[..]].concat();
            while let Some(position) = due.pop() {
                let piece = &self.pieces[position];
                match piece.guard {
                    _ if is_kept[position] || PARTS[piece.part].is_for_rust && !has_rust => {}
                    Some(Word(guard)) if !is_reached[guard] => waiting.entry(guard).or_default().push(position),
                    _ => {
                        is_kept[position] = true;
                        pending.extend(self.words_in(piece.text()));
                        due.extend(piece.needs);
                    }
                }
            }
        }
        let mut kept = vec![Vec::new(); PARTS.len()];
        (0..self.pieces.len()).filter(|at| is_kept[*at]).for_each(|at| kept[self.pieces[at].part].push(at));
        kept
    }

    /// The text of a part with spaces for all but the `kept` pieces, so that those stand where they stood.
    pub fn excerpt(&self, kept: &[usize]) -> String {
        let mut text = String::new();
        for piece in kept.iter().map(|position| &self.pieces[*position]) {
            if piece.range.start > text.len() {
                text += &" ".repeat(piece.range.start - text.len() - 1);
                text.push('\n');
            }
            text += piece.text();
        }
        text
    }

    /// The pieces that a program can name, but for those that only Rust files have.
    pub fn named(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().filter(|piece| !piece.name.is_empty() && !PARTS[piece.part].is_for_rust)
    }
}
