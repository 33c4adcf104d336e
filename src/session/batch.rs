//! The work of the commands that read their files once and wait for the answer.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::building::{Build, Building, Built};
use super::certificate::Certificate;
use super::evaluate::Evaluator;
use super::project::Project;
use super::repairs::{Choice, RepairRequest, Repairs};
use super::report::{Diagnostic, Report};
use super::review::{self, Contract};
use super::run::{Findings, Run, Verifier};
use super::workspace::Workspace;
use super::{Console, Documents, Host, Progress, Reply, Settings, Update, faults};
use crate::prove::Cancel;

pub struct Batch {
    pub host: Host,
    pub settings: Settings,
    pub paths: Vec<PathBuf>,
}

impl Batch {
    /// The ladder and the battery. Every item is among the update's affected ones.
    pub fn check(&self, progress: &(dyn Fn(Progress) + Sync)) -> Update {
        self.with_project(|project| (self.verify(project, progress), ())).0
    }

    /// There is no certificate if a file cannot be read, or forge itself fails.
    pub fn certify(&self, item: Option<&str>, progress: &(dyn Fn(Progress) + Sync)) -> (Update, Option<Certificate>) {
        self.with_project(|project| self.certificate(project, item, progress))
    }

    /// The certificate that the sources earn now, and each way in which `claimed` differs from it.
    pub fn recheck(
        &self,
        claimed: &Certificate,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> (Update, Option<(Certificate, Vec<String>)>) {
        self.with_project(|project| {
            let (report, found) = self.certificate(project, claimed.item.as_deref(), progress);
            let Some(found) = found else { return (report, None) };
            let mut differences = claimed.differences(&found);
            if let Some(artifact) = &claimed.artifact {
                let wanted = &Build { entry: claimed.item.clone(), emit: artifact.kind, ..Build::default() };
                let recorded: Vec<String> = artifact.inputs.iter().map(|source| source.file.clone()).collect();
                match (Building { batch: self, project, report: &report, wanted })
                    .inputs(claimed.item.as_deref(), &recorded)
                {
                    Ok(inputs) => differences.extend(artifact.differences(&inputs)),
                    Err(errors) => differences.extend(errors.into_iter().map(|error| error.message)),
                }
            }
            (report, Some((found, differences)))
        })
    }

    fn certificate(
        &self,
        project: &Project,
        item: Option<&str>,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> (Report, Option<Certificate>) {
        let mut report = self.verify(project, progress);
        if let Some(name) = item.filter(|name| report.item(name).is_none()) {
            report = Report::failed(project.unknown(name));
        }
        let certificate = (report.exit_status() < 2).then(|| Certificate::of(self, project, &report, item));
        (report, certificate)
    }

    /// Verifies, and builds from the same text if all that the entry needs has passed.
    pub fn build(
        &self,
        wanted: &Build,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> (Update, Result<Built, Vec<Diagnostic>>) {
        let (update, built) = self.with_project(|project| {
            let report = self.verify(project, progress);
            let built = Building { batch: self, project, report: &report, wanted }.run(&|| false);
            (report, Some(built))
        });
        let built = built.unwrap_or_else(|| Err(update.report.diagnostics.clone()));
        (update, built)
    }

    /// Looks for repairs, and carries out the chosen ones. The documents are those that its messages point into.
    pub fn repair(
        &self,
        request: &RepairRequest,
        choice: Option<&Choice>,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> (Repairs, Documents) {
        let work = || {
            let mut workspace = Workspace::new(self.host.files.clone(), &self.paths);
            let (verifier, cancel, project) =
                (Verifier::new(&self.host, &self.settings), Cancel::new(), Project::of(&workspace));
            let found = Run::new(&verifier, &project, &self.settings, &cancel, progress).repair(request);
            let mut repairs = found.expect("nothing cancels it");
            let Some(choice) = choice.filter(|_| repairs.exit_status < 2) else { return (repairs, project.documents) };
            let errors = match repairs.carry_out(choice, &mut workspace) {
                Ok(patched) => patched.errors,
                Err(reason) => vec![Diagnostic::error(Diagnostic::USAGE, reason)],
            };
            let project = Project::of(&workspace);
            let findings = Run::new(&verifier, &project, &self.settings, &cancel, progress).verify(|_| {});
            let mut report = findings.unwrap_or_else(|| Findings::lost(&project)).report;
            report.ok &= errors.is_empty();
            report.diagnostics.extend(errors);
            (
                Repairs {
                    ok: report.ok,
                    exit_status: report.exit_status(),
                    diagnostics: report.diagnostics,
                    ..repairs
                },
                project.documents,
            )
        };
        faults::on_deep_stack("repairing", work).unwrap_or_else(|failure| (Repairs::failed(*failure), Arc::default()))
    }

    /// The contracts, and a report that has only the source's errors. Nothing is verified.
    pub fn contracts(&self) -> (Update, Vec<Contract>) {
        self.with_project(|project| (Report::of(project.diagnostics.clone()), review::contracts(project)))
    }

    /// Runs `entry` on one literal for each parameter, with the process's own streams and no limit on its steps.
    pub fn run(&self, entry: &str, arguments: &[String]) -> Reply {
        let work = || {
            let (project, settings, cancel) = (&self.project(), &self.settings, &Cancel::new());
            let evaluator =
                Evaluator { project, settings, perform: self.host.perform, console: Console::Process, cancel };
            evaluator.entry(entry, arguments, |function| self.bindings(project, function))
        };
        faults::on_deep_stack("running", work).unwrap_or_else(|failure| Reply::failed(*failure))
    }

    pub(super) fn project(&self) -> Project {
        Project::of(&Workspace::new(self.host.files.clone(), &self.paths))
    }

    pub(super) fn verify(&self, project: &Project, progress: &(dyn Fn(Progress) + Sync)) -> Report {
        let (verifier, cancel) = (Verifier::new(&self.host, &self.settings), Cancel::new());
        let findings = Run::new(&verifier, project, &self.settings, &cancel, progress).verify(|_| {});
        findings.unwrap_or_else(|| Findings::lost(project)).report
    }

    pub(super) fn with_project<T: Default + Send>(
        &self,
        work: impl FnOnce(&Project) -> (Report, T) + Send,
    ) -> (Update, T) {
        let started = Instant::now();
        let done = faults::on_deep_stack("verifying", || {
            let project = self.project();
            let done = (work(&project), project.documents.clone());
            // Freeing a large project takes milliseconds, so the answer does not wait for it.
            let _ = crate::threads::deep().spawn(move || drop(project));
            done
        });
        let ((report, more), documents) =
            done.unwrap_or_else(|failure| ((Report::failed(*failure), T::default()), Arc::default()));
        (Update { documents, elapsed: started.elapsed(), ..Update::of(report) }, more)
    }
}
