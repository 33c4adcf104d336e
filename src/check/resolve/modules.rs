//! Finds and parses the roots and all that they import, and refuses cycles of imports.

use std::sync::{Arc, Weak};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use ustr::Ustr;

use super::parts::{self, INDEX, PARTS, Word};
use super::traits::{PRELUDE_TRAITS, names_a_prelude_trait};
use crate::check::failure::choices;
use crate::diagnostic::{Code, Diagnostic, FileId, Sources, Span};
use crate::ir::{PRELUDE, TASKS};
use crate::syntax::ast;

/// The embedded modules, as id and text. Giving one as a root, under its id, checks it as user code.
pub const LIBRARY: &[(&str, &str)] = {
    macro_rules! embedded {
        ($($name:literal)*) => { &[$((concat!("std/", $name), include_str!(concat!("../../../stdlib/", $name, ".th"))),)*] };
    }
    embedded!("prelude" "alloc" "failure" "fs" "http" "io" "json" "math" "net" "random" "tasks" "term" "time" "traits")
};

/// One file, which is one module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModuleSource {
    /// Stable from run to run, and the same however the file is reached: it is the `module` of its items' names.
    pub id: Ustr,
    pub file: FileId,
    /// Sees the other roots' items by their bare names, where those are unambiguous, as the prompt does.
    pub sees_roots: bool,
}

impl ModuleSource {
    pub fn new(id: &str, file: FileId) -> ModuleSource {
        ModuleSource { id: id.into(), file, sees_roots: false }
    }
}

/// Finds imported files. It is never asked for `std/…`.
pub trait Loader {
    /// `path` is as written, with or without an extension, and relative to `importer`. The file is added to
    /// `sources` unless it is there already. The error says why there is no such module.
    fn load(&mut self, importer: ModuleSource, path: &str, sources: &mut Sources) -> Result<ModuleSource, String>;

    /// A loader that outlives one check gives the same tree for the same text.
    fn parse(&mut self, file: FileId, path: &str, text: &str) -> (Arc<ast::File>, Vec<Diagnostic>) {
        let (syntax, errors) = crate::syntax::parse_source(file, path, text);
        (Arc::new(syntax), errors)
    }

    /// A text that is in no file, and whose words should reach the library too.
    fn question(&self) -> &str {
        ""
    }
}

/// For programs that have no files around them.
pub struct NoImports;

impl Loader for NoImports {
    fn load(&mut self, _: ModuleSource, _: &str, _: &mut Sources) -> Result<ModuleSource, String> {
        Err("only `std/…` can be imported here".into())
    }
}

/// A file that was checked.
#[derive(Clone, Debug)]
pub struct Module {
    pub source: ModuleSource,
    pub syntax: Arc<ast::File>,
    /// Embedded, and not given as a root.
    pub is_library: bool,
}

const MAX_IMPORT_DEPTH: usize = 200;

#[derive(Default)]
pub struct Loaded {
    /// The roots come first.
    pub modules: Vec<Module>,
    /// For each module, the parser's.
    pub diagnostics: Vec<Vec<Diagnostic>>,
    pub links: Vec<Links>,
    /// The modules' positions. Those of one layer import only from the layers before it.
    pub layers: Vec<Vec<usize>>,
    /// The positions of the library's parts, in their order.
    pub parts: Vec<usize>,
    pub words: Words,
}

/// By module, the library's words in its text, for as long as it has the same tree.
pub type Words = FxHashMap<Ustr, (Weak<ast::File>, Arc<[Word]>)>;

impl Loaded {
    /// The parts that a module sees, and what they see. An item of theirs never changes, so these are no links.
    pub fn given(&self, position: usize) -> impl Iterator<Item = &Ustr> {
        let is_above = !is_below_parts(&self.modules[position].source.id);
        let parts = self.parts.iter().take_while(move |part| is_above && **part != position);
        parts.flat_map(|part| self.links[*part].visible.iter().chain([&self.modules[*part].source.id]))
    }
}

fn is_below_parts(id: &str) -> bool {
    [PRELUDE, TASKS, PRELUDE_TRAITS].contains(&id)
}

/// How a module hangs together with the others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Links {
    /// The module that each of its imports gives, in order.
    pub imports: Vec<Result<Ustr, Diagnostic>>,
    /// The files beside it that a `use crate::name` reaches, by that name.
    pub siblings: Vec<(Ustr, Ustr)>,
    /// The other roots, if it sees them.
    pub roots: Vec<Ustr>,
    /// The parts of the prelude that only some modules see.
    pub implied: Vec<Ustr>,
    /// All that it imports, at any remove.
    pub visible: IndexSet<Ustr, FxBuildHasher>,
    /// Of a part of the library, the pieces that are loaded.
    pub pieces: Vec<usize>,
}

struct Search<'a> {
    sources: &'a mut Sources,
    loader: &'a mut dyn Loader,
    loaded: Loaded,
    positions: FxHashMap<Ustr, usize>,
    roots: usize,
    /// By module, its layer once its imports have been followed.
    layers: Vec<Option<usize>>,
    /// The modules whose imports are being followed, outermost first.
    trail: Vec<ModuleSource>,
}

pub fn load(sources: &mut Sources, roots: &[ModuleSource], loader: &mut dyn Loader, earlier: &Words) -> Loaded {
    let (loaded, positions, layers, trail) = Default::default();
    let mut search = Search { sources, loader, loaded, positions, roots: 0, layers, trail };
    for root in roots {
        search.add(*root, false);
    }
    search.roots = search.loaded.modules.len();
    let mut next = 0;
    while next < search.loaded.modules.len() {
        search.follow(next);
        next += 1;
    }
    search.add_parts(earlier);
    search.loaded
}

/// The names after `use crate::` that may be other files, since this one has no module so called.
fn siblings(items: &[(Ustr, &ast::Item)]) -> Vec<ast::Ident> {
    let own = items.iter().filter(|(prefix, _)| prefix.is_empty()).filter_map(|(_, item)| match &item.kind {
        ast::ItemKind::Import(import) => import.alias,
        _ => item.as_module().map(|(name, _)| name).or(item.name()),
    });
    let (mut known, mut found): (rustc_hash::FxHashSet<Ustr>, _) = (own.map(|own| own.name).collect(), Vec::new());
    for (prefix, item) in items {
        let ast::ItemKind::Use(used) = &item.kind else { continue };
        for leaf in &used.leaves {
            if let [first, name, ..] = leaf.path[..]
                && (first.name == "crate" || first.name == "super" && prefix.is_empty())
                && name.name.starts_with(char::is_lowercase)
                && known.insert(name.name)
            {
                found.push(name);
            }
        }
    }
    found
}

pub fn is_embedded(id: &str, text: &str) -> bool {
    LIBRARY.contains(&(id, text)) || parts::rank(id).is_some_and(|rank| *PARTS[rank].text == *text)
}

/// The embedded module that has this very text.
pub fn embedded_id(text: &str) -> Option<&'static str> {
    let parts = PARTS.iter().map(|part| (part.id.as_str(), &*part.text));
    LIBRARY.iter().copied().chain(parts).find(|(_, embedded)| *embedded == text).map(|(id, _)| id)
}

impl Search<'_> {
    /// Loads what the modules' words reach of the library's parts, to be checked before those modules.
    fn add_parts(&mut self, earlier: &Words) {
        let (mut words, mut has_rust) = (INDEX.words_in(self.loader.question()), false);
        for Module { source, syntax, .. } in self.loaded.modules.iter().filter(|it| !is_below_parts(&it.source.id)) {
            let known = earlier.get(&source.id).filter(|(tree, _)| tree.as_ptr() == Arc::as_ptr(syntax));
            let read = || INDEX.words_in(self.sources.text(source.file)).into();
            let own: Arc<[Word]> = known.map_or_else(read, |(_, own)| own.clone());
            words.extend(own.iter());
            has_rust |= crate::syntax::is_rust(self.sources.path(source.file)) || source.id.starts_with("std/rust/");
            self.loaded.words.insert(source.id, (Arc::downgrade(syntax), own));
        }
        for (part, pieces) in PARTS.iter().zip(INDEX.reach(words, has_rust)) {
            if let Some(root) = self.positions.get(&Ustr::from(&part.id)) {
                self.loaded.parts.push(*root);
            } else if !pieces.is_empty() {
                let path = part.path();
                let is_it = |file: &FileId| self.sources.path(*file) == path && *self.sources.text(*file) == *part.text;
                let known = self.sources.files().find(is_it);
                let file = known.unwrap_or_else(|| self.sources.add(path, part.text.clone()));
                let position = self.add_text(ModuleSource::new(&part.id, file), true, Some(&INDEX.excerpt(&pieces)));
                self.follow(position);
                self.loaded.links[position].pieces = pieces;
                self.loaded.parts.push(position);
            }
        }
        let Loaded { modules, layers, parts, .. } = &mut self.loaded;
        let is_below = |position: &usize| is_below_parts(&modules[*position].source.id);
        let first: Vec<usize> =
            layers.iter().flatten().copied().filter(is_below).chain(parts.iter().copied()).collect();
        layers.iter_mut().for_each(|layer| layer.retain(|position| !first.contains(position)));
        layers.splice(0..0, first.into_iter().map(|position| vec![position]));
    }

    fn add(&mut self, source: ModuleSource, is_library: bool) -> usize {
        self.add_text(source, is_library, None)
    }

    /// An `excerpt` is parsed in place of the file's text.
    fn add_text(&mut self, source: ModuleSource, is_library: bool, excerpt: Option<&str>) -> usize {
        *self.positions.entry(source.id).or_insert_with(|| {
            let text = self.sources.text(source.file);
            let (syntax, diagnostics) = if source.id.starts_with("std/") && !is_embedded(&source.id, text) {
                let start = Span { file: source.file, start: 0, end: 0 };
                let error = Diagnostic::error(Code::Import, start, "`std/` is the standard library's name");
                (self.loader.parse(source.file, "", "").0, vec![error.with_help("rename the folder")])
            } else {
                self.loader.parse(source.file, self.sources.path(source.file), excerpt.unwrap_or(text))
            };
            self.loaded.modules.push(Module { source, syntax: super::derives::with_impls(syntax), is_library });
            self.loaded.diagnostics.push(diagnostics);
            self.loaded.links.push(Links::default());
            self.layers.push(None);
            self.loaded.modules.len() - 1
        })
    }

    fn library(&mut self, id: &str) -> Option<usize> {
        let (_, text) = LIBRARY.iter().find(|(known, _)| *known == id)?;
        if let Some(position) = self.positions.get(&Ustr::from(id)) {
            return Some(*position);
        }
        let path = format!("{id}.th");
        let known =
            self.sources.files().find(|&file| self.sources.path(file) == path && self.sources.text(file) == *text);
        let file = known.unwrap_or_else(|| self.sources.add(path, *text));
        Some(self.add(ModuleSource::new(id, file), true))
    }

    fn follow(&mut self, position: usize) {
        if self.layers[position].is_some() {
            return;
        }
        let (Module { source, syntax, .. }, mut links) = (self.loaded.modules[position].clone(), Links::default());
        if source.id != PRELUDE_TRAITS && (source.sees_roots || names_a_prelude_trait(&syntax.items)) {
            links.implied.push(PRELUDE_TRAITS.into());
        }
        let built_in = [PRELUDE, TASKS].into_iter().take_while(|id| source.id != *id);
        let mut below: Vec<usize> = built_in.filter_map(|id| self.library(id)).collect();
        if source.sees_roots {
            let roots = (0..self.roots).filter(|root| !self.loaded.modules[*root].source.sees_roots);
            links.roots = roots.clone().map(|root| self.loaded.modules[root].source.id).collect();
            below.extend(roots);
        }
        // The prompt has them from any root that does, and so does not load them for nothing.
        below.extend(names_a_prelude_trait(&syntax.items).then(|| self.library(PRELUDE_TRAITS)).flatten());
        below.retain(|other| *other != position);
        below.iter().for_each(|other| self.follow(*other));
        self.trail.push(source);
        let items = syntax.module_items();
        for (prefix, item) in &items {
            if let ast::ItemKind::Import(import) = &item.kind {
                let path =
                    if import.is_module { self.module_file(source, prefix, &import.path) } else { import.path.clone() };
                links.imports.push(self.import(source, &path).map_err(|error| *error));
            }
        }
        for name in siblings(&items) {
            let path = self.module_file(source, "", &ast::Text { text: name.name.to_string(), span: name.span });
            links.siblings.extend(self.import(source, &path).ok().map(|module| (name.name, module)));
        }
        self.trail.pop();
        below.extend(links.siblings.iter().map(|(_, id)| self.positions[id]));
        below.extend(links.imports.iter().flatten().map(|id| self.positions[id]));
        links.visible.extend(below.iter().map(|other| self.loaded.modules[*other].source.id));
        links.visible.extend(below.iter().flat_map(|other| &self.loaded.links[*other].visible));
        let layer = below.iter().filter_map(|other| self.layers[*other]).max().map_or(0, |highest| highest + 1);
        self.loaded.layers.resize(self.loaded.layers.len().max(layer + 1), Vec::new());
        self.loaded.layers[layer].push(position);
        (self.loaded.links[position], self.layers[position]) = (links, Some(layer));
    }

    /// Where `mod name;` has its file: in a folder named after the importer, or beside that; as `name` or as `name/mod`.
    fn module_file(&mut self, importer: ModuleSource, prefix: &str, name: &ast::Text) -> ast::Text {
        let plain = format!("{}{}", prefix.replace("::", "/"), name.text);
        let stem = std::path::Path::new(self.sources.path(importer.file)).file_stem().and_then(|stem| stem.to_str());
        let below = stem.filter(|stem| !matches!(*stem, "main" | "lib" | "mod")).map(|stem| format!("{stem}/{plain}"));
        let ending = if crate::syntax::is_rust(self.sources.path(importer.file)) { ".rs" } else { "" };
        let files = |path: String| [format!("{path}{ending}"), format!("{path}/mod{ending}")];
        let mut candidates = below.into_iter().chain([plain.clone()]).flat_map(files);
        let found = candidates.find(|path| self.loader.load(importer, path, self.sources).is_ok());
        ast::Text { text: found.unwrap_or(plain + ending), span: name.span }
    }

    fn import(&mut self, importer: ModuleSource, path: &ast::Text) -> Result<Ustr, Box<Diagnostic>> {
        let error =
            |why: &str| Diagnostic::error(Code::Import, path.span, format!("cannot import {:?}: {why}", path.text));
        let position = if path.text.starts_with("std/") {
            let id = path.text.trim_end_matches(".th").trim_end_matches(".mm");
            self.library(id).filter(|_| id != TASKS).ok_or_else(|| {
                let known: Vec<&str> = LIBRARY.iter().map(|(id, _)| *id).filter(|id| *id != TASKS).collect();
                error("the standard library has no such module").with_help(choices(id, &known))
            })?
        } else {
            let source = self.loader.load(importer, &path.text, self.sources).map_err(|why| error(&why))?;

            self.add(source, false)
        };
        let target = self.loaded.modules[position].source;
        if let Some(start) = self.trail.iter().position(|source| source.id == target.id) {
            let files: Vec<&str> =
                self.trail[start..].iter().chain([&target]).map(|source| self.sources.path(source.file)).collect();
            let cycle = error(&format!("the imports form a cycle, {}", files.join(" → ")));
            return Err(cycle.with_help("move what they share into a file that imports none of them").into());
        }
        if self.trail.len() >= MAX_IMPORT_DEPTH {
            return Err(error(&format!("imports nest more than {MAX_IMPORT_DEPTH} deep")).into());
        }
        self.follow(position);
        Ok(target.id)
    }
}
