//! The system calls of a built program: those that every one has, and those that each permit adds.

use crate::trust::Permit;

/// A system call, when each of its tests passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub call: &'static str,
    pub tests: Vec<Test>,
}

/// Of an argument, by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Is(u8, u32),
    IsNot(u8, u32),
    Above(u8, u32),
    /// The bits of the mask have this value.
    Masked {
        argument: u8,
        mask: u32,
        value: u32,
    },
}

/// The runtime puts the process's own number in place of this operand, which no filter has otherwise.
pub const OWN_PROCESS: u32 = 0x7654_3210;

// These are the same on x86-64 and aarch64.
const ACCESS_MODE: u32 = 0o3;
const WRITE_ONLY: u32 = 0o1;
const READ_AND_WRITE: u32 = 0o2;
const CREATE_OR_TRUNCATE: u32 = 0o100 | 0o1000;
const PROT_EXEC: u32 = 0x4;
const MAP_ANONYMOUS: u32 = 0x20;
const CLONE_THREAD: u32 = 0x1_0000;
const PR_SET_NAME: u32 = 15;
const F_DUPFD_CLOEXEC: u32 = 1030;
/// `GRND_INSECURE`, and before Linux 5.6 `GRND_NONBLOCK`.
const HASH_KEY_FLAGS: [u32; 2] = [4, 1];
const INTERNET_FAMILIES: [u32; 2] = [2, 10];
/// `F_GETFD`, `F_SETFD` and `F_GETFL`.
const DESCRIPTOR_COMMANDS: [u32; 3] = [1, 2, 3];
/// `TCGETS` and `TCGETS2`, by which `isatty` tells a terminal.
const TERMINAL_QUERIES: [u32; 2] = [0x5401, 0x802c_542a];
/// `TCSETS`, `TCSETSW`, `TCSETSF`, the same three of `termios2`, and `TIOCGWINSZ`.
const TERMINAL_REQUESTS: [u32; 7] = [0x5402, 0x5403, 0x5404, 0x402c_542b, 0x402c_542c, 0x402c_542d, 0x5413];
/// `FIONREAD` and `FIONBIO`.
const SOCKET_REQUESTS: [u32; 2] = [0x541b, 0x5421];

/// The first argument is a descriptor, and none of the standard three. On a terminal all three can read the keys.
const NO_STREAM: Test = Test::Above(0, 2);
const NOT_EXECUTABLE: Test = Test::Masked { argument: 2, mask: PROT_EXEC, value: 0 };

/// Each call, when all of the tests pass.
fn all(calls: &'static str, tests: &[Test]) -> Vec<Rule> {
    calls.split_whitespace().map(|call| Rule { call, tests: tests.into() }).collect()
}

/// Each call, when the argument has any one of the values.
fn among(calls: &'static str, argument: u8, values: &[u32]) -> Vec<Rule> {
    values.iter().flat_map(|value| all(calls, &[Test::Is(argument, *value)])).collect()
}

fn duplicating(descriptor: Test) -> Vec<Rule> {
    all("fcntl", &[descriptor, Test::Is(1, F_DUPFD_CLOEXEC)])
}

fn opening(mask: u32, value: u32) -> Vec<Rule> {
    let flags = |argument| [Test::Masked { argument, mask, value }];
    let looking = "close lseek flock fstat newfstatat statx stat lstat readlinkat readlink faccessat faccessat2 access \
        getcwd chdir";
    let descriptors = [among("fcntl", 1, &DESCRIPTOR_COMMANDS), duplicating(NO_STREAM)].concat();
    [all("openat", &flags(2)), all("open", &flags(1)), all(looking, &[]), descriptors].concat()
}

pub fn granted_by(permit: Permit) -> Vec<Rule> {
    let rules: &[Vec<Rule>] = match permit {
        Permit::Sockets => &[
            all("socket bind connect getsockname getpeername getsockopt setsockopt shutdown poll ppoll", &[]),
            all("sendto sendmsg sendmmsg recvfrom recvmsg write writev", &[NO_STREAM]),
            among("ioctl", 1, &SOCKET_REQUESTS),
            // A resolver asks for the host's name, and it and TLS for random numbers.
            all("uname getrandom", &[]),
        ],
        Permit::ReadInput => &[among("read readv", 0, &[0])],
        Permit::ReadFiles => &[
            opening(ACCESS_MODE | CREATE_OR_TRUNCATE, 0),
            all("read readv pread64 preadv getdents64", &[NO_STREAM]),
            all("mmap", &[NOT_EXECUTABLE, Test::Above(4, 2)]),
        ],
        Permit::WriteFiles => &[
            opening(ACCESS_MODE, WRITE_ONLY),
            all("write writev pwrite64 pwritev ftruncate fallocate fsync fdatasync", &[]),
            all("mkdirat mkdir unlinkat unlink rmdir renameat rename linkat link symlinkat symlink", &[]),
        ],
        Permit::UpdateFiles => &[opening(ACCESS_MODE, READ_AND_WRITE), all("pipe2", &[])],
        Permit::Clock => &[all("clock_nanosleep nanosleep", &[])],
        Permit::Random => &[all("getrandom", &[])],
        Permit::Terminal => &[among("ioctl", 1, &TERMINAL_REQUESTS)],
    };
    rules.concat()
}

/// Memory, the clock, the standard output and error, what is a terminal, the number of cores, and leaving or aborting.
pub fn of_every_program() -> Vec<Rule> {
    let anonymous = Test::Masked { argument: 3, mask: MAP_ANONYMOUS, value: MAP_ANONYMOUS };
    let rest = "brk munmap mremap madvise futex sched_yield clock_gettime gettimeofday getpid gettid sigaltstack \
                rt_sigaction rt_sigprocmask rt_sigreturn restart_syscall sched_getaffinity exit exit_group";
    [
        among("write writev", 0, &[1, 2]),
        among("ioctl", 1, &TERMINAL_QUERIES),
        all("mmap", &[NOT_EXECUTABLE, anonymous]),
        all("mprotect", &[NOT_EXECUTABLE]),
        among("tgkill tkill", 0, &[OWN_PROCESS]),
        all(rest, &[]),
    ]
    .concat()
}

/// Starting and ending threads, but no process. Each thread draws 16 bytes for its hash tables.
pub fn of_threads() -> Vec<Rule> {
    let is_thread = Test::Masked { argument: 0, mask: CLONE_THREAD, value: CLONE_THREAD };
    let keys = HASH_KEY_FLAGS.map(|flags| all("getrandom", &[Test::Is(1, 16), Test::Is(2, flags)])).concat();
    [all("clone", &[is_thread]), all("rseq set_robust_list", &[]), among("prctl", 0, &[PR_SET_NAME]), keys].concat()
}

pub fn of_asking_the_broker() -> Vec<Rule> {
    all("sendto recvmsg", &[NO_STREAM])
}

/// Landlock does not restrict these, so they are granted only with every path.
pub fn changing_attributes() -> Vec<Rule> {
    all("fchmodat fchmod chmod utimensat fchownat fchown chown lchown", &[])
}

/// `io::copy` asks what a stream is, and goes on if it is not told.
pub fn describing_streams() -> Vec<Rule> {
    among("statx newfstatat fstat", 0, &[0, 1, 2])
}

/// A resolver that runs in the program tries local sockets and modules first, and goes on without them.
pub fn beyond_the_internet() -> Vec<Rule> {
    let executable = Test::Masked { argument: 2, mask: PROT_EXEC, value: PROT_EXEC };
    [all("socket", &INTERNET_FAMILIES.map(|family| Test::IsNot(0, family))), all("mmap", &[executable])].concat()
}

/// Calls whose arguments a filter cannot judge. Where they seem not to exist, libraries use plainer ones.
pub fn with_plainer_forms(has_threads: bool) -> Vec<Rule> {
    [all("copy_file_range sendfile splice", &[]), all(if has_threads { "clone3" } else { "" }, &[])].concat()
}
