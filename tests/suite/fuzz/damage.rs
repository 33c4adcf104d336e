//! Small random changes to a text, with spare parts from other texts of its kind.

use fastrand::Rng;

const ODDITIES: [&str; 20] = [
    "\0", "\r", "\r\n", "\n", "\t", "\u{feff}", "é", "漢", "🦀", "e\u{301}", "\u{202e}", "\u{2028}", "\x1b[2J", "\\",
    "\"", "'", "/*", "//", "`", "?0",
];
const NUMBERS: [&str; 10] =
    ["0", "1", "64", "256", "-1", "4294967296", "9223372036854775808", "18446744073709551616", "1e999", "0.5"];

/// Words, numbers, runs of white space, and single marks.
fn pieces(text: &str) -> Vec<&str> {
    let class = |c: char| (c.is_alphanumeric() || c == '_', c.is_whitespace());
    let joined = |(before, after): (char, char)| class(before) == class(after) && class(after) != (false, false);
    let pairs = text.chars().zip(text.char_indices().skip(1));
    let cuts = pairs.filter(|(before, (_, after))| !joined((*before, *after))).map(|(_, (at, _))| at);
    let cuts: Vec<usize> = [0].into_iter().chain(cuts).chain([text.len()]).collect();
    cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect()
}

/// Putting a piece for one of its own sort mostly keeps the syntax, so that the stages after the parser are reached.
fn sort(piece: &str) -> u8 {
    match piece.chars().next() {
        Some('0'..='9') => 0,
        Some('A'..='Z') => 1,
        Some('a'..='z' | '_') => 2,
        Some('+' | '-' | '*' | '/' | '%' | '<' | '>' | '^') => 3,
        _ => 4,
    }
}

pub fn damaged(random: &mut Rng, text: &str, spare: &str, changes: usize) -> String {
    let (mut all, spare) = (pieces(text), pieces(spare));
    for _ in 0..changes {
        let at = random.usize(..all.len());
        let end = (at + random.usize(1..8)).min(all.len());
        let from = random.usize(..spare.len());
        match random.u8(..16) {
            0 => all[at..end].fill(""),
            1 => all[at] = "",
            2 => all.insert(at, random.choice(ODDITIES).unwrap()),
            3 => _ = all.splice(at..at, all[at..end].repeat(random.usize(1..4).pow(3))),
            4 => _ = all.splice(at..end, spare[from..].iter().take(random.usize(1..12)).copied()),
            5 if random.u8(..8) == 0 => all.truncate(at + 1),
            5 | 6 => {
                if let Some(number) = all[at..].iter_mut().find(|piece| sort(piece) == 0) {
                    *number = random.choice(NUMBERS).unwrap();
                }
            }
            choice => {
                let Some(at) = (at..all.len()).find(|&at| sort(all[at]) < 4) else { continue };
                let near = &all[at.saturating_sub(80)..(at + 80).min(all.len())];
                let others = if choice < 9 { &spare[from..] } else { near };
                let alike: Vec<&str> = others.iter().copied().filter(|other| sort(other) == sort(all[at])).collect();
                all[at] = random.choice(alike).unwrap_or(all[at]);
            }
        }
    }
    all.concat()
}
