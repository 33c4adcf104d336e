//! Keeps users' text from acting on the terminal, and spells forge's symbols in ASCII.

use crate::session::visible;

/// What stands for a character within a row.
pub fn shown(letter: char) -> char {
    if letter == '\n' { '␊' } else { visible(letter) }
}

/// The nearest ASCII character.
pub fn ascii(letter: char) -> char {
    match letter {
        '\0'..='\x7f' => letter,
        '✓' => '+',
        '✗' => 'x',
        '≈' | '…' => '~',
        '→' | '▸' | '▌' => '>',
        '○' => 'o',
        '←' => '<',
        '↑' => '^',
        '↓' | '▾' => 'v',
        '─' | '·' => '-',
        '│' => '|',
        '┃' => '#',
        '\u{2500}'..='\u{257f}' => '+',
        _ => '?',
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_control_character_gets_through() {
        assert_eq!("a\x1b[2J\r\u{9b}\u{202e}漢".chars().map(shown).collect::<String>(), "a␛[2J␍��漢");
        assert!(('\0'..='\u{ffff}').all(|letter| !shown(letter).is_control() && ascii(letter).is_ascii()));
    }
}
