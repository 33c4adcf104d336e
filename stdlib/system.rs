//! What the `system::` boundaries of the standard library do. It uses nothing but Rust's standard library
//! and the C library, so that the interpreter and built programs can share it.

use std::ffi::{OsStr, c_int, c_ulong};
use std::fs::{self, OpenOptions};
use std::io::{self, BufRead, Read, Write};
use std::net::{Shutdown, TcpStream, ToSocketAddrs};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::sync::{OnceLock, RwLock};
use std::time::{Duration, SystemTime};

const PATIENCE: Duration = Duration::from_secs(30);

/// Read while a plain file is being written. A program takes it before it ends, so that no task leaves a file half done.
pub static WRITING: RwLock<()> = RwLock::new(());

/// The variant of `Failure` for an error, unless it is `Other`.
pub fn failure_name(error: &io::Error) -> Option<&'static str> {
    match error.kind() {
        io::ErrorKind::NotFound => Some("NotFound"),
        io::ErrorKind::PermissionDenied => Some("Denied"),
        io::ErrorKind::ConnectionRefused => Some("Refused"),
        io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock => Some("TimedOut"),
        _ => None,
    }
}

pub fn print(text: &[u8]) -> io::Result<()> {
    io::stdout().write_all(text).and_then(|()| io::stdout().flush())
}

pub fn print_error(text: &[u8]) -> io::Result<()> {
    io::stderr().write_all(text)
}

pub fn panic(message: &[u8]) {
    panic!("{}", String::from_utf8_lossy(message))
}

pub fn read_byte() -> io::Result<Option<u8>> {
    io::stdin().lock().bytes().next().transpose()
}

pub fn read_line() -> io::Result<Option<Vec<u8>>> {
    io::stdin().lock().split(b'\n').next().transpose()
}

pub fn read_input() -> io::Result<Vec<u8>> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input).map(|_| input)
}

pub fn read_file(path: &[u8]) -> io::Result<Vec<u8>> {
    fs::read(OsStr::from_bytes(path))
}

/// In place, since a sandbox may grant no other name. The file grows first, so a full disk leaves it as it was.
pub fn write_file(path: &[u8], content: &[u8]) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).create(true).truncate(false).open(OsStr::from_bytes(path))?;
    let old = file.metadata()?;
    if !old.is_file() {
        return file.write_all(content);
    }
    let _writing = WRITING.read();
    let (start, growth) = content.split_at(content.len().min(old.len() as usize));
    file.write_all_at(growth, old.len()).inspect_err(|_| _ = file.set_len(old.len()))?;
    file.write_all(start)?;
    if growth.is_empty() { file.set_len(content.len() as u64) } else { Ok(()) }
}

pub fn append_file(path: &[u8], content: &[u8]) -> io::Result<()> {
    let mut file = OpenOptions::new().append(true).create(true).open(OsStr::from_bytes(path))?;
    let _writing = file.metadata()?.is_file().then(|| WRITING.read());
    file.write_all(content)
}

pub fn now_millis() -> io::Result<u64> {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().map_err(io::Error::other)?;
    u64::try_from(elapsed.as_millis()).map_err(io::Error::other)
}

pub fn sleep_millis(millis: u64) {
    std::thread::sleep(Duration::from_millis(millis));
}

pub fn random() -> io::Result<u64> {
    let mut bytes = [0u8; 8];
    // SAFETY: the buffer is as long as is said, and well under the call's limit of 256 bytes.
    succeeded(unsafe { c::getentropy(bytes.as_mut_ptr().cast(), bytes.len()) }).map(|()| u64::from_le_bytes(bytes))
}

pub fn exchange(address: &[u8], request: &[u8]) -> io::Result<Vec<u8>> {
    let mut connected = Err(io::ErrorKind::NotFound.into());
    for address in std::str::from_utf8(address).map_err(io::Error::other)?.to_socket_addrs()? {
        connected = connected.or_else(|_| TcpStream::connect_timeout(&address, PATIENCE));
    }
    let mut stream = connected?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.write_all(request)?;
    stream.shutdown(Shutdown::Write)?;
    let mut reply = Vec::new();
    stream.read_to_end(&mut reply).map(|_| reply)
}

/// Room for any system's `termios`, which only the C library looks into.
type Modes = [u64; 32];

const STDIN: c_int = 0;
const TCSANOW: c_int = 0;
const TIOCGWINSZ: c_ulong = if cfg!(target_os = "linux") { 0x5413 } else { 0x4008_7468 };

static FIRST_MODES: OnceLock<Modes> = OnceLock::new();

mod c {
    use std::ffi::{c_int, c_ulong, c_void};

    unsafe extern "C" {
        pub fn getentropy(buffer: *mut c_void, length: usize) -> c_int;
        pub fn tcgetattr(file: c_int, modes: *mut c_void) -> c_int;
        pub fn tcsetattr(file: c_int, when: c_int, modes: *const c_void) -> c_int;
        pub fn cfmakeraw(modes: *mut c_void);
        pub fn ioctl(file: c_int, request: c_ulong, ...) -> c_int;
    }
}

fn succeeded(status: c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

pub fn enter_raw_mode() -> io::Result<()> {
    make_raw(|_, _| {})
}

/// Raw mode, but for what is written.
pub fn enter_raw_input() -> io::Result<()> {
    // A `termios` starts with its input flags and then its output flags, each a `tcflag_t`.
    const FLAGS: usize = if cfg!(target_vendor = "apple") { 8 } else { 4 };
    // SAFETY: both are longer than two such flags.
    make_raw(|first, raw| unsafe {
        raw.as_mut_ptr().cast::<u8>().add(FLAGS).copy_from(first.as_ptr().cast::<u8>().add(FLAGS), FLAGS)
    })
}

/// `adjust` is given the modes that the terminal first had, and the raw ones.
fn make_raw(adjust: fn(&Modes, &mut Modes)) -> io::Result<()> {
    let mut modes: Modes = [0; 32];
    // SAFETY: `modes` is larger than a `termios`, and is filled before it is read.
    unsafe {
        succeeded(c::tcgetattr(STDIN, modes.as_mut_ptr().cast()))?;
        let first = FIRST_MODES.get_or_init(|| modes);
        c::cfmakeraw(modes.as_mut_ptr().cast());
        adjust(first, &mut modes);
        succeeded(c::tcsetattr(STDIN, TCSANOW, modes.as_ptr().cast()))
    }
}

/// Does nothing unless raw mode was entered.
pub fn leave_raw_mode() -> io::Result<()> {
    // SAFETY: `tcgetattr` filled the modes.
    FIRST_MODES.get().map_or(Ok(()), |modes| succeeded(unsafe { c::tcsetattr(STDIN, TCSANOW, modes.as_ptr().cast()) }))
}

pub fn terminal_size() -> io::Result<(u16, u16)> {
    let mut size = [0u16; 4];
    // SAFETY: a `winsize` is four 16-bit numbers.
    succeeded(unsafe { c::ioctl(STDIN, TIOCGWINSZ, size.as_mut_ptr()) }).map(|()| (size[0], size[1]))
}
