//! The checksum line by which forge knows an output that is still as it wrote it.

/// Before the checksum of the other lines.
const STAMP: &str = "Written by forge, checksum ";

/// Where a kind of file has room for a line that its readers skip.
#[derive(Clone, Copy)]
pub enum Stamp {
    /// At the end, after this start of a comment. A program's loader ignores anything there.
    Comment(&'static str),
    Html,
    /// As the first member of an indented object.
    Json,
}

impl Stamp {
    pub fn on(self, content: &[u8]) -> Vec<u8> {
        let text = String::from_utf8_lossy(content);
        let stamp = format!("{STAMP}{}", checksum(text.lines()));
        let line = match self {
            Stamp::Comment(start) => format!("{start} {stamp}\n"),
            Stamp::Html => format!("<!-- {stamp} -->\n"),
            Stamp::Json => return text.replacen('\n', &format!("\n  \"$comment\": \"{stamp}\",\n"), 1).into_bytes(),
        };
        [content, if content.ends_with(b"\n") { b"" } else { b"\n" }, line.as_bytes()].concat()
    }

    /// Whether nothing of the user's is lost if `new`, which has no stamp yet, takes the place of `old`.
    pub fn lets_replace(old: &[u8], new: &[u8]) -> bool {
        let text = String::from_utf8_lossy(old);
        let (stamps, others): (Vec<&str>, Vec<&str>) = text.lines().partition(|line| line.contains(STAMP));
        old == new || matches!(stamps[..], [stamp] if stamp.contains(&checksum(others.into_iter())))
    }
}

/// The same for any line ends.
fn checksum<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    blake3::hash(Vec::from_iter(lines).join("\n").trim_end().as_bytes()).to_hex()[..16].into()
}
