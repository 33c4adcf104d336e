//! Source files on disk: finding and reading them.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use walkdir::WalkDir;

use super::manifest::Manifest;
use super::watch::{Follower, Watching};
use crate::session::{Files, Replacing, is_program, is_source};
use crate::syntax::MAX_FILE_BYTES;

/// Marks a folder of another tool's output.
pub(super) const OUTPUT_TAG: &str = "CACHEDIR.TAG";

pub struct Disk {
    /// Files are identified relative to it.
    root: PathBuf,
    follower: Mutex<Follower>,
}

impl Disk {
    pub fn new(root: PathBuf, watching: Watching) -> Disk {
        Disk { root: resolve(&root), follower: Mutex::new(Follower::new(watching)) }
    }
}

impl Files for Disk {
    fn sources(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        if !fs::metadata(path)?.is_dir() {
            return Ok(vec![path.into()]);
        }

        let mut found = Vec::new();
        for start in Manifest::sources_of(path).map_err(io::Error::other)? {
            let missing = |error: io::Error| io::Error::new(error.kind(), format!("`{}`: {error}", start.display()));
            for entry in walk(&start) {
                let entry = entry.map_err(|error| missing(error.into()))?;
                if is_program(entry.path(), || self.read(entry.path()).ok()) && !entry.file_type().is_dir() {
                    found.push(entry.into_path());
                }
            }
        }
        Ok(found)
    }

    fn entries(&self, folder: &Path) -> Vec<String> {
        let each = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
            let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
            if entry.path().is_dir() { Some(name + "/") } else { is_source(&entry.path()).then_some(name) }
        });
        each.collect()
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        read_text(File::open(path)?)
    }

    fn replace(&self, path: &Path, text: &str, replacing: Replacing) -> io::Result<()> {
        super::write(path, text.as_bytes(), replacing)
    }

    fn identity(&self, path: &Path) -> String {
        identity(&self.root, &resolve(path))
    }

    fn route(&self, from: &Path, to: &Path) -> String {
        let (from, to) = (resolve(from), resolve(to));
        let mut folders = from.ancestors().skip(1).enumerate();
        let shared = folders.find_map(|(up, folder)| Some((up, to.strip_prefix(folder).ok()?)));
        shared.map_or(to.display().to_string(), |(up, rest)| format!("{}{}", "../".repeat(up), rest.display()))
    }

    fn follow(&self, paths: &[PathBuf], changed: Arc<dyn Fn() + Send + Sync>) -> io::Result<()> {
        self.follower.lock().unwrap_or_else(PoisonError::into_inner).follow(paths, changed)
    }
}

/// Both paths are resolved.
pub(super) fn identity(root: &Path, path: &Path) -> String {
    let inside = path.strip_prefix(root).unwrap_or(path);
    if inside == Path::new("") { ".".into() } else { inside.display().to_string() }
}

/// Reads no more than a source may have, so that a wrong or endless file is refused at once.
pub fn read_text(input: impl Read) -> io::Result<String> {
    let refuse = |reason: String| io::Error::new(io::ErrorKind::InvalidData, reason);
    // Room for most files, so that they take one call to read.
    let mut bytes = Vec::with_capacity(64 << 10);
    input.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(refuse(format!("it is longer than {} MiB, the most that forge reads", MAX_FILE_BYTES >> 20)));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|byte| *byte == b'\n').count();
        refuse(format!("line {line} is not UTF-8; the file is binary, or saved in another encoding"))
    })
}

/// What is under a folder, sorted, without hidden entries and other tools' output.
pub(super) fn walk(folder: &Path) -> impl Iterator<Item = Result<walkdir::DirEntry, walkdir::Error>> + use<> {
    walk_noting(folder, |_| {})
}

/// `note` is given each tag for which a folder is left out.
pub(super) fn walk_noting<F: FnMut(PathBuf)>(
    folder: &Path,
    mut note: F,
) -> impl Iterator<Item = Result<walkdir::DirEntry, walkdir::Error>> + use<F> {
    let mut is_output = move |entry: &walkdir::DirEntry| {
        let tag = entry.file_type().is_dir().then(|| entry.path().join(OUTPUT_TAG));
        tag.filter(|tag| tag.exists()).map(&mut note).is_some()
    };
    let is_wanted = move |entry: &walkdir::DirEntry| entry.depth() == 0 || !(entry.is_hidden() || is_output(entry));
    WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_wanted)
}

/// The absolute path without links, also of a file that does not exist yet.
pub(super) fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into());
    let through = |existing: &Path| {
        let rest = absolute.strip_prefix(existing).ok()?;
        existing.canonicalize().ok().map(|real| real.components().chain(rest.components()).collect())
    };
    absolute.ancestors().find_map(through).unwrap_or_else(|| absolute.clone())
}
