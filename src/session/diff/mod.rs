//! `forge diff`: the project at a git revision is checked like any other, and its contracts are paired with today's.

mod definitions;
mod items;
mod lineage;
mod options;
mod spelling;
mod trust;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexSet;
use items::Projects;
use lineage::{Moved, Moves};

use super::project::Project;
use super::report::{Change, Compared, Diagnostic, Diff, Place};
use super::run::Verifier;
use super::workspace::{Workspace, name};
use super::{
    Batch, Builder, Cancel, Configuration, Document, Documents, Files, Host, Overlay, Revisions, Settings, Snapshot,
    faults,
};
use crate::compare::{Answers, Comparer, Versions};
use crate::ladder::Context;

/// The way to earlier versions of a workspace. It keeps the last one that was asked for.
pub(super) struct History {
    revisions: Option<Arc<dyn Revisions>>,
    files: Arc<dyn Files>,
    builder: Option<Arc<dyn Builder>>,
    /// With its files where they were, and with those that have moved where they are now.
    last: Mutex<[Option<Arc<Past>>; 2]>,
}

struct Past {
    commit: String,
    paths: IndexSet<PathBuf>,
    moves: Moves,
    project: Project,
    files: Arc<dyn Files>,
    /// The manifest's own.
    configuration: Configuration,
    /// The Rust files that have been asked for, by name.
    handwritten: Mutex<rustc_hash::FxHashMap<String, Option<String>>>,
    answers: Answers,
}

/// What is compared with the past.
struct Present<'a> {
    project: &'a Project,
    roots: &'a [PathBuf],
    settings: &'a Settings,
    /// As the manifest and the command line gave them.
    configured: &'a Settings,
    verifier: &'a Verifier,
}

fn failure(message: String) -> Box<Diagnostic> {
    Diagnostic::error(Diagnostic::FILE, message).into()
}

fn has_sources(files: &dyn Files, path: &Path) -> bool {
    files.sources(path).map_or_else(|error| error.kind() != ErrorKind::NotFound, |found| !found.is_empty())
}

impl History {
    pub fn new(host: &Host) -> History {
        History {
            revisions: host.revisions.clone(),
            files: host.files.clone(),
            builder: host.builder.clone(),
            last: Mutex::default(),
        }
    }

    /// Those of `paths` that the revision has, checked.
    fn at(&self, revision: &str, paths: IndexSet<PathBuf>, moves: Moves) -> Result<Arc<Past>, Box<Diagnostic>> {
        let revisions = self.revisions.as_ref().ok_or_else(|| failure("these files have no history".into()))?;
        let near = paths.first().map_or(Path::new("."), PathBuf::as_path);
        let commit = revisions.commit(near, revision).map_err(failure)?;
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let last = &mut last[usize::from(!moves.is_empty())];
        if let Some(past) =
            last.as_ref().filter(|past| past.commit == commit && past.paths == paths && past.moves == moves)
        {
            return Ok(past.clone());
        }
        let tree = revisions.tree(near, &commit).map_err(failure)?;
        let roots: Vec<PathBuf> = paths.iter().filter(|path| has_sources(&*tree.files, path)).cloned().collect();
        let workspace = Workspace::new(Arc::new(Moved(tree.files.clone(), moves.clone())), &roots);
        if let Some(problem) = workspace.problems.first() {
            return Err(failure(format!("at {revision}, {}", problem.message)));
        }
        let project = Project::of(&workspace);
        let (super::Tree { files, configuration }, (handwritten, answers)) = (tree, Default::default());
        let past = Past { commit, paths, moves, project, files, configuration, handwritten, answers };
        Ok(last.insert(Arc::new(past)).clone())
    }

    /// One item for all that is not in the source.
    fn options(&self, past: &Past, present: &Present) -> Compared {
        let (then, now) =
            (&past.configuration, self.revisions.as_ref().and_then(|revisions| revisions.configuration()));
        let manifest = now.iter().chain([then]).find_map(|it| it.manifest.as_ref());
        let file = manifest.map(|(path, _)| name(path)).unwrap_or_default();
        let trust = [
            now.iter().flat_map(|now| options::in_manifest(then, now)).collect(),
            options::in_session(&then.settings, present.configured, present.settings),
            self.in_handwritten_rust(past).unwrap_or_default(),
        ];
        Compared { trust: trust.concat(), ..Compared::new("the options".into(), file, Place::default(), Change::Same) }
    }

    /// The changes to the files of the manifest's modules and local crates, which perform boundaries.
    fn in_handwritten_rust(&self, past: &Past) -> Option<Vec<String>> {
        let builder = self.builder.as_ref()?;
        let bindings = builder.bindings().ok().filter(|it| !it.modules.is_empty() || !it.crates.is_empty())?;
        let mut texts = past.handwritten.lock().unwrap_or_else(PoisonError::into_inner);
        let changed = builder.inputs(&bindings, &[]).into_iter().filter(|(name, _)| {
            let path = builder.root().join(name);
            let then = texts.entry(name.clone()).or_insert_with(|| past.files.read(&path).ok());
            // Git may store other line endings than it checks out.
            self.files.read(&path).is_ok_and(|now| then.as_ref().is_none_or(|then| then.lines().ne(now.lines())))
        });
        Some(changed.map(|(name, _)| format!("the trusted file `{name}` has changed")).collect())
    }

    fn diff(&self, revision: &str, present: &Present, cancel: &Cancel) -> Result<Diff, Box<Diagnostic>> {
        let Present { project, roots, settings, verifier, .. } = *present;
        let documents = project.documents.iter().filter(|document| document.name != Document::PROMPT);
        let roots = roots.iter().filter(|root| *root != Path::new(Overlay::ALL)).cloned();
        let paths = roots.chain(documents.map(|document| document.name.clone().into()));
        let mut past = self.at(revision, paths.collect(), Moves::new())?;
        let moves = lineage::moves(&past.project, project);
        if !moves.is_empty() {
            past = self.at(revision, past.paths.clone(), moves)?;
        }
        let versions = Versions::new(&past.project.checked.program, &project.checked.program);
        let (options, solvers, answers) = (&settings.ladder(), verifier.solvers(), &past.answers);
        let comparer = Comparer { versions: &versions, answers, options, solvers, cancel, jobs: settings.jobs };
        let context = &Context::new(&project.checked.program, options, solvers, cancel);
        let respelling = &spelling::Respelling {
            project,
            context,
            verifier,
            options: &past.configuration.settings,
            keys: Default::default(),
        };
        let (mut items, failures) =
            Projects { then: &past.project, now: project, files: &*self.files, respelling }.compare(&comparer);
        items.extend(Some(self.options(&past, present)).filter(Compared::fails));
        let errors = project.diagnostics.iter().filter(|said| said.is_error()).cloned();
        Ok(Diff::new(revision.into(), past.commit.clone(), items, errors.chain(failures).collect()))
    }
}

impl Batch {
    /// Each contract against its version at a git revision. The documents are those that it points into.
    pub fn diff(&self, revision: &str) -> Result<(Diff, Documents), Box<Diagnostic>> {
        faults::on_deep_stack("comparing contracts", || {
            let (history, files) = (History::new(&self.host), &self.host.files);
            // A path that is gone is no error if the revision has it: its contracts were removed.
            let is_gone = |path: &PathBuf| {
                let had_sources = |past: Arc<Past>| !past.project.documents.is_empty();
                !has_sources(&**files, path)
                    && history.at(revision, [path.clone()].into(), Moves::new()).is_ok_and(had_sources)
            };
            let paths: Vec<PathBuf> = self.paths.iter().filter(|path| !is_gone(path)).cloned().collect();
            let workspace = Workspace::new(files.clone(), &paths);
            if let Some(problem) = workspace.problems.first() {
                return Err(problem.clone().into());
            }
            let (project, verifier) = (Project::of(&workspace), Verifier::new(&self.host, &self.settings));
            let present = Present {
                project: &project,
                roots: &self.paths,
                settings: &self.settings,
                configured: &self.settings,
                verifier: &verifier,
            };
            Ok((history.diff(revision, &present, &Cancel::new())?, project.documents.clone()))
        })?
    }
}

impl Snapshot {
    /// Each contract, saved or not, against its version at a git revision. If cancelled, the changed ones are unknown.
    pub fn diff(&self, revision: &str, cancel: &Cancel) -> Result<Diff, Box<Diagnostic>> {
        let Snapshot { project, roots, settings, configured, verifier, history } = self;
        let present = Present { project, roots, settings, configured, verifier };
        faults::on_deep_stack("comparing contracts", || history.diff(revision, &present, cancel))?
    }

    /// A mark for each item that would fail a diff against `HEAD`, but for those that are only half typed.
    /// Empty outside a repository, or if it is cancelled.
    pub fn weakened(&self, cancel: &Cancel) -> Vec<Diagnostic> {
        let Some(diff) = self.diff("HEAD", cancel).ok().filter(|_| !cancel.is_cancelled()) else { return Vec::new() };
        // A syntax error may hide the items after it.
        let is_half_typed = |file: &str| diff.diagnostics.iter().any(|said| said.file == file && said.code == "syntax");
        let mut added = Vec::from_iter(diff.items.iter().filter(|item| item.change == Change::Added));
        let failing =
            diff.items.iter().filter(|item| item.fails() && item.reason.as_deref() != Some(items::HAS_AN_ERROR));
        let marks = failing.filter_map(|item| {
            let mut mark = item.mark(&diff.revision);
            if item.change != Change::Removed {
                return Some(mark);
            }
            mark.message = format!("`{}` was {}", item.name, mark.message);
            // A new item of the same file is likely to be it, renamed.
            if let Some(heir) = added.extract_if(.., |new| new.file == item.file).next() {
                (mark.place, mark.item) = (heir.place, Some(heir.name.clone()));
            }
            (!is_half_typed(&item.file)).then_some(mark)
        });
        marks.collect()
    }
}
