//! A row of text whose pieces have roles. It is the only way that text reaches a terminal, and it
//! holds no control character.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Highlighter, Role, Token, shown};

pub const TAB: &str = "    ";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pieces: Vec<(Role, String)>,
    is_flush: bool,
}

impl Row {
    pub fn new(role: Role, text: impl AsRef<str>) -> Row {
        Row::default().and(role, text)
    }

    /// A row for each line of the text.
    pub fn each(role: Role, text: &str) -> Vec<Row> {
        text.lines().map(|line| Row::new(role, line)).collect()
    }

    /// A line of code. Where tokens overlap, the first has its way.
    pub fn of_tokens(line: &str, tokens: &[Token]) -> Row {
        let mut row = Row::default();
        for (at, letter) in line.char_indices() {
            row.push(tokens.iter().find(|(range, _)| range.contains(&at)).map_or(Role::Text, |token| token.1), letter);
        }
        row
    }

    #[must_use]
    pub fn and(mut self, role: Role, text: impl AsRef<str>) -> Row {
        text.as_ref().chars().for_each(|letter| self.push(role, letter));
        self
    }

    #[must_use]
    pub fn then(mut self, rest: Row) -> Row {
        self.pieces.extend(rest.pieces);
        self
    }

    #[must_use]
    pub fn indented(self, columns: usize) -> Row {
        Row::new(Role::Text, " ".repeat(columns)).then(self)
    }

    /// A paragraph: what follows a break is not indented.
    #[must_use]
    pub fn flush(self) -> Row {
        Row { is_flush: true, ..self }
    }

    fn push(&mut self, role: Role, letter: char) {
        if self.pieces.last().is_none_or(|(last, _)| *last != role) {
            self.pieces.push((role, String::new()));
        }
        let last = self.pieces.len() - 1;
        match letter {
            '\t' => self.pieces[last].1.push_str(TAB),
            _ => self.pieces[last].1.push(shown(letter)),
        }
    }

    pub fn width(&self) -> usize {
        self.pieces.iter().map(|(_, text)| text.width()).sum()
    }

    pub fn text(&self) -> String {
        self.pieces.iter().map(|(_, text)| text.as_str()).collect()
    }

    /// The pieces, with those that are `Role::Code` cut into their tokens.
    pub fn highlighted(&self, highlighter: &Highlighter) -> Vec<(Role, String)> {
        let cut = |(role, text): &(Role, String)| match role {
            Role::Code => Row::of_tokens(text, &highlighter.phrase(text)).pieces,
            _ => vec![(*role, text.clone())],
        };
        self.pieces.iter().flat_map(cut).collect()
    }

    /// Breaks at spaces where it can, and indents what follows a break. Past `most` rows, it ends in `…`.
    pub fn wrapped(&self, width: usize, most: usize) -> Vec<Row> {
        let letters = self.pieces.iter().flat_map(|(role, text)| text.chars().map(|letter| (*role, letter)));
        let mut letters = letters.peekable();
        let hang = (letters.clone().take_while(|(_, letter)| *letter == ' ').count() + 2).min(width / 3);
        let hang = if self.is_flush { 0 } else { hang };
        let columns = |row: &[(Role, char)]| row.iter().map(|(_, letter)| letter.width().unwrap_or(0)).sum::<usize>();
        let (mut rows, mut row, mut used) = (Vec::new(), Vec::new(), 0);
        while let Some((role, letter)) = letters.next() {
            if used + letter.width().unwrap_or(0) > width && row.len() > hang {
                if rows.len() + 1 >= most {
                    row.pop();
                    row.push((Role::Faint, '…'));
                    break;
                }
                let space = row.iter().rposition(|(_, letter)| *letter == ' ').filter(|&at| at > hang.max(width / 3));
                let carried = row.split_off(space.filter(|_| letter != ' ').map_or(row.len(), |at| at + 1));
                rows.push(std::mem::replace(&mut row, [vec![(Role::Text, ' '); hang], carried].concat()));
                used = columns(&row);
                if letter == ' ' {
                    while letters.next_if(|(_, letter)| *letter == ' ').is_some() {}
                    continue;
                }
            }
            used += letter.width().unwrap_or(0);
            row.push((role, letter));
        }
        rows.push(row);
        let gather = |letters: Vec<(Role, char)>| {
            let mut row = Row::default();
            letters.into_iter().for_each(|(role, letter)| row.push(role, letter));
            row
        };
        rows.into_iter().map(gather).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(text: &str, width: usize, most: usize) -> Vec<String> {
        Row::new(Role::Text, text).wrapped(width, most).iter().map(|row| row.text().trim_end().to_owned()).collect()
    }

    #[test]
    fn rows_break_at_spaces_and_count_wide_characters_twice() {
        assert_eq!(wrapped("a + b fits in a u32", 12, 9), ["a + b fits", "  in a u32"]);
        assert_eq!(wrapped("漢字漢字漢字漢", 9, 9), ["漢字漢字", "  漢字漢"]);
        assert_eq!(wrapped(&"(".repeat(10_000), 6, 2), ["((((((", "  (((…"]);
    }
}
