//! Runs rustc or cargo on files in a temporary folder, and says whose fault an error is. The tools start in the
//! project's folder, since that is where rustup and cargo look for the files that configure them.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Failure, Toolchain, cannot, inputs, package};
use crate::build::{Author, runtime};
use crate::session::report::Diagnostic;
use crate::session::{Emit, Job};

const PROGRAM: &str = "forge_program";
/// The first with the 2024 edition.
const OLDEST_MINOR_VERSION: u32 = 85;
const INSTALL: &str = "install Rust 1.85 or later, as https://rustup.rs describes; `--emit rust` needs no compiler";

/// `build.rs` compiles the runtime with these too.
const OPTIONS: [&str; 1] = ["-Copt-level=3"];
/// The runtime as forge's own compiler made it, and what that compiler says to `-vV`.
const READY_RUNTIME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libforge_runtime.rlib"));
const READY_COMPILER: &str = include_str!(concat!(env!("OUT_DIR"), "/runtime-compiler"));

/// Cargo keeps to the versions in it, and drops the crates that a program does not need.
const OWN_LOCK: &str = include_str!("../../../Cargo.lock");

pub struct Compiled {
    pub output: Vec<u8>,
    pub compiler: String,
    pub crates: Vec<String>,
    pub included: Vec<String>,
}

struct Workshop<'a> {
    folder: &'a Path,
    project: &'a Path,
    job: &'a Job<'a>,
    is_cancelled: &'a dyn Fn() -> bool,
}

pub fn compile(toolchain: &Toolchain, job: &Job, is_cancelled: &dyn Fn() -> bool) -> Result<Compiled, Failure> {
    let folder = tempfile::Builder::new()
        .prefix("forge-")
        .tempdir()
        .map_err(cannot("make a folder in", &std::env::temp_dir()))?;
    let workshop =
        Workshop { folder: folder.path(), project: job.tools_folder.unwrap_or(&toolchain.root), job, is_cancelled };
    let version = workshop.run(workshop.tool("rustc").arg("-vV"))?;
    let compiler = version.lines().next().unwrap_or_default().to_owned();
    if compiler
        .split('.')
        .nth(1)
        .and_then(|minor| minor.parse().ok())
        .is_some_and(|minor: u32| minor < OLDEST_MINOR_VERSION)
    {
        return Err(Diagnostic::error(Diagnostic::USAGE, format!("{compiler} is too old")).with_help(INSTALL).into());
    }
    let runtime = workshop.runtime(toolchain, &version)?;
    workshop.write("src/main.rs", job.rust.linked().as_bytes())?;
    let output = folder.path().join("output");
    let emit = workshop.option(if job.emit == Emit::LlvmIr { "--emit=llvm-ir=" } else { "--emit=link=" }, "output");
    // A task that is stopped unwinds.
    let panic = if job.rust.has_tasks { "unwind" } else { "abort" };
    let mut command = workshop.tool(if job.bindings.crates.is_empty() { "rustc" } else { "cargo" });
    if job.bindings.crates.is_empty() {
        command.arg(workshop.option("--emit=dep-info=", "output.d"));
        command.args(workshop.source("src/main.rs")).args(["--crate-name", PROGRAM]).args(workshop.target()).args(
            job.target
                .and_then(|target| std::env::var(linker_variable(target)).ok())
                .map(|linker| format!("-Clinker={linker}")),
        );
    } else {
        let profile = &format!("\n[workspace]\n\n[profile.release]\npanic = \"{panic}\"\n");
        workshop
            .write("Cargo.toml", (package::manifest(PROGRAM, job.bindings, &toolchain.root) + profile).as_bytes())?;
        workshop.write("Cargo.lock", OWN_LOCK.as_bytes())?;
        // Cargo starts rustc in the temporary folder, where rustup would choose a toolchain anew.
        let sysroot = workshop.run(workshop.tool("rustc").arg("--print=sysroot"))?;
        command.env("CARGO_BUILD_RUSTC", Path::new(sysroot.trim_end()).join("bin/rustc"));
        command
            .args(["rustc", "--release", "--quiet", "--message-format=short"])
            .args([workshop.option("--manifest-path=", "Cargo.toml"), workshop.option("--target-dir=", "target")])
            .args(workshop.target())
            .arg("--");
    }
    command.args(OPTIONS).args([&format!("-Cpanic={panic}"), "-Cstrip=debuginfo"]);
    command.arg(workshop.option(&format!("--extern={}=", runtime::CRATE), &runtime));
    workshop.run(command.arg(emit).args((job.emit == Emit::LlvmIr).then_some("-Ccodegen-units=1")))?;
    let crates = package::locked(&fs::read_to_string(folder.path().join("Cargo.lock")).unwrap_or_default(), PROGRAM);
    let included = inputs::included(&toolchain.root, folder.path());
    Ok(Compiled { output: fs::read(&output).map_err(cannot("read", &output))?, compiler, crates, included })
}

/// The one that cargo reads too.
fn linker_variable(target: &str) -> String {
    format!("CARGO_TARGET_{}_LINKER", target.to_uppercase().replace('-', "_"))
}

impl Workshop<'_> {
    /// `$RUSTC` and `$CARGO` name others than those on the path.
    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(std::env::var_os(name.to_uppercase()).unwrap_or(name.into()));
        command.current_dir(self.project).stdin(Stdio::null()).env("CARGO_TERM_COLOR", "never");
        command
    }

    /// An option whose value is a file in the folder.
    fn option(&self, start: &str, name: &str) -> OsString {
        [start.as_ref(), self.folder.join(name).as_os_str()].join("".as_ref())
    }

    /// What has rustc compile a file in the folder, and name it as if it ran there.
    fn source(&self, name: &str) -> [OsString; 5] {
        let mut remapping = self.option("--remap-path-prefix=", "");
        remapping.push("=");
        [
            self.option("", name),
            remapping,
            self.option("--out-dir=", ""),
            "--edition=2024".into(),
            "--error-format=short".into(),
        ]
    }

    fn target(&self) -> Option<String> {
        self.job.target.map(|target| format!("--target={target}"))
    }

    fn write(&self, name: &str, content: &[u8]) -> Result<(), Failure> {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(self.folder))
            .and_then(|()| fs::write(&path, content))
            .map_err(cannot("write", &path))
    }

    /// Puts the compiled runtime in the folder, and gives its name. It takes seconds to compile, so it is kept.
    fn runtime(&self, toolchain: &Toolchain, version: &str) -> Result<String, Failure> {
        let (name, source) = (format!("lib{}.rlib", runtime::CRATE), runtime::source());
        let is_native = self
            .job
            .target
            .is_none_or(|target| version.lines().any(|line| line.strip_prefix("host: ") == Some(target)));
        if is_native && version == READY_COMPILER {
            return self.write(&name, READY_RUNTIME).map(|()| name);
        }
        let key = blake3::hash(format!("{version}{:?}{OPTIONS:?}{source}", self.job.target).as_bytes()).to_string();
        let stored = toolchain.store.as_ref().and_then(|store| store.get(&key)).unwrap_or_default();
        if let Some((_, compiled)) =
            stored.split_first_chunk::<{ blake3::OUT_LEN }>().filter(|(sum, compiled)| blake3::hash(compiled) == **sum)
        {
            return self.write(&name, compiled).map(|()| name);
        }
        self.write("runtime.rs", source.as_bytes())?;
        let arguments = ["--crate-type=rlib", "--crate-name", runtime::CRATE];
        self.run(self.tool("rustc").args(self.source("runtime.rs")).args(arguments).args(OPTIONS).args(self.target()))?;
        if let (Some(store), Ok(compiled)) = (&toolchain.store, fs::read(self.folder.join(&name))) {
            store.put(&key, &[blake3::hash(&compiled).as_bytes(), &compiled[..]].concat());
        }
        Ok(name)
    }

    /// Gives what it printed.
    fn run(&self, command: &mut Command) -> Result<String, Failure> {
        let (tool, [out, errors]) =
            (command.get_program().to_owned(), ["stdout", "stderr"].map(|name| self.folder.join(name)));
        let [stdout, stderr] = [&out, &errors].map(|path| File::create(path).map_err(cannot("write", path)));
        let mut child = command.stdout(stdout?).stderr(stderr?).spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                let message = format!("building needs `{}`, which is not installed", tool.display());
                Diagnostic::error(Diagnostic::USAGE, message).with_help(INSTALL).into()
            }
            _ => cannot("run", Path::new(&tool))(error),
        })?;
        let status = loop {
            match child.try_wait().map_err(cannot("wait for", Path::new(&tool)))? {
                Some(status) => break status,
                None if (self.is_cancelled)() => {
                    let _ = child.kill().and_then(|()| child.wait());
                    return Err(Diagnostic::error(Diagnostic::BUILD, "cancelled").into());
                }
                None => std::thread::sleep(Duration::from_millis(2)),
            }
        };
        let read = |path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        if status.success() {
            Ok(read(&out))
        } else {
            Err(self.blame(&read(&errors), &format!("`{}` ({status})", tool.display())).into())
        }
    }

    /// An error at a line is about Rust that the user or forge wrote; any other is about the tools or the crates.
    fn blame(&self, printed: &str, tool: &str) -> Diagnostic {
        if let Some(target) = self.job.target.filter(|_| printed.contains("E0463")) {
            let message = format!("Rust's library for `{target}` is not installed");
            return Diagnostic::error(Diagnostic::USAGE, message)
                .with_help(format!("run `rustup target add {target}`"));
        }
        let located = printed.lines().filter_map(|line| {
            let [file, number, _, message] = line.splitn(4, ':').collect::<Vec<_>>()[..] else { return None };
            let author = if file == "src/main.rs" { self.job.rust.author(number.parse().ok()?) } else { Author::Forge };
            (["src/main.rs", "runtime.rs"].contains(&file) && message.starts_with(" error")).then_some((
                author,
                message.trim(),
                line,
            ))
        });
        let (mut users, mut own) = (Vec::new(), Vec::new());
        for (author, message, line) in located {
            match author {
                Author::Forge => own.push(line),
                Author::Boundary(path) => {
                    users.push(format!("the boundary `{path}` does not fit its Rust function: {message}"))
                }
                Author::Module(name, line) => {
                    users.push(format!("{}:{line}: {message}", self.job.bindings.modules[name].display()))
                }
            }
        }
        if !users.is_empty() {
            let help = "a boundary's parameters and result must be those of the Rust function; wrap it in a module if they differ";
            Diagnostic::error(Diagnostic::BUILD, users.join("\n")).with_help(help)
        } else if !own.is_empty() {
            let message =
                format!("forge wrote Rust that does not compile, which is a bug in forge:\n{}", own.join("\n"));
            Diagnostic::error(Diagnostic::INTERNAL, message)
                .with_help("please report it, with the program; `--emit rust` shows that Rust")
        } else {
            let needs_linker = printed.contains("link").then(|| match self.job.target {
                Some(target) => {
                    format!("install a C linker for the target, and name it in `{}`", linker_variable(target))
                }
                None => "rustc needs a C linker, such as Debian's `gcc`".into(),
            });
            Diagnostic {
                help: needs_linker,
                ..Diagnostic::error(Diagnostic::USAGE, format!("{tool} failed:\n{}", printed.trim_end()))
            }
        }
    }
}
