//! The one way in which forge puts a file in the user's folders: whole or not at all, and only over what the caller
//! says may be there.

use std::fs::{self, File, Metadata, Permissions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::disk::resolve;
use crate::session::Replacing;

/// Forge writes nothing longer, so no more than this is read to tell whose a file is.
const MOST_COMPARED: u64 = 512 << 20;
const PATIENCE: Duration = Duration::from_secs(10);

/// A link stays a link, and the file keeps its permissions, its owner and its other names.
pub fn write(path: &Path, content: &[u8], replacing: Replacing) -> io::Result<()> {
    put(&resolve(path), content, replacing, false)
}

/// Always as a new file, since the old program may be running.
pub fn write_program(path: &Path, content: &[u8], replacing: Replacing) -> io::Result<()> {
    put(&resolve(path), content, replacing, true)
}

/// A hidden file that is removed unless it is persisted. The umask narrows `mode`, as for any new file.
pub(super) fn stage(folder: &Path, mode: u32) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".forge-").permissions(Permissions::from_mode(mode)).tempfile_in(folder)
}

fn put(path: &Path, content: &[u8], replacing: Replacing, is_program: bool) -> io::Result<()> {
    let (folder, existing) = (path.parent().unwrap_or(path), fs::metadata(path).ok());
    match &existing {
        Some(old) if !old.is_file() => return Err(io::Error::other("it is not a plain file")),
        Some(old) if old.permissions().readonly() => {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        _ => {}
    }
    let mut staged = stage(folder, if is_program { 0o777 } else { 0o666 })?;
    let can_rename = existing.filter(|_| !is_program).map_or(Ok(true), |old| imitate(staged.as_file(), &old))?;
    staged.write_all(content)?;
    staged.as_file().sync_all()?;

    // The comparison comes after all that is slow, and other forges wait until the file is in place.
    let _turn = File::open(folder).inspect(wait_for_turn);
    let present = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        file => {
            let mut bytes = Vec::new();
            file?.take(MOST_COMPARED).read_to_end(&mut bytes)?;
            Some(bytes)
        }
    };
    replacing.allow(present.as_deref())?;
    match present.filter(|_| !can_rename) {
        None => staged.persist(path).map(drop).map_err(|failure| failure.error),
        // If forge is killed here, the staged file has the whole new text.
        Some(old) => overwrite(path, content).inspect_err(|_| _ = overwrite(path, &old)),
    }
}

/// It goes on without the lock where the file system has none, or another program keeps it.
fn wait_for_turn(folder: &File) {
    let started = Instant::now();
    while matches!(folder.try_lock(), Err(TryLockError::WouldBlock)) && started.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Gives the new file the old one's owner and permissions, and says whether it can then take its place.
fn imitate(new: &File, old: &Metadata) -> io::Result<bool> {
    let has_owner = fchown(new, Some(old.uid()), Some(old.gid())).is_ok();
    new.set_permissions(old.permissions())?;
    Ok(has_owner && old.nlink() == 1)
}

fn overwrite(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)?;
    file.sync_all()
}
