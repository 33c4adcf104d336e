//! Which earlier file each present one is, and which earlier functions each present one stands for.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use ustr::Ustr;

use crate::ir::{Name, Node, Origin, Program};
use crate::session::project::Project;
use crate::session::{Files, Replacing};

/// From a file's earlier identity to its present one.
pub type Moves = BTreeMap<String, String>;

/// A file that is gone has moved to the new file that has most of its items' names.
pub fn moves(then: &Project, now: &Project) -> Moves {
    let only_in = |own: &Project, other: &Project| {
        let shared: FxHashSet<Ustr> = other.checked.modules.iter().map(|module| module.source.id).collect();
        let names = own.checked.items.iter().map(|item| item.name);
        Vec::from_iter(names.filter(|name| !name.item.is_empty() && !shared.contains(&name.module)))
    };
    let (gone, mut votes) = (by_item(only_in(then, now)), BTreeMap::<(Ustr, Ustr), usize>::new());
    for new in only_in(now, then) {
        for old in gone.get(&new.item).into_iter().flatten() {
            *votes.entry((old.module, new.module)).or_default() += 1;
        }
    }
    let has_one_file_name = |old: &str, new: &str| Path::new(old).file_name() == Path::new(new).file_name();
    let mut ranked = Vec::from_iter(votes);
    ranked.sort_by_key(|((old, new), votes)| Reverse((*votes, has_one_file_name(old, new))));
    let (mut moves, mut placed) = (Moves::new(), FxHashSet::default());
    for ((old, new), _) in ranked {
        if !placed.contains(&old) && !placed.contains(&new) {
            placed.extend([old, new]);
            moves.insert(old.trim_start_matches("./").into(), new.trim_start_matches("./").into());
        }
    }
    moves
}

/// Earlier files under their present identities, so that their items have the same names in both programs.
pub struct Moved(pub Arc<dyn Files>, pub Moves);

impl Files for Moved {
    fn identity(&self, path: &Path) -> String {
        let own = self.0.identity(path);
        self.1.get(&own).cloned().unwrap_or(own)
    }

    fn sources(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        self.0.sources(path)
    }

    fn entries(&self, folder: &Path) -> Vec<String> {
        self.0.entries(folder)
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        self.0.read(path)
    }

    fn replace(&self, path: &Path, text: &str, replacing: Replacing) -> io::Result<()> {
        self.0.replace(path, text, replacing)
    }

    fn route(&self, from: &Path, to: &Path) -> String {
        self.0.route(from, to)
    }

    fn follow(&self, paths: &[PathBuf], changed: Arc<dyn Fn() + Send + Sync>) -> io::Result<()> {
        self.0.follow(paths, changed)
    }
}

fn by_item(names: impl IntoIterator<Item = Name>) -> FxHashMap<Ustr, Vec<Name>> {
    let mut found = FxHashMap::<Ustr, Vec<Name>>::default();
    names.into_iter().for_each(|name| found.entry(name.item).or_default().push(name));
    found
}

/// `Stack::new` for `util::stack::Stack::new`. A module's name starts with a small letter.
fn own_name(name: Name) -> &'static str {
    let mut rest = name.item.as_str();
    while let Some((_, inner)) = rest.split_once("::").filter(|_| rest.starts_with(char::is_lowercase)) {
        rest = inner;
    }
    rest
}

/// With the items that a source error keeps out of the program.
fn own_names(project: &Project) -> IndexSet<Name> {
    let functions = project.checked.program.functions().filter(|it| it.origin != Origin::Library);
    project.checked.items.iter().map(|item| item.name).chain(functions.map(|it| it.name)).collect()
}

/// For each present item, the earlier ones in other modules whose place it has taken.
#[derive(Default)]
pub struct Lineage(FxHashMap<Name, Vec<Name>>);

impl Lineage {
    pub fn between(then: &Project, now: &Project) -> Lineage {
        let (old, new, mut lineage) = (own_names(then), own_names(now), Lineage::default());
        let namesakes = by_item(old.iter().copied());
        let others =
            |name: Name| namesakes.get(&name.item).into_iter().flatten().copied().filter(move |it| *it != name);
        let added: Vec<Name> = new.difference(&old).copied().filter(|name| others(*name).next().is_some()).collect();

        // An item that has left one file and come to another is the same item.
        let mut found = FxHashSet::default();
        for &name in &added {
            if let [gone] = Vec::from_iter(others(name).filter(|it| !new.contains(it)))[..]
                && found.insert(gone)
            {
                lineage.add(name, gone);
            }
        }
        // A module that sees it in place of a namesake may hand it on to users outside the project.
        for module in now.checked.modules.iter().filter(|module| !module.is_library && !added.is_empty()) {
            let [saw, sees] = [then, now].map(|project| project.imported_by(module.source.id));
            for &name in added.iter().filter(|name| sees.contains(&name.module)) {
                let lost = others(name).filter(|it| saw.contains(&it.module) && !sees.contains(&it.module));
                lost.for_each(|lost| _ = lineage.add(name, lost));
            }
        }
        let taken = new.iter().flat_map(|name| lineage.0.get(name).into_iter().flatten().map(|it| (*it, *name)));
        let pairs = new.intersection(&old).map(|name| (*name, *name)).chain(taken).collect();
        lineage.follow_callers(&then.checked.program, &now.checked.program, pairs);
        lineage
    }

    /// A function stands for each namesake that its caller used before. Its own callees then do likewise.
    fn follow_callers(&mut self, then: &Program, now: &Program, mut callers: Vec<(Name, Name)>) {
        let is_new = |name: Name| then.get(name).is_none();
        while let Some((before, after)) = callers.pop() {
            let used = then.graph().dependencies(Node::Function(before)).iter();
            let used: IndexSet<Name> = used.filter_map(|edge| edge.on.as_function()).collect();
            // A new function in between hides nothing.
            let passes = |from: Node, _: &_| from.as_function().is_some_and(|from| from == after || is_new(from));
            let uses = now.graph().reach([Node::Function(after)], passes);
            for callee in uses.iter().skip(1).filter_map(|node| node.as_function()).filter(|it| !used.contains(it)) {
                let is_replaced = |old: &&Name| {
                    own_name(**old) == own_name(callee) && (is_new(callee) || !uses.contains(&Node::Function(**old)))
                };
                for &old in used.iter().filter(is_replaced) {
                    callers.extend(self.add(callee, old).then_some((old, callee)));
                }
            }
        }
    }

    /// Says whether that is news.
    fn add(&mut self, name: Name, earlier: Name) -> bool {
        let known = self.0.entry(name).or_default();
        let is_news = !known.contains(&earlier);
        known.extend(is_news.then_some(earlier));
        is_news
    }

    /// The names that its earlier versions may have, its own first.
    pub fn of(&self, name: Name) -> impl Iterator<Item = Name> {
        [name].into_iter().chain(self.0.get(&name).into_iter().flatten().copied())
    }
}
