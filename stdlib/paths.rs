//! The paths that an effect row grants, by name. `forge run` and a built program's broker both decide with it.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Each list is absolute and free of links. Where one is absent, every path is granted in that direction.
#[derive(Default)]
pub struct Paths {
    pub readable: Option<Vec<PathBuf>>,
    pub writable: Option<Vec<PathBuf>>,
    /// The writable paths that were given with a `/` at their end.
    folders: Vec<PathBuf>,
}

impl Paths {
    /// Makes the folders in `fixed`. If that fails, the program meets the same failure when it writes there.
    pub fn new(readable: Option<&[PathBuf]>, writable: Option<&[PathBuf]>, fixed: &[PathBuf]) -> Paths {
        fixed.iter().for_each(|folder| _ = fs::create_dir_all(folder));
        let resolved = |paths: &[PathBuf]| paths.iter().flat_map(|path| resolve(path)).collect();
        let folders = writable.unwrap_or_default().iter().filter(|path| path.as_os_str().as_bytes().ends_with(b"/"));
        let folders = folders.flat_map(|path| resolve(path)).collect();
        Paths { readable: readable.map(resolved), writable: writable.map(resolved), folders }
    }

    /// Succeeds if a resolved path may be read. As with Landlock, a missing one is missing wherever it is.
    pub fn admit_read(&self, path: &Path) -> io::Result<()> {
        if covers(&self.readable, path) { Ok(()) } else { fs::metadata(path).and(Err(denied())) }
    }

    /// Succeeds if a resolved path may be written, and makes the granted folder that it is in.
    pub fn admit_write(&self, path: &Path) -> io::Result<()> {
        if !covers(&self.writable, path) {
            return fs::metadata(path.parent().unwrap_or(path)).and(Err(denied()));
        }
        self.folders
            .iter()
            .filter(|folder| path.starts_with(folder) && path != *folder)
            .try_for_each(fs::create_dir_all)
    }
}

pub fn covers(granted: &Option<Vec<PathBuf>>, path: &Path) -> bool {
    granted.as_ref().is_none_or(|granted| granted.iter().any(|root| path.starts_with(root)))
}

/// `EACCES`, as the kernel gives.
pub fn denied() -> io::Error {
    io::Error::from_raw_os_error(13)
}

/// Where a path leads, or would lead once it is made.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(path) {
        Err(error) if error.kind() == ErrorKind::NotFound && path.file_name().is_some() => {
            let entry = resolve_entry(path)?;
            fs::read_link(&entry).map_or(Ok(entry.clone()), |target| resolve(&entry.with_file_name(target)))
        }
        found => found,
    }
}

/// Like `resolve`, but a link at the end stands for itself.
pub fn resolve_entry(path: &Path) -> io::Result<PathBuf> {
    let (folder, name) = path.parent().zip(path.file_name()).ok_or_else(denied)?;
    Ok(resolve(if folder.as_os_str().is_empty() { Path::new(".") } else { folder })?.join(name))
}
