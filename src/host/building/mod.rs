//! Makes a build's files: with rustc alone, or with cargo where the manifest names crates.

mod compiler;
mod package;

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::{resolve, stage};
use super::manifest::Manifest;
use super::write_atomically;
use crate::build::{Bindings, SIGNATURE};
use crate::session::report::Diagnostic;
use crate::session::{Builder, Emit, Job, Made, Store, reason};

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

/// Replaces only a file that forge wrote.
fn write_signed(path: &Path, text: &str) -> Result<(), Failure> {
    let is_foreign = |old: Vec<u8>| {
        !old.is_empty() && !String::from_utf8_lossy(&old).lines().take(1).any(|first| first.contains(SIGNATURE))
    };
    if path.is_file() && fs::read(path).is_ok_and(is_foreign) {
        let message = format!("`{}` exists, and forge did not write it", path.display());
        return Err(Diagnostic::error(Diagnostic::FILE, message)
            .with_help("remove it, or build to another name")
            .into());
    }
    write_atomically(path, text.as_bytes()).map_err(cannot("write", path))
}

/// By rename, so that an older one may still be running.
fn write_executable(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = resolve(path);
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let mut staged = stage(path.parent().unwrap_or(&path))?;
    let mode = staged.as_file().metadata()?.permissions().mode();
    staged.as_file().set_permissions(Permissions::from_mode(mode | (mode & 0o444) >> 2))?;
    staged.write_all(content)?;
    staged.persist(&path).map(drop).map_err(|failure| failure.error)
}

impl Builder for Toolchain {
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
        let made = |file: String, content: &[u8]| Made {
            file,
            hash: blake3::hash(content).to_string(),
            compiler: None,
            crates: Vec::new(),
        };
        let source = job.rust.standalone();
        match job.emit {
            Emit::Rust => write_signed(out, &source).map(|()| made(name.into(), source.as_bytes())),
            Emit::Library => {
                fs::create_dir_all(out.join("src")).map_err(cannot("make", out))?;
                write_signed(&out.join("Cargo.toml"), &package::manifest(&name, job.bindings, &self.root))?;
                write_signed(&out.join("src/lib.rs"), &source)
                    .map(|()| made(format!("{name}/src/lib.rs"), source.as_bytes()))
            }
            Emit::Binary | Emit::LlvmIr => {
                let compiled = compiler::compile(self, job, is_cancelled)?;
                let write = if job.emit == Emit::Binary { write_executable } else { write_atomically };
                write(out, &compiled.output).map_err(cannot("write", out))?;
                Ok(Made {
                    compiler: Some(compiled.compiler),
                    crates: compiled.crates,
                    ..made(name.into(), &compiled.output)
                })
            }
        }
    }
}
