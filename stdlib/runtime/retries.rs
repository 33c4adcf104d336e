//! What a built program has in place of some of the C library's functions. Each makes the system call itself, and
//! asks the broker only if the sandbox denied it; so a call that the row does not grant still kills the program.
#![allow(clippy::missing_safety_doc, reason = "each is as safe as the C function of its name")]

use std::ffi::{CStr, OsStr, c_char, c_int, c_long, c_uint, c_void};
use std::io;
use std::os::fd::{FromRawFd, IntoRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::broker::{AT_FDCWD, AT_REMOVEDIR, Kind, O_CREAT, Request, syscall};
pub use super::lookup::{Entry, getaddrinfo};

unsafe extern "C" {
    
    fn mkdirat(folder: c_int, path: *const c_char, mode: c_uint) -> c_int;
    fn symlinkat(target: *const c_char, folder: c_int, path: *const c_char) -> c_int;
    fn renameat(folder: c_int, from: *const c_char, other: c_int, to: *const c_char) -> c_int;
    fn fchmodat(folder: c_int, path: *const c_char, mode: c_uint, flags: c_int) -> c_int;
    fn fdopendir(folder: c_int) -> *mut c_void;
    safe fn __errno_location() -> *mut c_int;
}

const IS_ARM: bool = cfg!(target_arch = "aarch64");
const OPENAT: c_long = if IS_ARM { 56 } else { 257 };
const UNLINKAT: c_long = if IS_ARM { 35 } else { 263 };
const LINKAT: c_long = if IS_ARM { 37 } else { 265 };
const FCHMOD: c_long = if IS_ARM { 52 } else { 91 };
const UTIMENSAT: c_long = if IS_ARM { 88 } else { 280 };
const GETRANDOM: c_long = if IS_ARM { 278 } else { 318 };
const O_DIRECTORY: c_int = if IS_ARM { 0o40_000 } else { 0o200_000 };
const UTIME_NOW: i64 = (1 << 30) - 1;
const ENOENT: c_int = 2;
const EACCES: c_int = 13;
const EXDEV: c_int = 18;

/// Gives `result`, unless it is a failure that the broker can mend. `paths` are those of the call.
fn retry(result: c_int, kind: Kind, numbers: [i64; 4], paths: impl FnOnce() -> io::Result<Vec<PathBuf>>) -> c_int {
    let error = io::Error::last_os_error().raw_os_error().unwrap_or(0);
    // A granted folder is made when something is first made in it, and Landlock's first version moves nothing.
    let makes = kind == Kind::MakeFolder || kind == Kind::Open && numbers[0] as c_int & O_CREAT != 0;
    if result >= 0 || !(error == EACCES || error == ENOENT && makes || error == EXDEV) {
        return result;
    }
    let reply = paths().and_then(|paths| {
        let texts = [0, 1].map(|at| paths.get(at).map_or(&[][..], |path| path.as_os_str().as_bytes()));
        Request { kind, numbers, texts }.ask()
    });
    match reply {
        Ok(reply) => reply.file.map_or(0, IntoRawFd::into_raw_fd),
        Err(refusal) => {
            let error = refusal.raw_os_error().filter(|code| *code != EACCES).unwrap_or(error);
            // SAFETY: this is the thread's own `errno`.
            unsafe { *__errno_location() = error };
            -1
        }
    }
}

unsafe fn as_written(path: *const c_char) -> PathBuf {
    OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes()).into()
}

unsafe fn absolute(paths: &[*const c_char]) -> io::Result<Vec<PathBuf>> {
    paths.iter().map(|path| unsafe { within(AT_FDCWD, *path) }).collect()
}

/// The absolute path of one that starts from an open folder.
unsafe fn within(folder: c_int, path: *const c_char) -> io::Result<PathBuf> {
    let path = unsafe { as_written(path) };
    if folder == AT_FDCWD { std::path::absolute(path) } else { Ok(path_of(folder)?.remove(0).join(path)) }
}

fn path_of(file: c_int) -> io::Result<Vec<PathBuf>> {
    Ok(vec![std::fs::read_link(format!("/proc/self/fd/{file}"))?])
}

pub unsafe fn open(path: *const c_char, flags: c_int, mode: c_uint) -> c_int {
    unsafe { openat(AT_FDCWD, path, flags, mode) }
}

pub unsafe fn openat(folder: c_int, path: *const c_char, flags: c_int, mode: c_uint) -> c_int {
    let result = unsafe { syscall(OPENAT, c_long::from(folder), path, c_long::from(flags), mode as c_long) };
    let paths = || Ok(vec![unsafe { within(folder, path) }?]);
    retry(result as c_int, Kind::Open, [flags.into(), mode.into(), 0, 0], paths)
}

pub use self::{open as open64, openat as openat64};

pub unsafe fn opendir(path: *const c_char) -> *mut c_void {
    unsafe {
        let folder = open(path, O_DIRECTORY, 0);
        let listing = if folder < 0 { return std::ptr::null_mut() } else { fdopendir(folder) };
        if listing.is_null() {
            drop(OwnedFd::from_raw_fd(folder));
        }
        listing
    }
}

pub unsafe fn mkdir(path: *const c_char, mode: c_uint) -> c_int {
    unsafe { retry(mkdirat(AT_FDCWD, path, mode), Kind::MakeFolder, [mode.into(), 0, 0, 0], || absolute(&[path])) }
}

pub unsafe fn unlink(path: *const c_char) -> c_int {
    unsafe { unlinkat(AT_FDCWD, path, 0) }
}

pub unsafe fn rmdir(path: *const c_char) -> c_int {
    unsafe { unlinkat(AT_FDCWD, path, AT_REMOVEDIR) }
}

pub unsafe fn unlinkat(folder: c_int, path: *const c_char, flags: c_int) -> c_int {
    let result = unsafe { syscall(UNLINKAT, c_long::from(folder), path, c_long::from(flags)) };
    retry(result as c_int, Kind::Remove, [flags.into(), 0, 0, 0], || Ok(vec![unsafe { within(folder, path) }?]))
}

pub unsafe fn symlink(target: *const c_char, path: *const c_char) -> c_int {
    let paths = || unsafe { Ok(vec![within(AT_FDCWD, path)?, as_written(target)]) };
    retry(unsafe { symlinkat(target, AT_FDCWD, path) }, Kind::SoftLink, [0; 4], paths)
}

pub unsafe fn linkat(folder: c_int, from: *const c_char, other: c_int, to: *const c_char, flags: c_int) -> c_int {
    let [first, second, how] = [folder, other, flags].map(c_long::from);
    let result = unsafe { syscall(LINKAT, first, from, second, to, how) } as c_int;
    let paths = || unsafe { Ok(vec![within(folder, from)?, within(other, to)?]) };
    if flags == 0 { retry(result, Kind::HardLink, [0; 4], paths) } else { result }
}

pub unsafe fn rename(from: *const c_char, to: *const c_char) -> c_int {
    unsafe { retry(renameat(AT_FDCWD, from, AT_FDCWD, to), Kind::Rename, [0; 4], || absolute(&[from, to])) }
}

pub unsafe fn chmod(path: *const c_char, mode: c_uint) -> c_int {
    unsafe { retry(fchmodat(AT_FDCWD, path, mode, 0), Kind::SetMode, [mode.into(), 0, 0, 0], || absolute(&[path])) }
}

pub unsafe fn fchmod(file: c_int, mode: c_uint) -> c_int {
    let result = unsafe { syscall(FCHMOD, c_long::from(file), mode as c_long) };
    retry(result as c_int, Kind::SetMode, [mode.into(), 0, 0, 0], || path_of(file))
}

pub unsafe fn futimens(file: c_int, times: *const [i64; 4]) -> c_int {
    let numbers = unsafe { times.as_ref() }.copied().unwrap_or([0, UTIME_NOW, 0, UTIME_NOW]);
    let result = unsafe { syscall(UTIMENSAT, c_long::from(file), 0 as c_long, times, 0 as c_long) };
    retry(result as c_int, Kind::SetTimes, numbers, || path_of(file))
}

/// Newer versions of glibc first draw a key of their own, which the filter could not tell from a use of `rand`.
pub unsafe fn getrandom(buffer: *mut c_void, length: usize, flags: c_uint) -> isize {
    unsafe { syscall(GETRANDOM, buffer, length, flags as c_long) as isize }
}
