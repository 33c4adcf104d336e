//! Confines the process before any of the program runs: Landlock for paths, and then the seccomp filters that forge
//! compiled. These system calls have the same numbers on x86-64 and aarch64, but for `seccomp` itself.

use std::ffi::{OsStr, c_int, c_long, c_ulong};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use super::program::end;

unsafe extern "C" {
    fn syscall(number: c_long, ...) -> c_long;
    fn prctl(option: c_int, ...) -> c_int;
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
const O_PATH: c_int = 0o10_000_000;

const WRITE_FILE: u64 = 1 << 1;
const READ_FILE: u64 = 1 << 2;
const READ_DIR: u64 = 1 << 3;
/// From `REMOVE_DIR` to `MAKE_SYM`: every change to a folder's entries.
const CHANGE_ENTRIES: u64 = 0x1ff << 4;
/// Since Landlock's third version.
const TRUNCATE: u64 = 1 << 14;

const CANNOT_CONFINE: i32 = 2;

pub fn path(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// Where a list is absent, paths are not restricted in that direction. A filter is a list of BPF instructions.
pub fn enter(readable: Option<&[PathBuf]>, writable: Option<&[PathBuf]>, filters: &[&[u64]]) {
    // A thread's first hash table asks the kernel for its keys, which foreign code should not need `rand` for.
    std::hint::black_box(std::hash::RandomState::new());
    // To make or shrink a thread's own heap, glibc reads files under /sys and /proc.
    #[cfg(target_env = "gnu")]
    mallopt(M_ARENA_MAX, 1);
    // SAFETY: neither call takes a pointer, and nothing in the process owns a descriptor above the standard three.
    let barred = unsafe {
        syscall(CLOSE_RANGE, 3 as c_ulong, c_ulong::from(u32::MAX), NONE);
        succeeded(prctl(SET_NO_NEW_PRIVS, 1 as c_ulong, NONE, NONE, NONE).into())
    };
    let confined = barred.and_then(|()| confine_paths(readable, writable));
    if let Err(error) = confined.and_then(|()| filters.iter().try_for_each(|filter| install(filter))) {
        end(CANNOT_CONFINE, &format!("the sandbox could not be set up, so nothing was run: {error}"));
    }
}

fn succeeded(status: c_long) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn install(filter: &[u64]) -> io::Result<()> {
    #[repr(C)]
    struct Program(u16, *const u64);
    let program = Program(filter.len() as u16, filter.as_ptr());
    // SAFETY: `program` is a `sock_fprog` for the filter, which the kernel copies.
    succeeded(unsafe { syscall(SECCOMP, SET_MODE_FILTER, ALL_THREADS, &raw const program) })
}

fn confine_paths(readable: Option<&[PathBuf]>, writable: Option<&[PathBuf]>) -> io::Result<()> {
    if readable.is_none() && writable.is_none() {
        return Ok(());
    }
    // SAFETY: with this flag the call reads nothing.
    let version = unsafe { syscall(LANDLOCK_CREATE_RULESET, NONE, NONE, ASK_VERSION) };
    if version < 1 {
        eprintln!("warning: this kernel has no Landlock, so the program is not confined to its paths");
        return Ok(());
    }
    let reading = readable.map_or(0, |_| READ_FILE | READ_DIR);
    let writing = writable.map_or(0, |_| WRITE_FILE | CHANGE_ENTRIES | if version >= 3 { TRUNCATE } else { 0 });
    let handled = reading | writing;
    // SAFETY: the attribute's first version is this one word, and the call gives a new descriptor.
    let rules = match unsafe { syscall(LANDLOCK_CREATE_RULESET, &raw const handled, size_of::<u64>(), NONE) } {
        ..0 => return Err(io::Error::last_os_error()),
        descriptor => unsafe { OwnedFd::from_raw_fd(descriptor as c_int) },
    };
    for path in writable.unwrap_or_default() {
        make(path);
        allow(&rules, path, writing)?;
    }
    for path in readable.unwrap_or_default() {
        allow(&rules, path, reading)?;
    }
    // SAFETY: the call takes no pointer.
    succeeded(unsafe { syscall(LANDLOCK_RESTRICT_SELF, c_long::from(rules.as_raw_fd()), NONE) })
}

/// Landlock can name only what exists. If this fails, the program meets the same failure when it writes.
fn make(path: &Path) {
    let _ = match path.as_os_str().as_bytes() {
        [.., b'/'] => fs::create_dir(path),
        _ => File::create_new(path).map(drop),
    };
}

/// A path that cannot be reached gets no rule.
fn allow(rules: &OwnedFd, path: &Path, access: u64) -> io::Result<()> {
    #[repr(C, packed)]
    struct Beneath(u64, c_int);
    let Ok(file) = File::options().read(true).custom_flags(O_PATH).open(path) else { return Ok(()) };
    let access = if file.metadata()?.is_dir() { access } else { access & (READ_FILE | WRITE_FILE | TRUNCATE) };
    let rule = Beneath(access, file.as_raw_fd());
    // SAFETY: `rule` is a `landlock_path_beneath_attr`, which the kernel copies.
    succeeded(unsafe {
        syscall(LANDLOCK_ADD_RULE, c_long::from(rules.as_raw_fd()), PATH_BENEATH, &raw const rule, NONE)
    })
}
