//! Keeps the session's options those that a new check of the same paths would have.

use std::path::{Path, PathBuf};

use super::Actor;
use crate::session::Overlay;

impl Actor {
    /// Reads the manifest again, and says whether anything differs.
    pub(super) fn reconfigure(&mut self) -> bool {
        let Some(configure) = &self.host.configure else { return false };
        let first = match self.workspace.roots().first() {
            Some(root) if root == Path::new(Overlay::ALL) => self.workspace.files.first().map(|file| &file.path),
            root => root,
        };
        let read = configure(first.map(PathBuf::as_path));
        let error = read.as_ref().err().map(|error| (**error).clone());
        let is_news = self.workspace.misconfigured != error;
        self.workspace.misconfigured = error;
        let Some(now) = read.ok().filter(|now| *now != self.configuration) else { return is_news };
        self.settings = self.settings.following(&self.configuration.settings, &now.settings);
        self.configuration = now;
        true
    }
}
