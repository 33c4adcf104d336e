// The linker takes these before the C library's. Only a program has them, never a library.
const _: () = {
use std::ffi::{c_char, c_int, c_uint, c_void};
macro_rules! overrides {
($($name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {$(
#[unsafe(no_mangle)]
unsafe extern "C" fn $name($($argument: $ty),*) -> $result { unsafe { rt::retries::$name($($argument),*) } }
)*}
}
overrides! {
open(path: *const c_char, flags: c_int, mode: c_uint) -> c_int;
open64(path: *const c_char, flags: c_int, mode: c_uint) -> c_int;
openat(folder: c_int, path: *const c_char, flags: c_int, mode: c_uint) -> c_int;
        openat64(folder: c_int, path: *const c_char, flags: c_int, mode: c_uint) -> c_int;
        opendir(path: *const c_char) -> *mut c_void;
mkdir(path: *const c_char, mode: c_uint) -> c_int;
unlink(path: *const c_char) -> c_int;
unlinkat(folder: c_int, path: *const c_char, flags: c_int) -> c_int;
        rmdir(path: *const c_char) -> c_int;
        symlink(target: *const c_char, path: *const c_char) -> c_int;
        linkat(folder: c_int, from: *const c_char, other: c_int, to: *const c_char, flags: c_int) -> c_int;
        rename(from: *const c_char, to: *const c_char) -> c_int;
chmod(path: *const c_char, mode: c_uint) -> c_int;
fchmod(file: c_int, mode: c_uint) -> c_int;
futimens(file: c_int, times: *const [i64; 4]) -> c_int;
getrandom(buffer: *mut c_void, length: usize, flags: c_uint) -> isize;
}
#[cfg(all(target_env = "gnu", not(target_feature = "crt-static")))]
overrides! {
getaddrinfo(host: *const c_char, service: *const c_char, hints: *const rt::retries::Entry, list: *mut *mut rt::retries::Entry) -> c_int;
}
};

