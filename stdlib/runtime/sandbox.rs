//! Confines the process before any of the program runs: Landlock for paths, and then the seccomp filters that forge
//! compiled. These system calls have the same numbers on x86-64 and aarch64, but for `seccomp` itself.

use std::collections::BTreeSet;
use std::ffi::{OsStr, c_int, c_long, c_ulong};
use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use super::broker::{self, O_PATH, checked, prctl, syscall};
use super::paths::Paths;
use super::program::end;

unsafe extern "C" {
    fn dup2(from: c_int, to: c_int) -> c_int;
    #[cfg(target_env = "gnu")]
    safe fn mallopt(option: c_int, value: c_int) -> c_int;
}

const SECCOMP: c_long = if cfg!(target_arch = "aarch64") { 277 } else { 317 };
const CLOSE_RANGE: c_long = 436;
const LANDLOCK_CREATE_RULESET: c_long = 444;
const LANDLOCK_ADD_RULE: c_long = 445;
const LANDLOCK_RESTRICT_SELF: c_long = 446;

const M_ARENA_MAX: c_int = -8;
const NONE: c_ulong = 0;
const SET_NO_NEW_PRIVS: c_int = 38;
const SET_MODE_FILTER: c_ulong = 1;
const ALL_THREADS: c_ulong = 1;
const ASK_VERSION: c_ulong = 1;
const PATH_BENEATH: c_ulong = 1;
const EBADFD: i32 = 77;

const WRITE_FILE: u64 = 1 << 1;
const READ_FILE: u64 = 1 << 2;
const READ_DIR: u64 = 1 << 3;
/// From `REMOVE_DIR` to `MAKE_SYM`: every change to a folder's entries.
const CHANGE_ENTRIES: u64 = 0x1ff << 4;
/// Moving and linking between folders, since Landlock's second version.
const REFER: u64 = 1 << 13;
/// Since its third.
const TRUNCATE: u64 = 1 << 14;

const CANNOT_CONFINE: i32 = 2;

pub fn path(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// The fields are those of forge's `build::sandbox::Sandbox`.
pub struct Sandbox<'a> {
    pub readable: Option<&'a [PathBuf]>,
    pub writable: Option<&'a [PathBuf]>,
    pub folders: &'a [PathBuf],
    pub needs_landlock: bool,
    pub may_be_unconfined: bool,
    pub may_read_input: bool,
    pub may_connect: bool,
    pub has_tasks: bool,
    /// Each is a list of BPF instructions, in which the operand `own_process` stands for the process's number.
    pub filters: &'a [&'a [u64]],
    pub own_process: u32,
}

impl Sandbox<'_> {
    pub fn enter(&self) {
        // A thread's first hash table asks the kernel for its keys, which foreign code should not need `rand` for.
        std::hint::black_box(std::hash::RandomState::new());
        // To make or shrink a thread's own heap, glibc reads files under /sys and /proc.
        #[cfg(target_env = "gnu")]
        mallopt(M_ARENA_MAX, 1);
        // To print a backtrace, as when memory runs out, Rust reads the program's own file.
        for variable in ["RUST_BACKTRACE", "RUST_LIB_BACKTRACE"] {
            // SAFETY: none of the program's threads has started.
            unsafe { std::env::remove_var(variable) };
        }
        if let Err(error) = self.confine() {
            end(CANNOT_CONFINE, &format!("the sandbox could not be set up, so nothing was run: {error}"));
        }
    }

    fn confine(&self) -> io::Result<()> {
        // SAFETY: neither call takes a pointer; with this flag the second only gives Landlock's version.
        let version = unsafe {
            checked(prctl(SET_NO_NEW_PRIVS, 1 as c_ulong, NONE, NONE, NONE))?;
            if self.needs_landlock { syscall(LANDLOCK_CREATE_RULESET, NONE, NONE, ASK_VERSION) } else { 0 }
        };
        if self.needs_landlock && version < 1 && !self.may_be_unconfined {
            return Err(io::Error::other(
                "this kernel has no Landlock to keep the program to its paths\n\
                 help: enable it, or build with `allow-unconfined = true` under `[build]` in forge.toml",
            ));
        }
        self.close_inherited()?;
        let paths: &Paths = Box::leak(Box::new(Paths::new(self.readable, self.writable, self.folders)));
        if self.needs_landlock || self.may_connect {
            broker::start(paths, self.may_connect, self.has_tasks)?;
        }
        if version >= 1 {
            confine_paths(paths, version)?;
        }
        self.filters.iter().try_for_each(|filter| self.install(filter))
    }

    /// Landlock does not see pipes, so a descriptor stays only if a path that the program may open names it, as
    /// `/dev/stdin` or a shell's `<(…)` does.
    fn close_inherited(&self) -> io::Result<()> {
        let arguments = std::env::args_os().filter(|_| self.readable.is_none() || self.writable.is_none());
        let granted = self.readable.into_iter().chain(self.writable).flatten().cloned();
        let named: BTreeSet<u32> = granted.chain(arguments.map(PathBuf::from)).flat_map(descriptors_in).collect();
        let mut first = 3;
        for kept in named.range(3..).copied().map(c_ulong::from).chain([1 << 32]) {
            if first < kept {
                // SAFETY: nothing in the process owns a descriptor above the standard three.
                unsafe { syscall(CLOSE_RANGE, first, kept - 1, NONE) };
            }
            first = kept + 1;
        }
        let hides_input = self.needs_landlock && !self.may_read_input && !io::stdin().is_terminal();
        if let Some(readable) = self.readable.filter(|_| hides_input) {
            let identity = |file: fs::Metadata| (file.dev(), file.ino());
            let input = identity(File::from(io::stdin().as_fd().try_clone_to_owned()?).metadata()?);
            if !readable.iter().flat_map(fs::metadata).any(|file| identity(file) == input) {
                // SAFETY: both descriptors are open.
                checked(unsafe { dup2(File::open("/dev/null")?.as_raw_fd(), 0) })?;
            }
        }
        Ok(())
    }

    fn install(&self, filter: &[u64]) -> io::Result<()> {
        #[repr(C)]
        struct Program(u16, *const u64);
        let filled = |word: &u64| match (word >> 32) as u32 == self.own_process {
            true => u64::from(std::process::id()) << 32 | word & 0xffff_ffff,
            false => *word,
        };
        let filter: Vec<u64> = filter.iter().map(filled).collect();
        let program = Program(filter.len() as u16, filter.as_ptr());
        // SAFETY: `program` is a `sock_fprog` for the filter, which the kernel copies.
        match unsafe { syscall(SECCOMP, SET_MODE_FILTER, ALL_THREADS, &raw const program) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

/// The number after each `/fd/`.
fn descriptors_in(text: PathBuf) -> Vec<u32> {
    let number = |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    text.to_string_lossy().split("/fd/").skip(1).filter_map(number).collect()
}

fn confine_paths(paths: &Paths, version: c_long) -> io::Result<()> {
    let reading = READ_FILE | READ_DIR;
    let writing = WRITE_FILE | CHANGE_ENTRIES | if version >= 2 { REFER } else { 0 };
    let writing = writing | if version >= 3 { TRUNCATE } else { 0 };
    let handled = reading | writing;
    // SAFETY: the attribute's first version is this one word, and the call gives a new descriptor.
    let rules = unsafe {
        OwnedFd::from_raw_fd(checked(syscall(LANDLOCK_CREATE_RULESET, &raw const handled, size_of::<u64>(), NONE))?)
    };
    for (granted, access) in [(&paths.readable, reading), (&paths.writable, writing)] {
        granted.as_deref().unwrap_or(&["/".into()]).iter().try_for_each(|path| allow(&rules, path, access))?;
    }
    // SAFETY: the call takes no pointer.
    checked(unsafe { syscall(LANDLOCK_RESTRICT_SELF, c_long::from(rules.as_raw_fd()), NONE) }).map(drop)
}

/// Landlock can name only what exists; the broker sees to the rest.
fn allow(rules: &OwnedFd, path: &Path, access: u64) -> io::Result<()> {
    #[repr(C, packed)]
    struct Beneath(u64, c_int);
    let Ok(file) = File::options().read(true).custom_flags(O_PATH).open(path) else { return Ok(()) };
    let access = if file.metadata()?.is_dir() { access } else { access & (READ_FILE | WRITE_FILE | TRUNCATE) };
    let (rule, rules) = (Beneath(access, file.as_raw_fd()), c_long::from(rules.as_raw_fd()));
    // SAFETY: `rule` is a `landlock_path_beneath_attr`, which the kernel copies.
    match checked(unsafe { syscall(LANDLOCK_ADD_RULE, rules, PATH_BENEATH, &raw const rule, NONE) }) {
        // Landlock does not restrict this kind of file.
        Err(error) if error.raw_os_error() == Some(EBADFD) => Ok(()),
        added => added.map(drop),
    }
}
