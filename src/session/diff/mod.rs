//! `forge diff`: the project at a git revision is checked like any other, and its contracts are paired with today's.

mod items;
mod lineage;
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
use super::{Batch, Cancel, Document, Documents, Files, Host, Overlay, Revisions, Settings, Snapshot, faults};
use crate::compare::{Answers, Comparer, Versions};

/// The way to earlier versions of a workspace. It keeps the last one that was asked for.
pub(super) struct History {
    revisions: Option<Arc<dyn Revisions>>,
    files: Arc<dyn Files>,
    /// With its files where they were, and with those that have moved where they are now.
    last: Mutex<[Option<Arc<Past>>; 2]>,
}

struct Past {
    commit: String,
    paths: IndexSet<PathBuf>,
    moves: Moves,
    project: Project,
    /// The manifest's.
    options: Settings,
    answers: Answers,
}

/// What is compared with the past.
struct Present<'a> {
    project: &'a Project,
    roots: &'a [PathBuf],
    settings: &'a Settings,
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
        History { revisions: host.revisions.clone(), files: host.files.clone(), last: Mutex::default() }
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
        let workspace = Workspace::new(Arc::new(Moved(tree.files, moves.clone())), &roots);
        if let Some(problem) = workspace.problems.first() {
            return Err(failure(format!("at {revision}, {}", problem.message)));
        }
        let project = Project::of(&workspace);
        let past = Past { commit, paths, moves, project, options: tree.options, answers: Answers::default() };
        Ok(last.insert(Arc::new(past)).clone())
    }

    fn diff(&self, revision: &str, present: &Present, cancel: &Cancel) -> Result<Diff, Box<Diagnostic>> {
        let Present { project, roots, settings, verifier } = *present;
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
        let (mut items, failures) =
            Projects { then: &past.project, now: project, files: &*self.files }.compare(&comparer);
        if let Some((path, now)) = self.revisions.as_ref().and_then(|revisions| revisions.manifest()) {
            let manifest = Compared::new("the options".into(), name(&path), Place::default(), Change::Same);
            items.extend(
                Some(Compared { trust: trust::in_options(&past.options, &now), ..manifest }).filter(Compared::fails),
            );
        }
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
            let present =
                Present { project: &project, roots: &self.paths, settings: &self.settings, verifier: &verifier };
            Ok((history.diff(revision, &present, &Cancel::new())?, project.documents.clone()))
        })?
    }
}

impl Snapshot {
    /// Each contract, saved or not, against its version at a git revision. If cancelled, the changed ones are unknown.
    pub fn diff(&self, revision: &str, cancel: &Cancel) -> Result<Diff, Box<Diagnostic>> {
        let Snapshot { project, roots, settings, verifier, history } = self;
        let present = Present { project, roots, settings, verifier };
        faults::on_deep_stack("comparing contracts", || history.diff(revision, &present, cancel))?
    }

    /// A mark for each item that would fail a diff against `HEAD`, but for those that are removed or only half typed.
    /// Empty outside a repository, or if it is cancelled.
    pub fn weakened(&self, cancel: &Cancel) -> Vec<Diagnostic> {
        let Some(diff) = self.diff("HEAD", cancel).ok().filter(|_| !cancel.is_cancelled()) else { return Vec::new() };
        let is_marked = |item: &Compared| {
            item.fails() && item.place.line > 0 && item.reason.as_deref() != Some(items::HAS_AN_ERROR)
        };
        diff.items.iter().filter(|item| is_marked(item)).map(|item| item.mark(&diff.revision)).collect()
    }
}
