//! Takes one module's items through the checker's phases, in order, and keeps each error with its item.

mod bodies;
mod declare;
mod entries;
mod groups;
mod machines;
mod prune;
mod recursion;
pub mod reuse;
pub mod summaries;
mod traits;
mod unsupported;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::entries::Entry;
use super::failure::Outcome;
use super::item::Declared;
use super::resolve::environment::{Declarations, Environment, Modules};
use super::resolve::modules::{self, Links, Module};
use super::resolve::traits::Owner;
use crate::diagnostic::{Diagnostic, FileId, Sources};
use crate::ir::{Function, Name, Origin};

pub struct Input<'a> {
    pub module: &'a Module,
    /// For the text that an `impl` takes from an imported trait.
    pub modules: &'a [Module],
    pub links: &'a Links,
    pub syntax_errors: &'a [Diagnostic],
    pub sources: &'a Sources,
    /// Those that its links make visible, and no others.
    pub imported: Arc<Modules>,
}

#[derive(Debug)]
pub struct CheckedModule {
    pub(super) declarations: Arc<Declarations>,
    /// In source order, with what an `impl` inherits after its own members.
    pub items: Vec<Declared>,
    pub diagnostics: Vec<Diagnostic>,
    memo: reuse::Memo,
}

impl CheckedModule {
    /// With those that the checker made for it.
    pub fn functions(&self) -> impl Iterator<Item = &Arc<Function>> {
        self.declarations.functions.values()
    }
}

struct Checker<'a> {
    environment: Environment,
    origin: Origin,
    modules: &'a [Module],
    entries: Vec<Entry<'a>>,
    /// The entry that owns each name.
    positions: FxHashMap<Name, usize>,
    diagnostics: Vec<Diagnostic>,
    /// By a group's entry, what its members have from it; by a constant's, what it has.
    owners: FxHashMap<usize, Owner>,
    /// The entries that name each other in a circle, so that none can be checked without the others.
    entangled: Vec<usize>,
    /// The files of the imported functions that were read for more than their signatures.
    files_read: Vec<FileId>,
}

impl<'a> Checker<'a> {
    /// With every item named, and nothing checked.
    fn new(input: &Input<'a>) -> Checker<'a> {
        let Module { source, is_library, .. } = *input.module;
        let own = Declarations {
            id: source.id,
            is_embedded: modules::is_embedded(&source.id, input.sources.text(source.file)),
            part: super::resolve::parts::rank(&source.id),
            is_rust: input.module.syntax.is_rust,
            underived: super::lower::underived(&input.module.syntax, input.sources.text(source.file)),
            visible: input.links.visible.iter().copied().collect(),
            ..Declarations::default()
        };
        let environment = Environment::new(own, input.imported.clone(), source.id);
        let origin = if is_library { Origin::Library } else { Origin::User };
        let (entries, positions, diagnostics, owners, entangled, files_read) = Default::default();
        let mut checker = Checker {
            environment,
            origin,
            modules: input.modules,
            entries,
            positions,
            diagnostics,
            owners,
            entangled,
            files_read,
        };
        checker.enter(input);
        checker
    }

    fn run(&mut self) {
        self.each(Checker::declare_effect);
        self.each(Checker::declare_resource);
        self.each(Checker::declare_alias);
        self.each(Checker::announce_trait);
        self.each(Checker::settle);
        self.each(Checker::declare_type);
        self.each(Checker::declare_prop);
        self.refuse_infinite_types();
        self.declare_impls();
        self.inherit_impls();
        self.each(Checker::declare_value);
        self.each(Checker::check_use);
        self.each(Checker::conform_method);

        self.each(Checker::settle);
        self.lower_traits();
        self.each(Checker::lower_conditions);
        self.lower_functions();

        self.check_recursion();
        self.validate(|_| true);
        self.each(Checker::lower_machine);
        self.validate(|entry| entry.declared.kind == super::item::ItemKind::Machine);
        self.spread_waiting();
    }

    /// Runs a phase on each item that is still present, and removes those that fail it.
    fn each(&mut self, phase: fn(&mut Self, usize) -> Outcome<()>) {
        for entry in 0..self.entries.len() {
            if self.entries[entry].present
                && !self.entries[entry].is_reused
                && let Err(failure) = phase(self, entry)
            {
                self.remove(entry, failure);
            }
        }
    }

    /// Records in the module's declarations what its importers and the program get.
    fn publish(&mut self) {
        let own = &mut self.environment.own;
        let made = self.entries.iter().filter(|entry| entry.present).flat_map(|entry| entry.made.functions());
        own.functions = made.map(|function| (function.name, function.clone())).collect();
        for (name, waits_for) in &mut own.absent {
            waits_for.clone_from(&self.entries[self.positions[name]].declared.waits_for);
        }
    }

    fn finish(mut self, memo: reuse::Memo) -> CheckedModule {
        self.mark_unsupported();
        let mut entries: Vec<(usize, Entry)> = self.entries.into_iter().enumerate().collect();
        entries.sort_by_key(|(position, entry)| entry.member.map_or(*position, |member| member.group));
        let items = entries.into_iter().map(|(_, entry)| entry.declared).collect();
        self.diagnostics.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start));
        CheckedModule { declarations: Arc::new(self.environment.own), items, diagnostics: self.diagnostics, memo }
    }
}
