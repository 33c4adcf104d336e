//! The texts of a session: files as the disk has them, with the prompt's changes kept apart and laid over them,
//! so that a change on either side loses nothing on the other.

mod blocks;
mod draft;
mod outline;
mod patch;
mod prompt;
mod save;
mod splice;
mod unsaved;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use blocks::is_block_of;
pub use draft::Draft;
use indexmap::IndexMap;
use outline::{Edit, Outline, heading, name_of};
pub use patch::Patched;
pub use save::NOTHING_SAVED;
pub use unsaved::Unsaved;

use rustc_hash::FxHashMap;

use super::report::{Diagnostic, Severity};
use super::{Document, Documents, Files, places};
use crate::diagnostic::Sources;
use crate::syntax::{has_verus, parse_items};

const UNDO_DEPTH: usize = 1000;
/// Between the items of the prompt's document.
const PROMPT_GAP: &str = "\n\n";

#[derive(Clone)]
pub struct File {
    pub path: PathBuf,
    pub identity: String,
    on_disk: Arc<str>,
    /// It is gone or cannot be read, and `on_disk` is the last text that it had.
    is_lost: bool,
    /// With the prompt's changes.
    pub text: Arc<str>,
}

impl File {
    fn is_verus(&self) -> bool {
        has_verus(&self.text)
    }

    pub fn document(&self) -> Document {
        Document { name: name(&self.path), text: self.text.clone(), unsaved: self.text != self.on_disk }
    }
}

/// What the user has asked for; `undo` goes back to an earlier one.
#[derive(Clone, Default)]
struct State {
    roots: Vec<PathBuf>,
    /// By the file's identity.
    edits: BTreeMap<String, (PathBuf, Vec<Edit>)>,
    /// Likewise. A file that has a draft has no `edits`: the prompt changes the draft.
    drafts: BTreeMap<String, (PathBuf, Draft)>,
    prompt_draft: Option<draft::PromptDraft>,
    /// The items that belong to no file, by name.
    prompt: prompt::Prompt,
    /// The identities of the files that changed after the entries that are being recovered were typed.
    overtaken: Vec<String>,
}

pub struct Workspace {
    pub disk: Arc<dyn Files>,
    pub files: Vec<File>,
    /// The paths that could not be read.
    pub problems: Vec<Diagnostic>,
    /// Why the manifest gives no options.
    pub misconfigured: Option<Diagnostic>,
    state: State,
    /// Earlier states, each with what ended it and the files that this wrote.
    history: Vec<(State, String, Vec<patch::Rewrite>)>,
}

/// What came of an entry of items.
pub struct Defined {
    pub names: Vec<String>,
    /// The syntax errors of the items that were left out.
    pub refused: Vec<Diagnostic>,
    pub entry: Documents,
}

impl Workspace {
    pub fn new(disk: Arc<dyn Files>, roots: &[PathBuf]) -> Workspace {
        let state = State { roots: roots.to_vec(), ..State::default() };
        let mut workspace = Workspace {
            disk,
            files: Vec::new(),
            problems: Vec::new(),
            misconfigured: None,
            state,
            history: Vec::new(),
        };
        workspace.refresh();
        workspace
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.state.roots
    }

    /// Follows `now` in place of `then`, also after an undo. Says whether `then` was followed.
    pub fn move_root(&mut self, then: &Path, now: &Path) -> bool {
        let was_followed = self.state.roots.iter().any(|root| root == then);
        let states = self.history.iter_mut().map(|(state, ..)| state).chain([&mut self.state]);
        states.flat_map(|state| &mut state.roots).filter(|root| *root == then).for_each(|root| *root = now.into());
        self.refresh();
        was_followed
    }

    pub fn prompt(&self) -> String {
        if let Some(draft) = &self.state.prompt_draft {
            return draft.with(&self.state.prompt);
        }
        let items: Vec<&str> = self.state.prompt.iter().map(|(_, item)| &**item).collect();
        items.join(PROMPT_GAP) + if items.is_empty() { "" } else { "\n" }
    }

    /// The files, and then the prompt's document if it has anything.
    pub fn documents(&self) -> Vec<Document> {
        let prompt = Document { name: Document::PROMPT.into(), text: self.prompt().into(), unsaved: true };
        self.files.iter().map(File::document).chain((!prompt.text.is_empty()).then_some(prompt)).collect()
    }

    /// Reads the files again, and says whether anything differs.
    pub fn refresh(&mut self) -> bool {
        let mut found = IndexMap::<String, (PathBuf, Arc<str>, bool)>::new();
        let known: FxHashMap<&str, &Arc<str>> =
            self.files.iter().map(|file| (&*file.identity, &file.on_disk)).collect();
        let mut problems = Vec::new();
        for root in &self.state.roots {
            let paths = self.disk.sources(root).inspect_err(|error| problems.push(unreadable(root, error)));
            if paths.as_ref().is_ok_and(Vec::is_empty) {
                problems.push(about(root, format!("there is no `.th`, `.mm` or Verus file in `{}`", name(root))));
            }
            for path in paths.unwrap_or_default() {
                match self.disk.read(&path) {
                    Ok(text) => {
                        let identity = self.disk.identity(&path);
                        // An unchanged text is not held twice.
                        let same = known.get(&*identity).copied().filter(|known| ***known == *text).cloned();
                        found.entry(identity).or_insert((path, same.unwrap_or_else(|| text.into()), false));
                    }
                    Err(error) => problems.push(unreadable(&path, &error)),
                }
            }
        }
        // The prompt's changes outlive their file.
        let drafted = self.state.drafts.iter().map(|(identity, (path, _))| (identity, path));
        for (identity, path) in self.state.edits.iter().map(|(identity, (path, _))| (identity, path)).chain(drafted) {
            found.entry(identity.clone()).or_insert_with(|| match self.disk.read(path) {
                Ok(text) => (path.clone(), text.into(), false),
                Err(_) => {
                    let last = self.files.iter().find(|file| file.identity == *identity);
                    (path.clone(), last.map(|file| file.on_disk.clone()).unwrap_or_default(), true)
                }
            });
        }
        let files: Vec<File> = (found.into_iter())
            .map(|(identity, (path, on_disk, is_lost))| {
                let text = match (self.state.drafts.get(&identity), self.state.edits.get(&identity)) {
                    (Some((_, draft)), _) if is_lost => draft.text.clone(),
                    (Some((_, draft)), _) => draft.over(&on_disk),
                    (None, Some((_, edits))) => Outline::of(&on_disk).apply(edits).into(),
                    (None, None) => on_disk.clone(),
                };
                File { path, identity, on_disk, is_lost, text }
            })
            .collect();
        for file in files.iter().filter(|file| file.text == file.on_disk && !file.is_lost) {
            self.state.drafts.remove(&file.identity);
        }
        let same = problems == self.problems
            && files.iter().map(|file| file.is_lost).eq(self.files.iter().map(|file| file.is_lost))
            && files.iter().map(File::document).eq(self.files.iter().map(File::document));
        (self.files, self.problems) = (files, problems);
        !same
    }

    /// Follows each path that can be read, and gives the others' errors. A file that is named itself takes the disk's
    /// text, with a warning if that drops a change.
    pub fn load(&mut self, paths: &[PathBuf]) -> Vec<Diagnostic> {
        let (mut errors, mut warnings) = (Vec::new(), Vec::new());
        let mut next = self.state.clone();
        for path in paths {
            let files = self.disk.sources(path).and_then(|files| match &files[..] {
                [only] if only == path => self.disk.read(only).map(|_| files),
                _ => Ok(files),
            });
            match files {
                Ok(_) => {
                    let identity = self.disk.identity(path);
                    let edited = next.edits.remove(&identity).map(|(_, edits)| {
                        format!("`{}`", Vec::from_iter(edits.iter().map(|edit| edit.name.as_str())).join("`, `"))
                    });
                    warnings.extend(next.drafts.remove(&identity).map(|_| "typing".into()).or(edited).map(|what| {
                        let said = about(path, format!("took the file's text in place of the unsaved {what}"));
                        Diagnostic { severity: Severity::Warning, ..said.with_help("`:undo` brings that back") }
                    }));
                    next.roots.extend((!next.roots.contains(path)).then(|| path.clone()));
                }
                Err(error) => errors.push(unreadable(path, &error)),
            }
        }
        if errors.len() < paths.len() {
            let names: Vec<String> = paths.iter().map(|path| name(path)).collect();
            self.remember(format!("loading {}", names.join(", ")));
            self.state = next;
            self.refresh();
        }
        [errors, warnings].concat()
    }

    /// Defines the items of `entry` that parse. One that does not would only lose the definition that it replaces.
    pub fn define(&mut self, entry: &str) -> Defined {
        let mut sources = Sources::new();
        let verus_home = self.files.iter().position(File::is_verus);
        let is_verus = verus_home.is_some() && (self.files.iter().all(File::is_verus) || is_only_verus(entry));
        let (file, mut said) = parse_items(sources.add(Document::ENTRY, entry), entry, is_verus);
        said.retain(|diagnostic| diagnostic.is_error());
        let mut items = Vec::new();
        let mut start = 0;
        for (position, item) in file.items.iter().enumerate() {
            // An item takes the comments above it, and the one that ends its line.
            let next = file.items.get(position + 1).map(|next| next.span.start as usize);
            let after = item.span.end as usize;
            let end = next.map_or(entry.len(), |next| entry[after..next].find('\n').map_or(after, |at| after + at));
            let within = |at: u32| (start..=end).contains(&(at as usize));
            if let Some(name) = name_of(item).filter(|_| !said.iter().any(|error| within(error.span.start))) {
                items.push((name, entry[start..end].trim()));
            }
            start = end;
        }
        let names: Vec<String> = items.iter().map(|(name, _)| name.clone()).collect();
        if !items.is_empty() {
            self.remember(format!("the definition of {}", names.join(", ")));
        }
        for (name, text) in items {
            if self.merge(&name, (text, is_verus), None) {
                continue;
            }
            let mut homes = self.homes(&name);
            homes.retain(|file| self.files[*file].is_verus() == is_verus);
            match homes[..] {
                // The prompt's own document is Thermite.
                _ if is_verus && let Some(&file) = homes.first().or(verus_home.as_ref()) => {
                    self.edit(file, &name, Some(text))
                }
                [file] if !self.state.prompt.has(&name) => self.edit(file, &name, Some(text)),
                [] if let Some(file) = self.vacate(&name) => self.edit(file, &name, Some(text)),
                _ => self.state.prompt.insert(name, text.into()),
            }
        }
        let refused = said.iter().map(|error| places::diagnostic(&sources, error)).collect();
        Defined { names, refused, entry: [Document::entry(entry)].into() }
    }

    pub fn mark_overtaken(&mut self, paths: &[PathBuf]) {
        self.state.overtaken = paths.iter().map(|path| self.disk.identity(path)).collect();
    }

    /// Moves an item from the prompt into the file that needs it, since a file cannot see the prompt.
    pub fn adopt(&mut self, identity: &str, name: &str) -> bool {
        let Some(file) = self.files.iter().position(|file| file.identity == identity) else { return false };
        let Some(text) = (!self.files[file].is_verus()).then(|| self.state.prompt.remove(name)).flatten() else {
            return false;
        };
        if !self.merge(name, (&text, false), Some(file)) {
            self.edit(file, name, Some(&text));
        }
        true
    }

    /// Gives the reason if there is not just one such item.
    pub fn drop_item(&mut self, name: &str) -> Result<(), String> {
        let homes = self.homes(name);
        if homes.is_empty() && !self.state.prompt.has(name) && self.drop_member(name) {
            return Ok(());
        }
        if !self.state.prompt.has(name) && homes.len() != 1 {
            let files: Vec<String> = homes.iter().map(|&file| self::name(&self.files[file].path)).collect();
            return Err(match homes.is_empty() {
                true => format!("cannot drop `{name}`: it belongs to a trait, or to a file that is only imported"),
                false => format!("cannot drop `{name}`: it is defined in {}", files.join(" and in ")),
            });
        }
        self.remember(format!("dropping {name}"));
        if self.state.prompt.remove(name).is_none() {
            self.edit(homes[0], name, None);
        }
        Ok(())
    }

    /// Gives what it took back. A repair whose file has changed since is forgotten instead.
    pub fn undo(&mut self) -> Option<Result<String, Box<Diagnostic>>> {
        let (state, deed, rewrites) = self.history.pop()?;
        let written = self.write_back(&rewrites).inspect(|()| self.state = state);
        self.refresh();
        Some(written.map(|()| deed))
    }

    /// Warnings of the items that changed both on disk and at the prompt, and of changed files that are gone.
    pub fn conflicts(&self) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for file in &self.files {
            if file.is_lost && self.problems.iter().all(|said| said.file != name(&file.path)) {
                let said = about(&file.path, format!("`{}` is gone from the disk", name(&file.path)));
                found.push(Diagnostic { severity: Severity::Warning, ..said.with_help("`:save!` writes it anew") });
            }
            found.extend(self.unmerged(file));
            let Some((path, edits)) = self.state.edits.get(&file.identity) else { continue };
            let outline = Outline::of(&file.on_disk);
            found.extend(edits.iter().filter(|edit| outline.conflicts(edit)).map(|edit| {
                let message = match edit.is_older {
                    true => format!("`{}` has changed since the recovered `{}` was typed", name(path), edit.name),
                    false => format!("`{}` changed both in `{}` and at the prompt", edit.name, name(path)),
                };
                let help = format!("`:save!` keeps the prompt's, and `:load {}` takes the file's", name(path));
                Diagnostic { severity: Severity::Warning, ..about(path, message).with_help(help) }
            }));
        }
        found
    }

    fn remember(&mut self, deed: String) {
        self.history.drain(..self.history.len().saturating_sub(UNDO_DEPTH - 1));
        self.history.push((self.state.clone(), deed, Vec::new()));
    }

    /// The files that define `name`.
    fn homes(&self, name: &str) -> Vec<usize> {
        let defines =
            |text: &str| (text.contains(name) || name.contains(' ')) && Outline::of(text).item(name).is_some();
        (0..self.files.len()).filter(|&file| defines(&self.files[file].text)).collect()
    }

    fn edit(&mut self, file: usize, name: &str, text: Option<&str>) {
        if self.state.drafts.contains_key(&self.files[file].identity) || self.files[file].is_verus() {
            let edit = Edit::new(name.into(), None, text.map(String::from));
            let text = Outline::of(&self.files[file].text).apply(&[edit]);
            return self.retype(file, text.into());
        }
        let file = &mut self.files[file];
        let outline = Outline::of(&file.on_disk);
        let (_, edits) = self.state.edits.entry(file.identity.clone()).or_insert((file.path.clone(), Vec::new()));
        let text = text.map(String::from);
        // A block is named after its first member, which an earlier edit may have dropped.
        let is_renamed = |text: &String| heading(name).is_some() && Outline::of(text).item(name).is_some();
        match edits.iter_mut().find(|edit| edit.name == name || edit.text.as_ref().is_some_and(is_renamed)) {
            Some(edit) => edit.text = text,
            None => {
                let edit = Edit::new(name.into(), outline.item(name).map(String::from), text);
                edits.push(Edit { is_older: self.state.overtaken.contains(&file.identity), ..edit });
            }
        }
        file.text = outline.apply(edits).into();
    }
}

/// Whether defining these items would leave one out.
pub fn has_syntax_error(entry: &str) -> bool {
    !parses(entry, false) && !parses(entry, true)
}

fn parses(entry: &str, as_verus: bool) -> bool {
    !parse_items(Default::default(), entry, as_verus).1.iter().any(|said| said.is_error())
}

pub fn is_only_verus(entry: &str) -> bool {
    !parses(entry, false) && parses(entry, true)
}

/// What reports call a path.
pub fn name(path: &Path) -> String {
    path.strip_prefix(".").ok().filter(|rest| *rest != Path::new("")).unwrap_or(path).display().to_string()
}

fn about(path: &Path, message: String) -> Diagnostic {
    Diagnostic { file: name(path), ..Diagnostic::error(Diagnostic::FILE, message) }
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    about(path, format!("cannot read `{}`: {}", name(path), reason(error)))
}

/// Without the system's error number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split_once(" (os error").map_or(text.clone(), |(words, _)| words.to_lowercase())
}
