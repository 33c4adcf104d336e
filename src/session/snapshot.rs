//! The workspace at one moment, for questions that are answered on the asker's thread while edits go on.

use std::ops::Range;
use std::sync::Arc;

use super::certificate::Manifest;
use super::project::Project;
use super::repairs::{RepairRequest, Repairs};
use super::report::{Place, Report};
use super::run::{Run, Verifier};
use super::{Cancel, Documents, Settings, faults};
use crate::report::navigate::Navigator;

#[derive(Clone)]
pub struct Snapshot {
    pub(super) project: Arc<Project>,
    pub(super) verifier: Arc<Verifier>,
    pub(super) settings: Settings,
    /// Without what `:set` has changed.
    pub(super) configured: Settings,
    pub(super) history: Arc<super::diff::History>,
    pub(super) roots: Vec<std::path::PathBuf>,
}

impl Snapshot {
    pub fn documents(&self) -> &Documents {
        &self.project.documents
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn navigator(&self) -> Navigator<'_> {
        let Project { sources, checked, documents, .. } = &*self.project;
        Navigator { sources, checked, documents }
    }

    /// For each `import` in a document: where it is, and the names of the documents that it brings in.
    pub fn imports_in(&self, document: &str) -> Vec<(Place, Vec<String>)> {
        self.project.imports_in(document)
    }

    /// The name of the first function that touches these bytes of a document.
    pub fn function_within(&self, document: &str, bytes: Range<usize>) -> Option<String> {
        let mut functions = self.project.checked.items.iter().filter(|item| item.kind.is_function());
        let found = functions.find(|item| {
            let extent = item.span.range();
            self.project.sources.path(item.span.file) == document
                && extent.start <= bytes.end
                && bytes.start <= extent.end
        });
        found.map(|item| item.name.to_string())
    }

    /// Offers that the session does not keep, for a front end that makes edits itself. None if it is cancelled.
    pub fn repair(&self, request: &RepairRequest, cancel: &Cancel) -> Option<Repairs> {
        let work = || Run::new(&self.verifier, &self.project, &self.settings, cancel, &|_| {}).repair(request);
        faults::on_deep_stack("repairing", work).unwrap_or_else(|failure| Some(Repairs::failed(*failure)))
    }

    /// `report` must be about these documents.
    pub fn manifest(&self, report: &Report) -> Manifest {
        Manifest::of(&self.project, report, &self.settings)
    }
}
