//! Checks a module again at the cost of what changed.
//!
//! A module's *context* is all of its text but for its functions. A function is checked from its own text, the
//! contexts that it sees, and the interfaces of the functions that either of those names. So it is reused while its
//! text and the contexts are the same, and no function whose interface changed has its name in any of them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::{Entry, Made};
use super::{CheckedModule, Checker, Input};
use crate::check::edits::Edits;
use crate::check::item::Declared;
use crate::check::resolve::environment::Declarations;
use crate::check::resolve::modules::{Links, Module, ModuleSource};
use crate::diagnostic::{FileId, Sources, Span};
use crate::ir::Name;
use crate::syntax::ast;

/// Beyond these, checking everything is quicker than finding out what needs it.
const MAX_CHANGED_NAMES: usize = 64;
const MAX_ATTEMPTS: usize = 3;

/// What a module's users can tell of its new version.
#[derive(Clone, Debug)]
pub enum Change {
    /// The functions that came, went or have another interface, by the names that a call uses.
    Functions(Vec<&'static str>),
    Everything,
}

impl Change {
    pub const NOTHING: Change = Change::Functions(Vec::new());

    pub fn is_nothing(&self) -> bool {
        matches!(self, Change::Functions(names) if names.is_empty())
    }

    pub fn and(self, other: &Change) -> Change {
        match (self, other) {
            (Change::Functions(mut names), Change::Functions(more))
                if names.len() + more.len() <= MAX_CHANGED_NAMES =>
            {
                more.iter().for_each(|name| names.extend((!names.contains(name)).then_some(name)));
                Change::Functions(names)
            }
            _ => Change::Everything,
        }
    }

    fn of(names: impl Iterator<Item = Name>) -> Change {
        Change::NOTHING
            .and(&Change::Functions(names.filter_map(|name| name.item.as_str().rsplit("::").next()).collect()))
    }

    fn bears_on(&self, text: &str) -> bool {
        let Change::Functions(names) = self else { return true };
        let is_in_a_word = |next: char| next.is_ascii_alphanumeric() || next == '_';
        let stands_alone = |(at, name): (usize, &str)| {
            !text[..at].ends_with(|last: char| last.is_ascii_alphabetic() || last == '_')
                && !text[at + name.len()..].starts_with(is_in_a_word)
        };
        names.iter().any(|name| !name.is_empty() && text.match_indices(name).any(stands_alone))
    }
}

#[derive(Debug)]
pub(super) struct Memo {
    module: (ModuleSource, bool),
    links: Links,
    context: blake3::Hash,
    functions: FxHashMap<Name, Reusable>,
    /// Its own file, and each other that its results point into or were read from.
    files: FxHashSet<FileId>,
}

#[derive(Debug)]
struct Reusable {
    span: Span,
    group: Option<Name>,
    made: Made,
}

impl CheckedModule {
    fn has_links_of(&self, module: &Module, links: &Links) -> bool {
        let own = &self.memo.links;
        self.memo.module == (module.source, module.is_library) && own == links && own.visible.iter().eq(&links.visible)
    }

    /// Whether checking it again would give just this, after `imported` changes to the modules that it sees.
    pub fn stands(
        &self,
        (module, links): (&Module, &Links),
        sources: &Sources,
        edits: &Edits,
        imported: &Change,
    ) -> bool {
        // A hint may come from any name.
        let may_notice = || !self.diagnostics.is_empty() || imported.bears_on(sources.text(module.source.file));
        self.has_links_of(module, links)
            && !self.memo.files.iter().any(|file| edits.touch(*file))
            && (imported.is_nothing() || !may_notice())
    }
}

/// Tries to reuse all that the edits left alone, and again with less if that turns out to have been too much.
pub fn check(
    input: &Input,
    earlier: Option<&CheckedModule>,
    edits: &Edits,
    imported: &Change,
) -> (CheckedModule, Change) {
    let (mut assumed, mut spoiled, mut attempts) = (imported.clone(), FxHashSet::default(), 1..);
    loop {
        let mut checker = Checker::new(input);
        let (context, pieces) = checker.context(input);
        let is_context = |change: &Change| {
            matches!(change, Change::Everything)
                || pieces.iter().any(|piece| change.bears_on(input.sources.snippet(*piece)))
        };
        let earlier = earlier
            .filter(|earlier| earlier.has_links_of(input.module, input.links) && earlier.memo.context == context);
        if let Some(earlier) = earlier.filter(|_| attempts.next() <= Some(MAX_ATTEMPTS)) {
            assumed = assumed.and(&Change::of(checker.came_or_went(earlier)));
            if !is_context(&assumed) {
                checker.reuse(earlier, edits, |entry| {
                    !spoiled.contains(&entry.declared.name) && !assumed.bears_on(input.sources.snippet(entry.item.span))
                });
            }
        }
        checker.run();
        checker.publish();
        let own = earlier.map_or(Change::Everything, |earlier| checker.change_since(earlier));
        let all = own.clone().and(imported);
        let (reaches_all, before) = (is_context(&all), spoiled.len());
        for (position, entry) in checker.entries.iter().enumerate().filter(|(_, entry)| entry.is_reused) {
            let is_touched = entry.declared.has_errors || checker.entangled.binary_search(&position).is_ok();
            if reaches_all || is_touched || own.bears_on(input.sources.snippet(entry.item.span)) {
                spoiled.insert(entry.declared.name);
            }
        }
        if spoiled.len() == before {
            let memo = checker.memo(input, context);
            return (checker.finish(memo), if reaches_all { Change::Everything } else { own });
        }
    }
}

/// Whether an item is outside the context, unless it stands in a trait.
fn is_function(item: &ast::Item) -> bool {
    matches!(item.kind, ast::ItemKind::Function(_) | ast::ItemKind::Broken(_))
}

impl Checker<'_> {
    /// Its hash, and where it stands.
    fn context(&self, input: &Input) -> (blake3::Hash, Vec<Span>) {
        let mut pieces = Vec::new();
        let mut hasher = blake3::Hasher::new();
        for inner in &self.environment.own.scope.tree.modules {
            hasher.update(&[inner.has_privacy.into()]);
        }
        for (prefix, item) in input.module.syntax.module_items().into_iter().filter(|(_, item)| !is_function(item)) {
            hasher.update(&prefix.len().to_le_bytes()).update(prefix.as_bytes());
            match &item.kind {
                _ if let Some((_, module)) = item.as_module() => {
                    pieces.push(Span { end: module.inside.start, ..item.span })
                }
                ast::ItemKind::Group(group) if !matches!(group.kind, ast::GroupKind::Trait { .. }) => {
                    pieces.push(Span { end: group.inside.start, ..item.span });
                    pieces.extend(group.members.iter().filter(|member| !is_function(member)).map(|member| member.span));
                }
                _ => pieces.push(item.span),
            }
        }
        for text in pieces.iter().map(|piece| input.sources.snippet(*piece)) {
            hasher.update(&text.len().to_le_bytes()).update(text.as_bytes());
        }
        (hasher.finalize(), pieces)
    }

    fn group_of(&self, entry: &Entry) -> Option<Name> {
        entry.member.map(|member| self.entries[member.group].declared.name)
    }

    /// Before any phase has run, so what an `impl` inherits is left out.
    fn came_or_went<'s>(&'s self, earlier: &'s CheckedModule) -> impl Iterator<Item = Name> {
        let (old, new) = (&earlier.declarations.scope.items, &self.environment.own.scope.items);
        let differing =
            old.keys().filter(|name| !new.contains_key(name)).chain(new.keys().filter(|name| !old.contains_key(name)));
        differing.map(|item| Name { module: self.environment.own.id, item: *item })
    }

    fn reuse(&mut self, earlier: &CheckedModule, edits: &Edits, is_unaffected: impl Fn(&Entry) -> bool) {
        for position in 0..self.entries.len() {
            let entry = &self.entries[position];
            let Declared { name, has_errors, .. } = entry.declared;
            let is_same = |kept: &&Reusable| {
                edits.moved(kept.span) == Some(entry.item.span) && kept.group == self.group_of(entry) && !has_errors
            };
            let kept = earlier.memo.functions.get(&name).filter(is_same).filter(|_| is_unaffected(entry));
            if let Some(made) = kept.and_then(|kept| moved(&kept.made, edits)) {
                (self.entries[position].made, self.entries[position].is_reused) = (made, true);
                self.environment.own.signatures.insert(name, earlier.declarations.signatures[&name].clone());
            }
        }
    }

    fn change_since(&self, earlier: &CheckedModule) -> Change {
        let (old, new) = (&*earlier.declarations, &self.environment.own);
        let differs = |name: &Name| {
            let summaries = [old, new].map(|module| module.functions.get(name).map(|function| &function.summary));
            old.scope.items.get(&name.item) != new.scope.items.get(&name.item)
                || old.scope.tree.private.get(&name.item) != new.scope.tree.private.get(&name.item)
                || old.absent.get(name) != new.absent.get(name)
                || old.signatures.get(name) != new.signatures.get(name)
                || match summaries {
                    [Some(old), Some(new)] => old.differs_from(new),
                    [old, new] => old.is_some() != new.is_some(),
                }
        };
        let fresh = self.entries.iter().filter(|entry| !entry.is_reused).map(|entry| entry.declared.name);
        let gone = earlier.items.iter().map(|item| item.name).filter(|name| !self.positions.contains_key(name));
        let changed: Vec<Name> = fresh.chain(gone).filter(differs).collect();
        // An operator or a bound reaches an impl's method without its name.
        let is_of_an_impl = |module: &Declarations, name: Name| {
            module.traits.impls.values().any(|each| each.methods.iter().any(|(_, own)| *own == name))
        };
        let is_context = |name: &Name| {
            let entry = self.positions.get(name).map(|position| &self.entries[*position]);
            entry.is_some_and(|entry| !is_function(entry.item) || self.is_in_a_trait(entry))
                || is_of_an_impl(old, *name)
                || is_of_an_impl(new, *name)
        };
        if changed.iter().any(is_context) { Change::Everything } else { Change::of(changed.into_iter()) }
    }

    /// Takes what was made out of the entries.
    fn memo(&mut self, input: &Input, context: blake3::Hash) -> Memo {
        let Module { source, is_library, .. } = *input.module;
        let said =
            self.diagnostics.iter().flat_map(|said| said.labels.iter().map(|label| &label.span).chain([&said.span]));
        let spans = self.environment.own.functions.values().flat_map(|function| &function.spans).chain(said);
        let others = spans.map(|span| span.file).filter(|file| *file != source.file);
        let files = others.chain(self.files_read.iter().copied()).chain([source.file]).collect();
        let discussed: FxHashSet<&str> = self.diagnostics.iter().filter_map(|said| said.item.as_deref()).collect();
        let mut functions = FxHashMap::with_capacity_and_hasher(self.entries.len(), Default::default());
        for position in (0..self.entries.len()).filter(|position| self.entangled.binary_search(position).is_err()) {
            let entry = &self.entries[position];
            let Declared { name, has_errors, .. } = entry.declared;
            let is_own = !self.is_in_a_trait(entry) && entry.member.is_none_or(|member| !member.is_inherited);
            if is_function(entry.item)
                && is_own
                && entry.present
                && !has_errors
                && !discussed.contains(name.item.as_str())
            {
                let (span, group) = (entry.item.span, self.group_of(entry));
                functions
                    .insert(name, Reusable { span, group, made: std::mem::take(&mut self.entries[position].made) });
            }
        }
        Memo { module: (source, is_library), links: input.links.clone(), context, functions, files }
    }
}

/// None if some text that it points at has changed. Its mentions keep their places, which only an error would show.
fn moved(made: &Made, edits: &Edits) -> Option<Made> {
    let mut made = made.clone();
    for function in made.functions_mut() {
        if function.spans.iter().any(|span| edits.moved(*span) != Some(*span)) {
            let spans = function.spans.iter().map(|span| edits.moved(*span)).collect::<Option<_>>()?;
            Arc::make_mut(function).spans = spans;
        }
    }
    Some(made)
}
