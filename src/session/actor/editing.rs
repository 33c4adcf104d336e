//! Changes to the source, from the prompt and from the disk. Each ends the run in progress and asks for another.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashSet;
use ustr::Ustr;

use super::Actor;
use crate::diagnostic::FileId;
use crate::prove::Cancel;
use crate::report::{Diagnostic, Insight, Severity};
use crate::session::project::Project;
use crate::session::workspace::{self, Workspace};
use crate::session::{Command, Event, Reply};
use crate::syntax::ast::ItemKind;
use crate::syntax::{parse_file, words};

impl Actor {
    pub(super) fn edit(&mut self) {
        if self.is_repairing() {
            self.notice("the search for repairs stopped, since something changed".into());
        }
        self.edited.get_or_insert_with(Instant::now);
        self.reconfigure();
        (self.running, self.spare_time) = (None, None);
        self.superseded = self.project.take().or(self.superseded.take());
    }

    pub(super) fn edit_with_notice(&mut self, notice: String) {
        self.notice(notice);
        self.edit();
    }

    pub(super) fn project(&mut self) -> Arc<Project> {
        let check = || match &mut self.superseded {
            Some(earlier) => Arc::new(Project::in_place_of(earlier, &self.workspace)),
            None => Arc::new(Project::of(&self.workspace)),
        };
        self.project.get_or_insert_with(check).clone()
    }

    pub(super) fn define(&mut self, entry: &str) {
        let defined = self.workspace.define(entry);
        if !defined.refused.is_empty() {
            self.emit(Event::Reply(Reply::Failed { diagnostics: defined.refused, documents: defined.entry }));
        }
        if !defined.names.is_empty() {
            self.edit();
        }
        // Only the checker knows what a file waits for, and a pasted burst must not be checked at every entry.
        let is_in_a_file =
            |name: &String| self.workspace.files.iter().any(|file| name.contains(' ') || file.text.contains(name));
        let mut may_wait = defined.names.iter().any(is_in_a_file);
        self.changes.touch(defined.names);
        while std::mem::take(&mut may_wait) {
            for item in &self.project().checked.items {
                item.waits_for.iter().for_each(|name| may_wait |= self.workspace.adopt(&item.name.module, name));
            }
            if may_wait {
                self.edit();
            }
        }
    }

    /// Defines the first of `entries` that each add one item which nothing before it names. None of them can change
    /// what is said of an earlier item, so one run gives what a run after each would. Gives the items' names.
    pub(super) fn define_additions(&mut self, entries: &[String]) -> Vec<String> {
        let documents = self.project().documents.clone();
        let mut named: FxHashSet<&str> = documents.iter().flat_map(|document| words(&document.text)).collect();
        let mut added = Vec::new();
        for entry in entries {
            match new_names(entry) {
                Some(names) if !self.is_asking() && names.iter().all(|name| !named.contains(name.as_str())) => {
                    added.push(names[0].to_string());
                }
                _ => break,
            }
            named.extend(words(entry));
            self.define(entry);
        }
        added
    }

    pub(super) fn fill(&mut self, hole: &str, code: Option<&str>, cancel: &Cancel) {
        let Some(filling) = self.inquire(cancel, |inquirer, workspace| inquirer.fill(workspace, hole, code)) else {
            return;
        };
        let filled = filling.filled;
        self.workspace.splice(&filled.file, filling.range, &filled.code, format!("filling {}", filled.hole));
        self.changes.touch(vec![filled.item.clone()]);
        self.emit(Event::Reply(Reply::Insight(Insight::Fill(filled))));
        self.edit();
    }

    pub(super) fn save(
        &mut self,
        write: impl FnOnce(&mut Workspace) -> Result<Vec<PathBuf>, Box<Diagnostic>>,
        say: fn(&Actor, String),
    ) {
        self.refresh();
        let before = self.project();
        match write(&mut self.workspace) {
            Ok(written) if written.is_empty() => say(self, "there is nothing to save".into()),
            Ok(written) => written.iter().for_each(|path| say(self, format!("saved {}", workspace::name(path)))),
            Err(error) => self.fail(*error),
        }
        self.superseded = self.project.take();
        let after = self.project();
        let texts = |project: &Project| -> Vec<_> {
            project.documents.iter().map(|document| (document.name.clone(), document.text.clone())).collect()
        };
        if self.running.is_some() || texts(&before) != texts(&after) || before.diagnostics != after.diagnostics {
            self.edit();
        } else {
            self.handle.shared.vocabulary().latest.documents = after.documents.clone();
            self.emit(Event::Saved(after.documents.clone()));
        }
    }

    pub(super) fn refresh(&mut self) {
        let noticed = Instant::now();
        let imports_changed = self.project.as_ref().is_some_and(|project| project.imports_changed(&*self.host.files));
        if self.workspace.refresh() || imports_changed || self.reconfigure() {
            self.edited.get_or_insert(noticed);
            self.edit();
        } else {
            // A new folder changes no text, but must be watched.
            self.follow();
        }
    }

    pub(super) fn follow(&mut self) {
        let project = self.project();
        let imports = project.imports.keys();
        let manifest = self.configuration.manifest.iter().map(|(path, _)| path);
        let paths: Vec<_> = self.workspace.roots().iter().chain(imports).chain(manifest).cloned().collect();
        let handle = self.handle.clone();
        if let Err(error) = self.host.files.follow(&paths, Arc::new(move || handle.send(Command::Refresh))) {
            let message = format!("changes on disk will not be noticed: {error}");
            self.fail(Diagnostic::new(Severity::Warning, Diagnostic::FILE, message).with_help("try `--poll`"));
        }
    }
}

/// The name of the one item that `entry` is, and of its variants. None for an item that acts without being named.
fn new_names(entry: &str) -> Option<Vec<Ustr>> {
    let (file, errors) = parse_file(FileId::default(), entry);
    let ([item], []) = (&file.items[..], &errors[..]) else { return None };
    let variants = match &item.kind {
        ItemKind::Enum(choice) => &choice.variants[..],
        ItemKind::Function(_) | ItemKind::Struct(_) | ItemKind::Const(_) | ItemKind::Alias(_) => &[],
        _ => return None,
    };
    Some([item.name()?].into_iter().chain(variants.iter().map(|variant| variant.name)).map(|own| own.name).collect())
}
