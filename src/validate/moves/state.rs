//! What may be so at one point of a body, on some way there: which values are dead, and which are copies of each other.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::{Local, Site};

/// Longer paths are cut, and then stand for all that lies below them, so that a loop down a list has an end.
const MAX_STEPS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    Local(Local),
    /// What the caller gave for a parameter.
    Argument(Local),
    /// The value of the expression at this site, on its way somewhere.
    Passing(Site),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// Variant and field.
    Field(u32, u32),
    /// Any element of a collection, or anything inside one.
    Element,
    /// A task's copy of a variable, which it may use until it is awaited or stopped.
    Captured(Local),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path {
    pub root: Root,
    pub parts: Vec<Part>,
}

impl Path {
    pub fn of(root: Root) -> Path {
        Path { root, parts: Vec::new() }
    }

    pub fn is_element(&self) -> bool {
        self.parts.last() == Some(&Part::Element)
    }

    pub fn joined(&self, parts: &[Part]) -> Path {
        let mut path = self.clone();
        for part in parts {
            if !path.is_element() {
                path.parts.push(if path.parts.len() == MAX_STEPS { Part::Element } else { *part });
            }
        }
        path
    }

    /// The variable that it is a task's copy of.
    pub fn captured(&self) -> Option<Local> {
        self.parts.iter().find_map(|part| if let Part::Captured(local) = part { Some(*local) } else { None })
    }

    /// The way down to this path from one that holds it.
    fn below(&self, whole: &Path) -> Option<&[Part]> {
        self.parts.strip_prefix(&whole.parts[..]).filter(|_| self.root == whole.root)
    }

    pub fn lies_in(&self, whole: &Path) -> bool {
        self.below(whole).is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Death {
    pub site: Site,
    /// The variable that was named there, if one was.
    pub of: Option<Local>,
    pub is_move: bool,
}

/// Two paths that may hold the same value. Each is kept both ways round.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Alias {
    one: Path,
    other: Path,
    moves: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub is_reached: bool,
    dead: BTreeMap<Path, Death>,
    /// Copies of the parts of what was consumed. They may be read, as a length may, but not consumed again.
    spent: BTreeMap<Path, Death>,
    aliases: BTreeSet<Alias>,
}

impl State {
    pub fn start() -> State {
        State { is_reached: true, ..State::default() }
    }

    pub fn join(&mut self, other: State) {
        if !self.is_reached {
            *self = other;
        } else if other.is_reached {
            other.dead.into_iter().for_each(|(path, death)| self.kill(path, death));
            other.spent.into_iter().for_each(|(path, death)| _ = self.spent.entry(path).or_insert(death));
            self.aliases.extend(other.aliases);
        }
    }

    /// The death of the path, of what holds it, or of a part of it.
    pub fn death(&self, path: &Path) -> Option<Death> {
        let mut near = self.dead.range(Path::of(path.root)..).take_while(|(dead, _)| dead.root == path.root);
        near.find(|(dead, _)| self.is_reached && (dead.lies_in(path) || path.lies_in(dead))).map(|(_, death)| *death)
    }

    pub fn kill(&mut self, path: Path, death: Death) {
        self.dead.entry(path).or_insert(death);
    }

    pub fn spend_parts(&mut self, whole: &Path, death: Death) {
        let parts = self.aliases_of(whole.root).filter(|alias| alias.one.lies_in(whole) && !alias.other.lies_in(whole));
        let copies: Vec<Path> = parts.map(|alias| alias.other.clone()).collect();
        copies.into_iter().for_each(|copy| _ = self.spent.entry(copy).or_insert(death));
    }

    pub fn spending(&self, path: &Path) -> Option<Death> {
        self.spent.iter().find(|(spent, _)| self.is_reached && path.lies_in(spent)).map(|(_, death)| *death)
    }

    fn aliases_of(&self, root: Root) -> impl Iterator<Item = &Alias> {
        let least = Alias { one: Path::of(root), other: Path::of(Root::Local(Local(0))), moves: false };
        self.aliases.range(least..).take_while(move |alias| alias.one.root == root)
    }

    /// The path has a new value.
    pub fn renew(&mut self, path: &Path) {
        self.dead.retain(|dead, _| !dead.lies_in(path));
        self.spent.retain(|spent, _| !spent.lies_in(path));
        let stale: Vec<Alias> = self.aliases_of(path.root).filter(|alias| alias.one.lies_in(path)).cloned().collect();
        for alias in stale {
            self.aliases.remove(&alias);
            self.aliases.remove(&Alias { one: alias.other, other: alias.one, moves: alias.moves });
        }
    }

    /// The task at `path` has ended.
    pub fn release_captures(&mut self, task: &Path) {
        let held = self.aliases_of(task.root).filter(|alias| alias.one.lies_in(task) && alias.one.captured().is_some());
        held.map(|alias| alias.one.clone()).collect::<Vec<_>>().iter().for_each(|path| self.renew(path));
    }

    pub fn copy(&mut self, from: &Path, to: &Path, moves: bool) {
        let within = self.spent.iter().filter_map(|(spent, death)| Some((to.joined(spent.below(from)?), *death)));
        let spent: Vec<_> = within.chain(self.spending(from).map(|death| (to.clone(), death))).collect();
        self.spent.extend(spent);
        let mut inherited = Vec::new();
        for alias in self.aliases_of(from.root) {
            if let Some(rest) = from.below(&alias.one) {
                inherited.push((to.clone(), alias.other.joined(rest), moves));
            } else if let Some(part) = alias.one.below(from) {
                let within = alias.other.below(from).map(|rest| to.joined(rest));
                let others = within.into_iter().chain([alias.other.clone()]);
                inherited.extend(others.map(|other| (to.joined(part), other, alias.moves)));
            }
        }
        let pairs: Vec<_> = inherited.into_iter().chain([(to.clone(), from.clone(), moves)]).collect();
        for (one, other, moves) in pairs.into_iter().filter(|(one, other, _)| one != other) {
            self.aliases.insert(Alias { one: other.clone(), other: one.clone(), moves });
            self.aliases.insert(Alias { one, other, moves });
        }
    }

    /// The other paths that hold this value, or a part of it that moves. A length read from it is not among them.
    pub fn copies(&self, path: &Path) -> Vec<Path> {
        let copies = self.aliases_of(path.root).filter_map(|alias| match path.below(&alias.one) {
            Some(rest) => Some(alias.other.joined(rest)),
            None => (alias.moves && alias.one.lies_in(path)).then(|| alias.other.clone()),
        });
        copies.collect()
    }
}
