//! Checks modules in the order of their imports, each only if something that it read has changed, and joins them.

use std::sync::Arc;

use ustr::Ustr;

use super::edits::Edits;
use super::item::Declared;
use super::module::reuse::{self, Change};
use super::module::{CheckedModule, Input};
use super::resolve::environment::{Declarations, Modules};
use super::resolve::modules::{self, Loaded, Loader, Module, ModuleSource};
use crate::diagnostic::{Diagnostic, Sources};
use crate::ir::{Impl, Program, Trait};
use crate::threads;

/// Modules with fewer items than this between them are not worth a thread.
const ITEMS_FOR_THREADS: usize = 128;

#[derive(Clone, Debug, Default)]
pub struct Checked {
    pub program: Arc<Program>,
    /// The items of the roots and then of the files that they import, each in source order; none of the library's.
    pub items: Vec<Declared>,
    /// The parser's and the checker's, in source order.
    pub diagnostics: Vec<Diagnostic>,
    pub modules: Vec<Module>,
    pub(super) declarations: Arc<Modules>,
    results: rustc_hash::FxHashMap<Ustr, Arc<CheckedModule>>,
    sources: Sources,
    words: modules::Words,
}

impl Checked {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// A module has the same result as in an earlier check only if no text that the result points into has changed.
    pub fn each_module(&self) -> impl Iterator<Item = (&Module, &Arc<CheckedModule>)> {
        self.modules.iter().map(|module| (module, &self.results[&module.source.id]))
    }

    /// The same as `check` gives, but what is unchanged since this check is not worked out again.
    pub fn again(&self, sources: &mut Sources, roots: &[ModuleSource], loader: &mut dyn Loader) -> Checked {
        let loaded = modules::load(sources, roots, loader, &self.words);
        let mut checked = Checked { sources: sources.clone(), ..Checked::default() };
        let (edits, mut changes) = (Edits::between(&self.sources, sources), Vec::new());
        for layer in &loaded.layers {
            checked.add_layer(self, &loaded, layer, &edits, &mut changes);
        }
        let results = loaded.modules.iter().map(|module| (module, &checked.results[&module.source.id]));
        let users = results.clone().filter(|(module, _)| !module.is_library);
        checked.items = users.flat_map(|(_, result)| result.items.iter().cloned()).collect();
        checked.diagnostics = results.clone().flat_map(|(_, result)| result.diagnostics.iter().cloned()).collect();
        checked.diagnostics.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start));
        let declarations = results.map(|(_, result)| &result.declarations);
        checked.program = Arc::new(program(declarations.clone().map(|module| &**module)));
        checked.declarations = Arc::new(declarations.map(|module| (module.id, module.clone())).collect());
        Checked { modules: loaded.modules, words: loaded.words, ..checked }
    }

    fn add_layer(
        &mut self,
        earlier: &Checked,
        loaded: &Loaded,
        layer: &[usize],
        edits: &Edits,
        changes: &mut Vec<(Ustr, Change)>,
    ) {
        let mut due = Vec::new();
        for &position in layer {
            let (module, links) = (&loaded.modules[position], &loaded.links[position]);
            let seen = changes.iter().filter(|(id, _)| links.visible.contains(id));
            let change = seen.fold(Change::NOTHING, |all, (_, change)| all.and(change));
            match earlier.results.get(&module.source.id) {
                Some(result) if result.stands((module, links), &self.sources, edits, &change) => {
                    self.results.insert(module.source.id, result.clone());
                }
                result => due.push((position, result, change)),
            }
        }
        let check = |(position, result, change): &(usize, Option<&Arc<CheckedModule>>, Change)| {
            let (module, links, syntax_errors) =
                (&loaded.modules[*position], &loaded.links[*position], &loaded.diagnostics[*position]);
            let seen = links.visible.iter().chain(loaded.given(*position));
            let imported = Arc::new(seen.map(|id| (*id, self.results[id].declarations.clone())).collect());
            let input =
                Input { module, modules: &loaded.modules, links, syntax_errors, sources: &self.sources, imported };
            reuse::check(&input, result.map(|result| &**result), edits, change)
        };
        let items: usize = due.iter().map(|(position, ..)| loaded.modules[*position].syntax.items.len()).sum();
        let done: Vec<_> = if due.len() > 1 && items >= ITEMS_FOR_THREADS {
            let done = threads::each(&due, threads::cores(), |_, _| {}, check).into_iter().zip(&due);
            done.map(|(result, task)| result.unwrap_or_else(|_| check(task))).collect()
        } else {
            due.iter().map(check).collect()
        };
        for (result, change) in done {
            changes.extend((!change.is_nothing()).then_some((result.declarations.id, change)));
            self.results.insert(result.declarations.id, Arc::new(result));
        }
    }
}

/// Traits and impls are left with the members that are present, but an impl still owes a law that has an error.
fn program<'a>(modules: impl Iterator<Item = &'a Declarations> + Clone) -> Program {
    let (mut traits, mut impls) = (Vec::new(), Vec::new());
    for module in modules.clone() {
        let is_present = |name: &_| !module.absent.contains_key(name);
        let present = |names: &[_]| names.iter().copied().filter(|name| module.functions.contains_key(name)).collect();
        for own in module.traits.declared.values().filter(|own| is_present(&own.name)) {
            traits.push(Arc::new(Trait { methods: present(&own.methods), laws: present(&own.laws), ..own.clone() }));
        }
        for own in module.traits.impls.values().filter(|own| is_present(&own.name)) {
            let methods = own.methods.iter().copied().filter(|(_, own)| module.functions.contains_key(own)).collect();
            impls.push(Arc::new(Impl { methods, ..own.clone() }));
        }
    }
    let functions = modules.clone().flat_map(|module| module.functions.values()).cloned();
    Program::new(functions, modules.flat_map(|module| module.data.values()).cloned(), traits, impls)
}
