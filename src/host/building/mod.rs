//! Makes a build's files: with rustc alone, or with cargo where the manifest names crates.

mod compiler;
mod inputs;
mod package;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::resolve;
use super::manifest::Manifest;
use super::writer::{write, write_program};
use crate::build::Bindings;
use crate::session::certificate::{Certificate, Source};
use crate::session::report::Diagnostic;
use crate::session::{Builder, Emit, Job, Made, Replacing, Stamp, Store, reason, unwritten};

type Failure = Box<Diagnostic>;

pub struct Toolchain {
    pub root: PathBuf,
    /// Keeps the runtime, once it is compiled for another compiler or target than forge's own.
    pub store: Option<Arc<dyn Store>>,
}

fn cannot(doing: &str, path: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| {
        Diagnostic::error(Diagnostic::FILE, format!("cannot {doing} `{}`: {}", path.display(), reason(&error))).into()
    }
}

/// Whether the certificate beside the output is of a build that gave just this.
fn is_certified(out: &Path, content: &[u8]) -> bool {
    let text = fs::read(Certificate::beside(out)).unwrap_or_default();
    let certificate: serde_json::Value = serde_json::from_slice(&text).unwrap_or_default();
    certificate["artifact"]["hash"] == blake3::hash(content).to_string()
}

impl Builder for Toolchain {
    fn root(&self) -> &Path {
        &self.root
    }

    fn beside(&self, path: &Path) -> Option<Arc<dyn Builder>> {
        let root = Manifest::find(path).and_then(|file| Some(file.parent()?.to_owned()));
        let root = root.unwrap_or_else(|| resolve(".".as_ref()));
        (root != resolve(&self.root)).then(|| Arc::new(Toolchain { root, store: self.store.clone() }) as _)
    }

    fn inputs(&self, bindings: &Bindings, included: &[String]) -> Vec<(String, Vec<u8>)> {
        inputs::read(&self.root, bindings, included)
    }
    fn bindings(&self) -> Result<Bindings, String> {
        Ok(Manifest::in_folder(&self.root)?.map(|manifest| manifest.build).unwrap_or_default())
    }

    fn modules(&self, bindings: &Bindings) -> Result<Vec<(String, String)>, Failure> {
        let read = |(name, path): (&String, &PathBuf)| {
            Ok((name.clone(), fs::read_to_string(self.root.join(path)).map_err(cannot("read", path))?))
        };
        bindings.modules.iter().map(read).collect()
    }

    fn has_landlock(&self) -> bool {
        #[cfg(target_os = "linux")]
        // SAFETY: with this flag the call reads nothing, and only gives Landlock's version.
        return unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, 1usize) } >= 1;
        #[cfg(not(target_os = "linux"))]
        false
    }

    fn make(&self, job: &Job, is_cancelled: &dyn Fn() -> bool) -> Result<Made, Failure> {
        let (out, name) = (job.out, job.out.file_name().unwrap_or_default().to_string_lossy());
        if let Some(folder) = out.parent() {
            fs::create_dir_all(folder).map_err(cannot("make", folder))?;
        }
        let made =
            |file: String, content: Vec<u8>| Made { file, hash: blake3::hash(&content).to_string(), ..Made::default() };
        let may_replace = |old: &[u8], new: &[u8]| job.force || Stamp::lets_replace(old, new) || is_certified(out, old);
        // Gives the content with its stamp.
        let put = |path: &Path, content: &[u8], comment| -> Result<Vec<u8>, Failure> {
            let (stamped, is_own) = (Stamp::Comment(comment).on(content), |old: &[u8]| may_replace(old, content));
            let write = if job.emit == Emit::Binary { write_program } else { write };
            write(path, &stamped, Replacing::Own(&is_own)).map_err(|error| unwritten(path, &error))?;
            Ok(stamped)
        };
        let source = job.rust.standalone().into_bytes();
        match job.emit {
            Emit::Rust => Ok(made(name.into(), put(out, &source, "//")?)),
            Emit::Library => {
                let (code, package) = (out.join("src/lib.rs"), package::manifest(&name, job.bindings, &self.root));
                // Neither file is replaced unless both may be.
                let allowed = Replacing::Own(&|old| may_replace(old, &source)).allow(fs::read(&code).ok().as_deref());
                allowed.map_err(|error| unwritten(&code, &error))?;
                fs::create_dir_all(out.join("src")).map_err(cannot("make", out))?;
                let package = put(&out.join("Cargo.toml"), package.as_bytes(), "#")?;
                let companions = vec![Source::of(format!("{name}/Cargo.toml"), &package)];
                Ok(Made { companions, ..made(format!("{name}/src/lib.rs"), put(&code, &source, "//")?) })
            }
            Emit::Binary | Emit::LlvmIr => {
                let compiler::Compiled { output, compiler, crates, included } =
                    compiler::compile(self, job, is_cancelled)?;
                Ok(Made { compiler: Some(compiler), crates, included, ..made(name.into(), put(out, &output, ";")?) })
            }
        }
    }
}
