//! Makes any text safe to print: nothing in it can move the cursor, change colours or reorder a line.

use std::borrow::Cow;

/// Replaces every control character but newline with one visible character, and a tab with a space, so columns
/// counted in characters stay right. A carriage return before a newline is dropped.
pub fn terminal_safe(text: &str) -> Cow<'_, str> {
    if text.chars().all(|c| visible(c) == c) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace("\r\n", "\n").chars().map(visible).collect())
}

/// What `terminal_safe` shows for one character.
pub fn visible(character: char) -> char {
    const PICTURES: u32 = 0x2400;
    match character {
        '\n' => '\n',
        '\t' => ' ',
        '\0'..='\x1f' => char::from_u32(PICTURES + u32::from(character)).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7f' => '␡',
        // The second block of controls, then line separators and the marks that change the direction of text.
        '\u{80}'..='\u{9f}'
        | '\u{61c}'
        | '\u{200e}'
        | '\u{200f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_visible_and_text_stays() {
        assert_eq!(terminal_safe("a\x1b[2J\tb\r\nc\rd\u{9b}\u{202e}é\x7f"), "a␛[2J b\nc␍d\u{fffd}\u{fffd}é␡");
    }
}
