//! `forge new`: a project with a manifest and one proved function.

use std::fs;
use std::path::Path;

use super::output::{Failure, file_failure, print, usage};
use crate::host::manifest::{FILE_NAME, VERSION};
use crate::session::{Replacing, terminal_safe};

const FIRST_SOURCE: &str = "\
/// Halfway from `low` to `high`, rounded down. Try `(low + high) / 2` for the body.
fn midpoint(low: u32, high: u32) -> u32
  req low <= high
  ens result == (low + high) / 2
  fx  pure
{
  low + (high - low) / 2
}
";

pub fn project(folder: &Path) -> Result<u8, Failure> {
    let whole = std::path::absolute(folder).map_err(|error| file_failure("make", folder, &error))?;
    let name = toml::Value::from(whole.file_name().map_or("project".into(), |name| name.to_string_lossy()).as_ref());
    let manifest = format!("version = {VERSION}\nname = {name}\nsources = [\"src\"]\n");
    let files = [(folder.join("src").join("main.th"), FIRST_SOURCE), (folder.join(FILE_NAME), &manifest)];
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.exists()) {
        return Err(usage(format!("`{}` exists already, so nothing was made", taken.display())));
    }
    for (path, text) in files {
        let made = fs::create_dir_all(path.parent().unwrap_or(folder));
        made.and_then(|()| crate::host::write(&path, text.as_bytes(), Replacing::NOTHING))
            .map_err(|error| file_failure("make", &path, &error))?;
    }
    let place = folder.display().to_string();
    print(&format!("made {}; in it, `forge check` verifies and `forge` opens the workspace\n", terminal_safe(&place)))?;
    Ok(0)
}
