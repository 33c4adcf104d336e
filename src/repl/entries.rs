//! Gathers lines into entries: commands, expressions and items. Typed, pasted and piped lines all come through here.

use crate::session::{Entry, EntryKind, EntryProgress, classify, follows_item, inside_brackets, starts_item};

/// The lines of an entry that is not finished.
#[derive(Default)]
pub struct Pending {
    text: String,
}

impl Pending {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Takes a pasted or piped line, and gives the entries that it finishes. Whether a blank line ends an item
    /// that lacks its body is left to the line after it, since files have such lines.
    pub fn push(&mut self, line: &str) -> Vec<String> {
        let line = line.trim_start_matches('\u{feff}').trim_end_matches('\r');
        let mut finished = Vec::new();
        if is_command(line, &self.text) {
            finished.extend(self.finish());
            finished.push(line.trim().to_owned());
            return finished;
        }
        if self.ends_before(line) {
            finished.extend(self.finish());
        }
        self.text += line;
        self.text.push('\n');
        if !inside_brackets(&self.text) {
            let blank = line.trim().is_empty();
            let ends = match classify(&self.text) {
                // Comments stay with the item below them.
                Entry { kind: EntryKind::Empty, .. } => blank,
                Entry { progress: EntryProgress::Complete, .. } => true,
                Entry { kind: EntryKind::Items, progress: EntryProgress::Unfinished } => false,
                _ => blank,
            };
            finished.extend(ends.then(|| self.finish()).flatten());
        }
        finished
    }

    /// Takes a typed line. A blank one submits at once; inside brackets, it takes two.
    pub fn push_typed(&mut self, line: &str) -> Vec<String> {
        if line.trim().is_empty() && (!inside_brackets(&self.text) || self.ends_blank()) {
            return self.finish().into_iter().collect();
        }
        self.push(line)
    }

    /// Gives what there is, as at the end of input.
    pub fn finish(&mut self) -> Option<String> {
        let text = std::mem::take(&mut self.text);
        (!text.trim().is_empty()).then(|| text.trim_end().to_owned())
    }

    fn ends_blank(&self) -> bool {
        self.text.lines().next_back().is_some_and(|last| last.trim().is_empty())
    }

    fn ends_before(&self, line: &str) -> bool {
        let at_margin = line.starts_with(|first: char| !first.is_whitespace());
        if at_margin && !inside_brackets(&self.text) && follows_item(&self.text, line) {
            return true;
        }
        if self.is_empty() || !(starts_item(line) || at_margin && self.ends_blank()) {
            return false;
        }
        if inside_brackets(&self.text) {
            // Unless it is a comment that is open, a bracket was forgotten.
            return at_margin
                && starts_item(line)
                && self.text.matches("/*").count() <= self.text.matches("*/").count();
        }
        match classify(&self.text) {
            Entry { kind: EntryKind::Empty, .. } => false,
            // It may be only the attributes of this item. If not, the parser tells the two apart.
            Entry { kind: EntryKind::Items, progress: EntryProgress::Unfinished } => {
                !starts_item(line) && !line.starts_with('{')
            }
            _ => true,
        }
    }
}

/// Inside an entry, an indented `: u32` or a `::new()` only goes on with it.
fn is_command(line: &str, pending: &str) -> bool {
    let rest = line.trim_start().strip_prefix(':');
    rest.is_some_and(|rest| pending.is_empty() || rest.starts_with(|first: char| first.is_ascii_alphabetic()))
}

pub fn is_definition(entry: &str) -> bool {
    !is_command(entry, "") && classify(entry).kind == EntryKind::Items
}

/// The entries that Enter finishes at the end of `text`, and the text that is left to go on with.
pub fn split_typed(text: &str) -> (Vec<String>, String) {
    let (mut pending, mut finished, last) = split_lines(text);
    finished.extend(pending.push_typed(last));
    (finished, pending.text)
}

/// The same for pasted text, whose last line is entered only if it completes an item.
pub fn split_pasted(text: &str) -> (Vec<String>, String) {
    let (pending, mut finished, last) = split_lines(text);
    let rest = pending.text + last;
    if !is_command(last, "") && classify(&rest) == (Entry { kind: EntryKind::Items, progress: EntryProgress::Complete })
    {
        finished.push(rest);
        return (finished, String::new());
    }
    (finished, rest)
}

/// Enters every line but the last.
fn split_lines(text: &str) -> (Pending, Vec<String>, &str) {
    let mut lines = text.split('\n');
    let last = lines.next_back().unwrap_or_default();
    let mut pending = Pending::default();
    let finished = lines.flat_map(|line| pending.push(line)).collect();
    (pending, finished, last)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each entry, after the number of the line that submitted it; 0 is the end of input.
    fn piped(text: &str) -> Vec<(usize, String)> {
        let mut pending = Pending::default();
        let mut entries = Vec::new();
        for (number, line) in (1..).zip(text.split_terminator('\n')) {
            entries.extend(pending.push(line).into_iter().map(|entry| (number, entry)));
        }
        entries.into_iter().chain(pending.finish().map(|entry| (0, entry))).collect()
    }

    fn submitted_at(text: &str) -> Vec<usize> {
        piped(text).into_iter().map(|(line, _)| line).collect()
    }

    #[test]
    fn an_item_is_submitted_when_it_cannot_go_on() {
        assert_eq!(submitted_at("fn f() -> u8\n req true ens true fx pure\n{\n\n1\n}\nf()"), [6, 7]);
        assert_eq!(submitted_at("atom f(x)\r\nrequires: x > 0;\r\nbody: x;\r\n"), [3]);
    }

    #[test]
    fn or_else_by_a_blank_line_a_command_the_next_item_or_the_end() {
        assert_eq!(submitted_at("struct A { x: u8 }\ninv x > 0\n\n"), [3]);
        assert_eq!(submitted_at("struct A { x: u8 }\ninv x > 0\n&& x < 9\nA { x: 1 }"), [4, 4]);
        assert_eq!(submitted_at("struct A { x: u8 }\n:show"), [2, 2]);
        assert_eq!(submitted_at("atom f(x) body: x\natom g(x) body: x"), [2, 0]);
        assert_eq!(submitted_at("fn broken() {\natom g(x) body: x;\n1 +\n\n"), [2, 2, 4]);
        assert_eq!(submitted_at("atom f(x) requires: x > 0;\n\n1 + 1"), [3, 3]);
    }

    #[test]
    fn comments_attributes_and_blank_lines_stay_with_their_item() {
        let item = "// why\n/// what\n#[opaque]\nspec fn f() -> u8\n\n{ 1 }";
        assert_eq!(piped(item), [(6, item.to_owned())]);
    }

    #[test]
    fn a_typed_blank_line_submits_but_inside_brackets_it_takes_two() {
        assert_eq!(split_typed("atom f(x)\n"), (vec!["atom f(x)".into()], String::new()));
        assert_eq!(split_typed("fn f() {\n"), (vec![], "fn f() {\n\n".into()));
        assert_eq!(split_typed("fn f() {\n\n"), (vec!["fn f() {".into()], String::new()));
    }

    #[test]
    fn the_last_pasted_line_waits_for_enter_unless_it_completes_an_item() {
        assert_eq!(split_pasted("atom f(x)\nbody: x;"), (vec!["atom f(x)\nbody: x;".into()], String::new()));
        assert_eq!(split_pasted("1 + 1\n:drop f"), (vec!["1 + 1".into()], ":drop f".into()));
    }
}
