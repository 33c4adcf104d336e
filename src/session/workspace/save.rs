//! Writing the prompt's changes to disk, never over text that the session has not seen.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::outline::{Edit, Outline};
use super::{Workspace, about, name, reason};
use crate::session::report::{Diagnostic, Severity};

type Failure = Box<Diagnostic>;

impl Workspace {
    /// Gives the files that it wrote. The caller has just refreshed, so changes on disk are merged already.
    pub fn save(&mut self, path: Option<&Path>, overwrite: bool) -> Result<Vec<PathBuf>, Failure> {
        let identity = path.map(|path| self.disk.identity(path));
        let loaded = self.files.iter().position(|file| Some(&file.identity) == identity.as_ref());
        let written = match (path, loaded) {
            (Some(path), None) if self.files.len() <= 1 => self.save_as(path, overwrite),
            (Some(path), None) => self.save_prompt(path, overwrite),
            (_, home) => self.save_in_place(home.or((self.files.len() == 1).then_some(0)), overwrite),
        };
        self.refresh();
        written
    }

    fn save_in_place(&mut self, home: Option<usize>, overwrite: bool) -> Result<Vec<PathBuf>, Failure> {
        self.refuse_conflicts(overwrite)?;
        let names: Vec<String> = self.state.prompt.keys().cloned().collect();
        match home.map(|home| self.files[home].identity.clone()) {
            Some(identity) => names.iter().for_each(|name| _ = self.adopt(&identity, name)),
            None if names.is_empty() => {}
            None => {
                let error = Diagnostic::error(Diagnostic::USAGE, "the prompt's definitions have no file yet");
                return Err(error.with_help("name one, as in `:save work.th`").into());
            }
        }
        self.write_changed()
    }

    /// Everything goes to `path`, which takes the place of the one loaded file.
    fn save_as(&mut self, path: &Path, overwrite: bool) -> Result<Vec<PathBuf>, Failure> {
        let loaded = self.files.first().map_or("", |file| &file.text);
        self.create(path, &self.with_prompt(loaded), overwrite)?;
        self.state.edits.clear();
        self.state.roots = vec![path.into()];
        Ok(vec![path.into()])
    }

    /// The prompt's items go to `path`, under imports of the files whose items they name.
    fn save_prompt(&mut self, path: &Path, overwrite: bool) -> Result<Vec<PathBuf>, Failure> {
        self.refuse_conflicts(overwrite)?;
        let prompt = self.prompt();
        let mut words: Vec<&str> = prompt.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        words.retain(|word| !self.state.prompt.contains_key(*word));
        let needed = self.files.iter().filter(|file| {
            let outline = Outline::of(&file.text);
            words.iter().any(|word| outline.item(word).is_some())
        });
        let imports: String = needed.map(|file| format!("import {:?};\n", self.disk.route(path, &file.path))).collect();
        self.create(path, &self.with_prompt(&imports), overwrite)?;
        self.state.roots.push(path.into());
        Ok([vec![path.into()], self.write_changed()?].concat())
    }

    fn with_prompt(&self, text: &str) -> String {
        let edit = |(name, text): (&String, _)| Edit::new(name.clone(), None, Some(format!("{text}")));
        Outline::of(text).apply(&self.state.prompt.iter().map(edit).collect::<Vec<_>>())
    }

    fn create(&mut self, path: &Path, text: &str, overwrite: bool) -> Result<(), Failure> {
        let is_free =
            self.disk.read(path).map_or_else(|error| error.kind() == ErrorKind::NotFound, |old| old.is_empty());
        if !is_free && !overwrite {
            let error = about(path, format!("`{}` exists already, and is not loaded", name(path)));
            return Err(error.with_help(format!("`:save! {}` overwrites it", name(path))).into());
        }
        self.write(path, text)?;
        self.state.prompt.clear();
        Ok(())
    }

    fn write_changed(&mut self) -> Result<Vec<PathBuf>, Failure> {
        let mut written = Vec::new();
        for index in 0..self.files.len() {
            let file = &self.files[index];
            let (path, identity, text) = (file.path.clone(), file.identity.clone(), file.text.clone());
            if text != file.on_disk {
                self.write(&path, &text)?;
                written.push(path);
            }
            self.state.edits.remove(&identity);
        }
        Ok(written)
    }

    fn write(&mut self, path: &Path, text: &str) -> Result<(), Failure> {
        let failed = |error| about(path, format!("cannot write `{}`: {}", name(path), reason(&error)));
        self.disk.write(path, text).map_err(failed)?;
        // Earlier states were changes to a text that is gone.
        self.history.clear();
        Ok(())
    }

    fn refuse_conflicts(&self, overwrite: bool) -> Result<(), Failure> {
        let is_edited = |problem: &&Diagnostic| self.state.edits.values().any(|(path, _)| name(path) == problem.file);
        let unread =
            self.problems.iter().filter(is_edited).map(|problem| problem.clone().with_help("`:save!` writes it"));
        match self.conflicts().into_iter().chain(unread).next() {
            Some(cause) if !overwrite => {
                let message = format!("nothing was saved: {}", cause.message);
                Err(Diagnostic { severity: Severity::Error, message, ..cause }.into())
            }
            _ => Ok(()),
        }
    }
}
