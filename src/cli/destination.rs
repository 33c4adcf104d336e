//! Where a command's product goes: standard output for `-`, or else a file that is new or that forge wrote.

use std::path::Path;

use super::output::{Failure, print_bytes};
use crate::host;
use crate::session::{Replacing, Stamp, unwritten};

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

    /// For a text that people may go on to edit.
    pub fn write_stamped(self, path: &Path, content: &[u8], stamp: Stamp) -> Result<(), Failure> {
        if is_standard_output(path) {
            return print_bytes(content).map(drop);
        }
        self.write(path, &stamp.on(content), &|old| Stamp::lets_replace(old, content))
    }
}

/// Whether it is a JSON object with all these fields.
pub fn has_fields(content: &[u8], fields: &[&str]) -> bool {
    serde_json::from_slice::<serde_json::Value>(content)
        .is_ok_and(|json| fields.iter().all(|field| json.get(field).is_some()))
}
