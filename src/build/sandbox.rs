//! What an effect row lets a built program do: the system calls that each effect grants, the paths that it is
//! confined to, and how far that enforces it.

use indexmap::IndexSet;

use super::runtime::os::{self, Uses};
use super::system_calls::{self, Rule};
use super::{Bindings, reachable};
use crate::ir::{Body, Effect, EffectKind, Function, Program, Type};
use crate::trust::{self, Need, Permit};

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
    pub(super) granted: Vec<Rule>,
    /// These fail, as not allowed and as not existing. Any other call kills the program.
    pub(super) denied: Vec<Rule>,
    pub(super) absent: Vec<Rule>,
    /// None where any path can be opened that way.
    pub readable: Option<Vec<Grantee>>,
    pub writable: Option<Vec<Grantee>>,
    /// It can open files, but not all of them.
    pub needs_landlock: bool,
    pub may_read_input: bool,
    pub may_connect: bool,
    pub has_tasks: bool,
}

/// What a resolver that runs in the program, as musl's does, reads to turn a name into an address.
const RESOLVER_FILES: [&str; 5] =
    ["/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/host.conf", "/etc/gai.conf"];

/// The system calls that a row earns.
fn permitted(row: &[Need]) -> Vec<Rule> {
    use Permit::*;
    let all = [Sockets, ReadInput, ReadFiles, WriteFiles, UpdateFiles, Clock, Random, Terminal];
    all.into_iter().filter(|permit| trust::grants(row, *permit)).flat_map(system_calls::granted_by).collect()
}

pub fn is_stream(effect: Effect) -> bool {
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
        let wanted = if effect.kind == EffectKind::Read { Uses::FileToRead } else { Uses::FileToWrite };
        matches!(&function.body, Body::Boundary { path } if os::boundary(path).is_some_and(|it| it.uses == wanted))
            && function.effects.contains(&effect)
    };
    if program.functions().any(|function| edits(function))
        && reachable(program, &[entry.name]).iter().any(|name| edits(program.function(*name)))
    {
        found.push(Grantee::EditedFile);
    }
    (!found.is_empty() || bound.is_some() || is_stream(effect)).then_some(found)
}

impl Sandbox {
    pub fn of(program: &Program, entry: &Function, bindings: &Bindings) -> Sandbox {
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
                        bindings.allow_unconfined,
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
        let (has_tasks, may) = (super::emit::has_tasks(program, &[entry.name]), |permit| trust::grants(&row, permit));
        let (may_read, may_write, may_connect) =
            (may(Permit::ReadFiles), may(Permit::WriteFiles), may(Permit::Sockets));
        let needs_landlock = may_read && readable.is_some() || may_write && writable.is_some();
        let only = |condition: bool, rules: fn() -> Vec<Rule>| if condition { rules() } else { Vec::new() };
        let granted = [
            system_calls::of_every_program(),
            permitted(&row),
            only(has_tasks, system_calls::of_threads),
            only(needs_landlock, system_calls::of_asking_the_broker),
            only(writable.is_none(), system_calls::changing_attributes),
        ];
        let denied = [
            only(may_write && writable.is_some(), system_calls::changing_attributes),
            only(!may_read && !may_write, system_calls::describing_streams),
            only(may_connect, system_calls::beyond_the_internet),
        ];
        Sandbox {
            granted: granted.concat(),
            denied: denied.concat(),
            absent: system_calls::with_plainer_forms(has_tasks),
            may_read_input: may(Permit::ReadInput),
            grants,
            readable,
            writable,
            needs_landlock,
            may_connect,
            has_tasks,
        }
    }

    /// The folders that are made at the start. One that an argument names may be a slip, so it waits for a first write.
    pub fn folders(&self) -> Vec<Grantee> {
        let is_folder = |grantee: &&Grantee| matches!(grantee, Grantee::Path(path) if path.ends_with('/'));
        self.writable.iter().flatten().filter(is_folder).cloned().collect()
    }

    pub fn system_calls(&self) -> Vec<&'static str> {
        names(self.granted.iter())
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
        may_be_unconfined: bool,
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
            Some(_) if opens && may_be_unconfined => (Strength::Partly, "any path on a kernel without Landlock".into()),
            Some(_) if places.is_empty() => (Strength::Enforced, "no path".into()),
            Some(_) => (Strength::Enforced, format!("only {places}")),
        };
        Grant { effect, strength, extent, need }
    }
}
