//! Finds and parses the roots and all that they import, and refuses cycles of imports.

use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::failure::choices;
use super::{LIBRARY, Loader, Module, ModuleSource, PRELUDE};
use crate::diagnostic::{Code, Diagnostic, Sources, Span};
use crate::ir::TASKS;
use crate::syntax::ast;

const MAX_IMPORT_DEPTH: usize = 200;

#[derive(Default)]
pub struct Loaded {
    /// The roots come first.
    pub modules: Vec<Module>,
    pub roots: Vec<Ustr>,
    /// The module that each import gives, by the span of its path.
    pub imports: FxHashMap<Span, Result<Ustr, Diagnostic>>,
    /// The parser's, for each module.
    pub diagnostics: Vec<Vec<Diagnostic>>,
}

struct Search<'a> {
    sources: &'a mut Sources,
    loader: &'a mut dyn Loader,
    loaded: Loaded,
    positions: FxHashMap<Ustr, usize>,
    followed: Vec<bool>,
    /// The modules whose imports are being followed, outermost first.
    trail: Vec<ModuleSource>,
}

pub fn load(sources: &mut Sources, roots: &[ModuleSource], loader: &mut dyn Loader) -> Loaded {
    let (loaded, positions) = Default::default();
    let mut search = Search { sources, loader, loaded, positions, followed: Vec::new(), trail: Vec::new() };
    for root in roots {
        search.add(*root, false);
    }
    search.loaded.roots = search.loaded.modules.iter().map(|module| module.source.id).collect();
    for root in 0..search.loaded.roots.len() {
        search.follow(root);
    }
    if search.loaded.modules.iter().any(|module| super::traits::names_a_prelude_trait(&module.syntax.items)) {
        search.library(super::traits::PRELUDE_TRAITS);
    }
    search.library(PRELUDE);
    search.library(TASKS);
    search.loaded
}

impl Search<'_> {
    fn add(&mut self, source: ModuleSource, is_library: bool) -> usize {
        *self.positions.entry(source.id).or_insert_with(|| {
            let (syntax, diagnostics) = self.loader.parse(source.file, self.sources.text(source.file));
            self.loaded.modules.push(Module { source, syntax, is_library });
            self.loaded.diagnostics.push(diagnostics);
            self.followed.push(false);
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
        if std::mem::replace(&mut self.followed[position], true) {
            return;
        }
        let module = self.loaded.modules[position].clone();
        self.trail.push(module.source);
        for item in &module.syntax.items {
            if let ast::ItemKind::Import(import) = &item.kind {
                let target = self.import(module.source, &import.path);
                self.loaded.imports.insert(import.path.span, target.map_err(|error| *error));
            }
        }
        self.trail.pop();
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
            if source.id.starts_with("std/") {
                return Err(error("`std/` is the standard library's name").with_help("rename the folder").into());
            }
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
