//! A second process, started before the sandbox closes, for what the row grants and the kernel's rules cannot express:
//! a granted path that Landlock could not name, a file's mode and times, and looking up a host's name, for which the
//! system may load any module. It trusts nothing that it is sent, and ends with the program.

use std::ffi::{CString, OsStr, c_char, c_int, c_long, c_ulong, c_void};
use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::lookup;
use super::paths::{Paths, covers, denied, resolve, resolve_entry};

unsafe extern "C" {
    pub fn syscall(number: c_long, ...) -> c_long;
    pub fn prctl(option: c_int, ...) -> c_int;
    fn fork() -> c_int;
    safe fn _exit(status: c_int) -> !;
    safe fn setpgid(process: c_int, group: c_int) -> c_int;
    fn dup2(from: c_int, to: c_int) -> c_int;
    fn socketpair(family: c_int, kind: c_int, protocol: c_int, ends: *mut [c_int; 2]) -> c_int;
    fn send(socket: c_int, bytes: *const c_void, length: usize, flags: c_int) -> isize;
    fn sendmsg(socket: c_int, message: *const Message, flags: c_int) -> isize;
    fn recvmsg(socket: c_int, message: *mut Message, flags: c_int) -> isize;
    fn utimensat(folder: c_int, path: *const c_char, times: *const i64, flags: c_int) -> c_int;
}

pub const AT_FDCWD: c_int = -100;
pub const AT_REMOVEDIR: c_int = 0x200;
pub const O_CREAT: c_int = 0o100;
pub const O_PATH: c_int = 0o10_000_000;
const O_NOFOLLOW: c_int = if cfg!(target_arch = "aarch64") { 0o100_000 } else { 0o400_000 };
const O_TRUNC: c_int = 0o1000;
const ACCESS_MODE: c_int = 0o3;
const OPENAT2: c_long = 437;
const RESOLVE_NO_SYMLINKS: u64 = 4;
const SET_PDEATHSIG: c_int = 1;
const SET_DUMPABLE: c_int = 4;
const SIGKILL: c_ulong = 9;
const AF_UNIX: c_int = 1;
const SOCK_SEQPACKET: c_int = 5;
const MSG_NOSIGNAL: c_int = 0x4000;
const EIO: c_int = 5;

/// More than two paths take, or the addresses of a host.
pub const MAX_MESSAGE: usize = 1 << 15;
/// How many of a program's tasks can wait for the broker at once.
const CHANNELS_FOR_TASKS: usize = 8;

static CHANNELS: OnceLock<Vec<Mutex<OwnedFd>>> = OnceLock::new();

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Open,
    MakeFolder,
    Remove,
    Rename, HardLink, SoftLink, SetMode,
    SetTimes,
    LookUp,
}

/// The texts are absolute paths, but for a soft link's target, or a host and a service; the numbers are the call's other arguments.
pub struct Request<'a> {
    pub kind: Kind,
    pub numbers: [i64; 4],
    pub texts: [&'a [u8]; 2],
}

#[derive(Default)]
pub struct Reply {
    pub bytes: Vec<u8>,
    pub file: Option<OwnedFd>,
}

impl<'a> Request<'a> {
    fn encode(&self) -> Vec<u8> {
        [&[self.kind as u8], self.numbers.map(i64::to_ne_bytes).as_flattened(), &self.texts.join(&0)].concat()
    }

    fn decode(bytes: &'a [u8]) -> Option<Request<'a>> {
        use Kind::*;
        let (kind, rest) = bytes.split_first()?;
        let kinds = [Open, MakeFolder, Remove, Rename, HardLink, SoftLink, SetMode, SetTimes, LookUp];
        let (numbers, texts) = rest.split_at_checked(32)?;
        let number = |at: usize| i64::from_ne_bytes(std::array::from_fn(|byte| numbers[at * 8 + byte]));
        let mut texts = texts.split(|byte| *byte == 0);
        Some(Request {
            kind: kinds.into_iter().find(|each| *each as u8 == *kind)?,
            numbers: std::array::from_fn(number),
            texts: [texts.next()?, texts.next()?],
        })
    }

    /// From the program. Without a broker, everything is denied.
    pub fn ask(&self) -> io::Result<Reply> {
        let channels = CHANNELS.get().ok_or_else(denied)?;
        let free = channels.iter().find_map(|channel| channel.try_lock().ok());
        let channel = free.unwrap_or_else(|| channels[0].lock().unwrap_or_else(PoisonError::into_inner));
        let bytes = self.encode();
        // SAFETY: the buffer is as long as is said.
        checked(unsafe { send(channel.as_raw_fd(), bytes.as_ptr().cast(), bytes.len(), MSG_NOSIGNAL) } as c_long)?;
        let Reply { bytes, file } = receive(&channel)?;
        match bytes.split_first_chunk().map(|(error, rest)| (c_int::from_ne_bytes(*error), rest)) {
            Some((0, rest)) => Ok(Reply { bytes: rest.into(), file }),
            failed => Err(io::Error::from_raw_os_error(failed.map_or(EIO, |(error, _)| error))),
        }
    }

    /// In the broker.
    fn perform(&self, paths: &Paths, may_connect: bool) -> io::Result<Reply> {
        let ([path, other], [first, second, ..]) =
            (self.texts.map(|text| Path::new(OsStr::from_bytes(text))), self.numbers);
        let writable = |path: PathBuf| paths.admit_write(&path).map(|()| path);
        match self.kind {
            Kind::LookUp if may_connect => return Ok(Reply { bytes: lookup::answer(self), file: None }),
            Kind::LookUp => return Err(denied()),
            Kind::Open => {
                let flags = first as c_int;
let path = if flags & O_NOFOLLOW == 0 { resolve(path) } else { resolve_entry(path) }?;
                if flags & ACCESS_MODE != 1 {
                    paths.admit_read(&path)?;
                }
                if flags & (ACCESS_MODE | O_CREAT | O_TRUNC) != 0 {
                    paths.admit_write(&path)?;
                }
                let mode = if flags & O_CREAT == 0 { 0 } else { second as u64 & 0o7777 };
                return Ok(Reply { bytes: Vec::new(), file: Some(Pinned::open(&path, flags, mode)?.0) });
            }
            Kind::MakeFolder => {
                let (_folder, entry) = Pinned::entry(&writable(resolve_entry(path)?)?)?;
                DirBuilder::new().mode(first as u32).create(entry)?;
            }
            Kind::Remove => {
                let (_folder, entry) = Pinned::entry(&writable(resolve_entry(path)?)?)?;
                if first as c_int & AT_REMOVEDIR == 0 { fs::remove_file(entry) } else { fs::remove_dir(entry) }?;
}
Kind::SoftLink => {
    let (_folder, entry) = Pinned::entry(&writable(resolve_entry(path)?)?)?;
    std::os::unix::fs::symlink(other, entry)?;
}
Kind::Rename | Kind::HardLink => {
                let (from, to) = (writable(resolve_entry(path)?)?, writable(resolve_entry(other)?)?);
                // As with Landlock, a move makes nothing readable that was not.
                if paths.readable.iter().flatten().any(|root| root.starts_with(&to) || to.starts_with(root))
                    && !covers(&paths.readable, &from)
                {
                    return Err(denied());
                }
                let ((_source, from), (_target, to)) = (Pinned::entry(&from)?, Pinned::entry(&to)?);
                if self.kind == Kind::Rename { fs::rename(from, to) } else { fs::hard_link(from, to) }?;
            }
            Kind::SetMode => {
                let file = Pinned::open(&writable(resolve(path)?)?, O_PATH, 0)?;
                fs::set_permissions(file.path(), Permissions::from_mode(first as u32))?;
            }
            Kind::SetTimes => {
                let file = Pinned::open(&writable(resolve(path)?)?, O_PATH, 0)?;
                let path = CString::new(file.path().as_os_str().as_bytes())?;
                // SAFETY: the four numbers are two `timespec`s.
                checked(unsafe { utimensat(AT_FDCWD, path.as_ptr(), self.numbers.as_ptr(), 0) })?;
            }
        }
        Ok(Reply::default())
    }
}

/// A resolved path, opened so that no link made since it was admitted can lead elsewhere.
struct Pinned(OwnedFd);

impl Pinned {
    fn open(path: &Path, flags: c_int, mode: u64) -> io::Result<Pinned> {
        // There the broker would open its own memory and descriptors.
        if path.starts_with("/proc") {
            return Err(denied());
        }
        let (path, how) = (CString::new(path.as_os_str().as_bytes())?, [flags as u64, mode, RESOLVE_NO_SYMLINKS]);
        // SAFETY: `how` is an `open_how`, and the call gives a new descriptor.
        unsafe {
            let opened = syscall(OPENAT2, c_long::from(AT_FDCWD), path.as_ptr(), how.as_ptr(), size_of_val(&how));
            Ok(Pinned(OwnedFd::from_raw_fd(checked(opened)?)))
        }
    }

    /// The folder of a path, and what names the path for as long as that is kept.
    fn entry(path: &Path) -> io::Result<(Pinned, PathBuf)> {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or_else(denied)?;
        let folder = Pinned::open(folder, O_PATH, 0)?;
        let entry = folder.path().join(name);
        Ok((folder, entry))
    }

    fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }
}

/// The result of a C call that gives a negative number for a failure.
pub fn checked(result: impl Into<i64>) -> io::Result<c_int> {
    match result.into() {
        ..0 => Err(io::Error::last_os_error()),
        result => Ok(result as c_int),
    }
}

pub fn start(paths: &'static Paths, may_connect: bool, has_tasks: bool) -> io::Result<()> {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..if has_tasks { CHANNELS_FOR_TASKS } else { 1 } {
        let mut ends = [0; 2];
        // SAFETY: the call fills `ends` with two new descriptors.
        unsafe {
            checked(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, &raw mut ends))?;
            ours.push(Mutex::new(OwnedFd::from_raw_fd(ends[0])));
            theirs.push(OwnedFd::from_raw_fd(ends[1]));
        }
    }
    // SAFETY: none of the program's threads has started.
    if checked(unsafe { fork() })? != 0 {
        CHANNELS.get_or_init(|| ours);
        lookup::IS_BROKERED.get_or_init(|| may_connect);
        return Ok(());
    }
    drop(ours);
    // Whoever reads the program's output must not wait for the broker, and the program must not reach into it.
    let nothing = fs::File::options().read(true).write(true).open("/dev/null");
    // SAFETY: none of the calls takes a pointer.
    unsafe {
        nothing.iter().for_each(|nothing| (0..3).for_each(|stream| _ = dup2(nothing.as_raw_fd(), stream)));
        prctl(SET_DUMPABLE, 0 as c_ulong);
        // It ends with the program even in the middle of a request, and not at a Ctrl-C that the program outlives.
        prctl(SET_PDEATHSIG, SIGKILL);
        setpgid(0, 0);
    }
    let first = theirs.remove(0);
    // A channel that gets no thread is closed, so that a request on it fails and does not wait.
    for channel in theirs {
        let _ = std::thread::Builder::new().spawn(move || serve(&channel, paths, may_connect));
    }
    serve(&first, paths, may_connect)
}

fn serve(channel: &OwnedFd, paths: &Paths, may_connect: bool) -> ! {
    while let Some(request) = receive(channel).ok().as_ref().and_then(|sent| Request::decode(&sent.bytes)) {
        let (error, reply) = match request.perform(paths, may_connect) {
            Ok(reply) => (0, reply),
            Err(error) => (error.raw_os_error().unwrap_or(EIO), Reply::default()),
        };
        let mut bytes = [&error.to_ne_bytes(), &reply.bytes[..]].concat();
        let mut rights = reply.file.as_ref().map(|file| Rights::of(file.as_raw_fd()));
        let mut buffer = [bytes.as_mut_ptr() as usize, bytes.len()];
        // SAFETY: the message points at buffers that outlive the call.
        unsafe { sendmsg(channel.as_raw_fd(), &Message::of(&mut buffer, rights.as_mut()), MSG_NOSIGNAL) };
    }
    _exit(0)
}

/// It has no bytes once the other end is closed.
fn receive(channel: &OwnedFd) -> io::Result<Reply> {
    let (mut bytes, mut rights) = (vec![0u8; MAX_MESSAGE], Rights::of(-1));
    let mut buffer = [bytes.as_mut_ptr() as usize, bytes.len()];
    let length = loop {
        // SAFETY: the message points at buffers that outlive the call.
        match checked(
            unsafe { recvmsg(channel.as_raw_fd(), &mut Message::of(&mut buffer, Some(&mut rights)), 0) } as i64
        ) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            received => break received?,
        }
    };
    bytes.truncate(length as usize);
    // SAFETY: the kernel has just made the descriptor.
    Ok(Reply { bytes, file: (rights.file >= 0).then(|| unsafe { OwnedFd::from_raw_fd(rights.file) }) })
}

/// A `msghdr` with no address and one `iovec`.
#[repr(C)]
struct Message {
    address: [usize; 2],
    buffers: *mut [usize; 2],
    buffer_count: usize,
    control: *mut Rights,
    control_length: usize,
    flags: c_int,
}

impl Message {
    fn of(buffer: &mut [usize; 2], rights: Option<&mut Rights>) -> Message {
        let control_length = rights.as_ref().map_or(0, |rights| rights.length);
        let control = rights.map_or(std::ptr::null_mut(), std::ptr::from_mut);
        Message { address: [0; 2], buffers: buffer, buffer_count: 1, control, control_length, flags: 0 }
    }
}

/// A `cmsghdr` of `SOL_SOCKET` and `SCM_RIGHTS`, with one descriptor.
#[repr(C)]
struct Rights {
    length: usize,
    level_and_kind: [c_int; 2],
    file: c_int,
}

impl Rights {
    fn of(file: c_int) -> Rights {
        Rights { length: std::mem::offset_of!(Rights, file) + size_of::<c_int>(), level_and_kind: [1, 1], file }
    }
}
