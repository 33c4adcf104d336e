//! Makes a build's files: with rustc alone, or with cargo where the manifest names crates.

mod compiler;
mod inputs;
mod package;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::manifest::Manifest;
use super::writer::{write, write_program};
use crate::build::{Bindings, SIGNATURE};
use crate::session::report::Diagnostic;
use crate::session::{Builder, Emit, Job, Made, Replacing, Store, reason, unwritten};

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

/// Source has the signature in its first line, and what is compiled from it has the name of its crate.
fn was_built(content: &[u8]) -> bool {
    let is_compiled = content.starts_with(b"\x7fELF") || content.starts_with(b"; ModuleID") || content.contains(&0);
    let text = String::from_utf8_lossy(content);
    text.lines().take(1).any(|first| first.contains(SIGNATURE)) || is_compiled && text.contains(compiler::PROGRAM)
}

impl Builder for Toolchain {
    fn inputs(&self, bindings: &Bindings) -> Vec<(String, Vec<u8>)> {
        inputs::read(&self.root, bindings)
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
        let made = |file: String, content: &[u8]| Made {
            file,
            hash: blake3::hash(content).to_string(),
            compiler: None,
            crates: Vec::new(),
        };
        let source = job.rust.standalone();
        let replacing = if job.force { Replacing::Anything } else { Replacing::Own(&was_built) };
        let write_signed =
            |path: &Path, text: &str| write(path, text.as_bytes(), replacing).map_err(|error| unwritten(path, &error));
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
                let write = if job.emit == Emit::Binary { write_program } else { write };
                write(out, &compiled.output, replacing).map_err(|error| unwritten(out, &error))?;
                Ok(Made {
                    compiler: Some(compiled.compiler),
                    crates: compiled.crates,
                    ..made(name.into(), &compiled.output)
                })
            }
        }
    }
}
