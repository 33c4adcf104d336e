//! One version of the workspace, checked: its sources, its program and the checker's messages. It never changes,
//! so verification can go on with it while the user edits.

use std::borrow::Cow;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::acceptance::{self, Acceptances};
use super::report::{Acceptance, Diagnostic, Place, Severity};
use super::workspace::{Workspace, name, reason};
use super::{Document, Documents, Files, faults, places};
use crate::check::{self, Checked, Declared, Loader, ModuleSource};
use crate::diagnostic::{self, FileId, Sources};
use crate::syntax::{Parses, ast};
use crate::threads;

pub struct Project {
    pub sources: Sources,
    pub checked: Checked,
    pub documents: Documents,
    pub diagnostics: Vec<Diagnostic>,
    /// Each path that was tried for an import.
    pub imports: IndexMap<PathBuf, Tried>,
    /// The modules that were asked for, rather than imported.
    pub roots: Vec<Ustr>,
    /// What each module's imports came to.
    links: Links,
    acceptances: Acceptances,
    /// Spent on parsing and checking.
    pub time: Duration,
}

pub struct Tried {
    identity: String,
    /// None if the file was known already, by another path or as a root.
    text: Option<Result<Arc<str>, String>>,
}

impl Project {
    pub fn of(workspace: &Workspace) -> Project {
        Project::check(&Checked::default(), Parses::default(), workspace)
    }

    /// The same as `of` gives, but what is unchanged since `earlier` is not worked out again.
    pub fn after(earlier: &Project, workspace: &Workspace) -> Project {
        Project::check(&earlier.checked, earlier.links.parses.clone(), workspace)
    }

    /// Like `after`. If nothing else holds `earlier`, its trees are taken apart to make the new ones without a copy.
    pub fn in_place_of(earlier: &mut Arc<Project>, workspace: &Workspace) -> Project {
        let Some(earlier) = Arc::get_mut(earlier) else { return Project::after(earlier, workspace) };
        earlier.checked.modules.clear();
        Project::check(&earlier.checked, std::mem::take(&mut earlier.links.parses), workspace)
    }

    fn check(before: &Checked, parses: Parses, workspace: &Workspace) -> Project {
        let links = Links { parses, ..Links::default() };
        let started = Instant::now();
        let mut sources = Sources::new();
        let mut importer =
            Importer { disk: &*workspace.disk, known: Default::default(), tried: IndexMap::new(), links };
        let mut documents = workspace.documents();
        let mut diagnostics = [workspace.problems.clone(), workspace.conflicts()].concat();
        // A folder whose manifest is broken has said so already.
        diagnostics.extend(workspace.misconfigured.clone().filter(|_| workspace.problems.is_empty()));
        let mut roots = Vec::new();
        for file in &workspace.files {
            roots.push(importer.add(&file.path, &file.identity, file.text.clone(), &mut sources));
        }
        let prompt = documents.get(workspace.files.len()).map(|prompt| prompt.text.clone()).unwrap_or_default();
        let file = sources.add(Document::PROMPT, prompt);
        roots.push(ModuleSource { id: Document::PROMPT.into(), file, sees_roots: true });

        let checked = threads::contain(|| before.again(&mut sources, &roots, &mut importer)).unwrap_or_else(|panic| {
            diagnostics.push(faults::failure("checking the source", &panic));
            Checked::default()
        });
        diagnostics.extend(empty_files(&sources, &checked));
        diagnostics.extend(checked.diagnostics.iter().map(|said| places::diagnostic(&sources, said)));
        let (acceptances, refused) = acceptance::read(&sources, &checked);
        diagnostics.extend(refused);
        let imported = importer.tried.iter().filter_map(|(path, tried)| Some((name(path), tried.text.clone()?.ok()?)));
        documents.extend(imported.map(|(name, text)| Document { name, text, unsaved: false }));
        let (roots, time) = (roots.iter().map(|root| root.id).collect(), started.elapsed());
        Project {
            sources,
            checked,
            documents: documents.into(),
            diagnostics,
            imports: importer.tried,
            roots,
            links: importer.links,
            acceptances,
            time,
        }
    }

    /// The project checked again with another text for one file, which must import nothing new.
    pub fn with_text(&self, file: FileId, text: &str) -> (Sources, Checked) {
        let mut sources = self.sources.clone();
        sources.replace(file, text);
        let checked = self.checked_again(&mut sources, "");
        (sources, checked)
    }

    /// The same program, with all of the library that a text in none of its files may need.
    pub fn checked_for(&self, sources: &mut Sources, question: &str) -> Cow<'_, Checked> {
        match check::parts::INDEX.words_in(question).is_empty() {
            true => Cow::Borrowed(&self.checked),
            false => Cow::Owned(self.checked_again(sources, question)),
        }
    }

    fn checked_again(&self, sources: &mut Sources, question: &str) -> Checked {
        let modules = || self.checked.modules.iter().map(|module| module.source);
        let roots: Vec<ModuleSource> =
            self.roots.iter().filter_map(|root| modules().find(|module| module.id == *root)).collect();
        self.checked.again(sources, &roots, &mut Links { question: question.into(), ..self.links.clone() })
    }

    /// The module itself, and all that it imports, directly or not.
    pub fn imported_by(&self, module: Ustr) -> IndexSet<Ustr> {
        let (mut found, mut visited) = (IndexSet::from([module]), 0);
        while let Some(&importer) = found.get_index(visited) {
            let own = self.links.targets.iter().filter(|((from, _), _)| *from == importer);
            found.extend(own.filter_map(|(_, target)| Some(target.as_ref().ok()?.id)));
            visited += 1;
        }
        found
    }

    /// For each `import` in a document: where it is, and the names of the documents that it brings in.
    pub fn imports_in(&self, document: &str) -> Vec<(Place, Vec<String>)> {
        let (modules, sources) = (&self.checked.modules, &self.sources);
        let Some(module) = modules.iter().find(|it| sources.path(it.source.file) == document) else {
            return Vec::new();
        };
        let each = module.syntax.items_and_members().filter_map(|item| {
            let ast::ItemKind::Import(import) = &item.kind else { return None };
            let reached = self
                .imported_by(self.links.targets.get(&(module.source.id, import.path.text.clone()))?.as_ref().ok()?.id);
            let names = modules
                .iter()
                .filter(|it| reached.contains(&it.source.id))
                .map(|it| sources.path(it.source.file).into());
            Some((places::place(sources, item.span), names.collect()))
        });
        each.collect()
    }

    pub fn accepted(&self, item: &Declared) -> &[Acceptance] {
        self.acceptances.get(&item.name_span).map_or(&[], Vec::as_slice)
    }

    pub fn imports_changed(&self, disk: &dyn Files) -> bool {
        self.imports.iter().any(|(path, Tried { identity, text })| {
            let now = || disk.read(path).map(Arc::from).map_err(|error| reason(&error));
            disk.identity(path) != *identity || text.as_ref().is_some_and(|then| *then != now())
        })
    }

    /// The items that a name at the prompt can mean: the prompt's own, or else every file's.
    pub fn named(&self, name: &str) -> Vec<&Declared> {
        let mut found: Vec<&Declared> = self
            .checked
            .items
            .iter()
            .filter(|item| item.name.item == name || check::prop_of(item.name) == Some(name))
            .collect();
        if found.iter().any(|item| item.name.module == Document::PROMPT) {
            found.retain(|item| item.name.module == Document::PROMPT);
        }
        found
    }

    /// Why no Rust is written for a project that has some.
    pub fn rust_already(&self) -> Option<Diagnostic> {
        let module = self.checked.modules.iter().find(|module| module.syntax.is_rust && !module.is_library)?;
        let message = format!("`{}` is Rust already", self.sources.path(module.source.file));
        Some(Diagnostic::error(Diagnostic::USAGE, message).with_help("cargo builds it as it is"))
    }

    /// The error for a name that `named` does not find.
    pub fn unknown(&self, name: &str) -> Diagnostic {
        let names = self.checked.items.iter().map(|item| item.name.item.as_str());
        let help = super::command::nearest(name, names).map(|near| format!("did you mean `{near}`?"));
        Diagnostic { help, ..Diagnostic::error(Diagnostic::USAGE, format!("nothing is named `{name}`")) }
    }
}

fn empty_files(sources: &Sources, checked: &Checked) -> impl Iterator<Item = Diagnostic> {
    let empty = checked.modules.iter().filter(|module| module.syntax.items.is_empty() && !module.is_library);
    let is_refused = |file| checked.diagnostics.iter().any(|said| said.span.file == file);
    empty.filter(move |module| !module.source.sees_roots && !is_refused(module.source.file)).map(|module| {
        let file = sources.path(module.source.file).to_owned();
        let message = format!("`{file}` defines nothing, so there is nothing in it to verify");
        Diagnostic { file, ..Diagnostic::new(Severity::Warning, Diagnostic::FILE, message) }
    })
}

#[derive(Clone, Default)]
struct Links {
    /// By the importing module and the path as written.
    targets: FxHashMap<(Ustr, String), Result<ModuleSource, String>>,
    parses: Parses,
    question: String,
}

impl Loader for Links {
    fn load(&mut self, importer: ModuleSource, path: &str, _: &mut Sources) -> Result<ModuleSource, String> {
        self.targets
            .get(&(importer.id, path.to_owned()))
            .cloned()
            .unwrap_or_else(|| Err("it was not imported before".into()))
    }

    fn parse(&mut self, file: FileId, path: &str, text: &str) -> (Arc<ast::File>, Vec<diagnostic::Diagnostic>) {
        self.parses.parse(file, path, text)
    }

    fn question(&self) -> &str {
        &self.question
    }
}

struct Importer<'a> {
    links: Links,
    disk: &'a dyn Files,
    /// By the file's identity.
    known: FxHashMap<Ustr, (ModuleSource, PathBuf)>,
    tried: IndexMap<PathBuf, Tried>,
}

impl Importer<'_> {
    fn add(&mut self, path: &Path, identity: &str, text: Arc<str>, sources: &mut Sources) -> ModuleSource {
        // A copy of an embedded module is that module, so that the library can be checked like any project.
        let embedded = check::embedded_id(&text);
        let is_new = |id: &&str| self.known.values().all(|(module, _)| module.id != *id);
        // A folder of the user's may be named like the library.
        let own = format!("{}{identity}", if identity.starts_with("std/") { "./" } else { "" });
        let module = ModuleSource::new(embedded.filter(is_new).unwrap_or(&own), sources.add(name(path), text));
        self.known.insert(identity.into(), (module, path.into()));
        module
    }
}

impl Loader for Importer<'_> {
    fn load(&mut self, importer: ModuleSource, path: &str, sources: &mut Sources) -> Result<ModuleSource, String> {
        let found = self.find(importer, path, sources);
        self.links.targets.insert((importer.id, path.to_owned()), found.clone());
        found
    }

    fn parse(&mut self, file: FileId, path: &str, text: &str) -> (Arc<ast::File>, Vec<diagnostic::Diagnostic>) {
        self.links.parses.parse(file, path, text)
    }
}

impl Importer<'_> {
    fn find(&mut self, importer: ModuleSource, path: &str, sources: &mut Sources) -> Result<ModuleSource, String> {
        let folder = self
            .known
            .get(&Ustr::from(importer.id.trim_start_matches("./")))
            .and_then(|(_, path)| path.parent())
            .unwrap_or(Path::new(""));
        let usual = [".th", ".mm", ".TH", ".MM", ".Th", ".Mm", ".tH", ".mM"];
        let is_whole = super::is_program(path.as_ref(), || None) || crate::syntax::is_rust(&importer.id);
        let endings: &[&str] = if is_whole { &[""] } else { &usual };
        let candidates: Vec<PathBuf> =
            endings.iter().map(|ending| tidy(&folder.join(format!("{path}{ending}")))).collect();
        for candidate in &candidates {
            let identity = self.disk.identity(candidate);
            let tried = self.tried.entry(candidate.clone()).or_insert(Tried { identity: identity.clone(), text: None });
            if let Some((module, _)) = self.known.get(&Ustr::from(&identity)) {
                return Ok(*module);
            }
            let text = self.disk.read(candidate).map(Arc::<str>::from);
            tried.text = Some(text.as_ref().cloned().map_err(reason));
            match text {
                Ok(text) => return Ok(self.add(candidate, &identity, text, sources)),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(format!("cannot read `{}`: {}", name(candidate), reason(&error))),
            }
        }
        let names: Vec<String> = candidates.iter().take(2).map(|candidate| format!("`{}`", name(candidate))).collect();
        Err(format!("there is no file {}", names.join(" or ")))
    }
}

/// Drops each `.`. A `..` stays, since the folder before it may be a link.
fn tidy(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}
