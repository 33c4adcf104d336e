//! Where a command's product goes: standard output for `-`, or else a file that is new or that forge wrote.

use std::path::Path;

use super::output::{Failure, print_bytes};
use crate::host;
use crate::session::{Replacing, unwritten};

/// Before the checksum of a text's other lines.
const STAMP: &str = "Written by forge, checksum ";

#[derive(clap::Args, Clone, Copy, Default)]
pub struct Force {
    /// Replace the output even if forge did not write it, or it was changed since
    #[arg(long)]
    pub force: bool,
}

pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-")
}

impl Force {
    /// `is_own` recognises an earlier product of the same command.
    pub fn write(self, path: &Path, content: &[u8], is_own: &dyn Fn(&[u8]) -> bool) -> Result<(), Failure> {
        if is_standard_output(path) {
            return print_bytes(content).map(drop);
        }
        let replacing = if self.force { Replacing::Anything } else { Replacing::Own(is_own) };
        host::write(path, content, replacing).map_err(|error| unwritten(path, &error))
    }
}

/// Whether it is a JSON object with all these fields.
pub fn has_fields(content: &[u8], fields: &[&str]) -> bool {
    serde_json::from_slice::<serde_json::Value>(content)
        .is_ok_and(|json| fields.iter().all(|field| json.get(field).is_some()))
}

/// For a text that people may go on to edit. `comment` starts a comment; without one, it is an indented JSON object.
pub fn stamped(text: &str, comment: Option<&str>) -> String {
    let stamp = format!("{STAMP}{}", checksum(text.lines()));
    match comment {
        Some(comment) => format!("{}\n{comment} {stamp}\n", text.strip_suffix('\n').unwrap_or(text)),
        None => text.replacen('\n', &format!("\n  \"$comment\": \"{stamp}\",\n"), 1),
    }
}

/// Whether it is still as `stamped` made it, but for its line ends.
pub fn is_as_stamped(content: &[u8]) -> bool {
    let text = String::from_utf8_lossy(content);
    let (stamps, others): (Vec<&str>, Vec<&str>) = text.lines().partition(|line| line.contains(STAMP));
    matches!(stamps[..], [stamp] if stamp.contains(&checksum(others.into_iter())))
}

fn checksum<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    blake3::hash(Vec::from_iter(lines).join("\n").trim_end().as_bytes()).to_hex()[..16].into()
}
