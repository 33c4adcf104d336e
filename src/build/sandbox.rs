//! What an effect row lets a built program do: the system calls that each effect grants, the paths that it is
//! confined to, and how far that enforces it.

use indexmap::IndexSet;

use super::{Bindings, reachable};
use crate::ir::{Body, Effect, EffectKind, Function, Program, Type};
use crate::trust::{self, Need, Permit};

/// A system call, allowed when each of its tests passes.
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
    /// The bits of the mask have this value.
    Masked {
        argument: u8,
        mask: u32,
        value: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    Enforced,
    Partly,
    /// Only the checker sees to it.
    Static,
}

/// Where a path comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grantee {
    Path(String),
    /// The entry's parameter at this position.
    Argument(usize),
    /// The file of the `os::` editor boundaries.
    EditedFile,
}

pub struct Grant {
    pub effect: Effect,
    pub strength: Strength,
    /// What it allows, in words.
    pub extent: String,
    need: Need,
}

pub struct Sandbox {
    pub grants: Vec<Grant>,
    /// All that the program may do.
    rules: Vec<Rule>,
    /// None where Landlock has nothing to restrict: no path can be opened that way, or any can.
    pub readable: Option<Vec<Grantee>>,
    pub writable: Option<Vec<Grantee>>,
}

// These are the same on x86-64 and aarch64.
const ACCESS_MODE: u32 = 0o3;
const WRITE_ONLY: u32 = 0o1;
const READ_AND_WRITE: u32 = 0o2;
const CREATE_OR_TRUNCATE: u32 = 0o100 | 0o1000;
const PROT_EXEC: u32 = 0x4;
const MAP_ANONYMOUS: u32 = 0x20;
const CLONE_THREAD: u32 = 0x1_0000;
/// `F_GETFD`, `F_SETFD` and `F_GETFL`.
const DESCRIPTOR_COMMANDS: [u32; 3] = [1, 2, 3];
/// `TCGETS`, `TCSETS`, `TCSETSW`, `TCSETSF`, the four of `termios2`, and `TIOCGWINSZ`.
const TERMINAL_REQUESTS: [u32; 9] =
    [0x5401, 0x5402, 0x5403, 0x5404, 0x802c_542a, 0x402c_542b, 0x402c_542c, 0x402c_542d, 0x5413];
/// `FIONREAD` and `FIONBIO`.
const SOCKET_REQUESTS: [u32; 2] = [0x541b, 0x5421];

/// What the C library reads to turn a name into an address.
const RESOLVER_FILES: [&str; 5] =
    ["/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/host.conf", "/etc/gai.conf"];

fn always(calls: &'static str) -> Vec<Rule> {
    calls.split(' ').map(|call| Rule { call, tests: Vec::new() }).collect()
}

/// Each call, when any one of the tests passes.
fn when(calls: &'static str, tests: &[Test]) -> Vec<Rule> {
    calls.split(' ').flat_map(|call| tests.iter().map(move |test| Rule { call, tests: vec![*test] })).collect()
}

fn opening(mask: u32, value: u32) -> Vec<Rule> {
    let flags = |argument| [Test::Masked { argument, mask, value }];
    let descriptors = when("fcntl", &DESCRIPTOR_COMMANDS.map(|command| Test::Is(1, command)));
    [
        when("openat", &flags(2)),
        when("open", &flags(1)),
        always("close lseek fstat newfstatat statx stat lstat"),
        descriptors,
    ]
    .concat()
}

fn reading_files() -> Vec<Rule> {
    [
        opening(ACCESS_MODE | CREATE_OR_TRUNCATE, 0),
        when("read readv pread64", &[Test::IsNot(0, 0)]),
        always("getdents64"),
    ]
    .concat()
}

fn writing_files() -> Vec<Rule> {
    let folders = always("mkdirat mkdir unlinkat unlink rmdir renameat rename");
    [opening(ACCESS_MODE, WRITE_ONLY), always("write writev pwrite64 ftruncate fsync fdatasync"), folders].concat()
}

fn networking() -> Vec<Rule> {
    let sockets = "socket connect getsockname getpeername getsockopt setsockopt shutdown sendto sendmmsg recvfrom recvmsg poll ppoll";
    // The resolver also asks for the host's name, random query numbers and the time, and blocks signals.
    let resolver = always("uname getrandom clock_gettime rt_sigprocmask");
    [always(sockets), when("ioctl", &SOCKET_REQUESTS.map(|request| Test::Is(1, request))), resolver].concat()
}

/// Starting and ending threads, but no process. The filter cannot read `clone3`'s flags, so that call always fails,
/// and the C library goes on to `clone`.
fn threads() -> Vec<Rule> {
    let is_thread = Test::Masked { argument: 0, mask: CLONE_THREAD, value: CLONE_THREAD };
    let rest = "clone3 rseq set_robust_list rt_sigprocmask rt_sigaction sched_getaffinity sched_yield gettid";
    [when("clone", &[is_thread]), always(rest)].concat()
}

/// Memory, the standard output and error, and leaving.
fn base() -> Vec<Rule> {
    let not_executable = Test::Masked { argument: 2, mask: PROT_EXEC, value: 0 };
    let anonymous = Test::Masked { argument: 3, mask: MAP_ANONYMOUS, value: MAP_ANONYMOUS };
    let memory =
        [vec![Rule { call: "mmap", tests: vec![not_executable, anonymous] }], when("mprotect", &[not_executable])];
    let rest = always("brk munmap mremap madvise futex sigaltstack rt_sigreturn restart_syscall exit exit_group");
    [when("write writev", &[Test::Is(0, 1), Test::Is(0, 2)]), memory.concat(), rest].concat()
}

/// The system calls that a row earns.
fn permitted(row: &[Need]) -> Vec<Rule> {
    use Permit::*;
    let rules = |permit| match permit {
        Sockets => networking(),
        ReadInput => when("read readv", &[Test::Is(0, 0)]),
        ReadFiles => reading_files(),
        WriteFiles => writing_files(),
        UpdateFiles => opening(ACCESS_MODE, READ_AND_WRITE),
        Clock => always("clock_gettime gettimeofday clock_nanosleep nanosleep"),
        Random => always("getrandom"),
        Terminal => when("ioctl", &TERMINAL_REQUESTS.map(|request| Test::Is(1, request))),
    };
    let all = [Sockets, ReadInput, ReadFiles, WriteFiles, UpdateFiles, Clock, Random, Terminal];
    all.into_iter().filter(|permit| trust::grants(row, *permit)).flat_map(rules).collect()
}

fn is_stream(effect: Effect) -> bool {
    matches!(
        (effect.kind, effect.target.as_deref()),
        (EffectKind::Read, Some("stdin" | "input")) | (EffectKind::Write, Some("stdout" | "stderr" | "output"))
    )
}

/// The paths that a `read` or a `write` stands for. None if it stands for any.
fn grantees(program: &Program, entry: &Function, bindings: &Bindings, effect: Effect) -> Option<Vec<Grantee>> {
    let quoted = effect.target.and_then(|target| crate::syntax::string_value(&target));
    let bound = bindings.paths(effect);
    let mut found: Vec<Grantee> =
        quoted.into_iter().chain(bound.into_iter().flat_map(|bound| bound.paths.clone())).map(Grantee::Path).collect();
    let names = bound.map_or(&[][..], |bound| &bound.arguments);
    let is_named = |at: &usize| {
        entry.locals[*at].ty == Type::Str && names.iter().any(|name| entry.locals[*at].name.as_deref() == Some(name))
    };
    found.extend((0..entry.params.len()).filter(is_named).map(Grantee::Argument));
    let edits = |function: &Function| {
        let wanted = if effect.kind == EffectKind::Read { "os::read_file" } else { "os::write_file" };
        matches!(&function.body, Body::Boundary { path } if path == wanted) && function.effects.contains(&effect)
    };
    if program.functions().any(|function| edits(function))
        && reachable(program, &[entry.name]).iter().any(|name| edits(program.function(*name)))
    {
        found.push(Grantee::EditedFile);
    }
    (!found.is_empty() || bound.is_some() || is_stream(effect)).then_some(found)
}

impl Sandbox {
    /// `has_landlock` changes only what is claimed: the program asks the kernel that it runs on.
    pub fn of(program: &Program, entry: &Function, bindings: &Bindings, has_landlock: bool) -> Sandbox {
        let has = |kind| entry.effects.iter().any(|effect| effect.kind == kind);
        let all_paths = |kind| -> Option<Vec<Grantee>> {
            let effects = entry.effects.iter().filter(|effect| effect.kind == kind);
            effects
                .map(|effect| grantees(program, entry, bindings, *effect))
                .collect::<Option<Vec<_>>>()
                .map(|each| each.concat())
        };
        let (mut readable, writable) = (all_paths(EffectKind::Read), all_paths(EffectKind::Write));
        let grant = |&effect: &Effect| {
            let fixed = |strength, extent: &str, need| Grant { effect, strength, extent: extent.into(), need };
            match effect.kind {
                EffectKind::Read | EffectKind::Write => {
                    let all = if effect.kind == EffectKind::Read { &readable } else { &writable };
                    Grant::of_paths(
                        entry,
                        effect,
                        grantees(program, entry, bindings, effect),
                        all.is_some(),
                        has_landlock,
                    )
                }
                EffectKind::Net => fixed(Strength::Partly, "any host, since the kernel sees no domains", Need::Net),
                EffectKind::Time => fixed(Strength::Partly, "sleeping; any program can read the clock", Need::Time),
                EffectKind::Rand => fixed(Strength::Enforced, "the kernel's generator", Need::Rand),
                EffectKind::Term => fixed(Strength::Enforced, "the terminal's modes and size", Need::Term),
                EffectKind::Declared(_) => fixed(Strength::Static, "only the effects that it includes", Need::Nothing),
                EffectKind::Alloc => fixed(Strength::Static, "any program can get memory", Need::Nothing),
                EffectKind::Panic | EffectKind::Diverge => {
                    fixed(Strength::Static, "it needs no system call", Need::Nothing)
                }
            }
        };
        let grants: Vec<Grant> = entry.effects.iter().map(grant).collect();
        let row: Vec<Need> = grants.iter().map(|grant| grant.need).collect();
        if let Some(readable) = readable.as_mut().filter(|_| has(EffectKind::Net)) {
            readable.extend(RESOLVER_FILES.map(|path| Grantee::Path(path.into())));
        }
        let has_threads = super::emit::has_tasks(program, &[entry.name]);
        Sandbox {
            rules: [base(), if has_threads { threads() } else { Vec::new() }, permitted(&row)].concat(),
            readable: readable.filter(|_| trust::grants(&row, Permit::ReadFiles)),
            writable: writable.filter(|_| trust::grants(&row, Permit::WriteFiles)),
            grants,
        }
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter()
    }

    pub fn system_calls(&self) -> Vec<&'static str> {
        names(self.rules())
    }
}

fn names<'a>(rules: impl Iterator<Item = &'a Rule>) -> Vec<&'static str> {
    rules.map(|rule| rule.call).collect::<IndexSet<_>>().into_iter().collect()
}

impl Grant {
    pub fn system_calls(&self) -> Vec<&'static str> {
        names(permitted(&[self.need]).iter())
    }

    /// `is_confined` unless some effect of its kind in the row stands for any path.
    fn of_paths(
        entry: &Function,
        effect: Effect,
        paths: Option<Vec<Grantee>>,
        is_confined: bool,
        has_landlock: bool,
    ) -> Grant {
        let (is_read, name) = (effect.kind == EffectKind::Read, effect.target.unwrap_or_default());
        let opens = paths.as_ref().is_none_or(|paths| !paths.is_empty() || !is_stream(effect));
        let need = match is_read {
            true => Need::Read { is_input: is_stream(effect), opens_files: opens },
            false => Need::Write { opens_files: opens },
        };
        let stream =
            is_stream(effect).then(|| if is_read { "standard input".into() } else { "the standard streams".into() });
        let places = paths.iter().flatten().map(|grantee| match grantee {
            Grantee::Path(path) => format!("`{path}`"),
            Grantee::Argument(at) => format!("the path in `{}`", entry.locals[*at].name.unwrap_or_default()),
            Grantee::EditedFile => "the edited file".into(),
        });
        let places = stream.into_iter().chain(places).collect::<Vec<String>>().join(", ");
        let (strength, extent) = match paths {
            None => (Strength::Partly, format!("any path, until forge.toml binds `{name}`")),
            Some(_) if !opens && !is_read => (Strength::Static, "any program can print".into()),
            Some(_) if opens && !is_confined => (Strength::Partly, "any path, as another effect of the row has".into()),
            Some(_) if opens && !has_landlock => {
                (Strength::Partly, "any path, since this kernel has no Landlock".into())
            }
            Some(_) if places.is_empty() => (Strength::Enforced, "no path".into()),
            Some(_) => (Strength::Enforced, format!("only {places}")),
        };
        Grant { effect, strength, extent, need }
    }
}
