//! Repair's part of a run: after verification, each item that needs it gets a search with a time budget of its own.

use std::sync::Arc;

use super::{Run, Subject};
use crate::diagnostic::FileId;
use crate::repair::{self, Findings};
use crate::session::Phase;
use crate::session::repairs::{Offer, Repair, RepairRequest, Repairs};
use crate::session::report::{Diagnostic, Report, SCHEMA, Status};

const CONTEXT_LINES: usize = 2;

impl Run<'_> {
    /// None if it is cancelled.
    pub fn repair(mut self, request: &RepairRequest) -> Option<Repairs> {
        self.enlist(false);
        if let Some(name) = request
            .item
            .as_deref()
            .filter(|name| self.subjects.iter().all(|subject| subject.declared.name.item != *name))
        {
            let no_function = Diagnostic::error(
                Diagnostic::USAGE,
                format!("`{name}` is not a function, so there is nothing to repair in it"),
            );
            return Some(Repairs::failed(if self.project.named(name).is_empty() {
                self.project.unknown(name)
            } else {
                no_function
            }));
        }
        let report = self.verify_subjects(|_| {})?.report;
        let is_asked = |subject: &Subject| match &request.item {
            Some(name) => subject.declared.name.item == name.as_str(),
            None => self.project.roots.contains(&subject.declared.name.module) && self.subject(subject).needs_repair(),
        };
        let asked: Vec<usize> = (0..self.subjects.len()).filter(|index| is_asked(&self.subjects[*index])).collect();
        let (options, kinds) = (self.settings.ladder(), &request.kinds);
        let (project, solvers, whole) = (self.project, &self.verifier.solvers, self.cancel);
        let subjects: Vec<repair::Subject> = self.subjects.iter().map(|subject| self.subject(subject)).collect();
        let recheck = |file: FileId, text: &str| project.with_text(file, text);
        let results = self.each(
            Phase::Repair,
            &asked,
            || {},
            |index| {
                let cancel = whole.within(request.time);
                let setting = repair::Setting { options: &options, solvers, cancel: &cancel, kinds, recheck: &recheck };
                (repair::repair(&setting, &subjects[index]), cancel.is_cancelled())
            },
        );
        let (ok, exit_status) = (report.ok, report.exit_status());
        let mut repairs = Repairs {
            schema: SCHEMA,
            ok,
            exit_status,
            diagnostics: report.diagnostics.clone(),
            items: Vec::new(),
            written: Vec::new(),
        };
        for (index, result) in asked.into_iter().zip(results) {
            match result {
                Ok((findings, timed_out)) => {
                    let item = self.describe_repair(&self.subjects[index], &report, findings, repairs.offers().count());
                    repairs.items.push(Repair { timed_out, ..item });
                }
                Err(panic) => {
                    repairs.diagnostics.push(self.failure(&self.subjects[index], "repairing", &panic));
                    repairs.exit_status = Report::of(repairs.diagnostics.clone()).exit_status();
                }
            }
        }
        (!self.cancel.is_cancelled()).then_some(repairs)
    }

    fn subject<'s>(&'s self, subject: &'s Subject) -> repair::Subject<'s> {
        repair::Subject {
            sources: &self.project.sources,
            checked: &self.project.checked,
            declared: subject.declared,
            verdict: subject.climbed.as_ref().map(|climbed| &*climbed.verdict),
            battery: subject.battery.result().map(|battery| &**battery),
        }
    }

    fn describe_repair(&self, subject: &Subject, report: &Report, findings: Findings, earlier_offers: usize) -> Repair {
        let (sources, declared) = (&self.project.sources, subject.declared);
        let (name, file) = (declared.name.to_string(), sources.path(declared.span.file).to_owned());
        let reported = report.items.iter().find(|item| item.name == name && item.file == file);
        let mut item = Repair {
            status: reported.map_or(Status::Error, |item| item.status),
            line: sources.line(declared.name_span),
            base: Arc::from(sources.text(declared.span.file)),
            offers: Vec::new(),
            tried: findings.tried,
            timed_out: false,
            name,
            file,
        };
        for (number, offer) in (earlier_offers + 1..).zip(findings.offers) {
            let after = item.text_after([&offer]);
            let diff = similar::TextDiff::from_lines(&*item.base, &after);
            let diff = diff.unified_diff().context_radius(CONTEXT_LINES).header(&item.file, &item.file).to_string();
            item.offers.push(Offer { number, diff, ..offer });
        }
        item
    }
}
