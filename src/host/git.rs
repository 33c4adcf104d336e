//! Earlier versions of the files, read through git's plumbing. Nothing is checked out, fetched or written.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use super::disk::{OUTPUT_TAG, resolve};
use super::manifest::{FILE_NAME, Manifest};
use super::{Disk, Watching, read_text};
use crate::session::{Configuration, Files, Replacing, Revisions, Tree, is_program, is_source, reason};

pub struct Git {
    /// The project's.
    pub root: PathBuf,
}

/// In the nearest folder at or above `near` that exists.
fn git(near: &Path, arguments: &[&str]) -> Command {
    let near = resolve(near);
    let mut command = Command::new("git");
    command.arg("-C").arg(near.ancestors().find(|folder| folder.is_dir()).unwrap_or(&near)).args(arguments);
    command.env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null());
    command
}

/// The error is git's own first line.
fn output(mut command: Command) -> Result<Vec<u8>, String> {
    let output = command.output().map_err(|error| format!("cannot run `git`: {}", reason(&error)))?;
    let said = String::from_utf8_lossy(&output.stderr);
    let said = said.lines().next().unwrap_or_default().trim_start_matches("fatal: ").to_owned();
    if output.status.success() { Ok(output.stdout) } else { Err(said) }
}

impl Revisions for Git {
    fn commit(&self, near: &Path, revision: &str) -> Result<String, String> {
        let wanted = format!("{revision}^{{commit}}");
        match output(git(near, &["rev-parse", "--verify", "--quiet", "--end-of-options", &wanted])) {
            Ok(id) => Ok(String::from_utf8_lossy(&id).trim().into()),
            Err(said) if said.is_empty() => Err(format!("the repository has no commit `{revision}`")),
            Err(said) => Err(format!("cannot find the revision `{revision}`: {said}")),
        }
    }

    fn tree(&self, near: &Path, commit: &str) -> Result<Tree, String> {
        let top = output(git(near, &["rev-parse", "--show-toplevel"]))?;
        let top = resolve(OsStr::from_bytes(top.strip_suffix(b"\n").unwrap_or(&top)).as_ref());
        let listing = output(git(&top, &["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit]))?;
        // Each entry is `MODE TYPE ID\tPATH`, and a regular file's mode starts with 100.
        let blobs = listing.split(|byte| *byte == 0).filter(|entry| entry.starts_with(b"100")).filter_map(|entry| {
            let (about, path) = entry.split_at(entry.iter().position(|byte| *byte == b'\t')?);
            let id = str::from_utf8(about).ok()?.rsplit(' ').next()?;
            Some((top.join(OsStr::from_bytes(&path[1..])), id.to_owned()))
        });
        let (blobs, disk) = (blobs.collect(), Disk::new(self.root.clone(), Watching::Never));
        let files = Committed { blobs, top, root: resolve(&self.root), disk };
        // A project that had no manifest, or a broken one, had the default options.
        let configuration = self.configured_by(files.manifest(&self.root).ok().flatten());
        Ok(Tree { files: Arc::new(files), configuration })
    }

    fn configuration(&self) -> Option<Configuration> {
        Some(self.configured_by(Manifest::in_folder(&self.root).ok()?))
    }
}

impl Git {
    fn configured_by(&self, manifest: Option<Manifest>) -> Configuration {
        let file = self.root.join(FILE_NAME);
        let path = file.strip_prefix(resolve(".".as_ref())).unwrap_or(&file);
        let (settings, manifest) = manifest.map(|it| (it.verify, (path.into(), it.text))).unzip();
        Configuration { settings: settings.unwrap_or_default(), manifest }
    }
}

/// The files of one commit. Those outside the repository are as the disk has them.
struct Committed {
    /// By absolute path.
    blobs: BTreeMap<PathBuf, String>,
    top: PathBuf,
    root: PathBuf,
    disk: Disk,
}

impl Committed {
    /// A file of the commit stays itself even if a link has taken its place.
    fn locate(&self, path: &Path) -> PathBuf {
        let itself = path.parent().zip(path.file_name()).map(|(folder, name)| resolve(folder).join(name));
        itself.filter(|file| self.blobs.contains_key(file)).unwrap_or_else(|| resolve(path))
    }

    fn manifest(&self, folder: &Path) -> io::Result<Option<Manifest>> {
        match self.read(&folder.join(FILE_NAME)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            text => Manifest::parse(&text?).map(Some).map_err(io::Error::other),
        }
    }

    /// What a search of the disk would have found at or under `start`.
    fn under(&self, start: &Path) -> Vec<PathBuf> {
        let folder = self.locate(start);
        let is_skipped = |inner: &Path| {
            let is_hidden = |name: &OsStr| name.as_bytes().starts_with(b".");
            inner
                .file_name()
                .is_some_and(|name| is_hidden(name) || self.blobs.contains_key(&folder.join(inner).join(OUTPUT_TAG)))
        };
        let inside = self.blobs.range(folder.clone()..).map_while(|(file, _)| file.strip_prefix(&folder).ok());
        let wanted = inside.filter(|inner| !inner.ancestors().any(is_skipped));
        let paths = wanted.map(|inner| if inner == Path::new("") { start.into() } else { start.join(inner) });
        paths.filter(|path| is_program(path, || self.read(path).ok()) || path == start && is_source(path)).collect()
    }
}

impl Files for Committed {
    fn sources(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        match self.locate(path) {
            outside if !outside.starts_with(&self.top) => self.disk.sources(path),
            file if self.blobs.contains_key(&file) => Ok(vec![path.into()]),
            _ => Ok(Manifest::starts(self.manifest(path)?, path).iter().flat_map(|start| self.under(start)).collect()),
        }
    }

    fn entries(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        let file = self.locate(path);
        if !file.starts_with(&self.top) {
            return self.disk.read(path);
        }
        let id = self.blobs.get(&file).ok_or(ErrorKind::NotFound)?;
        let mut child =
            git(&self.top, &["cat-file", "blob", id]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        // The pipe closes first, so that git stops writing a file that is too long.
        let text = read_text(child.stdout.take().expect("it is piped"));
        let is_whole = child.wait()?.success();
        text.and_then(|text| if is_whole { Ok(text) } else { Err(io::Error::other("git does not have its content")) })
    }

    fn replace(&self, _: &Path, _: &str, _: Replacing) -> io::Result<()> {
        Err(ErrorKind::ReadOnlyFilesystem.into())
    }

    fn identity(&self, path: &Path) -> String {
        super::disk::identity(&self.root, &self.locate(path))
    }

    fn route(&self, from: &Path, to: &Path) -> String {
        self.disk.route(from, to)
    }

    fn follow(&self, _: &[PathBuf], _: Arc<dyn Fn() + Send + Sync>) -> io::Result<()> {
        Ok(())
    }
}
