//! Keeps the session's project and options those that a new check of the same paths would have.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Actor;
use crate::report::Diagnostic;
use crate::session::Overlay;
use crate::session::run::Verifier;

impl Actor {
    /// Looks for the manifest and reads it again, and says whether anything differs.
    pub(super) fn reconfigure(&mut self) -> bool {
        let Some(configure) = self.host.configure.clone() else { return false };
        let mut is_news = false;
        if let Some((first, now)) = configure.default_path() {
            let then = self.default_path.replace(now.clone()).unwrap_or(first);
            is_news |= then != now && self.workspace.move_root(&then, &now);
        }
        let paths = self.configured_paths();
        let first = paths.first().map_or(Path::new("."), PathBuf::as_path);
        if let Some(builder) = self.host.builder.as_ref().and_then(|builder| builder.beside(first)) {
            self.host.builder = Some(builder);
            self.verifier = Arc::new(Verifier::new(&self.host, &self.settings));
            is_news = true;
        }
        let read = configure.read(&paths);
        let error = read.as_ref().err().map(|error| (**error).clone());
        is_news |= self.workspace.misconfigured != error;
        self.workspace.misconfigured = error;
        let Some(now) = read.ok().filter(|now| *now != self.configuration) else { return is_news };
        self.settings = self.settings.following(&self.configuration.settings, &now.settings);
        self.configuration = now;
        true
    }

    /// Why these paths cannot be verified along with those that are loaded.
    pub(super) fn clash(&self, more: &[PathBuf]) -> Option<Diagnostic> {
        let paths = [&self.configured_paths(), more].concat();
        let error = self.host.configure.as_ref()?.read(&paths).err()?;
        (error.code == Diagnostic::USAGE).then_some(*error)
    }

    fn configured_paths(&self) -> Vec<PathBuf> {
        match self.workspace.roots() {
            // An editor's buffers are all of one project.
            [root, ..] if root == Path::new(Overlay::ALL) => {
                Vec::from_iter(self.workspace.files.first().map(|file| file.path.clone()))
            }
            roots => roots.into(),
        }
    }
}
