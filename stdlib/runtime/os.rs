//! The `os::` boundaries that programs written for Thermite declare. A status is 0 for success.

use std::ffi::{c_int, c_void};
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::SystemTime;

use super::{Check, Convert, Undefined, stop, system};

const ESCAPE: u8 = 0x1b;

/// For a boundary that may be declared with an `Option` or without one.
pub struct Optional(Option<u64>);

impl<T> Convert<Option<T>> for Optional
where
    u64: Convert<T>,
{
    fn convert(self, boundary: &Check) -> Option<T> {
        self.0.convert(boundary)
    }
}

macro_rules! required {
    ($($ty:ty)*) => {$(
        impl Convert<$ty> for Optional {
            fn convert(self, boundary: &Check) -> $ty {
                let absent = || Undefined::because("it has no value to give; declare its result as an `Option`");
                boundary.defined(self.0.ok_or_else(absent)).convert(boundary)
            }
        }
    )*};
}

required!(u8 u16 u32 u64 i8 i16 i32 i64);

fn status(outcome: io::Result<()>) -> u64 {
    outcome.is_err().into()
}

fn input() -> Option<u8> {
    system::read_byte().unwrap_or_else(|error| stop(&error.to_string()))
}

/// Seconds since 1970.
pub fn now() -> Optional {
    Optional(SystemTime::UNIX_EPOCH.elapsed().ok().map(|elapsed| elapsed.as_secs()))
}

pub fn read_small() -> Optional {
    Optional(input().map(u64::from))
}

/// Keys arrive one by one, but a newline that is written still starts a new line.
pub fn raw_mode_on() -> u64 {
    unsafe extern "C" {
        fn tcgetattr(file: c_int, modes: *mut c_void) -> c_int;
        fn tcsetattr(file: c_int, when: c_int, modes: *const c_void) -> c_int;
    }
    const OUTPUT_FLAGS: usize = 1;
    const OPOST: u32 = 1;
    if !io::stdin().is_terminal() {
        return 0;
    }
    let mut modes = [0u32; 64];
    // SAFETY: `modes` is larger than a `termios`, and is filled before it is read.
    let failed = system::enter_raw_mode().is_err() || unsafe { tcgetattr(0, modes.as_mut_ptr().cast()) } != 0 || {
        modes[OUTPUT_FLAGS] |= OPOST;
        unsafe { tcsetattr(0, 0, modes.as_ptr().cast()) != 0 }
    };
    failed.into()
}

pub fn raw_mode_off() -> u64 {
    status(system::leave_raw_mode())
}

/// One key: a byte, or an escape and the two after it, at nine bits each from the lowest.
pub fn read_key_raw() -> u64 {
    let first = input().unwrap_or_else(|| stop("the input ended while the program was waiting for a key"));
    let shifts: &[u32] = if first == ESCAPE { &[9, 18] } else { &[] };
    shifts.iter().fold(first.into(), |packed, shift| packed | u64::from(input().unwrap_or(0)) << shift)
}

pub fn write_frame(frame: &[u8]) -> u64 {
    status(system::print(frame))
}

pub fn edited_file() -> PathBuf {
    let usual = || std::env::temp_dir().join("thermite_editor.txt");
    std::env::var_os("THERMITE_EDITOR_FILE").map_or_else(usual, PathBuf::from)
}

/// A missing file is empty. Any other failure stops the program, which would otherwise save over the file.
pub fn read_file() -> Vec<u8> {
    match std::fs::read(edited_file()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read.unwrap_or_else(|error| stop(&format!("cannot read `{}`: {error}", edited_file().display()))),
    }
}

pub fn write_file(content: &[u8]) -> u64 {
    status(std::fs::write(edited_file(), content))
}
