//! Fetches the pinned Z3 from its own Python wheel, checks its hash, and links it from the user's data folder, which
//! outlives both `target/` and the cleaning of caches.
//! `FORGE_Z3_DIR` names a folder that already holds the library.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

const WHEEL_VERSION: &str = "5.4.1.0";

struct Wheel {
    platform: &'static str,
    sha256: &'static str,
}

/// Arguments: the wheel, its hash, the library inside it, and the file to write.
const UNPACK: &str = "
import hashlib, pathlib, sys, zipfile
wheel, expected, member, output = sys.argv[1:]
found = hashlib.sha256(pathlib.Path(wheel).read_bytes()).hexdigest()
if found != expected:
    sys.exit(f'the downloaded wheel has SHA-256 {found}, not {expected}')
pathlib.Path(output).write_bytes(zipfile.ZipFile(wheel).read(member))
";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=FORGE_Z3_DIR");
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=FORGE_BUILD={:016x}", fingerprint(Path::new("src")));
    compile_runtime();
    match library_folder() {
        Ok(folder) => {
            // Removing the library brings this script back.
            println!("cargo::rerun-if-changed={}", folder.join(link_name()).display());
            // The linker searches this before the system's folders, so a system Z3 is never picked up.
            println!("cargo::rustc-link-search=native={}", folder.display());
            println!("cargo::rustc-link-arg=-Wl,-rpath,{}", bundled(&folder).unwrap_or(&folder).display());
        }
        Err(cause) => {
            eprintln!("forge needs Z3 {WHEEL_VERSION} and could not get it: {cause}");
            eprintln!("Either install Python 3 with pip (Debian and Ubuntu: apt install python3-pip) and build again,");
            eprintln!("or set FORGE_Z3_DIR to a folder that holds {} of that version.", link_name());
            process::exit(1);
        }
    }
}

/// For a release archive: copies the library into the tree that `FORGE_BUNDLE` names, and gives its places:
/// from the archive's `bin`, and from `lib/forge`, where `install.sh` puts the binary.
fn bundled(folder: &Path) -> Option<&'static Path> {
    println!("cargo::rerun-if-env-changed=FORGE_BUNDLE");
    let inside = Path::new(&env::var_os("FORGE_BUNDLE")?).join("lib/forge");
    let copied =
        fs::create_dir_all(&inside).and_then(|()| fs::copy(folder.join(link_name()), inside.join(load_name())));
    copied.expect("FORGE_BUNDLE names a folder that can be written");
    Some(Path::new("$ORIGIN/../lib/forge:$ORIGIN"))
}

/// Compiles what built programs link with, so that not even the first `forge build` has to.
/// The options are those in `src/host/building/compiler.rs`.
fn compile_runtime() {
    println!("cargo::rerun-if-changed=stdlib");
    let [compiler, folder, target] = ["RUSTC", "OUT_DIR", "TARGET"].map(|name| env::var(name).expect("cargo sets it"));
    let [library, version, stamp] =
        ["libforge_runtime.rlib", "runtime-compiler", "runtime-stamp"].map(|name| Path::new(&folder).join(name));
    let said = Command::new(&compiler).arg("-vV").output().expect("cargo found the compiler").stdout;
    let present = format!("{:?}", (fingerprint(Path::new("stdlib")), &said));
    if fs::read_to_string(&stamp).is_ok_and(|earlier| earlier == present) {
        return;
    }
    // Where forge is itself cross-compiled, it compiles the runtime when it first needs it.
    let is_native = env::var("HOST").is_ok_and(|host| host == target);
    fs::write(&library, "")
        .and_then(|()| fs::write(version, if is_native { &said[..] } else { &[] }))
        .expect("cargo made the folder");
    if is_native {
        let mut command = Command::new(&compiler);
        command.args(["stdlib/runtime/mod.rs", "--edition=2024", "--crate-type=rlib", "--crate-name=forge_runtime"]);
        let status = command.args(["-Copt-level=3", "-o"]).arg(library).status();
        assert!(status.is_ok_and(|status| status.success()), "the runtime does not compile");
    }
    fs::write(stamp, present).expect("cargo made the folder");
}

/// A hash of forge's source, so that no build takes another's cached results for its own.
fn fingerprint(path: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    let mut entries: Vec<PathBuf> =
        fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort();
    (fs::read(path).ok(), entries.iter().map(|entry| fingerprint(entry)).collect::<Vec<_>>()).hash(&mut hasher);
    hasher.finish()
}

fn target(property: &str) -> String {
    env::var(format!("CARGO_CFG_TARGET_{property}")).unwrap_or_default()
}

/// The name that the linker looks for.
fn link_name() -> &'static str {
    if target("OS") == "macos" { "libz3.dylib" } else { "libz3.so" }
}

/// The versioned name, which is the one that the loader looks for on Linux.
fn load_name() -> &'static str {
    if target("OS") == "macos" { "libz3.5.4.dylib" } else { "libz3.so.5.4" }
}

fn wheel() -> Result<Wheel, String> {
    let (platform, sha256) = match (target("OS").as_str(), target("ARCH").as_str()) {
        ("linux", "x86_64") => {
            ("manylinux_2_27_x86_64", "e680ce083683abca5d07c3e55c2f620ff9a29cb91c548eeeea27ae29e8060522")
        }
        ("linux", "aarch64") => {
            ("manylinux_2_38_aarch64", "f056cb9714bb7c56ad7d25d86786b5a42c8a3c80e68b11f39af5f469b5366395")
        }
        ("macos", "x86_64") => {
            ("macosx_13_0_x86_64", "c9f20b69171ea0cf0d693b91bf6a13ec595a3aed107dd9d8c55e8e08b7125ebc")
        }
        ("macos", "aarch64") => {
            ("macosx_13_0_arm64", "9518a4cb03f49a38d4b1895b80910a12e0b0d144300472b95562426657396e01")
        }
        (os, arch) => return Err(format!("no wheel is pinned for {os} on {arch}")),
    };
    Ok(Wheel { platform, sha256 })
}

fn library_folder() -> Result<PathBuf, String> {
    if let Some(chosen) = env::var_os("FORGE_Z3_DIR").filter(|chosen| !chosen.is_empty()).map(PathBuf::from) {
        let folder = chosen.canonicalize().ok().filter(|folder| folder.join(link_name()).is_file());
        return folder.ok_or_else(|| format!("FORGE_Z3_DIR is {}, which has no {}", chosen.display(), link_name()));
    }
    let wheel = wheel()?;
    let folder = data_home()?.join("forge-z3").join(format!("{WHEEL_VERSION}-{}", wheel.platform));
    if !folder.join(link_name()).is_file() {
        let staging = folder.with_file_name(format!("unpacking-{}", process::id()));
        let fetched = fetch(&wheel, &staging, &folder);
        let _ = fs::remove_dir_all(&staging);
        fetched?;
    }
    Ok(folder)
}

fn data_home() -> Result<PathBuf, String> {
    let absolute = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    absolute("XDG_DATA_HOME")
        .or_else(|| absolute("HOME").map(|home| home.join(".local/share")))
        .ok_or_else(|| "neither XDG_DATA_HOME nor HOME names a place to keep it".to_owned())
}

/// Each file arrives by rename and the link name comes last, so an interrupted or concurrent build sees all or nothing.
fn fetch(wheel: &Wheel, staging: &Path, folder: &Path) -> Result<(), String> {
    let unwritable = |error| format!("cannot write to {}: {error}", folder.display());
    fs::create_dir_all(folder).and_then(|()| fs::create_dir_all(staging)).map_err(unwritable)?;
    run(Command::new("python3")
        .args(["-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-deps"])
        .args(["--only-binary", ":all:", "--platform", wheel.platform, &format!("z3-solver=={WHEEL_VERSION}")])
        .arg("--dest")
        .arg(staging))?;
    run(Command::new("python3")
        .args(["-c", UNPACK])
        .arg(staging.join(format!("z3_solver-{WHEEL_VERSION}-py3-none-{}.whl", wheel.platform)))
        .args([wheel.sha256, &format!("z3/lib/{}", load_name())])
        .arg(staging.join(load_name())))?;
    fs::hard_link(staging.join(load_name()), staging.join(link_name())).map_err(unwritable)?;
    // Cargo would take a file written during this run for a change, and build everything again next time.
    let library = fs::File::options().write(true).open(staging.join(load_name()));
    library.and_then(|file| file.set_modified(std::time::UNIX_EPOCH)).map_err(unwritable)?;
    [load_name(), link_name()]
        .into_iter()
        .try_for_each(|name| fs::rename(staging.join(name), folder.join(name)).map_err(unwritable))
}

fn run(python: &mut Command) -> Result<(), String> {
    let output = python.output().map_err(|error| format!("cannot run python3: {error}"))?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()) }
}
